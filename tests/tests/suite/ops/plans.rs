//! A plan is kept from an expression's second time on. It must serve only expressions that are alike.

use super::queue;
use cl_hl::{Access, Context, ErrorKind, Result, ops};
use cl_sys::CL_INVALID_WORK_GROUP_SIZE;
use cl_tests::{heap, isolated, refused, with_layer};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// Enough for a plan to be made, kept and used.
const TIMES: i32 = 4;

#[test]
fn a_kept_plan_takes_other_buffers_numbers_and_views() -> Result<()> {
    let queue = queue();
    let mut kept = Vec::new();
    for (factor, start) in [(2, 0), (3, 0), (3, 1)] {
        for time in 0..TIMES {
            let (a, b) = (queue.upload(&[time, 1, 2, 3])?, queue.upload(&[5, time, 7, 8])?);
            let (x, y) = (a.slice(start..start + 3)?, b.slice(..3)?);
            let expected = |x: &[i32], y: &[i32]| (0..3).map(|at| x[at] * factor - y[at]).sum();
            let (host_x, host_y) = (queue.download(&x)?, queue.download(&y)?);
            let sums: [i32; 3] = [
                ops::sum(&queue, x * factor - y)?,
                ops::sum(&queue, y * factor - x)?,
                ops::sum(&queue, x * factor - x)?,
            ];
            let pairs = [(&host_x, &host_y), (&host_y, &host_x), (&host_x, &host_x)];
            assert_eq!(sums, pairs.map(|(x, y)| -> i32 { expected(x, y) }));
            // The pool would give the same memory again.
            kept.push((a, b));
        }
    }
    Ok(())
}

#[test]
fn a_plan_that_reads_one_buffer_twice_does_not_serve_two() -> Result<()> {
    let queue = queue();
    let (x, y) = (queue.upload(&[1, 2, 3])?, queue.upload(&[10, 20, 30])?);
    for _ in 0..TIMES {
        assert_eq!(ops::sum(&queue, &x * 7 - &x)?, 36);
    }
    assert_eq!(ops::sum(&queue, &x * 7 - &y)?, -18);
    Ok(())
}

#[test]
fn a_kept_plan_is_tried_again_after_a_refusal() {
    with_layer(|layer| {
        let queue = queue();
        let x = queue.upload(&[1; 5000]).unwrap();
        let copy = || queue.download(&ops::eval(&queue, &x + 1).unwrap()).unwrap();
        (0..TIMES).for_each(|_| assert_eq!(copy(), [2; 5000]));
        let refuses = AtomicBool::new(true);
        layer.on("clEnqueueNDRangeKernel", move |call| match refuses.swap(false, SeqCst) {
            true => call.reply(CL_INVALID_WORK_GROUP_SIZE),
            false => call.forward(),
        });
        assert_eq!(copy(), [2; 5000]);
    });
}

#[test]
fn a_kept_product_takes_other_buffers() -> Result<()> {
    let (queue, mut kept) = (queue(), Vec::new());
    for time in 0..TIMES {
        let (a, b) = (queue.upload(&[time; 27])?, queue.upload(&[time + 1; 27])?);
        let mut out = queue.zeros(81)?;
        ops::matmul(&queue, &mut out, &a, &b, [9, 3, 9])?;
        assert_eq!(queue.download(&out)?, [3 * time * (time + 1); 81]);
        kept.push([a, b, out]);
    }
    Ok(())
}

#[test]
fn a_kept_plan_lets_no_wrong_buffer_through() -> Result<()> {
    let (queue, other) = (queue(), Context::new()?);
    let right = queue.upload(&[1, 2, 3])?;
    for _ in 0..TIMES {
        assert_eq!(ops::sum(&queue, &right + 1)?, 9);
    }
    let unreadable = queue.buffer().kernel_access(Access::WriteOnly).zeros::<i32>(3)?;
    refused(ops::sum(&queue, &unreadable + 1), ErrorKind::Argument, &["WriteOnly"]);
    let foreign = other.queue()?.upload(&[1, 2, 3])?;
    refused(ops::sum(&queue, &foreign + 1), ErrorKind::ForeignContext, &["expression"]);
    Ok(())
}

#[test]
fn a_kept_plan_is_not_made_again() {
    isolated(|| {
        let queue = queue();
        let x = queue.upload(&[1; 5000]).unwrap();
        let sum = |factor: i32| {
            heap::allocations_in(|| {
                assert_eq!(ops::sum(&queue, &x * factor).unwrap(), 5000 * factor)
            })
        };
        (0..TIMES).for_each(|_| _ = sum(2));
        let (again, anew) = (sum(2), sum(3));
        assert!(again < anew, "{again} and {anew} allocations");
    });
}
