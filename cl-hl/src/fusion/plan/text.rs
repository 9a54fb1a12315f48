//! A plan in words.

use super::stages::Plan;
use crate::codegen::Operation;
use crate::fusion::device::{Extent, Form, Hardware, Kernel, Stage, Work};
use crate::fusion::graph::Memory;

impl<'a> Plan<'a> {
    /// A sentence for each stage.
    pub fn describe(&self, hardware: &Hardware) -> Vec<String> {
        let (mut inputs, mut temporaries) = (Vec::<Memory<'a>>::new(), Vec::new());
        let mut name = |memory: Memory<'a>, writes: bool| {
            let (kind, known) = match memory {
                _ if Some(memory) == self.result => return "the result".to_owned(),
                Memory::Given(_) if writes => return "the destination".to_owned(),
                Memory::Given(_) => ("input", &mut inputs),
                Memory::Temporary { .. } => ("temporary", &mut temporaries),
            };
            let at =
                known.iter().position(|it| it.shares_buffer_with(memory)).unwrap_or(known.len());
            known.extend((at == known.len()).then_some(memory));
            match memory {
                Memory::Temporary { bytes, .. } if writes => {
                    format!("{kind} {} ({})", at + 1, count(bytes, "byte", "s"))
                }
                _ => format!("{kind} {}", at + 1),
            }
        };
        let sentence = |stage: &Stage<'a>| {
            let [reads, writes] = [false, true].map(|wanted| {
                let memories = stage.memories().into_iter().filter(|it| it.1 == wanted);
                Vec::from_iter(memories.map(|it| name(it.0, wanted))).join(", ")
            });
            let what = match stage {
                Stage::Kernel(kernel) => work_of(kernel, hardware),
                Stage::Algorithm(algorithm, arrays) => {
                    let shapes = Vec::from_iter(arrays.iter().map(|it| format!("{:?}", it.shape)));
                    format!("{} on {}", algorithm.name, shapes.join(", "))
                }
            };
            let reads = if reads.is_empty() { reads } else { format!("reads {reads}; ") };
            format!("{what}; {reads}writes {writes}")
        };
        self.stages.iter().map(sentence).collect()
    }
}

fn count(count: usize, thing: &str, ending: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { ending })
}

fn work_of(kernel: &Kernel<'_>, hardware: &Hardware) -> String {
    let (form, formula, extent @ Extent { rows, len, span }) =
        (kernel.form(), kernel.formula(), kernel.extent());
    let all = format!("{} of {len}", count(rows, "row", "s"));
    let work = match form {
        Form::Flat | Form::Tiles { transposes: false } => {
            format!("compute {}", count(rows * len, "element", "s"))
        }
        Form::Tiles { .. } => {
            format!("compute {} in transposing tiles", count(rows * len, "element", "s"))
        }
        Form::Fold { .. } if span < len => format!("reduce {all} in slices of {span}"),
        Form::Fold { spreads: false, .. } if formula.passes.len() == 1 => format!("reduce {all}"),
        Form::Fold { spreads, .. } => format!(
            "reduce {all} in {}{}{}",
            count(formula.passes.len(), "pass", "es"),
            if spreads { " and compute each element" } else { "" },
            if form.keeps_rows(formula, extent, hardware) {
                ", keeping each row on the chip"
            } else {
                ""
            }
        ),
        Form::Walk { .. } | Form::Scan { .. } => format!("scan {all}"),
        Form::Sort => format!("sort {all}"),
        Form::Bins => {
            format!("add {} into {}", count(len, "element", "s"), count(rows, "bin", "s"))
        }
    };
    let steps = formula.steps.iter().filter_map(|step| match step.work {
        Work::Apply(Operation::Call("AFTER"), _) => None,
        Work::Apply(Operation::Call(function), _) => Some(function.to_lowercase()),
        Work::Apply(operation, _) => Some(format!("{operation:?}").to_lowercase()),
        Work::Call(routine, _) => {
            Some(formula.routines[usize::from(routine)].key().name.to_owned())
        }
        _ => None,
    });
    match Vec::from_iter(steps) {
        steps if steps.is_empty() => work,
        steps if steps.len() > 12 => {
            format!("{work} ({} and {} more)", steps[..10].join(" "), steps.len() - 10)
        }
        steps => format!("{work} ({})", steps.join(" ")),
    }
}
