//! What a run decides: when a step starts, whom it calls, whether to try again, and when it has ended.

use std::time::Duration;

use cardex_a2a::new_id;
use cardex_catalog::records::now;
use cardex_formats::workflow::{CONTEXT_LIMIT, FAN_OUT_LIMIT, Gather, OnError, Step, render, text_of, weight};
use serde_json::Value;

use super::attempt::{Effect, Ending, Job};
use super::engine::Engine;
use super::flight::News;
use super::journal::{Call, Failed, Lane, State};
use crate::skills::render_prompt;
use crate::tasks::size_of;

const DEFAULT_CONCURRENCY: usize = 100;
/// The most bytes that a run sends, with each message counted for every agent that gets it.
const SENT_LIMIT: usize = 64 << 20;
/// For one call, over all its agents.
const ATTEMPT_LIMIT: usize = 32;
/// The pause before an agent is tried again. It doubles each time.
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

impl Engine<'_> {
    /// Moves every step as far as it goes without an agent. The error is why the run fails.
    pub async fn advance(&mut self, may_start: bool) -> Result<(), String> {
        let (workflow, mut has_moved) = (self.workflow.clone(), true);
        while std::mem::take(&mut has_moved) {
            for (place, (step, plan)) in workflow.file.steps.iter().zip(&workflow.plans).enumerate() {
                let state = |place: &usize| self.journal.steps[*place].progress.state;
                let ending = match state(&place) {
                    State::Pending if may_start && plan.needs.iter().all(|need| state(need).has_ended()) => {
                        self.begin(place, step).await.unwrap_or_else(|cause| Some(Err(cause)))
                    }
                    State::Working => self.verdict(place, step),
                    _ => None,
                };
                if let Some(ending) = ending {
                    self.end(place, step, ending)?;
                    has_moved = true;
                }
                if self.journal.bytes > CONTEXT_LIMIT {
                    return Err(over_limit());
                }
            }
        }
        if may_start {
            workflow.file.steps.iter().enumerate().for_each(|(place, step)| self.dispatch(place, step));
        }
        Ok(())
    }

    /// `None` if it is now at work.
    async fn begin(&mut self, place: usize, step: &Step) -> Result<Option<Result<State, String>>, String> {
        if !self.holds(place).await.map_err(|cause| format!("its condition failed: {cause}"))? {
            return Ok(Some(Ok(State::Skipped)));
        }
        let input = self.input(step).await?;
        if self.journal.bytes + weight(&input) > CONTEXT_LIMIT {
            return Err(over_limit());
        }
        let mut agents = self.line.agents_for(step, self.own.as_ref()).await.map_err(|error| error.message)?;
        match (step.gather, agents.len()) {
            (_, 0) => return Err("no agent that the caller may call matches its 'find'".into()),
            (None, _) => agents.truncate(1),
            (_, count) if count > FAN_OUT_LIMIT => {
                return Err(format!("more agents match than the limit of {FAN_OUT_LIMIT}"));
            }
            (Some(Gather::Quorum(needed)), count) if count < needed => {
                return Err(format!("it needs {needed} answers, and the agents that match are {count}"));
            }
            (Some(Gather::All), _) => agents.sort_unstable(),
            _ => {}
        }
        if self.sent_with(&input, agents.len()) > SENT_LIMIT {
            return Err(format!("the run would send its agents more than the limit of {} MiB", SENT_LIMIT >> 20));
        }
        let calls = agents.into_iter().map(|agent| Call { agent, message_id: new_id(), ..Call::default() });
        self.journal.begin_step(place, input, calls.collect(), step.gives_list());
        Ok(None)
    }

    /// A condition may take a second, so it runs off the request threads.
    async fn holds(&mut self, place: usize) -> Result<bool, String> {
        let Some(when) = self.workflow.plans[place].when.clone() else { return Ok(true) };
        let context = std::mem::take(&mut self.context);
        let evaluated = tokio::task::spawn_blocking(move || (when.holds(&context), context)).await;
        let (holds, context) = evaluated.map_err(|error| error.to_string())?;
        self.context = context;
        holds
    }

    async fn input(&self, step: &Step) -> Result<Value, String> {
        let Some(prompt) = &step.prompt else {
            let Some(template) = &step.message else { return Ok(Value::Null) };
            let filled = render(template, &self.context)?;
            return Ok(if template.is_string() { text_of(&filled).into() } else { filled });
        };
        let Value::Object(mut values) = render(&Value::from_iter(step.variables.clone()), &self.context)? else {
            unreachable!("an object is filled as an object");
        };
        // The prompt reads each text as the type that it declares.
        values.values_mut().for_each(|value| *value = text_of(value).into());
        let view = self.line.catalog.view();
        let text =
            render_prompt(&self.line.catalog, view.reader(&self.line.context.caller), prompt.to_string(), values);
        text.await.map(Value::from).map_err(|error| {
            let cause = error.problems.first().map(|problem| format!(": {}", problem.message));
            error.message + &cause.unwrap_or_default()
        })
    }

    /// How a step that is at work has ended, if it has.
    fn verdict(&self, place: usize, step: &Step) -> Option<Result<State, String>> {
        let log = &self.journal.steps[place];
        let (all, answered, failed) = (log.calls.len(), log.count(State::Completed), log.count(State::Failed));
        let (needed, waits_for_all) = match step.gather {
            None | Some(Gather::All) => (all, true),
            Some(Gather::First) => (1, false),
            Some(Gather::Quorum(needed)) => (needed, false),
        };
        if answered >= needed {
            return Some(Ok(State::Completed));
        }
        if all - failed >= needed || (waits_for_all && answered + failed < all) {
            return None;
        }
        let cause = &log.calls.iter().find(|call| call.state == State::Failed)?.failures.last()?.error;
        Some(Err(if all == 1 { cause.clone() } else { format!("{failed} of {all} agents failed; the first: {cause}") }))
    }

    fn end(&mut self, place: usize, step: &Step, ending: Result<State, String>) -> Result<(), String> {
        for lane in (0..self.journal.steps[place].calls.len()).map(|call| (place, call)) {
            if !self.journal.call(lane).state.has_ended() {
                self.flights.remove(&lane);
                self.line.call_off(self.journal.call(lane));
                self.journal.end_call(lane, State::Canceled, Value::Null);
            }
        }
        self.launches.retain(|(lane, _)| lane.0 != place);
        self.journal.end_step(place, *ending.as_ref().unwrap_or(&State::Failed), ending.clone().err());
        self.learn(place);
        match ending {
            Err(cause) if step.on_error == OnError::Stop => Err(format!("the step '{}' failed: {cause}", step.id)),
            _ => Ok(()),
        }
    }

    /// Starts as many of a step's calls as may run.
    fn dispatch(&mut self, place: usize, step: &Step) {
        let log = &self.journal.steps[place];
        let room = step.concurrency.unwrap_or(DEFAULT_CONCURRENCY).saturating_sub(log.count(State::Working));
        let is_due = |lane: &Lane| self.journal.call(*lane).state == State::Pending && !self.flights.contains_key(lane);
        for lane in Vec::from_iter((0..log.calls.len()).map(|call| (place, call)).filter(is_due).take(room)) {
            let call = self.journal.edit(lane);
            (call.state, call.started_at) = (State::Working, Some(now()));
            self.launches.push((lane, Job::Send(self.message(lane))));
        }
    }

    pub async fn hear(&mut self, lane: Lane, news: News) {
        if self.journal.call(lane).state.has_ended() {
            return;
        }
        if !matches!(news, News::Task(_)) {
            self.flights.remove(&lane);
        }
        let workflow = self.workflow.clone();
        let step = &workflow.file.steps[lane.0];
        match news {
            News::Due => {}
            News::Task(task) => {
                let call = self.journal.edit(lane);
                call.task_id = Some(task.id.clone());
                call.context_id = Some(task.context.clone()).filter(|id| !id.is_empty());
                self.named.push(task);
            }
            News::Ended(Ending::Completed(output)) if self.journal.bytes + weight(&output) > CONTEXT_LIMIT => {
                self.retry(lane, step, over_limit(), Effect::Spent).await;
            }
            // It came in with the answer that ended the step, and counts no more than a later one would.
            News::Ended(Ending::Completed(_)) if self.verdict(lane.0, step).is_some() => {
                self.journal.end_call(lane, State::Canceled, Value::Null);
            }
            News::Ended(Ending::Completed(output)) => self.journal.end_call(lane, State::Completed, output),
            News::Ended(Ending::Asks(_, question)) if self.journal.bytes + size_of(&question) > CONTEXT_LIMIT => {
                self.retry(lane, step, over_limit(), Effect::Overdue).await;
            }
            News::Ended(Ending::Asks(state, question)) => {
                self.journal.bytes += size_of(&question);
                let call = self.journal.edit(lane);
                (call.state, call.question) = (state, question);
            }
            News::Ended(Ending::Failed(error, effect)) => self.retry(lane, step, error, effect).await,
        }
    }

    /// Records a failure, and turns to the agent that has failed least, if the step allows another attempt.
    async fn retry(&mut self, lane: Lane, step: &Step, error: String, effect: Effect) {
        if matches!(effect, Effect::Unknown | Effect::Overdue) {
            self.line.call_off(self.journal.call(lane));
        }
        let agent = self.journal.call(lane).agent.clone();
        let agents = match step.gather {
            _ if effect != Effect::None && !step.repeatable => Vec::new(),
            Some(_) => vec![agent.clone()],
            None => self.line.agents_for(step, self.own.as_ref()).await.unwrap_or_default(),
        };
        let call = self.journal.edit(lane);
        call.failures.push(Failed { agent, error: format!("{error:.2000}") });
        let counted =
            agents.into_iter().map(|agent| (call.failures.iter().filter(|one| one.agent == agent).count(), agent));
        let next = counted.min_by_key(|(failures, _)| *failures);
        let Some((failures, agent)) =
            next.filter(|(failures, _)| *failures <= step.retries && call.failures.len() < ATTEMPT_LIMIT)
        else {
            return self.journal.end_call(lane, State::Failed, Value::Null);
        };
        (call.agent, call.state, call.task_id, call.context_id) = (agent, State::Pending, None, None);
        // An agent that knows the message id would only tell of the same failure again.
        if matches!(effect, Effect::Spent | Effect::Overdue) {
            call.message_id = new_id();
        }
        if let Some(doublings) = failures.checked_sub(1) {
            let pause = (FIRST_PAUSE * (1 << doublings)).min(LONGEST_PAUSE).mul_f64(rand::random_range(0.75..1.25));
            self.pause(lane, pause);
        }
    }
}

fn over_limit() -> String {
    format!("the messages and outputs of the run are over the limit of {} MiB", CONTEXT_LIMIT >> 20)
}
