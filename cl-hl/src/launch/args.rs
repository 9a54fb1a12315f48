//! What can be a kernel argument. Every kind becomes an [`Argument`], so the rest of a launch is
//! not generic.

use super::list::{Argument, Arguments};
use crate::driver::{Borrow, Passing, ResourceArgument};
use crate::engine::Span;
use crate::memory::{
    Aliased, Buffer, DeviceQueue, Image, Pipe, Pixel, Sampler, Svm, SvmView, SvmViewMut, View,
    ViewMut, WithOffset,
};
use crate::types::{ClType, bytes_of, element_size};
use std::marker::PhantomData;

/// Arguments in this crate's own types.
pub trait Push: Send + Sync {
    fn push<'a>(&'a self, arguments: &mut Arguments<'a>);
}

/// Any tuple is a list, whatever it holds. So only one impl can apply to it, and the compiler goes
/// on to name the element that is no argument.
pub trait AsList {
    type List;

    fn into_list(self) -> Self::List
    where
        Self: Sized;
}

pub trait PushAll {
    fn lower_all(self) -> impl Push;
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
/// | [`Null`], an `Option` of a borrowed buffer | a `global` or `constant` pointer |
/// | a borrowed [`Svm`], or a view of one | as for a buffer |
/// | `&image` | a `read_only` image of its kind |
/// | `&mut image` | any image of its kind |
/// | `&sampler`, `&mut pipe`, `&device_queue` | `sampler_t`, a `pipe` of its type, `queue_t` |
/// | [`Indirect`], after all others | none |
///
/// A buffer of scalars fits a pointer to vectors of that scalar and the reverse, except for
/// 3-vectors, and `void *` takes any buffer.
///
/// A type of your own becomes an argument by saying which of these it stands for:
///
/// ```
/// use cl_hl::{Arg, Args, Buffer, Context};
///
/// struct Matrix<'ctx> { data: Buffer<'ctx, f32>, width: usize }
///
/// impl Arg for &mut Matrix<'_> {
///     fn into_args(self) -> impl Args {
///         (&mut self.data, self.width)
///     }
/// }
///
/// let ctx = Context::new()?;
/// let queue = ctx.queue()?;
/// let source = "kernel void diagonal(global float *m, uint width, float to) { m[get_global_id(0) * (width + 1)] = to; }";
/// let mut matrix = Matrix { data: queue.zeros(4)?, width: 2 };
/// // SAFETY: each work item writes its own element of the diagonal.
/// unsafe { queue.launch(&ctx.build(source)?.kernel("diagonal")?, 2, (&mut matrix, 1.0f32)) }?;
/// assert_eq!(queue.download(&matrix.data)?, [1.0, 0.0, 0.0, 1.0]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a kernel argument",
    label = "not an argument",
    note = "pass numbers and `ClType` structs by value, and buffers as `&buffer` or `&mut buffer`",
    note = "upload a slice or `Vec` first, and pass a `bool` as an integer"
)]
pub trait Arg: Send + Sync {
    /// The arguments that this stands for, which may fill any number of parameters. Only this
    /// crate's own types may give themselves.
    fn into_args(self) -> impl Args
    where
        Self: Sized;

    // Not a method, which would take the place of a `ClType`'s own of that name.
    #[doc(hidden)]
    #[inline]
    fn lower(this: Self) -> impl Push
    where
        Self: Sized,
    {
        this.into_args().into_list().lower_all()
    }
}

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
///
/// ```
/// use cl_hl::{Grid, Local};
///
/// let source = "kernel void share(global int *x, local int *shared) {
///     if (get_local_id(0) == 0) *shared = 7;
///     barrier(CLK_LOCAL_MEM_FENCE);
///     x[get_global_id(0)] = *shared;
/// }";
/// let queue = cl_hl::Context::shared()?.queue()?;
/// let (share, mut x) = (queue.context().build(source)?.kernel("share")?, queue.zeros::<i32>(2)?);
/// // SAFETY: each work item writes its own element, and `shared` has room for one number.
/// unsafe { queue.launch(&share, Grid::new(2).local(2), (&mut x, Local::<i32>::new(1))) }?;
/// assert_eq!(queue.download(&x)?, [7, 7]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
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

