//! A `#[device_fn]` as a step of an expression.

use super::element::Element;
use crate::codegen;
use crate::fusion::{Node, Routine, RoutineKey, Rule, Type};
use crate::kernel::expansion::{Callee, Probe};
use crate::kernel::{FunctionId, translate_function};
use std::marker::PhantomData;

/// A `#[device_fn]` that takes the elements `A`, a tuple, and gives an `R`. The macro
/// [`function!`](super::function) makes one.
///
/// ```
/// use cl_hl::array::{Array, function};
/// use cl_hl::{Context, device_fn};
///
/// #[device_fn]
/// fn gcd(mut a: u32, mut b: u32) -> u32 {
///     while b != 0 {
///         (a, b) = (b, a % b);
///     }
///     a
/// }
///
/// # fn main() -> cl_hl::Result<()> {
/// let queue = Context::shared()?.queue()?;
/// let x = Array::from_slice(&queue, [3], &[12u32, 18, 27])?;
/// assert_eq!(x.zip_map(8, function!(gcd)).to_vec()?, [4, 2, 1]);
/// assert_eq!(x.reduce(0, function!(gcd)).item()?, 3);
/// # Ok(())
/// # }
/// ```
///
/// It means what it means in a Rust kernel, and a panic in it is a `KernelPanic`. Its parameters and
/// its result are `bool`s, integers or floats.
pub struct Function<A, R> {
    callee: Callee,
    id: FunctionId,
    types: PhantomData<fn(A) -> R>,
}

impl<A, R> Clone for Function<A, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A, R> Copy for Function<A, R> {}

debug_as!([A, R] for Function<A, R>, |it| "Function({})", it.id.path);

#[diagnostic::on_unimplemented(
    message = "a step of an expression is a function of one to three elements"
)]
pub trait Signature<A, R> {
    type Probes;
    const PROBES: Self::Probes;
}

macro_rules! signatures {
    ($(($($parameter:ident)*))*) => {$(
        impl<F: Fn($($parameter),*) -> R, $($parameter: Element,)* R: Element> Signature<($($parameter,)*), R> for F {
            type Probes = ($(Probe<$parameter>,)* Probe<R>);
            const PROBES: Self::Probes = ($(Probe::<$parameter>::NEW,)* Probe::NEW);
        }
    )*};
}
signatures!((A) (A B) (A B C));

impl<A, R: Element> Function<A, R> {
    /// What the macro expands to.
    #[doc(hidden)]
    pub fn __new<F: Signature<A, R>>(_function: F, twin: impl FnOnce(F::Probes) -> Callee) -> Self {
        Self { callee: twin(F::PROBES), id: FunctionId::of::<F>(), types: PhantomData }
    }

    /// The translation refuses operands that are not of the function's types, such as halves of complex numbers.
    pub(super) fn call<'a>(self, operands: Vec<Node<'a>>) -> Node<'a> {
        let Self { callee, id, .. } = self;
        let types = operands.iter().map(|it| it.ty).chain([R::PART]).collect();
        let key = RoutineKey { name: id.path, function: Some(id.id), at: None, types };
        let in_ir = |&ty: &Type| if ty == Type::BOOL { codegen::Type::Bool } else { ty.in_ir() };
        let types = Vec::from_iter(key.types.iter().map(in_ir));
        let routine =
            Routine::new(key, move |target| translate_function(callee, id, &types, target));
        Node::each(Rule::Call(routine), R::PART, operands)
    }
}
