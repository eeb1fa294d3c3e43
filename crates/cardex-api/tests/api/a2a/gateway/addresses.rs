//! An agent's own address: its card, and every pair of protocols.

use futures_util::TryStreamExt;

use super::*;

#[tokio::test]
async fn any_client_reaches_any_agent() {
    let (gateway, (agent, _folder)) = (Gateway::start(guarded()).await, Scripted::in_folder(json!({})).await);
    let parts =
        [Part::text("hi"), Part::data(json!([1, 2.5])), Part::data(json!({"n": 3})), Part::file("f", &[0, 255])];
    for (index, theirs) in Protocol::ALL.into_iter().enumerate() {
        gateway.publish(&format!("a{index}"), card_at(&format!("{}/a2a", agent.url), theirs)).await;
        for ours in Protocol::ALL {
            let client = gateway.client("caller", &format!("agents/g/a{index}/versions/1"), ours);
            let asked = client.send(cue("tck-input-required")).await;
            let message = reply_to(&asked, Message { parts: parts.to_vec(), ..cue("echo") });
            let mut task = Task::default();
            let events: Vec<_> = client.events(Params::Stream(message.into())).await.try_collect().await.unwrap();
            events.into_iter().for_each(|event| task.apply(event));
            assert_eq!(
                (&task.id, task.status.state, &task.artifacts[0].parts[..]),
                (&asked.id, TaskState::Completed, &parts[..]),
                "{ours} to {theirs}"
            );
            let refusal = client.refusal(Params::CancelTask(task.id.into())).await;
            assert!(refusal.kind == ErrorKind::TaskNotCancelable && refusal.message.starts_with("g/a"), "{refusal}");
        }
    }
}

#[tokio::test]
async fn a_card_and_an_extended_card_point_at_the_gateway() {
    let (gateway, (agent, _folder)) = (Gateway::start(guarded()).await, Scripted::in_folder(json!({})).await);
    let mut own = card_at(&format!("{}/a2a", agent.url), Protocol::Rest03);
    own["signatures"] = json!([{"protected": "e30", "signature": "c2ln"}]);
    own["securitySchemes"] = json!({"theirs": {"httpAuthSecurityScheme": {"scheme": "Bearer"}}});
    own["skills"][0]["securityRequirements"] = json!([{"schemes": {"theirs": {"list": []}}}]);
    own["x-kept"] = true.into();
    gateway.publish("a%20b", own).await;

    let tenant = "agents/g/a%20b/versions/1";
    let served = gateway.get("caller", &format!("/gateway/{tenant}/.well-known/agent-card.json")).await.ok();
    assert_eq!((&served["x-kept"], &served["skills"][0]["id"]), (&json!(true), &json!("greet")));
    assert_eq!(served["url"], format!("{}/gateway/{tenant}", gateway.server.url));
    let extended =
        gateway.client("caller", tenant, Protocol::Grpc).call(Params::GetExtendedCard(Default::default())).await;
    let Ok(Outcome::Card(extended)) = extended else { panic!("no card came") };
    for card in [served, extended] {
        assert_eq!(card["supportedInterfaces"][2]["tenant"], tenant);
        assert!(
            each(&card["supportedInterfaces"], "url")
                .iter()
                .all(|url| !agent.url.contains(url) && !url.contains(&agent.url))
        );
        assert!(card.get("signatures").is_none() && !card.to_string().contains("theirs"), "{card}");
    }
    gateway.get("", &format!("/gateway/{tenant}/.well-known/agent-card.json")).await.expect(401);

    let for_adk = gateway.get("caller", &format!("/gateway/{tenant}/.well-known/agent.json")).await.ok();
    assert_eq!(each(&for_adk["supportedInterfaces"], "url"), [for_adk["url"].as_str().unwrap(); 4]);
}

