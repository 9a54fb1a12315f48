//! Running other programs, and writing generated files.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, io, thread};

use anyhow::{Context, Result, anyhow, ensure};

/// For a build that in CI gets only the time that the tests leave over.
pub const BUILD_TIME_LIMIT: Duration = Duration::from_secs(1800);

/// The workspace's folder.
pub fn root() -> PathBuf {
    let mut folder = PathBuf::from(env!("CARGO_MANIFEST_DIR"));
    folder.pop();
    folder
}

/// The cargo that started us, run in the workspace's folder.
pub fn cargo() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(root());
    command
}

/// A command as one would type it.
pub fn display(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}

/// Runs `command` to its end, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run `{}`", display(command)))?;
    ensure!(status.success(), "`{}` failed ({status})", display(command));
    Ok(())
}

/// What `command` prints, if it succeeds.
pub fn stdout(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "`{}` failed ({})", display(command), output.status);
    Ok(output.stdout)
}

/// Whether `command` can be started and succeeds. Its output is dropped.
pub fn succeeds(command: &mut Command) -> bool {
    command.stdin(Stdio::null()).output().is_ok_and(|output| output.status.success())
}

/// Runs `command` for at most `limit`. Returns whether it succeeded, and all that it printed.
pub fn capture(mut command: Command, limit: Duration) -> Result<(Result<()>, String)> {
    let (mut reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let mut child =
        command.spawn().with_context(|| format!("cannot run `{}`", display(&command)))?;
    // The command holds our ends of the pipe, which would keep it from closing.
    drop(command);

    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = io::copy(&mut reader, &mut bytes);
        sender.send(String::from_utf8_lossy(&bytes).into_owned())
    });
    let Ok(output) = receiver.recv_timeout(limit) else {
        child.kill()?;
        child.wait()?;
        let output = receiver.recv_timeout(Duration::from_secs(5)).unwrap_or_default();
        return Ok((Err(anyhow!("still running after {} s", limit.as_secs())), output));
    };
    let status = child.wait()?;
    Ok((if status.success() { Ok(()) } else { Err(anyhow!("{status}")) }, output))
}

/// Writes a generated file, or with `check` fails if the committed one differs. `task` rewrites it.
pub fn write_generated(file: impl AsRef<Path>, text: &str, check: bool, task: &str) -> Result<()> {
    let (name, path) = (file.as_ref().display(), root().join(&file));
    if fs::read_to_string(&path).is_ok_and(|old| old.replace("\r\n", "\n") == text) {
        return Ok(());
    }
    ensure!(!check, "{name} is out of date; run `cargo xtask {task}`");
    fs::write(&path, text).with_context(|| format!("cannot write {name}"))?;
    eprintln!("wrote {name}");
    Ok(())
}

/// Does `work` for each job, with one thread for each core. The results are in no order.
pub fn on_all_cores<J: Send, R: Send>(jobs: Vec<J>, work: impl Fn(J) -> R + Sync) -> Vec<R> {
    let jobs = std::sync::Mutex::new(jobs.into_iter());
    let worker = || Vec::from_iter(std::iter::from_fn(|| jobs.lock().ok()?.next()).map(&work));
    std::thread::scope(|scope| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = Vec::from_iter((0..cores).map(|_| scope.spawn(worker)));
        threads.into_iter().flat_map(|it| it.join().expect("a job has panicked")).collect()
    })
}
