//! A text as the preprocessor first sees it: continued lines joined, and comments removed.

/// A place between two lines. Both numbers count from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Place {
    pub byte: usize,
    pub line: usize,
}

/// What is left of one or more lines.
pub(super) struct Line<'a> {
    pub start: Place,
    pub end: Place,
    pub code: &'a str,
}

impl Line<'_> {
    /// The keyword and the rest, if this is a directive.
    pub fn directive(&self) -> Option<(&str, &str)> {
        let code = self.code.trim_start();
        ["#", "%:", "??="].iter().find_map(|hash| code.strip_prefix(hash)).map(split_word)
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

pub(super) fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let (word, rest) = text.split_at(text.find(|c| !is_in_word(c)).unwrap_or(text.len()));
    (word, rest.trim())
}

pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_numeric()) && text.chars().all(is_in_word)
}

/// The identifiers and numbers in a text.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_word(c)).filter(|word| !word.is_empty())
}

/// Shows `visit` each line that has code. `text` ends with a line break, or is empty. Returns its
/// end, and the line and byte of a comment that never ends.
pub(super) fn read(text: &str, mut visit: impl FnMut(Line<'_>)) -> (Place, Option<(usize, usize)>) {
    let (mut start, mut end) = (Place::default(), Place::default());
    let (mut joined, mut code, mut comment) = (String::new(), String::new(), None);
    loop {
        if start == end {
            let empty = text[end.byte..].bytes().take_while(|&byte| byte == b'\n').count();
            end = Place { byte: end.byte + empty, line: end.line + empty };
            start = end;
        }
        let Some((line, rest)) = text[end.byte..].split_once('\n') else { return (end, comment) };
        let number = end.line;
        end = Place { byte: end.byte + line.len() + 1, line: number + 1 };
        let trimmed = line.trim_end();
        let continued = trimmed.strip_suffix('\\').or_else(|| trimmed.strip_suffix("??/"));
        if let Some(part) = continued.filter(|_| !rest.is_empty()) {
            joined += part;
            continue;
        }
        let line_start = joined.len();
        joined += line;
        strip(&joined, &mut code, &mut comment, |at| (number, at.saturating_sub(line_start)));
        joined.clear();
        if comment.is_none() {
            if !code.trim().is_empty() {
                visit(Line { start, end, code: &code });
            }
            code.clear();
            start = end;
        }
    }
}

/// Adds `text` without its comments to `code`. `comment` is where the open `/*` is.
fn strip(
    mut text: &str,
    code: &mut String,
    comment: &mut Option<(usize, usize)>,
    place_of: impl Fn(usize) -> (usize, usize),
) {
    let len = text.len();
    loop {
        if comment.is_some() {
            let Some((_, rest)) = text.split_once("*/") else { return };
            (text, *comment) = (rest, None);
        }
        let (plain, rest) = text.split_at(text.find(['/', '"', '\'']).unwrap_or(text.len()));
        code.push_str(plain);
        let taken = match rest.as_bytes() {
            [] | [b'/', b'/', ..] => return,
            [b'/', b'*', ..] => {
                *comment = Some(place_of(len - rest.len()));
                code.push(' ');
                text = &rest[2..];
                continue;
            }
            [b'/', ..] => 1,
            _ => literal_len(rest),
        };
        code.push_str(&rest[..taken]);
        text = &rest[taken..];
    }
}

/// The bytes of the string or character literal that `text` starts with. An open one takes all.
pub(super) fn literal_len(text: &str) -> usize {
    let (bytes, mut at) = (text.as_bytes(), 1);
    while let Some(&byte) = bytes.get(at) {
        if byte == bytes[0] {
            return at + 1;
        }
        at += if byte == b'\\' { 2 } else { 1 };
    }
    bytes.len()
}
