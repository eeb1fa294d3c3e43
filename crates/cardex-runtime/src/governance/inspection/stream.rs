//! Inspects a stream, where a match may span the chunks of an artifact, or messages that follow each other.

use cardex_a2a::{Artifact, ArtifactUpdate, Event, Part, Task};
use cardex_catalog::governance::Handling;
use cardex_formats::inspection::Scanner;

use super::{Checks, Content, aside_if_large, cut};
use crate::governance::{Refusal, Report};

/// The longest text that is held back. A private key of 4,096 bits fits.
const HOLD_LIMIT: usize = 4096;
/// Enough of what has passed to tell where words and escapes begin.
const CONTEXT_BYTES: usize = 16;
/// How many artifacts are followed at once. The one that has been silent for longest is let go.
const ARTIFACT_LIMIT: usize = 64;
/// The ids of an artifact that is followed are kept, so with longer ones each chunk is read by itself.
const ID_BYTES: usize = 4096;
/// How much of what has passed an outside inspector is shown again.
const EARLIER_BYTES: usize = 1024;

#[derive(Default)]
pub(in crate::governance) struct Stream {
    /// Each with an empty update, in which what is held back can be sent.
    artifacts: Vec<(ArtifactUpdate, Window)>,
    messages: Window,
    earlier: String,
}

/// The end of a text that is still arriving.
#[derive(Default)]
struct Window {
    text: String,
    /// A match may yet start here or later.
    undecided: usize,
    /// What follows has been held back.
    sent: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Pace {
    /// What may be the start of a match waits for the next chunk.
    Hold,
    /// All goes at once, and a match is caught at the chunk that completes it.
    Release,
}

impl Stream {
    /// `None` is the end of the stream.
    pub async fn pass(
        &mut self,
        checks: &Checks,
        mut event: Option<Event>,
        report: &mut Report,
    ) -> Result<Vec<Event>, Refusal> {
        let mut events = match &checks.scanner {
            Some(scanner) => {
                let bytes = event.as_mut().map_or(0, Content::size);
                aside_if_large(bytes, || self.scan(&mut Pass { checks, scanner, report }, event))?
            }
            None => Vec::from_iter(event),
        };
        for event in events.iter_mut().filter(|_| !checks.externals.is_empty()) {
            for external in &checks.externals {
                external.ask(event, &self.earlier, report).await?;
            }
            self.earlier.extend(parts_of(event).into_iter().flatten().filter_map(|part| part.text.as_deref()));
            self.earlier.drain(..self.earlier.ceil_char_boundary(self.earlier.len().saturating_sub(EARLIER_BYTES)));
            self.earlier.shrink_to(2 * EARLIER_BYTES);
        }
        Ok(events)
    }

    fn scan(&mut self, pass: &mut Pass, event: Option<Event>) -> Result<Vec<Event>, Refusal> {
        let mut events = Vec::new();
        let is_last =
            |event: &Event| matches!(event, Event::Task(_)) || event.state().is_some_and(|it| it.is_settled());
        if event.as_ref().is_none_or(is_last) {
            for artifact in self.artifacts.drain(..) {
                events.extend(pass.rest_of(artifact)?);
            }
        }
        let Some(mut event) = event else { return Ok(events) };
        pass.all_but_text(&mut event)?;
        let mut behind = Vec::new();
        match &mut event {
            Event::ArtifactUpdate(update) => self.scan_chunk(pass, update, &mut events)?,
            Event::Task(task) => self.scan_snapshot(pass, task, &mut behind)?,
            // A message stands alone, so it is never cut short. It is read by itself, and as a sequel.
            said => parts_of(said).into_iter().try_for_each(|parts| {
                pass.checks.scan(parts, pass.report)?;
                self.messages.advance(pass, parts, Pace::Release)
            })?,
        }
        events.extend([event].into_iter().chain(behind));
        Ok(events)
    }

    /// Each artifact is read as a first chunk, since the agent may go on with any of them.
    fn scan_snapshot(&mut self, pass: &mut Pass, task: &mut Task, behind: &mut Vec<Event>) -> Result<(), Refusal> {
        let mut chunk = ArtifactUpdate {
            task_id: task.id.clone(),
            context_id: task.context_id.clone(),
            last_chunk: task.status.state.is_settled(),
            ..ArtifactUpdate::default()
        };
        for artifact in &mut task.artifacts {
            chunk.artifact = std::mem::take(artifact);
            self.scan_chunk(pass, &mut chunk, behind)?;
            *artifact = std::mem::take(&mut chunk.artifact);
        }
        Ok(())
    }

