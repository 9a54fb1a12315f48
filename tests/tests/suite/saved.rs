//! Saved programs and drivers' own binaries.

use cl_hl::{ClType, Context, ErrorKind, Feature, Grid, Local, Program, Status};
use cl_sys::*;
use cl_tests::*;

use crate::scaffold::{all_devices, skip_if_alone};

const SOURCE: &str = "
    typedef float real;
    typedef struct { int count; float mass; } Body;
    typedef struct { int first; float second; } Pair;
    kernel void weigh(global const Body *bodies, real by, global real *out) {
        size_t i = get_global_id(0);
        out[i] = bodies[i].count * bodies[i].mass * by;
    }
    kernel void unused(global Pair *pairs) { pairs->first = 1; }
    __attribute__((reqd_work_group_size(2, 1, 1)))
    kernel void swap(global int *x, local int *room) {
        size_t i = get_local_id(0);
        room[i] = x[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        x[get_global_id(0)] = room[1 - i];
    }";

const TRIPLE: &str = "kernel void triple(global int *x) { x[get_global_id(0)] *= 3; }";

#[derive(Clone, Copy, ClType)]
#[repr(C)]
struct Body {
    count: i32,
    mass: f32,
}

#[derive(Clone, Copy, ClType)]
#[repr(C)]
struct Swapped {
    mass: f32,
    count: i32,
}

fn weigh(program: &Program<'_>) -> Vec<f32> {
    let queue = program.context().queue().unwrap();
    let bodies = [Body { count: 2, mass: 1.5 }, Body { count: 4, mass: 0.25 }];
    let (bodies, mut out) = (queue.upload(&bodies).unwrap(), queue.zeros::<f32>(2).unwrap());
    // SAFETY: each work item touches its own elements.
    unsafe { queue.launch(&program.kernel("weigh").unwrap(), 2, (&bodies, 2.0f32, &mut out)) }
        .unwrap();
    queue.download(&out).unwrap()
}

/// One buffer goes through every device in turn, with no events and no waits between them.
fn assert_triples_on_every_device(program: &Program<'_>) {
    let (ctx, kernel) = (program.context(), program.kernel("triple").unwrap());
    let queue_on = |device| ctx.queue_builder().device(device).build().unwrap();
    let queues: Vec<_> = ctx.devices().iter().map(queue_on).collect();
    let (mut x, mut expected) = (queues[0].upload(&[1, 2]).unwrap(), [1, 2]);
    for queue in queues.iter().chain(&queues) {
        // SAFETY: each work item touches its own element.
        unsafe { queue.launch(&kernel, 2, (&mut x,)) }.unwrap();
        expected = expected.map(|value| value * 3);
    }
    assert_eq!(queues[0].download(&x).unwrap(), expected);
}

#[test]
fn a_loaded_program_runs_and_is_checked_like_the_original() {
    let (first, ctx) = (Context::new().unwrap(), Context::new().unwrap());
    let original = first.build(SOURCE).unwrap();
    assert_eq!(weigh(&original), [6.0, 2.0]);
    // SAFETY: the bytes come from `save`; a loaded program can be saved again.
    let program =
        unsafe { ctx.load(&ctx.load(&original.save().unwrap()).unwrap().save().unwrap()) };
    let program = program.unwrap();
    assert_eq!(weigh(&program), [6.0, 2.0]);
    let signatures = |program: &Program<'_>| {
        Vec::from_iter(program.kernels().unwrap().iter().map(|kernel| kernel.signature().clone()))
    };
    assert_eq!(signatures(&program), signatures(&original));

    let queue = ctx.queue().unwrap();
    let [swap, unused, weigh] = &program.kernels().unwrap()[..] else { panic!("{program:?}") };
    let (mut ints, mut out) =
        (queue.upload(&[1, 2, 3, 4]).unwrap(), queue.zeros::<f32>(2).unwrap());
    let (bodies, swapped) = (queue.zeros::<Body>(2).unwrap(), queue.zeros::<Swapped>(2).unwrap());
    let mut wide = queue.zeros::<[i32; 3]>(1).unwrap();
    // SAFETY: only the first launch runs, and it stays inside four elements in groups of two.
    unsafe {
        queue.launch(swap, 4, (&mut ints, Local::<i32>::new(2))).unwrap();
        let other_size =
            queue.launch(swap, Grid::new(4).local(4), (&mut ints, Local::<i32>::new(4)));
        refused(other_size, ErrorKind::Grid, &["swap"]);
        let uneven = queue.launch(weigh, Grid::new(3).local(2), (&bodies, 2.0f32, &mut out));
        refused(uneven, ErrorKind::Grid, &["not a multiple"]);
        let double = queue.launch(weigh, 2, (&bodies, 2.0f64, &mut out));
        refused(double, ErrorKind::Argument, &["`real` is float"]);
        let fields = queue.launch(weigh, 2, (&swapped, 2.0f32, &mut out));
        refused(fields, ErrorKind::Argument, &["field `mass`"]);
        refused(queue.launch(unused, 1, (&mut wide,)), ErrorKind::Argument, &["8 bytes"]);
    }
    assert_eq!(queue.download(&ints).unwrap(), [2, 1, 4, 3]);
}

