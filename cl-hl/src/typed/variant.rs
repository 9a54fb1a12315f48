//! Which build of an embedded program a launch uses.

use super::kernels::{Built, Kernels};
use crate::context::{Context, Queue};
use crate::error::Result;
use crate::program::{Kernel, Program, ProgramBuilder};

/// A build of generated kernels with further defines or options, from [`Kernels::variant`].
pub struct Variant<'ctx> {
    ctx: &'ctx Context,
    of: &'static Kernels,
    built: Built,
}

pub trait Parts {
    #[doc(hidden)]
    fn parts(&self) -> (&Queue<'_>, Option<&Variant<'_>>);
}

/// Where a generated function launches: `&queue`, or [`variant.on(&queue)`](Variant::on).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a queue",
    note = "the first argument is `&queue`, or `variant.on(&queue)`"
)]
pub trait Target: Parts {}

#[diagnostic::do_not_recommend]
impl<T: Parts> Target for T {}

impl Parts for Queue<'_> {
    #[inline]
    fn parts(&self) -> (&Queue<'_>, Option<&Variant<'_>>) {
        (self, None)
    }
}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<T: Parts> Parts for $pointer {
            #[inline]
            fn parts(&self) -> (&Queue<'_>, Option<&Variant<'_>>) {
                T::parts(self)
            }
        }
    )*};
}

pointers!(&T, &mut T, Box<T>, std::rc::Rc<T>, std::sync::Arc<T>);

/// A [`Variant`] together with the queue that is to run it.
#[derive(Clone, Copy, Debug)]
pub struct On<'a>(&'a Variant<'a>, &'a Queue<'a>);

impl Parts for On<'_> {
    #[inline]
    fn parts(&self) -> (&Queue<'_>, Option<&Variant<'_>>) {
        (self.1, Some(self.0))
    }
}

impl<'ctx> Variant<'ctx> {
    /// The first argument of a generated function that is to run this build on `queue`.
    pub fn on<'a>(&'a self, queue: &'a Queue<'a>) -> On<'a> {
        On(self, queue)
    }

    /// The program, for its warnings and its kernels.
    pub fn program(&self) -> Program<'ctx> {
        self.built.program(self.ctx)
    }
}

debug_as!(for Variant<'_>, |it| "Variant({}, {:?})", it.of.name, it.program());

impl Kernels {
    /// Builds the program again, after `change` has added defines, options or headers. A define
    /// replaces the build script's of the same name. If that changes a parameter's type, the first
    /// launch is an error.
    pub fn variant<'ctx>(
        &'static self,
        ctx: &'ctx Context,
        change: impl FnOnce(ProgramBuilder<'ctx>) -> ProgramBuilder<'ctx>,
    ) -> Result<Variant<'ctx>> {
        Ok(Variant { ctx, of: self, built: self.build(ctx, change)? })
    }

    /// For generated code: the target's queue, and the kernel at `index` of
    /// [`with_kernels`](Self::with_kernels) in the target's build.
    #[inline]
    pub fn resolve<'a>(
        &'static self,
        target: &'a impl Target,
        index: usize,
    ) -> Result<(&'a Queue<'a>, Kernel<'a>)> {
        let (queue, variant) = target.parts();
        let (ctx, built) = match variant {
            None => (queue.ctx, self.built(queue.ctx)?),
            Some(Variant { ctx, of, built }) => {
                refuse_if!(
                    !std::ptr::eq(*of, self),
                    Argument,
                    "a function of the kernels `{}` got a variant of `{}`",
                    self.name,
                    of.name
                );
                (*ctx, built)
            }
        };
        Ok((queue, built.kernel(ctx, self, index)?))
    }
}
