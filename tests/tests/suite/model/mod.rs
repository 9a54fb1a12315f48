//! Random commands on a device, beside what they would do one after another.

mod launches;
mod memory;
mod run;

use std::thread;

use cl_hl::{Context, Feature, Queue, Result, Staging};
use cl_tests::{Driver, known_faults, with_two_devices};
use fastrand::Rng;

use launches::Kernels;
use memory::{Kind, Modelled};
use run::Run;

/// What all runs on one context share.
struct World<'ctx> {
    ctx: &'ctx Context,
    kernels: Kernels<'ctx>,
    /// One entry for each memory that a run has.
    kinds: Vec<Kind>,
    /// A buffer that is only ever read.
    table: Modelled<'ctx>,
    /// Queues that runs use beside their own.
    queues: Vec<Queue<'ctx>>,
    has_gates: bool,
}

/// Runs `test` on a context with all devices, with staging as usual and then forced on. It is also
/// given the first of a hundred seeds.
fn in_each_world(test: impl Fn(World, u64) -> Result<()>) {
    let one = |devices, staging, first_seed| {
        let platform = Context::new()?.device().platform()?;
        let ctx = &Context::builder().platform(&platform).staging(staging).build()?;
        assert!(ctx.devices().len() >= devices);
        let mut kinds = vec![Kind::Buffer; 3];
        for (kind, feature) in [(Kind::Image, Feature::Images), (Kind::Svm, Feature::CoarseSvm)] {
            if ctx.supports(feature)? {
                kinds.extend([kind; 2]);
            }
        }
        let table = Modelled::upload(Kind::Buffer, &ctx.queue()?, &mut Rng::with_seed(0))?;
        let (kernels, queues) = (Kernels::build(ctx)?, Vec::new());
        test(World { ctx, kernels, kinds, table, queues, has_gates: true }, first_seed)
    };
    known_faults::check(|| {
        with_two_devices(|devices| {
            one(devices, Staging::Auto, 0).unwrap();
            one(devices, Staging::Always, 100).unwrap();
        });
    });
}

/// How many seeds each world gets, which is fewer on the slow simulator. `CL_TESTS_SEEDS` makes a longer run.
fn seeds(usual: u64) -> u64 {
    let usual = if Driver::current() == Driver::Oclgrind { usual.div_ceil(4) } else { usual };
    std::env::var("CL_TESTS_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

#[test]
fn random_commands_agree_with_a_sequential_model() {
    in_each_world(|world, first| {
        (first..first + seeds(20)).try_for_each(|seed| Run::new(&world, seed)?.play(200))
    });
}

#[test]
fn threads_on_shared_queues_agree_with_their_own_models() {
    const THREADS: u64 = 4;
    in_each_world(|mut world, first| {
        // It is not thread-safe while a queue waits for a user event.
        world.has_gates = Driver::current() != Driver::Oclgrind;
        for round in 0..seeds(3) {
            let queue = |index| world.ctx.queue_builder().out_of_order(index == 1).build();
            world.queues = (0..=round % 3).map(queue).collect::<Result<_>>()?;
            thread::scope(|scope| {
                for seed in (0..THREADS).map(|thread| first + round * THREADS + thread) {
                    let world = &world;
                    scope.spawn(move || Run::new(world, seed).unwrap().play(150).unwrap());
                }
            });
        }
        Ok(())
    });
}
