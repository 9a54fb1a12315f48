//! Running an expression, and reading its result.

use crate::array::element::Element;
use crate::array::graphs::Parts;
use crate::array::owned::Array;
use crate::array::plan::Plan;
use crate::context::Queue;
use crate::error::Result;
use crate::fusion::{self, Hardware};
use crate::memory::View;

fn download<T: Element>(queue: &Queue<'_>, parts: &Parts<'_>) -> Result<Vec<T>> {
    let stored = match parts.span() {
        Ok(span) => queue.download(&View::new(span)),
        Err(_) => queue.download(&fusion::Plan::compute::<T::Stored>(queue, &parts.nodes())?),
    };
    stored.map(T::from_stored)
}

fn item<T: Element>(queue: &Queue<'_>, parts: &Parts<'_>) -> Result<T> {
    let misfit = || error!(Shape, "it needs one element, but the shape is {:?}", parts.shape());
    let elements = match parts.span() {
        _ if parts.re.len() != 1 => Vec::new(),
        Ok(_) => download(queue, parts)?,
        Err(_) => T::from_stored(vec![fusion::Plan::evaluate(queue, &parts.nodes())?.item(queue)?]),
    };
    elements.first().copied().ok_or_else(misfit)
}

methods! {
    /// Results.
    for[T: Element] T;

    /// Computes it into a new array. It does not wait for the device.
    #[doc(alias = "to_owned", alias = "copy")]
    fn eval() -> Result<Array<'ctx, T>> = |x, call| Array::compute(call.queue()?, &x);
    /// Its elements in row-major order. It waits for them.
    fn to_vec() -> Result<Vec<T>> = |x, call| download(call.queue()?, &x);
    /// Its one element. It waits for that.
    #[doc(alias = "into_scalar")]
    fn item() -> Result<T> = |x, call| item(call.queue()?, &x);
    /// What `eval` would run. Nothing is built or computed.
    fn plan() -> Result<Plan> = |x, call| {
        let queue = call.queue()?;
        Ok(Plan(fusion::Plan::evaluate(queue, &x.nodes())?.describe(Hardware::of(queue)?)))
    };
    /// Its memory, for kernels and `ops` to read. An array has that, and so has a view without gaps.
    /// Anything else is a `Shape` error.
    fn as_buffer() -> Result<View<'a, T::Stored>> = |x, _| x.span().map(View::new);
}
