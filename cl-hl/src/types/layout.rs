/// The size, alignment and fields of a [`ClType`](crate::ClType). It prints as the Rust type.
#[derive(Debug, PartialEq, Eq)]
pub struct Layout {
    pub(crate) size: usize,
    pub(crate) align: usize,
    pub(crate) shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Number(Number),
    Array(&'static Layout, usize),
    Struct(&'static str, &'static [Field]),
}

/// One field of a struct.
#[derive(Debug, PartialEq, Eq)]
pub struct Field {
    pub(crate) name: &'static str,
    pub(crate) offset: usize,
    pub(crate) layout: &'static Layout,
}

impl Field {
    /// A field that starts `offset` bytes into its struct.
    pub const fn new(name: &'static str, offset: usize, layout: &'static Layout) -> Self {
        Self { name, offset, layout }
    }
}

/// The words of OpenCL C that cannot name a field.
const RESERVED: &str = "asm auto bool break case char const constant continue default do double else \
    enum extern false float for generic global goto half if inline int kernel local long pipe private \
    read_only read_write register restrict return short signed sizeof static struct switch true \
    typedef typeof union unsigned vec_step void volatile while write_only";

/// What a kernel calls a field among `fields`: a reserved word gets `_` after it.
pub(super) fn field_name(name: &str, fields: &[Field]) -> String {
    let mut free = name.to_owned();
    if RESERVED.split(' ').any(|word| word == name) {
        free.push('_');
        while fields.iter().any(|field| field.name == free) {
            free.push('_');
        }
    }
    free
}

impl Layout {
    pub(crate) const fn new<T>(shape: Shape) -> Self {
        Self { size: size_of::<T>(), align: align_of::<T>(), shape }
    }

    #[doc(hidden)]
    pub const fn of_struct<T>(name: &'static str, fields: &'static [Field]) -> Self {
        Self::new::<T>(Shape::Struct(name, fields))
    }

    /// What OpenCL C calls the type, such as `float`, `uint4` or the name of a struct, which
    /// [`declare`](crate::ProgramBuilder::declare) defines. An array is written as in a cast, such as
    /// `float[3]`.
    ///
    /// ```
    /// use cl_hl::{ClType, Float4};
    ///
    /// assert_eq!([f64::LAYOUT.c_name(), Float4::LAYOUT.c_name()], ["double", "float4"]);
    /// ```
    pub fn c_name(&self) -> String {
        match self.shape {
            Shape::Number(number) => number.to_string(),
            Shape::Array(element, len) => {
                let mut name = element.c_name();
                name.insert_str(name.find('[').unwrap_or(name.len()), &format!("[{len}]"));
                name
            }
            Shape::Struct(name, _) => name.to_owned(),
        }
    }

    /// The built-in type with the same bytes: this one, what a newtype wraps, or the vector that
    /// an array of scalars spells out.
    pub(crate) fn as_number(&self) -> Option<Number> {
        let number = match self.shape {
            Shape::Number(number) => number,
            Shape::Struct(_, [only]) => only.layout.as_number()?,
            Shape::Struct(..) => return None,
            Shape::Array(element, len) => {
                let lanes = Number::LANES.into_iter().find(|&lanes| usize::from(lanes) == len)?;
                Number { lanes, ..element.as_number().filter(|element| element.lanes == 1)? }
            }
        };
        (number.size() == self.size).then_some(number)
    }

    /// Whether a kernel's type with this alignment can be the same. 32-bit x86 aligns 8-byte numbers
    /// to 4 bytes, and OpenCL C every number to its size.
    pub(crate) fn may_be_aligned_to(&self, align: usize) -> bool {
        let in_c = self.members().into_iter().map(|(.., member)| match member.shape {
            Shape::Number(number) => number.size(),
            _ => member.align,
        });
        align == self.align || align == in_c.fold(self.align, usize::max)
    }

    /// What the source of a Rust kernel gives it. A number has its size, on 32-bit x86 too.
    #[cfg(feature = "kernel")]
    pub(crate) const fn align_in_c(&self) -> usize {
        match self.shape {
            Shape::Number(_) => self.size,
            Shape::Array(element, _) => element.align_in_c(),
            Shape::Struct(..) => self.align,
        }
    }

    /// Whether a number in it may lie at any address.
    #[cfg(feature = "kernel")]
    pub(crate) fn is_packed(&self) -> bool {
        let is_loose = |part: &Self| part.align > self.align || part.is_packed();
        match self.shape {
            Shape::Number(number) => self.align == 1 && number.size() > 1,
            Shape::Array(element, _) => is_loose(element),
            Shape::Struct(_, fields) => fields.iter().any(|field| is_loose(field.layout)),
        }
    }

    /// The scalar that this is a gapless run of.
    pub(crate) fn as_scalars(&self) -> Option<Scalar> {
        match self.shape {
            Shape::Array(element, _) => element.as_scalars(),
            _ => self.as_number().filter(|number| number.lanes != 3).map(|number| number.scalar),
        }
    }

    /// Visits the offset and type of each scalar, for a value that lies at `start`.
    pub(super) fn for_each_scalar(&self, start: usize, visit: &mut impl FnMut(usize, Scalar)) {
        match self.shape {
            Shape::Number(Number { scalar, lanes }) => {
                (0..usize::from(lanes))
                    .for_each(|lane| visit(start + lane * scalar.size(), scalar));
            }
            Shape::Array(element, len) => {
                (0..len).for_each(|at| element.for_each_scalar(start + at * element.size, visit));
            }
            Shape::Struct(_, fields) => {
                fields.iter().for_each(|it| it.layout.for_each_scalar(start + it.offset, visit));
            }
        }
    }

