//! Whether what one tool returns can be handed to another.

use serde_json::Value;

use super::{INPUT, OUTPUT, read};
use crate::manifest::lenient::Lenient;
use crate::manifest::references::resolve;
use crate::{Document, Unreadable};

/// The top-level properties of a tool's `outputSchema`: read once, and held against any number of other tools.
#[derive(Clone, Debug)]
pub struct ToolOutput {
    properties: Vec<Property>,
}

#[derive(Clone, Debug)]
struct Property {
    name: String,
    /// Empty where the schema gives no `type`.
    types: Vec<String>,
}

impl ToolOutput {
    pub fn of(tool: &Document) -> Result<Self, Unreadable> {
        let tool = read(tool)?;
        let links = tool.schema_links(OUTPUT.member);
        let declared = resolve(&links, &tool.root[OUTPUT.member])["properties"].members();
        let property =
            |(name, schema): (&str, _)| Property { name: name.into(), types: types(resolve(&links, schema)) };
        Ok(Self { properties: declared.map(property).collect() })
    }

    /// Only a tool with a `parameter` key for each of these can be fed, so an index can narrow the search.
    pub fn property_names(&self) -> impl Iterator<Item = &str> {
        self.properties.iter().map(|property| property.name.as_str())
    }

    /// Whether the tool's input has every property of this output, with an equal `type` where both give one.
    ///
    /// An output without properties feeds nothing, and nothing feeds an unreadable tool.
    pub fn feeds(&self, tool: &Document) -> bool {
        let Ok(tool) = read(tool) else { return false };
        let links = tool.schema_links(INPUT.member);
        let parameters = &resolve(&links, &tool.root[INPUT.member])["properties"];
        let fits = |given: &Property| {
            let taken = parameters.get(&given.name).map(|schema| types(resolve(&links, schema)));
            taken.is_some_and(|taken| taken.is_empty() || given.types.is_empty() || taken == given.types)
        };
        !self.properties.is_empty() && self.properties.iter().all(fits)
    }
}

/// The JSON types that a schema names, in one order.
fn types(schema: &Value) -> Vec<String> {
    const JSON_TYPES: [&str; 7] = ["array", "boolean", "integer", "null", "number", "object", "string"];
    let named = &schema["type"].items()[..schema["type"].items().len().min(JSON_TYPES.len())];
    JSON_TYPES.into_iter().filter(|known| named.iter().any(|name| name == known)).map(String::from).collect()
}
