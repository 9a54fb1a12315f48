use super::facts::Facts;
use super::signature::Signature;
use super::unit::{Made, Unit};
use super::workarounds;
use crate::context::Context;
use crate::driver::DeferredRelease;
use crate::error::{BuildLog, Result};
use crate::lock::{Mutex, rank};
use std::collections::BTreeMap;
use std::sync::Arc;

/// What a program's kernels keep of it.
pub(crate) struct ProgramCore {
    pub handle: DeferredRelease<cl_core::Program>,
    pub(super) logs: Vec<BuildLog>,
    /// Never empty.
    pub(super) units: Vec<Arc<Unit>>,
    /// The unit of each kernel, as far as it has been asked for.
    pub(super) homes: Mutex<rank::KernelHomes, BTreeMap<String, usize>>,
    /// Those of a saved program: a driver may not tell them any more.
    pub(super) signatures: BTreeMap<String, Signature>,
    /// What its binaries are to be built with, as a driver may leave some of the work until then.
    pub(super) options: String,
    pub(super) cache_key: Option<u128>,
    /// The names of built-in kernels, which PoCL 7 does not tell.
    pub(super) built_in: Option<String>,
    /// It is compiled so that the local size need not divide the global size.
    pub uneven_groups: bool,
}

impl ProgramCore {
    pub(super) fn new((handle, logs): Made, units: Vec<Arc<Unit>>) -> Self {
        let uneven_groups = units.iter().any(|unit| unit.allows_uneven_groups());
        let (homes, signatures, options, cache_key, built_in) = Default::default();
        Self { handle, logs, units, homes, signatures, options, cache_key, built_in, uneven_groups }
    }

    /// Each kernel's name in the source and to the driver.
    pub(super) fn listed_kernels(&self, ctx: &Context) -> Result<Vec<(String, String)>> {
        let ask = || workarounds::kernel_names(&self.handle);
        let mut names: Vec<_> = split_names(&self.built_in.clone().map_or_else(ask, Ok)?)
            .map(|name| (workarounds::name_in_source(ctx, name).to_owned(), name.to_owned()))
            .collect();
        names.sort();
        Ok(names)
    }

    pub(super) fn all_signatures(&self, ctx: &Context) -> Result<Vec<Signature>> {
        let create =
            |name: &str| workarounds::create_kernel(ctx, &self.handle, name, &self.signatures);
        self.listed_kernels(ctx)?.iter().map(|(_, name)| Ok(create(name)?.1)).collect()
    }

    pub(super) fn without_source(ctx: &Context, made: Made) -> Self {
        let facts = Facts::of_declared(ctx.devices().len(), &[]);
        Self::new(made, vec![Unit::new(None, None, facts)])
    }
}

/// The names in one of a driver's lists of kernels.
pub(super) fn split_names(list: &str) -> impl Iterator<Item = &str> {
    list.split(';').map(str::trim).filter(|name| !name.is_empty())
}
