//! The calls of cl-core on memory that cl-hl does not make.

use cl_core::{
    Blocking, Cause, ChannelOrder, ChannelType, Events, ImageDesc, ImageFormat, Mem, MemFlags,
    MemType, Pitch, Version, info,
};
use cl_hl::{Context, Image};

use super::ramp;

const FORMAT: ImageFormat =
    ImageFormat { order: ChannelOrder::RGBA, channel_type: ChannelType::UNSIGNED_INT8 };

fn pixels_of<const N: usize>(ctx: &Context, mem: Mem) -> Vec<[u8; 4]> {
    // SAFETY: the image was made from host memory, and nothing else uses it.
    let image = unsafe { Image::<[u8; 4], N>::from_core(ctx, mem) }.unwrap();
    ctx.queue().unwrap().download_image(&image).unwrap()
}

#[test]
#[allow(deprecated)]
fn the_images_of_opencl_1_1_hold_their_pixels() {
    let (ctx, mut pixels) = (Context::new().unwrap(), ramp(12));
    let (core, flags, host) = (ctx.as_core(), MemFlags::COPY_HOST_PTR, pixels.as_mut_ptr().cast());
    // SAFETY: the pixels cover each image, and are copied during the call.
    let (plane, volume) = unsafe {
        (
            core.create_image_2d(flags, FORMAT, [4, 3], 16, host),
            core.create_image_3d(flags, FORMAT, [3, 2, 2], Pitch { row: 12, slice: 24 }, host),
        )
    };
    assert_eq!(pixels_of::<2>(&ctx, plane.unwrap()), pixels);
    assert_eq!(pixels_of::<3>(&ctx, volume.unwrap()), pixels);
}

#[test]
fn memory_with_properties_holds_its_data_or_is_too_new() {
    let (ctx, mut pixels) = (Context::new().unwrap(), ramp(6));
    let (core, flags, host) = (ctx.as_core(), MemFlags::COPY_HOST_PTR, pixels.as_mut_ptr().cast());
    let desc = ImageDesc::new(MemType::IMAGE2D, [3, 2, 0]);
    // SAFETY: the pixels cover each object, and are copied during the call.
    let (buffer, image) = unsafe {
        (
            core.create_buffer_with_properties(&[], flags, 24, host),
            core.create_image_with_properties(&[], flags, FORMAT, desc, host),
        )
    };
    if core.version() < Version::V3_0 {
        return [buffer, image]
            .into_iter()
            .for_each(|made| assert!(matches!(made.unwrap_err().cause(), Cause::TooNew { .. })));
    }
    if cl_sys::api().unwrap().clCreateBufferWithProperties.is_none() {
        return [buffer, image]
            .into_iter()
            .for_each(|made| assert!(matches!(made.unwrap_err().cause(), Cause::Missing)));
    }
    let (buffer, queue, mut back) = (buffer.unwrap(), ctx.queue().unwrap(), [[0u8; 4]; 6]);
    // SAFETY: the read blocks, and fits both sides.
    unsafe {
        queue.as_core().enqueue_read_buffer(
            &buffer,
            Blocking::Yes,
            0,
            &raw mut back[..],
            Events::none(),
        )
    }
    .unwrap();
    assert_eq!((buffer.info(info::mem::SIZE).unwrap(), &back[..]), (24, &pixels[..]));
    assert_eq!(pixels_of::<2>(&ctx, image.unwrap()), pixels);
}

#[test]
fn an_image_is_read_into_rows_with_gaps() {
    let ctx = Context::new().unwrap();
    let (queue, pixels, mut rows) = (ctx.queue().unwrap(), ramp(6), [[0u8; 4]; 8]);
    let image = queue.image().upload([3, 2], &pixels).unwrap();
    let (corner, host) =
        ((image.as_core(), [1, 0, 0]), (rows.as_mut_ptr().cast(), Pitch { row: 16, slice: 0 }));
    // SAFETY: the read blocks, and two rows of four pixels cover the region.
    unsafe {
        queue.as_core().enqueue_read_image(corner, Blocking::Yes, host, [2, 2, 1], Events::none())
    }
    .unwrap();
    assert_eq!(rows, [pixels[1], pixels[2], [0; 4], [0; 4], pixels[4], pixels[5], [0; 4], [0; 4]]);
}

#[test]
fn a_kernel_reaches_plain_host_memory_where_the_device_can() {
    let ctx = Context::new().unwrap();
    let poke = ctx.build("kernel void poke(ulong at) { *(global int *)at = 7; }").unwrap();
    let (poke, queue) = (poke.kernel("poke").unwrap(), ctx.queue().unwrap());
    let svm = ctx.device().svm_capabilities().unwrap_or_default();
    if !svm.contains(cl_core::SvmCapabilities::FINE_GRAIN_SYSTEM) {
        cl_tests::skip("the device has no fine-grained system SVM");
    }
    let mut x = 0i32;
    // SAFETY: only this thread has the kernel, which writes `x` before the wait returns.
    unsafe {
        poke.as_core().set_uses_system_svm(true).unwrap();
        queue.launch(&poke, 1, &raw mut x as u64).unwrap();
    }
    queue.finish().unwrap();
    assert_eq!(x, 7);
}
