use super::{Framed, assert_same, has_doubles, lengths_around, queue, random};
use cl_hl::ops::{self, Expr, Number};
use cl_hl::{Access, Context, Queue, Result, f16};
use cl_tests::{skip, with_layer};

/// Computes each of `cases` over the same arrays, in one kernel.
fn eval_each<T: Number>(queue: &Queue<'_>, cases: Vec<Expr<'_, T>>) -> Result<Vec<Vec<T>>> {
    let count = cases.len() as u32;
    let chosen = |which: u32| {
        let which = ops::expr(which);
        let numbered = cases.iter().cloned().zip(0..).skip(1);
        numbered
            .fold(cases[0].clone(), |others, (case, i)| which.clone().eq(i).select(case, others))
    };
    (0..count).map(|which| queue.download(&ops::eval(queue, chosen(which))?)).collect()
}

#[test]
fn the_operations_work_together() -> Result<()> {
    let queue = queue();
    let (x, y) = (queue.upload(&[1.0f32, 2.0, 3.0, 4.0])?, queue.upload(&[4.0f32, 3.0, 2.0, 1.0])?);
    let dot: f32 = ops::sum(&queue, &x * &y)?;
    assert_eq!(dot, 20.0);
    let mut z = ops::eval(&queue, 2.0 * &x + &y)?;
    ops::update(&queue, &mut z, |z| z * &x - 1.0)?;
    assert_eq!(queue.download(&z)?, [5.0, 13.0, 23.0, 35.0]);
    ops::inclusive_scan(&queue, &mut z, &x)?;
    assert_eq!(queue.download(&z)?, [1.0, 3.0, 6.0, 10.0]);
    ops::matmul(&queue, &mut z, &x, &y, [2, 2, 2])?;
    assert_eq!(queue.download(&z)?, [8.0, 5.0, 20.0, 13.0]);
    Ok(())
}

#[test]
fn literals_need_no_suffix() -> Result<()> {
    let queue = queue();
    let (x, y) = (queue.upload(&[1, 2, 3])?, queue.upload(&[4, 5, 6])?);
    let dot = ops::sum(&queue, &x * &y)?;
    assert_eq!(dot.to_string(), "32");
    let z = ops::eval(&queue, 2 * &x + &y)?;
    assert_eq!(format!("{:?}", queue.download(&z)?), "[6, 9, 12]");
    if has_doubles(&queue) {
        let x = queue.upload(&[0.5, 1.5])?;
        assert_eq!(ops::sum(&queue, &x + 1.0)?.to_string(), "4");
    }
    Ok(())
}

#[test]
fn floats_round_as_in_rust_at_any_length_and_offset() -> Result<()> {
    let queue = queue();
    for len in lengths_around(&[1024, 2048]) {
        let (a, b) = (random(len, |rng| rng.f32()), random(len, |rng| rng.f32() * rng.f32() - 0.5));
        let (x, mut y) = (Framed::new(&queue, &a, 7.0), Framed::new(&queue, &b, 7.0));
        ops::update(&queue, &mut y.view_mut(), |y| y * x.view() - 1.0)?;
        assert_same(
            &y.download(&queue),
            &Vec::from_iter(a.iter().zip(&b).map(|(a, b)| b * a - 1.0)),
        );
    }
    Ok(())
}

#[test]
fn one_half_of_a_buffer_can_be_made_from_the_other() -> Result<()> {
    let queue = queue();
    let (mut x, y) = (queue.upload(&[0.0f32, 0.0, 3.0, 4.0])?, queue.upload(&[1.0f32, 2.0])?);
    let (mut low, high) = x.split_at_mut(2)?;
    ops::assign(&queue, &mut low, 2.0 * &high + &y)?;
    assert_eq!(queue.download(&x)?, [7.0, 10.0, 3.0, 4.0]);
    Ok(())
}

