//! Asks a device's compiler what a typedef or struct is, by building the program's source once more
//! with a kernel that stores sizes, offsets and type comparisons.

use super::built::ProgramCore;
use super::facts::{Fact, Question};
use super::source::File;
use super::unit::{Recipe, Unit};
use crate::context::Context;
use crate::device::Device;
use crate::diagnostic::Severity;
use crate::engine::{Command, Lane};
use crate::error::{ErrorKind, Result};
use crate::types::{Number, Scalar};
use cl_core::{Blocking, MemFlags, QueueProperties, WorkSize};
use std::fmt::Write;

const PROBE: &str = "<type probe>";

const CONTROL: Fact =
    Fact { size: 4, align: 1, offset: 4, number: Some(Number { scalar: Scalar::Float, lanes: 1 }) };

/// Size, alignment or offset, and which number it is.
type Answer = [u32; 3];

impl ProgramCore {
    /// For each device, what its compiler says about `members` of a type; the empty path is the type
    /// itself. A question is missing from the answers if there is no source to ask about.
    pub fn ask(
        &self,
        ctx: &Context,
        kernel: &str,
        type_name: &str,
        members: &[String],
    ) -> Result<Vec<Vec<Option<Option<Fact>>>>> {
        let questions: Vec<Question> =
            members.iter().map(|member| (type_name.to_owned(), member.clone())).collect();
        let unit = &self.units[self.home_of(ctx, kernel)?];
        self.learn(ctx, unit, &questions)?;
        let facts = unit.facts.lock();
        Ok(facts
            .0
            .iter()
            .map(|answers| {
                questions.iter().map(|question| answers.get(question).copied()).collect()
            })
            .collect())
    }

    /// Answers those of the questions that are new.
    pub(super) fn learn(&self, ctx: &Context, unit: &Unit, questions: &[Question]) -> Result<()> {
        let mut facts = unit.facts.lock();
        let mut open: Vec<_> =
            questions.iter().filter(|question| facts.lacks(question)).cloned().collect();
        let Some(recipe) = unit.recipe.as_ref().filter(|_| !open.is_empty()) else { return Ok(()) };
        while !open.is_empty() {
            // A compiler that cannot answer this would seem to have no member of any name.
            let control = ("struct cl_hl_control".to_owned(), "cl_hl_second".to_owned());
            let asked = [&open[..], std::slice::from_ref(&control)].concat();
            let (text, first_line) = probe_source(&asked);
            let probe = Recipe {
                source: recipe.source.with_appendix(File::new(PROBE, &text)?)?,
                options: recipe.quiet_options(ctx),
            };
            let error = match self.rebuild(ctx, unit, &probe) {
                Ok((program, _)) => {
                    for (device, answers) in ctx.devices().iter().zip(&mut facts.0) {
                        let raw = run(ctx, device, &program, asked.len())?;
                        if raw.last().map(|&answer| read(&control, answer)) != Some(CONTROL) {
                            return Err(error!(
                                Unsupported,
                                "the compiler of {device} answers wrongly about types; use built-in types or `declare`"
                            ));
                        }
                        answers.extend(
                            open.iter().zip(raw).map(|(question, raw)| {
                                (question.clone(), Some(read(question, raw)))
                            }),
                        );
                    }
                    break;
                }
                Err(error) if error.kind() == ErrorKind::Build => error,
                Err(error) => return Err(error),
            };
            // Each question has a line of its own, so the errors tell which ones have no answer.
            let refused: Vec<_> = (error.build_logs().iter().flat_map(|log| &log.diagnostics))
                .filter(|found| found.severity == Severity::Error && found.file == PROBE)
                .filter_map(|found| asked.get(found.line.checked_sub(first_line)?).cloned())
                .collect();
            if refused.is_empty() || refused.contains(&control) {
                return Err(
                    error.during(format_args!("asking the compiler what `{}` is", open[0].0))
                );
            }
            open.retain(|question| !refused.contains(question));
            for answers in &mut facts.0 {
                answers.extend(refused.iter().map(|question| (question.clone(), None)));
            }
        }
        self.cache_facts(ctx, &facts);
        Ok(())
    }
}

