use super::{Verdict, holds, numbers, same};
use cl_hl::{ClType, ErrorKind, Float3, Grid, Kernel, Local, Queue};

/// One source for several checks, so that a driver with a cache compiles it once.
pub const STEP: &str = "
    kernel void advance(global uint *x, uint by) { x[get_global_id(0)] = x[get_global_id(0)] * 3 + by; }";

/// What [`STEP`] makes of these values.
pub fn stepped(values: &[u32], by: u32) -> Vec<u32> {
    values.iter().map(|value| value.wrapping_mul(3).wrapping_add(by)).collect()
}

/// `kernel` computes what [`STEP`] does.
fn steps(queue: &Queue, kernel: &Kernel) -> Verdict {
    let mut x = queue.upload(&numbers(256))?;
    // SAFETY: each work item touches its own element.
    unsafe { queue.launch(kernel, x.len(), (&mut x, 7u32)) }?;
    same("a kernel's result", &queue.download(&x)?, &stepped(&numbers(256), 7))?;
    // SAFETY: the same, since the bits of a float are those of some `uint`.
    let mistake = unsafe { queue.launch(kernel, x.len(), (&mut x, 7f32)) };
    holds(
        mistake.is_err_and(|error| error.kind() == ErrorKind::Argument),
        "a float passed for a uint",
    )
}

pub fn builds(queue: &Queue) -> Verdict {
    let ctx = queue.context();
    let source = "#include \"step.h\"
        kernel void advance(global uint *x, uint by) { x[get_global_id(0)] = STEP(x[get_global_id(0)]); }";
    let program = ctx.program().header("step.h", "#define STEP(x) (x * FACTOR + by)");
    steps(
        queue,
        &program.define("FACTOR", 3).source("step.cl", source).build()?.kernel("advance")?,
    )?;
    match ctx.build("kernel void broken(global int *x) { *x = nowhere; }") {
        Ok(_) => Err("a program with an error was built".into()),
        Err(error) => holds(
            error.to_string().contains("nowhere"),
            format_args!("a log lacks the error: {error}"),
        ),
    }
}

pub fn launches(queue: &Queue) -> Verdict {
    const SOURCE: &str = "
        kernel void mirror(global uint *out, global const uint *in, local uint *tile) {
            size_t i = get_local_id(0), row = get_global_id(1) - get_global_offset(1);
            size_t at = row * get_global_size(0) + get_global_id(0);
            tile[i] = in[at] + get_global_id(1);
            barrier(CLK_LOCAL_MEM_FENCE);
            out[at] = tile[get_local_size(0) - 1 - i];
        }";
    let (mirror, device) = (queue.context().build(SOURCE)?.kernel("mirror")?, queue.device());
    let widest = device.max_work_group_sizes()?.first().copied().unwrap_or(1);
    let group = mirror.max_work_group_size(device)?.min(widest).clamp(1, 128);
    let (width, mut expected) = (3 * group, numbers(3 * group * 5));
    let (x, mut y) = (queue.upload(&expected)?, queue.zeros::<u32>(expected.len())?);
    let grid = Grid::new([width, 5]).local([group, 1]).offset([0, 10]);
    // SAFETY: there is a work item for each element of both buffers, and of a group's tile.
    unsafe { queue.launch(&mirror, grid, (&mut y, &x, Local::<u32>::new(group))) }?;
    for (at, value) in expected.iter_mut().enumerate() {
        *value = value.wrapping_add((10 + at / width) as u32);
    }
    expected.chunks_mut(group).for_each(<[u32]>::reverse);
    same("a launch in groups", &queue.download(&y)?, &expected)
}

pub fn views(queue: &Queue) -> Verdict {
    let step = queue.context().build(STEP)?.kernel("advance")?;
    let start = (queue.device().mem_base_addr_align()? / u32::BITS).max(1) as usize;
    let (mut expected, part) = (numbers(start + 300), start..start + 256);
    let mut x = queue.upload(&expected)?;
    // SAFETY: each work item touches its own element of the view.
    unsafe { queue.launch(&step, part.len(), (&mut x.slice_mut(part.clone())?, 1u32)) }?;
    let inside = stepped(&expected[part.clone()], 1);
    expected[part].copy_from_slice(&inside);
    same("a buffer after a launch on its view", &queue.download(&x)?, &expected)
}

pub fn structs(queue: &Queue) -> Verdict {
    #[derive(Clone, Copy, Debug, PartialEq, ClType)]
    #[repr(C)]
    struct Body {
        kind: u8,
        at: Float3,
        mass: f32,
    }

    // With a typedef of its own, the compiler is asked where the fields lie.
    const SOURCE: &str = "
        typedef struct { uchar kind; float3 at; float mass; } Body;
        kernel void add(global Body *all, Body more) {
            global Body *it = all + get_global_id(0);
            it->kind += more.kind, it->at += more.at, it->mass += more.mass;
        }";
    let body = |kind: u8| {
        let n = f32::from(kind);
        Body { kind, at: [n, 2.0 * n, 3.0 * n].into(), mass: n / 2.0 }
    };
    let add = queue.context().build(SOURCE)?.kernel("add")?;
    let mut all = queue.upload(&Vec::from_iter((0..64).map(body)))?;
    // SAFETY: each work item touches its own body.
    unsafe { queue.launch(&add, all.len(), (&mut all, body(5))) }?;
    same("a buffer of structs", &queue.download(&all)?, &Vec::from_iter((5..69).map(body)))
}

pub fn saved_programs(queue: &Queue) -> Verdict {
    let bytes = queue.context().build(STEP)?.save()?;
    // SAFETY: the bytes come from `save`.
    steps(queue, &unsafe { queue.context().load(&bytes) }?.kernel("advance")?)
}

pub fn suggested_local_sizes(queue: &Queue) -> Verdict {
    let source = "kernel void sizes(global uint *x) { x[get_global_id(0)] = get_local_size(0); }";
    let (sizes, mut x) =
        (queue.context().build(source)?.kernel("sizes")?, queue.zeros::<u32>(960)?);
    // SAFETY: the argument fits.
    let [suggested, ..] = unsafe { queue.suggested_local_size(&sizes, 960, &mut x) }?;
    // SAFETY: each work item writes its own element.
    unsafe { queue.launch(&sizes, 960, &mut x) }?;
    same("the local size of a launch", &queue.download(&x)?[..1], &[suggested as u32])
}
