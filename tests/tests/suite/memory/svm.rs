use cl_hl::cl_core::MemFlags;
use cl_hl::{ClType, Context, ErrorKind, Feature, Grain, Indirect, Queue, Result, Svm};
use cl_tests::{refused, with_two_devices};
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

use super::offers;

/// One source for all, so that drivers with a cache compile it once. PoCL renames `step`.
pub const SOURCE: &str = "
    kernel void add(global int *to, global const int *from) {
        to[get_global_id(0)] += from[get_global_id(0)];
    }
    kernel void widen(global const int4 *from) {}
    #if !defined(__EMBEDDED_PROFILE__) || defined(cles_khr_int64)
    typedef struct Link { ulong next; long value; } Link;
    kernel void step(global const Link *link, global long *sum) {
        for (; link; link = (global const Link *)link->next) *sum += link->value;
    }
    #endif";

pub fn has_svm(queue: &Queue, grain: Grain) -> bool {
    let feature = match grain {
        Grain::Coarse => Feature::CoarseSvm,
        Grain::Fine => Feature::FineSvm,
        _ => Feature::SvmAtomics,
    };
    offers(queue.context(), feature, || queue.zeros_svm::<i32>(grain, 1))
}

#[test]
fn every_command_works_on_each_grain_across_queues() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, other) = (ctx.queue()?, ctx.queue()?);
    for grain in [Grain::Coarse, Grain::Fine, Grain::FineWithAtomics] {
        if !has_svm(&queue, grain) {
            continue;
        }
        let add = ctx.build(SOURCE)?.kernel("add")?;
        let (mut x, mut y) = (queue.upload_svm(grain, &[1, 2, 3, 4])?, other.zeros_svm(grain, 6)?);
        queue.fill_svm(y.slice_mut(4..)?, 9)?;
        other.copy_svm(y.slice_mut(1..3)?, x.slice(2..)?)?;
        queue.write_svm(y.slice_mut(..1)?, &[7])?;
        assert_eq!(other.download_svm(&y)?, [7, 3, 4, 0, 9, 9], "{grain:?}");

        other.map_svm(y.slice_mut(3..5)?)?[0] = 100;
        // SAFETY: each work item touches its own element of two slices of three.
        unsafe { queue.launch(&add, 3, (y.slice_mut(3..)?, &x.slice_mut(1..)?)) }?;
        drop(x);
        assert_eq!(*other.map_svm(&mut y)?, [7, 3, 4, 102, 12, 13], "{grain:?}");

        let mut leaked = queue.map_svm(&mut y)?;
        leaked[5] = -1;
        std::mem::forget(leaked);
        let mut end = [0; 2];
        other.read_svm(y.slice_mut(3..)?.slice(1..)?, &mut end)?;
        assert_eq!(other.download_svm(&y.slice_mut(4..)?)?, end);
        assert_eq!(end, [12, -1], "{grain:?}");
        std::mem::forget(queue.map_svm(&mut y)?);
    }
    Ok(())
}

#[test]
fn fresh_memory_is_zero_and_any_element_fills_it() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    if !has_svm(&queue, Grain::Coarse) {
        return Ok(());
    }
    for _ in 0..3 {
        let mut x = queue.zeros_svm::<[u8; 3]>(Grain::Coarse, 5001)?;
        assert_eq!(queue.download_svm(&x)?, [[0; 3]; 5001]);
        queue.fill_svm(x.slice_mut(1..)?, [1, 2, 3])?;
        assert_eq!(queue.download_svm(&x)?, [&[[0; 3]][..], &[[1, 2, 3]; 5000]].concat());
    }
    Ok(())
}

#[test]
fn a_kernel_follows_pointers_into_indirect_memory() -> Result<()> {
    #[derive(Clone, Copy, ClType)]
    #[repr(C)]
    struct Link {
        next: u64,
        value: i64,
    }
    let ctx = Context::new()?;
    let (queue, other) = (ctx.queue()?, ctx.queue()?);
    if !has_svm(&queue, Grain::Coarse) {
        return Ok(());
    }
    let step = ctx.build(SOURCE)?.kernel("step")?;
    let mut tail = queue.upload_svm(Grain::Coarse, &[Link { next: 0, value: 20 }])?;
    let mut head =
        queue.upload_svm(Grain::Coarse, &[Link { next: tail.as_ptr() as u64, value: 1 }])?;
    let (mut sum, gate) = (queue.zeros::<i64>(1)?, ctx.user_event()?);
    // SAFETY: one work item reads both links and writes the sum.
    unsafe { queue.launch(&step, 1, (&head, &mut sum, Indirect(&tail))) }?;
    assert_eq!(queue.download(&sum)?, [21]);

    // Neither a later write nor the drop overtakes the launch.
    queue.wait_for(gate.event())?;
    // SAFETY: as above.
    unsafe { queue.launch(&step, 1, (&head, &mut sum, Indirect(&tail))) }?;
    other.fill_svm(&mut tail, Link { next: 0, value: 0 })?;
    drop(tail);
    gate.complete()?;
    assert_eq!(other.download(&sum)?, [42]);

    // The kernel does not remember the memory that is gone.
    queue.map_svm(&mut head)?[0].next = 0;
    // SAFETY: one work item reads the one link and writes the sum.
    unsafe { queue.launch(&step, 1, (&head, &mut sum)) }?;
    assert_eq!(queue.download(&sum)?, [43]);
    Ok(())
}

