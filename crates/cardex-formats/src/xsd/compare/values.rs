//! Compares simple values: their built-in types and facets.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use xmlschema::datatype::Datatype;

use super::Judge;
use super::model::{Model, Variety};
use crate::distinct::distinct;
use crate::xml::{Node, PlainAttributes};
use crate::xsd::builtin;
use crate::xsd::schemas::Target;

/// Facets that bound the same measure, and how a looser bound compares with a tighter one.
const BOUNDS: &[(&[&str], Ordering)] = &[
    (&["minInclusive", "minExclusive"], Ordering::Less),
    (&["maxInclusive", "maxExclusive"], Ordering::Greater),
    (&["minLength", "length"], Ordering::Less),
    (&["maxLength", "length"], Ordering::Greater),
    (&["totalDigits"], Ordering::Greater),
    (&["fractionDigits"], Ordering::Greater),
];

impl<'a> Judge<'a> {
    pub(super) fn values(&mut self, old: &Model<'a>, new: &Model<'a>, path: &str) {
        let (Some(before), Some(after)) = (&old.value, &new.value) else { return };
        let is_unrestricted = |model: &Model| model.facets.iter().all(Vec::is_empty);
        match (before, after) {
            (Variety::Builtin(was), Variety::Builtin(is)) if was == is => {}
            (_, Variety::Builtin(is)) if builtin::takes_any_text(is) && is_unrestricted(new) => {
                self.out.added(path, format!("the type was widened to {is}"));
                return;
            }
            (Variety::Builtin(was), Variety::Builtin(is)) if builtin::contains(is, was) => {
                self.out.added(path, format!("the type was widened from {was} to {is}"));
            }
            (Variety::Builtin(was), Variety::Builtin(is)) => {
                self.out.broke(path, format!("the type changed from {was} to {is}"));
                return;
            }
            (Variety::List(was), Variety::List(is)) => self.schedule(*was, *is, &format!("{path}/(item)")),
            (Variety::Union(was), Variety::Union(is)) => self.union_members(was, is, path),
            (Variety::Builtin(was), Variety::Union(is)) if is.contains(&Target::Builtin(was)) => {
                self.out.added(path, "the type was widened to a union");
            }
            _ => self.out.broke(path, "cannot decide: the type changed to or from a list or a union"),
        }
        self.facets(old, new, path);
    }

