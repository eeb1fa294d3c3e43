//! Protocol Buffers, proto2 and proto3.

mod compare;
mod link;
mod members;
mod source;
mod types;

use prost_reflect::FileDescriptor;

use self::compare::Version;
use self::link::{is_built_in, link};
use self::source::Source;
use self::types::{Types, qualified};
use crate::distinct::distinct;
use crate::format::Format;
use crate::idl::{self, Tokens};
use crate::manifest::index::Keys;
use crate::{Analysis, Comparison, Description, Document, KeyKind, Unreadable, syntax};

/// A document has no file name, and this one is not likely to be imported.
const FILE_NAME: &str = "<document>";
/// The numbers of the lists of definitions in `FileDescriptorProto`.
const MESSAGES: i32 = 4;
const ENUMS: i32 = 5;
const SERVICES: i32 = 6;

pub(crate) struct Protobuf;

impl Format for Protobuf {
    fn detects(&self, document: &Document) -> bool {
        let is_labelled = idl::has_media_type(document, "proto");
        // `enum` and `service` could open Thrift just as well.
        let is_telling = |word: &str| matches!(word, "syntax" | "package" | "import" | "option" | "message");
        idl::opens_with(document.bytes, |word| is_labelled || is_telling(word))
            && syntax::text(document.bytes).is_ok_and(|text| Source::parse(FILE_NAME, &text).is_ok())
    }

    fn analyze(&self, document: &Document) -> Result<Analysis, Unreadable> {
        let text = syntax::text(document.bytes)?;
        let source = Source::parse(FILE_NAME, &text)?;
        let imports = distinct(&source.file.dependency).into_iter().filter(|import| !is_built_in(import));
        Ok(Analysis {
            problems: link(&source, document.references)?.problems,
            description: describe(&source),
            canonical: Some(idl::spaced(Tokens::new(&text))),
            reference_names: imports.cloned().collect(),
        })
    }

    fn compare(&self, older: &Document, newer: &Document) -> Option<Result<Comparison, Unreadable>> {
        Some(compare_documents(older, newer))
    }

    /// Types of other packages cannot be written into one file, so this is the compiled descriptor, as in Apicurio.
    fn dereference(&self, document: &Document) -> Option<Result<Vec<u8>, Unreadable>> {
        Some(syntax::text(document.bytes).and_then(|text| {
            let linked = link(&Source::parse(FILE_NAME, &text)?, document.references)?;
            match (linked.problems.into_iter().next(), linked.file) {
                (None, Some(file)) => Ok(file.encode_to_vec()),
                (problem, _) => {
                    Err(problem.map_or_else(|| Unreadable::syntax("an import is missing"), Unreadable::Syntax))
                }
            }
        }))
    }
}

fn compare_documents(older: &Document, newer: &Document) -> Result<Comparison, Unreadable> {
    let texts = (syntax::text(older.bytes)?, syntax::text(newer.bytes)?);
    let sources = (Source::parse(FILE_NAME, &texts.0)?, Source::parse(FILE_NAME, &texts.1)?);
    let compiled = (link(&sources.0, older.references)?.file, link(&sources.1, newer.references)?.file);
    Ok(compare::compare(&version(&sources.0, compiled.0.as_ref()), &version(&sources.1, compiled.1.as_ref())))
}

fn version<'a>(source: &'a Source, compiled: Option<&'a FileDescriptor>) -> Version<'a> {
    match compiled {
        Some(file) => Version {
            file: file.file_descriptor_proto(),
            all_files: file.parent_pool().file_descriptor_protos().collect(),
        },
        None => Version { file: &source.file, all_files: vec![&source.file] },
    }
}

fn describe(source: &Source) -> Description {
    let file = &source.file;
    let types = Types::of([file]);
    let keys = Keys::new()
        .with(KeyKind::Package, file.package.as_deref())
        .with(KeyKind::Message, types.written_messages().map(|(_, message)| message.name()))
        .with(
            KeyKind::Field,
            types.written_messages().flat_map(|(_, message)| &message.field).map(|field| field.name()),
        )
        .with(KeyKind::Enum, types.enums.iter().map(|(_, listed)| listed.name()))
        .with(KeyKind::Service, file.service.iter().map(|service| service.name()))
        .with(KeyKind::Method, file.service.iter().flat_map(|service| &service.method).map(|method| method.name()));
    let main = (file.service.first().map(|service| (SERVICES, service.name())))
        .or(file.message_type.first().map(|message| (MESSAGES, message.name())))
        .or(file.enum_type.first().map(|listed| (ENUMS, listed.name())));
    Description {
        dialect: Some(file.syntax.as_deref().unwrap_or("proto2").into()),
        name: main.map(|(_, name)| qualified(file.package(), name).into()),
        text: main.and_then(|(list, _)| source.comment(&[list, 0])).map(Into::into),
        keys: keys.finish(),
        ..Description::default()
    }
}
