//! Copies referenced documents into the one that refers to them.

use std::collections::HashMap;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Map, Value, json};

use super::links::Links;
use super::walk::{Place, Step, address, pointer, visit};
use crate::Unreadable;
use crate::json_schema::keywords::constrains;
use crate::syntax::MAX_DEPTH;

/// Once about this much is written, a target that was already copied is pointed at instead.
const REPEAT_BYTES: usize = 8 << 20;
const MAX_BYTES: usize = 128 << 20;
/// What a value is counted as, beside its text.
const VALUE_BYTES: usize = 16;
const NOT_IN_FRAGMENT: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'%').add(b'<').add(b'>').add(b'{').add(b'}').add(b'^').add(b'\\');

pub(super) fn inline(links: &Links) -> Result<Value, Unreadable> {
    let mut inliner =
        Inliner { links, trail: Vec::new(), open: Vec::new(), copies: HashMap::new(), knows_root: false, written: 0 };
    inliner.copy(links.root, Some(Place::Keywords))
}

struct Inliner<'a> {
    links: &'a Links<'a>,
    /// The way to the value that is being written.
    trail: Vec<Step<'a>>,
    /// The targets that are being copied, outermost first.
    open: Vec<usize>,
    /// Where each target was first written.
    copies: HashMap<usize, String>,
    /// Whether the objects of the root are among the `copies`.
    knows_root: bool,
    written: usize,
}

impl<'a> Inliner<'a> {
    fn copy(&mut self, value: &'a Value, place: Option<Place>) -> Result<Value, Unreadable> {
        self.written += VALUE_BYTES + value.as_str().map_or(0, str::len);
        if self.written > MAX_BYTES {
            return Err(too_large());
        }
        let is_nested = value.is_object() || value.is_array();
        if is_nested && self.trail.len() >= MAX_DEPTH || self.open.len() > MAX_DEPTH {
            return Err(Unreadable::Limit(format!("inlining references nests past the limit of {MAX_DEPTH} levels")));
        }
        match value {
            Value::Array(items) => {
                let place = place.map(|_| Place::Keywords);
                let copy = |(index, item)| self.copy_at(Step::Index(index), item, place);
                items.iter().enumerate().map(copy).collect()
            }
            Value::Object(members) => {
                let mut copy = Map::with_capacity(members.len());
                for (key, member) in members {
                    // In a copy these would change what `#` means, or name a place twice.
                    let is_identity =
                        matches!(key.as_str(), "$id" | "id" | "$schema" | "$anchor") && member.is_string();
                    if !(is_identity && place == Some(Place::Keywords) && !self.open.is_empty()) {
                        self.written += key.len();
                        let place = place.and_then(|place| place.of_member(key, member));
                        copy.insert(key.clone(), self.copy_at(Step::Key(key), member, place)?);
                    }
                }
                self.replace_reference(value, copy)
            }
            scalar => Ok(scalar.clone()),
        }
    }

    fn copy_at(&mut self, step: Step<'a>, value: &'a Value, place: Option<Place>) -> Result<Value, Unreadable> {
        self.trail.push(step);
        let copy = self.copy(value, place);
        self.trail.pop();
        copy
    }

    fn replace_reference(&mut self, holder: &Value, mut copy: Map<String, Value>) -> Result<Value, Unreadable> {
        let Some(target) = self.links.located_target(holder).filter(|to| !to.in_root || !self.open.is_empty()) else {
            return Ok(copy.into());
        };
        let id = address(target.value);
        if target.in_root && !self.knows_root {
            self.note_root()?;
        }
        if let Some(first) = self.copies.get(&id)
            && (target.in_root || self.open.contains(&id) || self.written > REPEAT_BYTES)
        {
            self.written += first.len();
            copy.insert("$ref".into(), first.as_str().into());
            return Ok(copy.into());
        }
        copy.shift_remove("$ref");
        // Merging would let `additionalProperties` and the like see the other schema's keywords.
        if copy.keys().any(|key| constrains(key)) {
            let mut all = copy.get("allOf").and_then(Value::as_array).cloned().unwrap_or_default();
            self.trail.extend([Step::Key("allOf"), Step::Index(all.len())]);
            all.push(self.copy_target(target.value)?);
            self.trail.truncate(self.trail.len() - 2);
            copy.insert("allOf".into(), json!(all));
            return Ok(copy.into());
        }
        let mut inlined = self.copy_target(target.value)?;
        if let Some(members) = inlined.as_object_mut() {
            members.extend(copy);
        }
        Ok(inlined)
    }

    fn note_root(&mut self) -> Result<(), Unreadable> {
        self.knows_root = true;
        // A long key is repeated in the place of each object below it.
        let mut bytes = 0;
        visit(self.links.root, |object, trail| {
            if bytes <= MAX_BYTES {
                let place = fragment(trail);
                bytes += place.len();
                self.copies.insert(address(object), place);
            }
        });
        if bytes > MAX_BYTES { Err(too_large()) } else { Ok(()) }
    }

    fn copy_target(&mut self, target: &'a Value) -> Result<Value, Unreadable> {
        let location = self.copies.entry(address(target)).or_insert_with(|| fragment(&self.trail));
        self.written += location.len();
        self.open.push(address(target));
        let copy = self.copy(target, Some(Place::Keywords));
        self.open.pop();
        copy
    }
}

fn too_large() -> Unreadable {
    Unreadable::Limit(format!("inlining references passes the limit of {} MiB", MAX_BYTES >> 20))
}

fn fragment(trail: &[Step]) -> String {
    format!("#{}", utf8_percent_encode(&pointer(trail), NOT_IN_FRAGMENT))
}
