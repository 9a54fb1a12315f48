//! Memory that is dropped while commands still use it does not pile up.

use cl_hl::{Context, Feature, Grain, Queue, Result, ops};
use cl_tests::{Child, Driver, isolated};

const MIB: usize = 1 << 20;

/// The most memory that the process has had so far, where the system tells.
pub fn peak_bytes() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.trim().strip_suffix(" kB")?.parse::<usize>().ok()? << 10)
}

/// Runs rounds that each drop 16 MiB in use, over 600 MiB in all, with a pool of `limit` bytes.
fn stays_bounded(
    limit: usize,
    rounds: impl FnOnce(&'static Context, &mut dyn FnMut() -> bool) -> Result<()>,
) {
    if matches!(Driver::current(), Driver::Oclgrind | Driver::Nvidia | Driver::Other)
        || peak_bytes().is_none()
    {
        cl_tests::skip("it needs a fast device whose memory is the process's");
    }
    // glibc then gives freed memory back at once, so that the peak shows what was really in use.
    Child::new().env("MALLOC_MMAP_THRESHOLD_", "131072").run(|| {
        let ctx = Context::builder().pool_limit(limit).build().unwrap().leak();
        let (mut round, mut before) = (0, 0);
        let mut goes_on = || {
            round += 1;
            // The first rounds build and compile the kernels.
            if round == 4 {
                ops::sum(&ctx.queue().unwrap(), ops::index(1).cast::<u32>()).unwrap();
                before = peak_bytes().unwrap();
            }
            // The kernel's count is inexact, and may go down.
            let grown = peak_bytes().unwrap().saturating_sub(before);
            assert!(
                round < 4 || grown < limit + 160 * MIB,
                "{} MiB after {round} rounds",
                grown / MIB
            );
            round <= 40
        };
        rounds(ctx, &mut goes_on).unwrap();
    });
}

fn add_one_in_turn(queues: &[Queue], goes_on: &mut dyn FnMut() -> bool) -> Result<()> {
    let (mut a, mut count) = (queues[0].zeros::<f32>(4 * MIB)?, 0);
    while goes_on() {
        a = ops::eval(&queues[count % queues.len()], &a + 1.0)?;
        count += 1;
    }
    assert_eq!(queues[0].download(&a.slice(4 * MIB - 1..)?)?, [count as f32]);
    Ok(())
}

#[test]
fn temporaries_on_two_queues() {
    stays_bounded(64 * MIB, |ctx, goes_on| add_one_in_turn(&[ctx.queue()?, ctx.queue()?], goes_on));
}

#[test]
fn temporaries_on_an_out_of_order_queue() {
    stays_bounded(64 * MIB, |ctx, goes_on| {
        add_one_in_turn(&[ctx.queue_builder().out_of_order(true).build()?], goes_on)
    });
}

#[test]
fn temporaries_without_a_pool() {
    stays_bounded(0, |ctx, goes_on| add_one_in_turn(&[ctx.queue()?], goes_on));
}

#[test]
fn the_scratch_memory_of_sorts() {
    if Driver::current() == Driver::Rusticl {
        cl_tests::skip("llvmpipe takes minutes for these sorts");
    }
    stays_bounded(32 * MIB, |ctx, goes_on| {
        let queue = ctx.queue_builder().out_of_order(true).build()?;
        let mut keys = ops::eval(&queue, ops::uniform::<u32>(MIB / 16, 1))?;
        let mut values = queue.zeros::<[u32; 64]>(keys.len())?;
        while goes_on() {
            ops::sort_by_key(&queue, &mut keys, &mut values)?;
        }
        assert!(queue.download(&keys)?.is_sorted());
        Ok(())
    });
}

#[test]
fn images_and_shared_virtual_memory() {
    stays_bounded(0, |ctx, goes_on| {
        let queue = ctx.queue()?;
        let (mut image, has_svm) =
            (queue.image().zeros::<[f32; 4], 2>([1024, 1024])?, ctx.supports(Feature::CoarseSvm)?);
        queue.fill_image(&mut image, [2.0; 4])?;
        while goes_on() {
            let mut next = queue.image().zeros([1024, 1024])?;
            queue.copy_image(&mut next, &image)?;
            image = next;
            if has_svm {
                queue.zeros_svm::<u8>(Grain::Coarse, 16 * MIB)?;
            }
        }
        assert_eq!(queue.download_image(image.region([5..6, 7..8])?)?, [[2.0; 4]]);
        Ok(())
    });
}

#[test]
fn the_host_memory_of_dropped_transfers() {
    stays_bounded(0, |ctx, goes_on| {
        let queue = ctx.queue()?;
        let (mut x, mut y) = (queue.zeros::<f32>(4 * MIB)?, queue.zeros(4 * MIB)?);
        while goes_on() {
            drop(queue.write_async(&mut x, vec![4.0; 4 * MIB])?);
            (0..8).try_for_each(|_| queue.copy(&mut y, &x))?;
        }
        assert_eq!(queue.download(&y.slice(..1)?)?, [4.0]);
        Ok(())
    });
}

#[test]
fn behind_a_user_event_nothing_waits() {
    isolated(|| {
        let ctx = Context::builder().pool_limit(0).build().unwrap();
        let (queue, gate) = (ctx.queue().unwrap(), ctx.user_event().unwrap());
        queue.wait_for(gate.event()).unwrap();
        let mut last = queue.zeros::<u32>(0).unwrap();
        for _ in 0..5 {
            last = queue.zeros(4 * MIB).unwrap();
        }
        queue.fill(&mut last.slice_mut(..1).unwrap(), 9).unwrap();
        gate.complete().unwrap();
        assert_eq!(queue.download(&last.slice(..2).unwrap()).unwrap(), [9, 0]);
    });
}

#[test]
fn a_slow_queue_holds_back_neither_other_queues_nor_small_transfers() {
    if Driver::current() == Driver::Oclgrind {
        cl_tests::skip("it runs commands only inside a wait");
    }
    isolated(|| {
        let ctx = Context::builder().pool_limit(0).build().unwrap();
        let (slow, quick) = (ctx.queue().unwrap(), ctx.queue().unwrap());
        let [small, large] = [1, 40 * MIB].map(|len| slow.zeros::<u8>(len).unwrap());
        let other = quick.upload(&vec![3u8; 16 * MIB]).unwrap();
        // The slow queue waits for an event that cl-hl does not know of, as it would for a long kernel.
        let hold = ctx.as_core().create_user_event().unwrap();
        // SAFETY: the event is completed below, and only events are released until then.
        unsafe { slow.as_core().enqueue_barrier(cl_core::Events::after(&[&hold])) }.unwrap();
        drop(slow.download_async(&small).unwrap());
        for _ in 0..4 {
            drop(quick.download_async(&other).unwrap());
            quick.finish().unwrap();
        }
        drop(slow.download_async(&large).unwrap());
        let first = quick.download_async(&other.slice(..1).unwrap()).unwrap();
        assert_eq!(first.wait().unwrap(), [3]);
        // SAFETY: the commands behind it own what they touch.
        unsafe { hold.set_status(cl_hl::ExecutionStatus::COMPLETE) }.unwrap();
        slow.finish().unwrap();
    });
}
