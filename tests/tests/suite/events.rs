//! Events, futures, callbacks and scopes.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::mpsc::channel;
use std::thread;
use std::time::Duration;

use cl_hl::ErrorKind::{ContextLost, Range, Unsupported};
use cl_hl::{Context, Event, ExecutionStatus, Result};
use cl_tests::{known_faults, refused};
use pollster::block_on;

const A_WHILE: Duration = Duration::from_millis(100);

#[test]
fn status_follows_the_commands() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, other) = (ctx.queue()?, ctx.queue_builder().out_of_order(true).build()?);
    let gate = ctx.user_event()?;
    queue.wait_for(gate.event())?;
    let first = queue.marker()?;
    other.wait_for(&first)?;
    other.barrier()?;
    let second = other.marker()?;
    assert!(!first.status()?.has_ended());
    thread::sleep(A_WHILE);
    assert!(!second.status()?.has_ended());
    gate.complete()?;
    Event::wait_all([&second, &first])?;
    assert_eq!([first.status()?, second.status()?], [ExecutionStatus::COMPLETE; 2]);
    Ok(())
}

#[test]
fn record_times_just_its_commands() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue_builder().profiling(true).build()?;
    let (x, mut y) = (queue.upload(&vec![3u32; 1 << 18])?, queue.zeros::<u32>(1 << 18)?);
    let (inner, outer) = queue.record(|queue| {
        let ((), first) = queue.record(|queue| queue.copy(&mut y, &x))?;
        let ((), second) =
            queue.record(|queue| queue.copy(&mut y.slice_mut(1..)?, &x.slice(1..)?))?;
        Ok([first, second])
    })?;
    assert_eq!(outer.duration()?, inner[0].duration()? + inner[1].duration()?);
    assert_eq!(queue.download(&y.slice(..2)?)?, [3, 3]);
    assert_eq!(queue.record(|_| Ok(()))?.1.duration()?, Duration::ZERO);
    refused(
        ctx.queue()?.record(|queue| queue.fill(&mut y, 1))?.1.duration(),
        Unsupported,
        &["profiling(true)"],
    );
    // Waiting first would never end.
    refused(ctx.user_event()?.event().duration(), Unsupported, &["no times"]);
    Ok(())
}

#[test]
fn a_future_is_polled_only_when_it_can_finish() {
    known_faults::check(|| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let x = queue.upload(&[1, 2, 3]).unwrap();
        let gate = ctx.user_event().unwrap();
        queue.wait_for(gate.event()).unwrap();
        let (download, marker) = (queue.download_async(&x).unwrap(), queue.marker().unwrap());
        let (mut both, mut polls) = (pin!(async { marker.await.and(download.await) }), 0);
        let values = thread::scope(|s| {
            s.spawn(|| {
                thread::sleep(A_WHILE);
                gate.complete().unwrap();
            });
            block_on(poll_fn(|task| {
                polls += 1;
                both.as_mut().poll(task)
            }))
        });
        assert_eq!(values.unwrap(), [1, 2, 3]);
        assert!(polls <= 3, "{polls} polls");
    });
}

#[test]
fn callbacks_run_once_and_survive_a_panic() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let (sender, receiver) = channel();
    let report = |name: &'static str| {
        let sender = sender.clone();
        move |outcome: Result<()>| sender.send((name, outcome.is_ok())).unwrap()
    };
    let ended = queue.marker()?;
    ended.wait()?;
    ended.on_complete(|_| panic!("on purpose"))?;
    ended.on_complete(report("ended"))?;
    assert_eq!(receiver.recv().unwrap(), ("ended", true));

    let gate = ctx.user_event()?;
    queue.wait_for(gate.event())?;
    let held = queue.marker()?;
    held.on_complete(report("held"))?;
    assert!(receiver.recv_timeout(A_WHILE).is_err());
    gate.complete()?;
    drop(sender);
    assert_eq!(receiver.iter().collect::<Vec<_>>(), [("held", true)]);
    Ok(())
}

#[test]
fn a_failed_user_event_reaches_whatever_waits_with_the_first_cause() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let mut x = queue.zeros::<i32>(1)?;
    let (first, second) = (ctx.user_event()?, ctx.user_event()?);
    queue.wait_for_all([first.event(), second.event()])?;
    let (download, marker) = (queue.download_async(&x)?, queue.marker()?);
    let (sender, receiver) = channel();
    marker.on_complete(move |outcome| sender.send(outcome).unwrap())?;
    first.fail("the camera is gone")?;
    // The second event still holds the queue; nothing may wait for it now.
    let cause = ["the camera is gone"];
    refused(receiver.recv().unwrap(), ContextLost, &cause);
    refused(block_on(download), ContextLost, &cause);
    refused(queue.map(&mut x), ContextLost, &cause);
    second.fail("something else")?;
    refused(marker.wait(), ContextLost, &cause);
    refused(marker.status(), ContextLost, &cause);
    Ok(())
}

#[test]
fn a_user_event_that_failed_earlier_is_not_waited_past() -> Result<()> {
    for on_queue in [true, false] {
        let ctx = Context::new()?;
        let (queue, gate) = (ctx.queue()?, ctx.user_event()?);
        let event = gate.event().clone();
        gate.fail("too late")?;
        queue.finish()?;
        refused(
            if on_queue { queue.wait_for(&event) } else { event.wait() },
            ContextLost,
            &["too late"],
        );
    }
    Ok(())
}

#[test]
fn a_scope_ends_its_transfers_after_an_error_and_after_a_panic() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let x = queue.upload(&vec![7u8; 8 << 20])?;
    let (mut first, mut second, mut short) = (vec![0; x.len()], vec![0; x.len()], [0]);
    let failed = ctx.scope(|s| {
        s.read(&queue, &x, &mut first)?;
        s.read(&queue, &x, &mut short)
    });
    assert_eq!(first.last(), Some(&7));
    refused(failed, Range, &["read"]);
    let panicked = catch_unwind(AssertUnwindSafe(|| {
        ctx.scope(|s| -> Result<()> {
            s.read(&queue, &x, &mut second)?;
            std::panic::resume_unwind(Box::new(()))
        })
    }));
    assert_eq!(second.last(), Some(&7));
    assert!(panicked.is_err());
    Ok(())
}
