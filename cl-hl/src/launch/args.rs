//! What can be a kernel argument. Every kind becomes a [`Value`], so the rest of a launch is not
//! generic.

use super::objects::Object;
use super::repeat::Repeat;
use crate::memory::{Aliased, Borrow, Buffer, Span, View, ViewMut, WithOffset};
use crate::types::{ClType, Layout, element_size};
use smallvec::SmallVec;
use std::ffi::c_void;
use std::fmt;
use std::marker::PhantomData;

/// The most arguments of a tuple. Up to this many, a launch does not touch the heap.
pub(super) const INLINE: usize = 32;

/// One argument for one parameter.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    /// `size` bytes at `address`, which live for `'a`.
    Plain {
        address: *const c_void,
        size: usize,
        layout: &'static Layout,
    },
    /// For an integer parameter of any width, which the check fills in.
    Size {
        value: u64,
        width: usize,
    },
    Memory {
        span: Span<'a>,
        layout: &'static Layout,
        borrow: Borrow,
        with_offset: bool,
    },
    Local {
        size: usize,
        layout: &'static Layout,
    },
    Object(Object<'a>),
    /// Fills no parameter.
    Indirect(Object<'a>),
}

pub type Values<'a> = SmallVec<[Value<'a>; INLINE]>;

pub trait Push: Send + Sync {
    fn push<'a>(&'a self, values: &mut Values<'a>);

    /// Sets itself the short way, if it can.
    #[inline]
    fn repeat(&self, _: &mut Repeat<'_>) -> Option<()> {
        None
    }
}

/// Any tuple is a list, whatever it holds. So only one impl can apply to it, and the compiler goes
/// on to name the element that is no argument.
pub trait AsList {
    type List;

    fn as_list(&self) -> &Self::List;
}

pub trait PushAll {
    fn push_all<'a>(&'a self, values: &mut Values<'a>);

    #[inline]
    fn repeat_all(&self, _: &mut Repeat<'_>) -> Option<()> {
        None
    }
}

/// One argument of a launch.
///
/// | Argument | Parameter |
/// |---|---|
/// | a [`ClType`], such as `2.0f32` or a struct | the same type by value |
/// | `usize` | any integer type that the value fits |
/// | `&buffer`, a [`View`] | a `global const` or `constant` pointer |
/// | `&mut buffer`, a [`ViewMut`], [`Aliased`] | any `global` or `constant` pointer |
/// | [`WithOffset`] | a pointer and then an integer |
/// | [`Local`] | a `local` pointer |
/// | [`Null`](crate::Null), an `Option` of a borrowed buffer | a `global` or `constant` pointer |
/// | a borrowed [`Svm`](crate::Svm), or a view of one | as for a buffer |
/// | `&image` | a `read_only` image of its kind |
/// | `&mut image` | any image of its kind |
/// | `&sampler`, `&mut pipe`, `&device_queue` | `sampler_t`, a `pipe` of its type, `queue_t` |
/// | [`Indirect`](crate::Indirect), after all others | none |
///
/// A buffer of scalars fits a pointer to vectors of that scalar and the reverse, except for
/// 3-vectors, and `void *` takes any buffer.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a kernel argument",
    label = "not an argument",
    note = "pass numbers and `ClType` structs by value, and buffers as `&buffer` or `&mut buffer`",
    note = "upload a slice or `Vec` first, and pass a `bool` as an integer"
)]
pub trait Arg: Push {}

/// All arguments of a launch: one [`Arg`], a tuple of up to 32, or an [`ArgList`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the arguments of a kernel",
    label = "neither an argument nor a tuple of up to 32",
    note = "pass numbers and `ClType` structs by value, and buffers as `&buffer` or `&mut buffer`",
    note = "upload a slice or `Vec` first, and pass a `bool` as an integer"
)]
pub trait Args: AsList<List: PushAll> {}

impl<A: AsList> Args for A where A::List: PushAll {}

/// Local memory for each work-group, as an argument for a `local` pointer.
#[derive(Clone, Copy, Debug)]
pub struct Local<T> {
    len: usize,
    element: PhantomData<T>,
}

impl<T: ClType> Local<T> {
    /// Room for `len` elements.
    pub fn new(len: usize) -> Self {
        Self { len, element: PhantomData }
    }
}

/// Arguments that are put together at run time.
///
/// ```
/// let ctx = cl_hl::Context::new()?;
/// let queue = ctx.queue()?;
/// let add = ctx.build("kernel void add(global int *sum, int a, int b) { *sum = a + b; }")?.kernel("add")?;
/// let mut sum = queue.zeros::<i32>(1)?;
/// let mut args = cl_hl::ArgList::new();
/// args.push(&mut sum).extend([2, 3]);
/// // SAFETY: one work item writes the one element.
/// unsafe { queue.launch(&add, 1, args) }?;
/// assert_eq!(queue.download(&sum)?, [5]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Default)]
pub struct ArgList<'a>(Vec<Box<dyn Push + 'a>>);

impl<'a> ArgList<'a> {
    /// An empty list.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an argument at the end.
    pub fn push(&mut self, arg: impl Arg + 'a) -> &mut Self {
        self.0.push(Box::new(arg));
        self
    }
}

