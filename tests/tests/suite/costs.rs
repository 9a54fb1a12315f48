//! What safety costs, in things that can be counted: events, driver calls and the heap.

use cl_hl::{ArgList, ClType, Context, Grid, Kernel, Local, Queue};
use cl_tests::{Driver, Layer, heap, isolated, with_layer};

use crate::scaffold::{AXPY, axpy, cross};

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
    }
    kernel void advance_at(
        step_t s, global const int *from, uint from_at, global int *to, uint to_at, local int *room
    ) {
        size_t i = get_global_id(0);
        if (i < 3) to[to_at + i] = from[from_at + i] + s.by;
    }";

fn advance(ctx: &Context) -> Kernel<'_> {
    ctx.build(ADVANCE).unwrap().kernel("advance").unwrap()
}

/// In elements: where a sub-buffer may start on every driver.
const ALIGNED: usize = 128;

/// How the two buffers are passed.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    Whole,
    Views,
    /// To `advance_at`.
    Offsets,
    List,
}

/// Launches with values and buffers that change each time, and has `measure` run all but the first.
fn steady_launches(
    queue: &Queue,
    kernel: &Kernel,
    way: Way,
    measure: impl FnOnce(&mut dyn FnMut()),
) {
    let start = match way {
        Way::Whole | Way::List => 0,
        Way::Views => ALIGNED,
        Way::Offsets => 5,
    };
    let [mut from, mut to] = [(); 2].map(|()| queue.zeros::<i32>(start + 3).unwrap());
    let (grid, room) = (Grid::new(3).local(2).round_up(), Local::<i32>::new(1));
    if way == Way::List {
        let lists = [(0, &to, &from), (1, &from, &to), (100, &to, &from)].map(|(by, from, to)| {
            let mut list = ArgList::new();
            list.push(Step { by }).push(from).push(to.aliased()).push(room).push(3usize);
            list
        });
        // SAFETY: the first three work items touch their own element of two buffers of three.
        let launch = |list: &ArgList| unsafe { queue.launch(kernel, grid, list) }.unwrap();
        launch(&lists[0]);
        measure(&mut || lists[1..].iter().cycle().take(100).for_each(launch));
    } else {
        let mut launch = |by| {
            let step = Step { by };
            // SAFETY: the first three work items touch their own element of two views of three.
            unsafe {
                if way == Way::Whole {
                    queue.launch(kernel, grid, (step, &from, &mut to, room, 3usize))
                } else {
                    let (from, to) = (from.slice(start..).unwrap(), to.slice_mut(start..).unwrap());
                    if way == Way::Views {
                        queue.launch(kernel, grid, (step, from, to, room, 3usize))
                    } else {
                        queue.launch(
                            kernel,
                            grid,
                            (step, from.with_offset(), to.with_offset(), room),
                        )
                    }
                }
            }
            .unwrap();
            std::mem::swap(&mut from, &mut to);
        };
        launch(0);
        measure(&mut || (1..=100).for_each(&mut launch));
    }
    assert_eq!(queue.download(&from).unwrap(), [vec![0; start], vec![5050; 3]].concat());
}

/// The events and the driver calls of 100 steady launches, other than those that set arguments.
fn costs(layer: &Layer, queue: &Queue, kernel: &Kernel, way: Way) -> [usize; 2] {
    let counts = || [layer.events_made(), layer.calls("*") - layer.calls("clSetKernelArg")];
    let mut added = [0; 2];
    steady_launches(queue, kernel, way, |launches| {
        let before = counts();
        launches();
        added = [0, 1].map(|index| counts()[index] - before[index]);
    });
    added
}

/// No event, and one call for each launch.
const FREE: [usize; 2] = [0, 100];

/// What launches on whole buffers cost each of the queues.
fn costs_on<const N: usize>(
    layer: &Layer,
    queues: [&Queue; N],
    kernel: &Kernel,
) -> [[usize; 2]; N] {
    queues.map(|queue| costs(layer, queue, kernel, Way::Whole))
}

#[test]
fn a_launch_on_the_only_queue_makes_no_event_and_no_extra_call() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let (queue, kernel) = (ctx.queue().unwrap(), advance(&ctx));
        assert_eq!(costs(layer, &queue, &kernel, Way::Whole), FREE);
    });
}

#[test]
fn a_launch_on_the_only_queue_leaves_the_heap_alone() {
    isolated(|| {
        let ctx = Context::new().unwrap();
        let (queue, kernel) = (ctx.queue().unwrap(), advance(&ctx));
        assert_eq!(heap::allocations_in(|| drop(std::hint::black_box(Box::new(0)))), 1);
        assert_no_allocations(&queue, &kernel, Way::Whole);
    });
}

