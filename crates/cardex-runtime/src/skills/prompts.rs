//! Fills stored prompt templates.

use cardex_catalog::{Catalog, Error, ErrorKind, Reader, Result, Thing};
use cardex_formats::{ArtifactType, Document, Problem, Unreadable, prompt_template};
use serde_json::{Map, Value};

use super::answers::Rendered;
use super::arguments::{Render, version_path};

pub(super) enum Filling {
    Done(Rendered),
    /// The required variables that have no value.
    Lacks(Vec<String>),
}

pub(super) async fn render(catalog: &Catalog, reader: Reader<'_>, render: Render) -> Result<Filling> {
    let template = reader.discovered(ArtifactType::PromptTemplate, &version_path(&render.entry)?)?;
    let (entry, values) = (template.name().to_string(), render.variables.unwrap_or_default());
    catalog.with_document(reader, template, |document| fill(entry, document, values)).await?
}

/// Like [`render`], where nobody can be asked for a value that is lacking.
pub(crate) async fn render_prompt(
    catalog: &Catalog,
    reader: Reader<'_>,
    entry: String,
    values: Map<String, Value>,
) -> Result<String> {
    match render(catalog, reader, Render { entry: entry.clone(), variables: Some(values) }).await? {
        Filling::Done(rendered) => Ok(rendered.text),
        Filling::Lacks(names) => Err(Error::bad_request(format!("{entry} needs a value for '{}'", names.join("', '")))),
    }
}

fn fill(entry: String, document: &Document, mut values: Map<String, Value>) -> Result<Filling> {
    let unreadable = |cause: Unreadable| {
        Error::new(ErrorKind::Invalid(Thing::Content), format!("{entry} cannot be rendered: {cause}"))
    };
    let mut lacking = Vec::new();
    for parameter in prompt_template::parameters(document).map_err(unreadable)? {
        // Conversations and MCP prompts can give only text.
        if let Some(value) = values.get_mut(&parameter.name)
            && let Some(text) = value.as_str()
        {
            *value = parameter.value_of(text);
        }
        if parameter.required && values.get(&parameter.name).is_none_or(Value::is_null) {
            lacking.push(parameter.name);
        }
    }
    if !lacking.is_empty() {
        return Ok(Filling::Lacks(lacking));
    }
    let rendered = prompt_template::render(document, &values).map_err(unreadable)?;
    if rendered.errors.is_empty() {
        return Ok(Filling::Done(Rendered { entry, text: rendered.text }));
    }
    let problems = rendered.errors.into_iter().map(|error| Problem::new("", error.message)).collect();
    Err(Error::bad_request(format!("the values do not suit {entry}")).with_problems(problems))
}
