//! The controls that admins put on calls, as records: policies, quotas, inspection rules and credentials.

mod credential;
mod reach;
mod signing;
mod terms;

use std::sync::Arc;

pub use credential::{Auth, ClientAuth, Credential, Grant};
use imbl::OrdMap;
pub use reach::{covers, variables};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
pub use signing::SigningKey;
pub(crate) use signing::SigningKeys;
pub use terms::{Direction, Effect, Handling, Inspection, Inspector, Per, Policy, Quota};

use crate::access::Difference;
use crate::change::Change;
use crate::records::Row;
use crate::{Action, Binding, Caller, Catalog, Error, ErrorKind, Reader, Resource, Result, Thing, View};

/// Of each kind.
const CONTROL_LIMIT: usize = 1000;
const BYTE_LIMIT: usize = 16 << 10;

/// What the four kinds of control have in common.
pub trait Terms: Clone + Serialize + DeserializeOwned + JsonSchema + Into<Control> + Send + Sync + 'static {
    const NOUN: &str;
    /// Names the kind in a path and in a declaration.
    const PLURAL: &str;

    fn of(control: &Control) -> Option<&Self>;
    /// The entries that it is for, as [`covers`] reads them.
    fn targets(&self) -> &[String];
    /// The calls that it is for, in CEL.
    fn when(&self) -> Option<&str>;
}

macro_rules! controls {
    ($($kind:ident = $noun:literal, $plural:literal;)*) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub enum Control {
            $($kind(Box<$kind>),)*
        }

        $(impl Terms for $kind {
            const NOUN: &str = $noun;
            const PLURAL: &str = $plural;

            fn of(control: &Control) -> Option<&Self> {
                if let Control::$kind(terms) = control { Some(terms) } else { None }
            }

            fn targets(&self) -> &[String] {
                &self.targets
            }

            fn when(&self) -> Option<&str> {
                self.when.as_deref()
            }
        }

        impl From<$kind> for Control {
            fn from(terms: $kind) -> Self {
                Self::$kind(Box::new(terms))
            }
        })*

        impl Control {
            fn check(&self) -> Result<()> {
                match self {
                    $(Self::$kind(terms) => reach::check(&**terms).and_then(|()| terms.check()),)*
                }
            }

            fn to_json(&self) -> String {
                match self {
                    $(Self::$kind(terms) => serde_json::to_string(terms).unwrap_or_default(),)*
                }
            }
        }
    };
}

controls! {
    Policy = "policy", "policies";
    Quota = "quota", "quotas";
    Inspection = "inspection", "inspections";
    Credential = "credential", "credentials";
}

/// Sets or removes one control. It has been checked.
#[derive(Clone)]
pub struct Ruling {
    noun: &'static str,
    id: String,
    control: Option<Control>,
}

/// Tells at once whether a view has other controls, bindings or signing keys than an earlier one had.
pub struct Edition(OrdMap<String, Arc<Control>>, OrdMap<String, Arc<Binding>>, OrdMap<String, Arc<SigningKeys>>);

impl Ruling {
    /// It compiles a condition, so it is for a thread that may block.
    pub fn new<T: Terms>(id: String, terms: Option<T>) -> Result<Self> {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
        if id.len() > 64 || !id.starts_with(char::is_alphanumeric) || !id.bytes().all(is_plain) {
            return Err(Error::bad_request("an id is a letter or digit, and up to 63 more of those, '-', '_' and '.'"));
        }
        let control: Option<Control> = terms.map(Into::into);
        let checked = control.iter().try_for_each(|control| {
            require(control.to_json().len() <= BYTE_LIMIT, "it is over the limit of 16 KiB")?;
            control.check()
        });
        checked.map_err(|error| Error { message: format!("{} '{id}': {}", T::NOUN, error.message), ..error })?;
        Ok(Self { noun: T::NOUN, id, control })
    }

    /// Like access, controls can be changed while the catalog is read-only.
    pub(crate) fn take(self, change: &mut Change) -> Result<Option<Difference>> {
        change.reader().require(Action::Administer, Resource::Registry)?;
        let (Self { noun, id, control }, view) = (self, change.view);
        let (kind, key) = (key(noun, ""), key(noun, &id));
        let (old, new) = (view.row(&key).map(Control::to_json), control.as_ref().map(Control::to_json));
        let others = view.rows_from::<Control>(&kind).take_while(|(other, _)| other.starts_with(&kind));
        if old.is_none() && new.is_some() && others.count() >= CONTROL_LIMIT {
            let message = format!("{noun} '{id}' would be past the limit of {CONTROL_LIMIT} of its kind");
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        if old != new {
            change.log(if new.is_some() { "control.set" } else { "control.remove" }, &key);
            change.set_row(&key, control);
        }
        Ok(Difference::of(None, key, old.as_deref(), new.as_deref()))
    }
}

impl Edition {
    pub fn of(view: &View) -> Self {
        let tables = &view.tables;
        Self(Row::table(tables).clone(), Row::table(tables).clone(), Row::table(tables).clone())
    }

    pub fn is_of(&self, view: &View) -> bool {
        let tables = &view.tables;
        self.0.ptr_eq(Row::table(tables)) && self.1.ptr_eq(Row::table(tables)) && self.2.ptr_eq(Row::table(tables))
    }
}

impl<'a> Reader<'a> {
    /// By id.
    pub fn controls<T: Terms>(&self) -> Result<impl Iterator<Item = (&'a str, &'a T)> + use<'a, T>> {
        self.require(Action::Administer, Resource::Registry)?;
        let rows = self.view.rows_from::<Control>(&key(T::NOUN, ""));
        Ok(rows.map_while(|(key, control)| Some((key.split_once(':')?.1, T::of(control)?))))
    }

    pub fn control<T: Terms>(&self, id: &str) -> Result<&'a T> {
        self.require(Action::Administer, Resource::Registry)?;
        let missing = || Error::not_found(Thing::Other, format_args!("{} '{id:.64}'", T::NOUN));
        self.view.row(&key(T::NOUN, id)).and_then(T::of).ok_or_else(missing)
    }
}

impl Catalog {
    pub async fn set_control<T: Terms>(&self, caller: &Caller, id: String, terms: T) -> Result<()> {
        let ruling = tokio::task::spawn_blocking(move || Ruling::new(id, Some(terms))).await??;
        self.administer(caller, move |change| ruling.take(change).map(drop)).await
    }

    pub async fn remove_control<T: Terms>(&self, caller: &Caller, id: String) -> Result<()> {
        self.administer(caller, move |change| {
            change.reader().control::<T>(&id)?;
            Ruling { noun: T::NOUN, id, control: None }.take(change).map(drop)
        })
        .await
    }
}

fn key(noun: &str, id: &str) -> String {
    format!("{noun}:{id}")
}

fn require(holds: bool, fault: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::bad_request(fault)) }
}

/// No error repeats it, since the secret itself is easily given in its place.
fn check_reference(secret: &str) -> Result<()> {
    let is_reference = matches!(secret.split_once(':'), Some(("env" | "file", place)) if !place.is_empty());
    require(is_reference, "name a secret as env:NAME or file:PATH, since it is never stored")
}

fn check_url(field: &str, text: &str) -> Result<url::Url> {
    let is_plain = |url: &url::Url| {
        matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.password().is_none()
    };
    let fault = || Error::bad_request(format!("{field} must be an http or https URL, without a user or password"));
    text.parse().ok().filter(is_plain).ok_or_else(fault)
}
