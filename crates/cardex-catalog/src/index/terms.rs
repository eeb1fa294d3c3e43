//! Finds records by an exact fact about them.

use std::hash::Hash;
use std::sync::{Arc, LazyLock};

use cardex_formats::{ArtifactType, KeyKind};
use siphasher::sip128::{Hasher128, SipHasher13};

use super::IdSet;
use super::slots::Slots;
use crate::records::{Number, State};
use crate::{Digest, Visibility};

#[derive(Clone, Copy, Debug, Hash)]
pub(crate) enum Term<'a> {
    /// Not retired.
    Live,
    /// Live, of this type, and with a version to serve.
    Discoverable(ArtifactType),
    Group(&'a str),
    Id(&'a str),
    /// A group and an artifact id.
    Coordinates(&'a str, &'a str),
    Type(ArtifactType),
    Owner(&'a str),
    /// Shown at least as widely as this, which is never private.
    Shown(Visibility),
    /// Private, with this owner.
    PrivateTo(&'a str),
    /// An index key of the latest version.
    Key(KeyKind, &'a str),
    /// The latest version has a good signature by the key with this thumbprint, or by one from this origin.
    VouchedBy(&'a str),
    /// Discoverable, and opted in to health probes.
    Probed,
    /// A version of this artifact.
    Of(Number),
    /// This version of this artifact.
    Version(Number, &'a str),
    VersionId(&'a str),
    State(State),
    GlobalId(i64),
    ContentId(i64),
    /// Stored under this digest, where that is not also its `Hash`.
    Blob(&'a Digest),
    Hash(&'a Digest),
    CanonicalHash(&'a Digest),
    /// Holds a reference to some version of this group and artifact.
    Refers(&'a str, &'a str),
    /// Holds a `urn:apicurio:` link to this group and artifact.
    Links(&'a str, &'a str),
    /// Three bytes of a word.
    Gram(&'a str),
}

/// A 128-bit hash under a secret key stands for a term, so the index holds no text and nobody can arrange a collision.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Fingerprint(u64, u64);

/// A hash table that grows by splitting one bucket at a time (linear hashing), so that no write pays for a rehash.
/// Most terms have one member, and take 32 bytes here; a hash trie leaves most of its nodes empty.
#[derive(Clone, Default)]
pub(crate) struct Terms {
    buckets: Slots<Arc<[(Fingerprint, IdSet)]>>,
    last_bucket: Number,
    len: usize,
}

const TERMS_PER_BUCKET: usize = 6;

impl Term<'_> {
    pub fn fingerprint(self) -> Fingerprint {
        static KEY: LazyLock<[u64; 2]> = LazyLock::new(rand::random);
        let mut hasher = SipHasher13::new_with_keys(KEY[0], KEY[1]);
        self.hash(&mut hasher);
        let hash = hasher.finish128();
        Fingerprint(hash.h1, hash.h2)
    }
}

impl Terms {
    pub fn get(&self, term: Term) -> &IdSet {
        static NONE: IdSet = IdSet::Empty;
        let term = term.fingerprint();
        self.bucket(self.home(term)).iter().find(|(known, _)| *known == term).map_or(&NONE, |(_, set)| set)
    }

    pub fn insert(&mut self, term: Fingerprint, number: Number) {
        let home = self.home(term);
        if let Some(set) = self.set_of(home, term) {
            return set.insert(number);
        }
        let grown = self.bucket(home).iter().cloned().chain([(term, IdSet::One(number))]).collect();
        *self.buckets.slot(home) = Some(grown);
        self.len += 1;
        if self.len > (self.last_bucket as usize + 1) * TERMS_PER_BUCKET {
            self.split();
        }
    }

    pub fn remove(&mut self, term: Fingerprint, number: Number) {
        let home = self.home(term);
        let Some(set) = self.set_of(home, term) else { return };
        set.remove(number);
        if set.is_empty() {
            let rest = self.bucket(home).iter().filter(|(known, _)| *known != term).cloned().collect();
            *self.buckets.slot(home) = Some(rest);
            self.len -= 1;
        }
    }

    /// The low bits of the fingerprint, less the highest where that bucket is not there yet.
    fn home(&self, term: Fingerprint) -> Number {
        let mask = (self.last_bucket + 1).next_power_of_two() - 1;
        let bucket = term.0 as Number & mask;
        if bucket <= self.last_bucket { bucket } else { bucket & (mask >> 1) }
    }

    fn bucket(&self, bucket: Number) -> &[(Fingerprint, IdSet)] {
        self.buckets.get(bucket).map_or(&[], |terms| terms)
    }

    fn set_of(&mut self, bucket: Number, term: Fingerprint) -> Option<&mut IdSet> {
        let terms = self.buckets.slot(bucket).as_mut()?;
        let place = terms.iter().position(|(known, _)| *known == term)?;
        Some(&mut Arc::make_mut(terms)[place].1)
    }

    fn split(&mut self) {
        self.last_bucket += 1;
        let (new, old) = (self.last_bucket, self.last_bucket - (1 << self.last_bucket.ilog2()));
        let (moved, kept): (Vec<_>, Vec<_>) =
            self.bucket(old).iter().cloned().partition(|(term, _)| self.home(*term) == new);
        *self.buckets.slot(old) = Some(kept.into());
        *self.buckets.slot(new) = Some(moved.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clone_keeps_its_terms_while_the_table_grows_and_shrinks() {
        let term = |number: Number| Term::Of(number / 2);
        let mut terms = Terms::default();
        (0..1000).for_each(|number| terms.insert(term(number).fingerprint(), number));
        let earlier = terms.clone();
        (1000..5000).for_each(|number| terms.insert(term(number).fingerprint(), number));
        (0..501).for_each(|number| terms.remove(term(number).fingerprint(), number));
        for number in 0..6000 {
            assert_eq!(earlier.get(term(number)).contains(number), number < 1000);
            assert_eq!(terms.get(term(number)).contains(number), (501..5000).contains(&number));
        }
    }
}
