//! Collects the problems of an XML document, and gives each its line and column.

use std::fmt::Display;

use super::{Node, PlainAttributes};
use crate::Problem;
use crate::problem::MAX_PROBLEMS;

#[derive(Default)]
pub(crate) struct Findings<'a>(Vec<(Node<'a>, String)>);

impl<'a> Findings<'a> {
    pub fn report(&mut self, element: Node<'a>, message: impl Display) {
        if self.0.len() < MAX_PROBLEMS {
            self.0.push((element, message.to_string()));
        }
    }

    /// In the order of the document, which is read once for all positions.
    pub fn into_problems(mut self) -> Vec<Problem> {
        self.0.sort_by_key(|(element, _)| element.range().start);
        let (mut offset, mut line, mut column) = (0, 1, 1);
        let located = self.0.into_iter().map(|(element, message)| {
            for character in element.document().input_text()[offset..element.range().start].chars() {
                (line, column) = if character == '\n' { (line + 1, 1) } else { (line, column + 1) };
            }
            offset = element.range().start;
            let name = element.ancestors().find_map(|node| node.plain("name"));
            Problem::new(name.unwrap_or(element.tag_name().name()), message).at(line, column)
        });
        located.collect()
    }
}
