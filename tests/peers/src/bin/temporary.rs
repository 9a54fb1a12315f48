//! A 64 MiB temporary: made without a fill, used by one small launch, and dropped.

use opencl3::kernel::ExecuteKernel;
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE};
use peers::raw::Raw;
use peers::setup::{self, Opencl3};
use peers::transfer::Mover;
use peers::{Contest, Python, Result, ensure, raw, timed};
use std::ptr::{null, null_mut};
use std::time::Duration;

const SOURCE: &str = "kernel void tally(global uint *temporary, global uint *sums, uint n) {
    size_t i = get_global_id(0);
    temporary[i] = n + i;
    sums[i] += temporary[i];
}";
const LEN: usize = 16 << 20;
const ITEMS: usize = 64;
const TEMPORARIES: u32 = 50;
const ROUNDS: usize = 15;

/// Times `step` for each temporary and `finish` once.
fn turn(
    step: impl FnMut(u32) -> Result<()>,
    finish: impl FnOnce() -> Result<()>,
) -> Result<Duration> {
    Ok(timed(|| (0..TEMPORARIES).try_for_each(step).and_then(|()| finish()))? / TEMPORARIES)
}

fn main() -> Result<()> {
    let ctx = peers::context()?;
    let (device, queue) = (ctx.device(), ctx.queue()?);
    let python = Python::start(peers::PYOPENCL, device)?;
    let (kernel, mut sums) = (ctx.build(SOURCE)?.kernel("tally")?, queue.zeros::<u32>(ITEMS)?);

    let c = Raw::new(device)?;
    let (c_kernel, c_sums) = (c.kernel(SOURCE, "tally")?, c.upload(&[0; ITEMS])?);

    let ocl = setup::ocl(device, SOURCE)?;
    let mut ocl_sums = ocl.buffer_builder::<u32>().len(ITEMS).fill_val(0).build()?;
    let mut builder = ocl.kernel_builder("tally");
    let ocl_kernel =
        builder.global_work_size(ITEMS).arg(&ocl_sums).arg(&ocl_sums).arg(0u32).build()?;

    let cl3 = Opencl3::new(device, SOURCE)?;
    let cl3_kernel = opencl3::kernel::Kernel::create(&cl3.program, "tally")?;
    // SAFETY: there is no host pointer.
    let cl3_buffer =
        |len| unsafe { Buffer::<u32>::create(&cl3.context, CL_MEM_READ_WRITE, len, null_mut()) };
    let mut cl3_sums = (&cl3, cl3_buffer(ITEMS)?);
    cl3_sums.write(&[0; ITEMS])?;

    let mut contest = Contest::new("a 64 MiB temporary: create, launch, drop");
    contest.add("cl-hl", || {
        // SAFETY: each work item touches its own elements, and reads only what it has written.
        let step = |n| unsafe {
            Ok(queue.launch(&kernel, ITEMS, (&mut queue.uninit::<u32>(LEN)?, &mut sums, n))?)
        };
        turn(step, || Ok(queue.finish()?))
    });
    contest.add("raw calls", || {
        let (api, queue, kernel, sums) =
            (c.api, c.queue.as_raw(), c_kernel.as_raw(), c_sums.as_raw());
        // SAFETY: as above, and the arguments fit.
        let step = |n: u32| unsafe {
            let temporary = c.buffer(4 * LEN)?;
            let handle = temporary.as_raw();
            raw!(api, clSetKernelArg(kernel, 0, size_of_val(&handle), (&raw const handle).cast()));
            raw!(api, clSetKernelArg(kernel, 1, size_of_val(&sums), (&raw const sums).cast()));
            raw!(api, clSetKernelArg(kernel, 2, 4, (&raw const n).cast()));
            raw!(
                api,
                clEnqueueNDRangeKernel(
                    queue,
                    kernel,
                    1,
                    null(),
                    &ITEMS,
                    null(),
                    0,
                    null(),
                    null_mut()
                )
            );
            Ok(())
        };
        turn(step, || Ok(c.queue.finish()?))
    });
    contest.add("ocl", || {
        let step = |n: u32| {
            let temporary = ocl.buffer_builder::<u32>().len(LEN).build()?;
            ocl_kernel.set_arg(0, &temporary)?;
            ocl_kernel.set_arg(2, n)?;
            // SAFETY: as above.
            Ok(unsafe { ocl_kernel.enq() }?)
        };
        turn(step, || Ok(ocl.queue().finish()?))
    });
    contest.add("opencl3", || {
        // SAFETY: as above, and the arguments fit.
        let step = |n: u32| unsafe {
            let (temporary, mut launch) = (cl3_buffer(LEN)?, ExecuteKernel::new(&cl3_kernel));
            launch.set_arg(&temporary).set_arg(&cl3_sums.1).set_arg(&n);
            launch.set_global_work_size(ITEMS).enqueue_nd_range(&cl3.queue)?;
            Ok(())
        };
        turn(step, || Ok(cl3.queue.finish()?))
    });
    contest.add("PyOpenCL", || python.ask(&format!("temporary {LEN}")));
    contest.add("PyOpenCL, MemoryPool", || python.ask(&format!("pooled {LEN}")));
    let results = contest.run(ROUNDS)?;

    let expected =
        (0..ITEMS as u32).map(|i| (i..i + TEMPORARIES).sum::<u32>() * (ROUNDS as u32 + 1));
    let found = [
        queue.download(&sums)?,
        c.download(&c_sums, ITEMS)?,
        ocl_sums.download(ITEMS)?,
        cl3_sums.download(ITEMS)?,
    ];
    for (row, found) in results.rows.iter().zip(found) {
        ensure!(expected.clone().eq(found), "{} computed something else", row.name);
    }
    println!("{results}");
    Ok(())
}
