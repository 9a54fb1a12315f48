//! What the other parts of the guard take from rustdoc's JSON.

use std::collections::BTreeMap;

use rustdoc_types::{Crate, ItemEnum, Type};

use super::paths::Public;

/// For each public constant, an expression whose `Debug` text shows its value.
pub fn constants(krate: &Crate, public: &Public) -> Vec<String> {
    let mut found = Vec::new();
    for item in krate.index.values() {
        match &item.inner {
            ItemEnum::Constant { type_, .. } if !is_list(type_) => {
                found.extend(public.get(&item.id).map(|path| path.join("::")));
            }
            ItemEnum::Impl(block) if block.trait_.is_none() && block.generics.params.is_empty() => {
                let Type::ResolvedPath(owner) = &block.for_ else { continue };
                let Some(path) = public.get(&owner.id) else { continue };
                // A flag's `Debug` text is only its name.
                let bits =
                    if has_bits(krate, &krate.index[&owner.id].inner) { ".bits()" } else { "" };
                for member in block.items.iter().filter_map(|id| krate.index.get(id)) {
                    if let (ItemEnum::AssocConst { type_, .. }, Some(name)) =
                        (&member.inner, &member.name)
                        && !is_list(type_)
                    {
                        found.push(format!("{}::{name}{bits}", path.join("::")));
                    }
                }
            }
            _ => {}
        }
    }
    found
}

/// Lists such as `Feature::ALL` are meant to grow.
fn is_list(type_: &Type) -> bool {
    matches!(type_, Type::BorrowedRef { type_, .. } if matches!(**type_, Type::Slice(_)))
}

fn has_bits(krate: &Crate, owner: &ItemEnum) -> bool {
    let ItemEnum::Struct(owner) = owner else { return false };
    owner.impls.iter().filter_map(|id| krate.index.get(id)).any(|block| {
        matches!(&block.inner, ItemEnum::Impl(block)
            if block.trait_.as_ref().is_some_and(|it| it.path.ends_with("Flags")))
    })
}

/// The documentation that has examples, named after the file and line where it was.
pub fn pages(krate: &Crate) -> BTreeMap<String, String> {
    let mut pages = BTreeMap::new();
    for item in krate.index.values().filter(|item| item.crate_id == 0) {
        if let (Some(docs), Some(span)) = (&item.docs, &item.span)
            && docs.contains("```")
        {
            let place = format!("{}_{}", span.filename.display(), span.begin.0);
            pages.insert(place.replace(|c: char| !c.is_alphanumeric(), "_"), docs.clone());
        }
    }
    pages
}
