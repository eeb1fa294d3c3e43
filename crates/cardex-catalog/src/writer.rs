//! The one thread that moves the view: it decides and commits this process's writes, and follows the others'.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use arc_swap::ArcSwap;
use bytes::Bytes;
use cardex_store::{Batch, LogEntry, Position, Progress, RecordRow, RecordWrite, Store};
use tokio::sync::{oneshot, watch};

use crate::change::{Change, Decided};
use crate::contents::Contents;
use crate::records::Edit;
use crate::{Caller, Digest, Error, ErrorKind, Result, View};

const POLL_INTERVAL: Duration = Duration::from_millis(100);
const BATCH_LIMIT: usize = 512;
/// How long to keep asking what became of a commit that was not confirmed.
const CONFIRMATION_LIMIT: Duration = Duration::from_secs(10);

pub(crate) type Output = Box<dyn Any + Send>;
pub(crate) type Decide = Box<dyn FnOnce(&mut Change) -> Result<Output> + Send>;

pub(crate) struct Job {
    /// `None` only asks for the view to be brought up to date.
    pub command: Option<(Caller, Decide)>,
    pub reply: oneshot::Sender<Result<Output>>,
}

pub(crate) struct Writer {
    pub store: Arc<Store>,
    pub published: Arc<ArcSwap<View>>,
    pub contents: Arc<Contents>,
    pub revisions: watch::Sender<i64>,
}

impl Writer {
    /// Ends when every sender is gone and every job is answered.
    pub fn run(self, jobs: Receiver<Job>) {
        let interval = if self.store.is_shared() { POLL_INTERVAL } else { Duration::MAX };
        let mut following = true;
        loop {
            let mut batch = match jobs.recv_timeout(interval) {
                Ok(job) => vec![job],
                Err(RecvTimeoutError::Timeout) => Vec::new(),
                Err(RecvTimeoutError::Disconnected) => return,
            };
            batch.extend(jobs.try_iter().take(BATCH_LIMIT - 1));
            let (commands, replies): (Vec<_>, Vec<_>) = batch.into_iter().map(|job| (job.command, job.reply)).unzip();
            let outcomes = match commands.iter().any(Option::is_some) {
                true => self.write(commands),
                false => self.follow().map(|()| commands.iter().map(|_| Ok(Box::new(()) as Output)).collect()),
            };
            match &outcomes {
                Err(error) if following => tracing::error!(%error, "the database cannot be used"),
                Ok(_) if !following => tracing::info!("the database can be used again"),
                _ => {}
            }
            following = outcomes.is_ok();
            // A caller that has gone away has no use for its answer.
            match outcomes {
                Ok(outcomes) => {
                    replies.into_iter().zip(outcomes).for_each(|(reply, outcome)| drop(reply.send(outcome)))
                }
                Err(error) => replies.into_iter().for_each(|reply| drop(reply.send(Err(error.clone())))),
            }
        }
    }

    pub fn follow(&self) -> Result<()> {
        self.catch_up(|known, each| self.store.records_since(known, each))
    }

    fn catch_up(
        &self,
        read: impl FnOnce(Position, &mut dyn FnMut(RecordRow)) -> cardex_store::Result<Progress>,
    ) -> Result<()> {
        let current = self.published.load_full();
        let (mut edits, mut unreadable) = (Vec::new(), None);
        let progress = read(current.position, &mut |row| match Edit::decode(row) {
            Ok(edit) => edits.push(edit),
            Err(error) => unreadable = Some(error),
        })?;
        unreadable.map_or(Ok(()), Err)?;
        if progress.position == current.position {
            return Ok(());
        }
        if progress.restarted && current.revision() > 0 {
            tracing::warn!(
                had = current.revision(),
                found = progress.position.revision,
                "the log was rewound; reloading"
            );
        }
        let mut view = if progress.restarted { current.cleared() } else { View::clone(&current) };
        view.apply(edits);
        view.position = progress.position;
        self.publish(view);
        Ok(())
    }

    /// Refusals wait for the commit too, since they may rest on what a neighbour changed.
    fn write(&self, commands: Vec<Option<(Caller, Decide)>>) -> Result<Vec<Result<Output>>> {
        let mut transaction = self.store.begin()?;
        self.catch_up(|known, each| transaction.records_since(known, each))?;

        let mut view = View::clone(&self.published.load());
        let mut batch = Batch::default();
        let mut outcomes = Vec::with_capacity(commands.len());
        for command in commands {
            outcomes.push(match command {
                Some((caller, decide)) => run_command(&mut view, &mut batch, &caller, decide),
                None => Ok(Box::new(()) as Output),
            });
        }
        match transaction.commit(&batch) {
            Err(cardex_store::Error::Unconfirmed(cause)) => self.confirm(view.position, &cause)?,
            outcome => outcome?,
        }
        for (blob, bytes) in batch.contents {
            self.contents.remember(Digest(blob), bytes);
        }
        if !batch.log.is_empty() {
            self.publish(view);
        }
        Ok(outcomes)
    }

    fn publish(&self, view: View) {
        let revision = view.revision();
        self.published.store(Arc::new(view));
        self.revisions.send_replace(revision);
    }

    /// Reads the log to learn whether a commit went through.
    fn confirm(&self, position: Position, cause: &str) -> Result<()> {
        let deadline = Instant::now() + CONFIRMATION_LIMIT;
        let outcome = loop {
            match self.store.holds(position) {
                Ok(true) => return Ok(()),
                Ok(false) => break "nothing was changed",
                Err(_) if Instant::now() > deadline => break "the change may or may not have been stored",
                Err(_) => std::thread::sleep(POLL_INTERVAL),
            }
        };
        Err(Error::new(ErrorKind::Unavailable, format!("the commit failed ({cause}); {outcome}")))
    }
}

/// Decides one command, and adds what it changes to the batch and to the view that the next one sees.
fn run_command(view: &mut View, batch: &mut Batch<Bytes>, caller: &Caller, decide: Decide) -> Result<Output> {
    let mut change = Change::new(view, caller);
    let output = catch_unwind(AssertUnwindSafe(|| decide(&mut change)));
    let output = output.unwrap_or_else(|_| Err(Error::internal("a command panicked")))?;
    let at = change.now;
    let Some(Decided { edits, contents, action, subject, detail }) = change.finish() else { return Ok(output) };

    let position = view.position.next();
    batch.log.push(LogEntry { position, at, actor: caller.name.to_string(), action: action.into(), subject, detail });
    batch.contents.extend(contents.into_iter().map(|(blob, bytes)| (blob.0, Some(bytes))));
    let mut released = Vec::new();
    for edit in &edits {
        let (kind, key, body) = edit.encode();
        batch.records.insert((kind, key), RecordWrite { revision: position.revision, body });
        if let Edit::Version(number, _) = edit {
            released.extend(view.versions.get(*number).map(|old| old.version.content.blob));
        }
    }
    view.apply(edits);
    view.position = position;
    batch.contents.extend(released.iter().filter(|blob| !view.uses_blob(blob)).map(|blob| (blob.0, None)));
    Ok(output)
}
