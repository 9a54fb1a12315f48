//! cl-core's sub-buffers may be dropped at any time and in any order.

use std::ops::Range;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use cl_core::*;
use cl_tests::{Child, Driver, Layer};
use parking_lot::Mutex;

use crate::core_lifetimes::{in_child, set_up};

/// In bytes: where a sub-buffer may start on every driver.
const STEP: usize = 512;

fn live_buffers(layer: &Layer) -> usize {
    layer.live().get("cl_mem").copied().unwrap_or(0)
}

#[test]
fn a_sub_buffer_may_be_dropped_while_its_parent_is_filled() {
    Child::new().poisoned().run(|| {
        Layer::watch(|layer| {
            let rounds = if Driver::current() == Driver::Oclgrind { 100 } else { 10_000 };
            let ctx = cl_hl::Context::new().unwrap();
            let queue = ctx.queue().unwrap();
            let mut x = queue.zeros::<u32>(4 * STEP).unwrap();
            for round in 1..=rounds {
                let (start, size) = (round % 8 * STEP, 4 + round % 500 * 4);
                let part = x.as_core().create_sub_buffer(MemFlags::empty(), start, size).unwrap();
                queue.fill(&mut x, round as u32).unwrap();
                drop(part);
                if round % 50 == 0 {
                    assert_eq!(queue.download(&x).unwrap(), [round as u32; 4 * STEP]);
                    // The driver lets go of them a moment after the command has ended.
                    crate::scaffold::eventually("dropped sub-buffers are released", || {
                        drop(
                            x.as_core().create_sub_buffer(MemFlags::empty(), start, size).unwrap(),
                        );
                        live_buffers(layer) < 200
                    });
                }
            }
            drop((x, queue));
            drop(ctx);
            layer.assert_no_leaks();
        })
    });
}

#[test]
fn a_sub_buffer_tells_of_its_end_and_gives_its_reference_away() {
    Child::new().poisoned().run(|| {
        Layer::watch(|layer| {
            let (_, ctx) = set_up();
            let parent = ctx.create_buffer(MemFlags::empty(), 4 * STEP).unwrap();
            let part = |start| parent.create_sub_buffer(MemFlags::empty(), start, STEP).unwrap();
            let (first, second, (sender, ends)) = (part(0), part(STEP), mpsc::channel());
            let clone = second.clone();
            second.on_destroyed(move || sender.send(first.info(info::mem::SIZE)).unwrap()).unwrap();
            drop(second);
            assert!(ends.try_recv().is_err());
            drop(clone);
            assert_eq!(ends.recv_timeout(Duration::from_secs(30)).unwrap().unwrap(), STEP);

            let raw = part(2 * STEP).into_raw();
            // SAFETY: `into_raw` gave us a reference.
            let adopted = unsafe { Mem::from_raw(raw) }.unwrap();
            // SAFETY: as above.
            unsafe { sys::api().unwrap().clReleaseMemObject.unwrap()(raw) };
            assert_eq!(adopted.info(info::mem::OFFSET).unwrap(), 2 * STEP);
            drop((adopted, parent, ctx));
            layer.assert_no_leaks();
        })
    });
}

/// Makes sub-buffers that overlap in all ways, and drops them in any order.
fn churn(parent: &Mem, mut visit: impl FnMut(&Mem)) {
    let (mut random, mut parts) = (fastrand::Rng::with_seed(1), Vec::new());
    for _ in 0..200 {
        let (start, size) = (random.usize(..16) * STEP, random.usize(1..2000) * 4);
        parts.push(parent.create_sub_buffer(MemFlags::empty(), start, size).unwrap());
        visit(&parts[parts.len() - 1]);
        if parts.len() > 6 {
            parts.remove(random.usize(..parts.len()));
        }
    }
}

#[test]
fn sub_buffers_that_were_used_may_be_dropped_in_any_order() {
    in_child(|device, ctx| {
        let queue = ctx.create_queue(&device, QueueProperties::empty()).unwrap();
        let program =
            ctx.create_program_with_source(&["kernel void k(global int *x) { ++*x; }"]).unwrap();
        program.build(&[], "").unwrap();
        let (kernel, mut counts) = (program.create_kernel("k").unwrap(), [0; 8 * STEP]);
        let (parent, mut launches) =
            (ctx.create_buffer_from(MemFlags::empty(), &counts).unwrap(), 0);
        // SAFETY: one work item touches the first element, and the queue is in order.
        churn(&parent, |part| unsafe {
            kernel.set_arg_mem(0, part).unwrap();
            queue.enqueue_kernel(&kernel, WorkSize::new(&[1]), Events::none()).unwrap();
            launches += 1;
            if launches % 10 == 0 {
                let host = &raw mut counts[..];
                queue.enqueue_read_buffer(&parent, Blocking::Yes, 0, host, Events::none()).unwrap();
                assert_eq!(counts.iter().sum::<i32>(), launches);
            }
        });
    });
}

/// The order that NVIDIA needs, checked under its name on any driver.
#[test]
fn a_sub_buffer_is_released_after_the_newer_ones_that_overlap_it() {
    Child::new().run(|| {
        Layer::watch(|layer| {
            layer.pose_as_nvidia();
            let live = Arc::new(Mutex::new(Vec::<(usize, Range<usize>)>::new()));
            let made = Arc::clone(&live);
            layer.on("clCreateSubBuffer", move |call| {
                // SAFETY: this is what a region's creation passes.
                let region =
                    unsafe { *call.get::<*const sys::cl_buffer_region>("buffer_create_info") };
                let reply = call.forward();
                made.lock().push((reply.address(), region.origin..region.origin + region.size));
                reply
            });
            layer.on("clReleaseMemObject", move |call| {
                let (mem, mut live) = (call.get::<sys::cl_mem>("memobj").addr(), live.lock());
                if let Some(index) = live.iter().position(|(part, _)| *part == mem) {
                    let (_, own) = live.remove(index);
                    let overlaps =
                        |(_, newer): &(_, Range<_>)| own.start < newer.end && newer.start < own.end;
                    assert!(!live[index..].iter().any(overlaps), "a newer one still overlaps it");
                }
                drop(live);
                call.forward()
            });
            let (_, ctx) = set_up();
            let parent = ctx.create_buffer(MemFlags::empty(), 200 * STEP).unwrap();
            churn(&parent, |_| ());
            // Each is dropped only after the next is made, first side by side and then in one place.
            for step in [STEP, 0] {
                let part = |index| {
                    parent.create_sub_buffer(MemFlags::empty(), index * step, STEP).unwrap()
                };
                let last = (0..200).map(part).reduce(|_, newer| newer);
                assert!(last.is_some() && live_buffers(layer) < 100, "{:?}", layer.live());
            }
            assert_eq!(live_buffers(layer), 1);
        })
    });
}
