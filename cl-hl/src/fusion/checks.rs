//! What every operation asks of its buffers before it starts, so that a refusal changes nothing
//! and speaks of the user's call instead of our kernels.

use crate::context::Queue;
use crate::driver::Access;
use crate::engine::Span;
use crate::error::Result;

pub(crate) fn check_readable(queue: &Queue<'_>, span: Span<'_>, what: &str) -> Result<()> {
    check(queue, span, what, Access::WriteOnly, "read")
}

pub(crate) fn check_writable(queue: &Queue<'_>, span: Span<'_>, what: &str) -> Result<()> {
    check(queue, span, what, Access::ReadOnly, "write")
}

fn check(queue: &Queue<'_>, span: Span<'_>, what: &str, refused: Access, verb: &str) -> Result<()> {
    queue.ctx.driver.check_owns(span.resource().context(), what)?;
    refuse_if!(
        span.resource().permissions.kernel == refused,
        Argument,
        "{what} was made with Access::{refused:?}, so no kernel may {verb} it; make it with Access::ReadWrite"
    );
    Ok(())
}
