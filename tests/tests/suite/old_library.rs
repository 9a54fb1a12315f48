//! An OpenCL library that exports less than the driver behind it offers.

use cl_core::{AddressingMode, FilterMode, info};
use cl_hl::{Context, ErrorKind, Feature, Grain};
use cl_sys::Api;
use cl_tests::{isolated, refused, skip, skip_if_posing};

use crate::scaffold::{AXPY, axpy};

/// Runs `body` with only the entry points of `version`.
fn exporting(version: (u16, u16), body: impl FnOnce(&Context)) {
    skip_if_posing();
    isolated(|| {
        // SAFETY: the tests trust the OpenCL library.
        let mut api = unsafe { Api::load() }.unwrap();
        macro_rules! forget_later {
            ($(fn $name:ident $arguments:tt -> $returns:ty, since $since:tt;)*) => {
                $(api.$name = api.$name.filter(|_| $since <= version);)*
            };
        }
        cl_sys::core_functions!(forget_later);
        // SAFETY: the entries that are left are the library's.
        assert!(unsafe { cl_sys::install(api) });
        let ctx = Context::new().unwrap();
        let has = ctx.device().version();
        if (has.major, has.minor) <= version {
            skip("the driver is no newer than the library");
        }
        body(&ctx);
    });
}

#[test]
fn queues_and_samplers_come_from_the_older_calls() {
    exporting((1, 2), |ctx| {
        let queue = ctx.queue_builder().profiling(true).build().unwrap();
        let properties = queue.as_core().info(info::queue::PROPERTIES).unwrap();
        assert_eq!(properties, cl_core::QueueProperties::PROFILING);
        let kernel = ctx.build(AXPY).unwrap().kernel("axpy").unwrap();
        let (x, mut y) = (queue.upload(&[1, 2]).unwrap(), queue.zeros(2).unwrap());
        axpy(&queue, &kernel, 3, &x, &mut y).unwrap();
        assert_eq!(queue.download(&y).unwrap(), [3, 6]);
        if ctx.supports(Feature::Images).unwrap() {
            let made =
                ctx.as_core().create_sampler(true, AddressingMode::REPEAT, FilterMode::LINEAR);
            let mode = made.unwrap().info(info::sampler::ADDRESSING_MODE).unwrap();
            assert_eq!(mode, AddressingMode::REPEAT);
        }
    });
}

#[test]
fn a_feature_without_its_calls_is_missing() {
    use Feature::*;
    exporting((1, 2), |ctx| {
        let later = [Spirv, CoarseSvm, FineSvm, SvmAtomics, Pipes, DeviceQueues, SubGroups, Timers];
        for feature in later.into_iter().chain([DestructorCallbacks]) {
            assert!(!ctx.supports(feature).unwrap(), "{feature}");
        }
        let (queue, unsupported) = (ctx.queue().unwrap(), ErrorKind::Unsupported);
        refused(queue.zeros_svm::<i32>(Grain::Coarse, 1), unsupported, &["Feature::CoarseSvm"]);
        refused(ctx.pipe::<i32>(4), unsupported, &["Feature::Pipes"]);
        refused(ctx.device().host_timer(), unsupported, &["Feature::Timers"]);
    });
}

/// OpenCL 2.x promises these, but a 3.0 driver behind a 2.x library does not.
#[test]
fn what_became_optional_is_still_asked_of_the_driver() {
    exporting((2, 2), |ctx| {
        let device = ctx.device();
        let has_calls = cl_sys::api().unwrap().clCreatePipe.is_some();
        assert_eq!(
            ctx.supports(Feature::Pipes).unwrap(),
            has_calls && device.pipe_support().unwrap()
        );
        let uneven = device.non_uniform_work_group_support().unwrap();
        assert_eq!(ctx.supports(Feature::UnevenGroups).unwrap(), uneven);
        assert!(!ctx.supports(Feature::DestructorCallbacks).unwrap());
    });
}

#[test]
fn shared_memory_needs_no_call_to_migrate_it() {
    exporting((2, 0), |ctx| {
        if !ctx.supports(Feature::CoarseSvm).unwrap() {
            skip("there is no shared virtual memory");
        }
        let queue = ctx.queue().unwrap();
        let x = queue.upload_svm(Grain::Coarse, &[4, 5]).unwrap();
        queue.migrate(&x).unwrap();
        assert_eq!(queue.download_svm(&x).unwrap(), [4, 5]);
    });
}