/// The source, and the line of the first question, from 1.
fn probe_source(questions: &[Question]) -> (String, usize) {
    let mut text = String::new();
    let mut any_number = String::new();
    for &scalar in Scalar::ALL {
        let codes = Number::all().zip(1..).filter(|(number, _)| number.scalar == scalar);
        let terms: Vec<_> =
            codes.map(|(number, code)| format!("CL_HL_SAME(T, {number}) * {code}")).collect();
        let (name, all) = (scalar.c_name(), terms.join(" + "));
        _ = match scalar {
            Scalar::Char => {
                writeln!(text, "#define CL_HL_IS_char(T) (CL_HL_SAME(T, signed char) ? 1 : {all})")
            }
            Scalar::Half | Scalar::Double => {
                // Without its extension `half` exists only as a scalar, and `double` not at all.
                let (extension, without) = if scalar == Scalar::Half {
                    ("cl_khr_fp16", terms[0].as_str())
                } else {
                    ("cl_khr_fp64", "0")
                };
                writeln!(
                    text,
                    "#ifdef {extension}\n#pragma OPENCL EXTENSION {extension} : enable\n#define CL_HL_IS_{name}(T) ({all})\n\
                     #else\n#define CL_HL_IS_{name}(T) ({without})\n#endif"
                )
            }
            _ => writeln!(text, "#define CL_HL_IS_{name}(T) ({all})"),
        };
        any_number += &format!("CL_HL_IS_{name}(T) + ");
    }
    _ = write!(text, "#define CL_HL_NUMBER(T) ({any_number}0)\n{}", include_str!("probe.cl"));
    let first_line = text.lines().count() + 1;
    for (index, (name, member)) in questions.iter().enumerate() {
        _ = if member.is_empty() {
            writeln!(text, "CL_HL_TYPE({index}, __typeof__({name}))")
        } else {
            writeln!(text, "CL_HL_MEMBER({index}, __typeof__({name}), {member})")
        };
    }
    (text + "}\n", first_line)
}

fn read((_, member): &Question, [size, place, code]: Answer) -> Fact {
    let (size, place) = (size as usize, place as usize);
    let (align, offset) = if member.is_empty() { (place, 0) } else { (1, place) };
    let number = match code {
        u32::MAX => {
            Some(Number { scalar: if size == 4 { Scalar::Uint } else { Scalar::Ulong }, lanes: 1 })
        }
        code => Number::all()
            .zip(1..)
            .find_map(|(number, its_code)| (its_code == code).then_some(number)),
    };
    Fact { size, align, offset, number }
}

/// Runs a probe on a queue of its own, which no user event holds back.
fn run(
    ctx: &Context,
    device: &Device,
    program: &cl_core::Program,
    questions: usize,
) -> Result<Vec<Answer>> {
    let shared = &ctx.shared;
    let lane = Lane::private(
        shared,
        ctx.as_core().create_queue(device.as_core(), QueueProperties::empty())?,
        true,
    );
    let kernel = shared.hold(program.create_kernel("cl_hl_probe")?);
    let mut answers = vec![Answer::default(); questions];
    let out = shared.hold(ctx.as_core().create_buffer_from(MemFlags::READ_WRITE, &answers)?);
    // SAFETY: the kernel is ours alone, and its one work item writes one answer for each question.
    // Source that sets out to change it with macros is beyond the guarantees (docs/safety.md).
    lane.submit(&Command::new("a type probe", &[]), |core, events| unsafe {
        kernel.set_arg_mem(0, &*out)?;
        core.enqueue_kernel(&kernel, WorkSize::new(&[1]), events)
    })?;
    // SAFETY: the buffer is as long as `answers`, which the drain below lets the driver finish with.
    let read = lane.submit(&Command::new("a type probe", &[]), |core, events| unsafe {
        core.enqueue_read_buffer(&out, Blocking::No, 0, &raw mut answers[..], events)
    })?;
    // Every command of a private lane has an event.
    read.inspect(|stamp| stamp.drain());
    shared.check()?;
    Ok(answers)
}
