//! Translates each routine once for a context, so that its panics find their messages.

use crate::codegen::Space;
use crate::context::Queue;
use crate::error::Result;
use crate::fusion::device::Hardware;
use crate::fusion::graph::{Routine, RoutineKey};
use crate::lock::{Mutex, rank};
use std::collections::HashMap;

#[derive(Clone, Copy)]
pub(super) struct Registered {
    pub number: u32,
    pub private_bytes: usize,
}

pub(super) fn register(queue: &Queue<'_>, routine: &Routine) -> Result<Registered> {
    let known =
        queue.ctx.extras.get::<Mutex<rank::BuiltKernels, HashMap<RoutineKey, Registered>>>();
    if let Some(&registered) = known.lock().get(routine.key()) {
        return Ok(registered);
    }
    let callable = routine.translate(&Hardware::of(queue)?.target)?;
    let private_bytes = callable.function.bytes_in(Space::Private);
    let number = queue.ctx.state.register_kernel(callable.explain);
    Ok(*known.lock().entry(routine.key().clone()).or_insert(Registered { number, private_bytes }))
}
