//! What a refusal tells the user to do works when it is done.

use cl_hl::ErrorKind::Argument;
use cl_hl::{Context, Feature, Float4, Float16, Grain, Local, Result, ops};
use cl_tests::refused;

const SOURCE: &str = "
    typedef float16 wide;
    kernel void first(global uint *out, global const uint *in) { *out = *in; }
    kernel void quad(global float *out, global const float4 *in) { *out = in->w; }
    kernel void narrow(global uint *out, uchar by) { *out = by; }
    kernel void real(global float *out, float by) { *out = by; }
    kernel void sixteen(global float *out, global const float16 *in, uint n) { *out = n ? in->sf : -1; }
    kernel void named(global const wide *in) {}
    kernel void room(local float16 *room) {}
    kernel void text(global int *out, global const char *in) { *out = in[1]; }";

#[test]
fn a_buffer_of_other_numbers_is_converted_and_not_cast() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, program) = (ctx.queue()?, ctx.build(SOURCE)?);
    let (first, quad) = (program.kernel("first")?, program.kernel("quad")?);
    let (mut out, mut real) = (queue.zeros::<u32>(1)?, queue.zeros::<f32>(1)?);
    let buffer = queue.upload(&[7.0f32])?;
    let pairs = queue.upload(&[[1.0f32, 2.0], [3.0, 4.0]])?;
    // SAFETY: each launch is one work item that touches one element of each buffer.
    unsafe {
        let advice = "`ops::eval(&queue, ops::expr(&buffer).cast::<u32>())?` converts";
        refused(queue.launch(&first, 1, (&mut out, &buffer)), Argument, &[advice]);
        refused(queue.launch(&first, 1, (&mut out, &queue.zeros::<u64>(1)?)), Argument, &[advice]);
        let converted = ops::eval(&queue, ops::expr(&buffer).cast::<u32>())?;
        queue.launch(&first, 1, (&mut out, &converted))?;

        refused(
            queue.launch(&quad, 1, (&mut real, &pairs)),
            Argument,
            &["`cast::<Float4>()` this"],
        );
        queue.launch(&quad, 1, (&mut real, &pairs.cast::<Float4>()?))?;
        let other = refused(
            queue.launch(&quad, 1, (&mut real, &queue.zeros::<i32>(4)?)),
            Argument,
            &["convert"],
        );
        assert!(!other.to_string().contains("cast::<"), "{other}");
    }
    assert_eq!((queue.download(&out)?, queue.download(&real)?), (vec![7], vec![4.0]));
    Ok(())
}

#[test]
fn a_literal_is_suggested_only_if_it_compiles() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, program) = (ctx.queue()?, ctx.build(SOURCE)?);
    let (narrow, real) = (program.kernel("narrow")?, program.kernel("real")?);
    let (mut whole, mut out) = (queue.zeros::<u32>(1)?, queue.zeros::<f32>(1)?);
    // SAFETY: no launch is accepted.
    unsafe {
        refused(queue.launch(&narrow, 1, (&mut whole, 255)), Argument, &["`255u8`"]);
        refused(queue.launch(&real, 1, (&mut out, -3)), Argument, &["`-3.0f32`"]);
        refused(queue.launch(&real, 1, (&mut out, 1e-9)), Argument, &["`1e-9f32`"]);
        for result in [
            queue.launch(&narrow, 1, (&mut whole, 256)),
            queue.launch(&narrow, 1, (&mut whole, -1)),
            queue.launch(&real, 1, (&mut out, 1e300)),
            queue.launch(&real, 1, (&mut out, f64::NAN)),
        ] {
            let error = refused(result, Argument, &["pass "]);
            assert!(!error.to_string().contains("literal"), "{error}");
        }
    }
    Ok(())
}

#[test]
fn scalars_for_a_vector_pointer_must_fill_one_vector() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, program) = (ctx.queue()?, ctx.build(SOURCE)?);
    let [sixteen, named, room] =
        ["sixteen", "named", "room"].map(|name| program.kernel(name).unwrap());
    let (mut out, enough) = (queue.zeros::<f32>(1)?, queue.upload(&[5.0f32; 16])?);
    let (three, none) = (queue.zeros::<f32>(3)?, queue.zeros::<f32>(0)?);
    let facts = ["3 elements of f32", "takes 16"];
    // SAFETY: the launches that run read one whole vector, or nothing.
    unsafe {
        // The later rounds find the arguments like the last ones that fitted.
        for _ in 0..3 {
            queue.launch(&sixteen, 1, (&mut out, &enough, 1u32))?;
            refused(queue.launch(&sixteen, 1, (&mut out, &three, 1u32)), Argument, &facts);
        }
        assert_eq!(queue.download(&out)?, [5.0]);
        refused(queue.launch(&sixteen, 1, (&mut out, enough.slice(..3)?, 1u32)), Argument, &facts);
        refused(queue.launch(&named, 1, &three), Argument, &facts);
        refused(queue.launch(&room, 1, Local::<f32>::new(3)), Argument, &facts);
        if ctx.supports(Feature::CoarseSvm)? {
            refused(
                queue.launch(&named, 1, &queue.zeros_svm::<f32>(Grain::Coarse, 3)?),
                Argument,
                &facts,
            );
        }
        queue.launch(&room, 1, Local::<Float16>::new(0))?;
        queue.launch(&sixteen, 1, (&mut out, &none, 0u32))?;
    }
    assert_eq!(queue.download(&out)?, [-1.0]);
    Ok(())
}

#[test]
fn bytes_fit_a_pointer_to_char() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, text) = (ctx.queue()?, ctx.build(SOURCE)?.kernel("text")?);
    let mut out = queue.zeros::<i32>(1)?;
    // SAFETY: one work item reads the second byte and writes the one element.
    unsafe { queue.launch(&text, 1, (&mut out, &queue.upload(b"hi")?)) }?;
    assert_eq!(queue.download(&out)?, [i32::from(b'i')]);
    Ok(())
}
