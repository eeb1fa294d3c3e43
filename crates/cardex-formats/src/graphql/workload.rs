//! Refuses a schema whose validation would take quadratic time or yield a quadratic number of errors.

use std::collections::HashSet;

use apollo_compiler::ast::{InputValueDefinition, Type};
use apollo_compiler::schema::ExtendedType;
use apollo_compiler::{Node, Schema};

use crate::Unreadable;

const BASE_STEPS: usize = 100_000;

/// Counts the members that validation goes through again for each use of their owner.
pub(super) fn check(schema: &Schema, text: &[u8]) -> Result<(), Unreadable> {
    let limit = BASE_STEPS + text.len();
    let inputs = schema.types.values().filter_map(ExtendedType::as_input_object);
    let from_inputs = inputs.map(|input| reachable(schema, input.fields.values().map(|field| &field.node), true));
    let from_directives = schema.directive_definitions.values().map(|found| reachable(schema, &found.arguments, false));
    let mut costs =
        inherited(schema).chain(directive_arguments(schema, text)).chain(from_inputs).chain(from_directives);
    match costs.try_fold(limit, usize::checked_sub) {
        Some(_) => Ok(()),
        None => Err(Unreadable::Limit(format!(
            "interfaces, directives and input types multiply past the limit of {limit} validation steps"
        ))),
    }
}

fn inherited(schema: &Schema) -> impl Iterator<Item = usize> {
    let implemented = schema.types.values().filter_map(|defined| match defined {
        ExtendedType::Object(object) => Some(&object.implements_interfaces),
        ExtendedType::Interface(interface) => Some(&interface.implements_interfaces),
        _ => None,
    });
    implemented.flatten().filter_map(|name| schema.get_interface(name)).map(|interface| {
        let members = interface.fields.values().map(|field| 1 + field.arguments.len());
        interface.implements_interfaces.len() + members.sum::<usize>()
    })
}

/// A mention in a description counts too, which errs on the safe side and spares a walk of the whole tree.
fn directive_arguments(schema: &Schema, text: &[u8]) -> impl Iterator<Item = usize> {
    text.split(|byte| *byte == b'@').filter_map(|rest| {
        let name = rest.trim_ascii_start().split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').next()?;
        Some(schema.directive_definitions.get(str::from_utf8(name).ok()?)?.arguments.len())
    })
}

/// How many input fields the search for a cycle passes.
fn reachable<'a>(
    schema: &'a Schema,
    start: impl IntoIterator<Item = &'a Node<InputValueDefinition>>,
    only_required: bool,
) -> usize {
    let mut pending: Vec<_> = start.into_iter().collect();
    let (mut seen, mut count) = (HashSet::new(), 0);
    while let Some(field) = pending.pop() {
        count += 1;
        let name = field.ty.inner_named_type();
        if (!only_required || matches!(*field.ty, Type::NonNullNamed(_)))
            && let Some(input) = schema.get_input_object(name).filter(|_| seen.insert(name))
        {
            pending.extend(input.fields.values().map(|field| &field.node));
        }
    }
    count
}
