//! Asks a device's compiler what a program's typedefs and structs are.
//!
//! Each probe is a whole build. The first is therefore a **survey**: it asks about the types of all
//! kernels' parameters, and about every member that the text seems to give them.

mod run;
mod text;

use super::core::ProgramCore;
use super::facts::{Facts, SAMPLER, SURVEYED, TypeFacts};
use super::signature::{ParameterKind, Signature, Type};
use super::source::{Structs, words};
use super::unit::Recipe;
use crate::context::Context;
use crate::error::Result;
use std::collections::BTreeMap;
use std::ops::Range;
use text::Query;

/// A field of a Rust type: its path as C would write it, and its bytes.
pub(crate) type Field = (String, Range<usize>);

/// The types of the parameters that only the compiler knows, and whether each is taken by value.
pub(super) fn named_types(signature: &Signature) -> impl Iterator<Item = (&str, bool)> {
    signature.parameters.iter().filter_map(|parameter| match &parameter.kind {
        ParameterKind::Value(Type::Named(name)) => Some((name.as_str(), true)),
        ParameterKind::Local(Type::Named(name))
        | ParameterKind::Pipe(Type::Named(name))
        | ParameterKind::Pointer { to: Type::Named(name), .. } => Some((name.as_str(), false)),
        _ => None,
    })
}

impl ProgramCore {
    /// What is known about a type of a kernel's signature on each device, without asking.
    pub fn known(&self, ctx: &Context, kernel: &str, type_name: &str) -> Result<Vec<TypeFacts>> {
        Ok(self.units[self.home_of(ctx, kernel)?].facts.lock().about(type_name))
    }

    /// [`known`](Self::known), after asking what can be asked about the type and these of its fields.
    pub fn ask(
        &self,
        ctx: &Context,
        kernel: &str,
        type_name: &str,
        fields: &[Field],
    ) -> Result<Vec<TypeFacts>> {
        self.learn(ctx, kernel, type_name, Some(fields))
    }

    /// Whether a type that is taken by value is another name for `sampler_t`.
    pub fn is_sampler(&self, ctx: &Context, kernel: &str, name: &str) -> Result<bool> {
        Ok(self.learn(ctx, kernel, name, None)?.iter().all(|facts| facts.is_sampler))
    }

    /// Without `fields`, the question is only whether the type is a sampler.
    fn learn(
        &self,
        ctx: &Context,
        kernel: &str,
        type_name: &str,
        fields: Option<&[Field]>,
    ) -> Result<Vec<TypeFacts>> {
        let unit = &self.units[self.home_of(ctx, kernel)?];
        let mut facts = unit.facts.lock();
        let Some(recipe) = &unit.recipe else { return Ok(facts.about(type_name)) };
        let structs =
            || unit.structs.get_or_init(|| Structs::of(&recipe.source.sources, &recipe.options));
        if facts.lacks(&SURVEYED) {
            let mut queries = self.survey(ctx, structs())?;
            // Where the survey will find no members, this type's need not wait for a second build.
            let is_listed = structs().declares(type_name)
                || structs().members(type_name).is_some_and(|found| !found.is_empty());
            if !is_listed {
                queries.extend(open_questions(recipe, structs, &facts, type_name, fields));
            }
            self.probe(ctx, (unit, recipe), queries, &mut facts)?;
            facts.0.iter_mut().for_each(|answers| _ = answers.insert(SURVEYED, None));
            self.cache_facts(ctx, &facts);
        }
        let queries = open_questions(recipe, structs, &facts, type_name, fields);
        if !queries.is_empty() {
            self.probe(ctx, (unit, recipe), queries, &mut facts)?;
            self.cache_facts(ctx, &facts);
        }
        Ok(facts.about(type_name))
    }

    fn survey(&self, ctx: &Context, structs: &Structs) -> Result<Vec<Query>> {
        let (signatures, mut types) = (self.all_signatures(ctx)?, BTreeMap::<_, bool>::new());
        for (name, by_value) in signatures.iter().flat_map(named_types) {
            *types.entry(name).or_default() |= by_value;
        }
        let mut queries = Vec::new();
        for (name, by_value) in types {
            // The other kernels of a linked program have types that this unit does not know.
            if self.units.len() > 1 && !structs.declares(name) {
                continue;
            }
            queries.extend(by_value.then(|| Query::always(name, SAMPLER)));
            let Some(members) = structs.members(name) else { continue };
            queries.push(Query::always(name, ""));
            queries.extend(members.into_iter().map(|member| Query {
                question: (name.to_owned(), member.path),
                condition: Vec::from_iter(member.conditions).join(" && "),
            }));
        }
        Ok(queries)
    }
}

/// What a survey has left open, as with a struct that macros write. A field is not asked for by
/// name if a known member lies in its place, or if the source cannot have the word.
fn open_questions<'a>(
    recipe: &Recipe,
    structs: impl Fn() -> &'a Structs,
    facts: &Facts,
    type_name: &str,
    fields: Option<&[Field]>,
) -> Vec<Query> {
    let known = facts.about(type_name);
    let paths = match fields {
        None => vec![SAMPLER],
        Some(_) if known.iter().any(|facts| facts.is_sampler) => Vec::new(),
        Some(fields) => {
            let is_named = |path| {
                recipe.source.sources.is_partial
                    || recipe.source.text.contains("##")
                    || words(path).all(|word| word == "0" || structs().mentions(word))
            };
            let unexplained = fields.iter().filter(|(path, bytes)| {
                known.iter().any(|known| known.may_hide_member_in(bytes)) && is_named(path)
            });
            std::iter::once("").chain(unexplained.map(|(path, _)| path.as_str())).collect()
        }
    };
    let queries = paths.into_iter().map(|path| Query::always(type_name, path));
    queries.filter(|query| facts.lacks(&query.question)).collect()
}
