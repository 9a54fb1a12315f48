//! A launch as data.

use super::gates::DeferredRelease;
use super::object::{Handle, Object};
use super::span::Span;
use crate::lock::{Mutex, rank};
use crate::types::Layout;
use cl_core::WorkSize;
use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ops::{Deref, Range};
use std::sync::Arc;

pub(crate) struct Kernel {
    pub handle: DeferredRelease<cl_core::Kernel>,
    pub name: Arc<str>,
    /// Setting arguments and enqueueing are one critical section.
    pub(super) arguments: Mutex<rank::KernelArguments, ()>,
}

impl Kernel {
    pub fn new(handle: DeferredRelease<cl_core::Kernel>, name: &str) -> Self {
        Self { handle, name: name.into(), arguments: Mutex::default() }
    }
}

/// One argument of a launch.
pub(crate) enum Argument<'a, R> {
    Plain {
        bytes: &'a [MaybeUninit<u8>],
        layout: &'static Layout,
        /// For messages.
        value: &'a dyn std::any::Any,
    },
    /// For an integer parameter of any width, which the check fills in.
    Size {
        value: u64,
        width: usize,
    },
    Local {
        size: usize,
        layout: &'static Layout,
    },
    Null,
    Resource(ResourceArgument<'a, R>),
}

pub(crate) struct ResourceArgument<'a, R> {
    pub resource: &'a R,
    /// Which bytes of a buffer or of shared virtual memory.
    pub bytes: Range<usize>,
    /// Of its elements.
    pub layout: &'static Layout,
    pub borrow: Borrow,
    pub passing: Passing,
    /// The check sets this too where it does not know the parameter.
    pub writes: bool,
}

/// How a launch was given a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Borrow {
    Shared,
    Exclusive,
    Aliased,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Passing {
    Direct,
    /// The kernel gets the whole buffer, and the view's offset in the next argument.
    WithOffset,
    /// It fills no parameter, and comes after all that do.
    Indirect,
}

impl<'a, R: Deref<Target = Object>> ResourceArgument<'a, R> {
    #[inline]
    pub fn new(
        span: Span<'a, R>,
        layout: &'static Layout,
        borrow: Borrow,
        passing: Passing,
    ) -> Self {
        let (bytes, writes) = (span.start()..span.start() + span.width(), borrow != Borrow::Shared);
        Self { resource: span.resource(), bytes, layout, borrow, passing, writes }
    }

    /// Whether it is a view that the kernel gets in the place of its buffer.
    #[inline]
    pub fn is_sub_buffer(&self) -> bool {
        self.bytes.len() != self.resource.size()
            && self.passing == Passing::Direct
            && matches!(self.resource.handle(), Handle::Buffer(_))
    }
}

impl<'a, R> Argument<'a, R> {
    #[inline]
    pub fn as_resource(&self) -> Option<&ResourceArgument<'a, R>> {
        if let Self::Resource(given) = self { Some(given) } else { None }
    }

    #[inline]
    pub fn is_indirect(&self) -> bool {
        self.as_resource().is_some_and(|given| given.passing == Passing::Indirect)
    }
}

pub(crate) struct Launch<'a, R> {
    pub kernel: &'a Kernel,
    pub arguments: &'a [Argument<'a, R>],
    pub size: WorkSize<'a>,
    /// After an error, the argument that the driver has refused, if it was that.
    pub refused: Cell<Option<usize>>,
}
