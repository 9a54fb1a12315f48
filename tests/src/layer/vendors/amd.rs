//! AMD's GPUs, after the source of ROCm's `clr`.

use std::sync::Arc;

use cl_sys::*;

use super::identity::{Identity, ask_kernel};
use crate::layer::Layer;

pub fn impose(layer: &Layer) {
    layer.disguise(Identity {
        platform: "AMD Accelerated Parallel Processing",
        device: "gfx1030",
        vendor: "Advanced Micro Devices, Inc.",
        largest_group: 256,
        longest_axis: 1024,
        local_bytes: 64 << 10,
        shares_host_memory: false,
        runs_out_of_order: false,
    });

    // cl_device.cpp reports the preferred size as the device's limit. cl_execute.cpp checks the kernel's.
    layer.limit_groups(|kernel| {
        match ask_kernel::<[usize; 3]>(kernel, CL_KERNEL_COMPILE_WORK_GROUP_SIZE).iter().product() {
            0 => 256,
            required => usize::min(required, 1024),
        }
    });

    // cl_execute.cpp checks a global size only beside a local one, and a dispatch packet has 32 bits.
    layer.on("clEnqueueNDRangeKernel", |call| {
        let global = call.list::<usize>("work_dim", "global_work_size");
        let cut = Vec::from_iter(global.iter().map(|&size| size as u32 as usize));
        if cut != global && call.get::<usize>("local_work_size") != 0 {
            return call.reply(CL_INVALID_GLOBAL_WORK_SIZE);
        } else if cut != global {
            // SAFETY: it is as long as the caller's, and outlives the call.
            unsafe { call.set("global_work_size", cut.as_ptr()) };
        }
        call.forward()
    });

    // `HostQueue::terminate` waits, and a `Command` reaches its queue through a plain pointer.
    let queues = layer.finish_released_queues();
    let queue_of = move |call: &crate::layer::Call| {
        queues.with(call.find("command_queue")?, |token| Arc::downgrade(token))
    };
    let events = layer.follow("cl_event", queue_of, |_, _| {});
    layer.on("*", move |call| {
        let asked = call.find::<usize>("event").filter(|_| call.key() == Some(CL_EVENT_CONTEXT));
        for event in call.wait_list().into_iter().map(|it| it.addr()).chain(asked) {
            let dangles =
                events.with(event, |it| it.as_ref().is_some_and(|it| it.strong_count() == 0));
            assert!(dangles != Some(true), "{} follows an event to its freed queue", call.name());
        }
        call.forward()
    });
}