#[test]
fn the_host_and_a_kernel_count_together_with_atomics() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    if !has_svm(&queue, Grain::FineWithAtomics) {
        return Ok(());
    }
    let source = "kernel void count(global int *n) { atomic_inc(n); }";
    let mut n = queue.upload_svm(Grain::FineWithAtomics, &[0i32])?;
    // SAFETY: a CPU device's atomics are the host's, and both sides use only those.
    unsafe {
        queue.launch(&ctx.build(source)?.kernel("count")?, 1000, &mut n)?;
        queue.flush()?;
        (0..1000).for_each(|_| _ = AtomicI32::from_ptr(n.as_ptr()).fetch_add(1, SeqCst));
    }
    assert_eq!(*queue.map_svm(&mut n)?, [2000]);
    Ok(())
}

#[test]
fn mistakes_with_shared_memory_are_refused() -> Result<()> {
    let (ctx, foreign) = (Context::new()?, Context::new()?);
    let queue = ctx.queue()?;
    if !has_svm(&queue, Grain::Coarse) {
        return Ok(());
    }
    let program = ctx.build(SOURCE)?;
    let (add, widen) = (program.kernel("add")?, program.kernel("widen")?);
    let (mut x, y) =
        (queue.upload_svm(Grain::Coarse, &[1; 8])?, queue.upload_svm(Grain::Coarse, &[2; 3])?);
    let floats = queue.zeros_svm::<f32>(Grain::Coarse, 1)?;
    let mut theirs = foreign.queue()?.zeros_svm::<i32>(Grain::Coarse, 3)?;
    let argument = |result, facts: &[&str]| refused(result, ErrorKind::Argument, facts);
    // SAFETY: each launch is refused.
    let foreign_launches = unsafe {
        argument(queue.launch(&add, 1, (&x, &y)), &["argument 0", "&mut svm"]);
        argument(queue.launch(&add, 1, (&mut x, &floats)), &["argument 1", "of f32", "i32"]);
        argument(queue.launch(&widen, 1, x.slice(1..5)?), &["element 1", "multiple of 4"]);
        argument(queue.launch(&add, 1, (&mut x, Indirect(&y))), &["takes 2", "got 1"]);
        argument(queue.launch(&add, 1, (Indirect(&mut x), &y)), &["after the other"]);
        argument(queue.launch(&add, 1, (&mut x, Indirect(&y), &y)), &["after the other"]);
        [
            queue.launch(&add, 1, (&mut x, &theirs)),
            queue.launch(&add, 1, (&mut x, &y, Indirect(&theirs))),
        ]
    };
    let foreign_commands = [
        queue.map_svm(&mut theirs).map(drop),
        queue.fill_svm(&mut theirs, 1),
        queue.write_svm(&mut theirs, &[0; 3]),
        queue.download_svm(&theirs).map(drop),
        queue.copy_svm(&mut theirs, &y),
        queue.migrate(&theirs),
    ];
    for result in foreign_launches.into_iter().chain(foreign_commands) {
        refused(result, ErrorKind::ForeignContext, &[]);
    }
    refused(x.slice(4..9), ErrorKind::Range, &["4..9", "8"]);
    refused(queue.copy_svm(&mut x, &y), ErrorKind::Range, &["8", "3"]);
    refused(queue.read_svm(&x, &mut [0; 7]), ErrorKind::Range, &["7", "8"]);
    refused(queue.write_svm(&mut x, &[0; 7]), ErrorKind::Range, &["7", "8"]);
    let limit = ctx.device().max_mem_alloc_size()?.to_string();
    refused(queue.zeros_svm::<i32>(Grain::Coarse, usize::MAX), ErrorKind::OutOfMemory, &[&limit]);
    assert_eq!(queue.download_svm(&x)?, [1; 8]);
    Ok(())
}

#[test]
fn a_write_past_the_end_is_an_overrun() -> Result<()> {
    let ctx = Context::builder().check_overruns(true).build()?;
    let queue = ctx.queue()?;
    if !has_svm(&queue, Grain::Coarse) {
        return Ok(());
    }
    let add = ctx.build(SOURCE)?.kernel("add")?;
    let (mut x, ones) = (queue.zeros_svm::<i32>(Grain::Coarse, 3)?, queue.upload(&[1; 4])?);
    // SAFETY: the fourth work item writes into the guard.
    unsafe { queue.launch(&add, 4, (&mut x, &ones)) }?;
    refused(queue.download_svm(&x), ErrorKind::Overrun, &["`add`", "argument 0", "element 3"]);
    // SAFETY: each work item touches its own element.
    unsafe { queue.launch(&add, 3, (&mut x, &ones)) }?;
    assert_eq!(queue.download_svm(&x)?, [2; 3]);
    Ok(())
}

