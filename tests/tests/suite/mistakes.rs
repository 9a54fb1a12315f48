//! The common mistakes, numbered, each with what it must get. Number 8 and 9 are also compile-fail
//! cases; 27 is with saved programs and 28 with images.

use std::time::Duration;

use cl_hl::ErrorKind::{
    self, Argument, Build, ContextLost, ForeignContext, NoDevice, Overrun, Range,
};
use cl_hl::{Access, ClType, Context, Device, Grid, HostMemory, Kernel, Local, Queue, Result};
use cl_tests::{Child, known_faults, refused};

const SOURCE: &str = "
    kernel void axpy(float a, global const float *x, global float *y, int n) {
        size_t i = get_global_id(0);
        if (i < n) y[i] += a * x[i];
    }
    kernel void count(global int *out, int from) { out[get_global_id(0)] = from + get_global_id(0); }
    kernel void scratch(global int *out, local int *room) { room[0] = 3; out[0] = room[0]; }";

/// Runs `test` with a queue and one kernel of [`SOURCE`].
fn with_kernel(name: &str, test: impl FnOnce(&Queue, &Kernel) -> Result<()>) -> Result<()> {
    let ctx = Context::new()?;
    test(&ctx.queue()?, &ctx.build(SOURCE)?.kernel(name)?)
}

/// Launches what is either refused, or right for a kernel of [`SOURCE`].
macro_rules! launch {
    ($queue:expr, $kernel:expr, $grid:expr, $args:expr) => {{
        let (queue, kernel, grid, args) = (&$queue, &$kernel, $grid, $args);
        // SAFETY: the launches that run have as many elements as work items, or a guard behind them.
        unsafe { queue.launch(kernel, grid, args) }
    }};
}

#[test]
fn m01_a_buffer_of_the_wrong_type() -> Result<()> {
    with_kernel("count", |queue, count| {
        let mut floats = queue.zeros::<f32>(4)?;
        let facts = ["kernel `count`", "argument 0", "`global int *out`", "f32", "i32"];
        refused(launch!(queue, count, 4, (&mut floats, 0)), Argument, &facts);
        Ok(())
    })
}

#[test]
fn m02_a_scalar_of_the_wrong_type() -> Result<()> {
    with_kernel("axpy", |queue, axpy| {
        let (x, mut y) = (queue.zeros::<f32>(4)?, queue.zeros::<f32>(4)?);
        refused(launch!(queue, axpy, 4, (2, &x, &mut y, 4)), Argument, &["got i32", "`2.0f32`"]);
        let error = refused(launch!(queue, axpy, 4, (2.0, &x, &mut y, 4)), Argument, &[]);
        let expected =
            "kernel `axpy`, argument 0 (`float a`): got f64; write the literal as `2.0f32`";
        assert_eq!((error.to_string(), format!("{error:?}")), (expected.into(), expected.into()));
        Ok(())
    })
}

#[test]
fn m03_an_integer_of_the_wrong_width() -> Result<()> {
    with_kernel("count", |queue, count| {
        let mut out = queue.zeros::<i32>(1)?;
        refused(
            launch!(queue, count, 1, (&mut out, 5u64)),
            Argument,
            &["`int from`", "got u64", "or a usize"],
        );
        refused(
            launch!(queue, count, 1, (&mut out, 1usize << 31)),
            Argument,
            &["2147483648", "2147483647"],
        );
        launch!(queue, count, 1, (&mut out, i32::MAX as usize))?;
        assert_eq!(queue.download(&out)?, [i32::MAX]);
        Ok(())
    })
}

#[test]
fn m04_m05_too_few_or_too_many_arguments() -> Result<()> {
    with_kernel("count", |queue, count| {
        let mut out = queue.zeros::<i32>(1)?;
        let signature = "count(global int *out, int from)";
        refused(launch!(queue, count, 1, (&mut out,)), Argument, &["takes 2", "got 1", signature]);
        refused(
            launch!(queue, count, 1, (&mut out, 1, 2)),
            Argument,
            &["takes 2", "got 3", signature],
        );
        Ok(())
    })
}

