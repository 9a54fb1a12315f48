//! Takes out of rustdoc's JSON what users cannot rely on.

use std::collections::{HashMap, HashSet};

use rustdoc_types::{
    Attribute, Crate, GenericBound, GenericParamDefKind, Generics, Id, Item, ItemEnum, ItemSummary,
    Type, WherePredicate,
};

use super::paths::Public;

/// Traits that no stable program can use as a bound to any purpose.
const UNUSABLE: [&str; 5] =
    ["Drop", "Freeze", "StructuralPartialEq", "TrivialClone", "UnsafeUnpin"];

/// Hidden impls stay: those behind `2.0 * &x` are hidden only to keep a page short.
pub fn hidden_items(krate: &mut Crate) {
    let hidden = Attribute::Other("#[doc(hidden)]".into());
    krate.index.retain(|_, item| match &item.inner {
        ItemEnum::Impl(block) if block.trait_.is_some() => true,
        // Kept for their supertraits. Having no public path is what hides them.
        ItemEnum::Trait(_) => true,
        _ => !item.attrs.contains(&hidden),
    });
    let is_hidden = |item: &&Item| item.attrs.contains(&hidden);
    let left: HashSet<_> = krate.index.values().filter(is_hidden).map(|item| item.id).collect();
    for item in krate.index.values_mut() {
        match &mut item.inner {
            ItemEnum::Module(module) => module.items.retain(|id| !left.contains(id)),
            ItemEnum::Use(import) => import.id = import.id.filter(|id| !left.contains(id)),
            _ => {}
        }
    }
}

/// Drops the impls that promise nothing, and the spelling of bounds.
pub fn details(krate: &mut Crate, public: &Public) {
    let supertraits: HashMap<_, _> = (krate.index.values())
        .filter_map(|item| match &item.inner {
            ItemEnum::Trait(it) if !public.contains_key(&item.id) => {
                Some((item.id, it.bounds.clone()))
            }
            _ => None,
        })
        .collect();
    let Crate { index, paths, .. } = krate;
    index.retain(|_, item| match &mut item.inner {
        ItemEnum::Impl(block) => {
            // An auto trait may be inferred in one tree and written out in the other.
            block.is_unsafe = false;
            respell(&mut block.generics, paths);
            let name = block.trait_.as_ref().and_then(|it| paths.get(&it.id)?.path.last());
            // A blanket impl is listed once, with its trait, and not with each type that it covers.
            block.blanket_impl.is_none()
                && !block.is_negative
                && !name.is_some_and(|name| UNUSABLE.contains(&&**name))
        }
        ItemEnum::Function(it) => {
            respell(&mut it.generics, paths);
            true
        }
        ItemEnum::Trait(it) => {
            let mut bounds = visible(&it.bounds, &supertraits);
            bounds.sort_by_key(|bound| bound_name(bound, paths));
            bounds.dedup_by_key(|bound| bound_name(bound, paths));
            if it.bounds.iter().filter_map(trait_of).any(|id| supertraits.contains_key(&id)) {
                item.attrs.push(sealed());
            }
            it.bounds = bounds;
            true
        }
        _ => true,
    });
}

/// The mark of a trait that had a private supertrait.
pub fn sealed() -> Attribute {
    Attribute::Other("sealed".into())
}

pub fn trait_of(bound: &GenericBound) -> Option<Id> {
    match bound {
        GenericBound::TraitBound { trait_, .. } => Some(trait_.id),
        _ => None,
    }
}

/// `bounds`, with each private trait replaced by what it implies.
fn visible(bounds: &[GenericBound], private: &HashMap<Id, Vec<GenericBound>>) -> Vec<GenericBound> {
    let replace = |bound| match trait_of(bound).and_then(|id| private.get(&id)) {
        Some(implied) => visible(implied, private),
        None => vec![bound.clone()],
    };
    bounds.iter().flat_map(replace).collect()
}

/// Moves the parameters' bounds to the `where` clause, and sorts them. Those of an auto trait come in
/// the order of the private fields.
fn respell(generics: &mut Generics, paths: &HashMap<Id, ItemSummary>) {
    for param in &mut generics.params {
        let GenericParamDefKind::Type { bounds, is_synthetic: false, .. } = &mut param.kind else {
            continue;
        };
        let (this, mut all) = (Type::Generic(param.name.clone()), std::mem::take(bounds));
        generics.where_predicates.retain_mut(|predicate| match predicate {
            WherePredicate::BoundPredicate { type_, bounds, generic_params }
                if *type_ == this && generic_params.is_empty() =>
            {
                all.append(bounds);
                false
            }
            _ => true,
        });
        all.sort_by_key(|bound| bound_name(bound, paths));
        generics.where_predicates.extend((!all.is_empty()).then_some(
            WherePredicate::BoundPredicate { type_: this, bounds: all, generic_params: Vec::new() },
        ));
    }
}

fn bound_name(bound: &GenericBound, paths: &HashMap<Id, ItemSummary>) -> String {
    let path = trait_of(bound).and_then(|id| paths.get(&id));
    path.map_or_else(|| format!("{bound:?}"), |summary| summary.path.join("::"))
}
