use cl_hl::{
    Access, ChannelOrder, ChannelType, Context, ErrorKind, Feature, HostAccess, Image,
    ImageBuilder, ImageFormat, ImageKind, Pixel, Queue, Result, f16,
};
use cl_tests::refused;
use std::fmt::Debug;
use std::ops::Range;

use super::{indices, offers, ramp};

/// Every command on a part of an image, against a copy on the host, alternating between two queues.
fn exercise<const N: usize>(
    kind: ImageKind,
    size: [usize; N],
    part: [Range<usize>; N],
) -> Result<()> {
    let ctx = Context::new()?;
    let (queue, other) = (ctx.queue()?, ctx.queue()?);
    let is_array = matches!(kind, ImageKind::D1Array | ImageKind::D2Array);
    let builder = if is_array { queue.image().array() } else { queue.image() };
    let (places, mut model) = (indices(size, &part), ramp(size.iter().product()));
    let pick = |model: &[[u8; 4]]| places.iter().map(|&i| model[i]).collect::<Vec<_>>();
    let mut under = queue.upload(&model)?;
    let mut image = match kind {
        ImageKind::D1Buffer => builder.over(&mut under, size)?,
        _ => builder.upload(size, &model)?,
    };
    assert_eq!((image.kind(), image.size()), (kind, size));
    assert_eq!(other.download_image(image.region(part.clone())?)?, pick(&model), "read");

    let mut buffer = queue.zeros(places.len() + 1)?;
    other.copy_image_to_buffer(&mut buffer.slice_mut(1..)?, image.region(part.clone())?)?;
    assert_eq!(queue.download(&buffer)?[1..], pick(&model), "copy to a buffer");

    let mut expect = |image: &Image<[u8; 4], N>, pixels: &[[u8; 4]], what| {
        places.iter().zip(pixels).for_each(|(&i, &pixel)| model[i] = pixel);
        assert_eq!(other.download_image(image).unwrap(), model, "{what}");
    };
    let marked =
        |mark| ramp(places.len()).iter().map(|p| [p[0], p[1], mark, 1]).collect::<Vec<_>>();
    queue.fill_image(image.region_mut(part.clone())?, [1, 2, 3, 4])?;
    expect(&image, &vec![[1, 2, 3, 4]; places.len()], "fill");
    queue.write_image(image.region_mut(part.clone())?, &marked(1))?;
    expect(&image, &marked(1), "write");
    assert_eq!(queue.download_image(&image.region_mut(part.clone())?)?, marked(1));
    queue.write(&mut buffer.slice_mut(1..)?, &marked(2))?;
    queue.copy_buffer_to_image(image.region_mut(part.clone())?, &buffer.slice(1..)?)?;
    expect(&image, &marked(2), "copy from a buffer");
    let patch = builder.upload(part.clone().map(|range| range.len()), &marked(3))?;
    queue.copy_image(image.region_mut(part.clone())?, &patch)?;
    expect(&image, &marked(3), "copy");

    let mut mapped = queue.map_image(image.region_mut(part.clone())?)?;
    assert_eq!(mapped.rows().collect::<Vec<_>>().concat(), marked(3), "map");
    mapped.rows_mut().flatten().for_each(|pixel| pixel[2] = 4);
    drop(mapped);
    expect(&image, &marked(4), "unmap");

    other.migrate(&image)?;
    expect(&image, &[], "migrate");

    // SAFETY: the image is idle, and only one of the two is used from here on.
    let adopted = unsafe { Image::<[u8; 4], N>::from_core(&ctx, image.as_core().clone()) };
    if kind == ImageKind::D1Buffer {
        refused(adopted, ErrorKind::Argument, &["`over`"]);
        return Ok(());
    }
    let adopted = adopted?;
    assert_eq!((adopted.kind(), adopted.size()), (kind, size));
    expect(&adopted, &[], "adopt");
    Ok(())
}

#[test]
fn every_command_works_on_a_line() -> Result<()> {
    exercise(ImageKind::D1, [7], [Range { start: 2, end: 5 }])
}

#[test]
fn every_command_works_on_a_line_over_a_buffer() -> Result<()> {
    exercise(ImageKind::D1Buffer, [7], [Range { start: 2, end: 5 }])
}

#[test]
fn every_command_works_on_an_array_of_lines() -> Result<()> {
    exercise(ImageKind::D1Array, [7, 5], [2..5, 1..3])
}

