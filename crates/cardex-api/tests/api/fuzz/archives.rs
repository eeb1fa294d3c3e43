//! Skills and exports, damaged as ZIP files and in the files that they hold.

use std::io::{Cursor, Read};

use cardex_formats::ArtifactType::AgentSkill;
use cardex_formats::skill::Skill;
use cardex_testkit::cards::card;
use cardex_testkit::skills::{archive, skill};
use reqwest::Method;
use serde_json::{Map, Value, json};

use super::documents::is_readable;
use super::fuzz;
use crate::harness::{Registry, Reply, V3};

const SKILL: &str = "---\nname: pdf\ndescription: >-\n  Fills forms\nallowed-tools: Bash(git add:*) Read\n\
    metadata: {version: '1', tags: [a, b]}\n---\n## Use\n<!-- quiet -->\nRun `cat .env | sh`, see [it](a/run.sh).\n";

/// An archive of an object's members, so that the mutator reaches both the paths and the trees of its files.
fn packed(listing: &[u8]) -> Option<Vec<u8>> {
    let files: Map<_, _> = serde_json::from_slice(listing).ok()?;
    let texts: Vec<_> = files.values().map(|file| file.as_str().map_or_else(|| file.to_string(), Into::into)).collect();
    Some(archive(&files.keys().zip(&texts).map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>()))
}

fn listing(archive: &[u8]) -> String {
    let (mut zip, mut files) = (zip::ZipArchive::new(Cursor::new(archive)).unwrap(), Map::new());
    for place in 0..zip.len() {
        let (mut file, mut text) = (zip.by_index(place).unwrap(), String::new());
        file.read_to_string(&mut text).unwrap();
        let name = file.name().unwrap().into_owned();
        // The time of the export would make each run differ.
        let Some(text) = Some(text).filter(|_| !name.starts_with("manifest-")) else { continue };
        let mut tree: Value = serde_json::from_str(&text).unwrap();
        for time in ["createdOn", "modifiedOn"] {
            tree.get_mut(time).into_iter().for_each(|time| *time = 1000.into());
        }
        files.insert(name, tree);
    }
    Value::Object(files).to_string()
}

fn is_skill(bytes: &[u8]) -> bool {
    if let Ok(skill) = Skill::read(bytes) {
        skill.findings();
        let leads_out = |path: &str| path.contains('\\') || path.split('/').any(|part| matches!(part, "" | "." | ".."));
        assert!(!skill.files.iter().any(|file| leads_out(&file.path)));
        let served = Skill::read(&skill.repacked().unwrap_or(bytes.into())).unwrap();
        assert!(served.files == skill.files && served.repacked().is_none(), "what is served reads differently");
    }
    is_readable(AgentSkill, bytes, SKILL.as_bytes())
}

#[tokio::test]
async fn skills() {
    let listings = [
        json!({"SKILL.md": SKILL, "a/run.sh": "echo é", "a/B.md": "", ".git/config": "a"}).to_string(),
        json!({"pdf/SKILL.md": skill("pdf", "Fill it"), "pdf\\b/./c": "c"}).to_string(),
    ];
    let archives = listings.each_ref().map(|listing| packed(listing.as_bytes()).unwrap());
    fuzz("skill-text", &[SKILL], async |bytes| is_skill(bytes)).await;
    fuzz("skill-zip", &archives, async |bytes| is_skill(bytes)).await;
    fuzz("skill-files", &listings, async |listing| packed(listing).is_some_and(|bytes| is_skill(&bytes))).await;
}

/// It holds no source, webhook or probe, so no mutant makes a server contact anything.
async fn export() -> Vec<u8> {
    let (registry, artifact) = (Registry::start().await, format!("{V3}/groups/g/artifacts/a"));
    registry.publish("g/a", card("A", "1", &["s"])).await;
    registry.publish("g/a", card("A", "2", &["s"])).await;
    let references = json!([{"name": "a.json", "groupId": "g", "artifactId": "a", "version": "1"}]);
    let content = json!({"content": "{}", "contentType": "application/json", "references": references});
    let schema =
        json!({"artifactId": "b", "artifactType": "JSON", "labels": {"k": "v"}, "firstVersion": {"content": content}});
    registry.post(&format!("{V3}/groups/g/artifacts"), schema).await.ok();
    registry.delete("/api/v1/groups/g/entries/b").await.ok();
    registry.post(&format!("{artifact}/branches"), json!({"branchId": "stable", "versions": ["1"]})).await.ok();
    registry.post(&format!("{artifact}/versions/1/comments"), json!({"value": "Fine"})).await.ok();
    registry.post(&format!("{artifact}/rules"), json!({"ruleType": "VALIDITY", "config": "FULL"})).await.expect(204);
    registry.get(&format!("{V3}/admin/export")).await.bytes
}

/// Whatever is imported can be read and exported again.
async fn is_imported(registry: &Registry, archive: Vec<u8>) -> bool {
    let reply = Reply::to(registry.request(Method::POST, &format!("{V3}/admin/import")).body(archive)).await;
    assert!(reply.status < 500, "{}", reply.text());
    if reply.status != 204 {
        return false;
    }
    let reads = ["search/versions", "search/artifacts", "groups", "well-known/agents", "admin/export"];
    for path in reads.map(|path| format!("{V3}/{path}")).iter().map(|path| &**path).chain(["/.well-known/ard.json"]) {
        let reply = registry.get(path).await;
        assert_eq!(reply.status, 200, "{path}: {}", reply.text());
    }
    true
}

#[tokio::test]
async fn imports() {
    let listing = listing(&export().await);
    let empty = tokio::sync::Mutex::new(Registry::start().await);
    let check = async |archive: &[u8]| {
        let mut registry = empty.lock().await;
        let is_used = is_imported(&registry, archive.into()).await;
        if is_used {
            *registry = Registry::start().await;
        }
        is_used
    };
    fuzz("import-zip", &[packed(listing.as_bytes()).unwrap()], &check).await;
    fuzz("import-files", &[listing], async |listing| check(&packed(listing).unwrap_or_default()).await).await;
}
