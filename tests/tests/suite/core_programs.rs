//! Options, sources and sequences of safe program calls that some driver crashes on.

use std::fmt::Debug;
use std::time::{Duration, Instant};

use cl_core::*;
use cl_tests::{Child, Driver, Ending, Layer, refused};

use crate::core_lifetimes::{in_child, set_up};

const SEVEN: &str = "kernel void k(global int *o) { *o = 7; }";

fn source(ctx: &Context, text: &str) -> Program {
    ctx.create_program_with_source(&[text]).unwrap()
}

fn built(ctx: &Context, text: &str) -> Program {
    let program = source(ctx, text);
    program.build(&[], "").unwrap();
    program
}

fn compiled(ctx: &Context, text: &str) -> Program {
    let program = source(ctx, text);
    program.compile(&[], "", &[]).unwrap();
    program
}

/// What one work item of `kernel` writes to its one argument.
fn answer(kernel: &Kernel) -> i32 {
    let ctx = kernel.info(info::kernel::CONTEXT).unwrap();
    let device = &ctx.info(info::context::DEVICES).unwrap()[0];
    let queue = ctx.create_queue(device, QueueProperties::empty()).unwrap();
    let (mem, mut out) = (ctx.create_buffer_from(MemFlags::empty(), &[0]).unwrap(), [0]);
    // SAFETY: one work item touches one element, and the read blocks.
    unsafe {
        kernel.set_arg_mem(0, &mem).unwrap();
        queue.enqueue_kernel(kernel, WorkSize::new(&[1]), Events::none()).unwrap();
        queue
            .enqueue_read_buffer(&mem, Blocking::Yes, 0, &raw mut out[..], Events::none())
            .unwrap();
    }
    out[0]
}

#[track_caller]
fn assert_says<T: Debug>(result: Result<T, impl Into<Error>>, fact: &str) {
    let message = result.map_err(Into::into).unwrap_err().to_string();
    assert!(message.contains(fact), "{fact:?} is missing from: {message}");
}

#[test]
fn malformed_options_are_refused_by_all_three_steps() {
    in_child(|_, ctx| {
        let (program, object) = (source(&ctx, SEVEN), compiled(&ctx, SEVEN));
        for (options, fact) in [
            ("-D", "has no value"),
            ("-w -I ", "has no value"),
            ("-I /my kernels", "is no option"),
            ("-DN=1 + 2", "is no option"),
        ] {
            assert_says(program.build(&[], options), fact);
            assert_says(program.compile(&[], options, &[]), fact);
            assert_says(ctx.link_program(&[], options, &[&object]), fact);
        }
    });
}

#[test]
fn options_that_a_driver_splits_its_own_way_work_or_are_refused() {
    in_child(|_, ctx| {
        let odd = [
            r"-DA\ -D",
            "-D'A -D",
            "-D'A=1 b'",
            r"-DA=a\ b",
            r#"-DA=""#,
            r#"-DA="a b""#,
            "-",
            "-- x",
            "-O2 word",
            "-U A b",
            "@missing",
            "\t",
        ];
        let repeated = ["-g ".repeat(300), "-cl-denorms-are-zero ".repeat(100)];
        for options in odd.into_iter().chain(repeated.iter().map(String::as_str)) {
            let program = source(&ctx, SEVEN);
            if program.build(&[], options).is_ok() {
                assert_eq!(program.info(info::program::KERNEL_NAMES).unwrap(), "k", "{options}");
            }
        }
        let options = "-create-library -enable-link-options".to_owned()
            + &" -cl-fast-relaxed-math".repeat(60);
        let library = ctx.link_program(&[], &options, &[&compiled(&ctx, SEVEN)]);
        if matches!(Driver::current(), Driver::Pocl3 | Driver::Pocl7) {
            assert_says(library, "more than PoCL has room for");
        }
    });
}

#[test]
fn a_macro_may_have_a_name_of_one_letter() {
    in_child(|_, ctx| {
        let program = source(&ctx, "kernel void k(global int *o) { *o = N + SIX; }");
        program.build(&[], "-D N -D SIX=6").unwrap();
        assert_eq!(answer(&program.create_kernel("k").unwrap()), 7);
    });
}