impl<'a, A: Arg + 'a> Extend<A> for ArgList<'a> {
    fn extend<I: IntoIterator<Item = A>>(&mut self, args: I) {
        args.into_iter().for_each(|arg| _ = self.push(arg));
    }
}

impl fmt::Debug for ArgList<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ArgList({} arguments)", self.0.len())
    }
}

/// Implements [`Arg`] from an expression that gives its one [`Value`].
macro_rules! args {
    ($(<$($T:ident)?> $type:ty, |$arg:ident| $value:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($T: ClType)?> Arg for $type {}

        impl<$($T: ClType)?> Push for $type {
            #[inline]
            fn push<'a>(&'a self, values: &mut Values<'a>) {
                let $arg = self;
                values.push($value);
            }

            #[inline(always)]
            fn repeat(&self, repeat: &mut Repeat<'_>) -> Option<()> {
                let $arg = self;
                repeat.set($value)
            }
        }
    )*};
}

#[inline]
fn memory<T: ClType>(span: Span<'_>, borrow: Borrow) -> Value<'_> {
    Value::Memory { span, layout: T::LAYOUT, borrow, with_offset: false }
}

args! {
    <T> T, |value| Value::Plain { address: std::ptr::from_ref(value).cast(), size: size_of::<T>(), layout: T::LAYOUT };
    <> usize, |size| Value::Size { value: *size as u64, width: 0 };
    <T> Local<T>, |local| Value::Local { size: local.len.saturating_mul(element_size::<T>()), layout: T::LAYOUT };
    <T> &Buffer<'_, T>, |buffer| memory::<T>(buffer.lease.span(), Borrow::Shared);
    <T> &mut Buffer<'_, T>, |buffer| memory::<T>(buffer.lease.span(), Borrow::Exclusive);
    <T> View<'_, T>, |view| memory::<T>(view.span, Borrow::Shared);
    <T> &View<'_, T>, |view| memory::<T>(view.span, Borrow::Shared);
    <T> ViewMut<'_, T>, |view| memory::<T>(view.span, Borrow::Exclusive);
    <T> &ViewMut<'_, T>, |view| memory::<T>(view.span, Borrow::Shared);
    <T> &mut ViewMut<'_, T>, |view| memory::<T>(view.span, Borrow::Exclusive);
    <T> Aliased<'_, T>, |view| memory::<T>(view.span, Borrow::Aliased);
}

impl<T: ClType> Arg for WithOffset<'_, T> {}

impl<T: ClType> Push for WithOffset<'_, T> {
    #[inline]
    fn push<'a>(&'a self, values: &mut Values<'a>) {
        values.push(Value::Memory {
            span: self.span,
            layout: T::LAYOUT,
            borrow: self.borrow,
            with_offset: true,
        });
        values
            .push(Value::Size { value: (self.span.start / element_size::<T>()) as u64, width: 0 });
    }
}

#[diagnostic::do_not_recommend]
impl<A: Arg> AsList for A {
    type List = [A; 1];

    #[inline(always)]
    fn as_list(&self) -> &[A; 1] {
        std::array::from_ref(self)
    }
}

impl<A: Arg> PushAll for [A; 1] {
    #[inline]
    fn push_all<'a>(&'a self, values: &mut Values<'a>) {
        self[0].push(values);
    }

    #[inline(always)]
    fn repeat_all(&self, repeat: &mut Repeat<'_>) -> Option<()> {
        self[0].repeat(repeat)
    }
}

macro_rules! is_a_list {
    (<$($A:ident),*> $list:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($A),*> AsList for $list {
            type List = Self;

            #[inline(always)]
            fn as_list(&self) -> &Self {
                self
            }
        }
    };
}

macro_rules! lists {
    ($($list:ty),*) => {$(
        is_a_list!(<> $list);

        impl PushAll for $list {
            fn push_all<'a>(&'a self, values: &mut Values<'a>) {
                self.0.iter().for_each(|arg| Push::push(&**arg, values));
            }
        }
    )*};
}

lists!(ArgList<'_>, &ArgList<'_>);

macro_rules! tuples {
    ($($A:ident)*) => {
        is_a_list!(<$($A),*> ($($A,)*));

        impl<$($A: Arg),*> PushAll for ($($A,)*) {
            #[inline]
            #[allow(non_snake_case, unused_variables, reason = "each value is named as its type, and `()` has none")]
            fn push_all<'a>(&'a self, values: &mut Values<'a>) {
                let ($($A,)*) = self;
                $($A.push(values);)*
            }

            #[inline(always)]
            #[allow(non_snake_case, unused_variables, reason = "as above")]
            fn repeat_all(&self, repeat: &mut Repeat<'_>) -> Option<()> {
                let ($($A,)*) = self;
                $($A.repeat(repeat)?;)*
                Some(())
            }
        }

        shorter_tuples!($($A)*);
    };
}

macro_rules! shorter_tuples {
    () => {};
    ($first:ident $($rest:ident)*) => { tuples!($($rest)*); };
}

tuples!(A0 A1 A2 A3 A4 A5 A6 A7 A8 A9 A10 A11 A12 A13 A14 A15 A16 A17 A18 A19 A20 A21 A22 A23 A24 A25 A26 A27 A28 A29 A30 A31);
