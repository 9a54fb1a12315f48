//! Transfers through the ring of pinned memory, forced on where it would not pay.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;

use cl_hl::{Buffer, ClType, Context, ErrorKind, HostAccess, Result, Staging};
use cl_sys::*;
use cl_tests::{Child, Driver, Layer, known_faults, refused, with_layer};

use crate::scaffold::eventually;

const MIB: usize = 1 << 20;

fn staging() -> Context {
    Context::builder().staging(Staging::Always).build().unwrap()
}

fn random_bytes(len: usize, seed: u64) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

fn pose_with_own_memory(layer: &Layer) {
    layer.answer("clGetDeviceInfo", CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU.to_ne_bytes());
    layer.answer("clGetDeviceInfo", CL_DEVICE_HOST_UNIFIED_MEMORY, CL_FALSE.to_ne_bytes());
}

/// Counts the bytes that the driver is asked to pin from now on.
fn watch_pinning(layer: &Layer) -> Arc<AtomicUsize> {
    let pinned = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&pinned);
    layer.on("clCreateBuffer", move |call| {
        if call.get::<cl_mem_flags>("flags") & CL_MEM_ALLOC_HOST_PTR != 0 {
            counter.fetch_add(call.get("size"), SeqCst);
        }
        call.forward()
    });
    pinned
}

#[test]
fn odd_sizes_and_offsets_arrive_whole_and_touch_nothing_else() {
    // The last size goes round the ring.
    let sizes =
        [0, 1, 63, 64, 65, 4095, 4097, (128 << 10) + 1, (512 << 10) - 1, MIB, 5 * MIB + 333];
    let source = random_bytes(5 * MIB + 500, 1);
    let builder = |threads| Context::builder().staging(Staging::Always).staging_threads(threads);
    for threads in [1, 16] {
        let ctx = builder(threads).build().unwrap();
        let queue = ctx.queue().unwrap();
        let mut random = fastrand::Rng::with_seed(2);
        for size in sizes {
            let [at, from, to] = [(); 3].map(|()| random.usize(1..100));
            let (data, mut x) =
                (&source[from..from + size], queue.zeros::<u8>(size + 100).unwrap());
            queue.write(&mut x.slice_mut(at..at + size).unwrap(), data).unwrap();
            let framed = |at: usize| [&vec![0; at], data, &vec![0; 100 - at]].concat();
            // An asynchronous transfer is never staged, so one fault cannot hide another.
            assert!(
                queue.download_async(&x).unwrap().wait().unwrap() == framed(at),
                "write {size}"
            );

            let mut back = vec![0; size + 100];
            queue.read(&x.slice(at..at + size).unwrap(), &mut back[to..to + size]).unwrap();
            assert!(back == framed(to), "read {size}");
            assert!(queue.download(&x).unwrap() == framed(at), "download {size}");
        }
    }
}

#[test]
fn elements_with_padding_may_straddle_chunks() {
    #[derive(Clone, Copy, Debug, PartialEq, ClType)]
    #[repr(C)]
    struct Padded(u8, u32, u16);

    let ctx = staging();
    let queue = ctx.queue().unwrap();
    let data = Vec::from_iter((0..60_000).map(|i| Padded(i as u8, i, !i as u16)));
    assert!(queue.download(&queue.upload(&data).unwrap()).unwrap() == data);
}

#[test]
fn mistakes_get_the_same_errors() {
    let (ctx, other) = (staging(), staging());
    let queue = ctx.queue().unwrap();
    let mut x = queue.upload(&[1, 2, 3]).unwrap();
    refused(queue.write(&mut x, &[1, 2]), ErrorKind::Range, &["3 elements", "has 2"]);
    refused(queue.read(&x, &mut [0; 4]), ErrorKind::Range, &["4 elements", "has 3"]);
    refused(other.queue().unwrap().download(&x), ErrorKind::ForeignContext, &[]);
    let sealed = queue.buffer().host_access(HostAccess::None).upload(&[1]).unwrap();
    refused(queue.download(&sealed), ErrorKind::Argument, &["HostAccess::None"]);
    assert_eq!(queue.download(&x).unwrap(), [1, 2, 3]);
}

