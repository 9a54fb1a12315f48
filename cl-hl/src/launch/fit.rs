//! Whether a Rust type is what a kernel's type is.

use crate::error::Result;
use crate::program::{Fact, Kernel, Type};
use crate::types::{Layout, Number, Shape};

/// How strictly the types must agree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    ByValue,
    /// Behind a pointer, where scalars and vectors of them stand for each other.
    Elements,
    /// Behind a pointer with an offset, which counts these very elements.
    CountedElements,
}

/// Why `given` does not fit `wanted`, if it does not: empty where the two names say it all.
pub(super) fn misfit(
    kernel: &Kernel<'_>,
    wanted: &Type,
    given: &'static Layout,
    role: Role,
) -> Result<Option<String>> {
    let name = match wanted {
        Type::Void => return Ok(None),
        Type::Number(number) => return Ok(number_misfit(*number, given, role)),
        Type::Named(name) => name,
    };
    let members =
        if matches!(given.shape, Shape::Struct(..)) { given.members() } else { Vec::new() };
    let paths: Vec<_> = std::iter::once(String::new())
        .chain(members.iter().map(|(path, ..)| path.clone()))
        .collect();
    for answers in kernel.core.program.ask(kernel.ctx, kernel.name(), name, &paths)? {
        let why = match answers[0] {
            // There is no source to ask about.
            None => None,
            Some(None) => (role == Role::ByValue).then(|| format!("`{name}` is not plain data")),
            Some(Some(Fact { number: Some(number), .. })) => number_misfit(number, given, role)
                .map(|more| {
                    format!("`{name}` is {number}{}{more}", if more.is_empty() { "" } else { "; " })
                }),
            Some(Some(whole)) => {
                let found: Vec<_> = answers[1..].iter().map(|answer| answer.flatten()).collect();
                struct_misfit(name, whole, given, &members, &found)
            }
        };
        if why.is_some() {
            return Ok(why);
        }
    }
    Ok(None)
}

fn number_misfit(wanted: Number, given: &Layout, role: Role) -> Option<String> {
    if given.as_number() == Some(wanted) {
        return None;
    }
    let same_scalar =
        given.as_scalars().or(given.as_number().map(|number| number.scalar)) == Some(wanted.scalar);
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
        if fact.number != layout.as_number() && (is_plain || fact.number.is_some()) {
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
    } else if whole.align != given.align && (found.is_empty() || found.contains(&None)) {
        Some(format!(
            "`{name}` is aligned to {} bytes in the kernel and {given} to {} in Rust",
            whole.align, given.align
        ))
    } else {
        None
    }
}

/// The built-in type behind `wanted`, if it is one on every device.
pub(super) fn resolve_number(kernel: &Kernel<'_>, wanted: &Type) -> Result<Option<Number>> {
    let name = match wanted {
        Type::Number(number) => return Ok(Some(*number)),
        Type::Void => return Ok(None),
        Type::Named(name) => name,
    };
    let answers = kernel.core.program.ask(kernel.ctx, kernel.name(), name, &[String::new()])?;
    let mut numbers = answers.iter().map(|answers| answers[0].flatten()?.number);
    Ok(numbers.next().flatten().filter(|first| numbers.all(|number| number == Some(*first))))
}
