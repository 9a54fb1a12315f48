use super::lists::{List, count, pointer, raw_events};
use crate::callback::{give, take};
use crate::quirks::stack::running_commands;
use crate::quirks::sub_buffers::hold_releases;
use crate::quirks::{keep_context, turns};
use crate::{Context, Event, ExecutionStatus, Queue, Result, info};
use cl_sys::cl_event;
use std::ffi::c_void;
use std::ptr;

/// What a command waits for, and where its own event goes. An event costs time on some drivers,
/// so none is made unless [`signal`](Self::signal) asks for it.
///
/// Every enqueue asks this besides its own terms: while the command waits for an unset user event,
/// nothing of its context but events is dropped. The specification leaves that undefined.
///
/// ```
/// # use cl_core::{Event, Events, Queue, Result};
/// fn marker_after(queue: &Queue, earlier: &Event) -> Result<Option<Event>> {
///     let mut done = None;
///     // SAFETY: this program has no user events.
///     unsafe { queue.enqueue_marker(Events::after(&[earlier]).signal(&mut done)) }?;
///     Ok(done)
/// }
/// ```
#[derive(Debug, Default)]
pub struct Events<'a> {
    wait: &'a [&'a Event],
    signal: Option<&'a mut Option<Event>>,
}

impl<'a> Events<'a> {
    /// Waits for nothing and makes no event.
    #[inline]
    pub fn none() -> Self {
        Self::default()
    }

    /// Starts the command after these events.
    #[inline]
    pub fn after(wait: &'a [&'a Event]) -> Self {
        Self { wait, signal: None }
    }

    /// Stores the command's event in `slot`, if the enqueue succeeds and the driver makes one.
    #[inline]
    #[must_use]
    pub fn signal(self, slot: &'a mut Option<Event>) -> Self {
        Self { signal: Some(slot), ..self }
    }

    /// # Safety
    /// `enqueue` passes its arguments to the driver as the wait list and event of a command.
    #[inline(always)]
    pub(super) unsafe fn pass<R>(
        self,
        queue: &Queue,
        enqueue: impl FnOnce(u32, *const cl_event, *mut cl_event) -> Result<R>,
    ) -> Result<R> {
        let mut wait = List::new();
        for event in self.wait {
            wait.push(event.raw_for(queue.origin())?);
            turns::note_awaited(event);
        }
        let mut raw = ptr::null_mut();
        let out = if self.signal.is_some() { &raw mut raw } else { ptr::null_mut() };
        let result = {
            let _held = hold_releases(queue.origin());
            enqueue(count(&wait)?, pointer(&wait), out)?
        };
        if let Some(slot) = self.signal {
            // SAFETY: a new event comes with one reference.
            *slot = (!raw.is_null()).then(|| unsafe { Event::of_command(raw, queue) });
        }
        Ok(result)
    }
}

impl Context {
    /// An event that the host ends with [`Event::set_status`].
    #[doc(alias = "clCreateUserEvent")]
    pub fn create_user_event(&self) -> Result<Event> {
        // SAFETY: the context is alive, and the new event comes with one reference.
        unsafe {
            create!(self.origin(), clCreateUserEvent(self.as_raw()))
                .map(|raw| Event::own(raw, self.origin(), self.kept().1))
                .inspect(|event| turns::note(event, true))
        }
    }
}

impl Event {
    /// # Safety
    /// The caller gives away one reference to the event of a command on `queue`.
    #[inline]
    pub(super) unsafe fn of_command(raw: cl_event, queue: &Queue) -> Self {
        // SAFETY: a queue keeps its context alive.
        let parent = queue.ties().clone().or_else(|| unsafe { keep_context(queue.origin()) });
        // SAFETY: by the caller's promise.
        let event = unsafe { Self::own(raw, queue.origin(), parent) };
        turns::note(&event, false);
        event
    }

    query! {
        /// Answers a query from [`info::event`].
        #[doc(alias = "clGetEventInfo")]
        info(): Self = clGetEventInfo()
    }

    query! {
        /// Answers a query from [`info::profiling`], for an ended command of a profiling queue.
        #[doc(alias = "clGetEventProfilingInfo")]
        profiling_info(): info::OfProfiling = clGetEventProfilingInfo()
    }

    /// Waits for this event.
    #[inline]
    pub fn wait(&self) -> Result<()> {
        Self::wait_all(&[self])
    }

    /// Waits for events of one context.
    #[doc(alias = "clWaitForEvents")]
    #[inline]
    pub fn wait_all(events: &[&Self]) -> Result<()> {
        let Some(first) = events.first() else { return Ok(()) };
        let raw = raw_events(events, first.origin())?;
        events.iter().copied().try_for_each(turns::wait_until_set)?;
        // SAFETY: the list matches its count.
        unsafe {
            running_commands(first.origin(), || {
                call!(first.origin(), clWaitForEvents(count(&raw)?, raw.as_ptr()))
            })
        }
    }

    /// Completes or fails a user event.
    ///
    /// # Safety
    /// The commands behind the event may run now. After a negative status drivers may abort, or
    /// report commands as ended while they still use memory.
    #[doc(alias = "clSetUserEventStatus")]
    pub unsafe fn set_status(&self, status: ExecutionStatus) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe { call!(self.origin(), clSetUserEventStatus(self.as_raw(), status.0)) }?;
        turns::note(self, false);
        Ok(())
    }

    /// Calls `callback`, on any thread and perhaps at once, when the command reaches `status` or
    /// fails. It must not block. Some drivers never call it for a failed command, or claim success.
    #[doc(alias = "clSetEventCallback")]
    pub fn on_status<F>(&self, status: ExecutionStatus, callback: F) -> Result<()>
    where
        F: FnOnce(ExecutionStatus) + Send + 'static,
    {
        /// # Safety
        /// As for [`take`].
        unsafe extern "system" fn notify<F: FnOnce(ExecutionStatus) + Send + 'static>(
            _: cl_event,
            status: i32,
            data: *mut c_void,
        ) {
            // SAFETY: by the caller's promise.
            let callback = unsafe { take::<F>(data) };
            turns::call_back(move || callback(ExecutionStatus(status)));
        }
        // SAFETY: the driver calls back at most once, with `data`.
        give(callback, |data| unsafe {
            call!(
                self.origin(),
                clSetEventCallback(self.as_raw(), status.0, Some(notify::<F>), data)
            )
        })
    }
}
