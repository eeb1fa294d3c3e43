//! Branches.

use cardex_testkit::cards::card;

use super::*;
use crate::harness::each;

async fn on_branch(registry: &Registry, branch: &str) -> String {
    each(&registry.get(&format!("{A}/branches/{branch}/versions")).await.ok()["versions"], "version").join(" ")
}

async fn with_versions(settings: Value, versions: &[&str]) -> Registry {
    let registry = Registry::with(json!({"catalog": settings})).await;
    registry
        .post(&format!("{V3}/groups/g/artifacts"), json!({"artifactId": "a", "artifactType": "AGENT_CARD"}))
        .await
        .ok();
    for version in versions {
        registry.add_version(&card("A", version, &["a"]), json!({"version": version})).await.ok();
    }
    registry
}

#[tokio::test]
async fn a_branch_is_made_filled_and_deleted() {
    let registry = with_versions(json!({}), &["1", "2", "3"]).await;
    let (branches, versions) = (format!("{A}/branches"), format!("{A}/branches/prod/versions"));
    assert_eq!(
        registry.post(&branches, json!({"branchId": "prod", "versions": ["2", "1"]})).await.ok()["systemDefined"],
        false
    );
    registry.post(&branches, json!({"branchId": "prod"})).await.exception(409, "BranchAlreadyExists");
    assert_eq!(registry.get(&format!("{A}/versions/branch=prod")).await.ok()["version"], "1");

    registry.post(&versions, json!({"version": "3"})).await.expect(204);
    registry.post(&versions, json!({"version": "3"})).await.expect(409);
    registry.put(&versions, json!({"versions": ["1", "9"]})).await.exception(404, "VersionNotFound");
    assert_eq!(on_branch(&registry, "prod").await, "3 1 2");
    registry.put(&versions, json!({"versions": ["3", "2"]})).await.expect(204);
    registry.add_version(&card("A", "4", &["a"]), json!({"branches": ["prod", "new"]})).await.ok();
    assert_eq!(on_branch(&registry, "prod").await, "4 2 3");
    assert_eq!(each(&registry.get(&branches).await.ok()["branches"], "branchId"), ["latest", "new", "prod"]);

    registry.delete(&format!("{branches}/prod")).await.expect(204);
    registry.get(&versions).await.exception(404, "BranchNotFound");
    assert_eq!(on_branch(&registry, "latest").await, "4 3 2 1");
}

#[tokio::test]
async fn a_system_branch_takes_only_a_description() {
    let registry = with_versions(json!({}), &["1"]).await;
    let latest = format!("{A}/branches/latest");
    registry.delete(&latest).await.exception(409, "NotAllowed");
    registry.put(&format!("{latest}/versions"), json!({"versions": []})).await.exception(409, "NotAllowed");
    registry.put(&latest, json!({"description": "Live"})).await.expect(204);
    let branch = registry.get(&latest).await.ok();
    assert_eq!((&branch["description"], &branch["systemDefined"]), (&json!("Live"), &json!(true)));
}

#[tokio::test]
async fn semantic_versions_get_branches_and_can_be_required() {
    let registry =
        with_versions(json!({"semver_branches": true, "coerce_semver": true}), &["1.0.0", "v1.2", "1.2.1-rc.1", "2"])
            .await;
    assert_eq!(on_branch(&registry, "1.x").await, "1.2.1-rc.1 v1.2 1.0.0");
    assert_eq!(on_branch(&registry, "1.2.x").await, "1.2.1-rc.1 v1.2");

    let strict = with_versions(json!({"require_semver": true}), &["1.0.0"]).await;
    strict.add_version(&card("A", "1", &["a"]), json!({"version": "1.1"})).await.exception(400, "Validation");
}
