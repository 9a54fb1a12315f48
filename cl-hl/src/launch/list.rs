//! The arguments of one launch. A check may ask the compiler, so each parameter remembers what
//! passed last, and an argument that is like it passes at once.

use crate::driver::{self, Handle, Passing};
use crate::engine::Resource;
use crate::program::LastFit;
use crate::types::Layout;
use smallvec::SmallVec;
use std::sync::atomic::Ordering::Relaxed;

pub(super) type Argument<'a> = driver::Argument<'a, Resource>;

pub struct Arguments<'a> {
    /// A tuple has at most 32, so its launch does not touch the heap.
    pub(super) list: SmallVec<[Argument<'a>; 32]>,
    pub(super) context: &'a driver::Context,
    pub(super) last_fits: &'a [LastFit],
    pub(super) totals: Totals,
}

/// What is left for the checks of all arguments together.
#[derive(Default)]
pub(super) struct Totals {
    /// How many at the start of the list need no check of their own.
    pub passed: usize,
    pub local_bytes: u64,
    pub has_views: bool,
    /// A view is not aligned, or shares its buffer with another argument.
    pub has_doubtful_views: bool,
}

impl<'a> Arguments<'a> {
    /// Compiled for each kind of argument, which leaves few branches.
    #[inline(always)]
    pub(super) fn add(&mut self, mut argument: Argument<'a>) {
        let (index, totals) = (self.list.len(), &mut self.totals);
        // A closure here would not be inlined.
        if let Some(fit) = self.last_fits.get(index)
            && totals.passed == index
        {
            totals.passed += usize::from(passes_again(fit, self.context, &mut argument));
        }
        match &argument {
            Argument::Local { size, layout } => {
                totals.local_bytes =
                    totals.local_bytes.saturating_add(layout.size.max(*size) as u64);
            }
            Argument::Resource(given) => {
                let is_view = given.passing == Passing::SubBuffer;
                totals.has_views |= is_view;
                let mut earlier = self.list.iter().filter_map(Argument::as_resource);
                totals.has_doubtful_views |= totals.has_views
                    && earlier.any(|it| std::ptr::eq(it.resource, given.resource))
                    || is_view && !given.bytes.start.is_multiple_of(self.context.alignment);
            }
            _ => {}
        }
        self.list.push(argument);
    }
}

/// All that the check of an argument depends on, but for its context and its numbers. There is none
/// for the kinds whose check asks nothing about types.
#[inline(always)]
pub(super) fn key_of(argument: &Argument<'_>) -> Option<u64> {
    let key = |layout: &Layout, kind: u8| {
        (std::ptr::from_ref(layout).addr() as u64) << 8 | u64::from(kind)
    };
    Some(match argument {
        Argument::Size { .. } => 1,
        Argument::Plain { layout, .. } => key(layout, 0),
        Argument::Local { layout, .. } => key(layout, 1),
        Argument::Resource(it) if it.passing != Passing::Indirect => {
            let kind = match it.resource.handle() {
                Handle::Buffer(_) | Handle::Svm(_) => {
                    2 + u8::from(it.passing == Passing::WithOffset)
                }
                Handle::Pipe(_) => 4,
                _ => return None,
            };
            key(
                it.layout,
                kind | (it.borrow as u8) << 3 | (it.resource.permissions.kernel as u8) << 5,
            )
        }
        _ => return None,
    })
}

/// Whether the check would pass an argument. If so, it is completed as the check would do.
#[inline(always)]
pub(super) fn passes_again(
    fit: &LastFit,
    context: &driver::Context,
    argument: &mut Argument<'_>,
) -> bool {
    let Some(unit) = fit.number_size_and_one.load(Relaxed).checked_sub(1) else { return false };
    let (is_alike, most) =
        (key_of(argument) == Some(fit.key.load(Relaxed)), fit.most.load(Relaxed));
    is_alike
        && match argument {
            Argument::Size { value, width } => {
                *width = unit;
                *value <= most
            }
            Argument::Local { size, .. } => *size >= unit,
            Argument::Resource(it) => {
                std::ptr::eq(context, &**it.resource.context())
                    && it.bytes.len() >= unit
                    && it.bytes.start & unit.saturating_sub(1) == 0
                    && it.visible_bytes() as u64 <= most
            }
            _ => true,
        }
}
