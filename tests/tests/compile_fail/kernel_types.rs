// What rustc refuses in a kernel, or in its launch.

use cl_hl::kernel::Item;
use cl_hl::{Context, kernel};

#[kernel]
fn mistyped(item: Item, x: &mut [f32], by: u32) {
    x[item.global_id(0)] = by;
}

fn on_the_host(x: f32) -> f32 {
    x
}

#[kernel]
fn calls_the_host(_item: Item, x: &mut [f32]) {
    x[0] = on_the_host(1.0);
}

#[kernel]
fn unknown_method(_item: Item, x: &mut [u32]) {
    x.reverse();
}

#[kernel]
fn too_wide(_item: Item, x: &mut [u32]) {
    x[0] = (x[1] as u128 >> 3) as u32;
}

#[kernel]
fn copy(item: Item, to: &mut [f32], from: &[f32]) {
    to[item.global_id(0)] = from[item.global_id(0)];
}

#[kernel]
unsafe fn unchecked(_item: Item, x: &mut [f32]) {
    unsafe { *x.get_unchecked_mut(0) = 1.0 };
}

fn main() -> cl_hl::Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let (mut floats, words) = (queue.zeros::<f32>(4)?, queue.zeros::<u32>(4)?);
    copy(&queue, 4, &mut floats, &words)?;
    copy(&queue, 4, &floats, &floats)
}

fn promises_nothing(queue: &cl_hl::Queue<'_>, x: &mut cl_hl::Buffer<'_, f32>) -> cl_hl::Result<()> {
    unchecked(queue, 1, x)
}

fn aliases(queue: &cl_hl::Queue<'_>, mut x: cl_hl::Buffer<'_, f32>) -> cl_hl::Result<()> {
    copy(queue, 4, &mut x, &x)
}
