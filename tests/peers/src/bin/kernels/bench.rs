//! Checks and times one kernel in both languages.

use crate::rust::{GROUP, SOFTENING, TILE, UNSEEN};
use anyhow::Context as _;
use cl_hl::{Buffer, ClType, Context, DeviceType, FpConfig, Program, Queue};
use peers::{Contest, Result, Results, timed};
use std::cell::RefCell;
use std::time::Duration;

/// A turn repeats its launches for about this long, so that the wait at its end counts for little.
const TURN: Duration = Duration::from_millis(10);
pub const ROUNDS: usize = 15;

pub struct Bench<'ctx> {
    pub queue: Queue<'ctx>,
    pub c: Program<'ctx>,
    is_gpu: bool,
}

/// Launches one language's kernel on the output buffer.
pub type Launch<'a, 'ctx, T> = &'a dyn Fn(&mut Buffer<'ctx, T>) -> cl_hl::Result<()>;

impl<'ctx> Bench<'ctx> {
    pub fn new(ctx: &'ctx Context) -> Result<Self> {
        let mut c = ctx.program().source("kernels.cl", include_str!("kernels.cl"));
        c = c.define("GROUP", GROUP).define("TILE", TILE);
        c = c.define("SOFTENING", format!("{SOFTENING}f")).define("UNSEEN", format!("{UNSEEN}u"));
        if ctx.device().single_fp_config()?.contains(FpConfig::CORRECTLY_ROUNDED_DIVIDE_SQRT) {
            c = c.option("-cl-fp32-correctly-rounded-divide-sqrt");
        }
        let is_gpu = ctx.device().device_type()?.contains(DeviceType::GPU);
        Ok(Self { queue: ctx.queue()?, c: c.build()?, is_gpu })
    }

    pub fn size(&self, on_gpu: usize, on_cpu: usize) -> usize {
        if self.is_gpu { on_gpu } else { on_cpu }
    }

    /// Runs each contender once on `start` for `check`, then times them on that same buffer.
    pub fn contest<T: ClType>(
        &self,
        start: &[T],
        contenders: [(&str, Launch<'_, 'ctx, T>); 2],
        check: impl Fn(&[T]) -> Result<()>,
    ) -> Result<Results> {
        let (queue, out) = (&self.queue, RefCell::new(self.queue.upload(start)?));
        let time = |launch: Launch<'_, 'ctx, T>, repeats: u32| {
            let all = || (0..repeats).try_for_each(|_| launch(&mut out.borrow_mut()));
            anyhow::Ok(timed(|| Ok(all().and_then(|()| queue.finish())?))? / repeats)
        };
        for (name, launch) in contenders {
            queue.write(&mut *out.borrow_mut(), start)?;
            time(launch, 1)?;
            check(&queue.download(&*out.borrow())?).with_context(|| format!("{name} is wrong"))?;
        }
        let repeats = TURN.div_duration_f32(time(contenders[0].1, 1)?).ceil() as u32;
        let mut contest = Contest::new(format!("{} beside {}", contenders[1].0, contenders[0].0));
        for (name, launch) in contenders {
            contest.add(name, move || time(launch, repeats));
        }
        contest.run(ROUNDS)
    }

    pub fn compare<T: ClType>(
        &self,
        start: &[T],
        c: Launch<'_, 'ctx, T>,
        rust: Launch<'_, 'ctx, T>,
        check: impl Fn(&[T]) -> Result<()>,
    ) -> Result<Results> {
        self.contest(start, [("OpenCL C", c), ("Rust", rust)], check)
    }
}

/// Random numbers in [0, 1), the same for the same `seed`.
pub fn floats(len: usize, seed: u64) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| random.f32()).collect()
}
