//! What the profiles impose, each with the library's answer to it. All of this is simulated.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Instant;

use cl_hl::{Context, ErrorKind, Feature, Grid, HostMemory, Queue, Rect, Severity, ops};
use cl_sys::*;
use cl_tests::layer::Stall;
use cl_tests::{Vendor, posing_as, refused};

use crate::scaffold::{AXPY, axpy, cross, eventually, structs};

#[test]
fn on_amd_a_launch_that_fails_alone_loses_the_context() {
    posing_as(Vendor::Amd, |layer| {
        type Wait = fn(&Queue, &Queue, &cl_hl::Buffer<i32>) -> cl_hl::Result<()>;
        let waits: [Wait; 3] = [
            |own, _, _| own.finish(),
            |own, _, y| own.download(y).map(drop),
            |_, other, y| other.download(y).map(drop),
        ];
        for (wait, has_events) in waits.into_iter().flat_map(|it| [(it, false), (it, true)]) {
            let ctx = Context::new().unwrap();
            let (own, other) = (ctx.queue().unwrap(), ctx.queue().unwrap());
            if has_events {
                cross(&own, &other);
            }
            let kernel = ctx.build(AXPY).unwrap().kernel("axpy").unwrap();
            let (x, mut y) = (own.upload(&[1, 2]).unwrap(), own.zeros(2).unwrap());
            layer.fail_next_launch_alone(CL_OUT_OF_RESOURCES);
            let outcome = (0..3).try_for_each(|_| axpy(&own, &kernel, 3, &x, &mut y));
            let outcome = outcome.and_then(|()| wait(&own, &other, &y));
            refused(outcome, ErrorKind::ContextLost, &["`axpy` failed", "CL_OUT_OF_RESOURCES"]);
        }
        layer.assert_no_leaks();
    });
}

#[test]
fn on_amd_the_events_of_ended_commands_do_not_pile_up() {
    posing_as(Vendor::Amd, |layer| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let mut x = queue.zeros::<i32>(1).unwrap();
        for round in 0..200 {
            queue.fill(&mut x, round).unwrap();
            queue.as_core().finish().unwrap();
        }
        assert!(layer.live().get("cl_event").is_none_or(|&live| live < 4), "{:?}", layer.live());
        assert_eq!(queue.download(&x).unwrap(), [199]);
    });
}

#[test]
fn on_amd_an_event_of_cl_core_outlives_its_queue() {
    posing_as(Vendor::Amd, |layer| {
        let ctx = Context::new().unwrap();
        let queue = ctx.as_core().create_queue(ctx.device().as_core(), Default::default()).unwrap();
        let mut event = None;
        // SAFETY: a marker uses no memory.
        unsafe { queue.enqueue_marker(cl_core::Events::none().signal(&mut event)) }.unwrap();
        drop(queue);
        event.as_ref().unwrap().wait().unwrap();
        drop((event, ctx));
        layer.assert_no_leaks();
    });
}

#[test]
fn on_amd_a_kernel_may_require_a_larger_group_than_the_device_reports() {
    posing_as(Vendor::Amd, |_| {
        let ctx = Context::new().unwrap();
        let source = "#define BODY { x[get_global_id(0)] = get_local_size(0); }
            kernel __attribute__((reqd_work_group_size(1024, 1, 1))) void wide(global uint *x) BODY
            kernel void plain(global uint *x) BODY";
        let (queue, program) = (ctx.queue().unwrap(), ctx.build(source).unwrap());
        let mut x = queue.zeros::<u32>(1024).unwrap();
        let mut launch = |name| {
            let (kernel, grid) = (program.kernel(name).unwrap(), Grid::new(1024).local(1024));
            // SAFETY: each work item writes its own element.
            unsafe { queue.launch(&kernel, grid, &mut x) }
        };
        refused(launch("plain"), ErrorKind::Grid, &["1024", "1 to 256"]);
        launch("wide").unwrap();
        assert_eq!(queue.download(&x).unwrap(), [1024; 1024]);
    });
}

#[cfg(target_pointer_width = "64")]
#[test]
fn on_amd_a_global_size_past_32_bits_is_refused() {
    posing_as(Vendor::Amd, |layer| {
        let ctx = Context::new().unwrap();
        let kernel = ctx.build("kernel void idle(int x) {}").unwrap().kernel("idle").unwrap();
        for grid in [Grid::new((1u64 << 32) + 5), Grid::new([2, 1u64 << 32])] {
            // SAFETY: the kernel does nothing.
            let outcome = unsafe { ctx.queue().unwrap().launch(&kernel, grid, 1) };
            refused(outcome, ErrorKind::Grid, &["4294967295", "each axis"]);
        }
        assert_eq!(layer.calls("clEnqueueNDRangeKernel"), 0);
    });
}

