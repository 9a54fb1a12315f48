//! The short way for a launch that needs no event, and whose arguments are like earlier ones.
//!
//! It is compiled for each type of argument list, so no branch on the kind of argument is left at
//! run time. It refuses nothing: whatever it does not recognise takes the full checks.

use super::args::{Args, PushAll, Value};
use super::grid::Grid;
use super::run::set_size;
use crate::context::Context;
use crate::engine::{OpenRun, Use};
use crate::error::Result;
use crate::memory::{Borrow, Span};
use crate::program::{Fit, Kernel, Kind};
use crate::queue::Queue;
use crate::types::Layout;
use cl_core::Events;
use std::sync::atomic::Ordering::Relaxed;
use std::{ptr, slice};

/// Sets the arguments of a locked kernel one by one, as long as each is like the last that fitted.
/// The full checks set them all again.
pub struct Repeat<'a> {
    ctx: &'a Context,
    handle: &'a cl_core::Kernel,
    run: &'a OpenRun<'a>,
    fits: slice::Iter<'a, Fit>,
    index: u32,
}

impl Repeat<'_> {
    #[inline(always)]
    fn next(&mut self) -> Option<(u32, Fit)> {
        self.index += 1;
        Some((self.index - 1, *self.fits.next()?))
    }

    #[inline(always)]
    pub(super) fn set(&mut self, value: Value<'_>) -> Option<()> {
        let (index, known) = self.next()?;
        // SAFETY: a value like this one has fitted the parameter, it lives past the enqueue, and
        // the kernel is locked.
        let outcome = unsafe {
            match value {
                Value::Plain { address, size, layout } if known.key == plain_key(layout) => {
                    self.handle.set_arg_raw(index, size, address)
                }
                Value::Size { value, .. } if known.key == size_key(value) => {
                    set_size(self.handle, index, value, known.width)
                }
                Value::Memory { span, layout, borrow, .. }
                    if known.key == memory_key(span, layout, borrow)
                        && span.is_whole()
                        && span.size >= known.width
                        && ptr::eq(span.ctx, self.ctx)
                        && self.run.covers(Use {
                            track: &span.allocation.track,
                            writes: borrow != Borrow::Shared,
                        }) =>
                {
                    self.handle.set_arg_mem(index, &*span.allocation.mem)
                }
                _ => return None,
            }
        };
        outcome.ok()
    }
}

// A key holds all that the check of an argument depends on. Its two parts are a layout's address,
// or zero for a `usize`, and what else matters.

#[inline(always)]
fn plain_key(layout: &Layout) -> [usize; 2] {
    [ptr::from_ref(layout).addr(), 0]
}

/// Numbers with as many bits fit the same integer types.
#[inline(always)]
fn size_key(value: u64) -> [usize; 2] {
    [0, 1 + value.leading_zeros() as usize]
}

#[inline(always)]
fn memory_key(span: Span<'_>, layout: &Layout, borrow: Borrow) -> [usize; 2] {
    let access = span.allocation.permissions.kernel;
    [ptr::from_ref(layout).addr(), 1 + 2 * access as usize + usize::from(borrow == Borrow::Shared)]
}

/// Notes `values`, which have passed the full checks.
pub(super) fn remember(fits: &mut [Fit], kernel: &Kernel<'_>, values: &[Value<'_>]) {
    let parameters = kernel.signature().parameters().iter().zip(&kernel.core.last_fit);
    for ((fit, value), (parameter, last_fit)) in fits.iter_mut().zip(values).zip(parameters) {
        match (*value, &parameter.kind) {
            (Value::Plain { layout, .. }, Kind::Value(_)) => fit.key = plain_key(layout),
            (Value::Size { value, width }, Kind::Value(_)) => {
                *fit = Fit { key: size_key(value), width }
            }
            (
                Value::Memory { span, layout, borrow, with_offset: false },
                Kind::Pointer { is_constant: false, .. },
            ) => {
                let width = last_fit.number_size.load(Relaxed);
                *fit = Fit { key: memory_key(span, layout, borrow), width };
            }
            // Their checks look at more than a key holds.
            _ => {}
        }
    }
}

impl Queue<'_> {
    /// Launches, or returns `None` and leaves that to the full checks.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch).
    #[inline(always)]
    pub(super) unsafe fn repeat(
        &self,
        kernel: &Kernel<'_>,
        grid: &Grid,
        args: &impl Args,
    ) -> Option<Result<()>> {
        let (ctx, handle) = (self.ctx, &*kernel.core.handle);
        if !ptr::eq(ctx, kernel.ctx) || ctx.overruns.is_some() || self.wants_events() {
            return None;
        }
        let planned = self.plan(kernel, grid, 0);
        let plan = planned.as_ref().ok().filter(|plan| !plan.is_empty())?;
        let fits = kernel.core.launching.lock();
        let run = self.lane.open_run()?;
        let mut repeat = Repeat { ctx, handle, run: &run, fits: fits.iter(), index: 0 };
        args.as_list().repeat_all(&mut repeat)?;
        if repeat.fits.len() > 0 {
            return None;
        }
        // SAFETY: by the caller's promise; the grid is checked, every argument is set, the kernel
        // is locked, and the run orders the command against all that it uses.
        match unsafe { self.lane.core.enqueue_kernel(handle, plan.work_size(), Events::none()) } {
            Ok(()) => Some(Ok(())),
            Err(error) => {
                drop(run);
                let error = error.into();
                (!ctx.pool.makes_room(&error))
                    .then(|| Err(self.explain_launch(error, kernel, plan)))
            }
        }
    }
}
