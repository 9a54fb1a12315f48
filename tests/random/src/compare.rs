//! Running a program on the device, and comparing that with the host.

use std::array::from_fn;

use cl_hl::{Buffer, ErrorKind, Queue, Result};

use crate::host::{self, Case};
use crate::prelude::{Data, Out};
use crate::{INPUTS, Kernel, Program, Tally};

/// Each takes a launch of its own.
const MOST_PANICS: usize = 3;

pub struct Comparer<'ctx> {
    queue: Queue<'ctx>,
    data: Buffer<'ctx, Data>,
    out: Buffer<'ctx, Out>,
    has_subnormals: bool,
    pub tally: Tally,
}

/// What the device did with some inputs: their results, or the message of a panic.
type Outcome = Result<Vec<(Data, Out)>, String>;

impl<'ctx> Comparer<'ctx> {
    pub fn new(queue: Queue<'ctx>, has_subnormals: bool) -> Result<Self> {
        let (data, out) = (queue.zeros(INPUTS)?, queue.zeros(INPUTS)?);
        Ok(Self { queue, data, out, has_subnormals, tally: Tally::default() })
    }

    /// Describes the first mismatch of the kernel's program with this number.
    pub fn compare(&mut self, kernel: &Kernel, number: usize) -> Result<Option<String>> {
        let cases = self.cases(&kernel.programs[number]);
        let (ending, mut panicking): (Vec<_>, Vec<_>) =
            cases.iter().partition(|case| case.outcome.is_ok());
        let results = Vec::from_iter(ending.iter().filter_map(|case| case.outcome.as_ref().ok()));
        self.tally.programs += 1;
        self.tally.inputs += cases.len();
        self.tally.panicking += panicking.len();
        self.tally.unvaried += usize::from(results.iter().all(|it| it.1 == results[0].1));

        let together = self.launch(kernel, number, &ending)?;
        let is_right = |results: &Vec<_>| ending.iter().zip(results).all(|(a, b)| agrees(a, b));
        if !together.as_ref().is_ok_and(is_right) {
            let alone = self.first_mismatch(kernel, number, &ending)?;
            let shared = || format!("each input is right alone, but together: {together:x?}");
            return Ok(Some(alone.unwrap_or_else(shared)));
        }

        // One input for each place that panics.
        let place = |case: &&Case| case.outcome.as_ref().err().and_then(|panic| panic.line);
        panicking.sort_by_key(place);
        panicking.dedup_by_key(|case| place(case));
        panicking.truncate(MOST_PANICS);
        self.tally.panics_compared += panicking.len();
        self.first_mismatch(kernel, number, &panicking)
    }

    fn cases(&self, program: &Program) -> Vec<Case> {
        let mut random = fastrand::Rng::with_seed(program.seed);
        let inputs: [_; INPUTS] = from_fn(|_| Data::random(&mut random, self.has_subnormals));
        let cases = inputs.into_iter().map(|input| host::run(program, input));
        cases.filter(|case| self.has_subnormals || !case.met_subnormal).collect()
    }

    /// Launches each case alone.
    fn first_mismatch(
        &mut self,
        kernel: &Kernel,
        number: usize,
        cases: &[&Case],
    ) -> Result<Option<String>> {
        let file = format!("program_{}.rs", kernel.programs[number].seed);
        for &case in cases {
            let device = self.launch(kernel, number, &[case])?.map(|results| results[0]);
            let is_right = match (&case.outcome, &device) {
                (Err(panic), Err(message)) => {
                    panic.line.is_none_or(|line| message.contains(&format!("{file}:{line}:")))
                }
                (_, device) => device.as_ref().is_ok_and(|result| agrees(case, result)),
            };
            if !is_right {
                let host = case.outcome.as_ref().map_err(|panic| &panic.message);
                let [host, device] = [host, device.as_ref()].map(|it| describe(&case.input, it));
                return Ok(Some(format!(
                    "input:  {:?}\nhost:   {host}\ndevice: {device}",
                    case.input
                )));
            }
        }
        Ok(None)
    }

    fn launch(&mut self, kernel: &Kernel, number: usize, cases: &[&Case]) -> Result<Outcome> {
        let Some(last) = cases.last() else { return Ok(Ok(Vec::new())) };
        let inputs: [_; INPUTS] = from_fn(|at| cases.get(at).unwrap_or(last).input);
        let queue = &self.queue;
        queue.write(&mut self.data, &inputs)?;
        queue.write(&mut self.out, &[Out::default(); INPUTS])?;
        (kernel.launch)(queue, number as u32, cases.len(), &mut self.data, &mut self.out)?;
        match queue.finish() {
            Err(error) if error.kind() == ErrorKind::KernelPanic => {
                queue.clear_panic()?;
                Ok(Err(error.to_string()))
            }
            other => {
                other?;
                let results =
                    queue.download(&self.data)?.into_iter().zip(queue.download(&self.out)?);
                Ok(Ok(results.take(cases.len()).collect()))
            }
        }
    }
}

fn agrees(case: &Case, (data, out): &(Data, Out)) -> bool {
    case.outcome.as_ref().is_ok_and(|host| host.0.equals(data) && host.1 == *out)
}

fn describe(input: &Data, outcome: Result<&(Data, Out), &String>) -> String {
    match outcome {
        Ok((data, out)) if data.equals(input) => format!("out = {out:x?}"),
        Ok((data, out)) => format!("out = {out:x?}, {data:?}"),
        Err(message) => message.clone(),
    }
}
