//! The bytes of a saved program. docs/programs.md describes them, and a test pins them: any change
//! needs a new `VERSION`.

use crate::error::Result;
use crate::program::facts::{Fact, Question};
use crate::program::signature::{Declaration, Parameter, Signature};
use crate::types::Number;
use cl_core::{AccessQualifier, AddressSpace, TypeQualifier};
use xxhash_rust::xxh3::xxh3_128;

/// As in PNG, a transfer in text mode changes it.
pub(in crate::program) const MAGIC: [u8; 8] = *b"\x89CLHL\r\n\x1a";
pub(super) const VERSION: u32 = 1;
/// The magic number, the version and the length of the whole.
const HEADER: usize = 20;
const CHECKSUM: usize = 16;

/// A value in the format. Reading allocates only for bytes that are really there.
pub(super) trait Wire: Sized {
    fn put(&self, out: &mut Vec<u8>);
    fn take(input: &mut &[u8]) -> Option<Self>;
}

macro_rules! records {
    ($($(#[$meta:meta])* $name:ident { $($(#[$about:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        pub(in crate::program) struct $name { $($(#[$about])* pub $field: $type,)* }

        fields!($name: $($field)*);
    )*};
}

macro_rules! fields {
    ($name:ident: $($field:ident)*) => {
        impl Wire for $name {
            fn put(&self, out: &mut Vec<u8>) {
                $(self.$field.put(out);)*
            }

            fn take(input: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: Wire::take(input)?,)* })
            }
        }
    };
}

records! {
    /// All that a saved program holds.
    Contents {
        /// What the cache files it under, or zero.
        key: u128,
        options: String,
        uneven_groups: bool,
        /// Each with the index of its unit.
        kernels: Vec<(Signature, usize)>,
        targets: Vec<Target>,
    }

    /// The program for one device.
    Target {
        identity: Identity,
        log: String,
        /// For each unit.
        facts: Vec<Vec<(Question, Option<Fact>)>>,
        binary: Bytes,
    }

    /// What must be the same for a binary to be loaded.
    Identity {
        platform: String,
        platform_version: String,
        vendor: String,
        device: String,
        device_version: String,
        driver_version: String,
    }
}

fields!(Signature: name parameters);
fields!(Declaration: name type_name address_space access qualifiers);
fields!(Fact: size align offset number);

#[derive(Clone, Debug, PartialEq)]
pub(in crate::program) struct Bytes(pub Vec<u8>);

impl Contents {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = MAGIC.to_vec();
        (VERSION, 0u64).put(&mut out);
        self.put(&mut out);
        let length = (out.len() + CHECKSUM) as u64;
        out[HEADER - 8..HEADER].copy_from_slice(&length.to_le_bytes());
        xxh3_128(&out).put(&mut out);
        out
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let refuse = |why: &str| error!(Binary, "the saved program {why}; build it from source");
        let got = bytes.len();
        refuse_if!(
            !bytes.starts_with(&MAGIC[..got.min(MAGIC.len())]),
            Binary,
            "these {got} bytes were not made by `Program::save`; a driver's own binary goes to `load_binaries`"
        );
        let header = bytes.get(MAGIC.len()..).and_then(|mut rest| <(u32, u64)>::take(&mut rest));
        let (Some((version, length)), Some((covered, checksum))) =
            (header, bytes.split_last_chunk::<CHECKSUM>())
        else {
            return Err(refuse(&format!("is cut short: it has only {got} bytes")));
        };
        if version != VERSION {
            return Err(refuse(&format!("has format {version}, but this library reads {VERSION}")));
        }
        if length != got as u64 {
            let how = if length > got as u64 { "is cut short" } else { "is too long" };
            return Err(refuse(&format!("{how}: it has {got} bytes and should have {length}")));
        }
        if xxh3_128(covered) != u128::from_le_bytes(*checksum) {
            return Err(refuse("is damaged: its checksum is wrong"));
        }
        let mut body = covered.get(HEADER..).unwrap_or_default();
        Self::take(&mut body)
            .filter(|contents| body.is_empty() && contents.is_consistent())
            .ok_or_else(|| refuse("is malformed"))
    }

    fn is_consistent(&self) -> bool {
        let units = self.targets.first().map_or(0, |first| first.facts.len());
        units > 0
            && self.kernels.iter().all(|&(_, unit)| unit < units)
            && (self.targets.iter())
                .all(|target| target.facts.len() == units && !target.binary.0.is_empty())
    }
}

macro_rules! integers {
    ($($type:ident)*) => {$(
        impl Wire for $type {
            fn put(&self, out: &mut Vec<u8>) {
                out.extend(self.to_le_bytes());
            }

            fn take(input: &mut &[u8]) -> Option<Self> {
                Some(Self::from_le_bytes(input.split_off(..size_of::<Self>())?.try_into().ok()?))
            }
        }
    )*};
}

integers!(u8 u32 u64 u128);

