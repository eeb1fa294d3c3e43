//! Parses and validates a schema with `apollo-compiler`, within limits.

use apollo_compiler::diagnostic::{Diagnostic, ToCliReport};
use apollo_compiler::parser::{Parser, SourceSpan};
use apollo_compiler::validation::{DiagnosticData, DiagnosticList};
use apollo_compiler::{Schema, ast};

use super::workload;
use crate::idl::{check_name_length, problem_at, syntax_error};
use crate::problem::MAX_PROBLEMS;
use crate::syntax::{self, MAX_DEPTH, too_deep};
use crate::{Document, Problem, Unreadable};

/// A registry also holds parts of a schema: a subgraph need have no `Query`, and its gateway defines its directives.
const TOLERATED: [&str; 2] = ["QueryRootOperationType", "UndefinedDirective"];

pub(super) fn parse(bytes: &[u8]) -> Result<ast::Document, Unreadable> {
    let mut parser = Parser::new().recursion_limit(MAX_DEPTH);
    let parsed = parser.parse_ast(syntax::text(bytes)?, "");
    if parser.recursion_reached() > MAX_DEPTH {
        return Err(too_deep());
    }
    parsed.map_err(|failed| {
        let first = failed.errors.iter().next().map(|error| problem(&failed.partial, &error));
        syntax_error("GraphQL", first.unwrap_or_else(|| Problem::new("", "it does not parse")))
    })
}

/// Joins the definitions with those of the references. What clashes is left out, and named in the list.
pub(super) fn build(tree: &ast::Document, document: &Document) -> Result<(Schema, Option<DiagnosticList>), Unreadable> {
    let mut builder = Schema::builder().adopt_orphan_extensions().ignore_builtin_redefinitions().add_ast(tree);
    for referenced in document.references.iter().filter_map(|referenced| parse(referenced.bytes).ok()) {
        builder = builder.add_ast(&referenced);
    }
    let (schema, errors) =
        builder.build().map_or_else(|failed| (failed.partial, Some(failed.errors)), |built| (built, None));
    schema.types.keys().try_for_each(|name| check_name_length(name))?;
    Ok((schema, errors))
}

pub(super) fn validate(tree: &ast::Document, document: &Document) -> Result<(Schema, Vec<Problem>), Unreadable> {
    let (schema, clashes) = build(tree, document)?;
    workload::check(&schema, document.bytes)?;
    let (schema, errors) = schema
        .validate()
        .map_or_else(|failed| (failed.partial, Some(failed.errors)), |valid| (valid.into_inner(), None));
    let errors = clashes.iter().chain(&errors).flat_map(DiagnosticList::iter);
    let errors =
        errors.filter(|error| !error.error.unstable_error_name().is_some_and(|name| TOLERATED.contains(&name)));
    Ok((schema, errors.take(MAX_PROBLEMS).map(|error| problem(tree, &error)).collect()))
}

pub(super) fn is_from(tree: &ast::Document, place: Option<SourceSpan>) -> bool {
    place.is_some_and(|place| tree.sources.contains_key(&place.file_id()))
}

fn problem(tree: &ast::Document, error: &Diagnostic<DiagnosticData>) -> Problem {
    let message = error.error.to_string();
    let message = message.trim_start_matches("syntax error: ");
    let place = error.error.location().and_then(|place| Some((tree.sources.get(&place.file_id())?, place.offset())));
    match place {
        Some((source, offset)) => problem_at(source.source_text(), offset, "", message),
        None => Problem::new("", message),
    }
}
