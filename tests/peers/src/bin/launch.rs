//! What one launch costs: a tiny kernel whose four arguments change every time, beside the peers.
//! Then other ways to pass its arguments, each beside the raw calls that do the same.

use cl_hl::cl_core::{self, MemFlags};
use cl_hl::{ArgList, Buffer, Context, Device, Kernel, Local, Queue};
use opencl3::kernel::ExecuteKernel;
use opencl3::memory::{CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE};
use peers::raw::Raw;
use peers::raw::cl_sys::{cl_kernel, cl_mem};
use peers::setup::{self, Opencl3};
use peers::{Contest, Result, Results, ensure, random_words, raw, set_args, timed};
use std::ptr::{null, null_mut};
use std::time::Duration;

#[path = "../typed/generated/stir.rs"]
mod typed;

const SOURCE: &str = include_str!("../typed/kernels/stir.cl");
const OFFSET_SOURCE: &str = "kernel void stir(
    uint a, global const uint *x, ulong x_at, global uint *y, ulong y_at, uint b, local uint *room
) {
    size_t i = get_global_id(0), own = get_local_id(0);
    room[own] = a * x[x_at + i];
    y[y_at + i] += room[own] + b;
}";
const LEN: usize = 64;
/// Where views start: aligned for a sub-buffer on every driver. As many elements follow them.
const MARGIN: usize = 1024;
/// Launches in one turn. Even, so that each turn starts with the same buffers.
const LAUNCHES: u32 = 400;
/// Launches before each turn, while the device changes over to the contender's context.
const LEAD_IN: u32 = 40;
const ROUNDS: usize = 30;
/// Two contexts of one driver differ a little, so the rounds are spread over several.
const SETUPS: usize = 6;
/// The same for each variant, whose contenders share a context.
const VARIANT_SETUPS: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum Variant {
    Views,
    Offsets,
    List,
    IdleQueue,
}

const VARIANTS: [(Variant, &str); 4] = [
    (Variant::Views, "one launch on two aligned views"),
    (Variant::Offsets, "one launch on two views with offsets, and local memory"),
    (Variant::List, "one launch with a prebuilt ArgList"),
    (Variant::IdleQueue, "one launch beside an idle second queue"),
];

fn main() -> Result<()> {
    let ctx = peers::context()?;
    report(SETUPS, || contest(ctx.device()))?;
    for (variant, title) in VARIANTS {
        report(VARIANT_SETUPS, || variant_contest(ctx.device(), variant, title))?;
    }
    report(SETUPS, || typed_contest(ctx.device()))
}

