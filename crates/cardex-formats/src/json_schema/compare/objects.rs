//! The rules for objects.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::goal::Direction;
use super::kinds::Kinds;
use super::parts::Part;
use super::rules::{Rules, bump};
use super::shape::Shape;
use crate::Bump;
use crate::manifest::lenient::Lenient;
use crate::shorten::shorten;
use crate::syntax::escape;

/// A shape, with those of its schemas that speak of properties which they do not name.
struct Object<'s, 'a> {
    shape: &'s Shape<'a>,
    open_ended: Vec<&'a Value>,
}

impl<'s, 'a> Object<'s, 'a> {
    fn new(shape: &'s Shape<'a>) -> Self {
        let is_open_ended =
            |schema: &&Value| schema.get("patternProperties").or(schema.get("additionalProperties")).is_some();
        Self { shape, open_ended: shape.schemas.iter().copied().filter(is_open_ended).collect() }
    }

    fn patterns(&self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        self.open_ended.iter().flat_map(|schema| schema["patternProperties"].members())
    }

    /// The schemas for a name that is not declared and matches no pattern, other than `pattern`.
    fn schemas_for_unnamed(&self, pattern: Option<&str>) -> Vec<&'a Value> {
        let pick = |schema: &&'a Value| {
            pattern.and_then(|pattern| schema["patternProperties"].get(pattern)).or(schema.get("additionalProperties"))
        };
        self.or_unevaluated(self.open_ended.iter().filter_map(pick).collect())
    }

    fn or_unevaluated(&self, found: Vec<&'a Value>) -> Vec<&'a Value> {
        if found.is_empty() { self.shape.unevaluated("unevaluatedProperties").collect() } else { found }
    }
}

