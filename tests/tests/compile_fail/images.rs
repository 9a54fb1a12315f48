use cl_hl::{Buffer, Image, Kernel, Queue, Result};

fn row_kept_past_the_unmap(queue: &Queue, image: &mut Image<f32>) -> Result<f32> {
    let guard = queue.map_image(image)?;
    let row = guard.rows().next().unwrap();
    drop(guard);
    Ok(row[0])
}

fn mapped_across_a_launch(queue: &Queue, kernel: &Kernel, image: &mut Image<f32>) -> Result<usize> {
    let guard = queue.map_image(image.region_mut([0..1, 0..1])?)?;
    unsafe { queue.launch(kernel, 1, &*image) }?;
    Ok(guard.rows().len())
}

fn buffer_mapped_under_an_image(queue: &Queue, buffer: &mut Buffer<f32>) -> Result<()> {
    let mut image = queue.image().over(buffer, [4])?;
    let _guard = queue.map(buffer)?;
    queue.fill_image(&mut image, 1.0)
}

fn copied_onto_itself(queue: &Queue, image: &mut Image<f32>) -> Result<()> {
    queue.copy_image(image.region_mut([0..2, 0..2])?, image.region([1..3, 1..3])?)
}

fn main() {}
