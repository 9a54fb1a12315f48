//! The workspace's own commands. `cargo xtask --help` lists them.

mod bindings;
mod shell;
mod tools;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Rewrite cl-sys's generated files from the Khronos headers
    RegenBindings(bindings::Options),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::RegenBindings(options) => bindings::run(&options),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
