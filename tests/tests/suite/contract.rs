//! The calls that the first release promises, spelled as applications spell them, with their types
//! written out. A change that needs an edit here breaks those applications.

use std::time::Duration;

use cl_hl::{
    Buffer, ClType, Context, Device, Error, ErrorKind, Event, Float3, Grid, Kernel, Local,
    Platform, Program, Queue, Result, Status, UserEvent, ops,
};
use pollster::block_on;

#[derive(Clone, Copy, ClType)]
#[repr(C)]
struct Particle {
    kind: u8,
    at: Float3,
    mass: f32,
}

#[test]
fn devices_and_programs() -> Result<()> {
    let devices: Vec<Device> = Device::all()?;
    let platforms: Vec<Platform> = Platform::all()?;
    assert!(platforms.iter().any(|platform| platform.devices().unwrap().contains(&devices[0])));
    let name: String = devices[0].name()?;

    let folder = tempfile::tempdir()?;
    let [cache, headers, file] = ["cache", "my headers", "a.cl"].map(|it| folder.path().join(it));
    std::fs::create_dir(&headers)?;
    std::fs::write(headers.join("half.h"), "#define HALF 0.5f")?;
    std::fs::write(&file, "#include \"half.h\"\n#include \"tile.h\"")?;

    let builder = Context::builder().devices(&devices[..1]).cache_dir(cache).check_overruns(true);
    let ctx: &'static Context = builder.build()?.leak();
    assert_eq!(ctx.device().name()?, name);
    let queue: Queue<'static> = ctx.queue_builder().profiling(true).out_of_order(false).build()?;

    let program: Program<'_> = (ctx.program().file(file))
        .source("b.cl", "kernel void advance(global Particle *p) { p->at.z += HALF * AREA; }")
        .header("tile.h", "#define AREA (TILE * TILE)")
        .include_dir(headers)
        .define("TILE", 16)
        .option("-cl-mad-enable")
        .declare::<Particle>()
        .build()?;
    let built: Kernel<'_> = program.kernel("advance")?;
    let bytes: Vec<u8> = program.save()?;
    drop(program);
    // SAFETY: the bytes were saved just now.
    let loaded = unsafe { ctx.load(&bytes) }?.kernel("advance")?;

    let particle = Particle { kind: 1, at: Float3::from([1.0, 2.0, 3.0]), mass: 1.0 };
    let mut particles = queue.upload(&[particle])?;
    for kernel in [built, loaded] {
        // SAFETY: one work item touches the one particle.
        unsafe { queue.launch(&kernel, 1, &mut particles) }?;
    }
    assert_eq!(*queue.download(&particles)?[0].at, [1.0, 2.0, 259.0]);
    Ok(())
}

#[test]
fn memory_and_launches() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let mut host = vec![1.0f32; 6];
    let mut x: Buffer<'_, f32> = queue.upload(&host)?;
    let n = x.len();
    let mut y = queue.zeros::<f32>(n)?;
    queue.write(&mut y.slice_mut(2..5)?, &[1.0, 2.0, 3.0])?;
    queue.read(&y.slice(1..)?.slice(2..5)?, &mut host[..3])?;
    assert_eq!(host, [2.0, 3.0, 0.0, 1.0, 1.0, 1.0]);
    // SAFETY: the copy writes every element first.
    let mut y = unsafe { queue.uninit(n) }?;
    queue.copy(&mut y, &x)?;
    queue.fill(&mut x, 2.0)?;
    queue.map(&mut x)?[0] = 7.0;

    let program = ctx.build(
        "kernel void axpy(float a, global const float *x, global float *y, local float *own, uint n) {
            size_t i = get_global_id(0), j = get_local_id(0);
            if (i < n) { own[j] = a * x[i]; y[i] += own[j]; }
        }
        kernel void negate(global float *to, global float *from) {
            size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
            to[i] = -from[i];
        }
        kernel void clear(global float *x, int from) { x[from + get_global_id(0)] = 0; }",
    )?;
    let (axpy, negate) = (program.kernel("axpy")?, program.kernel("negate")?);
    let (clear, grid) = (program.kernel("clear")?, Grid::new(n).local(4).round_up());
    // SAFETY: each work item touches one element of the six, or none, and its own local one.
    unsafe {
        queue.launch(&axpy, grid, (2.0f32, &x, &mut y, Local::<f32>::new(4), n))?;
        queue.launch(&negate, [2, 3], (y.aliased(), y.aliased()))?;
        queue.launch(&negate, [1, 2, 1], (y.aliased(), y.aliased()))?;
        queue.launch(&clear, Grid::new(1).offset(1), y.slice_mut(3..)?.with_offset())?;
    }
    assert_eq!(queue.download(&y)?, [15.0, 5.0, -5.0, -5.0, 0.0, -5.0]);
    Ok(())
}

