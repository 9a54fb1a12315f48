//! A phone's GPU: the least of the embedded profile, and the limits that Mali's and Adreno's users report.

use cl_sys::*;

use super::identity::{Identity, ask_kernel, text};
use crate::layer::Layer;

const LOCAL_BYTES: u64 = 16 << 10;

pub fn impose(layer: &Layer) {
    layer.disguise(Identity {
        platform: "ARM Platform",
        device: "Mali-G52",
        vendor: "ARM",
        largest_group: 384,
        longest_axis: 384,
        local_bytes: LOCAL_BYTES,
        shares_host_memory: true,
        runs_out_of_order: true,
    });
    layer.answer("clGetPlatformInfo", CL_PLATFORM_PROFILE, text("EMBEDDED_PROFILE"));
    layer.answer("clGetDeviceInfo", CL_DEVICE_PROFILE, text("EMBEDDED_PROFILE"));
    let macros = "#define __EMBEDDED_PROFILE__ 1\n#undef cles_khr_int64\n#undef __opencl_c_int64\n";
    layer.remove_doubles_and(&["long", "ulong"], macros);

    layer.limit_groups(|kernel| if local_bytes(kernel) > 0 { 64 } else { 128 });
    layer.on("clEnqueueNDRangeKernel", |call| match local_bytes(call.get("kernel")) {
        ..=LOCAL_BYTES => call.forward(),
        _ => call.reply(CL_OUT_OF_RESOURCES),
    });
}

fn local_bytes(kernel: cl_kernel) -> u64 {
    ask_kernel(kernel, CL_KERNEL_LOCAL_MEM_SIZE)
}
