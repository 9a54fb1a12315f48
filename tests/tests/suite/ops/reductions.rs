//! Sums, extremes and scans.

use super::{Framed, assert_same, has_doubles, is_simulated, lengths_around, queue, random};
use cl_hl::{Context, Result, Staging, ops};
use cl_tests::{Driver, skip, with_layer};

/// Around every tile, and past the square of `tile`, where there are three levels.
fn lengths(tile: usize) -> Vec<usize> {
    let mut lengths = lengths_around(&[1024, tile]);
    lengths.push(if is_simulated() { 9001 } else { tile * tile + 1 });
    lengths
}

#[test]
fn integer_sums_and_scans_wrap() -> Result<()> {
    let queue = queue();
    for len in lengths(4096) {
        let a = random(len, |rng| rng.i32(..));
        let (x, mut out) = (Framed::new(&queue, &a, 7), Framed::new(&queue, &a, 7));
        let mut sums = vec![0i32];
        a.iter().for_each(|a| sums.push(sums[sums.len() - 1].wrapping_add(*a)));
        assert_eq!(ops::sum(&queue, x.view())?, sums[len]);
        ops::inclusive_scan(&queue, &mut out.view_mut(), x.view())?;
        assert_same(&out.download(&queue), &sums[1..]);
        ops::exclusive_scan(&queue, &mut out.view_mut(), x.view())?;
        assert_same(&out.download(&queue), &sums[..len]);
    }
    Ok(())
}

#[test]
fn an_expression_is_scanned_in_its_own_type() -> Result<()> {
    let queue = queue();
    for len in lengths(2048) {
        let a = random(len, |rng| rng.u32(..));
        let (x, mut out) = (queue.upload(&a)?, queue.zeros::<u64>(len)?);
        ops::inclusive_scan(&queue, &mut out, ops::expr(&x).cast::<u64>() + ops::index(len))?;
        let sums = a.iter().zip(0..).scan(0, |sum, (&a, i)| {
            *sum += u64::from(a) + i;
            Some(*sum)
        });
        assert_same(&queue.download(&out)?, &Vec::from_iter(sums));
    }
    Ok(())
}

#[test]
fn bytes_are_summed_and_scanned() -> Result<()> {
    let queue = queue();
    let (x, mut out) = (queue.upload(&[-3i8; 4100])?, queue.zeros::<i8>(4100)?);
    assert_eq!(ops::sum(&queue, &x)?, (-3 * 4100i32) as i8);
    ops::exclusive_scan(&queue, &mut out, &x)?;
    assert_same(&queue.download(&out)?, &Vec::from_iter((0..4100i32).map(|i| (-3 * i) as i8)));
    Ok(())
}

#[test]
fn extremes_ignore_the_padding_of_a_tile() -> Result<()> {
    let queue = queue();
    for len in lengths_around(&[2048]) {
        let (high, low) =
            (random(len, |rng| rng.i64(1 << 62..)), random(len, |rng| rng.i64(..-1 << 62)));
        if super::has_longs(&queue) {
            assert_eq!(ops::min(&queue, &queue.upload(&high)?)?, high.into_iter().min());
            assert_eq!(ops::max(&queue, &queue.upload(&low)?)?, low.into_iter().max());
        }
        let unsigned = random(len, |rng| rng.u16(40_000..));
        assert_eq!(ops::min(&queue, &queue.upload(&unsigned)?)?, unsigned.into_iter().min());
    }
    assert_eq!(ops::max(&queue, &queue.upload(&[0u16; 3])?)?, Some(0));
    Ok(())
}

#[test]
fn extremes_are_nan_only_if_all_is() -> Result<()> {
    let queue = queue();
    let mut a = vec![f32::NAN; 5000];
    assert!(ops::min(&queue, &queue.upload(&a)?)?.unwrap().is_nan());
    (a[17], a[4999]) = (-2.0, f32::NEG_INFINITY);
    assert_eq!(ops::min(&queue, &queue.upload(&a)?)?, Some(f32::NEG_INFINITY));
    assert_eq!(ops::max(&queue, &queue.upload(&a)?)?, Some(-2.0));
    Ok(())
}

#[test]
fn float_sums_are_pairwise_and_repeat() -> Result<()> {
    let queue = queue();
    let len = if is_simulated() { 10_007 } else { 3_000_017 };
    // One after another, equal terms round the same way and the errors add up.
    for a in [vec![0.1f32; len], random(len, |rng| rng.f32())] {
        let (x, mut out) = (queue.upload(&a)?, queue.zeros::<f32>(len)?);
        let (sum, exact) = (ops::sum(&queue, &x)?, a.iter().copied().map(f64::from).sum::<f64>());
        let bound = f64::from(len.ilog2() + 1) * f64::from(f32::EPSILON) / 2.0;
        assert!((f64::from(sum) - exact).abs() <= bound * exact, "{sum} against {exact}");
        assert_eq!(ops::sum(&queue, &x)?, sum);

        ops::inclusive_scan(&queue, &mut out, &x)?;
        let (sums, mut exact) = (queue.download(&out)?, 0.0);
        for (&sum, &a) in sums.iter().zip(&a) {
            exact += f64::from(a);
            assert!((f64::from(sum) - exact).abs() <= 2.0 * bound * exact, "{sum} against {exact}");
        }
        ops::inclusive_scan(&queue, &mut out, &x)?;
        assert_same(&queue.download(&out)?, &sums);
    }
    Ok(())
}

