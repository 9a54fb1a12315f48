//! `cargo xtask run`: one example, on whatever device there is.

use std::env;
use std::ffi::OsString;

use anyhow::{Result, ensure};

use crate::drivers::{self, Driver};
use crate::{shell, system};

#[derive(clap::Args)]
pub struct Options {
    /// Use this driver, installing it if need be
    #[arg(long, value_name = "NAME")]
    driver: Option<Driver>,
    /// The example
    #[arg(default_value = "mandelbrot")]
    name: String,
    /// The example's own arguments
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

pub fn run(options: &Options) -> Result<()> {
    let environment = match options.driver {
        Some(driver) => driver.prepare()?,
        None => drivers::require_any().map(|()| Vec::new())?,
    };
    system::prepare_example(&options.name)?;
    let mut cargo = shell::cargo();
    // Paths among the arguments are relative to where the user is.
    cargo.current_dir(env::current_dir()?).envs(environment);
    cargo.args(["run", "--release", "--manifest-path"]).arg(shell::root().join("Cargo.toml"));
    let status =
        cargo.args(["--example", &options.name, "--"]).args(&options.arguments).status()?;
    ensure!(status.success(), "example `{}` failed ({status})", options.name);
    Ok(())
}
