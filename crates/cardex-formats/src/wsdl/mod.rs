//! WSDL 1.1 and 2.0.

mod grammar;

use std::collections::HashSet;

use crate::distinct::distinct;
use crate::format::Format;
use crate::xml::{self, Findings, Node, PlainAttributes, Sources, children, children_named};
use crate::{Analysis, Description, Document, Key, KeyKind, Problem, Unreadable, xsd};

const NAMESPACE_1: &str = "http://schemas.xmlsoap.org/wsdl/";
const NAMESPACE_2: &str = "http://www.w3.org/ns/wsdl";

pub(crate) struct Wsdl;

impl Format for Wsdl {
    fn detects(&self, document: &Document) -> bool {
        xml::root_is_in(document, &[NAMESPACE_1, NAMESPACE_2])
    }

    fn analyze(&self, document: &Document) -> Result<Analysis, Unreadable> {
        let sources = Sources::decode(&Document::new(document.bytes, document.media_type))?;
        let trees = sources.parse()?;
        let root = trees.root();
        Ok(Analysis {
            description: describe(root),
            canonical: Some(xml::canonical(root.document().root())),
            problems: check(root),
            reference_names: distinct(locations(root)).into_iter().map(String::from).collect(),
        })
    }
}

fn edition(root: Node) -> Option<(&'static str, &'static xml::grammar::Grammar)> {
    match (root.tag_name().namespace()?, root.tag_name().name()) {
        (NAMESPACE_1, "definitions") => Some(("1.1", &grammar::WSDL_1)),
        (NAMESPACE_2, "description") => Some(("2.0", &grammar::WSDL_2)),
        _ => None,
    }
}

fn check(root: Node) -> Vec<Problem> {
    let mut findings = Findings::default();
    match edition(root) {
        Some((_, grammar)) => grammar.check(root, &mut findings, &mut check_element),
        None => findings.report(root, "the root must be <definitions> of WSDL 1.1 or <description> of WSDL 2.0"),
    }
    findings.into_problems()
}

fn check_element<'a>(element: Node<'a>, findings: &mut Findings<'a>) {
    let mut seen = HashSet::new();
    for child in children(element) {
        let tag = child.tag_name().name();
        // WSDL 1.1 lets operations be overloaded.
        if let Some(name) = child.plain("name").filter(|name| tag != "operation" && !seen.insert((tag, *name))) {
            findings.report(child, format_args!("the {tag} '{name}' is declared twice"));
        }
    }
    if element.has_tag_name((NAMESPACE_1, "portType")) {
        let messages = children(element).flat_map(|operation| children_named(operation, &["input", "output", "fault"]));
        for message in messages.filter(|message| !message.has_plain("message")) {
            findings.report(message, format_args!("<{}> needs the attribute 'message'", message.tag_name().name()));
        }
    }
}

/// What `types` holds: schemas, and in WSDL 2.0 also imports of schemas.
fn types<'a>(root: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    children_named(root, &["types"]).flat_map(|types| types.children()).filter(Node::is_element)
}

fn locations<'a>(root: Node<'a>) -> impl Iterator<Item = &'a str> {
    let descriptions = children_named(root, &["import", "include"]).filter_map(|import| import.plain("location"));
    let schemas = types(root).flat_map(|node| node.plain("schemaLocation").into_iter().chain(xsd::locations(node)));
    descriptions.chain(schemas)
}

fn describe(root: Node) -> Description {
    let key = |kind, node: Node| Some(Key(kind, node.plain("name")?.into()));
    let mut keys = Vec::from_iter(root.plain("targetNamespace").map(|name| Key(KeyKind::Namespace, name.into())));
    for child in children(root) {
        match child.tag_name().name() {
            "service" => keys.extend(key(KeyKind::Service, child)),
            "message" => keys.extend(key(KeyKind::Message, child)),
            "portType" | "interface" => {
                keys.extend(children_named(child, &["operation"]).filter_map(|node| key(KeyKind::Operation, node)));
            }
            _ => {}
        }
    }
    keys.extend(types(root).flat_map(xsd::keys));
    let service = children_named(root, &["service"]).next();
    Description {
        dialect: edition(root).map(|(dialect, _)| dialect.into()),
        name: root.plain("name").or_else(|| service?.plain("name")).map(Into::into),
        text: xml::documentation(root).or_else(|| xml::documentation(service?)),
        keys: keys.into_iter().collect(),
        ..Description::default()
    }
}
