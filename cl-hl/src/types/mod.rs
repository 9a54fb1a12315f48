//! The types that host and device share, and how they are described.

mod arithmetic;
mod declare;
#[cfg(any(feature = "array", feature = "glam-0_34", feature = "num-complex-0_4"))]
pub(crate) mod foreign;
mod layout;
pub(crate) mod overlay;
mod primitive;
pub(crate) mod unaligned;
pub mod vector;

pub(crate) use declare::{declaration, structs_within};
pub use layout::{Field, Layout};
pub(crate) use layout::{Number, Scalar, Shape};
#[cfg(feature = "kernel")]
pub(crate) use primitive::Primitive;

/// A type that kernels and the host can both hold: integers of fixed width, `f16`, `f32`, `f64`,
/// the [vectors](vector), arrays of these, and structs that derive the trait.
///
/// ```
/// use cl_hl::{ClType, Context, Float3};
///
/// #[derive(Clone, Copy, ClType)]
/// #[repr(C)]
/// struct Particle { kind: u8, at: Float3, mass: f32 }
///
/// let ctx = Context::new()?;
/// let queue = ctx.queue()?;
/// let source = "kernel void grow(global Particle *p) { p->mass += p->at.z; }";
/// let grow = ctx.program().declare::<Particle>().source("grow.cl", source).build()?.kernel("grow")?;
/// let mut particles = queue.upload(&[Particle { kind: 1, at: [0.0, 0.0, 2.0].into(), mass: 1.0 }])?;
/// // SAFETY: one work item touches the one particle.
/// unsafe { queue.launch(&grow, 1, &mut particles) }?;
/// assert_eq!(queue.download(&particles)?[0].mass, 3.0);
/// # Ok::<(), cl_hl::Error>(())
/// ```
///
/// # Safety
/// Every bit pattern is a valid value. Padding is allowed. `LAYOUT` is that of a type with the same
/// size and fields, such as `Float4::LAYOUT` for a wrapper of another crate's vector.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be shared with a kernel",
    label = "not a `ClType`",
    note = "use integers of fixed width, floats, vectors such as `Float4`, arrays, or a #[repr(C)] struct with #[derive(ClType)]"
)]
pub unsafe trait ClType: Copy + Send + Sync + 'static {
    /// What arguments of this type are checked against.
    const LAYOUT: &'static Layout;
}

// SAFETY: an array of values that accept any bits accepts any bits.
#[diagnostic::do_not_recommend]
unsafe impl<T: ClType, const N: usize> ClType for [T; N] {
    const LAYOUT: &'static Layout = &Layout::new::<Self>(Shape::Array(T::LAYOUT, N));
}

/// A struct that derives [`ClType`], or a reference to one.
pub trait Struct {
    /// The struct itself.
    type Base: ClType;
}

impl<T: Struct> Struct for &T {
    type Base = T::Base;
}

impl<T: Struct> Struct for &mut T {
    type Base = T::Base;
}

/// The value whose bits are all zero.
pub const fn zeroed<T: ClType>() -> T {
    from_bytes(&[])
}

/// The value that starts with as many of `bytes` as fit, and goes on with zeros.
#[inline]
const fn from_bytes<T: ClType>(bytes: &[u8]) -> T {
    let len = if bytes.len() < size_of::<T>() { bytes.len() } else { size_of::<T>() };
    let mut value = std::mem::MaybeUninit::<T>::zeroed();
    // SAFETY: both have `len` bytes. All of the value's are set, and every bit pattern is a valid `ClType`.
    unsafe {
        bytes.as_ptr().copy_to_nonoverlapping(value.as_mut_ptr().cast(), len);
        value.assume_init()
    }
}

/// The bytes of some values, of which padding has no value.
#[inline]
pub(crate) fn bytes_of<T: ClType>(values: &[T]) -> &[std::mem::MaybeUninit<u8>] {
    // SAFETY: these are the slice's own bytes, which are only read, and `Copy` types have no cells.
    unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

/// Copies a value's numbers to their places in `to`, which has its size. Padding is left as it is.
fn copy_numbers<T: ClType>(value: &T, to: &mut [u8]) {
    let bytes = bytes_of(std::slice::from_ref(value));
    T::LAYOUT.for_each_scalar(0, &mut |start, scalar| {
        for at in start..start + scalar.size() {
            // SAFETY: the layout says that a number lies here, so this byte is not padding.
            to[at] = unsafe { bytes[at].assume_init() };
        }
    });
}

/// The bits of each scalar in a value, in order.
#[cfg(feature = "kernel")]
pub(crate) fn scalars_of<T: ClType>(value: &T) -> Vec<u64> {
    let (mut bytes, mut scalars) = (vec![0; size_of::<T>()], Vec::new());
    copy_numbers(value, &mut bytes);
    T::LAYOUT.for_each_scalar(0, &mut |at, scalar| {
        let bytes = bytes[at..at + scalar.size()].iter();
        let add = |bits, &byte| bits << 8 | u64::from(byte);
        scalars.push(if cfg!(target_endian = "big") {
            bytes.fold(0, add)
        } else {
            bytes.rev().fold(0, add)
        });
    });
    scalars
}

/// The size of an element. Lengths are found by dividing by it, so zero does not compile.
pub(crate) const fn element_size<T>() -> usize {
    const { assert!(size_of::<T>() > 0, "device memory cannot hold elements of size zero") };
    size_of::<T>()
}
