//! Options go to the driver as they are, save for the slips that drivers do not survive.

use crate::error::Result;

/// Refuses `-D` or `-I` without a value, on which PoCL crashes, and a word that belongs to no
/// option, on which rusticl and Oclgrind do.
pub(super) fn check_options(options: &str) -> Result<()> {
    if options.contains('\0') {
        return Err(error!(Build, "the options {options:?} contain a NUL character"));
    }
    let mut words = words(options).peekable();
    while let Some(word) = words.next() {
        // Some compilers read more options from `@file`.
        if !word.starts_with(['-', '@']) {
            return Err(error!(
                Build,
                "`{word}` in the options `{options}` is no option, since it does not start with `-`; give a folder or macro with a space in it to `include_dir` or `define`"
            ));
        }
        let value = words.next_if(|next| may_take_value(word) && !next.starts_with('-'));
        if value.is_none() && matches!(word, "-D" | "-I") {
            return Err(error!(Build, "`{word}` in the options `{options}` has no value after it"));
        }
    }
    Ok(())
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

#[cfg(test)]
mod tests {
    use super::check_options;

    #[test]
    fn what_drivers_accept_passes() {
        for options in [
            "",
            " -w\n-D N=1\t-DM -I /a -I/b ",
            r#"-I "a b" -I"c d" -D 'X=a b' -I a\ b -DTEXT="\"a b\"""#,
            r"-I C:\kernels -x spir -spir-std=1.2 -cl-nv-maxrregcount 32 -mllvm -unroll-count=4",
        ] {
            check_options(options).unwrap();
        }
    }
}
