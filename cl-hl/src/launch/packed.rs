//! The arguments of a kernel that this library has generated, which need no check of their types.

use super::list::Argument;
use crate::context::Queue;
use crate::driver::{Borrow, Passing, ResourceArgument};
use crate::engine::Span;
use crate::error::Result;
use crate::types::ClType;
use smallvec::SmallVec;
use std::cell::Cell;
use std::mem::MaybeUninit;

/// The bytes of a `uint16`.
const VECTOR_SIZE: usize = 64;

/// The kernel's parameters are a pointer for each buffer, then `volatile global uint *record` if it
/// reports, then the words: as many `uint16` as fit, and a `uint4` or `uint8` for the rest.
#[derive(Default)]
pub(crate) struct Packed<'a> {
    /// Each with whether it is written, which its access flags allow. The kernel gets the whole buffer of a span.
    pub buffers: SmallVec<[(Span<'a>, bool); 16]>,
    pub words: SmallVec<[MaybeUninit<u8>; 256]>,
    /// It can panic. The launch then puts its ticket into the first four bytes of the words.
    pub reports: bool,
}

impl Packed<'_> {
    #[inline(always)]
    pub(super) fn lower<'a>(
        &'a mut self,
        queue: &Queue<'_>,
        list: &mut SmallVec<[Argument<'a>; 32]>,
    ) -> Result<()> {
        for &(span, writes) in &self.buffers {
            let resource = span.resource();
            queue.ctx.driver.check_owns(resource.context(), "a buffer")?;
            list.push(Argument::Resource(ResourceArgument {
                resource,
                bytes: 0..resource.size(),
                layout: u8::LAYOUT,
                borrow: if writes { Borrow::Exclusive } else { Borrow::Shared },
                passing: Passing::WithOffset,
                writes,
            }));
        }
        let words = Cell::from_mut(&mut self.words[..]).as_slice_of_cells();
        if self.reports {
            list.push(Argument::Record(words));
        }
        words.chunks(VECTOR_SIZE).for_each(|vector| list.push(Argument::Words(vector)));
        Ok(())
    }
}
