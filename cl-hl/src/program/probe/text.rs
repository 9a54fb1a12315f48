//! The source of a probe, and how to read what it stores.

use crate::program::facts::{Fact, Question, SAMPLER};
use crate::program::source::{is_identifier, words};
use crate::types::{Number, Scalar};
use std::collections::BTreeSet;
use std::fmt::Write;

/// Comes before the user's source, which may define these extensions' macros as it likes.
pub(super) const PRELUDE: &str = "#ifdef cl_khr_fp16\n#define CL_HL_HAS_half\n#endif\n\
                                  #ifdef cl_khr_fp64\n#define CL_HL_HAS_double\n#endif\n\
                                  #if !defined(__EMBEDDED_PROFILE__) || defined(cles_khr_int64) || defined(__opencl_c_int64)\n\
                                  #define CL_HL_HAS_long\n#define CL_HL_HAS_ulong\n#endif\n";

/// With the names of the numbers, all that the probe uses and a source might have made a macro of.
const KEYWORDS: [&str; 8] =
    ["bool", "sampler_t", "signed", "sizeof", "struct", "typedef", "unsigned", "void"];

/// Whether it was asked, and the size, the alignment or offset, and which number it is.
pub(super) type Answer = [u32; 4];

/// A question, and the condition of `#if` under which to ask it.
#[derive(Clone)]
pub(super) struct Query {
    pub question: Question,
    pub condition: String,
}

impl Query {
    pub fn always(type_name: &str, member: &str) -> Self {
        Self { question: (type_name.to_owned(), member.to_owned()), condition: "1".to_owned() }
    }
}

/// The source, and for each query its line, from 1.
pub(super) fn source(queries: &[Query]) -> (String, Vec<usize>) {
    // Signatures name types as they are after the macros have been applied.
    let type_names = queries
        .iter()
        .flat_map(|query| words(&query.question.0))
        .filter(|word| is_identifier(word));
    let names: BTreeSet<_> = (KEYWORDS.into_iter().chain(type_names).map(str::to_owned))
        .chain(Number::all().map(|number| number.to_string()))
        .collect();
    let mut text: String = names.iter().map(|name| format!("#undef {name}\n")).collect();
    text += &number_macros();
    text += include_str!("probe.cl");
    let before = text.lines().count();
    for (index, Query { question: (name, member), condition }) in queries.iter().enumerate() {
        let asking = match member.as_str() {
            "" => format!("CL_HL_TYPE({index}, __typeof__({name}))"),
            SAMPLER => format!("CL_HL_SAMPLER({index}, {name})"),
            _ => format!("CL_HL_MEMBER({index}, __typeof__({name}), {member})"),
        };
        _ = writeln!(text, "#if {condition}\n{asking}\n#endif");
    }
    (text + "}\n", (0..queries.len()).map(|index| before + 3 * index + 2).collect())
}

fn code_of(wanted: Number) -> usize {
    Number::all().position(|number| number == wanted).map_or(0, |index| index + 1)
}

/// Defines `CL_HL_NUMBER(T)`, the code of the built-in type that `T` is, or zero.
fn number_macros() -> String {
    let (mut text, mut sum) = (String::new(), String::new());
    for &scalar in Scalar::ALL {
        let term = |lanes| {
            let number = Number { scalar, lanes };
            format!("CL_HL_SAME(T, {number}) * {}", code_of(number))
        };
        let (name, all) = (scalar.c_name(), Number::LANES.map(term).join(" + "));
        let own = code_of(Number { scalar, lanes: 1 });
        let define = |value: &str| format!("#define CL_HL_IS_{name}(T) ({value})\n");
        // Without its extension `half` exists only as a scalar, and the others not at all.
        let optional = |enable: &str, without: &str| {
            let (with, without) = (define(&all), define(without));
            format!("#ifdef CL_HL_HAS_{name}\n{enable}{with}#else\n{without}#endif\n")
        };
        let enable = |extension| format!("#pragma OPENCL EXTENSION {extension} : enable\n");
        text += &match scalar {
            Scalar::Char => define(&format!("CL_HL_SAME(T, signed char) ? {own} : {all}")),
            Scalar::Uchar => {
                define(&format!("CL_HL_SAME(T, bool) ? (sizeof(bool) == 1) * {own} : {all}"))
            }
            Scalar::Half => optional(&enable("cl_khr_fp16"), &term(1)),
            Scalar::Double => optional(&enable("cl_khr_fp64"), "0"),
            Scalar::Long | Scalar::Ulong => optional("", "0"),
            _ => define(&all),
        };
        sum += &format!("CL_HL_IS_{name}(T) + ");
    }
    text + &format!("#define CL_HL_NUMBER(T) ({sum}0)\n")
}

/// `None` if the question's condition did not hold.
pub(super) fn read((_, member): &Question, [asked, size, place, code]: Answer) -> Option<Fact> {
    let (size, place) = (size as usize, place as usize);
    let (align, offset) = if member.is_empty() { (place, 0) } else { (1, place) };
    let number = match code {
        u32::MAX => {
            Some(Number { scalar: if size == 4 { Scalar::Uint } else { Scalar::Ulong }, lanes: 1 })
        }
        code => code.checked_sub(1).and_then(|index| Number::all().nth(index as usize)),
    };
    (asked == 1).then_some(Fact { size, align, offset, number })
}
