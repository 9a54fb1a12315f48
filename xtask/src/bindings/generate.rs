//! Runs bindgen, and sorts its output into types, constants and tables of signatures.

use std::collections::HashSet;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use quote::ToTokens;
use regex::Regex;
use syn::visit_mut::VisitMut;
use syn::{ForeignItem, Item, Signature, parse_quote};

use super::constants::{Constant, Macros};
use super::older;
use crate::shell;

const HEADERS: [&str; 3] = ["CL/cl.h", "CL/cl_gl.h", "CL/cl_ext.h"];
const BANNER: &str = "// Written by `cargo xtask regen-bindings`. Do not edit.\n\n";

pub fn run(include: &Path, check: bool) -> Result<()> {
    let mut text = String::new();
    for header in HEADERS {
        let path = include.join(header);
        text +=
            &fs::read_to_string(&path).with_context(|| format!("reading {}", path.display()))?;
    }

    let (macros, is_older) = (Macros::default(), older::is_older(&text));
    let (mut types, mut functions) = (Vec::new(), Vec::new());
    for item in parse(include, if is_older { 300 } else { 310 }, &macros)?.items {
        match item {
            Item::Type(_) | Item::Struct(_) => types.push(item),
            Item::ForeignMod(block) => {
                functions.extend(block.items.into_iter().filter_map(|item| match item {
                    ForeignItem::Fn(function) => Some(function.sig),
                    _ => None,
                }));
            }
            _ => {}
        }
    }
    let aliases: HashSet<String> = (types.iter())
        .filter_map(|item| if let Item::Type(t) = item { Some(t.ident.to_string()) } else { None })
        .collect();
    let constants = macros.typed(&text, &aliases);

    let files = [
        ("tests/tests/abi/items.rs", abi_file(&types, &constants)?),
        ("cl-sys/src/generated/constants.rs", constants_file(&constants)?),
        ("cl-sys/src/generated/functions.rs", functions_file(functions, &text)?),
        ("cl-sys/src/generated/types.rs", pretty(types)),
    ];
    files.iter().try_for_each(|(file, body)| {
        let generated = format!("{BANNER}{body}");
        if is_older {
            return older::check(file, &generated);
        }
        shell::write_generated(file, &generated, check, "regen-bindings --headers DIR")
    })
}

fn parse(include: &Path, version: u32, macros: &Macros) -> Result<syn::File> {
    let scratch = shell::root().join("target/generator");
    fs::create_dir_all(&scratch)?;
    let bindings = bindgen::builder()
        .headers(HEADERS.map(|header| include.join(header).to_string_lossy().into_owned()))
        .clang_arg(format!("-I{}", include.display()))
        .clang_arg(format!("-DCL_TARGET_OPENCL_VERSION={version}"))
        .allowlist_file(r".*[/\\]cl(_gl|_ext)?\.h")
        .allowlist_type("cl_(u?(char|short|int|long)|half|float|double)")
        // Function typedefs repeat the tables, and libc's own names for integers are not portable.
        .blocklist_type("cl[A-Z].*_(t|fn)|__u?int.*_t")
        .parse_callbacks(Box::new(macros.clone()))
        .clang_macro_fallback()
        .clang_macro_fallback_build_dir(scratch)
        .use_core()
        .layout_tests(false)
        .generate_comments(false)
        .formatter(bindgen::Formatter::None)
        .generate()
        .context("bindgen cannot read the headers")?;
    let mut file = syn::parse_file(&bindings.to_string())?;
    Portable.visit_file_mut(&mut file);
    Ok(file)
}

/// Rewrites what bindgen chose for this machine into what is right on all.
struct Portable;

impl VisitMut for Portable {
    /// `CL_CALLBACK` is stdcall on 32-bit Windows.
    fn visit_abi_mut(&mut self, abi: &mut syn::Abi) {
        *abi = parse_quote!(extern "system");
    }

    /// The one anonymous union, in `cl_image_desc`, is two names for one `cl_mem`.
    fn visit_field_mut(&mut self, field: &mut syn::Field) {
        if field.ty.to_token_stream().to_string() == "_cl_image_desc__bindgen_ty_1" {
            *field = parse_quote!(pub mem_object: cl_mem);
        }
        syn::visit_mut::visit_field_mut(self, field);
    }