/// Prints one table for several runs of a contest.
fn report(setups: usize, contest: impl Fn() -> Result<Results>) -> Result<()> {
    let runs = (0..setups).map(|_| contest()).collect::<Result<Vec<_>>>()?;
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

/// A turn of raw launches. `set` is given the launch's number, and the buffers to read and to write.
///
/// # Safety
/// With the arguments that `set` gives it, the kernel is sound on `LEN` work items.
unsafe fn raw_turn_with(
    c: &Raw,
    kernel: &cl_core::Kernel,
    buffers: &[cl_core::Mem; 2],
    set: impl Fn(cl_kernel, u32, cl_mem, cl_mem) -> Result<()>,
) -> Result<Duration> {
    let (api, queue, kernel) = (c.api, c.queue.as_raw(), kernel.as_raw());
    let [mut x, mut y] = [buffers[0].as_raw(), buffers[1].as_raw()];
    // SAFETY: by the caller's promise.
    turn(|count| unsafe {
        for n in 0..count {
            set(kernel, n, x, y)?;
            let (offset, local, event) = (null(), null(), null_mut());
            raw!(
                api,
                clEnqueueNDRangeKernel(queue, kernel, 1, offset, &LEN, local, 0, null(), event)
            );
            (x, y) = (y, x);
        }
        raw!(api, clFinish(queue));
        Ok(())
    })
}

/// # Safety
/// The kernel is that of `SOURCE`, and the buffers have `LEN` words.
unsafe fn raw_turn(
    c: &Raw,
    kernel: &cl_core::Kernel,
    buffers: &[cl_core::Mem; 2],
    values: impl Fn(u32) -> (u32, u32),
) -> Result<Duration> {
    let api = c.api;
    // SAFETY: the arguments fit, and each work item touches its own elements.
    unsafe {
        raw_turn_with(c, kernel, buffers, |kernel, n, x, y| {
            let (a, b) = values(n);
            set_args!(api, kernel, a, x, y, b);
            Ok(())
        })
    }
}

/// A turn of cl-hl's launches. `launch` is given the values, and the buffers to read and to write.
fn cl_hl_turn(
    queue: &Queue,
    buffers: &mut [Buffer<u32>; 2],
    launch: impl Fn(u32, &Buffer<u32>, &mut Buffer<u32>, u32) -> cl_hl::Result<()>,
) -> Result<Duration> {
    turn(|count| {
        let [mut x, mut y] = buffers.each_mut();
        for (a, b) in (0..count).map(values) {
            launch(a, x, y, b)?;
            (x, y) = (y, x);
        }
        Ok(queue.finish()?)
    })
}

fn plain_turn(queue: &Queue, kernel: &Kernel, buffers: &mut [Buffer<u32>; 2]) -> Result<Duration> {
    // SAFETY: each work item touches its own elements.
    cl_hl_turn(queue, buffers, |a, x, y, b| unsafe { queue.launch(kernel, LEN, (a, x, y, b)) })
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
        // SAFETY: the kernel is that of `SOURCE`, and the buffers have `LEN` words.
        contest.add(name, || unsafe { raw_turn(c, c_kernel, c_buffers, values) });
    }
    contest.add("cl-hl", || plain_turn(&queue, &kernel, &mut buffers));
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
    let expected = on_the_host(data, values);
    for (row, found) in results.rows.iter().zip(found) {
        ensure!(found == expected, "{} computed something else", row.name);
    }
    Ok(results)
}

/// Both launch the same kernel object, on one queue.
fn typed_contest(device: &Device) -> Result<Results> {
    let data = [random_words(LEN, 1), random_words(LEN, 2)];
    let ctx = Context::builder().devices(std::slice::from_ref(device)).build()?;
    let queue = ctx.queue()?;
    let (_, kernel) = typed::KERNELS.resolve(&queue, 0)?;
    let upload = || anyhow::Ok([queue.upload(&data[0])?, queue.upload(&data[1])?]);
    let (mut plain, mut generated) = (upload()?, upload()?);

    let mut contest = Contest::new("one launch through a generated function");
    contest.add("Queue::launch", || plain_turn(&queue, &kernel, &mut plain));
    contest.add("generated function", || {
        // SAFETY: each work item touches its own elements.
        cl_hl_turn(&queue, &mut generated, |a, x, y, b| unsafe {
            typed::stir(&queue, LEN, a, x, y, b)
        })
    });
    let results = contest.run(ROUNDS)?;
    let expected = on_the_host(data, values);
    for (row, buffers) in results.rows.iter().zip([plain, generated]) {
        ensure!(queue.download(&buffers[0])? == expected, "{} computed something else", row.name);
    }
    Ok(results)
}

