//! What only the fault layer shows.

use cl_hl::{
    Access, AddressingMode, ChannelOrder, ChannelType, Context, ErrorKind, FilterMode, Grain,
    HostAccess, ImageFormat, ImageKind, Rect,
};
use cl_sys::*;
use cl_tests::{Child, Driver, Layer, refused, with_layer};
use parking_lot::Mutex;
use std::sync::Arc;

use super::image_arguments::SOURCE;
use super::ramp;
use super::svm::has_svm;
use crate::scaffold::eventually;

/// Has mapped images report `edit` of the driver's address and row pitch.
fn falsify_maps(layer: &Layer, edit: fn(*mut u8, usize) -> (*mut u8, usize)) {
    let real = Arc::new(Mutex::new(0));
    let seen = Arc::clone(&real);
    layer.on("clEnqueueMapImage", move |call| {
        *seen.lock() = call.forward().address();
        let pitch = call.get::<*mut usize>("image_row_pitch");
        // SAFETY: the library gives room for the pitch, and must not follow a false answer.
        unsafe {
            let address;
            (address, *pitch) = edit(*seen.lock() as *mut u8, *pitch);
            call.reply_with(address)
        }
    });
    layer.on("clEnqueueUnmapMemObject", move |call| {
        // SAFETY: it is the address that the driver mapped.
        unsafe { call.set("mapped_ptr", *real.lock()) };
        call.forward()
    });
}

#[test]
fn mapped_rows_follow_the_drivers_pitch_unless_it_is_impossible() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let pixels: Vec<_> = (0..35).map(|i| [i as f32; 4]).collect();
        let mut image = queue.image().upload([7, 5], &pixels).unwrap();

        // Rows that lie in the layer's own memory, with gaps of one channel.
        falsify_maps(layer, |_, _| {
            (Vec::from_iter((0..26).map(|i| i as f32)).leak().as_mut_ptr().cast(), 52)
        });
        let mapped = queue.map_image(image.region_mut([2..5, 1..3]).unwrap()).unwrap();
        assert_eq!(
            Vec::from_iter(mapped.rows().flatten().map(|p| p[0])),
            [0.0, 4.0, 8.0, 13.0, 17.0, 21.0]
        );
        drop(mapped);

        let lies: [fn(*mut u8, usize) -> _; 5] = [
            |address, _| (address, 0),
            |address, _| (address, 32),
            |address, pitch| (address, pitch + 1),
            |address, _| (address, usize::MAX - 3),
            |address, pitch| (address.wrapping_add(1), pitch),
        ];
        for lie in lies {
            layer.heal();
            falsify_maps(layer, lie);
            let result = queue.map_image(image.region_mut([2..5, 1..3]).unwrap());
            refused(result, ErrorKind::Driver, &["[3, 2]", "read_image"]);
        }
        assert_eq!(layer.calls("clEnqueueUnmapMemObject"), 6);
        assert_eq!(queue.download_image(&image).unwrap(), pixels);
    });
}

#[test]
fn an_unknown_format_is_kept_and_a_wrong_pixel_size_is_refused() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let formats = || ctx.image_formats(ImageKind::D2, Access::ReadWrite).unwrap();
        let mut expected = formats();
        expected[0] =
            ImageFormat { order: ChannelOrder(0x7777), channel_type: ChannelType(0x8888) };
        layer.on("clGetSupportedImageFormats", |call| {
            let (reply, first) = (call.forward(), call.get::<*mut [u32; 2]>("image_formats"));
            // SAFETY: a list that is asked for has room for a format.
            _ = unsafe { first.as_mut() }.map(|first| *first = [0x7777, 0x8888]);
            reply
        });
        assert_eq!(formats(), expected);

        layer.heal();
        layer.answer("clGetImageInfo", CL_IMAGE_ELEMENT_SIZE, 16usize.to_ne_bytes());
        refused(
            queue.image().upload([3, 2], &ramp(6)),
            ErrorKind::Argument,
            &["16 bytes", "has 4"],
        );
        assert_eq!(layer.calls("clEnqueueWriteImage"), 0);
    });
}

#[test]
fn a_device_without_images_says_so() {
    with_layer(|layer| {
        layer.answer("clGetDeviceInfo", CL_DEVICE_IMAGE_SUPPORT, CL_FALSE.to_ne_bytes());
        let ctx = Context::new().unwrap();
        let facts = ["images", &ctx.device().to_string()];
        refused(ctx.queue().unwrap().image().upload([1], &ramp(1)), ErrorKind::Unsupported, &facts);
        refused(
            ctx.sampler(AddressingMode::NONE, FilterMode::NEAREST),
            ErrorKind::Unsupported,
            &facts,
        );
    });
}

