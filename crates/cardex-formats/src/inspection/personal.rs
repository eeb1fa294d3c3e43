//! Personal data that has a recognisable form. Where the form has a checksum, that must hold too.

use super::Detector;

type IsValid = fn(&str) -> bool;

/// Every pattern is bounded in length.
pub(super) const RULES: [(Detector, &str, &str, IsValid); 10] = [
    (Detector::Email, "an email address", r"\b[\w.%+-]{1,64}@(?:[A-Za-z0-9-]{1,63}\.){1,6}[A-Za-z]{2,24}\b", is_email),
    (Detector::Phone, "a phone number", r"\B\+[1-9](?:[ .-]?\(?\d\)?){8,14}\b", |_| true),
    (Detector::Phone, "a phone number", r"(?:\([2-9]\d\d\) ?|\b[2-9]\d\d-)[2-9]\d\d-\d{4}\b", |_| true),
    (Detector::Card, "a payment card number", r"\b[2-6]\d{3}(?:\d{9,15}|(?:[ -]\d{4}){3})\b", is_card),
    (Detector::Card, "a payment card number", r"\b3\d{3}[ -]\d{6}[ -]\d{4,5}\b", is_card),
    (
        Detector::Iban,
        "an IBAN",
        r"\b[A-Z]{2}\d\d(?:[A-Z0-9]{11,30}|(?: [A-Z0-9]{4}){2,7}(?: [A-Z0-9]{1,3})?)\b",
        is_iban,
    ),
    (Detector::UsSsn, "a US social security number", r"\b[0-8]\d\d-\d\d-\d{4}\b", is_ssn),
    (Detector::BrCpf, "a Brazilian CPF", r"\b\d{3}\.\d{3}\.\d{3}-\d\d\b", is_cpf),
    (Detector::EsDni, "a Spanish DNI or NIE", r"\b[0-9XYZ]\d{7}-?[A-Z]\b", is_dni),
    (
        Detector::CnResidentId,
        "a Chinese resident identity number",
        r"\b[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dXx]\b",
        is_resident_id,
    ),
];

fn digits(text: &str) -> Vec<u32> {
    text.chars().filter_map(|letter| letter.to_digit(10)).collect()
}

/// Domains that are reserved for examples belong to nobody, and `icon@2x.png` is a file.
fn is_email(text: &str) -> bool {
    let domain = text.rsplit('@').next().unwrap_or_default().to_ascii_lowercase();
    let mut labels = domain.rsplit('.');
    let (last, name) = (labels.next().unwrap_or_default(), labels.next().unwrap_or_default());
    let is_void = ["example", "test", "invalid", "localhost", "png", "jpg", "jpeg", "svg", "webp"].contains(&last);
    !is_void && name != "example" && !text.starts_with("git@")
}

/// An issuer's prefix with one of its lengths, and Luhn's checksum.
fn is_card(text: &str) -> bool {
    let digits = digits(text);
    let is_issued = matches!(
        (digits[0] * 10 + digits[1], digits.len()),
        (40..=49, 13 | 16 | 19) | (22..=27 | 51..=55, 16) | (34 | 37, 15) | (30 | 36 | 38, 14) | (35 | 60 | 62 | 64 | 65, 16..=19)
    );
    let weigh = |(place, digit): (usize, &u32)| if place % 2 == 0 { *digit } else { digit * 2 % 10 + digit / 5 };
    is_issued && digits.iter().rev().enumerate().map(weigh).sum::<u32>().is_multiple_of(10)
}

/// The last group may be a word that follows the number, such as `EUR` or `BIC`.
fn is_iban(text: &str) -> bool {
    let holds = |text: &str| {
        let values = text[4..].chars().chain(text[..4].chars()).filter_map(|letter| letter.to_digit(36));
        text.len() >= 15 && values.fold(0, |rest, value| (rest * if value < 10 { 10 } else { 100 } + value) % 97) == 1
    };
    holds(text) || text.rsplit_once(' ').is_some_and(|(number, word)| digits(word).is_empty() && holds(number))
}

/// It has no checksum, but some numbers are never issued.
fn is_ssn(text: &str) -> bool {
    !text.starts_with("666") && text.split('-').all(|group| group.contains(|digit| digit != '0'))
}

fn is_cpf(text: &str) -> bool {
    let digits = digits(text);
    let holds = |place: usize| {
        let sum: u32 = digits[..place].iter().rev().zip(2..).map(|(digit, weight)| digit * weight).sum();
        sum * 10 % 11 % 10 == digits[place]
    };
    holds(9) && holds(10) && digits.iter().any(|digit| *digit != digits[0])
}

fn is_dni(text: &str) -> bool {
    let number = text[..8].replace('X', "0").replace('Y', "1").replace('Z', "2").parse::<usize>();
    number.is_ok_and(|number| text.as_bytes().last() == b"TRWAGMYFPDXBNJZSQVHLCKE".get(number % 23))
}

/// ISO 7064, MOD 11-2.
fn is_resident_id(text: &str) -> bool {
    text.chars().fold(0, |rest, letter| (rest * 2 + letter.to_digit(10).unwrap_or(10)) % 11) == 1
}
