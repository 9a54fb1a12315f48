// What the macros refuse as they read a kernel.

use cl_hl::kernel::Item;
use cl_hl::{device_fn, kernel};

#[kernel]
fn closure(item: Item, x: &mut [u32]) {
    let twice = |it: u32| 2 * it;
    x[item.global_id(0)] = twice(1);
}

#[kernel]
fn option(item: Item, x: &mut [u32]) {
    if let Some(it) = x.get_mut(item.global_id(0)) {
        *it = 1;
    }
}

#[kernel]
fn heap(_item: Item, x: &mut [u32]) {
    x[0] = vec![1, 2][0];
}

#[kernel]
fn pointer(_item: Item, x: &mut [u32]) {
    let _ = &raw mut x[0];
}

#[kernel]
fn result(_item: Item, x: &[u32]) -> u32 {
    x[0]
}

#[kernel(group = 64)]
fn unknown_option(_item: Item) {}

#[device_fn]
fn wide_format(x: u32) {
    println!("{x:>8}");
}

fn main() {}
