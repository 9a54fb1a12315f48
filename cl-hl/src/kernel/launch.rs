//! Launching a kernel: its arguments are checked against what it was built for, and packed.

use super::built::{Built, Definition};
use super::lower::{Packed as Part, Parameter};
use crate::context::Queue;
use crate::driver::Access;
use crate::engine::Span;
use crate::error::Result;
use crate::launch::{Grid, IntoGrid, Packed};
use crate::memory::{AsView, AsViewMut};
use crate::program::Kernel;
use crate::types::{ClType, bytes_of, element_size};
use std::mem::MaybeUninit;
use std::sync::Arc;

/// What a launcher has been given for one parameter.
pub struct Argument<'a>(Given<'a>);

enum Given<'a> {
    Value(&'a [MaybeUninit<u8>]),
    /// With the start and the length in elements.
    Memory {
        span: Span<'a>,
        part: [usize; 2],
        size: usize,
        align: usize,
        writes: bool,
    },
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}` by value",
    note = "it takes numbers, `bool`, vectors, structs with #[derive(ClType)], and arrays of those that are a `ClType`"
)]
pub trait ByValue {
    fn bytes(&self) -> &[MaybeUninit<u8>];
}

macro_rules! by_value {
    ($([$($generics:tt)*] $type:ty, |$it:ident| $slice:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> ByValue for $type {
            #[inline]
            fn bytes(&self) -> &[MaybeUninit<u8>] {
                let $it = self;
                bytes_of($slice)
            }
        }
    )*};
}

by_value! {
    [T: ClType] T, |it| std::slice::from_ref(it);
    [] bool, |it| bytemuck::bytes_of(it);
    [] usize, |it| bytemuck::bytes_of(it);
    [] isize, |it| bytemuck::bytes_of(it);
}

impl<'a> Argument<'a> {
    #[inline]
    pub fn value(value: &'a impl ByValue) -> Self {
        Self(Given::Value(value.bytes()))
    }

    #[inline]
    pub fn reads<T: ClType>(view: &'a impl AsView<T>) -> Self {
        Self::memory::<T>(view.as_view().span, false)
    }

    #[inline]
    pub fn writes<T: ClType>(view: &'a mut impl AsViewMut<T>) -> Self {
        Self::memory::<T>(view.as_view_mut().span, true)
    }

    #[inline]
    fn memory<T: ClType>(span: Span<'a>, writes: bool) -> Self {
        let size = element_size::<T>();
        Self(Given::Memory {
            span,
            part: [span.start() / size, span.width() / size],
            size,
            align: const { T::LAYOUT.align_in_c() },
            writes,
        })
    }
}

impl Definition {
    #[inline]
    pub fn launch(
        self,
        queue: &Queue<'_>,
        grid: impl IntoGrid,
        arguments: &[Argument<'_>],
    ) -> Result<()> {
        self.launch_on(queue, grid.to_grid(), arguments)
    }

    fn launch_on(&self, queue: &Queue<'_>, grid: Grid, arguments: &[Argument<'_>]) -> Result<()> {
        let built = self.built(queue.ctx)?;
        let (kernel, name) = (&built.translation, built.translation.name);
        refuse_if!(
            kernel.is_unsafe && !self.is_vouched,
            Argument,
            "kernel `{name}` is an `unsafe fn`"
        );
        let mut packed = Packed { reports: kernel.source.reports, ..Packed::default() };
        during!(built.check(arguments, &mut packed), "kernel `{name}`")?;
        let mut sizes = during!(grid.sizes(), "kernel `{name}`")?;
        let seen = during!(
            built.choosers[queue.device_index].complete(&mut sizes, kernel),
            "kernel `{name}`"
        )?;

        packed.words.resize(kernel.packed_bytes, MaybeUninit::new(0));
        let words = &mut packed.words[..];
        let mut put = |at: usize, bytes: &[MaybeUninit<u8>]| {
            words[at..at + bytes.len()].copy_from_slice(bytes)
        };
        put(4, built.number.bytes());
        for &(at, part) in &kernel.packed {
            match part {
                Part::Parameter(number) => match &arguments[number].0 {
                    Given::Value(bytes) => put(at, bytes),
                    Given::Memory { part, .. } => put(at, bytes_of(bytemuck::bytes_of(part))),
                },
                Part::End(axis) => put(at, (sizes.offset[axis] + seen[axis]).bytes()),
                Part::Size(axis) => put(at, seen[axis].bytes()),
                Part::Zero => {}
            }
        }
        let kernel = Kernel { ctx: queue.ctx, core: Arc::clone(&built.core) };
        // SAFETY: the source checks every access against the lengths that were packed above, which are
        // those of the views, and writes only what is passed as written. The arguments fit, the groups
        // are small enough for its variables, and all their items reach the same barriers. A race gives
        // wrong values but no wild access. Whoever made an `unsafe` block or launch has vouched for it.
        unsafe { queue.launch_packed(&kernel, grid.with_sizes(&sizes), &mut packed) }
    }
}

impl Built {
    /// rustc has checked the types of a launcher's arguments. This is for other callers.
    #[inline]
    fn check<'a>(&self, arguments: &[Argument<'a>], packed: &mut Packed<'a>) -> Result<()> {
        let parameters = &self.translation.parameters;
        refuse_if!(
            arguments.len() != parameters.len(),
            Argument,
            "it takes {} arguments",
            parameters.len()
        );
        for (number, (Argument(given), &parameter)) in arguments.iter().zip(parameters).enumerate()
        {
            match (given, parameter) {
                (Given::Value(bytes), Parameter::Value { size }) if bytes.len() == size => {}
                (
                    &Given::Memory { span, part: [_, len], size, align, writes },
                    Parameter::Memory { is_single, .. },
                ) if parameter == (Parameter::Memory { size, align, writes, is_single }) => {
                    refuse_if!(
                        is_single && len != 1,
                        Range,
                        "argument {number} is for a reference to one element, but has {len}; pass a `slice` of one"
                    );
                    check_access(span.resource().permissions.kernel, writes)?;
                    packed.buffers.push((span, writes));
                }
                _ => return Err(error!(Argument, "argument {number} does not fit its parameter")),
            }
        }
        Ok(())
    }
}

/// Whatever a Rust kernel may write, it may read too.
#[inline(always)]
fn check_access(access: Access, writes: bool) -> Result<()> {
    require!(
        access == Access::ReadWrite || access == Access::ReadOnly && !writes,
        Argument,
        "got a buffer made with Access::{access:?}, but the kernel may {} it; make the buffer with Access::ReadWrite",
        if access == Access::ReadOnly { "write" } else { "read" }
    )
}
