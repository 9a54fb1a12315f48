//! Success means that the data is there, the first cause is the one reported, and panics are contained.

use std::ffi::{c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::task::{self, Wake, Waker};

use cl_hl::{Buffer, Context, ErrorKind, Event, Queue, Result, Status};
use cl_sys::*;
use cl_tests::with_layer;
use pollster::block_on;

use crate::scaffold::{AXPY, assert_error, axpy, eventually};

/// Every way to learn that commands have ended, or to get their data.
type Wait = fn(&Queue, &mut Buffer<i32>) -> Result<()>;
const WAITS: [(&str, Wait); 12] = [
    ("finish", |queue, _| queue.finish()),
    ("wait", |queue, _| queue.marker()?.wait()),
    ("await", |queue, _| block_on(queue.marker()?.into_future())),
    ("status", |queue, _| {
        let event = queue.marker()?;
        eventually("an end", || !event.status().is_ok_and(|status| !status.has_ended()));
        event.status().map(drop)
    }),
    ("callback", |queue, _| {
        let (sender, receiver) = mpsc::channel();
        queue.marker()?.on_complete(move |result| sender.send(result).unwrap())?;
        receiver.recv().unwrap()
    }),
    ("read", |queue, x| queue.read(x, &mut [0; 2])),
    ("write", |queue, x| queue.write(x, &[0; 2])),
    ("download", |queue, x| queue.download(x).map(drop)),
    ("download_async", |queue, x| block_on(queue.download_async(x)?).map(drop)),
    ("upload_async", |queue, _| queue.upload_async(vec![1])?.wait().map(drop)),
    ("map", |queue, x| queue.map(x).map(drop)),
    ("scope", |queue, x| {
        let mut out = [0; 2];
        queue.context().scope(|scope| scope.read(queue, x, &mut out))
    }),
];

#[test]
fn a_failed_command_loses_the_context_for_every_kind_of_wait() {
    with_layer(|layer| {
        for (first, wait) in WAITS {
            let ctx = Context::new().unwrap();
            let queue = ctx.queue().unwrap();
            let mut x = queue.upload(&[1, 2]).unwrap();
            queue.fill(&mut x, 3).unwrap();
            layer.fail_commands(CL_OUT_OF_RESOURCES);
            layer.falsify_callbacks(CL_COMPLETE);
            let cause = wait(&queue, &mut x).expect_err(first);
            assert_eq!(
                (cause.kind(), cause.status()),
                (ErrorKind::ContextLost, Some(Status::OUT_OF_RESOURCES)),
                "{first}: {cause}"
            );

            // A driver that looks healthy again does not bring the data back.
            layer.heal();
            for (later, wait) in WAITS {
                assert_eq!(wait(&queue, &mut x).expect_err(later).to_string(), cause.to_string());
            }
        }
        layer.assert_no_leaks();
    });
}

#[test]
fn a_callback_that_cries_failure_is_not_believed() {
    with_layer(|layer| {
        layer.falsify_callbacks(CL_OUT_OF_RESOURCES);
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let mut x = queue.upload(&[1, 2]).unwrap();
        WAITS.iter().for_each(|(name, wait)| wait(&queue, &mut x).expect(name));
    });
}

#[test]
fn a_failed_user_event_reaches_every_wait_but_never_the_driver() {
    with_layer(|layer| {
        layer.on("clSetUserEventStatus", |call| {
            assert_eq!(call.get::<cl_int>("execution_status"), CL_COMPLETE);
            call.forward()
        });
        let ctx = Context::new().unwrap();
        let (queue, other) = (ctx.queue().unwrap(), ctx.queue().unwrap());
        let mut x = queue.upload(&[1, 2]).unwrap();
        let gate = ctx.user_event().unwrap();
        queue.wait_for(gate.event()).unwrap();
        queue.fill(&mut x, 3).unwrap();
        gate.fail("the camera is gone").unwrap();
        for (name, wait) in WAITS {
            assert_error(
                &wait(&other, &mut x).expect_err(name),
                ErrorKind::ContextLost,
                &["the camera is gone"],
            );
        }
        assert_eq!(layer.calls("clSetUserEventStatus"), 1);
    });
}

static LOG: Log = Log(Mutex::new(Vec::new()));

struct Log(Mutex<Vec<String>>);

impl log::Log for Log {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        self.0.lock().unwrap().push(record.args().to_string());
    }

    fn flush(&self) {}
}

