//! Conditions in CEL, the Common Expression Language, within limits on length, nesting and work.

mod survey;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use cel::{Context, Deadline, Env, ExecutionError, IdedExpr, ParseErrors, RuntimeOptions};
use serde_json::Value;
pub use survey::Mention;

use crate::Problem;

const LENGTH_LIMIT: usize = 4096;
const DEPTH_LIMIT: u16 = 32;
/// The rounds of `all`, `exists`, `map` and `filter` in one evaluation, together.
const ROUND_LIMIT: u64 = 100_000;
/// An evaluation fails after this time. Any other outcome depends on the variables alone.
pub const TIME_LIMIT: Duration = Duration::from_secs(1);
/// The library's frames are large, so parsing gets a stack of its own, as does evaluating what is deeper than this.
const SHALLOW: u16 = 8;
const OWN_STACK: usize = 64 << 20;

static LANGUAGE: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut language = Env::stdlib();
    language.add_extension(cel::extensions::strings).expect("the string functions clash with no standard one");
    language.set_options(RuntimeOptions::default().with_max_iterations(ROUND_LIMIT).with_interrupt_check_frequency(1));
    Arc::new(language)
});

#[derive(Clone, Debug)]
pub struct Condition {
    expression: IdedExpr,
    mentions: Vec<Mention>,
    depth: u16,
}

impl Condition {
    /// A problem's position is within `source`, and its path is empty.
    pub fn compile(source: &str) -> Result<Self, Problem> {
        if source.len() > LENGTH_LIMIT {
            return Err(Problem::new("", format!("a condition takes at most {LENGTH_LIMIT} bytes")));
        }
        if source.trim().is_empty() {
            return Err(Problem::new("", "the condition is empty"));
        }
        let parse = || {
            let parser = LANGUAGE.parser().max_recursion_depth(DEPTH_LIMIT);
            let (expression, places) = parser.parse_with_source_info(source).map_err(first_problem)?;
            let (mentions, depth) = survey::survey(&expression, &places, source)?;
            Ok(Self { expression, mentions, depth })
        };
        on_own_stack(parse).unwrap_or_else(|| Err(Problem::new("", "the condition cannot be parsed")))
    }

    /// Each use of a variable, in the order of the text.
    pub fn mentions(&self) -> &[Mention] {
        &self.mentions
    }

    /// `variables` is an object with one field for each variable. The error repeats none of their values.
    pub fn holds(&self, variables: &Value) -> Result<bool, String> {
        let evaluate = || self.evaluate(variables);
        let outcome = match self.depth {
            ..=SHALLOW => catch_unwind(AssertUnwindSafe(evaluate)).ok(),
            _ => on_own_stack(evaluate),
        };
        outcome.unwrap_or_else(|| Err("it cannot be evaluated".into()))
    }

    fn evaluate(&self, variables: &Value) -> Result<bool, String> {
        let deadline = Deadline::after(TIME_LIMIT);
        let mut context = Context::with_env(LANGUAGE.clone());
        context.set_interrupt(&deadline);
        for (name, value) in variables.as_object().into_iter().flatten() {
            if self.mentions.iter().any(|mention| mention.path[0] == *name) {
                context.add_variable_from_value(name, of_json(value));
            }
        }
        match context.resolve(&self.expression).map_err(explain)? {
            cel::Value::Bool(holds) => Ok(holds),
            other => Err(format!("it gives a value of type {}, not true or false", other.type_of())),
        }
    }
}

/// `None` if the work panics.
fn on_own_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Option<T> {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(OWN_STACK).spawn_scoped(scope, work).ok()?.join().ok()
    })
}

fn first_problem(errors: ParseErrors) -> Problem {
    let Some(error) = errors.errors.first() else { return Problem::new("", "the condition is not CEL") };
    // The parser goes on to list every token that it would have taken.
    let message = error.msg.split(" expecting {").next().unwrap_or_default();
    Problem::new("", format!("{message:.200}")).at(error.pos.0.max(1) as usize, error.pos.1.max(1) as usize)
}

fn explain(error: ExecutionError) -> String {
    match error {
        ExecutionError::NoSuchKey(key) => format!("there is no field '{key:.64}'; test for it with `has` or `in`"),
        ExecutionError::UndeclaredReference(name) => format!("'{name}' is not defined"),
        ExecutionError::NoSuchOverload(error) => error.to_string(),
        ExecutionError::UnexpectedType { got, want } => format!("it has {got} where it needs {want}"),
        ExecutionError::FunctionError { function, .. } => format!("{function}() cannot use what it was given"),
        ExecutionError::IndexOutOfBounds(_) => "an index is past the end of its list".into(),
        ExecutionError::DivisionByZero(_) | ExecutionError::RemainderByZero(_) => "it divides by zero".into(),
        ExecutionError::Overflow(..) => "a number overflows".into(),
        ExecutionError::Interrupted => format!("it takes longer than {} s", TIME_LIMIT.as_secs()),
        ExecutionError::IterationBudgetExceeded { limit } => format!("it takes more than {limit} rounds"),
        _ => "it combines values of types that do not go together".into(),
    }
}

fn of_json(value: &Value) -> cel::Value {
    match value {
        Value::Null => cel::Value::Null,
        Value::Bool(truth) => cel::Value::Bool(*truth),
        Value::Number(number) => {
            number.as_i64().map_or_else(|| cel::Value::Float(number.as_f64().unwrap_or(f64::NAN)), cel::Value::Int)
        }
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => items.iter().map(of_json).collect::<Vec<_>>().into(),
        Value::Object(fields) => {
            fields.iter().map(|(name, value)| (name.clone(), of_json(value))).collect::<HashMap<_, _>>().into()
        }
    }
}

#[cfg(test)]
mod tests;
