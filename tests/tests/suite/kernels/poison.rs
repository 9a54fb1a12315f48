//! A panic poisons what is ordered after its launch, and nothing else.

use std::fmt::Debug;
use std::sync::mpsc::channel;
use std::thread;
use std::time::Duration;

use cl_core::ExecutionStatus;
use cl_hl::ErrorKind::{ContextLost, Driver, KernelPanic, OutOfMemory};
use cl_hl::kernel::Item;
use cl_hl::{Buffer, Context, Event, HostMemory, Queue, Result, Staging, kernel};
use cl_sys::{CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_RESOURCES};
use cl_tests::{heap, isolated, refused, with_layer, with_two_devices};
use pollster::block_on;

use super::skip_without_usize;
use crate::scaffold::{all_devices, cross, skip_if_alone};

#[kernel]
fn set(item: Item, at: usize, value: i32, y: &mut [i32]) {
    y[at + item.global_id(0)] = value;
}

#[kernel]
fn pick(item: Item, at: usize, x: &[i32], y: &mut [i32]) {
    y[0] = x[at + item.global_id(0)];
}

const LONG: Duration = Duration::from_secs(60);

fn context() -> Context {
    let ctx = Context::new().unwrap();
    skip_without_usize(&ctx);
    ctx
}

fn pair<'ctx>(queue: &Queue<'ctx>) -> Buffer<'ctx, i32> {
    queue.zeros(2).unwrap()
}

/// A launch that could panic.
fn behave(queue: &Queue, y: &mut Buffer<i32>) {
    set(queue, 1, 1, 7, y).unwrap();
}

/// A launch that panics, with this index.
fn misbehave(queue: &Queue, at: usize, y: &mut Buffer<i32>) {
    set(queue, 1, at, 7, y).unwrap();
}

#[track_caller]
fn poisoned<T: Debug>(result: Result<T>, at: usize) {
    refused(result, KernelPanic, &[&format!("index {at} is out of range")]);
}

fn out_of_order(ctx: &Context) -> Queue<'_> {
    ctx.queue_builder().out_of_order(true).build().unwrap()
}

/// Runs `body` with an in-order queue, with one whose commands have events, and with an out-of-order one.
fn with_each_queue(body: impl Fn(&Queue)) {
    let ctx = context();
    body(&ctx.queue().unwrap());
    body(&ctx.queue_builder().profiling(true).build().unwrap());
    body(&out_of_order(&ctx));
}

fn until_complete(event: &Event) -> Result<()> {
    while event.status()? != ExecutionStatus::COMPLETE {
        thread::yield_now();
    }
    Ok(())
}

fn by_callback(event: &Event) -> Result<()> {
    let (sender, receiver) = channel();
    event.on_complete(move |outcome| _ = sender.send(outcome))?;
    receiver.recv_timeout(LONG).unwrap()
}

const EVENT_WAITS: [fn(&Event) -> Result<()>; 6] = [
    |event| event.wait(),
    |event| Event::wait_all([event]),
    |event| event.wait_timeout(LONG).map(|wait| assert!(wait.has_ended())),
    |event| block_on(event.into_future()),
    until_complete,
    by_callback,
];

type Read = fn(&Queue, &mut Buffer<i32>) -> Result<()>;

const READS: [Read; 11] = [
    |queue, y| queue.download(y).map(drop),
    |queue, y| queue.read(y, &mut [0; 2]),
    |queue, y| queue.write(y, &[0; 2]),
    |queue, y| queue.download_async(y)?.wait().map(drop),
    |queue, y| block_on(queue.read_async(y, vec![0; 2])?).map(drop),
    |queue, y| block_on(queue.write_async(y, vec![0; 2])?).map(drop),
    |queue, y| queue.map(y).map(drop),
    |queue, y| queue.map_read(y, ..).map(drop),
    |queue, y| {
        let mut back = [0; 2];
        queue.context().scope(|scope| scope.read(queue, y, &mut back))
    },
    |queue, y| cl_hl::ops::sum(queue, &*y).map(drop),
    |queue, y| queue.fill(y, 0).and_then(|()| queue.finish()),
];

