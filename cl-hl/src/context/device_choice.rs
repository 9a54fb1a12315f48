//! Which device a context gets when the user names none.

use crate::device::{Device, Platform};
use crate::driver;
use crate::error::{Error, ErrorKind, Result};
use cl_core::DeviceType;

const VARIABLE: &str = "CL_HL_DEVICE";

/// Microsoft's layer over Direct3D 12, which lists each GPU beside the GPU's own driver.
const OVER_DIRECT3D: &str = "OpenCLOn12";

const WHAT_TO_INSTALL: &str = if cfg!(all(windows, target_arch = "aarch64")) {
    "install your GPU vendor's driver, or Microsoft's OpenCL Compatibility Pack"
} else if cfg!(windows) {
    "install your GPU vendor's driver, or Intel's CPU Runtime for OpenCL"
} else if cfg!(target_os = "macos") {
    // Apple's framework is found first, and loads no other driver.
    "if Apple's OpenCL has no device, as in a virtual machine, install PoCL to run on the CPU \
     (`brew install pocl`) and set CL_SYS_LIBRARY to the libOpenCL.dylib that comes with it"
} else if cfg!(target_os = "android") {
    "a driver cannot be installed on Android: it comes with the device, and an app must name it \
     with <uses-native-library> in its manifest"
} else if cfg!(all(target_os = "linux", target_arch = "x86")) {
    "a 32-bit program needs a 32-bit driver: install your GPU vendor's, or PoCL to run on the CPU \
     (Debian: `sudo dpkg --add-architecture i386`, `sudo apt-get update`, \
     `sudo apt-get install pocl-opencl-icd:i386`)"
} else {
    "install your GPU vendor's OpenCL driver, or PoCL to run on the CPU \
     (Debian and Ubuntu: `sudo apt-get install pocl-opencl-icd`; Fedora: `sudo dnf install pocl`)"
};

/// The device that `CL_HL_DEVICE` names, or else the best one.
pub(super) fn default_device() -> Result<Device> {
    let wish = std::env::var_os(VARIABLE).unwrap_or_default();
    let wish = wish.to_string_lossy();
    let all = some_devices()?;
    let wanted = wish.trim().to_lowercase();
    let chosen = match wanted.as_str() {
        "" => return best(&all, |_| true).ok_or_else(|| no_match("is available", &all)),
        "gpu" => best(&all, |device| is(device, DeviceType::GPU)),
        "cpu" => best(&all, |device| is(device, DeviceType::CPU)),
        // Longer numbers are model numbers, as in "4090".
        _ if wanted.len() < 3 && wanted.bytes().all(|byte| byte.is_ascii_digit()) => {
            wanted.parse().ok().and_then(|index: usize| all.get(index).cloned())
        }
        _ => best(&all, |device| describe(device).to_lowercase().contains(&wanted)),
    };
    let how = format!("matches {VARIABLE}={wish} (give `gpu`, `cpu`, an index or part of a name)");
    chosen.ok_or_else(|| no_match(&how, &all))
}

pub(super) fn best_of_kind(kind: DeviceType) -> Result<Device> {
    let all = some_devices()?;
    best(&all, |device| is(device, kind)).ok_or_else(|| no_match(&format!("is a {kind:?}"), &all))
}

fn some_devices() -> Result<Vec<Device>> {
    let all = Device::all()?;
    if !all.is_empty() {
        return Ok(all);
    }
    let state = |platform: cl_core::Platform| {
        let platform = Platform::from_core(platform);
        platform.devices().map_or_else(
            |error| format!("{platform} fails with {error}"),
            |_| format!("{platform} has none"),
        )
    };
    let platforms = cl_core::Platform::all();
    let why = match &platforms {
        Err(error) => error.cause().to_string(),
        Ok(platforms) if platforms.is_empty() => "the OpenCL library knows of no driver".to_owned(),
        Ok(platforms) => platforms.iter().copied().map(state).collect::<Vec<_>>().join(", "),
    };
    let names = platforms.into_iter().flatten().map(|it| Platform::from_core(it).to_string());
    let mut cures: Vec<_> =
        names.filter_map(|name| driver::cure_for_empty_platform(&name)).collect();
    if !cures.iter().any(|cure| cure.starts_with("PoCL")) {
        cures.push(WHAT_TO_INSTALL);
    }
    Err(error!(NoDevice, "no OpenCL device: {why}\n{}", cures.join("\n")))
}

/// The first of the best rank.
fn best(devices: &[Device], wanted: impl Fn(&Device) -> bool) -> Option<Device> {
    let usable =
        devices.iter().filter(|device| device.available().unwrap_or(false) && wanted(device));
    usable.min_by_key(|device| rank(device)).cloned()
}

/// By kind, then a vendor's own driver before a layer, and then a GPU with its own memory first.
fn rank(device: &Device) -> (u8, bool, bool) {
    let kind = match device.device_type().unwrap_or_default() {
        kind if driver::is_simulator(kind) => 3,
        kind if kind.contains(DeviceType::GPU) => 0,
        kind if kind.contains(DeviceType::ACCELERATOR) => 1,
        kind if kind.contains(DeviceType::CPU) => 2,
        _ => 4,
    };
    let is_layered = device.platform().is_ok_and(|it| it.to_string() == OVER_DIRECT3D);
    (kind, is_layered, kind == 0 && device.host_unified_memory().unwrap_or(false))
}

fn is(device: &Device, kind: DeviceType) -> bool {
    device.device_type().is_ok_and(|actual| actual.intersects(kind))
}

fn describe(device: &Device) -> String {
    device
        .platform()
        .map_or_else(|_| device.to_string(), |platform| format!("{device} ({platform})"))
}

fn no_match(condition: &str, all: &[Device]) -> Error {
    let list: String = all
        .iter()
        .enumerate()
        .map(|(index, device)| format!("\n  {index}: {}", describe(device)))
        .collect();
    Error::new(ErrorKind::NoDevice, format_args!("no OpenCL device {condition}; there are:{list}"))
}
