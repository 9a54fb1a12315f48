//! A view that is a kernel argument needs a sub-buffer. This finds or makes those of a launch.

use super::command::{Action, Command};
use super::context::Context;
use super::kept_views::SubBuffer;
use super::launch::{Argument, Launch, Passing, ResourceArgument};
use super::object::{GUARD_SIZE, Handle, Holder, Object};
use super::queue::Queue;
use crate::error::Result;
use cl_core::{Event, Mem, MemFlags};
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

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
            buffers.for_each(|it| it.resource.views.shed(&context.gates));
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

    fn sub_buffer(&self, view: &Range<usize>) -> Result<SubBuffer> {
        let bytes = self.with_guard(view);
        let make = || {
            let new = self.mem().create_sub_buffer(MemFlags::empty(), bytes.start, bytes.len())?;
            Ok(Arc::new(self.context.defer(new)))
        };
        if self.context.quirks.keeps_sub_buffers {
            self.is_tied.store(true, Relaxed);
            return make();
        }
        self.views.get_or_make(&bytes, make)
    }
}

impl<'a, R: Holder> Argument<'a, R> {
    /// The buffer or sub-buffer that it is set as, if that is at hand and lasts as long as its resource.
    #[inline(always)]
    pub(super) fn as_lasting_buffer(&self) -> Option<&'a Mem> {
        let ResourceArgument { resource, bytes, passing, .. } = self.as_resource()?;
        let buffer: &'a Object = resource;
        match (passing, buffer.handle()) {
            (Passing::Direct, Handle::Buffer(mem)) => Some(mem),
            (Passing::SubBuffer, _) if !bytes.is_empty() => {
                buffer.views.lasting(&buffer.with_guard(bytes)).map(|it| &***it)
            }
            _ => None,
        }
    }

    /// Whether it is a view that lacks its sub-buffer, where making one races with commands.
    #[inline(always)]
    fn is_new_view(&self) -> bool {
        let Self::Resource(ResourceArgument { resource, bytes, passing, .. }) = self else {
            return false;
        };
        *passing == Passing::SubBuffer
            && resource.context.quirks.sub_buffers_race_with_commands
            && !bytes.is_empty()
            && !resource.views.has(&resource.with_guard(bytes))
    }
}

impl<R: Holder> Command<'_, R> {
    /// Whether it needs [`make_views`](Self::make_views) before it is issued.
    #[inline(always)]
    pub fn has_new_view(&self) -> bool {
        // `any` would not be inlined.
        for argument in self.arguments() {
            if argument.is_new_view() {
                return true;
            }
        }
        false
    }

    /// The same for one of its resources.
    #[inline(always)]
    pub fn has_new_view_of(&self, resource: &Object) -> bool {
        matches!(self.0, Action::Launch(_))
            && self.views_of(resource).any(|(index, _)| self.arguments()[index].is_new_view())
    }

    /// Makes its sub-buffers of `buffer` once that one's commands have ended or are behind a gate.
    /// `users` are the flushed events of the last of those, and the caller keeps new ones out.
    #[cold]
    pub fn make_views(&self, buffer: &Object, users: &[&Event]) -> Result<()> {
        let (Action::Launch(launch), context) = (&self.0, &buffer.context) else { return Ok(()) };
        let mut turn = context.backlog.turn();
        if turn.wait_for_all_free(users)? {
            buffer.views.shed(&context.gates);
        }
        self.views_of(buffer).try_for_each(|(index, bytes)| {
            buffer.sub_buffer(bytes).map(drop).inspect_err(|_| launch.refused.set(Some(index)))
        })
    }

    #[inline(always)]
    fn arguments(&self) -> &[Argument<'_, R>] {
        if let Action::Launch(it) = self.0 { it.arguments } else { &[] }
    }

    /// The index and the bytes of each argument that is a sub-buffer of `buffer`.
    #[inline]
    fn views_of(&self, buffer: &Object) -> impl Iterator<Item = (usize, &Range<usize>)> {
        self.arguments().iter().enumerate().filter_map(move |(index, it)| {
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
