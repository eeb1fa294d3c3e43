//! A Cardex to time, on the server's core, with a catalog of generated cards.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use cardex_testkit::process::Server;
use tempfile::TempDir;

use super::Bench;
use super::cards::Card;
use super::load::{Request, Target};
use super::process::{self, SERVER_CORE};
use crate::tools;

pub const V3: &str = "/apis/registry/v3";

pub struct Registry {
    pub target: Target,
    /// From starting the process until it said that it was ready.
    pub start: Duration,
    _server: Server,
    _folder: TempDir,
}

impl Registry {
    /// It holds `Card::numbered(0)` and so on up to `cards`. `variables` are settings.
    pub fn start(bench: &Bench, cards: usize, variables: &[(&str, &str)]) -> Result<Self> {
        // Beside the build, since the usual place for temporary files may be in memory, where a sync is free.
        let folder = tempfile::tempdir_in(work_folder()?)?;
        if cards > 0 {
            for file in std::fs::read_dir(filled(bench, cards)?)? {
                let file = file?;
                let copy = folder.path().join(file.file_name());
                std::fs::copy(file.path(), &copy)?;
                std::fs::File::open(copy)?.sync_all()?;
            }
        }
        let began = Instant::now();
        let (server, target) = serve(bench, folder.path(), variables)?;
        target.send(&Request::get("/health/ready"))?;
        Ok(Self { target, start: began.elapsed(), _server: server, _folder: folder })
    }
}

/// A data folder with that many cards, published through the API once for each binary.
pub fn filled(bench: &Bench, cards: usize) -> Result<PathBuf> {
    let (folder, stamp) =
        (work_folder()?.join(format!("{cards}-cards")), format!("{:?}", bench.binary.metadata()?.modified()?));
    if std::fs::read_to_string(folder.join("binary")).is_ok_and(|filled_by| filled_by == stamp) {
        return Ok(folder);
    }
    if folder.exists() {
        std::fs::remove_dir_all(&folder)?;
    }
    let (mut server, target) = serve(bench, &folder, &[])?;
    target.send_many(cards, 32, |number| publish_request(&Card::numbered(number)))?;
    server.signal("TERM")?;
    server.wait()?;
    std::fs::write(folder.join("binary"), stamp)?;
    Ok(folder)
}

pub fn publish_request(card: &Card) -> Request {
    Request::post(format!("{V3}/groups/{}/artifacts", card.group), &card.create_request())
}

fn serve(bench: &Bench, data: &Path, variables: &[(&str, &str)]) -> Result<(Server, Target)> {
    let mut command = process::pinned(SERVER_CORE, &bench.binary);
    let server = Server::start(command.args(["serve", "--data"]).arg(data).envs(variables.iter().copied()))?;
    let target = Target::new(server.url.clone(), server.id());
    Ok((server, target))
}

fn work_folder() -> Result<PathBuf> {
    let folder = tools::target_folder().join("bench");
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
}
