//! What a build script and cargo tell each other.

use std::env;
use std::path::Path;

fn setting(name: &str) -> Option<String> {
    env::var(format!("CARGO_CFG_TARGET_{name}")).ok()
}

fn is_build_script() -> bool {
    setting("ARCH").is_some()
}

/// What the layout of types depends on. Outside a build script it is that of 64-bit systems.
#[derive(Clone, Copy)]
pub struct Target {
    pub is_32_bit: bool,
    /// The alignment of `u64` and `f64` in Rust. In OpenCL C it is always 8.
    pub widest_align: usize,
}

impl Target {
    pub fn get() -> Self {
        let is = |name, value| setting(name).is_some_and(|it| it == value);
        let is_loose = is("ARCH", "x86") && !is("OS", "windows");
        Self { is_32_bit: is("POINTER_WIDTH", "32"), widest_align: if is_loose { 4 } else { 8 } }
    }
}

pub fn warn(text: &str) {
    for line in text.lines() {
        match is_build_script() {
            true => println!("cargo::warning={line}"),
            false => eprintln!("warning: {line}"),
        }
    }
}

/// `path` has no line break.
pub fn watch(path: &Path) {
    if is_build_script() {
        println!("cargo::rerun-if-changed={}", path.display());
    }
}
