use super::kernels::{STEP, stepped};
use super::{Verdict, holds, numbers, same};
use cl_hl::Queue;
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// The steps give another result in any other order.
pub fn several(queue: &Queue) -> Verdict {
    let ctx = queue.context();
    let queues = [queue.clone(), ctx.queue()?, ctx.queue_builder().out_of_order(true).build()?];
    let (step, mut expected) = (ctx.build(STEP)?.kernel("advance")?, numbers(256));
    let mut x = queue.upload(&expected)?;
    for (by, queue) in (0..20u32).zip(queues.iter().cycle()) {
        // SAFETY: each work item touches its own element.
        unsafe { queue.launch(&step, x.len(), (&mut x, by)) }?;
        expected = stepped(&expected, by);
    }
    same("a buffer that three queues share", &queues[2].download(&x)?, &expected)
}

pub fn events(queue: &Queue) -> Verdict {
    let (ctx, start) = (queue.context(), Instant::now());
    let timed = ctx.queue_builder().profiling(true).build()?;
    let (x, mut y) = (timed.upload(&numbers(5000))?, timed.zeros::<u32>(5000)?);
    let gate = ctx.user_event()?;
    timed.wait_for(gate.event())?;
    let ((), copied) = timed.record(|queue| queue.copy(&mut y, &x))?;
    let (sender, receiver) = mpsc::channel();
    copied.on_complete(move |result| _ = sender.send(result))?;
    holds(
        receiver.recv_timeout(Duration::from_millis(30)).is_err(),
        "a copy did not wait for a user event",
    )?;
    gate.complete()?;
    receiver.recv()??;
    let (took, passed) = (copied.duration()?, start.elapsed());
    holds(
        took <= passed,
        format_args!("a copy is timed at {took:?}, but only {passed:?} have passed"),
    )?;
    same("a copy behind a user event", &queue.download(&y)?, &numbers(5000))
}

pub fn futures(queue: &Queue) -> Verdict {
    let values = numbers(5000);
    let there_and_back =
        async { queue.download_async(&queue.upload_async(values.clone())?.await?)?.await };
    let awaited =
        tokio::runtime::Builder::new_current_thread().build()?.block_on(there_and_back)?;
    same("an awaited download", &awaited, &values)?;

    let (mut x, mut back) = (queue.zeros::<u32>(5000)?, vec![0; 5000]);
    queue.context().scope(|scope| {
        scope.write(queue, &mut x, &values)?;
        scope.read(queue, &x, &mut back)
    })?;
    same("a read in a scope", &back, &values)
}
