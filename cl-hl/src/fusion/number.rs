//! The types of elements and of steps, as values.

use crate::codegen;
use crate::types::Scalar;
use half::f16;

/// The type of an element or of a step in an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub(crate) class: Class,
    pub(crate) bytes: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    Bool,
    Signed,
    Unsigned,
    Float,
    /// Counts elements. It is unsigned, and has 32 bits in a kernel whose positions all fit in 31.
    Index,
    /// Of random numbers. It is passed in halves, so that it needs no 64-bit integers.
    Seed,
}

/// A number of any type.
#[derive(Clone, Copy, Debug)]
pub struct Constant {
    pub(crate) ty: Type,
    /// At the low end.
    pub(crate) bits: u64,
}

impl Type {
    pub(crate) const BOOL: Self = Self { class: Class::Bool, bytes: 1 };
    pub(crate) const INDEX: Self = Self { class: Class::Index, bytes: 8 };
    pub(crate) const SEED: Self = Self { class: Class::Seed, bytes: 8 };
    pub(crate) const U32: Self = Self { class: Class::Unsigned, bytes: 4 };
    pub(crate) const F16: Self = Self { class: Class::Float, bytes: 2 };
    pub(crate) const F32: Self = Self { class: Class::Float, bytes: 4 };

    /// The name in OpenCL C. In memory a `bool` is a byte.
    pub(crate) fn name(self) -> &'static str {
        let by_size = match self.class {
            Class::Signed => ["char", "short", "int", "long"],
            Class::Float => ["", "half", "float", "double"],
            _ => ["uchar", "ushort", "uint", "ulong"],
        };
        by_size[self.bytes.ilog2() as usize]
    }

    /// As it lies in memory.
    pub(crate) fn in_ir(self) -> codegen::Type {
        let scalar = Scalar::ALL.iter().find(|it| it.c_name() == self.name());
        codegen::Type::of(scalar.copied().unwrap_or(Scalar::Uchar))
    }

    pub(crate) fn size(self) -> usize {
        self.bytes.into()
    }

    pub(crate) fn is_float(self) -> bool {
        self.class == Class::Float
    }

    pub(crate) fn is_signed(self) -> bool {
        self.class == Class::Signed
    }

    pub(crate) fn unsigned(self) -> Self {
        Self { class: Class::Unsigned, ..self }
    }

    /// One of at least 32 bits that holds all its values.
    pub(crate) fn widened(self) -> Self {
        match self.class {
            Class::Bool => Self::U32,
            _ => Self { bytes: self.bytes.max(4), ..self },
        }
    }

    pub(crate) fn top_bit(self) -> u64 {
        1 << (8 * self.bytes - 1)
    }

    pub(crate) fn with_bits(self, bits: u64) -> Constant {
        Constant { ty: self, bits: bits & (self.top_bit() << 1).wrapping_sub(1) }
    }

    /// The nearest float, or the integer cut off towards zero.
    pub(crate) fn constant(self, value: f64) -> Constant {
        self.with_bits(match (self.class, self.bytes) {
            (Class::Float, 2) => f16::from_f64(value).to_bits().into(),
            (Class::Float, 4) => (value as f32).to_bits().into(),
            (Class::Float, _) => value.to_bits(),
            _ => value as i128 as u64,
        })
    }

    pub(crate) fn least(self) -> Constant {
        match self.class {
            Class::Float => self.constant(f64::NEG_INFINITY),
            _ => self.with_bits(if self.is_signed() { self.top_bit() } else { 0 }),
        }
    }

    pub(crate) fn greatest(self) -> Constant {
        match self.class {
            Class::Float => self.constant(f64::INFINITY),
            _ => self.with_bits(!self.least().bits),
        }
    }
}

impl Constant {
    /// Of an integer.
    pub(crate) fn to_i128(self) -> i128 {
        let is_negative = self.ty.is_signed() && self.bits >= self.ty.top_bit();
        i128::from(self.bits) - if is_negative { 2 * i128::from(self.ty.top_bit()) } else { 0 }
    }

    /// Of a float.
    pub(crate) fn to_f64(self) -> f64 {
        match self.ty.bytes {
            2 => f16::from_bits(self.bits as u16).into(),
            4 => f32::from_bits(self.bits as u32).into(),
            _ => f64::from_bits(self.bits),
        }
    }
}

print_as!(Display for Type, |it, f| match it.class {
    Class::Bool => f.write_str("bool"),
    Class::Signed => write!(f, "i{}", 8 * it.bytes),
    Class::Float => write!(f, "f{}", 8 * it.bytes),
    _ => write!(f, "u{}", 8 * it.bytes),
});
