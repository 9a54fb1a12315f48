//! A process may end while the driver is still at work, such as compiling for a first launch.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use cl_hl::{Context, Queue, Result};
use cl_tests::{Child, Ending, Layer};

/// Launches a kernel that no cache has, and does not wait.
fn launch_new_kernel(queue: &Queue) -> Result<()> {
    let source = "kernel void k(global float *x) { *x = sin(*x) + SEED; printf(\"it ran\\n\"); }";
    let program =
        queue.context().program().define("SEED", fastrand::u16(..)).source("k.cl", source);
    // SAFETY: one work item touches the one element.
    unsafe { queue.launch(&program.build()?.kernel("k")?, 1, &mut queue.zeros::<f32>(1)?) }
}

/// Without a wait, only some such processes crash on PoCL, but in none does the kernel get to print.
fn exits_cleanly(body: fn() -> Result<()>) {
    let cache = tempfile::tempdir().unwrap();
    for _ in 0..2 {
        let child = Child::new().env("POCL_CACHE_DIR", cache.path());
        child.timeout(Duration::from_secs(50)).inspect(
            || body().unwrap(),
            |outcome| {
                assert!(
                    outcome.ending == Ending::Passed && outcome.output.contains("it ran"),
                    "{outcome:?}"
                )
            },
        );
    }
}

/// The same where only the wait at the exit can let the kernel run.
fn is_waited_for(body: fn() -> Result<()>) {
    if cfg!(not(unix)) {
        cl_tests::skip("the system ends all threads at the exit, so nothing waits for them");
    }
    exits_cleanly(body);
}

#[test]
fn after_dropping_the_context() {
    exits_cleanly(|| {
        let ctx = Context::new()?;
        let queue = ctx.queue()?;
        launch_new_kernel(&queue)?;
        let end = queue.marker()?.as_core()?.try_clone()?;
        drop(queue);
        drop(ctx);
        assert!(end.info(cl_core::info::event::COMMAND_EXECUTION_STATUS)?.has_ended());
        Ok(())
    });
}

#[test]
fn with_a_leaked_context() {
    is_waited_for(|| launch_new_kernel(&Context::new()?.leak().queue()?));
}

#[test]
fn with_a_queue_that_is_still_alive() {
    is_waited_for(|| launch_new_kernel(Box::leak(Box::new(Context::new()?.leak().queue()?))));
}

#[test]
fn after_dropping_pinned_memory_of_a_leaked_context() {
    static IS_UNMAPPING: AtomicBool = AtomicBool::new(false);
    is_waited_for(|| {
        Layer::watch(|layer| {
            let pinned = Context::new().unwrap().leak().pinned_zeros::<u8>(1 << 20).unwrap();
            layer.on("clEnqueueUnmapMemObject", |call| {
                IS_UNMAPPING.store(true, SeqCst);
                call.forward()
            });
            layer.on("clGetEventInfo", |call| {
                if IS_UNMAPPING.swap(false, SeqCst) {
                    println!("it ran");
                }
                call.forward()
            });
            drop(pinned);
        });
        Ok(())
    });
}

#[test]
fn after_dropping_the_user_event_that_held_the_launch() {
    exits_cleanly(|| {
        let ctx = Context::new()?;
        let (queue, gate) = (ctx.queue()?, ctx.user_event()?);
        queue.wait_for(gate.event())?;
        launch_new_kernel(&queue)
    });
}

#[test]
fn with_a_user_event_that_is_never_set() {
    is_waited_for(|| {
        let ctx = Context::new()?;
        let (queue, gate) = (ctx.queue()?, ctx.user_event()?);
        launch_new_kernel(&queue)?;
        queue.wait_for(gate.event())?;
        std::mem::forget(gate);
        launch_new_kernel(&queue)
    });
}
