//! Prints what an agent says: results on standard output, progress on standard error, or each event as a line of JSON.

use std::collections::HashSet;
use std::io::{self, Write};

use anyhow::Result;
use cardex_a2a::{Event, Part, Task};

use crate::output;

#[derive(Default)]
pub struct Transcript {
    json: bool,
    task: Option<Task>,
    /// The artifacts that have been printed.
    shown: HashSet<String>,
    in_a_line: bool,
}

impl Transcript {
    pub fn new(json: bool) -> Self {
        Self { json, ..Self::default() }
    }

    pub fn show(&mut self, event: Event) -> Result<()> {
        if self.json {
            writeln!(io::stdout(), "{}", serde_json::to_string(&event)?)?;
        }
        match event {
            Event::Message(message) => self.print(&message.parts, false)?,
            Event::Task(task) => {
                for artifact in &task.artifacts {
                    if task.status.state.is_settled() && self.shown.insert(artifact.artifact_id.clone()) {
                        self.print(&artifact.parts, false)?;
                    }
                }
                self.task = Some(task);
            }
            Event::ArtifactUpdate(update) => {
                self.print(&update.artifact.parts, update.append)?;
                self.shown.insert(update.artifact.artifact_id);
            }
            Event::StatusUpdate(update) => {
                let progress = update.status.message.iter().filter(|_| !self.json && !update.status.state.is_settled());
                progress
                    .flat_map(|message| &message.parts)
                    .filter_map(|part| part.text.as_ref())
                    .for_each(output::note);
                self.task = Some(Task {
                    id: update.task_id,
                    context_id: update.context_id,
                    status: update.status,
                    ..Task::default()
                });
            }
        }
        Ok(())
    }

    /// The id of the task, if the agent still works on it.
    pub fn unsettled(&self) -> Option<String> {
        self.task.as_ref().filter(|task| !task.status.state.is_settled()).map(|task| task.id.clone())
    }

    /// Prints the agent's last word, and gives the task if there is one.
    pub fn finish(&mut self) -> Result<Option<Task>> {
        let task = self.task.take();
        let said = task.as_ref().and_then(|task| task.status.message.as_ref());
        self.print(said.map_or(&[], |message| &message.parts), false)?;
        self.end_line()?;
        Ok(task)
    }

    /// Data beside text usually says the same again, so it is left to `--json`.
    fn print(&mut self, parts: &[Part], mut goes_on: bool) -> Result<()> {
        let has_text = parts.iter().any(|part| part.text.is_some());
        for part in if self.json { &[] } else { parts } {
            let text = match part {
                Part { text: Some(text), .. } => text.clone(),
                Part { data: Some(_), .. } if has_text => continue,
                Part { data: Some(data), .. } => format!("{data:#}"),
                Part { url: Some(url), .. } => url.clone(),
                Part { filename, .. } => format!("[the file '{filename}'; --json has its bytes]"),
            };
            if !std::mem::take(&mut goes_on) {
                self.end_line()?;
            }
            // An agent's text cannot steer the terminal.
            let mut out = io::stdout().lock();
            write!(out, "{}", text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), " "))?;
            out.flush()?;
            self.in_a_line = if text.is_empty() { self.in_a_line } else { !text.ends_with('\n') };
        }
        Ok(())
    }

    fn end_line(&mut self) -> Result<()> {
        if std::mem::take(&mut self.in_a_line) { output::line("") } else { Ok(()) }
    }
}
