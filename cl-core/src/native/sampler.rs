use super::lists::{pointer, terminated};
use crate::{AddressingMode, Context, FilterMode, Result, Sampler, Status};
use cl_sys::*;

impl Context {
    /// A sampler, made with the newest call that both the library and the driver have.
    #[doc(alias = "clCreateSampler")]
    pub fn create_sampler(
        &self,
        normalized: bool,
        addressing: AddressingMode,
        filter: FilterMode,
    ) -> Result<Sampler> {
        let is_known = addressing.name().and(filter.name()).is_some();
        if !is_known && self.origin().driver.trusts_sampler_modes() {
            Status::INVALID_VALUE.check("clCreateSampler")?;
        }
        if entry!(self.version(), clCreateSamplerWithProperties).is_ok() {
            let properties = [
                (CL_SAMPLER_NORMALIZED_COORDS, normalized.into()),
                (CL_SAMPLER_ADDRESSING_MODE, addressing.0),
                (CL_SAMPLER_FILTER_MODE, filter.0),
            ];
            // SAFETY: these properties are plain numbers.
            return unsafe {
                self.create_sampler_with_properties(
                    &properties.map(|(name, value)| (name.into(), value.into())),
                )
            };
        }
        // SAFETY: the context is alive, and the new sampler comes with one reference.
        unsafe {
            create!(
                self.origin(),
                clCreateSampler(self.as_raw(), normalized.into(), addressing.0, filter.0)
            )
            .map(|raw| Sampler::own(raw, self.origin(), self.kept().1))
        }
    }

    /// A sampler from a list of properties.
    ///
    /// # Safety
    /// Each value is what its property asks for.
    #[doc(alias = "clCreateSamplerWithProperties")]
    pub unsafe fn create_sampler_with_properties(
        &self,
        properties: &[(u64, u64)],
    ) -> Result<Sampler> {
        let properties = terminated(properties);
        // SAFETY: the list is terminated, and the new sampler comes with one reference.
        unsafe {
            create!(
                self.origin(),
                clCreateSamplerWithProperties(self.as_raw(), pointer(&properties))
            )
            .map(|raw| Sampler::own(raw, self.origin(), self.kept().1))
        }
    }
}

impl Sampler {
    query! {
        /// Answers a query from [`info::sampler`](crate::info::sampler).
        #[doc(alias = "clGetSamplerInfo")]
        info(): Self = clGetSamplerInfo()
    }
}
