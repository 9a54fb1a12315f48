//! Which driver the tests are running on.

use std::ptr::null_mut;
use std::sync::OnceLock;

use cl_sys::*;

use crate::Child;

/// The drivers that the tests know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    /// PoCL up to 3.x.
    Pocl3,
    /// Any later PoCL; 7.1 is the one tested.
    Pocl7,
    /// Intel's CPU runtime.
    Intel,
    /// Mesa's rusticl.
    Rusticl,
    /// The Oclgrind simulator.
    Oclgrind,
    /// NVIDIA's GPU driver.
    Nvidia,
    /// Any other.
    Other,
}

impl Driver {
    /// The driver of the first GPU, or else of the first device. Fails the test if there is none.
    ///
    /// It asks the driver directly, so the fault layer neither sees nor changes the answer.
    pub fn current() -> Self {
        static CURRENT: OnceLock<Driver> = OnceLock::new();
        *CURRENT.get_or_init(|| {
            let platform = real_device().0;
            let text = |key| platform_text(platform, key);
            let (name, version) = (text(CL_PLATFORM_NAME), text(CL_PLATFORM_VERSION));
            let pocl = version.to_lowercase().split_once("pocl ").map(|(_, v)| v.to_owned());
            match pocl.and_then(|v| v.split('.').next()?.parse::<u32>().ok()) {
                Some(..=3) => Self::Pocl3,
                Some(_) => Self::Pocl7,
                None if name == "Intel(R) OpenCL" => Self::Intel,
                None if name == "rusticl" => Self::Rusticl,
                None if name == "Oclgrind" => Self::Oclgrind,
                None if name.contains("NVIDIA") => Self::Nvidia,
                None => Self::Other,
            }
        })
    }
}

/// Runs `body` in a child process whose platform has two real devices, if the driver can do that
/// (PoCL). `body` is told how many to expect: 2, or 1 on the other drivers.
#[track_caller]
pub fn with_two_devices(body: impl FnOnce(usize)) {
    match Driver::current() {
        Driver::Pocl3 => Child::new().env("POCL_DEVICES", "pthread pthread").run(|| body(2)),
        Driver::Pocl7 => Child::new().env("POCL_DEVICES", "cpu cpu").run(|| body(2)),
        _ => Child::new().run(|| body(1)),
    }
}

/// The library's own entry points, whatever table the process has installed.
pub(crate) fn real_api() -> &'static Api {
    static REAL: OnceLock<Api> = OnceLock::new();
    // SAFETY: the tests trust the OpenCL library, as applications do.
    REAL.get_or_init(|| unsafe { Api::load() }.unwrap_or_else(|error| panic!("{error}")))
}

/// The first GPU, or else the first device, with its platform.
pub(crate) fn real_device() -> (cl_platform_id, cl_device_id) {
    // PoCL 7 shows no device to a thread that asks while another's first call sets it up. cl-core
    // makes such calls take turns. A child has one test, and may still want to install the layer.
    if !crate::child::is_child() {
        cl_hl::Device::all().unwrap();
    }
    let api = real_api();
    let (mut platforms, mut count) = ([null_mut(); 32], 0);
    // SAFETY: the list has room for 32 handles.
    unsafe { api.clGetPlatformIDs.unwrap()(32, platforms.as_mut_ptr(), &mut count) };
    let first_of = |kind| {
        platforms.iter().take(count as usize).find_map(|&platform| {
            let mut device = null_mut();
            // SAFETY: the platform is the driver's, and there is room for one device.
            let status =
                unsafe { api.clGetDeviceIDs.unwrap()(platform, kind, 1, &mut device, null_mut()) };
            (status == CL_SUCCESS && !device.is_null()).then_some((platform, device))
        })
    };
    first_of(CL_DEVICE_TYPE_GPU)
        .or_else(|| first_of(CL_DEVICE_TYPE_ALL))
        .expect("no OpenCL device; `cargo xtask test` installs one")
}

fn platform_text(platform: cl_platform_id, key: cl_platform_info) -> String {
    let mut text = [0u8; 1024];
    let query = real_api().clGetPlatformInfo.unwrap();
    // SAFETY: the platform is the driver's, and the size is that of `text`.
    unsafe { query(platform, key, text.len(), text.as_mut_ptr().cast(), null_mut()) };
    String::from_utf8_lossy(&text).trim_end_matches('\0').to_owned()
}
