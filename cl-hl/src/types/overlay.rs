//! The memory of a union.

use super::{ClType, Layout, copy_numbers, from_bytes};

/// The `N` bytes that the members of a union share. All of them always have a value, so reading any
/// member is safe. A member that would end past them does not compile.
///
/// ```
/// let mut bytes = cl_hl::typed::Overlay::<4>::default();
/// bytes.set::<f32, 0>(1.0);
/// assert_eq!(bytes.get::<u32, 0>(), 0x3f80_0000);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Overlay<const N: usize>([u8; N]);

impl<const N: usize> Overlay<N> {
    /// The member of type `T` that starts `OFFSET` bytes in.
    pub fn get<T: ClType, const OFFSET: usize>(&self) -> T {
        const { Self::check::<T>(OFFSET) };
        from_bytes(&self.0[OFFSET..])
    }

    /// Writes that member. Its padding and the other bytes stay as they are.
    pub fn set<T: ClType, const OFFSET: usize>(&mut self, value: T) {
        const { Self::check::<T>(OFFSET) };
        copy_numbers(&value, &mut self.0[OFFSET..]);
    }

    const fn check<T>(offset: usize) {
        assert!(offset <= N && size_of::<T>() <= N - offset, "the member ends past its union");
    }
}

impl<const N: usize> Default for Overlay<N> {
    fn default() -> Self {
        Self([0; N])
    }
}

// SAFETY: bytes accept any bits.
#[diagnostic::do_not_recommend]
unsafe impl<const N: usize> ClType for Overlay<N> {
    const LAYOUT: &'static Layout = <[u8; N]>::LAYOUT;
}