#[test]
fn every_wait_for_an_event_is_the_first_to_find_a_panic() {
    with_each_queue(|queue| {
        let mut y = pair(queue);
        for (at, wait) in (2..).zip(EVENT_WAITS) {
            let ((), good) = queue.record(|queue| set(queue, 1, 0, 7, &mut y)).unwrap();
            wait(&good).unwrap();
            let ((), bad) = queue.record(|queue| set(queue, 1, at, 7, &mut y)).unwrap();
            poisoned(wait(&bad), at);
            poisoned(wait(&queue.marker().unwrap()), at);
            queue.clear_panic().unwrap();
            wait(&bad).unwrap();
        }
    });
}

#[test]
fn every_read_is_the_first_to_find_a_panic_on_any_queue() {
    with_each_queue(|queue| {
        let (mut y, other) = (pair(queue), queue.context().queue().unwrap());
        for (at, read) in (2..).zip(READS) {
            for reader in [queue, &other] {
                behave(queue, &mut y);
                read(reader, &mut y).unwrap();
                misbehave(queue, at, &mut y);
                poisoned(read(reader, &mut y), at);
                poisoned(read(reader, &mut y), at);
                queue.clear_panic().unwrap();
                read(reader, &mut y).unwrap();
            }
        }
    });
}

#[test]
fn every_wait_finds_the_panic_of_another_queue_behind_an_event() {
    with_each_queue(|queue| {
        let (mut y, other) = (pair(queue), queue.context().queue().unwrap());
        for (at, wait) in (2..).zip(EVENT_WAITS) {
            misbehave(queue, at, &mut y);
            let before = other.marker().unwrap();
            other.wait_for(&queue.marker().unwrap()).unwrap();
            poisoned(wait(&other.marker().unwrap()), at);
            wait(&before).unwrap();
            queue.clear_panic().unwrap();
        }
    });
}

#[test]
fn staged_transfers_find_a_panic() {
    let ctx = Context::builder().staging(Staging::Always).build().unwrap();
    skip_without_usize(&ctx);
    let (queue, other) = (ctx.queue().unwrap(), ctx.queue().unwrap());
    for (len, reader) in [(2, &queue), (2, &other), (1 << 14, &queue), (1 << 14, &other)] {
        let mut y = queue.zeros::<i32>(len).unwrap();
        misbehave(&queue, len, &mut y);
        poisoned(reader.download(&y), len);
        poisoned(reader.write(&mut y, &vec![0; len]), len);
        queue.clear_panic().unwrap();
        behave(&queue, &mut y);
        assert_eq!(reader.download(&y).unwrap()[..2], [0, 7]);
    }
}

#[test]
fn host_memory_is_not_handed_back_after_a_panic() {
    with_each_queue(|queue| {
        let mut y = queue.buffer().over(HostMemory::<i32>::zeros(2).unwrap()).unwrap();
        misbehave(queue, 2, &mut y);
        poisoned(queue.take_host_memory(y), 2);
    });
}

#[test]
fn a_profile_finds_a_panic_among_commands_that_it_has_read_already() {
    let ctx = context();
    for is_out_of_order in [false, true] {
        let queue = ctx.queue_builder().profiling(true).out_of_order(is_out_of_order);
        let queue = queue.build().unwrap();
        let mut y = pair(&queue);
        let ((), bad) = queue.record(|queue| set(queue, 1, 2, 7, &mut y)).unwrap();
        poisoned(queue.profile(), 2);
        poisoned(queue.profile(), 2);
        poisoned(bad.duration(), 2);
        queue.clear_panic().unwrap();
        queue.profile().unwrap();
    }
}

