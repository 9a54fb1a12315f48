//! Writes programs into a package under `target`, and builds its binaries.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::generator::{Kind, Program};
use crate::shell;

/// Drivers have a fixed cost for each kernel, but rusticl takes far more than twice as long for twice the code.
const PROGRAMS_IN_KERNEL: usize = 5;
/// This bounds rustc's memory, and lets several run at once.
const KERNELS_IN_BINARY: usize = 18;

/// Arithmetic wraps as in a release build, but nothing is optimised, which would take far longer.
const MANIFEST: &str = r#"[package]
name = "programs"
edition = "2024"

[workspace]

[dependencies]
cl-hl = { path = "../../cl-hl", default-features = false, features = ["kernel"] }
cl-random-kernels = { path = "../../tests/random" }

[profile.dev]
debug = false
debug-assertions = false
incremental = false
overflow-checks = false
strip = true
"#;

const ALLOWED: &str = "warnings, arithmetic_overflow, overflowing_literals, unconditional_panic";

pub fn build(programs: &[Program]) -> Result<Vec<PathBuf>> {
    let folder = shell::root().join("target/random-kernels");
    let _ = fs::remove_dir_all(folder.join("src"));
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("Cargo.toml"), MANIFEST)?;
    fs::copy(shell::root().join("Cargo.lock"), folder.join("Cargo.lock"))?;

    let mut by_kind = BTreeMap::<_, Vec<_>>::new();
    programs.iter().for_each(|program| by_kind.entry(program.kind).or_default().push(program));
    let kernels = Vec::from_iter(by_kind.values().flat_map(|it| it.chunks(PROGRAMS_IN_KERNEL)));
    let mut binaries = Vec::new();
    for (number, kernels) in kernels.chunks(KERNELS_IN_BINARY).enumerate() {
        let name = format!("random-kernels-{number:02}");
        write_binary(&folder.join("src/bin").join(&name), kernels)?;
        let binary = folder.join("target/debug").join(name);
        binaries.push(binary.with_extension(std::env::consts::EXE_EXTENSION));
    }
    let mut cargo = shell::cargo();
    cargo.args(["build", "--quiet", "--keep-going", "--target-dir=target"]).current_dir(folder);
    shell::run(&mut cargo)?;
    Ok(binaries)
}

fn write_binary(folder: &Path, kernels: &[&[&Program]]) -> Result<()> {
    fs::create_dir_all(folder)?;
    let mut main = format!("#![allow({ALLOWED})]\n\nuse cl_random_kernels::prelude::*;\n");
    main += "use cl_random_kernels::{INPUTS, Kernel, Program};\n\n";
    let mut rows = String::new();
    for (number, programs) in kernels.iter().enumerate() {
        for Program { seed, source, .. } in *programs {
            // With a file of its own, its panics have the same lines in any company.
            fs::write(folder.join(format!("program_{seed}.rs")), source)?;
            main += &format!("mod program_{seed};\n");
        }
        let name = format!("kernel_{number}");
        main += &kernel(&name, programs);
        rows += &row(&name, programs);
    }
    main += &format!(
        "fn main() -> cl_hl::Result<std::process::ExitCode> {{
    cl_random_kernels::main(&[{rows}
    ])
}}\n"
    );
    Ok(fs::write(folder.join("main.rs"), main)?)
}

fn kernel(name: &str, programs: &[&Program]) -> String {
    let (start, data, end) = match programs[0].kind.is_in_local_memory {
        true => (
            "let shared: &mut [Data; INPUTS] = item.local();\n    shared[i] = data[i];",
            "shared",
            "item.barrier();\n    data[INPUTS - 1 - i] = shared[INPUTS - 1 - i];",
        ),
        false => ("", "data", ""),
    };
    let arms = String::from_iter(programs.iter().enumerate().map(|(number, program)| {
        format!("\n            {number} => program_{}::run(own, out),", program.seed)
    }));
    format!(
        "
#[kernel(local_size = INPUTS)]
fn {name}(item: Item, number: u32, count: usize, data: &mut [Data], out: &mut [Out]) {{
    let i = item.global_id(0);
    {start}
    if i < count {{
        let (own, out) = (&mut {data}[i], &mut out[i]);
        match number {{{arms}
            _ => {{}}
        }}
    }}
    {end}
}}\n\n"
    )
}

fn row(name: &str, programs: &[&Program]) -> String {
    let Kind { needs_f64, needs_exact_f32, .. } = programs[0].kind;
    let programs = String::from_iter(programs.iter().map(|Program { seed, .. }| {
        format!("\n                Program {{ seed: {seed}, run: program_{seed}::run }},")
    }));
    format!(
        "
        Kernel {{
            programs: &[{programs}
            ],
            launch: |queue, number, count, data, out| {name}(queue, INPUTS, number, count, data, out),
            source: || cl_hl::kernel::source_of!({name}),
            needs_f64: {needs_f64},
            needs_exact_f32: {needs_exact_f32},
        }},"
    )
}
