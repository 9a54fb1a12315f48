use cl_hl::{
    Access, AddressingMode, ChannelOrder, ChannelType, Context, ErrorKind, FilterMode, Float2,
    ImageFormat, ImageKind, Null, Result, Sampler,
};
use cl_tests::{Driver, refused};

use super::ramp;

/// One source for all, so that drivers with a cache compile it once.
pub(super) const SOURCE: &str = "
    kernel void turn(read_only image2d_t from, write_only image2d_t to) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imageui(to, at.yx, read_imageui(from, at));
    }
    kernel void sample(read_only image2d_t image, sampler_t how, float2 at, global float *red) {
        *red = read_imagef(image, how, at).x;
    }
    kernel void kinds(read_only image1d_t line, read_only image1d_array_t lines,
                      read_only image2d_array_t planes, read_only image3d_t volume, global uint *out) {
        out[0] = read_imageui(line, 2).x;
        out[1] = read_imageui(lines, (int2)(2, 1)).x;
        out[2] = read_imageui(planes, (int4)(2, 1, 1, 0)).x;
        out[3] = read_imageui(volume, (int4)(1, 0, 1, 0)).x;
    }
    kernel void stamp(write_only image1d_buffer_t texels, global const uint *value) {
        write_imageui(texels, 2, (uint4)(*value));
    }
    kernel void texel(read_only image1d_buffer_t texels, global uint *out) {
        *out = read_imageui(texels, 4).x;
    }
    kernel void mark(write_only image1d_buffer_t texels) { write_imageui(texels, 1, (uint4)(9)); }
    kernel void optional(global const int *from, global int *to) { *to = from ? *from : -1; }";

#[test]
fn kernels_read_and_write_images_in_order_across_queues() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, other) = (ctx.queue()?, ctx.queue()?);
    let turn = ctx.build(SOURCE)?.kernel("turn")?;
    let mut from = queue.image().kernel_access(Access::ReadOnly).zeros([3, 2])?;
    let mut to = queue.image().kernel_access(Access::WriteOnly).zeros::<[u8; 4], 2>([2, 3])?;
    let (pixels, gate) = (queue.upload(&ramp(6))?, ctx.user_event()?);
    queue.wait_for(gate.event())?;
    queue.copy_buffer_to_image(&mut from, &pixels)?;
    // SAFETY: each work item moves its own pixel.
    unsafe { other.launch(&turn, [3, 2], (&from, &mut to)) }?;
    queue.fill_image(&mut from, [0; 4])?;
    drop(from);
    gate.complete()?;
    assert_eq!(queue.download_image(&to)?, [0, 3, 1, 4, 2, 5].map(|i| ramp(6)[i]));
    Ok(())
}

#[test]
fn kernels_read_every_kind_of_image() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, program) = (ctx.queue()?, ctx.build(SOURCE)?);
    let (plain, array, mut out) = (queue.image(), queue.image().array(), queue.zeros::<u32>(4)?);
    let (line, lines) = (plain.upload([3], &ramp(3))?, array.upload([3, 2], &ramp(6))?);
    let (planes, volume) =
        (array.upload([3, 2, 2], &ramp(12))?, plain.upload([3, 2, 2], &ramp(12))?);
    // SAFETY: one work item reads inside each image, and writes four elements.
    unsafe {
        queue.launch(&program.kernel("kinds")?, 1, (&line, &lines, &planes, &volume, &mut out))
    }?;
    assert_eq!(queue.download(&out)?, [2, 5, 11, 7]);
    Ok(())
}

