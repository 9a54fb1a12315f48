//! What launches accept, and that the kernel receives it.

use cl_hl::ErrorKind::Argument;
use cl_hl::*;
use cl_tests::{refused, with_layer};

/// Every scalar and vector type by value, through a kernel that stores its size and its last lane.
#[test]
fn every_built_in_type_arrives() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let source = "
        #define ALL(T) kernel void all_##T(global T *out, global uint *sizes, T a, T##2 b, T##3 c, T##4 d, T##8 e, T##16 f) { \
            out[0] = a; out[1] = b.y; out[2] = c.z; out[3] = d.w; out[4] = e.s7; out[5] = f.sf; \
            sizes[0] = sizeof(b); sizes[1] = sizeof(c); sizes[2] = sizeof(f); }
        ALL(char) ALL(uchar) ALL(short) ALL(ushort) ALL(int) ALL(uint) ALL(long) ALL(ulong) ALL(float)
        #ifdef cl_khr_fp64
        #pragma OPENCL EXTENSION cl_khr_fp64 : enable
        ALL(double)
        #endif
        #ifdef cl_khr_fp16
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        ALL(half)
        #endif";
    let program = ctx.build(source)?;
    macro_rules! check {
        ($name:literal, $lane:expr, $v2:ident $v3:ident $v4:ident $v8:ident $v16:ident) => {{
            let lane = |index: usize| $lane(index as u8 + 1);
            let (mut out, mut sizes) = (queue.zeros(6)?, queue.zeros::<u32>(3)?);
            let (b, c, d) =
                ($v2::new(from_fn(lane)), $v3::new(from_fn(lane)), $v4::new(from_fn(lane)));
            let (e, f) = ($v8::new(from_fn(lane)), $v16::new(from_fn(lane)));
            let kernel = program.kernel(concat!("all_", $name))?;
            // SAFETY: one work item writes six and three elements.
            unsafe { queue.launch(&kernel, 1, (&mut out, &mut sizes, lane(0), b, c, d, e, f)) }?;
            let mut lanes = [lane(0); 6];
            queue.read(&out, &mut lanes)?;
            assert_eq!(lanes, [0, 1, 2, 3, 7, 15].map(lane), $name);
            assert_eq!(
                queue.download(&sizes)?,
                [size_of::<$v2>(), size_of::<$v3>(), size_of::<$v16>()].map(|size| size as u32)
            );
            assert_eq!(
                [align_of::<$v3>(), align_of::<$v16>()],
                [size_of::<$v4>(), size_of::<$v16>()]
            );
        }};
    }
    use std::array::from_fn;
    check!("char", |n: u8| -(n as i8), Char2 Char3 Char4 Char8 Char16);
    check!("uchar", u8::from, Uchar2 Uchar3 Uchar4 Uchar8 Uchar16);
    check!("short", i16::from, Short2 Short3 Short4 Short8 Short16);
    check!("ushort", u16::from, Ushort2 Ushort3 Ushort4 Ushort8 Ushort16);
    check!("int", i32::from, Int2 Int3 Int4 Int8 Int16);
    check!("uint", u32::from, Uint2 Uint3 Uint4 Uint8 Uint16);
    check!("long", |n| i64::from(n) << 40, Long2 Long3 Long4 Long8 Long16);
    check!("ulong", u64::from, Ulong2 Ulong3 Ulong4 Ulong8 Ulong16);
    check!("float", f32::from, Float2 Float3 Float4 Float8 Float16);
    if ctx.device().has_extension("cl_khr_fp64")? {
        check!("double", f64::from, Double2 Double3 Double4 Double8 Double16);
    }
    if ctx.device().has_extension("cl_khr_fp16")? {
        check!("half", f16::from, Half2 Half3 Half4 Half8 Half16);
    }
    Ok(())
}