/// The raw calls use cl-hl's context and queue, and set every argument each time, as cl-hl must.
fn variant_contest(device: &Device, variant: Variant, title: &str) -> Result<Results> {
    let margin = if matches!(variant, Variant::Views | Variant::Offsets) { MARGIN } else { 0 };
    let (len, part) = (LEN + 2 * margin, margin..margin + LEN);
    let data = [random_words(len, 1), random_words(len, 2)];
    let source = if variant == Variant::Offsets { OFFSET_SOURCE } else { SOURCE };
    // Two lists take turns, so only two sets of values do.
    let values = move |n| values(if variant == Variant::List { n % 2 + 1 } else { n });

    let ctx = Context::builder().devices(std::slice::from_ref(device)).build()?;
    let queue = ctx.queue()?;
    let _idle = (variant == Variant::IdleQueue).then(|| ctx.queue()).transpose()?;
    let kernel = ctx.build(source)?.kernel("stir")?;
    let mut buffers = [queue.upload(&data[0])?, queue.upload(&data[1])?];

    let c = Raw::on(&queue)?;
    let c_kernel = c.kernel(source, "stir")?;
    let c_buffers = [c.upload(&data[0])?, c.upload(&data[1])?];
    let c_argument = |buffer: &cl_core::Mem| match variant {
        Variant::Views => buffer.create_sub_buffer(MemFlags::empty(), 4 * margin, 4 * LEN),
        _ => Ok(buffer.clone()),
    };
    let c_arguments = [c_argument(&c_buffers[0])?, c_argument(&c_buffers[1])?];

    let mut contest = Contest::new(title);
    // SAFETY: the arguments fit the variant's kernel, and each work item touches its own elements.
    contest.add("raw calls", || unsafe {
        if variant != Variant::Offsets {
            return raw_turn(&c, &c_kernel, &c_arguments, values);
        }
        raw_turn_with(&c, &c_kernel, &c_arguments, |kernel, n, x, y| {
            let ((a, b), at) = (values(n), MARGIN as u64);
            set_args!(c.api, kernel, a, x, at, y, at, b);
            raw!(c.api, clSetKernelArg(kernel, 6, 4 * LEN, null()));
            Ok(())
        })
    });
    contest.add("cl-hl", || match variant {
        Variant::Views => cl_hl_turn(&queue, &mut buffers, |a, x, y, b| {
            let args = (a, x.slice(part.clone())?, y.slice_mut(part.clone())?, b);
            // SAFETY: each work item touches its own elements.
            unsafe { queue.launch(&kernel, LEN, args) }
        }),
        Variant::Offsets => cl_hl_turn(&queue, &mut buffers, |a, x, y, b| {
            let (x, y) = (x.slice(part.clone())?, y.slice_mut(part.clone())?);
            let args = (a, x.with_offset(), y.with_offset(), b, Local::<u32>::new(LEN));
            // SAFETY: each work item touches its own elements, and no group has more than `LEN`.
            unsafe { queue.launch(&kernel, LEN, args) }
        }),
        Variant::List => {
            let lists = [0, 1].map(|n| {
                let ((a, b), mut list) = (values(n as u32), ArgList::new());
                list.push(a).push(&buffers[n]).push(buffers[1 - n].aliased()).push(b);
                list
            });
            turn(|count| {
                for list in lists.iter().cycle().take(count as usize) {
                    // SAFETY: each work item touches its own elements.
                    unsafe { queue.launch(&kernel, LEN, list) }?;
                }
                Ok(queue.finish()?)
            })
        }
        Variant::IdleQueue => plain_turn(&queue, &kernel, &mut buffers),
    });
    let results = contest.run(ROUNDS)?;

    let mut expected = data[0].clone();
    expected[part.clone()]
        .copy_from_slice(&on_the_host(data.map(|data| data[part.clone()].to_vec()), values));
    let found = [c.download(&c_buffers[0], len)?, queue.download(&buffers[0])?];
    for (row, found) in results.rows.iter().zip(found) {
        ensure!(found == expected, "{title}: {} computed something else", row.name);
    }
    Ok(results)
}

/// The first buffer after all rounds.
fn on_the_host([mut x, mut y]: [Vec<u32>; 2], values: impl Fn(u32) -> (u32, u32)) -> Vec<u32> {
    for (a, b) in (0..=ROUNDS).flat_map(|_| (0..LEAD_IN).chain(0..LAUNCHES)).map(values) {
        for (y, x) in y.iter_mut().zip(&x) {
            *y = y.wrapping_add(a.wrapping_mul(*x)).wrapping_add(b);
        }
        (x, y) = (y, x);
    }
    x
}