    /// The scalar that has this byte. There is none in padding, nor in a generated field for a gap.
    pub(crate) fn scalar_at(&self, byte: usize) -> Option<Scalar> {
        match self.shape {
            _ if byte >= self.size => None,
            Shape::Number(number) => Some(number.scalar),
            Shape::Array(element, _) => element.scalar_at(byte % element.size),
            Shape::Struct(_, fields) => {
                (fields.iter().filter(|it| !it.name.starts_with("_gap_at_")))
                    .find_map(|it| it.layout.scalar_at(byte.checked_sub(it.offset)?))
            }
        }
    }

    /// Every field at any depth as C would name it (`at`, `inner.weights[0]`), with its offset from
    /// the start. An array is represented by its first element.
    pub(crate) fn members(&self) -> Vec<(String, usize, &'static Layout)> {
        let parts = match self.shape {
            Shape::Number(_) | Shape::Array(_, 0) => Vec::new(),
            Shape::Array(element, _) => vec![("[0]".to_owned(), 0, element)],
            Shape::Struct(_, fields) => fields
                .iter()
                .map(|field| (field_name(field.name, fields), field.offset, field.layout))
                .collect(),
        };
        let mut members = Vec::new();
        for (name, offset, layout) in parts {
            members.push((name.clone(), offset, layout));
            for (inner, inner_offset, inner_layout) in layout.members() {
                let dot = if inner.starts_with('[') { "" } else { "." };
                members.push((format!("{name}{dot}{inner}"), offset + inner_offset, inner_layout));
            }
        }
        members
    }
}

print_as!(Display for Layout, |layout, f| match layout.shape {
    Shape::Number(number) => f.write_str(&number.rust_name()),
    Shape::Array(element, len) => write!(f, "[{element}; {len}]"),
    Shape::Struct(name, _) => f.write_str(name),
});

macro_rules! scalars {
    ($($variant:ident $rust:ident $c:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Scalar {
            $($variant,)*
        }

        impl Scalar {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub const fn c_name(self) -> &'static str {
                match self { $(Self::$variant => $c,)* }
            }

            pub const fn rust_name(self) -> &'static str {
                match self { $(Self::$variant => stringify!($rust),)* }
            }

            pub const fn size(self) -> usize {
                match self { $(Self::$variant => size_of::<$rust>(),)* }
            }
        }
    };
}

use half::f16;

scalars! {
    Char i8 "char";
    Uchar u8 "uchar";
    Short i16 "short";
    Ushort u16 "ushort";
    Int i32 "int";
    Uint u32 "uint";
    Long i64 "long";
    Ulong u64 "ulong";
    Half f16 "half";
    Float f32 "float";
    Double f64 "double";
}

#[cfg_attr(not(any(feature = "kernel", feature = "ops")), expect(dead_code))]
impl Scalar {
    pub const fn is_integer(self) -> bool {
        self.integer_max().is_some()
    }

    /// Whether it is a signed integer.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::Char | Self::Short | Self::Int | Self::Long)
    }

    /// The unsigned integer of the same size.
    pub const fn unsigned(self) -> Self {
        [Self::Uchar, Self::Ushort, Self::Uint, Self::Ulong][self.size().ilog2() as usize]
    }
}

impl Scalar {
    /// The largest value, for an integer.
    #[inline]
    pub const fn integer_max(self) -> Option<u64> {
        let unsigned = u64::MAX >> (64 - 8 * self.size());
        match self {
            Self::Char | Self::Short | Self::Int | Self::Long => Some(unsigned >> 1),
            Self::Uchar | Self::Ushort | Self::Uint | Self::Ulong => Some(unsigned),
            Self::Half | Self::Float | Self::Double => None,
        }
    }
}

/// A built-in scalar or vector type. It prints as in OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Number {
    pub scalar: Scalar,
    pub lanes: u8,
}

impl Number {
    pub const LANES: [u8; 6] = [1, 2, 3, 4, 8, 16];

    pub fn all() -> impl Iterator<Item = Self> {
        Scalar::ALL.iter().flat_map(|&scalar| Self::LANES.map(|lanes| Self { scalar, lanes }))
    }

    /// The type with exactly this name, in any of the spellings that compilers report.
    pub fn named(name: &str) -> Option<Self> {
        let bare = name.strip_prefix("signed ").or(name.strip_prefix("atomic_")).unwrap_or(name);
        let name = name.strip_prefix("unsigned ").map_or(bare.to_owned(), |it| format!("u{it}"));
        Self::all()
            .find(|number| name.starts_with(number.scalar.c_name()) && number.to_string() == name)
    }

    pub fn size(self) -> usize {
        self.scalar.size() * usize::from(self.lanes).next_power_of_two()
    }

    pub fn rust_name(self) -> String {
        match self.lanes {
            1 => self.scalar.rust_name().to_owned(),
            lanes => format!("{:?}{lanes}", self.scalar),
        }
    }
}

print_as!(Display for Number, |&Number { scalar, lanes }, f| match lanes {
    1 => f.write_str(scalar.c_name()),
    _ => write!(f, "{}{lanes}", scalar.c_name()),
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn type_names_match_whole() {
        let name = |text| Number::named(text).map(|number| number.rust_name());
        assert_eq!(name("signed char").as_deref(), Some("i8"));
        assert_eq!(name("unsigned int").as_deref(), Some("u32"));
        assert_eq!(name("ushort16").as_deref(), Some("Ushort16"));
        for other in ["float5", "float1", "integer", "int_t", "my_float", "Float", ""] {
            assert_eq!(name(other), None, "{other}");
        }
    }
}
