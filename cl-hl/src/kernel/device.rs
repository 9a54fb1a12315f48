//! What exists only on a device. No value of these types can be made, so their methods never run on
//! the host: a kernel's translation knows them by name.

use super::numbers::{Integer, Number};
use crate::types::Primitive;
use std::marker::PhantomData;

#[derive(Clone, Copy, Debug)]
enum Never {}

/// One run of a kernel, among all those of a launch. It may be passed to a `#[device_fn]`.
///
/// An `axis` is 0, 1 or 2, and any other panics. A grid with fewer axes has the size 1 on the rest.
/// All items of a group must reach the same barriers and `group_` calls, or the kernel is refused.
///
/// ```
/// use cl_hl::kernel::Item;
///
/// #[cl_hl::kernel(local_size = 4)]
/// fn reverse(item: Item, x: &mut [i32]) {
///     let shared: &mut [i32; 4] = item.local();
///     shared[3 - item.local_id(0)] = x[item.global_id(0)];
///     item.barrier();
///     x[item.global_id(0)] = shared[item.local_id(0)];
/// }
///
/// # fn main() -> cl_hl::Result<()> {
/// let ctx = cl_hl::Context::new()?;
/// let queue = ctx.queue()?;
/// let mut x = queue.upload(&[1, 2, 3, 4, 5, 6, 7, 8])?;
/// reverse(&queue, 8, &mut x)?;
/// assert_eq!(queue.download(&x)?, [4, 3, 2, 1, 8, 7, 6, 5]);
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Item(Never);

/// A number that work items may change at the same time. Each method is one indivisible step that
/// orders no other access, and those that change the number return what it was. Integers wrap.
///
/// ```
/// use cl_hl::kernel::{Atomic, Item};
///
/// #[cl_hl::kernel]
/// fn largest(item: Item, x: &[i32], most: &[Atomic<i32>]) {
///     most[0].fetch_max(x[item.global_id(0)]);
/// }
///
/// # fn main() -> cl_hl::Result<()> {
/// let queue = cl_hl::Context::shared()?.queue()?;
/// let (x, mut most) = (queue.upload(&[3, 9, 4])?, queue.upload(&[i32::MIN])?);
/// largest(&queue, x.len(), &x, &mut most)?;
/// assert_eq!(queue.download(&most)?, [9]);
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
pub struct Atomic<T: AtomicElement>(Never, PhantomData<T>);

/// What an [`Atomic`] can hold: `u32`, `i32` or `f32`, and where the device has 64-bit atomics `u64`,
/// `i64` or `f64`.
#[diagnostic::on_unimplemented(
    message = "there is no `Atomic<{Self}>`",
    note = "use u32, i32, f32, u64, i64 or f64"
)]
pub trait AtomicElement: Number {}

impl AtomicElement for u32 {}
impl AtomicElement for i32 {}
impl AtomicElement for f32 {}
impl AtomicElement for u64 {}
impl AtomicElement for i64 {}
impl AtomicElement for f64 {}

macro_rules! on_device {
    ($this:ty; $($(#[$doc:meta])* fn $name:ident $([$($generics:tt)*])? ($($parameter:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        $(#[$doc])*
        #[allow(unused_variables)]
        pub fn $name $(<$($generics)*>)? (self: $this $(, $parameter: $type)*) $(-> $result)? {
            match self.0 {}
        }
    )*};
}

impl Item {
    on_device! { Self;
        /// Its place in the grid, with the grid's offset.
        fn global_id(axis: usize) -> usize;
        /// The size of the grid.
        fn global_size(axis: usize) -> usize;
        /// Its place in its group.
        fn local_id(axis: usize) -> usize;
        /// The size of a group.
        fn local_size(axis: usize) -> usize;
        /// The place of its group among the groups.
        fn group_id(axis: usize) -> usize;
        /// The number of groups.
        fn num_groups(axis: usize) -> usize;
        /// Memory that the group shares, which starts as zeros: a `ClType`, an [`Atomic`], or an array of
        /// them. Each call makes another, so none may be in a loop.
        fn local['a, T]() -> &'a mut T;
        /// Waits for the rest of the group, whose writes to local and global memory are then visible.
        fn barrier();
        /// The sum over the group. Floats are added in the same order in every run.
        fn group_sum[T: Primitive](value: T) -> T;
        /// The least in the group. A NaN loses to a number.
        fn group_min[T: Primitive](value: T) -> T;
        /// The greatest in the group. A NaN loses to a number.
        fn group_max[T: Primitive](value: T) -> T;
        /// The sum over this item and those before it in the group, counted with the first axis fastest.
        fn group_inclusive_scan[T: Primitive](value: T) -> T;
        /// The sum over the items before this one in the group.
        fn group_exclusive_scan[T: Primitive](value: T) -> T;
        /// Whether the condition holds for any item of the group.
        fn group_any(condition: bool) -> bool;
        /// Whether the condition holds for all items of the group.
        fn group_all(condition: bool) -> bool;
        /// The value of the item at the place `from`, which all must agree on. It is counted with the
        /// first axis fastest, and panics if it is out of range.
        fn group_broadcast[T: Primitive](value: T, from: usize) -> T;
    }
}

impl<T: AtomicElement> Atomic<T> {
    on_device! { &Self;
        /// Reads the number.
        fn load() -> T;
        /// Writes the number.
        fn store(value: T);
        /// Replaces the number.
        fn swap(value: T) -> T;
        /// Replaces the number if it has the bits of `current`.
        fn compare_and_swap(current: T, new: T) -> T;
        /// Adds to the number. The order of the items, and so the rounding of floats, differs between runs.
        fn fetch_add(value: T) -> T;
        /// Subtracts from the number.
        fn fetch_sub(value: T) -> T;
        /// Keeps the smaller of the two.
        fn fetch_min(value: T) -> T;
        /// Keeps the larger of the two.
        fn fetch_max(value: T) -> T;
    }
}

impl<T: AtomicElement + Integer> Atomic<T> {
    on_device! { &Self;
        /// Keeps the bits that both have.
        fn fetch_and(value: T) -> T;
        /// Keeps the bits that either has.
        fn fetch_or(value: T) -> T;
        /// Flips the bits that `value` has.
        fn fetch_xor(value: T) -> T;
    }
}
