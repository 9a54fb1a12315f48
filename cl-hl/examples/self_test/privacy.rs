//! A report gets published, and drivers' messages name files.

use std::env;

const MOST_CHARACTERS: usize = 400;

/// `text` as one short line, without paths or the user's name.
pub fn publishable(text: &str) -> String {
    let mut text = text.replace(char::is_control, " ");
    // These may have spaces, which would cut them into words that do not look like paths.
    let folders = ["CL_SYS_LIBRARY", "HOME", "USERPROFILE"].map(env::var).into_iter().flatten();
    for folder in folders.filter(|folder| folder.len() > 1 && folder.contains(['/', '\\'])) {
        text = text.replace(&folder, "/");
    }
    let words: Vec<_> =
        text.split(' ').map(|word| if is_path(word) { "<path>" } else { word }).collect();
    let mut text = words.join(" ");
    for user in ["USER", "USERNAME", "LOGNAME"].map(env::var).into_iter().flatten() {
        text = without_word(&text, &user);
    }
    text.chars().take(MOST_CHARACTERS).collect()
}

/// One slash between two letters is no path: there are names such as "XT/XTX" and "Mesa/X.org".
fn is_path(word: &str) -> bool {
    let is_pair =
        |(left, right): (&str, &str)| left.ends_with(char::is_alphanumeric) && !right.contains('/');
    word.contains('\\') || word.split_once('/').is_some_and(|halves| !is_pair(halves))
}

fn without_word(text: &str, word: &str) -> String {
    let (mut kept, mut from) = (String::new(), 0);
    // A name without a letter would match the numbers that workers tell.
    for (at, _) in text.match_indices(word).filter(|_| word.contains(char::is_alphabetic)) {
        let end = at + word.len();
        if !text[..at].ends_with(char::is_alphanumeric)
            && !text[end..].starts_with(char::is_alphanumeric)
        {
            kept.extend([&text[from..at], "<user>"]);
            from = end;
        }
    }
    kept + &text[from..]
}
