//! Names items as users do. Rustdoc names them by the private module that defines them.

use std::collections::{HashMap, VecDeque};

use rustdoc_types::{Crate, Id, ItemEnum};

/// Stands for whatever users cannot name.
pub const PRIVATE: &str = "{private}";

/// The shortest public path of each module's item that has one.
pub type Public = HashMap<Id, Vec<String>>;

/// For the crates that were read so far, from where an item is defined to its public path.
pub type Known = HashMap<Vec<String>, Vec<String>>;

/// Rewrites the crate's table of paths, and adds its items to `known`.
pub fn make_public(krate: &mut Crate, known: &mut Known) -> Public {
    let public = public_paths(krate);
    for (id, summary) in &mut krate.paths {
        let path = &mut summary.path;
        if let Some(short) = public.get(id) {
            known.insert(std::mem::replace(path, short.clone()), short.clone());
        } else if let Some(short) = known.get(path) {
            path.clone_from(short);
        } else if known.contains_key(&path[..1]) || summary.crate_id == 0 {
            *path = vec![PRIVATE.into()];
        } else if !["core", "alloc", "std"].contains(&&*path[0]) && path.len() > 2 {
            // Another version of a dependency may have moved it.
            path.drain(1..path.len() - 1);
        }
    }
    public
}

fn public_paths(krate: &Crate) -> Public {
    let name = |id| krate.index.get(id).and_then(|item| item.name.clone());
    let mut public = Public::new();
    let mut queue = VecDeque::from([(krate.root, Vec::from_iter(name(&krate.root)))]);
    while let Some((id, path)) = queue.pop_front() {
        let Some(item) = krate.index.get(&id).filter(|_| !public.contains_key(&id)) else {
            continue;
        };
        let mut members = members(krate, &item.inner);
        members.sort();
        queue.extend(members.into_iter().map(|(name, id)| (id, [&path[..], &[name]].concat())));
        public.insert(id, path);
    }
    public
}

/// What a module offers, its re-exports included.
fn members(krate: &Crate, module: &ItemEnum) -> Vec<(String, Id)> {
    let ItemEnum::Module(module) = module else { return Vec::new() };
    let mut found = Vec::new();
    for item in module.items.iter().filter_map(|id| krate.index.get(id)) {
        match &item.inner {
            ItemEnum::Use(import) if import.is_glob => {
                let source = import.id.and_then(|id| krate.index.get(&id));
                found.extend(source.into_iter().flat_map(|source| members(krate, &source.inner)));
            }
            ItemEnum::Use(import) => found.extend(import.id.map(|id| (import.name.clone(), id))),
            ItemEnum::Module(inner) if inner.is_stripped => {}
            _ => found.extend(item.name.clone().map(|name| (name, item.id))),
        }
    }
    found
}
