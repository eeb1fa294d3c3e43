//! An Agent Skill: a ZIP archive with `SKILL.md` at its root.

mod archive;
mod compare;
mod front_matter;
pub(crate) mod scan;

use serde_json::Value;

pub use self::archive::{File, MAX_FILES, MAX_UNPACKED_BYTES, is_litter, is_main_file, pack};
pub use self::front_matter::is_skill_name;
pub use self::scan::{Finding, FindingClass, Severity};
use crate::format::Format;
use crate::manifest::index::{Keys, links};
use crate::manifest::lenient::Lenient;
use crate::{Analysis, Comparison, Description, Document, KeyKind, Part, Unreadable, manifest, syntax};

pub const MAIN_FILE: &str = "SKILL.md";
pub const MEDIA_TYPE: &str = "application/zip";
/// How much of the instructions is searched, beside their headings. It is held in memory for every version.
const SEARCHED_BYTES: usize = 2048;

/// A skill, unpacked in memory.
#[derive(Clone, Debug)]
pub struct Skill {
    /// In order of path.
    pub files: Vec<File>,
    /// An object whose `name` and `description` are not blank.
    pub front_matter: Value,
    /// The Markdown after the front matter.
    pub instructions: String,
    /// Whether clients can be given the bytes that this was read from.
    servable: bool,
}

impl Skill {
    /// Reads an archive, with or without a wrapping folder, or a lone `SKILL.md`.
    pub fn read(bytes: &[u8]) -> Result<Self, Unreadable> {
        let (files, servable) = archive::unpack(bytes)?;
        let main = files.iter().find(|file| file.path == MAIN_FILE);
        let main = main.ok_or_else(|| Unreadable::syntax("the archive has no SKILL.md at its root"))?;
        let (front_matter, instructions) = front_matter::read(&main.bytes)?;
        Ok(Self { files, front_matter, instructions, servable })
    }

    pub fn name(&self) -> &str {
        self.front_matter["name"].as_str().unwrap_or_default()
    }

    /// Secrets, and hidden or injected instructions. The gravest come first.
    pub fn findings(&self) -> Vec<Finding> {
        scan::scan(&self.files)
    }

    /// The archive to store in place of the bytes that were read, if clients could not use those.
    pub fn repacked(&self) -> Option<Vec<u8>> {
        (!self.servable).then(|| pack(&self.files))
    }

    /// The specification separates them by spaces; people also write commas and lists.
    fn allowed_tools(&self) -> impl Iterator<Item = &str> {
        self.front_matter["allowed-tools"].strings().flat_map(|text| {
            let mut depth = 0_usize;
            let tools = text.split(move |letter| {
                depth = (depth + usize::from(letter == '(')).saturating_sub(usize::from(letter == ')'));
                depth == 0 && matches!(letter, ' ' | ',' | '\n')
            });
            tools.filter(|tool| !tool.is_empty())
        })
    }

    /// The opening of the instructions, and the headings after that.
    fn outline(&self) -> Part<'_> {
        let (opening, rest) = self.instructions.split_at(self.instructions.floor_char_boundary(SEARCHED_BYTES));
        let headings = rest.lines().filter_map(|line| line.strip_prefix("## ")).filter(|heading| heading.len() <= 100);
        Part { id: MAIN_FILE, description: opening.trim(), tags: headings.take(32).collect(), ..Part::default() }
    }

    fn describe(&self) -> Description {
        let (front, metadata) = (&self.front_matter, &self.front_matter["metadata"]);
        let tags = metadata["tags"].strings().chain(front["tags"].strings()).flat_map(|tags| tags.split(','));
        Description {
            name: Some(self.name().into()),
            text: front["description"].filled().map(|text| text.trim().into()),
            version: metadata["version"].label().or_else(|| front["version"].label()),
            keys: Keys::new()
                .with(KeyKind::License, front["license"].filled())
                .with(KeyKind::Compatibility, front["compatibility"].filled())
                .with(KeyKind::Tag, tags.map(str::trim).filter(|tag| !tag.is_empty()))
                .finish(),
            parts: [self.outline()].into_iter().collect(),
            links: links(front),
            ..Description::default()
        }
    }
}

pub(crate) struct AgentSkill;

impl Format for AgentSkill {
    fn detects(&self, document: &Document) -> bool {
        // Prompts have front matter too, and a YAML file may open and close with `---`.
        let may_be_markdown = !["prompt", "yaml"].iter().any(|other| document.media_type.contains(other));
        archive::is_archive(document.bytes)
            || (may_be_markdown && syntax::text(document.bytes).is_ok_and(|text| front_matter::is_of_skill(&text)))
    }

    fn analyze(&self, document: &Document) -> Result<Analysis, Unreadable> {
        let skill = Skill::read(document.bytes)?;
        Ok(Analysis {
            description: skill.describe(),
            problems: front_matter::problems(&skill),
            canonical: Some(pack(&skill.files)),
            ..Analysis::default()
        })
    }

    fn compare(&self, older: &Document, newer: &Document) -> Option<Result<Comparison, Unreadable>> {
        Some(manifest::compare(Skill::read(older.bytes), Skill::read(newer.bytes), compare::skills))
    }
}
