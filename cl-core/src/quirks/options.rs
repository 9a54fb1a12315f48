//! Options go to the driver as they are, save for the slips that drivers do not survive.

use super::Driver;
use crate::{Error, Result};
use std::borrow::Cow;

/// A slip in the options of a build, compilation or link, which is refused on every driver.
///
/// ```
/// use cl_core::BadOption;
///
/// assert_eq!(BadOption::find("-I /my kernels"), Some(BadOption::Stray("kernels")));
/// assert_eq!(BadOption::find(r#"-I "/my kernels""#), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BadOption<'a> {
    /// A NUL character, which would end the options early.
    Nul,
    /// A word that belongs to no option.
    Stray(&'a str),
    /// `-D` or `-I` without a value.
    NoValue(&'a str),
}

const STRAY: &str = "a word in the options is no option, since it does not start with `-`";
const NO_VALUE: &str = "`-D` or `-I` in the options has no value after it";

impl<'a> BadOption<'a> {
    /// The first slip in `options`. A driver that splits them its own way may refuse more.
    pub fn find(options: &'a str) -> Option<Self> {
        if options.contains('\0') {
            return Some(Self::Nul);
        }
        let mut words = words(options).peekable();
        while let Some(word) = words.next() {
            // Some compilers read more options from `@file`.
            if !word.trim_start_matches(['"', '\'']).starts_with(['-', '@']) {
                return Some(Self::Stray(word));
            }
            let value = words.next_if(|next| may_take_value(word) && !next.starts_with('-'));
            if value.is_none() && matches!(word, "-D" | "-I") {
                return Some(Self::NoValue(word));
            }
        }
        None
    }

    fn why(self) -> &'static str {
        match self {
            Self::Nul => "the text contains a NUL",
            Self::Stray(_) => STRAY,
            Self::NoValue(_) => NO_VALUE,
        }
    }
}

/// Splits at white space that is neither in quotes nor after a backslash.
fn words(options: &str) -> impl Iterator<Item = &str> {
    let (mut quote, mut escaped) = (None, false);
    let ends_word = move |c: char| {
        let was_escaped = std::mem::replace(&mut escaped, c == '\\');
        match quote {
            _ if was_escaped => return false,
            None if matches!(c, '"' | '\'') => quote = Some(c),
            Some(open) if c == open => quote = None,
            _ => {}
        }
        quote.is_none() && c.is_ascii_whitespace()
    };
    options.split(ends_word).filter(|word| !word.is_empty())
}

/// Vendors have options of their own, so any may take a value unless it is known not to.
fn may_take_value(option: &str) -> bool {
    let is_standard_flag = matches!(option, "-w" | "-Werror" | "-g" | "-create-library")
        || option.strip_prefix("-cl-").is_some_and(|name| {
            !["nv-", "intel-", "ext"].iter().any(|vendor| name.starts_with(vendor))
        });
    let has_value = option.contains('=')
        || option.len() > 2 && (option.starts_with("-D") || option.starts_with("-I"));
    !is_standard_flag && !has_value
}

/// The options as `driver` is to get them in `call`.
pub(crate) fn checked<'a>(
    driver: Driver,
    call: &'static str,
    options: &'a str,
) -> Result<Cow<'a, str>> {
    if let Some(slip) = BadOption::find(options) {
        return Error::bad_input(call, slip.why());
    }
    let is_link = call == "clLinkProgram";
    match driver {
        _ if driver.is(Driver::POCL) => for_pocl(options, is_link).map(|()| options.into()),
        _ if driver.is(Driver::OCLGRIND) && !is_link => {
            for_oclgrind(options).map(|()| options.into())
        }
        _ if driver.is(Driver::RUSTICL) && !is_link => for_rusticl(options),
        _ => Ok(options.into()),
    }
    .or_else(|why| Error::bad_input(call, why))
}

/// Splits at the spaces outside double quotes, and with `at_quotes` at those quotes too.
fn split(options: &str, at_quotes: bool) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    let ends_word = move |c| {
        quoted ^= c == '"';
        if c == '"' { at_quotes } else { c == ' ' && !quoted }
    };
    options.split(ends_word).filter(|word| !word.is_empty())
}

/// PoCL knows no other quotes or escapes. It has 512 spare bytes for the options that it spells
/// out, and as many for those of a link.
fn for_pocl(options: &str, is_link: bool) -> Result<(), &'static str> {
    let (mut words, mut spare_used) = (split(options, false), 0);
    while let Some(word) = words.next() {
        spare_used += match word {
            "-D" | "-I" => words.next().map(|_| 0).ok_or(NO_VALUE)?,
            "-cl-denorms-are-zero" if !is_link => 12,
            _ if word.starts_with("-g") => word.len().max(64) + 1,
            _ if is_link && word.starts_with("-cl") => word.len(),
            _ => 0,
        };
    }
    if spare_used < 500 { Ok(()) } else { Err("the options repeat more than PoCL has room for") }
}

fn for_oclgrind(options: &str) -> Result<(), &'static str> {
    let options = options.replace("\\ ", "_");
    let words: Vec<_> = split(&options, false).map(|word| word.replace('"', "")).collect();
    // An empty word ends its list.
    for_clang(words.iter().map(String::as_str).take_while(|word| !word.is_empty()))
}

/// rusticl appends options of its own, which an open quote would swallow. It also aborts on a word
/// of one byte, so `-D N` becomes `-DN`.
fn for_rusticl(options: &str) -> Result<Cow<'_, str>, &'static str> {
    if options.matches('"').count() % 2 == 1 {
        return Err("the options have a quote that is not closed");
    }
    for_clang(split(options, true))?;
    if split(options, true).all(|word| word.len() > 1) {
        return Ok(options.into());
    }
    let mut joined: Vec<String> = Vec::new();
    for word in split(options, true) {
        match joined.last_mut() {
            _ if word.len() > 1 => joined.push(word.to_owned()),
            Some(option) if matches!(&option[..], "-D" | "-I" | "-U" | "-x") => *option += word,
            _ => return Err("rusticl cannot take a word of one character in the options"),
        }
    }
    let quote = |word: String| if word.contains(' ') { format!("\"{word}\"") } else { word };
    Ok(Vec::from_iter(joined.into_iter().map(quote)).join(" ").into())
}

/// rusticl and Oclgrind hand their words to clang's front end, which takes one that belongs to no
/// option for a second source file, and that crashes them.
fn for_clang<'a>(mut words: impl Iterator<Item = &'a str>) -> Result<(), &'static str> {
    const WITH_VALUE: &str = "-D -I -U -x -o -include -imacros -isystem -iquote -idirafter -isysroot \
        -iprefix -iwithprefix -iwithprefixbefore -mllvm -main-file-name -target-cpu -target-feature \
        -triple -ferror-limit -fmacro-backtrace-limit -fconstexpr-depth -fbracket-depth";
    while let Some(word) = words.next() {
        if WITH_VALUE.split(' ').any(|option| option == word) {
            words.next();
        } else if !word.starts_with('-') || matches!(word, "-" | "--") {
            return Err("as this driver splits the options, a word belongs to none of them");
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::BadOption;

    #[test]
    fn what_drivers_accept_passes() {
        for options in [
            "",
            " -w\n-D N=1\t-DM -I /a -I/b ",
            r#"-I "a b" -I"c d" -D 'X=a b' -I a\ b -DTEXT="\"a b\"" "-DY=a b""#,
            r"-I C:\kernels -x spir -spir-std=1.2 -cl-nv-maxrregcount 32 -mllvm -unroll-count=4",
        ] {
            assert_eq!(BadOption::find(options), None);
        }
    }
}
