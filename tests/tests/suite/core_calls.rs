//! What cl-core does that cl-hl does not reach.

#![allow(deprecated)]

use std::collections::HashSet;
use std::sync::mpsc;
use std::time::Duration;

use cl_core::info::Key;
use cl_core::*;
use cl_sys::{CL_DEVICE_MAX_COMPUTE_UNITS, CL_OUT_OF_HOST_MEMORY};
use cl_tests::{Driver, isolated, known_faults, with_layer};

use crate::scaffold::AXPY;

fn set_up() -> (Device, Context, Queue) {
    let device = cl_hl::Context::new().unwrap().device().as_core().clone();
    let ctx = Context::new(std::slice::from_ref(&device), None).unwrap();
    let queue = ctx.create_queue(&device, QueueProperties::empty()).unwrap();
    (device, ctx, queue)
}

fn read<const N: usize>(queue: &Queue, mem: &Mem) -> [i32; N] {
    let mut values = [0; N];
    // SAFETY: the read blocks, and the driver checks its range.
    unsafe {
        queue.enqueue_read_buffer(mem, Blocking::Yes, 0, &raw mut values[..], Events::none())
    }
    .unwrap();
    values
}

#[test]
fn each_handle_owns_one_reference() {
    with_layer(|layer| {
        let (device, ctx, queue) = set_up();
        let mem = ctx.create_buffer(MemFlags::READ_WRITE, 4).unwrap();
        let raw = mem.as_raw();
        // SAFETY: `mem` keeps the handle valid.
        let copies = [mem.clone(), unsafe { Mem::from_raw(raw) }.unwrap()];
        assert_eq!((layer.references(raw), mem.info(info::mem::REFERENCE_COUNT).unwrap()), (3, 3));
        assert_eq!(
            HashSet::<_>::from_iter(copies.iter().map(|it| (it.as_raw(), it.version()))),
            [(raw, ctx.version())].into()
        );
        let [dropped, given] = copies;
        drop(dropped);
        assert_eq!((given.into_raw(), layer.references(raw)), (raw, 2));
        // SAFETY: `into_raw` gave us this reference.
        unsafe { cl_sys::api().unwrap().clReleaseMemObject.unwrap()(raw) };

        let owner = mem.info(info::mem::CONTEXT).unwrap();
        assert_eq!((&owner, layer.references(ctx.as_raw())), (&ctx, 2));
        drop((owner, mem, queue, ctx, device));
        layer.assert_no_leaks();
    });
}

#[test]
fn a_clone_stays_valid_when_the_driver_refuses_to_retain() {
    with_layer(|layer| {
        let (_, ctx, queue) = set_up();
        let mem = ctx.create_buffer_from(MemFlags::READ_WRITE, &[7]).unwrap();
        layer.fail("clRetainMemObject", CL_OUT_OF_HOST_MEMORY);
        assert_eq!(mem.try_clone().unwrap_err().status(), Some(Status::OUT_OF_HOST_MEMORY));
        let clone = mem.clone();
        drop(mem);
        assert_eq!(read(&queue, &clone), [7]);
    });
}

#[test]
fn users_define_keys_of_their_own() {
    // SAFETY: each query answers with a cl_uint, or not at all.
    let [units, warp, unknown]: [Key<Device, u32>; 3] = unsafe {
        [
            Key::new("UNITS", CL_DEVICE_MAX_COMPUTE_UNITS),
            Key::new("CL_DEVICE_WARP_SIZE_NV", 0x4003),
            Key::new("UNKNOWN", 0x7fff),
        ]
    };
    let (device, ..) = set_up();
    assert_eq!(device.info(units).unwrap(), device.info(info::device::MAX_COMPUTE_UNITS).unwrap());
    assert_eq!(device.info(unknown).unwrap_err().to_string(), "UNKNOWN: CL_INVALID_VALUE (-30)");
    let too_new = device.info(units.since(Version::new(9, 0))).unwrap_err();
    assert!(too_new.to_string().starts_with("UNITS: needs OpenCL 9.0"), "{too_new}");
    if Driver::current() == Driver::Nvidia {
        assert_eq!(device.info(warp).unwrap(), 32);
    }
}

#[test]
fn what_c_cannot_express_never_reaches_the_driver() {
    with_layer(|layer| {
        let (device, ctx, _) = set_up();
        let program = ctx.create_program_with_source(&[AXPY]).unwrap();
        let before = layer.calls("*");
        for error in [
            ctx.create_program_with_source(&["a\0b"]).unwrap_err(),
            program.build(&[], "-w\0").unwrap_err(),
            program.create_kernel("axpy\0").unwrap_err(),
            device.create_sub_devices(Partition::Equally(0)).unwrap_err(),
        ] {
            assert!(matches!(error.cause(), Cause::BadInput(_)), "{error}");
        }
        assert_eq!(layer.calls("*"), before);
    });
}

