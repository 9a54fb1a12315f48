//! Ways in which safe code could send a driver into memory that is not its own, or into a hang.

#![allow(deprecated)]

use std::slice::from_ref;

use cl_core::{Cause, Context, Event, Events, QueueProperties, info};
use cl_hl::{Feature, Partition};
use cl_tests::layer::FakePlatform;
use cl_tests::{Child, isolated, with_layer};

use crate::scaffold::AXPY;

#[test]
fn no_driver_is_given_a_handle_of_another_platform() {
    with_layer(|layer| {
        layer.fake_platforms(["one", "other"].map(|name| FakePlatform::new(name, (1, 2))));
        let devices = cl_hl::Device::all().unwrap();
        let [own, foreign] = [0, 1].map(|index| devices[index].as_core().clone());
        let [ctx, other] = [&own, &foreign].map(|it| Context::new(from_ref(it), None).unwrap());
        let [program, header] =
            [&ctx, &other].map(|it| it.create_program_with_source(&[AXPY]).unwrap());
        let [queue, other_queue] = [(&ctx, &own), (&other, &foreign)]
            .map(|(ctx, device)| ctx.create_queue(device, QueueProperties::empty()).unwrap());
        let [own_event, event] = [&queue, &other_queue].map(|queue| {
            let mut event = None;
            // SAFETY: it waits for no user event.
            unsafe { queue.enqueue_marker(Events::none().signal(&mut event)) }.unwrap();
            queue.finish().unwrap();
            event.unwrap()
        });
        program.build(from_ref(&own), "").unwrap();
        let kernel = program.create_kernel("axpy").unwrap();

        let (listed, none) = (from_ref(&foreign), QueueProperties::empty());
        let results = [
            Context::new(&[own.clone(), foreign.clone()], None).map(drop),
            ctx.create_queue(&foreign, none).map(drop),
            ctx.create_program_with_built_in_kernels(listed, &["any"]).map(drop),
            ctx.link_program(listed, "", &[&program]).map(drop).map_err(Into::into),
            ctx.link_program(&[], "", &[&header]).map(drop).map_err(Into::into),
            program.build(listed, ""),
            program.compile(listed, "", &[]),
            program.compile(&[], "", &[("any.h", &header)]),
            program.build_info(&foreign, info::build::STATUS).map(drop),
            kernel.work_group_info(&foreign, info::work_group::WORK_GROUP_SIZE).map(drop),
            // SAFETY: the call is refused.
            unsafe { queue.enqueue_marker(Events::after(&[&event])) },
            // SAFETY: the call is refused.
            unsafe { queue.enqueue_wait_for_events(&[&event]) },
            Event::wait_all(&[&own_event, &event]),
        ];
        for (index, result) in results.into_iter().enumerate() {
            let cause = result.map_err(|error| error.cause());
            let is_refused =
                matches!(cause, Err(Cause::BadInput(why)) if why.contains("different platforms"));
            assert!(is_refused, "call {index}: {cause:?}");
        }
    });
}

#[test]
fn asking_an_event_for_its_queue_does_not_touch_a_released_one() {
    isolated(|| {
        let ctx = cl_hl::Context::new().unwrap();
        let queue = ctx.as_core().create_queue(ctx.device().as_core(), QueueProperties::empty());
        let (queue, mut event) = (queue.unwrap(), None);
        // SAFETY: it waits for no user event.
        unsafe { queue.enqueue_marker(Events::none().signal(&mut event)) }.unwrap();
        queue.finish().unwrap();
        let (event, address) = (event.unwrap(), queue.as_raw().cast());
        assert_eq!(event.info(info::event::COMMAND_QUEUE).unwrap(), address);
        drop(queue);
        let _overwritten: Vec<_> = (8..1000).map(|len| vec![0xfe_u8; len]).collect();
        let answer = event.info(info::event::COMMAND_QUEUE);
        assert!(answer.map_or(true, |answer| answer == address || answer.is_null()), "{answer:?}");
    });
}

#[test]
fn a_parameter_with_the_name_of_the_hidden_one_does_not_shift_the_others() -> cl_hl::Result<()> {
    let ctx = cl_hl::Context::new()?;
    let source = "kernel void pair(int cl_hl_filler, global int *x) { *x = cl_hl_filler; }
        kernel void lone(global int *cl_hl_filler) { *cl_hl_filler = 1; }";
    let kernels = ctx.build(source)?.kernels()?;
    assert_eq!(
        kernels.iter().map(|kernel| kernel.signature().to_string()).collect::<Vec<_>>(),
        ["lone(global int *cl_hl_filler)", "pair(int cl_hl_filler, global int *x)"]
    );
    Ok(())
}

/// On an out-of-order queue a marker without a wait list waits for everything, also for commands on
/// other memory that an unset user event holds back.
#[test]
fn taking_host_memory_waits_for_no_other_memory() {
    with_layer(|layer| {
        let ctx = cl_hl::Context::new().unwrap();
        let _other = ctx.queue().unwrap();
        let queue = ctx.queue_builder().out_of_order(true).build().unwrap();
        let mut x = queue.buffer().over(cl_hl::HostMemory::<u32>::zeros(4).unwrap()).unwrap();
        queue.fill(&mut x, 7).unwrap();
        assert_eq!(*queue.take_host_memory(x).unwrap(), [7; 4]);
        assert_eq!(layer.calls("clEnqueueMarkerWithWaitList"), 0);
    });
}

/// Drivers free a sub-device while its parts, its queues or their commands still point to it.
#[test]
fn a_sub_device_outlives_what_is_made_from_it() {
    // glibc then overwrites what is freed.
    let child = Child::new().env("MALLOC_PERTURB_", "165");
    child.run(|| {
        let device = cl_hl::Context::new().unwrap().device().clone();
        if !device.supports(Feature::SubDevices).unwrap() {
            return;
        }
        let first_part = |of: &cl_hl::Device| of.partition(Partition::Equally(1)).ok()?.pop();
        let two = device.partition(Partition::Equally(2)).ok().and_then(|mut parts| parts.pop());
        if let Some(part) = two.and_then(|two| first_part(&two)) {
            assert_eq!(part.parent_device().unwrap().unwrap().max_compute_units().unwrap(), 2);
        }

        let part = first_part(&device).unwrap();
        let ctx = cl_hl::Context::builder().devices(from_ref(&part)).build().unwrap();
        let queue = ctx.queue().unwrap();
        drop(queue.zeros::<u32>(1 << 22).unwrap());
        let (core, address) = (queue.as_core().clone(), part.as_core().as_raw());
        drop(queue);
        drop((ctx, part));
        core.finish().unwrap();
        assert_eq!(core.info(info::queue::DEVICE).unwrap().as_raw(), address);
    });
}