#[test]
fn after_a_failed_command_no_read_succeeds_and_nothing_leaks() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        {
            let queue = ctx.queue().unwrap();
            let (mut image, x) =
                (queue.image().upload([3, 2], &ramp(6)).unwrap(), queue.upload(&[1]).unwrap());
            let mut svm = queue.upload_svm(Grain::Coarse, &[1]).ok();
            layer.fail_commands(CL_OUT_OF_RESOURCES);
            let results = [
                queue.map_image(&mut image).map(drop),
                queue.download_image(&image).map(drop),
                queue.download_image(image.region([0..0, 0..0]).unwrap()).map(drop),
                queue.read_rect(&x, Rect::from([1]), &mut [0], [1]),
            ];
            let of_svm = svm.iter_mut().flat_map(|svm| {
                [queue.download_svm(&*svm).map(drop), queue.map_svm(svm).map(drop)]
            });
            for result in results.into_iter().chain(of_svm) {
                refused(result, ErrorKind::ContextLost, &["map_image", "OUT_OF_RESOURCES"]);
            }
        }
        drop(ctx);
        layer.assert_no_leaks();
    });
}

#[test]
fn the_host_touches_coarse_memory_only_between_a_map_and_its_unmap() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        if !has_svm(&queue, Grain::Coarse) {
            return;
        }
        let maps = || (layer.calls("clEnqueueSVMMap"), layer.calls("clEnqueueSVMUnmap"));
        let mut x = queue.upload_svm(Grain::Coarse, &[1, 2]).unwrap();
        assert_eq!((layer.calls("clEnqueueSVMMemcpy"), maps()), (1, (0, 0)));
        let mut guard = queue.map_svm(&mut x).unwrap();
        guard[0] = 5;
        assert_eq!(maps(), (1, 0));
        std::mem::forget(guard);
        assert_eq!((queue.download_svm(&x).unwrap(), maps()), (vec![5, 2], (1, 1)));

        layer.fail_nth("clEnqueueSVMMap", 0, CL_OUT_OF_RESOURCES);
        refused(queue.map_svm(&mut x), ErrorKind::Driver, &["clEnqueueSVMMap"]);
        std::mem::forget(queue.map_svm(&mut x).unwrap());
        drop(x);
        assert_eq!(maps(), (3, 2));
        eventually("the free", || !layer.live().contains_key("svm"));
    });
}

#[test]
fn shared_memory_is_freed_after_both_queues_that_use_it() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let queues = [(); 3].map(|()| ctx.queue().unwrap());
        if !has_svm(&queues[0], Grain::Coarse) {
            return;
        }
        let frees = || layer.calls("clSVMFree") + layer.calls("clEnqueueSVMFree");
        let x = queues[0].upload_svm(Grain::Coarse, &[1, 2, 3]).unwrap();
        let copies = [0, 1].map(|_| queues[2].upload_svm(Grain::Coarse, &[0; 3]).unwrap());
        let held = queues.iter().zip(copies).map(|(queue, mut copy)| {
            let gate = ctx.user_event().unwrap();
            queue.wait_for(gate.event()).unwrap();
            queue.copy_svm(&mut copy, &x).unwrap();
            (gate, copy)
        });
        let held: Vec<_> = held.collect();
        drop(x);
        let mut copies = Vec::new();
        for (queue, (gate, copy)) in queues.iter().zip(held) {
            assert_eq!(frees(), 0);
            gate.complete().unwrap();
            // The free holds back no queue.
            assert_eq!(queue.download_svm(&copy).unwrap(), [1, 2, 3]);
            copies.push(copy);
        }
        eventually("the free", || frees() == 1);
        drop(copies);
        assert_eq!((layer.calls("clSVMFree"), layer.live().get("svm")), (3, None));
    });
}

/// NVIDIA fails or crashes when a free, by a call or by a command, runs beside an allocation.
#[test]
fn on_nvidia_shared_memory_is_allocated_and_freed_in_turns() {
    with_layer(|layer| {
        layer.pose_as_nvidia();
        let ctx = Context::new().unwrap();
        if !has_svm(&ctx.queue().unwrap(), Grain::Coarse) {
            return;
        }
        static TURN: Mutex<()> = Mutex::new(());
        layer.on("clSVM*", |call| {
            let Some(_turn) = TURN.try_lock() else { return call.reply(CL_OUT_OF_RESOURCES) };
            std::thread::sleep(std::time::Duration::from_millis(1));
            call.forward()
        });
        std::thread::scope(|scope| {
            for seed in 0..4 {
                let queue = ctx.queue().unwrap();
                scope.spawn(move || {
                    let mut sum = queue.zeros_svm::<u32>(Grain::Coarse, 1).unwrap();
                    for round in 0..10 {
                        let x = queue.upload_svm(Grain::Coarse, &[seed + round]).unwrap();
                        queue.copy_svm(&mut sum, &x).unwrap();
                    }
                    assert_eq!(queue.download_svm(&sum).unwrap(), [seed + 9]);
                });
            }
        });
        assert_eq!(layer.calls("clEnqueueSVMFree"), 0);
    });
}

