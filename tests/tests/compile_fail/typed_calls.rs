use cl_hl::{Buffer, Queue};

#[path = "../suite/typed/generated/calls.rs"]
mod gpu;

fn calls(queue: &Queue<'_>, x: &Buffer<'_, f32>, y: &mut Buffer<'_, f32>, z: &Buffer<'_, i32>) {
    unsafe {
        _ = gpu::axpy(queue, 1, 2.0, z, &mut *y);
        _ = gpu::axpy(queue, 1, 2.0, x, x);
        _ = gpu::axpy(x, 1, 2.0, x, &mut *y);
    }
}

fn main() {}
