//! Names in the generated source. No text of the user's gets there but through [`identifier`].

use std::collections::HashMap;

/// Some drivers overflow a buffer on long names.
const LONGEST: usize = 24;

/// The ASCII letters and digits of a name, with single underscores between its parts.
pub(super) fn identifier(name: &str) -> String {
    let parts = name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let mut plain = Vec::from_iter(parts).join("_");
    plain.truncate(LONGEST);
    plain.trim_end_matches('_').to_owned()
}

/// Gives out names that differ from each other, from the emitter's and from those of OpenCL C.
#[derive(Default)]
pub(super) struct Names(HashMap<String, usize>);

impl Names {
    /// `x` stays, `tile` becomes `tile_`, and a second one `tile_2`. Macros that end like this are in
    /// upper case or name an extension.
    pub fn fresh(&mut self, name: &str) -> String {
        let mut stem = identifier(name).to_lowercase();
        if !stem.starts_with(char::is_alphabetic) || stem.starts_with("cl") && stem.contains('_') {
            stem.insert(0, 'v');
        }
        let count = self.0.entry(stem.clone()).or_default();
        *count += 1;
        match *count {
            1 if stem.len() == 1 => stem,
            1 => stem + "_",
            count => format!("{stem}_{count}"),
        }
    }
}

/// A string literal with the same bytes, but for NUL, which would end it.
pub(super) fn literal(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'\n' => "\\n".to_owned(),
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", String::from_iter(text.bytes().filter(|&it| it != 0).map(escape)))
}
