//! What users rely on besides an item's signature, which is all that `public_api` shows.

use rustdoc_types::{
    Attribute, Crate, GenericArg, GenericArgs, GenericParamDefKind, Generics, Id, Item, ItemEnum,
    StructKind, Type, VariantKind,
};

use super::prune::{sealed, trait_of};

pub fn of(krate: &Crate, item: &Item) -> Vec<String> {
    let get = |id: &Id| krate.index.get(id);
    let is_exhaustive = !item.attrs.contains(&Attribute::NonExhaustive);
    let only = |what: &str, ids: &[Id]| {
        let mut names: Vec<_> = ids.iter().map(|id| name_of(krate, id)).collect();
        // C's layout and an enum's discriminants and `Ord` depend on the order.
        let is_ordered = matches!(item.inner, ItemEnum::Enum(_))
            || item.attrs.iter().any(|attribute| matches!(attribute, Attribute::Repr(_)));
        if !is_ordered {
            names.sort_unstable();
        }
        format!("{what} only {{{}}}", names.join(", "))
    };
    let mut promises = Vec::new();
    match &item.inner {
        ItemEnum::Enum(it) if is_exhaustive => promises.push(only("has", &it.variants)),
        ItemEnum::Struct(it) if is_exhaustive => match &it.kind {
            StructKind::Unit => promises.push("has no fields".into()),
            StructKind::Tuple(fields) if fields.iter().all(Option::is_some) => {
                promises.push("has no other fields".into());
            }
            StructKind::Plain { fields, has_stripped_fields: false } => {
                promises.push(only("has", fields));
            }
            _ => {}
        },
        ItemEnum::Variant(it) if is_exhaustive => promises.push(match &it.kind {
            VariantKind::Struct { fields, .. } => only("has", fields),
            _ => "has no other fields".into(),
        }),
        ItemEnum::Trait(it) => {
            if !is_sealed(krate, item) {
                // A hidden item is no longer in the index, and may be required.
                let is_required = |id: &&Id| get(id).is_none_or(|it| !has_default(&it.inner));
                let required = Vec::from_iter(it.items.iter().filter(is_required).copied());
                promises.push(only("is open, and requires", &required));
            }
            promises.extend(it.is_dyn_compatible.then(|| "is dyn-compatible".into()));
        }
        ItemEnum::Function(it) if it.header.is_const => promises.push("is const".into()),
        ItemEnum::Macro(rules) => {
            let arms = rules.split_once('{').map_or("", |(_, arms)| arms).split("=> { ... };");
            let arms = arms.map(str::trim).filter(|&arm| arm != "}");
            promises.extend(arms.map(|arm| format!("takes {arm}")));
        }
        ItemEnum::Use(it) => {
            let target = it.id.and_then(|id| krate.paths.get(&id));
            promises.extend(target.map(|target| format!("is {}", target.path.join("::"))));
        }
        ItemEnum::StructField(type_) => promises.extend(convention(type_)),
        ItemEnum::TypeAlias(it) => promises.extend(convention(&it.type_)),
        _ => {}
    }
    promises.extend(defaults(krate, &item.inner));
    promises
}

fn name_of<'a>(krate: &'a Crate, id: &Id) -> &'a str {
    krate.index.get(id).and_then(|item| item.name.as_deref()).unwrap_or("_")
}

fn is_sealed(krate: &Crate, item: &Item) -> bool {
    let ItemEnum::Trait(it) = &item.inner else { return false };
    let mut supertraits = it.bounds.iter().filter_map(|bound| krate.index.get(&trait_of(bound)?));
    item.attrs.contains(&sealed()) || supertraits.any(|above| is_sealed(krate, above))
}

fn has_default(member: &ItemEnum) -> bool {
    match member {
        ItemEnum::Function(it) => it.has_body,
        ItemEnum::AssocConst { value, .. } => value.is_some(),
        _ => false,
    }
}

/// The safety and ABI of a function pointer, bare or in an `Option`.
fn convention(type_: &Type) -> Option<String> {
    match type_ {
        Type::FunctionPointer(it) => {
            let safety = if it.header.is_unsafe { "unsafe" } else { "safe" };
            Some(format!("is {safety}, with the ABI {:?}", it.header.abi))
        }
        Type::ResolvedPath(path) => match path.args.as_deref()? {
            GenericArgs::AngleBracketed { args, .. } => match args.first()? {
                GenericArg::Type(inner) => convention(inner),
                _ => None,
            },
            _ => None,
        },
        _ => None,
    }
}

/// The defaults of generic parameters, by the outermost name of each.
fn defaults(krate: &Crate, item: &ItemEnum) -> Vec<String> {
    let generics: &Generics = match item {
        ItemEnum::Struct(it) => &it.generics,
        ItemEnum::Enum(it) => &it.generics,
        ItemEnum::Trait(it) => &it.generics,
        ItemEnum::TypeAlias(it) => &it.generics,
        _ => return Vec::new(),
    };
    let default = |kind: &GenericParamDefKind| match kind {
        GenericParamDefKind::Const { default, .. } => default.clone(),
        GenericParamDefKind::Type { default: Some(type_), .. } => Some(match type_ {
            Type::ResolvedPath(path) => krate.paths.get(&path.id)?.path.join("::"),
            Type::Primitive(name) => name.clone(),
            _ => "some type".into(),
        }),
        _ => None,
    };
    (generics.params.iter().enumerate())
        .filter_map(|(i, it)| Some(format!("parameter {i} defaults to {}", default(&it.kind)?)))
        .collect()
}
