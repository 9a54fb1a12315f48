//! A device with small work-groups gets the kernels for CPUs, which lets Oclgrind check those too.

use super::{assert_same, random};
use cl_hl::{Context, Result, ops};
use cl_tests::with_layer;

#[test]
fn small_groups_and_narrow_vectors_are_enough() {
    with_layer(|layer| {
        layer.answer(
            "clGetDeviceInfo",
            cl_sys::CL_DEVICE_MAX_WORK_GROUP_SIZE,
            24usize.to_ne_bytes(),
        );
        layer.answer(
            "clGetDeviceInfo",
            cl_sys::CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT,
            4u32.to_ne_bytes(),
        );
        run_each_operation().unwrap();
    });
}

fn run_each_operation() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let [m, k, n] = [97, 131, 9];
    let (a, b) = (random(m * k, |rng| rng.u32(..100)), random(k * n, |rng| rng.u32(..)));
    let (x, mut y) = (queue.upload(&a)?, queue.upload(&b)?);

    let mut out = queue.zeros::<u32>(m * n)?;
    ops::matmul(&queue, &mut out, &x, &y, [m, k, n])?;
    let step = |sum: u32, a: u32, b| sum.wrapping_add(a.wrapping_mul(b));
    assert_same(&queue.download(&out)?, &super::matmul::product(&a, &b, [m, k, n], step));

    let mut keys = ops::eval(&queue, x.slice(..b.len())?)?;
    ops::sort_by_key(&queue, &mut keys, &mut y)?;
    let mut pairs = Vec::from_iter(a.iter().zip(b));
    pairs.sort_by_key(|pair| pair.0);
    assert_same(&queue.download(&y)?, &Vec::from_iter(pairs.into_iter().map(|pair| pair.1)));

    let mut sums = queue.zeros::<u32>(a.len())?;
    ops::exclusive_scan(&queue, &mut sums, &x)?;
    let expected = a.iter().scan(0, |sum, a| Some(std::mem::replace(sum, *sum + a)));
    assert_same(&queue.download(&sums)?, &Vec::from_iter(expected));
    assert_eq!(ops::sum(&queue, &x)?, a.iter().sum());
    Ok(())
}
