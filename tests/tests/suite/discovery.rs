//! Finding devices on machines with broken, slow, old and mixed platforms.

use std::ffi::CStr;
use std::sync::atomic::{AtomicU8, Ordering::SeqCst};
use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use cl_hl::{Context, Device, ErrorKind, Platform, Version};
use cl_sys::*;
use cl_tests::layer::{Devices, FakePlatform};
use cl_tests::{Child, Layer, with_layer};

use crate::scaffold::{AXPY, assert_error, axpy};

fn platform(name: &'static str, devices: Devices) -> FakePlatform {
    FakePlatform { devices, ..FakePlatform::new(name, (1, 2)) }
}

fn assert_transfers_work(ctx: &Context) {
    let queue = ctx.queue_builder().profiling(true).build().unwrap();
    let mut x = queue.upload(&[1, 2, 3]).unwrap();
    queue.fill(&mut x.slice_mut(1..).unwrap(), 7).unwrap();
    assert_eq!(queue.download(&x).unwrap(), [1, 7, 7]);
}

#[test]
fn without_a_library_the_list_is_empty_and_the_error_names_what_was_tried() {
    cl_tests::skip_if_posing();
    Child::new().env("CL_SYS_LIBRARY", "no-such-opencl").run(|| {
        assert_eq!(Device::all().unwrap(), []);
        assert_error(
            &Context::new().unwrap_err(),
            ErrorKind::NoDevice,
            &["no-such-opencl", "install"],
        );
    });
}

#[test]
fn an_empty_and_a_failing_platform_do_not_hide_the_third() {
    with_layer(|layer| {
        let empty = platform("empty", Devices::Status(CL_DEVICE_NOT_FOUND));
        let broken = platform("broken", Devices::Status(CL_OUT_OF_RESOURCES));
        layer.fake_platforms([empty.clone(), broken.clone(), FakePlatform::new("third", (1, 2))]);
        assert_eq!(Device::all().unwrap().len(), 1);
        let ctx = Context::new().unwrap();
        assert_eq!(ctx.device().name().unwrap(), "third device");
        assert_transfers_work(&ctx);
        drop(ctx);

        layer.heal();
        layer.fake_platforms([empty, broken]);
        let facts = ["empty", "broken", "OUT_OF_RESOURCES", "install"];
        assert_error(&Context::new().unwrap_err(), ErrorKind::NoDevice, &facts);
    });
}

#[test]
fn the_best_device_wins_wherever_it_is_listed_unless_the_user_chooses() {
    let choices =
        [("", "delta"), ("cpu", "alpha"), ("GPU", "delta"), ("1", "beta"), ("Gamma", "gamma")];
    for (wish, expected) in choices {
        Child::new().env("CL_HL_DEVICE", wish).run(|| {
            Layer::watch(|layer| {
                layer.fake_platforms([
                    platform("alpha", Devices::One(CL_DEVICE_TYPE_CPU)),
                    platform("beta", Devices::One(CL_DEVICE_TYPE_ACCELERATOR)),
                    platform("gamma", Devices::One(CL_DEVICE_TYPE_GPU)),
                    platform("delta", Devices::One(CL_DEVICE_TYPE_GPU)),
                ]);
                let discrete = Device::all().unwrap()[3].as_core().as_raw() as usize;
                layer.on("clGetDeviceInfo", move |call| match call.key() {
                    Some(CL_DEVICE_HOST_UNIFIED_MEMORY) => {
                        let unified = cl_bool::from(call.get::<usize>("device") != discrete);
                        call.answer(&unified.to_ne_bytes())
                    }
                    _ => call.forward(),
                });
                let chosen = Context::new().unwrap().device().name().unwrap();
                assert_eq!(chosen, format!("{expected} device"), "CL_HL_DEVICE={wish}");
            });
        });
    }
}

#[test]
fn threads_that_make_the_first_call_together_get_the_same_list() {
    with_layer(|layer| {
        // The first caller starts the driver, and until it is done others find nothing.
        for (name, nothing) in [
            ("clGetPlatformIDs", CL_PLATFORM_NOT_FOUND_KHR),
            ("clGetDeviceIDs", CL_DEVICE_NOT_FOUND),
        ] {
            let [cold, starting, ready] = [0, 1, 2];
            let state = AtomicU8::new(cold);
            layer.on(name, move |call| {
                match state.compare_exchange(cold, starting, SeqCst, SeqCst) {
                    Ok(_) => {
                        thread::sleep(Duration::from_millis(100));
                        let reply = call.forward();
                        state.store(ready, SeqCst);
                        reply
                    }
                    Err(now) if now == starting => call.reply(nothing),
                    Err(_) => call.forward(),
                }
            });
        }
        let together = Arc::new(Barrier::new(8));
        let threads = [(); 8].map(|()| {
            let together = Arc::clone(&together);
            thread::spawn(move || {
                together.wait();
                Device::all().unwrap()
            })
        });
        let lists = threads.map(|thread| thread.join().unwrap());
        assert!(!lists[0].is_empty());
        assert!(lists.iter().all(|list| *list == lists[0]), "{lists:?}");
    });
}

