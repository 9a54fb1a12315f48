//! Loops end after a panic, and a device that cuts them short gives no wrong result.

use super::{panics, queue};
use cl_hl::kernel;
use cl_hl::kernel::Item;
use cl_tests::Driver;

#[test]
fn items_do_not_loop_on_what_one_that_has_panicked_left_undone() {
    #[kernel(local_size = 16)]
    fn by_memory(item: Item, steps: &[u32], which: usize, y: &mut [u32]) {
        let (step, mut i): (&mut u32, _) = (item.local(), item.local_id(0));
        if i == 0 {
            *step = steps[which];
        }
        item.barrier();
        while i < y.len() {
            y[i] += 1;
            i += *step as usize;
        }
    }
    #[kernel(local_size = 16)]
    fn by_sum(item: Item, steps: &[u32], which: usize, y: &mut [u32]) {
        for _ in 0..2 {
            let mut i = item.local_id(0);
            let step = item.group_sum(if i == 0 { steps[which] } else { 0 });
            while i < y.len() {
                y[i] += 1;
                i += step as usize;
            }
        }
    }
    let queue = queue();
    let (steps, mut y) = (queue.upload(&[16]).unwrap(), queue.zeros(40).unwrap());
    panics(&queue, by_memory(&queue, 16, &steps, 9, &mut y), &["index 9"]);
    panics(&queue, by_sum(&queue, 16, &steps, 9, &mut y), &["index 9"]);
    by_memory(&queue, 16, &steps, 0, &mut y).unwrap();
    by_sum(&queue, 16, &steps, 0, &mut y).unwrap();
    assert_eq!(queue.download(&y).unwrap(), [3; 40]);
}

#[test]
fn a_group_does_not_sit_out_a_nest_of_short_loops() {
    #[kernel(local_size = 4)]
    fn run(item: Item, y: &mut [u32]) {
        for a in 0..4096 {
            for b in 0..4096 {
                for c in 0..4096 {
                    y[a + b + c + 100] = 1;
                    item.barrier();
                }
            }
        }
    }
    let queue = queue();
    panics(&queue, run(&queue, 4, &mut queue.zeros(4).unwrap()), &["index 100"]);
}

#[test]
fn a_small_grid_does_not_use_up_the_rounds() {
    #[kernel]
    fn run(item: Item, step: &[u32], y: &mut [u32]) {
        let mut i = item.global_id(0);
        while i < y.len() {
            y[i] += 1;
            i += step[0] as usize;
        }
    }
    let queue = queue();
    let mut y = queue.zeros(8).unwrap();
    run(&queue, 4, &queue.upload(&[4]).unwrap(), &mut y).unwrap();
    assert_eq!(queue.download(&y).unwrap(), [1; 8]);
}

#[test]
fn a_device_that_cuts_loops_short_says_so() {
    #[kernel]
    fn run(_item: Item, x: &mut [u32], mut at: usize) {
        // Its condition implies the check that follows.
        while at >= x.len() {
            at = at - 1 - x[0] as usize;
        }
        x[at] = 1;
    }
    let queue = queue();
    let mut x = queue.zeros::<u32>(4).unwrap();
    let launch = run(&queue, 1, &mut x.slice_mut(..2).unwrap(), 65_538);
    if Driver::current() == Driver::Rusticl {
        panics(&queue, launch, &["after 65,535 rounds"]);
        assert_eq!(queue.download(&x).unwrap()[2..], [0, 0]);
    } else {
        assert_eq!((launch.unwrap(), queue.download(&x).unwrap()), ((), vec![0, 1, 0, 0]));
    }
}

#[test]
fn so_does_one_that_cuts_a_loop_with_barriers() {
    #[kernel(local_size = 4)]
    fn run(item: Item, x: &mut [u32], rounds: u32) {
        let own = item.local_id(0);
        for round in 0..rounds {
            x[own] = round;
            item.barrier();
        }
    }
    let queue = queue();
    let mut x = queue.zeros::<u32>(4).unwrap();
    let launch = run(&queue, 4, &mut x, 70_000);
    if Driver::current() == Driver::Rusticl {
        panics(&queue, launch, &["after 65,535 rounds"]);
    } else {
        assert_eq!((launch.unwrap(), queue.download(&x).unwrap()), ((), vec![69_999; 4]));
    }
}

#[test]
fn a_reference_from_a_loop_that_was_cut_is_not_used() {
    #[kernel(local_size = 16)]
    fn run(item: Item, rounds: u32, y: &mut [u32], z: &mut [u32]) {
        let (own, mut round, mut even) = (item.local_id(0), 0, 0u32);
        let chosen = loop {
            if round == rounds {
                break &mut y[own];
            }
            if even == 1 {
                break &mut z[own];
            }
            (round, even) = (round + 1, even.wrapping_mul(even).wrapping_add(6));
        };
        item.barrier();
        *chosen = 5;
    }
    let queue = queue();
    let (mut y, mut z) = (queue.zeros(16).unwrap(), queue.zeros(16).unwrap());
    let is_cut = Driver::current() == Driver::Rusticl;
    let launch = run(&queue, 16, if is_cut { 70_000 } else { 70 }, &mut y, &mut z);
    if is_cut {
        panics(&queue, launch, &["after 65,535 rounds"]);
    } else {
        assert_eq!((launch.unwrap(), queue.download(&y).unwrap()), ((), vec![5; 16]));
    }
}
