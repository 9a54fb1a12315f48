//! The drivers that the tests run on: how to get each, and how to select it.

use std::ffi::OsString;
use std::process::Command;
use std::ptr::null_mut;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use cl_sys::{CL_DEVICE_TYPE_ALL, CL_SUCCESS};

use crate::system::Package;
use crate::{shell, tools};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Driver {
    /// The system's PoCL (3.1 on Debian 12)
    Pocl,
    /// PoCL 7.1, from conda-forge
    Pocl7,
    /// Intel's CPU runtime, from conda-forge
    Intel,
    /// Mesa's rusticl on llvmpipe
    Rusticl,
    /// The Oclgrind simulator, which reports bad accesses and races in kernels
    Oclgrind,
}

/// The environment variables that select a driver.
pub type Environment = Vec<(&'static str, OsString)>;

impl Driver {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Installs the driver if need be, and returns what makes the ocl-icd loader use it alone.
    pub fn prepare(self) -> Result<Environment> {
        let from_conda = |name, package| -> Result<OsString> {
            let vendors = "etc/OpenCL/vendors";
            Ok(tools::conda(name, &[package], vendors)?.join(vendors).into())
        };
        let (vendors, package, settings): (OsString, _, &[_]) = match self {
            Self::Pocl => ("pocl.icd".into(), Package::Pocl, &[]),
            // These need the system's loader, which comes with PoCL.
            Self::Pocl7 => (from_conda("pocl7", "pocl=7.1")?, Package::Pocl, &[]),
            Self::Intel => (from_conda("intel", "intel-opencl-rt=2026")?, Package::Pocl, &[]),
            Self::Rusticl => {
                ("rusticl.icd".into(), Package::Rusticl, &[("RUSTICL_ENABLE", "llvmpipe")])
            }
            Self::Oclgrind => {
                (oclgrind_vendors()?, Package::Oclgrind, &[("OCLGRIND_DATA_RACES", "1")])
            }
        };
        let mut environment =
            vec![("OCL_ICD_VENDORS", vendors), ("CL_TESTS_DRIVER", self.name().into())];
        environment.extend(settings.iter().map(|&(name, value)| (name, value.into())));
        require_device(&environment, package).with_context(|| format!("driver {}", self.name()))?;
        Ok(environment)
    }
}

/// Oclgrind ships no `.icd` file, and under its wrapper a loader opened at run time passes it by.
fn oclgrind_vendors() -> Result<OsString> {
    let folder = shell::root().join("target/oclgrind-vendors");
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("oclgrind.icd"), "/usr/lib/oclgrind/liboclgrind-rt-icd.so\n")?;
    Ok(folder.into())
}

/// Makes sure that the machine has some OpenCL device, by installing PoCL if it has none.
pub fn require_any() -> Result<()> {
    let selectors = ["CL_SYS_LIBRARY", "OCL_ICD_VENDORS"];
    if let Some(variable) =
        selectors.into_iter().find(|name| env::var_os(name).is_some_and(|v| !v.is_empty()))
    {
        // It would hide whatever we installed.
        return find_device(&Vec::new())
            .with_context(|| format!("no usable OpenCL device with {variable} set"));
    }
    require_device(&Vec::new(), Package::Pocl)
}

fn require_device(environment: &Environment, package: Package) -> Result<()> {
    let Err(reason) = find_device(environment) else { return Ok(()) };
    eprintln!("no usable OpenCL device: {reason}");
    package.install()?;
    find_device(environment).context("still no usable OpenCL device")
}

/// A loader looks for drivers only once, so each look takes a process of its own.
fn find_device(environment: &Environment) -> Result<()> {
    let output =
        Command::new(env::current_exe()?).arg("probe").envs(environment.clone()).output()?;
    let message = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.code().is_some(), "a driver crashed ({})", output.status);
    ensure!(output.status.success(), "{}", message.trim().trim_start_matches("error: "));
    Ok(())
}

/// Succeeds if this process can reach a device.
pub fn probe() -> Result<()> {
    let api = cl_sys::api()?;
    let (Some(get_platforms), Some(get_devices)) = (api.clGetPlatformIDs, api.clGetDeviceIDs)
    else {
        bail!("the OpenCL library lacks clGetDeviceIDs");
    };
    let (mut platforms, mut count) = ([null_mut(); 32], 0);
    // SAFETY: the list has room for 32 handles.
    unsafe { get_platforms(32, platforms.as_mut_ptr(), &mut count) };
    let has_device = |&platform| {
        let mut devices = 0;
        // SAFETY: the platform is the driver's, and only the count is asked for.
        let status =
            unsafe { get_devices(platform, CL_DEVICE_TYPE_ALL, 0, null_mut(), &mut devices) };
        status == CL_SUCCESS && devices > 0
    };
    ensure!(count > 0, "no driver is installed");
    ensure!(platforms.iter().take(count as usize).any(has_device), "no driver has a device");
    Ok(())
}
