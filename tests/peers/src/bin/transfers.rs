//! 512 MiB to and from the device through every binding, and a context's first transfer.

use cl_hl::{Context, Device};
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE};
use peers::raw::Raw;
use peers::setup::{self, Opencl3};
use peers::transfer::{ClHl, Host, Mover, RawCalls, Work};
use peers::{Contest, Python, Result, ensure, random_words, timed};

const BYTES: usize = 512 << 20;
const LEN: usize = BYTES / 4;
const ROUNDS: usize = 5;
const NO_WORK: &str = "kernel void nothing() {}";

fn main() -> Result<()> {
    let ctx = peers::context()?;
    let (device, queue) = (ctx.device(), ctx.queue()?);
    let python = Python::start(peers::PYOPENCL, device)?;
    let (data, mut back) = (random_words(LEN, 1), vec![1; LEN]);
    let host = Host { data: &data, back: back.as_mut_slice().into() };

    let (c, ocl, cl3) =
        (Raw::new(device)?, setup::ocl(device, NO_WORK)?, Opencl3::new(device, NO_WORK)?);
    let buffer = c.buffer(BYTES)?;
    let raw = |blocking| RawCalls { queue: c.queue.clone(), buffer: buffer.clone(), blocking };
    // SAFETY: there is no host pointer.
    let cl3_buffer =
        unsafe { Buffer::create(&cl3.context, CL_MEM_READ_WRITE, LEN, std::ptr::null_mut()) }?;
    let mut movers: [(_, &mut dyn Mover); _] = [
        ("cl-hl", &mut ClHl(&queue, queue.zeros(LEN)?)),
        ("raw, event and wait", &mut raw(false)),
        ("raw, blocking", &mut raw(true)),
        ("ocl", &mut ocl.buffer_builder::<u32>().len(LEN).build()?),
        ("opencl3", &mut (&cl3, cl3_buffer)),
    ];
    for work in [Work::Write, Work::Read, Work::Download] {
        let mut contest = Contest::new(format!("{} 512 MiB", work.name())).moving(BYTES);
        for (name, mover) in &mut movers {
            work.enter(&mut contest, name, *mover, &host, ROUNDS);
        }
        contest.add("PyOpenCL", || python.ask(&format!("{} {LEN}", work.name())));
        println!("{}", contest.run(ROUNDS)?);
    }
    [4, 32, 512].into_iter().try_for_each(|mebibytes| first_write(device, &data[..mebibytes << 18]))
}

/// cl-hl pins its memory and starts its threads in the first transfer that pays for them.
fn first_write(device: &Device, data: &[u32]) -> Result<()> {
    let bytes = size_of_val(data);
    let turn = |mover: &mut dyn Mover| {
        // Drivers allocate at the first use, which is no part of the transfer.
        mover.write(&[0])?;
        let time = timed(|| mover.write(data))?;
        ensure!(mover.download(data.len())? == data, "the data has changed");
        Ok(time)
    };
    let mut contest =
        Contest::new(format!("a new context's first write, {} MiB", bytes >> 20)).moving(bytes);
    contest.add("cl-hl", || {
        let ctx = Context::builder().devices(std::slice::from_ref(device)).build()?;
        let queue = ctx.queue()?;
        // SAFETY: it is written before it is read.
        turn(&mut ClHl(&queue, unsafe { queue.uninit(data.len()) }?))
    });
    contest.add("raw, event and wait", || {
        let c = Raw::new(device)?;
        turn(&mut RawCalls { buffer: c.buffer(bytes)?, queue: c.queue.clone(), blocking: false })
    });
    println!("{}", contest.run(3)?);
    Ok(())
}
