//! Pipelines, fan-out and routing.

use super::*;

fn triage(sent: &Sent) -> Answer {
    match sent.agent.as_str() {
        "triage" => Answer::Text("```json\n{\"priority\": \"P1\", \"score\": 7}\n```".into()),
        "sly" => Answer::Text("{{original}} {{#if a}}x{{/if}}".into()),
        _ => sent.echo(),
    }
}

#[tokio::test]
async fn a_pipeline_accumulates_context_and_stores_each_step() {
    let desk = Desk::new(&["triage", "sly", "b"], triage).await;
    let steps = json!([
        {"id": "a", "find": {"group": "g", "skill": "triage"}},
        {"id": "sly", "agent": "g/sly", "message": {"level": "{{a.score}}", "all": ["{{original}}!"]}},
        {"id": "b", "agent": "g/b@1.0.0", "message": "{{original}} {{a.priority}} {{sly}}{{#if a.other}}?{{/if}}"},
    ]);
    let run =
        desk.run_file(json!({"name": "N", "steps": steps, "output": {"reply": "{{b}}", "triage": "{{a}}"}})).await;
    let reply = "b(hi P1 {{original}} {{#if a}}x{{/if}})";
    assert_eq!(*output(&run), json!({"reply": reply, "triage": {"priority": "P1", "score": 7}}));
    assert_eq!(desk.workers.sent("sly")[0].text, r#"{"level":7,"all":["hi!"]}"#);
    let stored = desk.get(&path_of(&run)).await.ok();
    assert_eq!(stored, run);
    assert_eq!(each(&stored["steps"], "agent"), ["g/triage@1.0.0", "g/sly@1.0.0", "g/b@1.0.0"]);
    assert_eq!((&stored["steps"][0]["input"], &stored["steps"][2]["needs"]), (&json!("hi"), &json!(["a", "sly"])));
}

#[tokio::test]
async fn steps_that_do_not_depend_on_each_other_run_side_by_side() {
    let desk = Desk::new(&["a", "b", "c"], Sent::echo).await;
    ["a", "b"].into_iter().for_each(|agent| desk.workers.hold(agent));
    let steps = json!([{"id": "c", "agent": "g/c", "message": "{{a}}", "after": "b"}, {"id": "a", "agent": "g/a"}, {"id": "b", "agent": "g/b"}]);
    let path = desk.begin(steps).await;
    desk.until(|workers| workers.sent("").len() == 2).await;
    desk.workers.release("a");
    let run = desk.once(&path, |run| run["steps"][1]["state"] == "completed").await;
    assert_eq!(each(&run["steps"], "state"), ["pending", "completed", "working"]);
    desk.workers.release("b");
    assert_eq!(desk.ended(&path).await["steps"][0]["output"], "c(a(hi))");
}

#[tokio::test]
async fn a_fan_out_keeps_to_its_concurrency_and_gathers_all() {
    let desk = Desk::new(&["r1:review", "r2:review", "r3:review", "other"], Sent::echo).await;
    ["r1", "r2"].into_iter().for_each(|agent| desk.workers.hold(agent));
    let step = json!({"id": "r", "find": {"group": "g", "skill": "review"}, "gather": "all", "concurrency": 2});
    let path = desk.begin(json!([step])).await;
    let run = desk.once(&path, |run| has_task(run, 0)).await;
    assert_eq!(each(&run["steps"][0]["calls"], "state"), ["working", "working", "pending"]);
    ["r1", "r2"].into_iter().for_each(|agent| desk.workers.release(agent));
    assert_eq!(each(output(&desk.ended(&path).await), "output"), ["r1(hi)", "r2(hi)", "r3(hi)"]);
}

#[tokio::test]
async fn the_first_answer_or_a_quorum_ends_a_fan_out_and_the_rest_are_canceled() {
    for (gather, quick) in [(json!("first"), &["r2"][..]), (json!(2), &["r1", "r3"])] {
        let desk = Desk::new(&["r1:review", "r2:review", "r3:review"], Sent::echo).await;
        ["r1", "r2", "r3"].into_iter().for_each(|agent| desk.workers.hold(agent));
        let path = desk.begin(json!([{"id": "r", "find": {"group": "g"}, "gather": gather}])).await;
        let are_named = |calls: &Vec<Value>| calls.len() == 3 && calls.iter().all(|call| call["taskId"].is_string());
        desk.once(&path, |run| run["steps"][0]["calls"].as_array().is_some_and(are_named)).await;
        quick.iter().for_each(|agent| desk.workers.release(agent));
        let run = desk.ended(&path).await;
        let mut answers = output(&run).as_str().map_or_else(|| each(&run["output"], "output"), |only| vec![only]);
        answers.sort();
        assert_eq!(answers, Vec::from_iter(quick.iter().map(|agent| format!("{agent}(hi)"))));
        desk.until(|workers| workers.canceled().len() == 3 - quick.len()).await;
    }
}

#[tokio::test]
async fn conditions_route_a_run() {
    let desk = Desk::new(&["triage", "urgent", "calm"], triage).await;
    let steps = json!([
        {"id": "t", "agent": "g/triage"},
        {"id": "urgent", "agent": "g/urgent", "when": "t.priority == 'P1' && t.score > 5 && input.tier == 'gold'"},
        {"id": "calm", "agent": "g/calm", "when": "urgent == null"},
    ]);
    let source = json!({"name": "N", "steps": steps, "output": "{{urgent}}{{calm}}"}).to_string();
    for (tier, states, reply) in
        [("gold", ["completed", "skipped"], "urgent(hi)"), ("tin", ["skipped", "completed"], "calm(hi)")]
    {
        let run = desk
            .post("/api/v1/runs", json!({"source": source, "text": "hi", "data": {"tier": tier}, "wait": true}))
            .await
            .ok();
        assert_eq!((output(&run).as_str(), &each(&run["steps"], "state")[1..]), (Some(reply), &states[..]));
    }
}

#[tokio::test]
async fn find_takes_every_filter() {
    let desk = Desk::new(&["usual:s"], Sent::echo).await;
    let mut card = desk.workers.card("special", "s", false);
    card["version"] = "2.3.0".into();
    card["description"] = "Converts currencies".into();
    card["provider"] = json!({"organization": "Example Bank", "url": "https://bank.example"});
    card["defaultInputModes"] = json!(["image/png"]);
    card["defaultOutputModes"] = json!(["audio/ogg"]);
    card["skills"][0]["tags"] = json!(["money"]);
    desk.post("/api/v1/groups/h/entries?id=special&label=tier=gold", card).await.ok();
    let filters = json!({
        "capability": "streaming:false", "inputMode": "image", "outputMode": "audio/ogg", "version": ">=2.1, <3", "tag": "money",
        "provider": "example bank", "labels": {"tier": "gold"}, "name": "spec", "query": "currency", "group": "h",
    });
    for (name, value) in filters.as_object().unwrap() {
        let mut find = json!({"group": ["g", "h"], "skill": "s"});
        find[name] = value.clone();
        let run = desk.run(json!([{"id": "a", "find": find, "gather": "all"}])).await;
        assert_eq!(each(output(&run), "agent"), ["h/special@2.3.0"], "{name}");
    }
    for find in
        [json!({"group": "g", "healthy": true}), json!({"group": "g", "signed": true}), json!({"group": "none"})]
    {
        assert_failed(&desk.run(json!([{"id": "a", "find": find}])).await, "no agent");
    }
}

#[tokio::test]
async fn a_step_sends_a_stored_prompt() {
    let desk = Desk::new(&["triage", "b"], triage).await;
    let variables = json!({"about": {"type": "string", "required": true}, "score": {"type": "integer", "maximum": 9}});
    desk.publish("g/p", json!({"templateId": "p", "template": "{{score}}: {{about}}", "variables": variables})).await;
    let steps = |score| json!([{"id": "t", "agent": "g/triage"}, {"id": "b", "agent": "g/b", "prompt": "g/p", "variables": {"about": "{{t}}", "score": score}}]);
    assert_eq!(output(&desk.run(steps("{{t.score}}")).await), r#"b(7: {"priority":"P1","score":7})"#);
    assert_failed(&desk.run(steps("10")).await, "must be at most 9");
}
