//! Retries, fallback, time limits, schemas and limits.

use super::*;

fn flaky(sent: &Sent) -> Answer {
    match (sent.agent.as_str(), sent.earlier) {
        ("broken", _) | ("flaky", 0) => Answer::State("FAILED", "out of ink"),
        ("mute", 0) => Answer::HangUp,
        ("picky", _) => Answer::State("REJECTED", "not mine"),
        ("huge", _) => Answer::Text("x".repeat(3 << 20)),
        ("typed", _) => Answer::Data(json!({"priority": if sent.text == "hi" { json!("P1") } else { json!(1) }})),
        _ => sent.echo(),
    }
}

#[tokio::test]
async fn what_was_not_acted_on_falls_back_to_the_next_agent() {
    let desk = Desk::new(&["picky:s", "b:s"], flaky).await;
    let _closed = desk.publish_unreachable("down", "s").await;
    let run = desk.run(json!([{"id": "a", "agent": "g/down", "fallback": ["g/picky", "g/b"]}])).await;
    assert_eq!(output(&run), "b(hi)");
    assert_eq!(each(&run["steps"][0]["calls"][0]["failures"], "agent"), ["g/down@1.0.0", "g/picky@1.0.0"]);
    for _ in 0..3 {
        assert_eq!(output(&desk.run(json!([{"id": "a", "find": {"group": "g", "skill": "s"}}])).await), "b(hi)");
    }
    let run = desk.run(json!([{"id": "a", "agent": "g/down", "retries": 2}])).await;
    assert_failed(&run, "the step 'a' failed: g/down");
    assert_eq!(each(&run["steps"][0]["calls"][0]["failures"], "agent").len(), 3);
}

#[tokio::test]
async fn what_may_have_been_acted_on_is_repeated_only_if_the_step_says_so() {
    for (agent, keeps_its_id) in [("flaky", false), ("mute", true)] {
        for repeatable in [false, true] {
            let desk = Desk::new(&[agent], flaky).await;
            let run = desk
                .run(json!([{"id": "a", "agent": format!("g/{agent}"), "retries": 1, "repeatable": repeatable}]))
                .await;
            let sent = desk.workers.sent(agent);
            assert_eq!((run["state"] == "completed", sent.len()), (repeatable, 1 + usize::from(repeatable)), "{run}");
            assert!(!repeatable || (sent[0].message_id == sent[1].message_id) == keeps_its_id, "{sent:?}");
        }
    }
}

#[tokio::test]
async fn a_failure_stops_the_run_or_goes_into_the_context() {
    let desk = Desk::new(&["broken:s", "b:s"], flaky).await;
    let steps = |on_error| {
        json!([
            {"id": "a", "agent": "g/broken", "onError": on_error},
            {"id": "b", "agent": "g/b", "when": "errors.a != null", "message": "{{a.field}}{{errors.a}}"},
        ])
    };
    let run = desk.run(steps("stop")).await;
    assert_failed(&run, "out of ink");
    assert!(desk.workers.canceled().is_empty());
    assert_eq!((each(&run["steps"], "state"), desk.workers.sent("b").len()), (vec!["failed", "canceled"], 1));
    assert_eq!(output(&desk.run(steps("continue")).await), "b(g/broken@1.0.0 ended as failed: out of ink)");

    let gather =
        |gather: Value, on_error| json!([{"id": "a", "find": {"group": "g"}, "gather": gather, "onError": on_error}]);
    assert_failed(&desk.run(gather("all".into(), "stop")).await, "1 of 2 agents failed");
    assert_failed(&desk.run(gather(2.into(), "stop")).await, "1 of 2 agents failed");
    assert_failed(&desk.run(gather(3.into(), "stop")).await, "needs 3 answers");
    assert_eq!(output(&desk.run(gather("first".into(), "stop")).await), "b(hi)");
    assert_eq!(each(&desk.run(gather("all".into(), "continue")).await["steps"][0]["output"], "output"), ["b(hi)"]);
}

#[tokio::test]
async fn a_step_or_a_run_that_is_late_fails_and_its_task_is_canceled() {
    let desk = Desk::new(&["slow"], flaky).await;
    desk.workers.hold("slow");
    let step = desk.run(json!([{"id": "a", "agent": "g/slow", "timeout": "3s"}])).await;
    assert_failed(&step, "did not finish within 3s");
    let run = desk.run_file(json!({"name": "N", "timeout": "3s", "steps": [{"id": "a", "agent": "g/slow"}]})).await;
    assert_failed(&run, "the run did not finish within 3s");
    // On a slow machine the time may be up before the agent has named a task.
    let named = [step, run].iter().filter(|run| has_task(run, 0)).count();
    desk.until(|workers| workers.canceled().len() >= named).await;
}

#[tokio::test]
async fn the_schema_of_a_skill_checks_its_output() {
    let desk = Desk::new(&[], flaky).await;
    let schema = json!({"type": "object", "properties": {"priority": {"type": "string"}}});
    desk.publish("g/json", schema.clone()).await;
    desk.publish("g/model", json!({"modelId": "m", "output": schema})).await;
    for promise in [json!("urn:apicurio:g/json"), json!("urn:apicurio:g/model"), schema] {
        let mut card = desk.workers.card("typed", "s", false);
        card["skills"][0]["outputSchema"] = promise;
        desk.publish("g/typed", card).await;
        assert_eq!(output(&desk.run(json!([{"id": "a", "agent": "g/typed"}])).await)["priority"], "P1");
        assert_failed(&desk.run(json!([{"id": "a", "agent": "g/typed", "message": "other"}])).await, "at /priority");
    }
}

#[tokio::test]
async fn a_field_that_is_missing_or_a_context_that_is_too_large_fails_the_run() {
    let desk = Desk::new(&["b", "huge"], flaky).await;
    let second = |member: &str, text| json!([{"id": "a", "agent": "g/b"}, {"id": "b", "agent": "g/b", member: text}]);
    assert_failed(&desk.run(second("message", "{{a.field}}")).await, "it is plain text, with no field 'field'");
    assert_failed(&desk.run(second("when", "a")).await, "its condition failed");
    let steps = Value::from_iter(["a", "b", "c"].map(|id| json!({"id": id, "agent": "g/huge"})));
    assert_failed(&desk.run(steps).await, "limit of 8 MiB");
}

#[tokio::test]
async fn a_task_that_is_named_after_it_was_given_up_is_canceled() {
    for is_canceled in [true, false] {
        let desk = Desk::new(&["late:s", "quick:s"], Sent::echo).await;
        desk.workers.set_silent("late", true);
        ["late", "quick"].into_iter().for_each(|agent| desk.workers.hold(agent));
        let path = desk.begin(json!([{"id": "a", "find": {"group": "g"}, "gather": "first"}])).await;
        desk.until(|workers| workers.sent("").len() == 2).await;
        match is_canceled {
            true => drop(desk.post(&format!("{path}/cancel"), json!({})).await.ok()),
            false => desk.workers.release("quick"),
        }
        desk.ended(&path).await;
        desk.workers.set_silent("late", false);
        desk.until(|workers| workers.canceled().contains(&"late".into())).await;
    }
}

#[tokio::test]
async fn an_agent_has_one_voice_in_a_quorum() {
    let desk = Desk::new(&["a"], Sent::echo).await;
    let run = desk.run(json!([{"id": "a", "find": {"group": ["g", "g"]}, "gather": 2}])).await;
    assert_failed(&run, "the agents that match are 1");
}
