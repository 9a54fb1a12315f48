//! `cargo xtask check-release`: what was written for a release, or by it, still works.

#[cfg(feature = "guard")]
mod guard;

use clap::ValueEnum;

pub use guard::check;

#[derive(clap::Args)]
pub struct Options {
    /// Check only this part; may be repeated [default: all]
    #[arg(long, value_name = "PART")]
    only: Vec<Part>,
    /// Check nothing, and list the public items that the latest release lacks
    #[arg(long, conflicts_with = "only")]
    added: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Part {
    /// No public item or Cargo feature is removed or changed
    Api,
    /// Public constants have the same values
    Constants,
    /// The release's examples, and the programs in its manual and rustdoc, build and run
    Programs,
    /// Programs that the release saves or caches still open
    Stored,
}

/// Only this task needs to read rustdoc's JSON, so xtask restarts with the crates for that when asked.
#[cfg(not(feature = "guard"))]
mod guard {
    use crate::shell;

    pub fn check(_: &super::Options) -> anyhow::Result<()> {
        let mut cargo = shell::cargo();
        // The folder of `regen-bindings`, with which most dependencies are shared.
        cargo.args(["run", "--quiet", "--package=xtask", "--target-dir=target/generator"]);
        shell::run(cargo.args(["--features=guard", "--"]).args(std::env::args_os().skip(1)))
    }
}
