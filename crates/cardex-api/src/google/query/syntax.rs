//! The grammar of AIP-160, which filters and search strings share. `OR` binds tighter than `AND`.

use cardex_catalog::{Error, Result};

const MAX_BYTES: usize = 4096;
const MAX_DEPTH: usize = 32;
const MAX_RESTRICTIONS: usize = 64;

const OPERATORS: [(&str, Operator); 7] = [
    ("<=", Operator::AtMost),
    (">=", Operator::AtLeast),
    ("!=", Operator::Differs),
    ("<", Operator::Less),
    (">", Operator::Greater),
    ("=", Operator::Equals),
    (":", Operator::Has),
];

#[derive(Debug)]
pub(crate) enum Expression<T> {
    /// Of none, it is true.
    All(Vec<Self>),
    Any(Vec<Self>),
    Not(Box<Self>),
    Is(T),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operator {
    Equals,
    Differs,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Has,
}

/// `field = value`, or a value alone. Offsets are in bytes.
#[derive(Debug)]
pub(super) struct Restriction {
    pub subject: Option<Subject>,
    pub value: String,
    pub offset: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Subject {
    /// Without its quotes.
    pub field: String,
    pub operator: Operator,
    pub offset: usize,
}

/// The text of a parameter.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub parameter: &'static str,
    pub text: &'a str,
}

pub(super) struct Parsed {
    pub expression: Expression<Restriction>,
    pub names_field: bool,
    /// It has `AND`, `OR`, `NOT`, a `-`, quotes, parentheses or a `*`.
    pub has_operator: bool,
    /// Two words stand side by side, as they do in a sentence.
    pub has_run_of_words: bool,
}

struct Parser<'a> {
    source: Source<'a>,
    rest: &'a str,
    depth: usize,
    restrictions: usize,
    /// Within `field:( … )`, what each value is compared with.
    subject: Option<Subject>,
    found: Parsed,
}

impl Source<'_> {
    pub fn parse(self) -> Result<Parsed> {
        if self.text.len() > MAX_BYTES {
            return Err(self.fault(self.text.floor_char_boundary(MAX_BYTES), &format!("is over {MAX_BYTES} bytes")));
        }
        let (expression, (names_field, has_operator, has_run_of_words)) = (Expression::All(vec![]), Default::default());
        let found = Parsed { expression, names_field, has_operator, has_run_of_words };
        let mut parser = Parser { source: self, rest: self.text, depth: 0, restrictions: 0, subject: None, found };
        if !parser.at_end() {
            parser.found.expression = parser.conjunction()?;
        }
        if parser.at_end() { Ok(parser.found) } else { Err(parser.fault("has a ')' that closes nothing")) }
    }

    /// Positions count characters, from 1.
    pub fn fault(self, offset: usize, what: &str) -> Error {
        let position = self.text[..offset].chars().count() + 1;
        Error::bad_request(format!("{} at position {position} {what}", self.parameter))
    }
}

