//! The comment that belongs to a declaration, without its marks.

use clang::{Entity, EntityKind};

/// Empty if there is none. One that stands apart is about something else, but a function may have an
/// empty line under its heading.
pub fn comment(entity: Entity<'_>) -> String {
    let is_near = || {
        let end = entity.get_comment_range()?.get_end().get_expansion_location();
        let start = entity.get_range()?.get_start().get_expansion_location();
        Some(end.line + 1 + u32::from(entity.get_kind() == EntityKind::FunctionDecl) >= start.line)
    };
    let text = entity.get_comment().filter(|_| is_near() == Some(true)).unwrap_or_default();
    // What stands for a byte that was not UTF-8.
    without_marks(&text.replace("\\x\\x\u{fffd}", "\u{fffd}"))
}

fn without_marks(text: &str) -> String {
    fn bare(line: &str) -> &str {
        let (line, start) = (line.trim_end(), line.trim_start());
        let line = if start.starts_with('/') {
            start.trim_start_matches('/').trim_start_matches(['*', '!', '<'])
        } else {
            start.strip_prefix('*').map_or(line, |it| it.trim_start_matches('*'))
        };
        let line = line.trim_end();
        let line = line.strip_suffix("*/").map_or(line, |it| it.trim_end_matches(['*', ' ']));
        // Rules and boxes are decoration.
        if line.contains(char::is_alphanumeric) { line } else { "" }
    }
    let text = text.replace('\t', "    ");
    let lines = Vec::from_iter(text.lines().map(bare));
    let indents = lines.iter().filter_map(|line| line.find(|c| c != ' '));
    let indent = indents.min().unwrap_or(0);
    let lines = Vec::from_iter(lines.iter().map(|line| line.get(indent..).unwrap_or_default()));
    lines.join("\n").trim_matches('\n').to_owned()
}

#[test]
fn marks_and_rules_are_removed() {
    for (written, bare) in [
        ("// One.\n// Two.", "One.\nTwo."),
        ("/** One.\n *\n *     code\n */", "One.\n\n    code"),
        ("/*=====*/\n///< a / b\n//-----", "a / b"),
        ("/* One. */", "One."),
    ] {
        assert_eq!(without_marks(written), bare);
    }
}
