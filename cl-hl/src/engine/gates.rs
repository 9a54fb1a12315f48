//! While a command waits on an unset user event, the specification forbids releasing any object
//! but an event. Objects dropped in that time are parked until the last such gate is set.

use parking_lot::{Mutex, RwLock, RwLockWriteGuard};
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct Gates {
    /// Unset user events that a queue waits for. Releases hold the read lock.
    unset: RwLock<usize>,
    parked: Mutex<Vec<Box<dyn Send>>>,
}

impl Gates {
    pub fn any_unset(&self) -> bool {
        self.count() > 0
    }

    pub fn count(&self) -> usize {
        *self.unset.read_recursive()
    }

    pub fn add(&self) {
        *self.unset.write() += 1;
    }

    pub fn remove(&self) {
        let mut unset = self.unset.write();
        *unset -= 1;
        if *unset == 0 {
            let parked = std::mem::take(&mut *self.parked.lock());
            let _no_new_gate = RwLockWriteGuard::downgrade(unset);
            drop(parked);
        }
    }
}

/// A driver's object that is released as soon after its drop as the specification allows.
pub(crate) struct Held<T: Send + 'static> {
    object: ManuallyDrop<T>,
    gates: Arc<Gates>,
}

impl<T: Send + 'static> Held<T> {
    pub(super) fn new(object: T, gates: &Arc<Gates>) -> Self {
        Self { object: ManuallyDrop::new(object), gates: Arc::clone(gates) }
    }
}

impl<T: Send + 'static> Deref for Held<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.object
    }
}

impl<T: Send + 'static> Drop for Held<T> {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let object = unsafe { ManuallyDrop::take(&mut self.object) };
        let unset = self.gates.unset.read_recursive();
        if *unset == 0 { drop(object) } else { self.gates.parked.lock().push(Box::new(object)) }
    }
}
