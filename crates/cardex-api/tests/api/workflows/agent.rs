//! A published workflow as an A2A agent.

use super::*;

const GATEWAY: &str = "/gateway/agents/g";

fn asking(sent: &Sent) -> Answer {
    match (sent.agent.as_str(), sent.is_answer) {
        ("ask", false) => Answer::State("INPUT_REQUIRED", "Which order?"),
        ("login", false) => Answer::State("AUTH_REQUIRED", "Sign in first"),
        _ => sent.echo(),
    }
}

async fn rpc(desk: &Desk, id: &str, method: &str, params: Value) -> Reply {
    let request = desk.request(Method::POST, &format!("{GATEWAY}/{id}")).header("a2a-version", "1.0");
    Reply::to(request.json(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))).await
}

fn saying(text: &str, task: &Value) -> Value {
    json!({"message": {"messageId": text, "role": "ROLE_USER", "taskId": task["id"], "parts": [{"text": text}]}})
}

fn events(reply: &Reply) -> Vec<Value> {
    reply.text().lines().filter_map(|line| serde_json::from_str(line.strip_prefix("data: ")?).ok()).collect()
}

#[tokio::test]
async fn a_run_streams_each_step() {
    let desk = Desk::new(&["a", "b"], Sent::echo).await;
    desk.publish_text("w", "name: N\nsteps: [{id: a, agent: g/a}, {id: b, agent: g/b, message: '{{a}}'}]").await.ok();
    let events = events(&rpc(&desk, "w", "SendStreamingMessage", saying("hi", &Value::Null)).await);
    let all = |pointer| Vec::from_iter(events.iter().filter_map(|event| event["result"].pointer(pointer)?.as_str()));
    assert_eq!(all("/statusUpdate/status/message/parts/0/text"), ["a: working", "a: completed\nb: working"]);
    assert_eq!(all("/artifactUpdate/artifact/parts/0/text"), ["b(a(hi))"]);
    assert_eq!(all("/statusUpdate/status/state").last(), Some(&"TASK_STATE_COMPLETED"));
    let listed = desk.get("/api/v1/runs?workflow=g/w&state=completed").await.ok();
    assert_eq!((each(&listed["runs"], "workflow"), each(&listed["runs"], "preview")), (vec!["g/w@1"], vec!["hi"]));
}

#[tokio::test]
async fn questions_pass_up_through_nested_workflows_and_answers_down() {
    let desk = Desk::new(&["first", "ask", "login"], asking).await;
    let inner = "name: I\nsteps: [{id: a, agent: g/ask}, {id: l, agent: g/login}]\noutput: '{{a}} {{l}}'";
    desk.publish_text("inner", inner).await.ok();
    desk.publish_text("w", "name: O\nsteps: [{id: f, agent: g/first}, {id: i, agent: g/inner, after: f}]").await.ok();
    let mut task = Value::Null;
    for (text, state, said) in [("hi", "INPUT_REQUIRED", "Which order?"), ("42", "AUTH_REQUIRED", "Sign in first")] {
        task = rpc(&desk, "w", "SendMessage", saying(text, &task)).await.ok()["result"]["task"].take();
        assert_eq!(task["status"]["state"], format!("TASK_STATE_{state}"), "{task}");
        assert_eq!(task["status"]["message"]["parts"][0]["text"], said);
    }
    // The run keeps the version that it began with.
    desk.publish_text("w", "name: O\nsteps: [{id: other, agent: g/first}]").await.ok();
    let run = desk.get(&path_of(&task)).await.ok();
    assert_eq!(
        (&run["question"], each(&run["steps"], "state")),
        (&json!("Sign in first"), vec!["completed", "auth-required"])
    );
    let run = desk.post(&(path_of(&task) + "/answer"), json!({"text": "done", "wait": true})).await.ok();
    assert_eq!((output(&run), desk.workers.sent("first").len()), (&json!("ask(42) login(done)"), 1));
    desk.post(&(path_of(&task) + "/answer"), json!({"text": "more"})).await.refused(409, "completed");
}

#[tokio::test]
async fn an_agent_that_cannot_stream_gets_its_answer_too() {
    let desk = Desk::new(&[], asking).await;
    desk.publish("g/ask", desk.workers.card("ask", "s", false)).await;
    let run = desk.run(json!([{"id": "a", "agent": "g/ask"}])).await;
    let run = desk.post(&(path_of(&run) + "/answer"), json!({"text": "42", "wait": true})).await.ok();
    assert_eq!(output(&run), "ask(42)");
}

