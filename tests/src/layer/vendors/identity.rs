//! What a posed platform and its device say about themselves.

use std::ptr::null_mut;

use cl_sys::*;

use crate::driver::real_api;
use crate::layer::{Call, Layer, Reply};

pub struct Identity {
    pub platform: &'static str,
    pub device: &'static str,
    pub vendor: &'static str,
    pub largest_group: usize,
    pub longest_axis: usize,
    pub local_bytes: u64,
    pub shares_host_memory: bool,
    pub runs_out_of_order: bool,
}

impl Layer {
    /// The device becomes a GPU. The platform's version goes on naming PoCL, whose own faults remain.
    pub(super) fn disguise(&self, it: Identity) {
        self.answer("clGetPlatformInfo", CL_PLATFORM_NAME, text(it.platform));
        let answers = [
            (CL_DEVICE_NAME, text(it.device)),
            (CL_DEVICE_VENDOR, text(it.vendor)),
            (CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU.to_ne_bytes().into()),
            (CL_DEVICE_MAX_WORK_GROUP_SIZE, it.largest_group.to_ne_bytes().into()),
            (CL_DEVICE_MAX_WORK_ITEM_SIZES, it.longest_axis.to_ne_bytes().repeat(3)),
            (CL_DEVICE_LOCAL_MEM_SIZE, it.local_bytes.to_ne_bytes().into()),
            (CL_DEVICE_HOST_UNIFIED_MEMORY, u32::from(it.shares_host_memory).to_ne_bytes().into()),
            (CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, 1u32.to_ne_bytes().into()),
        ];
        self.on("clGetDeviceInfo", move |call| {
            match answers.iter().find(|(key, _)| call.key() == Some(*key)) {
                Some((_, answer)) => call.answer(answer),
                None => call.forward(),
            }
        });
        self.on("clGetDeviceIDs", swap_cpu_and_gpu);
        self.on("clCreateContextFromType", swap_cpu_and_gpu);
        if !it.runs_out_of_order {
            let properties = CL_QUEUE_PROFILING_ENABLE.to_ne_bytes();
            self.answer("clGetDeviceInfo", CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, properties);
        }
    }

    /// Each kernel has the limit that `limit` gives for it, and a larger group is refused.
    pub(super) fn limit_groups(&self, limit: fn(cl_kernel) -> usize) {
        self.on("clGetKernelWorkGroupInfo", move |call| match call.key() {
            Some(CL_KERNEL_WORK_GROUP_SIZE) => {
                let kernel = call.get("kernel");
                call.rewrite(|_| limit(kernel).to_ne_bytes().into())
            }
            _ => call.forward(),
        });
        self.on("clEnqueueNDRangeKernel", move |call| {
            let local = call.list::<usize>("work_dim", "local_work_size");
            let items = local.into_iter().fold(1, usize::saturating_mul);
            match items > limit(call.get("kernel")) {
                true => call.reply(CL_INVALID_WORK_GROUP_SIZE),
                false => call.forward(),
            }
        });
    }
}

pub fn text(text: &str) -> Vec<u8> {
    [text.as_bytes(), &[0]].concat()
}

/// What the real driver says about a kernel, on its first device.
pub fn ask_kernel<T: Default>(kernel: cl_kernel, key: cl_uint) -> T {
    let (api, mut answer) = (real_api(), T::default());
    let (mut context, mut devices): (cl_context, [cl_device_id; 8]) = (null_mut(), [null_mut(); 8]);
    // SAFETY: the kernel is the caller's, each size is that of its answer, and a `T` is plain numbers.
    unsafe {
        let (size, to) = (size_of_val(&context), (&raw mut context).cast());
        api.clGetKernelInfo.unwrap()(kernel, CL_KERNEL_CONTEXT, size, to, null_mut());
        let (size, to) = (size_of_val(&devices), devices.as_mut_ptr().cast());
        api.clGetContextInfo.unwrap()(context, CL_CONTEXT_DEVICES, size, to, null_mut());
        let (size, to) = (size_of::<T>(), (&raw mut answer).cast());
        api.clGetKernelWorkGroupInfo.unwrap()(kernel, devices[0], key, size, to, null_mut());
    }
    answer
}

fn swap_cpu_and_gpu(call: &mut Call) -> Reply {
    let (kind, both) = (call.get::<u64>("device_type"), CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU);
    if (kind & both).count_ones() == 1 {
        // SAFETY: any type may be asked for.
        unsafe { call.set("device_type", kind ^ both) };
    }
    call.forward()
}
