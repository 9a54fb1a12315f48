use crate::error::Result;
use crate::types::{Number, Scalar};
use cl_core::{AccessQualifier, AddressSpace, Status, TypeQualifier, info};
use std::fmt;

/// A kernel's name and parameters, as the device's compiler reports them. It prints as OpenCL C.
///
/// ```
/// let ctx = cl_hl::Context::new()?;
/// let kernel = ctx.build("kernel void scale(float by, global float *x) {}")?.kernel("scale")?;
/// println!("{}", kernel.signature());
/// assert_eq!(kernel.signature().parameters()[0].name(), Some("by"));
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub(super) name: String,
    pub(super) parameters: Vec<Parameter>,
}

/// One parameter of a kernel. It prints as OpenCL C.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Drivers may keep none for binaries and SPIR-V.
    pub(super) declaration: Option<Declaration>,
    pub(crate) kind: ParameterKind,
}

/// A parameter in the driver's own words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Declaration {
    pub name: String,
    pub type_name: String,
    pub address_space: AddressSpace,
    pub access: AccessQualifier,
    pub qualifiers: TypeQualifier,
}

/// What a parameter takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ParameterKind {
    Value(Type),
    Pointer { to: Type, is_const: bool, is_constant: bool },
    Local(Type),
    Image { name: String, access: AccessQualifier },
    Pipe(Type),
    Sampler,
    Queue,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Number(Number),
    Void,
    /// A typedef, struct, union or enum: only the compiler knows what it is.
    Named(String),
}

impl Signature {
    pub(super) fn of(name: &str, kernel: &cl_core::Kernel) -> Result<Self> {
        let parameter = |index| match Declaration::of(kernel, index) {
            Err(error) if is_withheld(error) => Ok(Parameter::new(None)),
            declaration => Ok(Parameter::new(Some(declaration?))),
        };
        let parameters =
            (0..kernel.info(info::kernel::NUM_ARGS)?).map(parameter).collect::<Result<_>>()?;
        Ok(Self { name: name.to_owned(), parameters })
    }

    /// The name of the kernel.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The parameters, in order.
    #[inline]
    #[doc(alias = "clGetKernelArgInfo")]
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }
}

fn is_withheld(error: cl_core::Error) -> bool {
    error.status() == Some(Status::KERNEL_ARG_INFO_NOT_AVAILABLE)
        || matches!(error.cause(), cl_core::Cause::TooNew { .. })
}

impl Declaration {
    fn of(kernel: &cl_core::Kernel, index: u32) -> cl_core::Result<Self> {
        Ok(Self {
            type_name: kernel.arg_info(index, info::arg::TYPE_NAME)?.trim().to_owned(),
            name: kernel.arg_info(index, info::arg::NAME)?,
            address_space: kernel.arg_info(index, info::arg::ADDRESS_QUALIFIER)?,
            access: kernel.arg_info(index, info::arg::ACCESS_QUALIFIER)?,
            qualifiers: kernel.arg_info(index, info::arg::TYPE_QUALIFIER)?,
        })
    }

    fn kind(&self) -> ParameterKind {
        let (name, space) = (self.type_name.as_str(), self.address_space);
        match name.strip_suffix('*').map(Type::named) {
            _ if name.is_empty() => ParameterKind::Unknown,
            _ if self.qualifiers.contains(TypeQualifier::PIPE) => {
                ParameterKind::Pipe(Type::named(name))
            }
            Some(to) if space == AddressSpace::LOCAL => ParameterKind::Local(to),
            Some(to) => {
                let is_constant = space == AddressSpace::CONSTANT;
                ParameterKind::Pointer {
                    to,
                    is_const: is_constant || self.qualifiers.contains(TypeQualifier::CONST),
                    is_constant,
                }
            }
            None if name == "sampler_t" => ParameterKind::Sampler,
            None if name == "queue_t" => ParameterKind::Queue,
            None if self.access != AccessQualifier::NONE => {
                ParameterKind::Image { name: name.to_owned(), access: self.access }
            }
            None => ParameterKind::Value(Type::named(name)),
        }
    }
}

impl Type {
    fn named(name: &str) -> Self {
        match name.trim() {
            "void" => Self::Void,
            // Pointers in shared virtual memory are as wide as the host's.
            pointer if pointer.ends_with('*') => {
                let scalar = if usize::BITS == 32 { Scalar::Uint } else { Scalar::Ulong };
                Self::Number(Number { scalar, lanes: 1 })
            }
            name => Number::named(name).map_or_else(|| Self::Named(name.to_owned()), Self::Number),
        }
    }
}

impl Parameter {
    pub(super) fn new(declaration: Option<Declaration>) -> Self {
        Self {
            kind: declaration.as_ref().map_or(ParameterKind::Unknown, Declaration::kind),
            declaration,
        }
    }

    /// Its name, if the driver tells.
    pub fn name(&self) -> Option<&str> {
        self.declaration.as_ref().map(|declaration| declaration.name.as_str())
    }

    /// Its type without qualifiers, such as `float4*`, if the driver tells.
    pub fn type_name(&self) -> Option<&str> {
        self.declaration.as_ref().map(|declaration| declaration.type_name.as_str())
    }

    /// Its address space, if the driver tells.
    pub fn address_space(&self) -> Option<AddressSpace> {
        self.declaration.as_ref().map(|declaration| declaration.address_space)
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Declaration { name, type_name, access, .. }) = &self.declaration else {
            return f.write_str("?");
        };
        let access = match *access {
            AccessQualifier::WRITE_ONLY => "write_only ",
            AccessQualifier::READ_WRITE => "read_write ",
            _ => "read_only ",
        };
        f.write_str(match self.kind {
            ParameterKind::Pointer { is_constant: true, .. } => "constant ",
            ParameterKind::Pointer { is_const: true, .. } => "global const ",
            ParameterKind::Pointer { .. } => "global ",
            ParameterKind::Local(_) => "local ",
            ParameterKind::Image { .. } | ParameterKind::Pipe(_) => access,
            _ => "",
        })?;
        let (base, star) = type_name
            .strip_suffix('*')
            .map_or((type_name.as_str(), ""), |base| (base.trim_end(), "*"));
        let base = base.strip_prefix("signed ").unwrap_or(base);
        let pipe = if matches!(self.kind, ParameterKind::Pipe(_)) { "pipe " } else { "" };
        write!(f, "{pipe}{base} {star}{name}")
    }
}

print_as!(Display for Signature, |Self { name, parameters }, f|
    write!(f, "{name}({})", Vec::from_iter(parameters.iter().map(Parameter::to_string)).join(", ")));
