//! Clang's types as the model's.

use super::comments::comment;
use crate::model::{self, Body, Definition, Enumerator, Member, Scalar};
use clang::{Entity, EntityKind, Type, TypeKind};
use std::collections::{BTreeMap, HashMap};

/// The most structs and arrays within each other.
const DEPTH_LIMIT: usize = 64;

/// Why Rust has no such type.
pub struct Unexpressed<'a> {
    pub why: String,
    /// The innermost field that has it, and the name of that one's struct or union.
    pub within: Option<(Entity<'a>, String)>,
}

type Outcome<'a, T = model::Type> = Result<T, Unexpressed<'a>>;

fn unexpressed<'a, T>(why: String) -> Outcome<'a, T> {
    Err(Unexpressed { why, within: None })
}

pub struct Types<'a, 'choices> {
    pub definitions: Vec<Definition>,
    supplied: &'choices BTreeMap<String, String>,
    /// The first typedef of each struct, union and enum.
    typedefs: HashMap<Entity<'a>, Entity<'a>>,
    by_declaration: HashMap<Entity<'a>, usize>,
    by_supplied_name: HashMap<String, usize>,
    /// What pointers in structs lead to, which may be those structs again.
    pointees: Vec<Type<'a>>,
    depth: usize,
}

/// Newer versions describe what has no name.
pub fn name_of(entity: Entity<'_>) -> Option<String> {
    entity.get_name().filter(|name| !name.contains([' ', '(']))
}

