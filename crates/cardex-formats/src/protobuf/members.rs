//! The rules that fields and enum values share: both have a name and a number, and can be reserved.

use std::collections::{HashMap, HashSet};

use prost_reflect::prost_types::{DescriptorProto, EnumDescriptorProto};

use crate::Comparison;

pub(super) struct Members<'a> {
    noun: &'static str,
    listed: Vec<(&'a str, i32)>,
    reserved_names: &'a [String],
    /// Inclusive and sorted, with neighbours joined.
    reserved_numbers: Vec<(i32, i32)>,
}

/// Where the members stand in their lists.
#[derive(Default)]
pub(super) struct Matches {
    /// (older, newer) for each member that is in both versions.
    pub kept: Vec<(usize, usize)>,
    pub added: Vec<usize>,
    pub removed: Vec<usize>,
}

impl<'a> Members<'a> {
    pub(super) fn of_message(message: &'a DescriptorProto) -> Self {
        Self {
            noun: "field",
            listed: message.field.iter().map(|field| (field.name(), field.number())).collect(),
            reserved_names: &message.reserved_name,
            reserved_numbers: joined(
                message.reserved_range.iter().map(|range| (range.start(), range.end().saturating_sub(1))),
            ),
        }
    }

    pub(super) fn of_enum(listed: &'a EnumDescriptorProto) -> Self {
        Self {
            noun: "value",
            listed: listed.value.iter().map(|value| (value.name(), value.number())).collect(),
            reserved_names: &listed.reserved_name,
            reserved_numbers: joined(listed.reserved_range.iter().map(|range| (range.start(), range.end()))),
        }
    }

    fn reserves(&self, first: i32, last: i32) -> bool {
        let after = self.reserved_numbers.partition_point(|range| range.0 <= first);
        self.reserved_numbers[..after].last().is_some_and(|range| last <= range.1)
    }

    pub(super) fn compare(&self, newer: &Self, owner: &str, into: &mut Comparison) -> Matches {
        let noun = self.noun;
        let by_name: HashMap<&str, usize> = newer.listed.iter().map(|member| member.0).zip(0..).collect();
        let by_number: HashMap<i32, usize> = newer.listed.iter().map(|member| member.1).zip(0..).collect();
        let names = |names: &'a [String]| names.iter().map(String::as_str).collect::<HashSet<_>>();
        let (was_reserved, is_reserved) = (names(self.reserved_names), names(newer.reserved_names));
        let mut matches = Matches::default();
        let mut is_new = vec![true; newer.listed.len()];
        for (index, &(name, number)) in self.listed.iter().enumerate() {
            let path = || format!("{owner}/{name}");
            let Some(&position) = by_name.get(name).or_else(|| by_number.get(&number)) else {
                matches.removed.push(index);
                if is_reserved.contains(name) && newer.reserves(number, number) {
                    into.added(path(), format!("the {noun} '{name}' was removed and reserved"));
                } else {
                    into.broke(
                        path(),
                        format!(
                            "the {noun} '{name}' was removed without reserving both its name and the number {number}"
                        ),
                    );
                }
                continue;
            };
            is_new[position] = false;
            matches.kept.push((index, position));
            match newer.listed[position] {
                (now, _) if now != name => {
                    into.broke(path(), format!("the {noun} {number} was renamed from '{name}' to '{now}'"))
                }
                (_, now) if now != number => {
                    into.broke(path(), format!("the number of '{name}' changed from {number} to {now}"))
                }
                _ => {}
            }
        }
        for (position, &(name, number)) in newer.listed.iter().enumerate().filter(|(position, _)| is_new[*position]) {
            matches.added.push(position);
            if was_reserved.contains(name) || self.reserves(number, number) {
                into.broke(
                    format!("{owner}/{name}"),
                    format!("the {noun} '{name}' takes a name or number that was reserved"),
                );
            } else {
                into.added(format!("{owner}/{name}"), format!("the {noun} '{name}' was added"));
            }
        }
        for name in self.reserved_names.iter().filter(|name| !is_reserved.contains(name.as_str())) {
            into.broke(owner, format!("the name '{name}' is no longer reserved"));
        }
        for (first, last) in self.reserved_numbers.iter().filter(|range| !newer.reserves(range.0, range.1)) {
            let numbers =
                if first == last { format!("the number {first} is") } else { format!("all of {first} to {last} are") };
            into.broke(owner, format!("{numbers} no longer reserved"));
        }
        matches
    }
}

fn joined(ranges: impl Iterator<Item = (i32, i32)>) -> Vec<(i32, i32)> {
    let mut ranges: Vec<_> = ranges.collect();
    ranges.sort_unstable();
    ranges.dedup_by(|next, kept| {
        let touches = next.0 <= kept.1.saturating_add(1);
        if touches {
            kept.1 = kept.1.max(next.1);
        }
        touches
    });
    ranges
}
