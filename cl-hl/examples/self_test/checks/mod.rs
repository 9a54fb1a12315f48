//! The checks. Each computes on the device, and compares with what the host computes.

mod kernels;
mod memory;
mod operations;
mod queues;

use cl_hl::Feature::{self, *};
use cl_hl::{Context, ContextBuilder, Device, Grain, Queue};
use std::fmt::Debug;

pub type Verdict<T = ()> = Result<T, Box<dyn std::error::Error>>;

pub struct Check {
    pub name: &'static str,
    pub needs: &'static [Feature],
    pub run: fn(&Queue) -> Verdict,
}

macro_rules! checks {
    ($($name:literal, $needs:expr, $run:expr;)*) => {
        pub const CHECKS: &[Check] = &[$(Check { name: $name, needs: &$needs, run: $run }),*];
    };
}

checks! {
    "transfers", [], memory::transfers;
    "staged transfers", [], memory::staged_transfers;
    "fills", [], memory::fills;
    "copies", [], memory::copies;
    "rectangles", [], memory::rectangles;
    "maps", [], memory::maps;
    "builds", [Compiler], kernels::builds;
    "launches", [Compiler], kernels::launches;
    "views", [Compiler], kernels::views;
    "structs", [Compiler], kernels::structs;
    "saved programs", [Compiler], kernels::saved_programs;
    "suggested local sizes", [Compiler, SuggestedLocalSize], kernels::suggested_local_sizes;
    "several queues", [Compiler], queues::several;
    "events", [], queues::events;
    "futures", [], queues::futures;
    "images", [Compiler, Images], memory::images;
    "coarse shared virtual memory", [Compiler, CoarseSvm], |queue| memory::shared(queue, Grain::Coarse);
    "fine shared virtual memory", [Compiler, FineSvm], |queue| memory::shared(queue, Grain::Fine);
    "ops: expressions", [Compiler], operations::expressions;
    "ops: doubles", [Compiler, Fp64], operations::doubles;
    "ops: reductions", [Compiler], operations::reductions;
    "ops: scans", [Compiler], operations::scans;
    "ops: sorts", [Compiler], operations::sorts;
    "ops: matmul", [Compiler], operations::matmul;
    "ops: random numbers", [Compiler], operations::random;
}

/// Without the cache, which would keep the compiler out of the test.
pub fn context(device: &Device) -> ContextBuilder {
    Context::builder().devices(std::slice::from_ref(device)).cache_dir("")
}

/// Numbers that differ from each other and use all their bits.
fn numbers(len: usize) -> Vec<u32> {
    (1..=len as u32).map(|n| n.wrapping_mul(0x9E37_79B1).rotate_left(7)).collect()
}

fn same<T: PartialEq + Debug>(what: &str, got: &[T], expected: &[T]) -> Verdict {
    let len = expected.len();
    holds(got.len() == len, format_args!("{what} has {} elements, not {len}", got.len()))?;
    let mut wrong = (0..len).filter(|&at| got[at] != expected[at]);
    let Some(at) = wrong.next() else { return Ok(()) };
    let (count, got, expected) = (1 + wrong.count(), &got[at], &expected[at]);
    Err(format!("{what} is wrong in {count} of {len}; [{at}] is {got:?}, not {expected:?}").into())
}

fn holds(condition: bool, otherwise: impl ToString) -> Verdict {
    if condition { Ok(()) } else { Err(otherwise.to_string().into()) }
}
