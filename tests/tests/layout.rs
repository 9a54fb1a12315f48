//! The rules for how cl-hl's source is laid out. They read its text, and need no driver.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use syn::UseTree;

const MOST_UNSAFE_BLOCKS: usize = 80;
const MOST_UNSAFE_FILES: usize = 20;
const WORKAROUNDS: &str = "program/workarounds.rs";

/// The names on a path from the crate's root.
type Names = Vec<String>;

/// What the rules ask about one file's code, the bodies of macros included.
#[derive(Default)]
struct File {
    name: String,
    paths: Vec<Names>,
    /// Those that it declares, in order.
    modules: Names,
    words: BTreeSet<String>,
    /// The words after a `.` or `::`.
    members: BTreeSet<String>,
    unsafe_blocks: usize,
}

impl File {
    fn read(&mut self, module: &[String], tokens: TokenStream) {
        let tokens = Vec::from_iter(tokens);
        // A group has no text, so that it equals no word or sign.
        let text = |at: usize| match tokens.get(at) {
            None | Some(TokenTree::Group(_)) => String::new(),
            Some(token) => token.to_string(),
        };
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let before = |steps| text(at.wrapping_sub(steps));
            let mut end = at + 1;
            match token {
                // `pub(in crate::x)` imports nothing.
                TokenTree::Group(_) if before(1) == "pub" => {}
                TokenTree::Group(group) => {
                    let is_block = group.delimiter() == Delimiter::Brace;
                    self.unsafe_blocks += usize::from(is_block && before(1) == "unsafe");
                    let inner = (before(2) == "mod").then(|| before(1));
                    self.read(&[module, inner.as_slice()].concat(), group.stream());
                }
                TokenTree::Ident(word) if word == "use" && text(end) != "<" => {
                    end = (at..tokens.len()).find(|&at| text(at) == ";").unwrap();
                    let tree = (at + 1..end).skip_while(|&at| ["$", ":"].contains(&&*text(at)));
                    let tree = syn::parse2(tree.map(|at| tokens[at].clone()).collect());
                    let tree = tree.unwrap_or_else(|error| panic!("{}: use: {error}", self.name));
                    self.read_use(module.to_vec(), &tree);
                }
                TokenTree::Ident(word) if word == "crate" || word == "super" => {
                    let mut path = self.follow(module.to_vec(), text(at));
                    while text(end) == ":" && text(end + 1) == ":" {
                        path = self.follow(path, text(end + 2));
                        end += 3;
                    }
                    self.paths.push(path);
                }
                TokenTree::Ident(word) => {
                    self.words.insert(word.to_string());
                    if before(1) == "mod" {
                        self.modules.push(word.to_string());
                    } else if before(1) == "." || before(1) == ":" && before(2) == ":" {
                        self.members.insert(word.to_string());
                    }
                }
                _ => {}
            }
            at = end;
        }
    }

    /// Another crate's path counts as one below this module, and so leads to no other file.
    fn read_use(&mut self, path: Names, tree: &UseTree) {
        match tree {
            UseTree::Path(syn::UsePath { ident, tree, .. }) => {
                let path = self.follow(path, ident.to_string());
                self.read_use(path, tree);
            }
            UseTree::Name(syn::UseName { ident })
            | UseTree::Rename(syn::UseRename { ident, .. }) => {
                let path = self.follow(path, ident.to_string());
                self.paths.push(path);
            }
            UseTree::Glob(_) => self.paths.push(path),
            UseTree::Group(group) => {
                group.items.iter().for_each(|tree| self.read_use(path.clone(), tree));
            }
        }
    }

    fn follow(&mut self, mut path: Names, name: String) -> Names {
        match name.as_str() {
            "crate" => path.clear(),
            "super" => _ = path.pop(),
            "self" => {}
            _ => path.push(name.clone()),
        }
        self.words.insert(name);
        path
    }
}

