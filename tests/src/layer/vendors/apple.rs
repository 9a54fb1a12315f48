//! Apple's OpenCL, after its users' reports. No one Mac has all of these faults.

use std::ops::Range;

use cl_sys::*;

use super::identity::Identity;
use crate::layer::Layer;
use crate::layer::platforms::{device_key_since, platform_key_since};

const VERSION: (u16, u16) = (1, 2);

pub fn impose(layer: &Layer, table: &mut Api) {
    layer.disguise(Identity {
        platform: "Apple",
        device: "Apple M1",
        vendor: "Intel",
        largest_group: 256,
        longest_axis: 256,
        local_bytes: 32 << 10,
        shares_host_memory: true,
        runs_out_of_order: false,
    });
    layer.limit_groups(|_| 256);
    layer.remove_doubles_and(&[], "");

    macro_rules! forget_later {
        ($(fn $name:ident $arguments:tt -> $returns:ty, since $since:tt;)*) => {
            $(table.$name = table.$name.filter(|_| $since <= VERSION);)*
        };
    }
    core_functions!(forget_later);
    layer.on("clGet*", |call| match (call.name(), call.key()) {
        ("clGetPlatformInfo", Some(CL_PLATFORM_VERSION))
        | ("clGetDeviceInfo", Some(CL_DEVICE_VERSION)) => call
            .rewrite(|it| String::from_utf8_lossy(&it).replace("OpenCL 3.0", "OpenCL 1.2").into()),
        ("clGetPlatformInfo", Some(key)) if platform_key_since(key) > VERSION => {
            call.reply(CL_INVALID_VALUE)
        }
        ("clGetDeviceInfo", Some(key)) if device_key_since(key) > VERSION => {
            call.reply(CL_INVALID_VALUE)
        }
        _ => call.forward(),
    });

    // GROMACS and KNLMeansCL: a fill without an event may not happen. Here it never does.
    layer.on("clEnqueueFill*", |call| match call.get::<usize>("event") {
        0 => call.reply_as_marker(),
        _ => call.forward(),
    });

    // OpenMM and TornadoVM: times count the ticks of a 24 MHz clock.
    layer.on("clGetEventProfilingInfo", |call| {
        call.rewrite(|it| {
            (u64::from_ne_bytes(it.try_into().unwrap()) * 3 / 125).to_ne_bytes().into()
        })
    });

    // ArrayFire: Intel's GPUs refuse to be written from a program's constants.
    let constants = read_only_parts_of_the_program();
    layer.on("clEnqueueWrite*", move |call| {
        let is_constant = constants.iter().any(|part| part.contains(&call.get("ptr")));
        if is_constant { call.reply(CL_INVALID_VALUE) } else { call.forward() }
    });

    // hashcat
    layer.on("clBuildProgram", |call| match call.options().contains("-I \"") {
        true => call.reply(CL_INVALID_BUILD_OPTIONS),
        false => call.forward(),
    });
}

fn read_only_parts_of_the_program() -> Vec<Range<usize>> {
    let program = std::env::current_exe().unwrap().display().to_string();
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let address = |digits| usize::from_str_radix(digits, 16).unwrap();
    let parts = maps.lines().filter(|line| line.ends_with(&program));
    let parts = parts.filter_map(|line| line.split_once(" r-")?.0.split_once('-'));
    parts.map(|(start, end)| address(start)..address(end)).collect()
}
