//! `cardex publish --watch`: publishes again whenever a file changes, or an agent that only this machine can reach.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use cardex_catalog::Digest;
use cardex_runtime::files;
use cardex_runtime::finder::{Finder, Found, Place, Validators, recognise};
use cardex_runtime::outbound::{Outbound, OutboundSettings};
use reqwest::Url;
use tokio::runtime::Runtime;

use super::plan::Planned;
use super::{Done, Publish};
use crate::client::{Client, Refusal};
use crate::documents::{self, Loaded};
use crate::output;

const PAUSE: Duration = Duration::from_secs(1);
const TIME_LIMIT: Duration = Duration::from_secs(5);

/// What is known of one operand.
#[derive(Default)]
struct Watched {
    /// Of what was last sent.
    digest: Option<Digest>,
    /// It is said once, and not each second.
    complaint: Option<String>,
}

/// Reads agents from this machine.
struct Agents {
    runtime: Runtime,
    outbound: Outbound,
    found: HashMap<Url, Found>,
}

impl Publish {
    /// It ends only if the server wants a key.
    pub(super) fn watch(&self, client: &Client) -> Result<()> {
        ensure!(!self.paths.iter().any(|path| path == Path::new("-")), "standard input cannot be watched");
        let (urls, paths) = self.operands();
        ensure!(self.id.is_none() || self.paths.len() == 1, "--id names one document, and several were given");
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let outbound = Outbound::new(&OutboundSettings::default(), true)?;
        let mut agents = Agents { runtime, outbound, found: HashMap::new() };
        let (mut of_files, mut of_agents) =
            (Watched::default(), Vec::from_iter(urls.iter().map(|_| Watched::default())));
        output::note("Watching for changes; Ctrl-C ends it.");
        loop {
            if !paths.is_empty() {
                let outcome = self.publish_changed_files(client, &paths, &mut of_files);
                of_files.bear(outcome)?;
            }
            for (url, watched) in urls.iter().zip(&mut of_agents) {
                let found = agents.read(url, self);
                let outcome = found.and_then(|found| self.publish_changed_agent(client, found, watched));
                watched.bear(outcome)?;
            }
            std::thread::sleep(PAUSE);
        }
    }

    fn publish_changed_files(&self, client: &Client, paths: &[PathBuf], watched: &mut Watched) -> Result<()> {
        let mut digest = Digest::of(&[]);
        for source in documents::gather(paths)? {
            let bytes = files::read(&source.path).map(|(bytes, _)| bytes).unwrap_or_default();
            digest = Digest::of(&[&digest.0, source.path.as_os_str().as_encoded_bytes(), &bytes]);
        }
        if watched.digest != Some(digest) {
            self.publish(client, &[], paths)?;
            watched.digest = Some(digest);
        }
        Ok(())
    }

    fn publish_changed_agent(&self, client: &Client, found: &Found, watched: &mut Watched) -> Result<()> {
        let Found { place, artifact_type, download } = found;
        let digest = Digest::of(&[&download.bytes]);
        if watched.digest != Some(digest) {
            let media_type = files::media_type_in(&download.bytes, download.media_type.as_deref()).into();
            let document = Loaded { name: place.address().into(), bytes: download.bytes.to_vec(), media_type };
            let (name, file_name, needs, warnings) = Default::default();
            let planned = Planned { document, artifact_type: *artifact_type, name, file_name, needs, warnings };
            let report = self.report(1);
            self.send_all(client, &[planned], &[0], &[Done::new()], &report)?;
            report.finish()?;
            watched.digest = Some(digest);
        }
        Ok(())
    }
}

impl Agents {
    /// Once it has been found, it is looked for there alone.
    fn read(&mut self, url: &Url, publish: &Publish) -> Result<&Found> {
        let finder = Finder { outbound: &self.outbound, headers: &Default::default(), time_limit: TIME_LIMIT };
        let found = match self.found.get(url) {
            None => self.runtime.block_on(finder.find(url, publish.artifact_type))?,
            Some(known) => {
                let mut place = known.place.clone();
                let download = self.runtime.block_on(finder.read(&mut place, &Validators::default()));
                let failed = |place: &Place, failure| anyhow::anyhow!("{place}: {failure}");
                let download = download.map_err(|failure| failed(&place, failure))?.unwrap_or_default();
                let artifact_type = recognise(&place, &download.bytes, Some(known.artifact_type));
                Found { artifact_type: artifact_type.map_err(|failure| failed(&place, failure))?, place, download }
            }
        };
        Ok(self.found.entry(url.clone()).insert_entry(found).into_mut())
    }
}

impl Watched {
    /// An agent that restarts, or a server that is away, is waited for.
    fn bear(&mut self, outcome: Result<()>) -> Result<()> {
        let complaint = match outcome {
            Err(error) if error.is::<Refusal>() || output::is_closed_pipe(&error) => return Err(error),
            outcome => outcome.err().map(|error| format!("{error:#}")),
        };
        if let Some(new) = complaint.as_ref().filter(|_| complaint != self.complaint) {
            output::note(format_args!("waiting: {new}"));
        }
        self.complaint = complaint;
        Ok(())
    }
}
