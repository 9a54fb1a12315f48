//! Commands on one allocation run in the order they were issued, and nothing else is held back.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use cl_core::info;
use cl_hl::{Buffer, Context, Kernel, Queue, QueueProperties, Result, Transfer, UserEvent};
use cl_sys::cl_event;
use cl_tests::{Layer, isolated, known_faults, with_layer, with_two_devices};
use fastrand::Rng;

use crate::scaffold::all_devices;

/// `blend` does not commute with itself, so any two commands out of order change the result.
const SOURCE: &str = "
    kernel void blend(global uint *to, ulong to_at, global const uint *from, ulong from_at, uint salt) {
        size_t i = get_global_id(0);
        to[to_at + i] = to[to_at + i] * 31 + from[from_at + i] + salt;
    }
    kernel void stir(global uint *x, uint salt) { x[get_global_id(0)] = x[get_global_id(0)] * 7 + salt; }
    kernel void add(global uint *x, global const uint *amount) { x[get_global_id(0)] += *amount; }";

/// Room for a view at every driver's sub-buffer alignment.
const LEN: usize = 160;
const ALIGNED: usize = 128;

/// Random commands on a device, beside what they would do one after another.
struct Run<'ctx> {
    ctx: &'ctx Context,
    kernels: &'ctx [Kernel<'ctx>; 2],
    random: Rng,
    queues: Vec<Queue<'ctx>>,
    buffers: Vec<(Buffer<'ctx, u32>, Vec<u32>)>,
    downloads: Vec<(Transfer<'ctx, Vec<u32>>, Vec<u32>)>,
    /// They hold queues back at random, which gives missing order every chance to show.
    gates: Vec<UserEvent<'ctx>>,
}

impl<'ctx> Run<'ctx> {
    fn new_queue(&mut self) -> Result<Queue<'ctx>> {
        let device = self.random.choice(self.ctx.devices()).unwrap();
        self.ctx.queue_builder().device(device).out_of_order(self.random.u8(..3) == 0).build()
    }

    fn open_gates(&mut self) -> Result<()> {
        if !self.gates.is_empty() {
            thread::sleep(Duration::from_millis(1));
        }
        self.gates.drain(..).rev().try_for_each(UserEvent::complete)
    }

    fn step(&mut self, most_queues: usize) -> Result<()> {
        let action = self.random.u8(..16);
        if action >= 13 {
            // These block, or make an allocation's first command.
            self.open_gates()?;
        }
        let (salt, len) = (self.random.u32(..), self.random.usize(..=LEN));
        let (to, from) = (self.random.usize(..=LEN - len), self.random.usize(..=LEN - len));
        let (to, from) = (to..to + len, from..from + len);
        self.random.shuffle(&mut self.buffers);
        self.random.shuffle(&mut self.queues);
        let (queue, [blend, stir]) = (&self.queues[0], self.kernels);
        let [(x, x_model), (y, y_model), ..] = &mut self.buffers[..] else { unreachable!() };
        match action {
            0..=2 => {
                let args = (
                    x.slice_mut(to.clone())?.with_offset(),
                    y.slice(from.clone())?.with_offset(),
                    salt,
                );
                // SAFETY: there is a work item for each element of both views.
                unsafe { queue.launch(blend, len, args) }?;
                for (to, from) in x_model[to].iter_mut().zip(&y_model[from]) {
                    *to = to.wrapping_mul(31).wrapping_add(*from).wrapping_add(salt);
                }
            }
            3 | 4 => {
                let start = if action == 3 { 0 } else { ALIGNED };
                // SAFETY: there is a work item for each element of the view.
                unsafe { queue.launch(stir, LEN - start, (x.slice_mut(start..)?, salt)) }?;
                x_model[start..].iter_mut().for_each(|x| *x = x.wrapping_mul(7).wrapping_add(salt));
            }
            5 => {
                queue.copy(&mut x.slice_mut(to.clone())?, &y.slice(from.clone())?)?;
                x_model[to].copy_from_slice(&y_model[from]);
            }
            6 => {
                queue.fill(&mut x.slice_mut(to.clone())?, salt)?;
                x_model[to].fill(salt);
            }
            7 => {
                x_model[to.clone()].fill_with(|| self.random.u32(..));
                drop(queue.write_async(&mut x.slice_mut(to.clone())?, x_model[to].to_vec())?);
            }
            8 | 9 => self
                .downloads
                .push((queue.download_async(&y.slice(from.clone())?)?, y_model[from].to_vec())),
            10 => {
                let gate = self.ctx.user_event()?;
                queue.wait_for(gate.event())?;
                self.gates.push(gate);
            }
            11 => {
                if self.queues.len() == most_queues || self.random.bool() {
                    self.queues.pop();
                }
                if self.queues.is_empty() || self.random.bool() {
                    let queue = self.new_queue()?;
                    self.queues.push(queue);
                }
            }
            12 => (*x, *x_model) = (queue.zeros(LEN)?, vec![0; LEN]),
            13 => assert_eq!(queue.download(x)?, *x_model),
            14 => {
                let mut mapped = queue.map_range(x, to.clone())?;
                assert_eq!(*mapped, x_model[to.clone()]);
                mapped.reverse();
                x_model[to].reverse();
                if salt % 2 == 0 {
                    std::mem::forget(mapped);
                }
            }
            _ => (*x, *x_model) = (queue.upload(y_model)?, y_model.clone()),
        }
        Ok(())
    }

    fn check(mut self) -> Result<()> {
        self.open_gates()?;
        for (download, expected) in self.downloads {
            assert_eq!(download.wait()?, expected);
        }
        for (buffer, expected) in &self.buffers {
            assert_eq!(self.queues[0].download(buffer)?, *expected);
        }
        Ok(())
    }
}

