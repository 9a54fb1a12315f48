//! `#[derive(ClType)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Result, Type};

pub fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let name = &input.ident;
    let Data::Struct(data) = &input.data else {
        let why = "ClType needs a struct: a kernel may write any bits, so store an enum or union as an integer";
        return Err(Error::new(name.span(), why));
    };
    if data.fields.is_empty() {
        return Err(Error::new(name.span(), "OpenCL C has no empty structs; add a field"));
    }
    if !input.generics.params.is_empty() {
        return Err(Error::new_spanned(
            &input.generics,
            "OpenCL C has no generic structs; define one struct for each type",
        ));
    }
    check_repr(input)?;

    let mut fields = Vec::new();
    for (field, member) in data.fields.iter().zip(data.fields.members()) {
        let ty = &field.ty;
        check_field_type(ty)?;
        let c_name = field
            .ident
            .as_ref()
            .map_or_else(|| format!("_{}", fields.len()), |name| name.unraw().to_string());
        // Naming the field's layout is what proves that the field is a `ClType`.
        let layout = quote_spanned!(ty.span()=> <#ty as ::cl_hl::ClType>::LAYOUT);
        fields.push(quote!(::cl_hl::__derive::Field::new(#c_name, ::core::mem::offset_of!(Self, #member), #layout)));
    }
    // An attribute macro further down could swap the fields for others after this macro has run.
    let (members, types) = (data.fields.members(), data.fields.iter().map(|field| &field.ty));
    let c_name = name.unraw().to_string();
    Ok(quote! {
        // SAFETY: every field accepts any bits.
        #[automatically_derived]
        unsafe impl ::cl_hl::ClType for #name {
            const LAYOUT: &'static ::cl_hl::Layout = {
                let _: fn() -> Self = || Self { #(#members: ::cl_hl::__derive::zeroed::<#types>()),* };
                &::cl_hl::Layout::of_struct::<Self>(#c_name, &[#(#fields),*])
            };
        }

        #[automatically_derived]
        impl ::cl_hl::__derive::Struct for #name {
            type Base = Self;
        }
    })
}

fn check_repr(input: &DeriveInput) -> Result<()> {
    let mut is_c = false;
    for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr")) {
        attribute.parse_nested_meta(|meta| {
            if meta.path.is_ident("packed") {
                return Err(meta.error(
                    "devices cannot read the unaligned fields of a packed struct; remove `packed`",
                ));
            }
            is_c |= meta.path.is_ident("C") || meta.path.is_ident("transparent");
            if meta.input.peek(syn::token::Paren) {
                meta.input.parse::<proc_macro2::Group>()?;
            }
            Ok(())
        })?;
    }
    let why = "add #[repr(C)]: without it Rust may lay out the fields unlike OpenCL C";
    if is_c { Ok(()) } else { Err(Error::new(input.ident.span(), why)) }
}

/// The trait bound refuses these too; here the message can say what to use instead.
fn check_field_type(ty: &Type) -> Result<()> {
    let why = match ty {
        Type::Array(array) => return check_field_type(&array.elem),
        Type::Ptr(_) | Type::Reference(_) => {
            "a host address means nothing on a device; store an index into a buffer instead"
        }
        Type::Path(path) if path.path.is_ident("bool") => {
            "a kernel may write any bits, and only 0 and 1 are a valid `bool`; use `u8`"
        }
        Type::Path(path) if path.path.is_ident("usize") || path.path.is_ident("isize") => {
            "host and device may differ in this type's width; use an integer of fixed width, such as `u32`"
        }
        _ => return Ok(()),
    };
    Err(Error::new_spanned(ty, why))
}
