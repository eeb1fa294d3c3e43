//! Finds records by an exact fact about them.

use std::hash::Hash;
use std::sync::LazyLock;

use cardex_formats::{ArtifactType, KeyKind};
use siphasher::sip128::{Hasher128, SipHasher13};

use super::IdSet;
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
    Visibility(Visibility),
    /// An index key of the latest version.
    Key(KeyKind, &'a str),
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
}

/// A 128-bit hash under a secret key stands for a term, so the index holds no text and nobody can arrange a collision.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Fingerprint(u64, u64);

#[derive(Clone, Default)]
pub(crate) struct Terms(
    imbl::GenericHashMap<Fingerprint, IdSet, foldhash::fast::FixedState, imbl::shared_ptr::DefaultSharedPtr>,
);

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
        self.0.get(&term.fingerprint()).unwrap_or(&NONE)
    }

    pub fn insert(&mut self, term: Fingerprint, number: Number) {
        match self.0.get_mut(&term) {
            Some(set) => set.insert(number),
            None => drop(self.0.insert(term, IdSet::One(number))),
        }
    }

    pub fn remove(&mut self, term: Fingerprint, number: Number) {
        let Some(set) = self.0.get_mut(&term) else { return };
        set.remove(number);
        if set.is_empty() {
            self.0.remove(&term);
        }
    }
}
