//! Handles of the layers below, both ways, and other code's commands in our order.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cl_core::{Events, ExecutionStatus, MemFlags, QueueProperties, WorkSize, info};
use cl_hl::{Buffer, Context, ErrorKind, Event, Kernel, Program, Queue};
use cl_tests::*;

use crate::scaffold::{AXPY, axpy};

fn core_context() -> (cl_core::Context, cl_core::Device) {
    let device = Context::new().unwrap().device().as_core().clone();
    (cl_core::Context::new(std::slice::from_ref(&device), None).unwrap(), device)
}

#[test]
fn adopted_objects_work_like_our_own_and_are_released_once() {
    with_layer(|layer| {
        let (core, device) = core_context();
        let core_queue = core.create_queue(&device, QueueProperties::PROFILING).unwrap();
        let mem = core.create_buffer_from(MemFlags::READ_ONLY, &[1, 2, 3]).unwrap();
        let built = core.create_program_with_source(&[AXPY]).unwrap();
        built.build(&[], "-cl-kernel-arg-info").unwrap();
        // SAFETY: nothing else uses these objects, and the C handle is alive.
        unsafe {
            let ctx =
                Context::from_core(cl_core::Context::from_raw(core.as_raw()).unwrap()).unwrap();
            let queue = Queue::from_core(&ctx, core_queue).unwrap();
            let mut x = Buffer::<i32>::from_core(&ctx, mem.clone()).unwrap();
            assert_eq!((ctx.as_core(), x.as_core(), x.len()), (&core, &mem, 3));
            let kernel = Kernel::from_core(&ctx, built.create_kernel("axpy").unwrap()).unwrap();
            let program = Program::from_core(&ctx, built).unwrap();

            let mut y = queue.zeros::<i32>(3).unwrap();
            let ((), ran) = queue.record(|queue| axpy(queue, &kernel, 2, &x, &mut y)).unwrap();
            axpy(&queue, &program.kernel("axpy").unwrap(), 10, &x, &mut y).unwrap();
            assert_eq!(queue.download(&y).unwrap(), [12, 24, 36]);
            ran.duration().unwrap();
            refused(
                queue.launch(&kernel, 3, (2.0f32, &x, &mut y)),
                ErrorKind::Argument,
                &["`int a`"],
            );
            refused(axpy(&queue, &kernel, 2, &y, &mut x), ErrorKind::Argument, &["ReadOnly"]);
        }
        drop((core, device, mem));
        layer.assert_no_leaks();
    });
}

#[test]
fn adopted_and_lent_memory_never_goes_to_the_pool() {
    let ctx = Context::new().unwrap();
    let queue = ctx.queue().unwrap();
    let adopted = ctx.as_core().create_buffer_from(MemFlags::READ_WRITE, &[7; 256]).unwrap();
    let own = queue.upload(&[7; 256]).unwrap();
    // SAFETY: the buffers are used by one owner at a time, with no command pending in between.
    unsafe {
        drop(Buffer::<i32>::from_core(&ctx, adopted.clone()).unwrap());
        let lent = queue.run_foreign([], [&own], |_, [], [own]| own.clone()).unwrap();
        drop(own);
        let _others = [(); 2].map(|()| queue.zeros::<i32>(256).unwrap());
        queue.finish().unwrap();
        for mem in [adopted, lent] {
            assert_eq!(
                queue.download(&Buffer::<i32>::from_core(&ctx, mem).unwrap()).unwrap(),
                [7; 256]
            );
        }
    }
}

#[test]
fn what_cannot_be_adopted_is_refused() {
    let (ctx, (other, device)) = (Context::new().unwrap(), core_context());
    let buffer =
        |core: &cl_core::Context| core.create_buffer_from(MemFlags::READ_WRITE, &[0u8; 6]).unwrap();
    let source = |core: &cl_core::Context| core.create_program_with_source(&[AXPY]).unwrap();
    let (foreign, whole) = (ErrorKind::ForeignContext, buffer(ctx.as_core()));
    // SAFETY: nothing is adopted.
    unsafe {
        let queue = other.create_queue(&device, QueueProperties::empty()).unwrap();
        refused(Queue::from_core(&ctx, queue.clone()), foreign, &["queue"]);
        let mut event = None;
        queue.enqueue_marker(Events::none().signal(&mut event)).unwrap();
        queue.finish().unwrap();
        refused(Event::from_core(&ctx, event.unwrap()), foreign, &["event"]);
        refused(Buffer::<u8>::from_core(&ctx, buffer(&other)), foreign, &["buffer"]);
        refused(Program::from_core(&ctx, source(&other)), foreign, &["program"]);
        refused(Program::from_core(&ctx, source(ctx.as_core())), ErrorKind::Build, &["not built"]);
        let part = whole.create_sub_buffer(MemFlags::empty(), 0, 4).unwrap();
        refused(Buffer::<u8>::from_core(&ctx, part), ErrorKind::Argument, &["its parent"]);
        refused(Buffer::<i32>::from_core(&ctx, whole), ErrorKind::Range, &["6 bytes", "i32"]);

        let other = Context::from_core(other).unwrap();
        let theirs = other.queue().unwrap().zeros::<u8>(1).unwrap();
        refused(
            ctx.queue().unwrap().run_foreign([], [&theirs], |_, _, _| ()),
            foreign,
            &["memory"],
        );
    }
}

