//! Whether a Rust type is what a kernel's type is.

use crate::error::Result;
use crate::program::{Fact, Kernel, Type, TypeFacts};
use crate::types::{Layout, Number, Scalar, Shape};

/// How strictly the types must agree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    ByValue,
    /// Behind a pointer, where scalars and vectors of them stand for each other.
    Elements,
    /// Behind a pointer with an offset, which counts these very elements.
    CountedElements,
    /// Behind a pointer of a generated function.
    SameElements,
}

/// How many numbers of a type are compared by their place, and how many of those in one array.
const MOST_PLACES: usize = 4096;
const MOST_ELEMENTS: usize = 64;

/// Why `given` does not fit `wanted`, if it does not: empty where the two names say it all.
pub(super) fn misfit(
    kernel: &Kernel<'_>,
    wanted: &Type,
    given: &'static Layout,
    role: Role,
) -> Result<Option<String>> {
    let is_generated = kernel.core.is_generated;
    let role = if is_generated && role == Role::Elements { Role::SameElements } else { role };
    let name = match wanted {
        Type::Void => return Ok(None),
        Type::Number(number) => return Ok(number_misfit(*number, given, role)),
        Type::Named(name) => name,
    };
    let members =
        if matches!(given.shape, Shape::Struct(..)) { given.members() } else { Vec::new() };
    let compare = |facts: &TypeFacts| match facts.whole {
        // There is no source to ask about.
        None => None,
        Some(None) => (role == Role::ByValue).then(|| format!("`{name}` is not plain data")),
        Some(Some(Fact { number: Some(number), .. })) => {
            number_misfit(number, given, role).map(|more| {
                format!("`{name}` is {number}{}{more}", if more.is_empty() { "" } else { "; " })
            })
        }
        Some(Some(whole)) => {
            let found: Vec<_> =
                members.iter().map(|(path, ..)| facts.members.get(path).copied()).collect();
            struct_misfit(name, whole, given, &members, &found)
                .or_else(|| placed_misfit(facts, given, 0, "", &mut { MOST_PLACES }))
                .or_else(|| is_generated.then(|| unmatched_member(facts, given))?)
        }
    };
    let program = &kernel.core.program;
    // A declared struct and one from the cache need no build.
    let is_settled = |facts: &TypeFacts| {
        let fits = compare(facts).is_none();
        let is_known =
            |path| facts.members.contains_key(path) || !fits && facts.absent.contains(path);
        facts.whole.is_some()
            && members.iter().all(|(path, ..)| is_known(path))
            && (fits || !facts.may_have_unknown_bool())
    };
    let known = program.known(kernel.ctx, kernel.name(), name)?;
    if known.iter().all(is_settled) {
        return Ok(known.iter().find_map(compare));
    }
    let named = members.iter().filter(|(path, ..)| !path.split('.').any(is_padding));
    let fields: Vec<_> =
        named.map(|(path, at, field)| (path.clone(), *at..at + field.size)).collect();
    Ok(program.ask(kernel.ctx, kernel.name(), name, &fields)?.iter().find_map(compare))
}

/// Rust keeps text and bytes as `u8`, and C as `char`.
fn is_text(wanted: Scalar, given: Option<Scalar>) -> bool {
    (wanted, given) == (Scalar::Char, Some(Scalar::Uchar))
}

fn number_misfit(wanted: Number, given: &Layout, role: Role) -> Option<String> {
    if given.as_number() == Some(wanted) {
        return None;
    }
    let scalar = given.as_scalars().or(given.as_number().map(|number| number.scalar));
    if role != Role::ByValue && is_text(wanted.scalar, scalar) {
        return number_misfit(Number { scalar: Scalar::Uchar, ..wanted }, given, role);
    }
    let same_scalar = scalar == Some(wanted.scalar);
    if role == Role::ByValue || !same_scalar {
        return Some(String::new());
    }
    if wanted.lanes == 3 || given.as_scalars().is_none() {
        return Some("a 3-vector takes the room of 4 scalars".to_owned());
    }
    match role {
        Role::Elements if wanted.lanes == 1 || given.size == wanted.scalar.size() => None,
        Role::CountedElements => Some("an offset would count the wrong elements".to_owned()),
        _ => Some(String::new()),
    }
}

