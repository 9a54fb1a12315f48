//! The workspace's own commands. `cargo xtask --help` lists them.

mod bench;
mod bindings;
mod cluster;
mod cross;
mod drivers;
mod kernels;
mod ledger;
mod packages;
mod random;
mod release;
mod run;
mod shell;
mod system;
mod test;
mod tools;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run an example, installing PoCL first if there is no OpenCL device
    Run(run::Options),
    /// Run the tests and the examples, installing what they need
    Test(test::Options),
    /// Check that random Rust programs do the same on a device as on the host
    RandomKernels(random::Options),
    /// Time cl-hl beside raw calls and other bindings
    Bench(bench::Options),
    /// Rewrite cl-sys's generated files from the Khronos headers
    RegenBindings(bindings::Options),
    /// Rewrite docs/ledger.md, and fail if an entry point has no wrapper
    Ledger(ledger::Options),
    /// Type-check the library crates for Windows
    CheckWindows,
    /// Type-check the library crates for macOS and Android
    CheckSystems,
    /// Compile the library's kernels for AMD's and Intel's GPUs, and fail on scratch memory
    CheckKernels(kernels::Options),
    /// Run the first program from the packaged crates and from git, and check it with the oldest Rust
    CheckPackages,
    /// Fail if the API, the programs or the files of a release no longer work
    CheckRelease(release::Options),
    /// Run the multi_device example on two PoCL-Remote servers on loopback
    CheckCluster(cluster::Options),
    /// Succeed if there is an OpenCL device
    #[command(hide = true)]
    Probe,
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Run(options) => run::run(&options),
        Task::Test(options) => test::run(&options),
        Task::RandomKernels(options) => random::run(&options),
        Task::Bench(options) => bench::run(&options),
        Task::RegenBindings(options) => bindings::run(&options),
        Task::Ledger(options) => ledger::run(&options),
        Task::CheckWindows => cross::check::run(cross::check::WINDOWS),
        Task::CheckSystems => cross::check::run(cross::check::NEVER_RUN),
        Task::CheckKernels(options) => kernels::check(&options),
        Task::CheckPackages => packages::check(),
        Task::CheckRelease(options) => release::check(&options),
        Task::CheckCluster(options) => cluster::check(&options),
        Task::Probe => drivers::probe(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