#[test]
fn it_keeps_its_place_among_the_commands_of_other_queues() {
    let ctx = staging();
    let (first, second) =
        (ctx.queue().unwrap(), ctx.queue_builder().out_of_order(true).build().unwrap());
    let data = random_bytes(MIB, 3);
    let (mut x, mut y) = (first.zeros::<u8>(MIB).unwrap(), first.zeros::<u8>(MIB).unwrap());
    for round in 1..4 {
        first.fill(&mut x, round).unwrap();
        first.copy(&mut y, &x).unwrap();
        second.write(&mut x, &data).unwrap();
        assert!(second.download(&y).unwrap() == vec![round; MIB]);
        first.copy(&mut y, &x).unwrap();
        assert!(second.download(&y).unwrap() == data);
    }
}

#[test]
fn one_queue_still_needs_no_events_afterwards() {
    with_layer(|layer| {
        let ctx = staging();
        let queue = ctx.queue().unwrap();
        let mut x = queue.upload(&vec![1u8; MIB]).unwrap();
        assert!(layer.calls("clEnqueueWriteBuffer") > 1, "it was not staged");
        let events = layer.events_made();
        queue.fill(&mut x, 2).unwrap();
        assert_eq!(layer.events_made(), events);
        assert!(queue.download(&x).unwrap() == vec![2; MIB]);
    });
}

/// A driver that is still at it when the process exits may crash.
#[test]
fn dropping_a_context_waits_until_its_pinned_memory_is_unmapped() {
    with_layer(|layer| {
        let ctx = staging();
        drop(ctx.queue().unwrap().upload(&vec![1u8; MIB]).unwrap());
        static IS_UNMAPPING: AtomicBool = AtomicBool::new(false);
        layer.on("clEnqueueUnmapMemObject", |call| {
            IS_UNMAPPING.store(true, SeqCst);
            call.forward()
        });
        layer.on("clGetEventInfo", |call| {
            IS_UNMAPPING.store(false, SeqCst);
            call.forward()
        });
        let unmaps = layer.calls("clEnqueueUnmapMemObject");
        drop(ctx);
        assert!(layer.calls("clEnqueueUnmapMemObject") > unmaps && !IS_UNMAPPING.load(SeqCst));
    });
}

#[test]
fn a_write_from_another_thread_cannot_cut_into_a_read() {
    known_faults::check(|| {
        with_layer(|layer| {
            let ctx = staging();
            let (queue, other) = (ctx.queue().unwrap(), ctx.queue().unwrap());
            let source = "kernel void mark(global uchar *x, uint at) { x[at] = 2; }";
            let mark = ctx.build(source).unwrap().kernel("mark").unwrap();
            let x = queue.upload(&vec![1u8; MIB]).unwrap();
            let mut unrelated = other.zeros::<u8>(1).unwrap();
            // SAFETY: the one work item writes inside the buffer.
            let mark =
                |x: cl_hl::Aliased<u8>, at: usize| unsafe { other.launch(&mark, 1, (x, at)) };
            mark(unrelated.aliased(), 0).and_then(|()| other.finish()).unwrap();

            // The read stops at its first chunk until the other thread has had every chance.
            static IS_READING: AtomicBool = AtomicBool::new(false);
            static IS_LAUNCHING: AtomicBool = AtomicBool::new(false);
            layer.on("clEnqueueReadBuffer", |call| {
                if !IS_READING.swap(true, SeqCst) {
                    eventually("other work goes on", || IS_LAUNCHING.load(SeqCst));
                    thread::sleep(std::time::Duration::from_millis(200));
                }
                call.forward()
            });
            thread::scope(|scope| {
                let read = scope.spawn(|| queue.download(&x).unwrap());
                eventually("the read begins", || IS_READING.load(SeqCst));
                other.fill(&mut unrelated, 1).and_then(|()| other.finish()).unwrap();
                IS_LAUNCHING.store(true, SeqCst);
                mark(x.aliased(), MIB - 1).and_then(|()| other.finish()).unwrap();
                assert!(read.join().unwrap() == vec![1; MIB]);
            });
            assert_eq!(queue.download(&x).unwrap()[MIB - 2..], [1, 2]);
        });
    });
}

