//! Arithmetic on nodes, element by element. Each operation means what the IR's does.

use super::linear::Linear;
use super::node::{Node, Rule};
use crate::codegen::Operation;
use crate::fusion::number::{Class, Constant, Type};
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Rem, Shl, Shr, Sub};

/// A node, or a number that becomes a literal of the other operand's type.
pub(crate) trait Operand<'a> {
    fn like(self, ty: Type) -> Node<'a>;
}

macro_rules! operands {
    ($($type:ty, |$it:ident, $ty:pat_param| $node:expr;)*) => {$(
        impl<'a> Operand<'a> for $type {
            fn like(self, $ty: Type) -> Node<'a> {
                let $it = self;
                $node
            }
        }
    )*};
}

operands! {
    Node<'a>, |it, _| it;
    &Node<'a>, |it, _| it.clone();
    Constant, |it, _| Node::literal(it);
    f64, |it, ty| Node::literal(ty.constant(it));
    i32, |it, ty| Node::literal(ty.constant(it.into()));
}

macro_rules! operators {
    ($($trait:ident $method:ident $operation:ident,)*) => {$(
        impl<'a, R: Operand<'a>> $trait<R> for &Node<'a> {
            type Output = Node<'a>;

            fn $method(self, right: R) -> Node<'a> {
                self.with(Operation::$operation, right)
            }
        }

        impl<'a, R: Operand<'a>> $trait<R> for Node<'a> {
            type Output = Self;

            fn $method(self, right: R) -> Self {
                self.with(Operation::$operation, right)
            }
        }
    )*};
}

operators! {
    Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem,
    BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl, Shr shr Shr,
}

macro_rules! unary_operators {
    ($($trait:ident $method:ident for $type:ty,)*) => {$(
        impl<'a> $trait for $type {
            type Output = Node<'a>;

            fn $method(self) -> Node<'a> {
                self.apply(Operation::$trait, self.ty)
            }
        }
    )*};
}

unary_operators! {
    Neg neg for Node<'a>, Neg neg for &Node<'a>, Not not for Node<'a>, Not not for &Node<'a>,
}

macro_rules! comparisons {
    ($($method:ident $operation:ident,)*) => {$(
        pub fn $method(&self, other: impl Operand<'a>) -> Self {
            Self::map(Operation::$operation, Type::BOOL, [self.clone(), other.like(self.ty)])
        }
    )*};
}

impl<'a> Node<'a> {
    comparisons! { lt Lt, le Le, gt Gt, ge Ge, eq Eq, ne Ne, }

    pub fn map(operation: Operation, ty: Type, operands: impl Into<Vec<Self>>) -> Self {
        Self::each(Rule::Map(operation), ty, operands.into())
    }

    pub fn apply(&self, operation: Operation, ty: Type) -> Self {
        Self::map(operation, ty, [self.clone()])
    }

    pub fn with(&self, operation: Operation, right: impl Operand<'a>) -> Self {
        Self::map(operation, self.ty, [self.clone(), right.like(self.ty)])
    }

    /// A function of OpenCL C.
    pub fn call(&self, function: &'static str) -> Self {
        self.apply(Operation::Call(function), self.ty)
    }

    /// One that gives a condition.
    pub fn test(&self, function: &'static str) -> Self {
        self.apply(Operation::Call(function), Type::BOOL)
    }

    pub fn abs(&self) -> Self {
        self.apply(Operation::Abs, self.ty)
    }

    /// A literal of its type.
    pub fn alike(&self, value: f64) -> Self {
        value.like(self.ty)
    }

    /// Of a condition.
    pub fn select(&self, yes: &Self, no: impl Operand<'a>) -> Self {
        Self::map(Operation::Select, yes.ty, [self.clone(), yes.clone(), no.like(yes.ty)])
    }

    /// As `as` does. To `bool` it asks whether a number is not zero.
    pub fn cast(&self, to: Type) -> Self {
        match (self.ty, to) {
            _ if self.ty == to => self.clone(),
            (Type::F16, _) if to != Type::F32 => self.cast(Type::F32).cast(to),
            (_, Type::F16) if !self.ty.is_float() => self.cast(Type::F32).cast(to),
            (_, Type::BOOL) => self.ne(0),
            _ => self.apply(Operation::Cast, to),
        }
    }

    /// In the type that it is computed in, which for `f16` is `f32`.
    pub fn computable(&self) -> Self {
        self.cast(if self.ty == Type::F16 { Type::F32 } else { self.ty })
    }

    /// Its elements, each computed after that of `check`, whose value nothing may need.
    pub fn after(&self, check: &Self) -> Self {
        Self::map(Operation::Call("AFTER"), self.ty, [check.clone(), self.clone()])
    }

    /// Floats from 0 up to but without 1, or integers over their whole range.
    pub fn uniform(ty: Type, shape: &[usize], seed: u64) -> Self {
        let distribution = match (ty.class, ty.bytes) {
            (Class::Float, 8) => "UNIFORM_DOUBLE",
            (Class::Float, _) => "UNIFORM_FLOAT",
            _ => "UNIFORM_INTEGER",
        };
        Self::random(distribution, ty, shape, seed)
    }

    pub fn normal(ty: Type, shape: &[usize], seed: u64) -> Self {
        Self::random(if ty.bytes == 8 { "NORMAL_DOUBLE" } else { "NORMAL_FLOAT" }, ty, shape, seed)
    }

    /// By a macro of random.cl.
    fn random(distribution: &'static str, ty: Type, shape: &[usize], seed: u64) -> Self {
        let seed = Self::number(Type::SEED.with_bits(seed));
        let position = Self::position(shape, Linear::row_major(shape));
        Self::map(Operation::Call(distribution), ty, [seed, position])
    }
}
