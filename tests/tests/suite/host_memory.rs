//! The driver never touches host memory that is gone. `cargo xtask test --valgrind` runs these under
//! valgrind; without it they watch the heap. None builds a kernel, which is slow there.

use std::mem::forget;
use std::pin::pin;
use std::sync::Arc;
use std::task::{self, Waker};

use cl_hl::{Buffer, Context, ErrorKind, HostMemory, Queue};
use cl_sys::*;
use cl_tests::{heap, isolated, with_layer};

use crate::scaffold::eventually;

/// Elements of a transfer: far more bytes than the library allocates for itself.
const LEN: usize = 1 << 18;
const BYTES: usize = LEN * size_of::<i32>();

/// How many transfers' worth of bytes the heap has gained since `start`.
fn blocks_since(start: usize) -> usize {
    (heap::live_bytes() + BYTES / 2 - start) / BYTES
}

fn is_all(values: &[i32], value: i32) -> bool {
    values.len() == LEN && values.iter().all(|&each| each == value)
}

#[test]
fn a_dropped_transfer_keeps_its_memory_until_it_has_ended() {
    let starts: [fn(&Queue, &mut Buffer<i32>); 6] = [
        |queue, x| drop(queue.write_async(x, vec![1; LEN]).unwrap()),
        |queue, x| drop(queue.write_async(x, Arc::from(vec![1; LEN])).unwrap()),
        |queue, x| drop(queue.read_async(x, HostMemory::zeros(LEN).unwrap()).unwrap()),
        |queue, x| drop(queue.download_async(x).unwrap()),
        |queue, _| drop(queue.upload_async(vec![1; LEN]).unwrap()),
        |queue, x| {
            let polled = pin!(queue.download_async(x).unwrap());
            assert!(polled.poll(&mut task::Context::from_waker(Waker::noop())).is_pending());
        },
    ];
    isolated(|| {
        let ctx = Context::new().unwrap();
        let (queue, other) = (ctx.queue().unwrap(), ctx.queue().unwrap());
        let mut x = queue.zeros(LEN).unwrap();
        let start = heap::live_bytes();
        for transfer in starts {
            let gate = ctx.user_event().unwrap();
            queue.wait_for(gate.event()).unwrap();
            transfer(&queue, &mut x);
            other.finish().unwrap();
            assert_eq!(blocks_since(start), 1);
            gate.complete().unwrap();
            eventually("the memory is freed", || blocks_since(start) == 0);
            assert!(is_all(&queue.download(&x).unwrap(), 1));
        }
    });
}

#[test]
fn a_forgotten_transfer_outlives_its_buffer_and_queue() {
    isolated(|| {
        let ctx = Context::new().unwrap();
        let (queue, other, gate) =
            (ctx.queue().unwrap(), ctx.queue().unwrap(), ctx.user_event().unwrap());
        let [mut x, mut y] = [(); 2].map(|()| queue.zeros::<i32>(LEN).unwrap());
        queue.wait_for(gate.event()).unwrap();
        forget(queue.write_async(&mut x, vec![2; LEN]).unwrap());
        forget(queue.download_async(&x).unwrap());
        queue.copy(&mut y, &x).unwrap();
        drop((x, queue));
        gate.complete().unwrap();
        assert!(is_all(&other.download(&y).unwrap(), 2));
    });
}

/// The wait fails at once, but the commands behind a failed user event still run.
#[test]
fn a_transfer_in_a_lost_context_keeps_its_memory_until_it_has_ended() {
    isolated(|| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let x = queue.zeros::<i32>(LEN).unwrap();
        let [failing, holding] = [(); 2].map(|()| ctx.user_event().unwrap());
        queue.wait_for_all([failing.event(), holding.event()]).unwrap();
        let start = heap::live_bytes();
        let [waited, awaited] = [(); 2].map(|()| queue.download_async(&x).unwrap());
        drop(failing);
        assert_eq!(waited.wait().unwrap_err().kind(), ErrorKind::ContextLost);
        assert_eq!(pollster::block_on(awaited).unwrap_err().kind(), ErrorKind::ContextLost);
        assert_eq!(blocks_since(start), 2);
        holding.complete().unwrap();
        eventually("the memory is freed", || blocks_since(start) == 0);
    });
}

