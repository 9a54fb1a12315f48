use crate::error::Result;
use cl_core::MemFlags;

/// What kernels may do with memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Access {
    /// Read and write it.
    #[default]
    ReadWrite,
    /// Only read it: it fits only `const` and `constant` pointers.
    ReadOnly,
    /// Only write it: it does not fit `const` and `constant` pointers.
    WriteOnly,
}

/// What the host may do with memory once it is made. Copies and fills are always allowed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HostAccess {
    /// Read, write and map it.
    #[default]
    ReadWrite,
    /// Only read it, or map it for reading.
    ReadOnly,
    /// Only write it.
    WriteOnly,
    /// Nothing.
    None,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Permissions {
    pub kernel: Access,
    pub host: HostAccess,
}

impl Permissions {
    pub fn from_flags(flags: MemFlags) -> Self {
        let kernel = [Access::ReadOnly, Access::WriteOnly];
        let host = [HostAccess::ReadOnly, HostAccess::WriteOnly, HostAccess::None];
        Self {
            kernel: kernel.into_iter().find(|it| flags.contains(it.flags())).unwrap_or_default(),
            host: host.into_iter().find(|it| flags.contains(it.flags())).unwrap_or_default(),
        }
    }
}

impl Access {
    pub(crate) fn flags(self) -> MemFlags {
        match self {
            Self::ReadWrite => MemFlags::READ_WRITE,
            Self::ReadOnly => MemFlags::READ_ONLY,
            Self::WriteOnly => MemFlags::WRITE_ONLY,
        }
    }
}

impl HostAccess {
    pub(crate) fn flags(self) -> MemFlags {
        match self {
            Self::ReadWrite => MemFlags::empty(),
            Self::ReadOnly => MemFlags::HOST_READ_ONLY,
            Self::WriteOnly => MemFlags::HOST_WRITE_ONLY,
            Self::None => MemFlags::HOST_NO_ACCESS,
        }
    }

    /// Refuses the command `verb` unless this includes what it `needs`.
    pub(crate) fn check(self, verb: &str, needs: Self) -> Result<()> {
        require!(
            self == Self::ReadWrite || self == needs,
            Argument,
            "{verb}: the memory was made with HostAccess::{self:?}; copy through another buffer, or allow the access"
        )
    }
}