fn assert_no_allocations(queue: &Queue, kernel: &Kernel, way: Way) {
    // The layer itself allocates.
    cl_tests::skip_if_posing();
    steady_launches(queue, kernel, way, |launches| {
        assert_eq!(heap::allocations_in(launches), 0, "{way:?}");
    });
}

#[test]
fn queues_that_keep_to_their_own_buffers_make_no_events() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let (first, kernel) =
            (ctx.queue().unwrap(), ctx.build(AXPY).unwrap().kernel("axpy").unwrap());
        let mut pending = first.zeros::<i32>(2).unwrap();
        let before = layer.events_made();
        first.fill(&mut pending, 7).unwrap();
        let (second, third) = (ctx.queue().unwrap(), ctx.queue().unwrap());
        let _idle = ctx.queue_builder().out_of_order(true).build().unwrap();
        assert_eq!(layer.events_made(), before, "making a queue");

        let queues = [&first, &second, &third];
        let mut buffers = queues.map(|queue| [(); 3].map(|()| queue.zeros::<i32>(2).unwrap()));
        for round in 1..=20 {
            for (queue, [x, y, copy]) in queues.iter().zip(&mut buffers) {
                queue.fill(x, round).unwrap();
                axpy(queue, &kernel, 2, x, y).unwrap();
                queue.copy(copy, y).unwrap();
            }
        }
        assert_eq!(layer.events_made(), before, "working in turns");
        for (queue, [.., copy]) in queues.iter().zip(&buffers) {
            assert_eq!(queue.download(copy).unwrap(), [420; 2]);
        }
        assert_eq!(first.download(&pending).unwrap(), [7; 2]);
        assert_eq!(costs_on(layer, queues, &advance(&ctx)), [FREE; 3]);
    });
}

#[test]
fn queues_that_have_waited_for_each_other_make_events_until_one_is_alone() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let kernel = advance(&ctx);
        let events = |queue: &Queue| costs(layer, queue, &kernel, Way::Whole)[0];
        for keeps_first in [true, false] {
            let [first, second, bystander] = [(); 3].map(|()| ctx.queue().unwrap());
            cross(&first, &second);
            assert_eq!([&first, &second, &bystander].map(events), [100, 100, 0]);

            let (kept, dropped) = if keeps_first { (first, second) } else { (second, first) };
            drop(dropped);
            assert_eq!([&kept, &bystander].map(events), [100, 0]);
            drop(bystander);
            assert_eq!(costs_on(layer, [&kept], &kernel), [FREE]);
            let new = ctx.queue().unwrap();
            assert_eq!(costs_on(layer, [&kept, &new], &kernel), [FREE; 2]);
        }
    });
}

#[test]
fn a_buffer_whose_work_the_host_has_waited_for_changes_queues_for_free() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let kernel = advance(&ctx);
        for by_download in [false, true] {
            let (first, second) = (ctx.queue().unwrap(), ctx.queue().unwrap());
            let (mut x, mut y) = (first.zeros::<i32>(2).unwrap(), second.zeros(2).unwrap());
            first.fill(&mut x, 1).unwrap();
            if by_download {
                assert_eq!(first.download(&x).unwrap(), [1; 2]);
            } else {
                first.finish().unwrap();
            }
            second.copy(&mut y, &x).unwrap();
            second.fill(&mut x, 2).unwrap();
            let found = costs_on(layer, [&first, &second], &kernel);
            assert_eq!(found, [FREE; 2], "by download: {by_download}");
            assert_eq!([&x, &y].map(|it| second.download(it).unwrap()), [[2; 2], [1; 2]]);
        }
    });
}

#[test]
fn offsets_and_lists_make_no_event_and_no_extra_call() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let (queue, program) = (ctx.queue().unwrap(), ctx.build(ADVANCE).unwrap());
        for (name, way) in [("advance_at", Way::Offsets), ("advance", Way::List)] {
            assert_eq!(costs(layer, &queue, &program.kernel(name).unwrap(), way), FREE, "{way:?}");
        }
    });
}

#[test]
fn offsets_lists_and_an_idle_queue_leave_the_heap_alone() {
    isolated(|| {
        let ctx = Context::new().unwrap();
        let (queue, program) = (ctx.queue().unwrap(), ctx.build(ADVANCE).unwrap());
        let [advance, advance_at] =
            ["advance", "advance_at"].map(|name| program.kernel(name).unwrap());
        assert_no_allocations(&queue, &advance_at, Way::Offsets);
        assert_no_allocations(&queue, &advance, Way::List);
        let _idle = ctx.queue().unwrap();
        assert_no_allocations(&queue, &advance, Way::Whole);
    });
}

