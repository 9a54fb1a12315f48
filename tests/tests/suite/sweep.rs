//! Each driver call of some realistic programs fails in turn. Every run must end in an error that
//! names the failure or in the right result, with no panic, hang, leak or misuse of the driver.

use std::sync::mpsc;

use cl_hl::{Context, ErrorKind, HostMemory, Kernel, Result, Staging, Status};
use cl_sys::*;
use cl_tests::{Driver, Layer, with_layer};
use pollster::block_on;

use crate::scaffold::{AXPY, axpy};

const FAULT: cl_int = CL_OUT_OF_RESOURCES;

/// Fails a program's first call, then its second, and so on until none is left.
struct Sweep {
    layer: &'static Layer,
    /// The entry point that failed goes on failing for the rest of the run.
    lasting: bool,
    stages: bool,
    skip: usize,
    errors: usize,
    is_done: bool,
}

impl Sweep {
    fn new(layer: &'static Layer, lasting: bool) -> Self {
        Self { layer, lasting, stages: false, skip: 0, errors: 0, is_done: false }
    }

    fn run_next(&mut self, program: impl FnOnce() -> Result<()>) {
        let failed = self.layer.fail_nth("*", self.skip, FAULT);
        if self.lasting {
            let failed = failed.clone();
            self.layer.on("*", move |call| match failed.get() {
                // A user event that can never be set rightly holds its queue for ever.
                Some(&name) if name == call.name() && name != "clSetUserEventStatus" => {
                    call.reply(FAULT)
                }
                _ => call.forward(),
            });
        }
        let result = program();
        self.layer.heal();
        println!("call {}, {:?}: {result:?}", self.skip, failed.get());
        assert_eq!(self.layer.take_violations(), []);
        // Each run needs a new context, which takes NVIDIA a third of a second. Oclgrind is as slow
        // to allocate the memory for staging.
        let driver = Driver::current();
        let is_slow = driver == Driver::Nvidia || driver == Driver::Oclgrind && self.stages;
        let stride = if is_slow { 7 } else { 1 };
        self.skip += stride;
        if failed.get().is_none() {
            result.unwrap();
            assert!(self.errors * stride >= 5, "only {} runs failed", self.errors);
            self.is_done = true;
        } else if let Err(error) = result {
            // A device that cannot be listed or asked is left out, and clSVMAlloc has no status.
            let is_told = error.status() == Some(Status(FAULT))
                || error.kind() == ErrorKind::NoDevice
                || error.to_string().contains("clSVMAlloc");
            assert!(is_told, "the cause is lost");
            self.errors += 1;
        }
    }
}

/// After an error a context is as good as new, or says that it is lost.
#[track_caller]
fn is_usable(second_run: Result<()>) -> bool {
    second_run
        .inspect_err(|error| assert_eq!(error.kind(), ErrorKind::ContextLost, "{error}"))
        .is_ok()
}

fn sweep_in_context(program: fn(&Context) -> Result<()>) {
    sweep_with(Staging::Auto, program);
}

fn sweep_with(staging: Staging, program: fn(&Context) -> Result<()>) {
    for lasting in [false, true] {
        with_layer(|layer| {
            let mut sweep =
                Sweep { stages: staging == Staging::Always, ..Sweep::new(layer, lasting) };
            while !sweep.is_done {
                let ctx = Context::builder().staging(staging).build().unwrap();
                sweep.run_next(|| program(&ctx));
                is_usable(program(&ctx));
                drop(ctx);
                // What can never be unmapped, flushed or asked about is rightly kept.
                if !lasting {
                    layer.assert_no_leaks();
                }
            }
        });
    }
}

#[test]
fn finding_a_device_and_moving_data() {
    with_layer(|layer| {
        let mut sweep = Sweep::new(layer, false);
        while !sweep.is_done {
            sweep.run_next(|| {
                let ctx = Context::new()?;
                let queue = ctx.queue()?;
                let mut x = queue.upload(&[1, 2, 3])?;
                queue.fill(&mut x.slice_mut(1..)?, 7)?;
                assert_eq!(queue.download(&x)?, [1, 7, 7]);
                Ok(())
            });
            layer.assert_no_leaks();
        }
    });
}