#[test]
fn a_long_scope_remembers_its_first_transfer() {
    let ctx = context();
    let (queue, other) = (ctx.queue().unwrap(), ctx.queue().unwrap());
    let (mut y, x, mut backs) = (pair(&queue), pair(&other), [[0; 2]; 200]);
    misbehave(&queue, 2, &mut y);
    poisoned(queue.finish(), 2);
    let outcome = ctx.scope(|scope| {
        let [first, rest @ ..] = &mut backs;
        scope.read(&queue, &y, first)?;
        rest.iter_mut().try_for_each(|back| scope.read(&other, &x, back))
    });
    poisoned(outcome, 2);
}

#[test]
fn what_came_before_the_launch_succeeds() {
    let ctx = context();
    let (queue, other) = (ctx.queue().unwrap(), ctx.queue().unwrap());
    cross(&queue, &other);
    let (mut x, mut y) = (pair(&queue), pair(&queue));
    behave(&queue, &mut x);
    let (marker, download) = (queue.marker().unwrap(), queue.download_async(&x).unwrap());
    set(&queue, 1, 0, 5, &mut x).unwrap();
    misbehave(&queue, 2, &mut y);
    // The record shows the later panic by now, but nobody has read it.
    queue.as_core().finish().unwrap();
    assert_eq!(other.download(&x).unwrap(), [5, 7]);
    poisoned(queue.finish(), 2);
    EVENT_WAITS.iter().for_each(|wait| wait(&marker).unwrap());
    assert_eq!(download.wait().unwrap(), [0, 7]);
}

#[test]
fn a_run_that_ended_before_the_launch_is_clean() {
    let ctx = context();
    let (queue, other) = (ctx.queue().unwrap(), ctx.queue().unwrap());
    let (mut x, mut y) = (pair(&queue), pair(&queue));
    behave(&queue, &mut x);
    let ((), bad) = queue.record(|queue| set(queue, 1, 2, 7, &mut y)).unwrap();
    poisoned(bad.wait(), 2);
    assert_eq!(other.download(&x).unwrap(), [0, 7]);
}

#[test]
fn queues_that_share_no_written_data_go_on() {
    with_each_queue(|queue| {
        let other = queue.context().queue().unwrap();
        let (x, mut y, mut z) = (other.upload(&[3, 4]).unwrap(), pair(queue), pair(&other));
        pick(queue, 1, 2, &x, &mut y).unwrap();
        poisoned(queue.finish(), 2);
        poisoned(queue.upload(&[1]), 2);
        pick(&other, 1, 1, &x, &mut z).unwrap();
        assert_eq!(other.download(&z).unwrap(), [4, 0]);
        // A write comes after the readers.
        poisoned(other.write(&mut { x }, &[0, 0]), 2);
    });
}

#[test]
fn poison_travels_through_other_queues_and_their_commands() {
    with_each_queue(|queue| {
        let ctx = queue.context();
        let (second, third) = (out_of_order(ctx), ctx.queue().unwrap());
        let (mut x, mut y, mut z) = (pair(queue), pair(&second), pair(&second));
        misbehave(queue, 2, &mut x);
        second.copy(&mut y, &x).unwrap();
        pick(&second, 1, 0, &y, &mut z).unwrap();
        poisoned(third.download(&z), 2);
        poisoned(third.finish(), 2);
        queue.clear_panic().unwrap();
        second.finish().and(third.finish()).unwrap();
    });
}

#[test]
fn a_barrier_passes_poison_on_to_unrelated_commands() {
    let ctx = context();
    let (queue, other) = (out_of_order(&ctx), out_of_order(&ctx));
    let (mut x, y, z) = (pair(&queue), pair(&queue), pair(&other));
    misbehave(&queue, 2, &mut x);
    queue.barrier().unwrap();
    let download = queue.download_async(&y).unwrap();
    other.wait_for(download.event()).unwrap();
    poisoned(other.download(&z), 2);
    poisoned(download.wait(), 2);
}