#[test]
fn kernels_read_and_write_a_buffer_through_an_image() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, program) = (ctx.queue()?, ctx.build(SOURCE)?);
    let (mut buffer, mut out) = (queue.zeros(6)?, queue.zeros::<u32>(1)?);
    let mut image = queue.image().over(&mut buffer, [6])?;
    queue.write_image(&mut image, &ramp(6))?;
    // SAFETY: one work item stays inside the image, and writes one element.
    let lone = unsafe {
        queue.launch(&program.kernel("texel")?, 1, (&image, &mut out))?;
        queue.launch(&program.kernel("stamp")?, 1, (&mut image, &out))?;
        queue.launch(&program.kernel("mark")?, 1, &mut image)
    };
    let second = if Driver::current() == Driver::Pocl3 {
        refused(lone, ErrorKind::Unsupported, &["`mark`", "add a buffer parameter"]);
        ramp(2)[1]
    } else {
        lone.map(|()| [9; 4])?
    };
    drop(image);
    assert_eq!(queue.download(&buffer)?[..3], [ramp(1)[0], second, [4; 4]]);
    assert_eq!(queue.download(&out)?, [4]);
    Ok(())
}

#[test]
fn samplers_filter_and_address_also_when_dropped_early() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, sample) = (ctx.queue()?, ctx.build(SOURCE)?.kernel("sample")?);
    let image = queue.image().upload([2, 1], &[[10.0f32; 4], [20.0; 4]])?;
    let (nearest, linear) = (FilterMode::NEAREST, FilterMode::LINEAR);
    let edge = ctx.sampler(AddressingMode::CLAMP_TO_EDGE, linear)?;
    let cases = [
        (ctx.sampler(AddressingMode::CLAMP_TO_EDGE, nearest)?, 7.0, 20.0),
        (ctx.sampler(AddressingMode::CLAMP, nearest)?, 7.0, 0.0),
        (Sampler::from_core(&ctx, edge.as_core().clone())?, 1.0, 15.0),
        (ctx.normalized_sampler(AddressingMode::REPEAT, nearest)?, 1.25, 10.0),
        (ctx.normalized_sampler(AddressingMode::MIRRORED_REPEAT, nearest)?, 1.25, 20.0),
    ];
    let mut results = Vec::new();
    for (sampler, x, expected) in cases {
        let mut red = queue.zeros::<f32>(1)?;
        // SAFETY: one work item reads through a sampler that stays inside, and writes one element.
        unsafe { queue.launch(&sample, 1, (&image, &sampler, Float2::from([x, 0.5]), &mut red)) }?;
        drop(sampler);
        // It takes the place of one that has been freed too early.
        results.push((red, expected, ctx.sampler(AddressingMode::CLAMP_TO_EDGE, linear)?));
    }
    for (red, expected, _) in results {
        assert_eq!(queue.download(&red)?, [expected]);
    }
    refused(
        ctx.sampler(AddressingMode::REPEAT, nearest),
        ErrorKind::Argument,
        &["normalized_sampler"],
    );
    Ok(())
}

