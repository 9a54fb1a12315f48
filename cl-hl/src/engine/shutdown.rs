//! Waits for work that is still under way when its context is dropped or the process exits.
//!
//! A driver may compile a kernel on a thread of its own, at the first launch. If the process exits
//! meanwhile, the compiler's static objects are destroyed under that thread, and it crashes.

use super::lane::Lane;
use super::shared::Shared;
use super::stamp::Stamp;
use crate::error::contain_panic;
use parking_lot::Mutex;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

/// Longer than a compilation. A kernel that never ends must not keep the process for ever.
const PATIENCE: Duration = Duration::from_secs(60);

/// The work of every context that is alive, or was dropped behind a user event.
static CONTEXTS: Mutex<Vec<Arc<Work>>> = Mutex::new(Vec::new());

struct Work {
    shared: Arc<Shared>,
    #[cfg(unix)]
    process: u32,
    /// The ends of dropped queues.
    leftovers: Mutex<Vec<Arc<Stamp>>>,
}

/// A context's place on the list. Dropping it waits for the context's work.
pub(crate) struct Shutdown(Arc<Work>);

impl Shutdown {
    pub fn new(shared: &Arc<Shared>) -> Self {
        watch_this_thread();
        let work = Arc::new(Work {
            shared: Arc::clone(shared),
            #[cfg(unix)]
            process: std::process::id(),
            leftovers: Mutex::default(),
        });
        CONTEXTS.lock().push(Arc::clone(&work));
        Self(work)
    }

    /// Notes the commands of a queue that is being dropped.
    pub fn leave_behind(&self, lane: &Arc<Lane>) {
        // One that is never flushed would stay on the list. Closing the lane tries a second time.
        let end = lane.end_of_work().inspect(|end| _ = end.flush());
        let mut leftovers = self.0.leftovers.lock();
        let ended: Vec<_> =
            leftovers.extract_if(.., |stamp| stamp.poll().unwrap_or(true)).collect();
        leftovers.extend(end);
        drop(leftovers);
        drop(ended);
    }
}

impl Drop for Shutdown {
    fn drop(&mut self) {
        if !self.0.shared.gates.any_unset() {
            self.0.wait(Instant::now() + PATIENCE);
            CONTEXTS.lock().retain(|work| !Arc::ptr_eq(work, &self.0));
        }
    }
}

impl Work {
    fn wait(&self, deadline: Instant) {
        let lanes: Vec<_> = self.shared.lanes.lock().iter().filter_map(Weak::upgrade).collect();
        let mut ends = self.leftovers.lock().clone();
        ends.extend(lanes.iter().filter(|lane| lane.is_in_use()).filter_map(Lane::end_of_work));
        let (mut pause, mut warn_at) =
            (Duration::from_micros(10), Some(Instant::now() + Duration::from_secs(2)));
        for end in ends {
            while end.flush().is_ok()
                && matches!(end.poll(), Ok(false))
                && Instant::now() < deadline
            {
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
                // SAFETY: the handler takes nothing, and does not unwind.
                unsafe { libc::atexit(wait_for_all) };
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
            work.shared.abandon_gates();
            work.wait(deadline);
        }
    };
    // The drivers' own local variables of this thread are gone by now.
    if let Ok(thread) = std::thread::Builder::new().name("cl-hl exit".to_owned()).spawn(wait) {
        _ = thread.join();
    }
}
