//! Damages inputs at random: their bytes, their tokens, or their tree if they are JSON.

use std::ops::Range;

use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

const LARGEST: usize = 32 << 10;

/// The ends of each integer type, letters that change their length with their case, and what parsers give a meaning.
const ODD_TOKENS: &str = "0 -1 1.5 1e999 1e-999 255 65536 2147483647 2147483648 4294967295 4294967296 \
    9007199254740993 9223372036854775807 -9223372036854775808 18446744073709551615 99999999999999999999999 \
    é € 🙂 İ ß \u{212a} ٣ \u{301} \u{200b} \u{feff} \u{a0} \u{2028} \0 \r \n \t \\ \\u0000 \\ud800 \" ' % %2F %ff \
    * . .. / # ~ , : = - null true";
const BRACKETS: [(&str, &str); 7] =
    [("(", ")"), ("[", "]"), ("{", "}"), ("<a>", "</a>"), ("{\"a\":", "}"), ("list<", ">"), ("!", "")];
/// A few, those around the limit on depth, and enough to overflow a stack.
const REPEATS: [usize; 16] = [1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 3, 30, 120, 126, 129, 3000];

pub struct Mutator(StdRng);

impl Mutator {
    pub fn new(seed: u64) -> Self {
        Self(StdRng::seed_from_u64(seed))
    }

    pub fn choose<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        choices.choose(&mut self.0).unwrap()
    }

    /// One of the inputs after a few blows, which may bring in pieces of the others.
    pub fn mutant(&mut self, inputs: &[Vec<u8>]) -> Vec<u8> {
        let mut bytes = self.choose(inputs).clone();
        for _ in 0..*self.choose(&[1, 1, 2, 4]) {
            let donor = self.choose(inputs);
            bytes = match serde_json::from_slice::<Value>(&bytes) {
                Ok(tree) if self.0.random_ratio(7, 8) => self.damage_tree(tree, donor).to_string().into(),
                _ => self.damage_bytes(&bytes, donor),
            };
            bytes.truncate(LARGEST);
        }
        bytes
    }

    fn damage_bytes(&mut self, bytes: &[u8], donor: &[u8]) -> Vec<u8> {
        let span = self.span(bytes);
        let (old, repeats) = (&bytes[span.clone()], *self.choose(&REPEATS));
        let new = match self.0.random_range(0..12) {
            0 => return bytes[..span.start].into(),
            1 => Vec::new(),
            2 => old.iter().map(|_| *self.choose(&[0, 1, 0x7f, 0xff])).collect(),
            3 => old.iter().map(|byte| byte ^ (1 << self.0.random_range(0..8))).collect(),
            4 => old.repeat(1 + repeats.min(LARGEST / (1 + old.len()))),
            5 => {
                let (opening, closing) = self.choose(&BRACKETS);
                [opening.repeat(repeats).as_bytes(), old, closing.repeat(repeats).as_bytes()].concat()
            }
            6 => self.odd_token().into(),
            7 => [self.odd_token().as_bytes(), old].concat(),
            8 => [old, &donor[self.span(donor)]].concat(),
            _ => donor[self.span(donor)].into(),
        };
        [&bytes[..span.start], &new, &bytes[span.end..]].concat()
    }

    /// A few bytes, tokens or lines.
    fn span(&mut self, bytes: &[u8]) -> Range<usize> {
        let tokens: fn(u8, u8) -> bool = |left, right| !left.is_ascii_alphanumeric() || !right.is_ascii_alphanumeric();
        let divides = *self.choose(&[tokens, tokens, |_, _| true, |left, _| left == b'\n']);
        let is_edge = |at: &usize| *at == 0 || *at == bytes.len() || divides(bytes[at - 1], bytes[*at]);
        let edges: Vec<_> = (0..=bytes.len()).filter(is_edge).collect();
        let first = self.0.random_range(0..edges.len());
        edges[first]..edges[(first + self.choose(&[1, 1, 1, 2, 4, 8])).min(edges.len() - 1)]
    }

    fn damage_tree(&mut self, mut tree: Value, donor: &[u8]) -> Value {
        let donor_tree = serde_json::from_slice(donor).unwrap_or_default();
        let (donor_pointer, pointer) = (self.pointer(&donor_tree), self.pointer(&tree));
        let graft = donor_tree.pointer(&donor_pointer).unwrap().clone();
        let repeats = (*self.choose(&REPEATS)).min(129);
        match (tree.pointer_mut(&pointer).unwrap(), self.0.random_range(0..8)) {
            (Value::String(text), 0..3) => {
                *text = String::from_utf8_lossy(&self.damage_bytes(text.as_bytes(), donor)).into();
            }
            (Value::String(text), 3) => *text = "a".repeat(repeats % 3) + &self.odd_token().repeat(repeats * 10),
            (Value::Object(members), 0..2) if !members.is_empty() => {
                let name = members.keys().nth(self.0.random_range(0..members.len())).unwrap().clone();
                members.shift_remove(&name);
            }
            (Value::Object(members), 2..5) => {
                members.insert(donor_pointer.rsplit('/').next().unwrap().replace("~1", "/"), graft);
            }
            (Value::Array(items), 0..2) => *items = items.iter().cycle().take(items.len() + repeats).cloned().collect(),
            (Value::Array(items), 2..5) => items.push(graft),
            (node, 5) => *node = graft,
            (node, 6) => (0..repeats).for_each(|_| *node = Value::Array(vec![node.take()])),
            (Value::Number(number), 0..5) => *number = self.odd_token().parse().unwrap_or(i64::MAX.into()),
            (node, _) => {
                let token = self.odd_token();
                let odd = [json!(null), json!({}), json!([]), json!(""), token.parse().unwrap_or(token.into())];
                *node = self.choose(&odd).clone();
            }
        }
        tree
    }

    /// Any node is as likely as any other.
    fn pointer(&mut self, tree: &Value) -> String {
        let mut nodes = vec![(String::new(), tree)];
        let mut visited = 0;
        while let Some((pointer, node)) = nodes.get(visited).cloned() {
            let below = |name: &str| format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1"));
            nodes.extend(node.as_object().into_iter().flatten().map(|(name, member)| (below(name), member)));
            nodes.extend(
                node.as_array().into_iter().flatten().zip(0..).map(|(item, at)| (below(&at.to_string()), item)),
            );
            visited += 1;
        }
        self.choose(&nodes).0.clone()
    }

    fn odd_token(&mut self) -> &'static str {
        ODD_TOKENS.split(' ').choose(&mut self.0).unwrap()
    }
}
