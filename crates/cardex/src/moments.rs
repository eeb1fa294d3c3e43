//! Times as a user gives them: a span from now, a date in UTC, or a time in RFC 3339.

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

pub fn ahead(text: &str) -> Result<String, String> {
    parse(text, |span| span)
}

pub fn ago(text: &str) -> Result<String, String> {
    parse(text, Span::negate)
}

/// A time in milliseconds since 1970, to the second.
pub fn shown(millis: i64) -> String {
    format!("{:.0}", Timestamp::from_millisecond(millis).unwrap_or_default())
}

/// A span such as `30s`, `10m` or `1d`, or a number of seconds.
pub fn seconds(text: &str) -> Result<u32, String> {
    let by_span =
        || Some(text.parse::<Span>().ok()?.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok()?.as_secs());
    let seconds = text.parse().ok().or_else(by_span).and_then(|seconds| seconds.try_into().ok());
    seconds.ok_or_else(|| "it is a span such as 30s, 10m or 1d".into())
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
