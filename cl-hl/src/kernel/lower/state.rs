//! The state of one translation, and what all its parts need of it.

use super::terms::Slot;
use crate::codegen::{
    Expression, Function, Label, Location, Operation, Site, Statement, Target, Type, Value,
};
use crate::error::Error;
use crate::kernel::message::{Message, Part};
use crate::kernel::twin::facts::{Known, Twin};
use crate::kernel::twin::kinds::Kind;
use crate::kernel::twin::syntax::{Fact, Style};
use std::rc::Rc;

const MOST_STEPS: usize = 100_000;
/// Compilers refuse more than 256 levels of brackets.
const MOST_NESTED: usize = 100;
/// Bounds the translation's own stack.
const MOST_DEPTH: usize = 1_000;

/// Why an expression gives nothing.
pub(super) enum Stop {
    /// It jumps or panics, so what follows is not reached.
    Diverged,
    Refused(Error),
}

pub(super) type Lowered<T> = Result<T, Stop>;

/// Returns a `Build` error that names the current expression.
macro_rules! refuse {
    ($lowerer:expr, $($why:tt)+) => {
        return Err($lowerer.refusal(format_args!($($why)+)))
    };
}

pub(super) struct Lowerer<'a> {
    pub function: Function,
    pub target: &'a Target,
    pub local_size: Option<[usize; 3]>,
    /// The function that is being inlined, and those that have called it.
    pub frame: Frame,
    pub callers: Vec<Frame>,
    pub at: Location,
    pub messages: Vec<Message>,
    /// What the packed arguments hold, each with its first byte.
    pub packed: Vec<(usize, Packed)>,
    pub packed_bytes: usize,
    pub uses_groups: bool,
    pub has_group_calls: bool,
    /// Whether it asks for the global id on each axis.
    pub reads_axis: [bool; 3],
    pub loops: usize,
    nested: usize,
    depth: usize,
    steps: usize,
}

pub(super) struct Frame {
    pub twin: Rc<Twin>,
    /// Those in scope, by their numbers.
    pub variables: Vec<(usize, Slot)>,
    pub exits: Vec<Exit>,
}

/// What `break`, `continue` or `return` can leave.
pub(super) struct Exit {
    pub number: usize,
    pub label: Label,
    pub next: Option<Label>,
    pub merge: Merge,
}

/// Where several ways through the code put their result.
#[derive(Default)]
pub(super) struct Merge {
    pub expected: Option<Kind>,
    /// Made by the first of them.
    pub slot: Option<Slot>,
}

/// A part of a launch's packed arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::kernel) enum Packed {
    /// The bytes of the parameter with this number, or the start and the length of its view.
    Parameter(usize),
    /// The first global id past the grid.
    End(usize),
    Size(usize),
    Zero,
}

impl Frame {
    pub fn new(twin: Twin) -> Self {
        Self { twin: Rc::new(twin), variables: Vec::new(), exits: Vec::new() }
    }
}

impl<'a> Lowerer<'a> {
    pub fn new(twin: Twin, local_size: Option<[usize; 3]>, target: &'a Target) -> Self {
        let syntax = twin.syntax;
        Self {
            function: Function::default(),
            target,
            local_size,
            at: Location { file: syntax.file, line: syntax.body.0, column: syntax.body.1 },
            frame: Frame::new(twin),
            callers: Vec::new(),
            messages: Vec::new(),
            packed: Vec::new(),
            // The ticket and the kernel's number come first.
            packed_bytes: 8,
            uses_groups: local_size.is_some(),
            has_group_calls: false,
            reads_axis: [true, false, false],
            loops: 0,
            nested: 0,
            depth: 0,
            steps: 0,
        }
    }

    pub fn refusal(&self, why: impl std::fmt::Display) -> Stop {
        Stop::Refused(error!(Build, "{}: {why}", self.at))
    }

    /// For what rustc would not have accepted, or has understood in a way that the translation does not.
    pub fn mismatch(&self, what: &str) -> Stop {
        self.refusal(format_args!("a kernel cannot use this, since {what} was expected here"))
    }

    pub fn fact(&self, fact: Fact) -> Lowered<Known> {
        self.frame.twin.facts.get(&fact).cloned().ok_or_else(|| self.mismatch("a fact"))
    }

    pub fn kind(&self, fact: Fact) -> Lowered<Kind> {
        let Known::Kind(kind) = self.fact(fact)? else { return Err(self.mismatch("a type")) };
        Ok(kind)
    }

    /// The type that a kind has in memory.
    pub fn stored(&self, kind: &Kind) -> Lowered<Type> {
        let Some(ty) = kind.to_type() else {
            refuse!(self, "a kernel cannot store `{kind}`; keep indices in the place of references")
        };
        if ty.contains(&|it| it.size() == 0) {
            refuse!(
                self,
                "`{kind}` is or holds something of size zero, which OpenCL C does not have"
            );
        }
        Ok(ty)
    }

