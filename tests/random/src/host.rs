//! Running a program on the host.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};

use crate::Program;
use crate::prelude::{Data, Out};

thread_local! {
    /// Set while a program runs.
    static PANIC: RefCell<Option<Panic>> = const { RefCell::new(None) };
}

#[derive(Clone, Default)]
pub struct Panic {
    pub message: String,
    /// `None` for a panic inside a library, such as that of `clamp`.
    pub line: Option<u32>,
}

pub struct Case {
    pub input: Data,
    pub outcome: Result<(Data, Out), Panic>,
    pub met_subnormal: bool,
}

/// Keeps the programs' panics for `run`, instead of printing them.
pub fn record_panics() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        PANIC.with_borrow_mut(|panic| match panic {
            Some(panic) => {
                let place = info.location().filter(|it| it.file().contains("program_"));
                panic.line = place.map(|it| it.line());
                panic.message = info.to_string().replace('\n', " ");
            }
            None => print(info),
        });
    }));
}

pub fn run(program: &Program, input: Data) -> Case {
    let (mut data, mut out) = (input, Out::default());
    PANIC.set(Some(Panic::default()));
    take_subnormal_flag();
    let ending = panic::catch_unwind(AssertUnwindSafe(|| (program.run)(&mut data, &mut out)));
    let (met_subnormal, panic) = (take_subnormal_flag(), PANIC.take());
    let outcome = ending.map(|()| (data, out)).map_err(|_| panic.unwrap_or_default());
    Case { input, outcome, met_subnormal }
}

/// Whether a float operation has had a subnormal operand or result since the last call. Programs
/// are not optimised, so their operations stay between two calls.
#[cfg(target_arch = "x86_64")]
fn take_subnormal_flag() -> bool {
    const DENORMAL_OR_UNDERFLOW: u32 = 0b1_0010;
    let mut status = 0u32;
    // SAFETY: this writes `status`, and of the register clears only flags, which any code may do.
    unsafe {
        std::arch::asm!("stmxcsr [{}]", in(reg) &raw mut status);
        std::arch::asm!("ldmxcsr [{}]", in(reg) &(status & !DENORMAL_OR_UNDERFLOW));
    }
    status & DENORMAL_OR_UNDERFLOW != 0
}

/// There are few such cases. On a device that flushes, they show as mismatches.
#[cfg(not(target_arch = "x86_64"))]
fn take_subnormal_flag() -> bool {
    false
}
