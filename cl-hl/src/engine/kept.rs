use super::gates::Held;
use super::shared::Shared;
use super::track::Track;
use super::watcher::keep_until_ended;
use std::ops::Deref;
use std::sync::Arc;

/// A driver's object that commands may use without retaining it. It is released once the commands
/// on its track have ended, each of which has an event.
pub(crate) struct Kept<T: Send + Sync + 'static> {
    pub track: Track,
    object: Arc<Held<T>>,
}

impl<T: Send + Sync + 'static> Kept<T> {
    pub fn new(shared: &Shared, object: T) -> Self {
        Self { track: Track::default(), object: Arc::new(shared.hold(object)) }
    }
}

impl<T: Send + Sync + 'static> Deref for Kept<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.object
    }
}

impl<T: Send + Sync + 'static> Drop for Kept<T> {
    fn drop(&mut self) {
        keep_while_used(&self.track, &self.object);
    }
}

/// Gives each unfinished command on `track` a share of `object`.
pub(crate) fn keep_while_used<T: Send + Sync + 'static>(track: &Track, object: &Arc<T>) {
    for stamp in track.unfinished() {
        keep_until_ended(&stamp, Arc::clone(object));
    }
}
