//! The types that programs compute with.

use std::fmt;
use std::rc::Rc;

#[derive(Clone, PartialEq)]
pub enum Type {
    Bool,
    Int(Int),
    F16,
    F32,
    F64,
    /// The `T` of a generic function.
    Generic(Bound),
    Vector(Rc<Type>, usize),
    Array(Rc<Type>, usize),
    /// With a length that it nearly always has at least.
    Slice(Rc<Type>, usize),
    Tuple(Vec<Type>),
    /// A name, and the names and types of the fields.
    Struct(String, Vec<(String, Type)>),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Int {
    pub is_signed: bool,
    /// `None` for `usize` and `isize`.
    pub width: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    Float,
    Integer,
    Number,
    ClType,
}

pub const U8: Type = Type::Int(Int { is_signed: false, width: Some(8) });
pub const U32: Type = Type::Int(Int { is_signed: false, width: Some(32) });
pub const USIZE: Type = Type::Int(Int { is_signed: false, width: None });

impl Int {
    pub fn all() -> impl Iterator<Item = Self> {
        let widths = [Some(8), Some(16), Some(32), Some(64), None].into_iter();
        widths.flat_map(|width| [false, true].map(|is_signed| Self { is_signed, width }))
    }

    pub fn bits(self) -> u32 {
        self.width.unwrap_or(usize::BITS)
    }

    pub fn max(self) -> i128 {
        (1 << (self.bits() - u32::from(self.is_signed))) - 1
    }

    pub fn min(self) -> i128 {
        if self.is_signed { -self.max() - 1 } else { 0 }
    }

    /// As `as` would convert it.
    pub fn wrap(self, value: i128) -> i128 {
        (value - self.min()).rem_euclid(1 << self.bits()) + self.min()
    }
}

impl Type {
    pub fn is_int(&self) -> bool {
        matches!(self, Self::Int(_))
    }

    pub fn is_float(&self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub fn is_number(&self) -> bool {
        self.is_int() || self.is_float()
    }

    /// The type of a vector's lanes, or else the type itself.
    pub fn lane(&self) -> &Self {
        if let Self::Vector(lane, _) = self { lane } else { self }
    }

    /// The type and the number of the elements of an array or a slice.
    pub fn elements(&self) -> Option<(&Self, usize)> {
        match self {
            Self::Array(element, len) | Self::Slice(element, len) => Some((element, *len)),
            _ => None,
        }
    }

    pub fn fields(&self) -> Vec<(String, Self)> {
        match self {
            Self::Tuple(types) => (0..).map(|n: u32| n.to_string()).zip(types.clone()).collect(),
            Self::Struct(_, fields) => fields.clone(),
            _ => Vec::new(),
        }
    }

    /// Whether this type or a part of it is `wanted`.
    pub fn contains(&self, wanted: &dyn Fn(&Self) -> bool) -> bool {
        wanted(self)
            || match self {
                Self::Vector(part, _) | Self::Array(part, _) | Self::Slice(part, _) => {
                    part.contains(wanted)
                }
                _ => self.fields().iter().any(|(_, part)| part.contains(wanted)),
            }
    }

    pub fn is_generic(&self) -> bool {
        self.contains(&|part| matches!(part, Self::Generic(_)))
    }

    pub fn fits(&self, bound: Bound) -> bool {
        match (self, bound) {
            (Self::Generic(own), _) => *own == bound,
            (Self::Int(int), _) => int.width.is_some() && bound != Bound::Float,
            (Self::F32 | Self::F64, _) => bound != Bound::Integer,
            (Self::Array(element, _), Bound::ClType) => element.fits(bound),
            (Self::F16 | Self::Vector(..) | Self::Struct(..), Bound::ClType) => true,
            _ => false,
        }
    }

    /// With `new` in place of `old`, also in arrays, slices and tuples.
    pub fn replace(&self, old: &Self, new: &Self) -> Self {
        match self {
            _ if self == old => new.clone(),
            Self::Array(element, len) => Self::Array(element.replace(old, new).into(), *len),
            Self::Slice(element, len) => Self::Slice(element.replace(old, new).into(), *len),
            Self::Tuple(types) => {
                Self::Tuple(types.iter().map(|it| it.replace(old, new)).collect())
            }
            _ => self.clone(),
        }
    }

    /// Whether the standard library has `From<Self>` for the number `to`.
    pub fn widens_to(&self, to: &Self) -> bool {
        match (self, to) {
            (Self::Int(from @ Int { width: Some(bits), .. }), Self::Int(to)) => {
                // `usize` may be as narrow as 16 bits.
                let to = Int { width: to.width.or(Some(16)), ..*to };
                *bits <= to.bits() && to.min() <= from.min() && from.max() <= to.max()
            }
            (Self::Int(from), Self::F32) => from.width.is_some_and(|bits| bits <= 16),
            (Self::Int(from), Self::F64) => from.width.is_some_and(|bits| bits <= 32),
            (Self::Bool, Self::Int(_)) | (Self::F32, Self::F64) => true,
            _ => false,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Int(int) => {
                let width = int.width.map_or("size".into(), |bits| bits.to_string());
                write!(f, "{}{width}", if int.is_signed { 'i' } else { 'u' })
            }
            Self::F16 => f.write_str("f16"),
            Self::F32 => f.write_str("f32"),
            Self::F64 => f.write_str("f64"),
            Self::Generic(_) => f.write_str("T"),
            Self::Vector(lane, lanes) => {
                let name = match **lane {
                    Self::Int(int) => {
                        let names = match int.is_signed {
                            true => ["Char", "Short", "Int", "Long"],
                            false => ["Uchar", "Ushort", "Uint", "Ulong"],
                        };
                        names[(int.bits() / 8).ilog2() as usize]
                    }
                    Self::F16 => "Half",
                    Self::F32 => "Float",
                    _ => "Double",
                };
                write!(f, "{name}{lanes}")
            }
            Self::Array(element, len) => write!(f, "[{element}; {len}]"),
            Self::Slice(element, _) => write!(f, "[{element}]"),
            Self::Tuple(types) => {
                write!(f, "({})", Vec::from_iter(types.iter().map(Self::to_string)).join(", "))
            }
            Self::Struct(name, _) => f.write_str(name),
        }
    }
}