#[test]
fn m06_an_integer_for_a_pointer_and_the_reverse() -> Result<()> {
    with_kernel("count", |queue, count| {
        let (mut a, mut b) = (queue.zeros::<i32>(1)?, queue.zeros::<i32>(1)?);
        refused(launch!(queue, count, 1, (8u64, 0)), Argument, &["got u64", "a buffer of i32"]);
        refused(launch!(queue, count, 1, (8usize, 0)), Argument, &["got usize", "a buffer of i32"]);
        refused(
            launch!(queue, count, 1, (&mut a, &mut b)),
            Argument,
            &["argument 1", "i32 by value"],
        );
        refused(launch!(queue, count, 1, (Local::<i32>::new(1), 0)), Argument, &["got Local<i32>"]);
        Ok(())
    })
}

#[test]
fn m07_objects_of_another_context() -> Result<()> {
    with_kernel("count", |queue, count| {
        let other = Context::new()?;
        let other_queue = other.queue()?;
        let (mut ours, mut theirs) = (queue.zeros::<i32>(1)?, other_queue.zeros::<i32>(1)?);
        refused(launch!(queue, count, 1, (&mut theirs, 0)), ForeignContext, &["argument 0"]);
        refused(
            launch!(other_queue, count, 1, (&mut theirs, 0)),
            ForeignContext,
            &["kernel `count`"],
        );
        refused(queue.download(&theirs), ForeignContext, &["buffer"]);
        refused(queue.download_async(&theirs), ForeignContext, &["buffer"]);
        refused(queue.write(&mut theirs, &[1]), ForeignContext, &["buffer"]);
        refused(queue.fill(&mut theirs, 1), ForeignContext, &["buffer"]);
        refused(queue.map(&mut theirs), ForeignContext, &["buffer"]);
        refused(queue.copy(&mut ours, &theirs), ForeignContext, &["source"]);
        refused(queue.copy(&mut theirs, &ours), ForeignContext, &["destination"]);
        refused(queue.wait_for(&other_queue.marker()?), ForeignContext, &["event"]);
        refused(other.scope(|s| s.write(queue, &mut ours, &[1])), ForeignContext, &["queue"]);
        Ok(())
    })
}

#[test]
fn m08_a_buffer_dropped_after_the_launch() -> Result<()> {
    with_kernel("axpy", |queue, axpy| {
        let (x, mut y) = (queue.upload(&[3.0f32; 500])?, queue.zeros::<f32>(500)?);
        let gate = queue.context().user_event()?;
        queue.wait_for(gate.event())?;
        launch!(queue, axpy, 500, (2.0f32, &x, &mut y, 500))?;
        drop(x);
        let mut reuse = queue.zeros::<f32>(500)?;
        queue.fill(&mut reuse, 9.0)?;
        gate.complete()?;
        assert_eq!(queue.download(&y)?, [6.0; 500]);
        Ok(())
    })
}

#[test]
fn m09_an_asynchronous_read_owns_its_vec() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let x = queue.upload(&[7u8; 4096])?;
    let gate = ctx.user_event()?;
    queue.wait_for(gate.event())?;
    drop(queue.read_async(&x, vec![0; 4096])?);
    let (bystander, kept) = (vec![1u8; 4096], queue.read_async(&x, vec![0; 4096])?);
    gate.complete()?;
    assert_eq!(kept.wait()?, [7; 4096]);
    assert_eq!(bystander, [1; 4096]);
    Ok(())
}