/// Types that are written as another.
macro_rules! written_as {
    ($($type:ty as $wire:ty: $to:expr, $from:expr;)*) => {$(
        impl Wire for $type {
            fn put(&self, out: &mut Vec<u8>) {
                let to: fn(&Self) -> $wire = $to;
                to(self).put(out);
            }

            fn take(input: &mut &[u8]) -> Option<Self> {
                let from: fn($wire) -> Option<Self> = $from;
                from(Wire::take(input)?)
            }
        }
    )*};
}

written_as! {
    bool as u8: |&flag| flag.into(), |byte| (byte < 2).then_some(byte == 1);
    usize as u64: |&size| size as u64, |size| size.try_into().ok();
    String as Bytes: |text| Bytes(text.clone().into_bytes()), |bytes| String::from_utf8(bytes.0).ok();
    Number as String: Number::to_string, |name| Number::named(&name);
    AddressSpace as u32: |space| space.0, |code| Some(Self(code));
    AccessQualifier as u32: |access| access.0, |code| Some(Self(code));
    TypeQualifier as u64: |flags| flags.bits(), |bits| Some(Self::from_bits_retain(bits));
    Parameter as Option<Declaration>: |parameter| parameter.declaration.clone(), |said| Some(Self::new(said));
}

impl Wire for Bytes {
    fn put(&self, out: &mut Vec<u8>) {
        self.0.len().put(out);
        out.extend_from_slice(&self.0);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        let len = usize::take(input)?;
        Some(Self(input.split_off(..len)?.to_vec()))
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.len().put(out);
        self.iter().for_each(|item| item.put(out));
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        let mut items = Self::new();
        for _ in 0..usize::take(input)? {
            items.push(T::take(input)?);
        }
        Some(items)
    }
}

impl<T: Wire> Wire for Option<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.is_some().put(out);
        self.iter().for_each(|value| value.put(out));
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        Some(if bool::take(input)? { Some(T::take(input)?) } else { None })
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    fn put(&self, out: &mut Vec<u8>) {
        self.0.put(out);
        self.1.put(out);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        Some((A::take(input)?, B::take(input)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Contents {
        let declaration = Declaration {
            name: "x".into(),
            type_name: "T*".into(),
            address_space: AddressSpace::GLOBAL,
            access: AccessQualifier::NONE,
            qualifiers: TypeQualifier::CONST,
        };
        let parameters = vec![Parameter::new(Some(declaration)), Parameter::new(None)];
        let [platform, platform_version, vendor, device, device_version, driver_version] =
            ["a", "b", "c", "d", "e", "f"].map(String::from);
        let fact = Fact { size: 8, align: 4, offset: 2, number: Number::named("int2") };
        Contents {
            key: 7,
            options: "-w".into(),
            uneven_groups: true,
            kernels: vec![(Signature { name: "k".into(), parameters }, 0)],
            targets: vec![Target {
                identity: Identity {
                    platform,
                    platform_version,
                    vendor,
                    device,
                    device_version,
                    driver_version,
                },
                log: "L".into(),
                facts: vec![vec![(("T".into(), "m".into()), Some(fact))]],
                binary: Bytes(vec![0xab, 0xcd]),
            }],
        }
    }

    #[test]
    fn version_1_never_changes() {
        let number = |value: u64| value.to_le_bytes().to_vec();
        let text = |text: &str| [number(text.len() as u64), text.into()].concat();
        let expected = [
            [b"\x89CLHL\r\n\x1a\x01\0\0\0".to_vec(), number(286)].concat(),
            [number(7), number(0), text("-w"), vec![1]].concat(),
            [number(1), text("k"), number(2), vec![1], text("x"), text("T*")].concat(),
            [vec![0x9b, 0x11, 0, 0, 0xa3, 0x11, 0, 0], number(1), vec![0], number(0)].concat(),
            [number(1), ["a", "b", "c", "d", "e", "f", "L"].map(text).concat()].concat(),
            [number(1), number(1), text("T"), text("m"), vec![1]].concat(),
            [number(8), number(4), number(2), vec![1], text("int2")].concat(),
            [number(2), vec![0xab, 0xcd]].concat(),
            0xb149_67cf_d548_748a_6a75_80cd_2b2b_f54d_u128.to_le_bytes().to_vec(),
        ]
        .concat();
        assert_eq!(sample().to_bytes(), expected);
        assert_eq!(Contents::from_bytes(&expected).unwrap(), sample());
    }

    #[test]
    fn a_right_checksum_does_not_make_the_reader_trust_lengths() {
        let whole = sample().to_bytes();
        let end = whole.len() - CHECKSUM;
        let mut refused = 0;
        for (at, byte) in (HEADER..end).flat_map(|at| [(at, 0), (at, 0x7f), (at, 0xff)]) {
            let mut bytes = whole[..end].to_vec();
            bytes[at] = byte;
            xxh3_128(&bytes).put(&mut bytes);
            match Contents::from_bytes(&bytes) {
                Ok(contents) => assert_eq!(contents.to_bytes(), bytes),
                Err(_) => refused += 1,
            }
        }
        assert!(refused > 300, "{refused}");
    }
}
