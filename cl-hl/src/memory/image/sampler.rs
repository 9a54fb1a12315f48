use crate::context::Context;
use crate::device::Feature;
use crate::driver::{Handle, Object};
use crate::engine::Resource;
use crate::error::Result;
use cl_core::{AddressingMode, FilterMode};
use std::marker::PhantomData;

/// How a kernel reads between and outside the pixels of an image. `&sampler` is the argument for a
/// `sampler_t` parameter.
pub struct Sampler<'ctx> {
    pub(crate) resource: Resource,
    ctx: PhantomData<&'ctx Context>,
}

impl Context {
    /// A sampler whose coordinates count pixels.
    #[doc(alias = "clCreateSampler", alias = "clCreateSamplerWithProperties")]
    pub fn sampler(&self, addressing: AddressingMode, filter: FilterMode) -> Result<Sampler<'_>> {
        refuse_if!(
            matches!(addressing, AddressingMode::REPEAT | AddressingMode::MIRRORED_REPEAT),
            Argument,
            "{addressing:?} needs coordinates from 0 to 1; use `normalized_sampler`"
        );
        Sampler::new(self, false, addressing, filter)
    }

    /// A sampler whose coordinates go from 0 to 1 across the image.
    pub fn normalized_sampler(
        &self,
        addressing: AddressingMode,
        filter: FilterMode,
    ) -> Result<Sampler<'_>> {
        Sampler::new(self, true, addressing, filter)
    }
}

impl<'ctx> Sampler<'ctx> {
    fn new(
        ctx: &'ctx Context,
        normalized: bool,
        addressing: AddressingMode,
        filter: FilterMode,
    ) -> Result<Self> {
        ctx.require(Feature::Images)?;
        let core = ctx.as_core().create_sampler(normalized, addressing, filter);
        let core = during!(core, "making a sampler with {addressing:?} and {filter:?}")?;
        Self::from_core(ctx, core)
    }

    /// The handle in the layer below.
    #[doc(alias = "clGetSamplerInfo")]
    pub fn as_core(&self) -> &cl_core::Sampler {
        let Handle::Sampler(sampler, _) = self.resource.handle() else { unreachable!() };
        sampler
    }

    /// Adopts a sampler of this context.
    pub fn from_core(ctx: &'ctx Context, sampler: cl_core::Sampler) -> Result<Self> {
        let resource = Resource::new(Object::sampler(&ctx.driver, sampler)?);
        Ok(Self { resource, ctx: PhantomData })
    }
}

print_as!(Debug for Sampler<'_>, |sampler, f| {
    let Handle::Sampler(_, filter) = sampler.resource.handle() else { unreachable!() };
    write!(f, "Sampler {{ filter: {filter:?}, .. }}")
});
