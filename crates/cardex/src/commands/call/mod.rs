//! `cardex call`.

mod agent;
mod transcript;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use agent::{Address, Agent};
use anyhow::{Context, Result, bail};
use cardex_a2a::{Event, Message, Outcome, Params, Part, Role, TaskState};
use clap::error::ErrorKind::ValueValidation;
use futures_util::TryStreamExt;
use reqwest::header::{HeaderName, HeaderValue};
use serde_json::Value;
use transcript::Transcript;

use crate::client::Connection;
use crate::input;

const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// Sends a message to an agent, and prints its answer as it comes.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cardex call support/translator 'Good morning'\n  \
                        cardex call --skill support/translate 'Good morning'\n  \
                        cardex call http://127.0.0.1:8080 validate --file order.avsc\n\n\
                        At a terminal, an agent's question is answered on the spot; in a script, with --task.")]
pub struct Call {
    /// GROUP/ID[@VERSION], which is called through the registry, or the URL of an agent or of its card
    #[arg(value_name = "ENTRY|URL")]
    agent: String,
    /// Reads ENTRY as GROUP/SKILL, and lets the registry choose among the group's agents that have the skill
    #[arg(long)]
    skill: bool,
    #[arg(required_unless_present_any = ["data", "file"])]
    text: Vec<String>,
    /// Adds a data part
    #[arg(long, value_name = "JSON", value_parser = |text: &str| serde_json::from_str::<Value>(text))]
    data: Vec<Value>,
    /// Adds a file part
    #[arg(long)]
    file: Vec<PathBuf>,
    /// Goes on with a task that waits for an answer
    #[arg(long, value_name = "ID")]
    task: Option<String>,
    /// Goes on with a conversation
    #[arg(long, value_name = "ID")]
    context: Option<String>,
    /// Sends a header, such as the credentials of an agent that is called by URL
    #[arg(long, short = 'H', value_name = "NAME: VALUE", value_parser = header)]
    header: Vec<(HeaderName, HeaderValue)>,
    #[command(flatten)]
    connection: Connection,
}

impl Call {
    pub fn run(self) -> Result<ExitCode> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let (mut message, registry) = (self.message()?, self.connection.client()?);
        let address = if self.skill { Address::of_skill(&self.agent) } else { Address::of_agent(&self.agent) };
        let address = address.unwrap_or_else(|cause| clap::Error::raw(ValueValidation, format!("{cause}\n")).exit());
        let agent = runtime.block_on(Agent::at(&address, &registry, self.header.into_iter().collect()))?;
        let mut transcript = Transcript::new(self.connection.json);
        loop {
            runtime.block_on(exchange(&agent, message, &mut transcript))?;
            let Some(task) = transcript.finish()? else { return Ok(ExitCode::SUCCESS) };
            let state = task.status.state;
            if state == TaskState::InputRequired
                && let Some(answer) = input::answer("Your answer:")?
            {
                let answer = Message::new(Role::User, vec![Part::text(answer)]);
                message = Message { task_id: task.id, context_id: task.context_id, ..answer };
                continue;
            }
            match state {
                TaskState::Completed => return Ok(ExitCode::SUCCESS),
                _ if state.is_interrupted() => bail!("the task is {}; go on with --task {}", state.label(), task.id),
                _ => bail!("the task ended as {}", state.label()),
            }
        }
    }

    fn message(&self) -> Result<Message> {
        let text = (!self.text.is_empty()).then(|| Part::text(self.text.join(" ")));
        let mut parts: Vec<_> = text.into_iter().chain(self.data.iter().cloned().map(Part::data)).collect();
        for path in &self.file {
            let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
            parts.push(Part::file(path.file_name().unwrap_or_default().to_string_lossy(), &bytes));
        }
        let (task_id, context_id) = (self.task.clone().unwrap_or_default(), self.context.clone().unwrap_or_default());
        Ok(Message { task_id, context_id, ..Message::new(Role::User, parts) })
    }
}

/// Sends a message, and follows its task until that ends or waits.
async fn exchange(agent: &Agent, message: Message, transcript: &mut Transcript) -> Result<()> {
    let Outcome::Stream(mut events) = agent.send(Params::Stream(message.into())).await? else {
        bail!("no stream came")
    };
    let mut is_empty = true;
    while let Some(event) = events.try_next().await? {
        // An agent may keep the stream open while its task waits.
        let is_last = matches!(&event, Event::StatusUpdate(update) if update.status.state.is_settled());
        is_empty = false;
        transcript.show(event)?;
        if is_last {
            break;
        }
    }
    if is_empty {
        bail!("the agent closed its stream without an answer");
    }
    while let Some(id) = transcript.unsettled() {
        tokio::time::sleep(POLL_INTERVAL).await;
        if let Outcome::Task(task) = agent.send(Params::GetTask(id.into())).await? {
            transcript.show(Event::Task(task))?;
        }
    }
    Ok(())
}

fn header(text: &str) -> Result<(HeaderName, HeaderValue)> {
    let (name, value) = text.split_once(':').context("it has no colon")?;
    Ok((name.trim().parse()?, value.trim().parse()?))
}
