use cl_hl::{ArgList, Buffer, Kernel, Queue, Result};

fn read_and_written(queue: &Queue, kernel: &Kernel, x: &mut Buffer<f32>) -> Result<()> {
    unsafe { queue.launch(kernel, 1, (&*x, &mut *x)) }
}

fn in_a_list(queue: &Queue, kernel: &Kernel, x: &mut Buffer<f32>) -> Result<()> {
    let mut args = ArgList::new();
    args.push(&mut *x).push(x.aliased());
    unsafe { queue.launch(kernel, 1, args) }
}

fn overlapping_copy(queue: &Queue, x: &mut Buffer<f32>) -> Result<()> {
    queue.copy(&mut x.slice_mut(1..3)?, &x.slice(..2)?)
}

fn main() {}
