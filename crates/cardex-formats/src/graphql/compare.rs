//! Finds the changes that make an operation which was valid fail, or return what its client does not expect.

use apollo_compiler::ast::{FieldDefinition, InputValueDefinition, OperationType, Type};
use apollo_compiler::collections::{IndexMap, IndexSet};
use apollo_compiler::schema::{Component, ComponentName, ExtendedType};
use apollo_compiler::{Name, Node, Schema};

use crate::Comparison;
use crate::idl::pair_up;
use crate::shorten::shorten;

type Fields = IndexMap<Name, Component<FieldDefinition>>;

pub(super) fn compare(older: &Schema, newer: &Schema) -> Comparison {
    let mut found = Comparison::default();
    for operation in [OperationType::Query, OperationType::Mutation, OperationType::Subscription] {
        if older.root_operation(operation).is_some_and(|root| newer.root_operation(operation) != Some(root)) {
            found.broke(format!("/schema/{operation}"), format!("the {operation} root was removed or replaced"));
        }
    }
    for pair in pair_up(older.types.values(), newer.types.values(), |defined| defined.name()) {
        let path = format!("/{}", pair.key);
        if let Some((old, new)) = pair.both("type", &path, &mut found) {
            compare_types(old, new, &path, &mut found);
        }
    }
    for pair in pair_up(older.directive_definitions.values(), newer.directive_definitions.values(), |found| &found.name)
    {
        let path = format!("/@{}", pair.key);
        if let Some((old, new)) = pair.both("directive", &path, &mut found) {
            compare_inputs(&old.arguments, &new.arguments, "argument", &path, &mut found);
            for pair in pair_up(&old.locations, &new.locations, |location| location.name()) {
                pair.both("location", &path, &mut found);
            }
            if old.repeatable && !new.repeatable {
                found.broke(path, "the directive is no longer repeatable");
            }
        }
    }
    found
}

fn compare_types(older: &ExtendedType, newer: &ExtendedType, path: &str, found: &mut Comparison) {
    if older.description() != newer.description() || older.directives() != newer.directives() {
        found.edited(path, "the description or the directives changed");
    }
    match (older, newer) {
        (ExtendedType::Scalar(_), ExtendedType::Scalar(_)) => {}
        (ExtendedType::Object(old), ExtendedType::Object(new)) => {
            compare_names(&old.implements_interfaces, &new.implements_interfaces, "interface", path, found);
            compare_fields(&old.fields, &new.fields, path, found);
        }
        (ExtendedType::Interface(old), ExtendedType::Interface(new)) => {
            compare_names(&old.implements_interfaces, &new.implements_interfaces, "interface", path, found);
            compare_fields(&old.fields, &new.fields, path, found);
        }
        (ExtendedType::Union(old), ExtendedType::Union(new)) => {
            compare_names(&old.members, &new.members, "member", path, found)
        }
        (ExtendedType::Enum(old), ExtendedType::Enum(new)) => {
            for pair in pair_up(old.values.keys(), new.values.keys(), |name| *name) {
                pair.both("value", path, found);
            }
        }
        (ExtendedType::InputObject(old), ExtendedType::InputObject(new)) => {
            let [old, new] = [old, new].map(|input| input.fields.values().map(|field| &field.node));
            compare_inputs(old, new, "field", path, found);
        }
        _ => found.broke(path, "the type is now of another kind"),
    }
}

fn compare_names(
    older: &IndexSet<ComponentName>,
    newer: &IndexSet<ComponentName>,
    noun: &str,
    path: &str,
    found: &mut Comparison,
) {
    for pair in pair_up(older, newer, |listed| &listed.name) {
        pair.both(noun, path, found);
    }
}

fn compare_fields(older: &Fields, newer: &Fields, owner: &str, found: &mut Comparison) {
    for pair in pair_up(older.values(), newer.values(), |field| &field.name) {
        let path = format!("{}/{}", shorten(owner), pair.key);
        let Some((old, new)) = pair.both("field", &path, found) else { continue };
        judge_type(&old.ty, &new.ty, is_within(&new.ty, &old.ty), &path, found);
        compare_inputs(&old.arguments, &new.arguments, "argument", &path, found);
        if old.description != new.description || old.directives != new.directives {
            found.edited(path, "the description or the directives changed");
        }
    }
}

fn compare_inputs<'a, I>(older: I, newer: I, noun: &str, owner: &str, found: &mut Comparison)
where
    I: IntoIterator<Item = &'a Node<InputValueDefinition>>,
{
    for pair in pair_up(older, newer, |input| &input.name) {
        let path = format!("{}/{}", shorten(owner), pair.key);
        if pair.newer.is_some_and(|new| new.is_required()) && !pair.older.is_some_and(|old| old.is_required()) {
            found.broke(path, format!("the {noun} '{}' is now required", pair.key));
        } else if let Some((old, new)) = pair.both(noun, &path, found) {
            judge_type(&old.ty, &new.ty, is_within(&old.ty, &new.ty), &path, found);
            if old.description != new.description || old.default_value != new.default_value {
                found.edited(path, "the description or the default changed");
            }
        }
    }
}

fn judge_type(older: &Type, newer: &Type, is_safe: bool, path: &str, found: &mut Comparison) {
    if older != newer {
        let record = if is_safe { Comparison::added } else { Comparison::broke };
        record(found, path, format!("the type changed from {older} to {newer}"));
    }
}

/// Whether every value of `narrow` is one of `wide`.
fn is_within(narrow: &Type, wide: &Type) -> bool {
    (narrow.is_non_null() || !wide.is_non_null())
        && match (narrow.is_list(), wide.is_list()) {
            (true, true) => is_within(narrow.item_type(), wide.item_type()),
            (false, false) => narrow.inner_named_type() == wide.inner_named_type(),
            _ => false,
        }
}
