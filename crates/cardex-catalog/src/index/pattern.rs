//! Text with wildcards.

/// Literal parts, between which anything may stand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    /// Never empty. An empty first or last part leaves that end open.
    parts: Vec<String>,
}

impl Pattern {
    /// `*` is a wildcard anywhere.
    pub fn glob(text: &str) -> Self {
        Self { parts: text.split('*').map(str::to_owned).collect() }
    }

    /// `*` is a wildcard only as the first or last character.
    pub fn open_ended(text: &str) -> Self {
        let (open_start, text) = text.strip_prefix('*').map_or((false, text), |rest| (true, rest));
        let (open_end, text) = text.strip_suffix('*').map_or((false, text), |rest| (true, rest));
        Self::around(text, open_start, open_end)
    }

    pub fn substring(text: &str) -> Self {
        Self::around(text, true, true)
    }

    /// The text to the letter, with anything before it, after it, both or neither.
    pub fn around(text: &str, open_start: bool, open_end: bool) -> Self {
        let parts = [open_start.then_some(""), Some(text), open_end.then_some("")];
        Self { parts: parts.into_iter().flatten().map(str::to_owned).collect() }
    }

    /// The only text that matches, if there is no wildcard.
    pub(crate) fn exact(&self) -> Option<&str> {
        (self.parts.len() == 1).then(|| self.prefix())
    }

    /// What every match starts with.
    pub(crate) fn prefix(&self) -> &str {
        &self.parts[0]
    }

    /// What every match contains.
    pub(crate) fn literals(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().map(String::as_str)
    }

    pub fn matches(&self, text: &str) -> bool {
        let [first, middle @ .., last] = &self.parts[..] else { return text == self.prefix() };
        let inner = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
        inner.and_then(|inner| middle.iter().try_fold(inner, |rest, part| Some(rest.split_once(part)?.1))).is_some()
    }

    /// What to look for among texts that each stand between two `boundary` characters,
    /// and whether finding it is proof of a match.
    pub(crate) fn needle(&self, boundary: char) -> (String, bool) {
        let mut parts = self.parts.clone();
        if !parts[0].is_empty() || parts.len() == 1 {
            parts[0].insert(0, boundary);
        }
        if let Some(last) = parts.last_mut().filter(|last| !last.is_empty()) {
            last.push(boundary);
        }
        parts.retain(|part| !part.is_empty());
        let proof = parts.len() <= 1 && self.parts.iter().all(|part| !part.contains(boundary));
        (parts.into_iter().max_by_key(String::len).unwrap_or_else(|| boundary.into()), proof)
    }
}
