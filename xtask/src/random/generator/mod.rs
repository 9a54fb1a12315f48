//! Makes a random program from a seed. Every program compiles, ends soon, and has results that
//! Rust defines.
//!
//! A program is a module whose `run` reads and changes `data`, and mixes its variables into `out`.
//! tests/random has those types, and the few functions that programs call but do not define.

mod expressions;
mod functions;
mod iterators;
mod literals;
mod palette;
mod patterns;
mod places;
mod references;
mod rules;
mod scopes;
mod statements;
mod text;
mod types;

use functions::Function;
use places::{Access, Memory, Place};
use statements::Target;
use types::{Int, Type};

/// The length of each array in `Data`.
const DATA_LEN: usize = 4;

pub struct Program {
    pub seed: u64,
    pub source: String,
    pub kind: Kind,
}

/// Only programs of one kind share a kernel.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Kind {
    pub needs_f64: bool,
    /// Subnormal numbers, and correctly rounded division and roots.
    pub needs_exact_f32: bool,
    pub is_in_local_memory: bool,
}

#[derive(Default)]
struct Generator {
    random: fastrand::Rng,
    /// The source of the structs, constants and functions so far.
    items: Vec<String>,
    functions: Vec<Function>,
    constants: Vec<Place>,
    /// The types that this program prefers, so that its variables meet each other.
    palette: Vec<Type>,
    may_use_f64: bool,
    needs_exact_f32: bool,
    statements_left: usize,
    names: usize,
    notes: usize,
    body: Body,
}

/// Where we are in the function that is being written.
#[derive(Default)]
struct Body {
    variables: Vec<Place>,
    targets: Vec<Target>,
    result: Option<Type>,
    is_generic: bool,
    /// How many functions are being written around this one.
    callers: usize,
    /// How many more levels of operators the expression may have.
    depth: usize,
    /// Whether expressions must do without side effects and calls.
    is_plain: bool,
}

pub fn generate(seed: u64) -> Program {
    // Neighbouring seeds would give related streams.
    let random = fastrand::Rng::with_seed(seed).fork();
    let mut generator = Generator { random, ..Generator::default() };
    let run = generator.program();
    let source = format!("use super::*;\n\n{}{run}\n", generator.items.concat());
    let needs_f64 = source.contains("f64") || source.contains("Double");
    let needs_exact_f32 = generator.needs_exact_f32;
    let is_in_local_memory = !needs_f64 && !needs_exact_f32 && generator.chance(12);
    Program { seed, source, kind: Kind { needs_f64, needs_exact_f32, is_in_local_memory } }
}

impl Generator {
    fn program(&mut self) -> String {
        self.choose_palette();
        self.declare_constants();
        self.body.variables = self.constants.clone();
        let integers = Int::all().filter(|int| int.width.is_some()).map(Type::Int);
        for element in integers.chain([Type::F16, Type::F32]) {
            let (name, ty) = (format!("data.{element}s"), Type::Array(element.into(), DATA_LEN));
            self.body.variables.push(Place::new(name, ty, Access::Write, Memory::Data));
        }
        self.statements_left = self.random.usize(5..=9);
        let first = self.body.variables.len();
        let mut lines = vec![self.declaration(), self.declaration()];
        while self.statements_left > 0 {
            lines.push(self.statement());
        }
        self.body.variables.iter_mut().for_each(|variable| variable.was_read = false);
        lines.extend(self.note_unread(first));
        format!("#[device_fn]\npub fn run(data: &mut Data, out: &mut Out) {}", text::block(&lines))
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    /// Tries ways to write something, each as often as its weight says, until one is possible here.
    fn one_of<T>(&mut self, ways: &[(u32, Way<'_, T>)]) -> T {
        loop {
            let mut rest = self.random.u32(..ways.iter().map(|way| way.0).sum::<u32>());
            let is_hit = |weight| rest.checked_sub(weight).map(|less| rest = less).is_none();
            let hit = ways.iter().map(|way| way.0).position(is_hit);
            if let Some(written) = hit.and_then(|hit| ways[hit].1(self)) {
                return written;
            }
        }
    }

    fn name(&mut self, start: &str) -> String {
        self.names += 1;
        format!("{start}{}", self.names)
    }
}

type Way<'a, T> = &'a dyn Fn(&mut Generator) -> Option<T>;