const SOURCE: &str = "
    kernel void scalars(global float *out, global const float *in) { *out = in[5]; }
    kernel void quads(global float *out, global const float4 *in) { *out = in[1].y; }
    kernel void triples(global float *out, global const float3 *in) { *out = in[1].y; }
    kernel void anything(global float *out, global const void *in) { *out = ((global const uchar *)in)[0]; }
    kernel void halves(global float *out, global const half *in) { *out = vload_half(1, in); }
    kernel void table(global float *out, constant float *in) { *out = in[1]; }
    kernel void shifted(global float *out, uchar at, global const float *in, uint from) { out[at] = in[from]; }
    kernel void shifted_quads(global const float4 *in, uint from) {}
    kernel void swap(global float *a, global float *b) { float first = *a; *a = *b; *b = first; }
    kernel void ids(global uint *out) {
        size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
        if (x == get_global_offset(0) && y == get_global_offset(1) && z == get_global_offset(2))
            for (int axis = 0; axis < 3; axis++) {
                out[axis] = get_global_size(axis); out[3 + axis] = get_local_size(axis); out[6 + axis] = get_global_id(axis);
            }
    }
    kernel __attribute__((reqd_work_group_size(4, 2, 1))) void fixed(global uint *out) {
        if (get_global_id(0) + get_global_id(1) == 0) *out = get_local_size(0) * 100 + get_global_size(0);
    }";

#[test]
fn pointers_take_scalars_for_vectors_and_the_reverse() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, program) = (ctx.queue()?, ctx.build(SOURCE)?);
    let mut out = queue.zeros::<f32>(1)?;
    macro_rules! pick {
        ($kernel:literal, $input:expr) => {{
            let (kernel, input) = (program.kernel($kernel)?, $input);
            // SAFETY: every input has the eight floats that these kernels read at most.
            unsafe { queue.launch(&kernel, 1, (&mut out, input)) }
                .and_then(|()| Ok(queue.download(&out)?[0]))
        }};
    }
    let lanes = [[0.0f32, 1.0, 2.0, 3.0], [4.0, 5.0, 6.0, 7.0]];
    let (floats, arrays, quads) = (
        queue.upload(lanes.as_flattened())?,
        queue.upload(&lanes)?,
        queue.upload(&lanes.map(Float4::new))?,
    );
    let triples = queue.upload(&[Float3::splat(0.0), Float3::new([4.0, 5.0, 6.0])])?;
    for got in [
        pick!("scalars", &quads),
        pick!("scalars", &arrays),
        pick!("quads", &floats),
        pick!("quads", &arrays),
        pick!("triples", &triples),
    ] {
        assert_eq!(got?, 5.0);
    }
    refused(pick!("triples", &floats), Argument, &["3-vector", "Float3"]);
    refused(pick!("scalars", &triples), Argument, &["3-vector"]);
    refused(pick!("triples", &queue.zeros::<[f32; 3]>(4)?), Argument, &["3-vector"]);
    refused(pick!("quads", &queue.zeros::<Float2>(4)?), Argument, &["Float2", "cast::<Float4>()"]);
    refused(pick!("quads", &queue.zeros::<Int4>(2)?), Argument, &["Int4", "converts nothing"]);
    assert_eq!(pick!("scalars", triples.as_view().cast::<f32>()?)?, 5.0);
    assert_eq!(pick!("anything", &queue.upload(&[0x0909u16])?)?, 9.0);
    assert_eq!(pick!("halves", &queue.upload(&[f16::ONE, f16::from_f32(2.5)])?)?, 2.5);
    refused(pick!("halves", &queue.zeros::<u16>(2)?), Argument, &["u16", "f16"]);
    assert_eq!(pick!("table", &floats)?, 1.0);

    let limit = ctx.device().max_constant_buffer_size()?;
    if limit < 1 << 28 {
        let too_large = queue.zeros::<f32>(limit as usize / 4 + 1)?;
        refused(pick!("table", &too_large), Argument, &[&limit.to_string(), "global const"]);
    }
    Ok(())
}

