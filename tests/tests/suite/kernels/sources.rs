//! The generated OpenCL C.

use super::contract::{axpy, energy, transpose};
use cl_hl::kernel::source_of;

#[test]
fn it_reads_like_the_rust() {
    println!("{}", source_of!(axpy).unwrap());
    println!("{}", source_of!(transpose).unwrap());
    println!("{}", source_of!(energy::<f32>).unwrap());
}
