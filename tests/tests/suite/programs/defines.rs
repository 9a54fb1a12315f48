//! Numbers given to `define` keep their value and their type.

use std::sync::Arc;

use cl_hl::{Context, Feature, Result, f16};

use super::{answer, stored};

#[test]
fn a_float_stays_a_float() -> Result<()> {
    let ctx = Context::new()?;
    let source = "kernel void k(global float *o) {
        o[0] = 1 / WIDTH; o[1] = 1 / BORROWED; o[2] = 1 / SHARED; o[3] = 1 / HALF; o[4] = 1 / DOUBLE;
        o[5] = clamp(o[15], LOW, 1.0f); o[6] = fmin(o[15], -HIGH); o[7] = 1-MINUS; o[8] = 1 / TEXT;
    }";
    let (width, program) = (4.0f32, ctx.program().source("k.cl", source));
    let borrowed: &&f32 = &&width;
    let program = program
        .define("WIDTH", width)
        .define("BORROWED", borrowed)
        .define("SHARED", Arc::new(width));
    let program = program.define("HALF", f16::from_f32(width)).define("DOUBLE", 4.0f64);
    let program =
        program.define("LOW", 0.25f32).define("HIGH", f32::INFINITY).define("MINUS", -2.0f32);
    let program = program.define("TEXT", format_args!("{width}")).build()?;
    let quarter = 0.25;
    assert_eq!(
        stored::<f32>(&program, 16)?[..9],
        [quarter, quarter, quarter, quarter, quarter, quarter, f32::NEG_INFINITY, 3.0, 0.0]
    );
    Ok(())
}

/// Defines each value, and returns the bits that the kernel sees, and then the size of each.
fn seen<T: std::fmt::Display>(ctx: &Context, as_bits: &str, values: &[T]) -> Result<Vec<u64>> {
    let (mut program, mut body, len) = (ctx.program(), String::new(), values.len());
    for (i, value) in values.iter().enumerate() {
        program = program.define(format!("V{i}"), value);
        body += &format!("o[{i}] = {as_bits}(V{i}); o[{len} + {i}] = sizeof(V{i});\n");
    }
    let source = format!("kernel void k(global ulong *o) {{ {body} }}");
    stored(&program.source("k.cl", source).build()?, 2 * len)
}

#[test]
fn every_f32_keeps_its_bits() -> Result<()> {
    let (ctx, mut rng) = (Context::new()?, fastrand::Rng::with_seed(2));
    let mut values =
        vec![-0.0, 1e-7, 1e30, f32::MAX, f32::MIN_POSITIVE, f32::INFINITY, f32::NEG_INFINITY];
    values.extend((0..40).map(|_| f32::from_bits(rng.u32(..))).filter(|value| value.is_normal()));
    let bits = values.iter().map(|value| u64::from(value.to_bits()));
    assert_eq!(
        seen(&ctx, "as_uint", &values)?,
        Vec::from_iter(bits.chain(values.iter().map(|_| 4)))
    );
    let [nan, size] = seen(&ctx, "as_uint", &[f32::NAN])?[..] else { unreachable!() };
    assert!(f32::from_bits(nan as u32).is_nan() && size == 4);
    Ok(())
}

#[test]
fn every_f64_keeps_its_bits() -> Result<()> {
    let ctx = Context::new()?;
    if !ctx.supports(Feature::Fp64)? {
        cl_tests::skip("no doubles");
    }
    let values = [-0.0, 4.0, 0.1, 1e300, 5e-300, f64::MAX, f64::INFINITY, f64::NEG_INFINITY];
    assert_eq!(seen(&ctx, "as_ulong", &values)?, [values.map(f64::to_bits), [8; 8]].concat());
    let [nan, size] = seen(&ctx, "as_ulong", &[f64::NAN])?[..] else { unreachable!() };
    assert!(f64::from_bits(nan).is_nan() && size == 8);
    Ok(())
}

#[test]
fn integers_and_truth_values_work_in_code_and_in_conditions() -> Result<()> {
    let ctx = Context::new()?;
    let source = "#define JOIN(a, b) a##b
        #define VECTOR(n) JOIN(float, n)
        kernel void k(global int *o) {
            *o = (LEAST < 0) + 2 * (MOST > 0) + sizeof(VECTOR(LANES));
        #if YES && !NO && LEAST < 0
            *o += 100;
        #endif
        }";
    let program =
        ctx.program().define("LEAST", i64::MIN).define("MOST", u64::MAX).define("LANES", 4usize);
    let program = program.define("YES", true).define("NO", false).source("k.cl", source);
    assert_eq!(answer(&program.build()?)?, 119);
    Ok(())
}
