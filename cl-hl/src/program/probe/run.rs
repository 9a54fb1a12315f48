//! Builds the program's source once more, with a kernel that stores the answers to some questions.

use super::text::{self, Answer, PRELUDE, Query};
use crate::context::Context;
use crate::device::Device;
use crate::driver::{self, Argument, Borrow, HostSlice, Launch, Object, Passing, ResourceArgument};
use crate::engine::{Command, Fence, HostTransfer, QueueState, Resource, Span};
use crate::error::{Error, ErrorKind, Result, Severity};
use crate::program::core::ProgramCore;
use crate::program::facts::{Fact, Facts};
use crate::program::source::File;
use crate::program::unit::{Recipe, Unit};
use crate::types::{ClType, Number, Scalar};
use cl_core::WorkSize;
use std::collections::BTreeSet;

const PROBE: &str = "<type probe>";

const CONTROL: Fact =
    Fact { size: 4, align: 1, offset: 4, number: Some(Number { scalar: Scalar::Float, lanes: 1 }) };

impl ProgramCore {
    /// Adds the answers to `facts`. A question that the compiler refuses costs another build.
    pub(super) fn probe(
        &self,
        ctx: &Context,
        (unit, recipe): (&Unit, &Recipe),
        mut open: Vec<Query>,
        facts: &mut Facts,
    ) -> Result<()> {
        // A compiler that cannot answer this would seem to have no member of any name.
        let control = Query::always("struct cl_hl_control", "cl_hl_second");
        while let Some(first) = open.first() {
            let asked = [&open[..], std::slice::from_ref(&control)].concat();
            let (text, lines) = text::source(&asked);
            let probe = recipe.extended(ctx, PRELUDE, File::new(PROBE, &text)?)?;
            let error = match self.rebuild(ctx, unit, &probe) {
                Ok((program, _)) => return record(ctx, &program, &asked, facts),
                Err(error) if error.kind() == ErrorKind::Build => error,
                Err(error) => return Err(error),
            };
            let refused = refused_questions(&error, &lines);
            if refused.is_empty() || refused.contains(&open.len()) {
                let name = &first.question.0;
                return Err(error.during(format_args!("asking the compiler what `{name}` is")));
            }
            let refused: BTreeSet<_> = refused.iter().map(|&at| &asked[at].question).collect();
            open.retain(|query| !refused.contains(&query.question));
            for answers in &mut facts.0 {
                answers.extend(refused.iter().map(|&question| (question.clone(), None)));
            }
        }
        Ok(())
    }
}

/// Each question has a line of its own, so the errors tell which ones have no answer.
fn refused_questions(error: &Error, lines: &[usize]) -> Vec<usize> {
    (error.build_logs().iter().flat_map(|log| &log.diagnostics))
        .filter(|found| found.severity == Severity::Error && found.file == PROBE)
        .filter_map(|found| lines.binary_search(&found.line).ok())
        .collect()
}

/// The last of `asked` is the control.
fn record(
    ctx: &Context,
    program: &cl_core::Program,
    asked: &[Query],
    facts: &mut Facts,
) -> Result<()> {
    for (device, known) in ctx.devices().iter().zip(&mut facts.0) {
        let mut answers = (asked.iter().zip(run(ctx, device, program, asked.len())?))
            .map(|(Query { question, .. }, answer)| (question, text::read(question, answer)));
        refuse_if!(
            answers.next_back().and_then(|(_, control)| control) != Some(CONTROL),
            Unsupported,
            "the compiler of {device} answers wrongly about types; use built-in types or `declare`"
        );
        let given = answers.filter(|(_, fact)| fact.is_some());
        known.extend(given.map(|(question, fact)| (question.clone(), fact)));
    }
    Ok(())
}

/// Runs a probe on a queue of its own, which no user event holds back.
fn run(
    ctx: &Context,
    device: &Device,
    program: &cl_core::Program,
    questions: usize,
) -> Result<Vec<Answer>> {
    let queue = QueueState::private(&ctx.state, ctx.driver.index_of(device)?)?;
    let kernel =
        driver::Kernel::new(ctx.defer(program.create_kernel("cl_hl_probe")?), PROBE, false);
    let mut answers = vec![Answer::default(); questions];
    let out = Resource::new(Object::buffer_with(&ctx.driver, &answers)?);
    let out = Span::whole(&out);
    let argument = ResourceArgument::new(out, Answer::LAYOUT, Borrow::Exclusive, Passing::Direct);
    let (arguments, size) = (&[Argument::Resource(argument)], WorkSize::new(&[1]));
    let launch = Launch::new(&kernel, arguments, 1, size);
    // SAFETY: its one work item writes at most one answer for each question. It does not build
    // unless an answer is as wide there as here.
    queue.submit(&unsafe { Command::launch(&launch) }, &[], false)?;
    let read = HostTransfer::new(out, HostSlice::target(&mut answers), None)?;
    // SAFETY: the transfer borrows `answers`, and the command is drained at once.
    let read = unsafe { Command::transfer(&read, read.host(), cl_core::Blocking::No) };
    queue.submit(&read, &[], true)?.iter().for_each(Fence::drain);
    ctx.state.check().map(|()| answers)
}
