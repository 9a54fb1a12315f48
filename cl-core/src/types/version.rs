use std::fmt;

/// An OpenCL version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    /// The number before the dot.
    pub major: u16,
    /// The number after it.
    pub minor: u16,
}

impl Version {
    /// OpenCL 1.2, the oldest version that this library is made for.
    pub const V1_2: Self = Self::new(1, 2);
    /// OpenCL 2.0.
    pub const V2_0: Self = Self::new(2, 0);
    /// OpenCL 2.1.
    pub const V2_1: Self = Self::new(2, 1);
    /// OpenCL 2.2.
    pub const V2_2: Self = Self::new(2, 2);
    /// OpenCL 3.0.
    pub const V3_0: Self = Self::new(3, 0);
    /// OpenCL 3.1.
    pub const V3_1: Self = Self::new(3, 1);

    /// `major.minor`.
    pub const fn new(major: u16, minor: u16) -> Self {
        Self { major, minor }
    }

    /// Reads `OpenCL 3.0 ...` or `OpenCL C 1.2 ...`. Without that prefix a number may be anything,
    /// such as the driver's own version, so the answer is `None`.
    pub fn parse(text: &str) -> Option<Self> {
        let rest = text.trim_start().strip_prefix("OpenCL ")?;
        let (major, rest) = rest.strip_prefix("C ").unwrap_or(rest).trim_start().split_once('.')?;
        let minor = rest.split(|c: char| !c.is_ascii_digit()).next()?;
        Some(Self::new(major.parse().ok()?, minor.parse().ok()?)).filter(|found| found.major > 0)
    }

    pub(crate) fn reported(text: &str) -> Self {
        Self::parse(text).unwrap_or(Self::V1_2)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

#[cfg(test)]
mod tests {
    use super::Version;

    #[test]
    fn only_the_number_after_the_prefix_counts() {
        assert_eq!(Version::reported("OpenCL 3.0 CUDA 12.2.1"), Version::V3_0);
        assert_eq!(Version::reported("OpenCL 2.1"), Version::V2_1);
        assert_eq!(Version::reported("OpenCL C 1.1 Mesa 22.3"), Version::new(1, 1));
        for unknown in
            ["", "3.0", "Mesa 22.3", "OpenCL ", "OpenCL x 3.0", "OpenCL 99999999.0", "OpenCL 0.0"]
        {
            assert_eq!(Version::reported(unknown), Version::V1_2, "{unknown:?}");
        }
    }
}
