use super::kernels::{STEP, stepped};
use super::{Verdict, context, numbers, same};
use cl_hl::{AddressingMode, FilterMode, Grain, Queue, Rect, Staging};

pub fn transfers(queue: &Queue) -> Verdict {
    round_trips(queue, Staging::Never)
}

pub fn staged_transfers(queue: &Queue) -> Verdict {
    round_trips(queue, Staging::Always)
}

fn round_trips(queue: &Queue, staging: Staging) -> Verdict {
    let ctx = context(queue.device()).staging(staging).build()?;
    let queue = ctx.queue()?;
    for len in [9, 4099, 1_300_003] {
        let (mut expected, middle) = (numbers(len), 3..len - 2);
        let mut x = queue.upload(&expected)?;
        same("an upload", &queue.download(&x)?, &expected)?;
        expected[middle.clone()].reverse();
        queue.write(&mut x.slice_mut(middle.clone())?, &expected[middle])?;
        let mut part = vec![0; len - 1];
        queue.read(&x.slice(1..)?, &mut part)?;
        same("a read after a write", &part, &expected[1..])?;
    }
    Ok(())
}

pub fn fills(queue: &Queue) -> Verdict {
    // New memory may be what this buffer leaves behind.
    drop(queue.upload(&numbers(5000))?);
    let (mut x, mut expected) = (queue.zeros::<u32>(5000)?, vec![0; 5000]);
    same("a buffer of zeros", &queue.download(&x)?, &expected)?;
    queue.fill(&mut x.slice_mut(7..4001)?, 0x0102_0304)?;
    expected[7..4001].fill(0x0102_0304);
    same("a fill", &queue.download(&x)?, &expected)?;
    // Drivers take no pattern of this size.
    let mut triples = queue.zeros::<[u8; 3]>(1001)?;
    queue.fill(&mut triples, [1, 2, 3])?;
    same("a fill of triples", &queue.download(&triples)?, &[[1, 2, 3]; 1001])
}

pub fn copies(queue: &Queue) -> Verdict {
    let (source, mut expected) = (numbers(5000), vec![1; 5000]);
    let (x, mut y) = (queue.upload(&source)?, queue.upload(&expected)?);
    queue.copy(&mut y.slice_mut(11..4011)?, &x.slice(500..4500)?)?;
    expected[11..4011].copy_from_slice(&source[500..4500]);
    same("a copy", &queue.download(&y)?, &expected)
}

pub fn rectangles(queue: &Queue) -> Verdict {
    let (tile, mut expected) = (numbers(5 * 4), vec![0; 13 * 9]);
    let (mut grid, mut copy) = (queue.upload(&expected)?, queue.upload(&[0; 5 * 4])?);
    let place = || Rect::new([13, 9], [2..7, 3..7]);
    queue.write_rect(&mut grid, place(), &tile, [5, 4])?;
    for (at, &value) in tile.iter().enumerate() {
        expected[(3 + at / 5) * 13 + 2 + at % 5] = value;
    }
    same("a written rectangle", &queue.download(&grid)?, &expected)?;
    queue.copy_rect(&mut copy, [5, 4], &grid, place())?;
    same("a copied rectangle", &queue.download(&copy)?, &tile)?;
    let mut back = [0; 5 * 4];
    queue.read_rect(&grid, place(), &mut back, [5, 4])?;
    same("a read rectangle", &back, &tile)
}

pub fn maps(queue: &Queue) -> Verdict {
    let mut expected = numbers(5000);
    let mut x = queue.upload(&expected)?;
    let mut mapped = queue.map(&mut x)?;
    same("a mapping", &mapped, &expected)?;
    mapped.reverse();
    drop(mapped);
    expected.reverse();
    same("a buffer after its mapping", &queue.download(&x)?, &expected)
}

pub fn images(queue: &Queue) -> Verdict {
    const SOURCE: &str = "
        kernel void shift(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
            int2 at = (int2)(get_global_id(0), get_global_id(1));
            write_imageui(out, at, read_imageui(in, sampler, at + (int2)(1, 0)).wzyx);
        }";
    let (ctx, [width, height]) = (queue.context(), [19, 7]);
    let mut pixels: Vec<_> = numbers(width * height).into_iter().map(u32::to_le_bytes).collect();
    let mut image = queue.image().upload([width, height], &pixels)?;
    queue.fill_image(image.region_mut([0..width, 2..3])?, [1, 2, 3, 4])?;
    pixels[2 * width..3 * width].fill([1, 2, 3, 4]);
    same("a filled image", &queue.download_image(&image)?, &pixels)?;

    let mut out = queue.image().zeros::<[u8; 4], 2>([width, height])?;
    let sampler = ctx.sampler(AddressingMode::CLAMP_TO_EDGE, FilterMode::NEAREST)?;
    let shift = ctx.build(SOURCE)?.kernel("shift")?;
    // SAFETY: each work item writes its own pixel and reads through a clamp, all as unsigned integers.
    unsafe { queue.launch(&shift, image.size(), (&image, &sampler, &mut out)) }?;
    let shifted = |at: usize| {
        let [r, g, b, a] = pixels[at + usize::from(at % width < width - 1)];
        [a, b, g, r]
    };
    same(
        "a kernel's image",
        &queue.download_image(&out)?,
        &Vec::from_iter((0..pixels.len()).map(shifted)),
    )
}

pub fn shared(queue: &Queue, grain: Grain) -> Verdict {
    let (mut values, step) = (numbers(256), queue.context().build(STEP)?.kernel("advance")?);
    let mut x = queue.upload_svm(grain, &values)?;
    queue.map_svm(&mut x)?.reverse();
    values.reverse();
    queue.fill_svm(x.slice_mut(10..20)?, 9)?;
    values[10..20].fill(9);
    // SAFETY: each work item touches its own element.
    unsafe { queue.launch(&step, values.len(), (&mut x, 5u32)) }?;
    same("shared memory after a kernel", &queue.download_svm(&x)?, &stepped(&values, 5))
}
