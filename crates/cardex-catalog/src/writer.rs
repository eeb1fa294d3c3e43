//! The one thread that moves the view: it decides and commits this process's writes, and follows the others'.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use bytes::Bytes;
use cardex_store::{Batch, LogEntry, Position, Progress, RecordRow, RecordWrite, Store, Transaction};
use tokio::sync::oneshot;

use crate::change::{Change, Decided};
use crate::changes::Touching;
use crate::contents::Contents;
use crate::current::Current;
use crate::records::Edit;
use crate::{Caller, Digest, Error, ErrorKind, Result, View};

const POLL_INTERVAL: Duration = Duration::from_millis(100);
const BATCH_LIMIT: usize = 512;
/// Applying more edits than this takes too long to keep other processes waiting for the head.
const EDITS_WHILE_HOLDING: usize = 5000;
/// How long to keep asking what became of a commit that was not confirmed.
const CONFIRMATION_LIMIT: Duration = Duration::from_secs(10);
/// PostgreSQL cannot index a much longer key.
const KEY_LIMIT: usize = 2048;

pub(crate) type Output = Box<dyn Any + Send>;
pub(crate) type Decide = Box<dyn FnOnce(&mut Change) -> Result<Output> + Send>;
type Reply = oneshot::Sender<Result<Output>>;

pub(crate) struct Job {
    /// `None` only asks for the view to be brought up to date.
    pub command: Option<(Caller, Decide)>,
    pub reply: Reply,
}

pub(crate) struct Writer {
    pub store: Arc<Store>,
    pub current: Arc<Current>,
    pub contents: Arc<Contents>,
}

/// What the view lacks.
struct Missed {
    edits: Vec<Edit>,
    progress: Progress,
}

impl Writer {
    /// Ends when every sender is gone and every job is answered.
    pub fn run(self, jobs: Receiver<Job>) {
        loop {
            let polls = self.store.is_shared() || self.current.outage.load().is_some();
            let mut batch = match jobs.recv_timeout(if polls { POLL_INTERVAL } else { Duration::MAX }) {
                Ok(job) => vec![job],
                Err(RecvTimeoutError::Timeout) => Vec::new(),
                Err(RecvTimeoutError::Disconnected) => return,
            };
            batch.extend(jobs.try_iter().take(BATCH_LIMIT - 1));
            let (writes, mut waiting): (Vec<_>, Vec<_>) = batch.into_iter().partition(|job| job.command.is_some());
            if !writes.is_empty() {
                match self.hold_head() {
                    Ok(transaction) => {
                        answer(waiting, Ok(()));
                        self.write(transaction, writes);
                        continue;
                    }
                    // The writes in the queue would each wait as long, to hear the same.
                    Err(error) => {
                        let (queued, reads): (Vec<_>, Vec<_>) = jobs.try_iter().partition(|job| job.command.is_some());
                        answer(writes.into_iter().chain(queued), Err(error));
                        waiting.extend(reads);
                    }
                }
            }
            let followed = self.follow().inspect_err(|error| {
                self.current.note_outage(error);
                waiting.extend(jobs.try_iter());
            });
            answer(waiting, followed);
        }
    }

    fn follow(&self) -> Result<()> {
        let asked = Instant::now();
        self.apply(self.read_missed(|known, each| self.store.records_since(known, each))?);
        self.current.confirm(asked);
        Ok(())
    }

