//! A `#[device_fn]` of numbers, translated on its own for kernels that are not the user's.

use super::entry::on_large_stack;
use super::state::{Lowered, Lowerer, Stop};
use super::terms::Term;
use crate::codegen::{Callable, Target, Type, Value};
use crate::error::Result;
use crate::kernel::message::explain_call;
use crate::kernel::twin::facts::{Callee, Function};

/// `types` are those of the parameters, and then that of the result.
pub(crate) fn translate_function(
    callee: Callee,
    found: Function,
    types: &[Type],
    target: &Target,
) -> Result<Callable> {
    let path = found.path;
    let twin = callee.0.ok_or_else(|| error!(Build, "`{path}` is no `#[device_fn]`"))?;
    on_large_stack(|| {
        let mut lowerer = Lowerer::new(twin(), None, target);
        let (name, mut parameters) = (lowerer.frame.twin.syntax.name, Vec::new());
        let result = match lowerer.callable(found, types, &mut parameters) {
            Ok(result) => result,
            Err(Stop::Diverged) => lowerer.function.constant(types[parameters.len()].clone(), 0),
            Err(Stop::Refused(error)) => {
                return Err(error.during(format_args!("function `{name}`")));
            }
        };
        let Lowerer { function, messages, .. } = lowerer;
        Ok(Callable {
            function,
            parameters,
            result,
            explain: Box::new(move |record| explain_call(name, &messages, record)),
        })
    })
}

impl Lowerer<'_> {
    fn callable(
        &mut self,
        found: Function,
        types: &[Type],
        parameters: &mut Vec<Value>,
    ) -> Lowered<Value> {
        let (syntax, own) = (self.frame.twin.syntax, self.frame.twin.function);
        if own != found || syntax.is_unsafe {
            refuse!(self, "`{}` is no safe `#[device_fn]`", found.path);
        }
        let facts = syntax.parameters.iter().map(|it| it.1).chain([syntax.result]);
        if facts.map(|fact| self.stored(&self.kind(fact)?)).collect::<Lowered<Vec<_>>>()? != types {
            refuse!(self, "its parameters and its result must be `bool`s, integers or floats");
        }
        parameters.extend(
            types[..syntax.parameters.len()].iter().map(|ty| self.function.value(ty.clone())),
        );
        match self.body(parameters.iter().copied().map(Term::Value).collect())? {
            Term::Value(result) if Some(self.function.ty(result)) == types.last() => Ok(result),
            _ => Err(self.mismatch("a number")),
        }
    }
}
