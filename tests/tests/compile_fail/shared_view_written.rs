use cl_hl::{Buffer, Queue, Result};

fn fill(queue: &Queue, x: &Buffer<f32>) -> Result<()> {
    queue.fill(&mut x.slice(..)?, 1.0)
}

fn main() {}
