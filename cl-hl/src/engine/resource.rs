use super::discards::Discards;
use super::hazards::Hazards;
use crate::driver::{self, Object};
use std::any::Any;
use std::sync::Arc;

pub(crate) type Span<'a> = driver::Span<'a, Resource>;
pub(crate) type Exclusive<'a> = driver::Exclusive<'a, Resource>;
pub(crate) type HostTransfer<'a, 'h> = driver::HostTransfer<'a, 'h, Resource>;
pub(crate) type Command<'a> = driver::Command<'a, Resource>;

/// Whatever commands read or write: a buffer, an image, shared virtual memory, a pipe, a sampler or
/// an on-device queue. It may be dropped while they use it.
pub(crate) struct Resource {
    object: Object,
    pub hazards: Arc<Hazards>,
    /// The hazards are those of the buffer under this image, which sees to them.
    pub(super) lies_over_buffer: bool,
    /// What is behind `USE_HOST_PTR`.
    pub host: Option<Arc<dyn Any + Send + Sync>>,
    /// What counts its memory if it is dropped while in use.
    pub(super) discards: Option<Arc<Discards>>,
}

impl Resource {
    /// One that takes no memory worth counting; see [`Pool::allocate`](super::Pool::allocate).
    pub fn new(object: Object) -> Self {
        Self {
            object,
            hazards: Arc::default(),
            lies_over_buffer: false,
            host: None,
            discards: None,
        }
    }

    /// Orders the commands on this new image as if they were on `buffer`, which the image borrows.
    pub fn lay_over(&mut self, buffer: Exclusive<'_>) {
        (self.hazards, self.lies_over_buffer) =
            (Arc::clone(&buffer.span().resource().hazards), true);
        self.discards = None;
    }
}

deref_to!([] Resource => Object, |resource| &resource.object, &mut resource.object);
