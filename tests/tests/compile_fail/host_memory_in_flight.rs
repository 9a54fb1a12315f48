use cl_hl::{Buffer, Context, HostMemory, Image, Queue, Result, Svm};

fn dropped_in_a_scope(ctx: &Context, queue: &Queue, x: &Buffer<f32>) -> Result<()> {
    ctx.scope(|s| {
        let mut out = vec![0.0; 4];
        s.read(queue, x, &mut out)
    })
}

fn read_in_a_scope(ctx: &Context, queue: &Queue, x: &Buffer<f32>, out: &mut [f32]) -> Result<f32> {
    ctx.scope(|s| {
        s.read(queue, x, out)?;
        Ok(out[0])
    })
}

fn changed_in_a_scope(ctx: &Context, queue: &Queue, x: &mut Buffer<f32>, data: &mut [f32]) -> Result<()> {
    ctx.scope(|s| {
        s.write(queue, x, data)?;
        data[0] = 1.0;
        Ok(())
    })
}

fn scope_escapes(ctx: &Context) {
    let mut escaped = None;
    let _ = ctx.scope(|s| Ok(escaped = Some(s)));
}

fn used_during_a_future(queue: &Queue, x: &Buffer<f32>, out: Vec<f32>) -> Result<f32> {
    let _read = queue.read_async(x, out)?;
    Ok(out[0])
}

fn used_under_a_buffer(queue: &Queue, memory: HostMemory<f32>) -> Result<f32> {
    let _buffer = queue.buffer().over(memory)?;
    Ok(memory[0])
}

fn other_kinds_dropped_in_a_scope(ctx: &Context, queue: &Queue, x: &mut Buffer<f32>, image: &mut Image<f32>, svm: &mut Svm<f32>) {
    let _ = ctx.scope(|s| s.write_rect(queue, x, [4], &vec![0.0; 4], [4]));
    let _ = ctx.scope(|s| s.read_rect(queue, x, [4], &mut vec![0.0; 4], [4]));
    let _ = ctx.scope(|s| s.write_image(queue, &mut *image, &vec![0.0; 4]));
    let _ = ctx.scope(|s| s.read_image(queue, &*image, &mut vec![0.0; 4]));
    let _ = ctx.scope(|s| s.write_svm(queue, &mut *svm, &vec![0.0; 4]));
    let _ = ctx.scope(|s| s.read_svm(queue, &*svm, &mut vec![0.0; 4]));
}

fn main() {}