/// The files of cl-hl, by their modules.
fn files() -> BTreeMap<Names, File> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../cl-hl/src");
    let (mut pending, mut files) = (vec![root.clone()], BTreeMap::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
            continue;
        }
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        let Some(stem) = name.strip_suffix(".rs") else { continue };
        let module: Names =
            stem.split('/').filter(|it| !["lib", "mod"].contains(it)).map(String::from).collect();
        let mut file = File { name, ..File::default() };
        file.read(&module, fs::read_to_string(path).unwrap().parse().unwrap());
        files.insert(module, file);
    }
    files
}

/// For each file's module, those of the other files that its paths lead into.
fn imports(files: &BTreeMap<Names, File>) -> BTreeMap<&[String], BTreeSet<&[String]>> {
    let mut imports = BTreeMap::<_, BTreeSet<_>>::new();
    for (module, file) in files {
        let deepest = file.paths.iter().filter_map(|path| {
            (0..=path.len()).rev().map(|len| &path[..len]).find(|it| files.contains_key(*it))
        });
        imports.insert(&module[..], deepest.filter(|it| it != module).collect());
    }
    imports
}

#[track_caller]
fn refuse(rule: &str, faults: impl IntoIterator<Item = String>) {
    let faults = Vec::from_iter(BTreeSet::from_iter(faults));
    assert!(faults.is_empty(), "{rule}:\n  {}", faults.join("\n  "));
}

#[test]
fn no_files_import_each_other_in_a_cycle() {
    let files = files();
    let imports = imports(&files);
    let shortest_cycle = |start| {
        let (mut ways, mut seen) = (vec![vec![start]], BTreeSet::new());
        while !ways.is_empty() {
            let way = ways.remove(0);
            for &next in &imports[way[way.len() - 1]] {
                let longer = [&way[..], &[next]].concat();
                if next == start {
                    return Some(Vec::from_iter(longer.iter().map(|&it| &*files[it].name)));
                }
                // lib.rs imports nearly all, and the next test names the files that import it.
                ways.extend((!next.is_empty() && seen.insert(next)).then_some(longer));
            }
        }
        None
    };
    let cycles = imports.keys().copied().filter(|it| !it.is_empty()).filter_map(shortest_cycle);
    refuse("imports go in a cycle", cycles.map(|cycle| cycle.join(" -> ")));
}

#[test]
fn modules_import_only_those_before_them() {
    let files = files();
    let place = |top| files[&[][..]].modules.iter().position(|name| name == top);
    let mut faults = Vec::new();
    for (module, imported) in imports(&files) {
        let Some(own) = module.first() else { continue };
        let later = imported.iter().filter(|it| it.first().is_none_or(|it| place(it) > place(own)));
        faults.extend(later.map(|&it| format!("{} -> {}", files[module].name, files[it].name)));
    }
    refuse("a module imports from lib.rs, or from one that comes after it there", faults);
}

fn outside_driver() -> impl Iterator<Item = File> {
    files().into_values().filter(|file| !file.name.starts_with("driver/"))
}

#[test]
fn only_the_driver_folder_issues_commands() {
    let mut faults = Vec::new();
    for File { name, members, .. } in outside_driver() {
        let refused = members.iter().filter(|method| {
            method.starts_with("enqueue_") || method.starts_with("set_arg") && name != WORKAROUNDS
        });
        faults.extend(refused.map(|method| format!("{name}: {method}")));
    }
    refuse("the driver is called outside driver/", faults);
}

#[test]
fn only_two_places_know_of_quirks() {
    let knowing = outside_driver().filter(|file| file.words.contains("quirks"));
    let faults = knowing.map(|file| file.name).filter(|name| name != WORKAROUNDS);
    refuse(&format!("`quirks` is named outside driver/ and {WORKAROUNDS}"), faults);
}

#[test]
fn unsafe_code_is_small_and_in_few_files() {
    let counts = files().into_values().map(|file| (file.name, file.unsafe_blocks));
    let counts = BTreeMap::from_iter(counts.filter(|&(_, blocks)| blocks > 0));
    let (blocks, files) = (counts.values().sum::<usize>(), counts.len());
    assert!(
        blocks <= MOST_UNSAFE_BLOCKS && files <= MOST_UNSAFE_FILES,
        "{blocks} unsafe blocks in {files} files, but the limit is {MOST_UNSAFE_BLOCKS} in {MOST_UNSAFE_FILES}: {counts:#?}"
    );
}
