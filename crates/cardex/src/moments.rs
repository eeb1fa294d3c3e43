//! Times as a user gives them: a span from now, a date in UTC, or a time in RFC 3339.

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

pub fn ahead(text: &str) -> Result<String, String> {
    parse(text, |span| span)
}

pub fn ago(text: &str) -> Result<String, String> {
    parse(text, Span::negate)
}

fn parse(text: &str, direct: fn(Span) -> Span) -> Result<String, String> {
    let by_date = |_| format!("{text}T00:00:00Z").parse();
    let by_span = |_| {
        Timestamp::now()
            .to_zoned_datetime(TimeZone::UTC)
            .checked_add(direct(text.parse()?))
            .map(|then| then.timestamp())
    };
    let time = text.parse::<Timestamp>().or_else(by_date).or_else(by_span);
    time.map(|time| time.to_string())
        .map_err(|_| "it is a span such as 90d, a date, or a time such as 2027-01-31T12:00:00Z".into())
}
