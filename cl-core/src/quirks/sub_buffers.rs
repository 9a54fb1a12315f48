//! Where a driver survives the release of a sub-buffer only at some times, the buffer's family owns
//! the sub-buffers and releases each once it is dropped and the time is right. Until then, a request
//! for the same bytes gets it back, so a loop over the same ranges makes no new ones.

use super::registry::Registry;
use super::{Driver, turns};
use crate::callback::contain_panic;
use crate::handle::Origin;
use crate::{DeviceType, Mem, MemFlags, Result, info};
use cl_sys::cl_mem;
use parking_lot::{Mutex, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

/// A family with more sub-buffers than this looks through all of them only after as many drops.
const MANY: usize = 32;

static FAMILIES: Registry<Family> = Registry::new();
static MEMBERS: Registry<Member> = Registry::new();
/// Read during each enqueue and written during a release, where those two race.
static ENQUEUES: RwLock<()> = RwLock::new(());

/// What a memory object's handles share. An image has that of the buffer behind it.
#[derive(Clone, Default)]
pub(crate) enum Kin {
    #[default]
    None,
    Parent(Arc<Family>),
    Part(Arc<Member>),
}

/// It lasts until no handle can lead to a command on the buffer.
pub(crate) struct Family {
    parent: usize,
    driver: Driver,
    parts: Mutex<Parts>,
}

/// It lasts as long as the handles of one sub-buffer.
pub(crate) struct Member {
    family: Arc<Family>,
    address: usize,
}

#[derive(Default)]
struct Parts {
    /// Oldest first.
    list: Vec<Part>,
    drops: usize,
}

struct Part {
    mem: Mem,
    flags: MemFlags,
    bytes: Range<usize>,
    is_dropped: bool,
    callbacks: Callbacks,
}

/// Destructor callbacks, which run when this is dropped. The driver does not get them sooner,
/// because PoCL frees an object that has any on a thread of its own.
#[derive(Default)]
struct Callbacks(Mutex<Vec<Box<dyn FnOnce() + Send>>>);

/// Holds back the release of sub-buffers while a command is enqueued, if the driver needs that.
#[inline(always)]
pub(crate) fn hold_releases(origin: Origin) -> Option<RwLockReadGuard<'static, ()>> {
    origin.driver.sub_buffer_release_races().then(|| ENQUEUES.read())
}

fn family_for(raw: cl_mem, Origin { driver, .. }: Origin) -> Option<Family> {
    let is_needed = driver.sub_buffer_release_races() || driver.nests_sub_buffers();
    is_needed.then(|| Family { parent: raw.addr(), driver, parts: Mutex::default() })
}

impl Kin {
    pub fn of_new(raw: cl_mem, origin: Origin) -> Self {
        family_for(raw, origin)
            .map_or(Self::None, |new| Self::Parent(FAMILIES.insert(raw.addr(), new)))
    }

    pub fn of_adopted(raw: cl_mem, origin: Origin) -> Self {
        let Some(new) = family_for(raw, origin) else { return Self::None };
        match MEMBERS.get(raw.addr()) {
            Some(member) => Self::Part(member),
            None => Self::Parent(FAMILIES.get_or_insert(raw.addr(), new)),
        }
    }
}

impl Mem {
    /// A sub-buffer of this buffer. `create` asks the driver for one.
    pub(crate) fn part(
        &self,
        flags: MemFlags,
        bytes: Range<usize>,
        create: impl Fn(MemFlags, &Range<usize>) -> Result<Self>,
    ) -> Result<Self> {
        let family = match self.ties() {
            Kin::Parent(family) if family.parent == self.as_raw().addr() => family,
            _ => return create(flags, &bytes),
        };
        let new = |flags, bytes| -> Result<_> {
            let (mem, callbacks) = (create(flags, &bytes)?, Callbacks::default());
            Ok(Part { mem, flags, bytes, is_dropped: false, callbacks })
        };
        // Right after a command, which holds them all, a drop can release none.
        let callbacks = family.parts.lock().release_if_all_idle(family.driver);
        drop(callbacks);
        let list = &mut family.parts.lock().list;
        if list.is_empty() && family.driver.sub_buffer_release_races() {
            // Between memories, the driver would migrate a stale sub-buffer over one that it overlaps.
            if self.has_several_homes()? {
                return create(flags, &bytes);
            }
            list.push(new(MemFlags::empty(), 0..self.info(info::mem::SIZE)?)?);
        }
        let spare = list.iter_mut().find(|part| {
            part.is_dropped
                && (part.flags, &part.bytes) == (flags, &bytes)
                && part.callbacks.0.lock().is_empty()
        });
        let raw = if let Some(spare) = spare {
            spare.is_dropped = false;
            spare.mem.as_raw()
        } else {
            let part = new(flags, bytes)?;
            let raw = part.mem.as_raw();
            list.push(part);
            raw
        };
        let member = Member { family: Arc::clone(family), address: raw.addr() };
        // SAFETY: the family keeps its reference for as long as the member lasts.
        let lent = unsafe { Self::lent(raw, self.origin()) };
        Ok(lent.with_ties(Kin::Part(MEMBERS.insert(raw.addr(), member))))
    }