    /// Members are paired by name, and those without one in their order.
    fn union_members(&mut self, old: &[Target<'a>], new: &[Target<'a>], path: &str) {
        let name = |target: Target<'a>| match target {
            Target::Declared(node) => node.plain("name"),
            Target::Builtin(name) => Some(name),
            Target::Unknown(name) => Some(name.local),
        };
        let named: HashMap<_, _> = new.iter().filter_map(|&member| Some((name(member)?, member))).collect();
        let mut anonymous = new.iter().copied().filter(|&member| name(member).is_none());
        for &member in old {
            let label = name(member).unwrap_or("(member)");
            match name(member).map_or_else(|| anonymous.next(), |name| named.get(name).copied()) {
                Some(partner) => self.schedule(member, partner, &format!("{path}/{label}")),
                None => self.out.broke(format!("{path}/{label}"), "the member was removed from the union"),
            }
        }
        if new.len() > old.len() {
            self.out.added(path, "the union has a new member");
        }
    }

    pub(super) fn facets(&mut self, old: &Model<'a>, new: &Model<'a>, path: &str) {
        self.enumerations(old, new, path);
        self.patterns(old, new, path);
        for &(kinds, looser) in BOUNDS {
            self.bounds(old, new, kinds, looser, path);
        }
        let white_space = |model| nearest(model, &["whiteSpace"]).map(value);
        if white_space(old) != white_space(new) {
            self.out.broke(path, "cannot decide: the handling of white space changed");
        }
    }

    fn enumerations(&mut self, old: &Model<'a>, new: &Model<'a>, path: &str) {
        match (steps(old, "enumeration").pop(), steps(new, "enumeration").pop()) {
            (None, None) => {}
            (None, Some(_)) => self.out.broke(path, "the values are now limited to an enumeration"),
            (Some(_), None) => self.out.added(path, "the values are no longer limited to an enumeration"),
            (Some(before), Some(after)) => {
                let (was, is): (HashSet<_>, HashSet<_>) = (before.iter().collect(), after.iter().collect());
                for value in before.iter().filter(|value| !is.contains(value)) {
                    self.out.broke(path, format!("the value '{value}' was removed from the enumeration"));
                }
                for value in after.iter().filter(|value| !was.contains(value)) {
                    self.out.added(path, format!("the value '{value}' was added to the enumeration"));
                }
            }
        }
    }

    /// A value must match one pattern of each restriction.
    fn patterns(&mut self, old: &Model<'a>, new: &Model<'a>, path: &str) {
        let (before, after) = (steps(old, "pattern"), steps(new, "pattern"));
        let is_implied = |step: &Vec<&str>| {
            let allowed: HashSet<_> = step.iter().collect();
            before.iter().any(|known| known.iter().all(|pattern| allowed.contains(pattern)))
        };
        match after.iter().find(|step| !is_implied(step)) {
            Some(step) if before.is_empty() => self.out.broke(path, format!("the pattern '{}' was added", step[0])),
            Some(step) => self.out.broke(path, format!("cannot decide: the pattern changed to '{}'", step.join("|"))),
            None if before != after => self.out.added(path, "the patterns allow more"),
            None => {}
        }
    }

    fn bounds(&mut self, old: &Model<'a>, new: &Model<'a>, kinds: &[&str], looser: Ordering, path: &str) {
        let shown = |facet: Node| format!("{} {}", facet.tag_name().name(), value(facet));
        let (was, is) = match (nearest(old, kinds), nearest(new, kinds)) {
            (None, None) => return,
            (None, Some(is)) => return self.out.broke(path, format!("{} was added", shown(is))),
            (Some(was), None) => return self.out.added(path, format!("{} was removed", shown(was))),
            (Some(was), Some(is)) => (was, is),
        };
        let datatype = match new.value {
            Some(Variety::Builtin(name)) if kinds[0].ends_with("Inclusive") => Datatype::from_name(name),
            _ => Some(Datatype::Decimal),
        };
        let (from, to) = (value(was), value(is));
        let order = if from == to { Some(Ordering::Equal) } else { datatype.and_then(|known| known.compare(to, from)) };
        let is_exclusive = |facet: Node| facet.tag_name().name().ends_with("Exclusive");
        let message = format!("{} changed to {}", shown(was), shown(is));
        match order {
            None => self.out.broke(path, format!("cannot decide: {message}")),
            Some(Ordering::Equal) => self.tightened(is_exclusive(was), is_exclusive(is), path, &message, &message),
            Some(order) if order == looser => self.out.added(path, message),
            Some(_) => self.out.broke(path, message),
        }
    }
}

fn value<'a>(facet: Node<'a>) -> &'a str {
    facet.plain("value").unwrap_or_default()
}

/// The facet of the most derived restriction that has one of these kinds.
fn nearest<'a>(model: &Model<'a>, kinds: &[&str]) -> Option<Node<'a>> {
    model.facets.iter().flatten().rfind(|facet| kinds.contains(&facet.tag_name().name())).copied()
}

/// The values of one kind of facet, for each restriction that has any.
fn steps<'a>(model: &Model<'a>, kind: &str) -> Vec<Vec<&'a str>> {
    let of_kind = |step: &Vec<Node<'a>>| {
        distinct(step.iter().filter(|facet| facet.tag_name().name() == kind).map(|&facet| value(facet)))
    };
    model.facets.iter().map(of_kind).filter(|values| !values.is_empty()).collect()
}
