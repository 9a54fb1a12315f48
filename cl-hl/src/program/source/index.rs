use super::search::Sources;

/// The most bytes of the index. Lines past it are not listed.
const LIMIT: usize = 8 << 20;

impl Sources {
    /// A comment whose line `n` has line `n` of the user's files, for a tool that quotes by number.
    pub fn index_of_lines(&self) -> String {
        let mut files: Vec<_> =
            self.files.iter().map(|file| (&file.name, file.text.lines())).collect();
        let mut index = String::from("/* ");
        while !files.is_empty() && index.len() < LIMIT {
            let mut code = Vec::new();
            files.retain_mut(|(name, lines)| {
                let line = lines.next().map(|line| (*name, line.trim()));
                code.extend(line.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')));
                line.is_some()
            });
            let line = match &code[..] {
                [(_, only)] => (*only).to_owned(),
                all => Vec::from_iter(
                    all.iter().map(|(name, line)| format!("[{}] {line}", name.escape_debug())),
                )
                .join("   "),
            };
            // Nothing may end the comment, continue a line or draw a warning.
            let line = line.replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?");
            index += line.trim_end_matches(|c: char| c == '\\' || c.is_whitespace());
            index.push('\n');
        }
        index + "*/\n"
    }
}