#[test]
fn an_array_of_lines_is_copied_where_the_driver_refuses_to() {
    with_layer(|layer| {
        layer.pose_as_nvidia();
        layer.fail("clEnqueueCopyImageToBuffer", CL_INVALID_VALUE);
        layer.fail("clEnqueueCopyBufferToImage", CL_INVALID_VALUE);
        let (ctx, pixels) = (Context::new().unwrap(), ramp(6));
        let (queue, other) = (ctx.queue().unwrap(), ctx.queue().unwrap());
        for access in [HostAccess::ReadWrite, HostAccess::None] {
            let mut lines = queue.image().array().upload([3, 2], &pixels).unwrap();
            let mut buffer = queue.buffer().host_access(access).zeros(3).unwrap();
            let mut view = buffer.slice_mut(1..).unwrap();
            queue.copy_image_to_buffer(&mut view, lines.region([1..3, 1..2]).unwrap()).unwrap();
            other.copy_buffer_to_image(lines.region_mut([0..1, 0..2]).unwrap(), &view).unwrap();
            assert_eq!(
                queue.download_image(&lines).unwrap(),
                [4, 1, 2, 5, 4, 5].map(|i| pixels[i])
            );
        }
    });
}

/// The specification lets a driver take the bytes of a write as soon as it is enqueued.
#[test]
fn a_copy_through_the_host_writes_only_what_it_has_read() {
    with_layer(|layer| {
        layer.pose_as_nvidia();
        let (ctx, pixels) = (Context::new().unwrap(), ramp(6));
        let queue = ctx.queue().unwrap();
        let mut lines = queue.image().array().zeros([3, 2]).unwrap();
        let (from, mut to) = (queue.upload(&pixels).unwrap(), queue.zeros(6).unwrap());
        let slow = if Driver::current() == Driver::Oclgrind { 1 } else { 1 << 24 };
        let mut backlog = queue.zeros::<u8>(slow).unwrap();
        for write in ["clEnqueueWriteImage", "clEnqueueWriteBuffer"] {
            // SAFETY: each write below is of six pixels, and the copy of them is never freed.
            layer.on(write, |call| unsafe {
                let taken = Box::new(call.get::<*const [u8; 24]>("ptr").read());
                call.set("ptr", Box::into_raw(taken));
                call.forward()
            });
        }
        queue.fill(&mut backlog, 1).unwrap();
        queue.copy_buffer_to_image(&mut lines, &from).unwrap();
        queue.fill(&mut backlog, 2).unwrap();
        queue.copy_image_to_buffer(&mut to, &lines).unwrap();
        assert_eq!(queue.download(&to).unwrap(), pixels);

        let gate = ctx.user_event().unwrap();
        queue.wait_for(gate.event()).unwrap();
        let facts = ["through the host", "user event"];
        refused(queue.copy_buffer_to_image(&mut lines, &from), ErrorKind::Unsupported, &facts);
        refused(queue.copy_image_to_buffer(&mut to, &lines), ErrorKind::Unsupported, &facts);
        gate.complete().unwrap();
    });
}

#[test]
fn the_extension_gives_opencl_1_2_an_alignment_for_rows() {
    with_layer(|layer| {
        layer.answer("clGetDeviceInfo", CL_DEVICE_VERSION, *b"OpenCL 1.2\0");
        layer.answer("clGetDeviceInfo", CL_DEVICE_EXTENSIONS, *b"cl_khr_image2d_from_buffer\0");
        layer.answer("clGetDeviceInfo", CL_DEVICE_IMAGE_PITCH_ALIGNMENT, 4u32.to_ne_bytes());
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let mut buffer = queue.upload(&ramp(6)).unwrap();
        refused(queue.image().over(&mut buffer, [3, 2]), ErrorKind::Range, &["a multiple of 4"]);
    });
}

#[test]
fn an_image_over_a_buffer_may_be_dropped_before_its_launch_runs() {
    Child::new().poisoned().run(|| {
        Layer::watch(|layer| {
            let ctx = Context::new().unwrap();
            let (queue, program) = (ctx.queue().unwrap(), ctx.build(SOURCE).unwrap());
            let (mut buffer, mut out) = (queue.upload(&ramp(6)).unwrap(), queue.zeros(1).unwrap());
            let image = queue.image().over(&mut buffer, [6]).unwrap();
            let texel = program.kernel("texel").unwrap();
            layer.hold_until_flush();
            // SAFETY: one work item reads inside the image, and writes one element.
            unsafe { queue.launch(&texel, 1, (&image, &mut out)) }.unwrap();
            drop(image);
            assert_eq!(queue.download::<u32>(&out).unwrap(), [4]);
        });
    });
}
