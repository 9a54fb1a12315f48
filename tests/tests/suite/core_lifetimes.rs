//! Objects of cl-core that outlive their context, are shared by threads, or are asked for odd things.

use std::sync::mpsc;
use std::time::Duration;

use cl_core::*;
use cl_tests::{Child, Driver};

pub fn set_up() -> (Device, Context) {
    let device = cl_hl::Context::new().unwrap().device().as_core().clone();
    let ctx = Context::new(std::slice::from_ref(&device), None).unwrap();
    (device, ctx)
}

/// Runs `body` in a process where a driver's use of freed memory shows.
#[track_caller]
pub fn in_child(body: impl FnOnce(Device, Context)) {
    Child::new().poisoned().run(|| {
        let (device, ctx) = set_up();
        body(device, ctx);
    });
}

#[allow(deprecated, reason = "it is the one safe command")]
fn marker(queue: &Queue) -> Event {
    queue.enqueue_marker_1_1().unwrap()
}

/// For a context that was dropped, which Intel's runtime disowns.
#[track_caller]
fn assert_is_context_of(ctx: Result<Context>, device: &Device) {
    if Driver::current() == Driver::Intel {
        return assert_eq!(ctx.unwrap_err().status(), Some(Status::INVALID_CONTEXT));
    }
    assert_eq!(ctx.unwrap().info(info::context::DEVICES).unwrap(), std::slice::from_ref(device));
}

#[test]
fn a_sampler_keeps_its_context() {
    in_child(|device, ctx| {
        let sampler = ctx.create_sampler(true, AddressingMode::CLAMP, FilterMode::LINEAR).unwrap();
        drop(ctx);
        assert_is_context_of(sampler.info(info::sampler::CONTEXT), &device);
    });
}

#[test]
fn an_event_keeps_its_context() {
    for is_user_event in [false, true] {
        in_child(|device, ctx| {
            let event = if is_user_event {
                ctx.create_user_event().unwrap()
            } else {
                marker(&ctx.create_queue(&device, QueueProperties::empty()).unwrap())
            };
            if is_user_event {
                // SAFETY: no command waits for it.
                unsafe { event.set_status(ExecutionStatus::COMPLETE) }.unwrap();
            }
            event.wait().unwrap();
            drop(ctx);
            if is_user_event {
                event.profiling_info(info::profiling::END).unwrap_err();
            }
            assert_is_context_of(event.info(info::event::CONTEXT), &device);
        });
    }
}

#[test]
fn a_buffer_is_no_image_and_an_image_no_buffer() {
    in_child(|_, ctx| {
        let buffer = ctx.create_buffer(MemFlags::empty(), 64).unwrap();
        for key in info::image::ALL {
            let error = buffer.image_info(*key).unwrap_err();
            assert_eq!(error.status(), Some(Status::INVALID_MEM_OBJECT));
        }
        let format = ImageFormat { order: ChannelOrder::RGBA, channel_type: ChannelType::FLOAT };
        let desc = ImageDesc::new(MemType::IMAGE2D, [4, 4, 1]);
        // SAFETY: there is no host memory.
        let image =
            unsafe { ctx.create_image(MemFlags::READ_ONLY, format, desc, std::ptr::null_mut()) };
        if Driver::current() == Driver::Oclgrind {
            let error = image.unwrap().create_sub_buffer(MemFlags::empty(), 0, 4).unwrap_err();
            assert_eq!(error.status(), Some(Status::INVALID_MEM_OBJECT));
        }
    });
}

#[test]
fn numbers_that_no_device_has_are_refused() {
    in_child(|device, ctx| {
        for (addressing, filter) in
            [(AddressingMode(0), FilterMode::LINEAR), (AddressingMode::CLAMP, FilterMode(!0))]
        {
            let sampler = ctx.create_sampler(true, addressing, filter);
            // Some of the others accept any mode.
            assert!(sampler.is_err() || Driver::current() != Driver::Nvidia);
        }
        if Driver::current() != Driver::Nvidia {
            let size = usize::try_from(u64::MAX >> 16).unwrap_or(usize::MAX - 0xffff);
            let error = ctx.create_buffer(MemFlags::empty(), size).unwrap_err();
            assert_eq!(error.status(), Some(Status::INVALID_BUFFER_SIZE));
        }
        let error = device.create_sub_devices(Partition::ByCounts(&[u32::MAX, 2])).unwrap_err();
        assert_eq!(error.status(), Some(Status::INVALID_DEVICE_PARTITION_COUNT));
    });
}

#[test]
fn many_pending_commands_end_on_a_small_stack() {
    in_child(|device, ctx| {
        let ways: [fn(Queue, &Event); 4] = [
            |queue, _| queue.finish().unwrap(),
            |queue, _| queue.flush().unwrap(),
            |_, last| last.wait().unwrap(),
            |queue, _| drop(queue),
        ];
        for way in ways {
            let queue = ctx.create_queue(&device, QueueProperties::empty()).unwrap();
            let last = (0..5000).map(|_| marker(&queue)).reduce(|_, newer| newer).unwrap();
            let end = move || {
                way(queue, &last);
                last.wait().unwrap();
            };
            std::thread::Builder::new().stack_size(128 << 10).spawn(end).unwrap().join().unwrap();
        }
    });
}

#[test]
fn threads_share_a_context_and_a_queue() {
    in_child(|device, ctx| {
        let queue = ctx.create_queue(&device, QueueProperties::empty()).unwrap();
        let buffer = ctx.create_buffer(MemFlags::empty(), 64).unwrap();
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    for round in 0..20_000 {
                        drop((buffer.clone(), ctx.create_buffer(MemFlags::empty(), 64).unwrap()));
                        if round % 100 == 0 {
                            marker(&queue).wait().unwrap();
                        }
                    }
                });
            }
        });
        assert_eq!(buffer.info(info::mem::REFERENCE_COUNT).unwrap(), 1);
    });
}

/// Where calls take turns, none of these waits may keep the other thread out.
#[test]
fn a_thread_that_waits_leaves_the_driver_to_others() {
    Child::new().timeout(Duration::from_secs(60)).run(|| {
        let (device, ctx) = set_up();
        let queue = ctx.create_queue(&device, QueueProperties::empty()).unwrap();
        for is_behind_it in [false, true] {
            let gate = ctx.create_user_event().unwrap();
            if is_behind_it {
                // SAFETY: nothing is dropped until the event is set.
                unsafe { queue.enqueue_marker(Events::after(&[&gate])) }.unwrap();
            }
            std::thread::scope(|scope| {
                scope.spawn(|| if is_behind_it { queue.finish() } else { gate.wait() }.unwrap());
                std::thread::sleep(Duration::from_millis(100));
                // SAFETY: the command behind it is a marker.
                unsafe { gate.set_status(ExecutionStatus::COMPLETE) }.unwrap();
            });
        }

        let (buffer, (sender, done)) =
            (ctx.create_buffer(MemFlags::empty(), 4).unwrap(), mpsc::channel());
        let ask = move || device.info(info::device::AVAILABLE).unwrap();
        buffer.on_destroyed(move || sender.send(std::thread::spawn(ask).join()).unwrap()).unwrap();
        drop(buffer);
        assert!(done.recv().unwrap().unwrap());
    });
}
