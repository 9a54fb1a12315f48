use crate::error::Result;
use crate::lock::{Mutex, rank};
use std::any::Any;
use std::sync::OnceLock;

/// One value of each type, for modules that a context must not know. A list that only grows, so
/// reading it takes no lock.
#[derive(Default)]
pub(crate) struct Extras(OnceLock<Box<(Box<dyn Any + Send + Sync>, Self)>>);

impl Extras {
    /// It is made on first use.
    pub fn get<T: Any + Default + Send + Sync>(&self) -> &T {
        let (value, rest) =
            &**self.0.get_or_init(|| Box::new((Box::<T>::default(), Self::default())));
        value.downcast_ref().unwrap_or_else(|| rest.get())
    }
}

const BUCKETS: usize = 64;

/// What is built once for each key. Its lists only grow, so finding a value takes no lock.
pub(crate) struct OnceTable<K, V>([Link<K, V>; BUCKETS]);

type Link<K, V> = OnceLock<Box<Entry<K, V>>>;

struct Entry<K, V> {
    key: K,
    value: OnceLock<V>,
    building: Mutex<rank::BuiltKernels, ()>,
    next: Link<K, V>,
}

impl<K, V> Default for OnceTable<K, V> {
    fn default() -> Self {
        Self([const { Link::new() }; BUCKETS])
    }
}

impl<K: Copy + PartialEq, V> OnceTable<K, V> {
    /// A key always comes with the same `hash`. After a failure, the next call builds again.
    #[inline]
    pub fn get(&self, key: K, hash: usize, build: impl FnOnce() -> Result<V>) -> Result<&V> {
        let mut link = &self.0[hash % BUCKETS];
        loop {
            let new = || {
                let (value, building, next) = Default::default();
                Box::new(Entry { key, value, building, next })
            };
            let entry = link.get_or_init(new);
            if entry.key == key {
                return entry.value.get().map_or_else(|| entry.build_once(build), Ok);
            }
            link = &entry.next;
        }
    }
}

impl<K, V> Entry<K, V> {
    #[cold]
    fn build_once(&self, build: impl FnOnce() -> Result<V>) -> Result<&V> {
        let _building = self.building.lock();
        match self.value.get() {
            Some(value) => Ok(value),
            None => build().map(|value| self.value.get_or_init(|| value)),
        }
    }
}