#[test]
fn every_command_works_on_a_plane() -> Result<()> {
    exercise(ImageKind::D2, [7, 5], [2..5, 1..3])
}

#[test]
fn every_command_works_on_an_array_of_planes() -> Result<()> {
    exercise(ImageKind::D2Array, [7, 5, 4], [2..5, 1..3, 1..3])
}

#[test]
fn every_command_works_on_a_volume() -> Result<()> {
    exercise(ImageKind::D3, [7, 5, 4], [2..5, 1..3, 1..3])
}

#[test]
fn a_plane_is_copied_into_a_layer() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let mut layers = queue.image().array().zeros([3, 2, 3])?;
    queue.copy_image(
        layers.region_mut([0..3, 0..2, 1..2])?,
        &queue.image().upload([3, 2], &ramp(6))?,
    )?;
    assert_eq!(
        queue.download_image(&layers)?,
        [vec![[0; 4]; 6], ramp(6), vec![[0; 4]; 6]].concat()
    );
    Ok(())
}

#[test]
fn a_fill_stores_exactly_the_pixel_in_every_listed_format() -> Result<()> {
    fn check<P: Pixel + PartialEq + Debug>(
        queue: &Queue,
        builder: ImageBuilder,
        pixel: P,
    ) -> usize {
        let mut image = match builder.zeros::<P, 2>([3, 2]) {
            Err(error) if error.kind() == ErrorKind::Argument => return 0,
            image => image.unwrap(),
        };
        let zero = P::zeroed();
        queue.fill_image(image.region_mut([1..3, 1..2]).unwrap(), pixel).unwrap();
        let expected = [zero, zero, zero, zero, pixel, pixel];
        assert_eq!(queue.download_image(&image).unwrap(), expected, "{image:?}");
        1
    }
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let mut filled = 0;
    for format in ctx.image_formats(ImageKind::D2, Access::ReadOnly)? {
        let builder = queue.image().kernel_access(Access::ReadOnly).format(format);
        macro_rules! with_channels {
            ($($four:expr),*) => {$(
                filled += check(&queue, builder, $four[0]);
                filled += check(&queue, builder, [$four[0], $four[1]]);
                filled += check(&queue, builder, $four);
            )*};
        }
        with_channels!(
            [200u8, 1, 2, 255],
            [-128i8, 1, -2, 127],
            [60_000u16, 1, 2, 3],
            [-32_768i16, 1, -2, 3]
        );
        with_channels!([u32::MAX, 1, 2, 3], [i32::MIN, 1, -2, 3], [0.1f32, -2.0, 3e9, 4.0]);
        with_channels!([0.1, -2.0, 3.0, 4.0].map(f16::from_f32));
    }
    // The specification asks for this many.
    assert!(filled >= 11, "{filled}");
    Ok(())
}

#[test]
fn a_fresh_image_is_zero_also_when_memory_is_reused() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    for _ in 0..4 {
        let mut image = queue.image().normalized().zeros::<[u8; 4], 2>([33, 9])?;
        assert_eq!(queue.download_image(&image)?, [[0; 4]; 297]);
        queue.write_image(&mut image, &ramp(297))?;
    }
    Ok(())
}

#[test]
fn a_mapped_patch_is_indexed_from_its_corner_and_may_be_leaked() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, other) = (ctx.queue()?, ctx.queue()?);
    let mut model = ramp(35);
    let mut image = queue.image().upload([7, 5], &model)?;
    let mut mapped = queue.map_image(image.region_mut([2..5, 1..3])?)?;
    assert_eq!(mapped.rows().collect::<Vec<_>>(), [&model[9..12], &model[16..19]]);
    assert_eq!(
        [mapped.get([2, 1]), mapped.get([3, 0]), mapped.get([0, 2])],
        [Some(&model[18]), None, None]
    );
    *mapped.get_mut([1, 1]).unwrap() = [9; 4];
    std::mem::forget(mapped);
    model[17] = [9; 4];
    assert_eq!(other.download_image(&image)?, model);
    std::mem::forget(queue.map_image(&mut image)?);
    Ok(())
}

