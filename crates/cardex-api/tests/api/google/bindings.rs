//! Bindings.

use serde_json::json;

use super::{NAME, P, ids};
use crate::harness::{Registry, V3};

#[tokio::test]
async fn bindings_are_kept_and_fetched_by_source() {
    let registry = Registry::with(json!({"catalog": {"erase_groups": true}})).await;
    let create = async |id, body| registry.post(&format!("{P}/bindings?bindingId={id}"), body).await;
    let provider = json!({"authProvider": format!("{NAME}/authProviders/a"), "scopes": ["read"]});
    for (id, source, target) in
        [("own", "urn:agent:a", "urn:mcp:x"), ("other", "urn:agent:b", "urn:mcp:x"), ("any", "", "urn:mcp:y")]
    {
        let ends = json!({"source": {"identifier": source}, "target": {"identifier": target}, "authProviderBinding": provider});
        assert_eq!(create(id, ends).await.ok()["response"]["authProviderBinding"], provider);
    }
    let target = json!({"identifier": "urn:mcp:x"});
    create("own", json!({"target": target})).await.expect(409);
    create("bad", json!({})).await.refused(400, "target.identifier");
    create("bad", json!({"target": target, "authProviderBinding": {"authProvider": "hunter2"}}))
        .await
        .refused(400, "never a secret");

    let source = ("sourceIdentifier", "urn:agent:a");
    assert_eq!(ids(&registry.ask("bindings:fetchAvailable", &[source]).await.ok()), ["any", "own"]);
    assert_eq!(
        ids(&registry.ask("bindings:fetchAvailable", &[source, ("targetIdentifier", "urn:mcp:x")]).await.ok()),
        ["own"]
    );
    assert_eq!(
        ids(&registry.ask("bindings", &[("filter", "source.identifier:*"), ("orderBy", "name desc")]).await.ok()),
        ["own", "other"]
    );
    let token = registry.ask("bindings", &[("pageSize", "2")]).await.ok()["nextPageToken"].take();
    assert_eq!(ids(&registry.ask("bindings", &[("pageToken", token.as_str().unwrap())]).await.ok()), ["own"]);
    assert_eq!(registry.get("/v1/projects/p/locations/elsewhere/bindings").await.ok(), json!({}));

    registry.amend("bindings/own?updateMask=source,authProviderBinding.scopes", json!({})).await.ok();
    let own = registry.ask("bindings/own", &[]).await.ok();
    assert!(
        own.get("source").is_none() && own["authProviderBinding"] == json!({"authProvider": provider["authProvider"]})
    );
    registry.delete(&format!("{P}/bindings/own")).await.ok();
    registry.ask("bindings/own", &[]).await.expect(404);
    registry.delete(&format!("{V3}/groups/p")).await.expect(204);
    assert_eq!(registry.get("/v1/projects/-/locations/global/bindings").await.ok(), json!({}));
}
