//! An array by record number, in three levels, so that a change copies two small nodes.

use std::sync::Arc;

use crate::records::Number;

const WIDTH: usize = 64;

type Node<T> = Arc<[Option<T>; WIDTH]>;

#[derive(Clone)]
pub(crate) struct Slots<T> {
    root: Vec<Option<Node<Node<T>>>>,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { root: Vec::new() }
    }
}

impl<T: Clone> Slots<T> {
    pub fn get(&self, number: Number) -> Option<&T> {
        let index = number as usize;
        self.root.get(index / WIDTH / WIDTH)?.as_ref()?[index / WIDTH % WIDTH].as_ref()?[index % WIDTH].as_ref()
    }

    pub fn slot(&mut self, number: Number) -> &mut Option<T> {
        let index = number as usize;
        let top = index / WIDTH / WIDTH;
        if self.root.len() <= top {
            self.root.resize(top + 1, None);
        }
        &mut own(&mut own(&mut self.root[top])[index / WIDTH % WIDTH])[index % WIDTH]
    }

    /// In order of number.
    pub fn iter(&self) -> impl Iterator<Item = (Number, &T)> {
        let leaves = filled(&self.root, 0).flat_map(|(top, node)| filled(&**node, top * WIDTH));
        leaves.flat_map(|(middle, leaf)| filled(&**leaf, middle * WIDTH)).map(|(index, item)| (index as Number, item))
    }
}

fn own<T: Clone>(node: &mut Option<Node<T>>) -> &mut [Option<T>; WIDTH] {
    Arc::make_mut(node.get_or_insert_with(|| Arc::new([const { None }; WIDTH])))
}

fn filled<T>(slots: &[Option<T>], first: usize) -> impl Iterator<Item = (usize, &T)> {
    slots.iter().enumerate().filter_map(move |(index, slot)| Some((first + index, slot.as_ref()?)))
}
