//! Finds what the handles of one object share, for a handle that comes from a query or `from_raw`.

use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

/// Entries by the address of their object. They last as long as their last `Arc`.
pub(super) struct Registry<T>(Mutex<Entries<T>>);

struct Entries<T> {
    by_address: BTreeMap<usize, Weak<T>>,
    /// Dead entries are cleared out when there are this many in all.
    limit: usize,
}

impl<T> Registry<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(Entries { by_address: BTreeMap::new(), limit: 0 }))
    }

    pub fn get(&self, address: usize) -> Option<Arc<T>> {
        self.0.lock().get(address)
    }

    /// For a new object, which may have the address of one that is just going.
    pub fn insert(&self, address: usize, value: T) -> Arc<T> {
        self.0.lock().insert(address, value)
    }

    pub fn get_or_insert(&self, address: usize, value: T) -> Arc<T> {
        let mut entries = self.0.lock();
        match entries.get(address) {
            // A spare `value` may call the driver when it is dropped, which is after the guard.
            Some(known) => known,
            None => entries.insert(address, value),
        }
    }
}

impl<T> Entries<T> {
    fn get(&self, address: usize) -> Option<Arc<T>> {
        self.by_address.get(&address)?.upgrade()
    }

    fn insert(&mut self, address: usize, value: T) -> Arc<T> {
        if self.by_address.len() >= self.limit {
            self.by_address.retain(|_, entry| entry.strong_count() > 0);
            self.limit = 2 * self.by_address.len() + 8;
        }
        let value = Arc::new(value);
        self.by_address.insert(address, Arc::downgrade(&value));
        value
    }
}
