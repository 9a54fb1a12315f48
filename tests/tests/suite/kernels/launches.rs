//! Grids, arguments and builds.

use super::contract::axpy;
use super::queue;
use cl_hl::kernel::{Atomic, Item};
use cl_hl::{Access, Context, ErrorKind, Grid, kernel};
use cl_tests::{refused, with_layer};

/// Counts each item, by its place from `first`.
#[kernel]
fn visit(item: Item, first: [u32; 3], seen: &[Atomic<u32>]) {
    let mut at = 0;
    for axis in (0..3).rev() {
        at = at * item.global_size(axis) + item.global_id(axis) - first[axis] as usize;
    }
    seen[at].fetch_add(1);
}

#[test]
fn a_padded_grid_runs_each_item_once_and_shows_its_own_size() {
    let queue = queue();
    for (grid, first, count) in [
        (Grid::new(0), [0; 3], 0),
        (Grid::new(1), [0; 3], 1),
        (Grid::new(4099).offset(7), [7, 0, 0], 4099),
        (Grid::new([37, 11]), [0; 3], 407),
        (Grid::new([3, 5, 7]).offset([1, 2, 3]), [1, 2, 3], 105),
        (Grid::new([5, 3]).local([3, 2]).round_up(), [0; 3], 24),
    ] {
        let mut seen = queue.zeros::<u32>(count).unwrap();
        visit(&queue, grid, first, &mut seen).unwrap();
        assert_eq!(queue.download(&seen).unwrap(), vec![1; count], "{grid:?}");
    }
    let mut seen = queue.zeros::<u32>(8).unwrap();
    refused(
        visit(&queue, Grid::new(5).local(2), [0; 3], &mut seen),
        ErrorKind::Grid,
        &["kernel `visit`", "round_up"],
    );
    refused(
        visit(&queue, Grid::new(5).local(0).round_up(), [0; 3], &mut seen),
        ErrorKind::Grid,
        &["groups of 0"],
    );
    refused(
        visit(&queue, Grid::new(2).offset(usize::MAX), [0; 3], &mut seen),
        ErrorKind::Grid,
        &["past the limit"],
    );
}

#[test]
fn axes_that_a_kernel_does_not_read_are_not_padded() {
    #[kernel]
    fn count(_item: Item, total: &Atomic<u32>) {
        total.fetch_add(1);
    }
    let queue = queue();
    let mut total = queue.zeros(1).unwrap();
    count(&queue, [37, 11, 3], &mut total).unwrap();
    assert_eq!(queue.download(&total).unwrap(), [37 * 11 * 3]);
}

#[test]
fn a_kernel_that_uses_groups_keeps_its_grid() {
    #[kernel]
    fn run(item: Item, out: &mut [u32]) {
        let place = item.group_id(0) * item.local_size(0) + item.local_id(0);
        out[place] = (item.num_groups(0) * item.local_size(0) + item.global_id(0) - place) as u32;
    }
    let queue = queue();
    for len in [263, 600] {
        let mut out = queue.zeros(len).unwrap();
        run(&queue, len, &mut out).unwrap();
        assert_eq!(queue.download(&out).unwrap(), vec![len as u32; len]);
    }
}

#[test]
fn two_parts_of_one_buffer_and_buffers_that_do_not_fit() {
    let queue = queue();
    let mut all = queue.upload(&[1.0f32, 2.0, 3.0, 4.0]).unwrap();
    let (x, mut y) = all.split_at_mut(2).unwrap();
    axpy(&queue, 2, 10.0, &x, &mut y).unwrap();
    assert_eq!(queue.download(&all).unwrap(), [1.0, 2.0, 13.0, 24.0]);

    let with = |access| queue.buffer().kernel_access(access).zeros::<f32>(2).unwrap();
    axpy(&queue, 2, 1.0, &with(Access::ReadOnly), &mut all).unwrap();
    refused(
        axpy(&queue, 2, 1.0, &all, &mut with(Access::ReadOnly)),
        ErrorKind::Argument,
        &["kernel `axpy`", "ReadOnly"],
    );
    refused(
        axpy(&queue, 2, 1.0, &with(Access::WriteOnly), &mut all),
        ErrorKind::Argument,
        &["WriteOnly"],
    );
    let other = Context::new().unwrap();
    let foreign = other.queue().unwrap().zeros::<f32>(2).unwrap();
    refused(
        axpy(&queue, 2, 1.0, &foreign, &mut all),
        ErrorKind::ForeignContext,
        &["kernel `axpy`"],
    );
}

#[test]
fn a_kernel_is_built_once_for_each_context_and_set_of_arguments() {
    #[kernel]
    fn set<const TO: u32>(_item: Item, x: &mut u32) {
        *x = TO;
    }
    with_layer(|layer| {
        drop(queue());
        let ctx = Context::new().unwrap();
        std::thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| {
                    let queue = ctx.queue_builder().profiling(true).build().unwrap();
                    let mut x = queue.upload(&[0, 0]).unwrap();
                    queue.clear_profile();
                    set::<5>(&queue, 1, &mut x.slice_mut(..1).unwrap()).unwrap();
                    set::<6>(&queue, 1, &mut x.slice_mut(1..).unwrap()).unwrap();
                    assert!(queue.profile().unwrap().to_string().contains("set "));
                    assert_eq!(queue.download(&x).unwrap(), [5, 6]);
                });
            }
        });
        assert_eq!(layer.calls("clBuildProgram"), 2);
    });
}

#[test]
fn printing_reaches_the_terminal() {
    #[kernel]
    fn greet(item: Item, x: f32) {
        let id = item.global_id(0);
        println!("100% \"{id}\"??/ {} {:x} {x:.2} {} é", -3i8, 255u8, x > 0.0);
    }
    let body = || {
        let queue = queue();
        greet(&queue, Grid::new(1).offset(4), 1.5).unwrap();
        queue.finish().unwrap();
    };
    cl_tests::Child::new().inspect(body, |it| {
        assert!(it.output.contains("100% \"4\"??/ -3 ff 1.50 1 é\n"), "{}", it.output)
    });
}
