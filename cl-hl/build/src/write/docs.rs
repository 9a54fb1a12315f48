//! C's comments as doc comments, in which they stay text.

/// Nothing if `text` is empty. Plain prose stays as it is. Anything else is fenced, so that none of it
/// is taken for Markdown, HTML or a test.
pub fn doc(text: &str) -> String {
    // Rust refuses the characters that turn text round.
    let is_odd = |c: char| {
        c.is_control() && c != '\n'
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let text = text.replace(is_odd, " ");
    let lines = |text: &str| {
        text.lines().map(|line| format!("/// {line}").trim_end().to_owned() + "\n").collect()
    };
    if text.lines().all(is_prose) {
        return lines(&text);
    }
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    lines(&format!("{fence}text\n{text}\n{fence}"))
}

fn is_prose(line: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || " .,;:!?'\"()/=%+-_".contains(c);
    // Every second part is code between backticks.
    let mut outside = line.split('`').step_by(2);
    let is_numbered = line.trim_start_matches(char::is_numeric).starts_with(['.', ')']);
    line.is_empty()
        || line.starts_with(|c: char| c.is_alphanumeric() || c == '`')
            && !is_numbered
            && line.matches('`').count().is_multiple_of(2)
            && !line.contains("``")
            && outside.all(|part| part.chars().all(is_plain) && !part.contains(" _"))
}

#[test]
fn only_prose_goes_unfenced() {
    assert_eq!(doc("Sums `x[i]`, once.\n\nTwo."), "/// Sums `x[i]`, once.\n///\n/// Two.\n");
    assert_eq!(doc("a <b>"), "/// ```text\n/// a <b>\n/// ```\n");
    assert_eq!(doc("```\nx\u{202e}"), "/// ````text\n/// ```\n/// x\n/// ````\n");
    assert_eq!(doc(""), "");
}
