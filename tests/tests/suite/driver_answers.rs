//! Whatever a driver answers is kept, and never panics.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use cl_hl::{Context, ErrorKind, Result, Status};
use cl_sys::*;
use cl_tests::with_layer;

use crate::scaffold::{AXPY, assert_error, axpy};

#[test]
fn a_long_name_arrives_whole() {
    with_layer(|layer| {
        let name = "é".repeat(2500);
        for ending in ["\0", "", "\0\0\0"] {
            layer.answer("clGetDeviceInfo", CL_DEVICE_NAME, name.clone() + ending);
            assert_eq!(Context::new().unwrap().device().name().unwrap(), name);
        }
    });
}

#[test]
fn all_readable_text_of_a_damaged_log_arrives() {
    with_layer(|layer| {
        let log = b"first error\0second \xff\xfe part\0\0third\0";
        layer.answer("clGetProgramBuildInfo", CL_PROGRAM_BUILD_LOG, log);
        layer.fail("clBuildProgram", CL_BUILD_PROGRAM_FAILURE);
        let error = Context::new().unwrap().build(AXPY).map(drop).unwrap_err();
        assert_error(&error, ErrorKind::Build, &["first error", "second", "part", "third"]);
        assert!(error.build_logs()[0].text.contains("third"));
        layer.assert_no_leaks();
    });
}

#[test]
fn a_log_that_points_outside_the_source_still_shows_its_message() {
    with_layer(|layer| {
        layer.fail("clBuildProgram", CL_BUILD_PROGRAM_FAILURE);
        let ctx = Context::new().unwrap();
        let huge = "99999999999999999999999";
        for file in ["a.cl", "<kernel>", "input.cl", ""] {
            for place in [
                "0:0",
                "1:0",
                "1:5",
                "1:900",
                "900:1",
                "18446744073709551615:18446744073709551615",
                &format!("{huge}:{huge}"),
            ] {
                let log = format!("{file}:{place}: error: the cause\0");
                layer.answer("clGetProgramBuildInfo", CL_PROGRAM_BUILD_LOG, log);
                let error = ctx.program().source("a.cl", "// é€\n").build().unwrap_err();
                assert_error(&error, ErrorKind::Build, &["the cause"]);
            }
        }
    });
}

#[test]
fn unknown_codes_and_flag_bits_are_kept() {
    with_layer(|layer| {
        let kind = CL_DEVICE_TYPE_CPU | 1 << 40;
        layer.answer("clGetDeviceInfo", CL_DEVICE_TYPE, kind.to_ne_bytes());
        layer.answer("clGetDeviceInfo", CL_DEVICE_LOCAL_MEM_TYPE, 77u32.to_ne_bytes());
        let ctx = Context::new().unwrap();
        assert_eq!(ctx.device().device_type().unwrap().bits(), kind);
        assert_eq!(ctx.device().local_mem_type().unwrap().0, 77);

        for code in [-9999, 9999, i32::MIN] {
            layer.fail("clCreateCommandQueue*", code);
            let error = ctx.queue().unwrap_err();
            assert_error(&error, ErrorKind::Driver, &["clCreateCommandQueue", &code.to_string()]);
            assert_eq!(error.status(), Some(Status(code)));
        }
    });
}

#[test]
fn success_without_an_object_is_an_error() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let mut x = queue.upload(&[1, 2]).unwrap();
        layer.fail("clCreate*", CL_SUCCESS);
        layer.fail("clEnqueueMapBuffer", CL_SUCCESS);
        layer.fail("clEnqueueMarkerWithWaitList", CL_SUCCESS);
        let results = [
            Context::new().map(drop),
            ctx.queue().map(drop),
            ctx.build(AXPY).map(drop),
            ctx.user_event().map(drop),
            queue.zeros::<u64>(12345).map(drop),
            queue.map(&mut x).map(drop),
            queue.marker().map(drop),
        ];
        assert!(results.iter().all(Result::is_err), "{results:?}");
    });
}