    fn has_several_homes(&self) -> Result<bool> {
        // SAFETY: a buffer keeps its context alive.
        let context = unsafe { self.origin().context() };
        for device in context.info(info::context::DEVICES)? {
            if !device.info(info::device::TYPE)?.contains(DeviceType::CPU)
                && !device.info(info::device::HOST_UNIFIED_MEMORY)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Keeps the destructor callback of a family's sub-buffer, and hands any other back.
    pub(crate) fn keep_callback<F: FnOnce() + Send + 'static>(&self, callback: F) -> Option<F> {
        let Kin::Part(member) = self.ties() else { return Some(callback) };
        let parts = member.family.parts.lock();
        let Some(part) = parts.list.iter().find(|part| part.mem == *self) else {
            return Some(callback);
        };
        part.callbacks.0.lock().push(Box::new(callback));
        None
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        let mut parts = self.family.parts.lock();
        let is_own = |part: &&mut Part| part.mem.as_raw().addr() == self.address;
        parts.list.iter_mut().filter(is_own).for_each(|part| part.is_dropped = true);
        parts.drops = parts.drops.wrapping_add(1);
        let callbacks = if self.family.driver.nests_sub_buffers() {
            parts.release_newest()
        } else {
            parts.release_idle()
        };
        // They may drop other members.
        drop(parts);
        drop(callbacks);
    }
}

impl Parts {
    fn is_due(&self) -> bool {
        self.list.len() > MANY && self.drops.is_multiple_of(MANY)
    }

    /// Releases the newest, and now and then all that no newer one overlaps.
    fn release_newest(&mut self) -> Vec<Arc<Callbacks>> {
        let mut callbacks = Vec::new();
        while let Some(part) = self.list.pop_if(|part| part.is_dropped) {
            callbacks.extend(part.release());
        }
        for index in (0..if self.is_due() { self.list.len() } else { 0 }).rev() {
            let Part { bytes: Range { start, end }, is_dropped, .. } = self.list[index];
            let overlaps = |newer: &Part| start < newer.bytes.end && newer.bytes.start < end;
            if is_dropped && !self.list[index + 1..].iter().any(overlaps) {
                callbacks.extend(self.list.remove(index).release());
            }
        }
        callbacks
    }

    /// Releases those that no command holds, so that the driver frees them here and now. If another
    /// thread is enqueueing, a later drop does it.
    fn release_idle(&mut self) -> Vec<Arc<Callbacks>> {
        let no_enqueues = match self.list.len() {
            ..=MANY => ENQUEUES.try_write(),
            _ if self.is_due() => ENQUEUES.try_write_for(Duration::from_millis(1)),
            _ => None,
        };
        no_enqueues.map(|guard| self.sweep(guard)).unwrap_or_default()
    }

    /// Sweeps a large family whose newest sub-buffer is idle, as the older ones then mostly are.
    fn release_if_all_idle(&mut self, driver: Driver) -> Vec<Arc<Callbacks>> {
        let is_due = driver.sub_buffer_release_races()
            && self.list.len() > MANY
            && self.list.last().is_some_and(Part::is_idle);
        let no_enqueues = is_due.then(|| ENQUEUES.try_write()).flatten();
        no_enqueues.map(|guard| self.sweep(guard)).unwrap_or_default()
    }

    fn sweep(&mut self, _no_enqueues: RwLockWriteGuard<'_, ()>) -> Vec<Arc<Callbacks>> {
        let idle = self.list.extract_if(.., |part| part.is_idle());
        idle.filter_map(|Part { callbacks, .. }| callbacks.shared()).collect()
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        self.parts.get_mut().list.drain(..).rev().for_each(|part| drop(part.release()));
    }
}

impl Part {
    fn is_idle(&self) -> bool {
        self.is_dropped && matches!(self.mem.info(info::mem::REFERENCE_COUNT), Ok(1))
    }

    /// The callbacks run when both the driver and the caller have let go of them.
    fn release(self) -> Option<Arc<Callbacks>> {
        let callbacks = self.callbacks.shared()?;
        let share = Arc::clone(&callbacks);
        if let Err(error) = self.mem.on_destroyed(move || drop(share)) {
            contain_panic(|| log::warn!("{error}; the callbacks of {:?} will never run", self.mem));
            std::mem::forget(callbacks);
            return None;
        }
        Some(callbacks)
    }
}

impl Callbacks {
    fn shared(mut self) -> Option<Arc<Self>> {
        (!self.0.get_mut().is_empty()).then(|| Arc::new(self))
    }
}

impl Drop for Callbacks {
    fn drop(&mut self) {
        // Drivers call the last one first.
        self.0.get_mut().drain(..).rev().for_each(turns::call_back);
    }
}
