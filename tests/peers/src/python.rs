//! A contender in another process, which takes its turns like the others.

use anyhow::{Context, Result, ensure};
use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

/// A running script that answers each line of its input with a line: a time in seconds.
pub struct Python(RefCell<(Child, BufReader<ChildStdout>)>);

impl Python {
    /// Runs `script` with the interpreter that `PEERS_PYTHON` names, or else `python3`. Its one
    /// argument is the name of the device.
    pub fn start(script: &str, device: &cl_hl::Device) -> Result<Self> {
        let python = std::env::var_os("PEERS_PYTHON").unwrap_or_else(|| "python3".into());
        let mut command = Command::new(&python);
        command.args(["-u", "-c", script, &device.name()?]);
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = child.with_context(|| format!("cannot run {}", python.display()))?;
        let output = BufReader::new(child.stdout.take().context("the script has no output")?);
        Ok(Self(RefCell::new((child, output))))
    }

    /// Sends one line, and waits for the answer.
    pub fn ask(&self, request: &str) -> Result<Duration> {
        let (child, output) = &mut *self.0.borrow_mut();
        writeln!(child.stdin.as_mut().context("the script has no input")?, "{request}")?;
        let mut answer = String::new();
        let has_answered = output.read_line(&mut answer)? > 0;
        ensure!(has_answered, "the script ended; PEERS_PYTHON must name a Python with PyOpenCL");
        Ok(Duration::try_from_secs_f64(answer.trim().parse()?)?)
    }
}

impl Drop for Python {
    fn drop(&mut self) {
        // Waiting closes the script's input, which ends it.
        _ = self.0.get_mut().0.wait();
    }
}
