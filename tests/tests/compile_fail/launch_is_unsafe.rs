use cl_hl::{Kernel, Queue, Result};

fn launch(queue: &Queue, kernel: &Kernel) -> Result<()> {
    let mut x = queue.uninit::<f32>(1)?;
    queue.launch(kernel, 1, &mut x)
}

fn main() {}