#[test]
fn a_scope_that_fails_is_drained_first() {
    isolated(|| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let mut x = queue.zeros(LEN).unwrap();
        let (from, mut to) = (vec![3; LEN], vec![0; LEN]);
        let result = ctx.scope(|scope| {
            let gate = ctx.user_event()?;
            queue.wait_for(gate.event())?;
            scope.write(&queue, &mut x, &from)?;
            scope.read(&queue, &x, &mut to)?;
            // This fails, and on the way out drops the gate.
            scope.write(&queue, &mut x, &[0])
        });
        assert_eq!(result.unwrap_err().kind(), ErrorKind::Range);
        assert!(is_all(&to, 3));
    });
}

#[test]
fn a_blocking_transfer_whose_wait_fails_is_still_sat_out() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let (x, mut to) = (queue.upload(&vec![4; LEN]).unwrap(), vec![0; LEN]);
        layer.hold_until_flush();
        layer.fail("clWaitForEvents", CL_OUT_OF_HOST_MEMORY);
        assert_eq!(queue.read(&x, &mut to).unwrap_err().kind(), ErrorKind::ContextLost);
        assert!(is_all(&to, 4));
    });
}

#[test]
fn a_buffer_keeps_the_memory_behind_it_while_commands_use_it() {
    isolated(|| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let mut copy = queue.zeros(LEN).unwrap();
        let start = heap::live_bytes();
        for is_gated in [true, false] {
            let mut hosted = queue.buffer().over(HostMemory::zeros(LEN).unwrap()).unwrap();
            let gate = ctx.user_event().unwrap();
            queue.wait_for_all(is_gated.then_some(gate.event())).unwrap();
            queue.fill(&mut hosted, 5 + i32::from(is_gated)).unwrap();
            queue.copy(&mut copy, &hosted).unwrap();
            drop(hosted);
            assert!(!is_gated || blocks_since(start) == 1);
            gate.complete().unwrap();
            assert!(is_all(&queue.download(&copy).unwrap(), 5 + i32::from(is_gated)));
        }
        drop((copy, queue));
        eventually("the memory is freed", || blocks_since(start) == 0);
    });
}

#[test]
fn memory_that_is_handed_back_is_up_to_date_and_no_longer_used() {
    isolated(|| {
        let ctx = Context::new().unwrap();
        let (queue, other) = (ctx.queue().unwrap(), ctx.queue().unwrap());
        let mut copy = queue.zeros(LEN).unwrap();
        let mut hosted = queue.buffer().over(HostMemory::zeros(LEN).unwrap()).unwrap();
        other.fill(&mut hosted, 7).unwrap();
        other.copy(&mut copy, &hosted).unwrap();
        let mut memory = queue.take_host_memory(hosted).unwrap();
        assert!(is_all(&memory, 7));
        memory.fill(0);
        drop(memory);
        assert!(is_all(&queue.download(&copy).unwrap(), 7));
    });
}

#[test]
fn a_leaked_mapping_is_ended_by_the_next_use_or_the_drop() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let (queue, other) = (ctx.queue().unwrap(), ctx.queue().unwrap());
        for mut x in [queue.zeros(LEN), queue.buffer().over(HostMemory::zeros(LEN).unwrap())]
            .map(Result::unwrap)
        {
            let mut mapped = queue.map(&mut x).unwrap();
            mapped.fill(8);
            forget(mapped);
            assert!(is_all(&other.download(&x).unwrap(), 8));
            forget(other.map(&mut x).unwrap());
        }
        assert_eq!(layer.calls("clEnqueueUnmapMemObject"), layer.calls("clEnqueueMapBuffer"));
        other.finish().unwrap();
        drop((queue, other));
        drop(ctx);
        layer.assert_no_leaks();
    });
}
