//! The first programs that a user writes.

use super::{panics, queue};
use cl_hl::kernel::{Atomic, Float, Item};
use cl_hl::{Context, ErrorKind, Feature, Grid, device_fn, kernel};
use cl_tests::{refused, skip};

#[kernel]
pub fn axpy(item: Item, a: f32, x: &[f32], y: &mut [f32]) {
    let i = item.global_id(0);
    y[i] += a * x[i];
}
const AXPY_LINE: u32 = line!() - 2;

#[device_fn]
fn squared<T: Float>(x: T) -> T {
    x * x
}

const TILE: usize = 16;

#[kernel(local_size = [TILE, TILE])]
pub fn transpose(item: Item, from: &[f32], to: &mut [f32], width: usize, height: usize) {
    let tile: &mut [[f32; TILE + 1]; TILE] = item.local();
    let (x, y) = (item.local_id(0), item.local_id(1));
    let (left, top) = (item.group_id(0) * TILE, item.group_id(1) * TILE);
    if left + x < width && top + y < height {
        tile[y][x] = from[(top + y) * width + left + x];
    }
    item.barrier();
    if top + x < height && left + y < width {
        to[(left + y) * height + top + x] = tile[x][y];
    }
}

#[kernel(local_size = 64)]
pub fn energy<T: Float>(item: Item, x: &[T], sums: &mut [T]) {
    let sum = item.group_sum(squared(x[item.global_id(0)]));
    if item.local_id(0) == 0 {
        sums[item.group_id(0)] = sum;
    }
}

#[kernel]
fn count(item: Item, bytes: &[u8], bins: &[Atomic<u32>]) {
    bins[bytes[item.global_id(0)] as usize].fetch_add(1);
}

#[test]
fn buffers_and_views_at_any_offset() {
    let queue = queue();
    let x = queue.upload(&Vec::from_iter((0..192).map(|it| it as f32))).unwrap();
    let mut y = queue.zeros::<f32>(192).unwrap();
    axpy(&queue, x.len(), 2.0, &x, &mut y).unwrap();
    axpy(&queue, 7, 2.0, &x.slice(3..10).unwrap(), &mut y.slice_mut(1..8).unwrap()).unwrap();
    let expected =
        (0..192).map(|i| (2 * i + if (1..8).contains(&i) { 2 * (i + 2) } else { 0 }) as f32);
    assert_eq!(queue.download(&y).unwrap(), Vec::from_iter(expected));
}

#[test]
fn a_transpose_through_local_memory() {
    let queue = queue();
    let x = queue.upload(&Vec::from_iter((0..192).map(|it| it as f32))).unwrap();
    let mut y = queue.zeros::<f32>(192).unwrap();
    transpose(&queue, Grid::new([24, 8]).round_up(), &x, &mut y, 24, 8).unwrap();
    assert_eq!(
        queue.download(&y).unwrap(),
        Vec::from_iter((0..192).map(|i| (i % 8 * 24 + i / 8) as f32))
    );
}

#[test]
fn a_grid_needs_the_axes_of_the_local_size() {
    let queue = queue();
    let (x, mut y) = (queue.zeros(16).unwrap(), queue.zeros(16).unwrap());
    refused(transpose(&queue, 16, &x, &mut y, 4, 4), ErrorKind::Grid, &["the grid is only 1-D"]);
}

#[test]
fn a_generic_kernel_is_built_for_each_type() {
    let queue = queue();
    let mut sums = queue.zeros::<f32>(3).unwrap();
    energy(&queue, 192, &queue.upload(&[2.0f32; 192]).unwrap(), &mut sums).unwrap();
    assert_eq!(queue.download(&sums).unwrap(), [256.0; 3]);
    let (x, mut sums) = (queue.upload(&[3.0f64; 64]).unwrap(), queue.zeros::<f64>(1).unwrap());
    let launch = energy(&queue, 64, &x, &mut sums);
    if queue.context().supports(Feature::Fp64).unwrap() {
        launch.unwrap();
        assert_eq!(queue.download(&sums).unwrap(), [576.0]);
    } else {
        refused(launch, ErrorKind::Unsupported, &["kernel `energy`", "no f64 arithmetic"]);
    }
    assert_eq!(squared(3.0f32), 9.0);
}

#[test]
fn atomics_count() {
    let queue = queue();
    let (bytes, mut bins) = (queue.upload(b"hello").unwrap(), queue.zeros::<u32>(256).unwrap());
    count(&queue, bytes.len(), &bytes, &mut bins).unwrap();
    let bins = queue.download(&bins).unwrap();
    assert_eq!((bins[b'l' as usize], bins.iter().sum()), (2, 5));
}

#[test]
fn a_panic_names_the_place_the_item_and_the_index() {
    let queue = queue();
    let (x, mut y) = (queue.zeros::<f32>(192).unwrap(), queue.zeros::<f32>(192).unwrap());
    let message = format!(
        "kernel `axpy` panicked at {}:{AXPY_LINE}:17 in work item [192]: index 192 is out of range for `x`, of length 192",
        file!()
    );
    panics(&queue, axpy(&queue, 193, 2.0, &x, &mut y), &[&message]);
}

#[test]
fn a_device_without_long_integers_refuses_a_long_usize() {
    let ctx = Context::new().unwrap();
    if usize::BITS < 64 || ctx.supports(Feature::Int64).unwrap() {
        skip("the device has integers as wide as `usize`");
    }
    let queue = ctx.queue().unwrap();
    let (x, mut y) = (queue.zeros::<f32>(1).unwrap(), queue.zeros::<f32>(1).unwrap());
    refused(
        axpy(&queue, 1, 2.0, &x, &mut y),
        ErrorKind::Unsupported,
        &["kernel `axpy`", "`usize`"],
    );
}
