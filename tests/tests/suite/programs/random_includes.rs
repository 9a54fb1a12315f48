//! Random sets of files, built by us and by the driver alone.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;

use cl_hl::{Context, Program, Result};
use fastrand::Rng;

use super::stored;

/// The sets of files in one program, which share no macro.
const SETS: usize = 12;
const FILES: usize = 5;
/// The first ones are the files' guards.
const MACROS: usize = FILES + 2;

#[derive(Clone)]
enum Item {
    Emit(u32),
    Include(usize),
    Define(usize),
    Undefine(usize),
    Once,
    If { defined: bool, name: usize, then: Vec<Item>, otherwise: Vec<Item> },
}

fn items(rng: &mut Rng, depth: usize) -> Vec<Item> {
    let item = |rng: &mut Rng| match rng.u8(..20) {
        0..5 => Item::Emit(rng.u32(1..1000)),
        5..8 if depth < 2 => Item::If {
            defined: rng.bool(),
            name: rng.usize(..MACROS),
            then: items(rng, depth + 1),
            otherwise: if rng.bool() { items(rng, depth + 1) } else { Vec::new() },
        },
        8 | 9 => Item::Define(rng.usize(..MACROS)),
        10 | 11 => Item::Undefine(rng.usize(..MACROS)),
        12 if depth > 0 => Item::Once,
        _ => Item::Include(rng.usize(..FILES)),
    };
    (0..rng.usize(1..5)).map(|_| item(rng)).collect()
}

fn file(rng: &mut Rng, id: usize) -> Vec<Item> {
    let body = [vec![Item::Emit(rng.u32(1..1000))], items(rng, 0)].concat();
    let guard = |name, then| Item::If { defined: false, name, then, otherwise: Vec::new() };
    let defining = |name| [&[Item::Define(name)], &body[..]].concat();
    match rng.u8(..8) {
        0 => body,
        1 => [vec![Item::Once], body].concat(),
        2 => vec![guard(id, [body, vec![Item::Define(id)]].concat())],
        3 => vec![Item::Emit(7), guard(id, defining(id)), Item::Emit(11)],
        4 => vec![Item::If { defined: true, name: id, then: Vec::new(), otherwise: defining(id) }],
        // Two files with one guard.
        5 => vec![guard(0, defining(0))],
        _ => vec![guard(id, defining(id))],
    }
}

/// Follows the files only to pass over sets that never end. The driver says what the rest mean.
#[derive(Default)]
struct Walk {
    defined: BTreeSet<usize>,
    once: BTreeSet<usize>,
    includes: usize,
}

impl Walk {
    fn ends(&mut self, files: &[Vec<Item>], (id, depth): (usize, usize), items: &[Item]) -> bool {
        items.iter().all(|item| {
            match item {
                Item::Include(header) if !self.once.contains(header) => {
                    self.includes += 1;
                    return depth < 20
                        && self.includes < 200
                        && self.ends(files, (*header, depth + 1), &files[*header]);
                }
                Item::If { defined, name, then, otherwise } => {
                    let holds = self.defined.contains(name) == *defined;
                    return self.ends(files, (id, depth), if holds { then } else { otherwise });
                }
                Item::Define(name) => _ = self.defined.insert(*name),
                Item::Undefine(name) => _ = self.defined.remove(name),
                Item::Once => _ = self.once.insert(id),
                Item::Emit(_) | Item::Include(_) => {}
            }
            true
        })
    }
}

struct Writer<'a> {
    rng: &'a mut Rng,
    set: usize,
    /// Whether includes may go through a macro.
    computes: bool,
    /// The most bytes of comment after a statement. Large files are not pasted in full at first.
    bulk: usize,
}

