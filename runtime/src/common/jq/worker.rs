//! Runs a caller's program in a process of its own, since a thread can be neither stopped nor held
//! to a share of memory, and takes the server with it when its stack overflows.
//!
//! The worker is this same binary. It reads the program as a line of JSON, then the data, and
//! prints one last line: the output if it ends with success, and otherwise the reason.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{ExitCode, Output, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

use serde_json::Value;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::sync::Semaphore;

use super::program::{Program, one_or_list};
use crate::common::json::size;

const MOST_TIME: Duration = Duration::from_secs(5);
const MOST_MEMORY: usize = 512 << 20;
const MOST_OUTPUT: usize = 16 << 20;
/// Only reserved, and above the memory limit, so that endless recursion meets that first.
const STACK: usize = MOST_MEMORY + (128 << 20);
const WATCH_INTERVAL: Duration = Duration::from_millis(2);
/// How long past its limit a worker has to start, and to stop by itself.
const GRACE: Duration = Duration::from_secs(3);
/// The variable that makes a process a worker.
const MARK: &str = "TOOLFOLD_JQ_WORKER";
/// The exit status that comes with a reason.
const REFUSED: u8 = 3;

static PLACES: Semaphore = Semaphore::const_new(4);
/// Whether this binary is known to become a worker when asked, rather than do something else.
static CAN_WORK: AtomicBool = AtomicBool::new(false);

#[derive(Debug)]
pub(crate) enum Fault {
    /// The program is wrong, or went past a bound.
    Program(String),
    Start(io::Error),
}

/// The JSON that `program` makes of the JSON `data`. Without data it is only compiled.
pub(crate) async fn run(program: &str, data: Option<&str>) -> Result<String, Fault> {
    let _place = PLACES.acquire().await;
    let output = tokio::time::timeout(MOST_TIME + GRACE, ask(program, data.unwrap_or(""))).await;
    let Output { status, stdout, .. } =
        output.map_err(|_| Fault::Program(too_slow()))?.map_err(Fault::Start)?;
    // A crate's `main` may have printed something before it came to us.
    let line = String::from_utf8_lossy(&stdout).lines().last().unwrap_or_default().to_owned();
    match status.code() {
        Some(0) => Ok(line),
        Some(code) if code == i32::from(REFUSED) => Err(Fault::Program(line)),
        _ => Err(Fault::Program("it crashed, most likely for want of memory".into())),
    }
}

async fn ask(program: &str, data: &str) -> io::Result<Output> {
    let mut command = Command::new(own_binary()?);
    command.env(MARK, "1").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut worker = command.kill_on_drop(true).spawn()?;
    if let Some(mut stdin) = worker.stdin.take() {
        // A worker that has stopped reading says why.
        let _ = stdin.write_all(format!("{}\n", Value::from(program)).as_bytes()).await;
        let _ = stdin.write_all(data.as_bytes()).await;
    }
    worker.wait_with_output().await
}

fn own_binary() -> io::Result<PathBuf> {
    if !CAN_WORK.load(Ordering::Relaxed) {
        return Err(io::Error::other("this binary has no worker"));
    }
    // Where there is this link, it holds even after an upgrade has replaced the file.
    Some(PathBuf::from("/proc/self/exe")).filter(|it| it.exists()).map_or_else(env::current_exe, Ok)
}

/// The first thing for `main` to call. If the process is a worker, it works, and `main` must return.
pub fn work_if_asked() -> Option<ExitCode> {
    CAN_WORK.store(true, Ordering::Relaxed);
    env::var_os(MARK)?;
    let (line, status) = match watched() {
        Ok(output) => (output, ExitCode::SUCCESS),
        Err(reason) => (reason.replace(['\r', '\n'], " "), REFUSED.into()),
    };
    let _ = writeln!(io::stdout(), "\n{line}");
    Some(status)
}

/// Returns at the first bound that is passed, which ends the process and the work with it.
fn watched() -> Result<String, String> {
    let (started, (sender, receiver)) = (Instant::now(), mpsc::channel());
    let spawned = thread::Builder::new().stack_size(STACK).spawn(move || sender.send(work()));
    spawned.map_err(|error| format!("it could not be started: {error}"))?;
    loop {
        match receiver.recv_timeout(WATCH_INTERVAL) {
            Ok(result) => return result,
            Err(RecvTimeoutError::Disconnected) => return Err("it cannot be evaluated".into()),
            Err(RecvTimeoutError::Timeout) => {}
        }
        let memory = memory_stats::memory_stats().ok_or("its memory cannot be measured here")?;
        if memory.physical_mem > MOST_MEMORY {
            return Err(format!("it needs over {} MiB of memory", MOST_MEMORY >> 20));
        } else if started.elapsed() > MOST_TIME {
            return Err(too_slow());
        }
    }
}

fn work() -> Result<String, String> {
    let mut input = String::new();
    io::stdin().read_to_string(&mut input).map_err(|it| it.to_string())?;
    let (source, data) = input.split_once('\n').unwrap_or_default();
    let source: String = serde_json::from_str(source).map_err(|it| it.to_string())?;
    let program = Program::compile(&source, &[])?;
    if data.is_empty() {
        return Ok(String::new());
    }
    let data = jaq_json::read::parse_single(data.as_bytes()).map_err(|it| it.to_string())?;
    let mut bytes = 0;
    let outputs = program.outputs(data, Vec::new()).map(|output| {
        bytes += output.as_ref().map_or(0, size) + 1;
        match bytes > MOST_OUTPUT {
            true => Err(format!("its output is over {} MiB", MOST_OUTPUT >> 20)),
            false => output,
        }
    });
    Ok(one_or_list(outputs.collect::<Result<_, _>>()?).to_string())
}

fn too_slow() -> String {
    format!("it ran for over {} s", MOST_TIME.as_secs())
}