#[test]
fn threads_share_the_ring_and_a_buffer() {
    known_faults::check(|| {
        let ctx = staging();
        let queue = ctx.queue().unwrap();
        let mut x = queue.zeros::<u8>(2 * MIB).unwrap();
        let (left, right) = x.split_at_mut(MIB + 1).unwrap();
        thread::scope(|scope| {
            for (seed, mut half) in [(10, left), (20, right)] {
                let queue = &queue;
                scope.spawn(move || {
                    for data in
                        [seed, seed + 1, seed + 2].map(|seed| random_bytes(half.len(), seed))
                    {
                        queue.write(&mut half, &data).unwrap();
                        assert!(queue.download(&half).unwrap() == data);
                    }
                });
            }
        });
    });
}

#[test]
fn a_transfer_behind_a_user_event_holds_nobody_back() {
    known_faults::check(|| {
        with_layer(|layer| {
            let ctx = staging();
            let (held_back, free) = (ctx.queue().unwrap(), ctx.queue().unwrap());
            let x = free.upload(&[1; 4096]).unwrap();
            let gate = ctx.user_event().unwrap();
            held_back.wait_for(gate.event()).unwrap();
            let waits = layer.calls("clWaitForEvents");
            thread::scope(|scope| {
                let read = scope.spawn(|| held_back.download(&x).unwrap());
                eventually("the read waits", || layer.calls("clWaitForEvents") > waits);
                assert_eq!(free.download(&x).unwrap(), [1; 4096]);
                gate.complete().unwrap();
                assert_eq!(read.join().unwrap(), [1; 4096]);
            });
        });
    });
}

#[test]
fn after_a_refused_chunk_nothing_touches_the_slice_and_the_next_transfer_works() {
    with_layer(|layer| {
        let ctx = staging();
        let queue = ctx.queue().unwrap();
        let data = random_bytes(5 * MIB, 4);
        let mut x = queue.upload(&data).unwrap();
        for skip in [0, 1, 9] {
            let mut back = vec![0; data.len()];
            layer.fail_nth("clEnqueueReadBuffer", skip, CL_INVALID_VALUE);
            refused(queue.read(&x, &mut back), ErrorKind::Driver, &["clEnqueueReadBuffer"]);
            back.fill(0xee);
            layer.fail_nth("clEnqueueWriteBuffer", skip, CL_INVALID_VALUE);
            refused(queue.write(&mut x, &data), ErrorKind::Driver, &["clEnqueueWriteBuffer"]);
            assert!(queue.download(&x).unwrap() == data);
            assert!(back == vec![0xee; data.len()]);
        }
    });
}

#[test]
fn a_chunk_that_fails_on_the_device_loses_the_context() {
    for call in ["clEnqueueReadBuffer", "clEnqueueWriteBuffer"] {
        with_layer(|layer| {
            let ctx = staging();
            let queue = ctx.queue().unwrap();
            let mut x = queue.upload(&vec![1u8; MIB]).unwrap();
            layer.on(call, move |call| {
                layer.fail_commands(CL_OUT_OF_RESOURCES);
                call.forward()
            });
            let result =
                queue.write(&mut x, &vec![2; MIB]).and_then(|()| queue.read(&x, &mut vec![0; MIB]));
            refused(result, ErrorKind::ContextLost, &["CL_OUT_OF_RESOURCES"]);
        });
    }
}

