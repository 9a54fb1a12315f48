//! What differs between operating systems and processors.

use cl_hl::{Context, ErrorKind};
use cl_sys::*;
use cl_tests::layer::{Devices, FakePlatform};
use cl_tests::{Child, Layer, refused, with_layer};

#[test]
fn the_advice_on_installing_is_for_this_system() {
    cl_tests::skip_if_posing();
    Child::new().env("CL_SYS_LIBRARY", "no-such-opencl").run(|| {
        let message = refused(Context::new(), ErrorKind::NoDevice, &["install"]).to_string();
        let (system, processor) = (std::env::consts::OS, std::env::consts::ARCH);
        for (words, applies) in [
            ("apt-get", system == "linux"),
            ("pocl-opencl-icd:i386", (system, processor) == ("linux", "x86")),
            ("Intel's CPU Runtime", system == "windows" && processor != "aarch64"),
            ("brew", system == "macos"),
            ("<uses-native-library", system == "android"),
        ] {
            assert_eq!(message.contains(words), applies, "{words}: {message}");
        }
    });
}

fn gpu(name: &'static str) -> FakePlatform {
    FakePlatform { devices: Devices::One(CL_DEVICE_TYPE_GPU), ..FakePlatform::new(name, (1, 2)) }
}

#[test]
fn a_gpus_own_driver_wins_over_the_layer_on_direct3d() {
    for wish in ["", "gpu", "device"] {
        Child::new().env("CL_HL_DEVICE", wish).run(|| {
            Layer::watch(|layer| {
                layer.fake_platforms([gpu("OpenCLOn12"), gpu("vendor")]);
                // Only the layer's device claims memory of its own, which otherwise ranks first.
                let layered = cl_hl::Device::all().unwrap()[0].as_core().as_raw() as usize;
                layer.on("clGetDeviceInfo", move |call| match call.key() {
                    Some(CL_DEVICE_HOST_UNIFIED_MEMORY) => {
                        let unified = cl_bool::from(call.get::<usize>("device") != layered);
                        call.answer(&unified.to_ne_bytes())
                    }
                    _ => call.forward(),
                });
                assert_eq!(Context::new().unwrap().device().to_string(), "vendor device");
            });
        });
    }
}

#[test]
fn the_layer_on_direct3d_serves_a_gpu_without_a_driver() {
    with_layer(|layer| {
        layer.fake_platforms([FakePlatform::new("cpu", (1, 2)), gpu("OpenCLOn12")]);
        assert_eq!(Context::new().unwrap().device().to_string(), "OpenCLOn12 device");
    });
}

#[test]
fn a_large_download_asks_for_huge_pages() {
    if cfg!(windows) || !std::path::Path::new("/sys/kernel/mm/transparent_hugepage").exists() {
        cl_tests::skip("the system has no transparent huge pages");
    }
    let ctx = Context::new().unwrap();
    let queue = ctx.queue().unwrap();
    let bytes = queue.download(&queue.zeros::<u8>(8 << 20).unwrap()).unwrap();
    let middle = bytes[4 << 20..].as_ptr().addr() as u64;
    let holds_it = |line: &str| {
        let (start, end) = line.split(' ').next()?.split_once('-')?;
        let [start, end] = [start, end].map(|it| u64::from_str_radix(it, 16).ok());
        Some((start?..end?).contains(&middle))
    };
    let maps = std::fs::read_to_string("/proc/self/smaps").unwrap();
    let mut lines = maps.lines().skip_while(|line| holds_it(line) != Some(true));
    let flags = lines.find(|line| line.starts_with("VmFlags:")).unwrap();
    assert!(flags.contains(" hg"), "no advice arrived: {flags}");
}

/// 32-bit x86 aligns these fields to four bytes, and OpenCL C to eight.
#[test]
fn a_declared_struct_keeps_the_hosts_alignment_of_wide_numbers() -> cl_hl::Result<()> {
    crate::scaffold::structs! {
        Inner { tag: u32, wide: [i64; 2] }
        Outer { tag: u32, wide: u64, more: u32, inner: Inner }
    }
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let source =
        "kernel void edit(global Outer *x) { x[1].wide += x[1].inner.wide[1] + x[1].more; }";
    let program = ctx.program().declare::<Outer>().source("edit.cl", source).build()?;
    let outer =
        Outer { tag: 1, wide: 1 << 40, more: 2, inner: Inner { tag: 3, wide: [4, 1 << 33] } };
    let mut x = queue.upload(&[outer; 2])?;
    // SAFETY: one work item touches the second of two elements.
    unsafe { queue.launch(&program.kernel("edit")?, 1, &mut x) }?;
    assert_eq!(queue.download(&x)?, [outer, Outer { wide: (1 << 40) + (1 << 33) + 2, ..outer }]);
    Ok(())
}