/// A null pointer, as the argument for any `global` or `constant` pointer. `None` in place of
/// `Some(&buffer)` or `Some(&mut buffer)` is one too.
#[derive(Clone, Copy, Debug)]
pub struct Null;

/// Names something that a kernel reaches without a parameter for it: `&svm` or `&mut svm` behind a
/// stored pointer, or the default `&device_queue`. The launch is ordered against it and keeps it
/// alive, as with any argument. These come after the arguments that fill parameters.
///
/// ```
/// use cl_hl::{Context, Feature, Grain, Indirect};
///
/// let ctx = Context::new()?;
/// let queue = ctx.queue()?;
/// if ctx.supports(Feature::CoarseSvm)? {
///     let poke = ctx.build("kernel void poke(ulong at) { *(global int *)at = 7; }")?.kernel("poke")?;
///     let mut x = queue.zeros_svm::<i32>(Grain::Coarse, 1)?;
///     // SAFETY: one work item writes the one element of `x`.
///     unsafe { queue.launch(&poke, 1, (x.as_ptr() as u64, Indirect(&mut x))) }?;
///     assert_eq!(queue.download_svm(&x)?, [7]);
/// }
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[doc(alias = "clSetKernelExecInfo")]
pub struct Indirect<A>(pub A);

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
        self.0.push(Box::new(Arg::lower(arg)));
        self
    }
}

impl<'a, A: Arg + 'a> Extend<A> for ArgList<'a> {
    fn extend<I: IntoIterator<Item = A>>(&mut self, args: I) {
        args.into_iter().for_each(|arg| _ = self.push(arg));
    }
}

debug_as!(for ArgList<'_>, |list| "ArgList({} arguments)", list.0.len());

/// Implements [`Arg`] from expressions that give its [`Argument`]s.
macro_rules! args {
    ($([$($generics:tt)*] $type:ty, |$it:pat_param| $($argument:expr),+;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Arg for $type {
            fn into_args(self) -> impl Args {
                self
            }

            #[inline]
            fn lower(this: Self) -> impl Push {
                this
            }
        }

        impl<$($generics)*> Push for $type {
            #[inline(always)]
            fn push<'a>(&'a self, arguments: &mut Arguments<'a>) {
                let $it = self;
                $(arguments.add($argument);)+
            }
        }
    )*};
}

