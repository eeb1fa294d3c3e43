//! `cardex search`.

use std::process::ExitCode;

use anyhow::Result;
use cardex_api::native::search::{Found, Hit};
use cardex_formats::ArtifactType;

use crate::client::{Connection, NATIVE};
use crate::output;

/// Finds entries by words and filters. With neither, it lists the newest.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex search currency --capability streaming")]
pub struct Search {
    /// Words to find in names, descriptions, skills and tags
    words: Vec<String>,
    /// Only this group
    #[arg(long, short)]
    group: Option<String>,
    /// Only this type, such as AGENT_CARD
    #[arg(long = "type", value_name = "TYPE")]
    artifact_type: Option<ArtifactType>,
    /// Has the skill with this id
    #[arg(long)]
    skill: Vec<String>,
    /// Has a skill with this tag
    #[arg(long)]
    tag: Vec<String>,
    /// Has this capability; streaming:false asks for one that lacks it
    #[arg(long)]
    capability: Vec<String>,
    /// Takes this media type, or a major type such as image
    #[arg(long, value_name = "MODE")]
    input_mode: Vec<String>,
    /// Gives this media type
    #[arg(long, value_name = "MODE")]
    output_mode: Vec<String>,
    /// How many to show
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=500))]
    limit: u32,
    /// How many to skip
    #[arg(long, default_value_t = 0)]
    offset: u32,
    #[command(flatten)]
    connection: Connection,
}

impl Search {
    pub fn run(self) -> Result<ExitCode> {
        let mut query =
            vec![("q", self.words.join(" ")), ("limit", self.limit.to_string()), ("offset", self.offset.to_string())];
        query.extend(self.group.map(|group| ("group", group)));
        query.extend(self.artifact_type.map(|artifact_type| ("type", artifact_type.to_string())));
        let lists = [
            ("skill", self.skill),
            ("tag", self.tag),
            ("capability", self.capability),
            ("inputMode", self.input_mode),
            ("outputMode", self.output_mode),
        ];
        query.extend(lists.into_iter().flat_map(|(name, values)| values.into_iter().map(move |value| (name, value))));

        let client = self.connection.client()?;
        let found: Found = client.json(client.get(&format!("{NATIVE}/search")).query(&query))?;
        if self.connection.json {
            output::json(&found)?;
        } else if found.count == 0 {
            output::note("Nothing matches.");
        } else {
            output::table(["ENTRY", "VERSION", "TYPE", "NAME", "DESCRIPTION"], found.hits.iter().map(row))?;
            if found.hits.len() < found.count {
                output::note(format_args!("{} of {}; --offset and --limit show more.", found.hits.len(), found.count));
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn row(hit: &Hit) -> [String; 5] {
    let text = |text: &Option<String>, length| output::shortened(text.as_deref().unwrap_or_default(), length);
    [
        hit.entry.clone(),
        hit.version.clone(),
        hit.artifact_type.to_string(),
        text(&hit.name, 40),
        text(&hit.description, 80),
    ]
}
