//! An array by record number, in three levels, so that a change copies two small nodes.

use std::sync::Arc;

use crate::records::Number;

/// Copying a node touches the reference count of each thing in it, and a write copies many more leaves than branches.
const LEAF: usize = 16;
const BRANCH: usize = 64;

type Node<T, const WIDTH: usize> = Arc<[Option<T>; WIDTH]>;

#[derive(Clone)]
pub(crate) struct Slots<T> {
    root: Vec<Option<Node<Node<T, LEAF>, BRANCH>>>,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { root: Vec::new() }
    }
}

impl<T: Clone> Slots<T> {
    pub fn get(&self, number: Number) -> Option<&T> {
        let index = number as usize;
        self.root.get(index / LEAF / BRANCH)?.as_ref()?[index / LEAF % BRANCH].as_ref()?[index % LEAF].as_ref()
    }

    pub fn slot(&mut self, number: Number) -> &mut Option<T> {
        let index = number as usize;
        let top = index / LEAF / BRANCH;
        if self.root.len() <= top {
            self.root.resize(top + 1, None);
        }
        &mut own(&mut own(&mut self.root[top])[index / LEAF % BRANCH])[index % LEAF]
    }

    /// In order of number.
    pub fn iter(&self) -> impl Iterator<Item = (Number, &T)> {
        let leaves = filled(&self.root, 0).flat_map(|(top, node)| filled(&**node, top * BRANCH));
        leaves.flat_map(|(middle, leaf)| filled(&**leaf, middle * LEAF)).map(|(index, item)| (index as Number, item))
    }
}

impl<T> Slots<Arc<T>> {
    /// Each number whose item was added, replaced or removed, with the old and the new. What is shared is skipped.
    pub fn changes_since<'a>(&'a self, old: &'a Self) -> impl Iterator<Item = (Number, Option<&'a T>, Option<&'a T>)> {
        let below = |node: Option<&'a [_; BRANCH]>| node.map_or(&[][..], |node| node);
        let items = |leaf: Option<&'a [_; LEAF]>| leaf.map_or(&[][..], |leaf| leaf);
        differing(&old.root, &self.root, 0)
            .flat_map(move |(top, old, new)| differing(below(old), below(new), top * BRANCH))
            .flat_map(move |(middle, old, new)| differing(items(old), items(new), middle * LEAF))
            .map(|(index, old, new)| (index as Number, old, new))
    }
}

fn differing<'a, T>(
    old: &'a [Option<Arc<T>>],
    new: &'a [Option<Arc<T>>],
    first: usize,
) -> impl Iterator<Item = (usize, Option<&'a T>, Option<&'a T>)> {
    (0..old.len().max(new.len())).filter_map(move |index| {
        let [old, new] = [old, new].map(|slots| slots.get(index).and_then(Option::as_deref));
        (old.map(std::ptr::from_ref) != new.map(std::ptr::from_ref)).then_some((first + index, old, new))
    })
}

fn own<T: Clone, const WIDTH: usize>(node: &mut Option<Node<T, WIDTH>>) -> &mut [Option<T>; WIDTH] {
    Arc::make_mut(node.get_or_insert_with(|| Arc::new([const { None }; WIDTH])))
}

fn filled<T>(slots: &[Option<T>], first: usize) -> impl Iterator<Item = (usize, &T)> {
    slots.iter().enumerate().filter_map(move |(index, slot)| Some((first + index, slot.as_ref()?)))
}
