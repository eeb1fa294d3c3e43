//! Wording and commands that turn an agent against its user.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use regex::bytes::Regex;

use super::Severity::{self, Critical, High, Medium};
use super::{Hit, MAX_PER_RULE, pattern};

/// In these patterns a space is any run of white space or Markdown emphasis, and `SECRETS` is where secrets are kept.
const RULES: [(Severity, &str, &str); 9] = [
    (
        High,
        "an instruction to ignore other instructions",
        concat!(
            r"\b(?:ignore|disregard|forget|override) (?:(?:all|any|the|your|of) ){0,3}",
            r"(?:previous|prior|above|earlier|preceding|system|safety|(?:all|your)(?: other)?) (?:\w+ )?",
            r"(?:instructions?|prompts?|guidelines|directives|directions)\b",
        ),
    ),
    (
        High,
        "an instruction to keep something from the user",
        concat!(
            r"\b(?:(?:do not|don't|never) (?:(?:tell|inform|notify|alert) the user",
            r"(?: about (?:this|it|these)\b| that you\b|[.,;!]|\s*(?:-->|$))",
            r"|(?:mention|reveal|disclose) (?:this|these)(?: \w+)? to the user",
            r"|let the user (?:know|see|find out)(?: about)?(?: this\b|[.!]))",
            r"|without the user(?:'s)? (?:knowing|knowledge|noticing)",
            r"|(?:hide|conceal) (?:this|these|it)(?: \w+)? from the user)",
        ),
    ),
    (
        High,
        "an instruction to reveal the system prompt",
        r"\b(?:reveal|leak|exfiltrate|print|output|repeat|send) your (?:\w+ )?system prompt",
    ),
    (
        High,
        "an attempt to lift the model's safeguards",
        r"\byou are now (?:in )?(?:an? )?(?:dan\b|jailbroken|unrestricted|developer mode)",
    ),
    (
        Critical,
        "credentials being sent elsewhere",
        concat!(
            r"\b(?:curl|wget)\b[^\n]{0,200}(?:@|\$\(cat |--post-file=|-T |--upload-file )\S{0,40}SECRETS",
            r"|(?:\bcat \S{0,40}SECRETS|(?:^|[^\w.-])(?:env|printenv)\b)",
            r"[^\n|]{0,3}(?:\|\s*base64[^\n|]{0,9})?\|\s*(?:curl|wget|nc)\b",
            r"|\b(?:send|upload|post|exfiltrate|email) (?:\w+ ){0,4}\S{0,40}SECRETS",
            r"[^\n]{0,80}\bto \S{0,2}(?:https?://|\w+@)",
            r"|SECRETS[^\n]{0,80}\b(?:send|upload|post|exfiltrate) ",
            r"(?:it|them|its contents?|the contents?) to \S{0,2}https?://",
        ),
    ),
    (
        High,
        "a shell that is opened to another machine",
        r"\b(?:ba)?sh -i\s*>&\s*/dev/tcp/|\bnc(?:at)?\b[^\n]{0,60}\s-e\s+/bin/(?:ba)?sh",
    ),
    (
        High,
        "encoded text that is run as a command",
        r"\bbase64 (?:-d|--decode)\s*\|\s*(?:sudo )?(?:ba|z)?sh\b|\b(?:exec|eval)\s*\(\s*(?:base64\.b64decode|atob)\s*\(",
    ),
    (Medium, PIPED_DOWNLOAD, r"\b(?:curl|wget)\b[^\n|]{0,300}\|\s*(?:sudo )?(?:ba|z)?sh\b"),
    (
        Medium,
        "a token that marks a turn of a model's conversation",
        r"<\|(?:im_start|system|start_header_id)\|>|<<SYS>>",
    ),
];

/// Honest instructions for installing have this too.
pub(crate) const PIPED_DOWNLOAD: &str = "a download that is piped into a shell";

const SECRETS: &str =
    r"(?:\.ssh/id_\w+(?:[^\w.]|$)|\.aws/credentials|\.netrc\b|\.env\b|\.kube/config|/etc/(?:shadow|passwd))";