#[inline]
fn pass<T: ClType>(span: Span<'_>, borrow: Borrow, passing: Passing) -> Argument<'_> {
    Argument::Resource(ResourceArgument::new(span, T::LAYOUT, borrow, passing))
}

/// A view of less than its buffer needs a sub-buffer.
#[inline]
fn view<T: ClType>(span: Span<'_>, borrow: Borrow) -> Argument<'_> {
    let is_whole = span.width() == span.resource().size();
    pass::<T>(span, borrow, if is_whole { Passing::Direct } else { Passing::SubBuffer })
}

#[inline]
fn shared<T: ClType>(span: Span<'_>) -> Argument<'_> {
    pass::<T>(span, Borrow::Shared, Passing::Direct)
}

#[inline]
fn exclusive<T: ClType>(span: Span<'_>) -> Argument<'_> {
    pass::<T>(span, Borrow::Exclusive, Passing::Direct)
}

args! {
    [T: ClType] T, |value| Argument::Plain { bytes: bytes_of(std::slice::from_ref(value)), layout: T::LAYOUT, value };
    [] usize, |size| Argument::Size { value: *size as u64, width: 0 };
    [T: ClType] Local<T>, |local| Argument::Local { size: local.len.saturating_mul(element_size::<T>()), layout: T::LAYOUT };
    [] Null, |_| Argument::Null;

    [T: ClType] &Buffer<'_, T>, |buffer| shared::<T>(buffer.lease.span());
    [T: ClType] &mut Buffer<'_, T>, |buffer| exclusive::<T>(buffer.lease.span());
    [T: ClType] Option<&Buffer<'_, T>>, |it| it.map_or(Argument::Null, |it| shared::<T>(it.lease.span()));
    [T: ClType] Option<&mut Buffer<'_, T>>, |it| it.as_ref().map_or(Argument::Null, |it| exclusive::<T>(it.lease.span()));
    [T: ClType] View<'_, T>, |it| view::<T>(it.span, Borrow::Shared);
    [T: ClType] &View<'_, T>, |it| view::<T>(it.span, Borrow::Shared);
    [T: ClType] ViewMut<'_, T>, |it| view::<T>(it.span, Borrow::Exclusive);
    [T: ClType] &ViewMut<'_, T>, |it| view::<T>(it.span, Borrow::Shared);
    [T: ClType] &mut ViewMut<'_, T>, |it| view::<T>(it.span, Borrow::Exclusive);
    [T: ClType] Aliased<'_, T>, |it| view::<T>(it.span, Borrow::Aliased);
    [T: ClType] WithOffset<'_, T>, |view|
        pass::<T>(view.span, view.borrow, Passing::WithOffset),
        Argument::Size { value: (view.span.start() / element_size::<T>()) as u64, width: 0 };

    [T: ClType] &Svm<'_, T>, |svm| shared::<T>(svm.lease.span());
    [T: ClType] &mut Svm<'_, T>, |svm| exclusive::<T>(svm.lease.span());
    [T: ClType] SvmView<'_, T>, |view| shared::<T>(view.span);
    [T: ClType] &SvmView<'_, T>, |view| shared::<T>(view.span);
    [T: ClType] SvmViewMut<'_, T>, |view| exclusive::<T>(view.0.span());
    [T: ClType] &SvmViewMut<'_, T>, |view| shared::<T>(view.0.span());
    [T: ClType] &mut SvmViewMut<'_, T>, |view| exclusive::<T>(view.0.span());
    [T: ClType] Indirect<&Svm<'_, T>>, |it| pass::<T>(it.0.lease.span(), Borrow::Shared, Passing::Indirect);
    [T: ClType] Indirect<&mut Svm<'_, T>>, |it| pass::<T>(it.0.lease.span(), Borrow::Exclusive, Passing::Indirect);

    [P: Pixel, const N: usize] &Image<'_, P, N>, |image| shared::<P>(Span::whole(&image.resource));
    [P: Pixel, const N: usize] &mut Image<'_, P, N>, |image| exclusive::<P>(Span::whole(&image.resource));
    [T: ClType] &mut Pipe<'_, T>, |pipe| exclusive::<T>(Span::whole(&pipe.resource));
    [] &Sampler<'_>, |sampler| shared::<u8>(Span::whole(&sampler.resource));
    [] &DeviceQueue<'_>, |queue| shared::<u8>(Span::whole(&queue.resource));
    [] Indirect<&DeviceQueue<'_>>, |it| pass::<u8>(Span::whole(&it.0.resource), Borrow::Shared, Passing::Indirect);
}

#[diagnostic::do_not_recommend]
impl<A: Arg> AsList for A {
    type List = (A,);

    #[inline]
    fn into_list(self) -> (A,) {
        (self,)
    }
}

macro_rules! is_a_list {
    (<$($A:ident),*> $list:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($A),*> AsList for $list {
            type List = Self;

            #[inline]
            fn into_list(self) -> Self {
                self
            }
        }
    };
}

macro_rules! lists {
    ($($list:ty),*) => {$(
        is_a_list!(<> $list);

        impl PushAll for $list {
            fn lower_all(self) -> impl Push {
                self
            }
        }

        impl Push for $list {
            fn push<'a>(&'a self, arguments: &mut Arguments<'a>) {
                self.0.iter().for_each(|arg| Push::push(&**arg, arguments));
            }
        }
    )*};
}

lists!(ArgList<'_>, &ArgList<'_>);

macro_rules! tuples {
    ($($A:ident)*) => {
        is_a_list!(<$($A),*> ($($A,)*));

        #[allow(non_snake_case, clippy::unused_unit, reason = "each value is named as its type")]
        impl<$($A: Arg),*> PushAll for ($($A,)*) {
            #[inline]
            fn lower_all(self) -> impl Push {
                let ($($A,)*) = self;
                ($(Arg::lower($A),)*)
            }
        }

        #[allow(non_snake_case, unused_variables, reason = "as above, and `()` has none")]
        impl<$($A: Push),*> Push for ($($A,)*) {
            #[inline]
            fn push<'a>(&'a self, arguments: &mut Arguments<'a>) {
                let ($($A,)*) = self;
                $($A.push(arguments);)*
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
