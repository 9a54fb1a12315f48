//! Builds each kernel once for a context and set of generic arguments.

use super::groups::Chooser;
use super::lower::{Translation, translate};
use super::message::explain;
use super::twin::facts::Twin;
use crate::codegen::Target;
use crate::context::{Context, OnceTable};
use crate::error::Result;
use crate::program::{KernelCore, optimiser_option, quiet_option};
use std::any::TypeId;
use std::sync::Arc;

/// A kernel with its generic arguments.
#[derive(Clone, Copy)]
pub struct Definition {
    key: TypeId,
    hash: usize,
    twin: fn() -> Twin,
    local_size: Option<[usize; 3]>,
    pub(super) is_vouched: bool,
}

pub(super) struct Built {
    pub core: Arc<KernelCore>,
    pub translation: Translation,
    /// By which its panics find their messages.
    pub number: u32,
    /// One for each device.
    pub choosers: Vec<Chooser>,
}

/// `local_size = 64` or `local_size = [16, 16]`.
#[diagnostic::on_unimplemented(message = "a local size is a `usize`, or an array of up to three")]
pub trait LocalSize {
    fn axes(self) -> Option<[usize; 3]>;
}

macro_rules! local_sizes {
    ($($type:ty, |$it:pat_param| $axes:expr;)*) => {$(
        impl LocalSize for $type {
            #[inline]
            fn axes(self) -> Option<[usize; 3]> {
                let $it = self;
                $axes
            }
        }
    )*};
}

local_sizes! {
    (), |()| None;
    usize, |x| Some([x, 1, 1]);
    [usize; 1], |[x]| Some([x, 1, 1]);
    [usize; 2], |[x, y]| Some([x, y, 1]);
    [usize; 3], |all| Some(all);
}

impl Definition {
    /// The type of `_key` differs for each kernel and set of generic arguments.
    #[inline]
    pub fn new<K: 'static>(
        _key: K,
        id: u64,
        local_size: impl LocalSize,
        twin: fn() -> Twin,
    ) -> Self {
        Self {
            key: TypeId::of::<K>(),
            hash: id as usize,
            twin,
            local_size: local_size.axes(),
            is_vouched: false,
        }
    }

    /// Lets an `unsafe fn` be launched.
    ///
    /// # Safety
    /// The conditions of the function hold in each launch through the result.
    #[inline]
    pub unsafe fn vouched(self) -> Self {
        Self { is_vouched: true, ..self }
    }

    pub fn source(self) -> Result<String> {
        translate(self.twin, self.local_size, &Target::FULL).map(|it| it.source.text)
    }

    #[inline]
    pub(super) fn built<'ctx>(&self, ctx: &'ctx Context) -> Result<&'ctx Built> {
        ctx.extras.get::<OnceTable<TypeId, Built>>().get(self.key, self.hash, || self.build(ctx))
    }

    fn build(&self, ctx: &Context) -> Result<Built> {
        let target = Target::of(ctx.devices())?;
        let mut translation = translate(self.twin, self.local_size, &target)?;
        let (name, text) = (translation.name, std::mem::take(&mut translation.source.text));
        for (device, limits) in ctx.devices().iter().zip(&ctx.limits) {
            for (bytes, most, what) in [
                (translation.source.local_bytes, limits.local_bytes, "local memory"),
                (translation.constant_bytes, limits.constant_bytes, "constant tables"),
            ] {
                refuse_if!(
                    bytes as u64 > most,
                    Build,
                    "kernel `{name}` has {bytes} bytes of {what}, but {device} takes {most}"
                );
            }
        }
        let program = ctx.program().option(target.float_option()).option(quiet_option(ctx));
        let program = program.option(optimiser_option(ctx));
        let file = format!("{}.cl", translation.source.name);
        let kernel =
            program.source(file, text).build().and_then(|it| it.kernel(&translation.source.name));
        let mut kernel = during!(kernel, "kernel `{name}`")?;
        // Profiles and errors show the user's name.
        if let Some(core) = Arc::get_mut(&mut kernel.core) {
            core.driver.name = name.into();
        }
        let choosers = ctx
            .devices()
            .iter()
            .map(|device| Chooser::new(&kernel, device, translation.largest_group));
        let choosers = choosers.collect::<Result<_>>()?;
        let messages = std::mem::take(&mut translation.messages);
        let number =
            ctx.state.register_kernel(Box::new(move |record| explain(name, &messages, record)));
        Ok(Built { core: kernel.core, translation, number, choosers })
    }
}
