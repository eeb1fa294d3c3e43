//! All settings as one tree, whose defaults say which keys there are and of what kind.

use anyhow::{Result, anyhow, bail};
use serde_json::{Map, Value};

use super::Settings;

pub(super) const FACES: &str = "faces";

pub struct Tree {
    defaults: Value,
    /// Only what was set, so that a secret's type need not be able to write itself out.
    chosen: Value,
    face_sections: Vec<String>,
}

impl Tree {
    pub fn of_defaults() -> Self {
        let Ok(Value::Object(mut sections)) = serde_json::to_value(Settings::default()) else {
            unreachable!("settings are a map")
        };
        let Some(Value::Object(faces)) = sections.shift_remove(FACES) else { unreachable!("faces are a map") };
        let face_sections = faces.keys().cloned().collect();
        sections.extend(faces);
        Self { defaults: sections.into(), chosen: Map::new().into(), face_sections }
    }

    /// Every key, such as `server.listen`. One whose default is an empty table takes any key below it.
    pub fn keys(&self) -> Vec<String> {
        let mut keys = Vec::new();
        collect_keys("", &self.defaults, &mut keys);
        keys
    }

    pub fn is_open_table(&self, key: &str) -> bool {
        self.default_of(key).and_then(Value::as_object).is_some_and(Map::is_empty)
    }

    /// What was set for a key, or else its default.
    pub fn get(&self, key: &str) -> Option<&Value> {
        find(&self.chosen, key).or(self.default_of(key))
    }

    /// Sets a key, or each key of a table.
    pub fn set(&mut self, key: &str, value: Value) -> Result<()> {
        match (self.default_of(key), value) {
            (Some(Value::Object(known)), Value::Object(table)) if !known.is_empty() => {
                table.into_iter().try_for_each(|(name, value)| self.set(&join(key, &name), value))
            }
            (None, _) if !self.is_open_table(key.rsplit_once('.').map_or("", |(table, _)| table)) => {
                bail!("{}", self.unknown(key))
            }
            (_, value) => {
                *key.split('.').fold(&mut self.chosen, |table, name| &mut table[name]) = value;
                self.settings().map(drop)
            }
        }
    }

    /// Sets a key from a variable or a flag. A list is JSON, or its items with commas between.
    pub fn set_text(&mut self, key: &str, text: &str) -> Result<()> {
        let trimmed = text.trim();
        let typed = || serde_json::from_str::<Value>(trimmed).unwrap_or_else(|_| trimmed.into());
        match self.default_of(key) {
            Some(Value::Bool(_)) => match trimmed.to_lowercase().as_str() {
                "true" | "1" | "yes" | "on" => self.set(key, true.into()),
                "false" | "0" | "no" | "off" => self.set(key, false.into()),
                _ => bail!("{key}: it is either true or false"),
            },
            Some(Value::Array(_)) if !trimmed.starts_with('[') => {
                self.set(key, trimmed.split(',').map(str::trim).filter(|item| !item.is_empty()).collect())
            }
            Some(Value::Number(_) | Value::Array(_) | Value::Object(_)) => self.set(key, typed()),
            Some(Value::Null) if trimmed.is_empty() => self.set(key, Value::Null),
            // A setting without a default does not show its kind.
            Some(Value::Null) => self.set(key, text.into()).or_else(|error| self.set(key, typed()).map_err(|_| error)),
            _ => self.set(key, text.into()),
        }
    }

    pub fn settings(&self) -> Result<Settings> {
        let mut sections = self.chosen.as_object().cloned().unwrap_or_default();
        let faces: Map<_, _> = self.face_sections.iter().filter_map(|name| sections.shift_remove_entry(name)).collect();
        sections.insert(FACES.into(), faces.into());
        serde_path_to_error::deserialize(Value::from(sections))
            .map_err(|error| anyhow!("{}: {}", error.path().to_string().trim_start_matches("faces."), error.inner()))
    }

    fn default_of(&self, key: &str) -> Option<&Value> {
        find(&self.defaults, key)
    }

    fn unknown(&self, key: &str) -> String {
        let sections = self.defaults.as_object().into_iter().flat_map(|sections| sections.keys().cloned());
        let last = |key: &str| key.rsplit('.').next().unwrap_or_default().to_owned();
        // A right name in a wrong section is the nearest of all.
        let distance =
            |known: &String| if last(known) == last(key) { 0 } else { strsim::damerau_levenshtein(key, known) };
        let nearest = self.keys().into_iter().chain(sections).min_by_key(distance).unwrap_or_default();
        format!("there is no setting '{key}'; did you mean '{nearest}'?")
    }
}

fn find<'a>(tree: &'a Value, key: &str) -> Option<&'a Value> {
    key.split_terminator('.').try_fold(tree, |table, name| table.get(name))
}

fn join(table: &str, name: &str) -> String {
    if table.is_empty() { name.to_owned() } else { format!("{table}.{name}") }
}

fn collect_keys(key: &str, value: &Value, keys: &mut Vec<String>) {
    match value.as_object().filter(|table| !table.is_empty()) {
        Some(table) => table.iter().for_each(|(name, value)| collect_keys(&join(key, name), value, keys)),
        None => keys.push(key.to_owned()),
    }
}
