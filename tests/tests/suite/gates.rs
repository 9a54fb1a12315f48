//! While a command waits on an unset user event, nothing but events may be released. The layer
//! fails a test that does.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use cl_core::info::event::COMMAND_EXECUTION_STATUS;
use cl_hl::{Buffer, Context, ErrorKind, Event, HostMemory, Kernel, Queue, Result};
use cl_sys::{CL_EVENT_COMMAND_EXECUTION_STATUS, CL_QUEUED, CL_SUBMITTED, cl_event, cl_mem};
use cl_tests::{Child, Driver, Layer, skip, with_layer};
use parking_lot::Mutex;

use crate::scaffold::{AXPY, axpy, eventually};

#[test]
fn what_is_dropped_behind_a_gate_is_released_once_the_last_is_set() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let (held, free) = (ctx.queue().unwrap(), ctx.queue().unwrap());
        let kernel = ctx.build(AXPY).unwrap().kernel("axpy").unwrap();
        let (x, mut y) = (held.upload(&[1, 2]).unwrap(), held.zeros(2).unwrap());
        let [first, second] = [(); 2].map(|()| ctx.user_event().unwrap());
        held.wait_for_all([first.event(), second.event()]).unwrap();
        axpy(&held, &kernel, 3, &x, &mut y).unwrap();

        drop((x, kernel, held));
        first.complete().unwrap();
        assert_eq!(layer.calls("clReleaseKernel"), 0);
        second.complete().unwrap();
        assert_eq!(layer.calls("clReleaseKernel"), 1);
        assert_eq!(free.download(&y).unwrap(), [3, 6]);
        drop((y, free));
        drop(ctx);
        layer.assert_no_leaks();
    });
}

#[test]
fn the_librarys_own_temporaries_wait_for_the_gate_too() {
    with_layer(|layer| {
        let ctx = Context::builder().check_overruns(true).build().unwrap();
        let (held, queue, gate) =
            (ctx.queue().unwrap(), ctx.queue().unwrap(), ctx.user_event().unwrap());
        held.wait_for(gate.event()).unwrap();
        {
            // A failed build, a type probe and a sub-buffer.
            assert_eq!(ctx.build("kernel void broken(").unwrap_err().kind(), ErrorKind::Build);
            let source = "typedef int cell; kernel void set(global cell *x) { x[0] = 5; }";
            let kernel = ctx.build(source).unwrap().kernels().unwrap().remove(0);
            let mut x = queue.zeros::<i32>(1025).unwrap();
            // SAFETY: one work item writes the view's one element.
            unsafe { queue.launch(&kernel, 1, (&mut x.slice_mut(1024..).unwrap(),)) }.unwrap();
            assert_eq!(queue.map(&mut x).unwrap()[1023..], [0, 5]);

            // A fill that needs a seed, an upload through a copy, and memory handed back.
            let mut triples = queue.zeros::<[u8; 3]>(2).unwrap();
            queue.fill(&mut triples, [1, 2, 3]).unwrap();
            assert_eq!(queue.download(&triples).unwrap(), [[1, 2, 3]; 2]);
            queue.buffer().host_access(cl_hl::HostAccess::None).upload(&[1]).unwrap();
            let hosted = queue.buffer().over(HostMemory::from_slice(&[7]).unwrap()).unwrap();
            assert_eq!(*queue.take_host_memory(hosted).unwrap(), [7]);

            ctx.queue().unwrap().finish().unwrap();
        }
        gate.complete().unwrap();
        held.finish().unwrap();
        drop((held, queue));
        drop(ctx);
        layer.assert_no_leaks();
    });
}

#[test]
fn a_gate_that_nothing_waits_for_holds_nothing_back() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let _gate = ctx.user_event().unwrap();
        let (queue, is_held) =
            (ctx.queue().unwrap(), || layer.live().contains_key("cl_command_queue"));
        assert!(is_held());
        drop(queue);
        eventually("the queue's release", || !is_held());
    });
}

#[test]
fn a_forgotten_gate_keeps_even_the_context() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let (queue, gate) = (ctx.queue().unwrap(), ctx.user_event().unwrap());
        let mut x = queue.upload(&[1]).unwrap();
        queue.wait_for(gate.event()).unwrap();
        queue.fill(&mut x, 2).unwrap();
        std::mem::forget(gate);
        drop((x, queue));
        drop(ctx);
        assert_eq!(layer.calls("clReleaseContext") + layer.calls("clReleaseMemObject"), 0);
    });
}

