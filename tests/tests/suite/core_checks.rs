//! Safe calls of cl-core whose input some driver crashes on or wrongly accepts.

use std::fmt::Debug;
use std::sync::mpsc;

use cl_core::*;
use cl_sys::*;
use cl_tests::{Layer, isolated, with_layer};

use crate::scaffold::AXPY;

fn set_up() -> (Device, Context) {
    let device = cl_hl::Context::new().unwrap().device().as_core().clone();
    let ctx = Context::new(std::slice::from_ref(&device), None).unwrap();
    (device, ctx)
}

/// The call fails, and none that matches `pattern` has reached the driver.
#[track_caller]
fn assert_spared<T: Debug>(layer: &Layer, pattern: &str, result: Result<T>) {
    assert!(result.is_err() && layer.calls(pattern) == 0, "{result:?}");
}

#[test]
fn sizes_that_wrap_never_reach_the_driver() {
    with_layer(|layer| {
        let (_, ctx) = set_up();
        let (none, mem) = (MemFlags::empty(), ctx.create_buffer(MemFlags::empty(), 4096).unwrap());
        for (origin, size) in [(usize::MAX - 1023, 2048), (1024, usize::MAX - 100)] {
            assert_spared(layer, "clCreateSubBuffer", mem.create_sub_buffer(none, origin, size));
        }
        for (size, packets) in [(1, u32::MAX - 70), (1024, 1 << 22)] {
            assert_spared(layer, "clCreatePipe", ctx.create_pipe(none, size, packets));
        }
    });
}

#[test]
fn flags_do_not_turn_a_safe_call_into_an_unsafe_one() {
    with_layer(|layer| {
        let (device, ctx) = set_up();
        let on_device = QueueProperties::ON_DEVICE | QueueProperties::OUT_OF_ORDER;
        assert_spared(layer, "clCreateCommandQueue*", ctx.create_queue(&device, on_device));
        // With this flag the host pointer is to a struct that holds more pointers.
        let flags = MemFlags::from_bits_retain(1 << 29);
        assert_spared(layer, "clCreateBuffer", ctx.create_buffer_from(flags, &[1u8]));
    });
}

#[test]
fn a_device_is_not_asked_for_what_it_does_not_list() {
    with_layer(|layer| {
        let (device, ctx) = set_up();
        layer.answer("clGetDeviceInfo", CL_DEVICE_PARTITION_PROPERTIES, 0isize.to_ne_bytes());
        let parts = device.create_sub_devices(Partition::Equally(1));
        assert_spared(layer, "clCreateSubDevices", parts);

        layer.answer("clGetDeviceInfo", CL_DEVICE_BUILT_IN_KERNELS, *b"one;two;\0");
        let own = std::slice::from_ref(&device);
        for (devices, names) in
            [(own, &[][..]), (own, &[""]), (own, &["one", "three"]), (&[], &["one"])]
        {
            let program = ctx.create_program_with_built_in_kernels(devices, names);
            assert_spared(layer, "clCreateProgramWithBuiltInKernels", program);
        }
    });
}

#[test]
fn a_program_of_the_wrong_kind_is_refused() {
    with_layer(|layer| {
        let (device, ctx) = set_up();
        let [object, other] = [(); 2].map(|()| ctx.create_program_with_source(&[AXPY]).unwrap());
        assert_eq!(other.binaries().map_or(0, |all| all.iter().map(|it| it.1.len()).sum()), 0);
        let constant = other.set_specialization_constant(0, &[1]);
        assert_spared(layer, "clSetProgramSpecializationConstant", constant);
        for name in ["", "/", ".", "folder/"] {
            assert_spared(layer, "clCompileProgram", other.compile(&[], "", &[(name, &object)]));
        }

        object.compile(&[], "", &[]).unwrap();
        // Some drivers do make kernels of an object.
        assert!(object.create_kernels().map_or(0, |kernels| kernels.len()) <= 1);
        let linked = ctx.link_program(&[], "", &[&object]).unwrap();
        if linked.info(info::program::SOURCE).unwrap_or_default().is_empty() {
            assert!(other.compile(&[], "", &[("linked.h", &linked)]).is_err());
            assert_eq!(layer.calls("clCompileProgram"), 1);
        }

        let kernel = linked.create_kernel("axpy").unwrap();
        for input in [&[0][..], &[1; 4]] {
            let key = info::sub_group::LOCAL_SIZE_FOR_SUB_GROUP_COUNT;
            let size = kernel.sub_group_info(&device, input, key);
            assert_spared(layer, "clGetKernelSubGroupInfo", size);
        }
    });
}

#[test]
fn an_error_in_a_context_with_a_callback_is_returned() {
    isolated(|| {
        let (sender, messages) = mpsc::channel();
        let on_error = Box::new(move |message: &str| _ = sender.send(message.to_owned()));
        let ctx = Context::new(&[set_up().0], Some(on_error)).unwrap();
        let error = ctx.create_buffer(MemFlags::empty(), 0).unwrap_err();
        assert_eq!(error.status(), Some(Status::INVALID_BUFFER_SIZE));
        assert!(messages.try_iter().all(|message| !message.is_empty()));
    });
}

#[test]
fn the_names_of_no_kernels_are_never_asked_for() {
    with_layer(|layer| {
        let ctx = cl_hl::Context::new().unwrap();
        let program = ctx.build("int one(void) { return 1; }").unwrap();
        layer.answer("clGetProgramInfo", cl_sys::CL_PROGRAM_NUM_KERNELS, 0usize.to_ne_bytes());
        layer.answer("clGetProgramInfo", cl_sys::CL_PROGRAM_KERNEL_NAMES, *b"garbage\0");
        assert_eq!(program.as_core().info(info::program::KERNEL_NAMES).unwrap(), "");
    });
}
