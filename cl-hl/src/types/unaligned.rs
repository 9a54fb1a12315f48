//! Fields of packed structs.

use super::{ClType, Layout};

/// A field that may lie at any address, as those of a packed struct do. Rust kernels cannot use it.
///
/// ```
/// use cl_hl::typed::Unaligned;
///
/// #[derive(Clone, Copy, cl_hl::ClType)]
/// #[repr(C)]
/// struct Sample { channel: u8, level: Unaligned<f32> }
///
/// let sample = Sample { channel: 1, level: Unaligned(0.5) };
/// assert_eq!((size_of::<Sample>(), sample.level.get()), (5, 0.5));
/// ```
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C, packed)]
pub struct Unaligned<T>(pub T);

impl<T: Copy> Unaligned<T> {
    /// A copy of the value. Rust allows no reference to it.
    pub const fn get(self) -> T {
        self.0
    }
}

impl<T> From<T> for Unaligned<T> {
    fn from(value: T) -> Self {
        Self(value)
    }
}

// SAFETY: it has the bytes of a `T`, and nothing else.
#[diagnostic::do_not_recommend]
unsafe impl<T: ClType> ClType for Unaligned<T> {
    const LAYOUT: &'static Layout = &Layout::new::<Self>(T::LAYOUT.shape);
}

print_as!(Debug [T: Copy + std::fmt::Debug] for Unaligned<T>, |it, f| it.get().fmt(f));
