//! Runs an operation and reduces its result to something that fits in a table.

use cardex_formats::{Analysis, ArtifactType, Comparison, Document, Referenced, Unreadable};

/// A text and the (name, text) of each document that it refers to.
#[derive(Clone, Copy)]
pub struct Sample<'a>(pub &'a str, pub &'a [(&'a str, &'a str)]);

impl<'a> From<&'a str> for Sample<'a> {
    fn from(text: &'a str) -> Self {
        Self(text, &[])
    }
}

impl Sample<'_> {
    pub fn with<T>(self, operation: impl FnOnce(&Document) -> T) -> T {
        let referenced = self.1.iter().map(|(name, text)| Referenced { name, bytes: text.as_bytes(), media_type: "" });
        operation(&Document { bytes: self.0.as_bytes(), media_type: "", references: &referenced.collect::<Vec<_>>() })
    }
}

pub fn analyze<'a>(format: ArtifactType, sample: impl Into<Sample<'a>>) -> Result<Analysis, Unreadable> {
    sample.into().with(|document| format.analyze(document))
}

pub fn canonical(format: ArtifactType, text: &str) -> String {
    String::from_utf8(analyze(format, text).unwrap().canonical.unwrap()).unwrap()
}

pub fn dereference(format: ArtifactType, sample: Sample) -> Result<Vec<u8>, Unreadable> {
    sample.with(|document| format.dereference(document)).unwrap()
}

pub fn compare<'a>(format: ArtifactType, older: impl Into<Sample<'a>>, newer: impl Into<Sample<'a>>) -> Comparison {
    older.into().with(|older| newer.into().with(|newer| format.compare(older, newer))).unwrap().unwrap()
}

pub fn break_paths(comparison: &Comparison) -> Vec<&str> {
    comparison.breaks().map(|change| change.path.as_str()).collect()
}

/// Each case is (older, newer, the paths of the breaks); `wrap` makes a document of a side.
#[track_caller]
pub fn check_breaks(format: ArtifactType, wrap: impl Fn(&str) -> String, cases: &[(&str, &str, &[&str])]) {
    for (older, newer, expected) in cases {
        let comparison = compare(format, &*wrap(older), &*wrap(newer));
        assert_eq!(break_paths(&comparison), *expected, "{older} to {newer}: {comparison:#?}");
    }
}

/// Each case is a text and a part of its verdict: `valid`, `syntax: …`, `limit: …` or `problem: path: …`.
#[track_caller]
pub fn check_verdicts(format: ArtifactType, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let (level, detail) = expected.split_once(": ").unwrap_or((expected, ""));
        let (found_level, found_detail) = match analyze(format, *text).map(|analysis| analysis.problems) {
            Err(Unreadable::Limit(message)) => ("limit", message),
            Err(Unreadable::Syntax(problem)) => ("syntax", format!("{}: {}", problem.path, problem.message)),
            Ok(problems) if problems.is_empty() => ("valid", String::new()),
            Ok(problems) => ("problem", format!("{}: {}", problems[0].path, problems[0].message)),
        };
        assert!(found_level == level && found_detail.contains(detail), "{text:.200}\n{found_level}: {found_detail}");
    }
}

/// The index keys as `kind:value`, with spaces between.
pub fn keys(analysis: &Analysis) -> String {
    analysis.description.keys.iter().map(|key| format!("{}:{}", key.0.name(), key.1)).collect::<Vec<_>>().join(" ")
}
