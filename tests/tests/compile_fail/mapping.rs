use cl_hl::{Buffer, Kernel, Queue, Result};

fn kept_past_the_unmap(queue: &Queue, x: &mut Buffer<f32>) -> Result<f32> {
    let guard = queue.map(x)?;
    let slice = &guard[..];
    drop(guard);
    Ok(slice[0])
}

fn kept_across_a_launch(queue: &Queue, kernel: &Kernel, x: &mut Buffer<f32>) -> Result<f32> {
    let guard = queue.map_read(x, ..)?;
    unsafe { queue.launch(kernel, 1, x.aliased()) }?;
    Ok(guard[0])
}

fn main() {}
