//! One MCP tool definition, in JSON or YAML.

mod chaining;
mod validate;

pub use self::chaining::ToolOutput;
pub(crate) use self::validate::TOOL;
use crate::format::Format;
use crate::manifest::index::{Keys, links};
use crate::manifest::lenient::Lenient;
use crate::manifest::references::Linked;
use crate::manifest::schemas::Slot;
use crate::manifest::{self, edits};
use crate::{Analysis, Comparison, Description, Document, KeyKind, Unreadable, syntax};

pub(crate) const INPUT: Slot =
    Slot { member: "inputSchema", is_input: true, pins_property_types: false, pins_required: true };
pub(crate) const OUTPUT: Slot =
    Slot { member: "outputSchema", is_input: false, pins_property_types: false, pins_required: false };

pub(crate) struct McpTool;

impl Format for McpTool {
    fn detects(&self, document: &Document) -> bool {
        manifest::detects(document, &["inputSchema"], manifest::json_or_yaml(document), |root| {
            let has = |name| root.get(name).is_some();
            has("name") && has("inputSchema") && !has("skills") && !has("templateId")
        })
    }

    fn analyze(&self, document: &Document) -> Result<Analysis, Unreadable> {
        let tool = read(document)?;
        let (description, problems) = (describe(&tool), validate::problems(&tool.root));
        Ok(Analysis {
            description,
            problems,
            canonical: Some(syntax::canonical_json(tool.root)),
            ..Analysis::default()
        })
    }

    fn compare(&self, older: &Document, newer: &Document) -> Option<Result<Comparison, Unreadable>> {
        Some(manifest::compare(read(older), read(newer), |older, newer, into| {
            if let Some(name) = older.root["name"].filled().filter(|name| newer.root["name"] != *name) {
                into.broke("/name", format!("the tool is no longer named '{name:.100}', by which clients call it"));
            }
            INPUT.compare(older, newer, into);
            OUTPUT.compare(older, newer, into);
            edits::list_unreported(&older.root, &newer.root, into);
        }))
    }
}

fn read<'a>(document: &Document<'a>) -> Result<Linked<'a>, Unreadable> {
    Ok(Linked::new(manifest::read(document, manifest::json_or_yaml(document), "an MCP tool")?, document))
}

fn describe(tool: &Linked) -> Description {
    let root = &tool.root;
    Description {
        name: root["name"].label(),
        title: root["title"].label().or_else(|| root["annotations"]["title"].label()),
        text: root["description"].filled().map(Into::into),
        version: root["version"].label(),
        keys: Keys::new().with(KeyKind::Parameter, tool.property_names(INPUT.member)).finish(),
        links: links(root),
        ..Description::default()
    }
}