#[test]
fn a_panicked_reader_is_remembered_among_many() {
    let ctx = context();
    let owner = ctx.queue().unwrap();
    let mut x = owner.upload(&[3, 4]).unwrap();
    for at in [2].into_iter().chain([0; 20]) {
        let queue = ctx.queue_builder().profiling(true).build().unwrap();
        pick(&queue, 1, at, &x, &mut pair(&queue)).unwrap();
        assert_eq!(queue.finish().is_ok(), at == 0);
    }
    poisoned(owner.write(&mut x, &[0, 0]), 2);
}

#[test]
fn clearing_twice_is_harmless_and_a_second_panic_is_told() {
    with_each_queue(|queue| {
        let mut y = pair(queue);
        queue.clear_panic().unwrap();
        for at in 2..5 {
            misbehave(queue, at, &mut y);
            misbehave(queue, 9, &mut y);
            poisoned(queue.finish_timeout(LONG), at);
            queue.clear_panic().and_then(|()| queue.clear_panic()).unwrap();
            behave(queue, &mut y);
            assert_eq!(queue.download(&y).unwrap(), [0, 7]);
        }
        misbehave(queue, 2, &mut y);
        queue.clear_panic().and_then(|()| queue.finish()).unwrap();
    });
}

#[test]
fn an_inherited_panic_is_cleared_for_that_queue_alone() {
    with_each_queue(|queue| {
        let heirs = [queue.context().queue().unwrap(), out_of_order(queue.context())];
        let (mut x, third) = (pair(queue), queue.context().queue().unwrap());
        misbehave(queue, 2, &mut x);
        for heir in &heirs {
            let (mut y, download) = (pair(heir), heir.download_async(&x).unwrap());
            poisoned(download.event().wait(), 2);
            heir.clear_panic().unwrap();
            download.wait().unwrap();
            heir.copy(&mut y, &x).unwrap();
            assert_eq!(third.download(&y).unwrap(), [0, 0]);
        }
        poisoned(queue.finish(), 2);
        behave(queue, &mut x);
        heirs.iter().for_each(|heir| poisoned(heir.download(&x), 2));
    });
}

#[test]
fn the_panics_of_dropped_queues_are_told_and_can_be_cleared() {
    with_layer(|layer| {
        let ctx = context();
        let heir = ctx.queue().unwrap();
        let mut x = pair(&heir);
        for at in 2..6 {
            let make = || ctx.queue_builder().out_of_order(at % 2 == 1).build().unwrap();
            behave(&make(), &mut x);
            heir.download(&x).unwrap();
            misbehave(&make(), at, &mut x);
            poisoned(heir.download(&x), at);
            heir.clear_panic().unwrap();
            heir.write(&mut x, &[0, 0]).unwrap();
        }
        behave(&heir, &mut x);
        drop((heir.marker().unwrap(), x, heir));
        drop(ctx);
        layer.assert_no_leaks();
    });
}

#[test]
fn a_pooled_buffer_brings_no_poison_to_its_next_owner() {
    with_each_queue(|queue| {
        let (ctx, mut y) = (queue.context(), pair(queue));
        ctx.pool().trim();
        misbehave(queue, 2, &mut y);
        poisoned(queue.finish(), 2);
        drop(y);
        let (other, hits) = (ctx.queue().unwrap(), ctx.pool().stats().hits);
        // rusticl may report the end of a command later than that of a marker behind it.
        let mut taken = Vec::new();
        crate::scaffold::eventually("the pool gives the buffer out", || {
            taken.push(pair(&other));
            ctx.pool().stats().hits == hits + 1
        });
        assert_eq!(other.download(&taken.pop().unwrap()).unwrap(), [0, 0]);
    });
}

