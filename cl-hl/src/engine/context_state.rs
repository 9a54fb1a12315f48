use super::callers::Caller;
use super::record::{Spares, Words};
use crate::driver;
use crate::error::{Error, ErrorKind, Result};
use crate::lock::{Mutex, rank};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

/// Puts a kernel's record of a panic into words.
pub(crate) type Explain = Box<dyn Fn(&Words) -> String + Send + Sync>;

/// The part of a context that work in flight owns a share of.
pub(crate) struct ContextState {
    pub driver: Arc<driver::Context>,
    pub callbacks: Caller,
    /// A thread of their own, since a callback may block on a future.
    pub(super) wakers: Caller,
    /// Set once a command has failed. A driver may fail one while earlier ones still run, so from
    /// then on the dropped memory that commands do not retain stays here until the context ends.
    pub(super) in_doubt: OnceLock<Mutex<rank::Leaf, Vec<Box<dyn Send>>>>,
    /// Has another share for each piece of memory that the watcher keeps, and each callback that
    /// may still read a record.
    pub(super) kept: Arc<()>,
    pub(super) spare_records: Arc<Spares>,
    /// Until a launch that can panic has been issued, no command has suspects.
    pub(super) has_records: AtomicBool,
    /// By the numbers of their kernels.
    explainers: Mutex<rank::Leaf, Vec<Arc<Explain>>>,
    lost: OnceLock<Error>,
}

impl ContextState {
    pub fn new(driver: &Arc<driver::Context>) -> Arc<Self> {
        Arc::new(Self {
            driver: Arc::clone(driver),
            callbacks: Caller::new("cl-hl callbacks"),
            wakers: Caller::new("cl-hl wakers"),
            in_doubt: OnceLock::new(),
            kept: Arc::default(),
            spare_records: Arc::default(),
            has_records: AtomicBool::new(false),
            explainers: Mutex::default(),
            lost: OnceLock::new(),
        })
    }

    /// The number by which a kernel's panics find `explain`.
    #[cfg_attr(not(any(feature = "kernel", feature = "ops")), expect(dead_code))]
    pub fn register_kernel(&self, explain: Explain) -> u32 {
        let mut explainers = self.explainers.lock();
        explainers.push(Arc::new(explain));
        explainers.len() as u32 - 1
    }

    /// The panic that a record tells of.
    pub(super) fn explain(&self, words: &Words) -> Error {
        let (number, explain) = (words[1], self.explainers.lock().get(words[1] as usize).cloned());
        match explain {
            Some(explain) => Error::new(ErrorKind::KernelPanic, explain(words)),
            None => error!(KernelPanic, "a kernel panicked, and gave the unknown number {number}"),
        }
    }

    /// Marks the context as lost, and returns the first cause.
    #[cold]
    pub fn lose(&self, cause: Error) -> Error {
        self.lost
            .get_or_init(|| cause.during("the context is lost").with_kind(ErrorKind::ContextLost))
            .clone()
    }

    #[inline]
    pub fn check(&self) -> Result<()> {
        self.lost.get().map_or(Ok(()), |cause| Err(cause.clone()))
    }

    /// Whether a queue waits for an unset user event, so that a wait might never end.
    pub fn is_gated(&self) -> bool {
        self.driver.gates.any()
    }
}