#[test]
fn a_failed_launch_is_reported_and_the_failed_releases_after_it_are_logged() {
    with_layer(|layer| {
        log::set_logger(&LOG).unwrap();
        log::set_max_level(log::LevelFilter::Warn);
        let program = || {
            let ctx = Context::new()?;
            let (queue, kernel) = (ctx.queue()?, ctx.build(AXPY)?.kernel("axpy")?);
            let (x, mut y) = (queue.upload(&[1, 2])?, queue.zeros(2)?);
            layer.fail("clEnqueueNDRangeKernel", CL_OUT_OF_RESOURCES);
            layer.fail("clRelease*", CL_INVALID_CONTEXT);
            axpy(&queue, &kernel, 2, &x, &mut y)
        };
        let error = program().unwrap_err();
        assert_error(
            &error,
            ErrorKind::Driver,
            &["axpy", "clEnqueueNDRangeKernel", "OUT_OF_RESOURCES"],
        );
        layer.assert_no_leaks();
        let log = LOG.0.lock().unwrap().join("\n");
        for release in ["MemObject", "Kernel", "Program", "CommandQueue", "Context"] {
            assert!(log.contains(&format!("clRelease{release}")), "{log}");
        }

        // Releases still fail, and no later call is blamed for them.
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        drop(queue.upload(&[0]).unwrap());
        assert_eq!(queue.download(&queue.upload(&[5]).unwrap()).unwrap(), [5]);
    });
}

#[track_caller]
fn assert_panics<R>(body: impl FnOnce() -> R) {
    let payload = catch_unwind(AssertUnwindSafe(body)).err().expect("a panic");
    assert_eq!(payload.downcast_ref(), Some(&"the user's"));
}

#[test]
fn a_panic_in_users_code_leaves_the_library_whole() {
    with_layer(|layer| {
        layer.hold_until_flush();
        let ctx = Context::new().unwrap();
        let (queue, other) = (ctx.queue().unwrap(), ctx.queue().unwrap());
        let mut x = queue.zeros::<i32>(2).unwrap();

        let mut out = [0; 2];
        assert_panics(|| {
            ctx.scope::<()>(|scope| {
                scope.write(&queue, &mut x, &[1, 2])?;
                scope.read(&other, &x, &mut out)?;
                panic!("the user's")
            })
        });
        assert_eq!(out, [1, 2], "the scope was not drained");

        assert_panics(|| {
            queue.record::<()>(|queue| queue.fill(&mut x, 3).map(|()| panic!("the user's")))
        });
        assert_panics(|| {
            let mut mapped = other.map(&mut x).unwrap();
            mapped[0] += 1;
            panic!("the user's")
        });
        let event = queue.marker().unwrap();
        let events = || [&event].into_iter().chain(std::iter::from_fn(|| panic!("the user's")));
        assert_panics(|| Event::wait_all(events()));
        assert_panics(|| other.wait_for_all(events()));
        assert_eq!(queue.download(&x).unwrap(), [4, 3]);

        drop((event, x, queue, other));
        drop(ctx);
        layer.assert_no_leaks();
    });
}

#[test]
fn a_panic_in_a_callback_or_waker_ends_only_that() {
    struct Panicking(AtomicUsize);

    impl Wake for Panicking {
        fn wake(self: Arc<Self>) {
            self.0.fetch_add(1, SeqCst);
            panic!("the user's");
        }
    }

    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let (queue, gate) = (ctx.queue().unwrap(), ctx.user_event().unwrap());
        queue.wait_for(gate.event()).unwrap();
        let event = queue.marker().unwrap();
        let waker = Arc::new(Panicking(AtomicUsize::new(0)));
        {
            let mut future = pin!(event.clone().into_future());
            assert!(
                future
                    .as_mut()
                    .poll(&mut task::Context::from_waker(&Waker::from(Arc::clone(&waker))))
                    .is_pending()
            );
            event.on_complete(|_| panic!("the user's")).unwrap();
            gate.complete().unwrap();
            eventually("the wake", || waker.0.load(SeqCst) > 0);
        }
        let mut x = queue.upload(&[1, 2]).unwrap();
        WAITS.iter().for_each(|(name, wait)| wait(&queue, &mut x).expect(name));
        drop((event, x, queue));
        drop(ctx);
        layer.assert_no_leaks();
    });
}

/// Unwinding out of an `extern "system"` function would abort the child.
#[test]
fn a_panic_in_a_callback_from_the_driver_does_not_reach_it() {
    type Notify = unsafe extern "system" fn(*const c_char, *const c_void, usize, *mut c_void);

    with_layer(|layer| {
        layer.on("clCreateContext", |call| {
            // SAFETY: this is the callback's type, and it gets a C string and its own data.
            unsafe {
                let notify = std::mem::transmute::<usize, Option<Notify>>(call.get("pfn_notify"));
                notify.unwrap()(
                    c"on fire \xff".as_ptr(),
                    std::ptr::null(),
                    0,
                    call.get("user_data"),
                );
            }
            call.forward()
        });
        let (sender, heard) = mpsc::channel();
        let for_errors = sender.clone();
        let hear = move |message: &str| {
            for_errors.send(message.to_owned()).map(|()| panic!("the user's")).unwrap()
        };
        let ctx = Context::builder().on_error(hear).build().unwrap();
        assert!(heard.recv().unwrap().starts_with("on fire"));

        let memory = ctx.as_core().create_buffer(Default::default(), 4).unwrap();
        memory
            .on_destroyed(move || {
                sender.send("destroyed".into()).map(|()| panic!("the user's")).unwrap()
            })
            .unwrap();
        drop(memory);
        assert_eq!(heard.recv().unwrap(), "destroyed");
    });
}
