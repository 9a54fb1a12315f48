//! Blurs a point of light, through the functions that build.rs generates from `kernels/`.

use cl_hl::{Context, Result};

mod gpu {
    cl_hl::include_kernels!("blur");
}

fn main() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let (w, h, width) = (16usize, 4, 16u32);
    let mut pixels = vec![0.0f32; w * h];
    pixels[w + 5] = 8.0;
    let (input, mut output) = (queue.upload(&pixels)?, queue.zeros(w * h)?);

    let weights = gpu::Weights { centre: 0.5, edge: 0.125 };
    // SAFETY: there is a work item for each pixel of both pictures.
    unsafe { gpu::blur(&queue, [w, h], &input, &mut output, weights, width) }?;
    assert_eq!(queue.download(&output)?[w + 4..w + 7], [1.0, 4.0, 1.0]);

    // Arguments can be given by name.
    let mut rows = queue.zeros(h)?;
    // SAFETY: each work item reads its own 16 pixels, and writes its own sum.
    unsafe { gpu::SumTilesArgs { picture: &output, sums: &mut rows }.launch(&queue, h) }?;
    assert_eq!(queue.download(&rows)?, [1.0, 6.0, 1.0, 0.0]);

    // A variant has other defines.
    let (whole, mut total) =
        (gpu::KERNELS.variant(&ctx, |it| it.define("TILE", w * h))?, queue.zeros(1)?);
    // SAFETY: one work item reads all pixels, and writes the one sum.
    unsafe { gpu::sum_tiles(whole.on(&queue), 1, &output, &mut total) }?;
    assert_eq!(queue.download(&total)?, [8.0]);

    println!("blurred on {}", ctx.device());
    Ok(())
}

#[test]
fn it_runs() -> Result<()> {
    main()
}