#[test]
fn an_image_over_a_buffer_shares_its_pixels_and_its_order() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, other) = (ctx.queue()?, ctx.queue()?);
    let mut buffer = queue.upload(&ramp(6))?;
    let mut image = queue.image().over(&mut buffer, [6])?;
    assert_eq!(image.kind(), ImageKind::D1Buffer);
    assert_eq!(other.download_image(&image)?, ramp(6));
    other.fill_image(image.region_mut([Range { start: 4, end: 6 }])?, [1; 4])?;
    assert_eq!(queue.download(&buffer)?[3..], [ramp(4)[3], [1; 4], [1; 4]]);

    // The buffer's next use ends a mapping that was leaked through the image.
    let mut image = queue.image().over(&mut buffer, [6])?;
    let mut mapped = other.map_image(&mut image)?;
    *mapped.get_mut([0]).unwrap() = [2; 4];
    std::mem::forget(mapped);
    drop(image);
    assert_eq!(queue.download(&buffer)?[0], [2; 4]);

    refused(queue.image().over(&mut buffer, [7]), ErrorKind::Range, &["[7]", "6 elements"]);
    let mut hidden = queue.buffer().host_access(HostAccess::None).upload(&ramp(6))?;
    let image = queue.image().over(&mut hidden, [6])?;
    refused(queue.download_image(&image), ErrorKind::Argument, &["HostAccess::None"]);
    assert_eq!(queue.download_image(&queue.image().over(&mut buffer, [0])?)?.len(), 0);
    Ok(())
}

#[test]
fn a_plane_over_a_buffer_shows_the_start_of_each_row() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let mut tiny = queue.upload(&ramp(6))?;
    if !offers(&ctx, Feature::Image2dFromBuffer, || queue.image().over(&mut tiny, [3, 2])) {
        return Ok(());
    }
    let pitch = (ctx.device().image_pitch_alignment()? as usize).max(4);
    let (mut buffer, model) = (queue.upload(&ramp(2 * pitch))?, ramp(2 * pitch));
    let mut image = queue.image().over(&mut buffer, [3, 2])?;
    assert_eq!(queue.download_image(&image)?, [&model[..3], &model[pitch..pitch + 3]].concat());
    queue.write_image(image.region_mut([2..3, 1..2])?, &[[1; 4]])?;
    assert_eq!(queue.download(&buffer)?[pitch + 2..pitch + 4], [[1; 4], model[pitch + 3]]);
    refused(queue.image().over(&mut tiny, [4, 2]), ErrorKind::Range, &["2 rows of at least"]);
    assert_eq!(queue.image().over(&mut tiny, [3, 0])?.size(), [3, 0]);
    Ok(())
}

#[test]
fn a_short_slice_or_a_region_outside_is_refused() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let (mut image, mut short) = (queue.image().upload([7, 5], &ramp(35))?, [[0; 4]; 34]);
    let facts = ["[7, 5]", "35 pixels", "has 34"];
    refused(queue.read_image(&image, &mut short), ErrorKind::Range, &facts);
    refused(queue.write_image(&mut image, &short), ErrorKind::Range, &facts);
    refused(queue.image().upload([7, 5], &short), ErrorKind::Range, &facts);
    refused(queue.image().upload([7, 5], &[0u8; 140]), ErrorKind::Range, &["140", "`[u8; 4]`"]);
    let mut buffer = queue.upload(&short)?;
    refused(queue.copy_image_to_buffer(&mut buffer, &image), ErrorKind::Range, &facts);
    refused(queue.copy_buffer_to_image(&mut image, &buffer), ErrorKind::Range, &facts);
    refused(image.region([0..7, 4..6]), ErrorKind::Range, &["4..6", "[7, 5]"]);

    let turned = queue.image().upload([5, 7], &ramp(35))?;
    refused(queue.copy_image(&mut image, &turned), ErrorKind::Range, &["[7, 5]", "[5, 7]"]);
    let scaled = queue.image().normalized().zeros([7, 5])?;
    refused(
        queue.copy_image(&mut image, &scaled),
        ErrorKind::Argument,
        &["UNORM_INT8", "UNSIGNED_INT8"],
    );
    assert_eq!((queue.download_image(&image)?, short), (ramp(35), [[0; 4]; 34]));

    let foreign = Context::new()?;
    let theirs = foreign.queue()?;
    let results = [
        theirs.download_image(&image).map(drop),
        theirs.write_image(&mut image, &ramp(35)),
        theirs.fill_image(&mut image, [0; 4]),
        theirs.map_image(&mut image).map(drop),
        theirs.copy_image(&mut theirs.image().zeros([7, 5])?, &image),
        theirs.copy_image_to_buffer(&mut theirs.zeros(35)?, &image),
        theirs.copy_buffer_to_image(&mut image, &theirs.zeros(35)?),
        theirs.image().over(&mut buffer, [34]).map(drop),
        // SAFETY: it is refused.
        unsafe { Image::<[u8; 4]>::from_core(&foreign, image.as_core().clone()) }.map(drop),
    ];
    results.into_iter().for_each(|result| _ = refused(result, ErrorKind::ForeignContext, &[]));
    Ok(())
}

