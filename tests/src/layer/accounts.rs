//! What the layer counts and checks on every call, as the code under test sees it.

use std::collections::{BTreeMap, HashMap};
use std::thread;
use std::time::{Duration, Instant};

use cl_sys::*;

use super::{Call, Layer, Reply, assert_known, matches};

/// The types of handle that are counted.
pub(super) const COUNTED: [&str; 7] = [
    "cl_context",
    "cl_command_queue",
    "cl_mem",
    "cl_program",
    "cl_kernel",
    "cl_event",
    "cl_sampler",
];

/// A misuse of the driver. Each names the entry point that was called.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Violation {
    /// A handle was released more often than it was created and retained. The driver is spared.
    DoubleRelease(&'static str),
    /// A handle was used after its last release. The driver is spared.
    UseAfterRelease(&'static str),
    /// Something other than an event was released while a command of its context waited on an unset
    /// user event.
    ReleaseBehindUserEvent(&'static str),
    /// A call reached a [`FakePlatform`](super::FakePlatform) that is too old to have it.
    TooNew(&'static str),
}

struct Object {
    kind: &'static str,
    context: usize,
    references: usize,
    /// The driver may have handed it out again, in an answer or to a callback.
    lent: bool,
}

#[derive(Default)]
pub(super) struct Accounts {
    calls: BTreeMap<&'static str, usize>,
    events_made: usize,
    objects: HashMap<usize, Object>,
    /// The user events that are not set yet, and whether a command waits on each.
    unset: HashMap<usize, bool>,
    pub violations: Vec<Violation>,
}

impl Layer {
    /// How many calls matched `pattern` so far: a whole name, or a prefix and `*`.
    pub fn calls(&self, pattern: &str) -> usize {
        assert_known(pattern);
        let accounts = self.accounts.lock();
        accounts.calls.iter().filter(|(name, _)| matches(pattern, name)).map(|(_, n)| n).sum()
    }

    /// How many events were created so far, by commands or as user events.
    pub fn events_made(&self) -> usize {
        self.accounts.lock().events_made
    }

    /// How many references to `handle` are held: one for its creation, plus retains, less releases.
    pub fn references<T>(&self, handle: *mut T) -> usize {
        self.accounts.lock().objects.get(&(handle as usize)).map_or(0, |object| object.references)
    }

    /// How many objects are still held, by C type (`cl_mem`, `cl_event`, ...) or as `svm`. A release
    /// counts even if it was made to fail.
    pub fn live(&self) -> BTreeMap<&'static str, usize> {
        let mut live = BTreeMap::new();
        for object in self.accounts.lock().objects.values().filter(|o| o.references > 0) {
            *live.entry(object.kind).or_default() += 1;
        }
        live
    }

    /// As [`live`](Self::live), once other threads have had some seconds to release what they hold.
    pub fn leaks(&self) -> BTreeMap<&'static str, usize> {
        let start = Instant::now();
        while !self.live().is_empty() && start.elapsed() < Duration::from_secs(5) {
            thread::sleep(Duration::from_millis(2));
        }
        self.live()
    }

    /// Fails if any object is still held.
    #[track_caller]
    pub fn assert_no_leaks(&self) {
        let leaks = self.leaks();
        assert!(leaks.is_empty(), "never released: {leaks:?}");
    }

    /// The violations since the last time they were taken.
    pub fn take_violations(&self) -> Vec<Violation> {
        std::mem::take(&mut self.accounts.lock().violations)
    }

    pub(super) fn account(&self, call: &mut Call) -> Reply {
        if !self.keeps_accounts.load(std::sync::atomic::Ordering::Relaxed) {
            return call.forward();
        }
        // Releases are booked before the driver acts and creations after, since it reuses addresses.
        let mut accounts = self.accounts.lock();
        if let Err(violation) = accounts.before(call) {
            accounts.violations.push(violation);
            return call.reply(CL_INVALID_VALUE);
        }
        drop(accounts);
        let reply = call.forward();
        self.accounts.lock().after(call, reply);
        reply
    }
}

/// The handle that a `clRetain*` or `clRelease*` call is about, if its type is counted.
pub(super) fn subject(call: &Call, verb: &str) -> Option<(&'static str, usize)> {
    let first = call.arguments.first().filter(|first| COUNTED.contains(&first.ty))?;
    call.name().starts_with(verb).then_some((first.ty, first.word as usize))
}

/// The objects that a finished call has handed to its caller.
pub(super) fn created(call: &Call, reply: Reply) -> Vec<(&'static str, usize)> {
    let mut made = Vec::new();
    if COUNTED.contains(&call.entry.returns) {
        made.push((call.entry.returns, reply.word as usize));
    } else if call.name() == "clSVMAlloc" {
        made.push(("svm", reply.word as usize));
    }
    let outputs = call.arguments.iter().filter(|a| a.word != 0 && reply.status == CL_SUCCESS);
    for output in outputs {
        let count_ret = call.find::<*const cl_uint>("num_kernels_ret");
        let (kind, count) = match output.pointee("mut") {
            Some("cl_event") => ("cl_event", 1),
            // SAFETY: the call succeeded, so it has written the count if it was asked for.
            Some("cl_kernel") => match count_ret.and_then(|count| unsafe { count.as_ref() }) {
                Some(&count) => ("cl_kernel", count),
                None => ("cl_kernel", call.get("num_kernels")),
            },
            _ => continue,
        };
        // SAFETY: the call succeeded, so it has written that many handles.
        let handles =
            unsafe { std::slice::from_raw_parts(output.word as *const usize, count as usize) };
        made.extend(handles.iter().map(|&handle| (kind, handle)));
    }
    made.retain(|&(_, handle)| handle != 0);
    made
}

impl Accounts {
    fn before(&mut self, call: &Call) -> Result<(), Violation> {
        let name = call.name();
        *self.calls.entry(name).or_default() += 1;

        if let Some((kind, handle)) = subject(call, "clRelease") {
            let mut awaited = self.unset.iter().filter(|(_, awaited)| **awaited);
            let context = self.context_of(handle);
            if kind != "cl_event" && awaited.any(|(&event, _)| self.context_of(event) == context) {
                self.violations.push(Violation::ReleaseBehindUserEvent(name));
            }
            return self.release(name, handle);
        }

        let arguments = call.arguments.iter().filter(|a| COUNTED.contains(&a.ty));
        let waits = call.wait_list().into_iter().map(|event| event as usize);
        let mut used = arguments.map(|a| a.word as usize).chain(waits);
        if used.any(|h| self.objects.get(&h).is_some_and(|o| o.references == 0 && !o.lent)) {
            return Err(Violation::UseAfterRelease(name));
        }

        match name {
            "clSVMFree" if call.get::<usize>("svm_pointer") != 0 => {
                self.release(name, call.get("svm_pointer"))?;
            }
            "clEnqueueSVMFree" if call.get::<usize>("pfn_free_func") == 0 => {
                let pointers = call.list("num_svm_pointers", "svm_pointers");
                pointers.into_iter().try_for_each(|pointer| self.release(name, pointer))?;
            }
            "clSetUserEventStatus" => drop(self.unset.remove(&call.get("event"))),
            "clSetEventCallback" => self.lend(call.get("event")),
            _ => {}
        }
        Ok(())
    }

    fn after(&mut self, call: &Call, reply: Reply) {
        for (kind, handle) in created(call, reply) {
            let parent = call.arguments.iter().find(|argument| COUNTED.contains(&argument.ty));
            let context = parent.map_or(handle, |parent| self.context_of(parent.word as usize));
            self.objects.insert(handle, Object { kind, context, references: 1, lent: false });
            self.unset.remove(&handle);
            self.events_made += usize::from(kind == "cl_event");
        }
        if reply.status != CL_SUCCESS {
            return;
        }
        if let Some((kind, handle)) = subject(call, "clRetain") {
            let unseen = Object { kind, context: handle, references: 0, lent: true };
            self.objects.entry(handle).or_insert(unseen).references += 1;
        } else if call.name() == "clCreateUserEvent" {
            self.unset.insert(reply.word as usize, false);
        } else if call.name().starts_with("clEnqueue") {
            for event in call.wait_list() {
                self.unset.entry(event as usize).and_modify(|awaited| *awaited = true);
            }
        } else if call.find("param_value_size") == Some(size_of::<usize>()) && is_handle_query(call)
        {
            // SAFETY: the call succeeded with room for one handle, which it wrote unless given null.
            let answer =
                unsafe { call.get::<*const [u8; size_of::<usize>()]>("param_value").as_ref() };
            self.lend(answer.map_or(0, |bytes| usize::from_ne_bytes(*bytes)));
        }
    }

    fn release(&mut self, call: &'static str, handle: usize) -> Result<(), Violation> {
        let held = self.objects.get_mut(&handle).filter(|object| object.references > 0);
        held.map(|object| object.references -= 1).ok_or(Violation::DoubleRelease(call))
    }

    fn context_of(&self, handle: usize) -> usize {
        self.objects.get(&handle).map_or(handle, |object| object.context)
    }

    fn lend(&mut self, handle: usize) {
        self.objects.entry(handle).and_modify(|object| object.lent = true);
    }
}

fn is_handle_query(call: &Call) -> bool {
    matches!(
        call.key(),
        Some(
            CL_QUEUE_CONTEXT
                | CL_QUEUE_DEVICE_DEFAULT
                | CL_MEM_CONTEXT
                | CL_MEM_ASSOCIATED_MEMOBJECT
                | CL_IMAGE_BUFFER
                | CL_SAMPLER_CONTEXT
                | CL_PROGRAM_CONTEXT
                | CL_KERNEL_CONTEXT
                | CL_KERNEL_PROGRAM
                | CL_EVENT_CONTEXT
                | CL_EVENT_COMMAND_QUEUE
        )
    )
}
