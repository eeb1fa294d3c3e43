//! Walks every route of the router, as every kind of caller, on entries of every visibility.

use std::collections::BTreeMap;
use std::time::Duration;

use cardex_api::{Access, RouteInfo};
use serde_json::{Value, json};

use super::samples::{Entry, KINDS, Kind, MARKER, WORD, kind_for};
use super::{Person, admin, anonymous, guarded};
use crate::harness::{Registry, Reply, V3};

/// In order of what they may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Who {
    Anonymous,
    NoRole,
    /// An admin's key that is limited to another group.
    Elsewhere,
    Reader,
    Developer,
    Owner,
    Admin,
}

struct Walk<'a> {
    people: BTreeMap<Who, Person<'a>>,
    tools: Value,
}

async fn registry() -> Registry {
    let erasing = json!({"erase_groups": true, "erase_artifacts": true, "erase_versions": true, "edit_drafts": true});
    guarded(json!({"auth": {"roles": {"source": "application"}}, "catalog": erasing})).await
}

impl Who {
    fn passes(self, access: Access) -> bool {
        match access {
            Access::Open | Access::Visible => true,
            Access::Read | Access::Write => self >= Self::Elsewhere,
            Access::Admin => self == Self::Admin,
        }
    }

    fn sees(self, visibility: &str) -> bool {
        match visibility {
            "public" => true,
            "entitled" => self >= Self::Reader,
            _ => self >= Self::Owner,
        }
    }
}

impl<'a> Walk<'a> {
    async fn new(registry: &'a Registry) -> Self {
        let admin = admin(registry);
        let mut people = BTreeMap::from([(Who::Anonymous, anonymous(registry)), (Who::Admin, admin.clone())]);
        for (who, role) in
            [(Who::NoRole, "none"), (Who::Reader, "reader"), (Who::Developer, "developer"), (Who::Owner, "developer")]
        {
            people.insert(who, admin.with_role(&format!("{who:?}"), role).await);
        }
        people.insert(
            Who::Elsewhere,
            admin.invite(json!({"name": "Elsewhere", "role": "admin", "groups": ["elsewhere"]})).await,
        );
        let tools = admin.post("/mcp", json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})).await.ok();
        Self { people, tools }
    }

    fn bodies(&self, route: &RouteInfo, entry: &Entry) -> Vec<String> {
        if route.path == "/mcp" { entry.tool_calls(&self.tools) } else { entry.bodies(route) }
    }

    async fn send(&self, who: Who, route: &RouteInfo, path: &str, body: &str) -> Reply {
        let request = self.people[&who].request(route.method.clone(), path).header("content-type", "application/json");
        Reply::to(request.body(body.to_owned()).timeout(Duration::from_secs(60))).await
    }

    async fn revision(&self) -> String {
        self.people[&Who::Anonymous].get("/health/live").await.header("cardex-revision").into()
    }

    /// What is wrong with one caller's request, and whether it changed anything.
    async fn try_out(
        &self,
        who: Who,
        route: &RouteInfo,
        entry: &Entry,
        visibility: &str,
        number: usize,
    ) -> (Vec<&'static str>, Reply, bool) {
        let (path, body, absent) =
            (entry.fill(route), &self.bodies(route, entry)[number], Entry::absent(entry.kind, &entry.group));
        let before = if route.method.is_safe() { None } else { Some(self.revision().await) };
        let reply = self.send(who, route, &path, body).await;
        let changed = before.is_some_and(|before| before != reply.header("cardex-revision"));
        let (passes, sees, names_it) = (who.passes(route.access), who.sees(visibility), path != absent.fill(route));
        let is_refused = matches!(reply.status, 401 | 403);
        // The sample agents hang up, so a 502 shows that one was called.
        let is_call = route.path.starts_with("/gateway/") || route.path.contains("/tasks");
        let may_call = sees && !matches!(who, Who::Anonymous | Who::Elsewhere);
        let may_use = if is_call { may_call } else { sees };
        // Signing out redirects to the catalog's page, which holds what the caller's key may see.
        let is_open = route.access == Access::Open && route.path != "/auth/logout";

        let mut faults = vec![
            (reply.status >= 500 && reply.status != 501 && !(is_call && reply.status == 502), "it failed"),
            (reply.status == 502 && names_it && !may_call, "an agent was called"),
            (!passes && reply.status != if who == Who::Anonymous { 401 } else { 403 }, "it was not refused"),
            (
                reply.status == 401 && (who != Who::Anonymous || reply.header("www-authenticate").is_empty()),
                "a wrong 401",
            ),
            (passes && who >= Who::Owner && is_refused, "it was refused"),
            (
                passes
                    && may_use
                    && names_it
                    && route.method.is_safe()
                    && route.access == Access::Visible
                    && is_refused,
                "a visible entry was refused",
            ),
            (is_open && reply.text().contains(MARKER), "an open route showed an entry"),
            (names_it && !sees && reply.text().contains(MARKER), "a hidden entry was shown"),
            (changed && who < Who::Developer, "it changed the catalog"),
        ];
        if changed && who == Who::Developer {
            let trail = self.people[&Who::Admin]
                .get(&format!("/api/v1/audit?caller=Developer&entry={}", entry.group))
                .await
                .ok();
            let is_change = |event: &Value| event["revision"].is_i64();
            faults.push((trail["events"].as_array().unwrap().iter().any(is_change), "it changed another's group"));
        }
        if names_it && !sees {
            let other = self.send(who, route, &absent.fill(route), &self.bodies(route, &absent)[number]).await;
            let is_alike = (other.status, other.text()) == (reply.status, entry.renamed(route, &reply.text(), &absent));
            faults.push((!is_alike, "a hidden entry reads otherwise than an absent one"));
        }
        (faults.into_iter().filter(|(found, _)| *found).map(|(_, fault)| fault).collect(), reply, changed)
    }

    /// Each reply to the callers who may not see private entries, by request.
    async fn replies(&self, routes: &[&RouteInfo], entries: &[Entry]) -> BTreeMap<String, (u16, String)> {
        let searches = format!("?name={WORD}*&q={WORD}&search={WORD}&after=0&references=DEREFERENCE");
        let mut replies = BTreeMap::new();
        for route in routes {
            let entry = entries.iter().find(|entry| entry.kind == kind_for(route)).unwrap();
            for query in ["", &searches].into_iter().take(if route.method.is_safe() { 2 } else { 1 }) {
                let path = entry.fill(route) + query;
                for who in [Who::Anonymous, Who::NoRole, Who::Elsewhere, Who::Reader, Who::Developer] {
                    for body in self.bodies(route, entry) {
                        let reply = self.send(who, route, &path, &body).await;
                        replies.insert(
                            format!("{who:?} {} {path} {body}", route.method),
                            (reply.status, format!("{:?}", reply.headers.get("etag")) + &reply.text()),
                        );
                    }
                }
            }
        }
        replies
    }
}

