use crate::{ChannelOrder, ChannelType};
use std::fmt;

/// The channels of a pixel and how each is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "cl_image_format")]
pub struct ImageFormat {
    /// Which channels there are.
    pub order: ChannelOrder,
    /// How a channel is stored.
    pub channel_type: ChannelType,
}

/// A version with a patch number, packed as OpenCL 3.0 reports it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(alias = "cl_version")]
pub struct NumericVersion(pub u32);

impl NumericVersion {
    /// The major, minor and patch numbers.
    pub const fn parts(self) -> [u32; 3] {
        [self.0 >> 22, (self.0 >> 12) & 0x3ff, self.0 & 0xfff]
    }
}

impl fmt::Display for NumericVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.parts();
        write!(f, "{major}.{minor}.{patch}")
    }
}

impl fmt::Debug for NumericVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// An extension, language or built-in kernel, with its version.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "cl_name_version")]
pub struct NameVersion {
    /// What it is called.
    pub name: String,
    /// Its version.
    pub version: NumericVersion,
}

/// The names that a query answers with as an array of C strings.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NameList(pub(crate) Vec<String>);

impl NameList {
    /// Whether `name` is one of them.
    pub fn contains(&self, name: &str) -> bool {
        self.0.iter().any(|own| own == name)
    }
}

impl std::ops::Deref for NameList {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl<'a> IntoIterator for &'a NameList {
    type Item = &'a String;
    type IntoIter = std::slice::Iter<'a, String>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

/// Which dot products of integers a device computes faster than code written out would.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "cl_device_integer_dot_product_acceleration_properties")]
pub struct DotProductAcceleration {
    /// Of two signed vectors.
    pub signed: bool,
    /// Of two unsigned vectors.
    pub unsigned: bool,
    /// Of a signed and an unsigned vector.
    pub mixed: bool,
    /// Of two signed vectors, added to a sum that saturates.
    pub saturating_signed: bool,
    /// Of two unsigned vectors, added to a sum that saturates.
    pub saturating_unsigned: bool,
    /// Of a signed and an unsigned vector, added to a sum that saturates.
    pub saturating_mixed: bool,
}

/// Where a device sits on the PCI bus. Prints as `0000:3b:00.0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the four parts of a PCI address")]
pub struct PciAddress {
    pub domain: u32,
    pub bus: u32,
    pub device: u32,
    pub function: u32,
}

impl fmt::Display for PciAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04x}:{:02x}:{:02x}.{:x}", self.domain, self.bus, self.device, self.function)
    }
}