fn skip_without_a_cache_of_sub_buffers() {
    if Driver::current() == Driver::Pocl7 {
        cl_tests::skip("the library keeps no sub-buffers for this driver");
    }
}

#[test]
fn the_same_views_make_their_sub_buffers_once() {
    skip_without_a_cache_of_sub_buffers();
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let (queue, kernel) = (ctx.queue().unwrap(), advance(&ctx));
        assert_eq!(costs(layer, &queue, &kernel, Way::Views)[0], 0);
        assert_eq!(layer.calls("clCreateSubBuffer"), 2);
        drop((queue, kernel));
        drop(ctx);
        layer.assert_no_leaks();
    });
}

#[test]
fn a_buffer_keeps_its_first_four_views_and_28_more() {
    skip_without_a_cache_of_sub_buffers();
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let kernel = ctx.build(AXPY).unwrap().kernel("axpy").unwrap();
        let (one, mut sums) =
            (queue.upload(&[1]).unwrap(), queue.zeros::<i32>(40 * ALIGNED).unwrap());
        let mut model = vec![0; sums.len()];
        for (parts, made_so_far) in [(32, 32), (32, 32), (40, 40), (4, 40), (5, 41)] {
            for start in (0..parts).map(|part| part * ALIGNED) {
                let view = sums.slice_mut(start..=start).unwrap();
                // SAFETY: one work item touches the first element of each.
                unsafe { queue.launch(&kernel, 1, (3, &one, view)) }.unwrap();
                model[start] += 3;
            }
            assert_eq!(layer.calls("clCreateSubBuffer"), made_so_far);
        }
        assert!(queue.download(&sums).unwrap() == model);
    });
}

#[test]
fn the_same_views_leave_the_heap_alone() {
    skip_without_a_cache_of_sub_buffers();
    isolated(|| {
        let ctx = Context::new().unwrap();
        assert_no_allocations(&ctx.queue().unwrap(), &advance(&ctx), Way::Views);
    });
}

/// Launches on 600 different views of a buffer, each of which overlaps the one before.
fn assert_sub_buffers_are_bounded(layer: &Layer) {
    let ctx = Context::new().unwrap();
    let (queue, kernel) = (ctx.queue().unwrap(), ctx.build(AXPY).unwrap().kernel("axpy").unwrap());
    let (one, mut sums) = (queue.upload(&[1]).unwrap(), queue.zeros::<i32>(40 * ALIGNED).unwrap());
    let mut model = vec![0; sums.len()];
    for index in 0..600 {
        let start = index / 20 * ALIGNED;
        let view = sums.slice_mut(start..start + 2 * ALIGNED + index).unwrap();
        // SAFETY: one work item touches the first element of each.
        unsafe { queue.launch(&kernel, 1, (3, &one, view)) }.unwrap();
        model[start] += 3;
        if index % 50 == 49 {
            assert!(queue.download(&sums).unwrap() == model);
            let live = layer.live()["cl_mem"];
            assert!(live < 200, "{live} memory objects after {index} launches");
        }
    }
    drop((one, sums, kernel, queue));
    drop(ctx);
    layer.assert_no_leaks();
}

#[test]
fn the_sub_buffers_that_are_remembered_are_bounded() {
    with_layer(assert_sub_buffers_are_bounded);
}

/// There an old sub-buffer stays for as long as a newer one overlaps it.
#[test]
fn the_sub_buffers_are_bounded_under_nvidias_rules_too() {
    skip_without_a_cache_of_sub_buffers();
    with_layer(|layer| {
        layer.pose_as_nvidia();
        assert_sub_buffers_are_bounded(layer);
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

#[test]
fn finish_asks_the_driver_only_if_a_command_may_be_unfinished() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let waits = || {
            let before = layer.calls("clWaitForEvents");
            queue.finish().unwrap();
            layer.calls("clWaitForEvents") - before
        };
        let mut x = queue.zeros::<i32>(2).unwrap();
        for value in 1..4 {
            queue.fill(&mut x, value).unwrap();
            assert_eq!([waits(), waits()], [1, 0]);
            queue.fill(&mut x, -value).unwrap();
            assert_eq!(queue.download(&x).unwrap(), [-value; 2]);
            assert_eq!(waits(), 0);
        }
        // Other code may now enqueue what the queue knows nothing of.
        let _handle = queue.as_core();
        assert_eq!([waits(), waits()], [1, 1]);
    });
}
