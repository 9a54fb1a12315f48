//! Intel's GPUs, after the source of `compute-runtime`.

use std::collections::HashMap;
use std::ptr::null_mut;

use cl_sys::*;

use super::identity::{Identity, text};
use crate::driver::real_api;
use crate::layer::{Call, Layer, Reply};

pub fn impose(layer: &Layer) {
    layer.disguise(Identity {
        platform: "Intel(R) OpenCL Graphics",
        device: "Intel(R) Iris(R) Xe Graphics",
        vendor: "Intel(R) Corporation",
        largest_group: 512,
        longest_axis: 512,
        local_bytes: 64 << 10,
        shares_host_memory: true,
        runs_out_of_order: true,
    });
    layer.limit_groups(|_| 512);
    // queue_helpers.h
    layer.finish_released_queues();
    wait_in_releases_of_memory(layer);
    make_up_signatures(layer);
}

#[derive(Default)]
struct Memory {
    release_waits: bool,
    /// The real events of the commands that have used it, with a reference of ours.
    uses: Vec<usize>,
}

/// `~MemObj` waits for the object's commands if it has host memory, a callback, or has been mapped.
fn wait_in_releases_of_memory(layer: &Layer) {
    let made = |call: &Call| Memory {
        release_waits: call.find::<u64>("flags").is_some_and(|it| it & CL_MEM_USE_HOST_PTR != 0),
        uses: Vec::new(),
    };
    let memory = layer.follow("cl_mem", made, |_, memory| {
        for event in memory.uses.into_iter().map(|event| event as cl_event) {
            // SAFETY: the reference is ours.
            unsafe {
                real_api().clWaitForEvents.unwrap()(1, &event);
                real_api().clReleaseEvent.unwrap()(event);
            }
        }
    });
    let kernels = layer.follow("cl_kernel", |_| HashMap::<u32, usize>::new(), |_, _| {});
    layer.on("*", move |call| {
        let mut used = Vec::from_iter(call.handles("cl_mem"));
        match call.name() {
            "clSetMemObjectDestructorCallback" | "clEnqueueMapBuffer" | "clEnqueueMapImage" => {
                memory.with(used[0], |it| it.release_waits = true);
            }
            "clSetKernelArg" => {
                let value = call.get::<*const usize>("arg_value");
                let is_word =
                    !value.is_null() && call.get::<usize>("arg_size") == size_of::<usize>();
                // SAFETY: the caller gives that many bytes.
                let word = if is_word { unsafe { value.read_unaligned() } } else { 0 };
                kernels.with(call.get("kernel"), |it| it.insert(call.get("arg_index"), word));
            }
            "clEnqueueNDRangeKernel" => {
                kernels.with(call.get("kernel"), |it| used.extend(it.values()));
            }
            _ => {}
        }
        used.retain(|&it| memory.with(it, |it| it.release_waits) == Some(true));
        if used.is_empty() || call.find::<usize>("event_wait_list").is_none() {
            return call.forward();
        }
        with_event(call, |event| {
            for &handle in &used {
                // SAFETY: the event is alive.
                unsafe { real_api().clRetainEvent.unwrap()(event) };
                memory.with(handle, |it| it.uses.push(event as usize));
            }
        })
    });
}

/// Lends `then` the command's event, whether or not the caller has asked for it.
fn with_event(call: &mut Call, then: impl FnOnce(cl_event)) -> Reply {
    let (theirs, mut event): (*mut cl_event, _) = (call.get("event"), null_mut());
    // SAFETY: there is room for one event in `event`, and in `theirs` unless that is null.
    unsafe {
        call.set("event", std::ptr::from_mut(&mut event));
        let reply = call.forward();
        call.set("event", theirs);
        if reply.status == CL_SUCCESS {
            then(event);
            match theirs.as_mut() {
                Some(theirs) => *theirs = event,
                None => _ = real_api().clReleaseEvent.unwrap()(event),
            }
        }
        reply
    }
}

/// metadata_generation.cpp invents the parameters of a binary that describes none. Here none does.
fn make_up_signatures(layer: &Layer) {
    let is_binary = |call: &Call| call.name() == "clCreateProgramWithBinary";
    let programs = layer.follow("cl_program", is_binary, |_, _| {});
    let of_binary = move |call: &Call| programs.with(call.find("program")?, |it| *it);
    let kernels = layer.follow("cl_kernel", of_binary, |_, _| {});
    layer.on("clGetKernelArgInfo", move |call| {
        let (kernel, index) = (call.get::<cl_kernel>("kernel"), call.get::<u32>("arg_indx"));
        let (query, mut name) = (real_api().clGetKernelArgInfo.unwrap(), [0u8; 256]);
        let to = name.as_mut_ptr().cast();
        // SAFETY: the kernel is the caller's, and the size is that of `name`.
        let status = unsafe { query(kernel, index, CL_KERNEL_ARG_TYPE_NAME, 256, to, null_mut()) };
        let is_made_up = kernels.with(kernel as usize, |it| *it) == Some(Some(true))
            && status == CL_SUCCESS
            && !name.starts_with(b"image")
            && !name.starts_with(b"sampler_t");
        let is_pointer = name.contains(&b'*');
        match call.key().filter(|_| is_made_up) {
            Some(CL_KERNEL_ARG_NAME) => call.answer(&text(&format!("arg{index}"))),
            Some(CL_KERNEL_ARG_TYPE_NAME) => {
                call.answer(&text(if is_pointer { "__opaque_ptr;8" } else { "__opaque;4" }))
            }
            Some(CL_KERNEL_ARG_ACCESS_QUALIFIER) if is_pointer => {
                call.answer(&CL_KERNEL_ARG_ACCESS_READ_WRITE.to_ne_bytes())
            }
            _ => call.forward(),
        }
    });
}
