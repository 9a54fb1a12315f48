//! Every typed query, on an object of its kind. An answer must have the size that its key expects.

use std::fmt::Debug;

use cl_core::info::{self, Key};
use cl_core::*;
use cl_hl::Feature;
use cl_tests::Driver;

use crate::scaffold::AXPY;

/// Queries that the specification lets a driver refuse for the objects below.
const MAY_BE_REFUSED: &[&str] =
    &["CL_DEVICE_HALF_FP_CONFIG", "CL_KERNEL_GLOBAL_WORK_SIZE", "CL_QUEUE_SIZE"];

/// Queries that a driver refuses against the specification.
fn wrongly_refused() -> &'static [&'static str] {
    match Driver::current() {
        Driver::Intel => &["CL_QUEUE_DEVICE_DEFAULT"],
        _ => &[],
    }
}

#[derive(Default)]
struct Sweep {
    answered: usize,
    refused: Vec<&'static str>,
}

impl Sweep {
    fn ask<O>(&mut self, keys: &[Key<O, String>], ask: impl Fn(Key<O, String>) -> Result<String>) {
        for &key in keys {
            match ask(key).map_err(|error| error.cause()) {
                Ok(_) => self.answered += 1,
                Err(Cause::TooNew { .. }) => {}
                Err(Cause::Status(_)) if MAY_BE_REFUSED.contains(&key.name()) => {}
                Err(Cause::Status(_)) => self.refused.push(key.name()),
                Err(cause) => panic!("{key:?}: {cause}"),
            }
        }
    }
}

#[test]
fn every_key_of_cl_core_is_answered() {
    let high = cl_hl::Context::new().unwrap();
    let has = |feature| high.supports(feature).unwrap();
    let (ctx, device) = (high.as_core(), high.device().as_core());
    let platform = device.info(info::device::PLATFORM).unwrap();
    let queue = ctx.create_queue(device, QueueProperties::PROFILING).unwrap();
    let buffer = ctx.create_buffer(MemFlags::READ_WRITE, 64).unwrap();
    let kernel = high.build(AXPY).unwrap().kernel("axpy").unwrap();
    let (kernel, program) =
        (kernel.as_core(), kernel.as_core().info(info::kernel::PROGRAM).unwrap());
    let mut event = None;
    // SAFETY: the fill stays inside the buffer.
    unsafe { queue.enqueue_fill_buffer(&buffer, &1u8, 0, 64, Events::none().signal(&mut event)) }
        .unwrap();
    let event = event.unwrap();
    event.wait().unwrap();

    let mut sweep = Sweep::default();
    sweep.ask(info::platform::ALL, |key| platform.info(key));
    sweep.ask(info::device::ALL, |key| device.info(key));
    sweep.ask(info::context::ALL, |key| ctx.info(key));
    sweep.ask(info::queue::ALL, |key| queue.info(key));
    sweep.ask(info::mem::ALL, |key| buffer.info(key));
    sweep.ask(info::program::ALL, |key| program.info(key));
    sweep.ask(info::build::ALL, |key| program.build_info(device, key));
    sweep.ask(info::kernel::ALL, |key| kernel.info(key));
    sweep.ask(info::arg::ALL, |key| kernel.arg_info(1, key));
    sweep.ask(info::work_group::ALL, |key| kernel.work_group_info(device, key));
    sweep.ask(info::event::ALL, |key| event.info(key));
    sweep.ask(info::profiling::ALL, |key| event.profiling_info(key));
    if has(Feature::Images) {
        let format = ImageFormat { order: ChannelOrder::RGBA, channel_type: ChannelType::FLOAT };
        let desc = ImageDesc::new(MemType::IMAGE2D, [2, 3, 1]);
        // SAFETY: there is no host memory.
        let image =
            unsafe { ctx.create_image(MemFlags::READ_ONLY, format, desc, std::ptr::null_mut()) }
                .unwrap();
        sweep.ask(info::image::ALL, |key| image.image_info(key));
        assert_eq!(image.image_info(info::image::FORMAT).unwrap(), format);
        assert_eq!(image.image_info(info::image::HEIGHT).unwrap(), 3);
        let sampler = ctx.create_sampler(false, AddressingMode::CLAMP, FilterMode::LINEAR).unwrap();
        sweep.ask(info::sampler::ALL, |key| sampler.info(key));
        assert_eq!(sampler.info(info::sampler::FILTER_MODE).unwrap(), FilterMode::LINEAR);
    }
    if has(Feature::Pipes) {
        let pipe = ctx.create_pipe(MemFlags::empty(), 4, 16).unwrap();
        sweep.ask(info::pipe::ALL, |key| pipe.pipe_info(key));
        assert_eq!(pipe.pipe_info(info::pipe::PACKET_SIZE).unwrap(), 4);
    }
    if has(Feature::SubGroups) {
        sweep.ask(info::sub_group::ALL, |key| kernel.sub_group_info(device, &[1], key));
    }
    if has(Feature::Uuid) && has(Feature::PciAddress) {
        sweep.ask(info::device_khr::ALL, |key| device.info(key));
    }
    if Driver::current() == Driver::Nvidia {
        sweep.ask(info::device_nv::ALL, |key| device.info(key));
    }
    assert!(sweep.answered > 130, "{}", sweep.answered);
    if Driver::current() != Driver::Other {
        assert_eq!(sweep.refused, wrongly_refused());
    }

    assert_eq!(ctx.info(info::context::DEVICES).unwrap(), std::slice::from_ref(device));
    assert_eq!(queue.info(info::queue::PROPERTIES).unwrap(), QueueProperties::PROFILING);
    assert_eq!(buffer.info(info::mem::SIZE).unwrap(), 64);
    assert_eq!(kernel.arg_info(1, info::arg::NAME).unwrap(), "x");
    assert_eq!(event.info(info::event::COMMAND_TYPE).unwrap(), CommandType::FILL_BUFFER);
}

#[track_caller]
fn assert_same<T: Debug>(name: &str, ours: cl_hl::Result<T>, theirs: Result<String>) {
    match (ours, theirs) {
        // Handles print differently in the two layers, and counts and clocks move.
        (Ok(_), Ok(_))
            if ["platform", "reference_count", "max_clock_frequency"].contains(&name) => {}
        (Ok(ours), Ok(theirs)) => assert_eq!(format!("{ours:?}"), theirs, "{name}"),
        (Err(ours), Err(theirs)) => {
            assert!(ours.to_string().contains(theirs.call()), "{name}: {ours}");
            let is_too_new = matches!(theirs.cause(), Cause::TooNew { .. });
            assert_eq!(ours.kind() == cl_hl::ErrorKind::Unsupported, is_too_new, "{name}: {ours}");
        }
        differing => panic!("{name}: {differing:?}"),
    }
}

#[test]
fn every_getter_of_cl_hl_gives_its_keys_answer() {
    let device = cl_hl::Context::new().unwrap().device().clone();
    let platform = device.platform().unwrap();
    macro_rules! compare {
        ($object:ident $keys:ident $($(#[$meta:meta])* $getter:ident, $key:ident = $constant:ident: $answer:ty, $since:tt;)*) => {
            $(assert_same(stringify!($getter), $object.$getter(), $object.as_core().info(info::$keys::$key.as_text()));)*
        };
    }
    macro_rules! of_platform {
        ($($rows:tt)*) => { compare!(platform platform $($rows)*) };
    }
    macro_rules! of_device {
        ($($rows:tt)*) => { compare!(device device $($rows)*) };
    }
    platform_queries!(of_platform);
    device_queries!(of_device);
}
