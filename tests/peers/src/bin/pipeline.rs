//! 512 MiB of pinned memory uploaded, scrambled and downloaded in chunks, through rotating buffers.

use cl_hl::{Context, Kernel, Queue};
use peers::raw::Raw;
use peers::raw::cl_sys::cl_event;
use peers::{Contest, Result, ensure, random_words, raw, timed};
use std::ptr::{null, null_mut};
use std::time::Duration;

const SOURCE: &str = "kernel void scramble(global const uint *from, global uint *to, uint steps) {
    uint x = from[get_global_id(0)];
    for (uint step = 0; step < steps; step++) x = (x ^ x >> 15) * 2654435761u;
    to[get_global_id(0)] = x;
}";
const CHUNK: usize = 2 << 20;
const CHUNKS: usize = 64;
const BUFFERS: usize = 3;

fn main() -> Result<()> {
    let ctx = peers::context()?;
    // The kernel should take about as long as a copy.
    let steps = if ctx.device().host_unified_memory()? { 1 } else { 256 };
    let data = random_words(CHUNK * CHUNKS, 1);
    let (from, mut to) = (ctx.pinned_from_slice(&data)?, ctx.pinned_zeros(data.len())?);
    let (queues, kernel) =
        ([ctx.queue()?, ctx.queue()?, ctx.queue()?], ctx.build(SOURCE)?.kernel("scramble")?);
    let c = Raw::on(&queues[0])?;
    let c_queues = [c.another_queue()?, c.another_queue()?, c.another_queue()?];
    let c_kernel = c.kernel(SOURCE, "scramble")?;

    let to = std::cell::RefCell::new(&mut to[..]);
    let checked = |turn: &dyn Fn(&mut [u32]) -> Result<Duration>| {
        let to = &mut **to.borrow_mut();
        to.fill(0);
        let time = turn(to)?;
        let scramble = |x| (0..steps).fold(x, |x: u32, _| (x ^ x >> 15).wrapping_mul(2654435761));
        let is_right = data.iter().zip(to).step_by(4099).all(|(&x, y)| scramble(x) == *y);
        ensure!(is_right, "the result is wrong");
        Ok(time)
    };
    let title = "upload, compute and download 512 MiB in 64 chunks";
    let mut contest = Contest::new(title).moving(size_of_val(&data[..]));
    contest.add("raw calls, three queues", || {
        checked(&|to| by_hand(&c, &c_queues, &c_kernel, steps, &from, to))
    });
    contest.add("cl-hl, three queues", || {
        checked(&|to| automatic(&ctx, queues.each_ref(), &kernel, steps, &from, to))
    });
    contest.add("cl-hl, one queue", || {
        checked(&|to| automatic(&ctx, [&queues[0]; 3], &kernel, steps, &from, to))
    });
    println!("{}", contest.run(9)?);
    Ok(())
}

fn automatic(
    ctx: &Context,
    [up, work, down]: [&Queue; 3],
    kernel: &Kernel,
    steps: u32,
    from: &[u32],
    to: &mut [u32],
) -> Result<Duration> {
    let pair = |_| Ok((up.zeros::<u32>(CHUNK)?, up.zeros::<u32>(CHUNK)?));
    let mut buffers = (0..BUFFERS).map(pair).collect::<Result<Vec<_>>>()?;
    up.finish()?;
    timed(|| {
        Ok(ctx.scope(|s| {
            for (index, (from, to)) in from.chunks(CHUNK).zip(to.chunks_mut(CHUNK)).enumerate() {
                let (x, y) = &mut buffers[index % BUFFERS];
                s.write(up, x, from)?;
                // SAFETY: each work item touches its own elements.
                unsafe { work.launch(kernel, CHUNK, (&*x, &mut *y, steps)) }?;
                s.read(down, y, to)?;
            }
            Ok(())
        })?)
    })
}

fn by_hand(
    c: &Raw,
    queues: &[cl_hl::cl_core::Queue; 3],
    kernel: &cl_hl::cl_core::Kernel,
    steps: u32,
    from: &[u32],
    to: &mut [u32],
) -> Result<Duration> {
    let buffers = (0..2 * BUFFERS).map(|_| c.buffer(4 * CHUNK)).collect::<Result<Vec<_>>>()?;
    buffers.iter().try_for_each(|buffer| c.touch(buffer))?;
    let (api, kernel, size) = (c.api, kernel.as_raw(), 4 * CHUNK);
    let [up, work, down] = queues.each_ref().map(|queue| queue.as_raw());
    // For each chunk: written, computed, read.
    let mut events: [[cl_event; 3]; CHUNKS] = [[null_mut(); 3]; CHUNKS];
    // SAFETY: the events order all uses of each buffer, and the last of them is waited for.
    timed(|| unsafe {
        for (index, (from, to)) in from.chunks(CHUNK).zip(to.chunks_mut(CHUNK)).enumerate() {
            let [x, y] = [0, BUFFERS].map(|first| buffers[first + index % BUFFERS].as_raw());
            let [_, x_is_free, y_is_free] =
                index.checked_sub(BUFFERS).map_or([null_mut(); 3], |last| events[last]);
            let (reuses, [written, computed, read]) =
                (u32::from(index >= BUFFERS), &mut events[index]);

            let after = if reuses > 0 { &raw const x_is_free } else { null() };
            raw!(
                api,
                clEnqueueWriteBuffer(
                    up,
                    x,
                    0,
                    0,
                    size,
                    from.as_ptr().cast(),
                    reuses,
                    after,
                    written
                )
            );
            raw!(api, clFlush(up));
            raw!(api, clSetKernelArg(kernel, 0, size_of_val(&x), (&raw const x).cast()));
            raw!(api, clSetKernelArg(kernel, 1, size_of_val(&y), (&raw const y).cast()));
            raw!(api, clSetKernelArg(kernel, 2, 4, (&raw const steps).cast()));
            let after = [*written, y_is_free];
            raw!(
                api,
                clEnqueueNDRangeKernel(
                    work,
                    kernel,
                    1,
                    null(),
                    &CHUNK,
                    null(),
                    1 + reuses,
                    after.as_ptr(),
                    computed
                )
            );
            raw!(api, clFlush(work));
            raw!(
                api,
                clEnqueueReadBuffer(down, y, 0, 0, size, to.as_mut_ptr().cast(), 1, computed, read)
            );
            raw!(api, clFlush(down));
        }
        raw!(api, clWaitForEvents(1, &events[CHUNKS - 1][2]));
        for &event in events.as_flattened() {
            raw!(api, clReleaseEvent(event));
        }
        Ok(())
    })
}
