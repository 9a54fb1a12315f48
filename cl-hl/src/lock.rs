//! Locks with ranks. A thread takes them only in the order of the list below, so no two threads
//! can wait for each other. Debug builds check that at every lock.

use parking_lot::MutexGuard;
use std::marker::PhantomData;
use std::time::Duration;

pub(crate) trait Rank {
    const PLACE: usize;
}

macro_rules! ranks {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        const NAMES: &[&str] = &[$(stringify!($name)),*];

        enum Place { $($name),* }

        pub(crate) mod rank {
            $(
                $(#[$doc])*
                #[derive(Default)]
                #[allow(dead_code, reason = "some are only for one feature")]
                pub(crate) struct $name;

                impl super::Rank for $name {
                    const PLACE: usize = super::Place::$name as usize;
                }
            )*
        }
    };
}

ranks! {
    SharedContext,
    BuiltKernels,
    KernelHomes,
    TypeFacts,
    Programs,
    StagingRing,
    Bounce,
    StagingQueues,
    Overruns,
    Journal,
    /// The fences that `record` or a scope has gathered, and a context's gates.
    Fences,
    Readings,
    Pool,
    Discards,
    Contexts,
    Leftovers,
    UserEvent,
    Mapping,
    QueueList,
    /// Several are taken in the order of the list of queues.
    Queue,
    /// Several are taken in the order of their addresses.
    Hazards,
    Backlog,
    KernelArguments,
    SubBuffers,
    Watched,
    Record,
    Failures,
    /// Several are taken only for reading.
    Gates,
    /// Nothing is locked under one of these.
    Leaf,
}

thread_local! {
    static HELD: [std::cell::Cell<usize>; NAMES.len()] = Default::default();
}

/// Counts a lock of rank `R` as held by this thread.
pub(crate) struct Holding<R: Rank>(PhantomData<R>);

impl<R: Rank> Holding<R> {
    #[inline]
    pub fn new() -> Self {
        if cfg!(debug_assertions) {
            HELD.with(|held| {
                let may_nest = matches!(NAMES[R::PLACE], "Queue" | "Hazards" | "Gates");
                let later = (R::PLACE + usize::from(may_nest)..held.len())
                    .find(|&place| held[place].get() > 0)
                    .map(|place| NAMES[place]);
                assert!(later.is_none(), "{} is locked under {later:?}", NAMES[R::PLACE]);
                held[R::PLACE].set(held[R::PLACE].get() + 1);
            });
        }
        Self(PhantomData)
    }
}

impl<R: Rank> Drop for Holding<R> {
    #[inline]
    fn drop(&mut self) {
        if cfg!(debug_assertions) {
            HELD.with(|held| held[R::PLACE].set(held[R::PLACE].get() - 1));
        }
    }
}

#[derive(Default)]
pub(crate) struct Mutex<R, T>(parking_lot::Mutex<T>, PhantomData<R>);

pub(crate) struct Guard<'a, R: Rank, T> {
    /// For condition variables.
    pub inner: MutexGuard<'a, T>,
    _holding: Holding<R>,
}

impl<R: Rank, T> Mutex<R, T> {
    pub const fn new(value: T) -> Self {
        Self(parking_lot::Mutex::new(value), PhantomData)
    }

    #[inline]
    pub fn lock(&self) -> Guard<'_, R, T> {
        Guard { _holding: Holding::new(), inner: self.0.lock() }
    }

    pub fn try_lock_for(&self, patience: Duration) -> Option<Guard<'_, R, T>> {
        Some(Guard { _holding: Holding::new(), inner: self.0.try_lock_for(patience)? })
    }

    pub fn get_mut(&mut self) -> &mut T {
        self.0.get_mut()
    }
}

deref_to!([R: Rank, T] Guard<'_, R, T> => T, |guard| &guard.inner, &mut guard.inner);

#[test]
#[cfg(debug_assertions)]
#[should_panic = "Pool is locked under Some(\"Queue\")"]
fn locks_out_of_order_are_caught() {
    let (pool, queue) = (Mutex::<rank::Pool, ()>::default(), Mutex::<rank::Queue, ()>::default());
    drop((pool.lock(), queue.lock()));
    drop((queue.lock(), pool.lock()));
}
