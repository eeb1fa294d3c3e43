//! The commands of a page, with those of `setup.md` in their places.

use regex::Regex;

const SETUP: &str = include_str!("setup.md");

pub struct Page {
    /// Its path from the top of the checkout.
    pub name: String,
    pub steps: Vec<Step>,
    /// Its first YAML block.
    pub yaml: String,
}

pub struct Step {
    pub line: String,
    /// The lines of output that the page shows after it.
    pub shown: Vec<String>,
    pub is_setup: bool,
}

impl Page {
    pub fn read(name: &str) -> Self {
        let text = std::fs::read_to_string(super::root().join(name)).unwrap();
        let mut steps = steps_in(&text, false);
        for section in SETUP.split("\n## ").skip(1) {
            let heading = section.lines().next().unwrap();
            let (pages, start) = heading.split_once(": ").unwrap_or((heading, ""));
            if pages.split(", ").any(|page| page == name) {
                let place = steps.iter().position(|step| !step.is_setup && step.line.starts_with(start));
                let place = place.unwrap_or_else(|| panic!("{name} has no line for the setup '{heading}'"));
                steps.splice(place..place, steps_in(section, true));
            }
        }
        let yaml = blocks(&text).into_iter().find(|(language, _)| *language == "yaml").unwrap_or_default().1.into();
        Self { name: name.into(), steps, yaml }
    }
}

/// The language and the text of each.
fn blocks(text: &str) -> Vec<(&str, &str)> {
    let fenced = Regex::new(r"(?s)```(\w*)\n(.*?)```").unwrap();
    fenced.captures_iter(text).map(|block| block.extract().1.into()).collect()
}

/// Each line of a shell block is a command. In a `console` block those after `$ ` are, and the others are output.
fn steps_in(text: &str, is_setup: bool) -> Vec<Step> {
    let mut steps = Vec::<Step>::new();
    for (language, block) in blocks(text) {
        let prompt = match language {
            "sh" | "bash" | "shell" => "",
            "console" => "$ ",
            _ => continue,
        };
        for line in block.replace("\\\n", "").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            match line.split(" # ").next().unwrap().trim().strip_prefix(prompt) {
                Some(line) => steps.push(Step { line: line.into(), shown: Vec::new(), is_setup }),
                None => steps.last_mut().unwrap().shown.push(line.into()),
            }
        }
    }
    steps
}