#[test]
fn an_image_of_the_wrong_kind_access_or_class_is_refused() -> Result<()> {
    let (ctx, foreign) = (Context::new()?, Context::new()?);
    let (queue, program) = (ctx.queue()?, ctx.build(SOURCE)?);
    let (turn, sample) = (program.kernel("turn")?, program.kernel("sample")?);
    let with = |access| queue.image().kernel_access(access).zeros::<[u8; 4], 2>([1, 1]);
    let (image, mut to) = (with(Access::ReadWrite)?, with(Access::ReadWrite)?);
    let lines = queue.image().array().zeros::<[u8; 4], 2>([1, 1])?;
    let linear = ctx.sampler(AddressingMode::CLAMP, FilterMode::LINEAR)?;
    let (at, mut red) = (Float2::default(), queue.zeros::<f32>(1)?);
    let theirs = foreign.queue()?.image().zeros::<[u8; 4], 2>([1, 1])?;
    let their_sampler = foreign.sampler(AddressingMode::CLAMP, FilterMode::NEAREST)?;
    let argument = |result, facts: &[&str]| refused(result, ErrorKind::Argument, facts);
    // SAFETY: each launch is refused.
    unsafe {
        argument(
            queue.launch(&turn, 1, (&lines, &mut to)),
            &["`turn`", "argument 0", "got an image1d_array_t", "pass an image2d_t"],
        );
        argument(queue.launch(&turn, 1, (&image, &to)), &["write_only image2d_t to", "&mut image"]);
        argument(queue.launch(&turn, 1, (&image, &mut with(Access::ReadOnly)?)), &["ReadOnly"]);
        argument(queue.launch(&turn, 1, (&with(Access::WriteOnly)?, &mut to)), &["WriteOnly"]);
        argument(
            queue.launch(&turn, 1, (&red, &mut to)),
            &["a buffer of f32", "pass an image2d_t"],
        );
        argument(queue.launch(&turn, 1, (Null, &mut to)), &["a null pointer"]);
        argument(queue.launch(&sample, 1, (&image, 0u64, at, &mut red)), &["pass a sampler"]);
        argument(
            queue.launch(&sample, 1, (&image, &linear, at, &mut to)),
            &["got an image2d_t", "a buffer"],
        );
        argument(
            queue.launch(&sample, 1, (&image, &linear, at, &mut red)),
            &["argument 1", "integer pixels"],
        );
        refused(
            queue.launch(&turn, 1, (&theirs, &mut to)),
            ErrorKind::ForeignContext,
            &["the image"],
        );
        refused(
            queue.launch(&sample, 1, (&image, &their_sampler, at, &mut red)),
            ErrorKind::ForeignContext,
            &["the sampler"],
        );
    }
    refused(
        Sampler::from_core(&ctx, their_sampler.as_core().clone()),
        ErrorKind::ForeignContext,
        &[],
    );
    Ok(())
}

#[test]
fn a_pointer_may_be_null() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, optional) = (ctx.queue()?, ctx.build(SOURCE)?.kernel("optional")?);
    let (from, mut to) = (queue.upload(&[5])?, queue.zeros::<i32>(1)?);
    for (from, expected) in [(None, -1), (Some(&from), 5)] {
        // SAFETY: one work item reads one element if there is one, and writes one.
        unsafe { queue.launch(&optional, 1, (from, Some(&mut to))) }?;
        assert_eq!(queue.download(&to)?, [expected]);
    }
    // SAFETY: as above.
    unsafe { queue.launch(&optional, 1, (Null, &mut to)) }?;
    assert_eq!(queue.download(&to)?, [-1]);
    Ok(())
}

#[test]
fn a_sampler_finds_zero_in_an_empty_image() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, sample) = (ctx.queue()?, ctx.build(SOURCE)?.kernel("sample")?);
    let edge = ctx.sampler(AddressingMode::CLAMP_TO_EDGE, FilterMode::NEAREST)?;
    let mut red = queue.zeros::<f32>(1)?;
    for (pixels, expected) in [(&[[3.0f32; 4]][..], 3.0), (&[], 0.0)] {
        let image = queue.image().upload([pixels.len(), 1], pixels)?;
        // SAFETY: one work item reads through a sampler that stays inside, and writes one element.
        unsafe { queue.launch(&sample, 1, (&image, &edge, Float2::splat(9.0), &mut red)) }?;
        assert_eq!(queue.download(&red)?, [expected]);
    }
    Ok(())
}

