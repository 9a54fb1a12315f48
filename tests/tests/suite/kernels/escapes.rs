//! Guarantee 10: kernels that try to touch what they were not given. Oclgrind sees every access.

#![allow(
    clippy::needless_range_loop,
    clippy::type_complexity,
    reason = "these forms are under test"
)]

use super::{panics, queue};
use cl_hl::kernel::{Atomic, Item};
use cl_hl::{ErrorKind, Grid, device_fn, kernel};
use cl_tests::{Driver, refused, skip};

const TABLE: [u32; 4] = [1, 2, 3, 4];

#[kernel(local_size = 4)]
fn wild(item: Item, case: u32, at: usize, x: &mut [u32], cells: &[Atomic<u32>]) {
    let (shared, mut own): (&mut [u32; 4], _) = (item.local(), [0u32; 4]);
    let mut vector = cl_hl::Uint4::splat(0);
    if item.local_id(0) == 1 {
        match case {
            0 => x[at] = 1,
            1 => own[0] = x[at],
            2 => shared[at] = 1,
            3 => own[at] = 1,
            4 => own[0] = TABLE[at],
            5 => vector[at] = 1,
            6 => _ = cells[at].fetch_add(1),
            7 => x[at..][0] = 1,
            8 => x[..=at].fill(1),
            9 => x[at.wrapping_sub(1)..at.wrapping_add(1)][1] = 1,
            10 => x.swap(0, at),
            11 => x.split_at_mut(at).1[0] = 1,
            12 => x.copy_from_slice(&TABLE[..at.min(3)]),
            _ => own[0] = item.global_id(at) as u32,
        }
    }
    item.barrier();
    cells[0].fetch_add(own[item.local_id(0)] + shared[0] + vector.sum());
}

#[test]
fn wild_indices_are_reported_and_touch_nothing() {
    let queue = queue();
    let (mut all, mut cells) = (queue.upload(&[7u32; 12]).unwrap(), queue.zeros(4).unwrap());
    for case in 0..14 {
        for at in [4, 1 << 30, usize::MAX / 4 + 1, usize::MAX] {
            let launch = wild(&queue, 8, case, at, &mut all.slice_mut(4..8).unwrap(), &mut cells);
            panics(&queue, launch, &["kernel `wild` panicked", "length"]);
        }
    }
    assert_eq!(queue.download(&all).unwrap(), [7; 12]);
}

#[test]
fn an_empty_slice_has_no_element() {
    let queue = queue();
    let (mut all, mut cells) = (queue.upload(&[7u32; 2]).unwrap(), queue.zeros(4).unwrap());
    for case in [0, 1, 7, 8, 10, 11] {
        panics(
            &queue,
            wild(&queue, 4, case, 0, &mut queue.zeros(0).unwrap(), &mut cells),
            &["length 0"],
        );
        panics(
            &queue,
            wild(&queue, 4, case, 0, &mut all.slice_mut(1..1).unwrap(), &mut cells),
            &["length 0"],
        );
    }
    assert_eq!(queue.download(&all).unwrap(), [7; 2]);
}

#[test]
fn an_index_that_other_items_change_is_loaded_once() {
    #[kernel(local_size = 16)]
    fn race(item: Item, places: &mut [u32], x: &mut [u32]) {
        for round in 0..200 {
            places[0] = if (item.global_id(0) + round).is_multiple_of(2) { 1 << 30 } else { 1 };
            let at = places[0] as usize;
            if at < x.len() {
                x[at] += 1;
            }
        }
    }
    assert!(cl_hl::kernel::source_of!(race).unwrap().contains("*(volatile global uint *)&places_"));
    if Driver::current() == Driver::Oclgrind {
        skip("it reports the race");
    }
    let queue = queue();
    let (mut places, mut all) = (queue.zeros(1).unwrap(), queue.zeros::<u32>(4).unwrap());
    race(&queue, 4096, &mut places, &mut all.slice_mut(1..3).unwrap()).unwrap();
    assert!(matches!(queue.download(&all).unwrap()[..], [0, 0, _, 0]));
}

