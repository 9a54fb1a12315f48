//! Contests between one of our calls and the same work in libraries that a script drives.

use crate::{Contest, Python, Results, timed};
use anyhow::Result;
use cl_hl::{DeviceType, Queue};
use std::time::Duration;

/// A turn is the median of this many calls, after one that wakes the device. The scripts do the same.
const CALLS: usize = 5;

pub struct Libraries<'ctx> {
    pub queue: Queue<'ctx>,
    pub is_gpu: bool,
    /// It answers lines of `work size peer`, with zero for a peer that it lacks.
    python: Python,
}

impl<'ctx> Libraries<'ctx> {
    pub fn start(ctx: &'ctx cl_hl::Context, script: &str) -> Result<Self> {
        let is_gpu = ctx.device().device_type()?.contains(DeviceType::GPU);
        Ok(Self { queue: ctx.queue()?, is_gpu, python: Python::start(script, ctx.device())? })
    }

    /// From the call until the device has finished.
    pub fn time(&self, call: impl FnOnce() -> cl_hl::Result<()>) -> Result<Duration> {
        self.queue.finish()?;
        timed(|| Ok(call().and_then(|()| self.queue.finish())?))
    }

    /// Runs `call` against those of `peers` that this machine has, and gives its median in seconds.
    pub fn contest<'a>(
        &'a self,
        mut contest: Contest<'a>,
        work: (&'a str, usize),
        peers: &[&'a str],
        call: impl FnMut() -> Result<Duration> + 'a,
    ) -> Result<f64> {
        contest.add("cl-hl", Self::turn(call));
        let (results, missing) = self.add_peers_and_run(contest, work, peers)?;
        print_with_missing(&results, &missing);
        Ok(results.rows[0].median())
    }

    /// One of our calls as a contender.
    pub fn turn(mut call: impl FnMut() -> Result<Duration>) -> impl FnMut() -> Result<Duration> {
        move || {
            let mut times = (0..=CALLS).map(|_| call()).collect::<Result<Vec<_>>>()?;
            times[1..].sort();
            Ok(times[1 + CALLS / 2])
        }
    }

    /// Also gives those of `peers` that this machine lacks.
    pub fn add_peers_and_run<'a>(
        &'a self,
        mut contest: Contest<'a>,
        (work, size): (&'a str, usize),
        peers: &[&'a str],
    ) -> Result<(Results, Vec<String>)> {
        let mut missing = Vec::new();
        for &peer in peers {
            let turn = move || self.python.ask(&format!("{work} {size} {peer}"));
            if turn()?.is_zero() {
                missing.push(peer.to_owned());
            } else {
                contest.add(peer, turn);
            }
        }
        Ok((contest.run(if self.is_gpu { 7 } else { 3 })?, missing))
    }
}

pub fn print_with_missing(results: &Results, missing: &[String]) {
    println!("{results}");
    if !missing.is_empty() {
        println!("  not available here: {}", missing.join(", "));
    }
}
