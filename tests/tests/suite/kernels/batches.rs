//! On a GPU a loop with checks takes several rounds at a time, and nobody can tell from its results.

use super::panics;
use cl_hl::kernel::{Item, source_of};
use cl_hl::{Context, Queue, device_fn, kernel};
use cl_sys::{CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU};
use cl_tests::with_layer;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Runs `test` on the driver, which says that it has a GPU. So many of its kernels must have batches.
fn on_a_gpu(batched: usize, test: fn(&Queue<'_>)) {
    static BATCHED: AtomicUsize = AtomicUsize::new(0);
    if cl_tests::Driver::current() == cl_tests::Driver::Rusticl {
        cl_tests::skip("a device that cuts loops short gets no batches");
    }
    with_layer(|layer| {
        layer.answer("clGetDeviceInfo", CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU.to_ne_bytes());
        layer.on("clCreateProgramWithSource", |call| {
            BATCHED.fetch_add(call.source().unwrap().contains("resume").into(), Relaxed);
            call.forward()
        });
        let ctx = Context::new().unwrap();
        super::skip_without_usize(&ctx);
        test(&ctx.queue().unwrap());
        assert_eq!(BATCHED.load(Relaxed), batched);
    });
}

/// The order of the terms shows in it.
#[device_fn]
fn mix(state: u32, term: u32) -> u32 {
    state.wrapping_mul(31).wrapping_add(term)
}

#[test]
fn rounds_keep_their_order_up_to_the_one_that_panics() {
    #[kernel]
    fn run(_item: Item, places: &[u32], x: &[u32], y: &mut [u32], end: usize) {
        let mut state = 0;
        for at in 1..end {
            y[at] = 1;
            let term = x[places[at] as usize];
            if term == 77 {
                y[100] = 0;
            }
            state = mix(state, term);
            y[at] = state;
        }
    }
    on_a_gpu(1, |queue| {
        let x = queue.upload(&[3, 5, 8, 77]).unwrap();
        let faults = [(2, ""), (9, "index 9"), (3, "index 100")];
        for (end, bad) in (0..12).flat_map(|end| (1..12).map(move |bad| (end, bad))) {
            let (place, fact) = faults[(end + bad) % 3];
            // A later fault must not be the one that is reported.
            let mut places = Vec::from_iter((0..13).map(|at| at % 3));
            (places[bad], places[bad + 1]) = (place, if fact.is_empty() { 0 } else { 50 });
            let (mut expected, mut state) = ([0; 12], 0);
            let fails = bad < end && !fact.is_empty();
            for at in 1..if fails { bad } else { end } {
                state = mix(state, [3, 5, 8][places[at] as usize]);
                expected[at] = state;
            }
            let (places, mut y) = (queue.upload(&places).unwrap(), queue.zeros(12).unwrap());
            let launch = run(queue, 1, &places, &x, &mut y, end);
            if fails {
                expected[bad] = 1;
                panics(queue, launch, &[fact]);
            } else {
                launch.unwrap();
            }
            assert_eq!(queue.download(&y).unwrap(), expected, "{end} rounds, fault in {bad}");
        }
        let (places, mut y) = (queue.zeros(6).unwrap(), queue.zeros(12).unwrap());
        panics(queue, run(queue, 1, &places, &x, &mut y, usize::MAX), &["index 6", "`places`"]);
    });
}

#[test]
fn steps_do_not_wrap_at_the_end_of_a_type() {
    #[kernel]
    fn signed(item: Item, x: &[u32], y: &mut [u32], start: i8, end: i8) {
        let mut state = 0;
        for at in (start..end).step_by(item.global_id(0) + 1) {
            state = mix(state, x[at as u8 as usize]);
        }
        y[item.global_id(0)] = state;
    }
    #[kernel]
    fn wide(item: Item, x: &[u32], y: &mut [u32], start: u64, end: u64) {
        let mut state = 0;
        let step = (((end - start) >> item.global_id(0)) as usize).max(1);
        for at in (start..end).step_by(step) {
            state = mix(state, x[(at % 251) as usize]);
        }
        y[item.global_id(0)] = state;
    }
    on_a_gpu(2, |queue| {
        let host = Vec::from_iter((0..256).map(|at| at * at + 1));
        let (x, mut y) = (queue.upload(&host).unwrap(), queue.zeros(300).unwrap());
        for (start, end) in [(-128, 127), (-128, -120), (100, 127), (5, -5), (123, 127)] {
            signed(queue, 300, &x, &mut y, start, end).unwrap();
            let terms = |step| (start..end).step_by(step).map(|at| host[at as u8 as usize]);
            let expected = Vec::from_iter((1..=300).map(|step| terms(step).fold(0, mix)));
            assert_eq!(queue.download(&y).unwrap(), expected, "{start}..{end}");
        }
        for (start, end) in [(u64::MAX - usize::MAX as u64, u64::MAX), (u64::MAX - 70, u64::MAX)] {
            wide(queue, 6, &x, &mut y, start, end).unwrap();
            let rounds = |id| (start..end).step_by((((end - start) >> id) as usize).max(1));
            let state = |id: usize| rounds(id).map(|at| host[(at % 251) as usize]).fold(0, mix);
            assert_eq!(queue.download(&y).unwrap()[..6], Vec::from_iter((0..6).map(state)));
        }
    });
}

#[test]
fn a_round_sees_what_the_one_before_has_written() {
    #[kernel]
    fn adds(_item: Item, x: &[u32], y: &mut [u32]) {
        let mut own = [1; 4];
        for at in 1..y.len() {
            y[at] = mix(y[at - 1], x[at]) ^ own[0];
            let chosen = if at % 2 == 0 { &mut own[0] } else { &mut own[1] };
            *chosen += 1;
        }
    }
    #[kernel]
    fn chases(_item: Item, x: &[u32], y: &mut [u32]) {
        let mut next = 0;
        for out in y {
            next = x[next] as usize;
            *out = next as u32;
        }
    }
    on_a_gpu(1, |queue| {
        let host = Vec::from_iter((0..11).map(|at| (at + 3) % 11));
        let (x, mut y) = (queue.upload(&host).unwrap(), queue.zeros(11).unwrap());
        adds(queue, 1, &x, &mut y).unwrap();
        let mut expected = [0; 11];
        for at in 1..11 {
            expected[at] = mix(expected[at - 1], host[at]) ^ (at as u32).div_ceil(2);
        }
        assert_eq!(queue.download(&y).unwrap(), expected);
        chases(queue, 1, &x, &mut y).unwrap();
        assert_eq!(queue.download(&y).unwrap(), Vec::from_iter((1..12).map(|at| 3 * at % 11)));
    });
}

#[test]
fn an_unchecked_access_is_not_moved_ahead_of_an_assertion() {
    /// # Safety
    /// `x` has a zero.
    #[kernel]
    unsafe fn run(_item: Item, x: &[u32], y: &mut [u32]) {
        for (at, out) in y.iter_mut().enumerate() {
            // SAFETY: no earlier element was the zero.
            assert!(unsafe { *x.get_unchecked(at) } != 0);
            *out = 1;
        }
    }
    assert!(!source_of!(run).unwrap().contains("resume"));
}