#[test]
fn random_commands_agree_with_a_sequential_model() {
    let test = |devices: usize| -> Result<()> {
        let ctx = all_devices();
        assert!(ctx.devices().len() >= devices);
        // PoCL compiles a kernel for every local size, so the kernels fix theirs.
        let program = ctx.build(&SOURCE.replace(
            "kernel void",
            "kernel __attribute__((reqd_work_group_size(1, 1, 1))) void",
        ))?;
        let kernels = &[program.kernel("blend")?, program.kernel("stir")?];
        for seed in 0..24 {
            println!("seed {seed}");
            let (queues, buffers, downloads, gates) = Default::default();
            let mut run = Run {
                ctx: &ctx,
                kernels,
                random: Rng::with_seed(seed),
                queues,
                buffers,
                downloads,
                gates,
            };
            let most_queues = 1 + seed as usize % 4;
            run.queues = (0..most_queues).map(|_| run.new_queue()).collect::<Result<_>>()?;
            run.buffers = (0..4)
                .map(|_| Ok((run.queues[0].zeros(LEN)?, vec![0; LEN])))
                .collect::<Result<_>>()?;
            (0..150).try_for_each(|_| run.step(most_queues))?;
            run.check()?;
        }
        Ok(())
    };
    known_faults::check(|| with_two_devices(|devices| test(devices).unwrap()));
}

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
        let (readers, writer) = (ctx.queue_builder().out_of_order(true).build()?, ctx.queue()?);
        let mut source = writer.upload(&[1])?;
        let mut copies = (0..READERS).map(|_| writer.upload(&[0])).collect::<Result<Vec<_>>>()?;
        let gate = ctx.user_event()?;
        readers.wait_for(gate.event())?;

        let (sender, commands) = mpsc::channel();
        layer.on("clEnqueue*", move |call| {
            let (after, reply) = (call.wait_list(), call.forward());
            // SAFETY: with two queues, the library gives every command room for its event.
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
}
