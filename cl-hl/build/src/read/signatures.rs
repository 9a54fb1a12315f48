//! The kernels of a program, and what each parameter takes.

use super::Choices;
use super::comments::comment;
use super::types::{Types, Unexpressed, bare, name_of, number};
use crate::model::{Kernel, Parameter, Program, Takes};
use cl_hl::__build::Text;
use cl_hl::Result;
use clang::{Entity, EntityKind, PrintingPolicyFlag, Type, TypeKind};
use std::collections::HashSet;

/// Clang's numbers for the address spaces.
const LOCAL: usize = 2;
const CONSTANT: usize = 3;

pub fn read(root: Entity<'_>, text: &Text, choices: &Choices) -> Result<Program> {
    let mut declarations = root.get_children();
    declarations.retain(|it| !it.is_in_system_header());
    let (mut types, mut kernels, mut names) =
        (Types::new(&declarations, &choices.supplied), Vec::new(), HashSet::new());
    for declared in declarations.iter().filter(|it| is_kernel(it)) {
        // Without bodies nothing counts as a definition, which is nearly always the last declaration.
        let is_same =
            |it: &&Entity<'_>| it.get_canonical_entity() == declared.get_canonical_entity();
        let defined = match choices.skips_bodies {
            true => declarations.iter().rfind(is_same).copied(),
            false => declared.get_definition(),
        };
        let name = name_of(*declared).unwrap_or_default();
        if let Some(defined) = defined
            && names.insert(name.clone())
            && !choices.skipped.contains(&name)
        {
            kernels.push(kernel(defined, name, text, &mut types)?);
        }
    }
    if names.is_empty() {
        return Err(error!(
            "the files have no kernel; is the word `kernel` missing, or a define that an #if needs?"
        ));
    }
    if let Some(name) = choices.skipped.iter().find(|it| !names.contains(*it)) {
        return Err(error!("skip_kernel: there is no kernel `{name}`"));
    }
    if let Some(name) = types.unused_supplied() {
        return Err(error!("use_type: no kernel's parameter reaches a type called `{name}`"));
    }
    Ok(Program { kernels, definitions: types.definitions })
}

/// libclang has no query for this, but prints the keyword.
fn is_kernel(entity: &Entity<'_>) -> bool {
    entity.get_kind() == EntityKind::FunctionDecl && {
        let printer = entity.get_pretty_printer();
        let printed = printer.set_flag(PrintingPolicyFlag::UseTerseOutput, true).print();
        let outside_strings = printed.split('"').step_by(2);
        outside_strings
            .flat_map(|it| it.split([' ', '(', ')']))
            .any(|word| matches!(word, "kernel" | "__kernel"))
    }
}

/// The user's file and line.
fn place(entity: Entity<'_>, text: &Text) -> (String, usize) {
    let (name, line, _) =
        entity.get_location().map(|it| it.get_presumed_location()).unwrap_or_default();
    let (file, line) = text.locate(&name, line as usize).unwrap_or((&name, line as usize));
    (file.to_owned(), line)
}

fn kernel<'a>(
    function: Entity<'a>,
    name: String,
    text: &Text,
    types: &mut Types<'a, '_>,
) -> Result<Kernel> {
    // These have arrays as the pointers that they stand for, and no typedefs.
    let adjusted = function.get_type().and_then(|it| it.get_canonical_type().get_argument_types());
    let declared = function.get_arguments().unwrap_or_default();
    let mut parameters = Vec::new();
    for (entity, adjusted) in declared.into_iter().zip(adjusted.unwrap_or_default()) {
        let own_name = name_of(entity).unwrap_or_default();
        let takes = takes(entity, adjusted, &format!("{name}_{own_name}"), types);
        let takes = takes.and_then(|takes| types.follow_pointers().map(|()| takes));
        let takes = takes.map_err(|Unexpressed { why, within }| {
            let (file, line) = place(within.as_ref().map_or(entity, |it| it.0), text);
            let (field, supply) = match within {
                Some((field, owner)) => (
                    format!(", field `{}` of `{owner}`", name_of(field).unwrap_or_default()),
                    format!("give `{owner}` a type of your own with `.use_type({owner:?}, \"crate::Yours\")`, or "),
                ),
                None => Default::default(),
            };
            error!(
                "{file}:{line}: kernel `{name}`, parameter `{own_name}`{field}: {why}\nhelp: {supply}leave the kernel out with `.skip_kernel({name:?})`"
            )
        })?;
        parameters.push(Parameter { name: own_name, takes });
    }
    Ok(Kernel { name, file: place(function, text).0, comment: comment(function), parameters })
}

/// `hint` names a type that has no name.
fn takes<'a>(
    parameter: Entity<'a>,
    adjusted: Type<'a>,
    hint: &str,
    types: &mut Types<'a, '_>,
) -> Result<Takes, Unexpressed<'a>> {
    let written = parameter.get_type().unwrap_or(adjusted);
    if let Some(pointee) = adjusted.get_pointee_type() {
        let pointer = bare(written);
        let to = pointer.get_pointee_type().or(pointer.get_element_type()).unwrap_or(pointee);
        let (to, space) = (types.pointee(to, hint)?, pointee.get_address_space());
        return match to {
            _ if space != LOCAL => Ok(Takes::Pointer {
                to,
                is_const: space == CONSTANT || pointee.is_const_qualified(),
            }),
            Some(to) => Ok(Takes::Local(to)),
            None => number("uchar", 1).map(Takes::Local),
        };
    }
    let spelled = adjusted.get_display_name();
    match adjusted.get_kind() {
        TypeKind::OCLSampler => Ok(Takes::Sampler),
        TypeKind::OCLQueue => Ok(Takes::Queue),
        // libclang has no query for the type of a packet.
        TypeKind::Pipe => {
            let mut named = parameter.get_children().into_iter().filter_map(|it| it.get_type());
            match named.next().filter(|it| bare(*it).get_kind() != TypeKind::Pipe) {
                Some(packet) => types.read(packet, hint).map(Takes::Pipe),
                None => {
                    number(spelled.rsplit("pipe ").next().unwrap_or_default(), 1).map(Takes::Pipe)
                }
            }
        }
        kind if format!("{kind:?}").starts_with("OCLImage") => {
            let has = |word| usize::from(spelled.contains(word));
            let axes = 1 + has("image2d") + 2 * has("image3d") + has("_array");
            Ok(Takes::Image { axes, is_written: !spelled.contains("read_only") })
        }
        _ => types.read(written, hint).map(Takes::Value),
    }
}