#[test]
fn kernels_views_and_queues_may_be_dropped_around_a_gate() {
    let test = |drops_first: bool| -> Result<()> {
        let ctx = Context::new()?;
        let program = ctx.build(AXPY)?;
        let queues = [ctx.queue()?, ctx.queue()?];
        let [mut x, mut y] = [queues[0].upload(&[1; 512])?, queues[0].upload(&[0; 512])?];
        let (gate, mut kernels) = (ctx.user_event()?, Vec::new());
        queues[0].wait_for(gate.event())?;
        for (queue, start) in [(0, 0), (0, 128), (1, 256), (1, 0), (0, 256), (1, 128)] {
            let (kernel, part) = (program.kernel("axpy")?, start..start + 128);
            let args = (1, x.slice(part.clone())?, y.slice_mut(part)?);
            // SAFETY: there is a work item for each element of both views.
            unsafe { queues[queue].launch(&kernel, 128, args) }?;
            kernels.push(kernel);
            std::mem::swap(&mut x, &mut y);
        }
        let late = (!drops_first).then_some((kernels, queues));
        gate.complete()?;
        drop(late);
        let queue = ctx.queue()?;
        let firsts = |values: Vec<i32>| Vec::from_iter(values.into_iter().step_by(128));
        assert_eq!(firsts(queue.download(&x)?), [2, 1, 1, 1]);
        assert_eq!(firsts(queue.download(&y)?), [1, 0, 2, 0]);
        Ok(())
    };
    Child::new().poisoned().run(|| [true, false].into_iter().try_for_each(test).unwrap());
}

/// NVIDIA's late submission, acted out on any driver.
#[test]
fn nothing_is_released_until_the_launches_behind_a_gate_are_submitted() {
    with_layer(|layer| {
        layer.pose_as_nvidia();
        let ctx = Context::new().unwrap();
        let (queue, program) = (ctx.queue().unwrap(), ctx.build(AXPY).unwrap());
        let (x, mut y) = (queue.upload(&[3]).unwrap(), queue.upload(&[1]).unwrap());
        let gate = ctx.user_event().unwrap();
        queue.wait_for(gate.event()).unwrap();
        axpy(&queue, &program.kernel("axpy").unwrap(), 2, &x, &mut y).unwrap();

        let (released, asked) = (layer.calls("clReleaseKernel"), layer.calls("clGetEventInfo"));
        let own = gate.event().as_core().unwrap().as_raw().addr();
        layer.on("clGetEventInfo", move |call| {
            let is_gate = call.get::<cl_event>("event").addr() == own;
            if is_gate || layer.calls("clGetEventInfo") > asked + 5 {
                return call.forward();
            }
            assert_eq!(layer.calls("clReleaseKernel"), released);
            call.answer(&CL_QUEUED.to_ne_bytes())
        });
        gate.complete().unwrap();
        assert!(layer.calls("clGetEventInfo") > asked + 5);
        assert_eq!(layer.calls("clReleaseKernel"), released + 1);
        assert_eq!(queue.download(&y).unwrap(), [7]);
    });
}

/// NVIDIA crashes on a new sub-buffer while it submits what any gate has set free. Its statuses are
/// acted out: the launch behind the first gate stays queued for a while after that is set.
#[test]
fn setting_one_of_two_gates_waits_for_just_the_commands_that_it_frees() {
    if Driver::current() == Driver::Oclgrind {
        skip("under another name, its flush hangs behind a gate");
    }
    with_layer(|layer| {
        layer.pose_as_nvidia();
        let ctx = Context::new().unwrap();
        let (queue, kernel) =
            (ctx.queue().unwrap(), ctx.build(AXPY).unwrap().kernel("axpy").unwrap());
        let (x, mut y) = (queue.upload(&[3]).unwrap(), queue.upload(&[1]).unwrap());
        let gates = [(); 2].map(|()| ctx.user_event().unwrap());
        let launches = gates.each_ref().map(|gate| {
            queue.wait_for(gate.event()).unwrap();
            let ((), event) = queue.record(|queue| axpy(queue, &kernel, 2, &x, &mut y)).unwrap();
            event
        });
        let [freed, held] = launches.each_ref().map(|it| it.as_core().unwrap().as_raw().addr());
        let asked = Arc::new(AtomicUsize::new(0));
        let count = Arc::clone(&asked);
        layer.on("clGetEventInfo", move |call| {
            let event = call.get::<cl_event>("event").addr();
            let is_queued = call.key() == Some(CL_EVENT_COMMAND_EXECUTION_STATUS)
                && (event == held || event == freed && count.fetch_add(1, Relaxed) < 5);
            if is_queued { call.answer(&CL_QUEUED.to_ne_bytes()) } else { call.forward() }
        });
        let [first, second] = gates;
        first.complete().unwrap();
        assert!(asked.load(Relaxed) > 5);
        layer.heal();
        second.complete().unwrap();
        assert_eq!(queue.download(&y).unwrap(), [13]);
    });
}

