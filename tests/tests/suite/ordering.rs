//! Commands on one allocation run in the order they were issued, and nothing else is held back.

use std::sync::mpsc;
use std::thread;

use cl_core::info;
use cl_hl::{Context, QueueProperties, Result};
use cl_sys::cl_event;
use cl_tests::{Driver, Layer, isolated, known_faults, with_layer, with_two_devices};

use crate::scaffold::{all_devices, cross};

const SOURCE: &str = "
    kernel void add(global uint *x, global const uint *amount) { x[get_global_id(0)] += *amount; }";

#[test]
fn many_threads_share_kernels_and_buffers() {
    const ROUNDS: u32 = 100;
    let test = || -> Result<()> {
        let ctx = all_devices();
        let (shared_queue, add) = (ctx.queue()?, ctx.build(SOURCE)?.kernel("add")?);
        let totals = [shared_queue.zeros::<u32>(4096)?, shared_queue.zeros::<u32>(4096)?];
        let work = |thread: u32| -> Result<()> {
            let device = &ctx.devices()[thread as usize % ctx.devices().len()];
            let own_queue = ctx
                .queue_builder()
                .device(device)
                .out_of_order(thread.is_multiple_of(3))
                .build()?;
            let mut amount = own_queue.zeros::<u32>(1)?;
            for round in 0..ROUNDS {
                let queue = if round % 4 == 0 { &shared_queue } else { &own_queue };
                let total = &totals[round as usize % 2];
                own_queue.fill(&mut amount, thread + round)?;
                // SAFETY: there is a work item for each element of the total.
                unsafe { queue.launch(&add, total.len(), (total.aliased(), &amount)) }?;
                if round % 10 == 0 {
                    let seen = own_queue.download(total)?;
                    assert!(
                        seen.iter().all(|value| *value == seen[0]),
                        "a read ran beside a write"
                    );
                }
            }
            Ok(())
        };
        thread::scope(|s| (0..8).for_each(|thread| _ = s.spawn(move || work(thread).unwrap())));
        for (total, first) in totals.iter().zip(0..) {
            let expected = (0..8)
                .flat_map(|thread| (first..ROUNDS).step_by(2).map(move |round| thread + round))
                .sum();
            assert!(shared_queue.download(total)? == vec![expected; 4096], "an addition was lost");
        }
        Ok(())
    };
    known_faults::check(|| with_two_devices(|_| test().unwrap()));
}

/// A wrong dependency would hang this, hence the child process.
#[test]
fn a_held_queue_holds_back_only_what_it_conflicts_with() {
    let test = |second_queue_comes_late: bool| -> Result<()> {
        let ctx = Context::new()?;
        let held = ctx.queue()?;
        let early = (!second_queue_comes_late).then(|| ctx.queue()).transpose()?;
        let (mut before, mut source, mut behind) = (held.zeros(2)?, held.zeros(2)?, held.zeros(2)?);
        held.fill(&mut before, 1)?;
        held.fill(&mut source, 2)?;
        let gate = ctx.user_event()?;
        held.wait_for(gate.event())?;
        held.copy(&mut behind, &source)?;

        let free = early.map_or_else(|| ctx.queue(), Ok)?;
        assert_eq!(free.download(&before)?, [1, 1]);
        assert_eq!(free.download(&source)?, [2, 2], "readers run together");
        free.fill(&mut source, 3)?;
        let result = free.download_async(&behind)?;
        drop(held);
        gate.complete()?;
        assert_eq!(result.wait()?, [2, 2]);
        assert_eq!(free.download(&source)?, [3, 3]);
        Ok(())
    };
    known_faults::check(|| isolated(|| [false, true].into_iter().try_for_each(test).unwrap()));
}

/// More readers than a track remembers for one queue. PoCL often orders them by itself, so the wait
/// lists are checked too.
#[test]
fn a_write_waits_for_each_of_many_readers_on_an_out_of_order_queue() {
    const READERS: usize = 50;
    let test = |layer: &Layer| -> Result<()> {
        let ctx = Context::new()?;
        let is_nvidia = ctx.device().platform()?.name()? == "NVIDIA CUDA";
        let (readers, writer) = (ctx.queue_builder().out_of_order(true).build()?, ctx.queue()?);
        // Some drivers get in-order queues only, which make no events until they have met.
        cross(&writer, &readers);
        let mut source = writer.upload(&[1])?;
        let mut copies = (0..READERS).map(|_| writer.upload(&[0])).collect::<Result<Vec<_>>>()?;
        let gate = ctx.user_event()?;
        readers.wait_for(gate.event())?;

        let (sender, commands) = mpsc::channel();
        layer.on("clEnqueue*", move |call| {
            let (after, reply) = (call.wait_list(), call.forward());
            // SAFETY: these queues give every command room for its event.
            let event = unsafe { *call.get::<*mut cl_event>("event") };
            _ = sender.send((event.addr(), Vec::from_iter(after.iter().map(|event| event.addr()))));
            reply
        });
        copies.iter_mut().try_for_each(|copy| readers.copy(copy, &source))?;
        writer.fill(&mut source, 2)?;
        layer.heal();
        gate.complete()?;
        for copy in &copies {
            assert_eq!(writer.download(copy)?, [1]);
        }

        let mut commands = Vec::from_iter(commands.try_iter());
        let (_, mut awaited) = commands.pop().unwrap();
        if is_nvidia {
            // There a marker notes what is ahead of a queue's first command behind a gate.
            assert_eq!(commands.pop().map(|(_, after)| after), Some(vec![]));
        }
        assert_eq!(commands.len(), READERS);
        assert!(awaited.len() <= 16, "{}", awaited.len());
        let is_in_order = (readers.as_core().info(info::queue::PROPERTIES)?)
            .intersection(QueueProperties::OUT_OF_ORDER)
            .is_empty();
        for (index, (event, after)) in commands.into_iter().enumerate().rev() {
            let is_implied = is_in_order && index < READERS - 1;
            assert!(is_implied || awaited.contains(&event), "reader {index} is not waited for");
            awaited.extend(after);
        }
        Ok(())
    };
    with_layer(|layer| test(layer).unwrap());
    if Driver::current() == Driver::Pocl3 {
        with_layer(|layer| {
            layer.pose_as_nvidia();
            test(layer).unwrap();
        });
    }
}
