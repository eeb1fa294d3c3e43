//! GraphQL schemas.

mod compare;
mod read;
mod workload;

use apollo_compiler::Schema;
use apollo_compiler::ast::Definition;
use apollo_compiler::schema::ExtendedType;

use crate::format::Format;
use crate::manifest::index::Keys;
use crate::{Analysis, Comparison, Description, Document, KeyKind, Unreadable, idl};

pub(crate) struct GraphQl;

impl Format for GraphQl {
    fn detects(&self, document: &Document) -> bool {
        let is_labelled = idl::has_media_type(document, "graph");
        let opens_schema = |word: &str| {
            word.starts_with('"')
                || matches!(
                    word,
                    "type" | "schema" | "interface" | "union" | "enum" | "input" | "scalar" | "directive" | "extend"
                )
        };
        // An enum alone could be Thrift.
        let is_telling = |definition: &Definition| !matches!(definition, Definition::EnumTypeDefinition(_));
        idl::opens_with(document.bytes, |word| is_labelled || opens_schema(word))
            && read::parse(document.bytes).is_ok_and(|tree| is_labelled || tree.definitions.iter().any(is_telling))
    }

    fn analyze(&self, document: &Document) -> Result<Analysis, Unreadable> {
        let tree = read::parse(document.bytes)?;
        let (schema, problems) = read::validate(&tree, document)?;
        Ok(Analysis {
            description: describe(&schema, |name| read::is_from(&tree, name.location())),
            canonical: Some(tree.serialize().no_indent().to_string().into_bytes()),
            problems,
            reference_names: Vec::new(),
        })
    }

    fn compare(&self, older: &Document, newer: &Document) -> Option<Result<Comparison, Unreadable>> {
        let schema = |document: &Document| Ok(read::build(&read::parse(document.bytes)?, document)?.0);
        Some(schema(older).and_then(|older| Ok(compare::compare(&older, &schema(newer)?))))
    }
}

fn describe(schema: &Schema, is_own: impl Fn(&apollo_compiler::Name) -> bool) -> Description {
    let own = || schema.types.values().filter(|defined| is_own(defined.name()));
    let operations = schema
        .schema_definition
        .iter_root_operations()
        .filter_map(|(_, name)| schema.types.get(&name.name))
        .flat_map(field_names);
    let keys = Keys::new()
        .with(KeyKind::Type, own().map(|defined| defined.name().as_str()))
        .with(KeyKind::Enum, own().filter(|defined| defined.is_enum()).map(|defined| defined.name().as_str()))
        .with(KeyKind::Field, own().flat_map(field_names))
        .with(KeyKind::Operation, operations);
    let text = schema.schema_definition.description.as_deref();
    Description { text: text.map(Into::into), keys: keys.finish(), ..Description::default() }
}

fn field_names(defined: &ExtendedType) -> Vec<&str> {
    match defined {
        ExtendedType::Object(object) => object.fields.keys().map(|name| name.as_str()).collect(),
        ExtendedType::Interface(interface) => interface.fields.keys().map(|name| name.as_str()).collect(),
        ExtendedType::InputObject(input) => input.fields.keys().map(|name| name.as_str()).collect(),
        _ => Vec::new(),
    }
}
