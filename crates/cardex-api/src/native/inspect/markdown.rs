//! Reads Markdown into a tree that is safe to show: a few plain elements, text, and links to http(s) addresses.

use cardex_catalog::{Error, ErrorKind, Result};
use cardex_formats::syntax;
use http::Method;
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag};
use schemars::JsonSchema;
use serde::Serialize;
use url::Url;

use crate::http::{Access, Call, Response, gzip};
use crate::native::Api;

const TEXT_BYTES: usize = 256 << 10;
/// What is nested deeper keeps its text only.
const DEPTH: usize = 24;

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(rename = "MarkdownNode")]
pub(super) enum Node {
    Text(String),
    Element(Element),
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[schemars(rename = "MarkdownElement")]
pub(super) struct Element {
    /// The name of an HTML element.
    tag: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    href: Option<String>,
    /// The first number of a list.
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<u64>,
    children: Vec<Node>,
}

pub(super) fn routes(api: &mut Api) {
    api.add(Method::POST, "/markdown", Access::Visible, read)
        .named(
            "readMarkdown",
            "Reads Markdown into a tree that is safe to show. HTML stays text, and images become links.",
        )
        .takes_content()
        .returns::<Vec<Node>>();
}

async fn read(call: &Call<'_>) -> Result<Response> {
    let bytes = call.bytes().await?;
    if bytes.len() > TEXT_BYTES {
        return Err(Error::new(ErrorKind::TooLarge, format!("the text is over the limit of {} KiB", TEXT_BYTES >> 10)));
    }
    let tree = tokio::task::spawn_blocking(move || syntax::text(&bytes).map(|text| parse(&text))).await??;
    gzip::json(call, &tree).await
}

/// A text over the limit ends in an ellipsis.
pub(super) fn parse(text: &str) -> Vec<Node> {
    let (kept, rest) = text.split_at(text.floor_char_boundary(TEXT_BYTES));
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let (mut inner, mut outer, mut flattened) = (Element::default(), Vec::<Element>::new(), 0);
    for event in Parser::new_ext(kept, options) {
        match event {
            Event::Start(_) if outer.len() == DEPTH => flattened += 1,
            Event::End(_) if flattened > 0 => flattened -= 1,
            Event::Start(tag) => {
                let opened = Element::opened_by(tag, &inner, outer.last());
                outer.push(std::mem::replace(&mut inner, opened));
            }
            Event::End(_) => {
                let closed = std::mem::replace(&mut inner, outer.pop().unwrap_or_default());
                inner.children.push(Node::Element(closed));
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => inner.add_text(&text),
            Event::Code(text) => inner.add("code", vec![Node::Text(text.into_string())]),
            Event::SoftBreak => inner.add_text("\n"),
            Event::HardBreak => inner.add("br", Vec::new()),
            Event::Rule => inner.add("hr", Vec::new()),
            _ => {}
        }
    }
    if !rest.is_empty() {
        inner.add_text("…");
    }
    inner.children
}

impl Element {
    fn opened_by(tag: Tag, parent: &Self, grandparent: Option<&Self>) -> Self {
        let named = |tag| Self { tag, ..Self::default() };
        match tag {
            // An image that is a link's label leads where the link does.
            Tag::Image { .. } if parent.tag == "a" => named("span"),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => match Url::parse(&dest_url) {
                Ok(url) if matches!(url.scheme(), "http" | "https") => Self { href: Some(url.into()), ..named("a") },
                _ => named("span"),
            },
            // The page around it has the first two levels.
            Tag::Heading { level: HeadingLevel::H1, .. } => named("h3"),
            Tag::Heading { level: HeadingLevel::H2, .. } => named("h4"),
            Tag::Heading { .. } => named("h5"),
            Tag::Paragraph | Tag::HtmlBlock => named("p"),
            Tag::BlockQuote(_) => named("blockquote"),
            Tag::CodeBlock(_) | Tag::MetadataBlock(_) => named("pre"),
            Tag::List(None) => named("ul"),
            Tag::List(start) => Self { start, ..named("ol") },
            Tag::Item => named("li"),
            Tag::Table(_) => named("table"),
            Tag::TableHead | Tag::TableRow => named("tr"),
            Tag::TableCell if grandparent.is_some_and(|table| table.children.is_empty()) => named("th"),
            Tag::TableCell => named("td"),
            Tag::Emphasis => named("em"),
            Tag::Strong => named("strong"),
            Tag::Strikethrough => named("del"),
            _ => named("span"),
        }
    }

    fn add(&mut self, tag: &'static str, children: Vec<Node>) {
        self.children.push(Node::Element(Self { tag, children, ..Self::default() }));
    }

    fn add_text(&mut self, text: &str) {
        match self.children.last_mut() {
            Some(Node::Text(earlier)) => earlier.push_str(text),
            _ => self.children.push(Node::Text(text.into())),
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    fn check(nodes: &[Node], depth: usize) {
        for node in nodes {
            let Node::Element(element) = node else { continue };
            assert!(depth <= DEPTH && !["", "img", "script"].contains(&element.tag), "{element:?}");
            assert_eq!(element.tag == "a", element.href.is_some());
            assert!(element.href.iter().all(|href| href.starts_with("http://") || href.starts_with("https://")));
            check(&element.children, depth + 1);
        }
    }

    #[test]
    fn any_text_gives_a_shallow_tree_whose_links_are_to_the_web() {
        let pieces = [
            "[",
            "](",
            ")",
            "![",
            "<",
            ">",
            "> > > > > > > ",
            "- ",
            "*",
            "`",
            "\n",
            "\n\n",
            "|",
            "|-|",
            "# ",
            "a",
            " ",
            "javascript:x",
            "JaVa\tscript:x",
            "data:text/html,x",
            "https://a.example",
            "//b",
            "<script>",
            "&#106;",
            "é",
        ];
        let random = &mut StdRng::seed_from_u64(11);
        for _ in 0..2000 {
            let text: String = (0..40).filter_map(|_| pieces.choose(random).copied()).collect();
            check(&parse(&text), 0);
        }
        check(&parse(&">".repeat(20_000)), 0);
    }
}
