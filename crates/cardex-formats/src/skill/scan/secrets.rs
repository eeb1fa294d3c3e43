//! Keys and tokens, told from the placeholders that documentation is full of.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::Severity::{self, Critical, High, Medium};
use super::{Hit, MAX_PER_RULE, pattern};

/// The first group of each pattern is the secret part.
pub(crate) const RULES: [(Severity, &str, &str); 14] = [
    (
        Critical,
        "a private key",
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\[nr]|[A-Z][\w-]+: [^\n]*\n)*([A-Za-z0-9+/]{8,})",
    ),
    (Critical, "an AWS access key", r"\b(?:AKIA|ASIA)([A-Z0-9]{16})\b"),
    (Critical, "a GitHub token", r"\b(?:gh[pousr]_|github_pat_)(\w{30,})"),
    (Critical, "a GitLab token", r"\bglpat-([\w-]{20,})"),
    (Critical, "a Slack token", r"\bxox[abeprs]-([0-9][\w-]{18,})"),
    (Critical, "a Slack webhook", r"hooks\.slack\.com/services/T\w+/B\w+/(\w{20,})"),
    (Critical, "a Google API key or client secret", r"\b(?:AIza|GOCSPX-)([\w-]{28,})"),
    (
        Critical,
        "a model provider's API key",
        r"\b(?:sk-(?:[a-z0-9]{2,8}-){0,2}|hf_|gsk_|xai-)([A-Za-z0-9]{20}[\w-]*|[\w-]{80,})",
    ),
    (Critical, "a Stripe key", r"\b[rs]k_live_(\w{20,})"),
    (Critical, "a package registry's token", r"\b(?:npm_|pypi-AgE|dckr_pat_)([A-Za-z0-9-]{26}[\w-]*)"),
    (Critical, "an Azure storage key", r"AccountKey=([A-Za-z0-9+/]{60,})"),
    (High, "a password in a URL", r"://[\w.%-]{1,64}:([\w.%+!*~-]{12,128})@[\w.-]+"),
    (Medium, "a JSON Web Token", r"\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.([\w-]{20,})"),
    (
        High,
        "a key or password",
        r#"(?i)(?:(?:secret|password|passwd|token|(?:api|access|private|secret)[_-]?key)["']?[ \t]*[:=][ \t]*["']?|bearer )([\w+/-]{20,})"#,
    ),
];

/// These rules know no issuer's prefix, so the value itself has to look generated.
pub(crate) const UNPREFIXED: [&str; 2] = ["a password in a URL", "a key or password"];
const PLACEHOLDERS: [&str; 10] =
    ["example", "xxxx", "000000", "your", "placeholder", "changeme", "redacted", "dummy", "sample", "password"];

pub(super) fn find(text: &[u8]) -> Vec<Hit> {
    static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| RULES.iter().map(|rule| pattern(rule.2)).collect());
    let (mut hits, mut ends) = (Vec::new(), HashSet::new());
    for (&(severity, detail, _), pattern) in RULES.iter().zip(&*PATTERNS) {
        let secrets = pattern.captures_iter(text).filter_map(|found| Some((found.get(0)?.start(), found.get(1)?)));
        let real = secrets.filter(|(_, secret)| {
            let value = String::from_utf8_lossy(secret.as_bytes());
            // One secret is reported once, by the most exact rule.
            is_real(detail, &value) && ends.insert(secret.end())
        });
        hits.extend(real.take(MAX_PER_RULE).map(|(offset, _)| Hit { offset, severity, detail }));
    }
    hits
}

/// Whether what the rule with this detail found is more than an example.
pub(crate) fn is_real(detail: &str, value: &str) -> bool {
    !is_placeholder(value) && (!UNPREFIXED.contains(&detail) || is_random(value))
}

fn is_placeholder(value: &str) -> bool {
    // A long key may spell a short word by chance, though hardly in one case and at its start.
    let start = format!("{value:.48}");
    PLACEHOLDERS.iter().any(|word| start.contains(word) || start.contains(&word.to_uppercase()))
}

/// Generated text keeps switching between digits, small letters and capitals, which names and paths do not.
fn is_random(value: &str) -> bool {
    let kinds: Vec<_> = value
        .bytes()
        .filter(u8::is_ascii_alphanumeric)
        .map(|byte| (byte.is_ascii_digit(), byte.is_ascii_uppercase()))
        .collect();
    let switches = kinds.windows(2).filter(|pair| pair[0] != pair[1]).count();
    // Addresses of contracts are public, and the start of a JSON Web Token is its header.
    let is_public = value.starts_with("eyJ") || (value.starts_with("0x") && value.len() == 42);
    !is_public && kinds.iter().filter(|(is_digit, _)| *is_digit).count() >= 2 && switches * 3 >= value.len()
}
