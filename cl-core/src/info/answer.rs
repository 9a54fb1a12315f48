//! From a driver's bytes to Rust values.

use crate::handle::*;
use crate::{
    Cause, ChannelOrder, ChannelType, DotProductAcceleration, Error, ImageFormat, NameList,
    NameVersion, NumericVersion, PciAddress, Result,
};
use bytemuck::Pod;
use std::ffi::{CStr, c_void};

/// A type that queries can answer with: numbers, arrays and vectors of them, `bool`, `String`,
/// this crate's codes, flags and handles. `Vec<u8>` takes any answer as it is.
pub trait Answer: Decode + std::fmt::Debug {}

impl<T: Decode + std::fmt::Debug> Answer for T {}

pub trait Decode: Sized {
    /// The size of the answer, unless the driver must be asked for it.
    const SIZE: Option<usize> = None;

    /// # Safety
    /// Where `Self` holds handles, `bytes` holds valid or null ones. So it is with the C strings of
    /// a [`NameList`].
    unsafe fn decode(bytes: &[u8]) -> Result<Self>;
}

fn nonsense(what: &'static str) -> Error {
    Error::new("a query", Cause::BadAnswer(what))
}

pub(crate) fn plain<T: Pod>(bytes: &[u8]) -> Result<T> {
    bytemuck::try_pod_read_unaligned(bytes).map_err(|_| nonsense("a value of the wrong size"))
}

/// Text ends at the last NUL, not the first: some drivers join the parts of a log with NULs.
fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\0').replace('\0', " ")
}

macro_rules! fixed_answer {
    ($answer:ty, $raw:ty, $convert:expr) => {
        impl $crate::info::Decode for $answer {
            const SIZE: Option<usize> = Some(size_of::<$raw>());

            #[inline]
            unsafe fn decode(bytes: &[u8]) -> $crate::Result<Self> {
                <$raw as $crate::info::Plain>::read(bytes).map($convert)
            }
        }
    };
}
pub(crate) use fixed_answer;

pub(crate) trait Plain: Pod {
    #[inline]
    fn read(bytes: &[u8]) -> Result<Self> {
        plain(bytes)
    }
}

impl<T: Pod> Plain for T {}

macro_rules! numbers {
    ($($number:ty)*) => {$(fixed_answer!($number, $number, std::convert::identity);)*};
}

numbers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64);
fixed_answer!(bool, cl_sys::cl_bool, |value| value != cl_sys::CL_FALSE);
fixed_answer!(*mut c_void, usize, std::ptr::with_exposed_provenance_mut);
fixed_answer!(NumericVersion, u32, NumericVersion);
fixed_answer!(ImageFormat, [u32; 2], |[order, channel_type]| ImageFormat {
    order: ChannelOrder(order),
    channel_type: ChannelType(channel_type),
});
fixed_answer!(PciAddress, [u32; 4], |[domain, bus, device, function]| PciAddress {
    domain,
    bus,
    device,
    function
});
fixed_answer!(DotProductAcceleration, [cl_sys::cl_bool; 6], |flags| {
    let [signed, unsigned, mixed, saturating_signed, saturating_unsigned, saturating_mixed] =
        flags.map(|flag| flag != cl_sys::CL_FALSE);
    DotProductAcceleration {
        signed,
        unsigned,
        mixed,
        saturating_signed,
        saturating_unsigned,
        saturating_mixed,
    }
});

impl<T: Decode + Pod, const N: usize> Decode for [T; N] {
    const SIZE: Option<usize> = Some(size_of::<Self>());

    unsafe fn decode(bytes: &[u8]) -> Result<Self> {
        // SAFETY: plain data holds no handles.
        let items = unsafe { Vec::<T>::decode(bytes) }?;
        items.try_into().map_err(|_| nonsense("a list of the wrong length"))
    }
}

impl Decode for String {
    unsafe fn decode(bytes: &[u8]) -> Result<Self> {
        Ok(text(bytes))
    }
}

impl Decode for NameVersion {
    const SIZE: Option<usize> = Some(size_of::<cl_sys::cl_name_version>());

    unsafe fn decode(bytes: &[u8]) -> Result<Self> {
        let (version, name) =
            bytes.split_at_checked(size_of::<u32>()).ok_or(nonsense("no version"))?;
        let name = name.split(|&byte| byte == 0).next().unwrap_or_default();
        Ok(Self { name: text(name), version: NumericVersion(plain(version)?) })
    }
}

impl Decode for NameList {
    unsafe fn decode(bytes: &[u8]) -> Result<Self> {
        let name = |address| match plain::<usize>(address)? {
            0 => Err(nonsense("a null string")),
            // SAFETY: the caller promises a C string.
            at => Ok(text(
                unsafe { CStr::from_ptr(std::ptr::with_exposed_provenance(at)) }.to_bytes(),
            )),
        };
        bytes.chunks(size_of::<usize>()).map(name).collect::<Result<_>>().map(Self)
    }
}

impl<T: Decode> Decode for Vec<T> {
    unsafe fn decode(bytes: &[u8]) -> Result<Self> {
        let size = T::SIZE.unwrap_or(bytes.len()).max(1);
        // SAFETY: by the caller's promise, for each item.
        bytes.chunks_exact(size).map(|item| unsafe { T::decode(item) }).collect()
    }
}

macro_rules! handles {
    ($($handle:ident $wrap:expr;)*) => {$(
        impl Decode for Option<$handle> {
            const SIZE: Option<usize> = Some(size_of::<usize>());

            unsafe fn decode(bytes: &[u8]) -> Result<Self> {
                match plain::<usize>(bytes)? {
                    0 => Ok(None),
                    // SAFETY: the caller promises a valid handle.
                    raw => $wrap(unsafe { $handle::from_raw(std::ptr::with_exposed_provenance_mut(raw)) }).map(Some),
                }
            }
        }

        impl Decode for $handle {
            const SIZE: Option<usize> = Some(size_of::<usize>());

            unsafe fn decode(bytes: &[u8]) -> Result<Self> {
                // SAFETY: by the caller's promise.
                unsafe { Option::<Self>::decode(bytes) }?.ok_or(nonsense("a null handle"))
            }
        }
    )*};
}

handles! {
    Platform Ok;
    Device std::convert::identity;
    Context std::convert::identity;
    Queue std::convert::identity;
    Mem std::convert::identity;
    Program std::convert::identity;
}