    /// Runs `lower` for what is written at this line and column.
    pub fn within<T>(
        &mut self,
        line: u32,
        column: u32,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        let outer = std::mem::replace(
            &mut self.at,
            Location { file: self.frame.twin.syntax.file, line, column },
        );
        (self.steps, self.depth) = (self.steps + 1, self.depth + 1);
        if self.steps.max(self.function.len()) > MOST_STEPS {
            refuse!(
                self,
                "the kernel has more than {MOST_STEPS} steps once its calls are inlined; split it, or call from a loop"
            );
        }
        if self.depth > MOST_DEPTH {
            refuse!(
                self,
                "expressions and calls are nested more than {MOST_DEPTH} deep; name some parts with `let`"
            );
        }
        let result = lower(self);
        (self.at, self.depth) = (outer, self.depth - 1);
        result
    }

    /// Runs `lower` for a list of statements of its own. The result is `None` if it diverges.
    pub fn apart<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<(Option<T>, Vec<Statement>)> {
        if self.nested == MOST_NESTED {
            refuse!(
                self,
                "blocks and calls are nested more than {MOST_NESTED} deep; use `match` for a long chain of `else if`"
            );
        }
        let (outer, variables) =
            (std::mem::take(&mut self.function.body), self.frame.variables.len());
        self.nested += 1;
        let result = lower(self);
        self.nested -= 1;
        self.frame.variables.truncate(variables);
        let body = std::mem::replace(&mut self.function.body, outer);
        match result {
            Ok(value) => Ok((Some(value), body)),
            Err(Stop::Diverged) => Ok((None, body)),
            Err(refused) => Err(refused),
        }
    }

    pub fn ty(&self, value: Value) -> Type {
        self.function.ty(value).clone()
    }

    /// A constant of the same type as `like`.
    pub fn like(&mut self, like: Value, bits: u64) -> Value {
        self.function.constant(self.ty(like), bits)
    }

    pub fn size(&mut self, size: usize) -> Value {
        self.function.constant(Type::USIZE, size as u64)
    }

    pub fn compute(&mut self, operation: Operation, operands: &[Value]) -> Value {
        self.function.compute(operation, operands)
    }

    pub fn compare(&mut self, operation: Operation, a: Value, b: Value) -> Value {
        self.function.compare(operation, a, b)
    }

    /// An operation with a constant of the same type on its right.
    pub fn with(&mut self, a: Value, operation: Operation, bits: u64) -> Value {
        use Operation::{Eq, Ge, Gt, Le, Lt, Ne};
        let b = self.like(a, bits);
        if matches!(operation, Lt | Le | Gt | Ge | Eq | Ne) {
            self.compare(operation, a, b)
        } else {
            self.compute(operation, &[a, b])
        }
    }

    /// The first byte of something in the packed arguments, which gets room there if it has none.
    pub fn pack(&mut self, packed: Packed, size: usize) -> usize {
        self.packed.iter().find(|it| it.1 == packed).map(|it| it.0).unwrap_or_else(|| {
            let start = self.packed_bytes;
            self.packed_bytes = start.saturating_add(size.saturating_add(3) & !3);
            self.packed.push((start, packed));
            start
        })
    }

    pub fn packed_size(&mut self, packed: Packed) -> Value {
        let at = self.pack(packed, size_of::<usize>());
        let size = self.function.define(Type::USIZE, Expression::Argument(at));
        self.bound_id(size)
    }

    /// A launch refuses grids that are larger, where that is no real limit.
    pub fn bound_id(&mut self, id: Value) -> Value {
        if usize::BITS == 64 {
            self.function.bound(id, (0, i64::MAX as u64));
        }
        id
    }

    /// The same number, but one that a compiler cannot relate to the condition of any loop. A device that
    /// cuts loops short would otherwise run without the checks that those conditions imply.
    pub fn hide(&mut self, value: Value) -> Value {
        if !self.target.cuts_loops {
            return value;
        }
        let at = self.pack(Packed::Zero, 4);
        let zero = self.function.define(Type::U32, Expression::Argument(at));
        let zero = self.function.cast(zero, self.ty(value));
        self.compute(Operation::Xor, &[value, zero])
    }

    pub fn site(&mut self, parts: Vec<Part>) -> Site {
        self.messages.push(Message { at: self.at, parts });
        self.messages.len() as Site
    }

    /// Panics unless a condition holds. The message has a value after each of its texts, while there are
    /// any. There is no proof if the condition always holds.
    pub fn ensure(&mut self, holds: Value, texts: &[&str], shown: &[Value]) -> Option<Value> {
        (self.function.constant_bits(holds) != Some(1)).then(|| {
            let parts = texts.iter().enumerate().flat_map(|(at, &text)| {
                let value = shown.get(at).map(|&it| Part::Value(at, self.ty(it), Style::Debug));
                [Part::Text(text.to_owned())].into_iter().chain(value)
            });
            let site = self.site(parts.collect());
            self.function.check(holds, site, shown.into(), self.at.line)
        })
    }

    /// The integer, after a check that it is not zero.
    pub fn nonzero(&mut self, value: Value, message: &str) -> Value {
        let holds = self.with(value, Operation::Ne, 0);
        let Some(proof) = self.ensure(holds, &[message], &[]) else { return value };
        let checked = self.function.checked(value, Some(proof));
        if let Some((least, most)) = self.function.range(value).filter(|it| it.1 > 0) {
            self.function.bound(checked, (least.max(1), most));
        }
        checked
    }
}