#[test]
fn a_wait_is_not_held_back_by_a_later_gate() {
    with_each_queue(|queue| {
        let (ctx, mut x, mut y) = (queue.context(), pair(queue), pair(queue));
        let other = ctx.queue().unwrap();
        for at in [1, 2] {
            set(queue, 1, at, 7, &mut x).unwrap();
            let gate = ctx.user_event().unwrap();
            queue.wait_for(gate.event()).unwrap();
            behave(queue, &mut y);
            let later = queue.marker().unwrap();
            let outcome = other.download(&x);
            gate.complete().unwrap();
            for outcome in [outcome.map(drop), later.wait()] {
                if at == 1 { outcome.unwrap() } else { poisoned(outcome, at) }
            }
        }
    });
}

#[test]
fn a_panic_behind_a_gate_is_found_once_that_is_set() {
    with_each_queue(|queue| {
        let (gate, mut y) = (queue.context().user_event().unwrap(), pair(queue));
        queue.wait_for(gate.event()).unwrap();
        misbehave(queue, 2, &mut y);
        // More than can read ahead.
        let markers = [(); 40].map(|()| {
            behave(queue, &mut y);
            queue.marker().unwrap()
        });
        assert!(!markers[0].wait_timeout(Duration::from_millis(1)).unwrap().has_ended());
        gate.complete().unwrap();
        markers.iter().rev().for_each(|marker| poisoned(marker.wait(), 2));
    });
}

#[test]
fn threads_hear_of_each_panic_of_their_own_queues_and_of_no_other() {
    let ctx = context();
    let work = |at: usize, queue: Queue| {
        let mut y = pair(&queue);
        for _ in 0..20 {
            behave(&queue, &mut y);
            queue.download(&y).unwrap();
            misbehave(&queue, at, &mut y);
            poisoned(queue.download(&y), at);
            queue.clear_panic().unwrap();
        }
    };
    thread::scope(|scope| {
        for at in 2..6 {
            let queue = ctx.queue_builder().out_of_order(at % 2 == 1).build().unwrap();
            scope.spawn(move || work(at, queue));
        }
    });
}

#[test]
fn threads_that_share_a_queue_never_miss_a_panic_before_their_wait() {
    with_each_queue(|queue| {
        let work = |at: usize| {
            let mut y = queue.zeros::<i32>(2).unwrap();
            for _ in 0..30 {
                behave(queue, &mut y);
                _ = queue.download(&y).map_err(|error| assert_eq!(error.kind(), KernelPanic));
            }
            misbehave(queue, at, &mut y);
            refused(queue.download(&y), KernelPanic, &["out of range"]);
        };
        thread::scope(|scope| (2..6).for_each(|at| _ = scope.spawn(move || work(at))));
    });
}

#[test]
fn a_panic_reaches_another_device() {
    with_two_devices(|devices| {
        let ctx = all_devices();
        skip_without_usize(&ctx);
        let on = |index: usize| ctx.queue_builder().device(&ctx.devices()[index]).build().unwrap();
        let (queue, other) = (on(devices - 1), on(0));
        let mut y = pair(&queue);
        behave(&queue, &mut y);
        assert_eq!(other.download(&y).unwrap(), [0, 7]);
        misbehave(&queue, 2, &mut y);
        poisoned(other.download(&y), 2);
        skip_if_alone(devices);
    });
}