/// Each kernel is refused with all its facts.
macro_rules! refusals {
    ($test:ident; $(|$item:ident, $x:ident| $body:block $($fact:literal)+)*) => {
        #[test]
        fn $test() {
            let queue = queue();
            $({
                #[kernel(local_size = 16)]
                fn run($item: Item, $x: &mut [u32]) $body
                refused(run(&queue, 16, &mut queue.zeros(16).unwrap()), ErrorKind::Build, &["kernel `run`, ", $($fact),+]);
            })*
        }
    };
}

#[device_fn]
fn sync_unless(item: Item, skips: bool) {
    if skips {
        return;
    }
    item.barrier();
}

refusals! { barriers_that_not_all_items_reach_are_refused;
    |item, x| {
        if item.global_id(0) >= x.len() {
            return;
        }
        item.barrier();
    } "escapes.rs:" "not every work item of a group reaches this barrier: the `return` at line " " depends on `global_id`"
    |item, _x| { sync_unless(item, item.local_id(0) == 0) } "the `return`" "`local_id`"
    |item, x| {
        for _ in 0..x[0] {
            item.barrier();
        }
    } "the `for`" "memory that the kernel can write"
    |item, x| {
        let mut goes_on = true;
        while goes_on {
            x[0] = item.group_sum(1);
            if item.local_id(0) == 3 {
                goes_on = false;
            }
        }
    } "this `group_sum`" "`local_id`"
    |item, _x| {
        loop {
            item.barrier();
            if item.group_exclusive_scan(1) == 2 {
                break;
            }
        }
    } "the `break`" "a scan"
    |item, _x| {
        let turn: &Atomic<u32> = item.local();
        let _ = turn.fetch_add(1) == 0 && item.group_any(true);
    } "the `&&`" "an atomic"
    |item, _x| {
        let (mut a, mut b) = (0, 0);
        *(if item.local_id(0) == 0 { &mut a } else { &mut b }) = 1;
        sync_unless(item, a > b);
    } "a reference that is chosen"
    |item, x| { x[0] = item.group_broadcast(1, item.local_id(0)) } "must name the same item"
}

#[device_fn]
fn ping(n: u32) -> u32 {
    if n == 0 { 0 } else { pong(n - 1) }
}

#[device_fn]
fn pong(n: u32) -> u32 {
    ping(n) + 1
}

macro_rules! doubling {
    ($last:ident) => {
        #[device_fn]
        fn $last(x: u32) -> u32 { x ^ 1 }
    };
    ($first:ident $second:ident $($rest:ident)*) => {
        #[device_fn]
        fn $first(x: u32) -> u32 { $second($second($second($second(x)))) }
        doubling!($second $($rest)*);
    };
}
doubling!(a b c d e f g h i j k l m n o p);

refusals! { what_a_device_cannot_hold_is_refused;
    |item, x| { x[0] = [0; 1 << 28][item.local_id(0)] } "variables take 1073741824 bytes"
    |_item, x| { x[0] = ping(x[1]) } "`ping` calls itself"
    |_item, x| { x[0] = a(x[1]) } "more than 100000 steps"
    |item, x| {
        for i in 0..2 {
            x[i] = *item.local::<u32>();
        }
    } "cannot be in a loop"
    |item, x| { *(if x[0] == 0 { &mut x[1] } else { item.local() }) = 1 } "two kinds of memory"
}

#[derive(Clone, Copy, cl_hl::ClType)]
#[repr(C)]
struct Caller(u32);

#[allow(dead_code, non_local_definitions, reason = "two functions must have one path")]
fn namesakes() {
    #[device_fn]
    fn get() -> u32 {
        1
    }
    {
        fn get() -> u32 {
            2
        }
        #[device_fn]
        impl Caller {
            fn call(self) -> u32 {
                get()
            }
        }
    }
}

refusals! { what_would_mean_something_else_is_refused;
    |_item, x| {
        let mut all = 0..x[0];
        x[1] = (&mut all).take(2).sum();
    } "an iterator through a reference"
    |_item, x| {
        let mut part = &x[..];
        x[0] = part[{ part = &part[1..]; 0 }];
    } "this index assigns to the reference"
    |_item, x| { x[0] = Caller(0).call() } "which is no `#[device_fn]`"
}

