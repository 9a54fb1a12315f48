//! Copies between a buffer and an image by way of host memory, for a driver that refuses the direct
//! ones. They block: a driver may take the bytes of a write when it is enqueued, so the read must
//! have ended by then.

use super::{ImageKind, Pixel, Region, RegionMut};
use crate::error::Result;
use crate::memory::{View, ViewMut};
use crate::queue::Queue;

impl Queue<'_> {
    pub(super) fn must_relay<P, const N: usize>(&self, region: Region<'_, P, N>) -> bool {
        region.image.shape.kind == ImageKind::D1Array
            && self.ctx.shared.quirks.cannot_copy_line_arrays
    }

    /// Goes through a buffer of its own, since the host may have no access to `to`.
    pub(super) fn relay_to_buffer<P: Pixel, const N: usize>(
        &self,
        mut to: ViewMut<'_, P>,
        from: Region<'_, P, N>,
    ) -> Result<()> {
        self.check_may_block()?;
        self.copy(&mut to, &self.upload(&self.download_image(from)?)?)
    }

    /// Goes through a buffer of its own, since the host may have no access to `from`.
    pub(super) fn relay_to_image<P: Pixel, const N: usize>(
        &self,
        to: Region<'_, P, N>,
        from: View<'_, P>,
    ) -> Result<()> {
        self.check_may_block()?;
        let mut open = self.zeros(from.len())?;
        self.copy(&mut open, &from)?;
        self.write_image(RegionMut(to), &self.download(&open)?)
    }

    /// The caller expects no wait, and may be the one who has to set the event.
    fn check_may_block(&self) -> Result<()> {
        if !self.ctx.shared.gates.any_unset() {
            return Ok(());
        }
        Err(error!(
            Unsupported,
            "on {} a copy between a buffer and an array of 1-D images goes through the host, which cannot wait behind a user event; set that first, or use a 2-D image",
            self.device()
        ))
    }
}