#[test]
fn a_pipeline_over_three_queues() {
    sweep_in_context(|ctx| {
        let upload = ctx.queue()?;
        let (mut x, mut y) = (upload.zeros::<i32>(2)?, upload.zeros::<i32>(2)?);
        let (work, download) = (ctx.queue_builder().out_of_order(true).build()?, ctx.queue()?);
        let mut out = [[0; 2]; 2];
        ctx.scope(|scope| {
            for (batch, out) in [[1, 2], [3, 4]].iter().zip(&mut out) {
                scope.write(&upload, &mut x, batch)?;
                work.copy(&mut y, &x)?;
                scope.read(&download, &y, out)?;
            }
            Ok(())
        })?;
        assert_eq!(out, [[1, 2], [3, 4]]);
        Ok(())
    });
}

#[test]
fn futures_and_callbacks_behind_a_user_event() {
    sweep_in_context(|ctx| {
        let queue = ctx.queue_builder().profiling(true).build()?;
        let mut x = block_on(queue.upload_async(vec![1, 2])?)?;
        let gate = ctx.user_event()?;
        queue.wait_for(gate.event())?;
        let ((), filled) = queue.record(|queue| queue.fill(&mut x.slice_mut(1..)?, 5))?;
        drop(queue.download_async(&x)?);
        let download = queue.download_async(&x)?;
        let (sender, receiver) = mpsc::channel();
        download.event().on_complete(move |result| _ = sender.send(result))?;
        gate.complete()?;
        assert_eq!(block_on(download)?, [1, 5]);
        receiver.recv().unwrap()?;
        filled.duration().map(drop)
    });
}

#[test]
fn mapping_and_host_memory() {
    sweep_in_context(|ctx| {
        let queue = ctx.queue()?;
        let mut x = queue.zeros::<[u8; 3]>(2)?;
        queue.fill(&mut x, [1, 2, 3])?;
        queue.map(&mut x)?[1][0] += 8;
        let mut hosted = queue.buffer().over(HostMemory::zeros(2)?)?;
        queue.copy(&mut hosted, &x)?;
        assert_eq!(*queue.map(&mut hosted)?, [[1, 2, 3], [9, 2, 3]]);
        Ok(())
    });
}

#[test]
fn staged_transfers_pinned_memory_and_the_profile() {
    sweep_with(Staging::Always, |ctx| {
        let queue = ctx.queue_builder().profiling(true).build()?;
        let data = Vec::from_iter(0..140_000);
        let x = queue.upload(&data)?;
        assert!(queue.download(&x)? == data);
        let mut pinned = ctx.pinned_zeros(2)?;
        queue.read(&x.slice(5..7)?, &mut pinned)?;
        assert_eq!(*pinned, [5, 6]);
        assert_eq!(queue.download(&x.slice(8..9)?)?, [8]);
        assert_eq!(queue.profile()?.commands().len(), 4);
        Ok(())
    });
}

#[test]
fn foreign_commands_on_an_adopted_buffer() {
    sweep_in_context(|ctx| {
        let (first, second) = (ctx.queue()?, ctx.queue()?);
        let mem = ctx.as_core().create_buffer(cl_core::MemFlags::READ_WRITE, 8)?;
        // SAFETY: only `x` has the buffer, it is filled before it is read, and both fills stay inside.
        unsafe {
            let mut x = cl_hl::Buffer::<i32>::from_core(ctx, mem)?;
            first.fill(&mut x, 1)?;
            second.run_foreign([&mut x], [], |queue, [x], []| {
                queue.enqueue_fill_buffer(x, &2, 4, 4, cl_core::Events::none())
            })??;
            assert_eq!(first.download(&x)?, [1, 2]);
        }
        Ok(())
    });
}

