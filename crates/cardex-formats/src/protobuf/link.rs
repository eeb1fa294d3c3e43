//! Compiles a file together with its imports, which come from the references or are built in.

use std::collections::HashMap;

use prost_reflect::prost_types::FileDescriptorProto;
use prost_reflect::{DescriptorPool, FileDescriptor};
use protox::file::{FileResolver, GoogleFileResolver};

use super::source::Source;
use crate::idl::syntax_error;
use crate::problem::MAX_PROBLEMS;
use crate::syntax::{self, MAX_DEPTH};
use crate::{Problem, Referenced, Unreadable};

/// The number of `dependency` in `FileDescriptorProto`.
const DEPENDENCY: i32 = 3;

pub(super) struct Linked {
    /// With every name resolved. `None` if that takes an import which is not at hand.
    pub file: Option<FileDescriptor>,
    /// One for each import that is not at hand.
    pub problems: Vec<Problem>,
}

pub(super) fn is_built_in(import: &str) -> bool {
    built_in(import).is_some()
}

fn built_in(import: &str) -> Option<FileDescriptorProto> {
    import.starts_with("google/protobuf/").then(|| GoogleFileResolver::new().open_file(import).ok())?.map(Into::into)
}

pub(super) fn link(source: &Source, references: &[Referenced]) -> Result<Linked, Unreadable> {
    let supplied = references.iter().map(|referenced| (referenced.name, referenced.bytes)).collect();
    let mut linker = Linker { supplied, pool: DescriptorPool::new(), faults: HashMap::new(), open: Vec::new() };
    let mut problems = Vec::new();
    let mut file = source.file.clone();
    for (import, index) in source.file.dependency.iter().zip(0..) {
        if let Some(fault) = linker.import(import)?.filter(|_| problems.len() < MAX_PROBLEMS) {
            problems.push(source.problem(&[DEPENDENCY, index], fault));
        }
    }
    if !problems.is_empty() {
        file.dependency.retain(|import| !linker.faults.contains_key(import));
        file.public_dependency.clear();
        file.weak_dependency.clear();
    }
    match linker.pool.add_file_descriptor_proto(file) {
        Ok(()) => Ok(Linked { file: linker.pool.get_file_by_name(source.file.name()), problems }),
        // The name may well be defined in the missing file.
        Err(error) if !problems.is_empty() && error.to_string().contains("is not defined") => {
            Ok(Linked { file: None, problems })
        }
        Err(error) => {
            Err(syntax_error("Protobuf", source.problem(error.path().unwrap_or_default(), error.to_string())))
        }
    }
}

struct Linker<'a> {
    supplied: HashMap<&'a str, &'a [u8]>,
    pool: DescriptorPool,
    /// Why each import that failed did so.
    faults: HashMap<String, String>,
    /// The imports that are being added, outermost first.
    open: Vec<String>,
}

impl Linker<'_> {
    /// Adds a file after its own imports, or returns why it cannot be used.
    fn import(&mut self, name: &str) -> Result<Option<String>, Unreadable> {
        if self.open.iter().any(|open| open == name) {
            return Err(Unreadable::Limit(format!(
                "'{name}' imports itself, and a cycle of imports is past any limit"
            )));
        }
        if self.open.len() == MAX_DEPTH {
            return Err(Unreadable::Limit(format!("a chain of imports is longer than the limit of {MAX_DEPTH} files")));
        }
        if self.pool.get_file_by_name(name).is_none() && !self.faults.contains_key(name) {
            self.open.push(name.into());
            let fault = self.add(name)?;
            self.open.pop();
            self.faults.extend(fault.map(|fault| (name.into(), fault)));
        }
        Ok(self.faults.get(name).cloned())
    }

    fn add(&mut self, name: &str) -> Result<Option<String>, Unreadable> {
        let parse = |bytes| Ok(Source::parse(name, &syntax::text(bytes)?)?.file);
        let file = match built_in(name).map(Ok).or_else(|| self.supplied.get(name).copied().map(parse)) {
            Some(Ok(file)) => file,
            Some(Err(Unreadable::Syntax(problem))) => {
                return Ok(Some(format!("in the import '{name}', {}", problem.message)));
            }
            Some(Err(limit)) => return Err(limit),
            None => return Ok(Some(format!("the import '{name}' is not among the references"))),
        };
        for import in &file.dependency {
            if let Some(fault) = self.import(import)? {
                return Ok(Some(fault));
            }
        }
        Ok(self.pool.add_file_descriptor_proto(file).err().map(|error| format!("in the import '{name}', {error}")))
    }
}
