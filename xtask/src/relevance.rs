//! Publishes each labelled set to a real server, and scores the answers of `/api/v1/search`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cardex_testkit::process::{Server, clean_command};
use reqwest::blocking::{Client, RequestBuilder};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::tools;

const DEPTH: usize = 5;

#[derive(clap::Args)]
pub struct Relevance {
    /// A folder of sets, each a folder with items.jsonl and queries.jsonl
    #[arg(default_value = "../shared/corpus/relevance")]
    sets: PathBuf,
    /// The binary to ask; by default a release build of this checkout
    #[arg(long)]
    binary: Option<PathBuf>,
    /// The values of search.model to compare
    #[arg(long = "model", default_values = ["off", "Xenova/all-MiniLM-L6-v2"])]
    models: Vec<String>,
}

#[derive(Deserialize)]
struct Item {
    id: String,
    name: String,
    description: Option<String>,
    tools: Option<Vec<Value>>,
}

#[derive(Deserialize)]
struct Query {
    query: String,
    relevant: Vec<String>,
}

impl Relevance {
    pub fn run(self) -> Result<()> {
        let sets = tools::folders_with(&self.sets, "queries.jsonl").unwrap_or_default();
        ensure!(!sets.is_empty(), "no folder in {} holds queries.jsonl", self.sets.display());
        let binary = self.binary.map_or_else(tools::release_binary, Ok)?;
        println!("| Set | Queries | Model | nDCG@5 | Recall@1 | Recall@5 |\n|---|---|---|---|---|---|");
        for set in &sets {
            let (items, queries) = (lines(&set.join("items.jsonl"))?, lines(&set.join("queries.jsonl"))?);
            for model in &self.models {
                let [gain, first, five] = measure(&binary, model, &items, &queries)?;
                let name = set.file_name().unwrap_or_default().display();
                println!("| {name} | {} | {model} | {gain:.3} | {first:.3} | {five:.3} |", queries.len());
            }
        }
        Ok(())
    }
}

/// The means of [`scores`].
fn measure(binary: &Path, model: &str, items: &[Item], queries: &[Query]) -> Result<[f64; 3]> {
    let (folder, client) = (tempfile::tempdir()?, Client::builder().no_proxy().build()?);
    let mut command = clean_command(binary);
    let server = Server::start(command.args(["serve", "--data"]).arg(folder.path()).env("CARDEX_SEARCH_MODEL", model))?;
    let api = format!("{}/api/v1", server.url);
    for item in items {
        let (artifact_type, document) = item.document();
        let request =
            client.post(format!("{api}/groups/set/entries")).query(&[("id", &*item.id), ("type", artifact_type)]);
        answer(request.json(&document))?;
    }
    loop {
        let status = answer(client.get(format!("{api}/search/status")))?;
        ensure!(status["state"] != "failed", "{}", status["problem"]);
        if status["state"] == "off" || status["embedded"] == items.len() {
            break;
        }
        std::thread::sleep(Duration::from_millis(200));
    }
    let mut means = [0.0; 3];
    for Query { query, relevant } in queries {
        let found = answer(client.get(format!("{api}/search?limit={DEPTH}")).query(&[("q", query)]))?;
        let hits = found["hits"].as_array().context("no hits")?;
        let right: Vec<_> = hits.iter().map(|hit| relevant.iter().any(|id| hit["artifactId"] == *id)).collect();
        means
            .iter_mut()
            .zip(scores(&right, relevant.len()))
            .for_each(|(mean, score)| *mean += score / queries.len() as f64);
    }
    Ok(means)
}

/// nDCG@5, recall@1 and recall@5, from which hits are right and how many could be.
fn scores(right: &[bool], relevant: usize) -> [f64; 3] {
    let places = || (0..right.len()).filter(|place| right[*place]);
    let gain = |place: usize| 1.0 / (place as f64 + 2.0).log2();
    let recall = |depth| places().filter(|place| *place < depth).count() as f64 / relevant as f64;
    [places().map(gain).sum::<f64>() / (0..relevant.min(DEPTH)).map(gain).sum::<f64>(), recall(1), recall(DEPTH)]
}

impl Item {
    /// An item with tools is an MCP server, and any other an agent.
    fn document(&self) -> (&'static str, Value) {
        let mut document = json!({"name": self.name, "description": self.description, "version": "1.0.0"});
        let Some(tools) = &self.tools else { return ("AGENT_CARD", document) };
        document["tools"] = tools.clone().into();
        ("MCP_SERVER", document)
    }
}

fn answer(request: RequestBuilder) -> Result<Value> {
    let response = request.send()?;
    ensure!(response.status().is_success(), "{}: {}", response.status(), response.text()?);
    Ok(response.json()?)
}

fn lines<T: DeserializeOwned>(file: &Path) -> Result<Vec<T>> {
    let read = || {
        Ok::<_, anyhow::Error>(
            std::fs::read_to_string(file)?.lines().map(serde_json::from_str).collect::<Result<_, _>>()?,
        )
    };
    read().with_context(|| format!("cannot read {}", file.display()))
}
