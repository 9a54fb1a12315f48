//! What a profile remembers about the driver's objects, and their last releases.

use std::collections::HashMap;
use std::sync::Arc;

use cl_sys::*;
use parking_lot::Mutex;

use crate::driver::real_api;
use crate::layer::accounts::{created, subject};
use crate::layer::{Call, Layer};

/// A `T` for each object of one C type that the code under test holds a reference to.
pub struct Handles<T>(Mutex<HashMap<usize, (usize, T)>>);

impl<T> Handles<T> {
    pub fn with<R>(&self, handle: usize, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        self.0.lock().get_mut(&handle).map(|(_, value)| work(value))
    }

    fn release(&self, handle: usize) -> Option<T> {
        let mut all = self.0.lock();
        let (references, _) = all.get_mut(&handle)?;
        *references -= 1;
        (*references == 0).then(|| all.remove(&handle)).flatten().map(|(_, value)| value)
    }
}

impl Layer {
    /// `made` is given the call that has made an object, and `released` runs before its last release.
    pub(super) fn follow<T: Send + 'static>(
        &self,
        kind: &'static str,
        made: impl Fn(&Call) -> T + Send + Sync + 'static,
        released: impl Fn(usize, T) + Send + Sync + 'static,
    ) -> Arc<Handles<T>> {
        let handles = Arc::new(Handles(Mutex::default()));
        let all = Arc::clone(&handles);
        self.on("*", move |call| {
            let about = |verb| subject(call, verb).filter(|it| it.0 == kind).map(|it| it.1);
            if let Some(handle) = about("clRetain") {
                all.0.lock().entry(handle).and_modify(|(references, _)| *references += 1);
            } else if let Some(handle) = about("clRelease") {
                all.release(handle).into_iter().for_each(|value| released(handle, value));
            }
            let reply = call.forward();
            for (_, handle) in created(call, reply).into_iter().filter(|it| it.0 == kind) {
                let value = made(call);
                all.0.lock().insert(handle, (1, value));
            }
            reply
        });
        handles
    }

    /// The last release of a queue waits for its commands. Each queue has a token that ends with it.
    pub(super) fn finish_released_queues(&self) -> Arc<Handles<Arc<()>>> {
        let finish = |queue, _| {
            // SAFETY: the queue lives until the release that follows.
            unsafe { real_api().clFinish.unwrap()(queue as cl_command_queue) };
        };
        self.follow("cl_command_queue", |_| Arc::default(), finish)
    }
}
