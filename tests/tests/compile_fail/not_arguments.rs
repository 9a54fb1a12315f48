use cl_hl::{Buffer, Kernel, Queue, Result};

fn launch(queue: &Queue, kernel: &Kernel, x: &mut Buffer<f32>, host: Vec<f32>) -> Result<()> {
    unsafe { queue.launch(kernel, (4u32, 4u32), &mut *x) }?;
    unsafe { queue.launch(kernel, 4, &host) }?;
    unsafe { queue.launch(kernel, 4, (x, &host)) }
}

fn lend(queue: &Queue, host: &[f32]) {
    let _ = queue.upload_async::<f32>(host);
}

fn main() {}
