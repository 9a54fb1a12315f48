//! A view that is a kernel argument needs a sub-buffer. Making one costs a third as much as a launch,
//! so each buffer keeps those of its last views.

use super::command::{Action, Command};
use super::context::Context;
use super::launch::{Argument, Launch, Passing, ResourceArgument};
use super::object::{GUARD_SIZE, Holder, Object, SubBuffer};
use super::queue::Queue;
use crate::error::Result;
use cl_core::{Event, Mem, MemFlags};
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

const MOST_KEPT: usize = 32;

/// The sub-buffers of one launch. The command keeps them alive once it is enqueued.
#[derive(Default)]
pub(super) struct SubBuffersInUse {
    list: SmallVec<[SubBuffer; 8]>,
}

impl SubBuffersInUse {
    /// The sub-buffer for one of `arguments`. An empty view has none, and becomes a null pointer.
    pub fn add<R: Holder>(
        &mut self,
        context: &Context,
        view: &ResourceArgument<'_, R>,
        arguments: &[Argument<'_, R>],
    ) -> Result<Option<&Mem>> {
        if view.bytes.is_empty() {
            return Ok(None);
        }
        if self.list.is_empty() && !context.quirks.sub_buffers_race_with_commands {
            let buffers = arguments.iter().filter_map(Argument::as_resource);
            buffers.for_each(|it| it.resource.shed_many_views());
        }
        self.list.push(view.resource.sub_buffer(&view.bytes)?);
        Ok(self.list.last().map(|it| &***it))
    }
}

impl Object {
    /// A view that ends with its buffer takes the guard along.
    #[inline]
    fn with_guard(&self, view: &Range<usize>) -> Range<usize> {
        let has_guard = self.is_guarded() && view.end == self.size();
        view.start..view.end + if has_guard { GUARD_SIZE } else { 0 }
    }

    #[inline]
    fn knows(&self, view: &Range<usize>) -> bool {
        let bytes = self.with_guard(view);
        self.sub_buffers.lock().iter().any(|(own, _)| *own == bytes)
    }

    #[inline]
    fn sub_buffer(&self, view: &Range<usize>) -> Result<SubBuffer> {
        let (bytes, quirks) = (self.with_guard(view), &self.context.quirks);
        let mut kept = self.sub_buffers.lock();
        if let Some((_, known)) = kept.iter().find(|(own, _)| *own == bytes) {
            return Ok(Arc::clone(known));
        }
        self.is_tied.fetch_or(quirks.keeps_sub_buffers, Relaxed);
        let new = self.mem().create_sub_buffer(MemFlags::empty(), bytes.start, bytes.len())?;
        let new = Arc::new(self.context.defer(new));
        kept.extend((!quirks.keeps_sub_buffers).then(|| (bytes, Arc::clone(&new))));
        self.has_many_views.store(kept.len() > MOST_KEPT, Relaxed);
        Ok(new)
    }

    /// Dropping only the oldest, or any while a launch holds one, would free nothing where the
    /// driver nests them.
    #[inline]
    fn shed_many_views(&self) {
        if self.has_many_views.load(Relaxed) {
            let mut kept = self.sub_buffers.lock();
            // Parked ones would be released at a time when the buffer may have commands again.
            self.context.gates.unless_any(|| kept.drain(..).rev().for_each(drop));
            self.has_many_views.store(!kept.is_empty(), Relaxed);
        }
    }
}

impl<R: Holder> Command<'_, R> {
    /// Whether it needs [`make_views`](Self::make_views) before it is issued.
    #[inline(always)]
    pub fn has_new_view(&self) -> bool {
        matches!(self.0, Action::Launch(launch) if launch.has_views())
            && !self.all_uses(|it, _| !self.has_new_view_of(it))
    }

    /// The same for one of its resources.
    pub fn has_new_view_of(&self, resource: &Object) -> bool {
        resource.context.quirks.sub_buffers_race_with_commands
            && self.views_of(resource).any(|(_, bytes)| !resource.knows(bytes))
    }

    /// Makes its sub-buffers of `buffer` once that one's commands have ended or are behind a gate.
    /// `users` are the flushed events of the last of those, and the caller keeps new ones out.
    #[cold]
    pub fn make_views(&self, buffer: &Object, users: &[&Event]) -> Result<()> {
        let (Action::Launch(launch), context) = (&self.0, &buffer.context) else { return Ok(()) };
        let mut turn = context.backlog.turn();
        if turn.wait_for_all_free(users)? {
            buffer.shed_many_views();
        }
        self.views_of(buffer).try_for_each(|(index, bytes)| {
            buffer.sub_buffer(bytes).map(drop).inspect_err(|_| launch.refused.set(Some(index)))
        })
    }

    /// The index and the bytes of each argument that is a sub-buffer of `buffer`.
    #[inline]
    fn views_of(&self, buffer: &Object) -> impl Iterator<Item = (usize, &Range<usize>)> {
        let arguments = if let Action::Launch(it) = self.0 { it.arguments } else { &[] };
        arguments.iter().enumerate().filter_map(move |(index, it)| {
            let view = it.as_resource().filter(|it| it.passing == Passing::SubBuffer)?;
            (view.resource.number == buffer.number && !view.bytes.is_empty())
                .then_some((index, &view.bytes))
        })
    }
}

impl Queue {
    /// What must be held while a launch's arguments are set without issuing it.
    pub fn turn_to_bind<R: Holder>(&self, launch: &Launch<'_, R>) -> impl Sized {
        let Context { quirks, backlog, .. } = &*self.context;
        (quirks.sub_buffers_race_with_commands && launch.has_views()).then(|| backlog.turn())
    }
}
