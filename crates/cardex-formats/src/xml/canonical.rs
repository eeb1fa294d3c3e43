//! One spelling for XML that differs only in layout: no comments or indentation, and sorted attributes.

use super::Node;
use super::limits::StartTag;

/// Writes an element, or a whole document given its root node.
pub(crate) fn canonical(node: Node) -> Vec<u8> {
    let mut out = String::with_capacity(node.range().len());
    write(node, false, &mut out);
    out.into_bytes()
}

fn write(node: Node, preserve_space: bool, out: &mut String) {
    if let Some(instruction) = node.pi() {
        let value = instruction.value.unwrap_or_default();
        out.extend(["<?", instruction.target, if value.is_empty() { "" } else { " " }, value, "?>"]);
    } else if node.is_text() {
        escape(node.text().unwrap_or_default(), out);
    } else if node.is_root() {
        node.children().for_each(|child| write(child, false, out));
    } else if node.is_element() {
        write_element(node, preserve_space, out);
    }
}

fn write_element(element: Node, preserve_space: bool, out: &mut String) {
    let name = spelled_name(element, element.range().start + 1);
    out.extend(["<", name]);
    write_attributes(element, out);
    out.push('>');

    let space = element.attribute((roxmltree::NS_XML_URI, "space"));
    let preserve_space = space.map_or(preserve_space, |space| space == "preserve");
    let is_prose = |child: Node| child.is_text() && child.text().is_some_and(|text| !text.trim_ascii().is_empty());
    let keep_text = preserve_space || element.first_element_child().is_none() || element.children().any(is_prose);
    for child in element.children().filter(|child| keep_text || !child.is_text()) {
        write(child, preserve_space, out);
    }
    out.extend(["</", name, ">"]);
}

fn write_attributes(element: Node, out: &mut String) {
    let source = &element.document().input_text().as_bytes()[element.range()];
    let inherited = |prefix| element.parent_element().and_then(|parent| parent.lookup_namespace_uri(prefix));
    // The parser lists an element's own declarations ahead of those that it inherits.
    let declarations = element.namespaces().take(StartTag::read(source).declarations);
    let declarations = declarations
        .filter(|namespace| inherited(namespace.name()).unwrap_or_default() != namespace.uri())
        .map(|namespace| match namespace.name() {
            Some(prefix) => ("xmlns:", prefix, namespace.uri()),
            None => ("xmlns", "", namespace.uri()),
        });
    let ordinary = element.attributes().map(|each| ("", spelled_name(element, each.range().start), each.value()));
    let mut attributes: Vec<_> = declarations.chain(ordinary).collect();
    attributes.sort_unstable();
    for (marker, name, value) in attributes {
        out.extend([" ", marker, name, "=\""]);
        escape(value, out);
        out.push('"');
    }
}

/// Prefixes are kept as written, because attribute values such as `xs:string` depend on them.
fn spelled_name<'a>(element: Node<'a>, start: usize) -> &'a str {
    let text = &element.document().input_text()[start..];
    text.split([' ', '\t', '\r', '\n', '=', '/', '>']).next().unwrap_or(text)
}

fn escape(text: &str, out: &mut String) {
    for character in text.chars() {
        match character {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            '\t' => out.push_str("&#9;"),
            '\n' => out.push_str("&#10;"),
            '\r' => out.push_str("&#13;"),
            _ => out.push(character),
        }
    }
}