/// `found` has the compiler's word on each of `members`, where the kernel's type has that member.
fn struct_misfit(
    name: &str,
    whole: Fact,
    given: &Layout,
    members: &[(String, usize, &Layout)],
    found: &[Option<Fact>],
) -> Option<String> {
    for ((path, offset, layout), fact) in members.iter().zip(found) {
        let Some(fact) = fact else { continue };
        if fact.offset != *offset {
            return Some(format!(
                "field `{path}` is at offset {} in the kernel and {offset} in Rust",
                fact.offset
            ));
        }
        let is_plain = matches!(layout.shape, Shape::Number(_));
        let is_same = fact.number == layout.as_number()
            || fact.number.is_some_and(|theirs| {
                is_text(theirs.scalar, layout.as_scalars()) && fact.size == layout.size
            });
        if !is_same && (is_plain || fact.number.is_some()) {
            let theirs =
                fact.number.map_or_else(|| "no number".to_owned(), |number| number.to_string());
            return Some(format!(
                "field `{path}` is {theirs} ({} bytes) in the kernel and {layout} ({} bytes) in Rust",
                fact.size, layout.size
            ));
        }
        // The fields inside a struct tell more than its size, so that is left to the last.
        if fact.size != layout.size && !matches!(layout.shape, Shape::Struct(..)) {
            return Some(format!(
                "field `{path}` has {} bytes in the kernel and {} in Rust",
                fact.size, layout.size
            ));
        }
    }
    let resized = members.iter().zip(found).find_map(|((path, _, layout), fact)| {
        Some((path, layout.size, fact.filter(|fact| fact.size != layout.size)?.size))
    });
    if let Some((path, ours, theirs)) = resized {
        Some(format!("field `{path}` has {theirs} bytes in the kernel and {ours} in Rust"))
    } else if matches!(given.shape, Shape::Number(_)) {
        Some(format!("`{name}` is not a number, but a type of {} bytes", whole.size))
    } else if whole.size != given.size {
        Some(format!(
            "`{name}` has {} bytes in the kernel and {given} has {} in Rust",
            whole.size, given.size
        ))
    } else if !given.may_be_aligned_to(whole.align) && (found.is_empty() || found.contains(&None)) {
        Some(format!(
            "`{name}` is aligned to {} bytes in the kernel and {given} to {} in Rust",
            whole.align, given.align
        ))
    } else {
        None
    }
}

/// Compares `given`, which starts at byte `at`, with whatever the kernel's type has in its place.
/// Names play no part, so this refuses only what cannot be meant: a float against an integer, or
/// against a float of another width. Bytes and padding may stand for anything.
fn placed_misfit(
    facts: &TypeFacts,
    given: &Layout,
    at: usize,
    path: &str,
    budget: &mut usize,
) -> Option<String> {
    *budget = budget.checked_sub(1)?;
    let ours = match given.shape {
        Shape::Number(number) => number,
        Shape::Array(element, _) if element.size == 1 => return None,
        Shape::Array(element, len) => {
            return (0..len.min(MOST_ELEMENTS)).find_map(|index| {
                let at = at + index * element.size;
                placed_misfit(facts, element, at, &format!("{path}[{index}]"), budget)
            });
        }
        Shape::Struct(_, fields) => {
            return fields.iter().filter(|field| !is_padding(field.name)).find_map(|field| {
                let path =
                    format!("{path}{}{}", if path.is_empty() { "" } else { "." }, field.name);
                placed_misfit(facts, field.layout, at + field.offset, &path, budget)
            });
        }
    };
    let is_integer = |scalar: Scalar| scalar.integer_max().is_some();
    let suits = |&(name, Number { scalar, .. }): &(&str, Number)| {
        scalar == ours.scalar
            || name.split('.').any(is_padding)
            || is_integer(scalar) && is_integer(ours.scalar)
    };
    (0..usize::from(ours.lanes)).find_map(|lane| {
        let byte = at + lane * ours.scalar.size();
        let theirs: Vec<_> = facts.numbers_at(byte).collect();
        let (name, number) = theirs.first().filter(|_| !theirs.iter().any(suits))?;
        Some(format!(
            "at offset {byte} the kernel has `{name}`, which is {number}, and Rust has field `{path}`, which is {given}; change its type, or if the bits are meant as they are, start its name with `_`"
        ))
    })
}

/// A member of the kernel's type that has neither its own kind of number nor plain bytes in its place.
fn unmatched_member(facts: &TypeFacts, given: &Layout) -> Option<String> {
    facts.members.iter().find_map(|(path, &Fact { offset, number, .. })| {
        let number = number.filter(|_| !path.split('.').any(is_padding))?;
        let fits = given.scalar_at(offset).is_some_and(|it| it == number.scalar || it == Scalar::Uchar);
        (!fits).then(|| {
            format!("the kernel has `{path}`, which is {number}, at offset {offset}, and Rust has no such field; generate it again")
        })
    })
}

/// The fields of a tuple struct are `_0`, `_1` and so on.
fn is_padding(name: &str) -> bool {
    let name = name.to_lowercase();
    name.strip_prefix('_').is_some_and(|rest| !rest.starts_with(char::is_numeric))
        || ["pad", "unused", "reserved"].iter().any(|word| name.contains(word))
}

/// The built-in type behind `wanted`, if it is one on every device.
pub(super) fn resolve_number(kernel: &Kernel<'_>, wanted: &Type) -> Result<Option<Number>> {
    let name = match wanted {
        Type::Number(number) => return Ok(Some(*number)),
        Type::Void => return Ok(None),
        Type::Named(name) => name,
    };
    let program = &kernel.core.program;
    let mut known = program.known(kernel.ctx, kernel.name(), name)?;
    if known.iter().any(|facts| facts.whole.is_none()) {
        known = program.ask(kernel.ctx, kernel.name(), name, &[])?;
    }
    let mut numbers = known.iter().map(|facts| facts.whole.flatten()?.number);
    Ok(numbers.next().flatten().filter(|first| numbers.all(|number| number == Some(*first))))
}
