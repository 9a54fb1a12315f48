//! Two queues: one uploads an image and blurs it through a sampler, the other counts its shades in
//! local memory and downloads the result. No events are needed to order them.

use cl_hl::{AddressingMode, Context, FilterMode, Grid, Local, Result};

const SOURCE: &str = "
    kernel void blur(read_only image2d_t from, sampler_t sampler, write_only image2d_t to) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        float4 sum = 0;
        for (int y = -1; y <= 1; y++)
            for (int x = -1; x <= 1; x++)
                sum += read_imagef(from, sampler, at + (int2)(x, y));
        write_imagef(to, at, sum / 9);
    }

    kernel void histogram(read_only image2d_t image, global uint *bins, local uint *own) {
        size_t first = get_local_id(1) * get_local_size(0) + get_local_id(0);
        size_t step = get_local_size(0) * get_local_size(1);
        for (size_t bin = first; bin < 256; bin += step) own[bin] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        float red = read_imagef(image, (int2)(get_global_id(0), get_global_id(1))).x;
        atomic_inc(own + convert_uchar_sat_rte(red * 255));
        barrier(CLK_LOCAL_MEM_FENCE);
        for (size_t bin = first; bin < 256; bin += step) atomic_add(bins + bin, own[bin]);
    }";

fn main() -> Result<()> {
    let ctx = Context::new()?;
    let (first, second) = (ctx.queue()?, ctx.queue()?);
    let program = ctx.build(SOURCE)?;
    let (blur, histogram) = (program.kernel("blur")?, program.kernel("histogram")?);
    let sampler = ctx.sampler(AddressingMode::CLAMP_TO_EDGE, FilterMode::NEAREST)?;

    // The left half is black and the right half white.
    let size = [64, 48];
    let pixels = [[[0u8; 4]; 32], [[255; 4]; 32]].concat().repeat(48);
    let sharp = first.image().normalized().upload(size, &pixels)?;
    let mut soft = first.image().normalized().zeros::<[u8; 4], 2>(size)?;
    let mut bins = second.zeros::<u32>(256)?;
    let (groups, own) = (Grid::new(size).local([8, 8]), Local::<u32>::new(256));
    // SAFETY: each work item has one pixel, and both arrays have a bin for each shade.
    unsafe {
        first.launch(&blur, size, (&sharp, &sampler, &mut soft))?;
        second.launch(&histogram, groups, (&soft, &mut bins, own))?;
    }

    let (bins, soft) = (second.download(&bins)?, second.download_image(&soft)?);
    assert_eq!(soft[30..34], [[0; 4], [85; 4], [170; 4], [255; 4]]);
    assert_eq!([bins[0], bins[85], bins[170], bins[255]], [31 * 48, 48, 48, 31 * 48]);
    println!("blurred {} pixels on {}", soft.len(), ctx.device());
    Ok(())
}