#[tokio::test]
async fn an_agent_that_cannot_stream_is_asked_after_its_task_in_a_long_step() {
    let desk = Desk::new(&[], Sent::echo).await;
    desk.publish("g/slow", desk.workers.card("slow", "s", false)).await;
    desk.workers.hold("slow");
    let path = desk.begin(json!([{"id": "a", "agent": "g/slow", "timeout": "1h"}])).await;
    desk.once(&path, |run| has_task(run, 0)).await;
    desk.workers.release("slow");
    assert_eq!(output(&desk.ended(&path).await), "slow(hi)");
}

#[tokio::test]
async fn workflows_that_find_each_other_stop_at_the_limit_of_depth() {
    let desk = Desk::new(&[], Sent::echo).await;
    for id in ["ping", "pong"] {
        desk.publish_text(id, "name: N\nsteps: [{id: other, find: {group: g}}]").await.ok();
    }
    assert_failed(
        &desk.post("/api/v1/runs", json!({"workflow": "g/ping", "text": "hi", "wait": true})).await.ok(),
        "8 times",
    );
}

#[tokio::test]
async fn a_cancellation_reaches_the_agents_of_nested_runs_and_whoever_watches() {
    let desk = Desk::new(&["slow", "never"], Sent::echo).await;
    desk.workers.hold("slow");
    desk.publish_text("inner", "name: I\nsteps: [{id: s, agent: g/slow}]").await.ok();
    let path =
        desk.begin(json!([{"id": "i", "agent": "g/inner"}, {"id": "n", "agent": "g/never", "after": "i"}])).await;
    let run = desk.once(&path, |run| has_task(run, 0)).await;
    let inner = path_of(&json!({"id": run["steps"][0]["calls"][0]["taskId"]}));
    desk.once(&inner, |run| has_task(run, 0)).await;
    let watching = desk.request(Method::GET, &format!("{path}/events")).send().await.unwrap();
    assert_eq!(each(&desk.post(&format!("{path}/cancel"), json!({})).await.ok()["steps"], "state"), ["canceled"; 2]);
    desk.until(|workers| workers.canceled() == ["slow"]).await;
    let watched =
        events(&Reply { status: 200, headers: Default::default(), bytes: watching.bytes().await.unwrap().into() });
    assert_eq!(each(&watched.into(), "state"), ["working", "canceled"]);
    assert_eq!((&desk.get(&inner).await.ok()["state"], desk.workers.sent("never").len()), (&json!("canceled"), 0));
    assert_eq!(events(&desk.get(&format!("{path}/events")).await).len(), 1);
}

#[tokio::test]
async fn it_is_found_as_an_agent_on_every_face_that_carries_agents() {
    let desk = Desk::new(&["a"], Sent::echo).await;
    let file = "name: Complaint desk\nskills: [{id: complaints}]\nsteps: [{id: a, find: {group: g}, gather: all}]";
    desk.publish_text("w", file).await.ok();
    let address = format!("{}{GATEWAY}/w", desk.url);
    let found = desk.get("/.well-known/agents?skill=complaints&capability=streaming:true").await.ok();
    assert_eq!(each(&found["agents"], "url"), [&address]);
    for path in ["/.well-known/agents/g/w".into(), format!("{GATEWAY}/w/.well-known/agent-card.json")] {
        let card = desk.get(&path).await.ok();
        assert_eq!(
            (&card["supportedInterfaces"][0]["url"], each(&card["skills"], "id")),
            (&json!(address), vec!["complaints"])
        );
        let checked = desk.post("/api/v1/groups/h/entries?type=AGENT_CARD&dryRun=true", card).await.ok();
        assert_eq!(checked["warnings"], json!([]));
    }
    let hits = desk.get("/api/v1/search?q=complaint&type=AGENT_CARD").await.ok();
    assert_eq!(each(&hits["hits"], "entry"), ["g/w"]);
    assert!(desk.get("/.well-known/ai-catalog.json").await.text().contains("/.well-known/agents/g/w"));
    assert!(desk.get("/.well-known/ard/agents").await.text().contains("/.well-known/agents/g/w"));
    let google = "/v1/projects/g/locations/global";
    let agent = desk.get(&format!("{google}/agents/w")).await.ok();
    assert_eq!(
        (&agent["protocols"][0]["interfaces"][0]["url"], &agent["card"]["content"]["name"]),
        (&json!(address), &json!("Complaint desk"))
    );
    assert_eq!(each(&desk.get(&format!("{google}/agents")).await.ok()["agents"], "name").len(), 2);
    assert_eq!(each(&desk.get(&format!("{google}/services")).await.ok()["services"], "name").len(), 1);
    // Another workflow finds it by its skill, and it does not find itself.
    let run = desk.run(json!([{"id": "w", "find": {"group": "g", "skill": "complaints"}}])).await;
    assert_eq!(each(output(&run), "output"), ["a(hi)"]);
}
