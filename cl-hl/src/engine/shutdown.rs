//! Waits for work that is still under way when its context is dropped or the process exits.
//!
//! A driver may compile a kernel on a thread of its own, at the first launch. If the process exits
//! meanwhile, the compiler's static objects are destroyed under that thread, and it crashes.

use super::fence::Fence;
use super::queue_list::QueueList;
use super::queue_state::QueueState;
use super::signal::Signal;
use crate::error::{Result, contain_panic};
use crate::lock::{Mutex, rank};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Longer than a compilation. A kernel that never ends must not keep the process for ever.
const PATIENCE: Duration = Duration::from_secs(60);

/// The work of every context that is alive, or was dropped behind a user event.
static CONTEXTS: Mutex<rank::Contexts, Vec<Arc<Work>>> = Mutex::new(Vec::new());

struct Work {
    queues: Arc<QueueList>,
    #[cfg(unix)]
    process: u32,
    /// The ends of dropped queues, and of the library's own.
    leftovers: Mutex<rank::Leftovers, Vec<Fence>>,
    /// The user events that queues wait for.
    gates: Mutex<rank::Fences, Vec<Fence>>,
}

/// A context's place on the list. Dropping it waits for the context's work.
pub(crate) struct Shutdown(Arc<Work>);

/// A marker behind all of a queue's commands, also in a context that is lost. `None` if there were none.
fn end_of_work(queue: &Arc<QueueState>) -> Option<Fence> {
    queue.schedule.lock().has_worked.then_some(())?;
    let marker = queue.driver.marker().or_else(|_| queue.driver.marker()).ok()?;
    Some(Fence::on(queue, Arc::new(Signal::of("a marker", marker))))
}

/// For a queue that nobody will wait for. The end of its context waits for the commands that it has now.
/// If that end has come already, this call waits.
pub(crate) fn leave_behind(queue: &Arc<QueueState>) {
    // One that is never flushed would stay on the list. Closing the queue tries a second time.
    let end = end_of_work(queue).inspect(|end| _ = end.flush());
    let is_own = |work: &&Arc<Work>| Arc::ptr_eq(&work.queues.context, &queue.context);
    let Some(work) = CONTEXTS.lock().iter().find(is_own).cloned() else {
        return wait_for(end, Instant::now() + PATIENCE);
    };
    let mut leftovers = work.leftovers.lock();
    let ended: Vec<_> = leftovers.extract_if(.., |fence| fence.poll().unwrap_or(true)).collect();
    leftovers.extend(end);
    drop(leftovers);
    drop(ended);
}

impl Shutdown {
    pub fn new(queues: &Arc<QueueList>) -> Self {
        watch_this_thread();
        let work = Arc::new(Work {
            queues: Arc::clone(queues),
            #[cfg(unix)]
            process: std::process::id(),
            leftovers: Mutex::default(),
            gates: Mutex::default(),
        });
        CONTEXTS.lock().push(Arc::clone(&work));
        Self(work)
    }

    /// Notes that a queue is about to wait for `fence`, and refuses a user event that has failed.
    pub fn expect_waiter(&self, fence: &Fence) -> Result<()> {
        if fence.expect_waiter() {
            self.0.gates.lock().push(fence.clone());
        }
        fence.outcome()
    }

    /// Forgets a user event that has been set.
    pub fn forget_gate(&self, fence: &Fence) {
        self.0.gates.lock().retain(|gate| !Arc::ptr_eq(&gate.signal, &fence.signal));
    }
}

impl Drop for Shutdown {
    fn drop(&mut self) {
        if !self.0.queues.context.is_gated() {
            self.0.wait(Instant::now() + PATIENCE);
            // A marker may have failed ahead of the commands before it.
            if self.0.queues.context.in_doubt.get().is_some_and(|kept| !kept.lock().is_empty()) {
                self.0.queues.all().iter().for_each(|queue| _ = queue.driver.core.finish());
            }
            CONTEXTS.lock().retain(|work| !Arc::ptr_eq(work, &self.0));
        }
    }
}

impl Work {
    fn wait(&self, deadline: Instant) {
        let queues = self.queues.all();
        let mut ends = self.leftovers.lock().clone();
        ends.extend(queues.iter().filter(|it| it.schedule.lock().in_use).filter_map(end_of_work));
        wait_for(ends, deadline);
        // The watcher now releases what these commands used, and must not be at it during the exit.
        let soon = deadline.min(Instant::now() + Duration::from_secs(1));
        while Arc::strong_count(&self.queues.context.kept) > 1 && Instant::now() < soon {
            std::thread::sleep(Duration::from_micros(100));
        }
        // What it has released may have been pinned memory.
        let unmaps = self.leftovers.lock().clone();
        wait_for(unmaps, deadline);
    }
}

fn wait_for(ends: impl IntoIterator<Item = Fence>, deadline: Instant) {
    let (mut pause, mut warn_at) =
        (Duration::from_micros(10), Some(Instant::now() + Duration::from_secs(2)));
    for end in ends {
        while end.flush().is_ok() && matches!(end.poll(), Ok(false)) && Instant::now() < deadline {
            if warn_at.take_if(|at| *at < Instant::now()).is_some() {
                contain_panic(|| {
                    log::warn!("waiting up to a minute for an ending context's commands")
                });
            }
            std::thread::sleep(pause);
            pause = (pause * 2).min(Duration::from_millis(2));
        }
    }
}

/// Other systems end all threads before they destroy anything.
#[cfg(not(unix))]
pub(super) fn watch_this_thread() {}

/// Exit handlers run newest first, and a compiler adds its own as it goes. Only the destructors of
/// the exiting thread's local variables run before them all, so ours is added by one of those.
#[cfg(unix)]
pub(super) fn watch_this_thread() {
    struct Watch;

    impl Drop for Watch {
        fn drop(&mut self) {
            if !CONTEXTS.lock().is_empty() {
                crate::system::call_at_exit(wait_for_all);
            }
        }
    }

    thread_local!(static WATCH: Watch = const { Watch });
    _ = WATCH.try_with(|_| ());
}

/// The main thread ends most processes, also those that use OpenCL only on other threads.
#[cfg(any(target_os = "linux", target_os = "android"))]
#[used]
#[unsafe(link_section = ".init_array")]
static WATCH_MAIN_THREAD: extern "C" fn() = {
    extern "C" fn watch() {
        watch_this_thread();
    }
    watch
};

#[cfg(unix)]
extern "C" fn wait_for_all() {
    // Releasing them now would only race with the rest of the exit.
    let contexts: &[_] = std::mem::take(&mut *CONTEXTS.lock()).leak();
    // A forked child has the list, but none of the drivers' threads.
    if contexts.iter().all(|work| work.process != std::process::id()) {
        return;
    }
    let wait = move || {
        let deadline = Instant::now() + PATIENCE;
        for work in contexts.iter().filter(|work| work.process == std::process::id()) {
            // As if the user events had been dropped.
            let gates = std::mem::take(&mut *work.gates.lock());
            for gate in gates {
                _ = gate.set(Some(error!(ContextLost, "the process is exiting")));
            }
            work.wait(deadline);
        }
    };
    // The drivers' own local variables of this thread are gone by now.
    if let Ok(thread) = std::thread::Builder::new().name("cl-hl exit".to_owned()).spawn(wait) {
        _ = thread.join();
    }
}