    /// Returns with the view at the head.
    fn hold_head(&self) -> Result<Transaction<'_>> {
        loop {
            let asked = Instant::now();
            let mut transaction = self.store.begin()?;
            let missed = self.read_missed(|known, each| transaction.records_since(known, each))?;
            let held = (missed.edits.len() <= EDITS_WHILE_HOLDING).then_some(transaction);
            self.apply(missed);
            self.current.confirm(asked);
            if let Some(transaction) = held {
                return Ok(transaction);
            }
        }
    }

    fn read_missed(
        &self,
        read: impl FnOnce(Position, &mut dyn FnMut(RecordRow)) -> cardex_store::Result<Progress>,
    ) -> Result<Missed> {
        let (mut edits, mut unreadable) = (Vec::new(), None);
        let known = self.current.view.load().position;
        let progress = read(known, &mut |row| match Edit::decode(row) {
            Ok(edit) => edits.push(edit),
            Err(error) => unreadable = Some(error),
        })?;
        unreadable.map_or(Ok(Missed { edits, progress }), Err)
    }

    fn apply(&self, Missed { edits, progress }: Missed) {
        let old = self.current.view.load_full();
        if progress.position == old.position {
            return;
        }
        if progress.restarted && old.revision() > 0 {
            let (had, found) = (old.revision(), progress.position.revision);
            tracing::warn!(had, found, "the log does not hold this process's last change; reloading");
            self.current.reloads.fetch_add(1, Ordering::SeqCst);
            self.contents.forget_all();
        }
        let mut view = if progress.restarted { old.cleared() } else { View::clone(&old) };
        for blob in apply_and_release(&mut view, edits) {
            self.contents.remember(blob, None);
        }
        view.position = progress.position;
        self.current.publish(view);
    }

    /// Refusals wait for the commit too, since they may rest on what a neighbour changed.
    fn write(&self, mut transaction: Transaction, jobs: Vec<Job>) {
        let mut view = View::clone(&self.current.view.load());
        let mut batch = Batch::default();
        let mut outcomes = Vec::with_capacity(jobs.len());
        for Job { command, reply } in jobs {
            if let Some((caller, decide)) = command {
                outcomes.push((reply, run_command(&mut transaction, &mut view, &mut batch, &caller, decide)));
            }
        }
        let committed = match transaction.commit(&batch) {
            Err(cardex_store::Error::Unconfirmed(cause)) => self.find_outcome(view.position, &cause),
            Err(error) => Err(Error::new(ErrorKind::Unavailable, format!("{error}; nothing was changed"))),
            Ok(()) => Ok(()),
        };
        if committed.is_ok() && !batch.log.is_empty() {
            batch.contents.into_iter().for_each(|(blob, bytes)| self.contents.remember(Digest(blob), bytes));
            self.current.publish(view);
        }
        // A caller that has gone away has no use for its answer.
        outcomes.into_iter().for_each(|(reply, outcome)| drop(reply.send(committed.clone().and(outcome))));
    }

    /// Reads the log to learn whether a commit went through.
    fn find_outcome(&self, position: Position, cause: &str) -> Result<()> {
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

fn answer(jobs: impl IntoIterator<Item = Job>, outcome: Result<()>) {
    for job in jobs {
        drop(job.reply.send(outcome.clone().map(|()| Box::new(()) as Output)));
    }
}

/// Decides one command, and adds what it changes to the batch and to the view that the next one sees.
fn run_command(
    transaction: &mut Transaction,
    view: &mut View,
    batch: &mut Batch<Bytes>,
    caller: &Caller,
    decide: Decide,
) -> Result<Output> {
    let mut change = Change::new(view, caller);
    let output = catch_unwind(AssertUnwindSafe(|| decide(&mut change)));
    let output = output.unwrap_or_else(|_| Err(Error::internal("a command panicked")))?;
    let at = change.now;
    let Some(decided) = change.finish() else { return Ok(output) };
    let is_large = decided.edits.len() > EDITS_WHILE_HOLDING;
    let record = || record(view, batch, caller, at, decided);
    if is_large { transaction.while_busy(record) } else { record() }.map(|()| output)
}

fn record(view: &mut View, batch: &mut Batch<Bytes>, caller: &Caller, at: i64, decided: Decided) -> Result<()> {
    let Decided { edits, contents, action, subject, detail } = decided;
    // What the database would refuse must not reach it, where it would fail the whole batch.
    let records: Vec<_> = edits.iter().map(Edit::encode).collect();
    if records.iter().any(|(_, key, _)| key.len() > KEY_LIMIT || key.contains('\0')) {
        return Err(Error::bad_request(format!("a name takes at most {KEY_LIMIT} bytes, and no NUL character")));
    }
    let [actor, subject, detail] = [&*caller.name, &subject, &detail].map(|text| text.replace('\0', "\u{fffd}"));

    let position = view.position.next();
    let written = |(kind, key, body)| ((kind, key), RecordWrite { revision: position.revision, body });
    batch.records.extend(records.into_iter().map(written));
    batch.contents.extend(contents.into_iter().map(|(blob, bytes)| (blob.0, Some(bytes))));
    let touching = Touching::before(view, &edits);
    batch.contents.extend(apply_and_release(view, edits).into_iter().map(|blob| (blob.0, None)));
    view.position = position;
    let touched = touching.after(view);
    batch.log.push(LogEntry { position, at, actor, action: action.into(), subject, detail, touched });
    Ok(())
}

/// Returns the content that no version uses any more.
fn apply_and_release(view: &mut View, edits: Vec<Edit>) -> Vec<Digest> {
    let replaced = edits.iter().filter_map(|edit| match edit {
        Edit::Version(number, _) => view.versions.get(*number).map(|old| old.version.content.blob),
        _ => None,
    });
    let mut released: Vec<_> = replaced.collect();
    view.apply(edits);
    released.retain(|blob| !view.uses_blob(blob));
    released
}