#[test]
fn an_infinity_spoils_only_the_sums_after_it() -> Result<()> {
    let queue = queue();
    let mut a = vec![1.0f32; 9000];
    a[5000] = f32::INFINITY;
    let mut out = queue.zeros::<f32>(a.len())?;
    ops::inclusive_scan(&queue, &mut out, &queue.upload(&a)?)?;
    let expected = (1..=9000u16).map(|i| if i > 5000 { f32::INFINITY } else { i.into() });
    assert_same(&queue.download(&out)?, &Vec::from_iter(expected));
    Ok(())
}

#[test]
fn doubles_are_summed_and_scanned_as_doubles() -> Result<()> {
    let queue = queue();
    if !has_doubles(&queue) {
        skip("the device has no f64");
    }
    let term = 1.0 + 0.5f64.powi(30);
    let (x, mut out) = (queue.upload(&[term; 2100])?, queue.zeros::<f64>(2100)?);
    assert_eq!(ops::sum(&queue, &x)?, 2100.0 * term);
    ops::inclusive_scan(&queue, &mut out, &x)?;
    assert_same(&queue.download(&out)?, &Vec::from_iter((1..=2100).map(|i| f64::from(i) * term)));
    Ok(())
}

#[test]
fn lengths_may_pass_32_bits() -> Result<()> {
    if !matches!(Driver::current(), Driver::Pocl3 | Driver::Pocl7 | Driver::Nvidia) {
        skip("this driver would take minutes");
    }
    let len = (1u64 << 32) + 5;
    let Ok(count) = usize::try_from(len) else { skip("a length has 32 bits") };
    assert_eq!(ops::sum(&queue(), ops::index(count))?, (len - 1) / 2 * len);
    Ok(())
}

#[test]
fn results_land_in_pinned_memory_where_that_is_allowed() {
    with_layer(|layer| {
        for (staging, maps_so_far) in [(Staging::Never, 0), (Staging::Always, 1)] {
            let ctx = Context::builder().staging(staging).build().unwrap();
            let queue = ctx.queue().unwrap();
            assert_eq!(ops::sum(&queue, ops::index(5).cast::<u32>()).unwrap(), 10);
            assert_eq!(ops::sum(&queue, ops::index(6).cast::<u32>()).unwrap(), 15);
            assert_eq!(layer.calls("clEnqueueMapBuffer"), maps_so_far);
        }
        layer.assert_no_leaks();
    });
}

#[test]
fn threads_share_kernels_and_get_their_own_results() {
    cl_tests::known_faults::check(|| {
        let ctx = Context::builder().staging(Staging::Always).build().unwrap();
        std::thread::scope(|scope| {
            for thread in 0..4 {
                let queue = ctx.queue().unwrap();
                scope.spawn(move || {
                    for len in (4100 + thread..4140).step_by(4) {
                        assert_eq!(
                            ops::sum(&queue, ops::index(len).cast::<u32>()).unwrap(),
                            (len * (len - 1) / 2) as u32
                        );
                    }
                });
            }
        });
    });
}

#[test]
fn running_sums_of_floats_that_are_not_negative_never_go_down() -> Result<()> {
    let queue = queue();
    let len = if is_simulated() { 3 << 12 } else { 1 << 20 };
    // Most are so small that their neighbours' rounding would outweigh them.
    let small = ops::uniform::<f32>(len, 1).powf(20.0);
    let mut sums = queue.zeros::<f32>(len)?;
    for values in [ops::uniform::<f32>(len, 2), small] {
        let exact: f64 =
            queue.download(&ops::eval(&queue, values.clone())?)?.into_iter().map(f64::from).sum();
        ops::exclusive_scan(&queue, &mut sums, values.clone())?;
        assert!(queue.download(&sums)?.is_sorted());
        ops::inclusive_scan(&queue, &mut sums, values)?;
        let sums = queue.download(&sums)?;
        assert!(sums.is_sorted() && (f64::from(sums[len - 1]) / exact - 1.0).abs() < 1e-5);
    }
    // A tile with a negative value rises above the next one's start.
    ops::inclusive_scan(
        &queue,
        &mut sums,
        (ops::index(len).cast::<u32>() % 1024).lt(512).select(1.0, -1.0),
    )?;
    assert_eq!(ops::max(&queue, &sums)?, Some(512.0));
    Ok(())
}