#[test]
fn a_small_read_that_fails_shows_no_earlier_transfers_data() {
    with_layer(|layer| {
        let ctx = staging();
        let queue = ctx.queue().unwrap();
        let (x, mut back) = (queue.upload(&[1, 2, 3]).unwrap(), [0; 3]);
        layer.fail_commands(CL_OUT_OF_RESOURCES);
        refused(queue.read(&x, &mut back), ErrorKind::ContextLost, &["read"]);
        assert_eq!(back, [0; 3]);
    });
}

#[test]
fn without_pinned_memory_the_direct_path_serves() {
    with_layer(|layer| {
        let ctx = staging();
        let queue = ctx.queue().unwrap();
        layer.fail("clEnqueueMapBuffer", CL_MAP_FAILURE);
        let data = random_bytes(MIB, 5);
        assert!(queue.download(&queue.upload(&data).unwrap()).unwrap() == data);
        assert_eq!(layer.calls("clEnqueueWriteBuffer"), 1);
    });
}

#[test]
fn memory_is_pinned_only_when_it_pays_and_within_bounds() {
    with_layer(|layer| {
        let pinned = watch_pinning(layer);
        let data = vec![1u8; 2 * MIB];
        let pinned_after = |ctx: &Context, writes: usize, size: usize| {
            let queue = ctx.queue().unwrap();
            let mut x = queue.zeros::<u8>(size).unwrap();
            (0..writes).for_each(|_| queue.write(&mut x, &data[..size]).unwrap());
            assert!(queue.download_async(&x).unwrap().wait().unwrap() == data[..size]);
            pinned.swap(0, SeqCst) / MIB
        };
        if Driver::current() != Driver::Nvidia
            && cl_tests::Vendor::current() != Some(cl_tests::Vendor::Amd)
        {
            assert_eq!(pinned_after(&Context::new().unwrap(), 20, 2 * MIB), 0, "shared memory");
        }
        pose_with_own_memory(layer);
        let never = Context::builder().staging(Staging::Never).build().unwrap();
        assert_eq!(pinned_after(&never, 20, 2 * MIB), 0);

        let ctx = Context::new().unwrap();
        assert_eq!(pinned_after(&ctx, 300, 100), 0, "tiny writes");
        assert_eq!(
            pinned_after(&ctx, 3, MIB) + pinned_after(&ctx, 3, 2 * MIB),
            0,
            "the first ones"
        );
        assert_eq!(pinned_after(&ctx, 40, MIB), 0, "the driver's blocking call needs none");
        assert_eq!(pinned_after(&ctx, 300, 100 << 10), 2, "one block serves all small transfers");
        let has_helpers = thread::available_parallelism().unwrap().get() > 1;
        assert_eq!(pinned_after(&ctx, 50, 2 * MIB), if has_helpers { 4 } else { 0 });
    });
}