#[test]
fn waiting() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, other_queue) = (ctx.queue_builder().profiling(true).build()?, ctx.queue()?);
    let (mut x, mut y) = (queue.upload(&[1.0f32, 2.0])?, queue.zeros::<f32>(2)?);

    let done: Event<'_> = queue.marker()?;
    other_queue.wait_for(&done)?;
    done.wait()?;
    block_on(async { done.await })?;
    let ((), copied) = queue.record(|q| q.copy(&mut y, &x))?;
    let _: Duration = copied.duration()?;
    let gate: UserEvent<'_> = ctx.user_event()?;
    queue.wait_for(gate.event())?;
    gate.complete()?;
    let values: Vec<f32> = block_on(async { queue.download_async(&y)?.await })?;
    assert_eq!(values, [1.0, 2.0]);

    let (host, mut out) = (vec![3.0, 4.0], vec![0.0; 2]);
    ctx.scope(|s| {
        s.write(&queue, &mut x, &host)?;
        s.read(&other_queue, &y, &mut out)
    })?;
    assert_eq!((queue.download_async(&x)?.wait()?, out), (host, values));
    queue.finish()?;
    assert!(queue.profile()?.to_string().contains("copy"));
    Ok(())
}

#[test]
fn operations() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let x = queue.upload(&[1.0f32, 2.0, 3.0, 4.0])?;
    let y = queue.upload(&[0.0f32, 1.0, 1.0, 0.0])?;

    let dot: f32 = ops::sum(&queue, &x * &y)?;
    assert_eq!(dot, 5.0);
    let mut z = ops::eval(&queue, 2.0 * &x + &y)?;
    ops::update(&queue, &mut z, |z| z * &x - 1.0)?;
    assert_eq!(queue.download(&z)?, [1.0, 9.0, 20.0, 31.0]);
    ops::assign(&queue, &mut z, 2.0 * &y + &x)?;
    assert_eq!(queue.download(&z)?, [1.0, 4.0, 5.0, 4.0]);
    ops::inclusive_scan(&queue, &mut z, &x)?;
    assert_eq!(queue.download(&z)?, [1.0, 3.0, 6.0, 10.0]);
    ops::matmul(&queue, &mut z, &x, &y, [2, 2, 2])?;
    assert_eq!(queue.download(&z)?, [2.0, 1.0, 4.0, 3.0]);

    let (mut keys, mut payload) = (queue.upload(&[2u32, 1, 2])?, queue.upload(&[9u32, 8, 7])?);
    ops::sort_by_key(&queue, &mut keys, &mut payload)?;
    assert_eq!(queue.download(&payload)?, [8, 9, 7]);
    ops::sort(&queue, &mut payload)?;
    assert_eq!(queue.download(&payload)?, [7, 8, 9]);
    Ok(())
}

#[test]
fn errors() -> Result<()> {
    let ctx = Context::new()?;
    let error: Error = ctx.queue()?.zeros::<u8>(1)?.slice(..2).unwrap_err();
    assert_eq!(format!("{error:?}"), error.to_string());
    let status: Option<Status> = error.status();
    assert_eq!((error.kind(), status), (ErrorKind::Range, None));

    use ErrorKind::*;
    let kinds = [NoDevice, Unsupported, Build, UnknownKernel, Argument, Grid, ForeignContext];
    let more = [OutOfMemory, Binary, Overrun, ContextLost, Io, Driver];
    assert!(!kinds.iter().chain(&more).any(|&kind| kind == error.kind()));
    Ok(())
}
