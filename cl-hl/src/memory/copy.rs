use super::contents::Copied;
use crate::context::Queue;
use crate::driver::{Rectangles, Route};
use crate::engine::{Command, Span};
use crate::error::Result;
use crate::types::ClType;

impl Queue<'_> {
    /// Copies all elements, or a rectangle of them.
    pub(super) fn copy_span<T: ClType>(
        &self,
        to: Span<'_>,
        from: Span<'_>,
        rectangles: Option<&Rectangles>,
    ) -> Result<()> {
        match Command::copy(&self.ctx.driver, (to, from), size_of::<T>(), rectangles)? {
            Route::Direct(copy) => self.submit(&copy).map(drop),
            Route::ThroughBuffer => {
                let size = rectangles.map_or(to.bytes(), Rectangles::bytes);
                let steps = rectangles.map(Rectangles::by_way_of_packed);
                let between =
                    self.temporary::<T>(size, Copied(from, steps.as_ref().map(|it| &it[0])))?;
                self.copy_span::<T>(to, between.span(), steps.as_ref().map(|it| &it[1]))
            }
            // The caller expects no wait, and may be the one who has to set the event.
            Route::ThroughHost if self.ctx.state.is_gated() => Err(error!(
                Unsupported,
                "on {} a copy between a buffer and an array of 1-D images goes through the host, which cannot wait behind a user event; set that first, or use a 2-D image",
                self.device()
            )),
            // A driver may take the bytes of a write when it is enqueued, so the read must have
            // ended by then. The host may have no access to the user's buffer.
            Route::ThroughHost if to.resource().image_shape().is_some() => {
                let open = self.temporary::<T>(to.bytes(), Copied(from, None))?;
                self.write_span(to, &self.download_span::<T>(open.span())?, None)
            }
            Route::ThroughHost => {
                let open = self.temporary(to.bytes(), &self.download_span::<T>(from)?[..])?;
                self.copy_span::<T>(to, open.span(), None)
            }
        }
    }
}
