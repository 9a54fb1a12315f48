use cl_hl::{Buffer, Kernel, Queue, Result};

fn buffer(queue: &Queue, kernel: &Kernel, x: Buffer<f32>) -> Result<()> {
    let args = (&x,);
    drop(x);
    unsafe { queue.launch(kernel, 1, args) }
}

fn view(queue: &Queue, x: Buffer<f32>) -> Result<Vec<f32>> {
    let view = x.slice(1..)?;
    drop(x);
    queue.download(&view)
}

fn main() {}
