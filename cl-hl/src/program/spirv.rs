use super::built::Program;
use super::core::ProgramCore;
use super::unit::build_without_source;
use super::workarounds::KEEP_ARGUMENT_INFO;
use crate::context::Context;
use crate::device::Feature;
use crate::error::{Error, ErrorKind, Result};
use bytemuck::NoUninit;
use cl_core::Status;

const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;
const OP_FUNCTION_END: u32 = 56;

/// A SPIR-V module with the settings of its build. Made by [`Context::spirv`].
#[derive(Clone)]
#[must_use]
pub struct SpirvBuilder<'ctx, 'module> {
    ctx: &'ctx Context,
    module: &'module [u8],
    constants: Vec<(u32, Vec<u8>)>,
    options: Vec<String>,
}

impl Context {
    /// Starts a program from a SPIR-V module. It needs [`Feature::Spirv`].
    pub fn spirv<'module>(&self, module: &'module [u8]) -> SpirvBuilder<'_, 'module> {
        let options = vec![KEEP_ARGUMENT_INFO.to_owned()];
        SpirvBuilder { ctx: self, module, constants: Vec::new(), options }
    }
}

impl<'ctx> SpirvBuilder<'ctx, '_> {
    setters! { self;
        /// Sets the specialization constant with this `SpecId` to a number or a `bool`.
        #[doc(alias = "clSetProgramSpecializationConstant")]
        fn constant(id: u32, value: impl NoUninit) =>
            self.constants.push((id, bytemuck::bytes_of(&value).to_vec()));
        /// Passes an option to the driver as it is.
        fn option(option: impl Into<String>) => self.options.push(option.into());
    }

    /// Checks what can be checked of the module, and builds what `create` makes of it.
    pub(super) fn build_with(
        self,
        create: impl FnOnce(&cl_core::Context, &[u8]) -> cl_core::Result<cl_core::Program>,
    ) -> Result<Program<'ctx>> {
        let ctx = self.ctx;
        ctx.require(Feature::Spirv)?;
        check_framing(self.module)?;
        let program = ctx.defer(create(ctx.as_core(), self.module).map_err(|error| {
            match error.status() {
                Some(Status::INVALID_VALUE) => Error::from(error)
                    .with_kind(ErrorKind::Binary)
                    .during(format_args!("{} refuses the SPIR-V module", ctx.device())),
                _ => error.into(),
            }
        })?);
        for (id, value) in &self.constants {
            program.set_specialization_constant(*id, value).map_err(|error| {
                let why = match error.status() {
                    Some(Status::INVALID_SPEC_ID) => "the module has none with this id".to_owned(),
                    Some(Status::INVALID_VALUE) => {
                        format!("its type does not have the {} bytes given", value.len())
                    }
                    _ => return Error::from(error),
                };
                error!(Argument, "specialization constant {id}: {why}").with_status(error.status())
            })?;
        }
        let made = build_without_source(ctx, program, &self.options.join(" "))?;
        Ok(Program::new(ctx, ProgramCore::without_source(ctx, made)))
    }
}

/// Catches the wrong file, and one that is cut short.
fn check_framing(module: &[u8]) -> Result<()> {
    let (words, rest) = module.as_chunks::<4>();
    let Some(read) = [u32::from_le_bytes, u32::from_be_bytes]
        .into_iter()
        .find(|read| words.first().is_some_and(|&first| read(first) == MAGIC))
    else {
        return Err(error!(
            Binary,
            "these {} bytes are not SPIR-V, which starts with {MAGIC:#010x}",
            module.len()
        ));
    };
    let (mut at, mut last) = (HEADER_WORDS, 0);
    while let Some(word) = words.get(at).map(|&word| read(word)).filter(|word| word >> 16 > 0) {
        (at, last) = (at + (word >> 16) as usize, word & 0xffff);
    }
    // Functions come last, but for debug information (OpExtInst, OpLine, OpNoLine).
    require!(
        at == words.len() && rest.is_empty() && matches!(last, OP_FUNCTION_END | 12 | 8 | 317),
        Binary,
        "the SPIR-V module of {} bytes is cut short or damaged: it does not end with a whole function",
        module.len()
    )
}

debug_as!(for SpirvBuilder<'_, '_>, |Self { module, constants, options, .. }|
    "SpirvBuilder {{ bytes: {}, constants: {constants:?}, options: {options:?} }}", module.len());