#[test]
fn m10_a_buffer_owns_its_host_memory() {
    let test = |queue: &Queue, count: &Kernel| {
        let memory = HostMemory::from_slice(&[5; 4])?;
        let address = memory.as_ptr();
        let mut buffer = queue.buffer().over(memory)?;
        launch!(queue, count, 3, (&mut buffer, 10))?;
        let memory = queue.take_host_memory(buffer)?;
        assert_eq!(*memory, [10, 11, 12, 5]);
        assert_eq!(memory.as_ptr(), address, "it came back as a copy");
        Ok(())
    };
    known_faults::check(|| with_kernel("count", test).unwrap());
}

#[test]
fn m11_a_read_past_the_end() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let mut x = queue.zeros::<f32>(8)?;
    refused(x.slice(6..12), Range, &["6..12", "length 8"]);
    refused(x.slice(..=usize::MAX), Range, &["length 8"]);
    refused(x.slice(2..6)?.slice(1..5), Range, &["1..5", "length 4"]);
    refused(
        x.slice((std::ops::Bound::Included(5), std::ops::Bound::Excluded(3))),
        Range,
        &["5..3"],
    );
    refused(x.split_at_mut(9), Range, &["9", "length 8"]);
    refused(queue.map_range(&mut x, 9..), Range, &["length 8"]);
    refused(queue.read(&x, &mut [0.0; 12]), Range, &["12", "8"]);
    refused(queue.read(&x, &mut Vec::new()), Range, &["0 elements", "8", "that long"]);
    refused(queue.write(&mut x, &[0.0; 7]), Range, &["7", "8"]);
    refused(queue.copy(&mut x, &queue.zeros(9)?), Range, &["9", "8"]);
    Ok(())
}

#[test]
fn m12_m13_empty_buffers_and_grids() -> Result<()> {
    with_kernel("axpy", |queue, axpy| {
        let (none, mut nothing) = (queue.upload::<f32>(&[])?, queue.zeros::<f32>(0)?);
        assert_eq!((none.len(), queue.download(&none)?), (0, vec![]));
        queue.copy(&mut nothing, &none)?;
        queue.fill(&mut nothing, 1.0)?;
        queue.write(&mut nothing, &[])?;
        assert!(queue.map(&mut nothing)?.is_empty());
        assert!(queue.download_async(&none)?.wait()?.is_empty());
        assert!(
            queue.take_host_memory(queue.buffer().over(HostMemory::<f32>::zeros(0)?)?)?.is_empty()
        );
        cl_hl::Event::wait_all([])?;
        queue.wait_for_all([])?;
        launch!(queue, axpy, 1, (1.0f32, &none, &mut nothing, 0))?;

        let (x, mut y) = (queue.upload(&[1.0f32; 4])?, queue.upload(&[5.0f32; 4])?);
        launch!(queue, axpy, 1, (1.0f32, x.slice(3..3)?, y.slice_mut(1..1)?, 0))?;
        launch!(queue, axpy, 0, (1.0f32, &x, &mut y, 4))?;
        launch!(queue, axpy, Grid::new([4, 0]).local([2, 2]), (1.0f32, &x, &mut y, 4))?;
        assert_eq!(queue.download(&y)?, [5.0; 4]);
        refused(launch!(queue, axpy, 0, (1.0, &x, &mut y, 4)), Argument, &["got f64"]);
        Ok(())
    })
}

#[test]
fn m14_m15_impossible_grids() -> Result<()> {
    with_kernel("count", |queue, count| {
        let mut out = queue.zeros::<i32>(1)?;
        let limit = queue.device().max_work_group_size()?;
        let limit_text = limit.to_string();
        let cases: [(Grid, &[&str]); 8] = [
            (Grid::new([100, 200]).local([16, 16]), &["[100, 200]", "[16, 16]", "Grid::round_up"]),
            (Grid::new(8).local(0), &["local size 0", &limit_text]),
            (Grid::new(8).local(0).round_up(), &["local size 0"]),
            (Grid::new(limit * 2).local(limit * 2), &[&limit_text]),
            (Grid::new([limit, 2]).local([limit, 2]), &[&limit_text]),
            (Grid::new([8, 8]).local(8), &["is 1-D", "is 2-D"]),
            (Grid::new(-1), &["-1"]),
            (Grid::new(2).offset(usize::MAX), &["limit"]),
        ];
        for (grid, facts) in cases {
            let error = refused(launch!(queue, count, grid, (&mut out, 0)), ErrorKind::Grid, facts);
            assert!(error.to_string().starts_with("kernel `count`: "));
        }
        refused(launch!(queue, count, [usize::MAX; 3], (&mut out, 0)), ErrorKind::Grid, &["limit"]);
        Ok(())
    })
}