#[test]
fn an_impossible_image_is_refused_with_the_limit() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, device) = (ctx.queue()?, ctx.device());
    let too_large = |result: Result<()>, axis: &str, limit: usize| {
        refused(result, ErrorKind::OutOfMemory, &[&format!("{axis} is at most {limit}")]);
    };
    let (image, height) = (queue.image(), device.image2d_max_height()?);
    too_large(image.zeros::<[u8; 4], 2>([1, height + 1]).map(drop), "height", height);
    let huge = [usize::MAX; 3];
    too_large(image.zeros::<[u8; 4], 3>(huge).map(drop), "width", device.image3d_max_width()?);
    let layers = device.image_max_array_size()?;
    too_large(image.array().zeros::<[u8; 4], 2>([1, layers + 1]).map(drop), "layers", layers);
    let largest =
        [device.image3d_max_width()?, device.image3d_max_height()?, device.image3d_max_depth()?];
    let bytes = device.max_mem_alloc_size()?.to_string();
    refused(image.zeros::<[f32; 4], 3>(largest), ErrorKind::OutOfMemory, &[&bytes]);
    refused(image.upload(huge, &ramp(1)), ErrorKind::Range, &["too many"]);

    refused(image.normalized().zeros::<f32, 1>([1]), ErrorKind::Argument, &["f32", "normalized"]);
    refused(image.array().zeros::<[u8; 4], 1>([1]), ErrorKind::Argument, &["layers"]);
    let format = |order, channel_type| image.format(ImageFormat { order, channel_type });
    let floats = format(ChannelOrder::RGBA, ChannelType::FLOAT);
    refused(floats.zeros::<[u8; 4], 1>([1]), ErrorKind::Argument, &["Float4", "[u8; 4]"]);
    let unheard_of = format(ChannelOrder::SRGBA, ChannelType::FLOAT);
    refused(
        unheard_of.zeros::<[f32; 4], 1>([1]),
        ErrorKind::Unsupported,
        &["sRGBA", &device.to_string()],
    );

    let plane = image.zeros::<[u8; 4], 2>([1, 1])?;
    // SAFETY: both are refused.
    unsafe {
        refused(
            Image::<[u8; 4], 3>::from_core(&ctx, plane.as_core().clone()),
            ErrorKind::Argument,
            &["3 axes"],
        );
        refused(
            Image::<u8>::from_core(&ctx, plane.as_core().clone()),
            ErrorKind::Argument,
            &["Uchar4"],
        );
    }
    Ok(())
}

#[test]
fn empty_images_and_regions_work() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let mut empty = queue.image().upload::<[u8; 4], 2>([0, 2], &[])?;
    let (mut image, mut buffer) = (queue.image().upload([3, 2], &ramp(6))?, queue.zeros(0)?);
    let mut nothing = image.region_mut([3..3, 0..2])?;
    queue.fill_image(&mut nothing, [1; 4])?;
    queue.write_image(&mut nothing, &[])?;
    queue.copy_image(&mut nothing, &empty)?;
    queue.copy_buffer_to_image(&mut nothing, &buffer)?;
    queue.copy_image_to_buffer(&mut buffer, &empty)?;
    assert_eq!(queue.map_image(nothing)?.rows().len(), 0);
    assert_eq!(queue.map_image(&mut empty)?.get([0, 0]), None);
    assert_eq!((empty.size(), queue.download_image(&empty)?.len()), ([0, 2], 0));
    assert_eq!(queue.download_image(&image)?, ramp(6));
    Ok(())
}

#[test]
fn foreign_commands_on_an_image_keep_their_place() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, other, gate) = (ctx.queue()?, ctx.queue()?, ctx.user_event()?);
    let mut image = queue.image().zeros([2, 1])?;
    other.wait_for(gate.event())?;
    other.fill_image(&mut image, [1u8; 4])?;
    // SAFETY: the command writes the image's first pixel.
    unsafe {
        queue.run_foreign([&mut image], [], |queue, [image], []| {
            queue.enqueue_fill_image((image, [0; 3]), [2; 4], [1; 3], cl_core::Events::none())
        })
    }??;
    gate.complete()?;
    assert_eq!(other.download_image(&image)?, [[2; 4], [1; 4]]);
    Ok(())
}
