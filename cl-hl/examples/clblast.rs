//! Multiplies matrices with CLBlast, a C library, on cl-hl's queue and buffers.
//! It needs the library at run time (Debian and Ubuntu: `libclblast1`).

use cl_hl::Context;
use cl_hl::cl_core::sys::{cl_command_queue, cl_event, cl_mem};
use libloading::Library;
use std::error::Error;

/// `CLBlastSgemm` in clblast_c.h. Each matrix is a buffer, an offset and a row length.
#[rustfmt::skip]
type Sgemm = unsafe extern "C" fn(
    i32, i32, i32, usize, usize, usize,
    f32, cl_mem, usize, usize, cl_mem, usize, usize,
    f32, cl_mem, usize, usize,
    *mut cl_command_queue, *mut cl_event,
) -> i32;

const LIBRARY: &str = if cfg!(windows) { "clblast.dll" } else { "libclblast.so.1" };
const ROW_MAJOR: i32 = 101;
const AS_IT_IS: i32 = 111;

fn main() -> Result<(), Box<dyn Error>> {
    // The driver comes first: it may bring a newer C++ library than the one that CLBlast would load.
    let ctx = Context::new()?;
    // SAFETY: CLBlast may be loaded at any time.
    let library = unsafe { Library::new(LIBRARY) }
        .map_err(|error| format!("{error}; install CLBlast (Debian and Ubuntu: libclblast1)"))?;
    // CLBlast keeps OpenCL programs until the process ends, so it is never unloaded.
    // SAFETY: `Sgemm` is the type of this function.
    let sgemm: Sgemm = unsafe { *Box::leak(Box::new(library)).get(b"CLBlastSgemm")? };

    let (m, n, k) = (6, 5, 7);
    let left: Vec<f32> = (0..m * k).map(|i| (i % 11) as f32).collect();
    let right: Vec<f32> = (0..k * n).map(|i| (i % 13) as f32 - 6.0).collect();

    let (transfers, compute) = (ctx.queue()?, ctx.queue()?);
    let (a, b) = (transfers.upload(&left)?, transfers.upload(&right)?);
    let mut c = transfers.zeros::<f32>(m * n)?;
    // SAFETY: CLBlast enqueues on this queue, reads m x k and k x n elements, and writes m x n.
    #[rustfmt::skip]
    let status = unsafe {
        compute.run_foreign([&mut c], [&a, &b], |queue, [c], [a, b]| sgemm(
            ROW_MAJOR, AS_IT_IS, AS_IT_IS, m, n, k,
            1.0, a.as_raw(), 0, k, b.as_raw(), 0, n,
            0.0, c.as_raw(), 0, n,
            &mut queue.as_raw(), std::ptr::null_mut(),
        ))
    }?;
    if status != 0 {
        return Err(format!("CLBlastSgemm failed on {} with status {status}", ctx.device()).into());
    }

    // The other queue waits for CLBlast's kernels by itself.
    let product = transfers.download(&c)?;
    let expected = |at: usize| (0..k).map(|i| left[at / n * k + i] * right[i * n + at % n]).sum();
    assert_eq!(product, (0..m * n).map(expected).collect::<Vec<f32>>());
    println!("CLBlast's {m} x {n} product on {} is right", ctx.device());
    Ok(())
}