#[test]
fn building_a_kernel() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let source = "kernel void nothing(int x) {}";
        let mut sweep = Sweep::new(layer, false);
        while !sweep.is_done {
            sweep.run_next(|| {
                assert_eq!(ctx.build(source)?.kernel("nothing")?.signature().parameters().len(), 1);
                Ok(())
            });
        }
        drop(ctx);
        layer.assert_no_leaks();
    });
}

#[test]
fn launching_on_views_and_two_queues_with_overruns_checked() {
    fn launches(kernel: &Kernel) -> Result<()> {
        let queue = kernel.context().queue()?;
        let (x, mut y, mut long) =
            (queue.upload(&[1, 2])?, queue.zeros(2)?, queue.zeros::<i32>(1026)?);
        axpy(&queue, kernel, 3, &x, &mut y)?;
        // SAFETY: two work items, and two elements in each argument.
        unsafe {
            kernel.context().queue()?.launch(kernel, 2, (2, &y, &mut long.slice_mut(1024..)?))
        }?;
        assert_eq!(queue.download(&long)?[1023..], [0, 6, 12]);
        Ok(())
    }

    with_layer(|layer| {
        let mut sweep = Sweep::new(layer, false);
        while !sweep.is_done {
            // Building is slow, so a kernel serves for as long as its context is usable.
            let ctx = Context::builder().check_overruns(true).build().unwrap();
            let kernel = ctx.build(AXPY).unwrap().kernel("axpy").unwrap();
            while !sweep.is_done && is_usable(launches(&kernel)) {
                sweep.run_next(|| launches(&kernel));
            }
            drop(kernel);
            drop(ctx);
            layer.assert_no_leaks();
        }
    });
}

#[test]
fn saving_and_loading_a_program() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let (queue, program) = (ctx.queue().unwrap(), ctx.build(AXPY).unwrap());
        let mut sweep = Sweep::new(layer, false);
        while !sweep.is_done {
            let mut loaded = None;
            sweep.run_next(|| {
                // SAFETY: the bytes were saved a moment ago.
                loaded = Some(unsafe { ctx.load(&program.save()?) }?);
                Ok(())
            });
            let Some(loaded) = loaded else { continue };
            let (x, mut y) = (queue.upload(&[1, 2]).unwrap(), queue.zeros(2).unwrap());
            axpy(&queue, &loaded.kernel("axpy").unwrap(), 3, &x, &mut y).unwrap();
            assert_eq!(queue.download(&y).unwrap(), [3, 6]);
        }
        drop((queue, program));
        drop(ctx);
        layer.assert_no_leaks();
    });
}

#[test]
fn a_fused_reduction() {
    fn dot(ctx: &Context) -> Result<()> {
        let queue = ctx.queue()?;
        let (x, y) = (queue.upload(&[1i32, 2, 3])?, queue.upload(&[4i32, 5, 6])?);
        assert_eq!(cl_hl::ops::sum(&queue, &x * &y)?, 32);
        Ok(())
    }

    with_layer(|layer| {
        let mut sweep = Sweep::new(layer, false);
        while !sweep.is_done {
            // The context keeps the kernels that it has built.
            let ctx = Context::new().unwrap();
            while !sweep.is_done && is_usable(dot(&ctx)) {
                sweep.run_next(|| dot(&ctx));
            }
            drop(ctx);
            layer.assert_no_leaks();
        }
    });
}

#[test]
fn images_and_shared_memory_over_two_queues() {
    sweep_in_context(|ctx| {
        let (first, second) = (ctx.queue()?, ctx.queue()?);
        let mut image = first.image().upload([2, 1], &[[1.0f32; 4], [2.0; 4]])?;
        drop(second.map_image(&mut image)?);
        assert_eq!(first.download_image(&image)?, [[1.0; 4], [2.0; 4]]);

        let mut shared = match first.upload_svm(cl_hl::Grain::Coarse, &[1, 2]) {
            Err(error) if error.kind() == ErrorKind::Unsupported => return Ok(()),
            shared => shared?,
        };
        second.map_svm(&mut shared)?[0] = 5;
        assert_eq!(first.download_svm(&shared)?, [5, 2]);
        second.fill_svm(&mut shared, 0)
    });
}
