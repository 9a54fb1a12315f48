//! Each crate alone, and each Cargo feature alone, on the oldest Rust.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::app::App;
use crate::shell;

/// The most crates that an application with the default features may have to build, ours included.
const MOST_CRATES: usize = 40;

/// A package, one feature of it, and statements that need both. The derive macros come through cl-hl.
const PARTS: &[(&str, &str, &str)] = &[
    ("cl-core-sys", "", "let _: cl_sys::cl_int = cl_sys::CL_SUCCESS;"),
    ("cl-core", "", "let _ = cl_core::Platform::all();"),
    ("cl-hl", "", "#[derive(Clone, Copy, cl_hl::ClType)] #[repr(C)] struct _Mass(f32);"),
    ("cl-hl", "ops", "let _ = |q, x: &mut cl_hl::Buffer<u32>| cl_hl::ops::sort(q, x);"),
    ("cl-hl", "array", "let _ = |x: &cl_hl::array::Array<f32>| x.sum().item();"),
    (
        "cl-hl",
        "kernel",
        "#[cl_hl::kernel] fn one(item: cl_hl::kernel::Item, x: &mut [u8]) { x[item.global_id(0)] = 1; }
        let _ = |q, x: &mut cl_hl::Buffer<u8>| one(q, 1, x);",
    ),
    ("cl-hl", "ndarray-0_17", "let _ = |x: &cl_hl::array::Array<f32>| x.to_ndarray::<ndarray::Ix2>();"),
    ("cl-hl", "num-complex-0_4", "let _ = <num_complex::Complex32 as cl_hl::ClType>::LAYOUT;"),
    ("cl-hl", "glam-0_34", "let _ = cl_hl::Float3::from(glam::Vec3::X);"),
    ("cl-hl-build", "", "let _ = cl_hl_build::Kernels::new(\"blur\");"),
];

/// `source` is what a dependency needs to find our crates, and `patches` ends the manifest.
pub fn check(folder: &Path, origin: &str, source: &str, patches: &str) -> Result<()> {
    for &(package, feature, statements) in PARTS {
        let features = if feature.is_empty() { String::new() } else { format!("{feature:?}") };
        let mut dependencies = format!(
            "{package} = {{ {source}, default-features = false, features = [{features}] }}\n"
        );
        // Such a feature is named after another crate and its version.
        if let Some((name, minor)) = feature.split_once("-0_") {
            dependencies += &format!("{name} = \"0.{minor}\"\n");
        }
        let name = format!("{origin}_{package}_{feature}").replace('-', "_");
        let program = format!("fn main() {{\n{statements}\n}}\n");
        let app =
            App::new(folder, name.trim_end_matches('_'), &(dependencies + patches), &program)?;
        App::check_with_oldest_rust(app.cargo("check"))?;
    }
    Ok(())
}

/// Fails if the table lacks one of cl-hl's features.
pub fn check_table() -> Result<()> {
    let metadata =
        shell::stdout(shell::cargo().args(["metadata", "--format-version=1", "--no-deps"]))?;
    let metadata: Value = serde_json::from_slice(&metadata)?;
    let packages = metadata["packages"].as_array().into_iter().flatten();
    let features =
        packages.filter(|it| it["name"] == "cl-hl").flat_map(|it| it["features"].as_object());
    for feature in features.flat_map(|it| it.keys()).filter(|it| *it != "default") {
        ensure!(PARTS.iter().any(|it| it.1 == feature), "no program uses the feature `{feature}`");
    }
    Ok(())
}

/// Counts what `app` builds besides itself, with the crates of build scripts and macros.
pub fn count_crates(app: &App) -> Result<()> {
    let mut tree = shell::cargo();
    tree.args(["tree", "--quiet", "--edges=normal,build", "--prefix=none"]).current_dir(&app.0);
    let tree = String::from_utf8(shell::stdout(&mut tree)?)?;
    let name_and_version = |line: &str| Vec::from_iter(line.split(' ').take(2)).join(" ");
    let crates = BTreeSet::from_iter(tree.lines().skip(1).map(name_and_version));
    ensure!(
        crates.len() <= MOST_CRATES,
        "an application builds over {MOST_CRATES} crates: {crates:?}"
    );
    eprintln!("an application builds {} crates", crates.len());
    Ok(())
}
