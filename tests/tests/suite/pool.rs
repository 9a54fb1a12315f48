//! The memory of dropped buffers: when it is reused, and when it must not be.

use cl_hl::{Access, Context, ErrorKind, HostAccess, HostMemory, cl_core::info};
use cl_sys::*;
use cl_tests::{refused, with_layer};

use crate::scaffold::eventually;

fn with_limit(bytes: usize) -> Context {
    Context::builder().pool_limit(bytes).build().unwrap()
}

fn held(ctx: &Context) -> (usize, usize) {
    (ctx.pool().stats().buffers, ctx.pool().stats().bytes)
}

#[test]
fn a_temporary_is_allocated_once_and_zeros_hides_its_past() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        for round in 1..=5u8 {
            let mut x = queue.zeros::<u8>(1001).unwrap();
            assert_eq!(queue.download(&x).unwrap(), [0; 1001]);
            queue.fill(&mut x, round).unwrap();
        }
        assert_eq!(layer.calls("clCreateBuffer"), 1);
        assert_eq!((ctx.pool().stats().hits, ctx.pool().stats().misses), (4, 1));
        drop(queue);
        drop(ctx);
        layer.assert_no_leaks();
    });
}

#[test]
fn the_old_owners_reads_come_before_the_new_owners_writes() {
    let ctx = Context::new().unwrap();
    let queue = ctx.queue().unwrap();
    let (old, mut copy) = (queue.upload(&[7; 64]).unwrap(), queue.zeros::<i32>(64).unwrap());
    let gate = ctx.user_event().unwrap();
    queue.wait_for(gate.event()).unwrap();
    queue.copy(&mut copy, &old).unwrap();
    drop(old);
    // SAFETY: it is filled before it is read.
    let mut new = unsafe { queue.uninit::<i32>(64) }.unwrap();
    assert_eq!(ctx.pool().stats().hits, 1);
    ctx.queue().unwrap().fill(&mut new, 9).unwrap();
    gate.complete().unwrap();
    assert_eq!(queue.download(&copy).unwrap(), [7; 64]);
    assert_eq!(queue.download(&new).unwrap(), [9; 64]);
}

#[test]
fn new_work_never_waits_for_an_old_owner_on_another_queue() {
    let ctx = Context::new().unwrap();
    let (held_back, free) = (ctx.queue().unwrap(), ctx.queue().unwrap());
    let gate = ctx.user_event().unwrap();
    held_back.wait_for(gate.event()).unwrap();
    drop(held_back.zeros::<i32>(64).unwrap());

    let zeros = free.zeros::<i32>(64).unwrap();
    // SAFETY: it is filled before it is read.
    let mut moved = unsafe { held_back.uninit::<i32>(64) }.unwrap();
    assert_eq!(ctx.pool().stats().hits, 0);
    free.fill(&mut moved, 3).unwrap();
    assert_eq!(free.download(&zeros).unwrap(), [0; 64]);
    assert_eq!(free.download(&moved).unwrap(), [3; 64]);

    gate.complete().unwrap();
    held_back.finish().unwrap();
    // rusticl may report the fill as complete only after the marker behind it.
    let mut new = Vec::new();
    eventually("the memory is reused", || {
        new.push(free.zeros::<i32>(64).unwrap());
        ctx.pool().stats().hits == 1
    });
}

#[test]
fn it_is_bounded_and_can_be_trimmed_or_turned_off() {
    with_layer(|layer| {
        let ctx = with_limit(10_000);
        let queue = ctx.queue().unwrap();
        let buffers = [4096, 2048, 4096, 16_384].map(|size| queue.zeros::<u8>(size).unwrap());
        // On Intel's GPUs, memory that is still being filled would be released later.
        queue.finish().unwrap();
        drop(buffers);
        assert_eq!(held(&ctx), (2, 6144), "the oldest and the oversized are released");
        assert_eq!(layer.calls("clReleaseMemObject"), 2);
        assert_eq!((ctx.pool().trim(), held(&ctx)), (6144, (0, 0)));
        assert_eq!(layer.calls("clReleaseMemObject"), 4);

        drop(Vec::from_iter((0..300).map(|_| queue.zeros::<u8>(1).unwrap())));
        assert_eq!(held(&ctx), (256, 256));

        let off = with_limit(0);
        drop(off.queue().unwrap().zeros::<u8>(1).unwrap());
        assert_eq!(held(&off), (0, 0));
    });
}

