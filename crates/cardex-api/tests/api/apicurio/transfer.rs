//! Export and import.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use cardex_testkit::cards::card;
use rand::{RngExt, SeedableRng};
use reqwest::Method;
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use super::{A, content};
use crate::harness::{Registry, Reply, V3, each};

type Entries = BTreeMap<String, Vec<u8>>;

fn pack(entries: &Entries) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// All but the manifest, which has the time in it.
fn unpack(bytes: &[u8]) -> Entries {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let entry = |place| {
        let (mut file, mut bytes) = (zip.by_index(place).unwrap(), Vec::new());
        file.read_to_end(&mut bytes).unwrap();
        (file.name().unwrap().into_owned(), bytes)
    };
    let count = zip::ZipArchive::new(Cursor::new(bytes)).unwrap().len();
    (0..count).map(entry).filter(|(name, _)| !name.starts_with("manifest-")).collect()
}

fn summary(reply: &Reply) -> Value {
    serde_json::from_str(reply.header("x-cardex-summary")).unwrap_or_else(|_| panic!("{}", reply.text()))
}

impl Registry {
    async fn export(&self, query: &str) -> Reply {
        self.get(&format!("{V3}/admin/export?{query}")).await
    }

    async fn import(&self, archive: Vec<u8>, query: &str, preserve: bool) -> Reply {
        let request = self.request(Method::POST, &format!("{V3}/admin/import?{query}")).body(archive);
        let headers = ["x-registry-preserve-globalid", "x-registry-preserve-contentid"];
        Reply::to(headers.iter().fold(request, |request, name| request.header(*name, preserve.to_string()))).await
    }

    async fn count(&self, what: &str) -> Value {
        self.get(&format!("{V3}/search/{what}")).await.ok()["count"].take()
    }
}

/// A registry with something of every kind.
async fn filled() -> Registry {
    let registry = Registry::start().await;
    registry
        .post(&format!("{V3}/groups"), json!({"groupId": "g", "description": "Ours", "labels": {"k": "v"}}))
        .await
        .ok();
    let metadata = json!({"name": "A", "labels": {"apicurio.agent.visibility": "private"}});
    registry.create("g/a", "", &card("A", "1", &["s"]), metadata).await.ok();
    registry.add_version(&card("A", "2", &["s"]), json!({"isDraft": true})).await.ok();
    registry.add_version(&card("A", "1", &["s"]), json!({"isDraft": true})).await.ok();
    registry.add_version(&card("A", "4", &["s"]), json!({"branches": ["stable"], "name": "Four"})).await.ok();
    registry.set_state("2", "DEPRECATED").await.expect(204);
    registry.post(&format!("{A}/versions/1/comments"), json!({"value": "Fine"})).await.ok();
    registry.refer("default/city@1", &[]).await.ok();
    registry.refer("h/person@1", &[("city.json", "default/city@1")]).await.ok();
    registry
        .post(&format!("{V3}/groups/a%2Fb/artifacts"), json!({"artifactId": "../empty", "artifactType": "AVRO"}))
        .await
        .ok();
    registry.post("/api/v1/groups/g/entries", card("Gone", "1", &["s"])).await.ok();
    registry.delete("/api/v1/groups/g/entries/gone").await.ok();
    registry.post("/api/v1/groups/g/entries?id=own&type=ENDPOINT", json!({"url": "https://api.example"})).await.ok();
    for place in [&format!("{V3}/admin"), &format!("{V3}/groups/g"), A] {
        registry
            .post(&format!("{place}/rules"), json!({"ruleType": "VALIDITY", "config": "SYNTAX_ONLY"}))
            .await
            .expect(204);
    }
    registry
}

#[tokio::test]
async fn everything_survives_a_round_trip() {
    let (old, new) = (filled().await, Registry::start().await);
    let archive = old.export("").await.bytes;
    let imported = new.import(archive.clone(), "", true).await;
    assert_eq!(
        (imported.status, summary(&imported)),
        (204, json!({"groups": 3, "artifacts": 6, "versions": 8, "leftOut": {}}))
    );
    assert_eq!(unpack(&new.export("").await.bytes), unpack(&archive));
    let reads = [
        "/versions",
        "/branches",
        "/branches/latest/versions",
        "/versions/1/comments",
        "/versions/3/content",
        "/rules",
    ];
    let others =
        ["/groups/g/artifacts/gone", "/search/artifacts", "/groups", "/ids/contentIds/1", "/well-known/agents"];
    for path in reads.map(|rest| format!("{A}{rest}")).into_iter().chain(others.map(|rest| format!("{V3}{rest}"))) {
        assert_eq!(new.get(&path).await.ok(), old.get(&path).await.ok(), "{path}");
    }
    // The origin came along, or this would be refused, and the counters go on from where they were.
    assert_eq!(new.post("/api/v1/groups/g/entries", card("Gone", "2", &["s"])).await.ok()["outcome"], "updated");
    assert_eq!(new.get(&format!("{V3}/groups/g/artifacts/gone/versions/2")).await.ok()["globalId"], 9);
}

