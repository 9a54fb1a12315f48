use cl_hl::{Buffer, Queue, Result, ops};

// Work items would read what their neighbours write.
fn shift_in_place(queue: &Queue<'_>, x: &mut Buffer<'_, f32>) -> Result<()> {
    let later = x.slice(1..)?;
    ops::assign(queue, &mut x.slice_mut(..9)?, later)
}

fn shift_in_update(queue: &Queue<'_>, x: &mut Buffer<'_, f32>) -> Result<()> {
    let later = x.slice(1..)?;
    ops::update(queue, &mut x.slice_mut(..9)?, |old| old + later)
}

fn main() {}
