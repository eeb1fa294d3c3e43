//! Checks the elements of an XML vocabulary against a table of their attributes and children.

use super::{Findings, Node, PlainAttributes, qualify};

/// What one element may hold. Lists of names are separated by spaces.
pub(crate) struct Rule {
    pub required: &'static str,
    pub optional: &'static str,
    /// In the order in which they must appear.
    pub children: &'static [Slot],
}

/// A place for children with any of some names.
#[derive(Clone, Copy)]
pub(crate) enum Slot {
    One(&'static str),
    Maybe(&'static str),
    Many(&'static str),
}

pub(crate) struct Grammar {
    /// The rule for an element, given its parent's name and its own. `None` where the content is free.
    pub rule: fn(&str, &str) -> Option<Rule>,
    /// The attributes that hold qualified names.
    pub qualified: &'static str,
    /// Whether elements of other namespaces may appear anywhere.
    pub extensible: bool,
}

pub(crate) const fn rule(required: &'static str, optional: &'static str, children: &'static [Slot]) -> Option<Rule> {
    Some(Rule { required, optional, children })
}

pub(crate) fn listed(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|each| each == name)
}

impl Grammar {
    /// Checks an element and all below it, and calls `visit` with each one that has a rule.
    pub fn check<'a>(
        &self,
        element: Node<'a>,
        findings: &mut Findings<'a>,
        visit: &mut impl FnMut(Node<'a>, &mut Findings<'a>),
    ) {
        let parent = element.parent_element().map_or("", |parent| parent.tag_name().name());
        let Some(rule) = (self.rule)(parent, element.tag_name().name()) else { return };
        self.check_attributes(element, &rule, findings);
        visit(element, findings);
        for child in self.place_children(element, rule.children, findings) {
            self.check(child, findings, visit);
        }
    }

    fn check_attributes<'a>(&self, element: Node<'a>, rule: &Rule, findings: &mut Findings<'a>) {
        let tag = element.tag_name().name();
        for missing in rule.required.split_ascii_whitespace().filter(|name| !element.has_plain(name)) {
            findings.report(element, format_args!("<{tag}> needs the attribute '{missing}'"));
        }
        for attribute in element.attributes().filter(|attribute| attribute.namespace().is_none()) {
            let name = attribute.name();
            if name != "id" && !listed(rule.required, name) && !listed(rule.optional, name) {
                findings.report(element, format_args!("<{tag}> may not have the attribute '{name}' here"));
            } else if listed(self.qualified, name) {
                for value in attribute.value().split_whitespace().filter(|value| qualify(element, value).is_none()) {
                    findings.report(element, format_args!("the prefix of '{value}' is not declared"));
                }
            }
        }
    }

    /// Returns the children that stand in an allowed place, and reports the others.
    fn place_children<'a>(&self, element: Node<'a>, slots: &[Slot], findings: &mut Findings<'a>) -> Vec<Node<'a>> {
        let tag = element.tag_name().name();
        let (mut placed, mut next) = (Vec::new(), 0);
        for child in element.children() {
            if child.is_text() && !child.text().unwrap_or_default().trim().is_empty() {
                findings.report(element, format_args!("<{tag}> may not hold text"));
            }
            let is_foreign = child.tag_name().namespace() != element.tag_name().namespace();
            if !child.is_element() || (is_foreign && self.extensible) {
                continue;
            }
            let name = child.tag_name().name();
            match (next..slots.len()).find(|&index| !is_foreign && listed(slots[index].names(), name)) {
                Some(index) => {
                    next = if matches!(slots[index], Slot::Many(_)) { index } else { index + 1 };
                    placed.push(child);
                }
                None if is_foreign => {
                    findings.report(child, format_args!("<{name}> is not in the namespace of <{tag}>"))
                }
                None => findings.report(child, format_args!("<{name}> is not allowed at this place in <{tag}>")),
            }
        }
        for slot in slots {
            if let Slot::One(names) = slot
                && !placed.iter().any(|child| listed(names, child.tag_name().name()))
            {
                findings.report(element, format_args!("<{tag}> needs <{}>", names.replace(' ', "> or <")));
            }
        }
        placed
    }
}

impl Slot {
    fn names(self) -> &'static str {
        let (Self::One(names) | Self::Maybe(names) | Self::Many(names)) = self;
        names
    }
}
