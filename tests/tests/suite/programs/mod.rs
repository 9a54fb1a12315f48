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

#[test]
fn a_kernel_prints_to_standard_output() {
    let body = || {
        let ctx = cl_hl::Context::new().unwrap();
        let source = r#"kernel void k(global int *o) { printf("it is %d\n", *o + 42); }"#;
        answer(&ctx.build(source).unwrap()).unwrap();
    };
    cl_tests::Child::new().inspect(body, |outcome| {
        assert!(outcome.output.contains("it is 42\n"), "{outcome:?}");
    });
}
