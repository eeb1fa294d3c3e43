//! Quotas, on one replica and on two.

use cardex_testkit::postgres::Database;
use futures_util::future::join_all;
use tokio::task::JoinHandle;

use super::*;

/// Starts calls that the agent holds, spread over the users.
fn hold(users: &[&User], count: usize) -> Vec<JoinHandle<u16>> {
    let call = |user: User| tokio::spawn(async move { user.say("g/slow", "hi").await.status });
    users.iter().cycle().take(count).map(|user| call((*user).clone())).collect()
}

/// How many of the calls reach the agent, once each has either done so or been refused.
async fn admitted(agent: &Mock, before: usize, calls: &[JoinHandle<u16>]) -> usize {
    let settled = || agent.heard().len() - before + calls.iter().filter(|call| call.is_finished()).count();
    eventually("each call is held or refused", async || settled() == calls.len()).await;
    agent.heard().len() - before
}

async fn release(agent: &Mock, held: usize, calls: Vec<JoinHandle<u16>>) {
    agent.brake.add_permits(held);
    let statuses: Vec<_> = join_all(calls).await.into_iter().map(Result::unwrap).collect();
    let count = |status| statuses.iter().filter(|each| **each == status).count();
    assert_eq!((count(200), count(429)), (held, statuses.len() - held));
}

#[tokio::test]
async fn a_rate_is_counted_for_each_caller_or_target_and_says_when_to_return() {
    let (admin, _agent) = two_agents().await;
    let (one, other) = (admin.invite("one").await, admin.invite("other").await);
    admin.set("quotas/each", json!({"calls": 2, "seconds": 3600})).await;
    admin.set("quotas/scarce", json!({"calls": 1, "seconds": 3600, "per": "target", "targets": ["g/b"]})).await;
    one.say("g/b", "hi").await.ok();
    // These count against neither quota.
    for _ in 0..3 {
        other.say("g/b", "hi").await.refused(429, "quota 'scarce'");
    }
    for user in [&one, &other, &other] {
        user.say("g/a", "hi").await.ok();
    }
    let refusal = one.say("g/a", "hi").await;
    refusal.refused(429, "quota 'each' limits calls to 2 in 3600 s");
    assert!((3000..=3600).contains(&refusal.header("retry-after").parse::<u32>().unwrap()));

    // A change to another control reopens nothing.
    admin.set("policies/any", json!({"effect": "allow"})).await;
    one.say("g/a", "hi").await.expect(429);
}

#[tokio::test]
async fn a_window_opens_again() {
    let (admin, _agent) = two_agents().await;
    admin.set("quotas/q", json!({"calls": 1, "seconds": 1})).await;
    let meets = async |status| admin.say("g/a", "hi").await.status == status;
    eventually("it is spent", async || meets(429).await).await;
    eventually("it opens", async || meets(200).await).await;
}

#[tokio::test]
async fn a_place_is_held_until_the_call_ends() {
    let (admin, agent) = (User::admin().await, Mock::agent().await);
    admin.register("g/slow", &format!("{}/slow", agent.url)).await;
    admin.set("quotas/q", json!({"concurrent": 2})).await;
    for before in [0, 2] {
        let calls = hold(&[&admin], 5);
        assert_eq!(admitted(&agent, before, &calls).await, 2);
        assert_eq!(admin.say("g/slow", "hi").await.header("retry-after"), "1");
        release(&agent, 2, calls).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn two_replicas_together_never_pass_a_limit() {
    let Some(database) = Database::create() else { return };
    let (first, agent) = (User::admin_of(Some(database.url()), json!({})).await, Mock::agent().await);
    first.register("g/a", &agent.url).await;
    first.register("g/slow", &format!("{}/slow", agent.url)).await;
    first.set("quotas/rate", json!({"calls": 160, "seconds": 3600, "targets": ["g/a"]})).await;
    first.set("quotas/places", json!({"concurrent": 5, "targets": ["g/slow"]})).await;
    let second = User::admin_of(Some(database.url()), json!({})).await;

    // Both go on until they are refused, so neither is left with a share unspent.
    let spend = async |user: &User| while user.say("g/a", "hi").await.status == 200 {};
    join_all([&first, &second].repeat(4).into_iter().map(spend)).await;
    assert_eq!(agent.heard().len(), 160);
    second.say("g/a", "hi").await.refused(429, "quota 'rate'");

    let calls = hold(&[&first, &second], 16);
    let held = admitted(&agent, 160, &calls).await;
    assert!((1..=5).contains(&held), "{held}");
    release(&agent, held, calls).await;

    // What one replica has given back, the other can have.
    let taken = || database.sql("SELECT coalesce(sum(places), 0) FROM cardex_quota_places").trim().to_owned();
    for (user, before) in [(&first, 160 + held), (&second, 165 + held)] {
        eventually("the places are given back", async || taken() == "0").await;
        let calls = hold(&[user], 7);
        assert_eq!(admitted(&agent, before, &calls).await, 5);
        release(&agent, 5, calls).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_replica_that_cannot_share_its_counts_keeps_the_limit_by_itself() {
    let Some(database) = Database::create() else { return };
    let (admin, agent) = (User::admin_of(Some(database.url()), json!({})).await, Mock::agent().await);
    admin.register("g/a", &agent.url).await;
    admin.set("quotas/q", json!({"calls": 3, "seconds": 3600, "concurrent": 1})).await;
    admin.say("g/a", "hi").await.ok();
    database.sql("DROP TABLE cardex_quota_windows");
    for status in [200, 200, 429] {
        admin.say("g/a", "hi").await.expect(status);
    }
}
