//! The library's own complex numbers.

use std::fmt::{Display, Formatter, Result};

/// A complex number, as arrays hold it. A kernel in OpenCL C sees a `float2` or a `double2`.
///
/// It has no arithmetic on the host. With the Cargo feature `num-complex-0_4`, that crate's `Complex` is an
/// element too.
///
/// ```
/// use cl_hl::array::{Array, Complex};
///
/// let queue = cl_hl::Context::shared()?.queue()?;
/// let z = Array::from_elem(&queue, 1, Complex::new(3.0f32, 4.0))?;
/// assert_eq!((&z * z.conj()).item()?, Complex::new(25.0, 0.0));
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Complex<T> {
    /// The real part.
    pub re: T,
    /// The imaginary part.
    pub im: T,
}

impl<T> Complex<T> {
    /// `re + im·i`.
    pub const fn new(re: T, im: T) -> Self {
        Self { re, im }
    }
}

impl<T: Display> Display for Complex<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.pad_integral(
            true,
            "",
            &match f.precision() {
                Some(digits) => format!("{:.digits$}{:+.digits$}i", self.re, self.im),
                None => format!("{}{:+}i", self.re, self.im),
            },
        )
    }
}

// SAFETY: both its fields may be zero.
unsafe impl<T: bytemuck::Zeroable> bytemuck::Zeroable for Complex<T> {}

// SAFETY: two fields of one type leave no padding, and take any bits if that type does.
unsafe impl<T: bytemuck::Pod> bytemuck::Pod for Complex<T> {}

crate::types::foreign::scalars_in_a_row! {
    Complex<f32>: f32 2, Complex<f64>: f64 2,
}