#[tokio::test]
async fn any_history_survives_a_round_trip() {
    for seed in 0..3 {
        let (old, new) = (Registry::with(json!({"catalog": {"erase_versions": true}})).await, Registry::start().await);
        let mut random = rand::rngs::StdRng::seed_from_u64(seed);
        old.create("g/a", "", &card("A", "0", &["s"]), json!({})).await.ok();
        for _ in 0..30 {
            let (version, flag) = (random.random_range(1..8).to_string(), random.random_bool(0.4));
            match random.random_range(0..6) {
                0 => old.set_state(&version, if flag { "DISABLED" } else { "ENABLED" }).await,
                1 => old.delete(&format!("{A}/versions/{version}")).await,
                2 => old.post(&format!("{A}/versions/{version}/comments"), json!({"value": version})).await,
                3 => old.post(&format!("{A}/branches/b/versions"), json!({"version": version})).await,
                _ => {
                    let mut sent = content(&card("A", &version, &["s"]));
                    sent["contentType"] = if random.random() { "application/json" } else { "text/plain" }.into();
                    let branches = if random.random() { vec!["b"] } else { vec![] };
                    old.post(&format!("{A}/versions"), json!({"content": sent, "isDraft": flag, "branches": branches}))
                        .await
                }
            };
        }
        let archive = old.export("").await.bytes;
        new.import(archive.clone(), "", true).await.expect(204);
        assert_eq!(unpack(&new.export("").await.bytes), unpack(&archive), "seed {seed}");
    }
}

#[tokio::test]
async fn an_export_for_apicurio_says_what_it_left_out() {
    let registry = filled().await;
    let export = registry.export("forApicurio=true").await;
    assert_eq!(summary(&export)["leftOut"], json!({"ENDPOINT artifacts": 1, "retired artifacts": 1}));
    assert!(unpack(&export.bytes).keys().all(|name| !name.contains("cardex") && !name.contains("/gone/")));
    let of_group = unpack(&registry.export("groupId=h").await.bytes);
    assert!(
        of_group.keys().all(|name| name.starts_with("groups/h") || name.starts_with("content/")),
        "{:?}",
        of_group.keys()
    );
    registry.export("groupId=absent").await.exception(404, "GroupNotFound");
}

#[tokio::test]
async fn a_download_link_works_once() {
    let registry = filled().await;
    let link = registry.export("forBrowser=true").await.ok();
    let href = link["href"].as_str().unwrap();
    assert_eq!(
        unpack(&registry.get(&format!("{href}/backup.zip")).await.bytes),
        unpack(&registry.export("").await.bytes)
    );
    registry.get(href).await.refused(404, "works once");
}

#[tokio::test]
async fn an_import_overwrites_nothing() {
    let (archive, registry) = (filled().await.export("").await.bytes, Registry::start().await);
    registry.refer("g/mine@1", &[]).await.ok();
    registry.import(archive.clone(), "", true).await.refused(409, "not empty");
    registry.import(archive.clone(), "requireEmptyRegistry=false", true).await.refused(409, "global id 1 is in use");
    assert_eq!(registry.count("artifacts").await, 1);
    let merged = registry.import(archive.clone(), "requireEmptyRegistry=false", false).await;
    assert_eq!(summary(&merged)["leftOut"], json!({"settings of groups that exist": 1}));
    assert_eq!(registry.get(&format!("{V3}/ids/globalIds/1")).await.ok()["title"], "g/mine@1");
    assert_eq!(registry.get(&format!("{V3}/ids/contentIds/2")).await.ok()["name"], "A");
    registry.import(archive, "requireEmptyRegistry=false", false).await.exception(409, "ArtifactAlreadyExists");
}