#[test]
fn m16_too_much_local_memory() -> Result<()> {
    with_kernel("scratch", |queue, scratch| {
        let mut out = queue.zeros::<i32>(1)?;
        let available = queue.device().local_mem_size()? as usize;
        let (asked, has) = (format!("({} in", available + 4), format!("has {available}"));
        let too_much = Local::<i32>::new(available / 4 + 1);
        refused(launch!(queue, scratch, 1, (&mut out, too_much)), Argument, &[&asked, &has]);
        refused(
            launch!(queue, scratch, 1, (&mut out, Local::<i32>::new(usize::MAX))),
            Argument,
            &[&has],
        );
        launch!(queue, scratch, 1, (&mut out, Local::<i32>::new(256)))?;
        assert_eq!(queue.download(&out)?, [3]);
        Ok(())
    })
}

#[test]
fn m17_a_misspelt_kernel() -> Result<()> {
    let ctx = Context::new()?;
    let message = "no kernel `axyp` in this program; it has `axpy`, `count`, `scratch`";
    refused(ctx.build(SOURCE)?.kernel("axyp"), ErrorKind::UnknownKernel, &[message]);
    refused(
        ctx.build("int plain(void) { return 1; }")?.kernel("plain"),
        ErrorKind::UnknownKernel,
        &["none"],
    );
    Ok(())
}

#[test]
fn m18_a_syntax_error() -> Result<()> {
    let ctx = Context::new()?;
    let source = "kernel void blur(global float *p) {\n  float sum = 0;\n  sum += wieght * *p;\n}";
    let built = ctx.program().define("TILE", 4).source("kernels/blur.cl", source).build();
    let shown = "kernels/blur.cl:3:10: error: use of undeclared identifier 'wieght'\n    3 |   sum += wieght * *p;\n      |          ^";
    let error = refused(built, Build, &[shown, &ctx.device().to_string()]);
    assert_eq!(error.build_logs().len(), 1);
    Ok(())
}

#[test]
fn m19_source_with_a_byte_order_mark_and_crlf() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let source = "\u{feff}#define TWICE(x) \\\r\n  (2 * (x))\r\nkernel void k(global int *a) { *a = TWICE(N); }\r\n";
    let kernel = ctx.program().define("N", 21).source("k.cl", source).build()?.kernel("k")?;
    let mut out = queue.zeros::<i32>(1)?;
    launch!(queue, kernel, 1, &mut out)?;
    assert_eq!(queue.download(&out)?, [42]);
    Ok(())
}

#[test]
fn m20_a_write_on_one_queue_and_a_kernel_on_another() -> Result<()> {
    with_kernel("axpy", |a, axpy| {
        let b = a.context().queue()?;
        let (mut x, mut y) = (a.zeros::<f32>(64)?, b.zeros::<f32>(64)?);
        // The gate makes sure that the write is still to come when the kernel could start.
        let gate = a.context().user_event()?;
        a.wait_for(gate.event())?;
        let written = a.write_async(&mut x, vec![4.0; 64])?;
        launch!(b, axpy, 64, (2.0f32, &x, &mut y, 64))?;
        let result = b.download_async(&y)?;
        std::thread::sleep(Duration::from_millis(50));
        gate.complete()?;
        assert_eq!(result.wait()?, [8.0; 64]);
        written.wait().map(drop)
    })
}

