//! What the compiler has found: the kernels, and the types that their parameters reach. All names are C's.

#[derive(Default)]
pub struct Program {
    pub kernels: Vec<Kernel>,
    /// Each comes after those that it contains.
    pub definitions: Vec<Definition>,
}

pub struct Kernel {
    pub name: String,
    pub file: String,
    pub comment: String,
    pub parameters: Vec<Parameter>,
}

pub struct Parameter {
    /// Empty if it has none.
    pub name: String,
    pub takes: Takes,
}

pub enum Takes {
    Value(Type),
    /// `to` is `None` for `void`, and for a struct that is never defined.
    Pointer {
        to: Option<Type>,
        is_const: bool,
    },
    Local(Type),
    Image {
        axes: usize,
        is_written: bool,
    },
    Pipe(Type),
    Sampler,
    Queue,
}

#[derive(Clone)]
pub enum Type {
    Number(Scalar, usize),
    Array(Box<Type>, usize),
    /// An index into the definitions.
    Defined(usize),
}

#[derive(Clone, Copy)]
pub struct Scalar {
    pub c_name: &'static str,
    pub rust_name: &'static str,
    pub size: usize,
}

pub struct Definition {
    pub name: String,
    pub comment: String,
    pub size: usize,
    pub align: usize,
    pub body: Body,
}

pub enum Body {
    Struct(Vec<Member>),
    Union(Vec<Member>),
    Enum(Scalar, Vec<Enumerator>),
    /// The path of the user's own type.
    Supplied(String),
}

pub struct Member {
    pub name: String,
    pub comment: String,
    pub offset: usize,
    pub size: usize,
    pub ty: Type,
}

pub struct Enumerator {
    pub name: String,
    pub comment: String,
    pub value: i128,
}

impl Scalar {
    pub fn named(c_name: &str) -> Option<Self> {
        const ALL: [(&str, &str, usize); 11] = [
            ("char", "i8", 1),
            ("uchar", "u8", 1),
            ("short", "i16", 2),
            ("ushort", "u16", 2),
            ("int", "i32", 4),
            ("uint", "u32", 4),
            ("long", "i64", 8),
            ("ulong", "u64", 8),
            ("half", "cl_hl::f16", 2),
            ("float", "f32", 4),
            ("double", "f64", 8),
        ];
        let (c_name, rust_name, size) = ALL.into_iter().find(|it| it.0 == c_name)?;
        Some(Self { c_name, rust_name, size })
    }
}
