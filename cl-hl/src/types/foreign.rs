//! Types of other crates that are a few scalars in a row. A kernel in OpenCL C sees the vector or the
//! array that they spell out.

/// Implements `ClType` for plain data that is so many scalars.
macro_rules! scalars_in_a_row {
    ($($type:ty: $scalar:ident $count:literal,)*) => {$(
        // SAFETY: it takes any bits, since it is `Pod`, and it has just the size of these scalars.
        #[diagnostic::do_not_recommend]
        unsafe impl $crate::types::ClType for $type {
            const LAYOUT: &'static $crate::types::Layout = {
                const fn size_of_plain<T: bytemuck::Pod>() -> usize {
                    size_of::<T>()
                }
                assert!(size_of_plain::<Self>() == size_of::<[$scalar; $count]>());
                let scalar = <$scalar as $crate::types::ClType>::LAYOUT;
                &$crate::types::Layout::new::<Self>($crate::types::Shape::Array(scalar, $count))
            };
        }
    )*};
}
#[cfg(feature = "array")]
pub(crate) use scalars_in_a_row;

#[cfg(feature = "num-complex-0_4")]
scalars_in_a_row! {
    num_complex::Complex<f32>: f32 2, num_complex::Complex<f64>: f64 2,
}

#[cfg(feature = "glam-0_34")]
mod glam_types {
    use crate::types::vector::*;
    use glam::*;

    scalars_in_a_row! {
        Vec2: f32 2, Vec3: f32 3, Vec4: f32 4, Quat: f32 4, Mat2: f32 4, Mat3: f32 9, Mat4: f32 16,
        DVec2: f64 2, DVec3: f64 3, DVec4: f64 4, DQuat: f64 4, DMat2: f64 4, DMat3: f64 9, DMat4: f64 16,
        IVec2: i32 2, IVec3: i32 3, IVec4: i32 4, UVec2: u32 2, UVec3: u32 3, UVec4: u32 4,
    }

    /// Rust kernels compute with our vectors.
    macro_rules! conversions {
        ($($theirs:ident $ours:ident,)*) => {$(
            impl From<$theirs> for $ours {
                fn from(vector: $theirs) -> Self {
                    vector.to_array().into()
                }
            }

            impl From<$ours> for $theirs {
                fn from(vector: $ours) -> Self {
                    Self::from_array(vector.into())
                }
            }
        )*};
    }

    conversions! {
        Vec2 Float2, Vec3 Float3, Vec3A Float3, Vec4 Float4, Quat Float4,
        DVec2 Double2, DVec3 Double3, DVec4 Double4, DQuat Double4,
        IVec2 Int2, IVec3 Int3, IVec4 Int4, UVec2 Uint2, UVec3 Uint3, UVec4 Uint4,
    }
}