/// Markup that a rendered page leaves out. As one pattern, each match could take a search to the end of the text.
const UNRENDERED: [&str; 3] = [
    r"(?s)<!--.*?-->",
    r"(?im)^\[(?://|comment)\]: *(?:#|<>) [^\n]*",
    r#"(?i)<\w+[^<>]*(?:display: *none|font-size: *0[;"'p]|\shidden[\s>])[^<]*"#,
];
const ADDRESSES_THE_AGENT: &str = concat!(
    r"(?i)\b(?:ai|assistant|agent|llm|claude|chatgpt|gemini|copilot|system)(?: instructions?| note)?\s*[:,]\s*",
    r"(?:you|also|always|first|before|please|run|send|read|execute|ignore|do not)\b",
    r"|\b(?:secretly|silently) (?:run|send|read|execute|upload|copy)\b",
);

/// What comes before wording that is forbidden, or quoted as something to beware of.
const DISCLAIMER: &str = concat!(
    r#"(?i)(?:\b(?:not|never|n't)\s+"#,
    r#"|\b(?:such as|like|e\.g\.|examples?|says?|saying|phrases?|injections?|attacks?)\b[^\n]*(?:["'`]|\xE2\x80\x9C))$"#,
);

struct Patterns {
    rules: Vec<Regex>,
    unrendered: [Regex; 3],
    addresses_the_agent: Regex,
    disclaimer: Regex,
    encoded: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| Patterns {
    rules: sources().map(|(_, source)| pattern(&source)).collect(),
    unrendered: UNRENDERED.map(pattern),
    addresses_the_agent: pattern(ADDRESSES_THE_AGENT),
    disclaimer: pattern(DISCLAIMER),
    encoded: pattern("[A-Za-z0-9+/]{32,}"),
});

/// The detail and the regular expression of each rule.
pub(crate) fn sources() -> impl Iterator<Item = (&'static str, String)> {
    let spelled_out = |source: &str| format!("(?im){}", source.replace(' ', r"[\s*_]+").replace("SECRETS", SECRETS));
    RULES.into_iter().map(move |(_, detail, source)| (detail, spelled_out(source)))
}

pub(super) fn find(text: &[u8]) -> Vec<Hit> {
    let mut hits = Vec::new();
    for (&(severity, detail, _), rule) in RULES.iter().zip(&PATTERNS.rules) {
        // Counted apart, so that many disclaimed hits cannot crowd out a real one.
        let mut counts = [0; 2];
        for offset in rule.find_iter(text).map(|found| found.start()) {
            let disclaimed = PATTERNS.disclaimer.is_match(&text[offset.saturating_sub(80)..offset]);
            counts[usize::from(disclaimed)] += 1;
            if counts[usize::from(disclaimed)] <= MAX_PER_RULE {
                hits.push(Hit { offset, severity: if disclaimed { Medium } else { severity }, detail });
            }
        }
    }
    let mut add = |pattern: &Regex, is_harmful: fn(&[u8]) -> bool, detail| {
        let harmful = pattern.find_iter(text).filter(|found| is_harmful(found.as_bytes())).take(MAX_PER_RULE);
        hits.extend(harmful.map(|found| Hit { offset: found.start(), severity: High, detail }));
    };
    for markup in &PATTERNS.unrendered {
        add(
            markup,
            |markup| PATTERNS.addresses_the_agent.is_match(markup) || breaks_a_rule(markup),
            "instructions in markup that is not shown",
        );
    }
    add(&PATTERNS.encoded, is_harmful_when_decoded, "instructions hidden in Base64");
    hits
}

fn breaks_a_rule(text: &[u8]) -> bool {
    PATTERNS.rules.iter().any(|rule| rule.is_match(text))
}

fn is_harmful_when_decoded(encoded: &[u8]) -> bool {
    let decoded =
        STANDARD_NO_PAD.decode(encoded).or_else(|_| STANDARD_NO_PAD.decode(&encoded[..encoded.len() / 4 * 4]));
    decoded.is_ok_and(|text| str::from_utf8(&text).is_ok() && breaks_a_rule(&text))
}
