//! The files, agents and hosts that the manual speaks of, all on loopback.

use std::cell::LazyCell;

use cardex_testkit::postgres::Database;
use cardex_testkit::receiver::Site;
use cardex_testkit::skills::{server, skill};
use cardex_testkit::workers::{Answer, Sent, Workers};
use regex::{Captures, Regex};
use serde_json::json;

use super::root;
use crate::harness::Desk;

const EXAMPLE_AGENTS: &str = "http://127.0.0.1:9100";

pub struct Scene {
    pub desk: Desk,
    /// Stands for every host that is no registry.
    site: Site,
    other_registry: LazyCell<Desk>,
    /// The proxy of every program, so that what is meant for a real host all the same ends here.
    dead_end: Site,
}

impl Scene {
    pub fn new() -> Self {
        let (desk, site, workers) = (Desk::new(), Site::start(), Workers::start(answer));
        let translator = workers.card("translator", "translate", true);
        let agents = translator["supportedInterfaces"][0]["url"].as_str().unwrap().replace("/translator", "");
        for file in walkdir::WalkDir::new(root().join("examples")).into_iter().map(Result::unwrap) {
            if let Ok(text) = std::fs::read_to_string(file.path()) {
                let name = file.path().strip_prefix(root()).unwrap().to_str().unwrap();
                desk.write(name, text.replace(EXAMPLE_AGENTS, &agents));
            }
        }
        desk.write("card.json", translator.to_string());
        desk.write("server.json", server("com.example/weather", "1.0.0", &["forecast"]).to_string());
        desk.write("skills/pdf/SKILL.md", skill("pdf", "Read the file."));
        desk.write("admin.key", "an-admin-key\n");
        desk.write(".curlrc", "silent\nshow-error\nfail\n");
        site.serve("/.well-known/agent-card.json", &translator);
        Self { desk, site, other_registry: LazyCell::new(other_registry), dead_end: Site::start() }
    }

    /// Lines with each address and absolute path replaced by its stand-in. `None` if they need a missing PostgreSQL.
    pub fn script(&self, lines: &str) -> Option<String> {
        let database = if lines.contains("postgres://") { Database::create()?.url() } else { String::new() };
        let url_of = |desk: &Desk| desk.server.as_ref().map(|server| server.url.clone()).unwrap_or_default();
        let addresses = Regex::new(r#"postgres://[^\s'"]+|https?://([^/\s'"]+)"#).unwrap();
        let lines = addresses.replace_all(lines, |address: &Captures| match address.get(1).map(|host| host.as_str()) {
            None => database.clone(),
            Some("127.0.0.1:8080" | "registry.example.com") => url_of(&self.desk),
            Some("apicurio.example:8080" | "partner.example") => url_of(&self.other_registry),
            Some(_) => self.site.url.clone(),
        });
        let proxy = &self.dead_end.url;
        Some(format!(
            "unset http_proxy https_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY CURL_HOME
            export HOME=\"$PWD\" all_proxy={proxy} no_proxy=127.0.0.1
            export CARDEX_OUTBOUND_PROXY={proxy} CARDEX_OUTBOUND_NO_PROXY=127.0.0.1
            {}",
            lines.replace(" /srv/", " srv/")
        ))
    }

    pub fn strays(&self) -> Vec<String> {
        self.dead_end.visits().into_iter().map(|visit| visit.path).collect()
    }
}

fn other_registry() -> Desk {
    let desk = Desk::with_server();
    desk.run(&["publish", root().join("examples/cards").to_str().unwrap(), "--group", "theirs"]).ok();
    desk
}

/// The translator of the manual, and the agents of `examples/customer-support`.
fn answer(sent: &Sent) -> Answer {
    match sent.agent.as_str() {
        "translator" if sent.text.starts_with("Translate") => Answer::State("INPUT_REQUIRED", "Into which language?"),
        "translator" => Answer::Text("Guten Morgen".into()),
        "sentiment-agent" => Answer::Data(json!({"sentiment": "neutral", "urgency": "low"})),
        "issue-analyzer" => Answer::Data(json!({"priority": "P3", "issue_type": "other"})),
        "response-generator" => Answer::Data(json!({"response": "We are sorry"})),
        _ => Answer::Data(json!({"translated": "Lo sentimos"})),
    }
}
