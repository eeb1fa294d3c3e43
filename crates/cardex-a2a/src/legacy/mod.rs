//! A2A 0.3, as rewrites of JSON to and from 1.0. Its two bindings differ: JSON-RPC has shapes of its own,
//! and HTTP+JSON is the ProtoJSON of an older proto. What is malformed is left for the typed reader to refuse.

pub(crate) mod down;
pub(crate) mod up;

use serde_json::Value;

/// The official SDKs wrap data that is no object as `{"value": …}`, and set this key in the part's metadata.
const WRAPPED_DATA: &str = "data_part_compat";
const CANCELLED: &str = "TASK_STATE_CANCELLED";

/// Edits that do nothing to a value of another shape.
pub(crate) trait Edit {
    fn remove(&mut self, name: &str) -> Option<Value>;
    fn set(&mut self, name: &str, value: impl Into<Value>);
    fn at(&mut self, name: &str, edit: impl FnOnce(&mut Value));
    fn each(&mut self, name: &str, edit: impl FnMut(&mut Value));
    fn keep(&mut self, names: &[&str]);

    fn rename(&mut self, from: &str, to: &str) {
        if let Some(value) = self.remove(from) {
            self.set(to, value);
        }
    }

    /// Moves fields here from another object, under new names.
    fn adopt(&mut self, source: &mut Value, names: &[(&str, &str)]) {
        for (from, to) in names {
            if let Some(value) = source.remove(from) {
                self.set(to, value);
            }
        }
    }
}

impl Edit for Value {
    fn remove(&mut self, name: &str) -> Option<Value> {
        self.as_object_mut()?.shift_remove(name).filter(|value| !value.is_null())
    }

    fn set(&mut self, name: &str, value: impl Into<Value>) {
        if let Some(fields) = self.as_object_mut() {
            fields.insert(name.into(), value.into());
        }
    }

    fn at(&mut self, name: &str, edit: impl FnOnce(&mut Value)) {
        if let Some(value) = self.get_mut(name) {
            edit(value);
        }
    }

    fn each(&mut self, name: &str, edit: impl FnMut(&mut Value)) {
        self.get_mut(name).and_then(Value::as_array_mut).into_iter().flatten().for_each(edit);
    }

    fn keep(&mut self, names: &[&str]) {
        if let Some(fields) = self.as_object_mut() {
            fields.retain(|name, _| names.contains(&name.as_str()));
        }
    }
}

/// `{name: value}`, without the copy that `json!` makes.
pub(crate) fn wrap(name: &str, value: Value) -> Value {
    Value::Object([(name.to_owned(), value)].into_iter().collect())
}
