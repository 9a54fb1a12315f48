//! Builds that a [`CacheFolder`] remembers. Whatever goes wrong here costs only a rebuild.

use super::format::{Contents, Identity, VERSION, Wire};
use crate::context::{CacheFolder, Context};
use crate::error::Result;
use crate::program::binaries::load_cached;
use crate::program::built::Program;
use crate::program::core::ProgramCore;
use crate::program::facts::Facts;
use crate::program::source::names_files;
use crate::program::unit::{Recipe, Unit};
use crate::program::workarounds::VARIABLES_THAT_CHANGE_BUILDS;
use xxhash_rust::xxh3::Xxh3;

pub(in crate::program) fn build_through_cache(
    ctx: &Context,
    recipe: Recipe,
    facts: Facts,
) -> Result<Program<'_>> {
    let place = ctx.cache.as_ref().and_then(|folder| Some((folder, key(ctx, &recipe)?)));
    let cache_key = place.map(|(_, key)| key);
    if let Some(core) = place.and_then(|(folder, key)| load_cached(ctx, folder, key, &recipe)) {
        return Ok(Program::new(ctx, ProgramCore { cache_key, ..core }));
    }
    let (made, options) = (recipe.build(ctx)?, recipe.options.clone());
    let core = ProgramCore::new(made, vec![Unit::new(Some(recipe), None, facts)]);
    let program = Program::new(ctx, ProgramCore { options, cache_key, ..core });
    if let Some((folder, key)) = place
        && let Err(error) = store(folder, key, &program)
    {
        log::warn!("not caching a program: {error}");
    }
    Ok(program)
}

/// A digest of all that the build depends on, if that can be known.
fn key(ctx: &Context, recipe: &Recipe) -> Option<u128> {
    let mut options = vec![recipe.options.clone()];
    for name in VARIABLES_THAT_CHANGE_BUILDS {
        options.push(std::env::var_os(name).unwrap_or_default().to_string_lossy().into_owned());
    }
    if recipe.source.sources.is_partial || options.iter().any(|text| names_files(text)) {
        log::debug!("not caching a program whose includes only the driver knows");
        return None;
    }
    let devices = ctx.devices().iter().map(Identity::of).collect::<Result<Vec<_>>>().ok()?;
    let mut settings = Vec::new();
    (VERSION, (options, devices)).put(&mut settings);
    let mut digest = Xxh3::new();
    digest.update(&settings);
    digest.update(recipe.source.text.as_bytes());
    Some(digest.digest128())
}

fn store(folder: &CacheFolder, key: u128, program: &Program<'_>) -> Result<()> {
    // Asking for binaries can take as long as a build, so the folder is tried first.
    let draft = folder.draft(key)?;
    let signatures = program.core.all_signatures(program.context())?;
    let kernels = signatures.into_iter().map(|signature| (signature, 0)).collect();
    let mut contents = Contents { key, ..program.contents(kernels)? };
    for (target, log) in contents.targets.iter_mut().zip(program.logs()) {
        target.log.clone_from(&log.text);
    }
    Ok(draft.commit(&contents.to_bytes())?)
}

impl ProgramCore {
    /// Adds what a probe has found to the program's cache entry, so that no later process repeats it.
    pub(in crate::program) fn cache_facts(&self, ctx: &Context, facts: &Facts) {
        let (Some(folder), Some(key)) = (&ctx.cache, self.cache_key) else { return };
        let Some(mut contents) = Contents::cached(folder, key) else { return };
        for (target, index) in contents.targets.iter_mut().zip(0..ctx.devices().len()) {
            target.facts = vec![facts.list(index)];
        }
        if let Err(error) = folder.draft(key).and_then(|draft| draft.commit(&contents.to_bytes())) {
            log::warn!("not caching a program's types: {error}");
        }
    }
}
