//! The audit trail.

use cardex_store::{AuditFilter, AuditRecord};
use cardex_testkit::eventually;
use serde_json::json;

use super::{Person, admin, anonymous, guarded};
use crate::harness::V3;

/// Each event as `caller action subject`, oldest first, read in pages of two.
async fn events(admin: &Person<'_>, filter: &str) -> Vec<String> {
    let (mut events, mut cursor) = (Vec::new(), String::new());
    loop {
        let page = admin.get(&format!("/api/v1/audit?limit=2&{filter}{cursor}")).await.ok();
        for event in page["events"].as_array().unwrap() {
            events.insert(0, ["caller", "action", "subject"].map(|field| event[field].as_str().unwrap()).join(" "));
        }
        let Some(next) = page["next"].as_str() else { return events };
        cursor = format!("&cursor={next}");
    }
}

#[tokio::test]
async fn changes_and_refusals_are_found_by_caller_entry_action_and_time() {
    let registry = guarded(json!({})).await;
    let admin = admin(&registry);
    let [author, builder] = [admin.with_role("author", "developer").await, admin.with_role("builder", "reader").await];
    author.publish("a/one", "1", "entitled").await.ok();
    author.publish("a/one-more", "1", "entitled").await.ok();
    builder.delete("/api/v1/groups/a/entries/one").await.expect(403);
    builder.get(&format!("{V3}/groups/a")).await.ok();
    tokio::time::sleep(std::time::Duration::from_millis(2)).await;
    let middle = jiff::Timestamp::now();
    author.publish("a/one", "2", "entitled").await.ok();
    Person { key: "cdx_wrong_secret".into(), ..builder }.get(&format!("{V3}/groups?token=secret")).await.expect(401);

    assert_eq!(
        events(&admin, "entry=a/one").await,
        ["author artifact.create a/one@1", "builder refused a/one", "author version.create a/one@2"]
    );
    assert_eq!(events(&admin, "caller=builder").await, ["builder refused a/one"]);
    assert_eq!(events(&admin, "action=artifact&entry=a").await.len(), 2);
    assert_eq!(events(&admin, &format!("since={middle}&action=refused")).await, [" refused "]);
    assert_eq!(events(&admin, &format!("until={middle}")).await.len(), 5);
    let all = admin.get("/api/v1/audit").await.text();
    assert!(all.contains("401 GET /apis/registry/v3/groups from 127.0.0.1") && !all.contains("secret"), "{all}");
    admin.get("/api/v1/audit?since=yesterday").await.refused(400, "since takes a time");
}

#[tokio::test]
async fn reads_are_recorded_on_request() {
    let registry = guarded(json!({"audit": {"reads": true}})).await;
    let admin = admin(&registry);
    admin.publish("a/one", "1", "public").await.ok();
    anonymous(&registry).get("/.well-known/agents/a/one").await.ok();
    registry.get("/health/live").await.ok();
    assert_eq!(events(&admin, "action=read").await, [" read a/one"]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn refusals_are_forgotten_after_their_days_unless_those_are_zero() {
    for (keep_days, is_kept) in [(1, false), (0, true)] {
        let registry = guarded(json!({"audit": {"keep_days": keep_days}})).await;
        let old = AuditRecord::request(1, "of old", "refused", String::new(), String::new());
        registry.store.record_requests(std::slice::from_ref(&old)).unwrap();
        let stored = || registry.store.requests(&AuditFilter::default(), i64::MAX, 9).unwrap();
        // What is past its time is removed between the first batch and the second.
        for path in ["/api/v1/keys", "/api/v1/audit"] {
            registry.get(path).await.expect(401);
            eventually("it is recorded", || stored().iter().any(|record| record.detail.contains(path)));
        }
        assert_eq!(stored().contains(&old), is_kept);
    }
}