/// In elements: where a sub-buffer may start on every driver.
const ALIGNED: usize = 128;

fn pose_as_nvidia_for_views(layer: &Layer) {
    match Driver::current() {
        Driver::Oclgrind => skip("under another name, its flush hangs behind a gate"),
        Driver::Pocl7 => skip("under another name, it crashes on sub-buffers"),
        _ => layer.pose_as_nvidia(),
    }
}

/// Adds the first element of view `index` of `x` to `sum`.
fn add_view(queue: &Queue, kernel: &Kernel, x: &Buffer<i32>, index: usize, sum: &mut Buffer<i32>) {
    let view = x.slice(index * ALIGNED..=(index + 1) * ALIGNED).unwrap();
    // SAFETY: one work item touches the first element of each.
    unsafe { queue.launch(kernel, 1, (1, view, sum)) }.unwrap();
}

/// Statuses are acted out: commands stay submitted until the driver has been asked often enough.
#[test]
fn a_new_view_waits_until_the_commands_on_its_buffer_have_ended() {
    static LAG: AtomicUsize = AtomicUsize::new(0);
    with_layer(|layer| {
        pose_as_nvidia_for_views(layer);
        let ctx = Context::new().unwrap();
        let (queue, other) = (ctx.queue().unwrap(), ctx.queue().unwrap());
        let kernel = ctx.build(AXPY).unwrap().kernel("axpy").unwrap();
        let mut x = queue.upload(&[1; 8 * ALIGNED]).unwrap();
        let [mut sum, mut own] = [(); 2].map(|()| queue.upload(&[0]).unwrap());
        let gate = ctx.user_event().unwrap();
        let raw = gate.event().as_core().unwrap().as_raw().addr();
        layer.on("clGetEventInfo", move |call| {
            let is_late = call.key() == Some(CL_EVENT_COMMAND_EXECUTION_STATUS)
                && call.get::<cl_event>("event").addr() != raw
                && LAG.fetch_update(Relaxed, Relaxed, |lag| lag.checked_sub(1)).is_ok();
            if is_late { call.answer(&CL_SUBMITTED.to_ne_bytes()) } else { call.forward() }
        });
        let mut waits = |x: &Buffer<i32>, index| {
            LAG.store(50, Relaxed);
            add_view(&queue, &kernel, x, index, &mut sum);
            LAG.swap(0, Relaxed) == 0
        };
        layer.on("clCreateSubBuffer", |call| {
            assert_eq!(LAG.load(Relaxed), 0, "a command is still pending");
            call.forward()
        });

        queue.fill(&mut x, 2).unwrap();
        assert!(waits(&x, 0) && !waits(&x, 0));
        // A reader on another queue, which the launch itself need not wait for.
        queue.finish().unwrap();
        add_view(&other, &kernel, &x, 0, &mut own);
        assert!(waits(&x, 1));
        // The first fill is hidden behind the second, which must not be waited for.
        queue.fill(&mut x, 3).unwrap();
        queue.wait_for(gate.event()).unwrap();
        queue.fill(&mut x, 4).unwrap();
        assert!(waits(&x, 2));
        gate.complete().unwrap();
        assert_eq!(queue.download(&sum).unwrap(), [10]);
    });
}

