use cl_hl::{Context, DeviceQueue, ErrorKind, Feature, Indirect, Pipe, Program, Result};
use cl_tests::refused;

use super::offers;

fn build<'ctx>(ctx: &'ctx Context, source: &str) -> Result<Program<'ctx>> {
    ctx.program().source("kernels.cl", source).option("-cl-std=CL2.0").build()
}

#[test]
fn a_pipe_carries_packets_between_kernels_on_two_queues() -> Result<()> {
    let ctx = Context::new()?;
    if !offers(&ctx, Feature::Pipes, || ctx.pipe::<i32>(4)) {
        return Ok(());
    }
    let source = "
        kernel void send(write_only pipe int out) {
            for (int i = 1; i <= 3; i++) { int square = i * i; write_pipe(out, &square); }
        }
        kernel void receive(read_only pipe int in, global int *got) {
            for (int packet; read_pipe(in, &packet) == 0;) *got++ = packet;
        }";
    let (queue, other, program) = (ctx.queue()?, ctx.queue()?, build(&ctx, source)?);
    let (send, receive) = (program.kernel("send")?, program.kernel("receive")?);
    let made = ctx.pipe::<i32>(4)?;
    // SAFETY: nothing else uses the pipe, and the second is refused.
    let (mut pipe, wider) = unsafe {
        (
            Pipe::<i32>::from_core(&ctx, made.as_core().clone())?,
            Pipe::<i64>::from_core(&ctx, made.as_core().clone()),
        )
    };
    refused(wider, ErrorKind::Argument, &["4 bytes", "i64"]);
    let (mut got, gate) = (other.zeros::<i32>(4)?, ctx.user_event()?);
    queue.wait_for(gate.event())?;
    // SAFETY: the pipe holds at most as many packets as `got` has elements.
    unsafe {
        queue.launch(&send, 1, &mut pipe)?;
        other.launch(&receive, 1, (&mut pipe, &mut got))?;
    }
    gate.complete()?;
    assert_eq!((pipe.capacity(), other.download(&got)?), (4, vec![1, 4, 9, 0]));

    // SAFETY: both launches are refused.
    unsafe {
        refused(
            queue.launch(&send, 1, &mut ctx.pipe::<f32>(0)?),
            ErrorKind::Argument,
            &["pipe int out", "a pipe of f32"],
        );
        refused(queue.launch(&send, 1, &mut got), ErrorKind::Argument, &["pass a pipe of i32"]);
    }
    refused(ctx.pipe::<i32>(usize::MAX), ErrorKind::OutOfMemory, &["at most"]);
    let limit = ctx.device().pipe_max_packet_size()?.to_string();
    refused(ctx.pipe::<[u8; 1 << 20]>(1), ErrorKind::Unsupported, &[&limit]);
    Ok(())
}

#[test]
fn a_kernel_enqueues_kernels() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    if !offers(&ctx, Feature::DeviceQueues, || queue.device_queue(1 << 14)) {
        return Ok(());
    }
    let source = "
        kernel void given(queue_t queue, global int *x) {
            enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(3), ^{ x[get_global_id(0)] += get_global_id(0); });
        }
        kernel void found(global int *x) {
            enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(3), ^{ x[get_global_id(0)] += 10; });
        }";
    let program = build(&ctx, source)?;
    let (given, found) = (program.kernel("given")?, program.kernel("found")?);
    let (default, own) = (queue.default_device_queue(1 << 14)?, queue.device_queue(1 << 14)?);
    let (adopted, mut x) =
        (DeviceQueue::from_core(&ctx, own.as_core().clone())?, queue.zeros::<i32>(3)?);
    // SAFETY: each child has three work items, which touch their own elements.
    unsafe {
        queue.launch(&given, 1, (&adopted, &mut x))?;
        queue.launch(&found, 1, (&mut x, Indirect(&default)))?;
    }
    assert_eq!(queue.download(&x)?, [10, 11, 12]);

    own.make_default()?;
    // SAFETY: as above.
    unsafe { queue.launch(&found, 1, (&mut x, Indirect(&own))) }?;
    drop((own, adopted, default));
    assert_eq!(queue.download(&x)?, [20, 21, 22]);

    // SAFETY: the launch is refused.
    refused(
        unsafe { queue.launch(&given, 1, (0u64, &mut x)) },
        ErrorKind::Argument,
        &["on-device queue"],
    );
    refused(
        DeviceQueue::from_core(&ctx, queue.as_core().clone()),
        ErrorKind::Argument,
        &["on the host"],
    );
    let limit = ctx.device().queue_on_device_max_size()?.to_string();
    refused(queue.device_queue(usize::MAX), ErrorKind::OutOfMemory, &[&limit]);
    Ok(())
}
