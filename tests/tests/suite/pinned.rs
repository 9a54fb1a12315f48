//! Pinned host memory in every kind of transfer.

use cl_hl::{Context, Double16, ErrorKind};
use cl_tests::{refused, with_layer};
use pollster::block_on;

use crate::scaffold::eventually;

#[test]
fn it_starts_as_zeros_at_any_length_and_alignment() {
    let ctx = Context::new().unwrap();
    drop(ctx.pinned_from_slice(&[0xffu8; 1001]).unwrap());
    assert_eq!(*ctx.pinned_zeros::<u8>(1001).unwrap(), [0; 1001]);
    assert!(ctx.pinned_zeros::<Double16>(3).unwrap().as_ptr().is_aligned());
    refused(ctx.pinned_zeros::<f32>(usize::MAX), ErrorKind::OutOfMemory, &["at most"]);

    let queue = ctx.queue().unwrap();
    let empty = queue.upload_async(ctx.pinned_zeros::<f32>(0).unwrap()).unwrap().wait().unwrap();
    assert!(empty.is_empty());
}

#[test]
fn futures_and_scopes_take_it() {
    let ctx = Context::new().unwrap();
    let queue = ctx.queue().unwrap();
    let mut x =
        queue.upload_async(ctx.pinned_from_slice(&[1, 2, 3]).unwrap()).unwrap().wait().unwrap();
    let mut host = block_on(queue.read_async(&x, ctx.pinned_zeros(3).unwrap()).unwrap()).unwrap();
    host.reverse();
    let mut host = queue.write_async(&mut x, host).unwrap().wait().unwrap();
    ctx.scope(|scope| scope.read(&queue, &x.slice(..2)?, &mut host[1..])).unwrap();
    assert_eq!(*host, [3, 3, 2]);
}

#[test]
fn it_stays_mapped_until_a_dropped_transfer_has_ended() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let (mut x, host) =
            (queue.zeros::<i32>(4096).unwrap(), ctx.pinned_from_slice(&[7; 4096]).unwrap());
        let gate = ctx.user_event().unwrap();
        queue.wait_for(gate.event()).unwrap();
        drop(queue.write_async(&mut x, host).unwrap());
        assert_eq!(layer.calls("clEnqueueUnmapMemObject"), 0);
        gate.complete().unwrap();
        assert_eq!(queue.download(&x).unwrap(), [7; 4096]);
        eventually("the memory is unmapped", || layer.calls("clEnqueueUnmapMemObject") == 1);
        drop((x, queue));
        drop(ctx);
        layer.assert_no_leaks();
    });
}
