//! The tree of elements, wildcards and groups that makes up the content of a type.

use crate::xml::{Name, Node, PlainAttributes};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Occurs {
    pub min: u64,
    /// `u64::MAX` for `unbounded`.
    pub max: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Compositor {
    Sequence,
    Choice,
    All,
}

pub(super) struct Particle<'a> {
    pub occurs: Occurs,
    pub term: Term<'a>,
}

pub(super) enum Term<'a> {
    Element(Name<'a>, Node<'a>),
    Wildcard(Node<'a>),
    Group(Compositor, Vec<Particle<'a>>),
}

impl Occurs {
    pub const ONCE: Self = Self { min: 1, max: 1 };

    pub fn of(node: Node) -> Self {
        let bound = |name| node.plain(name).map_or(1, |value| value.trim().parse().unwrap_or(u64::MAX));
        Self { min: bound("minOccurs"), max: bound("maxOccurs") }
    }
}

impl Compositor {
    pub fn word(self) -> &'static str {
        match self {
            Self::Sequence => "sequence",
            Self::Choice => "choice",
            Self::All => "all",
        }
    }
}

impl<'a> Particle<'a> {
    /// Builds a group without the nesting that changes nothing, so that moving elements into a group or a base type
    /// is no difference.
    pub fn group(compositor: Compositor, members: Vec<Self>, occurs: Occurs) -> Self {
        let mut flat = Vec::with_capacity(members.len());
        for member in members.into_iter().filter(|member| member.occurs.max > 0) {
            match member.term {
                Term::Group(inner, nested) if inner == compositor && member.occurs == Occurs::ONCE => {
                    flat.extend(nested)
                }
                _ => flat.push(member),
            }
        }
        match flat.as_slice() {
            [_] if occurs == Occurs::ONCE => flat.remove(0),
            [Self { occurs: Occurs::ONCE, term: Term::Group(..) }] => Self { occurs, ..flat.remove(0) },
            _ => Self { occurs, term: Term::Group(compositor, flat) },
        }
    }

    /// Whether it is satisfied by no elements at all.
    pub fn may_be_empty(&self) -> bool {
        self.occurs.min == 0
            || match &self.term {
                Term::Group(Compositor::Choice, members) => members.iter().any(Self::may_be_empty),
                Term::Group(_, members) => members.iter().all(Self::may_be_empty),
                _ => false,
            }
    }

    /// The names of the elements in it, with `*` for a wildcard.
    pub fn names(&self) -> Vec<Name<'a>> {
        match &self.term {
            Term::Element(name, _) => vec![*name],
            Term::Wildcard(_) => vec![Name { namespace: "", local: "*" }],
            Term::Group(_, members) => members.iter().flat_map(Self::names).collect(),
        }
    }
}
