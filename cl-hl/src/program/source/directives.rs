//! Finds the preprocessor directives of a file. It evaluates none of them.

use std::ops::Range;

#[derive(Debug, Default)]
pub(super) struct Outline {
    /// Each with the lines that it takes, counting from 0.
    pub directives: Vec<(Range<usize>, Directive)>,
    /// The macro of an include guard around the whole file.
    pub guard: Option<String>,
    pub pragma_once: bool,
    /// Only the driver can tell what it includes: `#include MACRO` or `__has_include`.
    pub has_computed_include: bool,
    /// The line and byte where a comment starts that never ends.
    pub unclosed_comment: Option<(usize, usize)>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Directive {
    Include {
        name: String,
        quoted: bool,
    },
    /// With the macro, if the condition is just that it is not defined.
    If(Option<String>),
    Else,
    EndIf,
    Define(String),
    Undefine(String),
    PragmaOnce,
}

pub fn is_identifier(text: &str) -> bool {
    !text.is_empty()
        && !text.starts_with(|c: char| c.is_ascii_digit())
        && split_word(text).0 == text
}

fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let (word, rest) = text.split_at(
        text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len()),
    );
    (word, rest.trim())
}

pub(super) fn outline(lines: &[String]) -> Outline {
    let mut outline = Outline::default();
    let mut stripper = Stripper::default();
    let mut with_code: Option<Range<usize>> = None;
    let mut start = 0;
    for (number, line) in lines.iter().enumerate() {
        let Some(code) = stripper.feed(number, line, number + 1 == lines.len()) else { continue };
        let taken = std::mem::replace(&mut start, number + 1)..number + 1;
        if !code.trim().is_empty() {
            with_code = Some(with_code.map_or(taken.start, |so_far| so_far.start)..taken.end);
        }
        if let Some(text) = code.trim_start().strip_prefix('#') {
            let directive = parse(text);
            outline.pragma_once |= directive == Some(Directive::PragmaOnce);
            outline.has_computed_include |= text.contains("__has_include")
                || directive.is_none() && split_word(text).0.starts_with("include");
            outline.directives.extend(directive.map(|directive| (taken, directive)));
        }
    }
    outline.unclosed_comment = stripper.comment;
    outline.guard = with_code.and_then(|with_code| guard(&outline.directives, with_code));
    outline
}

fn parse(text: &str) -> Option<Directive> {
    let (keyword, rest) = split_word(text);
    let name = || split_word(rest).0.to_owned();
    Some(match keyword {
        "include" => {
            let quoted = rest.starts_with('"');
            let (name, _) = if quoted {
                rest[1..].split_once('"')
            } else {
                rest.strip_prefix('<')?.split_once('>')
            }?;
            Directive::Include { name: name.replace('\\', "/"), quoted }
        }
        "ifndef" => Directive::If(Some(name())),
        "ifdef" => Directive::If(None),
        "if" => {
            let subject =
                rest.strip_prefix('!').map(split_word).filter(|(word, _)| *word == "defined");
            let subject = subject.map(|(_, subject)| subject.trim_matches(['(', ')', ' ', '\t']));
            Directive::If(subject.filter(|subject| is_identifier(subject)).map(str::to_owned))
        }
        "else" | "elif" | "elifdef" | "elifndef" => Directive::Else,
        "endif" => Directive::EndIf,
        "define" => Directive::Define(name()),
        "undef" => Directive::Undefine(name()),
        "pragma" if rest == "once" => Directive::PragmaOnce,
        _ => return None,
    })
}

fn guard(directives: &[(Range<usize>, Directive)], with_code: Range<usize>) -> Option<String> {
    let [
        (first, Directive::If(Some(name))),
        (_, Directive::Define(defined)),
        inner @ ..,
        (last, Directive::EndIf),
    ] = directives
    else {
        return None;
    };
    let mut depth = 0usize;
    for (_, directive) in inner {
        match directive {
            Directive::If(_) => depth += 1,
            Directive::EndIf => depth = depth.checked_sub(1)?,
            Directive::Else if depth == 0 => return None,
            _ => {}
        }
    }
    (depth == 0 && name == defined && (first.start..last.end) == with_code).then(|| name.clone())
}

/// Joins continued lines and removes comments, as a compiler does before it looks for directives.
#[derive(Default)]
struct Stripper {
    /// Lines that ended in a backslash.
    continued: String,
    code: String,
    /// Where the open `/*` is.
    comment: Option<(usize, usize)>,
}

impl Stripper {
    /// The code of the logical line, if `line` ends one.
    fn feed(&mut self, number: usize, line: &str, is_last: bool) -> Option<String> {
        if let Some(start) = line.trim_end().strip_suffix('\\').filter(|_| !is_last) {
            self.continued += start;
            return None;
        }
        let line_start = self.continued.len();
        let text = std::mem::take(&mut self.continued) + line;
        let mut chars = text.char_indices().peekable();
        let mut quote = None;
        while let Some((at, c)) = chars.next() {
            let mut next_is = |wanted| chars.next_if(|&(_, next)| next == wanted).is_some();
            if self.comment.is_some() {
                self.comment.take_if(|_| c == '*' && next_is('/'));
            } else if quote.is_none() && c == '/' && next_is('/') {
                break;
            } else if quote.is_none() && c == '/' && next_is('*') {
                self.comment = Some((number, at.saturating_sub(line_start)));
                self.code.push(' ');
            } else {
                self.code.push(c);
                match quote {
                    Some(_) if c == '\\' => {
                        self.code.extend(chars.next().map(|(_, escaped)| escaped))
                    }
                    Some(open) if c == open => quote = None,
                    None if c == '"' || c == '\'' => quote = Some(c),
                    _ => {}
                }
            }
        }
        self.comment.is_none().then(|| std::mem::take(&mut self.code))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(text: &str) -> Outline {
        outline(&text.lines().map(str::to_owned).collect::<Vec<_>>())
    }

    fn includes(text: &str) -> Vec<(Range<usize>, String)> {
        let include = |(lines, directive)| match directive {
            Directive::Include { name, .. } => Some((lines, name)),
            _ => None,
        };
        of(text).directives.into_iter().filter_map(include).collect()
    }

    #[test]
    fn includes_are_found_as_a_compiler_finds_them() {
        assert_eq!(includes("  #  include <a.h> // why"), [(0..1, "a.h".into())]);
        assert_eq!(
            includes("x\n#include \\\n \"d\\b.h\" /* two\nlines */\ny"),
            [(1..4, "d/b.h".into())]
        );
        assert_eq!(includes("char *s = \"/*\";\n#include \"c.h\""), [(1..2, "c.h".into())]);
        assert_eq!(
            includes(
                "/*\n#include \"no.h\"\n*/\n// \\\n#include \"no.h\"\nx /*\n*/ #include \"no.h\""
            ),
            []
        );
        assert!(of("#include NAME").has_computed_include);
    }

    #[test]
    fn only_a_guard_around_everything_counts() {
        assert_eq!(
            of("// a\n#ifndef A\n#define A\n#if X\n#else\n#endif\n#endif\n\n").guard.as_deref(),
            Some("A")
        );
        assert_eq!(of("#if !defined(A)\n#define A\nx\n#endif").guard.as_deref(), Some("A"));
        for partial in [
            "x\n#ifndef A\n#define A\n#endif",
            "#ifndef A\n#define A\n#endif\nx",
            "#ifndef A\n#define A\n#else\n#endif",
            "#ifndef A\n#define A\n#endif\n#if B\n#endif",
        ] {
            assert_eq!(of(partial).guard, None, "{partial}");
        }
    }
}