#[test]
fn views_are_arguments() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, program) = (ctx.queue()?, ctx.build(SOURCE)?);
    let (shifted, swap) = (program.kernel("shifted")?, program.kernel("swap")?);
    let step = ctx.device().mem_base_addr_align()? as usize / 32;
    let mut x = queue.upload(&(0..300).map(|n| n as f32).collect::<Vec<_>>())?;

    // SAFETY: each launch is one work item that touches the first element of each view.
    unsafe {
        let (mut left, right) = x.split_at_mut(7)?;
        queue.launch(
            &shifted,
            1,
            (left.slice_mut(3..)?.with_offset(), right.slice(2..)?.with_offset()),
        )?;
        assert_eq!(queue.download(&x.slice(2..5)?)?, [2.0, 9.0, 4.0]);
        let far = (x.slice(256..)?.aliased().with_offset(), x.with_offset());
        refused(queue.launch(&shifted, 1, far), Argument, &["argument 1", "256", "255"]);
        refused(
            queue.launch(&program.kernel("shifted_quads")?, 1, x.slice(4..)?.with_offset()),
            Argument,
            &["offset"],
        );

        queue.launch(&swap, 1, x.split_at_mut(step)?)?;
        let swapped = queue.download(&x)?;
        assert_eq!((swapped[0], swapped[step]), (step as f32, 0.0));
        let overlapping = (x.aliased(), x.slice(step..)?.aliased());
        refused(
            queue.launch(&swap, 1, overlapping),
            Argument,
            &["argument 1", "argument 0", "with_offset()"],
        );
    }
    Ok(())
}

#[test]
fn grids_reach_the_kernel() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, program) = (ctx.queue()?, ctx.build(SOURCE)?);
    let (ids, fixed) = (program.kernel("ids")?, program.kernel("fixed")?);
    let mut out = queue.zeros::<u32>(9)?;
    // SAFETY: in each launch one work item writes, at most nine elements.
    unsafe {
        queue.launch(
            &ids,
            Grid::new([5u32, 4, 3]).local([2u64, 2, 3]).offset([7usize, 8, 9]).round_up(),
            &mut out,
        )?;
        assert_eq!(queue.download(&out)?, [6, 4, 3, 2, 2, 3, 7, 8, 9]);
        queue.launch(&fixed, Grid::new([6, 2]).round_up(), &mut out)?;
        assert_eq!(queue.download(&out)?[0], 408);
        for grid in [Grid::new([8, 2]).local([2, 2]), Grid::new(8)] {
            refused(
                queue.launch(&fixed, grid, &mut out),
                ErrorKind::Grid,
                &["[4, 2, 1]", "reqd_work_group_size"],
            );
        }
    }
    Ok(())
}

#[test]
fn uneven_groups_run_where_the_program_and_device_allow_them() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let source =
        "kernel void sizes(global uint *out) { out[get_global_id(0)] = get_local_size(0); }";
    let is_offered = ctx.device().non_uniform_work_group_support().unwrap_or(false);
    let builder = ctx.program().source("sizes.cl", source);
    let sizes = if is_offered { builder.option("-cl-std=CL3.0") } else { builder }
        .build()?
        .kernel("sizes")?;
    let mut out = queue.zeros::<u32>(6)?;
    // SAFETY: each work item writes its own element.
    let launched = unsafe { queue.launch(&sizes, Grid::new(6).local(4), &mut out) };
    if is_offered {
        launched?;
        assert_eq!(queue.download(&out)?, [4, 4, 4, 4, 2, 2]);
    } else {
        refused(launched, ErrorKind::Grid, &["not a multiple"]);
    }
    Ok(())
}

#[test]
fn a_tuple_takes_32_arguments_and_a_list_more() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let summing = |count: usize| {
        let parameters: String = (0..count).map(|n| format!(", int a{n}")).collect();
        let terms: String = (0..count).map(|n| format!(" + {n} * a{n}")).collect();
        format!("kernel void sum{count}(global int *out{parameters}) {{ *out = 0{terms}; }}")
    };
    let program = ctx.build(&(summing(31) + &summing(40) + "kernel void none() {}"))?;
    let mut out = queue.zeros::<i32>(1)?;
    let squares = |count: i32| (0..count).map(|n| n * n).sum::<i32>();
    #[rustfmt::skip]
    let tuple = (&mut out, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30);
    // SAFETY: each launch is one work item that writes at most the one element.
    unsafe {
        queue.launch(&program.kernel("sum31")?, 1, tuple)?;
        assert_eq!(queue.download(&out)?, [squares(31)]);
        let mut list = ArgList::new();
        list.push(&mut out).extend(0..40usize);
        queue.launch(&program.kernel("sum40")?, 1, list)?;
        queue.launch(&program.kernel("none")?, 1, ())?;
    }
    assert_eq!(queue.download(&out)?, [squares(40)]);
    Ok(())
}