#[test]
fn m21_one_kernel_from_four_threads() {
    known_faults::check(|| {
        with_kernel("count", |queue, count| {
            let work = |thread: i32| -> Result<()> {
                let mut outs =
                    (0..200).map(|_| queue.zeros::<i32>(2)).collect::<Result<Vec<_>>>()?;
                for (out, from) in outs.iter_mut().zip(thread * 1000..) {
                    launch!(queue, count, 2, (out, from))?;
                }
                for (out, from) in outs.iter().zip(thread * 1000..) {
                    assert_eq!(queue.download(out)?, [from, from + 1]);
                }
                Ok(())
            };
            std::thread::scope(|s| {
                (0..4).for_each(|thread| _ = s.spawn(move || work(thread).unwrap()))
            });
            Ok(())
        })
        .unwrap();
    });
}

#[test]
fn m22_a_fresh_buffer_holds_zeros() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    for len in [1, 3, 4096, 100_003] {
        drop(queue.upload(&vec![0xffu8; len])?);
        assert!(queue.download(&queue.zeros::<u8>(len)?)? == vec![0; len], "{len} bytes");
    }
    Ok(())
}

#[test]
fn m23_memory_that_must_not_be_written() -> Result<()> {
    with_kernel("axpy", |queue, axpy| {
        let mut fixed = queue.buffer().kernel_access(Access::ReadOnly).upload(&[1.0f32])?;
        let mut blind = queue.buffer().kernel_access(Access::WriteOnly).zeros::<f32>(1)?;
        let mut y = queue.zeros::<f32>(1)?;
        refused(
            launch!(queue, axpy, 1, (1.0f32, &y, &mut fixed, 1)),
            Argument,
            &["argument 2", "ReadOnly"],
        );
        refused(launch!(queue, axpy, 1, (1.0f32, &y, fixed.aliased(), 1)), Argument, &["ReadOnly"]);
        refused(
            launch!(queue, axpy, 1, (1.0f32, &mut blind, &mut y, 1)),
            Argument,
            &["argument 1", "WriteOnly"],
        );
        refused(launch!(queue, axpy, 1, (1.0f32, &fixed, &y, 1)), Argument, &["&mut", "aliased()"]);
        launch!(queue, axpy, 1, (3.0f32, &fixed, &mut y, 1))?;
        launch!(queue, axpy, 1, (1.0f32, y.aliased(), y.aliased(), 1))?;
        assert_eq!(queue.download(&y)?, [6.0]);
        Ok(())
    })
}

#[test]
fn m24_a_struct_laid_out_unlike_the_kernels() -> Result<()> {
    #[derive(Clone, Copy, ClType)]
    #[repr(C)]
    struct Body {
        mass: f32,
        at: [f32; 3],
    }
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let source = "typedef struct { float mass; float3 at; } Body; kernel void k(global Body *b) { b->mass = 1; }";
    let mut bodies = queue.zeros::<Body>(1)?;
    let facts = ["argument 0", "field `at` is at offset 16 in the kernel and 4 in Rust"];
    refused(launch!(queue, ctx.build(source)?.kernel("k")?, 1, &mut bodies), Argument, &facts);
    Ok(())
}

#[test]
fn m25_no_driver() {
    let empty = tempfile::tempdir().unwrap();
    let no_driver = Child::new().env("OCL_ICD_VENDORS", empty.path()).env("OCL_ICD_FILENAMES", "");
    cl_tests::skip_if_posing();
    let no_library = Child::new().env("CL_SYS_LIBRARY", "libNoSuchOpenCL.so");
    // Windows lists its drivers in the registry, where no variable can hide them.
    let (no_driver, cure) = if cfg!(windows) {
        (None, "CPU Runtime")
    } else {
        (Some((no_driver, "no driver")), "PoCL")
    };
    for (child, fact) in no_driver.into_iter().chain([(no_library, "libNoSuchOpenCL.so")]) {
        child.run(|| {
            assert_eq!(Device::all().unwrap(), []);
            refused(Context::new(), NoDevice, &[fact, "install", cure]);
        });
    }
}

