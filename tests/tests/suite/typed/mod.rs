//! Kernels in OpenCL C, through the functions that cl-hl-build generates. tests/generating.rs keeps
//! `generated/` up to date, so the suite needs no libclang.

mod calls;
mod includes;
mod types;

mod generated {
    pub mod calls;
    pub mod computed;
    pub mod conditional;
    pub mod images;
    pub mod newer;
    pub mod types;
}

/// What the generated code has in the place of the kernels' `Point`.
#[derive(Clone, Copy, cl_hl::ClType)]
#[repr(C)]
pub struct OwnPoint {
    x: f32,
    y: f32,
}
