//! One line for each thing that a crate promises.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use public_api::PublicItem;
use public_api::tokens::Token;
use rustdoc_types::{Crate, Id, ItemEnum};

use super::paths::PRIVATE;
use super::promises;

/// From a line as it is compared to the line as it is shown.
pub type Listing = BTreeMap<String, String>;

pub fn of(krate: &Crate) -> Result<Listing> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, serde_json::to_vec(krate)?)?;
    let api = public_api::Builder::from_rustdoc_json(file.path()).build()?;
    let mut by_id: HashMap<Id, &PublicItem> = HashMap::new();
    for item in api.items() {
        // Of an item's several paths, the one that a further re-export is least likely to displace.
        let best = by_id.entry(item.id()).or_insert(item);
        *best = std::cmp::min_by_key(*best, item, |item| item.tokens().count());
    }

    let mut listing = Listing::new();
    for item in api.items() {
        let entry = &krate.index[&item.id()];
        let parent = item.parent_id().map(|id| (&krate.index[&id].inner, by_id[&id]));
        let (block, header) = match parent {
            None | Some((ItemEnum::Module(_), _)) => (None, None),
            _ if matches!(entry.inner, ItemEnum::Impl(_)) => (None, None),
            Some((ItemEnum::Impl(block), header)) => (Some(block), Some(header)),
            Some((_, header)) => (None, Some(header)),
        };
        // A member is bound by the generics of its impl, trait or type.
        let header = header.filter(|header| header.tokens().any(|token| token.text() == "<"));
        let tokens: Vec<_> =
            header.into_iter().chain([item]).flat_map(PublicItem::tokens).collect();
        let is_private = tokens.iter().any(|token| token.text() == PRIVATE);
        let is_promise = match &entry.inner {
            // Methods may be regrouped. tests/release/bounds.rs has the impls that private traits decide.
            ItemEnum::Impl(block) => block.trait_.is_some() && !is_private,
            ItemEnum::AssocType { .. } => !is_private || block.is_none(),
            // The trait has their signatures, whichever an impl overrides.
            _ => block.is_none_or(|block| block.trait_.is_none()),
        };
        if !is_promise {
            continue;
        }
        let key = comparable(&tokens);
        let shown = header.map_or_else(|| item.to_string(), |it| format!("{item}, in `{it}`"));
        for promise in promises::of(krate, entry) {
            listing.insert(format!("{key}: {promise}"), format!("{shown}: {promise}"));
        }
        listing.insert(key, shown);
    }
    Ok(listing)
}

/// Numbers the generic parameters, whose names are free, and leaves out what [`promises`] has.
fn comparable(tokens: &[&Token]) -> String {
    let mut parameters = Vec::new();
    let mut words = Vec::new();
    let mut tokens = tokens.iter().filter(|token| ***token != Token::Whitespace).peekable();
    while let Some(token) = tokens.next() {
        let declared = match (token, tokens.peek()) {
            (Token::Annotation(text), _) if text == "#[non_exhaustive]" => continue,
            (Token::Qualifier(word), Some(Token::Identifier(name))) if word == "const" => &name[..],
            (Token::Qualifier(word), _) if word == "const" => continue,
            (Token::Generic(name) | Token::Lifetime(name), _) => name,
            _ => "Self",
        };
        if !["Self", "'static", "'_"].contains(&declared) && !parameters.contains(&declared) {
            parameters.push(declared);
        }
        let number = parameters.iter().position(|name| *name == token.text());
        words.push(number.map_or_else(|| token.text().to_owned(), |number| format!("${number}")));
    }
    words.join(" ")
}
