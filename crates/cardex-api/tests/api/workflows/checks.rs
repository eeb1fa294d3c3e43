//! What is checked when a workflow is published.

use super::*;

async fn desk() -> Desk {
    let desk = Desk::new(&["plain"], Sent::echo).await;
    desk.publish("g/schema", json!({"type": "object", "properties": {"priority": {"type": "string"}}})).await;
    desk.publish("g/prompt", json!({"templateId": "p", "template": "{{a}}", "variables": {"a": {"required": true}}}))
        .await;
    let mut card = desk.workers.card("typed", "triage", false);
    card["skills"][0]["outputSchema"] = "urn:apicurio:g/schema".into();
    desk.publish("g/typed", card).await;
    desk
}

#[tokio::test]
async fn a_faulty_file_is_refused_with_line_and_cause() {
    let desk = desk().await;
    let head =
        "name: N\nsteps:\n  - id: t\n    agent: g/typed\n  - {id: f, find: {group: g, skill: triage}}\n  - id: b\n";
    for (rest, line, cause) in [
        ("agent: g/absent", 7, "g/absent"),
        ("agent: g/typed@9", 7, "version '9'"),
        ("agent: g/schema", 7, "is no agent"),
        ("agent: g/plain\n    skill: other", 7, "has no skill 'other'"),
        ("agent: g/plain\n    mesage: x", 8, "unknown field 'mesage'"),
        ("agent: g/plain\n    message: '{{nobody}}'", 8, "unknown variable 'nobody'"),
        ("agent: g/plain\n    message: '{{t.urgency}}'", 8, "has no field 'urgency'; it has 'priority'"),
        ("agent: g/plain\n    when: f.urgency == 1", 8, "has no field 'urgency'"),
        ("agent: g/plain\n    message: '{{b}}'", 6, "b → b"),
        ("agent: g/plain\n    prompt: g/prompt", 8, "needs 'a'"),
        ("agent: g/plain\n    outputSchema: g/plain", 8, "is no schema"),
        ("agent: g/plain\n   message: x", 8, ""),
    ] {
        let refusal = desk.publish_text("w", &format!("{head}    {rest}\n")).await.expect(400);
        let problem = &refusal["problems"][0];
        assert!(
            problem["position"]["line"] == line && problem["message"].as_str().unwrap().contains(cause),
            "{rest}: {refusal}"
        );
    }
    desk.publish_text("w", &format!("{head}    agent: g/plain\n    message: '{{{{t.priority}}}}'")).await.ok();
    let graph = desk.get("/api/v1/groups/g/entries/w/graph").await.ok();
    assert_eq!(
        (each(&graph["steps"], "id"), &graph["edges"]),
        (vec!["t", "f", "b"], &json!([{"from": "t", "to": "b"}]))
    );
    let absent = json!({"source": format!("{head}    agent: g/absent"), "text": "hi"});
    desk.post("/api/v1/runs", absent).await.refused(400, "at line 7");
}

#[tokio::test]
async fn workflows_that_call_each_other_in_a_circle_are_refused() {
    let desk = desk().await;
    let calling = |agent: &str| format!("name: N\nsteps: [{{id: a, agent: g/{agent}}}]");
    desk.publish_text("inner", &calling("plain")).await.ok();
    desk.publish_text("outer", &calling("inner")).await.ok();
    desk.publish_text("inner", &calling("outer")).await.refused(400, "in a circle");
    desk.publish_text("inner", &calling("inner@1")).await.ok();
}

#[tokio::test]
async fn a_workflow_depends_on_its_agents_and_prompts_and_on_their_schemas() {
    let desk = desk().await;
    desk.publish_text("w", "name: N\nsteps: [{id: a, agent: g/typed, prompt: g/prompt, variables: {a: x}}]").await.ok();
    for used in ["typed", "prompt", "schema"] {
        let found = desk.get(&format!("/api/v1/groups/g/entries/{used}/dependants")).await.ok();
        assert!(each(&found["dependants"], "entry").contains(&"g/w@1"), "{used}: {found}");
    }
    let schema = desk.get("/.well-known/schemas/workflow/v1").await.ok();
    assert_eq!(schema["required"], json!(["name", "steps"]));
}