#[test]
fn empty_and_adopted_memory_works() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    if !has_svm(&queue, Grain::Coarse) {
        return Ok(());
    }
    let mut empty = queue.upload_svm::<i32>(Grain::Coarse, &[])?;
    let start = ctx.as_core().svm_alloc(MemFlags::READ_WRITE, 8, 0)?;
    // SAFETY: it has room for two elements, which are written before they are read.
    let mut x = unsafe { Svm::<i32>::from_core(&ctx, start.cast(), 2) };
    queue.fill_svm(&mut x, 4)?;
    queue.fill_svm(&mut empty, 1)?;
    queue.copy_svm(x.slice_mut(2..)?, &empty)?;
    queue.migrate(&empty)?;
    assert!(queue.map_svm(&mut empty)?.is_empty() && queue.download_svm(&empty)?.is_empty());
    let step = ctx.build(SOURCE)?.kernel("step")?;
    let (links, mut sum) = (queue.zeros_svm::<[u64; 2]>(Grain::Coarse, 1)?, queue.upload(&[3i64])?);
    // SAFETY: an empty slice is a null pointer, which the kernel does not follow.
    unsafe { queue.launch(&step, 1, (links.slice(1..)?, &mut sum)) }?;
    assert_eq!((queue.download_svm(&x)?, queue.download(&sum)?), (vec![4, 4], vec![3]));
    Ok(())
}

#[test]
fn two_devices_take_turns() {
    with_two_devices(|count| {
        let first = Context::new().unwrap().device().platform().unwrap().devices().unwrap();
        let ctx = Context::builder().devices(&first[..count]).build().unwrap();
        let on = |index| ctx.queue_builder().device(&ctx.devices()[index]).build().unwrap();
        let (queue, other) = (on(0), on(count - 1));
        if has_svm(&queue, Grain::Coarse) {
            let mut x = queue.upload_svm(Grain::Coarse, &[1, 2, 3]).unwrap();
            other.migrate(&x).unwrap();
            other.fill_svm(x.slice_mut(2..).unwrap(), 9).unwrap();
            queue.migrate_to_host(&x).unwrap();
            assert_eq!(*queue.map_svm(&mut x).unwrap(), [1, 2, 9]);
        }
        crate::scaffold::skip_if_alone(count);
    });
}

#[test]
fn a_mapped_coarse_block_is_no_host_slice_for_another() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    if !has_svm(&queue, Grain::Coarse) {
        return Ok(());
    }
    let mut x = queue.upload_svm(Grain::Coarse, &[1, 2, 3])?;
    let mut y = queue.upload_svm(Grain::Coarse, &[4, 5])?;
    let mut mapped = queue.map_svm(&mut x)?;
    refused(queue.write_svm(&mut y, &mapped[1..]), ErrorKind::Argument, &["copy_svm"]);
    refused(queue.read_svm(&y, &mut mapped[..2]), ErrorKind::Argument, &["copy_svm"]);
    // A buffer's transfers do use the mapped bytes.
    mapped[2] = 9;
    let buffer = queue.upload(&mapped[1..])?;
    queue.read(&buffer, &mut mapped[..2])?;
    drop(mapped);
    assert_eq!((queue.download_svm(&x)?, queue.download_svm(&y)?), (vec![2, 9, 9], vec![4, 5]));
    Ok(())
}

/// NVIDIA refuses a buffer for a parameter that has had shared virtual memory.
#[test]
fn a_parameter_takes_shared_memory_and_buffers_in_turn() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    if !has_svm(&queue, Grain::Coarse) {
        return Ok(());
    }
    let add = ctx.build(SOURCE)?.kernel("add")?;
    let (mut svm, one_svm) =
        (queue.zeros_svm(Grain::Coarse, 1)?, queue.upload_svm(Grain::Coarse, &[1])?);
    let (mut buffer, ten) = (queue.zeros::<i32>(1)?, queue.upload(&[10])?);
    for _ in 0..2 {
        // SAFETY: one work item touches the one element of each.
        unsafe {
            queue.launch(&add, 1, (&mut svm, &one_svm))?;
            queue.launch(&add, 1, (&mut svm, &ten))?;
            queue.launch(&add, 1, (&mut svm, &ten))?;
            queue.launch(&add, 1, (&mut buffer, &one_svm))?;
            queue.launch(&add, 1, (&mut buffer, &ten))?;
        }
    }
    assert_eq!((queue.download_svm(&svm)?, queue.download(&buffer)?), (vec![42], vec![22]));
    Ok(())
}
