//! `cargo xtask check-kernels`: the library's kernels, compiled for GPUs that we cannot run on.

mod amd;
mod intel;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::drivers::Driver;
use crate::shell;

/// These may use scratch memory: the type probe, and the long expressions that hold every operator and
/// every function. For those a compiler stops unrolling and inlining, and its own functions need some.
/// So does Skylake's stand-in for 64-bit atomics in local memory, however few there are.
const NOT_TUNED: [&str; 4] = ["probe", "arithmetic", "functions", "bins-f64"];

#[derive(clap::Args)]
pub struct Options {
    /// Compile only the programs whose names contain this
    filter: Option<String>,
}

/// One vendor's compiler.
trait Compiler: Sync {
    /// The profile that gives the programs their shape.
    fn vendor(&self) -> &'static str;

    fn gpus(&self, needs_doubles: bool) -> &'static [&'static str];

    /// The most bytes of scratch memory that one of the program's kernels uses.
    fn compile(&self, source: &Path, options: &str, gpu: &str) -> Result<u64>;
}

pub fn check(options: &Options) -> Result<()> {
    let compilers: [&dyn Compiler; 2] = [&amd::Clang::install()?, &intel::Ocloc::install()?];
    let mut jobs = Vec::new();
    for compiler in compilers {
        for source in sources_for(compiler.vendor())? {
            let name = source.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            if name.contains(options.filter.as_deref().unwrap_or_default()) {
                let gpus = compiler.gpus(name.contains("f64")).iter();
                jobs.extend(gpus.map(|&gpu| (compiler, source.clone(), name.clone(), gpu)));
            }
        }
    }
    let outcomes = shell::on_all_cores(jobs, |(compiler, source, name, gpu)| {
        let options = fs::read_to_string(source.with_extension("options"));
        let scratch = compiler.compile(&source, &options.unwrap_or_default(), gpu);
        is_finding(&name, gpu, scratch)
    });
    let (count, findings) = (outcomes.len(), outcomes.iter().filter(|&&it| it).count());
    ensure!(count > 0, "no program has that name");
    ensure!(findings == 0, "{findings} of {count} compilations failed or use scratch memory");
    println!("{count} compilations succeeded, and no tuned kernel uses scratch memory");
    Ok(())
}

fn is_finding(name: &str, gpu: &str, scratch: Result<u64>) -> bool {
    let is_tuned = !NOT_TUNED.iter().any(|start| name.starts_with(start));
    match &scratch {
        Ok(0) => {}
        Ok(bytes) if is_tuned => println!("{name} for {gpu}: {bytes} bytes of scratch memory"),
        Ok(bytes) => println!("{name} for {gpu}: {bytes} bytes of scratch memory, but not tuned"),
        Err(error) => println!("{name} for {gpu}: {error:#}"),
    }
    !scratch.is_ok_and(|bytes| bytes == 0 || !is_tuned)
}

/// Has the library make its programs behind the vendor's profile.
fn sources_for(vendor: &str) -> Result<Vec<PathBuf>> {
    let folder = shell::root().join("target/kernels").join(vendor);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder)?;
    let mut cargo = shell::cargo();
    cargo.args(["run", "--quiet", "--package=cl-tests", "--bin=kernel_sources"]).arg(&folder);
    cargo.envs(Driver::Pocl.prepare()?).env("CL_TESTS_POSE_AS", vendor).env("CL_HL_CACHE_DIR", "");
    shell::run(&mut cargo)?;
    let mut files = Vec::from_iter(fs::read_dir(folder)?.flatten().map(|entry| entry.path()));
    files.retain(|file| file.extension().is_some_and(|ending| ending == "cl"));
    files.sort();
    Ok(files)
}

/// What a compiler that succeeds writes to standard output.
fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    let [out, errors] =
        [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
    ensure!(output.status.success(), "{}\n{out}{errors}", output.status);
    Ok(out)
}

/// The largest of the numbers that follow `label` in `text`.
fn largest_after(label: &str, text: &str) -> Option<u64> {
    let rests = text.split(label).skip(1);
    rests.filter_map(|rest| rest.split_whitespace().next()?.parse().ok()).max()
}
