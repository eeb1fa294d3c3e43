//! What keeps one run from taking the whole server.

use super::*;

/// A workflow that calls no agent, and returns its caller's data.
async fn publish_mirror(desk: &Desk) {
    let file = "name: M\nsteps: [{id: a, agent: g/a, when: 'false'}]\noutput: '{{input}}'";
    desk.publish_text("mirror", file).await.ok();
}

fn side_by_side(count: usize, agent: &str) -> Value {
    (0..count).map(|place| json!({"id": format!("s{place}"), "agent": agent})).collect()
}

#[tokio::test]
async fn nested_runs_are_counted_over_all_levels() {
    let desk = Desk::new(&["a"], Sent::echo).await;
    publish_mirror(&desk).await;
    desk.publish("g/wide", json!({"name": "W", "steps": side_by_side(40, "g/mirror")})).await;
    assert_failed(&desk.run(side_by_side(25, "g/wide")).await, "up to 1000 runs");
    output(&desk.run(side_by_side(2, "g/wide")).await);
}

#[tokio::test]
async fn steps_cannot_nest_a_value_without_end() {
    let desk = Desk::new(&["a"], Sent::echo).await;
    publish_mirror(&desk).await;
    let wrapping = |id: &str, name: &str| {
        let message = (0..70).fold(json!(format!("{{{{{name}}}}}")), |inner, _| json!({"in": inner}));
        json!({"id": id, "agent": "g/mirror", "message": message})
    };
    let run = desk.run(json!([wrapping("a", "original"), wrapping("b", "a")])).await;
    assert_failed(&run, "the step 'b' failed: the filled template is nested deeper");
}

#[tokio::test]
async fn a_message_counts_for_every_agent_that_gets_it() {
    let agents = Vec::from_iter((0..24).map(|place| format!("a{place}")));
    let desk = Desk::new(&Vec::from_iter(agents.iter().map(String::as_str)), Sent::echo).await;
    let source = json!({"name": "N", "steps": [{"id": "all", "find": {"group": "g"}, "gather": "all"}]}).to_string();
    let run = desk.post("/api/v1/runs", json!({"source": source, "text": "x".repeat(3 << 20), "wait": true})).await;
    assert_failed(&run.ok(), "limit of 64 MiB");
    assert!(desk.workers.sent("a").is_empty());
}

#[tokio::test]
async fn questions_count_toward_the_size_of_a_run() {
    let question: &str = "?".repeat(3 << 20).leak();
    let desk = Desk::new(&["ask"], move |_| Answer::State("INPUT_REQUIRED", question)).await;
    let run = desk.run(side_by_side(3, "g/ask")).await;
    assert!(run["error"].as_str().is_some_and(|error| error.contains("limit of 8 MiB")), "{}", run["state"]);
    desk.until(|workers| workers.canceled().len() == 3).await;
}

#[tokio::test]
async fn a_large_output_is_not_checked_against_a_large_schema() {
    let desk = Desk::new(&["a"], |sent| Answer::Data(json!({"a": "x".repeat(sent.text.parse().unwrap())}))).await;
    desk.publish("g/schema", json!({"type": "object", "properties": {"a": {"not": {"const": "y".repeat(200 << 10)}}}}))
        .await;
    let step =
        |bytes: usize| json!([{"id": "a", "agent": "g/a", "message": bytes.to_string(), "outputSchema": "g/schema"}]);
    output(&desk.run(step(500 << 10)).await);
    assert_failed(&desk.run(step(1 << 20)).await, "1025 KiB cannot be checked against 201 KiB");
}

#[tokio::test]
async fn choices_that_double_with_each_level_are_not_followed_one_by_one() {
    let desk = Desk::new(&["a"], |_| Answer::Data(json!({"a": 1}))).await;
    let to = |level: usize| json!({"$ref": format!("#/$defs/{level}")});
    let choices = (0..40).map(|level| (level.to_string(), json!({"anyOf": [to(level + 1), to(level + 1)]})));
    let levels = Value::from_iter(choices.chain([("40".into(), json!({"type": "string"}))]));
    desk.publish("g/schema", json!({"type": "object", "properties": {"a": to(0)}, "$defs": levels})).await;
    assert_failed(&desk.run(json!([{"id": "a", "agent": "g/a", "outputSchema": "g/schema"}])).await, "anyOf");
}
