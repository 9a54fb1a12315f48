//! What a kernel reaches without a parameter for it.

use super::args::{Arg, Push, Value, Values};
use super::objects::{AsObject, Object};
use crate::device_side::DeviceQueue;
use crate::engine::Held;
use crate::error::{Error, Result};
use crate::program::Kernel;
use crate::queue::Queue;
use crate::svm::Svm;
use crate::types::ClType;
use cl_core::info;

/// Names something that a kernel reaches without a parameter for it: `&svm` or `&mut svm` behind a
/// stored pointer, or the default `&device_queue`. The launch is ordered against it and keeps it
/// alive, as with any argument. These come after the arguments that fill parameters.
///
/// ```
/// use cl_hl::{Context, Feature, Grain, Indirect};
///
/// let ctx = Context::new()?;
/// let queue = ctx.queue()?;
/// if ctx.supports(Feature::CoarseSvm)? {
///     let poke = ctx.build("kernel void poke(ulong at) { *(global int *)at = 7; }")?.kernel("poke")?;
///     let mut x = queue.zeros_svm::<i32>(Grain::Coarse, 1)?;
///     // SAFETY: one work item writes the one element of `x`.
///     unsafe { queue.launch(&poke, 1, (x.as_ptr() as u64, Indirect(&mut x))) }?;
///     assert_eq!(queue.download_svm(&x)?, [7]);
/// }
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[doc(alias = "clSetKernelExecInfo")]
pub struct Indirect<A>(pub A);

macro_rules! indirect {
    ($(<$($T:ident)?> $type:ty;)*) => {$(
        impl<$($T: ClType)?> Arg for Indirect<$type> {}

        impl<$($T: ClType)?> Push for Indirect<$type> {
            fn push<'a>(&'a self, values: &mut Values<'a>) {
                values.push(Value::Indirect(self.0.as_object()));
            }
        }
    )*};
}

indirect! {
    <T> &Svm<'_, T>;
    <T> &mut Svm<'_, T>;
    <> &DeviceQueue<'_>;
}

/// How many of the values are for parameters.
#[inline]
pub(super) fn count_direct(values: &[Value<'_>]) -> usize {
    values.iter().rposition(|value| !matches!(value, Value::Indirect(_))).map_or(0, |last| last + 1)
}

pub(super) fn objects<'a>(values: &[Value<'a>]) -> impl Iterator<Item = Object<'a>> {
    values.iter().filter_map(|value| match *value {
        Value::Object(object) | Value::Indirect(object) => Some(object),
        _ => None,
    })
}

/// A kernel object for one launch that knows the shared virtual memory among `indirect`, if there
/// is any. Not every driver can be made to forget such a list, which would outlive the memory.
pub(super) fn kernel_with_pointers(
    queue: &Queue<'_>,
    kernel: &Kernel<'_>,
    indirect: &[Value<'_>],
) -> Result<Option<Held<cl_core::Kernel>>> {
    let pointer = |object| match object {
        Object::Svm { span, .. } => Some(span.address().cast_const()),
        _ => None,
    };
    let pointers: Vec<_> = objects(indirect).filter_map(pointer).collect();
    if pointers.is_empty() {
        return Ok(None);
    }
    let shared = &queue.ctx.shared;
    let program = shared.hold(kernel.core.handle.info(info::kernel::PROGRAM)?);
    // The driver's name for the kernel may differ from the user's.
    let name = kernel.core.handle.info(info::kernel::FUNCTION_NAME)?;
    let fresh = shared.hold(program.create_kernel(&name)?);
    // SAFETY: nobody else has this kernel, and the memory is freed after the launch.
    unsafe { fresh.set_indirect_svm(&pointers) }
        .map_err(|error| Error::from(error).during("naming the indirect memory"))?;
    Ok(Some(fresh))
}
