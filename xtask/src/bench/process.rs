//! Keeps servers and load on separate cores, and reads what a process has used.

use std::ffi::OsStr;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Output};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cardex_testkit::process::clean_command;

pub const SERVER_CORE: &str = "0";
pub const LOAD_CORE: &str = "1";
/// Linux reports CPU time in these on every architecture in use.
const MICROS_PER_TICK: f64 = 10_000.0;

/// A process that ends when this is dropped.
pub struct Running(pub Child);

pub fn pinned(core: &str, program: impl AsRef<OsStr>) -> Command {
    let mut command = clean_command("taskset");
    command.args(["--cpu-list", core]).arg(program);
    command
}

/// Keeps the main thread of this process on some cores.
pub fn move_to(cores: &str) -> Result<()> {
    let output =
        Command::new("taskset").args(["--pid", "--cpu-list", cores, &std::process::id().to_string()]).output()?;
    ensure!(output.status.success(), "taskset failed: {output:?}");
    Ok(())
}

pub fn free_port() -> Result<u16> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?.port())
}

/// User and system time of all its threads, in microseconds.
pub fn cpu_micros(pid: u32) -> Result<f64> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat"))?;
    let fields = stat.rsplit_once(") ").context("no process name")?.1.split(' ');
    Ok(fields.skip(11).take(2).map(str::parse::<f64>).sum::<Result<f64, _>>()? * MICROS_PER_TICK)
}

/// Runs a load to its end, and also returns the CPU time that a server used meanwhile.
pub fn output_and_cpu_micros(load: &mut Command, server: u32) -> Result<(Output, f64)> {
    let before = cpu_micros(server)?;
    Ok((load.output()?, cpu_micros(server)? - before))
}

/// Resident memory in MiB: now, and at its highest.
pub fn memory_mib(pid: u32) -> Result<(f64, f64)> {
    Ok((status_mib(pid, "VmRSS:")?, status_mib(pid, "VmHWM:")?))
}

/// The part of its resident memory that only maps files, such as the program.
pub fn mapped_mib(pid: u32) -> Result<f64> {
    status_mib(pid, "RssFile:")
}

fn status_mib(pid: u32, name: &str) -> Result<f64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status"))?;
    let figure = status.lines().find_map(|line| line.strip_prefix(name)).context("no memory figures")?;
    Ok(figure.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
}

/// Waits for work in the background to end, so that it is not charged to what is timed next.
pub fn wait_until_idle(pid: u32) -> Result<()> {
    let mut before = f64::MIN;
    while cpu_micros(pid)? - before > 2.0 * MICROS_PER_TICK {
        before = cpu_micros(pid)?;
        std::thread::sleep(Duration::from_millis(300));
    }
    Ok(())
}

impl Running {
    /// Starts a server, and waits until it accepts connections on a loopback port.
    pub fn listening(command: &mut Command, port: u16) -> Result<Self> {
        let mut running = Self(command.spawn().with_context(|| format!("cannot run {command:?}"))?);
        let deadline = Instant::now() + Duration::from_secs(300);
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            ensure!(running.0.try_wait()?.is_none() && Instant::now() < deadline, "{command:?} did not start");
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(running)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        drop(self.0.kill());
        drop(self.0.wait());
    }
}
