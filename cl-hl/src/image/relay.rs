//! Copies between a buffer and an image by way of host memory, for a driver that refuses the direct
//! ones. The host does not wait for them.

use super::{ImageKind, Pixel, Region};
use crate::engine::{Command, Track, keep_until_ended};
use crate::error::Result;
use crate::memory::{AsViewMut, HostAccess, View, ViewMut};
use crate::queue::Queue;
use cl_core::{Blocking, Events, Pitch};
use std::sync::Arc;

impl Queue<'_> {
    pub(super) fn must_relay<P, const N: usize>(&self, region: Region<'_, P, N>) -> bool {
        region.image.shape.kind == ImageKind::D1Array
            && self.ctx.shared.quirks.cannot_copy_line_arrays
    }

    /// Both sides are this context's, have one length, and are not empty.
    pub(super) fn relay_to_buffer<P: Pixel, const N: usize>(
        &self,
        mut to: ViewMut<'_, P>,
        from: Region<'_, P, N>,
    ) -> Result<()> {
        let (allocation, start) = (to.span.allocation, to.span.start);
        if allocation.permissions.host != HostAccess::ReadWrite {
            let mut open = self.zeros(to.len())?;
            self.relay_to_buffer(open.as_view_mut(), from)?;
            return self.copy(&mut to, &open);
        }
        self.relay(
            from.bytes(),
            // SAFETY: `relay` lends as many bytes as the view has, and orders this as a write.
            (&allocation.track, &|core, host, events| unsafe {
                core.enqueue_write_buffer(&allocation.mem, Blocking::No, start, host, events)
            }),
            // SAFETY: `relay` lends as many bytes as the region has.
            (from.image.track(), &|core, host, events| unsafe {
                let host = (host.cast(), Pitch::default());
                core.enqueue_read_image(from.corner(), Blocking::No, host, from.part.size, events)
            }),
        )
    }

    /// Both sides are this context's, have one length, and are not empty.
    pub(super) fn relay_to_image<P: Pixel, const N: usize>(
        &self,
        to: Region<'_, P, N>,
        from: View<'_, P>,
    ) -> Result<()> {
        let (allocation, start) = (from.span.allocation, from.span.start);
        if allocation.permissions.host != HostAccess::ReadWrite {
            let mut open = self.zeros(from.len())?;
            self.copy(&mut open, &from)?;
            return self.relay_to_image(to, open.slice(..)?);
        }
        self.relay(
            to.bytes(),
            // SAFETY: `relay` lends as many bytes as the region has, and orders this as a write.
            (to.image.track(), &|core, host, events| unsafe {
                let host = (host.cast_const().cast(), Pitch::default());
                core.enqueue_write_image(to.corner(), Blocking::No, host, to.part.size, events)
            }),
            // SAFETY: `relay` lends as many bytes as the view has.
            (&allocation.track, &|core, host, events| unsafe {
                core.enqueue_read_buffer(&allocation.mem, Blocking::No, start, host, events)
            }),
        )
    }

    /// Issues a read into `size` bytes and then a write from them. They last until both have ended.
    fn relay(&self, size: usize, (to, write): Leg<'_>, (from, read): Leg<'_>) -> Result<()> {
        let mut bytes = bytemuck::try_zeroed_vec::<u8>(size).map_err(|()| {
            error!(OutOfMemory, "the host cannot allocate {size} bytes for a copy")
        })?;
        let host = std::ptr::slice_from_raw_parts_mut(bytes.as_mut_ptr(), size);
        let (bytes, track) = (Arc::new(bytes), Track::default());
        for (verb, uses, enqueue) in [
            ("read", [track.write(), from.read()], read),
            ("write", [to.write(), track.read()], write),
        ] {
            let command = Command::moving(verb, size, &uses);
            let stamp =
                self.submit_with_event(command, |core, events| enqueue(core, host, events))?;
            keep_until_ended(&stamp, Arc::clone(&bytes));
        }
        Ok(())
    }
}

/// Some device memory, and the driver call that transfers it.
type Leg<'a> =
    (&'a Track, &'a dyn Fn(&cl_core::Queue, *mut [u8], Events<'_>) -> cl_core::Result<()>);
