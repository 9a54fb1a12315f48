use super::context_state::ContextState;
use super::queue_state::QueueState;
use crate::driver;
use crate::error::log_failure;
use crate::lock::{Mutex, rank};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

/// The queues of a context's users, while anything refers to them.
pub(crate) struct QueueList {
    pub context: Arc<ContextState>,
    list: Mutex<rank::QueueList, Vec<Weak<QueueState>>>,
}

impl QueueList {
    pub fn new(context: &Arc<ContextState>) -> Arc<Self> {
        Arc::new(Self { context: Arc::clone(context), list: Mutex::default() })
    }

    pub(super) fn all(&self) -> Vec<Arc<QueueState>> {
        self.list.lock().iter().filter_map(Weak::upgrade).collect()
    }

    /// A queue that is in use until [`close`](Self::close).
    pub fn open(&self, driver: driver::Queue) -> Arc<QueueState> {
        let queue = QueueState::new(&self.context, driver);
        queue.schedule.lock().in_use = true;
        self.update(Some(&queue));
        queue
    }

    /// The user's queue is gone. Its commands still run, and others still wait for them.
    pub fn close(&self, queue: &Arc<QueueState>) {
        let mut schedule = queue.schedule.lock();
        schedule.in_use = false;
        let sealed = queue.end_run(&mut schedule);
        drop(schedule);
        // Behind a gate this keeps it on the list, for when that is set.
        drop(self.context.driver.defer(Arc::clone(queue)));
        self.update(None);
        log_failure(sealed.and(queue.driver.flush()), "dropping a queue");
    }

    /// Tells each queue whether it is alone now.
    fn update(&self, new: Option<&Arc<QueueState>>) {
        let mut list = self.list.lock();
        list.retain(|queue| queue.strong_count() > 0);
        list.extend(new.map(Arc::downgrade));
        let queues: Vec<_> = list.iter().filter_map(Weak::upgrade).collect();
        let in_use = queues.iter().filter(|queue| queue.schedule.lock().in_use).count();
        for queue in &queues {
            let mut schedule = queue.schedule.lock();
            queue.alone.store(schedule.in_use && in_use == 1, Relaxed);
            schedule.shares_data &= !queue.is_alone();
        }
    }
}
