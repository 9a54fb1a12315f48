//! One seed's commands, and the queues, user events and futures that come and go meanwhile.

use std::thread;
use std::time::Duration;

use cl_hl::{Queue, Result, UserEvent};
use fastrand::Rng;

use super::World;
use super::memory::{Kind, Modelled, Promise, len_of, words};

pub struct Run<'a, 'ctx> {
    world: &'a World<'ctx>,
    seed: u64,
    random: Rng,
    /// Commands go to the first.
    queues: Vec<Queue<'ctx>>,
    most_queues: usize,
    /// A queue gets about so many steps in a row.
    turn: u32,
    /// Commands change the first.
    memories: Vec<Modelled<'ctx>>,
    promises: Vec<Promise<'ctx>>,
    /// They hold queues back at random, which gives missing order every chance to show.
    gates: Vec<UserEvent<'ctx>>,
}

impl<'a, 'ctx> Run<'a, 'ctx> {
    pub fn new(world: &'a World<'ctx>, seed: u64) -> Result<Self> {
        let (queues, memories, promises, gates) = Default::default();
        let (most_queues, turn) = (1 + seed as usize % 4, [1, 1, 8][seed as usize % 3]);
        let random = Rng::with_seed(seed);
        let mut run =
            Self { world, seed, random, queues, most_queues, turn, memories, promises, gates };
        (0..most_queues).try_for_each(|_| run.add_queue())?;
        // With fewer kinds, more commands meet on the same memory.
        for &kind in
            world.kinds.iter().filter(|&&kind| kind == Kind::Buffer || !seed.is_multiple_of(5))
        {
            run.memories.push(Modelled::zeros(kind, &run.queues[0])?);
        }
        Ok(run)
    }

    /// Takes so many steps, and checks all that is left.
    pub fn play(mut self, steps: usize) -> Result<()> {
        println!("seed {}", self.seed);
        let sweep_at = self.random.usize(..2 * steps);
        for step in 0..steps {
            if step == sweep_at {
                self.choose(|x| x.kind() == Kind::Buffer);
                let (x, y) = pair(&mut self.memories, self.world, &mut self.random, both_buffers);
                self.world.kernels.sweep(&self.queues, x, y, &mut self.random)?;
            }
            if self.random.u8(..12) == 0 {
                thread::scope(|scope| scope.spawn(|| self.step()).join().unwrap())?;
            } else {
                self.step()?;
            }
        }
        self.open_gates()?;
        self.keep_promises()?;
        self.memories.iter().try_for_each(|x| x.check_by_download(&self.queues[0], &x.whole()))
    }

    fn step(&mut self) -> Result<()> {
        match self.random.u8(..24) {
            0..4 => self.blocking_step(),
            4 => self.scope(),
            _ => self.step_without_waiting(),
        }
    }

    /// Picks the queue and the memory of the next command.
    fn choose(&mut self, suits: impl Fn(&Modelled) -> bool) {
        if self.random.u32(..self.turn) == 0 {
            self.random.shuffle(&mut self.queues);
        }
        self.random.shuffle(&mut self.memories);
        let index = self.memories.iter().position(suits).unwrap();
        self.memories.swap(0, index);
    }

    fn step_without_waiting(&mut self) -> Result<()> {
        let action = self.random.u8(..22);
        self.choose(|x| action > 1 || x.kind() == Kind::Buffer);
        let Self { world, random, queues, memories, .. } = self;
        let (queue, x) = (&queues[0], &mut memories[0]);
        match action {
            0 => {
                let (x, y) = pair(memories, world, random, both_buffers);
                x.copy_rect(queue, y, random)?;
            }
            1 => world.kernels.launch_on_halves(queue, x, random)?,
            2..6 => {
                let promise = x.start(queue, random)?;
                self.promises.extend((random.u8(..4) > 0).then_some(promise));
            }
            6..12 => {
                let fit = |x: &Modelled, y: &Modelled| [x.kind(), y.kind()] != [Kind::Image; 2];
                let (x, y) = pair(memories, world, random, fit);
                world.kernels.launch(queue, x, y, random)?;
            }
            12..15 => {
                let (x, y) = pair(memories, world, random, Modelled::can_copy);
                x.copy(queue, y, random)?;
            }
            15 | 16 => x.fill(queue, &x.part(random), random.u32(..))?,
            17 => *x = Modelled::zeros(x.kind(), queue)?,
            18 | 19 if world.has_gates => {
                let gate = world.ctx.user_event()?;
                queue.wait_for(gate.event())?;
                self.gates.push(gate);
            }
            18..=20 if random.bool() => {
                // Order by hand comes on top of the library's, and must not disturb it.
                random.choice(&*queues).unwrap().wait_for(&queue.marker()?)?;
            }
            _ => {
                if queues.len() == self.most_queues || random.bool() {
                    queues.pop();
                }
                if queues.is_empty() || random.bool() {
                    self.add_queue()?;
                }
            }
        }
        Ok(())
    }

