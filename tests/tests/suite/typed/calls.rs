//! Every kind of parameter, and the builds behind the functions.

use super::generated::{calls as gpu, computed, images, newer};
use cl_hl::{AddressingMode, Context, ErrorKind, Feature, FilterMode, Grain, Grid, Local, Null};
use cl_tests::{refused, skip, with_layer};

#[test]
fn buffers_views_and_aliases() {
    let ctx = Context::new().unwrap();
    let queue = ctx.queue().unwrap();
    let (x, mut y) = (queue.upload(&[1.0, 2.0]).unwrap(), queue.zeros(2).unwrap());
    // SAFETY: each work item touches its own elements, and `in` is never `out`.
    unsafe {
        gpu::axpy(&queue, 2, 10.0, &x, &mut y).unwrap();
        gpu::axpy(&queue, 1, 1.0, x.slice(..1).unwrap(), y.slice_mut(..1).unwrap()).unwrap();
        gpu::AxpyArgs { out: y.aliased(), r#in: &x, by: 100.0 }.launch(&queue, 2).unwrap();
    }
    assert_eq!(queue.download(&y).unwrap(), [111.0, 220.0]);
}

#[test]
fn shared_virtual_memory() {
    let ctx = Context::new().unwrap();
    if !ctx.supports(Feature::CoarseSvm).unwrap() {
        skip("no shared virtual memory");
    }
    let queue = ctx.queue().unwrap();
    let x = queue.upload_svm(Grain::Coarse, &[1.0, 2.0]).unwrap();
    let mut y = queue.zeros_svm(Grain::Coarse, 1).unwrap();
    // SAFETY: one work item touches the one element of each.
    unsafe { gpu::axpy(&queue, 1, 3.0, x.slice(1..).unwrap(), &mut y) }.unwrap();
    assert_eq!(queue.download_svm(&y).unwrap(), [6.0]);
}

#[test]
fn local_constant_null_and_untyped_pointers() {
    let ctx = Context::new().unwrap();
    let queue = ctx.queue().unwrap();
    let (mut data, ten) = (queue.upload(&[1, 2, 3, 4]).unwrap(), queue.upload(&[10]).unwrap());
    let (rows, mut sum) =
        (queue.upload(&[[0; 3], [0, 0, 5]]).unwrap(), queue.zeros::<u32>(1).unwrap());
    // SAFETY: a work item has an element of `data` and of the tile. `untyped` reads the second row.
    unsafe {
        gpu::reverse(&queue, Grid::new(4).local(2), &mut data, Local::new(2), &ten).unwrap();
        gpu::reverse(&queue, Grid::new(4).local(4), &mut data, Local::new(4), Null).unwrap();
        gpu::untyped(&queue, 1, &mut sum, &rows, [0, 0, 0, 2].into()).unwrap();
    }
    assert_eq!(queue.download(&data).unwrap(), [13, 14, 11, 12]);
    assert_eq!(queue.download(&sum).unwrap(), [7]);
}

#[test]
fn names_that_rust_or_the_generated_code_has_taken() {
    let ctx = Context::new().unwrap();
    let queue = ctx.queue().unwrap();
    let mut out = queue.zeros(1).unwrap();
    let arguments = gpu::MatchArgs {
        self_: &mut out,
        queue: 1,
        grid: 2,
        None_: 3,
        KERNELS_: 4,
        r#type: 5,
        __: 6,
    };
    // SAFETY: one work item writes the one element.
    unsafe { arguments.launch(&queue, 1) }.unwrap();
    assert_eq!(queue.download(&out).unwrap(), [654_321]);
}

#[test]
fn fifty_five_arguments() {
    let ctx = Context::new().unwrap();
    let queue = ctx.queue().unwrap();
    let mut out = queue.zeros(54).unwrap();
    // SAFETY: one work item writes the 54 elements.
    #[rustfmt::skip]
    let launched = unsafe {
        gpu::long_list(
            &queue, 1, &mut out, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19,
            20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41,
            42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53,
        )
    };
    launched.unwrap();
    assert_eq!(queue.download(&out).unwrap(), Vec::from_iter(0..54));
}

#[test]
fn images_and_samplers() {
    let ctx = Context::new().unwrap();
    if !ctx.supports(Feature::Images).unwrap() {
        skip("no images");
    }
    let queue = ctx.queue().unwrap();
    let from = queue.image().upload([2, 1], &[[1u8; 4], [2; 4]]).unwrap();
    let mut to = queue.image().zeros::<[u8; 4], 2>([2, 1]).unwrap();
    let sampler = ctx.sampler(AddressingMode::CLAMP_TO_EDGE, FilterMode::NEAREST).unwrap();
    let arguments = images::ShiftArgs { from: &from, sampler: &sampler, to: &mut to };
    // SAFETY: there is a work item for each pixel, and the sampler keeps reads inside.
    unsafe { arguments.launch(&queue, [2, 1]) }.unwrap();
    assert_eq!(queue.download_image(&to).unwrap(), [[2; 4]; 2]);

    let row = queue.image().zeros::<[f32; 4], 1>([5]).unwrap();
    let layers = queue.image().array().zeros::<[f32; 4], 3>([2, 6, 2]).unwrap();
    let volume = queue.image().zeros::<[f32; 4], 3>([2, 2, 7]).unwrap();
    let mut out = queue.zeros(3).unwrap();
    // SAFETY: one work item writes the three elements.
    unsafe { images::sizes(&queue, 1, &row, &layers, &volume, &mut out) }.unwrap();
    assert_eq!(queue.download(&out).unwrap(), [5, 6, 7]);
}

#[test]
fn pipes_and_atomics() {
    let ctx = Context::new().unwrap();
    if !ctx.supports(Feature::Pipes).unwrap() {
        skip("no pipes");
    }
    let queue = ctx.queue().unwrap();
    let (mut packets, mut ids) = (ctx.pipe::<newer::Packet>(2).unwrap(), ctx.pipe(2).unwrap());
    let mut sum = queue.upload(&[10]).unwrap();
    // SAFETY: one packet goes through each pipe, and one work item adds to the one element.
    unsafe {
        newer::send(&queue, 1, &mut packets, &mut ids).unwrap();
        newer::receive(&queue, 1, &mut packets, &mut ids, &mut sum).unwrap();
    }
    assert_eq!(queue.download(&sum).unwrap(), [17]);
}

#[test]
fn a_variant_has_its_own_defines_and_leaves_the_program_as_it_is() {
    let ctx = Context::new().unwrap();
    let queue = ctx.queue().unwrap();
    let tenfold = gpu::KERNELS.variant(&ctx, |it| it.define("FACTOR", 10.0f32)).unwrap();
    let hundredfold = gpu::KERNELS.variant(&ctx, |it| it.option("-DFACTOR=100")).unwrap();
    let (x, mut y) = (queue.upload(&[1.0]).unwrap(), queue.zeros(1).unwrap());
    // SAFETY: one work item touches the one element of each.
    unsafe {
        gpu::axpy(tenfold.on(&queue), 1, 2.0, &x, &mut y).unwrap();
        gpu::axpy(&queue, 1, 1.0, &x, &mut y).unwrap();
        gpu::axpy(hundredfold.on(&queue), 1, 3.0, &x, &mut y).unwrap();
    }
    assert_eq!(queue.download(&y).unwrap(), [321.0]);
}

#[test]
fn a_variant_that_changes_a_signature_is_refused() {
    let (ctx, other) = (Context::new().unwrap(), Context::new().unwrap());
    let (queue, foreign) = (ctx.queue().unwrap(), other.queue().unwrap());
    let changed = gpu::KERNELS.variant(&ctx, |it| {
        it.define("REAL", "int").define("SWAPPED", 1).define("WITHOUT_LONG_LIST", 1)
    });
    let changed = changed.unwrap();
    let (mut x, mut out) = (queue.zeros(1).unwrap(), queue.zeros(1).unwrap());
    let on = changed.on(&queue);
    // SAFETY: the grids are empty.
    let [typed, ordered, mixed, elsewhere] = unsafe {
        [
            gpu::axpy(on, 0, 1.0, Null, &mut x),
            gpu::ordered(on, 0, &mut out, 3, 2),
            computed::choice(on, 0, &mut out),
            gpu::r#match(changed.on(&foreign), 0, Null, 0, 0, 0, 0, 0, 0),
        ]
    };
    refused(typed, ErrorKind::Argument, &["axpy", "int by", "f32"]);
    refused(ordered, ErrorKind::Argument, &["int height, int width", "(out, width, height)"]);
    refused(mixed, ErrorKind::Argument, &["`computed`", "variant of `calls`"]);
    refused(elsewhere, ErrorKind::ForeignContext, &["match"]);
    refused(gpu::KERNELS.resolve(&on, 5), ErrorKind::UnknownKernel, &["long_list"]);
    refused(gpu::KERNELS.resolve(&on, 6), ErrorKind::UnknownKernel, &["number 6"]);
    let (wide, mut four) =
        (gpu::KERNELS.variant(&ctx, |it| it.define("WIDE", 1)).unwrap(), queue.zeros(4).unwrap());
    // SAFETY: the grid is empty.
    let widened = unsafe { gpu::axpy(wide.on(&queue), 0, 1.0, Null, &mut four) };
    refused(widened, ErrorKind::Argument, &["`global float4 *out`", "f32"]);
    let broken = gpu::KERNELS.variant(&ctx, |it| it.define("FACTOR", "nothing"));
    refused(broken, ErrorKind::Build, &["`calls`", "kernels/calls.cl:13:", "nothing"]);
}

#[test]
fn threads_share_one_build_for_each_context_and_the_cache_spares_that() {
    with_layer(|layer| {
        let cache = tempfile::tempdir().unwrap();
        let mut kernels_made = Vec::new();
        for _ in 0..2 {
            let ctx = Context::builder().cache_dir(cache.path()).build().unwrap();
            let queue = ctx.queue().unwrap();
            let subtract = |width| {
                let mut out = queue.zeros(1).unwrap();
                // SAFETY: one work item writes the one element.
                unsafe { gpu::ordered(&queue, 1, &mut out, width, 1) }.unwrap();
                assert_eq!(queue.download(&out).unwrap(), [width - 1]);
            };
            std::thread::scope(|scope| {
                for _ in 0..3 {
                    scope.spawn(|| gpu::KERNELS.program(&ctx).map(drop).unwrap());
                }
            });
            for width in [5, 6] {
                subtract(width);
                kernels_made.push(layer.calls("clCreateKernel"));
            }
        }
        assert_eq!([kernels_made[0], kernels_made[2]], [kernels_made[1], kernels_made[3]]);
        assert_eq!(layer.calls("clCreateProgramWithSource"), 1);
        assert_eq!(layer.calls("clCreateProgramWithBinary"), 1);
        layer.assert_no_leaks();
    });
}
