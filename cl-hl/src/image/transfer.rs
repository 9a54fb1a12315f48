//! Moving pixels between images and host slices.

use super::region::check_len;
use super::{Pixel, Region, RegionMut};
use crate::engine::{Command, Stamp};
use crate::error::Result;
use crate::memory::{HostAccess, View, ViewMut};
use crate::queue::Queue;
use crate::transfer::Scope;
use cl_core::{Blocking, Pitch};
use std::sync::Arc;

/// Image transfers. Each takes a borrowed image or a region of one. In slices, pixels lie row after
/// row with no gaps.
impl Queue<'_> {
    /// Copies pixels from a slice, and returns when they are there.
    #[doc(alias = "clEnqueueWriteImage")]
    pub fn write_image<'a, P: Pixel, const N: usize>(
        &self,
        to: impl Into<RegionMut<'a, P, N>>,
        from: &[P],
    ) -> Result<()> {
        // SAFETY: the transfer ends before this returns.
        self.finish_transfer(unsafe { self.start_image_write(to.into(), from) }?)
    }

    /// Copies pixels into a slice, and returns when they are there.
    #[doc(alias = "clEnqueueReadImage")]
    pub fn read_image<'a, P: Pixel, const N: usize>(
        &self,
        from: impl Into<Region<'a, P, N>>,
        to: &mut [P],
    ) -> Result<()> {
        // SAFETY: the slice is borrowed exclusively, and the transfer ends before this returns.
        self.finish_transfer(unsafe { self.start_image_read(from.into(), to) }?)
    }

    /// The pixels of an image or region.
    pub fn download_image<'a, P: Pixel, const N: usize>(
        &self,
        from: impl Into<Region<'a, P, N>>,
    ) -> Result<Vec<P>> {
        let from = from.into();
        let mut pixels = bytemuck::try_zeroed_vec(from.len()).map_err(|()| {
            error!(OutOfMemory, "the host cannot allocate {} pixels of {}", from.len(), P::LAYOUT)
        })?;
        self.read_image(from, &mut pixels).map(|()| pixels)
    }

    /// # Safety
    /// As for [`start_write`](Self::start_write).
    unsafe fn start_image_write<P: Pixel, const N: usize>(
        &self,
        RegionMut(to): RegionMut<'_, P, N>,
        from: *const [P],
    ) -> Result<Option<Arc<Stamp>>> {
        let verb = "write_image";
        self.check_host_use_of_image(verb, to, HostAccess::WriteOnly)?;
        check_len(verb, to.size(), "slice", from.len())?;
        if let Some(to) = to.in_buffer() {
            // SAFETY: by the caller's promise.
            return unsafe { self.start_write(&ViewMut::new(to), from) };
        }
        let (uses, host) = ([to.image.track().write()], (from.cast(), Pitch::default()));
        // SAFETY: by the caller's promise, and the slice is as large as the region.
        self.start_transfer(Command::moving(verb, to.bytes(), &uses), |core, events| unsafe {
            core.enqueue_write_image(to.corner(), Blocking::No, host, to.part.size, events)
        })
    }

    /// # Safety
    /// As for [`start_read`](Self::start_read).
    unsafe fn start_image_read<P: Pixel, const N: usize>(
        &self,
        from: Region<'_, P, N>,
        to: *mut [P],
    ) -> Result<Option<Arc<Stamp>>> {
        let verb = "read_image";
        self.check_host_use_of_image(verb, from, HostAccess::ReadOnly)?;
        check_len(verb, from.size(), "slice", to.len())?;
        if let Some(from) = from.in_buffer() {
            // SAFETY: by the caller's promise.
            return unsafe { self.start_read(View::new(from), to) };
        }
        let (uses, host) = ([from.image.track().read()], (to.cast(), Pitch::default()));
        // SAFETY: by the caller's promise, and the slice is as large as the region.
        self.start_transfer(Command::moving(verb, from.bytes(), &uses), |core, events| unsafe {
            core.enqueue_read_image(from.corner(), Blocking::No, host, from.part.size, events)
        })
    }

    pub(super) fn check_host_use_of_image<P, const N: usize>(
        &self,
        verb: &str,
        Region { image, .. }: Region<'_, P, N>,
        needs: HostAccess,
    ) -> Result<()> {
        self.ctx.check_owns(image.ctx, "the image")?;
        image.permissions.host.check(verb, needs)
    }
}

impl<'scope> Scope<'scope, '_> {
    /// Starts a [`Queue::write_image`]. The image is borrowed for this call only.
    pub fn write_image<'a, P: Pixel, const N: usize>(
        &'scope self,
        queue: &Queue<'_>,
        to: impl Into<RegionMut<'a, P, N>>,
        from: &'scope [P],
    ) -> Result<()> {
        // SAFETY: the slice is borrowed until the scope has drained the stamp.
        self.start(queue, || unsafe { queue.start_image_write(to.into(), from) })
    }

    /// Starts a [`Queue::read_image`]. The image is borrowed for this call only.
    pub fn read_image<'a, P: Pixel, const N: usize>(
        &'scope self,
        queue: &Queue<'_>,
        from: impl Into<Region<'a, P, N>>,
        to: &'scope mut [P],
    ) -> Result<()> {
        // SAFETY: the slice is borrowed exclusively until the scope has drained the stamp.
        self.start(queue, || unsafe { queue.start_image_read(from.into(), to) })
    }
}