macro_rules! integer_tests {
    ($($test:ident: $int:ident, $abs:expr;)*) => {$(
        #[test]
        fn $test() -> Result<()> {
            let queue = queue();
            let edges = [$int::MIN, $int::MIN + 1, !0, !6, 0, 1, 2, 7, $int::MAX / 2 + 1, $int::MAX];
            let (a, b): (Vec<_>, Vec<_>) = edges.iter().flat_map(|&a| edges.map(|b| (a, b))).unzip();
            let (x, y) = (queue.upload(&a)?, queue.upload(&b)?);
            let e = || ops::expr(&x);
            type Host = fn($int, $int) -> $int;
            let cases: [(Expr<'_, $int>, Host); 16] = [
                (&x + &y, $int::wrapping_add),
                (&x - &y, $int::wrapping_sub),
                (&x * &y, $int::wrapping_mul),
                (&x / &y, |a, b| if b == 0 { 0 } else { a.wrapping_div(b) }),
                (&x % &y, |a, b| if b == 0 { a } else { a.wrapping_rem(b) }),
                (100 / &y, |_, b| (100 as $int).checked_div(b).unwrap_or(0)),
                (e().min(&y), Ord::min),
                (e().max(&y), Ord::max),
                (e().clamp(2, 7), |a, _| a.clamp(2, 7)),
                (e().abs(), $abs),
                // A compiler that may assume no overflow makes this always true.
                ((&x + 1).gt(&x).cast(), |a, _| (a.wrapping_add(1) > a).into()),
                ((e().lt(&y) | e().eq(7)).cast(), |a, b| (a < b || a == 7).into()),
                ((e().le(&y) & e().ne(7)).cast(), |a, b| (a <= b && a != 7).into()),
                ((!e().ge(&y)).select(&x, 3), |a, b| if a < b { a } else { 3 }),
                (e().cast::<i16>().cast(), |a, _| a as i16 as $int),
                (7 - (&x * &y), |a, b| (7 as $int).wrapping_sub(a.wrapping_mul(b))),
            ];
            let (exprs, hosts): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
            for (case, (got, host)) in eval_each(&queue, exprs)?.iter().zip(hosts).enumerate() {
                for ((&got, &a), &b) in got.iter().zip(&a).zip(&b) {
                    assert_eq!(got, host(a, b), "case {case} of {a} and {b}");
                }
            }
            Ok(())
        }
    )*};
}

integer_tests! {
    i8_wraps_and_never_traps: i8, |a, _| a.wrapping_abs();
    u16_wraps_and_never_traps: u16, |a, _| a;
    i32_wraps_and_never_traps: i32, |a, _| a.wrapping_abs();
    i64_wraps_and_never_traps: i64, |a, _| a.wrapping_abs();
    u64_wraps_and_never_traps: u64, |a, _| a;
}

macro_rules! unary {
    ($e:ident, $($name:ident)*) => {
        vec![$((stringify!($name), $e().$name(), (|a, _| a.$name()) as fn(f64, f64) -> f64)),*]
    };
}

macro_rules! float_tests {
    ($($test:ident: $float:ident;)*) => {$(
        #[test]
        fn $test() -> Result<()> {
            let queue = queue();
            if size_of::<$float>() == 8 && !has_doubles(&queue) {
                skip("the device has no f64");
            }
            let (a, b): ([$float; 5], [$float; 5]) = ([0.25, 0.5, 0.9, 2.5, -1.5], [3.0, -0.7, 0.1, 2.0, 4.0]);
            let (x, y) = (queue.upload(&a)?, queue.upload(&b)?);
            let e = || ops::expr(&x);
            let mut cases = unary!(e, sqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10 sin cos tan asin acos atan
                sinh cosh tanh floor ceil round trunc abs);
            cases.extend::<[(_, _, fn(f64, f64) -> f64); 11]>([
                ("neg", -&x, |a, _| -a),
                ("div", &x / &y, |a, b| a / b),
                ("rem", &x % &y, |a, b| a % b),
                ("min", e().ln().min(&y), |a, b| a.ln().min(b)),
                ("max", e().ln().max(&y), |a, b| a.ln().max(b)),
                ("powf", e().powf(&y), f64::powf),
                ("atan2", e().atan2(&y), f64::atan2),
                ("hypot", e().hypot(&y), f64::hypot),
                ("copysign", e().copysign(&y), f64::copysign),
                ("mul_add", e().mul_add(&y, &x), |a, b| a.mul_add(b, a)),
                ("erf", (e() * 0.0 + 0.5).erf(), |_, _| 0.520_499_877_813_046_5),
            ]);
            let results = eval_each(&queue, cases.iter().map(|case| case.1.clone()).collect())?;
            for ((name, _, host), got) in cases.iter().zip(results) {
                for ((got, a), b) in got.into_iter().map(f64::from).zip(a).zip(b) {
                    let expected = host(a.into(), b.into());
                    let is_close = (got - expected).abs() <= 16.0 * f64::from($float::EPSILON) * expected.abs();
                    assert!(is_close || got.is_nan() && expected.is_nan(), "{name}({a}, {b}) is {got}, not {expected}");
                }
            }
            Ok(())
        }
    )*};
}

float_tests! {
    f32_functions_agree_with_rust: f32;
    f64_functions_agree_with_rust: f64;
}

#[test]
fn floats_become_integers_as_with_as() -> Result<()> {
    let queue = queue();
    let a = [
        f32::NAN,
        f32::INFINITY,
        f32::NEG_INFINITY,
        3e9,
        -3e9,
        1e19,
        300.7,
        -1.9,
        -0.0,
        2147483648.0,
    ];
    let x = queue.upload(&a)?;
    let e = || ops::expr(&x);
    let cases = vec![
        e().cast::<i8>().cast(),
        e().cast::<u8>().cast(),
        e().cast::<i32>().cast(),
        e().cast::<u32>().cast(),
        e().cast::<u64>().cast(),
        e().cast::<i64>(),
        e().is_nan().cast(),
        e().is_finite().cast(),
    ];
    let expected = [
        a.map(|a| a as i8 as i64),
        a.map(|a| a as u8 as i64),
        a.map(|a| a as i32 as i64),
        a.map(|a| a as u32 as i64),
        a.map(|a| a as u64 as i64),
        a.map(|a| a as i64),
        a.map(|a| a.is_nan().into()),
        a.map(|a| a.is_finite().into()),
    ];
    assert_eq!(eval_each(&queue, cases)?, expected);
    // Stored as they are, which compiles to other instructions.
    assert_eq!(queue.download(&ops::eval(&queue, e().cast::<i8>())?)?, a.map(|a| a as i8));
    Ok(())
}

#[test]
fn f16_is_storage_on_every_device() -> Result<()> {
    let queue = queue();
    let a = random(1031, |rng| f16::from_f32(rng.f32() * 8.0 + 1.0));
    let mut x = Framed::new(&queue, &a, f16::ONE);
    ops::update(&queue, &mut x.view_mut(), |x| x * 1.7)?;
    assert_same(
        &x.download(&queue),
        &Vec::from_iter(a.iter().map(|a| f16::from_f32(a.to_f32() * 1.7))),
    );

    // In f16 itself, these sums would stop growing at 2048.
    let (ones, mut sums) = (queue.upload(&[f16::ONE; 5000])?, queue.zeros::<f16>(5000)?);
    assert_eq!(ops::sum(&queue, &ones)?, 5000.0);
    ops::exclusive_scan(&queue, &mut sums, &ones)?;
    assert_same(
        &queue.download(&sums)?,
        &Vec::from_iter((0..5000u16).map(|i| f16::from_f32(i.into()))),
    );
    Ok(())
}

#[test]
fn inputs_may_be_read_only_and_destinations_write_only() -> Result<()> {
    let queue = queue();
    let x = queue.buffer().kernel_access(Access::ReadOnly).upload(&[1.0f32, 2.0, 3.0, 4.0])?;
    let y = queue.buffer().kernel_access(Access::ReadOnly).upload(&[1.0f32; 4])?;
    let mut out = queue.buffer().kernel_access(Access::WriteOnly).zeros::<f32>(4)?;
    ops::assign(&queue, &mut out, 2.0 * &x + &y)?;
    assert_eq!(queue.download(&out)?, [3.0, 5.0, 7.0, 9.0]);
    ops::inclusive_scan(&queue, &mut out, &x)?;
    assert_eq!(queue.download(&out)?, [1.0, 3.0, 6.0, 10.0]);
    ops::matmul(&queue, &mut out, &x, &y, [2, 2, 2])?;
    assert_eq!(queue.download(&out)?, [3.0, 3.0, 7.0, 7.0]);
    Ok(())
}

#[test]
fn a_shape_is_built_once_and_released_with_its_context() {
    with_layer(|layer| {
        {
            let ctx = Context::new().unwrap();
            // A phone refuses the first size.
            let builds =
                if cl_tests::Vendor::current() == Some(cl_tests::Vendor::Mobile) { 2 } else { 1 };
            for round in 1..4u8 {
                let (queue, by, len) = (ctx.queue().unwrap(), f32::from(round), usize::from(round));
                let (x, y) = (
                    queue.upload(&vec![by; len]).unwrap(),
                    queue.upload(&vec![1.0f32; len]).unwrap(),
                );
                let z = ops::eval(&queue, by * &x + &y).unwrap();
                assert_eq!(queue.download(&z).unwrap(), vec![by * by + 1.0; len]);
                assert_eq!(layer.calls("clBuildProgram"), builds);
                assert_eq!(layer.calls("clEnqueueNDRangeKernel"), len);
            }
        }
        layer.assert_no_leaks();
    });
}

#[test]
fn a_clone_is_computed_once() -> Result<()> {
    let queue = queue();
    let x = queue.upload(&[1u32, 2, 3])?;
    // As deep as is allowed. Written out, it would have 2^256 steps.
    let host = |x: u32| (0..128).fold(x, |y, _| y.wrapping_mul(y).wrapping_add(x));
    let deep = (0..128).fold(ops::expr(&x), |y, _| y.clone() * y + &x);
    assert_eq!(queue.download(&ops::eval(&queue, deep)?)?, [1, 2, 3].map(host));
    Ok(())
}

#[test]
fn an_expression_takes_48_buffers() -> Result<()> {
    let queue = queue();
    let x = queue.upload(&Vec::from_iter(0..49u32))?;
    let window = (1..48).fold(ops::expr(x.slice(..2)?), |sum, i| sum + x.slice(i..i + 2).unwrap());
    assert_eq!(queue.download(&ops::eval(&queue, window)?)?, [(0..48).sum::<u32>(), (1..49).sum()]);
    Ok(())
}

#[test]
fn operations_on_two_devices_see_each_other() {
    cl_tests::with_two_devices(|count| {
        let devices = cl_hl::Device::all().unwrap();
        let ctx = Context::builder().devices(&devices[..count]).build().unwrap();
        let queues =
            [0, count - 1].map(|i| ctx.queue_builder().device(&devices[i]).build().unwrap());
        let (x, mut y) = (
            queues[0].upload(&[2.0f32; 3000]).unwrap(),
            queues[0].upload(&[2.0f32; 3000]).unwrap(),
        );
        for queue in queues.iter().cycle().take(6) {
            ops::update(queue, &mut y, |y| y * &x - 1.0).unwrap();
        }
        assert_same(&queues[0].download(&y).unwrap(), &[65.0; 3000]);
        crate::scaffold::skip_if_alone(count);
    });
}

#[test]
fn a_grid_may_have_more_than_65535_groups() -> Result<()> {
    if super::is_simulated() {
        skip("too long for a simulator");
    }
    let (queue, len) = (queue(), (1 << 26) + 2000);
    let counted = ops::eval(&queue, ops::index(len).cast::<u32>())?;
    let expected = Vec::from_iter(len as u32 - 3000..len as u32);
    assert_same(&queue.download(&counted.slice(len - 3000..)?)?, &expected);
    Ok(())
}

#[test]
fn clamp_keeps_a_nan() -> Result<()> {
    let queue = queue();
    let x = queue.upload(&[f32::NAN, f32::NEG_INFINITY, 0.5, 3.0])?;
    let clamped = queue.download(&ops::eval(&queue, ops::expr(&x).clamp(-1.0, 1.0))?)?;
    assert!(clamped[0].is_nan(), "{clamped:?}");
    assert_eq!(clamped[1..], [-1.0, 0.5, 1.0]);
    Ok(())
}