/// NVIDIA's refusal of a kernel without parameters, acted out on any driver.
#[test]
fn kernels_stay_checked_beside_one_without_parameters() {
    with_layer(|layer| {
        let test = || -> Result<()> {
            let folder = tempfile::tempdir()?;
            let ctx = Context::builder().cache_dir(folder.path().join("cache")).build()?;
            let queue = ctx.queue()?;
            let source = "kernel void none(void) {} kernel void set(global int *out) { *out = 4; }";
            layer.answer(
                "clGetProgramBuildInfo",
                cl_sys::CL_PROGRAM_BUILD_LOG,
                b"ptxas fatal: Parsing error near '}'\0",
            );
            let first = std::sync::atomic::AtomicBool::new(true);
            layer.on("clBuildProgram", move |call| {
                if first.swap(false, std::sync::atomic::Ordering::Relaxed) {
                    call.reply(cl_sys::CL_BUILD_PROGRAM_FAILURE)
                } else {
                    call.forward()
                }
            });
            // The second comes from the cache.
            for builds in [3, 4] {
                let program = ctx.build(source)?;
                let (none, set) = (program.kernel("none")?, program.kernel("set")?);
                assert_eq!(layer.calls("clBuildProgram"), builds);
                assert_eq!(
                    [none.signature().to_string(), set.signature().to_string()],
                    ["none()", "set(global int *out)"]
                );
                let mut out = queue.zeros::<i32>(1)?;
                // SAFETY: each launch is one work item that writes at most the one element.
                unsafe {
                    queue.launch(&none, 1, ())?;
                    queue.launch(&set, 1, &mut out)?;
                }
                assert_eq!(queue.download(&out)?, [4]);
            }
            Ok(())
        };
        test().unwrap();
    });
}

#[test]
fn a_launch_that_has_passed_lets_no_later_mistake_through() {
    let (ctx, other) = (Context::new().unwrap(), Context::new().unwrap());
    let (queue, foreign_queue) = (ctx.queue().unwrap(), other.queue().unwrap());
    let source = "kernel void add(global int *x, int a, char n) { x[get_global_id(0)] += a * n; }";
    let add = ctx.build(source).unwrap().kernel("add").unwrap();
    let (mut x, mut floats) = (queue.zeros::<i32>(256).unwrap(), queue.zeros::<f32>(1).unwrap());
    let mut read_only = queue.buffer().kernel_access(Access::ReadOnly).zeros::<i32>(1).unwrap();
    let mut foreign = foreign_queue.zeros::<i32>(1).unwrap();
    // SAFETY: the one work item touches the first element of what it is given.
    unsafe {
        for (a, n) in [(1, 100usize), (2, 127), (3, 1), (4, 126), (5, 64)] {
            queue.launch(&add, 1, (&mut x, a, n)).unwrap();
        }
        let (argument, n) = (ErrorKind::Argument, 64usize);
        refused(queue.launch(&add, 1, (&mut x, 1, 128usize)), argument, &["128"]);
        refused(queue.launch(&add, 1, (&mut x, 1.0f32, n)), argument, &["f32"]);
        refused(queue.launch(&add, 1, (&mut floats, 1, n)), argument, &["f32"]);
        refused(queue.launch(&add, 1, (&x, 1, n)), argument, &["shared"]);
        refused(queue.launch(&add, 1, (&mut read_only, 1, n)), argument, &["ReadOnly"]);
        refused(queue.launch(&add, 1, (&mut x, 1)), argument, &["takes 3"]);
        refused(queue.launch(&add, 1, (&mut x, 1, n, 1)), argument, &["takes 3"]);
        refused(queue.launch(&add, Grid::new(1).local(0), (&mut x, 1, n)), ErrorKind::Grid, &[]);
        refused(queue.launch(&add, 1, (&mut foreign, 1, n)), ErrorKind::ForeignContext, &[]);
        refused(
            foreign_queue.launch(&add, 1, (&mut foreign, 1, n)),
            ErrorKind::ForeignContext,
            &[],
        );
        queue.launch(&add, 1, (x.slice_mut(128..).unwrap(), 1, n)).unwrap();
    }
    let x = queue.download(&x).unwrap();
    assert_eq!([x[0], x[128]], [100 + 254 + 3 + 504 + 320, 64]);
}