impl<'a> Rules<'_, 'a> {
    pub(super) fn compare_objects(&mut self, given: &Shape<'a>, wanted: &Shape<'a>) {
        self.compare_required(given, wanted);
        let (given, wanted) = (Object::new(given), Object::new(wanted));
        let is_closed = given.patterns().next().is_none() && is_refusal(&given.schemas_for_unnamed(None));
        let most = is_closed.then_some(given.shape.properties.len());
        let size = |value: &Value| value.members().count();
        self.compare_sizes(["minProperties", "maxProperties"], Kinds::OBJECT, given.shape, wanted.shape, most, size);
        let names: BTreeSet<&str> =
            given.shape.properties.keys().chain(wanted.shape.properties.keys()).copied().collect();
        for name in names {
            if self.context.is_exhausted() {
                return;
            }
            self.compare_property(name, &given, &wanted);
        }
        self.compare_unnamed(&given, &wanted);
        let name_schemas = |object: &Object<'_, 'a>| object.shape.all("propertyNames").collect::<Vec<_>>();
        let mut names = self.goal_for_schemas(&name_schemas(&given), &name_schemas(&wanted));
        if !names.given.is_empty() || !names.wanted.is_empty() {
            names.given.insert(0, Part::OfKind(Kinds::STRING));
            self.need_any("/propertyNames", vec![names], None);
        }
    }

    fn compare_required(&mut self, given: &Shape<'a>, wanted: &Shape<'a>) {
        let not_sent = if self.direction == Direction::Input { "readOnly" } else { "writeOnly" };
        for name in given.required.symmetric_difference(&wanted.required) {
            let mut schemas = wanted.properties.get(name).into_iter().flatten();
            let is_exempt = self.context.is_openapi && schemas.any(|schema| self.context.has_flag(schema, not_sent));
            let is_given = given.required.contains(name);
            let is_required_now = self.direction.by_age(is_given, !is_given).1;
            let message =
                format!("the property '{name}' is {} required", if is_required_now { "now" } else { "no longer" });
            self.note("/required", message, bump(is_given || is_exempt));
        }
    }

    fn compare_property(&mut self, name: &'a str, given: &Object<'_, 'a>, wanted: &Object<'_, 'a>) {
        let path = format!("/properties/{}", escape(name));
        let Some((had, asked)) = self.schemas_for(name, given).zip(self.schemas_for(name, wanted)) else {
            return self.undecided(path, "a pattern of patternProperties cannot be evaluated");
        };
        let quoted = format!("'{name}'");
        match (given.shape.properties.contains_key(name), wanted.shape.properties.contains_key(name)) {
            (true, true) => self.need_schemas(path, &had, &asked),
            (true, false) if is_refusal(&asked) && !is_refusal(&had) => {
                let message = self.only_given("the property", quoted) + ", and undeclared properties are refused";
                self.note(path, message, Bump::Major);
            }
            (true, false) => {
                self.note(&path, self.only_given("the property", quoted), Bump::Minor);
                if !asked.is_empty() {
                    self.need_schemas(path, &had, &asked);
                }
            }
            (false, _) => {
                let change = self.only_wanted("the property", quoted);
                self.note(&path, change.clone(), Bump::Minor);
                let is_unmentioned = had.iter().all(|schema| **schema == true) && !given.shape.required.contains(name);
                if !(is_unmentioned && self.context.declared_properties_only) {
                    let goal = self.goal_for_schemas(&had, &asked);
                    let reason = ", and it refuses values that are allowed where it is not declared";
                    self.need_any(path, vec![goal], Some(change + reason));
                }
            }
        }
    }

    /// `None` if it is not known whether a pattern matches the name.
    fn schemas_for(&mut self, name: &str, object: &Object<'_, 'a>) -> Option<Vec<&'a Value>> {
        let mut found = object.shape.properties.get(name).cloned().unwrap_or_default();
        self.context.spend(object.open_ended.len());
        for schema in &object.open_ended {
            let mut is_additional = schema["properties"].get(name).is_none();
            for (pattern, property) in schema["patternProperties"].members() {
                if self.context.matches(pattern, name)? {
                    is_additional = false;
                    found.push(property);
                }
            }
            found.extend(schema.get("additionalProperties").filter(|_| is_additional));
        }
        Some(object.or_unevaluated(found))
    }

    fn compare_unnamed(&mut self, given: &Object<'_, 'a>, wanted: &Object<'_, 'a>) {
        let patterns = |object: &Object<'_, 'a>| object.patterns().map(|(pattern, _)| pattern).collect::<BTreeSet<_>>();
        let (had, asked) = (patterns(given), patterns(wanted));
        for &pattern in had.union(&asked) {
            self.context.spend(given.open_ended.len() + wanted.open_ended.len() + had.len());
            if self.context.is_exhausted() {
                return;
            }
            let path = format!("/patternProperties/{}", escape(pattern));
            let schemas = wanted.schemas_for_unnamed(Some(pattern));
            self.need_schemas(&path, &given.schemas_for_unnamed(Some(pattern)), &schemas);
            // A name that matches a new pattern may have been let in by any of the given ones.
            for (other, schema) in given.patterns().filter(|_| !had.contains(pattern)) {
                if !are_exclusive(pattern, other) {
                    let goal = self.goal_for_schemas(&[schema], &schemas);
                    let message = format!("cannot decide whether a name can match both '{pattern}' and '{other}'");
                    self.need_any(&path, vec![goal], Some(message));
                }
            }
        }
        let (had, asked) = (given.schemas_for_unnamed(None), wanted.schemas_for_unnamed(None));
        if is_refusal(&had) != is_refusal(&asked) {
            let word = |schemas: &[&Value]| if is_refusal(schemas) { "refused" } else { "allowed" };
            self.judge_keyword("additionalProperties", Some(word(&had)), Some(word(&asked)), is_refusal(&had));
        } else {
            self.need_schemas("/additionalProperties", &had, &asked);
        }
    }

    pub(super) fn compare_dependencies(&mut self, given_parts: &[Part<'a>], given: &Shape<'a>, wanted: &Shape<'a>) {
        let (had, asked) = (dependencies(given), dependencies(wanted));
        for (name, entries) in had.iter().filter(|(name, _)| !asked.contains_key(*name)) {
            let path = format!("/{}/{}", entries[0].0, escape(name));
            self.note(path, self.only_given("the dependency of", format!("'{name}'")), Bump::Minor);
        }
        for (name, entries) in &asked {
            let known = had.get(name).map_or(&[][..], Vec::as_slice);
            let present: BTreeSet<_> =
                known.iter().flat_map(|entry| entry.1.items()).filter_map(Value::as_str).collect();
            for &(keyword, dependency) in entries {
                if self.context.is_exhausted() {
                    return;
                }
                let shown = shorten(name);
                let path = format!("/{keyword}/{}", escape(&shown));
                for other in dependency.items().iter().filter_map(Value::as_str) {
                    if other != *name && !present.contains(other) && !given.required.contains(other) {
                        let message = self.only_wanted("the dependency of", format!("'{shown}' on '{other}'"));
                        self.note(&path, message, Bump::Major);
                    }
                }
                if !dependency.is_array() {
                    let mut context = given_parts.to_vec();
                    context.push(Part::OfKind(Kinds::OBJECT));
                    context.extend(known.iter().map(|entry| Part::schema(entry.1)));
                    self.need(path, context, vec![Part::schema(dependency)]);
                }
            }
        }
    }
}

fn is_refusal(schemas: &[&Value]) -> bool {
    schemas.iter().any(|schema| **schema == false)
}

/// For each property, the names or schemas that its presence calls for, with the keyword that says so.
fn dependencies<'a>(shape: &Shape<'a>) -> BTreeMap<&'a str, Vec<(&'static str, &'a Value)>> {
    let mut found: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for keyword in ["dependencies", "dependentRequired", "dependentSchemas"] {
        for (name, dependency) in shape.all(keyword).flat_map(Value::members) {
            found.entry(name).or_default().push((keyword, dependency));
        }
    }
    found
}

/// Whether two patterns demand different starts, so that no name matches both.
fn are_exclusive(left: &str, right: &str) -> bool {
    fn fixed_start(pattern: &str) -> &str {
        let rest = pattern.strip_prefix('^').filter(|rest| !rest.contains('|')).unwrap_or_default();
        let end = rest.find(|next: char| !next.is_ascii_alphanumeric() && !"_-/:".contains(next)).unwrap_or(rest.len());
        let last_is_optional = rest[end..].starts_with(['?', '*', '{']);
        &rest[..end.saturating_sub(last_is_optional.into())]
    }
    fixed_start(left).bytes().zip(fixed_start(right).bytes()).any(|(left, right)| left != right)
}