/// A busy device is acted out: commands stay submitted for over a second.
#[test]
fn a_new_view_waits_however_long_the_commands_take() {
    with_layer(|layer| {
        pose_as_nvidia_for_views(layer);
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let kernel = ctx.build(AXPY).unwrap().kernel("axpy").unwrap();
        let (mut x, mut sum) = (queue.zeros(2 * ALIGNED).unwrap(), queue.zeros(1).unwrap());
        add_view(&queue, &kernel, &x, 0, &mut sum);
        queue.fill(&mut x, 2).unwrap();
        let end = Instant::now() + Duration::from_millis(1500);
        layer.on("clGetEventInfo", move |call| {
            let is_late =
                call.key() == Some(CL_EVENT_COMMAND_EXECUTION_STATUS) && Instant::now() < end;
            if is_late { call.answer(&CL_SUBMITTED.to_ne_bytes()) } else { call.forward() }
        });
        let view = x.slice(ALIGNED..=ALIGNED).unwrap();
        // SAFETY: one work item touches the first element of each.
        unsafe { queue.launch(&kernel, 1, (1, view, &mut sum)) }.unwrap();
        assert!(Instant::now() >= end);
        assert_eq!(queue.download(&sum).unwrap(), [2]);
    });
}

#[test]
fn a_new_view_gives_up_on_commands_behind_a_foreign_user_event() {
    with_layer(|layer| {
        pose_as_nvidia_for_views(layer);
        for is_adopted in [true, false] {
            let ctx = Context::new().unwrap();
            let queue = ctx.queue().unwrap();
            let kernel = ctx.build(AXPY).unwrap().kernel("axpy").unwrap();
            let (mut x, mut sum) = (queue.zeros(2 * ALIGNED).unwrap(), queue.zeros(1).unwrap());
            let foreign = ctx.as_core().create_user_event().unwrap();
            if is_adopted {
                // SAFETY: it is of this context, and is completed below.
                let event = unsafe { Event::from_core(&ctx, foreign.clone()) }.unwrap();
                queue.wait_for(&event).unwrap();
            } else {
                // SAFETY: as above.
                unsafe { queue.as_core().enqueue_barrier(cl_core::Events::after(&[&foreign])) }
                    .unwrap();
            }
            queue.fill(&mut x, 2).unwrap();
            add_view(&queue, &kernel, &x, 0, &mut sum);
            // SAFETY: all that the commands touch is alive.
            unsafe { foreign.set_status(cl_core::ExecutionStatus::COMPLETE) }.unwrap();
            assert_eq!(queue.download(&sum).unwrap(), [2]);
        }
    });
}

/// Views go when there are too many and when their buffer does, with or without a gate in the way.
#[test]
fn no_view_is_released_while_its_buffer_has_commands_pending() {
    const SLOW: &str = "kernel void slow(int a, global const int *x, volatile global int *y) {
        for (int i = 0; i < 50000; i++) *y += a * *x;
    }";
    static LAST: Mutex<Option<cl_core::Event>> = Mutex::new(None);
    static VIEWS: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    with_layer(|layer| {
        pose_as_nvidia_for_views(layer);
        layer.on("clCreateSubBuffer", |call| {
            let reply = call.forward();
            VIEWS.lock().push(reply.address());
            reply
        });
        layer.on("clReleaseMemObject", |call| {
            let mem = call.get::<cl_mem>("memobj").addr();
            if VIEWS.lock().extract_if(.., |view| *view == mem).count() > 0 {
                let status = LAST.lock().as_ref().unwrap().info(COMMAND_EXECUTION_STATUS);
                assert!(status.unwrap().has_ended(), "a launch on its buffer is pending");
            }
            call.forward()
        });
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let kernel = ctx.build(SLOW).unwrap().kernel("slow").unwrap();
        let (x, mut sum) = (queue.zeros(100 * ALIGNED).unwrap(), queue.zeros(1).unwrap());
        let mut launch = |index| {
            let add = |queue: &Queue| {
                add_view(queue, &kernel, &x, index, &mut sum);
                Ok(())
            };
            let ((), event) = queue.record(add).unwrap();
            *LAST.lock() = Some(event.as_core().unwrap().clone());
        };
        (0..40).for_each(&mut launch);
        let gate = ctx.user_event().unwrap();
        queue.wait_for(gate.event()).unwrap();
        (40..80).for_each(&mut launch);
        gate.complete().unwrap();
        (80..90).for_each(&mut launch);
        assert_eq!(VIEWS.lock().len(), 4 + 10, "the first four, and those since the gate");
        drop(x);
        ctx.pool().trim();
        eventually("the last views are released", || VIEWS.lock().is_empty());
        LAST.lock().take();
    });
}
