//! The first program: one dot product.

use cl_hl::{Context, Result};

const SOURCE: &str = "
    kernel void dot_product(global const float4 *a, global const float4 *b, global float *c) {
        size_t i = get_global_id(0);
        c[i] = dot(a[i], b[i]);
    }";

fn main() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let kernel = ctx.build(SOURCE)?.kernel("dot_product")?;
    let a = queue.upload(&[1.0f32, 2.0, 3.0, 4.0])?;
    let b = queue.upload(&[4.0f32, 3.0, 2.0, 1.0])?;
    let mut c = queue.zeros::<f32>(1)?;
    // SAFETY: one work item reads four floats of `a` and `b` and writes one of `c`.
    unsafe { queue.launch(&kernel, 1, (&a, &b, &mut c)) }?;
    assert_eq!(queue.download(&c)?, [20.0]);
    println!("the dot product is 20 on {}", ctx.device());
    Ok(())
}