#[test]
fn foreign_commands_run_between_ours_on_other_queues() {
    let ctx = Context::new().unwrap();
    let kernel = ctx.build(AXPY).unwrap().kernel("axpy").unwrap();
    for (out_of_order, panics) in [(false, false), (true, false), (true, true)] {
        let (before, after) = (ctx.queue().unwrap(), ctx.queue().unwrap());
        let queue = ctx.queue_builder().out_of_order(out_of_order).build().unwrap();
        let (mut x, mut y) = (before.zeros::<i32>(64).unwrap(), before.zeros::<i32>(64).unwrap());
        let gate = ctx.user_event().unwrap();
        before.wait_for(gate.event()).unwrap();
        before.fill(&mut x, 3).unwrap();

        // SAFETY: the kernel reads 64 elements of `x` and writes as many of `y`.
        let ran = catch_unwind(AssertUnwindSafe(|| unsafe {
            queue.run_foreign([&mut y], [&x], |queue, [y], [x]| {
                let kernel = kernel.as_core();
                kernel
                    .set_arg(0, &5)
                    .and(kernel.set_arg_mem(1, x))
                    .and(kernel.set_arg_mem(2, y))
                    .unwrap();
                queue.enqueue_kernel(kernel, WorkSize::new(&[64]), Events::none()).unwrap();
                assert!(!panics, "a panic that the test expects");
            })
        }));
        assert_eq!(ran.map(Result::unwrap).is_err(), panics);
        after.fill(&mut x, 100).unwrap();
        let product = after.download_async(&y).unwrap();
        gate.complete().unwrap();
        assert_eq!(product.wait().unwrap(), [15; 64]);
    }
}

#[test]
fn events_cross_in_both_directions() {
    let ctx = Context::new().unwrap();
    let queue = ctx.queue().unwrap();
    let theirs =
        ctx.as_core().create_queue(ctx.device().as_core(), QueueProperties::empty()).unwrap();
    let x = queue.zeros::<i32>(2).unwrap();
    let (zeroed, mut filled) = (queue.marker().unwrap(), None);
    // SAFETY: the fill stays inside `x`, and events order it against our commands.
    unsafe {
        let after = [zeroed.as_core().unwrap()];
        theirs
            .enqueue_fill_buffer(x.as_core(), &9, 4, 4, Events::after(&after).signal(&mut filled))
            .unwrap();
        // Nobody flushes their queue but the adopted event.
        let filled = Event::from_core(&ctx, filled.unwrap()).unwrap();
        queue.wait_for(&filled).unwrap();
        assert_eq!(queue.download(&x).unwrap(), [0, 9]);
        assert_eq!(
            filled.as_core().unwrap().info(info::event::COMMAND_QUEUE).unwrap(),
            theirs.as_raw().cast()
        );

        let user = ctx.as_core().create_user_event().unwrap();
        let adopted = Event::from_core(&ctx, user.clone()).unwrap();
        assert!(!adopted.status().unwrap().has_ended());
        user.set_status(ExecutionStatus::COMPLETE).unwrap();
        pollster::block_on(adopted.into_future()).unwrap();
    }
}

#[test]
fn foreign_commands_take_images_too() {
    let ctx = Context::new().unwrap();
    let (first, second) = (ctx.queue().unwrap(), ctx.queue().unwrap());
    let (mut image, mut bytes) =
        (first.image().zeros([2, 1]).unwrap(), first.zeros::<u8>(8).unwrap());
    let gate = ctx.user_event().unwrap();
    first.wait_for(gate.event()).unwrap();
    first.fill_image(image.region_mut([1..2, 0..1]).unwrap(), [9u8; 4]).unwrap();
    // SAFETY: two pixels of four bytes fill the buffer.
    let copied = unsafe {
        second.run_foreign([&mut bytes], [&image], |queue, [bytes], [image]| {
            queue.enqueue_copy_image_to_buffer(
                (bytes, 0),
                (image, [0; 3]),
                [2, 1, 1],
                Events::none(),
            )
        })
    };
    copied.unwrap().unwrap();
    gate.complete().unwrap();
    assert_eq!(first.download(&bytes).unwrap(), [0, 0, 0, 0, 9, 9, 9, 9]);
}
