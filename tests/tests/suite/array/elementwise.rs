//! Functions of each element, and new arrays.

use super::{assert_close, has_doubles, queue, row, text};
use cl_hl::array::{Array, Complex, Element, Expr};
use cl_hl::{Result, f16, ops};
use num_complex::Complex64;

type Case<'a, T, H> = (&'static str, Expr<'a, 'static, T>, H);

/// Computes each case in turn, with one kernel for all.
fn eval_each<T: Element, H>(cases: &[Case<'_, T, H>]) -> Result<Vec<Vec<T>>> {
    let choose = |which: u32| {
        let which = row(&[which]);
        let numbered = cases.iter().zip(0..);
        numbered
            .fold(cases[0].1.clone(), |others, (case, at)| which.eq(at).select(&case.1, others))
            .to_vec()
    };
    (0..cases.len() as u32).map(choose).collect()
}

macro_rules! namesakes {
    ($x:ident: $($name:ident)*) => { vec![$((stringify!($name), $x.$name(), (|a, _| a.$name()) as Host)),*] };
}

fn pairs<T: Copy>(values: &[T]) -> (Vec<T>, Vec<T>) {
    values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))).unzip()
}

#[test]
fn float_functions_agree_with_rust() -> Result<()> {
    type Host = fn(f64, f64) -> f64;
    let (a, b) = pairs(&[0.25f32, -0.5, 0.9, 2.5, -1.5, 3.0]);
    let (x, y) = (row(&a), row(&b));
    let mut cases = namesakes!(x: sqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10 sin cos tan asin acos atan
        sinh cosh tanh asinh acosh atanh floor ceil trunc abs recip);
    cases.extend::<[Case<'_, f32, Host>; 7]>([
        ("round", x.round(), |a, _| a.round_ties_even()),
        ("powi", x.powi(-5), |a, _| a.powi(-5)),
        ("powf", x.powf(&y), f64::powf),
        ("atan2", x.atan2(&y), f64::atan2),
        ("hypot", x.hypot(&y), f64::hypot),
        ("copysign", x.copysign(&y), f64::copysign),
        ("ln_add_exp", x.ln_add_exp(&y), |a, b| (a.exp() + b.exp()).ln()),
    ]);
    for ((name, _, host), got) in cases.iter().zip(eval_each(&cases)?) {
        assert_close(name, &got, a.iter().zip(&b).map(|(&a, &b)| host(a.into(), b.into())), 2e-6);
    }
    Ok(())
}

#[test]
fn special_floats_have_the_standards_results() -> Result<()> {
    const NAN: f32 = f32::NAN;
    const INF: f32 = f32::INFINITY;
    let x = row(&[NAN, 1.0, -7.0, 7.0, 0.0, INF, -INF, 1.0]);
    let y = row(&[1.0, NAN, 2.0, -2.0, 3.0, INF, 2.0, 0.1]);
    let cases = [
        ("maximum", x.maximum(&y), [NAN, NAN, 2.0, 7.0, 3.0, INF, 2.0, 1.0]),
        ("minimum", x.minimum(&y), [NAN, NAN, -7.0, -2.0, 0.0, INF, -INF, 0.1]),
        ("clamp", x.clamp(&y, 2.5), [NAN, NAN, 2.0, 2.5, 2.5, 2.5, 2.0, 1.0]),
        ("signum", x.signum(), [NAN, 1.0, -1.0, 1.0, 0.0, 1.0, -1.0, 1.0]),
        ("floor_divide", x.floor_divide(&y), [NAN, NAN, -4.0, -4.0, 0.0, NAN, -INF, 9.0]),
        ("remainder", x.remainder(&y), [NAN, NAN, 1.0, -1.0, 0.0, NAN, NAN, 1.0 % 0.1]),
        (
            "ln_add_exp",
            x.ln_add_exp(&x).is_infinite().cast(),
            [0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0],
        ),
        ("is_finite", x.is_finite().cast(), [0.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 1.0]),
        ("is_sign_negative", y.is_sign_negative().cast(), [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0]),
        (
            "next_after",
            x.next_after(&y),
            [
                NAN,
                NAN,
                (-7f32).next_up(),
                7f32.next_down(),
                0f32.next_up(),
                INF,
                f32::MIN,
                1f32.next_down(),
            ],
        ),
    ];
    for ((name, _, expected), got) in cases.iter().zip(eval_each(&cases)?) {
        assert_eq!(text(got), text(expected), "{name}");
    }
    Ok(())
}

