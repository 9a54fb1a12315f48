//! Holding commands back with user events that the code under test knows nothing of.

use std::collections::HashMap;
use std::ptr::null_mut;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use cl_sys::*;
use parking_lot::Mutex;

use super::{Call, Layer};
use crate::driver::{Driver, real_api};

/// For each queue with unflushed commands, the user event of our own that they wait on.
#[derive(Default)]
struct Gates(Mutex<HashMap<usize, usize>>);

impl Layer {
    /// From now on, commands start only once their own queue is flushed: by `clFlush`, `clFinish`,
    /// a blocking command, a wait on one of its events, or its release.
    pub fn hold_until_flush(&self) {
        if Driver::current() == Driver::Oclgrind {
            // It starts nothing before a flush anyway, and would spin on a gate of ours.
            return;
        }
        let gates = Gates::default();
        self.on("*", move |call| {
            let blocks = ["blocking_read", "blocking_write", "blocking_map", "blocking_copy"]
                .iter()
                .any(|name| call.find::<cl_bool>(name).is_some_and(|flag| flag != CL_FALSE));
            if blocks || matches!(call.name(), "clFlush" | "clFinish" | "clReleaseCommandQueue") {
                gates.open(call.get("command_queue"));
            } else if call.name() == "clWaitForEvents" {
                call.wait_list().into_iter().for_each(|event| gates.open(queue_of(event)));
            } else if call.find::<usize>("event_wait_list").is_some() {
                return gates.enqueue(call);
            }
            call.forward()
        });
    }
}

/// What looks like a long command on a queue. It ends by itself after ten seconds.
pub struct Stall(mpsc::Sender<()>, JoinHandle<bool>);

impl Stall {
    /// Holds back the commands that `queue` gets from now on.
    pub fn of(queue: &cl_core::Queue) -> Self {
        let (api, gate, (end, ended)) = (real_api(), new_gate(queue.as_raw()), mpsc::channel());
        // SAFETY: the queue and the gate are alive.
        unsafe { api.clEnqueueBarrierWithWaitList.unwrap()(queue.as_raw(), 1, &gate, null_mut()) };
        let gate = gate as usize;
        let timer = move || {
            let is_in_time = ended.recv_timeout(Duration::from_secs(10)).is_ok();
            open(gate as cl_event);
            is_in_time
        };
        Self(end, thread::spawn(timer))
    }

    /// Fails if something has sat it out.
    #[track_caller]
    pub fn end(self) {
        _ = self.0.send(());
        assert!(self.1.join().unwrap(), "a call has waited for the queue");
    }
}

impl Gates {
    fn enqueue(&self, call: &mut Call) -> super::Reply {
        let queue: cl_command_queue = call.get("command_queue");
        let mut gates = self.0.lock();
        let gate = *gates.entry(queue as usize).or_insert_with(|| new_gate(queue) as usize);
        let mut waits = call.wait_list();
        if waits.is_empty() && call.name().ends_with("WithWaitList") {
            // With no list these wait for all earlier commands, so the gate goes in front instead.
            let barrier = real_api().clEnqueueBarrierWithWaitList.unwrap();
            // SAFETY: the queue is the caller's, and the gate lives while the lock is held.
            unsafe { barrier(queue, 1, &(gate as cl_event), null_mut()) };
        } else {
            waits.push(gate as cl_event);
            // SAFETY: `waits` outlives the call, and the gate lives while the lock is held.
            unsafe {
                call.set("num_events_in_wait_list", waits.len() as cl_uint);
                call.set("event_wait_list", waits.as_ptr());
            }
        }
        call.forward()
    }

    fn open(&self, queue: cl_command_queue) {
        let gate = self.0.lock().remove(&(queue as usize));
        gate.into_iter().for_each(|gate| open(gate as cl_event));
    }
}

fn open(gate: cl_event) {
    // SAFETY: the gate is our own user event, and nothing else can reach it now.
    unsafe {
        real_api().clSetUserEventStatus.unwrap()(gate, CL_COMPLETE);
        real_api().clReleaseEvent.unwrap()(gate);
    }
}

fn new_gate(queue: cl_command_queue) -> cl_event {
    let (api, mut context): (_, cl_context) = (real_api(), null_mut());
    let (size, answer) = (size_of_val(&context), (&raw mut context).cast());
    // SAFETY: the queue is live, and there is room for its context.
    unsafe {
        api.clGetCommandQueueInfo.unwrap()(queue, CL_QUEUE_CONTEXT, size, answer, null_mut());
        api.clCreateUserEvent.unwrap()(context, null_mut())
    }
}

fn queue_of(event: cl_event) -> cl_command_queue {
    let mut queue: cl_command_queue = null_mut();
    let (size, answer) = (size_of_val(&queue), (&raw mut queue).cast());
    let query = real_api().clGetEventInfo.unwrap();
    // SAFETY: the event is live, and there is room for its queue.
    unsafe { query(event, CL_EVENT_COMMAND_QUEUE, size, answer, null_mut()) };
    queue
}