impl Writer<'_> {
    fn text(&mut self, id: Option<usize>, items: &[Item]) -> String {
        let (mut text, set) = (String::new(), self.set);
        for item in items {
            let style = self.rng.u8(..4);
            _ = match *item {
                Item::Emit(value) => {
                    let comment = "x".repeat(self.rng.usize(..=self.bulk));
                    writeln!(text, "h = h * 31 + {value} + __LINE__; // {comment}")
                }
                Item::Include(header) => match style {
                    0 => writeln!(text, "#include <{set}_{header}.h>"),
                    1 if id == Some(header) => writeln!(text, "#include __FILE__"),
                    2 if self.computes => writeln!(text, "#include NAME({set}_{header}.h)"),
                    _ => writeln!(text, " # include \"{set}_{header}.h\" /* why */"),
                },
                Item::Define(name) => writeln!(text, "#define M{set}_{name} 1"),
                Item::Undefine(name) => writeln!(text, "#undef M{set}_{name}"),
                Item::Once if style == 0 => writeln!(text, "_Pragma(\"once\")"),
                Item::Once => writeln!(text, "#pragma once"),
                Item::If { defined, name, ref then, ref otherwise } => {
                    let condition = match (defined, style) {
                        (true, 0) => format!("if defined M{set}_{name}"),
                        (true, _) => format!("ifdef M{set}_{name}"),
                        (false, 0) => format!("if !defined(M{set}_{name})"),
                        (false, 1) => format!("if M{set}_{name} == 0"),
                        (false, _) => format!("ifndef M{set}_{name}"),
                    };
                    let (then, otherwise) = (self.text(id, then), self.text(id, otherwise));
                    let between = if otherwise.is_empty() { "" } else { "#else\n" };
                    writeln!(text, "#{condition}\n{then}{between}{otherwise}#endif")
                }
            };
        }
        text
    }
}

/// Compares one program of random files, and returns the values of its sets.
pub fn compare(ctx: &Context, seed: u64) -> Result<Vec<u32>> {
    let (mut rng, folder) = (Rng::with_seed(seed), tempfile::tempdir()?);
    let (computes, bulk) = (seed % 4 == 1, if seed % 4 == 2 { 30_000 } else { 8 });
    let mut source = "#define NAME(x) #x\nkernel void k(global uint *out) { uint h;\n".to_owned();
    let (mut options, mut in_memory) = (String::new(), ctx.program());
    for set in 0..SETS {
        let (files, given, main) = loop {
            let files: Vec<_> = (0..FILES).map(|id| file(&mut rng, id)).collect();
            let given: BTreeSet<_> = (0..MACROS).filter(|_| rng.u8(..6) == 0).collect();
            let main = [items(&mut rng, 0), Vec::from([0, 1, 2].map(Item::Include))].concat();
            let mut walk = Walk { defined: given.clone(), ..Walk::default() };
            if walk.ends(&files, (FILES, 0), &main) && !walk.once.contains(&FILES) {
                break (files, given, main);
            }
        };
        let mut writer = Writer { rng: &mut rng, set, computes, bulk };
        for (id, items) in files.iter().enumerate() {
            let (name, text) = (format!("{set}_{id}.h"), writer.text(Some(id), items));
            fs::write(folder.path().join(&name), &text)?;
            in_memory = in_memory.header(name, text);
        }
        fs::write(folder.path().join(format!("{set}.h")), writer.text(None, &main))?;
        source += &format!("h = 1;\n#include \"{set}.h\"\nout[{set}] = h;\n");
        options.extend(given.iter().map(|name| format!(" -DM{set}_{name}")));
    }
    source += "}\n";

    let alone = ctx.as_core().create_program_with_source(&[&source])?;
    let search = crate::scaffold::search_option(folder.path());
    alone.build(&[], &format!("-cl-kernel-arg-info {search}{options}"))?;
    // SAFETY: nothing builds it again.
    let expected = stored::<u32>(&unsafe { Program::from_core(ctx, alone) }?, SETS)?;
    let ours = if seed % 4 == 3 { in_memory } else { ctx.program() };
    let ours = ours.source("k.cl", source).include_dir(folder.path()).option(options).build()?;
    assert_eq!(stored::<u32>(&ours, SETS)?, expected, "seed {seed}");
    Ok(expected)
}

#[test]
fn includes_mean_what_they_mean_to_the_driver_alone() -> Result<()> {
    let (ctx, mut values) = (Context::new()?, BTreeSet::new());
    for seed in 0..8 {
        values.extend(compare(&ctx, seed)?);
    }
    assert!(values.len() > 7 * SETS, "most sets must compute something: {values:?}");
    Ok(())
}
