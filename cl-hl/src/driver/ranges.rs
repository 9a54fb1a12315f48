use crate::lock::{Mutex, rank};
use std::collections::BTreeMap;

/// Blocks of memory that do not overlap: their sizes, by address.
#[derive(Default)]
pub(crate) struct AddressRanges(Mutex<rank::Leaf, BTreeMap<usize, usize>>);

impl AddressRanges {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub fn insert(&self, start: usize, size: usize) {
        self.0.lock().insert(start, size);
    }

    pub fn remove(&self, start: usize) {
        self.0.lock().remove(&start);
    }

    pub fn contains(&self, address: usize) -> bool {
        let ranges = self.0.lock();
        ranges.range(..=address).next_back().is_some_and(|(start, size)| address - start < *size)
    }
}
