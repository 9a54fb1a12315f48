//! The types of the IR.

use crate::types::{Layout, Number, Scalar, Shape};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Bool,
    Number(Number),
    Atomic(Scalar),
    Array(Arc<Type>, usize),
    /// Its shape is a struct.
    Struct(&'static Layout),
    Tuple(Arc<[Type]>),
    Pointer(Region, Arc<Type>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Variable(pub(super) usize);

/// What a pointer may lead into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Region {
    pub space: Space,
    pub variable: Option<Variable>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Private,
    Local,
    Global,
    /// Global memory that nothing writes while the kernel runs.
    ReadOnly,
    Constant,
}

fn round_up(bytes: usize, align: usize) -> usize {
    bytes.checked_next_multiple_of(align).unwrap_or(usize::MAX)
}

impl Type {
    pub const U32: Self = Self::of(Scalar::Uint);
    pub const U64: Self = Self::of(Scalar::Ulong);
    pub const USIZE: Self = if usize::BITS == 64 { Self::U64 } else { Self::U32 };
    pub const ISIZE: Self = Self::of(if usize::BITS == 64 { Scalar::Long } else { Scalar::Int });

    pub const fn of(scalar: Scalar) -> Self {
        Self::Number(Number { scalar, lanes: 1 })
    }

    pub fn of_layout(layout: &'static Layout) -> Self {
        match layout.shape {
            Shape::Number(number) => Self::Number(number),
            Shape::Array(element, len) => Self::Array(Arc::new(Self::of_layout(element)), len),
            Shape::Struct(..) => Self::Struct(layout),
        }
    }

    /// Of a number with one lane.
    pub fn scalar(&self) -> Option<Scalar> {
        self.number().filter(|it| it.lanes == 1).map(|it| it.scalar)
    }

    pub fn number(&self) -> Option<Number> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn integer(&self) -> Option<Scalar> {
        self.scalar().filter(|it| it.is_integer())
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Array(..) | Self::Struct(_) | Self::Tuple(_))
    }

    /// The name, offset and type of each field.
    pub fn fields(&self) -> Vec<(String, usize, Self)> {
        match self {
            Self::Struct(Layout { shape: Shape::Struct(_, fields), .. }) => fields
                .iter()
                .map(|it| (it.name.to_owned(), it.offset, Self::of_layout(it.layout)))
                .collect(),
            Self::Tuple(types) => {
                let mut end = 0;
                let field = |(at, ty): (usize, &Self)| {
                    let offset = round_up(end, ty.align());
                    end = offset.saturating_add(ty.size());
                    (format!("_{at}"), offset, ty.clone())
                };
                types.iter().enumerate().map(field).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether `test` holds for this type or any inside it.
    pub fn contains(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Array(inner, _) | Self::Pointer(_, inner) => inner.contains(test),
                _ => self.fields().iter().any(|(.., it)| it.contains(test)),
            }
    }

    /// In bytes. A tuple is laid out as a struct of C.
    pub fn size(&self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Number(number) => number.size(),
            Self::Atomic(scalar) => scalar.size(),
            Self::Array(element, len) => element.size().saturating_mul(*len),
            Self::Struct(layout) => layout.size,
            Self::Tuple(types) => {
                let add = |end, it: &Self| round_up(end, it.align()).saturating_add(it.size());
                round_up(types.iter().fold(0, add), self.align())
            }
            Self::Pointer(..) => 8,
        }
    }

    pub fn align(&self) -> usize {
        match self {
            Self::Array(element, _) => element.align(),
            Self::Struct(layout) => layout.align,
            Self::Tuple(types) => types.iter().map(Self::align).max().unwrap_or(1),
            _ => self.size(),
        }
    }
}

print_as!(Display for Type, |it, f| match it {
    Type::Bool => f.write_str("bool"),
    Type::Number(number) => f.write_str(&number.rust_name()),
    Type::Atomic(scalar) => write!(f, "Atomic<{}>", scalar.rust_name()),
    Type::Array(element, len) => write!(f, "[{element}; {len}]"),
    Type::Struct(layout) => write!(f, "{layout}"),
    Type::Tuple(types) => {
        write!(f, "({})", Vec::from_iter(types.iter().map(Type::to_string)).join(", "))
    }
    Type::Pointer(_, to) => write!(f, "&{to}"),
});
