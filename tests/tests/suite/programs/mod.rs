//! Source as people write it: includes, macros, encodings, and types of its own.

mod advice;
mod defines;
mod includes;
mod probes;
pub mod random_includes;

use cl_hl::{ClType, Program, Result};

/// What the program's kernel `k`, which takes a pointer, stores in `len` elements.
fn stored<T: ClType>(program: &Program, len: usize) -> Result<Vec<T>> {
    let queue = program.context().queue()?;
    let mut out = queue.zeros::<T>(len)?;
    // SAFETY: every `k` here is one work item that writes as many elements as its test asks for.
    unsafe { queue.launch(&program.kernel("k")?, 1, &mut out) }?;
    queue.download(&out)
}

fn answer(program: &Program) -> Result<i32> {
    Ok(stored(program, 1)?[0])
}
