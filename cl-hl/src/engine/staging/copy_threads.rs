//! Threads that help the caller with work that borrows from its stack. They outlive a transfer,
//! because starting them takes longer than moving several megabytes.

use crate::lock::{Mutex, rank};
use parking_lot::{Condvar, MutexGuard};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

/// Must not panic, and must return soon after the caller's own part has.
type Work<'a> = &'a (dyn Fn() + Sync);

#[derive(Default)]
pub(super) struct CopyThreads {
    board: Arc<Board>,
    threads: Vec<JoinHandle<()>>,
}

#[derive(Default)]
struct Board {
    state: Mutex<rank::Leaf, State>,
    posted: Condvar,
    left: Condvar,
}

#[derive(Default)]
struct State {
    work: Option<Work<'static>>,
    /// How many more threads the work can use.
    wanted: usize,
    /// How many are inside it.
    busy: usize,
    dismissed: bool,
}

/// Takes the work down and waits for those inside it, also when the caller panics.
struct Posting<'a>(&'a Board);

impl CopyThreads {
    /// Runs `own_part` here while up to `helpers` threads run `work`. A thread that cannot be
    /// started or wakes too late takes no part, so `own_part` must be able to do it all.
    pub fn run<R>(&mut self, helpers: usize, work: Work<'_>, own_part: impl FnOnce() -> R) -> R {
        // SAFETY: `Posting` keeps every thread from using the borrow after this function.
        let work = unsafe { std::mem::transmute::<Work<'_>, Work<'static>>(work) };
        let _posting = Posting(&self.board);
        let mut state = self.board.state.lock();
        (state.work, state.wanted) = (Some(work), helpers);
        drop(state);
        if helpers > 0 {
            self.board.posted.notify_one();
        }
        while self.threads.len() < helpers {
            let (board, name) = (Arc::clone(&self.board), "cl-hl staging".to_owned());
            match thread::Builder::new().name(name).spawn(move || board.serve()) {
                Ok(thread) => self.threads.push(thread),
                Err(_) => break,
            }
        }
        own_part()
    }
}

impl Board {
    fn serve(&self) {
        let mut state = self.state.lock();
        while !state.dismissed {
            let Some(work) = state.work.filter(|_| state.wanted > 0) else {
                self.posted.wait(&mut state.inner);
                continue;
            };
            state.wanted -= 1;
            state.busy += 1;
            // Each thread wakes a few more, so that the caller pays for one wake-up only.
            let to_wake = state.wanted.min(3);
            MutexGuard::unlocked(&mut state.inner, || {
                (0..to_wake).for_each(|_| _ = self.posted.notify_one());
                work();
            });
            state.busy -= 1;
            if state.busy == 0 {
                self.left.notify_one();
            }
        }
    }
}

impl Drop for Posting<'_> {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.work = None;
        self.0.left.wait_while(&mut state.inner, |state| state.busy > 0);
    }
}

impl Drop for CopyThreads {
    fn drop(&mut self) {
        self.board.state.lock().dismissed = true;
        self.board.posted.notify_all();
        // They are idle, so this does not wait for any work.
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}
