//! Ways in which safe code could send a driver into memory that is not its own, or into a hang.

#![allow(deprecated)]

use std::slice::from_ref;
use std::sync::Arc;

use cl_core::{Cause, Context, Event, Events, QueueProperties, info};
use cl_hl::{Feature, HostMemory, Partition, ops};
use cl_sys::cl_mem;
use cl_tests::layer::FakePlatform;
use cl_tests::{Child, Driver, Layer, isolated, with_layer};
use parking_lot::Mutex;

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
        let other = ctx.queue().unwrap();
        let queue = ctx.queue_builder().out_of_order(true).build().unwrap();
        // Some drivers get in-order queues only, which make no events until they have met.
        crate::scaffold::cross(&other, &queue);
        let markers = layer.calls("clEnqueueMarkerWithWaitList");
        let mut x = queue.buffer().over(cl_hl::HostMemory::<u32>::zeros(4).unwrap()).unwrap();
        queue.fill(&mut x, 7).unwrap();
        assert_eq!(*queue.take_host_memory(x).unwrap(), [7; 4]);
        assert_eq!(layer.calls("clEnqueueMarkerWithWaitList"), markers);
    });
}

/// Drivers free a sub-device while its parts, its queues or their commands still point to it.
#[test]
fn a_sub_device_outlives_what_is_made_from_it() {
    Child::new().poisoned().run(|| {
        let device = cl_hl::Context::new().unwrap().device().clone();
        if !device.supports(Feature::SubDevices).unwrap() {
            cl_tests::skip("the device has no sub-devices");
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

/// The second launch of each pair takes the first one's place among the kernel's arguments.
#[test]
fn host_memory_outlives_the_launches_on_its_dropped_buffer() {
    isolated(|| {
        let ctx = cl_hl::Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let (data, other) = ([7u32; 4096], queue.zeros::<u32>(1).unwrap());
        for _ in 0..4 {
            let x = queue.buffer().over(HostMemory::from_slice(&data).unwrap()).unwrap();
            let [y, _] = [&x, &other].map(|it| ops::eval(&queue, it + 1).unwrap());
            drop(x);
            let _in_its_place = [(); 4].map(|()| HostMemory::from_slice(&[9u32; 4096]).unwrap());
            assert!(queue.download(&y).unwrap() == [8; 4096]);
        }
    });
}

#[test]
fn launches_on_views_may_end_while_commands_on_their_buffer_are_issued() {
    isolated(|| {
        const STEP: usize = 128;
        const VIEWS: usize = 40;
        let rounds = if Driver::current() == Driver::Oclgrind { 2 } else { 150 };
        let ctx = cl_hl::Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let count = ctx.build("kernel void count(global uint *x) { ++*x; }").unwrap();
        let count = count.kernel("count").unwrap();
        let mut x = queue.zeros::<u32>(VIEWS * STEP).unwrap();
        for round in 1..=rounds {
            for start in (0..x.len()).step_by(STEP) {
                // SAFETY: one work item touches the first element of the view.
                unsafe { queue.launch(&count, 1, x.slice_mut(start..start + STEP).unwrap()) }
                    .unwrap();
                if start.is_multiple_of(4 * STEP) {
                    queue.fill(&mut x.slice_mut(1..2).unwrap(), round).unwrap();
                }
            }
            assert!(queue.download(&x).unwrap().iter().step_by(STEP).all(|&sum| sum == round));
        }
    });
}

#[test]
fn a_buffer_may_be_dropped_while_commands_on_it_and_on_a_view_are_pending() {
    Child::new().poisoned().run(|| {
        let ctx = cl_hl::Context::builder().pool_limit(0).build().unwrap();
        let queue = ctx.queue().unwrap();
        let count = ctx.build("kernel void count(global uint *x) { ++*x; }").unwrap();
        let count = count.kernel("count").unwrap();
        let mut y = queue.zeros::<u32>(1024).unwrap();
        for round in 1..=200 {
            let mut x = queue.zeros::<u32>(1024).unwrap();
            queue.copy(&mut x, &y).unwrap();
            // SAFETY: one work item touches the first element of the view.
            unsafe { queue.launch(&count, 1, x.slice_mut(256..300).unwrap()) }.unwrap();
            queue.copy(&mut y, &x).unwrap();
            drop(x);
            assert_eq!(queue.download(&y).unwrap()[256], round);
        }
    });
}

#[test]
fn the_sub_buffers_of_ended_launches_do_not_pile_up() {
    with_layer(|layer| {
        let ctx = cl_hl::Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let count = ctx.build("kernel void count(global uint *x) { ++*x; }").unwrap();
        let count = count.kernel("count").unwrap();
        let mut x = queue.zeros::<u32>(128).unwrap();
        for len in 1..=100 {
            // SAFETY: one work item touches the first element of the view.
            unsafe { queue.launch(&count, 1, x.slice_mut(..len).unwrap()) }.unwrap();
            assert_eq!(queue.download(&x).unwrap()[0], len as u32);
        }
        assert!(layer.live().values().sum::<usize>() < 40, "{:?}", layer.live());
    });
}

/// NVIDIA crashes if a sub-buffer is released before one inside it. The order of releases is checked
/// under its name on the other drivers, except for PoCL 7 and Oclgrind, which need their own workarounds.
#[test]
fn views_inside_views_are_released_first() {
    let source = "kernel void add(global int *sum, global const int *a, global const int *b) { *sum += *a + *b; }";
    let test = |layer: &Layer| -> cl_hl::Result<()> {
        if !matches!(Driver::current(), Driver::Pocl7 | Driver::Oclgrind) {
            layer.pose_as_nvidia();
            let live = Arc::new(Mutex::new(Vec::new()));
            let made = Arc::clone(&live);
            layer.on("clCreateSubBuffer", move |call| {
                let reply = call.forward();
                made.lock().push(reply.address());
                reply
            });
            layer.on("clReleaseMemObject", move |call| {
                let (mem, mut live) = (call.get::<cl_mem>("memobj").addr(), live.lock());
                live.pop_if(|newest| *newest == mem);
                assert!(!live.contains(&mem), "a newer sub-buffer is still there");
                drop(live);
                call.forward()
            });
        }
        let ctx = cl_hl::Context::new()?;
        let (queue, add) = (ctx.queue()?, ctx.build(source)?.kernel("add")?);
        let (x, sum) = (queue.upload(&Vec::from_iter(0..1024))?, queue.zeros::<i32>(1)?);
        let launch = |depth: usize| {
            let (outer, inner) = (x.slice(128 * depth..1000)?, x.slice(128 * (depth + 1)..900)?);
            // SAFETY: one work item touches the first element of each.
            unsafe { queue.launch(&add, 1, (sum.aliased(), outer, inner)) }
        };
        launch(0)?;
        let gate = ctx.user_event()?;
        queue.wait_for(gate.event())?;
        (0..3).try_for_each(launch)?;
        gate.complete()?;
        let threads = if Driver::current() == Driver::Oclgrind { 1 } else { 4 };
        std::thread::scope(|s| {
            for _ in 0..threads {
                s.spawn(|| (0..30).for_each(|round| launch(round % 3).unwrap()));
            }
        });
        assert_eq!(queue.download(&sum)?, [128 + 1152 * (1 + 10 * threads)]);
        Ok(())
    };
    Child::new().poisoned().run(|| Layer::watch(|layer| test(layer).unwrap()));
}

/// A driver may fail a command while those before it still run.
#[test]
fn a_failed_command_does_not_free_memory_under_earlier_ones() {
    for is_on_the_memory in [false, true] {
        with_layer(|layer| {
            let ctx = cl_hl::Context::new().unwrap();
            if !ctx.supports(cl_hl::Feature::CoarseSvm).unwrap() {
                cl_tests::skip("no shared virtual memory");
            }
            let queue = ctx.queue().unwrap();
            let mut x = queue.zeros_svm::<u8>(cl_hl::Grain::Coarse, 64).unwrap();
            let last = match is_on_the_memory {
                true => queue.record(|queue| queue.fill_svm(&mut x, 1)).unwrap().1,
                false => queue.marker().unwrap(),
            };
            let (key, failure) = (cl_sys::CL_EVENT_COMMAND_EXECUTION_STATUS, -5i32);
            layer.answer("clGetEventInfo", key, failure.to_ne_bytes());
            assert_eq!(last.status().unwrap_err().kind(), cl_hl::ErrorKind::ContextLost);
            queue.as_core().finish().unwrap();
            drop((queue, x));
            assert_eq!(layer.calls("clSVMFree") + layer.calls("clEnqueueSVMFree"), 0);
            drop(last);
            drop(ctx);
            layer.assert_no_leaks();
        });
    }
}

#[test]
fn a_refused_marker_does_not_put_earlier_work_behind_a_user_event() {
    if Driver::current() == Driver::Oclgrind {
        cl_tests::skip("it finishes no future while a queue waits for a user event");
    }
    with_layer(|layer| {
        let ctx = cl_hl::Context::new().unwrap();
        let (queue, other) = (ctx.queue().unwrap(), ctx.queue().unwrap());
        let mut x = queue.zeros::<u32>(2).unwrap();
        queue.fill(&mut x, 7).unwrap();
        // The command is tried again only if the pool has something to give back.
        drop(other.zeros::<u32>(1000).unwrap());
        let gate = ctx.user_event().unwrap();
        let refused = layer.fail_nth("clEnqueueMarker*", 0, cl_sys::CL_OUT_OF_RESOURCES);
        queue.wait_for(gate.event()).unwrap();
        let read = other.download_async(&x).unwrap();
        let has_arrived =
            read.event().wait_timeout(std::time::Duration::from_secs(20)).unwrap().has_ended();
        gate.complete().unwrap();
        assert!(refused.get().is_some() && has_arrived);
        assert_eq!(read.wait().unwrap(), [7, 7]);
    });
}

#[test]
fn an_empty_image_over_a_buffer_waits_for_the_zeros_that_stand_in_for_it() -> cl_hl::Result<()> {
    if Driver::current() == Driver::Oclgrind {
        cl_tests::skip("it finishes no future while a queue waits for a user event");
    }
    let ctx = cl_hl::Context::new()?;
    let (queue, other) = (ctx.queue()?, ctx.queue()?);
    let source = "kernel void k(read_only image1d_buffer_t image, global int *x) { *x += 1; }";
    let kernel = ctx.build(source)?.kernel("k")?;
    let (mut empty, mut x) = (queue.zeros::<u32>(0)?, other.zeros::<i32>(1)?);
    for is_held in [false, true] {
        let gate = ctx.user_event()?;
        if is_held {
            queue.wait_for(gate.event())?;
        }
        let image = queue.image().over(&mut empty, [0])?;
        // SAFETY: one work item touches the one element.
        unsafe { other.launch(&kernel, 1, (&image, &mut x)) }?;
        let patience = std::time::Duration::from_millis(if is_held { 200 } else { 120_000 });
        let has_run = other.finish_timeout(patience)?.has_ended();
        gate.complete()?;
        assert_eq!(has_run, !is_held);
    }
    assert_eq!(other.download(&x)?, [2]);
    Ok(())
}

#[test]
fn the_hidden_parameter_is_set_in_a_launch_with_indirect_memory() -> cl_hl::Result<()> {
    let ctx = cl_hl::Context::new()?;
    if !ctx.supports(cl_hl::Feature::CoarseSvm)? {
        cl_tests::skip("no shared virtual memory");
    }
    let queue = ctx.queue()?;
    let mut x = queue.zeros_svm::<i32>(cl_hl::Grain::Coarse, 1)?;
    let source =
        format!("kernel void k(int cl_hl_filler) {{ *(global int *){:p} = 7; }}", x.as_ptr());
    // SAFETY: one work item writes the one element.
    unsafe { queue.launch(&ctx.build(&source)?.kernel("k")?, 1, cl_hl::Indirect(&mut x)) }?;
    assert_eq!(queue.download_svm(&x)?, [7]);
    Ok(())
}
