//! `cardex search`.

use std::process::ExitCode;

use anyhow::Result;
use cardex_api::native::search::{Found, Hit};
use cardex_formats::ArtifactType;

use crate::client::{Connection, NATIVE};
use crate::output;

/// Finds entries by what they do, best first. Without words it lists the newest.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  cardex search \"convert dollars to euros\"\n  cardex search pdf --type MCP_SERVER --facet group"
)]
pub struct Search {
    /// A name, some words, or a whole request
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
    /// Has the tool with this name
    #[arg(long)]
    tool: Vec<String>,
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
    /// Is known to be up; --healthy=false asks for those that are down
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    healthy: Option<bool>,
    /// Has the signature of a trusted signer
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    signed: Option<bool>,
    /// Also counts all matches by type, group, skill, tool, tag, capability, inputMode or outputMode
    #[arg(long)]
    facet: Vec<String>,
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
        let flags = [("healthy", self.healthy), ("signed", self.signed)];
        query.extend(flags.into_iter().filter_map(|(name, flag)| Some((name, flag?.to_string()))));
        let lists = [
            ("skill", self.skill),
            ("tool", self.tool),
            ("tag", self.tag),
            ("facet", self.facet),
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
            output::table(
                ["ENTRY", "VERSION", "TYPE", "STATUS", "NAME", "MATCHED", "DESCRIPTION"],
                found.hits.iter().map(row),
            )?;
            for (facet, buckets) in &found.facets {
                let counts: Vec<_> = buckets
                    .iter()
                    .map(|bucket| format!("{} ({})", output::shortened(&bucket.value, 40), bucket.count))
                    .collect();
                output::line(format_args!("By {facet}: {}", counts.join(", ")))?;
            }
            if found.hits.len() < found.count {
                output::note(format_args!("{} of {}; --offset and --limit show more.", found.hits.len(), found.count));
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn row(hit: &Hit) -> [String; 7] {
    let text = |text: &Option<String>, length| output::shortened(text.as_deref().unwrap_or_default(), length);
    [
        hit.entry.clone(),
        hit.version.clone(),
        hit.artifact_type.to_string(),
        hit.marks().join(", "),
        text(&hit.name, 40),
        text(&hit.matched, 30),
        text(&hit.description, 80),
    ]
}