#[test]
fn a_native_kernel_gets_the_buffers_contents() {
    isolated(|| {
        let (device, ctx, queue) = set_up();
        let [x, y] =
            [20, 1].map(|value| ctx.create_buffer_from(MemFlags::READ_WRITE, &[value]).unwrap());
        // SAFETY: each buffer holds one i32, and nothing else uses them.
        let enqueued = unsafe {
            let add =
                |at: &[*mut std::ffi::c_void]| *at[1].cast::<i32>() += 2 * *at[0].cast::<i32>();
            queue.enqueue_native_kernel(&[&x, &y], add, Events::none())
        };
        if device
            .info(info::device::EXECUTION_CAPABILITIES)
            .unwrap()
            .contains(ExecCapabilities::NATIVE_KERNEL)
        {
            enqueued.unwrap();
            assert_eq!(read(&queue, &y), [41]);
        } else {
            assert_eq!(enqueued.unwrap_err().status(), Some(Status::INVALID_OPERATION));
        }
    });
}

#[test]
fn a_kernel_compiled_with_a_header_program_runs_as_a_task_and_as_a_duplicate() {
    let (_, ctx, queue) = set_up();
    let header = ctx.create_program_with_source(&["#define STEP ", "5"]).unwrap();
    let source = "#include \"step.h\"\nkernel void add(global int *x) { *x += STEP; }";
    let object = ctx.create_program_with_source(&[source]).unwrap();
    object.compile(&[], "", &[("step.h", &header)]).unwrap();
    let program = ctx.link_program(&[], "", &[&object]).unwrap();
    let [kernel] = &program.create_kernels().unwrap()[..] else { panic!("expected one kernel") };
    let x = ctx.create_buffer_from(MemFlags::READ_WRITE, &[1]).unwrap();
    // SAFETY: one work item touches one element, and the kernel is ours alone.
    unsafe {
        kernel.set_arg_mem(0, &x).unwrap();
        queue.enqueue_task(kernel, Events::none()).unwrap();
        assert_eq!(read(&queue, &x), [6]);
        if ctx.version() < Version::V2_1 {
            return assert!(matches!(
                kernel.duplicate().unwrap_err().cause(),
                Cause::TooNew { .. }
            ));
        }
        queue
            .enqueue_kernel(&kernel.duplicate().unwrap(), WorkSize::new(&[1]), Events::none())
            .unwrap();
    }
    assert_eq!(read(&queue, &x), [11]);
}

#[test]
fn the_calls_of_opencl_1_1_work() {
    isolated(|| {
        let (device, ctx, queue) = set_up();
        queue.enqueue_barrier_1_1().unwrap();
        let marker = queue.enqueue_marker_1_1().unwrap();
        marker.wait().unwrap();
        assert_eq!(
            marker.info(info::event::COMMAND_EXECUTION_STATUS).unwrap(),
            ExecutionStatus::COMPLETE
        );
        assert_eq!(Platform::any_extension_function("clNoSuchFunction").unwrap(), None);
        Platform::unload_all_compilers().unwrap();
        if device.info(info::device::IMAGE_SUPPORT).unwrap() {
            let format =
                ImageFormat { order: ChannelOrder::RGBA, channel_type: ChannelType::FLOAT };
            let (flags, host) = (MemFlags::READ_ONLY, std::ptr::null_mut());
            // SAFETY: there is no host memory.
            let images = unsafe {
                [
                    ctx.create_image_2d(flags, format, [4, 3], 0, host),
                    ctx.create_image_3d(flags, format, [4, 3, 2], Pitch::default(), host),
                ]
            };
            let keys = [info::image::WIDTH, info::image::HEIGHT, info::image::DEPTH];
            let sizes = images
                .map(|image| keys.map(|key| image.as_ref().unwrap().image_info(key).unwrap()));
            assert_eq!(sizes, [[4, 3, 0], [4, 3, 2]]);
        }
    });
}

#[test]
fn the_wait_of_opencl_1_1_works() {
    known_faults::check(|| {
        let (device, ctx, queue) = set_up();
        let other = ctx.create_queue(&device, QueueProperties::empty()).unwrap();
        let (x, mut filled) = (ctx.create_buffer(MemFlags::READ_WRITE, 4).unwrap(), None);
        // SAFETY: the fill stays inside the buffer.
        unsafe { other.enqueue_fill_buffer(&x, &3, 0, 4, Events::none().signal(&mut filled)) }
            .unwrap();
        other.flush().unwrap();
        // SAFETY: there are no user events, and on a driver without the call this is a child.
        unsafe { queue.enqueue_wait_for_events(&[&filled.unwrap()]) }.unwrap();
        assert_eq!(read(&queue, &x), [3]);
    });
}

#[test]
fn a_panic_in_a_callback_does_not_reach_the_driver() {
    isolated(|| {
        let (_, ctx, _) = set_up();
        let mem = ctx.create_buffer(MemFlags::READ_WRITE, 4).unwrap();
        let (sender, receiver) = mpsc::channel();
        // Drivers call the last one first.
        mem.on_destroyed(move || sender.send(()).unwrap()).unwrap();
        mem.on_destroyed(|| panic!("a panic that the test expects")).unwrap();
        drop(mem);
        receiver.recv_timeout(Duration::from_secs(30)).unwrap();
    });
}
