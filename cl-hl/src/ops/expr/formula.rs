//! Lowers an expression to the steps that a kernel is built from and the arguments that it gets.

use super::{Action, Expr, Input, MAX_DEPTH, Node};
use crate::codegen::Operation;
use crate::context::Queue;
use crate::error::{Error, Result};
use crate::launch::ArgList;
use crate::ops::checks::check_readable;
use crate::ops::element::{Constant, Type};
use crate::ops::hardware::Hardware;
use crate::types::vector::Uint2;
use smallvec::SmallVec;
use std::ptr;

const MAX_STEPS: usize = 1024;

/// At 16 bytes each, this many leave room in the 1,024 bytes of parameters that every device takes.
const MAX_INPUTS: usize = 48;

/// The shape of an expression: all that decides its source, and none of its data.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Formula {
    /// Each uses only earlier ones, and the last is the result.
    pub(super) steps: Vec<Step>,
    /// Indices have 64 bits.
    pub(super) has_longs: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Step {
    pub result: Type,
    pub work: Work,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Work {
    Load(Type),
    Constant,
    Index,
    Seed,
    Call(Operation, SmallVec<[u16; 4]>),
}

/// A formula with its data, checked against a queue.
#[derive(Default)]
pub struct Bound<'a> {
    pub formula: Formula,
    /// In the order of the steps that read them.
    inputs: Vec<Argument<'a>>,
    /// What all arrays in it agree on. Numbers alone have no length.
    len: Option<usize>,
}

enum Argument<'a> {
    Memory(Input<'a>, u16),
    Constant(Constant),
    Seed(Uint2),
}

impl<'a, T> Expr<'a, T> {
    pub(in crate::ops) fn bind(&self, queue: &Queue<'_>) -> Result<Bound<'a>> {
        let mut bound = Bound::default();
        bound.lower(queue, &self.node, &mut Vec::new())?;
        let hardware = Hardware::of(queue)?;
        bound.formula.has_longs = hardware.has_longs();
        let steps = &bound.formula.steps;
        for (step, position) in steps.iter().zip(1..) {
            // These two are only as wide as the device allows, unless they are the result.
            let is_narrowed = matches!(step.work, Work::Index | Work::Seed);
            if !is_narrowed || position == steps.len() {
                hardware.check(step.result)?;
            }
        }
        let (len, limit) = (bound.len.unwrap_or(0), hardware.longest_array());
        refuse_if!(
            len as u64 > limit,
            Unsupported,
            "the expression has {len} elements, but the limit is {limit}; work in parts"
        );
        Ok(bound)
    }
}

impl<'a> Bound<'a> {
    /// The length of the arrays in it.
    pub fn len(&self) -> Result<usize> {
        self.len.ok_or_else(|| {
            error!(Range, "the expression has only numbers, so it has no length; use a buffer or `ops::index(len)` in it")
        })
    }

    /// Refuses a destination of another length.
    pub fn check_fits(&self, destination: usize) -> Result<()> {
        let len = self.len.unwrap_or(destination);
        require!(
            len == destination,
            Range,
            "the destination has {destination} elements, but the expression has {len}; `slice` the longer one"
        )
    }

    /// Adds the arguments for `PARAMETERS`.
    pub fn push_to(&self, args: &mut ArgList<'a>) {
        for input in &self.inputs {
            match input {
                Argument::Memory(input, _) => (input.push)(input.span, args),
                Argument::Constant(constant) => constant.push_to(args),
                Argument::Seed(halves) => _ = args.push(*halves),
            }
        }
    }

    /// Gives the step that computes `node`. A node that is `seen` again keeps its step.
    fn lower(
        &mut self,
        queue: &Queue<'_>,
        node: &Node<'a>,
        seen: &mut Vec<(*const Node<'a>, u16)>,
    ) -> Result<u16> {
        if let Some(&(_, step)) = seen.iter().find(|(other, _)| ptr::eq(*other, node)) {
            return Ok(step);
        }
        let work = match node.action {
            Action::Load(input) => {
                if let Some(step) = self.step_that_loads(input) {
                    return Ok(step);
                }
                check_readable(queue, input.span, "a buffer in the expression")?;
                self.agree_on(input.span.width() / usize::from(input.element.bytes))?;
                self.inputs.push(Argument::Memory(input, self.formula.steps.len() as u16));
                Work::Load(input.element)
            }
            Action::Constant(constant) => {
                self.inputs.push(Argument::Constant(constant));
                Work::Constant
            }
            Action::Seed(seed) => {
                self.inputs.push(Argument::Seed([seed as u32, (seed >> 32) as u32].into()));
                Work::Seed
            }
            Action::Index(len) => self.agree_on(len).map(|()| Work::Index)?,
            Action::Call(operation) => {
                let operands = node.operands.iter().map(|operand| self.lower(queue, operand, seen));
                Work::Call(operation, operands.collect::<Result<_>>()?)
            }
            Action::TooDeep => return Err(too_large(MAX_DEPTH, "operations in a chain")),
        };
        let step = self.formula.steps.len();
        if step == MAX_STEPS {
            return Err(too_large(MAX_STEPS, "steps"));
        }
        if self.inputs.len() > MAX_INPUTS {
            return Err(too_large(MAX_INPUTS, "buffers and numbers"));
        }
        self.formula.steps.push(Step { result: node.result, work });
        seen.push((node, step as u16));
        Ok(step as u16)
    }

    fn step_that_loads(&self, wanted: Input<'_>) -> Option<u16> {
        let identity = |&Input { span, element, .. }: &Input<'_>| {
            (ptr::from_ref(span.resource()), span.part(), element)
        };
        self.inputs.iter().find_map(|argument| match argument {
            Argument::Memory(input, step) if identity(input) == identity(&wanted) => Some(*step),
            _ => None,
        })
    }

    fn agree_on(&mut self, len: usize) -> Result<()> {
        let other = self.len.replace(len).unwrap_or(len);
        require!(
            other == len,
            Range,
            "the expression combines arrays of {other} and {len} elements; `slice` the longer one"
        )
    }
}

fn too_large(limit: usize, what: &str) -> Error {
    error!(
        Unsupported,
        "the expression has more than {limit} {what}; compute a part of it first with `ops::eval`"
    )
}