/// The type that a typedef or a keyword such as `struct` stands in front of.
fn behind(ty: Type<'_>) -> Option<Type<'_>> {
    match ty.get_kind() {
        TypeKind::Typedef => ty.get_declaration()?.get_typedef_underlying_type(),
        TypeKind::Elaborated => ty.get_elaborated_type(),
        _ => None,
    }
}

/// Without typedefs at the top, but with those inside.
pub fn bare(ty: Type<'_>) -> Type<'_> {
    match std::iter::successors(Some(ty), |it| behind(*it)).last() {
        Some(last) if !matches!(last.get_kind(), TypeKind::Unexposed | TypeKind::Auto) => last,
        _ => ty.get_canonical_type(),
    }
}

/// The definition of a struct, union or enum, or else its declaration.
fn declaration(ty: Type<'_>) -> Option<Entity<'_>> {
    let ty = ty.get_canonical_type();
    let is_tagged = matches!(ty.get_kind(), TypeKind::Record | TypeKind::Enum);
    // Newer versions give the first declaration.
    ty.get_declaration().filter(|_| is_tagged).map(|it| it.get_definition().unwrap_or(it))
}

/// From the way that clang prints a type.
fn scalar(spelled: &str) -> Option<Scalar> {
    let is_qualifier = |word: &&str| {
        ["const", "volatile", "signed", "_Atomic", ""].contains(word) || word.starts_with("__")
    };
    let words = spelled.split([' ', '(', ')']).filter(|word| !is_qualifier(word));
    match &*words.collect::<String>().replace("unsigned", "u") {
        // A kernel may leave any bits in it.
        "bool" | "_Bool" => Scalar::named("uchar"),
        name => Scalar::named(name),
    }
}

pub fn number<'a>(spelled: &str, lanes: usize) -> Outcome<'a> {
    match scalar(spelled) {
        Some(scalar) => Ok(model::Type::Number(scalar, lanes)),
        None => unexpressed(format!("Rust has no type for `{spelled}`")),
    }
}

impl<'a, 'choices> Types<'a, 'choices> {
    pub fn new(declarations: &[Entity<'a>], supplied: &'choices BTreeMap<String, String>) -> Self {
        let typedefs =
            declarations.iter().rev().filter(|it| it.get_kind() == EntityKind::TypedefDecl);
        let typedefs =
            typedefs.filter_map(|&it| Some((declaration(it.get_typedef_underlying_type()?)?, it)));
        let (definitions, by_declaration, by_supplied_name, pointees) = Default::default();
        let typedefs = typedefs.collect();
        Self {
            definitions,
            supplied,
            typedefs,
            by_declaration,
            by_supplied_name,
            pointees,
            depth: 0,
        }
    }

    pub fn unused_supplied(&self) -> Option<&String> {
        self.supplied.keys().find(|name| !self.by_supplied_name.contains_key(*name))
    }

    /// `None` if the kernel knows nothing of what it points to.
    pub fn pointee(&mut self, ty: Type<'a>, hint: &str) -> Outcome<'a, Option<model::Type>> {
        let is_opaque = bare(ty).get_kind() == TypeKind::Void
            || declaration(ty).is_some_and(|it| !it.is_definition());
        (!is_opaque).then(|| self.read(ty, hint)).transpose()
    }

    pub fn follow_pointers(&mut self) -> Outcome<'a, ()> {
        while let Some(ty) = self.pointees.pop() {
            self.pointee(ty, "Pointee")?;
        }
        Ok(())
    }

    /// `hint` names a type that has no name.
    pub fn read(&mut self, ty: Type<'a>, hint: &str) -> Outcome<'a> {
        if self.depth == DEPTH_LIMIT {
            return unexpressed(format!("types are nested more than {DEPTH_LIMIT} deep"));
        }
        self.depth += 1;
        let read = self.read_supplied(ty).map_or_else(|| self.read_bare(bare(ty), hint), Ok);
        self.depth -= 1;
        read
    }

    fn read_supplied(&mut self, ty: Type<'a>) -> Option<model::Type> {
        let ways =
            std::iter::successors(Some(ty), |it| behind(*it)).filter_map(|it| it.get_declaration());
        let typedef = declaration(ty).and_then(|it| self.typedefs.get(&it).copied());
        let mut names = ways.chain(typedef).filter_map(name_of);
        let (name, path) = names.find_map(|name| self.supplied.get_key_value(&name))?;
        if !self.by_supplied_name.contains_key(name) {
            let (size, align) = (ty.get_sizeof().ok()?, ty.get_alignof().ok()?);
            let (comment, body) = (String::new(), Body::Supplied(path.clone()));
            self.by_supplied_name.insert(name.clone(), self.definitions.len());
            self.definitions.push(Definition { name: name.clone(), comment, size, align, body });
        }
        self.by_supplied_name.get(name).copied().map(model::Type::Defined)
    }

    fn read_bare(&mut self, ty: Type<'a>, hint: &str) -> Outcome<'a> {
        if let Some(declaration) = declaration(ty) {
            return self.define(declaration, hint).map(model::Type::Defined);
        }
        let spelled = ty.get_canonical_type().get_display_name();
        match (ty.get_kind(), ty.get_element_type(), ty.get_size()) {
            // An address in shared virtual memory.
            (TypeKind::Pointer, ..) => {
                self.pointees.extend(ty.get_pointee_type().filter(|it| declaration(*it).is_some()));
                number(if ty.get_sizeof() == Ok(4) { "uint" } else { "ulong" }, 1)
            }
            (TypeKind::ConstantArray, Some(element), Some(len @ 1..)) => {
                Ok(model::Type::Array(self.read(element, hint)?.into(), len))
            }
            (TypeKind::ConstantArray | TypeKind::IncompleteArray, ..) => {
                unexpressed("an array without a length has no type in Rust".to_owned())
            }
            (_, Some(element), Some(lanes @ (2 | 3 | 4 | 8 | 16))) => {
                number(&element.get_canonical_type().get_display_name(), lanes)
            }
            _ => number(&spelled, 1),
        }
    }

    fn define(&mut self, declaration: Entity<'a>, hint: &str) -> Outcome<'a, usize> {
        if let Some(&known) = self.by_declaration.get(&declaration) {
            return Ok(known);
        }
        let typedef = self.typedefs.get(&declaration).copied();
        let name = typedef.into_iter().chain([declaration]).find_map(name_of);
        let name = name.unwrap_or_else(|| hint.to_owned());
        let sizes = |ty: Type<'a>| Some((ty, ty.get_sizeof().ok()?, ty.get_alignof().ok()?));
        let Some((ty, size @ 1.., align)) = declaration.get_type().and_then(sizes) else {
            return unexpressed(format!("`{name}` is empty, and device memory cannot hold that"));
        };
        // An attribute after a typedef's name aligns the typedef alone.
        let stricter = typedef.and_then(|it| it.get_type()?.get_alignof().ok());
        let align = stricter.filter(|&it| it > align && size % it == 0).unwrap_or(align);
        let body = match declaration.get_kind() {
            EntityKind::EnumDecl => enumeration(declaration)?,
            EntityKind::UnionDecl => Body::Union(self.members(ty, 0, &name, true)?),
            _ => Body::Struct(self.members(ty, 0, &name, false)?),
        };
        let comments = [declaration].into_iter().chain(typedef).map(comment);
        let comment = comments.max_by_key(String::len).unwrap_or_default();
        self.by_declaration.insert(declaration, self.definitions.len());
        self.definitions.push(Definition { name, comment, size, align, body });
        Ok(self.definitions.len() - 1)
    }

    /// The members of one without a name count as its owner's, as in C, where Rust can have them so.
    fn members(
        &mut self,
        record: Type<'a>,
        start: usize,
        owner: &str,
        may_overlap: bool,
    ) -> Outcome<'a, Vec<Member>> {
        let mut members = Vec::new();
        let numbered = (0..).map(|number| format!("union{number}"));
        let mut free_names = numbered.filter(|name| record.get_offsetof(name).is_err());
        for field in record.get_canonical_type().get_fields().unwrap_or_default() {
            let blame = |error: Unexpressed<'a>| Unexpressed {
                within: error.within.or_else(|| Some((field, owner.to_owned()))),
                ..error
            };
            let placed = field.get_type().zip(field.get_offset_of_field().ok());
            let Some((ty, bits)) = placed.filter(|_| !field.is_bit_field()) else {
                return unexpressed("Rust has no bit-fields".to_owned()).map_err(blame);
            };
            let offset = start + bits / 8;
            let is_union = declaration(ty).is_some_and(|it| it.get_kind() == EntityKind::UnionDecl);
            let name = match name_of(field) {
                Some(name) => name,
                None if is_union && !may_overlap => free_names.next().unwrap_or_default(),
                None => {
                    members.extend(self.members(ty, offset, owner, may_overlap)?);
                    continue;
                }
            };
            let size = ty.get_sizeof().unwrap_or(0);
            let ty = self.read(ty, &format!("{owner}_{name}")).map_err(blame)?;
            members.push(Member { name, comment: comment(field), offset, size, ty });
        }
        Ok(members)
    }
}

fn enumeration<'a>(declaration: Entity<'a>) -> Outcome<'a, Body> {
    let integer = declaration.get_enum_underlying_type().map(|it| it.get_canonical_type());
    let Some(scalar) = integer.and_then(|it| scalar(&it.get_display_name())) else {
        return unexpressed("Rust has no integer for this enum".to_owned());
    };
    let enumerator = |entity: Entity<'a>| {
        let (signed, unsigned) = entity.get_enum_constant_value()?;
        let value = if scalar.c_name.starts_with('u') { unsigned.into() } else { signed.into() };
        Some(Enumerator { name: name_of(entity)?, comment: comment(entity), value })
    };
    Ok(Body::Enum(scalar, declaration.get_children().into_iter().filter_map(enumerator).collect()))
}
