use cl_hl::{Image, Queue, Result};

fn three_channels(queue: &Queue) -> Result<()> {
    queue.image().upload([1, 1], &[[0u8; 3]]).map(drop)
}

fn wrong_axes(image: &Image<f32, 3>) -> Result<()> {
    image.region([0..1, 0..1]).map(drop)
}

fn main() {}
