//! Compares the elements of two types: their presence, order and number.

use std::collections::{HashMap, VecDeque};
use std::slice;

use super::Judge;
use super::particle::{Compositor, Occurs, Particle, Term};
use crate::xml::Name;

impl<'a> Judge<'a> {
    pub(super) fn content(&mut self, old: Vec<Particle<'a>>, new: Vec<Particle<'a>>, path: &str) {
        let [old, new] = [old, new].map(|members| Particle::group(Compositor::Sequence, members, Occurs::ONCE));
        if old.names().is_empty() || new.names().is_empty() || !matches!(new.term, Term::Group(..)) {
            self.members(Compositor::Sequence, members_of(&old), members_of(&new), path);
        } else {
            self.particles(&old, &new, path);
        }
    }

    fn particles(&mut self, old: &Particle<'a>, new: &Particle<'a>, path: &str) {
        let holds = |members: &[Particle], wanted| members.iter().any(|member| compositor(member) == Some(wanted));
        match (&old.term, &new.term) {
            (&Term::Element(name, was), &Term::Element(_, is)) => {
                let path = format!("{path}/{}", name.local);
                self.occurs(old.occurs, new.occurs, &path);
                self.uses(was, is, &path);
            }
            (&Term::Wildcard(was), &Term::Wildcard(is)) => {
                let path = format!("{path}/*");
                self.occurs(old.occurs, new.occurs, &path);
                self.wildcards(was, is, &path);
            }
            (&Term::Group(was, ref before), &Term::Group(is, ref after)) => {
                if was == is
                    || before.len() == 1
                    || after.len() == 1
                    || (was, is) == (Compositor::Sequence, Compositor::All)
                {
                    self.occurs(old.occurs, new.occurs, &format!("{path}/({})", is.word()));
                    self.members(is, before, after, path);
                } else if holds(after, was) {
                    self.one_against_group(old, new.occurs, is, after, path);
                } else if holds(before, is) {
                    self.group_against_one(old.occurs, was, before, new, path);
                } else {
                    self.out.broke(path, format!("cannot decide: <{}> was replaced by <{}>", was.word(), is.word()));
                }
            }
            (_, Term::Group(is, after)) => self.one_against_group(old, new.occurs, *is, after, path),
            (Term::Group(was, before), _) => self.group_against_one(old.occurs, *was, before, new, path),
            _ => self.out.broke(path, "cannot decide: an element and a wildcard changed places"),
        }
    }

    fn one_against_group(
        &mut self,
        old: &Particle<'a>,
        occurs: Occurs,
        is: Compositor,
        new: &[Particle<'a>],
        path: &str,
    ) {
        // A lone element's count may have moved to the group around it.
        if let Some(leaf) = once(old).filter(|_| occurs != Occurs::ONCE && new.iter().all(|each| each.occurs.max == 1))
        {
            self.occurs(old.occurs, occurs, &format!("{path}/({})", is.word()));
            return self.members(is, &[leaf], new, path);
        }
        self.occurs(Occurs::ONCE, occurs, &format!("{path}/({})", is.word()));
        self.members(is, slice::from_ref(old), new, path);
    }

    fn group_against_one(
        &mut self,
        occurs: Occurs,
        was: Compositor,
        old: &[Particle<'a>],
        new: &Particle<'a>,
        path: &str,
    ) {
        if let Some(leaf) =
            once(new).filter(|_| occurs != Occurs::ONCE && old.iter().all(|each| each.occurs == Occurs::ONCE))
        {
            self.occurs(occurs, new.occurs, &format!("{path}/({})", was.word()));
            return self.members(was, old, &[leaf], path);
        }
        self.occurs(occurs, Occurs::ONCE, &format!("{path}/({})", was.word()));
        self.members(was, old, slice::from_ref(new), path);
    }

    /// Pairs the members of two groups by the elements in them.
    fn members(&mut self, compositor: Compositor, old: &[Particle<'a>], new: &[Particle<'a>], path: &str) {
        let mut holders: HashMap<Name, VecDeque<usize>> = HashMap::new();
        for (index, member) in new.iter().enumerate() {
            member.names().into_iter().for_each(|name| holders.entry(name).or_default().push_back(index));
        }
        let (mut is_paired, mut previous) = (vec![false; new.len()], 0);
        for member in old {
            let names = member.names();
            let partner = names.iter().find_map(|name| {
                let candidates = holders.get_mut(name)?;
                std::iter::from_fn(|| candidates.pop_front()).find(|&index| !is_paired[index])
            });
            let Some(index) = partner else {
                for name in &names {
                    let moved = "cannot decide: the element was moved to another group, or is repeated less";
                    let message = if holders.contains_key(name) { moved } else { "the element was removed" };
                    self.out.broke(format!("{path}/{}", name.local), message);
                }
                if names.is_empty() && compositor == Compositor::Choice && !new.iter().any(Particle::may_be_empty) {
                    self.out.broke(path, "the choice may no longer be empty");
                }
                continue;
            };
            if compositor == Compositor::Sequence && index < previous {
                self.out.broke(format!("{path}/{}", names[0].local), "the element changed its place in the sequence");
            }
            (is_paired[index], previous) = (true, index);
            self.particles(member, &new[index], path);
        }
        for (member, _) in new.iter().zip(is_paired).filter(|(_, is_paired)| !is_paired) {
            self.new_member(compositor, member, path);
        }
    }

    fn new_member(&mut self, compositor: Compositor, member: &Particle, path: &str) {
        let Some(name) = member.names().first().map(|name| name.local) else { return };
        if compositor == Compositor::Choice || member.may_be_empty() {
            self.out.added(format!("{path}/{name}"), "an optional element was added");
        } else {
            self.out.broke(format!("{path}/{name}"), "a required element was added");
        }
    }

    fn occurs(&mut self, old: Occurs, new: Occurs, path: &str) {
        let shown = |bound| if bound == u64::MAX { "unbounded".into() } else { format!("{bound}") };
        if old.min != new.min {
            let message = format!("minOccurs changed from {} to {}", old.min, new.min);
            self.tightened(old.min, new.min, path, &message, &message);
        }
        if old.max != new.max {
            let message = format!("maxOccurs changed from {} to {}", shown(old.max), shown(new.max));
            self.tightened(new.max, old.max, path, &message, &message);
        }
    }
}

fn compositor(particle: &Particle) -> Option<Compositor> {
    if let Term::Group(compositor, _) = particle.term { Some(compositor) } else { None }
}

/// A particle seen as the members of a sequence.
fn members_of<'p, 'a>(particle: &'p Particle<'a>) -> &'p [Particle<'a>] {
    match &particle.term {
        Term::Group(Compositor::Sequence, members) if particle.occurs == Occurs::ONCE => members,
        _ => slice::from_ref(particle),
    }
}

/// An element that occurs once. `None` for anything but an element.
fn once<'a>(particle: &Particle<'a>) -> Option<Particle<'a>> {
    let Term::Element(name, node) = particle.term else { return None };
    Some(Particle { occurs: Occurs::ONCE, term: Term::Element(name, node) })
}