#[test]
fn at_most_an_eighth_is_wasted() {
    let ctx = Context::new().unwrap();
    let queue = ctx.queue().unwrap();
    let constant = ctx.device().max_constant_buffer_size().unwrap() as usize;
    let mut random = fastrand::Rng::with_seed(5);
    for size in (0..40).map(|_| random.usize(1..1 << 17)).chain([1, 4097, 65_535, 65_537]) {
        // SAFETY: it is never read.
        let x = unsafe { queue.uninit::<u8>(size) }.unwrap();
        let capacity = x.as_core().info(info::mem::SIZE).unwrap();
        assert!((size..=size + size / 8).contains(&capacity), "{capacity} bytes for {size}");
        assert_eq!((x.len(), capacity <= constant), (size, size <= constant));
    }
}

#[test]
fn memory_that_others_may_hold_never_returns() {
    let ctx = Context::new().unwrap();
    let queue = ctx.queue().unwrap();
    let exposed = queue.zeros::<i32>(64).unwrap();
    let _retained = exposed.as_core().clone();
    drop((exposed, queue.buffer().over(HostMemory::<i32>::zeros(64).unwrap()).unwrap()));
    assert_eq!(held(&ctx), (0, 0));
}

#[test]
fn other_access_flags_get_other_memory() {
    let ctx = Context::new().unwrap();
    let queue = ctx.queue().unwrap();
    drop(queue.buffer().host_access(HostAccess::None).zeros::<i32>(64).unwrap());
    drop(queue.buffer().kernel_access(Access::ReadOnly).zeros::<i32>(64).unwrap());
    assert_eq!(queue.download(&queue.upload(&[5; 64]).unwrap()).unwrap(), [5; 64]);
    assert_eq!(ctx.pool().stats().hits, 0);
}

#[test]
fn a_leaked_mapping_ends_before_the_memory_is_reused() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let mut x = queue.upload(&[1; 64]).unwrap();
        // A command without an event leaves a note that the buffer is not mapped.
        queue.fill(&mut x, 2).unwrap();
        std::mem::forget(queue.map(&mut x).unwrap());
        drop(x);
        assert_eq!(layer.calls("clEnqueueUnmapMemObject"), 1);
        assert_eq!(queue.download(&queue.zeros::<i32>(64).unwrap()).unwrap(), [0; 64]);
        assert_eq!(ctx.pool().stats().hits, 1);
    });
}

#[test]
fn it_empties_itself_before_memory_is_reported_to_be_out() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        // A driver may allocate at creation, or at the first use.
        for call in ["clCreateBuffer", "clEnqueueWriteBuffer"] {
            drop(queue.zeros::<u8>(4096).unwrap());
            layer.fail_nth(call, 0, CL_MEM_OBJECT_ALLOCATION_FAILURE);
            let x = queue.upload(&[1, 2, 3]).unwrap();
            assert_eq!((queue.download(&x).unwrap(), held(&ctx)), (vec![1, 2, 3], (0, 0)));

            drop(queue.zeros::<u8>(4096).unwrap());
            layer.fail(call, CL_MEM_OBJECT_ALLOCATION_FAILURE);
            refused(queue.upload(&[1, 2]), ErrorKind::OutOfMemory, &[call]);
            layer.heal();
            drop(x);
            ctx.pool().trim();
        }
    });
}
