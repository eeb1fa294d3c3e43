//! Health in the database: replicas share it, a restart keeps it, and it stays bounded.

use std::sync::Arc;
use std::time::Duration;

use cardex_catalog::commands::{IfExists, Naming, Publish};
use cardex_catalog::health::HealthState;
use cardex_catalog::{ArtifactEntry, Caller, Catalog, GroupId};
use cardex_formats::ArtifactType;
use cardex_runtime::Stop;
use cardex_runtime::health::{HealthSettings, Monitor, Observation};
use cardex_store::{HEALTH_HISTORY, Location, Store};
use cardex_testkit::postgres::Database;

use super::eventually;

async fn open(location: &Location) -> Arc<Catalog> {
    let location = location.clone();
    let store = tokio::task::spawn_blocking(move || Store::open(&location)).await.unwrap().unwrap();
    let settings = serde_json::from_str(r#"{"erase_artifacts": true}"#).unwrap();
    Arc::new(Catalog::open(store, settings).await.unwrap())
}

async fn add_entry(catalog: &Catalog) -> Arc<ArtifactEntry> {
    let request = Publish {
        group: GroupId::default(),
        naming: Naming::random(),
        artifact_type: Some(ArtifactType::AgentCard),
        metadata: Default::default(),
        version: None,
        if_exists: IfExists::Fail,
        dry_run: false,
    };
    let artifact = catalog.publish(&Caller::UNRESTRICTED, request).await.unwrap().artifact;
    catalog.view().reader(&Caller::UNRESTRICTED).artifact(&artifact.group, &artifact.id).unwrap().clone()
}

/// One replica has the results, and `other` is a second one, or the same.
async fn share(one: Arc<Catalog>, other: Option<Arc<Catalog>>) {
    let (monitor, stop) = (Monitor::new(one.clone(), HealthSettings::default()), Stop::default());
    let follower = other.clone().map(|other| Monitor::new(other, HealthSettings::default()));
    let keepers: Vec<_> =
        follower.iter().chain([&monitor]).map(|it| tokio::spawn(it.clone().keep(stop.clone()))).collect();
    let (other, entry, neighbour) = (other.unwrap_or(one.clone()), add_entry(&one).await, add_entry(&one).await);
    let (number, up) = (entry.artifact.number, Observation::up(Duration::from_millis(7)));

    monitor.observe(neighbour.artifact.number, up.clone(), Duration::from_secs(30));
    for beat in 0..HEALTH_HISTORY + 6 {
        let taker = follower.as_ref().filter(|_| beat == HEALTH_HISTORY + 5).unwrap_or(&monitor);
        let observation = if beat % 2 == 0 { up.clone() } else { Observation::down(beat) };
        taker.heartbeat(&entry, observation, 600).await.unwrap();
    }
    let last = Some((HEALTH_HISTORY + 5).to_string());
    let shows = |catalog: &Catalog| catalog.health_board().get(number).is_some_and(|health| health.reason == last);
    eventually("both replicas show the last heartbeat", async || shows(&one) && shows(&other)).await;
    assert_eq!(other.health_board().state(number), HealthState::Down);
    assert_eq!(other.health_board().get(neighbour.artifact.number).unwrap().latency_ms, Some(7));
    assert_eq!(monitor.history(&entry).await.unwrap().len() as i64, HEALTH_HISTORY);

    one.erase_artifact(&Caller::UNRESTRICTED, (entry.scope.group.clone(), entry.scope.id.clone())).await.unwrap();
    eventually("an erased entry's health goes", async || other.health_board().get(number).is_none()).await;
    eventually("its history goes", async || monitor.history(&entry).await.unwrap().is_empty()).await;
    assert_eq!(monitor.history(&neighbour).await.unwrap().len(), 1);
    stop.request();
    futures_util::future::join_all(keepers).await;
}

#[tokio::test]
async fn health_is_shared_and_bounded_on_both_databases() {
    let folder = tempfile::tempdir().unwrap();
    let location = Location::Folder(folder.path().into());
    share(open(&location).await, None).await;
    let (reopened, stop) = (open(&location).await, Stop::default());
    stop.request();
    Monitor::new(reopened.clone(), HealthSettings::default()).keep(stop).await;
    assert_eq!(reopened.view().health_count(true), 1);

    if let Some(database) = Database::create() {
        let location = Location::Postgres(database.url());
        share(open(&location).await, Some(open(&location).await)).await;
    }
}
