//! A2A agents on loopback for the steps of workflows. They count what they are sent, and outlive any registry.

use std::collections::{HashMap, HashSet};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};

use serde_json::{Value, json};

use crate::cards::card;

const WORKING: &str = "TASK_STATE_WORKING";

/// Any number of agents at one address, each named by its path.
#[derive(Clone)]
pub struct Workers(Arc<Shared>);

struct Shared {
    url: String,
    script: Box<dyn Fn(&Sent) -> Answer + Send + Sync>,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    sent: Vec<Sent>,
    tasks: HashMap<String, Value>,
    held: HashSet<String>,
    silent: HashSet<String>,
    canceled: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Sent {
    pub agent: String,
    /// The first part's text, or its data as JSON.
    pub text: String,
    pub message_id: String,
    /// It goes on with a task.
    pub is_answer: bool,
    /// How many messages this agent had before.
    pub earlier: usize,
}

pub enum Answer {
    Text(String),
    Data(Value),
    /// The end of a state's name, such as `FAILED` or `INPUT_REQUIRED`, and what the agent says with it.
    State(&'static str, &'static str),
    /// Breaks the connection.
    HangUp,
}

impl Sent {
    /// `agent(text)`.
    pub fn echo(&self) -> Answer {
        Answer::Text(format!("{}({})", self.agent, self.text))
    }
}

impl Workers {
    /// The script runs on the thread of the connection, so it may sleep.
    pub fn start(script: impl Fn(&Sent) -> Answer + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (state, changed) = Default::default();
        let workers = Self(Arc::new(Shared { url, script: Box::new(script), state, changed }));
        let serving = workers.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let workers = serving.clone();
                std::thread::spawn(move || workers.serve(&stream));
            }
        });
        workers
    }

    /// One that streams names its task at once. One that does not is silent until it is done.
    pub fn card(&self, agent: &str, skill: &str, streams: bool) -> Value {
        let mut card = card(agent, "1.0.0", &[skill]);
        card["supportedInterfaces"][0]["url"] = format!("{}/{agent}", self.0.url).into();
        card["capabilities"]["streaming"] = streams.into();
        card
    }

    /// The agent takes messages, and does not work on them until it is released.
    pub fn hold(&self, agent: &str) {
        self.state().held.insert(agent.into());
    }

    pub fn release(&self, agent: &str) {
        self.state().held.remove(agent);
        self.0.changed.notify_all();
    }

    /// While it is silent, an agent that streams takes messages and does not name their tasks.
    pub fn set_silent(&self, agent: &str, is_silent: bool) {
        match is_silent {
            true => self.state().silent.insert(agent.into()),
            false => self.state().silent.remove(agent),
        };
        self.0.changed.notify_all();
    }

    /// To the agents whose names start so.
    pub fn sent(&self, prefix: &str) -> Vec<Sent> {
        self.state().sent.iter().filter(|sent| sent.agent.starts_with(prefix)).cloned().collect()
    }

    /// The agent of each task that was canceled.
    pub fn canceled(&self) -> Vec<String> {
        self.state().canceled.clone()
    }

    fn serve(&self, mut stream: &TcpStream) -> Option<()> {
        stream.set_nodelay(true).ok()?;
        let mut reader = BufReader::new(stream);
        loop {
            let lines = reader.by_ref().lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let length =
                head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
            let mut body = vec![0; length?];
            reader.read_exact(&mut body).ok()?;
            let (agent, call) = (&head[0].split(' ').nth(1)?[1..], serde_json::from_slice::<Value>(&body).ok()?);
            let result = |result: Value| json!({"jsonrpc": "2.0", "id": call["id"], "result": result});
            let (method, id) = (call["method"].as_str()?, call["params"]["id"].as_str().unwrap_or_default());
            let reply = match method {
                "SendMessage" if call["params"]["configuration"]["returnImmediately"] == true => {
                    let (workers, taken) = (self.clone(), self.take(agent, &call["params"]["message"]));
                    let opening = result(json!({"task": self.state().tasks[&taken.1]}));
                    std::thread::spawn(move || workers.work(&taken));
                    opening
                }
                "SendMessage" => result(self.work(&self.take(agent, &call["params"]["message"]))?),
                "SendStreamingMessage" => {
                    let taken = self.take(agent, &call["params"]["message"]);
                    let opening = result(json!({"task": self.state().tasks[&taken.1]}));
                    drop(self.0.changed.wait_while(self.state(), |state| state.silent.contains(agent)));
                    // The work goes on even if the caller has left.
                    drop(write!(
                        stream,
                        "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\ndata: {opening}\n\n"
                    ));
                    self.work(&taken)?;
                    let event = format!("data: {}\n\n", result(json!({"task": self.state().tasks[&taken.1]})));
                    return stream.write_all(event.as_bytes()).ok();
                }
                _ => match self.on_task(agent, method, id) {
                    Ok(task) => result(task),
                    Err(code) => json!({"jsonrpc": "2.0", "id": call["id"], "error": {"code": code, "message": "no"}}),
                },
            };
            let (head, body) = ("HTTP/1.1 200 OK\r\nContent-Type: application/json", reply.to_string());
            stream.write_all(format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).as_bytes()).ok()?;
        }
    }

    /// Counts a message, and gives it with the id of its task.
    fn take(&self, agent: &str, message: &Value) -> (Sent, String) {
        let (mut state, part) = (self.state(), &message["parts"][0]);
        let id = message["taskId"].as_str().map_or_else(|| format!("task-{}", state.sent.len()), String::from);
        let sent = Sent {
            agent: agent.into(),
            text: part["text"].as_str().map_or_else(|| part["data"].to_string(), String::from),
            message_id: message["messageId"].as_str().unwrap_or_default().into(),
            is_answer: state.tasks.contains_key(&id),
            earlier: state.sent.iter().filter(|sent| sent.agent == agent).count(),
        };
        state.sent.push(sent.clone());
        state.tasks.insert(id.clone(), json!({"id": id, "contextId": "context", "status": {"state": WORKING}}));
        (sent, id)
    }

    /// The result of a send. `None` hangs up.
    fn work(&self, (sent, id): &(Sent, String)) -> Option<Value> {
        drop(self.0.changed.wait_while(self.state(), |state| state.held.contains(&sent.agent)));
        let (state, said, part) = match (self.0.script)(sent) {
            Answer::Text(text) => ("COMPLETED", "", json!({"text": text})),
            Answer::Data(data) => ("COMPLETED", "", json!({"data": data})),
            Answer::State(state, said) => (state, said, Value::Null),
            Answer::HangUp => return self.state().tasks.remove(id).and(None),
        };
        let message = json!({"messageId": "said", "role": "ROLE_AGENT", "parts": [{"text": said}]});
        let artifacts = Vec::from_iter(part.is_object().then(|| json!({"artifactId": "result", "parts": [part]})));
        let status = json!({"state": format!("TASK_STATE_{state}"), "message": message});
        let task = json!({"id": id, "contextId": "context", "status": status, "artifacts": artifacts});
        self.state().tasks.insert(id.clone(), task.clone());
        Some(json!({"task": task}))
    }

    fn on_task(&self, agent: &str, method: &str, id: &str) -> Result<Value, i32> {
        let mut state = self.state();
        let task = state.tasks.get(id).cloned().ok_or(-32001)?;
        match method {
            "GetTask" => Ok(task),
            "CancelTask" => {
                state.canceled.push(agent.into());
                Ok(json!({"id": id, "status": {"state": "TASK_STATE_CANCELED"}}))
            }
            _ => Err(-32004),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap()
    }
}