    /// What was held back of any artifact that is no longer followed goes to `rests`.
    fn scan_chunk(
        &mut self,
        pass: &mut Pass,
        update: &mut ArtifactUpdate,
        rests: &mut Vec<Event>,
    ) -> Result<(), Refusal> {
        let id = &update.artifact.artifact_id;
        let known = self.artifacts.iter().position(|(known, _)| known.artifact.artifact_id == *id);
        let mut followed = known.map(|index| self.artifacts.remove(index));
        let replaced = followed.take_if(|_| !update.append);
        let crowded_out = (self.artifacts.len() >= ARTIFACT_LIMIT).then(|| self.artifacts.remove(0));
        for artifact in replaced.into_iter().chain(crowded_out) {
            rests.extend(pass.rest_of(artifact)?);
        }
        let (sequel, mut window) = followed.unwrap_or_else(|| (sequel_to(update), Window::default()));
        let is_followed = update.task_id.len() + update.context_id.len() + id.len() <= ID_BYTES;
        let parts = &mut update.artifact.parts;
        let goes_on = is_followed && !update.last_chunk && parts.last().is_none_or(|part| part.text.is_some());
        let acts =
            pass.checks.rules.iter().any(|rule| rule.terms.action != Handling::Log && !rule.terms.detect.is_empty());
        window.advance(pass, parts, if goes_on && acts { Pace::Hold } else { Pace::Release })?;
        self.artifacts.extend(is_followed.then_some((sequel, window)));
        Ok(())
    }
}

struct Pass<'a> {
    checks: &'a Checks,
    scanner: &'a Scanner,
    report: &'a mut Report,
}

impl Pass<'_> {
    fn all_but_text(&mut self, event: &mut Event) -> Result<(), Refusal> {
        let texts: Vec<_> = parts_of(event).into_iter().flatten().map(|part| part.text.take()).collect();
        self.checks.scan(event, self.report)?;
        parts_of(event).into_iter().flatten().zip(texts).for_each(|(part, text)| part.text = text);
        Ok(())
    }

    fn rest_of(&mut self, (mut sequel, mut window): (ArtifactUpdate, Window)) -> Result<Option<Event>, Refusal> {
        window.advance(self, &mut sequel.artifact.parts, Pace::Release)?;
        Ok((!sequel.artifact.parts.is_empty()).then_some(Event::ArtifactUpdate(sequel)))
    }
}

impl Window {
    /// Puts what was held back ahead of the text of these parts, and leaves in them what may be sent now.
    fn advance(&mut self, pass: &mut Pass, parts: &mut Vec<Part>, pace: Pace) -> Result<(), Refusal> {
        let mut held = self.text.len() - self.sent;
        if held > 0 && parts.first().is_none_or(|part| part.text.is_none()) {
            parts.insert(0, Part::text(""));
        }
        let mut lengths = Vec::new();
        for text in parts.iter().filter_map(|part| part.text.as_deref()) {
            lengths.push(std::mem::take(&mut held) + text.len());
            self.text.push_str(text);
        }

        let text = &self.text;
        let mut hits = pass.scanner.find(text, self.undecided);
        let floor = text.ceil_char_boundary(text.len().saturating_sub(HOLD_LIMIT)).max(self.undecided);
        let mut undecided = pass.scanner.undecided_from(text, floor);
        // A match is sent or held whole, unless it is too long to hold.
        while let Some(hit) =
            hits.iter().find(|hit| (floor..undecided).contains(&hit.extent.start) && hit.extent.end > undecided)
        {
            undecided = hit.extent.start;
        }
        let end = if pace == Pace::Hold { undecided.max(self.sent) } else { text.len() };
        hits.retain(|hit| hit.extent.start < end && hit.extent.end > self.sent);
        let cuts = pass.checks.handle(hits, pass.report)?;

        let mut left = end - self.sent;
        let sendable = lengths.into_iter().map(|length| {
            let length = length.min(left);
            left -= length;
            length
        });
        let pieces = cut(text, self.sent, sendable, &cuts);
        parts.iter_mut().flat_map(|part| &mut part.text).zip(pieces).for_each(|(text, piece)| *text = piece);

        let forgotten = text.floor_char_boundary(undecided.saturating_sub(CONTEXT_BYTES));
        self.text.drain(..forgotten);
        // Otherwise each window would keep room for its largest chunk.
        self.text.shrink_to(2 * HOLD_LIMIT);
        (self.undecided, self.sent) = (undecided - forgotten, end - forgotten);
        Ok(())
    }
}

/// The parts that may go on in a later event.
fn parts_of(event: &mut Event) -> Vec<&mut Vec<Part>> {
    match event {
        Event::Task(task) => task.artifacts.iter_mut().map(|artifact| &mut artifact.parts).collect(),
        Event::Message(message) => vec![&mut message.parts],
        Event::StatusUpdate(update) => update.status.message.iter_mut().map(|message| &mut message.parts).collect(),
        Event::ArtifactUpdate(update) => vec![&mut update.artifact.parts],
    }
}

fn sequel_to(update: &ArtifactUpdate) -> ArtifactUpdate {
    ArtifactUpdate {
        task_id: update.task_id.clone(),
        context_id: update.context_id.clone(),
        artifact: Artifact { artifact_id: update.artifact.artifact_id.clone(), ..Artifact::default() },
        append: true,
        ..ArtifactUpdate::default()
    }
}
