use cl_hl::{Buffer, Queue, Result};

fn half(queue: &Queue, x: &mut Buffer<f32>) -> Result<()> {
    let (mut left, _right) = x.split_at_mut(1)?;
    Ok(queue.map(&mut left)?.fill(0.0))
}

fn main() {}