#[test]
fn integers_wrap_and_never_trap() -> Result<()> {
    type Host = fn(i16, i16) -> i16;
    fn floor(a: i16, b: i16) -> i16 {
        if b == 0 { 0 } else { (f64::from(a) / f64::from(b)).floor() as i32 as i16 }
    }
    let (a, b) = pairs(&[i16::MIN, -7, -1, 0, 1, 2, 3, 15, 16, i16::MAX]);
    let (x, y) = (row(&a), row(&b));
    let cases: [Case<'_, i16, Host>; 11] = [
        ("floor_divide", x.floor_divide(&y), floor),
        ("remainder", x.remainder(&y), |a, b| a.wrapping_sub(floor(a, b).wrapping_mul(b))),
        ("/", &x / &y, |a, b| if b == 0 { 0 } else { a.wrapping_div(b) }),
        ("<<", &x << &y, |a, b| a.unbounded_shl(b as u32)),
        (">>", &x >> &y, |a, b| a.unbounded_shr(b as u32)),
        ("bits", !(&x & &y) ^ (5 | &y), |a, b| !(a & b) ^ (5 | b)),
        ("pow", x.pow(&y), |a, b| {
            if b >= 0 || matches!(a, -1 | 1) { a.wrapping_pow(b.unsigned_abs().into()) } else { 0 }
        }),
        ("signum", x.signum(), |a, _| a.signum()),
        ("neg", ((-&x).cast::<i32>() >> 4).cast(), |a, _| a.wrapping_neg() >> 4),
        ("round", x.round().floor().pow2(), |a, _| a.wrapping_mul(a)),
        ("logic", (x.lt(&y) ^ !y.cast::<bool>() | x.is_nan()).cast(), |a, b| {
            ((a < b) ^ (b == 0)).into()
        }),
    ];
    for ((name, _, host), got) in cases.iter().zip(eval_each(&cases)?) {
        assert_eq!(got, Vec::from_iter(a.iter().zip(&b).map(|(&a, &b)| host(a, b))), "{name}");
    }
    Ok(())
}

#[test]
fn complex_functions_agree_with_num_complex() -> Result<()> {
    type Host = fn(Complex64, Complex64) -> Complex64;
    let (re, im) = pairs(&[0.25f32, -0.1, 1.5, -2.0]);
    let z = Vec::from_iter(re.iter().zip(&im).map(|(&re, &im)| Complex::new(re, im)));
    let (x, y) = (row(&z), row(&Vec::from_iter(z.iter().rev().copied())));
    let mut cases = namesakes!(x: sqrt exp ln log2 log10 sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh conj);
    cases.extend::<[Case<'_, Complex<f32>, Host>; 8]>([
        ("exp_m1", x.exp_m1(), |a, _| a.exp() - 1.0),
        ("ln_1p", x.ln_1p(), |a, _| (a + 1.0).ln()),
        ("signum", x.signum(), |a, _| a / a.norm()),
        ("powf", x.powf(&y), Complex64::powc),
        ("powi", x.powi(-3), |a, _| a.powi(-3)),
        ("arithmetic", (&x * &y - &x) / (Complex::new(0.5, 1.0) + &y), |a, b| {
            (a * b - a) / (Complex64::new(0.5, 1.0) + b)
        }),
        ("parts", x.im().with_im(x.abs()), |a, _| Complex64::new(a.im, a.norm())),
        ("eq", x.eq(x.re().with_im(0.25)).cast(), |a, _| f64::from(a.im == 0.25).into()),
    ]);
    let wide = |z: &Complex<f32>| Complex64::new(z.re.into(), z.im.into());
    for cases in cases.chunks(13) {
        for ((name, _, host), got) in cases.iter().zip(eval_each(cases)?) {
            let exact = z.iter().zip(z.iter().rev()).map(|(a, b)| host(wide(a), wide(b)));
            assert_close(
                name,
                &Vec::from_iter(got.iter().flat_map(|it| [it.re, it.im])),
                exact.flat_map(|it| [it.re, it.im]),
                2e-5,
            );
        }
    }
    Ok(())
}