#[test]
fn a_transfer_blocks_in_the_driver_only_if_it_can_start_at_once() {
    let test = |layer: &Layer| -> Result<()> {
        pose_with_own_memory(layer);
        let blocked = Arc::new(AtomicBool::new(false));
        for (name, flag) in
            [("clEnqueueWriteBuffer", "blocking_write"), ("clEnqueueReadBuffer", "blocking_read")]
        {
            let blocked = Arc::clone(&blocked);
            layer.on(name, move |call| {
                blocked.fetch_or(call.get::<cl_bool>(flag) != CL_FALSE, SeqCst);
                call.forward()
            });
        }
        let ctx = Context::builder().staging(Staging::Auto).build()?;
        let (queue, data) = (ctx.queue()?, random_bytes(MIB, 6));
        let blocks = |x: &Buffer<u8>, expected: &[u8]| {
            let mut back = vec![0; MIB];
            queue.read(x, &mut back).unwrap();
            assert!(back == expected);
            blocked.swap(false, SeqCst)
        };
        let (mut x, mut y) = (queue.zeros::<u8>(MIB)?, queue.zeros::<u8>(MIB)?);
        assert!(!blocks(&x, &vec![0; MIB]), "behind its fill");
        queue.write(&mut x, &data)?;
        assert!(blocked.swap(false, SeqCst) && blocks(&x, &data), "on an idle queue");
        let (part, mut back) = (256 << 10, vec![0; 256 << 10]);
        queue.write(&mut x.slice_mut(..part)?, &data[..part])?;
        assert!(!blocked.swap(false, SeqCst), "a write of this size does not block");
        queue.read(&x.slice(..part)?, &mut back)?;
        assert!(blocked.swap(false, SeqCst) && back == data[..part], "a read of this size does");

        queue.fill(&mut y, 1)?;
        assert!(!blocks(&x, &data), "behind a command without an event");
        queue.fill(&mut y, 2)?;
        queue.flush()?;
        let other = ctx.queue()?;
        other.fill(&mut y, 3)?;
        assert!(!blocks(&x, &data), "behind a sealed run");
        assert!(!blocks(&y, &vec![3; MIB]), "behind another queue");
        queue.write(&mut y, &data)?;
        blocked.store(false, SeqCst);
        assert!(blocks(&y, &data), "once that is known to have ended");

        queue.as_core().finish()?;
        assert!(!blocks(&x, &data), "other code may have enqueued");
        Ok(())
    };
    with_layer(|layer| test(layer).unwrap());
}

#[test]
fn a_failure_shows_although_the_blocking_call_reports_success() {
    with_layer(|layer| {
        pose_with_own_memory(layer);
        let ctx = Context::builder().staging(Staging::Auto).build().unwrap();
        let queue = ctx.queue().unwrap();
        let x = queue.upload(&vec![1u8; MIB]).unwrap();
        layer.fail_commands(CL_OUT_OF_RESOURCES);
        refused(queue.read(&x, &mut vec![0; MIB]), ErrorKind::ContextLost, &["read"]);
    });
}

#[test]
fn a_blocking_call_that_fails_is_repeated_with_an_event() {
    with_layer(|layer| {
        pose_with_own_memory(layer);
        let ctx = Context::builder().staging(Staging::Auto).build().unwrap();
        let (queue, data) = (ctx.queue().unwrap(), random_bytes(MIB, 7));
        let mut x = queue.upload(&vec![1u8; MIB]).unwrap();
        let before = layer.calls("clEnqueueWriteBuffer");
        layer.on("clEnqueueWriteBuffer", |call| match call.get::<cl_bool>("blocking_write") {
            CL_FALSE => call.forward(),
            _ => call.reply(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        });
        queue.write(&mut x, &data).unwrap();
        assert_eq!(layer.calls("clEnqueueWriteBuffer"), before + 2);
        assert!(queue.download(&x).unwrap() == data);
    });
}

#[test]
fn pinned_slices_take_the_direct_path() {
    with_layer(|layer| {
        let ctx = staging();
        let queue = ctx.queue().unwrap();
        let mut host = ctx.pinned_from_slice(&random_bytes(2 * MIB + 1, 6)).unwrap();
        let x = queue.upload(&host[1..=MIB]).unwrap();
        queue.read(&x, &mut host[MIB + 1..]).unwrap();
        assert!(host[1..=MIB] == host[MIB + 1..]);
        assert_eq!(layer.calls("clEnqueueWriteBuffer") + layer.calls("clEnqueueReadBuffer"), 2);
    });
}

#[test]
fn a_misspelt_mode_is_an_error() {
    Child::new().env("CL_HL_STAGING", "sometimes").run(|| {
        refused(Context::new(), ErrorKind::Argument, &["CL_HL_STAGING", "sometimes", "always"]);
    });
}
