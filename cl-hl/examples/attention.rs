//! Multi-head scaled dot-product attention with a causal mask, on arrays.
#![forbid(unsafe_code)]

use cl_hl::{Context, array::Array};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let tokens = std::env::args().nth(1).map_or(Some(512), |n| n.parse().ok().filter(|&n| n > 0));
    let (n, heads, d) = (tokens.ok_or("usage: attention [TOKENS], at least 1")?, 4, 32);
    let qkv = Array::<f32>::normal(&Context::shared()?.queue()?, [3, n, heads, d], 1)?;
    let [q, k, v] = [0, 1, 2].map(|i| qkv.slice(i).swap_axes(0, 1));

    let scores = q.matmul(k.matrix_transpose()) / (d as f32).sqrt();
    let future = scores.full_like(f32::NEG_INFINITY).triu(1);
    let out = (scores + future).softmax(-1).matmul(v).swap_axes(0, 1).eval()?;

    // A token in the middle has both a past to weigh and a future to ignore.
    let t = n / 2;
    let past = ndarray::Array::from_shape_vec((3, t + 1, d), qkv.slice((.., ..=t, -1)).to_vec()?)?;
    let [q, k, v] = [0, 1, 2].map(|i| past.index_axis(ndarray::Axis(0), i));
    let weights = (k.dot(&q.row(t)) / (d as f32).sqrt()).exp();
    let errors = weights.dot(&v) / weights.sum() - ndarray::arr1(&out.slice((t, -1)).to_vec()?);
    assert!(errors.iter().all(|e| e.abs() < 1e-4), "token {t} is off by {errors}");
    println!("attended to {n} tokens with {heads} heads; token {t} matches the host");
    Ok(())
}