#[test]
fn options_that_only_this_driver_cannot_take_are_a_build_error() {
    let options = match Driver::current() {
        Driver::Pocl3 | Driver::Pocl7 => r"-DA\ -D",
        Driver::Rusticl | Driver::Oclgrind => "-O2 word",
        _ => cl_tests::skip("the driver refuses bad options itself"),
    };
    Child::new().poisoned().run(|| {
        let ctx = cl_hl::Context::new().unwrap();
        let program = ctx.program().source("k.cl", SEVEN).option(options).build();
        refused(program, cl_hl::ErrorKind::Build, &[options]);
    });
}

#[test]
fn a_deep_source_builds_on_a_small_stack() {
    // PoCL would find the program in its cache, and not compile it.
    Child::new().env("POCL_KERNEL_CACHE", "0").run(|| {
        let (_, ctx) = set_up();
        let arms =
            String::from_iter((1..2000).map(|arm| format!("else if (x == {arm}) *o = {arm};\n")));
        let text = format!(
            "kernel void k(global int *o) {{ const int x = 7; if (x == 0) *o = 0; {arms} }}"
        );
        let _kept = ctx.clone();
        let steps = move || {
            let linked = ctx.link_program(&[], "", &[&compiled(&ctx, &text)]).unwrap();
            let program = built(&ctx, &text);
            assert!(!program.binaries().unwrap()[0].1.is_empty());
            [linked.create_kernels().unwrap().remove(0), program.create_kernel("k").unwrap()]
        };
        let kernels = std::thread::Builder::new().stack_size(256 << 10).spawn(steps).unwrap();
        assert_eq!(kernels.join().unwrap().each_ref().map(answer), [7, 7]);
    });
}

#[test]
fn a_kernel_with_a_long_name_runs_or_is_refused() {
    for (len, has_cache) in [(252, true), (253, false), (280, true), (5000, false)] {
        Child::new().poisoned().env("CL_HL_CACHE_DIR", "").run(|| {
            let (folder, name) = (tempfile::tempdir().unwrap(), "k".repeat(len));
            let builder = cl_hl::Context::builder();
            let builder =
                if has_cache { builder.cache_dir(folder.path().join("cache")) } else { builder };
            let ctx = builder.build().unwrap();
            let text = format!("{SEVEN} kernel void {name}(global int *o) {{ *o = 8; }}");
            let [_, program] = [(); 2].map(|()| ctx.build(&text).unwrap());
            assert_eq!(program.kernel_names().unwrap(), ["k", &name]);
            assert_eq!(answer(program.kernel("k").unwrap().as_core()), 7);

            let all = program.as_core().create_kernels();
            let (kernel, saved, binaries) =
                (program.kernel(&name), program.save(), program.binaries());
            if Driver::current() == Driver::Pocl3 && len > 252 {
                for error in [kernel.unwrap_err(), saved.unwrap_err(), binaries.unwrap_err()] {
                    assert!(error.to_string().contains("name has over 252 bytes"), "{error}");
                }
                return assert_says(all, "name has over 252 bytes");
            }
            assert_eq!((all.unwrap().len(), binaries.unwrap().len()), (2, 1));
            // SAFETY: the bytes are as they were saved.
            let loaded = unsafe { ctx.load(&saved.unwrap()) }.unwrap();
            for kernel in [kernel, loaded.kernel(&name)] {
                assert_eq!(answer(kernel.unwrap().as_core()), 8);
            }
        });
    }
}

/// NVIDIA's own listing corrupts the heap, so the names come from its assembly.
#[test]
fn long_names_are_not_asked_of_nvidia() {
    Child::new().run(|| {
        Layer::watch(|layer| {
            layer.pose_as_nvidia();
            let (program, name) = (built(&set_up().1, SEVEN), "k".repeat(280));
            let ptx =
                format!("\t// .globl\tone\n.entry one(\n)\n.visible .entry {name}()\n.func two(\n");
            layer.answer("clGetProgramInfo", sys::CL_PROGRAM_BINARY_SIZES, ptx.len().to_ne_bytes());
            layer.on("clGetProgramInfo", move |call| match call.key() {
                Some(sys::CL_PROGRAM_BINARIES) => {
                    // SAFETY: the value is a list of pointers, and the first has the room asked for.
                    unsafe {
                        (*call.get::<*const *mut u8>("param_value"))
                            .copy_from(ptx.as_ptr(), ptx.len())
                    };
                    call.reply(sys::CL_SUCCESS)
                }
                _ => call.forward(),
            });
            assert_eq!(program.info(info::program::NUM_KERNELS).unwrap(), 2);
            assert_eq!(program.info(info::program::KERNEL_NAMES).unwrap(), format!("one;{name}"));
        })
    });
}