#[test]
fn a_read_write_parameter_needs_both_rights() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let source = "kernel void twice(read_write image2d_t image) {
        write_imageui(image, (int2)(0), 2 * read_imageui(image, (int2)(0)));
    }";
    let built = ctx.program().source("twice.cl", source).option("-cl-std=CL3.0").build();
    if !ctx.supports(cl_hl::Feature::ReadWriteImages)? {
        // Either the compiler refuses it, or the launch does.
        let Ok(program) = built else {
            refused(built, ErrorKind::Build, &[]);
            return Ok(());
        };
        let mut image = queue.image().upload([1, 1], &[[0u8; 4]])?;
        // SAFETY: one work item has the one pixel.
        let launched = unsafe { queue.launch(&program.kernel("twice")?, 1, &mut image) };
        refused(launched, ErrorKind::Unsupported, &["read_write"]);
        return Ok(());
    }
    let twice = built?.kernel("twice")?;
    let with = |access| queue.image().kernel_access(access).upload([1, 1], &[[1u8, 2, 3, 4]]);
    let mut image = with(Access::ReadWrite)?;
    // SAFETY: one work item has the one pixel.
    unsafe {
        queue.launch(&twice, 1, &mut image)?;
        refused(queue.launch(&twice, 1, &image), ErrorKind::Argument, &["&mut image"]);
        for access in [Access::ReadOnly, Access::WriteOnly] {
            refused(
                queue.launch(&twice, 1, &mut with(access)?),
                ErrorKind::Argument,
                &[&format!("{access:?}")],
            );
        }
    }
    assert_eq!(queue.download_image(&image)?, [[2, 4, 6, 8]]);
    Ok(())
}

#[test]
fn depth_images_and_colour_images_do_not_fit_each_other() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let format = ImageFormat { order: ChannelOrder::DEPTH, channel_type: ChannelType::FLOAT };
    let depths = queue.image().format(format).upload([1, 1], &[0.25f32]);
    if !ctx.image_formats(ImageKind::D2, Access::ReadWrite)?.contains(&format) {
        refused(depths, ErrorKind::Unsupported, &["DEPTH"]);
        return Ok(());
    }
    let source = "
        kernel void deep(read_only image2d_depth_t image, global float *z) { *z = read_imagef(image, (int2)(0)); }
        kernel void flat(read_only image2d_t image) {}";
    let program = ctx.program().source("depth.cl", source).option("-cl-std=CL2.0").build()?;
    let (deep, flat) = (program.kernel("deep")?, program.kernel("flat")?);
    let (depths, mut z) = (depths?, queue.zeros::<f32>(1)?);
    let colours = queue.image().upload([1, 1], &[[0.5f32; 4]])?;
    // SAFETY: one work item reads the one pixel, and writes one element.
    unsafe {
        queue.launch(&deep, 1, (&depths, &mut z))?;
        refused(
            queue.launch(&deep, 1, (&colours, &mut z)),
            ErrorKind::Argument,
            &["pass an image2d_depth_t"],
        );
        refused(queue.launch(&flat, 1, &depths), ErrorKind::Argument, &["got an image2d_depth_t"]);
    }
    assert_eq!(queue.download(&z)?, [0.25]);
    Ok(())
}

/// A launch on rusticl does not retain an image that it writes. The kernel does, but only until it
/// gets another.
#[test]
fn an_image_may_be_dropped_while_a_launch_that_writes_it_is_pending() {
    let test = || -> Result<()> {
        let ctx = Context::new()?;
        let (queue, turn) = (ctx.queue()?, ctx.build(SOURCE)?.kernel("turn")?);
        let from = queue.image().upload([2, 2], &ramp(4))?;
        for _ in 0..20 {
            let targets = (0..8).map(|_| queue.image().zeros::<[u8; 4], 2>([2, 2]));
            let mut targets = targets.collect::<Result<Vec<_>>>()?;
            // Then nothing but its launch refers to each.
            queue.finish()?;
            let gate = ctx.user_event()?;
            queue.wait_for(gate.event())?;
            for to in &mut targets {
                // SAFETY: each work item touches its own pixel of two images of that size.
                unsafe { queue.launch(&turn, [2, 2], (&from, to)) }?;
            }
            let last = targets.pop().unwrap();
            drop(targets);
            gate.complete()?;
            assert_eq!(queue.download_image(&last)?, [0, 2, 1, 3].map(|index| ramp(4)[index]));
        }
        Ok(())
    };
    cl_tests::Child::new().poisoned().run(|| test().unwrap());
}