    fn blocking_step(&mut self) -> Result<()> {
        self.open_gates()?;
        let action = self.random.u8(..11);
        self.choose(|x| action > 0 || x.kind() == Kind::Buffer);
        let Self { world, random, queues, memories, .. } = self;
        let (queue, x) = (&queues[0], &mut memories[0]);
        let part = &x.part(random);
        match action {
            0 => x.move_rects([queue, &queues[queues.len() - 1]], random),
            1 | 2 => x.write(queue, part, &words(len_of(part), random)),
            3 => x.check_by_read(queue, part),
            4 => x.check_by_download(queue, &x.whole()),
            5 | 6 => x.map(queue, random),
            7 => Modelled::upload(x.kind(), queue, random).map(|new| *x = new),
            8 => world.table.check_by_read(queue, &world.table.part(random)),
            9 => queue.finish(),
            _ => self.keep_promises(),
        }
    }

    /// A write and two reads of borrowed slices, among other commands and behind the user events.
    fn scope(&mut self) -> Result<()> {
        self.choose(|_| true);
        let part = self.memories[0].part(&mut self.random);
        let data = words(len_of(&part), &mut self.random);
        let (mut found, mut expected) = ([Vec::new(), Vec::new()], Vec::new());
        self.world.ctx.scope(|scope| {
            self.memories[0].write_in(scope, &self.queues[0], &part, &data)?;
            for to in &mut found {
                self.choose(|_| true);
                let x = &self.memories[0];
                expected.push(x.read_in(scope, &self.queues[0], &x.part(&mut self.random), to)?);
                (0..3).try_for_each(|_| self.step_without_waiting())?;
            }
            self.open_gates()
        })?;
        assert!(found[..] == expected, "a read in a scope");
        Ok(())
    }

    fn add_queue(&mut self) -> Result<()> {
        let World { ctx, queues: shared, .. } = self.world;
        let queue = match self.random.choice(shared) {
            Some(queue) if self.random.u8(..4) > 0 => queue.clone(),
            _ => {
                let device = self.random.choice(ctx.devices()).unwrap();
                ctx.queue_builder().device(device).out_of_order(self.random.u8(..3) == 0).build()?
            }
        };
        self.queues.push(queue);
        Ok(())
    }

    /// Comes before anything that blocks, which also keeps threads from waiting for each other for ever.
    fn open_gates(&mut self) -> Result<()> {
        if !self.gates.is_empty() {
            thread::sleep(Duration::from_millis(1));
        }
        self.gates.drain(..).rev().try_for_each(UserEvent::complete)
    }

    fn keep_promises(&mut self) -> Result<()> {
        self.random.shuffle(&mut self.promises);
        for (transfer, expected) in self.promises.drain(..) {
            let found =
                if self.random.bool() { transfer.wait() } else { pollster::block_on(transfer) }?;
            assert!(found == expected, "a future of seed {}", self.seed);
        }
        Ok(())
    }
}

fn both_buffers(x: &Modelled, y: &Modelled) -> bool {
    [x.kind(), y.kind()] == [Kind::Buffer; 2]
}

/// The first memory, and a source that fits it: another, or the world's table.
fn pair<'a, 'ctx>(
    memories: &'a mut [Modelled<'ctx>],
    world: &'a World<'ctx>,
    random: &mut Rng,
    fit: impl Fn(&Modelled<'ctx>, &Modelled<'ctx>) -> bool,
) -> (&'a mut Modelled<'ctx>, &'a Modelled<'ctx>) {
    let (x, others) = memories.split_first_mut().unwrap();
    let sources = Vec::from_iter(others.iter().chain([&world.table]).filter(|y| fit(x, y)));
    (x, random.choice(sources).unwrap())
}