#[test]
fn halves_round_after_each_step() -> Result<()> {
    let x = row(&[2048.0, 0.1, 60000.0].map(f16::from_f32));
    let got = ((&x + f16::ONE) * f16::from_f32(3.0) - x.next_after(f16::ZERO)).to_vec()?;
    let below = |it: f16| f16::from_bits(it.to_bits() - 1);
    assert_eq!(
        got,
        Vec::from_iter(
            x.to_vec()?.into_iter().map(|it| (it + f16::ONE) * f16::from_f32(3.0) - below(it))
        )
    );
    // In f16 itself this sum would stop growing at 2048.
    assert_eq!(x.ones_like().tile([2000]).sum().item()?, f16::from_f32(6000.0));
    Ok(())
}

#[test]
fn any_byte_but_zero_is_true() -> Result<()> {
    let mut flags = row(&[false; 4]);
    queue().write(&mut flags.as_buffer_mut()?, &[0, 1, 2, 255])?;
    assert_eq!(flags.to_vec()?, [false, true, true, true]);
    assert_eq!((flags.eq(true) & &flags).cast::<u8>().to_vec()?, [0, 1, 1, 1]);
    Ok(())
}

#[test]
fn sequences_have_their_ends() -> Result<()> {
    let queue = queue();
    assert_eq!(Array::range(&queue, 100i8, -128, -57)?.to_vec()?, [100, 43, -14, -71]);
    assert_eq!(Array::range(&queue, 3i8, 1, 1)?.shape(), [0]);
    assert_eq!(Array::range(&queue, 0.0f32, 1.1, 0.5)?.to_vec()?, [0.0, 0.5, 1.0]);
    assert_eq!(
        [(1.0f32, 0.01), (0.3, 0.1)]
            .map(|(end, step)| Array::range(&queue, 0.0, end, step).unwrap().len()),
        [100, 3]
    );
    let spaced = Array::linspace(&queue, 0.1f32, 0.7, 1000)?.to_vec()?;
    assert_eq!((spaced[0], spaced[999], spaced.is_sorted()), (0.1, 0.7, true));
    assert_eq!(Array::linspace(&queue, 2.0f32, 5.0, 1)?.to_vec()?, [2.0]);
    assert_eq!(Array::<u8>::eye(&queue, 2)?.to_vec()?, [1, 0, 0, 1]);
    assert_eq!(Array::<Complex<f32>>::ones(&queue, [])?.item()?, Complex::new(1.0, 0.0));
    assert_eq!(Array::from_elem(&queue, [1, 2], true)?.to_vec()?, [true; 2]);
    Ok(())
}

#[test]
fn random_arrays_are_those_of_ops() -> Result<()> {
    let queue = queue();
    let flat = queue.download(&ops::eval(&queue, ops::uniform::<f32>(600, 5))?)?;
    assert_eq!(Array::<f32>::uniform(&queue, [20, 30], 5)?.to_vec()?, flat);
    let halves = Array::<f16>::uniform(&queue, [600], 5)?.to_vec()?;
    assert_eq!(
        halves,
        Vec::from_iter(flat.iter().map(|it| f16::from_f32((it * 2048.0).floor() / 2048.0)))
    );
    if has_doubles(&queue) {
        let flat = queue.download(&ops::eval(&queue, ops::normal::<f64>(6, 1))?)?;
        assert_eq!(Array::<f64>::normal(&queue, [3, 2], 1)?.to_vec()?, flat);
    }
    Ok(())
}
