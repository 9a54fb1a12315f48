//! Slices and strings as C wants them.

use crate::handle::Origin;
use crate::{Cause, Device, Error, Event, Result};
use cl_sys::{cl_device_id, cl_event};
use smallvec::SmallVec;
use std::ffi::CString;
use std::ptr;

pub(super) type List<T> = SmallVec<[T; 8]>;

/// Drivers refuse an empty list unless its pointer is null.
#[inline]
pub(super) fn pointer<T>(list: &[T]) -> *const T {
    if list.is_empty() { ptr::null() } else { list.as_ptr() }
}

#[inline]
pub(super) fn count<T>(list: &[T]) -> Result<u32> {
    u32::try_from(list.len())
        .map_err(|_| Error::new("a list", Cause::BadInput("it has 2^32 items or more")))
}

/// Each device once: rusticl hangs in a link for one that comes twice.
pub(super) fn raw_devices(devices: &[Device], origin: Origin) -> Result<List<cl_device_id>> {
    let firsts = devices.iter().enumerate().filter(|(at, device)| !devices[..*at].contains(device));
    firsts.map(|(_, device)| device.raw_for(origin)).collect()
}

#[inline]
pub(super) fn raw_events(events: &[&Event], origin: Origin) -> Result<List<cl_event>> {
    let mut list = List::new();
    for event in events {
        list.push(event.raw_for(origin)?);
    }
    Ok(list)
}

/// Pairs as a property list that ends in zero, or nothing if there are none.
pub(super) fn terminated<T: Copy + Default>(pairs: &[(T, T)]) -> List<T> {
    let end = (!pairs.is_empty()).then(T::default);
    pairs.iter().flat_map(|&(name, value)| [name, value]).chain(end).collect()
}

pub(super) fn c_string(call: &'static str, text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::new(call, Cause::BadInput("the text contains a NUL")))
}

/// Room for an answer whose length the driver chose.
pub(crate) fn zeroed<T: bytemuck::Zeroable>(call: &'static str, len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len)
        .map_err(|()| Error::new(call, Cause::BadAnswer("a size too large to allocate")))
}

/// Runs `list(capacity, items, count_ret)` twice: for the count, then for the items.
pub(super) fn counted<T: bytemuck::Zeroable>(
    call: &'static str,
    list: impl Fn(u32, *mut T, *mut u32) -> Result<()>,
) -> Result<Vec<T>> {
    let mut len = 0;
    list(0, ptr::null_mut(), &raw mut len)?;
    let mut items = zeroed(call, len as usize)?;
    if len > 0 {
        list(len, items.as_mut_ptr(), &raw mut len)?;
        items.truncate(len as usize);
    }
    Ok(items)
}

/// [`counted`] for handles, without the slots that the driver left null.
pub(super) fn handles<T>(
    call: &'static str,
    list: impl Fn(u32, *mut *mut T, *mut u32) -> Result<()>,
) -> Result<impl Iterator<Item = *mut T>> {
    Ok(counted(call, list)?.into_iter().filter(|raw| !raw.is_null()))
}

/// The size in bytes of a slice that may be in use by the driver.
#[inline]
pub(super) fn bytes<T>(slice: *const [T]) -> usize {
    slice.len().saturating_mul(size_of::<T>())
}