#[test]
fn the_logs_of_amds_old_compiler_give_diagnostics_and_serve_type_probes() {
    structs!(Pair { a: i32, b: f32 });
    posing_as(Vendor::Amd, |layer| {
        layer.log_as_old_amd();
        let ctx = Context::new().unwrap();
        let source = "kernel void k(global int *x) {\n*x = nothing;\n}";
        let error = ctx.program().source("mine.cl", source).build().unwrap_err();
        let [it] = &error.build_logs()[0].diagnostics[..] else { panic!("{error}") };
        assert_eq!((it.severity, &*it.file, it.line), (Severity::Error, "mine.cl", 2));
        assert_eq!(it.message, "use of undeclared identifier 'nothing'");

        // The probe learns from the log that there is no `b`.
        let source = "typedef struct { int a; float other; } Pair;
            kernel void k(global float *x, Pair p) { *x = p.a + p.other; }";
        let (queue, kernel) =
            (ctx.queue().unwrap(), ctx.build(source).unwrap().kernel("k").unwrap());
        let mut x = queue.zeros::<f32>(1).unwrap();
        // SAFETY: one work item writes the one element.
        unsafe { queue.launch(&kernel, 1, (&mut x, Pair { a: 2, b: 0.5 })) }.unwrap();
        assert_eq!(queue.download(&x).unwrap(), [2.5]);
    });
}

#[test]
fn on_amd_and_intel_dropping_a_busy_queue_does_not_wait() {
    // Memory that is in use keeps its queue alive, which would hide the case without any.
    for (vendor, uses_memory) in
        [Vendor::Amd, Vendor::IntelGpu].into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        posing_as(vendor, |layer| {
            let ctx = Context::new().unwrap();
            let (busy, other) = (ctx.queue().unwrap(), ctx.queue().unwrap());
            let (mut x, stall) = (other.upload(&[0]).unwrap(), Stall::of(busy.as_core()));
            let temporary = uses_memory.then(|| busy.zeros::<i32>(1).unwrap());
            let marker = busy.marker().unwrap();
            drop((busy, temporary, marker, ctx.queue().unwrap()));
            other.fill(&mut x, 1).unwrap();
            assert_eq!(other.download(&x).unwrap(), [1]);
            stall.end();
            drop((x, other));
            drop(ctx);
            layer.assert_no_leaks();
        });
    }
}

#[test]
fn on_intel_dropping_memory_in_use_does_not_wait() {
    static IS_DESTROYED: AtomicBool = AtomicBool::new(false);
    posing_as(Vendor::IntelGpu, |layer| {
        let ctx = Context::builder().pool_limit(0).build().unwrap();
        let (queue, kernel) =
            (ctx.queue().unwrap(), ctx.build(AXPY).unwrap().kernel("axpy").unwrap());
        let mut host = HostMemory::zeros(2).unwrap();
        host.copy_from_slice(&[1, 2]);
        let on_host = queue.buffer().over(host).unwrap();
        let (watched, mut mapped) = (queue.upload(&[10, 20]).unwrap(), queue.zeros(2).unwrap());
        watched.on_destroyed(|| IS_DESTROYED.store(true, SeqCst)).unwrap();
        queue.map(&mut mapped).unwrap().copy_from_slice(&[100, 200]);
        let (mut sum, stall) = (queue.zeros(2).unwrap(), Stall::of(queue.as_core()));
        for x in [on_host, watched, mapped] {
            axpy(&queue, &kernel, 1, &x, &mut sum).unwrap();
        }
        stall.end();
        assert_eq!(queue.download(&sum).unwrap(), [111, 222]);
        eventually("the callback", || IS_DESTROYED.load(SeqCst));
        drop((sum, kernel, queue));
        drop(ctx);
        layer.assert_no_leaks();
    });
}

#[test]
fn on_intel_memory_whose_work_was_waited_for_is_released_at_once() {
    posing_as(Vendor::IntelGpu, |layer| {
        let ctx = Context::builder().pool_limit(0).build().unwrap();
        let queue = ctx.queue().unwrap();
        // A release on another thread could come in time once, but not so often.
        for round in 1..=50 {
            let x = queue.zeros::<i32>(64).unwrap();
            queue.finish().unwrap();
            drop(x);
            assert_eq!(layer.calls("clReleaseMemObject"), round);
        }
    });
}

#[test]
fn on_intel_the_made_up_parameters_of_a_binary_count_as_unknown() {
    posing_as(Vendor::IntelGpu, |_| {
        let ctx = Context::new().unwrap();
        let binaries = ctx.build(AXPY).unwrap().binaries().unwrap();
        // SAFETY: the binary is this device's.
        let program = unsafe { ctx.load_binaries(&binaries) }.unwrap();
        let (queue, kernel) = (ctx.queue().unwrap(), program.kernel("axpy").unwrap());
        assert_eq!(kernel.signature().to_string(), "axpy(?, ?, ?)");
        let (x, mut y) = (queue.upload(&[1, 2]).unwrap(), queue.zeros(2).unwrap());
        axpy(&queue, &kernel, 3, &x, &mut y).unwrap();
        assert_eq!(queue.download(&y).unwrap(), [3, 6]);
    });
}

