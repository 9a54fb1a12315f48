//! Functions and methods. Each is written at its first call, so none is recursive.

use std::mem;

use super::places::{Access, Memory, Place};
use super::statements::is_sized;
use super::text::{block, grouped};
use super::types::{Bound, Type, USIZE};
use super::{Body, Generator};

const MOST_CALLERS: usize = 2;

#[derive(Clone)]
pub struct Function {
    name: String,
    bound: Option<Bound>,
    /// Whether the first parameter is `self`.
    is_method: bool,
    parameters: Vec<Parameter>,
    result: Option<Type>,
}

#[derive(Clone)]
struct Parameter {
    ty: Type,
    /// `None` if it is passed by value.
    borrow: Option<Access>,
    /// Whether it is an array whose length is the const parameter `N`.
    has_any_len: bool,
}

impl Generator {
    pub(super) fn call(&mut self, ty: &Type) -> Option<String> {
        let (function, instance) = self.callee(Some(ty))?;
        Some(self.arguments(&function, instance))
    }

    pub(super) fn call_for_effect(&mut self) -> Option<String> {
        if self.chance(60) {
            let ty = self.any_type();
            let call = self.call(&ty)?;
            return Some(format!("let mut {} = {call};", self.declare(&ty, Access::Write)));
        }
        let (function, instance) = self.callee(None)?;
        Some(self.arguments(&function, instance) + ";")
    }

    /// An old or a new function that gives `result`, and the type for its `T`.
    fn callee(&mut self, result: Option<&Type>) -> Option<(Function, Option<Type>)> {
        let gives_t = |function: &Function| matches!(function.result, Some(Type::Generic(_)));
        let fits = |it: &&Function| match (it.bound, result) {
            (_, None) => true,
            (Some(bound), Some(result)) if gives_t(it) => result.fits(bound),
            _ => it.result.as_ref() == result,
        };
        let old = self.random.choice(Vec::from_iter(self.functions.iter().filter(fits))).cloned();
        if let Some(old) = old.filter(|_| self.chance(75)) {
            let instance = match result {
                Some(result) if gives_t(&old) => Some(result.clone()),
                _ => old.bound.map(|bound| self.type_within(bound)),
            };
            return Some((old, instance));
        }
        if self.body.callers == MOST_CALLERS {
            return None;
        }
        let bound = self.pick(&[Bound::Float, Bound::Integer, Bound::Number, Bound::ClType]);
        let generic = self.chance(50).then(|| match result {
            Some(result) if result.fits(bound) => (bound, result.clone()),
            _ => (bound, self.type_within(bound)),
        });
        let function = self.signature(result, generic.as_ref())?;
        self.define(&function);
        self.functions.push(function.clone());
        Some((function, generic.map(|(_, instance)| instance)))
    }

    /// Takes the types of the parameters from what the caller has at hand.
    fn signature(
        &mut self,
        result: Option<&Type>,
        generic: Option<&(Bound, Type)>,
    ) -> Option<Function> {
        let by_value = |ty| Parameter { ty, borrow: None, has_any_len: false };
        let abstracted = |ty: &Type| match generic {
            Some((bound, instance)) => ty.replace(instance, &Type::Generic(*bound)),
            None => ty.clone(),
        };
        let result = match (result, generic) {
            (Some(result), Some((_, instance))) if result == instance => Some(abstracted(result)),
            (Some(result), _) if result.is_generic() => return None,
            _ => result.cloned(),
        };
        let receiver = self.palette_type(|ty| matches!(ty, Type::Struct(..)));
        let receiver = receiver.filter(|_| generic.is_none() && self.chance(75));
        let is_method = receiver.is_some();
        let borrows = [None, Some(Access::Read), Some(Access::Write), Some(Access::Write)];
        let mut parameters = vec![match (receiver, generic) {
            (Some(ty), _) => Parameter { borrow: self.pick(&borrows), ..by_value(ty) },
            (_, Some((bound, _))) => by_value(Type::Generic(*bound)),
            _ => by_value(self.any_int()),
        }];
        for _ in 0..self.random.usize(1..=2) {
            let borrow = self.pick(&borrows);
            let wanted = |ty: &Type| !ty.is_generic() && (borrow.is_some() || is_sized(ty));
            let place = self.plain(|g| g.place(borrow.unwrap_or(Access::Read), &wanted));
            let mut ty = abstracted(&place.map_or_else(|| self.any_int(), |place| place.ty));
            let is_free = parameters.iter().all(|it| !it.has_any_len);
            let has_any_len = is_free && matches!(ty, Type::Array(..)) && self.chance(35);
            if let (Type::Array(element, len), Some(_), false) = (&ty, borrow, has_any_len) {
                ty = if self.chance(70) { Type::Slice(element.clone(), *len) } else { ty };
            }
            parameters.push(Parameter { ty, borrow, has_any_len });
        }
        let (name, bound) = (self.name("g"), generic.map(|it| it.0));
        Some(Function { name, bound, is_method, parameters, result })
    }

