//! Adds vectors three ways: into a result, in place, and as one work item.

use cl_hl::{Context, Result};

const SOURCE: &str = "
    kernel void sum(global int *out, global const int *a, global const int *b) {
        size_t i = get_global_id(0);
        out[i] = a[i] + b[i];
    }
    kernel void add_to(global float *a, global const float *b) {
        a[get_global_id(0)] += b[get_global_id(0)];
    }
    kernel void sum_alone(global int *out, global const int *a, global const int *b, uint n) {
        for (uint i = 0; i < n; i++) out[i] = a[i] + b[i];
    }";

fn main() -> Result<()> {
    let ctx = Context::new()?;
    println!("device: {}", ctx.device());
    let queue = ctx.queue()?;
    let program = ctx.build(SOURCE)?;

    let (x, y) = ([8, 2, 3, 4], [4, 3, 2, 5]);
    let expected: Vec<i32> = x.iter().zip(y).map(|(x, y)| x + y).collect();
    let (a, b) = (queue.upload(&x)?, queue.upload(&y)?);
    let mut out = queue.zeros::<i32>(x.len())?;
    // SAFETY: each work item touches its own element of three buffers of one length.
    unsafe { queue.launch(&program.kernel("sum")?, out.len(), (&mut out, &a, &b)) }?;
    assert_eq!(queue.download(&out)?, expected);
    println!("{x:?} + {y:?} = {expected:?}");

    let mut out = queue.zeros::<i32>(x.len())?;
    // SAFETY: the one work item stays below the length of the three buffers.
    unsafe { queue.launch(&program.kernel("sum_alone")?, 1, (&mut out, &a, &b, a.len())) }?;
    assert_eq!(queue.download(&out)?, expected);
    println!("the same as a single work item");

    let (x, y) = ([1.1f32, 2.3], [3.6f32, 4.9]);
    let (mut a, b) = (queue.upload(&x)?, queue.upload(&y)?);
    // SAFETY: each work item touches its own element of two buffers of one length.
    unsafe { queue.launch(&program.kernel("add_to")?, a.len(), (&mut a, &b)) }?;
    let sum = queue.download(&a)?;
    assert_eq!(sum, [x[0] + y[0], x[1] + y[1]]);
    println!("{x:?} += {y:?} gives {sum:?}");
    Ok(())
}