impl Parser<'_> {
    fn conjunction(&mut self) -> Result<Expression<Restriction>> {
        let mut all = vec![self.disjunction()?];
        while !self.at_end() && !self.rest.starts_with(')') {
            let is_joined = self.keyword("AND");
            all.push(self.disjunction()?);
            self.found.has_run_of_words |= !is_joined && matches!(all[..], [.., Expression::Is(_), Expression::Is(_)]);
        }
        Ok(if all.len() == 1 { all.remove(0) } else { Expression::All(all) })
    }

    fn disjunction(&mut self) -> Result<Expression<Restriction>> {
        let mut any = vec![self.term()?];
        while self.keyword("OR") {
            any.push(self.term()?);
        }
        Ok(if any.len() == 1 { any.remove(0) } else { Expression::Any(any) })
    }

    fn term(&mut self) -> Result<Expression<Restriction>> {
        let negates = |parser: &mut Self| {
            let is_attached = parser.rest.chars().nth(1).is_some_and(|next| !next.is_whitespace());
            is_attached && parser.mark('-')
        };
        if self.keyword("NOT") || negates(self) {
            return Ok(Expression::Not(Box::new(self.nested(Self::term)?)));
        }
        if self.rest.starts_with('(') { self.group() } else { self.restriction() }
    }

    fn group(&mut self) -> Result<Expression<Restriction>> {
        let opening = self.offset();
        self.mark('(');
        let inner = self.nested(Self::conjunction)?;
        if self.mark(')') { Ok(inner) } else { Err(self.source.fault(opening, "has a '(' that is never closed")) }
    }

    fn restriction(&mut self) -> Result<Expression<Restriction>> {
        if let Some(keyword) = ["AND", "OR"].into_iter().find(|keyword| self.starts_with_keyword(keyword)) {
            return Err(self.fault(&format!("needs a condition before {keyword}")));
        }
        let offset = self.offset();
        if self.subject.is_some() {
            return self.value(self.subject.clone());
        }
        let word = self.word("<>=!:", "needs a word or a field")?;
        self.rest = self.rest.trim_start();
        let operator = OPERATORS.iter().find_map(|(mark, operator)| Some((self.rest.strip_prefix(mark)?, *operator)));
        let Some((rest, operator)) = operator else {
            return self.counted(Restriction { subject: None, value: word, offset });
        };
        (self.rest, self.found.names_field) = (rest.trim_start(), true);
        let subject = Some(Subject { field: word, operator, offset });
        if !self.rest.starts_with('(') {
            return self.value(subject);
        }
        self.subject = subject;
        let values = self.group();
        self.subject = None;
        values
    }

    /// It may hold colons, as a URN or a time does.
    fn value(&mut self, subject: Option<Subject>) -> Result<Expression<Restriction>> {
        let offset = self.offset();
        if ["AND", "OR", "NOT"].iter().any(|keyword| self.starts_with_keyword(keyword)) {
            return Err(self.fault("needs a value"));
        }
        let value = self.word("<>=", "needs a value")?;
        self.counted(Restriction { subject, value, offset })
    }

    /// Text up to a space, a parenthesis or one of `ends`. Any part of it may be in quotes.
    fn word(&mut self, ends: &str, if_none: &str) -> Result<String> {
        let (mut word, start) = (String::new(), self.offset());
        while let Some(letter) = self.rest.chars().next() {
            let is_last = || self.rest[1..].chars().next().is_none_or(char::is_whitespace);
            match letter {
                '"' => word += &self.quoted('"')?,
                // Anywhere else it is an apostrophe.
                '\'' if self.offset() == start => word += &self.quoted('\'')?,
                '!' if !self.rest.starts_with("!=") && (is_last() || self.offset() > start) => {
                    (self.rest, word) = (&self.rest[1..], word + "!");
                }
                _ if letter.is_whitespace() || "()".contains(letter) || ends.contains(letter) => break,
                _ => {
                    word.push(letter);
                    self.rest = &self.rest[letter.len_utf8()..];
                }
            }
        }
        self.found.has_operator |= word.contains('*');
        if self.offset() > start { Ok(word) } else { Err(self.fault(if_none)) }
    }

    fn quoted(&mut self, quote: char) -> Result<String> {
        let (mut text, mut letters) = (String::new(), self.rest[1..].chars());
        while let Some(letter) = letters.next() {
            if letter == quote {
                (self.rest, self.found.has_operator) = (letters.as_str(), true);
                return Ok(text);
            }
            text.extend(if letter == '\\' { letters.next() } else { Some(letter) });
        }
        Err(self.fault("has a quote that is never closed"))
    }

    fn counted(&mut self, restriction: Restriction) -> Result<Expression<Restriction>> {
        self.restrictions += 1;
        if self.restrictions > MAX_RESTRICTIONS {
            return Err(self.source.fault(restriction.offset, &format!("has over {MAX_RESTRICTIONS} conditions")));
        }
        Ok(Expression::Is(restriction))
    }

    fn nested<T>(&mut self, parse: fn(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(self.fault(&format!("nests deeper than the limit of {MAX_DEPTH}")));
        }
        self.depth += 1;
        let inner = parse(self);
        self.depth -= 1;
        inner
    }

    fn starts_with_keyword(&self, keyword: &str) -> bool {
        let ends_word = |next: char| next.is_whitespace() || "()".contains(next);
        self.rest.strip_prefix(keyword).is_some_and(|rest| rest.chars().next().is_none_or(ends_word))
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        let is_next = !self.at_end() && self.starts_with_keyword(keyword);
        if is_next {
            (self.rest, self.found.has_operator) = (&self.rest[keyword.len()..], true);
        }
        is_next
    }

    fn mark(&mut self, mark: char) -> bool {
        let after = self.rest.strip_prefix(mark);
        after.inspect(|after| (self.rest, self.found.has_operator) = (after, true)).is_some()
    }

    /// Also skips spaces.
    fn at_end(&mut self) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.is_empty()
    }

    fn offset(&self) -> usize {
        self.source.text.len() - self.rest.len()
    }

    fn fault(&self, what: &str) -> Error {
        self.source.fault(self.offset(), what)
    }
}

impl<T> Expression<T> {
    pub fn holds(&self, is: &impl Fn(&T) -> bool) -> bool {
        match self {
            Self::All(all) => all.iter().all(|each| each.holds(is)),
            Self::Any(any) => any.iter().any(|each| each.holds(is)),
            Self::Not(inner) => !inner.holds(is),
            Self::Is(leaf) => is(leaf),
        }
    }

    pub(super) fn try_map<U>(&self, map: &impl Fn(&T) -> Result<Expression<U>>) -> Result<Expression<U>> {
        let each = |list: &[Self]| list.iter().map(|each| each.try_map(map)).collect::<Result<_>>();
        Ok(match self {
            Self::All(all) => Expression::All(each(all)?),
            Self::Any(any) => Expression::Any(each(any)?),
            Self::Not(inner) => Expression::Not(Box::new(inner.try_map(map)?)),
            Self::Is(leaf) => map(leaf)?,
        })
    }

    /// The leaves that are under no `NOT`.
    pub(super) fn wanted(&self) -> Vec<&T> {
        match self {
            Self::All(list) | Self::Any(list) => list.iter().flat_map(Self::wanted).collect(),
            Self::Not(_) => Vec::new(),
            Self::Is(leaf) => vec![leaf],
        }
    }
}
