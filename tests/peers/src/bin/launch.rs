//! What one launch costs: a tiny kernel whose four arguments change every time.

use cl_hl::{Context, Device};
use opencl3::kernel::ExecuteKernel;
use opencl3::memory::{CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE};
use peers::raw::Raw;
use peers::setup::{self, Opencl3};
use peers::{Contest, Result, Results, ensure, random_words, raw, timed};
use std::ptr::{null, null_mut};
use std::time::Duration;

const SOURCE: &str = "kernel void stir(uint a, global const uint *x, global uint *y, uint b) {
    size_t i = get_global_id(0);
    y[i] += a * x[i] + b;
}";
const LEN: usize = 64;
/// Launches in one turn. Even, so that each turn starts with the same buffers.
const LAUNCHES: u32 = 400;
/// Launches before each turn, while the device changes over to the contender's context.
const LEAD_IN: u32 = 40;
const ROUNDS: usize = 30;
/// Two contexts of one driver differ a little, so the rounds are spread over several.
const SETUPS: usize = 6;

fn main() -> Result<()> {
    let ctx = peers::context()?;
    let runs = (0..SETUPS).map(|_| contest(ctx.device())).collect::<Result<Vec<_>>>()?;
    runs.into_iter().reduce(Results::merge).inspect(|results| println!("{results}"));
    Ok(())
}

/// The values of the `n`th launch. `a` is odd, so that no bit of the data stops mattering.
fn values(n: u32) -> (u32, u32) {
    (2 * n + 1, n)
}

/// Times `launch_and_finish`, which issues as many launches as it is told and waits for them.
fn turn(mut launch_and_finish: impl FnMut(u32) -> Result<()>) -> Result<Duration> {
    launch_and_finish(LEAD_IN)?;
    Ok(timed(|| launch_and_finish(LAUNCHES))? / LAUNCHES)
}

