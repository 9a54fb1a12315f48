//! A gate is an unset user event that a queue waits for. While there is one, the specification
//! forbids releasing any object but an event, so dropped objects are parked until the last is set.

use crate::lock::{Holding, Mutex, rank};
use parking_lot::{RwLock, RwLockWriteGuard};
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct Gates {
    /// Releases hold the read lock.
    count: RwLock<usize>,
    parked: Mutex<rank::Leaf, Vec<Box<dyn Send>>>,
}

impl Gates {
    pub fn any(&self) -> bool {
        self.count() > 0
    }

    pub(super) fn count(&self) -> usize {
        let _holding = Holding::<rank::Gates>::new();
        *self.count.read_recursive()
    }

    /// Runs `release` unless there is a gate. None comes meanwhile, so nothing that it drops is parked.
    pub(super) fn unless_any(&self, release: impl FnOnce()) {
        let (_holding, count) = (Holding::<rank::Gates>::new(), self.count.read_recursive());
        (*count == 0).then(release);
    }

    pub fn add(&self) {
        let _holding = Holding::<rank::Gates>::new();
        *self.count.write() += 1;
    }

    pub(super) fn remove(&self) {
        let (_holding, mut count) = (Holding::<rank::Gates>::new(), self.count.write());
        *count -= 1;
        if *count == 0 {
            let parked = std::mem::take(&mut *self.parked.lock());
            let _no_new_gate = RwLockWriteGuard::downgrade(count);
            drop(parked);
        }
    }
}

/// A driver's object that is released as soon after its drop as the specification allows.
pub(crate) struct DeferredRelease<T: Send + 'static> {
    /// `None` only during the drop.
    object: Option<T>,
    gates: Arc<Gates>,
}

impl<T: Send + 'static> DeferredRelease<T> {
    pub(super) fn new(object: T, gates: &Arc<Gates>) -> Self {
        Self { object: Some(object), gates: Arc::clone(gates) }
    }

    /// Wraps another object of the same context.
    pub(super) fn beside(&self, other: T) -> Self {
        Self::new(other, &self.gates)
    }

    /// For wrapping it in something else that defers its release.
    pub fn into_inner(mut self) -> T {
        self.object.take().unwrap_or_else(|| unreachable!())
    }
}

deref_to!([T: Send + 'static] DeferredRelease<T> => T, |it|
    it.object.as_ref().unwrap_or_else(|| unreachable!()));

impl<T: Send + 'static> Drop for DeferredRelease<T> {
    fn drop(&mut self) {
        let (_holding, count) = (Holding::<rank::Gates>::new(), self.gates.count.read_recursive());
        let object = self.object.take();
        if *count == 0 { drop(object) } else { self.gates.parked.lock().push(Box::new(object)) }
    }
}
