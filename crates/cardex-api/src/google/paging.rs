//! What lists and searches are asked, and their pages and tokens.

use std::str::FromStr;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use cardex_catalog::{Digest, Error, Result};
use http::Method;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::input;
use crate::http::{Call, Query, Response, reply};

/// The usual size of a page, and the largest.
pub(super) type Sizes = (usize, usize);
pub(super) const LIST_SIZES: Sizes = (100, 100);

/// The parameters that must stay the same from page to page.
const ASKED: [&str; 6] = ["filter", "orderBy", "searchString", "searchType", "sourceIdentifier", "targetIdentifier"];

pub(super) struct Listing {
    pub size: usize,
    asked: [String; ASKED.len()],
    /// Where the page starts, in whatever way the list counts. Empty for the first.
    start: String,
    /// Ties a token to its list.
    seal: String,
}

pub(super) struct Page<'a, T> {
    member: &'a str,
    items: &'a [T],
    token: Option<String>,
}

impl Listing {
    /// From the query, or from the body of a POST.
    pub async fn of(call: &Call<'_>, (usual, largest): Sizes) -> Result<Self> {
        let body = if call.head.method == Method::POST { input::body(call).await? } else { Value::Null };
        let query = call.query();
        let text = |name| match &body[name] {
            Value::Null => Ok(input::parameter(&query, name).unwrap_or_default().to_owned()),
            Value::String(text) => Ok(text.clone()),
            Value::Number(number) => Ok(number.to_string()),
            _ => Err(Error::bad_request(format!("{name} must be a string or a number"))),
        };
        let size = match input::filled(&text("pageSize")?).map_or(Ok(0), |size| Query::integer_in("pageSize", &size))? {
            ..0 => return Err(Error::bad_request("pageSize cannot be negative")),
            0 => usual,
            size => size.min(largest as i64) as usize,
        };
        let mut asked = <[String; ASKED.len()]>::default();
        for (value, name) in asked.iter_mut().zip(ASKED) {
            *value = text(name)?;
        }
        let list = call.head.uri.path().splitn(3, '/').last().unwrap_or_default();
        let seal = hex::encode(&Digest::of(&[list.as_bytes(), asked.join("\0").as_bytes()]).0[..4]);
        let start = input::filled(&text("pageToken")?).map(|token| unseal(&token, &seal).ok_or_else(bad_token));
        Ok(Self { size, asked, start: start.transpose()?.unwrap_or_default(), seal })
    }

    /// Empty if it was not given.
    pub fn asked(&self, name: &str) -> &str {
        ASKED.iter().position(|known| *known == name).map_or("", |place| self.asked[place].trim())
    }

    pub fn start<T: FromStr + Default>(&self) -> Result<T> {
        if self.start.is_empty() { Ok(T::default()) } else { self.start.parse().map_err(|_| bad_token()) }
    }

    /// One page of items that each come with their place, and the place where the next page starts.
    pub fn cut<P, T>(&self, mut items: impl Iterator<Item = (P, T)>) -> (Vec<T>, Option<P>) {
        let page = items.by_ref().take(self.size).map(|(_, item)| item).collect();
        (page, items.next().map(|(place, _)| place))
    }

    pub fn reply(&self, member: &str, items: &[impl Serialize], next: Option<impl ToString>) -> Result<Response> {
        reply::json(&self.page(member, items, next))
    }

    pub fn page<'a, T>(&self, member: &'a str, items: &'a [T], next: Option<impl ToString>) -> Page<'a, T> {
        let token = next.map(|next| BASE64_URL_SAFE_NO_PAD.encode(self.seal.clone() + &next.to_string()));
        Page { member, items, token }
    }
}

impl<T: Serialize> Serialize for Page<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut members = serializer.serialize_map(None)?;
        if !self.items.is_empty() {
            members.serialize_entry(self.member, self.items)?;
        }
        self.token.iter().try_for_each(|token| members.serialize_entry("nextPageToken", token))?;
        members.end()
    }
}

fn unseal(token: &str, seal: &str) -> Option<String> {
    let text = String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(token).ok()?).ok()?;
    text.strip_prefix(seal).filter(|start| !start.contains(char::is_control)).map(Into::into)
}

fn bad_token() -> Error {
    Error::bad_request("pageToken is not from this list; keep the other parameters the same from page to page")
}
