//! Walks a parsed condition for the variables that it names, and for what would fail or never end.

use cel::IdedExpr;
use cel::common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, SourceInfo, operators};

use super::{DEPTH_LIMIT, LENGTH_LIMIT};
use crate::{Position, Problem};

/// `replace`, `join` and `format` are left out, since they can multiply the size of a text.
const FUNCTIONS: &str = "size contains startsWith endsWith matches lowerAscii upperAscii trim split substring indexOf \
    lastIndexOf charAt int uint double string bool bytes type dyn timestamp duration getFullYear getMonth getDate \
    getDayOfMonth getDayOfWeek getDayOfYear getHours getMinutes getSeconds getMilliseconds";
const TYPES: [&str; 10] = ["bool", "bytes", "double", "int", "list", "map", "null_type", "string", "type", "uint"];

/// A weight estimates the size of a value. A variable's is unknown, and counts as the longest literal's.
const VARIABLE_WEIGHT: usize = LENGTH_LIMIT;
/// Each `map` in a chain can double a value, in very few rounds.
const WEIGHT_LIMIT: usize = 64 * VARIABLE_WEIGHT;
/// Compiling takes time in proportion to the result, and the few bytes of `\w{100}` make megabytes.
const PATTERN_BYTE_LIMIT: usize = 16 << 20;

/// One use of a variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    /// The variable, then the fields that are spelled out: `a.b["c"][i]` gives `a`, `b`, `c`.
    pub path: Vec<String>,
    pub position: Position,
}

struct Survey<'a> {
    places: &'a SourceInfo,
    source: &'a str,
    /// The names that macros have introduced, with their weights.
    bound: Vec<(&'a str, usize)>,
    mentions: Vec<Mention>,
    depth: u16,
    pattern_bytes: usize,
}

/// The mentions, and how deep the condition is nested.
pub(super) fn survey(expression: &IdedExpr, places: &SourceInfo, source: &str) -> Result<(Vec<Mention>, u16), Problem> {
    let mut survey = Survey { places, source, bound: Vec::new(), mentions: Vec::new(), depth: 0, pattern_bytes: 0 };
    survey.weigh(expression, 0, Vec::new())?;
    Ok((survey.mentions, survey.depth))
}

impl<'a> Survey<'a> {
    /// `fields` are those that are selected from the node's value, outermost first.
    fn weigh(&mut self, node: &'a IdedExpr, depth: u16, mut fields: Vec<String>) -> Result<usize, Problem> {
        if depth > DEPTH_LIMIT {
            return Err(self.problem(node, format!("the condition is nested more than {DEPTH_LIMIT} deep")));
        }
        let depth = depth + 1;
        self.depth = self.depth.max(depth);
        let weight = match &node.expr {
            Expr::Ident(name) => self.name(node, name, fields),
            Expr::Select(select) => {
                fields.push(select.field.clone());
                self.weigh(&select.operand, depth, fields)?
            }
            Expr::Call(call) => match spelled_index(call) {
                Some((operand, field)) => {
                    fields.push(field.into());
                    self.weigh(operand, depth, fields)?
                }
                None => self.call(node, call, depth)?,
            },
            Expr::List(list) => self.weigh_all(&list.elements, depth)?.iter().sum(),
            Expr::Map(map) => {
                let halves = map.entries.iter().flat_map(|entry| match &entry.expr {
                    EntryExpr::MapEntry(entry) => vec![&entry.key, &entry.value],
                    EntryExpr::StructField(field) => vec![&field.value],
                });
                self.weigh_all(halves, depth)?.iter().sum()
            }
            Expr::Comprehension(each) => {
                let (item, outer) = (self.weigh(&each.iter_range, depth, Vec::new())?, self.bound.len());
                self.bound.extend([(&*each.iter_var, item), (&*each.accu_var, 0)]);
                self.bound.extend(each.iter_var2.as_deref().map(|name| (name, item)));
                let weights =
                    self.weigh_all([&each.accu_init, &each.loop_cond, &each.loop_step, &each.result], depth)?;
                self.bound.truncate(outer);
                weights.iter().sum()
            }
            Expr::Literal(LiteralValue::String(text)) => text.inner().len() + 1,
            Expr::Literal(LiteralValue::Bytes(_)) => VARIABLE_WEIGHT,
            Expr::Literal(_) => 1,
            Expr::Struct(_) | Expr::Unspecified => return Err(self.problem(node, "messages cannot be built".into())),
        };
        match weight {
            ..=WEIGHT_LIMIT => Ok(weight),
            _ => Err(self.problem(node, "the condition builds too large a value".into())),
        }
    }

    fn weigh_all(&mut self, nodes: impl IntoIterator<Item = &'a IdedExpr>, depth: u16) -> Result<Vec<usize>, Problem> {
        nodes.into_iter().map(|node| self.weigh(node, depth, Vec::new())).collect()
    }

    fn name(&mut self, node: &IdedExpr, name: &str, mut path: Vec<String>) -> usize {
        if let Some((_, weight)) = self.bound.iter().rfind(|(bound, _)| *bound == name) {
            return *weight;
        }
        if !TYPES.contains(&name) {
            path.push(name.trim_start_matches('.').into());
            path.reverse();
            self.mentions.push(Mention { path, position: self.position(node) });
        }
        VARIABLE_WEIGHT
    }

    fn call(&mut self, node: &IdedExpr, call: &'a CallExpr, depth: u16) -> Result<usize, Problem> {
        let name = &*call.func_name;
        let is_operator = name.contains(|letter: char| !letter.is_alphanumeric() && letter != '_');
        if !is_operator && !FUNCTIONS.split(' ').any(|known| known == name) {
            return Err(self.problem(node, format!("there is no function '{name}'")));
        }
        if let ("matches", Some(Expr::Literal(LiteralValue::String(pattern)))) =
            (name, call.args.last().map(|last| &last.expr))
        {
            self.pattern(node, pattern.inner())?;
        }
        let weights = self.weigh_all(call.target.as_deref().into_iter().chain(&call.args), depth)?.into_iter();
        Ok(if name == operators::ADD { weights.sum() } else { weights.max().unwrap_or(1) })
    }

    fn pattern(&mut self, node: &IdedExpr, pattern: &str) -> Result<(), Problem> {
        // This is the engine that evaluation uses through `regex`, with the same limit, and it tells its size.
        let Ok(compiled) = regex_automata::meta::Regex::new(pattern) else {
            return Err(self.problem(node, "the pattern is no regular expression, or is too large".into()));
        };
        self.pattern_bytes += compiled.memory_usage();
        if self.pattern_bytes > PATTERN_BYTE_LIMIT {
            return Err(self.problem(node, "the patterns of the condition are too large together".into()));
        }
        Ok(())
    }

    fn position(&self, node: &IdedExpr) -> Position {
        let offset = self.places.offset_for(node.id).map_or(0, |(start, _)| start as usize);
        Position::of(self.source, offset)
    }

    fn problem(&self, node: &IdedExpr, message: String) -> Problem {
        Problem { position: Some(self.position(node)), ..Problem::new("", message) }
    }
}

/// The two halves of `operand["field"]`.
fn spelled_index(call: &CallExpr) -> Option<(&IdedExpr, &str)> {
    match &call.args[..] {
        [operand, IdedExpr { expr: Expr::Literal(LiteralValue::String(field)), .. }]
            if call.func_name == operators::INDEX =>
        {
            Some((operand, field.inner()))
        }
        _ => None,
    }
}
