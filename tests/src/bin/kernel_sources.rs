//! Writes what the library hands a posed vendor's compiler into a folder, for `cargo xtask check-kernels`.
//!
//! Each program is `NAME-N.cl`, with its options in `NAME-N.options`. Only type probes are run.

#[path = "../../peers/src/bin/kernels/rust.rs"]
mod rust;

use std::path::PathBuf;
use std::{env, fs};

use cl_hl::array::{self, Array};
use cl_hl::ops::{self, Element, Float, Key, MatrixElement, Number};
use cl_hl::{ClType, Context, Queue, Result, f16};
use cl_tests::Layer;
use parking_lot::Mutex;

const PROBED: &str = "typedef struct { int a; float b[3]; } Pair;
    kernel void take(global int *x, Pair pair) { *x = pair.a; }";

/// What is being done, and how many programs that has made.
static JOB: Mutex<(String, usize)> = Mutex::new((String::new(), 0));

fn job<T>(what: &str) {
    *JOB.lock() = (format!("{what}-{}", std::any::type_name::<T>().rsplit(':').next().unwrap()), 0);
}

fn record(layer: &Layer, folder: PathBuf) {
    layer.on("*", move |call| {
        let mut job = JOB.lock();
        job.1 += usize::from(call.name() == "clCreateProgramWithSource");
        let file = |ending| folder.join(format!("{}-{}.{ending}", job.0, job.1));
        match call.name() {
            "clCreateProgramWithSource" => fs::write(file("cl"), call.source().unwrap()).unwrap(),
            "clBuildProgram" => fs::write(file("options"), call.options()).unwrap(),
            "clEnqueueNDRangeKernel" if !job.0.starts_with("probe") => {
                return call.reply_as_marker();
            }
            _ => {}
        }
        drop(job);
        call.forward()
    });
}

fn passes<E: Element>(queue: &Queue) -> Result<()> {
    let (x, mut y) = (queue.zeros::<E>(1)?, queue.zeros::<E>(1)?);
    job::<E>("assign");
    ops::update(queue, &mut y, |y| y * &x + &x)?;
    job::<E>("reduce");
    ops::sum(queue, &x)?;
    ops::min(queue, &x)?;
    job::<E>("scan");
    ops::inclusive_scan(queue, &mut y, &x)
}

fn arithmetic<T: Number>(queue: &Queue) -> Result<()> {
    job::<T>("arithmetic");
    let buffer = queue.zeros::<T>(1)?;
    let random = ops::uniform::<T>(1, 1);
    let (x, y) = (|| ops::expr(&buffer), || random.clone());
    let holds = x().lt(y()) & x().le(y()) | !x().gt(y()) & x().ge(y()) | x().eq(y()) & x().ne(y());
    let chosen = holds.select(x() / y() - x() % y(), x().abs().clamp(y().min(x()), y().max(x())));
    ops::max(queue, chosen + ops::index(1).cast::<f32>().cast::<T>()).map(drop)
}

fn functions<T: Float>(queue: &Queue) -> Result<()> {
    job::<T>("functions");
    let x = ops::normal::<T>(1, 1);
    let mut y = x.clone().sqrt().cbrt().exp().exp2().exp_m1().ln().ln_1p().log2().log10();
    y = y.sin().cos().tan().asin().acos().atan().sinh().cosh().tanh().erf();
    y = y.floor().ceil().round().trunc().powf(x.clone()).atan2(x.clone()).hypot(x.clone());
    y = y.copysign(x.clone()).mul_add(x.clone(), x.clone());
    // So many steps are called instead of being inlined.
    y = (0..40).fold(y, |y, _| y + x.clone());
    ops::eval(queue, (y.clone().is_nan() | y.clone().is_finite()).select(x, y)).map(drop)
}

fn sorts<K: Key>(queue: &Queue) -> Result<()> {
    job::<K>("sort");
    let mut keys = queue.zeros::<K>(2)?;
    ops::sort(queue, &mut keys)?;
    ops::sort_by_key(queue, &mut keys, &mut queue.zeros::<u32>(2)?)?;
    ops::sort_by_key(queue, &mut keys, &mut queue.zeros::<[u8; 7]>(2)?)
}

/// Both tiles, with aligned rows and without.
fn products<T: MatrixElement>(queue: &Queue) -> Result<()> {
    job::<T>("matmul");
    for (side, k) in [(12, 4), (13, 4), (1024, 256), (1023, 256)] {
        let (x, mut y) = (queue.zeros::<T>(side * k)?, queue.zeros::<T>(side * side)?);
        ops::matmul(queue, &mut y, &x, &x, [side, k, side])?;
    }
    Ok(())
}

/// Each template that only arrays reach, and the products of transposed factors.
fn arrays<T: array::Real>(queue: &Queue) -> Result<()> {
    job::<T>("arrays");
    let (mut x, places) =
        (Array::<T>::zeros(queue, [2048, 1024])?, Array::<u32>::zeros(queue, [2048])?);
    let centred = &x - x.max_axis(1).insert_axis(1);
    (&centred * centred.sum_axis(1).insert_axis(1)).eval()?;
    x.t().eval()?;
    x.argmax_axis(0).eval()?;
    x.reshape([1 << 18, 8]).sum_axis(1).eval()?;
    x.reshape([1 << 18, 8]).cumsum(1).eval()?;
    x.sort(1).eval()?;
    x.t().matmul(&x).eval()?;
    x.matmul(x.t()).eval()?;
    let values = x.eval()?;
    x.scatter_add(0, &places, &values)?;
    job::<T>("bins");
    x.slice_mut(..1)?.scatter_add(0, &places, &values)
}

fn probe(queue: &Queue) -> Result<()> {
    #[derive(Clone, Copy, Default, ClType)]
    #[repr(C)]
    struct Pair {
        a: i32,
        b: [f32; 3],
    }

    job::<Pair>("probe");
    let (kernel, mut x) = (queue.context().build(PROBED)?.kernel("take")?, queue.zeros::<i32>(1)?);
    // SAFETY: one work item writes the one element.
    unsafe { queue.launch(&kernel, 1, (&mut x, Pair::default())) }
}

fn main() -> Result<()> {
    let layer = cl_tests::layer::pose_if_asked().expect("CL_TESTS_POSE_AS names a vendor");
    record(layer, env::args_os().nth(1).expect("a folder").into());
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    macro_rules! for_each {
        ($($work:ident: $($type:ty)*;)*) => { $($($work::<$type>(&queue)?;)*)* };
    }
    for_each! {
        passes: u8 i16 i32 u64 f16 f32 f64;
        arithmetic: i8 u16 i32 i64 f32 f64;
        functions: f32 f64;
        sorts: u32 f32 i64;
        products: i32 u64 f32 f64;
        arrays: i16 f32 f64;
    }
    rust::launch_each(&queue, |name| *JOB.lock() = (format!("rust-{name}"), 0))?;
    probe(&queue)
}