fn contest(device: &Device) -> Result<Results> {
    let data = [random_words(LEN, 1), random_words(LEN, 2)];

    let ctx = Context::builder().devices(std::slice::from_ref(device)).build()?;
    let queue = ctx.queue()?;
    let kernel = ctx.build(SOURCE)?.kernel("stir")?;
    let mut buffers = [queue.upload(&data[0])?, queue.upload(&data[1])?];

    // The peers cannot share cl-hl's queue, so the raw calls also show what a context of its own costs.
    let raws = [Raw::on(&queue)?, Raw::new(device)?].map(|c| {
        let (kernel, buffers) =
            (c.kernel(SOURCE, "stir")?, [c.upload(&data[0])?, c.upload(&data[1])?]);
        anyhow::Ok((c, kernel, buffers))
    });
    let raws = raws.into_iter().collect::<Result<Vec<_>>>()?;

    let ocl = setup::ocl(device, SOURCE)?;
    let ocl_upload = |data| ocl.buffer_builder::<u32>().len(LEN).copy_host_slice(data).build();
    let ocl_buffers = [ocl_upload(&data[0])?, ocl_upload(&data[1])?];
    let mut builder = ocl.kernel_builder("stir");
    builder.global_work_size(LEN).arg(0u32).arg(&ocl_buffers[0]).arg(&ocl_buffers[1]).arg(0u32);
    let ocl_kernel = builder.build()?;

    let cl3 = Opencl3::new(device, SOURCE)?;
    let cl3_kernel = opencl3::kernel::Kernel::create(&cl3.program, "stir")?;
    // SAFETY: the driver copies `LEN` words during the call.
    let cl3_upload = |data: &[u32]| unsafe {
        let (flags, host) = (CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, data.as_ptr().cast_mut());
        opencl3::memory::Buffer::<u32>::create(&cl3.context, flags, LEN, host.cast())
    };
    let cl3_buffers = [cl3_upload(&data[0])?, cl3_upload(&data[1])?];

    let mut contest = Contest::new("one launch with four arguments");
    for (name, (c, c_kernel, c_buffers)) in
        ["raw calls", "raw calls, own context"].iter().zip(&raws)
    {
        contest.add(name, || {
            let (api, queue, kernel) = (c.api, c.queue.as_raw(), c_kernel.as_raw());
            let [mut x, mut y] = [c_buffers[0].as_raw(), c_buffers[1].as_raw()];
            // SAFETY: the arguments fit, and each work item touches its own elements.
            turn(|count| unsafe {
                for (a, b) in (0..count).map(values) {
                    raw!(api, clSetKernelArg(kernel, 0, 4, (&raw const a).cast()));
                    raw!(api, clSetKernelArg(kernel, 1, size_of_val(&x), (&raw const x).cast()));
                    raw!(api, clSetKernelArg(kernel, 2, size_of_val(&y), (&raw const y).cast()));
                    raw!(api, clSetKernelArg(kernel, 3, 4, (&raw const b).cast()));
                    let (offset, local, event) = (null(), null(), null_mut());
                    raw!(
                        api,
                        clEnqueueNDRangeKernel(
                            queue,
                            kernel,
                            1,
                            offset,
                            &LEN,
                            local,
                            0,
                            null(),
                            event
                        )
                    );
                    (x, y) = (y, x);
                }
                raw!(api, clFinish(queue));
                Ok(())
            })
        });
    }
    contest.add("cl-hl", || {
        turn(|count| {
            let [mut x, mut y] = buffers.each_mut();
            for (a, b) in (0..count).map(values) {
                // SAFETY: each work item touches its own elements.
                unsafe { queue.launch(&kernel, LEN, (a, &*x, &mut *y, b)) }?;
                (x, y) = (y, x);
            }
            Ok(queue.finish()?)
        })
    });
    contest.add("ocl", || {
        turn(|count| {
            let [mut x, mut y] = ocl_buffers.each_ref();
            for (a, b) in (0..count).map(values) {
                ocl_kernel.set_arg(0, a)?;
                ocl_kernel.set_arg(1, x)?;
                ocl_kernel.set_arg(2, y)?;
                ocl_kernel.set_arg(3, b)?;
                // SAFETY: each work item touches its own elements.
                unsafe { ocl_kernel.enq() }?;
                (x, y) = (y, x);
            }
            Ok(ocl.queue().finish()?)
        })
    });
    contest.add("opencl3", || {
        turn(|count| {
            let [mut x, mut y] = cl3_buffers.each_ref();
            for (a, b) in (0..count).map(values) {
                // SAFETY: the arguments fit, and each work item touches its own elements.
                unsafe {
                    let mut launch = ExecuteKernel::new(&cl3_kernel);
                    launch.set_arg(&a).set_arg(x).set_arg(y).set_arg(&b);
                    launch.set_global_work_size(LEN).enqueue_nd_range(&cl3.queue)?;
                }
                (x, y) = (y, x);
            }
            Ok(cl3.queue.finish()?)
        })
    });
    let results = contest.run(ROUNDS)?;

    let found = raws.iter().map(|(c, _, buffers)| c.download(&buffers[0], LEN));
    let mut found = found.collect::<Result<Vec<_>>>()?;
    found.extend([queue.download(&buffers[0])?, vec![0; LEN], vec![0; LEN]]);
    ocl_buffers[0].read(&mut found[3]).enq()?;
    // SAFETY: the call blocks.
    unsafe { cl3.queue.enqueue_read_buffer(&cl3_buffers[0], 1, 0, &mut found[4], &[]) }?;
    let expected = on_the_host(data);
    for (row, found) in results.rows.iter().zip(found) {
        ensure!(found == expected, "{} computed something else", row.name);
    }
    Ok(results)
}

/// The first buffer after all rounds.
fn on_the_host([mut x, mut y]: [Vec<u32>; 2]) -> Vec<u32> {
    for (a, b) in (0..=ROUNDS).flat_map(|_| (0..LEAD_IN).chain(0..LAUNCHES)).map(values) {
        for (y, x) in y.iter_mut().zip(&x) {
            *y = y.wrapping_add(a.wrapping_mul(*x)).wrapping_add(b);
        }
        (x, y) = (y, x);
    }
    x
}