#[test]
fn a_loaded_program_keeps_its_uneven_groups() {
    let ctx = Context::new().unwrap();
    if !ctx.supports(Feature::UnevenGroups).unwrap() {
        skip("the device has no uneven work groups");
    }
    let built = ctx.program().source("triple.cl", TRIPLE).option("-cl-std=CL3.0").build().unwrap();
    // SAFETY: the bytes come from `save`.
    let kernel = unsafe { ctx.load(&built.save().unwrap()) }.unwrap().kernel("triple").unwrap();
    let queue = ctx.queue().unwrap();
    let mut x = queue.upload(&[1, 2, 3]).unwrap();
    // SAFETY: each work item touches its own element.
    unsafe { queue.launch(&kernel, Grid::new(3).local(2), (&mut x,)) }.unwrap();
    assert_eq!(queue.download(&x).unwrap(), [3, 6, 9]);
}

#[test]
fn mistake_27_a_damaged_saved_program_never_reaches_the_driver() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let program = ctx.build(TRIPLE).unwrap();
        let whole = program.save().unwrap();
        let stopped = |bytes: &[u8], facts: &[&str]| {
            let before = heap::live_bytes();
            // SAFETY: damage is not forgery.
            let error = refused(unsafe { ctx.load(bytes) }, ErrorKind::Binary, facts);
            assert!(heap::live_bytes() < before + 4096, "{error}");
        };
        let mut seed = 0x9e37_79b9_7f4a_7c15_u64;
        let mut random = |below: usize| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (seed >> 33) as usize % below
        };
        for len in (0..64).chain((0..100).map(|_| random(whole.len()))).chain([whole.len() - 1]) {
            stopped(&whole[..len], &["cut short", &format!("{len} bytes")]);
        }
        for bit in (0..8 * 24).chain((0..200).map(|_| random(8 * whole.len()))) {
            let mut bytes = whole.clone();
            bytes[bit / 8] ^= 1 << (bit % 8);
            let why = match bit / 8 {
                ..8 => "not made by `Program::save`",
                8..12 => "this library reads 1",
                12..20 => "should have",
                _ => "checksum",
            };
            stopped(&bytes, &[why]);
        }
        stopped(&[&whole[..], &[0]].concat(), &["too long"]);
        stopped(&program.binaries().unwrap()[0].1, &["load_binaries"]);

        layer.answer("clGetDeviceInfo", CL_DRIVER_VERSION, *b"99.9\0");
        stopped(&whole, &[&ctx.device().to_string(), "driver 99.9", "build it from source"]);
        assert_eq!(layer.calls("clCreateProgramWithBinary"), 0);
    });
}

#[test]
fn binaries_for_two_devices_are_saved_and_loaded() {
    with_two_devices(|count| {
        let ctx = all_devices();
        assert_eq!(ctx.devices().len(), count);
        let program = ctx.build(TRIPLE).unwrap();
        assert_triples_on_every_device(&program);
        let (saved, mut binaries) = (program.save().unwrap(), program.binaries().unwrap());
        assert!(binaries.iter().map(|(device, _)| device).eq(ctx.devices()));
        let last = Context::builder().devices(&ctx.devices()[count - 1..]).build().unwrap();
        binaries.reverse();
        // SAFETY: the bytes are whole and from this driver; the others are refused before it.
        unsafe {
            assert_triples_on_every_device(&ctx.load(&saved).unwrap());
            assert_triples_on_every_device(&last.load(&saved).unwrap());
            assert_triples_on_every_device(&ctx.load_binaries(&binaries).unwrap());
            let too_few = ctx.load_binaries(&binaries[..count - 1]);
            refused(too_few, ErrorKind::Binary, &["device 0", "got 0"]);
            binaries[count - 1].1.clear();
            refused(ctx.load_binaries(&binaries), ErrorKind::Binary, &["device 0", "empty"]);
            binaries[count - 1].1.clone_from(&saved);
            refused(ctx.load_binaries(&binaries), ErrorKind::Binary, &["goes to `load`"]);
        }
        skip_if_alone(count);
    });
}

#[test]
fn a_refused_binary_names_its_device() {
    with_two_devices(|count| {
        Layer::watch(|layer| {
            let ctx = all_devices();
            let binaries = ctx.build(TRIPLE).unwrap().binaries().unwrap();
            layer.on("clCreateProgramWithBinary", move |call| {
                // SAFETY: the list has a status for each device.
                unsafe {
                    *call.get::<*mut i32>("binary_status").add(count - 1) = CL_INVALID_BINARY
                };
                call.reply(CL_INVALID_BINARY)
            });
            let last = format!("device {} ({}) refuses", count - 1, ctx.devices()[count - 1]);
            // SAFETY: the binaries are this driver's own.
            let error =
                refused(unsafe { ctx.load_binaries(&binaries) }, ErrorKind::Binary, &[&last]);
            assert_eq!(error.to_string().matches("refuses").count(), 1);
            assert_eq!(
                error.binary_statuses(),
                &[Status::SUCCESS, Status::INVALID_BINARY][2 - count..]
            );
        });
    });
}

#[test]
fn a_kernel_named_like_a_built_in_function_keeps_its_name() {
    let ctx = Context::new().unwrap();
    let built = match ctx.build(&TRIPLE.replace("triple", "step")) {
        Ok(built) => built,
        // Compilers that declare every built-in function beforehand may refuse the name.
        Err(error) => {
            assert!(!matches!(Driver::current(), Driver::Pocl3 | Driver::Pocl7), "{error}");
            return assert!(error.to_string().contains("'step'"), "{error}");
        }
    };
    // SAFETY: the bytes come from `save`.
    for program in [unsafe { ctx.load(&built.save().unwrap()) }.unwrap(), built] {
        assert_eq!(program.kernel_names().unwrap(), ["step"]);
        assert_eq!(program.kernel("step").unwrap().signature().to_string(), "step(global int *x)");
    }
}
