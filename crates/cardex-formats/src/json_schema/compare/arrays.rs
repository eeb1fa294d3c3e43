//! The rules for arrays.

use serde_json::Value;

use super::kinds::Kinds;
use super::rules::Rules;
use super::scalars::counts;
use super::shape::Shape;
use crate::manifest::lenient::Lenient;

impl<'a> Rules<'_, 'a> {
    pub(super) fn compare_arrays(&mut self, given: &Shape<'a>, wanted: &Shape<'a>) {
        let closed_at = given
            .schemas
            .iter()
            .map(|schema| items_of(schema))
            .filter(|items| items.1.is_some_and(|rest| rest == false));
        let most = closed_at.map(|items| items.0.len()).chain(counts(given, "maxItems")).min();
        self.compare_sizes(["minItems", "maxItems"], Kinds::ARRAY, given, wanted, most, |value| value.items().len());

        let unique = |shape: &Shape| shape.all("uniqueItems").any(|flag| flag == true).then_some(true);
        let holds = unique(wanted).is_none() || unique(given).is_some() || most.is_some_and(|most| most <= 1);
        self.judge_keyword("uniqueItems", unique(given), unique(wanted), holds);

        let schemas = || given.schemas.iter().chain(&wanted.schemas);
        let positions = schemas().map(|schema| items_of(schema).0.len()).max().unwrap_or(0);
        let uses_prefix = schemas().any(|schema| schema.get("prefixItems").is_some());
        for position in (0..=positions).take(most.unwrap_or(usize::MAX)) {
            self.context.spend(given.schemas.len() + wanted.schemas.len());
            if self.context.is_exhausted() {
                return;
            }
            let path = match (position < positions, uses_prefix) {
                (true, true) => format!("/prefixItems/{position}"),
                (true, false) => format!("/items/{position}"),
                (false, false) if positions > 0 => "/additionalItems".into(),
                (false, _) => "/items".into(),
            };
            self.need_schemas(path, &schemas_at(given, position), &schemas_at(wanted, position));
        }
        self.compare_contains(given, wanted);
    }

    fn compare_contains(&mut self, given: &Shape<'a>, wanted: &Shape<'a>) {
        let holders = |shape: &Shape<'a>| -> Vec<&'a Value> {
            shape.schemas.iter().copied().filter(|schema| schema.get("contains").is_some()).collect()
        };
        let range = |schema: &Value| (schema["minContains"].as_f64().unwrap_or(1.0), schema["maxContains"].as_f64());
        let (had, asked) = (holders(given), holders(wanted));
        if asked.is_empty() && !had.is_empty() {
            self.judge_keyword("contains", Some(""), None, true);
        }
        for asked in asked.into_iter().filter(|asked| range(asked) != (0.0, None)) {
            let (least, most) = range(asked);
            let mut goals = Vec::new();
            for had in had.iter().take_while(|_| !self.context.is_exhausted()).copied().collect::<Vec<_>>() {
                // An upper limit counts the matching items, so exactly the same ones must match.
                let keeps_most = most.is_none_or(|most| {
                    range(had).1.is_some_and(|had| had <= most)
                        && self.context.are_same(&had["contains"], &asked["contains"])
                });
                self.context.spend(1);
                if keeps_most && range(had).0 >= least {
                    goals.push(self.goal_for_schemas(&[&had["contains"]], &[&asked["contains"]]));
                }
            }
            let otherwise = goals.is_empty().then(|| self.only_wanted("a demand on what the array contains", ""));
            self.need_any("/contains", goals, otherwise);
        }
    }
}

/// The schemas for the first positions and the one for the rest, in the spelling of any draft.
fn items_of(schema: &Value) -> (&[Value], Option<&Value>) {
    match schema.get("items") {
        Some(Value::Array(first)) => (first, schema.get("additionalItems")),
        rest => (schema["prefixItems"].items(), rest),
    }
}

fn schemas_at<'a>(shape: &Shape<'a>, position: usize) -> Vec<&'a Value> {
    let items = shape.schemas.iter().map(|schema| items_of(schema));
    let found: Vec<_> = items.filter_map(|(first, rest)| first.get(position).or(rest)).collect();
    if found.is_empty() { shape.unevaluated("unevaluatedItems").collect() } else { found }
}
