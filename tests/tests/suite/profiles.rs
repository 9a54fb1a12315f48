//! What a profiling queue tells about its commands.

use std::time::Duration;

use cl_hl::{Context, ErrorKind, Profile, Queue, Staging};
use cl_sys::*;
use cl_tests::{refused, with_layer};
use tinyjson::JsonValue;

use crate::scaffold::{AXPY, axpy};

fn profiling<'ctx>(ctx: &'ctx Context, name: &str) -> Queue<'ctx> {
    ctx.queue_builder().profiling(true).name(name).build().unwrap()
}

fn listed(profile: &Profile) -> Vec<(&str, usize)> {
    profile.commands().iter().map(|command| (command.name(), command.bytes)).collect()
}

#[test]
fn it_lists_commands_with_their_names_bytes_and_times() {
    let ctx = Context::new().unwrap();
    let queue = profiling(&ctx, "main");
    let kernel = ctx.build(AXPY).unwrap().kernel("axpy").unwrap();
    let (x, mut y) = (queue.upload(&[1; 100]).unwrap(), queue.zeros(100).unwrap());
    axpy(&queue, &kernel, 2, &x, &mut y).unwrap();
    let ((), recorded) = queue.record(|queue| axpy(queue, &kernel, 3, &x, &mut y)).unwrap();
    queue.finish().unwrap();
    assert_eq!(queue.download(&y.slice(..10).unwrap()).unwrap(), [5; 10]);

    let profile = queue.profile().unwrap();
    let expected = [("write", 400), ("fill", 400), ("axpy", 0), ("axpy", 0), ("read", 40)];
    assert_eq!(listed(&profile), expected);
    let commands = profile.commands();
    assert_eq!(commands[3].duration(), recorded.duration().unwrap());
    let (_, total) = profile.totals().into_iter().find(|(name, _)| *name == "axpy").unwrap();
    assert_eq!((total.count, total.time), (2, commands[2].duration() + commands[3].duration()));

    queue.clear_profile();
    queue.copy(&mut y, &x).unwrap();
    assert_eq!(listed(&queue.profile().unwrap()), [("copy", 400)]);
    refused(ctx.queue().unwrap().profile(), ErrorKind::Unsupported, &["profiling(true)"]);
}

#[test]
fn an_operation_is_kept_apart_from_a_kernel_of_its_name() {
    let ctx = Context::new().unwrap();
    let queue = profiling(&ctx, "main");
    let mut x = queue.zeros::<i32>(1).unwrap();
    let mine = ctx.build("kernel void assign() {}").unwrap().kernel("assign").unwrap();
    // SAFETY: the kernel does nothing.
    unsafe { queue.launch(&mine, 1, ()) }.unwrap();
    cl_hl::ops::assign(&queue, &mut x, 1).unwrap();
    assert_eq!(listed(&queue.profile().unwrap()), [("fill", 4), ("assign", 0), ("ops_assign", 0)]);
}

#[test]
fn a_staged_transfer_is_one_command_with_all_its_time() {
    with_layer(|layer| {
        let ctx = Context::builder().staging(Staging::Always).build().unwrap();
        let queue = profiling(&ctx, "main");
        let delay = Duration::from_millis(5);
        layer.on("clEnqueueWriteBuffer", move |call| {
            std::thread::sleep(delay);
            call.forward()
        });
        let (_, recorded) = queue.record(|queue| queue.upload(&vec![1u8; 1 << 20])).unwrap();
        let (profile, chunks) = (queue.profile().unwrap(), layer.calls("clEnqueueWriteBuffer"));
        assert_eq!(listed(&profile), [("write", 1 << 20)]);
        assert!(chunks > 1 && recorded.duration().unwrap() >= delay * chunks as u32);
        assert_eq!(profile.commands()[0].duration(), recorded.duration().unwrap());
    });
}

#[test]
fn the_table_and_the_trace_show_the_drivers_times() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let awkward = "a \"queue\"\\\n\u{1}</script> é";
        let (up, down) = (profiling(&ctx, awkward), profiling(&ctx, "down"));
        let mut x = up.upload(&[0u8; 4000]).unwrap();
        up.write(&mut x, &[1; 4000]).unwrap();
        down.download(&x).unwrap();

        let times = |queue: &Queue, start: u64, end: u64| {
            let answer =
                |key, time: u64| layer.answer("clGetEventProfilingInfo", key, time.to_ne_bytes());
            answer(CL_PROFILING_COMMAND_START, (1 << 60) + start);
            answer(CL_PROFILING_COMMAND_END, (1 << 60) + end);
            queue.profile().unwrap()
        };
        let profile = times(&up, 0, 2000).merge(times(&down, 2001, 2501));
        let table = profile.to_string();
        let rows: Vec<Vec<_>> =
            table.lines().map(|line| line.split_whitespace().collect()).collect();
        assert_eq!(rows[0], ["command", "count", "total", "mean", "GB/s"]);
        assert_eq!(rows[1], ["write", "2", "4.00µs", "2.00µs", "2.00"]);
        assert_eq!(rows[2], ["read", "1", "500.00ns", "500.00ns", "8.00"]);

        let mut json = Vec::new();
        profile.write_trace(&mut json).unwrap();
        let trace: JsonValue = String::from_utf8(json).unwrap().parse().unwrap();
        let events: &Vec<_> = trace["traceEvents"].get().unwrap();
        let [_, first, second, write, _, read] = &events[..] else { panic!("{trace:?}") };
        assert_eq!(first["args"]["name"], awkward.to_owned().into());
        assert_eq!([&write["tid"], &read["tid"]], [&first["tid"], &second["tid"]]);
        assert_ne!(write["tid"], read["tid"]);
        assert_eq!([&read["ts"], &read["dur"]], [&2.001.into(), &0.5.into()]);
        refused(profile.write_trace(&mut [0u8; 9][..]), ErrorKind::Io, &["writing a trace"]);
    });
}

#[test]
fn a_long_run_keeps_its_totals_but_not_all_its_commands() {
    let ctx = Context::new().unwrap();
    let queue = profiling(&ctx, "main");
    let mut x = queue.zeros::<u32>(1).unwrap();
    for round in 1..66_000 {
        queue.fill(&mut x, round).unwrap();
        if round % 1000 == 0 {
            queue.finish().unwrap();
        }
    }
    let profile = queue.profile().unwrap();
    let (name, total) = profile.totals()[0];
    assert_eq!((name, total.count, total.bytes), ("fill", 66_000, 264_000));
    assert_eq!(profile.commands().len(), 65_536);
}

#[test]
fn events_are_released_although_nobody_asks_for_the_profile() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let queue = profiling(&ctx, "main");
        let mut x = queue.zeros::<u32>(1).unwrap();
        (0..1000).for_each(|round| queue.write(&mut x, &[round]).unwrap());
        assert!(layer.live().get("cl_event").is_none_or(|&held| held < 300));
    });
}
