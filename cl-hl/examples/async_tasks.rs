//! Tasks on tokio share a queue and a kernel, and await their results without blocking a thread.

use cl_hl::{Context, Kernel, Queue, Result};
use std::sync::Arc;

const SOURCE: &str = "kernel void scale(global int *x, int by) { x[get_global_id(0)] *= by; }";

async fn multiples(
    queue: Arc<Queue<'static>>,
    scale: Kernel<'static>,
    of: i32,
) -> Result<Vec<i32>> {
    let mut x = queue.upload_async((1..=1000).collect::<Vec<i32>>())?.await?;
    // SAFETY: each work item touches its own element.
    unsafe { queue.launch(&scale, x.len(), (&mut x, of)) }?;
    queue.download_async(&x)?.await
}

#[tokio::main(worker_threads = 1)]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Spawned tasks need what they use to be 'static.
    let ctx = Context::new()?.leak();
    println!("device: {}", ctx.device());
    let queue = Arc::new(ctx.queue()?);
    let scale = ctx.build(SOURCE)?.kernel("scale")?;

    let spawn = |of| (of, tokio::spawn(multiples(Arc::clone(&queue), scale.clone(), of)));
    for (of, task) in [2, 3, 5, 7].map(spawn) {
        let values = task.await??;
        assert!(values.iter().copied().eq((1..=1000).map(|n| n * of)));
        println!("multiples of {of}: {:?} ...", &values[..4]);
    }
    Ok(())
}
