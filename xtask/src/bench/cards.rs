//! Distinct Agent Cards of about 1.6 KB, the size of the median real one, with a few common skills and many rare ones.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

const SKILLS: usize = 2000;
const WORDS: usize = 20_000;
const GROUPS: usize = 50;
const SYLLABLES: [&str; 28] = [
    "an", "bel", "cor", "da", "en", "fi", "gra", "ho", "in", "jo", "ka", "lum", "me", "no", "or", "pra", "qui", "ri",
    "sol", "ta", "ul", "ve", "wis", "xa", "yo", "zen", "ter", "mon",
];
pub const MODES: [&str; 5] = ["text/plain", "application/json", "image/png", "audio/wav", "application/pdf"];

/// A card, with the facts that a search for it is checked against.
pub struct Card {
    pub group: String,
    pub id: String,
    pub name: String,
    pub skills: Vec<String>,
    pub streaming: bool,
    pub input_modes: Vec<&'static str>,
    pub json: Value,
}

impl Card {
    /// The same number always gives the same card.
    pub fn numbered(number: usize) -> Self {
        let random = &mut StdRng::seed_from_u64(number as u64);
        let name = format!("{} {} Agent", word(random), word(random));
        let id = format!("{}-{number}", name.to_lowercase().replace(' ', "-"));
        let mut skills: Vec<_> = (0..*[1, 2, 2, 2, 3, 4].choose(random).unwrap_or(&2)).map(|_| skill(random)).collect();
        skills.sort();
        skills.dedup();
        let input_modes: Vec<_> = MODES
            .into_iter()
            .zip([0.95, 0.4, 0.1, 0.03, 0.05])
            .filter(|(_, share)| random.random_bool(*share))
            .map(|(mode, _)| mode)
            .collect();
        let input_modes = if input_modes.is_empty() { vec![MODES[0]] } else { input_modes };
        let streaming = random.random_bool(0.5);
        let describe = |id: &String| {
            let tags: Vec<_> = (0..3).map(|_| word(random)).collect();
            json!({"id": id, "name": words(random, 2), "description": words(random, 15), "tags": tags, "examples": [words(random, 8), words(random, 8)]})
        };
        let described: Vec<_> = skills.iter().map(describe).collect();
        let json = json!({
            "name": name,
            "description": words(random, 22),
            "version": "1.0.0",
            "supportedInterfaces": [{"url": format!("https://{id}.agents.example/a2a"), "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}],
            "provider": {"organization": words(random, 2), "url": format!("https://{}.example", word(random))},
            "documentationUrl": format!("https://docs.agents.example/{id}"),
            "capabilities": {"streaming": streaming, "pushNotifications": random.random_bool(0.2)},
            "defaultInputModes": input_modes,
            "defaultOutputModes": ["text/plain", "application/json"],
            "skills": described,
        });
        Self { group: format!("team-{}", number % GROUPS), id, name, skills, streaming, input_modes, json }
    }

    /// The body that creates it through Apicurio's API.
    pub fn create_request(&self) -> Value {
        let content = json!({"contentType": "application/json", "content": self.json.to_string()});
        json!({"artifactId": self.id, "artifactType": "AGENT_CARD", "firstVersion": {"version": "1.0.0", "content": content}})
    }
}

pub fn skill(random: &mut StdRng) -> String {
    format!("{}-skill", spelled(skewed(random, SKILLS)))
}

pub fn word(random: &mut StdRng) -> String {
    spelled(skewed(random, WORDS))
}

fn words(random: &mut StdRng, count: usize) -> String {
    (0..count).map(|_| word(random)).collect::<Vec<_>>().join(" ")
}

/// Rank `n` comes up about `1/n` as often as the first, as words and skills do.
fn skewed(random: &mut StdRng, ranks: usize) -> usize {
    (ranks as f64).powf(random.random()) as usize
}

fn spelled(rank: usize) -> String {
    let base = SYLLABLES.len();
    let digits = [rank % base, (rank / base + rank * 7) % base, (rank / base / base + rank * 11) % base];
    digits.map(|digit| SYLLABLES[digit]).concat()
}
