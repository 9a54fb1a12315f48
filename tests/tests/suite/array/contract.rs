//! One program that uses each main kind of call.

use super::assert_close;
use cl_hl::array::Array;
use cl_hl::kernel::Item;
use cl_hl::{Context, Feature, Result, kernel};

#[kernel]
fn axpy(item: Item, a: f32, x: &[f32], y: &mut [f32]) {
    let i = item.global_id(0);
    y[i] += a * x[i];
}

#[test]
fn the_calls_work_together() -> Result<()> {
    let (rows, cols, host) = (2, 3, [1.0, -2.0, 3.0, 5.0, 4.0, -1.0]);
    let ctx: &'static Context = Context::shared()?;
    let queue = ctx.queue()?;
    let a: Array<'_, f32> = Array::from_slice(&queue, [rows, cols], &host)?;
    let mut x = Array::<f32>::zeros(&queue, [cols])?;
    assert_eq!(x.shape(), [3]);

    let z = ((&a - a.mean_axis(0)) / a.std_axis(0)).eval()?;
    assert_close("the result", &z.to_vec()?, [-1.0, -1.0, 1.0, 1.0, 1.0, -1.0], 1e-6);
    let e = (&a - a.max_axis(1).insert_axis(1)).exp();
    let softmax = (&e / e.sum_axis(1).insert_axis(1)).eval()?;
    let exps = host.map(|it| f64::from(it).exp());
    let shares = exps.chunks(3).flat_map(|row| row.iter().map(|it| it / row.iter().sum::<f64>()));
    assert_close("the result", &softmax.to_vec()?, shares, 1e-6);
    let gram = a.t().matmul(&a).eval()?;
    assert_eq!(gram.to_vec()?, [26.0, 18.0, -2.0, 18.0, 20.0, -10.0, -2.0, -10.0, 10.0]);
    let best: Vec<u32> = a.argmax_axis(1).to_vec()?;
    assert_eq!(best, [2, 0]);
    let indices = Array::from_slice(&queue, [2], &[-1i8, 1])?;
    let picked = a.take(0, &indices).eval()?;
    assert_eq!(picked.to_vec()?, host[3..].repeat(2));
    let positive = a.filter(a.gt(0.0))?;
    assert_eq!(positive.to_vec()?, [1.0, 3.0, 5.0, 4.0]);
    let total: f32 = a.sum().item()?;
    assert_eq!(total, 10.0);

    x.assign(2.0)?;
    let step = (x.dot(&x) / 2.0).eval()?;
    assert_eq!((step.shape(), step.item()?), (&[][..], 6.0));
    x.update(|x| x + &step * a.slice((0, ..)))?;
    x = (&x * 2.0).eval()?;
    x.slice_mut(1..3)?.assign(0.0)?;
    assert_eq!(x.to_vec()?, [16.0, 0.0, 0.0]);
    if ctx.supports(Feature::Int64)? {
        axpy(&queue, cols, 2.0, &a.as_buffer()?, &mut x.as_buffer_mut()?)?;
        assert_eq!(x.to_vec()?, [18.0, -4.0, 6.0]);
    }
    Ok(())
}
