//! What safety costs, in things that can be counted: events, driver calls and the heap.

use cl_hl::{ClType, Context, Grid, Kernel, Local, Queue};
use cl_tests::{heap, isolated, with_layer};

use crate::scaffold::{AXPY, axpy};

#[derive(Clone, Copy, ClType)]
#[repr(C)]
struct Step {
    by: i32,
}

/// The typedef needs a type probe, which runs on a queue of the library's own.
const ADVANCE: &str = "
    typedef struct { int by; } step_t;
    kernel void advance(step_t s, global const int *from, global int *to, local int *room, uint n) {
        size_t i = get_global_id(0);
        if (i < n) to[i] = from[i] + s.by;
    }";

/// Launches with values and buffers that change each time, and has `measure` run all but the first.
fn steady_launches(queue: &Queue, kernel: &Kernel, measure: impl FnOnce(&mut dyn FnMut())) {
    let (mut from, mut to) = (queue.zeros::<i32>(3).unwrap(), queue.zeros::<i32>(3).unwrap());
    let mut launch = |by| {
        let args = (Step { by }, &from, &mut to, Local::<i32>::new(1), 3usize);
        // SAFETY: the first three work items touch their own element of two buffers of three.
        unsafe { queue.launch(kernel, Grid::new(3).local(2).round_up(), args) }.unwrap();
        std::mem::swap(&mut from, &mut to);
    };
    launch(0);
    measure(&mut || (1..=100).for_each(&mut launch));
    assert_eq!(queue.download(&from).unwrap(), [5050; 3]);
}

#[test]
fn a_launch_on_the_only_queue_makes_no_event_and_no_extra_call() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let (queue, kernel) =
            (ctx.queue().unwrap(), ctx.build(ADVANCE).unwrap().kernel("advance").unwrap());
        let counts = || [layer.events_made(), layer.calls("*") - layer.calls("clSetKernelArg")];
        let added = |launches: &mut dyn FnMut()| {
            let before = counts();
            launches();
            [0, 1].map(|index| counts()[index] - before[index])
        };
        steady_launches(&queue, &kernel, |launches| assert_eq!(added(launches), [0, 100]));

        // Events are paid for only while there is a second queue.
        let second = ctx.queue().unwrap();
        steady_launches(&queue, &kernel, |launches| assert_eq!(added(launches)[0], 100));
        drop(second);
        steady_launches(&queue, &kernel, |launches| assert_eq!(added(launches), [0, 100]));
    });
}

#[test]
fn a_launch_on_the_only_queue_leaves_the_heap_alone() {
    isolated(|| {
        let ctx = Context::new().unwrap();
        let (queue, kernel) =
            (ctx.queue().unwrap(), ctx.build(ADVANCE).unwrap().kernel("advance").unwrap());
        assert_eq!(heap::allocations_in(|| drop(std::hint::black_box(Box::new(0)))), 1);
        steady_launches(&queue, &kernel, |launches| assert_eq!(heap::allocations_in(launches), 0));
    });
}

/// Fails if `measure` grows by `limit` during many launches on several sets of queues. One buffer is
/// only ever read, so no write wipes its list of readers. `CL_TESTS_LAUNCHES` makes a longer run.
fn assert_bounded(limit: usize, measure: impl Fn() -> usize) {
    let ctx = Context::new().unwrap();
    let kernel = ctx.build(AXPY).unwrap().kernel("axpy").unwrap();
    let queue = |out_of_order| ctx.queue_builder().out_of_order(out_of_order).build().unwrap();
    let x = queue(false).upload(&[1]).unwrap();
    let many = std::env::var("CL_TESTS_LAUNCHES").map_or(1500, |count| count.parse().unwrap());
    for orders in [&[false][..], &[false, false], &[true], &[true, false, true], &[]] {
        let queues = Vec::from_iter(orders.iter().map(|&order| queue(order)));
        let mut sums = [(); 3].map(|()| queue(false).zeros::<i32>(1).unwrap());
        let (launches, before) = (if queues.is_empty() { 200 } else { many }, measure());
        for index in 0..launches {
            let sum = &mut sums[index % 3];
            if queues.is_empty() {
                let passing = queue(false);
                axpy(&passing, &kernel, 1, &x, sum).and_then(|()| passing.finish()).unwrap();
            } else {
                axpy(&queues[index % queues.len()], &kernel, 1, &x, sum).unwrap();
            }
            if index % 50 == 49 {
                let growth = measure().saturating_sub(before);
                assert!(growth < limit, "queues {orders:?}: {growth} more after {index} launches");
            }
        }
        let total: i32 = sums.iter().map(|sum| queue(false).download(sum).unwrap()[0]).sum();
        assert_eq!(total as usize, launches);
    }
}

#[test]
fn the_events_and_queues_that_are_remembered_are_bounded() {
    with_layer(|layer| assert_bounded(64, || layer.live().values().sum()));
}

#[test]
fn the_bytes_that_are_remembered_are_bounded() {
    isolated(|| assert_bounded(10_000, heap::live_bytes));
}