    fn define(&mut self, function: &Function) {
        let has_any_len = function.parameters.iter().any(|it| it.has_any_len);
        let body = Body {
            variables: self.constants.clone(),
            result: function.result.clone(),
            is_generic: function.bound.is_some() || has_any_len,
            callers: self.body.callers + 1,
            depth: 2,
            ..Body::default()
        };
        let (caller, palette) = (mem::replace(&mut self.body, body), self.palette.clone());
        self.palette.retain(|ty| !ty.is_generic());
        self.palette
            .extend(function.bound.iter().flat_map(|&it| [Type::Generic(it), Type::Generic(it)]));

        let mut generics = Vec::from_iter(function.bound.map(|bound| format!("T: {bound:?}")));
        if has_any_len {
            generics.push("const N: usize".into());
            let len = Place::new("N".into(), USIZE, Access::Read, Memory::Unknown(usize::MAX - 1));
            self.body.variables.push(len);
        }
        let first = self.body.variables.len();
        let parameters =
            Vec::from_iter((0..function.parameters.len()).map(|at| self.parameter(function, at)));
        let mut lines = self.statements(first);
        lines.extend(function.result.as_ref().map(|ty| grouped(self.expression(ty))));
        (self.body, self.palette) = (caller, palette);

        let generics =
            if generics.is_empty() { "".into() } else { format!("<{}>", generics.join(", ")) };
        let arrow = function.result.as_ref().map(|ty| format!(" -> {ty}")).unwrap_or_default();
        let (name, parameters, body) = (&function.name, parameters.join(", "), block(&lines));
        let text = format!("fn {name}{generics}({parameters}, out: &mut Out){arrow} {body}");
        let (marked, owner) = (format!("#[device_fn]\n{text}"), &function.parameters[0].ty);
        let item = match function.is_method {
            false => marked,
            true if self.chance(50) => format!("impl {owner} {}", block(&[marked])),
            true => format!("#[device_fn]\nimpl {owner} {}", block(&[text])),
        };
        self.items.push(item + "\n\n");
    }

    /// Declares a parameter, and gives its part of the signature.
    fn parameter(&mut self, function: &Function, at: usize) -> String {
        let Parameter { mut ty, borrow, has_any_len } = function.parameters[at].clone();
        let (is_self, is_t) = (at == 0 && function.is_method, at == 0 && function.bound.is_some());
        let name = if is_self {
            "self".into()
        } else if is_t {
            "t".into()
        } else {
            self.name("a")
        };
        let mut written = ty.to_string();
        if let (Type::Array(element, len), true) = (&ty, has_any_len) {
            (written, ty) = (format!("[{element}; N]"), Type::Slice(element.clone(), *len));
        }
        let access = borrow.unwrap_or(if is_t { Access::Read } else { Access::Write });
        self.names += 1;
        let memory = borrow.map_or(Memory::Variables, |_| Memory::Unknown(self.names));
        let place = Place::new(name.clone(), ty, access, memory);
        self.body.variables.push(Place { is_reference: borrow.is_some(), was_read: true, ..place });
        match borrow {
            Some(access) if is_self => format!("{}self", access.sign()),
            Some(access) => format!("{name}: {}{written}", access.sign()),
            None if is_self => "mut self".into(),
            None if is_t => "t: T".into(),
            None => format!("mut {name}: {written}"),
        }
    }

    fn arguments(&mut self, function: &Function, instance: Option<Type>) -> String {
        let generic = function.bound.map(Type::Generic).zip(instance);
        let mut arguments = self.scope(|g| {
            Vec::from_iter(function.parameters.iter().enumerate().map(|(at, parameter)| {
                let ty = generic.as_ref().map(|(old, new)| parameter.ty.replace(old, new));
                let ty = ty.unwrap_or_else(|| parameter.ty.clone());
                g.argument(&ty, parameter.borrow, at == 0 && function.is_method)
            }))
        });
        // It comes last, so that the other arguments can still use it.
        arguments.push("out".into());
        let receiver = if function.is_method { arguments.remove(0) + "." } else { String::new() };
        format!("{receiver}{}({})", function.name, arguments.join(", "))
    }

    fn argument(&mut self, ty: &Type, borrow: Option<Access>, is_receiver: bool) -> String {
        let Some(access) = borrow else { return self.operand(ty) };
        let fits = |other: &Type| match (ty, other.elements()) {
            (Type::Slice(element, least), Some((own, len))) => **element == *own && len >= *least,
            _ => other == ty,
        };
        match self.lent(access, &fits) {
            Some(place) if is_receiver => place.text,
            Some(place) if place.is_reference && self.chance(70) => place.text,
            Some(place) => place.borrow(access),
            // In braces, it is a copy even if it names a variable.
            None => {
                let ty =
                    ty.elements().map_or(ty.clone(), |it| Type::Array(it.0.clone().into(), it.1));
                format!("({}{{ {} }})", access.sign(), self.leaf(&ty))
            }
        }
    }
}
