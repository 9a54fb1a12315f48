//! Sub-buffers that are released newest first, whichever threads and launches made them.

use super::gates::Held;
use super::shared::Shared;
use cl_core::Mem;
use parking_lot::{Mutex, MutexGuard};
use std::sync::Arc;

type Items = Vec<Arc<Held<Mem>>>;

/// Empty between launches, unless a gate keeps them from being released.
#[derive(Default)]
pub(crate) struct Stack(Arc<Mutex<Items>>);

/// One launch's time on the [`Stack`]. Other shares of what it pushed are dropped before it is.
pub(crate) struct Turn<'a> {
    items: MutexGuard<'a, Items>,
    /// Dropped after the guard, and behind a gate much later.
    _unstack: Held<Unstack>,
}

struct Unstack(Arc<Mutex<Items>>);

impl Stack {
    pub fn turn(&self, shared: &Shared) -> Turn<'_> {
        Turn { items: self.0.lock(), _unstack: shared.hold(Unstack(Arc::clone(&self.0))) }
    }
}

impl Turn<'_> {
    pub fn push(&mut self, share: Arc<Held<Mem>>) {
        self.items.push(share);
    }
}

impl Drop for Unstack {
    fn drop(&mut self) {
        self.0.lock().drain(..).rev().for_each(drop);
    }
}