#[test]
fn a_header_with_a_long_name_compiles_or_is_refused() {
    in_child(|_, ctx| {
        let header = source(&ctx, "int unused(void);");
        let result = source(&ctx, SEVEN).compile(&[], "", &[(&"h".repeat(5000), &header)]);
        match Driver::current() {
            Driver::Pocl3 | Driver::Pocl7 => assert_says(result, "name has over 512 bytes"),
            _ => result.unwrap(),
        }
    });
}

#[test]
fn a_program_is_built_again_only_without_kernels() {
    in_child(|_, ctx| {
        let program = built(
            &ctx,
            "#ifndef ADD\n#define ADD 0\n#endif\nkernel void k(global int *o) { *o = 7 + ADD; }",
        );
        let kernel = program.create_kernels().unwrap().remove(0).clone();
        // Intel's runtime disowns a program that was dropped.
        let _kept = Some(program).filter(|_| Driver::current() == Driver::Intel);
        let program = kernel.info(info::kernel::PROGRAM).unwrap();
        assert_says(program.build(&[], "-DADD=1"), "CL_INVALID_OPERATION");
        assert_says(program.compile(&[], "-DADD=1", &[]), "CL_INVALID_OPERATION");
        assert_eq!(kernel.info(info::kernel::FUNCTION_NAME).unwrap(), "k");
        drop(kernel);
        program.build(&[], "-DADD=1").unwrap();
        assert_eq!(answer(&program.create_kernel("k").unwrap()), 8);
    });
}

#[test]
fn a_kernel_may_be_adopted_after_its_program_is_dropped() {
    in_child(|_, ctx| {
        let kernel = built(&ctx, SEVEN).create_kernel("k").unwrap();
        // SAFETY: `kernel` keeps the handle valid.
        assert_eq!(answer(&unsafe { Kernel::from_raw(kernel.as_raw()) }.unwrap()), 7);
    });
}

#[test]
fn a_binary_may_be_asked_before_its_build_and_be_built_twice() {
    in_child(|device, ctx| {
        let binary = built(&ctx, SEVEN).binaries().unwrap().remove(0).1;
        // SAFETY: the binary is the driver's own.
        let program = unsafe { ctx.create_program_with_binaries(&[(&device, &binary)]) }.unwrap();
        // Some drivers know the kernels already.
        assert_eq!(program.info(info::program::NUM_KERNELS).unwrap_or(1), 1);
        (0..2).for_each(|_| program.build(&[], "").unwrap());
        assert_eq!(answer(&program.create_kernel("k").unwrap()), 7);
    });
}

#[test]
fn only_distinct_compiled_programs_of_the_context_are_linked() {
    in_child(|device, ctx| {
        let (object, failed) = (compiled(&ctx, SEVEN), source(&ctx, "nonsense"));
        failed.compile(&[], "", &[]).unwrap_err();
        for input in [source(&ctx, SEVEN), failed, built(&ctx, "int one(void) { return 1; }")] {
            assert_says(ctx.link_program(&[], "", &[&input]), "CL_INVALID_OPERATION");
            assert_says(ctx.link_program(&[], "", &[&object, &input]), "CL_INVALID_OPERATION");
        }
        assert_says(ctx.link_program(&[], "", &[]), "CL_INVALID_VALUE");
        assert_says(ctx.link_program(&[], "", &[&object, &object]), "given twice");
        assert_says(set_up().1.link_program(&[], "", &[&object]), "another context");

        let library = ctx.link_program(&[], "-create-library", &[&object]).unwrap();
        assert_says(library.build(&[], ""), "CL_INVALID_OPERATION");
        let linked = ctx.link_program(&[device.clone(), device], "", &[&library]).unwrap();
        assert_eq!(answer(&linked.create_kernel("k").unwrap()), 7);
    });
}

