//! Starting a worker and hearing from it, whatever becomes of it.

use crate::worker::Outcome;
use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

pub struct Supervisor {
    /// How long a worker may be silent.
    pub patience: Duration,
    pub verbose: bool,
}

pub struct Worker {
    process: Child,
    outcomes: Receiver<Outcome>,
    patience: Duration,
    has_ended: bool,
}

impl Supervisor {
    pub fn start(&self, job: &[&str]) -> io::Result<Worker> {
        let mut command = Command::new(env::current_exe()?);
        let errors = if self.verbose { Stdio::inherit() } else { Stdio::null() };
        command.args(job).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(errors);
        let mut process = command.spawn()?;
        let output = BufReader::new(process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        let (sender, outcomes) = mpsc::channel();
        thread::spawn(move || {
            let lines = output.split(b'\n').map_while(Result::ok);
            let mut heard =
                lines.filter_map(|line| Outcome::parse(&String::from_utf8_lossy(&line)));
            heard.try_for_each(|outcome| sender.send(outcome))
        });
        Ok(Worker { process, outcomes, patience: self.patience, has_ended: false })
    }
}

impl Worker {
    /// The next outcome. A crash or a hang is a last one, which fails.
    pub fn next(&mut self) -> Option<Outcome> {
        if self.has_ended {
            return None;
        }
        let deadline = Instant::now() + self.patience;
        let mut was_running = true;
        loop {
            match self.outcomes.recv_timeout(Duration::from_millis(200)) {
                Ok(outcome) => return Some(outcome),
                Err(RecvTimeoutError::Disconnected) => thread::sleep(Duration::from_millis(2)),
                Err(RecvTimeoutError::Timeout) => {}
            }
            let failure = match self.process.try_wait() {
                // Its last words may still be in the pipe.
                Ok(Some(_)) if std::mem::take(&mut was_running) => continue,
                Ok(Some(status)) => (!status.success()).then(|| format!("crashed ({status})")),
                Ok(None) if Instant::now() < deadline => continue,
                Ok(None) => Some(format!("no answer in {} s", self.patience.as_secs())),
                Err(error) => Some(error.to_string()),
            };
            self.has_ended = true;
            return failure.map(Outcome::Failed);
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // No wait follows: a process that is stuck inside a GPU's driver may never end.
        _ = self.process.kill();
    }
}
