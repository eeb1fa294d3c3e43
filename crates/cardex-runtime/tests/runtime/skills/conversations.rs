//! Requests that lack something, and the replies that complete them.

use cardex_catalog::ErrorKind;
use cardex_runtime::skills::File;
use cardex_testkit::cards::card;

use super::*;

#[tokio::test]
async fn a_document_for_management_is_published_only_when_told() {
    let registry = Registry::open().await;
    let file =
        File { bytes: card("Bot", "1.0.0", &["a"]).to_string().into(), media_type: Some("application/json".into()) };
    let sent = to(Skill::ArtifactManagement, Input { files: vec![file], ..Input::default() });
    let missing = lacks(registry.send(sent).await, &["operation"]);
    let missing = lacks(registry.reply(missing, text("whatever you think")).await, &["operation"]);
    assert_eq!(registry.catalog.revision(), 0);
    assert_eq!(done(registry.reply(missing, text("publish to shop")).await).0["entry"], "shop/bot@1.0.0");
}

#[tokio::test]
async fn publish_waits_for_a_document_and_takes_no_other_verb() {
    let registry = Registry::open().await;
    let document = card("Bot", "1.0.0", &["a"]);
    let missing = lacks(registry.send(text("publish as shop/helper")).await, &["content"]);
    let missing = lacks(registry.reply(missing, text("hold on")).await, &["content"]);
    let missing = lacks(registry.reply(missing, data(json!({"dryRun": false}))).await, &["content"]);
    refused(registry.reply(missing.clone(), text(&format!("validate {document}"))).await, "this request is to publish");
    assert_eq!(done(registry.reply(missing, data(document)).await).0["entry"], "shop/helper@1.0.0");
}

#[tokio::test]
async fn a_delete_in_words_takes_a_yes() {
    let registry = Registry::open().await;
    registry.publish("shop/bot", card("Bot", "1.0.0", &["a"])).await;
    lacks(registry.send(text("delete shop/bot")).await, &["confirm"]);
    refused(registry.send(text("delete shop/absent")).await, "there is no artifact");
    refused(registry.send(text("delete shop/bot@1.0.0")).await, "only a whole entry");
    let missing = lacks(registry.send(data(json!({"operation": "delete"}))).await, &["entry"]);
    let missing = lacks(registry.reply(missing, text("shop/bot")).await, &["confirm"]);
    for no in [text("no"), text("yes, but not now"), data(json!({"confirm": false}))] {
        refused(registry.reply(missing.clone(), no).await, "nothing was changed");
    }
    lacks(registry.reply(missing.clone(), Input::default()).await, &["confirm"]);
    assert_eq!(registry.catalog.revision(), 1);
    assert_eq!(done(registry.reply(missing, text("Yes.")).await).0["outcome"], "retired");
    assert_eq!(registry.ask(json!({"entry": "shop/bot"})).await["retired"], true);
}

#[tokio::test]
async fn a_comparison_asks_for_each_side() {
    let registry = Registry::open().await;
    registry.publish("default/bot", card("Bot", "1.0.0", &["a", "b"])).await;
    let missing = lacks(registry.send(to(Skill::CompatibilityCheck, text("is it safe?"))).await, &["entry"]);
    let missing = lacks(registry.reply(missing, text("bot")).await, &["content"]);
    let (compared, said) = done(registry.reply(missing, data(card("Bot", "2.0.0", &["a"]))).await);
    assert_eq!(compared["compatible"], false);
    assert!(said.starts_with("Not compatible with default/bot@1.0.0; this calls for a major version.\n"), "{said}");
}

#[tokio::test]
async fn a_template_asks_for_its_variables() {
    let registry = Registry::open().await;
    registry.publish("p/greeting", greeting()).await;
    let both = lacks(registry.send(text("render p/greeting")).await, &["variables.name", "variables.times"]);
    let one = lacks(registry.reply(both.clone(), text("times = 2\nloud=false")).await, &["variables.name"]);
    assert_eq!(done(registry.reply(one, text("a=b")).await).1, "Greet a=b 2 times");
    assert_eq!(
        done(registry.reply(both, data(json!({"name": "x", "times": 1, "loud": true}))).await).1,
        "Greet x 1 times!"
    );
}

#[tokio::test]
async fn a_write_asks_for_a_sign_in_before_anything_else() {
    let registry = Registry { caller: Caller::ANONYMOUS, ..Registry::open().await };
    for words in ["publish".into(), format!("publish {}", card("Bot", "1", &["a"])), "delete a/b".into()] {
        assert_eq!(registry.send(text(&words)).await.unwrap_err().kind, ErrorKind::Unauthenticated);
    }
}
