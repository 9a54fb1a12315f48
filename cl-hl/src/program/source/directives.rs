//! Finds the preprocessor directives of a file. It evaluates none of them.

use super::lines::{self, Line, Place, split_word};

#[derive(Debug, Default)]
pub(super) struct Outline {
    pub directives: Vec<Directive>,
    pub end: Place,
    pub has_once: bool,
    /// Only the driver can tell what it includes, as with `#include MACRO` or `__has_include`.
    pub has_computed_include: bool,
    /// Each `__has_include(...)` as it is written, and whether it is inside a macro.
    pub header_tests: Vec<(Box<str>, bool)>,
    /// Only the driver can tell where its `_Pragma("once")` takes effect.
    pub has_computed_once: bool,
    /// The line and byte where a comment starts that never ends.
    pub unclosed_comment: Option<(usize, usize)>,
    /// The line of a conditional that starts or ends in another file.
    pub unmatched: Option<usize>,
    /// The first line with U+FFFD outside a comment.
    pub replacement_in_code: Option<usize>,
}

#[derive(Debug)]
pub(super) struct Directive {
    pub start: Place,
    pub end: Place,
    pub action: Action,
    /// For one that starts a branch, the index of the one that ends it.
    pub branch_end: Option<usize>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Action {
    /// The name, and whether it is in quotes and not in angle brackets.
    Include(Box<str>, bool),
    /// `#include __FILE__`.
    IncludeItself,
    /// `#include MACRO`, with all that follows the keyword.
    IncludeComputed(Box<str>),
    /// `#include_next` or `#import`.
    IncludeOtherwise,
    If,
    Else,
    EndIf,
    Once,
}

pub(super) fn outline(text: &str) -> Outline {
    let (mut outline, mut open) = (Outline::default(), Vec::<usize>::new());
    (outline.end, outline.unclosed_comment) = lines::read(text, |line| {
        if line.code.contains('\u{fffd}') {
            outline.replacement_in_code.get_or_insert(line.start.line);
        }
        let Some(action) = outline.action_of(&line) else { return };
        let index = outline.directives.len();
        if matches!(action, Action::Else | Action::EndIf) {
            match open.pop() {
                Some(start) => outline.directives[start].branch_end = Some(index),
                None => _ = outline.unmatched.get_or_insert(line.start.line),
            }
        }
        if matches!(action, Action::If | Action::Else) {
            open.push(index);
        }
        outline.has_once |= action == Action::Once;
        let Line { start, end, .. } = line;
        outline.directives.push(Directive { start, end, action, branch_end: None });
    });
    let never_ended = open.first().map(|&index| outline.directives[index].start.line);
    outline.unmatched = outline.unmatched.or(never_ended);
    outline
}

impl Outline {
    fn action_of(&mut self, line: &Line<'_>) -> Option<Action> {
        if line.code.contains("_Pragma") && line.code.contains("once") {
            if line.code.split_whitespace().collect::<String>() == r#"_Pragma("once")"# {
                return Some(Action::Once);
            }
            self.has_computed_once = true;
        }
        let (keyword, rest) = line.directive()?;
        self.has_computed_include |=
            rest.contains("__has_include") || rest.contains("__INCLUDE_LEVEL__");
        let is_macro = keyword == "define";
        for (at, word) in rest.match_indices("__has_include").filter(|it| it.0 > 0 || !is_macro) {
            let is_call = rest[at + word.len()..].trim_start().starts_with('(');
            let call = rest[at..].split_inclusive(')').next().filter(|_| is_call);
            self.header_tests.extend(call.map(|call| (call.into(), is_macro)));
        }
        match keyword {
            "include" => named(rest).or_else(|| {
                self.has_computed_include = true;
                Some(Action::IncludeComputed(rest.into()))
            }),
            "include_next" | "import" => {
                self.has_computed_include = true;
                Some(Action::IncludeOtherwise)
            }
            "if" | "ifdef" | "ifndef" => Some(Action::If),
            "else" | "elif" | "elifdef" | "elifndef" => Some(Action::Else),
            "endif" => Some(Action::EndIf),
            "pragma" if split_word(rest).0 == "once" => Some(Action::Once),
            _ => None,
        }
    }
}

/// The name that `text` starts with, and whether it is in quotes and not in angle brackets.
pub(super) fn header_name(text: &str) -> Option<(&str, bool)> {
    let between = |open, close| Some((text.strip_prefix(open)?.split_once(close)?.0, open == '"'));
    between('"', '"').or_else(|| between('<', '>'))
}

fn named(text: &str) -> Option<Action> {
    (header_name(text).map(|(name, quoted)| Action::Include(name.into(), quoted)))
        .or((text == "__FILE__").then_some(Action::IncludeItself))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::ops::Range;

    fn includes(text: &str) -> Vec<(Range<usize>, String)> {
        let include = |Directive { start, end, action, .. }| match action {
            Action::Include(name, _) => Some((start.line..end.line, name.into())),
            _ => None,
        };
        outline(&format!("{text}\n")).directives.into_iter().filter_map(include).collect()
    }

    #[test]
    fn includes_are_found_as_a_compiler_finds_them() {
        assert_eq!(includes("  #  include <a.h> // why"), [(0..1, "a.h".into())]);
        assert_eq!(includes("\n\n%:include <a.h>"), [(2..3, "a.h".into())]);
        assert_eq!(
            includes("x\n#include \\\n \"d\\b.h\" /* two\nlines */\ny"),
            [(1..4, "d\\b.h".into())]
        );
        assert_eq!(includes("char *s = \"/*\";\n#include \"c.h\""), [(1..2, "c.h".into())]);
        assert_eq!(
            includes(
                "/*\n#include \"no.h\"\n*/\n// \\\n#include \"no.h\"\nx /*\n*/ #include \"no.h\""
            ),
            []
        );
        assert!(outline("#include NAME\n").has_computed_include);
    }

    #[test]
    fn a_branch_ends_at_the_next_directive_of_its_own_conditional() {
        let found = outline("#if A\n#ifdef B\n#endif\n#elif C\n#else\n#endif\n");
        let ends: Vec<_> = found.directives.iter().map(|directive| directive.branch_end).collect();
        assert_eq!(ends, [Some(3), Some(2), None, Some(4), Some(5), None]);
        assert_eq!(found.unmatched, None);
        assert_eq!(outline("\n#if A\n").unmatched, Some(1));
        assert_eq!(outline("#if A\n#endif\n#else\n").unmatched, Some(2));
    }
}
