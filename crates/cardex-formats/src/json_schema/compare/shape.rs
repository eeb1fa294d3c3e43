//! What the keywords of several schemas say when all of them hold.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::kinds::Kinds;
use super::parts::Part;
use crate::manifest::lenient::Lenient;

pub(super) struct Shape<'a> {
    pub schemas: Vec<&'a Value>,
    /// What `type` allows.
    pub types: Kinds,
    /// The kinds that can occur, given `type` and the values.
    pub kinds: Kinds,
    /// The only values allowed, by their [`spelling`].
    pub values: Option<BTreeMap<String, &'a Value>>,
    pub properties: BTreeMap<&'a str, Vec<&'a Value>>,
    pub required: BTreeSet<&'a str>,
    unevaluated: Vec<(&'static str, &'a Value)>,
    /// How much was read to make this.
    pub cost: usize,
}

impl<'a> Shape<'a> {
    /// Parts other than keywords are left out, so the shape may allow more than they do.
    pub(super) fn new(parts: &[Part<'a>]) -> Self {
        let mut shape = Self {
            schemas: Vec::new(),
            types: Kinds::ALL,
            kinds: Kinds::ALL,
            values: None,
            properties: BTreeMap::new(),
            required: BTreeSet::new(),
            unevaluated: Vec::new(),
            cost: parts.len(),
        };
        let exactly = parts.iter().find_map(|part| if let Part::Exactly(value) = part { Some(value.0) } else { None });
        if let Some(value) = exactly {
            shape.allow_only(std::slice::from_ref(value));
        }
        for part in parts {
            match *part {
                Part::Keywords(schema) => shape.add(schema.0, exactly.is_none()),
                Part::Unevaluated(keyword, holder) => shape.unevaluated.push((keyword, &holder.0[keyword])),
                Part::OfKind(kinds) => shape.kinds = shape.kinds & kinds,
                Part::Nothing => shape.types = Kinds::NONE,
                _ => {}
            }
        }
        if let Some(values) = &mut shape.values {
            values.retain(|_, value| Kinds::of(value).overlaps(shape.kinds));
            shape.kinds = values.values().fold(Kinds::NONE, |kinds, value| kinds | Kinds::of(value));
        }
        shape.kinds = shape.kinds & shape.types;
        shape
    }

    fn add(&mut self, schema: &'a Value, with_values: bool) {
        self.schemas.push(schema);
        self.types = self.types & Kinds::allowed_by(&schema["type"]);
        let listed = [schema["enum"].as_array().map(Vec::as_slice), schema.get("const").map(std::slice::from_ref)];
        listed.into_iter().flatten().filter(|_| with_values).for_each(|values| self.allow_only(values));
        for (name, property) in schema["properties"].members() {
            self.cost += cost_of(name);
            self.properties.entry(name).or_default().push(property);
        }
        let texts = schema["required"].items().iter().chain(["pattern", "format"].map(|keyword| &schema[keyword]));
        self.cost += texts.filter_map(Value::as_str).map(cost_of).sum::<usize>();
        self.required.extend(schema["required"].items().iter().filter_map(Value::as_str));
    }

    fn allow_only(&mut self, values: &'a [Value]) {
        let spelled: Vec<_> = values.iter().map(|value| (spelling(value), value)).collect();
        self.cost += spelled.iter().map(|(text, _)| cost_of(text)).sum::<usize>();
        let earlier = self.values.take();
        let is_allowed = |text: &String| earlier.as_ref().is_none_or(|earlier| earlier.contains_key(text));
        self.values = Some(spelled.into_iter().filter(|(text, _)| is_allowed(text)).collect());
    }

    /// The keyword's value in each schema that has it.
    pub(super) fn all(&self, keyword: &str) -> impl Iterator<Item = &'a Value> {
        self.schemas.iter().filter_map(move |schema| schema.get(keyword))
    }

    pub(super) fn unevaluated(&self, keyword: &str) -> impl Iterator<Item = &'a Value> {
        self.unevaluated.iter().filter(move |entry| entry.0 == keyword).map(|entry| entry.1)
    }

    /// Whether the values are listed, and each one of this kind passes the test.
    pub(super) fn lists_only(&self, kind: Kinds, mut test: impl FnMut(&'a Value) -> bool) -> bool {
        let passes = |value: &&'a Value| !Kinds::of(value).overlaps(kind) || test(value);
        self.values.as_ref().is_some_and(|values| values.values().all(passes))
    }
}

/// What reading a text is counted as, in steps.
pub(super) fn cost_of(text: &str) -> usize {
    1 + text.len() / 64
}

/// JSON text that is equal for equal values: `1.0` is `1`, and keys are sorted.
fn spelling(value: &Value) -> String {
    match value {
        Value::Number(number) if number.is_f64() => (number.as_f64().unwrap_or_default() + 0.0).to_string(),
        Value::Array(items) => format!("[{}]", items.iter().map(spelling).collect::<Vec<_>>().join(",")),
        Value::Object(_) => {
            let mut spelled: Vec<_> =
                value.members().map(|(key, member)| format!("{key:?}:{}", spelling(member))).collect();
            spelled.sort();
            format!("{{{}}}", spelled.join(","))
        }
        _ => value.to_string(),
    }
}
