//! Allocating shared virtual memory, and freeing it after the commands that use it.

use super::Grain;
use crate::context::Context;
use crate::engine::{AddressRanges, Command, GUARD_BYTE, GUARD_SIZE, Lane, Shared, Track};
use crate::error::{Error, Result};
use crate::memory::{Filling, fill};
use crate::queue::Queue;
use cl_core::{MemFlags, QueueProperties};
use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::Arc;

/// What drivers align to unless asked for more: the size of the largest built-in type.
const DEFAULT_ALIGNMENT: usize = 128;

/// The coarse-grained blocks of all contexts.
pub(super) static COARSE: AddressRanges = AddressRanges::new();

/// An address in shared virtual memory.
#[derive(Clone, Copy)]
pub(super) struct Address(pub NonNull<c_void>);

// SAFETY: it is only a number until an unsafe block uses it.
unsafe impl Send for Address {}
// SAFETY: as for `Send`.
unsafe impl Sync for Address {}

/// One allocation.
pub(crate) struct Block<'ctx> {
    pub ctx: &'ctx Context,
    pub track: Track,
    pub(super) start: Address,
    pub size: usize,
    /// Guard bytes follow `size`.
    pub guarded: bool,
}

/// Some bytes of an allocation.
#[derive(Clone, Copy)]
pub struct SvmSpan<'a> {
    pub(crate) block: &'a Block<'a>,
    pub(crate) start: usize,
    pub(crate) size: usize,
}

impl<'ctx> Block<'ctx> {
    /// `size` bytes with unspecified contents.
    pub(super) fn new(
        queue: &Queue<'ctx>,
        grain: Grain,
        size: usize,
        align: usize,
    ) -> Result<Self> {
        let ctx = queue.ctx;
        let flags = match grain {
            Grain::Coarse => MemFlags::empty(),
            Grain::Fine => MemFlags::SVM_FINE_GRAIN_BUFFER,
            Grain::FineWithAtomics => MemFlags::SVM_FINE_GRAIN_BUFFER | MemFlags::SVM_ATOMICS,
        };
        let (guarded, capacity) = ctx.room_for(size);
        let asked = if align > DEFAULT_ALIGNMENT { align as u32 } else { 0 };
        let allocate =
            || Ok(ctx.as_core().svm_alloc(flags | MemFlags::READ_WRITE, capacity, asked)?);
        let start = ctx.pool.allocate(size, allocate).map_err(|error| {
            let device = queue.device();
            error.during(format_args!("allocating {size} bytes of shared memory on {device}"))
        })?;
        let block = Self { ctx, track: ctx.pool.track(size), start: Address(start), size, guarded };
        if grain == Grain::Coarse {
            COARSE.insert(start.addr().get(), size);
        }
        if !start.addr().get().is_multiple_of(align) {
            return Err(error!(
                Driver,
                "the driver's shared virtual memory at {start:p} is not aligned to {align} bytes"
            ));
        }
        if guarded {
            block.paint_guard(queue)?;
        }
        Ok(block)
    }

    pub fn span(&self) -> SvmSpan<'_> {
        SvmSpan { block: self, start: 0, size: self.size }
    }

    /// The address of the guard.
    pub fn end(&self) -> *mut c_void {
        self.start.0.as_ptr().wrapping_byte_add(self.size)
    }

    pub fn paint_guard(&self, queue: &Queue<'_>) -> Result<()> {
        let guard = self.span().part(self.size, GUARD_SIZE);
        fill(&Filling(queue, "painting a guard", guard), GUARD_BYTE)
    }

    /// Commands do not retain this memory, so the free must come after them. An error leaks it.
    fn free(&self) -> Result<()> {
        self.track.end_mapping().or_else(|_| self.track.end_mapping())?;
        let (ctx, unfinished) = (self.ctx, self.track.unfinished());
        let mut lanes = unfinished.iter().filter_map(|stamp| stamp.lane());
        let lane = match lanes.next() {
            None => {
                drop(ctx.shared.hold(Unused(Arc::clone(&ctx.shared), self.start)));
                return Ok(());
            }
            Some(first) if lanes.all(|lane| Arc::ptr_eq(lane, first)) => Arc::clone(first),
            // On one of the user's queues, waiting for the others would hold its work back.
            Some(_) => {
                let core =
                    ctx.as_core().create_queue(ctx.device().as_core(), QueueProperties::empty())?;
                Lane::private(&ctx.shared, core, true)
            }
        };
        let uses = [self.track.write()];
        let clean_up =
            Command { ends_mapping: true, ..Command::new("freeing shared memory", &uses) };
        // SAFETY: the command is ordered after every use, and the block is being dropped.
        lane.submit(&clean_up, |core, events| unsafe {
            core.enqueue_svm_free(&[self.start.0], events)
        })?;
        lane.flush()
    }
}

impl Drop for Block<'_> {
    fn drop(&mut self) {
        COARSE.remove(self.start.0.addr().get());
        if let Err(error) = self.free() {
            error.log("dropping shared virtual memory");
        }
    }
}

/// An allocation that nothing uses any more. Its drop frees it.
struct Unused(Arc<Shared>, Address);

impl Drop for Unused {
    fn drop(&mut self) {
        // SAFETY: it came from this context, and its commands have ended.
        if let Err(error) = unsafe { self.0.core.svm_free(self.1.0) } {
            Error::from(error).log("dropping shared virtual memory");
        }
    }
}

impl SvmSpan<'_> {
    pub(crate) fn address(self) -> *mut c_void {
        self.block.start.0.as_ptr().wrapping_byte_add(self.start)
    }

    /// `size` bytes from `offset` on, which the caller has checked to lie inside.
    pub(super) fn part(self, offset: usize, size: usize) -> Self {
        Self { start: self.start + offset, size, ..self }
    }
}
