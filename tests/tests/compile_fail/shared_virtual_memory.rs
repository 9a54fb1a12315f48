use cl_hl::{Context, Grain, Indirect, Kernel, Queue, Result, Svm};

fn touched_during_a_launch(queue: &Queue, kernel: &Kernel, x: &mut Svm<f32>) -> Result<f32> {
    let guard = queue.map_svm(x.slice_mut(..1)?)?;
    unsafe { queue.launch(kernel, 1, Indirect(&*x)) }?;
    Ok(guard[0])
}

fn kept_past_the_free(queue: &Queue) -> Result<f32> {
    let mut x = queue.zeros_svm(Grain::Fine, 1)?;
    let guard = queue.map_svm(&mut x)?;
    drop(x);
    Ok(guard[0])
}

fn outlives_its_context() -> Result<Svm<'static, f32>> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    queue.zeros_svm(Grain::Coarse, 1)
}

fn main() {}
