//! A build in a new process: from cl-hl's cache, and from the driver's own warm cache.

use anyhow::Context as _;
use cl_hl::Context;
use peers::raw::Raw;
use peers::{Contest, Result, ensure, raw};
use std::process::Command;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

const SOURCE: &str = "
    kernel void square(global uint *x) { x[get_global_id(0)] *= x[get_global_id(0)]; }
    kernel void axpy(float a, global const float *x, global float *y) {
        y[get_global_id(0)] += a * x[get_global_id(0)];
    }";

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    if let [flag, way, folder] = &arguments[..]
        && flag == "--child"
    {
        let [built, ran] = if way == "raw" { by_hand() } else { cached(folder) }?;
        println!("{} {}", built.as_nanos(), ran.as_nanos());
        return Ok(());
    }

    peers::context()?;
    let folder = tempfile::tempdir()?;
    for (stage, title) in
        ["the build", "from the build's start to the first result"].iter().enumerate()
    {
        let child = |way| {
            let mut command = Command::new(std::env::current_exe()?);
            let output =
                command.args(["--child", way]).arg(folder.path().join("cache")).output()?;
            ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            let times = String::from_utf8(output.stdout)?;
            Ok(Duration::from_nanos(
                times.split_whitespace().nth(stage).context("no time")?.parse()?,
            ))
        };
        // The round that warms up fills both caches.
        let mut contest = Contest::new(format!("two small kernels in a new process: {title}"));
        contest
            .add("cl-hl's cache", || child("cl-hl"))
            .add("raw calls, the driver's cache", || child("raw"));
        println!("{}", contest.run(7)?);
    }
    Ok(())
}

fn cached(folder: &str) -> Result<[Duration; 2]> {
    let ctx = Context::builder().cache_dir(folder).build()?;
    let queue = ctx.queue()?;
    let start = Instant::now();
    let kernel = ctx.build(SOURCE)?.kernel("square")?;
    let built = start.elapsed();
    let mut x = queue.upload(&[2u32, 3])?;
    // SAFETY: each work item touches its own element.
    unsafe { queue.launch(&kernel, 2, &mut x) }?;
    ensure!(queue.download(&x)? == [4, 9], "the result is wrong");
    Ok([built, start.elapsed()])
}

fn by_hand() -> Result<[Duration; 2]> {
    let c = Raw::on(&Context::new()?.queue()?)?;
    let start = Instant::now();
    let kernel = c.kernel(SOURCE, "square")?;
    let built = start.elapsed();
    let x = c.upload(&[2, 3])?;
    let (queue, kernel, handle) = (c.queue.as_raw(), kernel.as_raw(), x.as_raw());
    // SAFETY: the argument fits, and each work item touches its own element.
    unsafe {
        raw!(c.api, clSetKernelArg(kernel, 0, size_of_val(&handle), (&raw const handle).cast()));
        raw!(
            c.api,
            clEnqueueNDRangeKernel(queue, kernel, 1, null(), &2, null(), 0, null(), null_mut())
        );
    }
    ensure!(c.download(&x, 2)? == [4, 9], "the result is wrong");
    Ok([built, start.elapsed()])
}
