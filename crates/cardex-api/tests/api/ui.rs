//! The pages and their files, and the routes that were made for them. `conformance/ui` walks them in a browser.

use std::io::Read;

use cardex_testkit::cards::card;
use cardex_testkit::skills::{archive, skill};
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Registry, Reply, V3, each};

const ENTRY: &str = "/api/v1/groups/travel/entries/planner";

async fn send(registry: &Registry, path: &str, body: impl Into<reqwest::Body>) -> Reply {
    Reply::to(registry.request(Method::POST, path).body(body)).await
}

#[tokio::test]
async fn a_deep_link_gets_the_shell_with_every_file_that_it_needs() {
    let registry = Registry::start().await;
    let shell = registry.get("/entries/travel/a%2Fb/versions").await;
    let policy = shell.header("content-security-policy");
    assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"), "{policy}");
    let html = shell.text();
    assert!(html.contains(r#"<base href="./../../../">"#), "{html}");
    let files: Vec<_> = html.split('"').filter(|text| text.starts_with("ui/")).collect();
    assert_eq!(files.len(), 2, "{html}");
    for file in files {
        let plain = registry.get(&format!("/{file}")).await;
        assert!(plain.status == 200 && plain.header("cache-control").contains("immutable"), "{file}");
        assert!(!plain.text().contains("@import \""), "{file}");
        let request = registry.request(Method::GET, &format!("/{file}")).header("accept-encoding", "br, gzip");
        let mut unpacked = Vec::new();
        flate2::read::GzDecoder::new(&Reply::to(request).await.bytes[..]).read_to_end(&mut unpacked).unwrap();
        assert_eq!(unpacked, plain.bytes, "{file}");
    }
    for path in ["/nothing", "/api/v1/nothing", "/ui/any/pages.json", "/ui/other/app.js", "/entries/a/b/nothing"] {
        registry.get(path).await.expect(404);
    }
}

/// The answers that came with a page, by address.
async fn answers(page: reqwest::RequestBuilder) -> Value {
    let shell = Reply::to(page.header("accept-encoding", "gzip")).await;
    assert_eq!((shell.status, shell.header("cache-control")), (200, "no-store"));
    let html = shell.text();
    let (boot, _) = html.split_once(r#"id="boot">"#).unwrap().1.split_once('<').unwrap();
    serde_json::from_str::<Value>(boot).unwrap()["answers"].take()
}

#[tokio::test]
async fn a_page_comes_with_the_answers_that_its_caller_would_get() {
    let registry = Registry::with(json!({"auth": {"admin_key": "the-admin-key"}, "audit": {"reads": true}})).await;
    let stranger = |path: &str| registry.request(Method::GET, path);
    let admin = |method, path: &str| registry.request(method, path).header("x-api-key", "the-admin-key");
    for (id, description) in [("planner", "</script><!-- ".repeat(400)), ("long", "word ".repeat(12_000))] {
        let mut agent = card("Planner", "1.0.0+a", &["trains"]);
        agent["description"] = description.into();
        Reply::to(admin(Method::POST, &format!("/api/v1/groups/travel/entries?id={id}")).json(&agent)).await.ok();
    }
    let (page, asked) = ("/entries/travel/planner?version=1.0.0%2Ba", format!("{ENTRY}?version=1.0.0%2Ba"));
    let given = answers(admin(Method::GET, page)).await;
    let trail = Reply::to(admin(Method::GET, "/api/v1/audit?action=read")).await.text();
    assert!(trail.contains(&format!("200 GET {ENTRY} ")), "{trail}");
    assert_eq!(given, json!({&asked[1..]: Reply::to(admin(Method::GET, &asked)).await.text()}));

    let without = [
        stranger(page),
        stranger("/admin/keys"),
        admin(Method::GET, "/entries/travel/long"),
        admin(Method::GET, "/entries/travel/absent"),
        admin(Method::GET, "/playground?agent=registry"),
    ];
    for page in without {
        assert_eq!(answers(page).await, json!({}));
    }
}

#[tokio::test]
async fn a_browser_over_its_rate_is_told_so_in_a_page() {
    let registry = Registry::with(json!({"auth": {"limits": {"requests_per_second": 1}}})).await;
    let replies = futures_util::future::join_all((0..30).map(|_| registry.get("/"))).await;
    let page = replies.iter().find(|reply| reply.status == 429).unwrap();
    assert_eq!((page.header("content-type"), page.header("retry-after")), ("text/html; charset=utf-8", "1"));
    page.refused(429, "Reload in 1 s");
    assert_eq!(registry.get("/nothing").await.header("content-type"), "application/problem+json");
}

#[tokio::test]
async fn a_key_starts_a_session_that_ends_with_the_key() {
    let registry = Registry::with(json!({"auth": {"admin_key": "the-admin-key"}})).await;
    let browser = reqwest::Client::builder().no_proxy().tls_certs_only([]).redirect(reqwest::redirect::Policy::none());
    let (browser, url) = (browser.build().unwrap(), &registry.url);
    let log_in = async |key: &str| Reply::to(browser.post(format!("{url}/auth/login")).form(&[("key", key)])).await;
    let cookie_for = async |key: &str| log_in(key).await.header("set-cookie").split(';').next().unwrap().to_owned();
    let by = |cookie: &str, method, path: &str| registry.request(method, path).header("cookie", cookie);
    log_in("cdx_wrong").await.refused(401, "unknown, revoked or expired");

    let admin = cookie_for("the-admin-key").await;
    let invite = || by(&admin, Method::POST, "/api/v1/keys").json(&json!({"name": "</script>", "role": "reader"}));
    Reply::to(invite()).await.refused(403, "own pages");
    let key = Reply::to(invite().header("origin", url)).await.ok();
    let (reader, groups) = (cookie_for(key["secret"].as_str().unwrap()).await, format!("{V3}/groups"));
    Reply::to(by(&reader, Method::GET, &groups)).await.ok();
    Reply::to(by(&reader, Method::GET, "/api/v1/keys")).await.expect(403);
    assert!(Reply::to(by(&reader, Method::GET, "/")).await.text().contains(r#""name":"\u003c/script>""#));

    let revoke = by(&admin, Method::DELETE, &format!("/api/v1/keys/{}", key["id"].as_str().unwrap()));
    Reply::to(revoke.header("origin", url)).await.ok();
    Reply::to(by(&reader, Method::GET, &groups)).await.refused(401, "revoked");
}

#[tokio::test]
async fn an_entry_comes_whole_and_a_break_is_marked_on_its_line() {
    let registry = Registry::start().await;
    registry.publish("travel/planner", card("Planner", "1.0.0", &["trains", "flights"])).await;
    registry.publish("travel/planner", card("Planner", "2.0.0", &["trains"])).await;
    let entry = registry.get(&format!("{ENTRY}?version=1.0.0")).await.ok();
    assert_eq!((&entry["latest"], &entry["versionCount"]), (&json!("2.0.0"), &json!(2)));
    assert_eq!(each(&entry["version"]["parts"], "id"), ["trains", "flights"]);

    let difference = registry.get(&format!("{ENTRY}/difference?from=1.0.0")).await.ok();
    assert_eq!(difference["verdict"]["compatible"], false);
    let rows = difference["files"][0]["rows"].as_array().unwrap();
    let marked = rows.iter().find(|row| row["breaks"].is_array()).unwrap();
    assert!(marked["old"].to_string().contains("skills") && marked["breaks"].to_string().contains("flights"));
    assert!(rows.iter().any(|row| row["changed"] == true && row["old"].to_string().contains("flights")));

    registry
        .put(&format!("{V3}/groups/travel/artifacts/planner/versions/1.0.0/state"), json!({"state": "DISABLED"}))
        .await;
    assert_eq!(registry.get(&format!("{ENTRY}?version=1.0.0")).await.ok()["version"]["document"], Value::Null);
    for path in ["files?version=1.0.0", "difference?from=1.0.0", "difference?to=1.0.0"] {
        registry.get(&format!("{ENTRY}/{path}")).await.refused(404, "disabled");
    }
}

#[tokio::test]
async fn a_check_places_each_problem_and_stores_nothing() {
    let registry = Registry::start().await;
    let mut flawed = card("Planner", "1.0.0", &["trains"]);
    flawed["skills"][0]["tags"] = 7.into();
    let flawed = format!("{flawed:#}");
    let line = flawed.lines().position(|line| line.contains("\"tags\"")).unwrap() + 1;
    let check = async || send(&registry, "/api/v1/groups/travel/check", flawed.clone()).await.ok();
    let warned = check().await;
    assert_eq!(warned["accepted"]["entry"], "travel/planner@1.0.0");
    assert_eq!(warned["problems"][0]["position"]["line"], line);
    registry.post(&format!("{V3}/admin/rules"), json!({"ruleType": "VALIDITY", "config": "FULL"})).await.expect(204);
    let refused = check().await;
    assert!(refused["accepted"].is_null() && refused["refusal"].is_string(), "{refused}");
    assert_eq!(refused["problems"][0]["position"]["line"], line);
    registry.get(ENTRY).await.expect(404);
}

#[tokio::test]
async fn stored_markup_is_never_served_so_that_it_can_run() {
    let registry = Registry::start().await;
    let markup = r#"<svg xmlns="http://www.w3.org/2000/svg"><script>ran()</script></svg>"#;
    let mut agent = card("Planner", "1.0.0", &["trains"]);
    agent["description"] = markup.into();
    let bundle = archive(&[("SKILL.md", &skill("planner", markup)), ("page.html", markup)]);
    let documents = [("XML", markup.into()), ("AGENT_CARD", agent.to_string().into_bytes()), ("AGENT_SKILL", bundle)];
    let mut served = 0;
    for (number, (kind, bytes)) in documents.into_iter().enumerate() {
        let group = format!("group{number}");
        let path = format!("/api/v1/groups/{group}/entries?id=planner&version=1&type={kind}");
        let media_type = if kind == "XML" { "image/svg+xml" } else { "text/html" };
        Reply::to(registry.request(Method::POST, &path).header("content-type", media_type).body(bytes)).await.ok();
        let value = |name: &str| match name {
            "groupId" | "project" => group.clone(),
            "version" | "versionExpression" => "1".into(),
            "globalId" | "contentId" => (number + 1).to_string(),
            "location" => "global".into(),
            _ => "planner".into(),
        };
        for route in registry.app.routes().filter(|route| route.method == Method::GET) {
            let pieces = route.path.split(['{', '}']).enumerate();
            let path: String = pieces.map(|(at, text)| if at % 2 == 0 { text.into() } else { value(text) }).collect();
            let reply = registry.get(&path).await;
            let is_inert = !["html", "xml"].iter().any(|live| reply.header("content-type").contains(live))
                || (reply.header("content-security-policy"), reply.header("content-disposition"))
                    == ("sandbox", "attachment");
            let holds_it = reply.text().contains("<script>ran()");
            assert!(!holds_it || (is_inert && !reply.header("content-type").is_empty()), "{path}: {:?}", reply.headers);
            served += usize::from(holds_it);
        }
    }
    assert!(served >= 12, "only {served} replies held the markup");
    let file = registry.get("/api/v1/groups/group2/entries/planner/files?path=page.html").await.ok();
    assert_eq!((each(&file["files"], "path"), &file["text"]), (vec!["SKILL.md", "page.html"], &json!(markup)));
}

#[tokio::test]
async fn a_document_is_not_laid_out_where_that_would_multiply_it() {
    let registry = Registry::start().await;
    for (depth, is_laid_out) in [(0, true), (60, false)] {
        let default = (0..depth).fold(json!(vec![0; 2000]), |inner, _| json!([inner]));
        registry.publish(&format!("g/d{depth}"), json!({"type": "object", "properties": {}, "default": default})).await;
        let files = registry.get(&format!("/api/v1/groups/g/entries/d{depth}/files")).await.ok();
        assert_eq!(files["text"].as_str().unwrap().lines().count() > 1, is_laid_out);
    }
}