#[test]
fn on_apple_fills_happen() {
    posing_as(Vendor::Apple, |_| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let mut x = queue.upload(&vec![9; 1000]).unwrap();
        queue.fill(&mut x, 5).unwrap();
        assert_eq!(queue.download(&x).unwrap(), [5; 1000]);
        // The pool hands the same memory out again.
        drop(x);
        assert_eq!(queue.download(&queue.zeros::<i32>(1000).unwrap()).unwrap(), [0; 1000]);
    });
}

#[test]
fn on_apple_silicon_times_are_in_nanoseconds() {
    posing_as(Vendor::Apple, |_| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue_builder().profiling(true).build().unwrap();
        let (start, mut x) = (Instant::now(), queue.zeros::<u8>(1).unwrap());
        let pause = std::time::Duration::from_millis(100);
        std::thread::sleep(pause);
        queue.fill(&mut x, 1).unwrap();
        let profile = queue.profile().unwrap();
        let [first, .., last] = profile.commands() else { panic!("{profile}") };
        let between = last.queued - first.queued;
        assert!(pause * 9 / 10 < between && between < start.elapsed() * 11 / 10, "{between:?}");
    });
}

#[test]
fn on_apple_constants_can_be_written_to_the_device() {
    static DATA: [u32; 6] = [1, 2, 3, 4, 5, 6];
    posing_as(Vendor::Apple, |_| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let mut x = queue.upload(&DATA).unwrap();
        queue.write(&mut x.slice_mut(1..3).unwrap(), &DATA[4..]).unwrap();
        let (to, from) = (Rect::new([3, 2], [2..3, 0..2]), Rect::new([2, 3], [1..2, 0..2]));
        queue.write_rect(&mut x, to, &DATA, from).unwrap();
        assert_eq!(queue.download(&x).unwrap(), [1, 5, 2, 4, 5, 4]);
        let mut image = queue.image().zeros::<u32, 2>([3, 2]).unwrap();
        queue.write_image(&mut image, &DATA).unwrap();
        assert_eq!(queue.download_image(&image).unwrap(), DATA);
    });
}

#[test]
fn on_apple_headers_may_lie_in_a_folder_with_a_space() {
    posing_as(Vendor::Apple, |_| {
        let folder = tempfile::Builder::new().prefix("my headers").tempdir().unwrap();
        std::fs::write(folder.path().join("seven.h"), "#define SEVEN 7").unwrap();
        let ctx = Context::new().unwrap();
        let build = |include: &str| {
            let source = format!("{include}\nkernel void k(global int *x) {{ *x = SEVEN; }}");
            ctx.program().include_dir(folder.path()).source("k.cl", source).build()
        };
        let kernel = build("#include <seven.h>").unwrap().kernel("k").unwrap();
        let queue = ctx.queue().unwrap();
        let mut x = queue.zeros::<i32>(1).unwrap();
        // SAFETY: one work item writes the one element.
        unsafe { queue.launch(&kernel, 1, &mut x) }.unwrap();
        assert_eq!(queue.download(&x).unwrap(), [7]);
        let computed = build("#define NAME <seven.h>\n#include NAME");
        refused(
            computed,
            ErrorKind::Build,
            &["refuses the options", "my headers", "a space in its name"],
        );
    });
}

#[test]
fn on_a_phone_operations_and_type_probes_need_no_64_bit_integers() {
    structs!(Pair { a: i32, b: f32 });
    posing_as(Vendor::Mobile, |_| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        assert!(!ctx.supports(Feature::Int64).unwrap());
        let steps = ops::eval(&queue, ops::index(5000).cast::<i32>() - 7).unwrap();
        assert_eq!(ops::min(&queue, steps.slice(3..).unwrap()).unwrap(), Some(-4));
        let bits = ops::eval(&queue, ops::uniform::<u32>(1, 0)).unwrap();
        assert_eq!(queue.download(&bits).unwrap(), [0x6627_e8d5], "Philox's first known answer");

        let (mut wide, advice) = (queue.upload(&[2u64, 1]).unwrap(), ["Feature::Int64"]);
        refused(ops::sum(&queue, &wide), ErrorKind::Unsupported, &advice);
        refused(ops::eval(&queue, ops::index(3)), ErrorKind::Unsupported, &advice);
        refused(ops::sort(&queue, &mut wide), ErrorKind::Unsupported, &advice);
        let (mut out, one) = (queue.zeros::<u64>(1).unwrap(), wide.slice(..1).unwrap());
        refused(ops::matmul(&queue, &mut out, &one, &one, [1; 3]), ErrorKind::Unsupported, &advice);
        #[cfg(target_pointer_width = "64")]
        refused(
            ops::max(&queue, ops::uniform::<u8>(1 << 32, 1)),
            ErrorKind::Unsupported,
            &["limit"],
        );

        let source = "typedef struct { int a; float b; } Pair;
            kernel void k(global float *x, Pair p) { *x = p.a + p.b; }";
        let kernel = ctx.build(source).unwrap().kernel("k").unwrap();
        let mut x = queue.zeros::<f32>(1).unwrap();
        // SAFETY: one work item writes the one element.
        unsafe { queue.launch(&kernel, 1, (&mut x, Pair { a: 2, b: 0.5 })) }.unwrap();
        assert_eq!(queue.download(&x).unwrap(), [2.5]);
    });
}
