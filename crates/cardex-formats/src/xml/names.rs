//! Qualified names, and ways to the children of an element.

use std::sync::Arc;

use super::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Name<'a> {
    /// Empty for no namespace.
    pub namespace: &'a str,
    pub local: &'a str,
}

/// Attributes without a namespace. `Node::attribute("ref")` would also take another vocabulary's `dfdl:ref`.
pub(crate) trait PlainAttributes<'a> {
    fn plain(&self, name: &str) -> Option<&'a str>;

    fn has_plain(&self, name: &str) -> bool {
        self.plain(name).is_some()
    }
}

impl<'a> PlainAttributes<'a> for Node<'a> {
    fn plain(&self, name: &str) -> Option<&'a str> {
        self.attributes().find(|each| each.name() == name && each.namespace().is_none()).map(|each| each.value())
    }
}

/// Expands an attribute value such as `xs:string`. `None` if its prefix is not declared.
pub(crate) fn qualify<'a>(node: Node<'a>, spelled: &'a str) -> Option<Name<'a>> {
    Some(match spelled.trim().split_once(':') {
        Some(("xml", local)) => Name { namespace: roxmltree::NS_XML_URI, local },
        Some((prefix, local)) => Name { namespace: node.lookup_namespace_uri(Some(prefix))?, local },
        None => Name { namespace: node.lookup_namespace_uri(None).unwrap_or_default(), local: spelled.trim() },
    })
}

/// The child elements that are in their parent's namespace.
pub(crate) fn children<'a>(parent: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    let namespace = parent.tag_name().namespace();
    parent.children().filter(move |child| child.is_element() && child.tag_name().namespace() == namespace)
}

pub(crate) fn children_named<'a>(parent: Node<'a>, names: &[&str]) -> impl Iterator<Item = Node<'a>> {
    children(parent).filter(|child| names.contains(&child.tag_name().name()))
}

/// The text of an element's `documentation` child, without its indentation.
pub(crate) fn documentation(parent: Node) -> Option<Arc<str>> {
    let texts = children_named(parent, &["documentation"]).next()?.descendants().filter(Node::is_text);
    let words: Vec<_> = texts.filter_map(|node| node.text()).flat_map(str::split_whitespace).collect();
    (!words.is_empty()).then(|| words.join(" ").into())
}