/// The layer fails the test if a call reaches a platform that is too old for it.
#[test]
fn old_and_new_platforms_work_side_by_side() {
    with_layer(|layer| {
        let real = Context::new().unwrap().device().version();
        let newest = (real.major, real.minor);
        let old_device = FakePlatform {
            device_version: (1, 2),
            ..FakePlatform::new("mixed", newest.min((2, 1)))
        };
        layer.fake_platforms([
            FakePlatform::new("old", (1, 2)),
            FakePlatform::new("new", newest),
            old_device,
        ]);

        let devices = Device::all().unwrap();
        assert_eq!(
            Vec::from_iter(devices.iter().map(Device::version)),
            [Version::V1_2, real, Version::V1_2]
        );
        for device in &devices {
            let ctx = Context::builder().devices(std::slice::from_ref(device)).build().unwrap();
            assert_transfers_work(&ctx);
            if device.version() > Version::V1_2 {
                continue;
            }
            let (queue, kernel) =
                (ctx.queue().unwrap(), ctx.build(AXPY).unwrap().kernel("axpy").unwrap());
            let (x, mut y) = (queue.upload(&[1, 2]).unwrap(), queue.zeros(2).unwrap());
            axpy(&queue, &kernel, 3, &x, &mut y).unwrap();
            assert_eq!(queue.download(&y).unwrap(), [3, 6]);

            assert_error(
                &device.svm_capabilities().unwrap_err(),
                ErrorKind::Unsupported,
                &["2.0", "1.2"],
            );
            let refused = [
                device.as_core().host_timer().map(drop),
                // SAFETY: no other thread uses the kernel.
                unsafe { kernel.as_core().duplicate() }.map(drop),
                ctx.as_core().on_destroyed(|| ()),
            ];
            for result in refused {
                assert_error(&result.unwrap_err().into(), ErrorKind::Unsupported, &["1.2"]);
            }
        }
    });
}

#[test]
fn an_extension_is_resolved_only_on_the_platform_that_has_it() {
    /// # Safety
    /// `size` is null or valid for a write.
    unsafe extern "system" fn no_gl_devices(
        _: *const isize,
        _: u32,
        _: usize,
        _: *mut u8,
        size: *mut usize,
    ) -> cl_int {
        // SAFETY: by the caller's promise.
        unsafe { size.as_mut() }.into_iter().for_each(|size| *size = 0);
        CL_SUCCESS
    }

    with_layer(|layer| {
        let listing = |name, extensions| FakePlatform {
            extensions: Some(extensions),
            ..FakePlatform::new(name, (1, 2))
        };
        layer.fake_platforms([
            listing("without", "cl_khr_gl_sharing_not"),
            listing("with", "a cl_khr_gl_sharing b"),
        ]);
        let [without, with] = Platform::all().unwrap().try_into().unwrap();
        let owner = with.as_core().as_raw() as usize;
        layer.on("clGetExtensionFunctionAddress*", move |call| {
            // SAFETY: the name is a C string, and the address is null or that function.
            unsafe {
                let is_there =
                    call.find("platform").is_none_or(|platform: usize| platform == owner)
                        && CStr::from_ptr(call.get("func_name")) == c"clGetGLContextInfoKHR";
                call.reply_with(if is_there {
                    no_gl_devices as *mut ()
                } else {
                    std::ptr::null_mut()
                })
            }
        });

        // SAFETY: no properties at all are valid ones.
        let ask = |platform: &Platform| unsafe { platform.as_core().gl_devices(&[], true) };
        assert_eq!(ask(&with).unwrap(), []);
        assert_error(
            &ask(&without).unwrap_err().into(),
            ErrorKind::Unsupported,
            &["clGetGLContextInfoKHR"],
        );
        let lists_it = |platform: Platform| {
            platform.devices().unwrap()[0].has_extension("cl_khr_gl_sharing").unwrap()
        };
        assert_eq!([without, with].map(lists_it), [false, true]);
    });
}

#[test]
fn a_version_that_cannot_be_read_counts_as_the_oldest() {
    with_layer(|layer| {
        for text in [
            "",
            "\0",
            "3.0\0",
            "Mesa 22.3\0",
            "OpenCL 1.2 CUDA 12.4\0",
            "OpenCL 3\0",
            "OpenCL 99999.0\0",
        ] {
            layer.heal();
            layer.fake_platforms([FakePlatform::new("vague", (1, 2))]);
            layer.answer("clGetPlatformInfo", CL_PLATFORM_VERSION, text);
            layer.answer("clGetDeviceInfo", CL_DEVICE_VERSION, text);
            assert_eq!(Platform::all().unwrap()[0].version(), Version::V1_2, "{text:?}");
            let ctx = Context::new().unwrap();
            assert_eq!(ctx.device().version(), Version::V1_2, "{text:?}");
            assert_transfers_work(&ctx);
        }
    });
}

#[test]
fn pocl_without_its_cache_folder_is_not_called_missing() {
    if cfg!(not(unix)) {
        cl_tests::skip("the variables are those of PoCL on Unix");
    }
    cl_tests::skip_if_posing();
    let file = tempfile::NamedTempFile::new().unwrap();
    let child = cl_tests::Child::new().env("XDG_CACHE_HOME", file.path());
    child.env("POCL_CACHE_DIR", file.path().join("pocl")).run(|| {
        if !cl_hl::Device::all().unwrap().is_empty() {
            cl_tests::skip("PoCL is not the only driver");
        }
        let error = cl_tests::refused(
            Context::new(),
            ErrorKind::NoDevice,
            &["cache folder", "XDG_CACHE_HOME"],
        );
        assert!(!error.to_string().contains("install"), "{error}");
    });
}