#[tokio::test]
async fn a_tenant_names_the_address_on_grpc_with_or_without_the_registrys_agent() {
    for enabled in [true, false] {
        let settings = json!({"agent": {"enabled": enabled}, "gateway": {"default_tenant": "agents/g/usual"}});
        let (gateway, usual, other) = (Gateway::start(settings).await, Mock::agent().await, Mock::agent().await);
        gateway.register("usual", &usual.url).await;
        gateway.register("other", &other.url).await;
        for tenant in ["", "agents/g/other", "agents/g/other"] {
            gateway.client("", tenant, Protocol::Grpc).task(hello()).await;
        }
        assert_eq!([usual.requests().len(), other.requests().len()], [1, 2]);
        let refusal = gateway.client("", "g/other", Protocol::Grpc).refusal(hello()).await;
        assert!(refusal.message.contains("agents/GROUP/ID"), "{refusal}");
    }
}

#[tokio::test]
async fn an_agent_that_cannot_stream_answers_a_stream_in_one_event() {
    let (gateway, agent) = (Gateway::start(json!({})).await, Mock::agent().await);
    let mut card = card_at(&agent.url, Protocol::JsonRpc);
    card["capabilities"]["streaming"] = false.into();
    gateway.publish("a", card).await;
    let events = gateway.client("", "agents/g/a", Protocol::Rest).events(Params::Stream(cue("echo").into())).await;
    let events: Vec<_> = events.try_collect().await.unwrap();
    assert_eq!(events.iter().map(Event::state).collect::<Vec<_>>(), [Some(TaskState::Completed)]);
    assert_eq!(agent.requests()[0].1["method"], "SendMessage");
}

#[tokio::test]
async fn an_agent_that_is_absent_down_slow_no_agent_or_a_loop_is_named() {
    let gateway = Gateway::start(json!({})).await;
    let ((down, _port), page, locked) = (closed_port(), Mock::with_status(200).await, Mock::with_status(401).await);
    gateway.register("down", &down).await;
    gateway.publish("down-grpc", card_at(&down, Protocol::Grpc)).await;
    gateway.register("page", &page.url).await;
    gateway.register("locked", &locked.url).await;
    gateway.register("loop", &format!("{}/gateway/agents/g/loop", gateway.server.url)).await;
    let impatient = Gateway::start(json!({"gateway": {"reply_seconds": 1}})).await;
    let _slow = impatient.agent("slow").await;
    for (gateway, id, kind) in [
        (&gateway, "absent", ErrorKind::NotFound),
        (&gateway, "down", ErrorKind::Unreachable),
        (&gateway, "down-grpc", ErrorKind::Unreachable),
        (&gateway, "page", ErrorKind::InvalidAgentResponse),
        (&gateway, "locked", ErrorKind::Forbidden),
        (&gateway, "loop", ErrorKind::UnsupportedOperation),
        (&impatient, "slow", ErrorKind::TimedOut),
    ] {
        let client = gateway.client("", &format!("agents/g/{id}"), Protocol::JsonRpc);
        let refusal = client.refusal(Params::Send(cue("hang").into())).await;
        assert!(refusal.kind == kind && refusal.message.contains(&format!("g/{id}")), "{refusal:?}");
        assert!(!refusal.message.contains("inner page"));
    }
}

#[tokio::test]
async fn a_silent_grpc_stream_is_ended() {
    let gateway = Gateway::start(json!({"outbound": {"idle_seconds": 1}})).await;
    let (agent, _folder) = Scripted::in_folder(json!({"search": {"model": "off"}})).await;
    gateway.publish("a", card_at(&agent.url, Protocol::Grpc)).await;
    let request = gateway.request("", Method::POST, "/gateway/agents/g/a/message:stream");
    let events = Reply::to(request.json(&json!({"message": cue("hang")})));
    let events = tokio::time::timeout(std::time::Duration::from_secs(60), events).await.unwrap().text();
    assert!(events.contains("g/a: the reply broke off"), "{events}");
}