async fn walk_on(visibility: &str) {
    let registry = registry().await;
    let (walk, mut groups) = (Walk::new(&registry).await, (0..).map(|number| format!("com.example{number}")));
    let (mut faults, mut reached, mut untouched) = (Vec::new(), 0, Vec::<Entry>::new());
    for route in registry.app.routes() {
        let kind = kind_for(route);
        for number in 0..walk.bodies(route, &Entry::absent(kind, "any")).len() {
            for who in walk.people.keys().copied() {
                let entry = match untouched.iter().position(|entry| entry.kind == kind) {
                    Some(place) => untouched.swap_remove(place),
                    None => Entry::publish(&walk.people[&Who::Owner], kind, &groups.next().unwrap(), visibility).await,
                };
                let (found, reply, changed) = walk.try_out(who, route, &entry, visibility, number).await;
                let describe = |fault| {
                    format!("{who:?} {} {}: {fault}: {} {:.200}", route.method, route.path, reply.status, reply.text())
                };
                faults.extend(found.into_iter().map(describe));
                reached += usize::from(who == Who::Admin && number == 0 && reply.status < 300);
                untouched.extend((!changed).then_some(entry));
            }
        }
    }
    assert!(faults.is_empty(), "on a {visibility} entry:\n{}", faults.join("\n"));
    let routes = registry.app.routes().count();
    println!("{reached} of {routes} routes were reached in depth");
    // Samples that every route refuses as malformed would prove little.
    assert!(reached >= 150, "the samples satisfy only {reached} of {routes} routes");
}

#[tokio::test]
async fn every_route_keeps_to_its_access_on_a_public_entry() {
    walk_on("public").await;
}

#[tokio::test]
async fn every_route_keeps_to_its_access_on_an_entitled_entry() {
    walk_on("entitled").await;
}

#[tokio::test]
async fn every_route_keeps_to_its_access_on_a_private_entry() {
    walk_on("private").await;
}

/// Beyond the marker, others must get the very same replies, counts included, whether or not the entries are there.
#[tokio::test]
async fn private_entries_leave_no_trace_in_any_reply_to_others() {
    let registry = registry().await;
    let walk = Walk::new(&registry).await;
    let (owner, admin, mut entries) = (&walk.people[&Who::Owner], &walk.people[&Who::Admin], Vec::new());
    for kind in KINDS {
        entries.push(Entry::publish(owner, kind, "com.example", "private").await);
    }
    owner.publish(&format!("com.example/{WORD}"), "1.0.0", "public").await.ok();
    let schema = entries.iter().find(|entry| entry.kind == Kind::Schema).unwrap();
    let reference = json!({"name": "inner", "groupId": schema.group, "artifactId": schema.id, "version": "1.0.0"});
    let content = json!({"content": r#"{"properties": {"a": {"$ref": "inner"}}}"#, "contentType": "application/json", "references": [reference]});
    let outer =
        json!({"artifactId": "outer", "artifactType": "JSON", "firstVersion": {"version": "1", "content": content}});
    owner.post(&format!("{V3}/groups/com.example/artifacts"), outer).await.ok();
    let inlined = format!("{V3}/groups/com.example/artifacts/outer/versions/1/content?references=DEREFERENCE");
    assert!(
        owner.get(&inlined).await.text().contains(MARKER)
            && owner.get("/.well-known/agents").await.text().contains(MARKER)
    );
    assert!(!walk.people[&Who::Reader].get(&inlined).await.text().contains(MARKER));

    let routes: Vec<_> = registry.app.routes().collect();
    // The first round makes whatever a developer can make, so that the later ones differ in nothing else.
    let first = walk.replies(&routes, &entries).await;
    let with = walk.replies(&routes, &entries).await;
    for entry in &entries {
        admin.delete(&entry.path()).await.expect(204);
    }
    let without = walk.replies(&routes, &entries).await;
    let mut faults = Vec::new();
    for (request, reply) in &with {
        // That an id is taken is no secret; what tells the time or the revision differs anyway.
        let may_differ = reply.0 == 409 || first[request] != *reply || request.contains("/api/v1/changes");
        if reply.1.contains(MARKER) || first[request].1.contains(MARKER) || (!may_differ && without[request] != *reply)
        {
            faults.push(format!("{request:.200}\n  with: {reply:?}\n  without: {:?}", without[request]));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    let changes = walk.people[&Who::Reader].get("/api/v1/changes?after=0").await.text();
    assert!(
        changes.contains("outer") && entries.iter().all(|entry| !changes.contains(&format!("{:?}", entry.id))),
        "{changes}"
    );
}
