//! What a library that is built on cl-hl needs: a context to share, queues to keep, bounded waits
//! and generic kernels.

use std::fmt::Debug;
use std::time::Duration;
use std::{ptr, thread};

use cl_hl::{ClType, Context, ErrorKind, Int4, Result};
use cl_tests::{Driver, isolated, refused, with_layer};

const LONG: Duration = Duration::from_secs(60);

#[test]
fn the_shared_context_is_one_until_it_is_lost() {
    isolated(|| {
        let threads = [(); 4].map(|()| thread::spawn(|| Context::shared().unwrap()));
        let first = Context::shared().unwrap();
        assert!(threads.into_iter().all(|thread| ptr::eq(thread.join().unwrap(), first)));

        let (queue, gate) = (first.queue().unwrap(), first.user_event().unwrap());
        queue.wait_for(gate.event()).unwrap();
        gate.fail("on purpose").unwrap();
        refused(queue.finish(), ErrorKind::ContextLost, &["on purpose"]);
        let second = Context::shared().unwrap();
        assert!(!ptr::eq(first, second) && ptr::eq(second, Context::shared().unwrap()));
        let queue = second.queue().unwrap();
        assert_eq!(queue.download(&queue.upload(&[5]).unwrap()).unwrap(), [5]);
    });
}

#[test]
fn a_clone_is_the_same_queue_and_outlives_the_original() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let (clone, mut x) = (queue.clone(), queue.zeros::<i32>(2).unwrap());
        assert_eq!(clone.as_core(), queue.as_core());
        drop(queue);
        // It is still the context's only queue.
        let before = layer.events_made();
        clone.fill(&mut x, 7).unwrap();
        assert_eq!(layer.events_made(), before);
        assert_eq!(clone.download(&x).unwrap(), [7, 7]);
        drop((clone, x));
        drop(ctx);
        layer.assert_no_leaks();
    });
}

#[test]
fn a_clone_inside_record_is_recorded_only_until_that_returns() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let mut x = queue.zeros::<i32>(1).unwrap();
        let fill = |inner: &_| {
            let clone = cl_hl::Queue::clone(inner);
            clone.fill(&mut x, 1).map(|()| clone)
        };
        let (escaped, _) = queue.record(fill).unwrap();
        drop(queue);
        (0..100).for_each(|value| escaped.fill(&mut x, value).unwrap());
        assert_eq!(escaped.download(&x).unwrap(), [99]);
        assert!(layer.live().values().sum::<usize>() < 20, "{:?}", layer.live());
    });
}

#[test]
fn a_wait_gives_up_in_time_and_can_be_repeated() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, gate) = (ctx.queue()?, ctx.user_event()?);
    let mut x = queue.zeros::<i32>(1)?;
    queue.wait_for(gate.event())?;
    queue.fill(&mut x, 3)?;
    let filled = queue.marker()?;
    assert!(!filled.wait_timeout(Duration::ZERO)?);
    assert!(!queue.finish_timeout(Duration::from_millis(20))?);
    if Driver::current() == Driver::Oclgrind {
        // It is not thread-safe while a queue waits for a user event.
        gate.complete()?;
    } else {
        thread::scope(|scope| {
            scope.spawn(|| gate.complete().unwrap());
            filled.wait_timeout(LONG).map(|ended| assert!(ended))
        })?;
    }
    assert!(queue.finish_timeout(LONG)? && filled.wait_timeout(Duration::MAX)?);
    assert_eq!(queue.download(&x)?, [3]);

    let failing = ctx.user_event()?;
    let event = failing.event().clone();
    failing.fail("no data")?;
    refused(event.wait_timeout(LONG), ErrorKind::ContextLost, &["no data"]);
    Ok(())
}

#[test]
fn a_types_c_name_makes_a_kernel_generic() -> Result<()> {
    fn swap<T: ClType + PartialEq + Debug>(ctx: &Context, [a, b]: [T; 2]) -> Result<()> {
        let source = "typedef struct { T it; } Box;
            kernel void k(global void *x) { global Box *p = x; Box a = p[0]; p[0] = p[1]; p[1] = a; }";
        let program = ctx.program().declare::<T>().define("T", T::LAYOUT.c_name());
        let (kernel, queue) = (program.source("k.cl", source).build()?.kernel("k")?, ctx.queue()?);
        let mut x = queue.upload(&[a, b])?;
        // SAFETY: one work item touches the two elements.
        unsafe { queue.launch(&kernel, 1, &mut x) }?;
        assert_eq!(queue.download(&x)?, [b, a]);
        Ok(())
    }
    #[derive(Clone, Copy, Debug, PartialEq, ClType)]
    #[repr(C)]
    struct Pair(i32, f32);

    let ctx = Context::new()?;
    swap(&ctx, [1.5f32, 2.5])?;
    swap(&ctx, [Int4::splat(1), Int4::splat(2)])?;
    assert_eq!(<[[u16; 3]; 2]>::LAYOUT.c_name(), "ushort[2][3]");
    swap(&ctx, [Pair(1, 2.0), Pair(3, 4.0)])
}
