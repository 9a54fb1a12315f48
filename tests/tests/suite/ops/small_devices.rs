//! Devices that take only small work-groups, which lets Oclgrind check the kernels for those too.

use super::{assert_same, random};
use cl_hl::{Context, ErrorKind, Result, ops};
use cl_sys::*;
use cl_tests::layer::Call;
use cl_tests::{Child, Layer, refused, with_layer};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

fn group_of(launch: &Call) -> usize {
    // SAFETY: a local size is null, or has at least one axis.
    unsafe { launch.get::<*const usize>("local_work_size").as_ref() }.copied().unwrap_or(1)
}

#[test]
fn a_kernels_own_limit_may_be_one() {
    if matches!(cl_tests::Driver::current(), cl_tests::Driver::Nvidia | cl_tests::Driver::Rusticl) {
        cl_tests::skip("this driver's word on a kernel's limit is not taken");
    }
    with_layer(|layer| {
        layer.answer("clGetKernelWorkGroupInfo", CL_KERNEL_WORK_GROUP_SIZE, 1usize.to_ne_bytes());
        // No launch steps down after this status.
        layer.on("clEnqueueNDRangeKernel", |call| match group_of(call) {
            1 => call.forward(),
            _ => call.reply(CL_INVALID_VALUE),
        });
        run_each_operation().unwrap();
    });
}

#[test]
fn a_refused_launch_is_tried_with_smaller_groups() {
    with_layer(|layer| {
        layer.on("clEnqueueNDRangeKernel", |call| match group_of(call) {
            ..=64 => call.forward(),
            _ => call.reply(CL_OUT_OF_RESOURCES),
        });
        run_each_operation().unwrap();
    });
}

#[test]
fn a_refused_build_is_tried_with_smaller_groups() {
    with_layer(|layer| {
        layer.on("clCreateProgramWithSource", |call| {
            let source = call.source().unwrap() + "\n#if GROUP > 32\n#error too large\n#endif\n";
            call.forward_with_source(&source)
        });
        run_each_operation().unwrap();
    });
}

#[test]
fn only_a_size_that_has_worked_is_remembered() {
    static LAST_GROUP: AtomicUsize = AtomicUsize::new(0);
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let mut x = queue.upload(&[0; 3000]).unwrap();
        let mut count_up = |largest| {
            layer.heal();
            layer.on("clEnqueueNDRangeKernel", move |call| {
                LAST_GROUP.store(group_of(call), Relaxed);
                let is_taken = group_of(call) <= largest;
                if is_taken { call.forward() } else { call.reply(CL_INVALID_WORK_GROUP_SIZE) }
            });
            let before = layer.calls("clEnqueueNDRangeKernel");
            ops::update(&queue, &mut x, |x| x + 1)?;
            Ok((LAST_GROUP.load(Relaxed), layer.calls("clEnqueueNDRangeKernel") - before))
        };
        let (usual, _) = count_up(usize::MAX).unwrap();
        refused(count_up(0), ErrorKind::Grid, &["ops::update", &format!("[{usual}]")]);
        assert_eq!(LAST_GROUP.load(Relaxed), 1);
        assert_eq!(count_up(usize::MAX).unwrap(), (usual, 1));
        assert_eq!(count_up(usual / 2).unwrap(), (usual / 2, 2));
        assert_eq!(count_up(usual / 2).unwrap(), (usual / 2, 1));
        assert_eq!(queue.download(&x).unwrap(), [4; 3000]);
    });
}

#[test]
fn small_groups_and_narrow_vectors_are_enough() {
    with_layer(|layer| {
        layer.answer("clGetDeviceInfo", CL_DEVICE_MAX_WORK_GROUP_SIZE, 24usize.to_ne_bytes());
        layer.answer("clGetDeviceInfo", CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, 4u32.to_ne_bytes());
        run_each_operation().unwrap();
    });
}

/// Sorts on what passes for a GPU of NVIDIA, and counts the programs that are meant for that vendor alone.
fn vendors_programs(layer: &'static Layer) -> usize {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    layer.on("clGetDeviceInfo", |call| match call.key() {
        Some(CL_DEVICE_TYPE) => call.answer(&CL_DEVICE_TYPE_GPU.to_ne_bytes()),
        Some(CL_DEVICE_LOCAL_MEM_SIZE) => call.answer(&(48u64 << 10).to_ne_bytes()),
        Some(CL_DEVICE_EXTENSIONS) => {
            call.rewrite(|names| [b"cl_nv_compiler_options ".into(), names].concat())
        }
        _ => call.forward(),
    });
    layer.on("clCreateProgramWithSource", |call| {
        if !call.source().unwrap().contains("#define NVIDIA_WARPS 1") {
            return call.forward();
        }
        COUNT.fetch_add(1, Relaxed);
        call.forward_with_source("#error there is no PTX here")
    });
    let queue = Context::shared().unwrap().queue().unwrap();
    let mut host = random(9000, |rng| rng.u32(..));
    let mut keys = queue.upload(&host).unwrap();
    ops::sort(&queue, &mut keys).unwrap();
    host.sort_unstable();
    assert_same(&queue.download(&keys).unwrap(), &host);
    COUNT.load(Relaxed)
}

#[test]
fn a_variable_keeps_to_the_portable_kernels() {
    cl_tests::skip_if_posing();
    if cl_tests::Driver::current() != cl_tests::Driver::Pocl3 {
        cl_tests::skip("only PoCL 3.1 is made to pass for a GPU");
    }
    let child =
        |value| Child::new().env("CL_HL_CACHE_DIR", "").env("CL_HL_PORTABLE_KERNELS", value);
    child("1").run(|| Layer::watch(|layer| assert_eq!(vendors_programs(layer), 0)));
    child("0").run(|| Layer::watch(|layer| assert_eq!(vendors_programs(layer), 1)));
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