#[test]
fn launches_make_no_event_and_only_a_wait_for_new_ones_reads() {
    with_layer(|layer| {
        let ctx = context();
        let (queue, _idle) = (ctx.queue().unwrap(), ctx.queue().unwrap());
        let (mut x, mut y) = (pair(&queue), pair(&queue));
        let counts = || {
            let others = layer.calls("*") - layer.calls("clSetKernelArg");
            [layer.events_made(), others, layer.calls("clEnqueueReadBuffer")]
        };
        let added = |body: &mut dyn FnMut()| {
            let before = counts();
            body();
            [0, 1, 2].map(|index| counts()[index] - before[index])
        };
        assert_eq!(added(&mut || queue.finish().unwrap())[2], 0);
        behave(&queue, &mut x);
        let mut launch = |_| {
            behave(&queue, &mut x);
            std::mem::swap(&mut x, &mut y);
        };
        assert_eq!(added(&mut || (0..100).for_each(&mut launch)), [0, 100, 0]);
        assert_eq!(added(&mut || queue.finish().unwrap())[2], 1);
        assert_eq!(added(&mut || queue.finish().unwrap())[2], 0);
        assert_eq!([&x, &y].map(|it| queue.download(it).unwrap()), [[0, 7]; 2]);
    });
}

#[test]
fn launches_leave_the_heap_alone() {
    isolated(|| {
        cl_tests::skip_if_posing();
        let ctx = context();
        let queue = ctx.queue().unwrap();
        let mut buffers = [(); 10].map(|()| queue.upload(&[0, 0]).unwrap());
        behave(&queue, &mut buffers[0]);
        for _ in 0..2 {
            let launches = || buffers.iter_mut().for_each(|y| behave(&queue, y));
            assert_eq!(heap::allocations_in(launches), 0);
            queue.finish().unwrap();
        }
    });
}

#[test]
fn a_launch_without_room_for_its_record_is_refused() {
    with_layer(|layer| {
        let ctx = context();
        let (first, queue) = (ctx.queue().unwrap(), ctx.queue().unwrap());
        let (mut x, mut y) = (pair(&first), pair(&queue));
        behave(&first, &mut x);
        layer.fail("clCreateBuffer", CL_MEM_OBJECT_ALLOCATION_FAILURE);
        refused(set(&queue, 1, 0, 7, &mut y), OutOfMemory, &["panic"]);
        layer.heal();
        assert_eq!(queue.download(&y).unwrap(), [0, 0]);
        misbehave(&queue, 2, &mut y);
        poisoned(queue.finish(), 2);
    });
}

#[test]
fn a_refused_read_of_the_record_is_an_error_until_it_works() {
    with_layer(|layer| {
        with_each_queue(|queue| {
            let mut y = pair(queue);
            misbehave(queue, 2, &mut y);
            layer.fail("clEnqueueReadBuffer", CL_OUT_OF_RESOURCES);
            let marker = queue.marker().unwrap();
            for wait in EVENT_WAITS {
                refused(wait(&marker), Driver, &["looking for a kernel's panic"]);
            }
            refused(queue.clear_panic(), Driver, &["looking for a kernel's panic"]);
            layer.heal();
            poisoned(marker.wait(), 2);
        });
    });
}

#[test]
fn a_failed_read_of_the_record_loses_the_context() {
    with_layer(|layer| {
        let ctx = context();
        let queue = ctx.queue().unwrap();
        let mut y = pair(&queue);
        behave(&queue, &mut y);
        layer.fail_nth("clEnqueueReadBuffer", 0, CL_OUT_OF_RESOURCES);
        let marker = queue.marker().unwrap();
        // The marker ends, and the read that follows it is the one command left to fail.
        layer.on("clEnqueueReadBuffer", move |call| {
            layer.fail_commands(CL_OUT_OF_RESOURCES);
            call.forward()
        });
        refused(marker.wait(), ContextLost, &["reports of panics"]);
        refused(queue.clear_panic(), ContextLost, &[]);
    });
}

#[test]
fn a_record_is_read_although_nothing_else_flushes_its_queue() {
    with_layer(|layer| {
        layer.hold_until_flush();
        with_each_queue(|queue| {
            let (mut y, other) = (pair(queue), queue.context().queue().unwrap());
            for (at, wait) in (2..).zip(EVENT_WAITS) {
                misbehave(queue, at, &mut y);
                poisoned(wait(other.download_async(&y).unwrap().event()), at);
                queue.clear_panic().unwrap();
            }
        });
    });
}
