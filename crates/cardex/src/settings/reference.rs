//! Every setting with its default and meaning, from the types that hold them.

use schemars::generate::SchemaSettings;
use serde_json::Value;

use super::Settings;
use super::tree::FACES;
use crate::output::markdown_row;

pub fn page() -> String {
    let generator = SchemaSettings::default().with(|settings| settings.inline_subschemas = true).into_generator();
    let schema = generator.into_root_schema_for::<Settings>().to_value();
    let defaults = serde_json::to_value(Settings::default()).unwrap_or_default();
    let own = members(&schema).filter(|(name, _)| *name != FACES).map(|(name, own)| (name, own, &defaults[name]));
    let faces = members(&schema["properties"][FACES]).map(|(name, own)| (name, own, &defaults[FACES][name]));

    let mut page = String::from("# All settings\n\n`cardex reference settings` prints this page. ");
    page += "[Settings](settings.md) says where they are read from.\n";
    for (section, schema, defaults) in own.chain(faces) {
        page += &format!("\n## [{section}]\n\n");
        page.extend(description(schema).map(|text| text + "\n\n"));
        page += "| Key | Default | Meaning |\n|---|---|---|\n";
        members(schema).for_each(|(key, own)| rows(key, own, &defaults[key], &mut page));
    }
    page
}

fn rows(key: &str, schema: &Value, default: &Value, page: &mut String) {
    if members(schema).next().is_some() {
        return members(schema).for_each(|(name, own)| rows(&format!("{key}.{name}"), own, &default[name], page));
    }
    let shown = match default {
        Value::Null => String::new(),
        Value::Array(items) if items.is_empty() => String::new(),
        Value::Object(members) if members.is_empty() => String::new(),
        value => format!("`{value}`"),
    };
    let (mut meaning, mut choices) = (description(schema).unwrap_or_default(), Vec::new());
    collect_choices(schema, &mut choices);
    if !choices.is_empty() {
        meaning += &format!(" Values: {}.", choices.join(", "));
    }
    *page += &markdown_row(&[&format!("`{key}`"), &shown, &meaning]);
    // A table whose keys the user names.
    let each = &schema["additionalProperties"];
    members(each).for_each(|(name, own)| rows(&format!("{key}.NAME.{name}"), own, &own["default"], page));
}

fn collect_choices(schema: &Value, choices: &mut Vec<String>) {
    let listed = |keyword: &str| schema[keyword].as_array().into_iter().flatten();
    let own = listed("enum").chain([&schema["const"]]).filter_map(Value::as_str);
    choices.extend(own.map(|choice| format!("`{choice}`")));
    listed("oneOf").chain(listed("anyOf")).chain(schema.get("items")).for_each(|each| collect_choices(each, choices));
}

fn members(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn description(schema: &Value) -> Option<String> {
    Some(schema["description"].as_str()?.split_whitespace().collect::<Vec<_>>().join(" "))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_setting_says_what_it_means() {
        let page = super::page();
        assert!(page.contains("| `session.minutes` | `480` | How long a browser stays signed in. |"), "{page}");
        assert_eq!(Vec::from_iter(page.lines().filter(|row| row.ends_with("|  |"))), [""; 0]);
    }
}