#[tokio::test]
async fn one_bad_entry_refuses_the_whole_archive() {
    let (sound, registry) = (unpack(&filled().await.export("").await.bytes), Registry::start().await);
    let version = "groups/h/artifacts/person/versions/1.ArtifactVersion.json";
    let edited = |field: &str, value: Value| {
        let mut entity: Value = serde_json::from_slice(&sound[version]).unwrap();
        entity[field] = value;
        entity.to_string().into_bytes()
    };
    let faults = [
        (version, edited("contentId", json!(99)), 400, "content 99 is missing"),
        (version, edited("globalId", json!(1)), 400, "global id 1 twice"),
        (version, edited("globalId", json!(i64::MAX)), 400, "out of range"),
        (version, edited("createdOn", json!(1_800_000_000_000_000_i64)), 400, "time 1800000000000000 is out of range"),
        ("cardex/records-9.json", br#"[{"mediaType": [1, "a\nb"]}]"#.into(), 400, "the content type takes"),
        (version, edited("artifactId", json!("nobody")), 400, "h/nobody, which is missing"),
        (version, edited("version", json!("a b")), 400, version),
        (version, b"[".repeat(100_000), 400, "nests deeper"),
        ("../../outside.txt", Vec::new(), 400, "leaves the archive"),
        ("/absolute.txt", Vec::new(), 400, "leaves the archive"),
    ];
    for (name, bytes, status, cause) in faults {
        let entries = sound.clone().into_iter().chain([(name.to_owned(), bytes)]).collect();
        registry.import(pack(&entries), "", true).await.refused(status, cause);
    }
    registry.import(b"not a ZIP".into(), "", true).await.refused(400, "ZIP");
    registry.import(pack(&[("notes.txt".into(), Vec::new())].into()), "", true).await.refused(400, "holds nothing");
    assert_eq!((registry.count("artifacts").await, registry.count("groups").await), (json!(0), json!(0)));
}

#[tokio::test]
async fn a_bomb_is_refused_on_its_stated_size_and_a_lie_is_caught() {
    let registry = Registry::start().await;
    let stating = |entries: usize, size: u32| {
        let mut archive =
            pack(&(0..entries).map(|number| (format!("g{number}.Group.json"), vec![b' '; 5000])).collect());
        let headers: Vec<_> = (0..archive.len()).filter(|at| archive[*at..].starts_with(b"PK\x01\x02")).collect();
        headers.into_iter().for_each(|at| archive[at + 24..at + 28].copy_from_slice(&size.to_le_bytes()));
        archive
    };
    registry.import(stating(1, 1 << 30), "", true).await.refused(413, "50 MiB");
    registry.import(stating(10, 40 << 20), "", true).await.refused(413, "100 times");
    registry.import(stating(1, 10), "", true).await.refused(400, "size");
}

#[tokio::test]
async fn the_old_layout_makes_artifacts_of_its_versions() {
    let version = |order: u32, name: &str| {
        json!({"globalId": 10 - order, "groupId": null, "artifactId": "a", "version": name, "versionId": order, "artifactType": "AVRO",
            "state": "ENABLED", "name": name, "createdBy": "ci", "createdOn": order, "labels": ["x"], "properties": {"k": name}, "contentId": 4})
    };
    let entries = [
        ("a.ArtifactVersion.json", version(2, "new")),
        ("b.ArtifactVersion.json", version(1, "old")),
        ("c.Content.data", json!("string")),
        ("c.Content.json", json!({"contentId": 4, "artifactType": null, "serializedReferences": null})),
        ("d.ContractRule.json", json!({})),
    ];
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&pack(&entries.map(|(name, json)| (name.into(), json.to_string().into())).into())).unwrap();
    let registry = Registry::start().await;
    let request = registry.request(Method::POST, &format!("{V3}/admin/import")).header("content-encoding", "gzip");
    assert_eq!(
        summary(&Reply::to(request.body(gzip.finish().unwrap())).await)["leftOut"],
        json!({"data contract rules": 1})
    );

    let place = format!("{V3}/groups/default/artifacts/a");
    let artifact = registry.get(&place).await.ok();
    assert_eq!(
        [&artifact["name"], &artifact["owner"], &artifact["labels"]],
        [&json!("new"), &json!("ci"), &json!({"k": "new", "x": ""})]
    );
    assert_eq!(
        each(&registry.get(&format!("{place}/branches/latest/versions")).await.ok()["versions"], "version"),
        ["new", "old"]
    );
    assert_eq!(registry.get(&format!("{V3}/ids/globalIds/9")).await.header("content-type"), "application/json");
}

#[tokio::test]
async fn a_merge_changes_nobodys_access() {
    let switch = format!("{V3}/admin/config/properties/apicurio.auth.anonymous-read-access.enabled");
    let (source, empty, in_use) = (Registry::start().await, Registry::start().await, Registry::start().await);
    source.put(&switch, json!({"value": "true"})).await.expect(204);
    in_use.post(&format!("{V3}/groups"), json!({"groupId": "ours"})).await.ok();
    let archive = source.export("").await.bytes;
    for (target, value) in [(empty, "true"), (in_use, "false")] {
        target.import(archive.clone(), "requireEmptyRegistry=false", false).await.expect(204);
        assert_eq!(target.get(&switch).await.ok()["value"], value);
    }
}