#[test]
fn a_kernel_without_argument_info_loads_and_runs() {
    with_layer(|layer| {
        layer.fail("clGetKernelArgInfo", CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
        let ctx = Context::new().unwrap();
        let (queue, kernel) =
            (ctx.queue().unwrap(), ctx.build(AXPY).unwrap().kernel("axpy").unwrap());
        assert_eq!(kernel.signature().parameters()[0].type_name(), None);
        let (x, mut y) = (queue.upload(&[1, 2]).unwrap(), queue.upload(&[10, 20]).unwrap());
        axpy(&queue, &kernel, 2, &x, &mut y).unwrap();
        assert_eq!(queue.download(&y).unwrap(), [12, 24]);

        // SAFETY: both launches are refused.
        let (too_few, unknown_width) = unsafe {
            (queue.launch(&kernel, 2, (2, &x)), queue.launch(&kernel, 2, (2usize, &x, &mut y)))
        };
        assert_error(&too_few.unwrap_err(), ErrorKind::Argument, &["3", "2"]);
        assert_error(&unknown_width.unwrap_err(), ErrorKind::Argument, &["argument 0", "usize"]);
    });
}

/// Queries whose answers the library has to trust: handles, and whether a command still runs.
const TRUSTED: [cl_uint; 6] = [
    CL_DEVICE_PLATFORM,
    CL_CONTEXT_DEVICES,
    CL_PROGRAM_DEVICES,
    CL_PROGRAM_BINARIES,
    CL_PROGRAM_BINARY_SIZES,
    CL_EVENT_COMMAND_EXECUTION_STATUS,
];

#[test]
fn no_answer_to_any_query_panics_or_changes_a_result() {
    fn transfers() -> Result<()> {
        let ctx = Context::new()?;
        let queue = ctx.queue_builder().profiling(true).out_of_order(true).build()?;
        let mut x = queue.upload(&[1, 2, 3])?;
        queue.record(|queue| queue.fill(&mut x.slice_mut(1..)?, 7))?.1.duration()?;
        assert_eq!(queue.download(&x)?, [1, 7, 7]);
        Ok(())
    }

    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let (queue, program) = (ctx.queue().unwrap(), ctx.build(AXPY).unwrap());
        let launch = || {
            let kernel = program.kernel("axpy")?;
            println!("{kernel:?}");
            let (x, mut y) = (queue.upload(&[1, 2])?, queue.zeros(2)?);
            axpy(&queue, &kernel, 2, &x, &mut y)?;
            assert_eq!(queue.download(&y)?, [2, 4]);
            Ok(())
        };
        for program in [&transfers as &dyn Fn() -> Result<()>, &launch] {
            let queries = Arc::new(Mutex::new(BTreeSet::new()));
            let seen = Arc::clone(&queries);
            layer.on("clGet*", move |call| {
                let key = call.key().filter(|key| !TRUSTED.contains(key));
                seen.lock().unwrap().extend(key.map(|key| (call.name(), key)));
                call.forward()
            });
            program().unwrap();
            layer.heal();
            let queries = queries.lock().unwrap().clone();
            assert!(queries.len() > 5, "{queries:?}");

            let edits: [fn(Vec<u8>) -> Vec<u8>; 4] = [
                |_| Vec::new(),
                |real| vec![0; real.len()],
                |real| vec![0xff; real.len()],
                |real| real[..real.len() / 2].to_vec(),
            ];
            for ((query, key), edit) in
                queries.into_iter().flat_map(|query| edits.map(|edit| (query, edit)))
            {
                println!("{query} {key:#x} answers {:?}", edit(vec![1; 4]));
                layer.on(query, move |call| {
                    if call.key() == Some(key) { call.rewrite(edit) } else { call.forward() }
                });
                if let Err(error) = program() {
                    println!("{error}");
                }
                layer.heal();
            }
        }
    });
}

#[test]
fn offsets_that_nvidia_would_cut_to_32_bits_are_refused() {
    with_layer(|layer| {
        layer.pose_as_nvidia();
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let source = "kernel void k(global ulong *id) { *id = get_global_id(0); }";
        let (kernel, mut id) =
            (ctx.build(source).unwrap().kernel("k").unwrap(), queue.zeros::<u64>(1).unwrap());
        // SAFETY: the one launch that runs is one work item, which writes the one element.
        let mut launch = |grid| unsafe { queue.launch(&kernel, grid, &mut id) };
        launch(cl_hl::Grid::new(1).offset(i32::MAX)).unwrap();
        for grid in [cl_hl::Grid::new(1).offset(1u32 << 31), cl_hl::Grid::new([1, 1u32 << 31])] {
            assert_error(&launch(grid).unwrap_err(), ErrorKind::Grid, &["2147483647", "`ulong`"]);
        }
        assert_eq!(queue.download(&id).unwrap(), [i32::MAX as u64]);
    });
}