#[test]
fn large_variables_get_small_groups() {
    #[kernel]
    fn run(item: Item, out: &mut [u32]) {
        let (i, mut own) = (item.global_id(0), [0u32; 4096]);
        own[i % 4096] = 5;
        out[i] = own[out[i] as usize];
    }
    #[kernel]
    fn shared(item: Item, out: &mut [u32]) {
        out[0] = item.local::<[u32; 1 << 28]>()[0];
    }
    let queue = queue();
    let len = if Driver::current() == Driver::Oclgrind { 8 } else { 4096 };
    let mut out = queue.upload(&Vec::from_iter(0..len as u32)).unwrap();
    run(&queue, len, &mut out).unwrap();
    assert_eq!(queue.download(&out).unwrap(), vec![5; len]);
    refused(run(&queue, Grid::new(128).local(128), &mut out), ErrorKind::Grid, &["may have 64"]);
    refused(shared(&queue, 1, &mut out), ErrorKind::Build, &["1073741824 bytes of local memory"]);
}

#[test]
fn unchecked_access_is_for_unsafe_code() {
    /// # Safety
    /// `i` is in range.
    #[device_fn]
    unsafe fn at(x: &[u32], i: usize) -> u32 {
        // SAFETY: by the caller's promise.
        unsafe { *x.get_unchecked(i) }
    }
    /// # Safety
    /// The grid is no larger than the slices.
    #[kernel]
    unsafe fn copy(item: Item, x: &[u32], y: &mut [u32]) {
        // SAFETY: by the caller's promise.
        unsafe {
            *y.get_unchecked_mut(item.global_id(0)..).get_unchecked_mut(0) =
                at(x, item.global_id(0))
        };
    }
    assert!(!cl_hl::kernel::source_of!(copy).unwrap().contains("record"));
    let queue = queue();
    let mut y = queue.zeros(3).unwrap();
    // SAFETY: both have three elements.
    unsafe { copy(&queue, 3, &queue.upload(&[4, 5, 6]).unwrap(), &mut y) }.unwrap();
    assert_eq!(queue.download(&y).unwrap(), [4, 5, 6]);
}

#[test]
fn an_assert_still_guards_an_unchecked_load_that_steers_a_barrier() {
    #[device_fn]
    fn at(x: &[u32], i: usize) -> u32 {
        assert!(i < x.len(), "too far");
        // SAFETY: it was checked just now.
        unsafe { *x.get_unchecked(i) }
    }
    #[kernel(local_size = 4)]
    fn run(item: Item, x: &[u32], i: usize, y: &mut [u32]) {
        if at(x, i) > 0 {
            item.barrier();
            y[item.global_id(0)] = 1;
        }
    }
    let queue = queue();
    let (x, mut y) = (queue.upload(&[5]).unwrap(), queue.zeros(4).unwrap());
    panics(&queue, run(&queue, 4, &x, usize::MAX >> 8, &mut y), &["too far"]);
    run(&queue, 4, &x, 0, &mut y).unwrap();
    assert_eq!(queue.download(&y).unwrap(), [1; 4]);
}

#[test]
fn clearing_local_tuples_stays_inside_them() {
    #[kernel(local_size = 4)]
    fn run(item: Item, y: &mut [u32]) {
        let tuples: &mut [(u8, u8, u8, u8, u8, u8, u8, cl_hl::Uint16); 30] = item.local();
        tuples[item.local_id(0)].0 = 7;
        item.barrier();
        let own = &mut y[item.global_id(0)];
        *own = u32::from(tuples[*own as usize].0) + tuples[*own as usize].7[15];
    }
    let queue = queue();
    let mut y = queue.upload(&[3, 4, 29, 0]).unwrap();
    run(&queue, 4, &mut y).unwrap();
    assert_eq!(queue.download(&y).unwrap(), [7, 0, 0, 7]);
}

#[test]
fn an_index_that_passes_through_a_chosen_reference_is_loaded_once() {
    #[kernel]
    fn run(_item: Item, is_first: bool, x: &mut [u32], y: &mut [u32]) {
        let (mut a, mut b) = (0, 0);
        *(if is_first { &mut a } else { &mut b }) = x[0];
        y[a as usize] = 1;
    }
    assert!(cl_hl::kernel::source_of!(run).unwrap().contains("*(volatile global uint *)&x["));
}
