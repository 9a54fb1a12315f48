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
    // An example with a build script is a package.
    let is_package = shell::root().join("cl-hl/build/examples").join(&options.name).is_dir();
    if is_package {
        system::require_libclang()?;
    }
    let choice = if is_package {
        &["--package"][..]
    } else {
        &["--package=cl-hl", "--features=ndarray-0_17", "--example"]
    };
    cargo.args(choice).args([&options.name, "--"]);
    let status = cargo.args(&options.arguments).status()?;
    ensure!(status.success(), "example `{}` failed ({status})", options.name);
    Ok(())
}
