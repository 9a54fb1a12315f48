use super::{Framed, assert_same, has_doubles, is_simulated, queue, random};
use cl_hl::{Result, ops};
use cl_tests::Driver;

pub fn product<T: Copy + Default>(
    a: &[T],
    b: &[T],
    [m, k, n]: [usize; 3],
    step: impl Fn(T, T, T) -> T,
) -> Vec<T> {
    let element = |i: usize| {
        (0..k).fold(T::default(), |sum, d| step(sum, a[i / n * k + d], b[d * n + i % n]))
    };
    (0..m * n).map(element).collect()
}

#[test]
fn integers_wrap_at_any_shape_and_offset() -> Result<()> {
    let queue = queue();
    let mut shapes = vec![
        [0, 3, 2],
        [2, 0, 3],
        [2, 3, 0],
        [1, 1, 1],
        [3, 17, 1],
        [1, 18, 2],
        [33, 19, 65],
        [65, 5, 129],
        [9, 1, 10],
    ];
    // Few tiles and a long k, which is cut into slices.
    shapes.extend([[2, 1031, 3], [9, 1031, 8]]);
    if !is_simulated() {
        shapes.extend([
            [129, 129, 33],
            [97, 257, 31],
            [3, 300_007, 2],
            [1031, 37, 1033],
            [40, 300_007, 35],
            // The largest tile needs a long k, and enough of a result to fill the device.
            [127, 259, 253],
        ]);
    }
    if Driver::current() == Driver::Nvidia {
        shapes.extend([[1021, 1027, 2045], [4001, 403, 63], [5003, 1001, 7], [1, 1001, 5003]]);
    }
    for shape @ [m, k, n] in shapes {
        let (a, b) = (random(m * k, |rng| rng.i32(..)), random(k * n, |rng| !rng.i32(..)));
        let (x, y) = (Framed::new(&queue, &a, 7), Framed::new(&queue, &b, 7));
        let mut out = Framed::new(&queue, &vec![9; m * n], 7);
        ops::matmul(&queue, &mut out.view_mut(), &x.view(), &y.view(), shape)?;
        assert_same(
            &out.download(&queue),
            &product(&a, &b, shape, |sum, a, b| sum.wrapping_add(a.wrapping_mul(b))),
        );
    }
    Ok(())
}

#[test]
fn all_three_matrices_can_lie_in_one_buffer() -> Result<()> {
    let queue = queue();
    // The factors are aligned. The result is not always, and a large one leaves in quads if it is.
    let large = if Driver::current() == Driver::Nvidia { [1000, 260, 1000] } else { [8, 36, 4] };
    for (shape @ [m, k, n], gap) in [([20, 24, 28], 0), (large, 0), (large, 1), (large, 2)] {
        let mut host = random(m * k + k * n + gap + m * n + 3, |rng| rng.u32(..));
        let (mut all, start) = (queue.upload(&host)?, m * k + k * n + gap);
        let (factors, mut rest) = all.split_at_mut(start)?;
        let (a, b) = (factors.slice(..m * k)?, factors.slice(m * k..start - gap)?);
        ops::matmul(&queue, &mut rest.slice_mut(..m * n)?, &a, &b, shape)?;
        let (a, b) = host.split_at(m * k);
        let expected = product(a, b, shape, |sum, a, b| sum.wrapping_add(a.wrapping_mul(b)));
        host[start..][..m * n].copy_from_slice(&expected);
        assert_same(&queue.download(&all)?, &host);
    }
    Ok(())
}

#[test]
fn floats_keep_their_precision() -> Result<()> {
    let queue = queue();
    // Sides that are multiples of four take the aligned path.
    let mut shapes = vec![[5, 4, 4], [35, 36, 68], [7, 19, 5]];
    shapes.extend((!is_simulated()).then_some([1028, 36, 1032]));
    for shape @ [m, k, n] in shapes {
        // Exact in f32, but not with fewer bits.
        let a = random(m * k, |rng| rng.i32(-60_000..60_000) as f32);
        let b = random(k * n, |rng| f32::from(rng.i8(-3..=3)));
        let mut out = queue.upload(&vec![f32::NAN; m * n])?;
        ops::matmul(&queue, &mut out, &queue.upload(&a)?, &queue.upload(&b)?, shape)?;
        assert_same(&queue.download(&out)?, &product(&a, &b, shape, |sum, a, b| sum + a * b));
    }
    Ok(())
}

#[test]
fn a_nan_stays_in_its_row_and_column() -> Result<()> {
    let queue = queue();
    let shape @ [m, k, n] = [7, 41, 5];
    let (mut a, mut b) = (vec![1.0f32; m * k], vec![1.0f32; k * n]);
    (a[2 * k], b[n]) = (f32::NAN, f32::NAN);
    let mut out = queue.zeros(m * n)?;
    ops::matmul(&queue, &mut out, &queue.upload(&a)?, &queue.upload(&b)?, shape)?;
    for (i, value) in queue.download(&out)?.into_iter().enumerate() {
        assert!(
            if i / n == 2 || i % n == 0 { value.is_nan() } else { value == 41.0 },
            "element {i} is {value}"
        );
    }
    Ok(())
}

#[test]
fn wide_elements_multiply() -> Result<()> {
    let queue = queue();
    let shape @ [m, k, n] = match Driver::current() {
        _ if is_simulated() => [33, 12, 68],
        Driver::Nvidia => [1020, 404, 2044],
        _ => [508, 76, 512],
    };
    let (a, b) = (random(m * k, |rng| rng.i64(..1 << 40)), random(k * n, |rng| rng.i64(-9..9)));
    let mut out = queue.zeros(m * n)?;
    ops::matmul(&queue, &mut out, &queue.upload(&a)?, &queue.upload(&b)?, shape)?;
    assert_same(
        &queue.download(&out)?,
        &product(&a, &b, shape, |sum, a, b| sum.wrapping_add(a.wrapping_mul(b))),
    );

    if has_doubles(&queue) {
        let [a, b] =
            [a, b].map(|values| Vec::from_iter(values.into_iter().map(|x| (x % (1 << 40)) as f64)));
        let mut out = out.cast::<f64>()?;
        ops::matmul(&queue, &mut out, &queue.upload(&a)?, &queue.upload(&b)?, shape)?;
        assert_same(&queue.download(&out)?, &product(&a, &b, shape, |sum, a, b| sum + a * b));
    }
    Ok(())
}