#[test]
fn a_name_that_two_inputs_define_is_a_link_error() {
    if Driver::current() != Driver::Oclgrind {
        cl_tests::skip("the other drivers decide this themselves");
    }
    in_child(|_, ctx| {
        for text in [SEVEN, "int one(void) { return 1; }", "constant int ONE = 1;"] {
            let [a, b] = [text; 2].map(|text| compiled(&ctx, text));
            assert_says(ctx.link_program(&[], "", &[&a, &b]), "CL_LINK_PROGRAM_FAILURE");
        }
        // What is static, or only declared, may come twice.
        let shared = "int sum(void); static __attribute__((noinline)) int own(void) { return get_global_size(0); }";
        let [a, b] = [
            "kernel void k(global int *o) { *o = sum() * own(); }",
            "int sum(void) { return 6 + own(); }",
        ]
        .map(|text| compiled(&ctx, &format!("{shared} {text}")));
        let linked = ctx.link_program(&[], "", &[&a, &b]).unwrap();
        assert_eq!(linked.info(info::program::KERNEL_NAMES).unwrap(), "k");
    });
}

#[test]
fn a_kernel_that_cannot_be_made_is_an_error_among_all_kernels_too() {
    let body = || {
        let (_, ctx) = set_up();
        let program =
            source(&ctx, "int missing(void); kernel void k(global int *o) { *o = missing(); }");
        let kernels = program.build(&[], "").and_then(|()| program.create_kernels());
        assert!(kernels.is_err(), "{kernels:?}");
    };
    // Oclgrind's report is expected here, so the output is not passed on.
    Child::new().poisoned().inspect(body, |outcome| {
        assert_eq!(outcome.ending, Ending::Passed, "{}", outcome.output);
    });
}

#[test]
fn a_device_of_another_context_is_refused() {
    cl_tests::with_two_devices(|count| {
        let (device, ctx) = set_up();
        let stranger = match Driver::current() {
            Driver::Intel => device.create_sub_devices(Partition::Equally(1)).unwrap().remove(0),
            _ if count == 2 => {
                let all = device.info(info::device::PLATFORM).unwrap().devices(DeviceType::ALL);
                all.unwrap().into_iter().find(|other| *other != device).unwrap()
            }
            _ => cl_tests::skip("the driver has no second device"),
        };
        let (program, devices) = (source(&ctx, SEVEN), [stranger]);
        assert_says(program.build(&devices, ""), "CL_INVALID_DEVICE");
        assert_says(program.compile(&devices, "", &[]), "CL_INVALID_DEVICE");
        assert_says(ctx.link_program(&devices, "", &[&compiled(&ctx, SEVEN)]), "CL_INVALID_DEVICE");
    });
}

#[test]
fn a_link_for_one_of_two_devices_works_or_is_refused() {
    cl_tests::with_two_devices(|count| {
        if count < 2 {
            cl_tests::skip("the driver has no second device");
        }
        let platform = set_up().0.info(info::device::PLATFORM).unwrap();
        let devices = platform.devices(DeviceType::ALL).unwrap();
        let ctx = Context::new(&devices, None).unwrap();
        let object = compiled(&ctx, SEVEN);
        ctx.link_program(&devices[..1], "", &[&object]).unwrap();
        assert_says(ctx.link_program(&devices[1..], "", &[&object]), "in their order");
        let object = source(&ctx, SEVEN);
        object.compile(&devices[1..], "", &[]).unwrap();
        assert_says(ctx.link_program(&[], "", &[&object]), "in their order");
    });
}

#[test]
fn a_program_may_be_asked_while_another_thread_builds_it() {
    in_child(|device, ctx| {
        let (program, start) = (built(&ctx, SEVEN), Instant::now());
        std::thread::scope(|scope| {
            let builder = scope.spawn(|| {
                while start.elapsed() < Duration::from_secs(2) {
                    program.build(&[], "-w").unwrap();
                }
            });
            while !builder.is_finished() {
                // rusticl lists the kernel once for each build.
                let names = program.info(info::program::KERNEL_NAMES).unwrap();
                assert!(names.split(';').all(|name| name == "k"), "{names}");
                let kind = program.build_info(&device, info::build::BINARY_TYPE).unwrap();
                assert_eq!(kind, BinaryType::EXECUTABLE);
            }
        });
    });
}
