//! Builds a kernel file and prints each kernel's signature, or the diagnostics.

use cl_hl::{Context, Result};
use clap::Parser;
use std::path::PathBuf;
use std::process::ExitCode;

/// Builds a kernel file and prints each kernel's signature, or the diagnostics.
#[derive(Parser)]
struct Options {
    /// The OpenCL C file
    file: PathBuf,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Look for includes in a folder
    #[arg(short = 'I', value_name = "FOLDER")]
    include_dirs: Vec<PathBuf>,
}

fn check(options: &Options) -> Result<()> {
    let ctx = Context::new()?;
    eprintln!("device: {}", ctx.device());
    let mut builder = ctx.program().file(&options.file);
    for define in &options.defines {
        let (name, value) = define.split_once('=').unwrap_or((define, "1"));
        builder = builder.define(name, value);
    }
    for folder in &options.include_dirs {
        builder = builder.include_dir(folder);
    }
    let program = builder.build()?;
    program.warnings().iter().for_each(|warning| eprintln!("{warning}"));
    let kernels = program.kernels()?;
    kernels.iter().for_each(|kernel| println!("{}", kernel.signature()));
    if kernels.is_empty() {
        eprintln!("{} builds, but has no kernels", options.file.display());
    }
    Ok(())
}

fn main() -> ExitCode {
    match check(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
