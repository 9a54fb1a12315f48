//! What the compiler has found: the kernels, and the types that their parameters reach. All names are C's.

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

impl Type {
    /// The index of what this is, or is an array of.
    pub fn definition(&self) -> Option<usize> {
        match self {
            Self::Number(..) => None,
            Self::Array(element, _) => element.definition(),
            Self::Defined(index) => Some(*index),
        }
    }
}

impl Scalar {
    pub fn named(c_name: &str) -> Option<Self> {
        let (c_name, rust_name, size) = cl_hl::__build::scalars().find(|it| it.0 == c_name)?;
        Some(Self { c_name, rust_name, size })
    }
}