    fn visit_item_struct_mut(&mut self, item: &mut syn::ItemStruct) {
        item.attrs = vec![parse_quote!(#[repr(C)]), parse_quote!(#[derive(Debug, Copy, Clone)])];
        syn::visit_mut::visit_item_struct_mut(self, item);
    }
}

fn pretty(items: Vec<Item>) -> String {
    prettyplease::unparse(&syn::File { shebang: None, attrs: Vec::new(), items })
}

fn constants_file(constants: &[Constant]) -> Result<String> {
    let mut out = String::from("use super::types::*;\n\n");
    for Constant { name, ty, literal } in constants {
        writeln!(out, "pub const {name}: {ty} = {literal};")?;
    }
    Ok(out)
}

/// The names that the ABI test measures. It gets the values from the two compilers, not from here.
fn abi_file(types: &[Item], constants: &[Constant]) -> Result<String> {
    let mut out = String::from("items! {\n");
    for item in types {
        match item {
            Item::Type(alias) => writeln!(out, "    type {};", alias.ident)?,
            Item::Struct(record) => {
                let public =
                    record.fields.iter().filter(|f| matches!(f.vis, syn::Visibility::Public(_)));
                for field in public.filter_map(|field| field.ident.as_ref()) {
                    writeln!(out, "    field {}.{field};", record.ident)?;
                }
            }
            _ => {}
        }
    }
    for Constant { name, ty, .. } in constants {
        writeln!(out, "    {} {name};", if ty == "&str" { "text" } else { "integer" })?;
    }
    Ok(out + "}\n")
}

fn functions_file(functions: Vec<Signature>, headers: &str) -> Result<String> {
    let vendor_suffix =
        Regex::new("(KHR|EXT|APPLE|ARM|IMG|INTEL|LOADER|OCLICD|QCOM|PoCL|AMD|NV)$")?;
    let (extensions, core) =
        functions.into_iter().partition(|f| vendor_suffix.is_match(&f.ident.to_string()));
    let tables: [(_, _, Vec<_>); 2] =
        [("core_functions", "Api", core), ("extension_functions", "Extensions", extensions)];

    let mut out = String::new();
    for (name, table, functions) in tables {
        write!(
            out,
            "/// Calls the macro `$with` with the signature of every entry of [`{table}`](crate::{table}).\n\
             ///\n\
             /// The rows match this pattern, and expect `cl_sys::*` to be in scope:\n\
             ///\n\
             /// ```text\n\
             /// $(fn $name:ident($($arg:ident: $ty:ty),* $(,)?) -> $ret:ty, since($major:literal, $minor:literal);)*\n\
             /// ```\n\
             #[macro_export]\n\
             macro_rules! {name} {{\n    ($with:path) => {{ $with! {{\n"
        )?;
        for function in functions {
            let (major, minor) = since(&function.ident.to_string(), headers)?;
            let mut row = row(function);
            write!(row, ", since({major}, {minor});")?;
            row.lines().try_for_each(|line| writeln!(out, "    {line}"))?;
        }
        out += "    } };\n}\n\n";
    }
    out.pop();
    Ok(out)
}

/// A signature, formatted and indented once, with no trailing comma and no `;`.
fn row(mut function: Signature) -> String {
    if matches!(function.output, syn::ReturnType::Default) {
        function.output = parse_quote!(-> ());
    }
    let block = pretty(vec![parse_quote!(extern { #function; })]);
    let body = block.trim_start_matches("extern {\n").trim_end_matches(";\n}\n");
    body.replace(",\n    )", "\n    )")
}

/// The first version that has `function`, from the macro that ends its prototype.
fn since(function: &str, headers: &str) -> Result<(u8, u8)> {
    let suffix = format!(r"\b{function}\s*\([^;]*CL_API_SUFFIX__VERSION_(\d)_(\d)(_DEPRECATED)?");
    let Some(found) = Regex::new(&suffix)?.captures(headers) else { return Ok((1, 0)) };
    let version = (found[1].parse()?, found[2].parse()?);
    // A deprecated call is marked with its last version. Those of 1.x all date from 1.0, and the
    // only later one lived for a single version.
    Ok(if found.get(3).is_some() && version.0 == 1 { (1, 0) } else { version })
}
