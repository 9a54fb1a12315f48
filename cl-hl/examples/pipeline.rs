//! Uploads, computes and downloads chunks on three queues at once. There are no events: the library
//! orders the commands by the buffers they use.

use cl_hl::{Context, Result};

const SOURCE: &str = "
    kernel void square(global uint *out, global const uint *in) {
        size_t i = get_global_id(0);
        out[i] = in[i] * in[i];
    }";

const CHUNK: usize = 4096;

fn main() -> Result<()> {
    let ctx = Context::new()?;
    println!("device: {}", ctx.device());
    let (upload, compute, download) = (ctx.queue()?, ctx.queue()?, ctx.queue()?);
    let square = ctx.build(SOURCE)?.kernel("square")?;

    let data: Vec<u32> = (0..12 * CHUNK as u32).collect();
    let mut squares = vec![0; data.len()];
    // With three pairs of buffers, each queue can work on a chunk of its own.
    let pair = |_| Ok((upload.zeros::<u32>(CHUNK)?, compute.zeros::<u32>(CHUNK)?));
    let mut pairs = (0..3).map(pair).collect::<Result<Vec<_>>>()?;

    ctx.scope(|s| {
        for (turn, (from, to)) in data.chunks(CHUNK).zip(squares.chunks_mut(CHUNK)).enumerate() {
            let (input, output) = &mut pairs[turn % 3];
            s.write(&upload, input, from)?;
            // SAFETY: each work item touches its own element of two buffers of this length.
            unsafe { compute.launch(&square, CHUNK, (&mut *output, &*input)) }?;
            s.read(&download, output, to)?;
        }
        Ok(())
    })?;

    assert!(data.iter().zip(&squares).all(|(x, square)| x * x == *square));
    println!("{} squares are right", squares.len());
    Ok(())
}
