//! Literals, mostly small or at the edge of a type.

use super::Generator;
use super::text::with_fields;
use super::types::{Bound, Int, Type};

const FLOATS: &[&str] = &[
    "0.0",
    "-0.0",
    "1.0",
    "-1.0",
    "0.5",
    "-2.5",
    "0.1",
    "3.0",
    "7.25",
    "-0.3",
    "255.5",
    "1e-3",
    "1e10",
    "16777217.0",
    "-2147483648.0",
    "4294967296.0",
];
const FLOAT_CONSTANTS: &[&str] = &["MAX", "MIN", "INFINITY", "NEG_INFINITY", "NAN", "EPSILON"];

impl Generator {
    pub(super) fn int_value(&mut self, int: Int) -> i128 {
        let near = self.random.i128(-1..=1);
        int.wrap(match self.random.u32(..10) {
            0..5 => self.random.i128(if int.is_signed { -4 } else { 0 }..10),
            5..7 => self.pick(&[int.min(), int.max(), -1]) + near,
            7 => (1 << self.random.u32(..int.bits())) + near,
            _ => self.random.u64(..).into(),
        })
    }

    /// A constant expression that needs no context to have this type.
    pub(super) fn literal(&mut self, ty: &Type) -> String {
        match ty {
            Type::Bool => self.random.bool().to_string(),
            Type::Int(int) => match self.int_value(*int) {
                value if value == int.max() => format!("{ty}::MAX"),
                value if value == int.min() && self.chance(30) => format!("{ty}::MIN"),
                value @ 256.. => format!("{value:#x}_{ty}"),
                value => format!("{value}{ty}"),
            },
            Type::F16 => format!("f16::from_bits({:#x})", self.random.u16(..) & 0xfbff),
            Type::F32 | Type::F64 if self.chance(12) => {
                format!("{ty}::{}", self.pick(FLOAT_CONSTANTS))
            }
            Type::F32 if self.chance(2) => {
                self.needs_exact_f32 = true;
                self.pick(&["1e-40f32", "f32::MIN_POSITIVE"]).into()
            }
            Type::F32 | Type::F64 => format!("{}{ty}", self.pick(FLOATS)),
            // The one that every generic function takes.
            Type::Generic(Bound::ClType) => "t".into(),
            Type::Generic(_) => format!("T::{}", self.pick(&["ZERO", "ONE", "ONE", "MIN", "MAX"])),
            _ => self.assemble(ty, Self::literal),
        }
    }

    /// A vector, an array, a tuple or a struct, from parts that `part` writes.
    pub(super) fn assemble(&mut self, ty: &Type, part: fn(&mut Self, &Type) -> String) -> String {
        match ty {
            Type::Vector(lane, lanes) => {
                format!("{ty}::new({})", part(self, &Type::Array(lane.clone(), *lanes)))
            }
            Type::Array(element, len) | Type::Slice(element, len) => {
                if self.chance(15) {
                    return format!("[{}; {len}]", part(self, element));
                }
                format!("[{}]", Vec::from_iter((0..*len).map(|_| part(self, element))).join(", "))
            }
            _ => {
                let mut fields = ty.fields();
                // Fields are evaluated in the order in which they are written.
                if fields[0].0 != "0" {
                    self.random.shuffle(&mut fields);
                }
                let fields = fields.into_iter().map(|(name, ty)| (name, part(self, &ty)));
                let name = if let Type::Struct(name, _) = ty { name.as_str() } else { "" };
                with_fields(name, &Vec::from_iter(fields))
            }
        }
    }
}