#[test]
fn m26_a_misaligned_view() -> Result<()> {
    with_kernel("count", |queue, count| {
        let step = queue.device().mem_base_addr_align()? as usize / 32;
        let mut out = queue.zeros::<i32>(step + 3)?;
        let facts = ["element 3", &format!("multiple of {step} elements"), "with_offset()"];
        refused(launch!(queue, count, 2, (out.slice_mut(3..5)?, 1)), Argument, &facts);
        launch!(queue, count, 2, (out.slice_mut(step..step + 2)?, 1))?;
        assert_eq!(queue.download(&out.slice(step - 1..)?)?, [0, 1, 2, 0]);
        Ok(())
    })
}

/// Parameters remember what has passed, which must not spare a view its own checks.
#[test]
fn m26_a_bad_view_after_a_good_one() -> Result<()> {
    with_kernel("axpy", |queue, axpy| {
        let step = queue.device().mem_base_addr_align()? as usize / 32;
        let (x, other) = (queue.upload(&vec![1.0f32; 3 * step])?, queue.zeros::<f32>(step)?);
        let (first, second) = (x.slice(..step)?, x.slice(step..2 * step)?);
        launch!(queue, axpy, 1, (2.0f32, first, second.aliased(), 1))?;
        for (from, to, fact) in [
            (x.slice(3..5)?, other.slice(..)?, "starts at element 3"),
            (x.slice(..=step)?, second, "shares memory"),
            (x.slice(..)?, second, "shares memory"),
            (first, x.slice(..)?, "shares memory"),
        ] {
            refused(launch!(queue, axpy, 1, (2.0f32, from, to.aliased(), 1)), Argument, &[fact]);
        }
        assert_eq!(queue.download(&x.slice(step - 1..=step + 1)?)?, [1.0, 3.0, 1.0]);
        Ok(())
    })
}

#[test]
fn m29_a_write_past_the_end() {
    let test = |ctx: Context| -> Result<()> {
        let (queue, other) = (ctx.queue()?, ctx.queue()?);
        let count = ctx.build(SOURCE)?.kernel("count")?;
        let mut out = queue.zeros::<i32>(10)?;
        launch!(queue, count, 11, (&mut out, 0))?;
        let facts = ["kernel `count`, argument 0 (`global int *out`)", "element 10", "length 10"];
        refused(other.download(&out), Overrun, &facts);
        // The guard took the blow, and the next launch starts with a clean one.
        launch!(queue, count, 10, (&mut out, 1))?;
        assert!(queue.download(&out)?.into_iter().eq(1..=10));

        let mut out = queue.buffer().over(HostMemory::<i32>::zeros(256)?)?;
        launch!(queue, count, 130, (out.slice_mut(128..)?, 0))?;
        drop(out);
        refused(queue.finish(), Overrun, &["element 257", "length 256"]);
        Ok(())
    };
    Child::new().env("CL_HL_CHECK_OVERRUNS", "1").run(|| test(Context::new().unwrap()).unwrap());
    test(Context::builder().check_overruns(true).build().unwrap()).unwrap();
}

#[test]
fn m30_an_awaited_user_event_is_dropped() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let mut x = queue.zeros::<i32>(1)?;
    drop(ctx.user_event()?);
    queue.finish()?;

    let gate = ctx.user_event()?;
    queue.wait_for(gate.event())?;
    queue.fill(&mut x, 1)?;
    let pending = queue.download_async(&x)?;
    drop(gate);
    refused(queue.finish(), ContextLost, &["user event was dropped"]);
    refused(queue.download(&x), ContextLost, &["user event was dropped"]);
    refused(pending.wait(), ContextLost, &["user event was dropped"]);
    Ok(())
}
