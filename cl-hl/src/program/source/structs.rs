//! Guesses the members of a program's structs from its text, so that one build can ask the compiler
//! about all of them. A guess is only ever a question: one that is wrong or missing costs another
//! build, and decides nothing.

use super::lines::{self, is_identifier, literal_len, split_word};
use super::paste::mark;
use super::search::Sources;
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// Keeps the questions about one type few, however its structs nest.
const MOST_STEPS: usize = 2048;
const MOST_NESTING: usize = 32;
/// Built-in types that have no size.
const OPAQUE: [&str; 4] = ["void", "sampler_t", "queue_t", "clk_event_t"];
/// Built-in types that a signature may name and that are not among the numbers.
const PLAIN: [&str; 5] = ["bool", "size_t", "ptrdiff_t", "intptr_t", "uintptr_t"];

/// A member as C would name it from the outermost type, such as `inner.weights[0]`.
#[derive(Clone, Default)]
pub struct Member {
    pub path: String,
    /// Conditions for `#if`, all of which hold if the compiler has read its declaration.
    pub conditions: BTreeSet<String>,
}

/// The structs, unions and typedefs of a program's files, in every branch of their conditionals.
#[derive(Default)]
pub struct Structs {
    /// By a typedef's name, or `struct` and a tag.
    named: BTreeMap<String, Vec<Declarator>>,
    bodies: Vec<Vec<Declarator>>,
    /// The bodies that are written inside macros, and whether each has a tag.
    in_macros: Vec<(Declarator, bool)>,
    /// The macros without parameters.
    macros: BTreeSet<String>,
    words: HashSet<Box<str>>,
    /// The driver opens some files itself, and those do not tell which of their branches it reads.
    has_unmarked_files: bool,
}

/// One name that a declaration introduces. It is empty for an anonymous member.
#[derive(Clone, Default)]
struct Declarator {
    name: String,
    base: Base,
    extents: usize,
    /// For `#if`: whether the compiler has read it.
    condition: String,
}

#[derive(Clone, Default)]
enum Base {
    #[default]
    Opaque,
    Named(String),
    Body(usize),
}

/// A word or a sign, and the byte at which its branch of a conditional starts.
type Token = (Box<str>, usize);

impl Structs {
    /// `options` are the build's.
    pub fn of(sources: &Sources, options: &str) -> Self {
        let (words, has_unmarked_files) =
            (lines::words(options).map(Box::from).collect(), sources.is_partial);
        let mut structs = Self { words, has_unmarked_files, ..Self::default() };
        let elsewhere = sources.files_elsewhere(options);
        let mut files = Vec::new();
        for (id, file) in sources.files.iter().map(|it| &**it).chain(&elsewhere).enumerate() {
            let (mut tokens, mut branches) = (Vec::new(), Vec::new());
            lines::read(&file.text, |line| {
                structs.words.extend(lines::words(line.code).map(Box::from));
                let branch = branches.last().copied().unwrap_or(0);
                match line.directive() {
                    None => tokens.extend(split(line.code, branch)),
                    Some(("if" | "ifdef" | "ifndef", _)) => branches.push(line.end.byte),
                    Some(("else" | "elif" | "elifdef" | "elifndef", _)) => {
                        branches.pop();
                        branches.push(line.end.byte);
                    }
                    Some(("endif", _)) => _ = branches.pop(),
                    Some(("define", rest)) => structs.note_macro(id, rest, branch),
                    Some(_) => {}
                }
            });
            files.push(tokens);
        }
        // Only now are all macros known.
        files.iter().enumerate().for_each(|(id, tokens)| structs.read_file(id, tokens));
        structs
    }

    fn condition(&self, file: usize, branch: usize) -> String {
        let (in_branch, in_file) = (mark(file, branch), mark(file, 0));
        match self.has_unmarked_files {
            true => format!("(defined({in_branch}) || !defined({in_file}))"),
            false => format!("defined({in_branch})"),
        }
    }

    fn note_macro(&mut self, file: usize, definition: &str, branch: usize) {
        let (name, rest) = split_word(definition);
        let with_parameters = definition[name.len()..].strip_prefix('(');
        let (parameters, body) =
            with_parameters.and_then(|it| it.split_once(')')).unwrap_or(("", rest));
        if with_parameters.is_none() {
            self.macros.insert(name.to_owned());
        }
        if !body.contains('{') {
            return;
        }
        // A name that a parameter makes is not known.
        let hide = |(word, branch): Token| match lines::words(parameters).any(|it| *it == *word) {
            true => ("?".into(), branch),
            false => (word, branch),
        };
        let tokens: Vec<_> = split(body, branch).map(hide).collect();
        if let Some(start) =
            tokens.iter().position(|(word, _)| matches!(&**word, "struct" | "union"))
            && let (base @ Base::Body(_), _) = self.read_declaration(file, &mut &tokens[start..], 0)
        {
            let has_tag = tokens.get(start + 1).is_some_and(|(word, _)| &**word != "{");
            let body = Declarator {
                base,
                condition: self.condition(file, branch),
                ..Declarator::default()
            };
            self.in_macros.push((body, has_tag));
        }
    }

    fn read_file(&mut self, file: usize, mut tokens: &[Token]) {
        while let Some((word, _)) = tokens.first() {
            match &**word {
                "typedef" => {
                    for declarator in self.read_declaration(file, &mut tokens, 0).1 {
                        self.named.entry(declarator.name.clone()).or_default().push(declarator);
                    }
                }
                "struct" | "union" => _ = self.read_declaration(file, &mut tokens, 0),
                _ => skip(&mut tokens),
            }
        }
    }

    /// Reads up to a semicolon, the end of the body around it, or the end of a function.
    fn read_declaration(
        &mut self,
        file: usize,
        tokens: &mut &[Token],
        nesting: usize,
    ) -> (Base, Vec<Declarator>) {
        let (mut base, mut keyword, mut found) = (Base::Opaque, None, Vec::new());
        // The words since the last comma that can be the type's or the declarator's name.
        let (mut names, mut extents, mut is_pointer) = (Vec::<&Token>::new(), 0, false);
        let mut may_have_body = true;
        while let Some(token @ (word, branch)) = tokens.first() {
            match &**word {
                "}" => break,
                "struct" | "union" => keyword = Some(word),
                "{" if keyword.is_some() && may_have_body && nesting < MOST_NESTING => {
                    *tokens = &tokens[1..];
                    base = self.read_body(file, tokens, nesting + 1);
                    if let (Some(keyword), Some((tag, _))) = (keyword.take(), names.pop()) {
                        let (base, condition) = (base.clone(), self.condition(file, *branch));
                        let body = Declarator { base, condition, ..Declarator::default() };
                        self.named.entry(format!("{keyword} {tag}")).or_default().push(body);
                    }
                    names.clear();
                }
                "{" if !names.iter().any(|(name, _)| &**name == "enum") => {
                    skip(tokens);
                    break;
                }
                // What comes before is an attribute, a macro or a function.
                "(" => {
                    names.pop();
                    may_have_body &= names.is_empty() || keyword.is_none();
                }
                "=" => may_have_body = false,
                // A member of no fixed length has no size.
                "[" if tokens.get(1).is_some_and(|(next, _)| &**next == "]") => names.clear(),
                "[" => extents += 1,
                "*" => is_pointer = true,
                "," | ";" => {
                    // A macro after the name stands for an attribute.
                    while names.len() > 1
                        && names.pop_if(|(it, _)| self.macros.contains(&**it)).is_some()
                    {
                    }
                    let (name, branch) = names.pop().map_or(("", branch), |(it, at)| (&**it, at));
                    if let (Base::Opaque, Some((type_name, _))) = (&base, names.last()) {
                        let prefix = keyword.map(|it| format!("{it} ")).unwrap_or_default();
                        base = Base::Named(format!("{prefix}{type_name}"));
                    }
                    let own = if is_pointer { Base::Opaque } else { base.clone() };
                    let (name, condition) = (name.to_owned(), self.condition(file, *branch));
                    found.push(Declarator { name, base: own, extents, condition });
                    (names, extents, is_pointer) = (Vec::new(), 0, false);
                }
                "typedef" | "const" | "volatile" | "restrict" => {}
                _ if is_identifier(word) || &**word == "?" => names.push(token),
                _ => {}
            }
            skip(tokens);
            if &**word == ";" {
                break;
            }
        }
        (base, found)
    }

    /// Reads up to the closing brace, and leaves that.
    fn read_body(&mut self, file: usize, tokens: &mut &[Token], nesting: usize) -> Base {
        let mut members = Vec::new();
        while tokens.first().is_some_and(|(word, _)| &**word != "}") {
            let (base, found) = self.read_declaration(file, tokens, nesting);
            // A word on its own is a macro for members that are not known.
            members.extend(found.into_iter().filter(|_| !matches!(base, Base::Opaque)));
        }
        self.bodies.push(members);
        Base::Body(self.bodies.len() - 1)
    }

    /// Whether the text spells out a type of this name.
    pub fn declares(&self, type_name: &str) -> bool {
        self.named.contains_key(type_name)
    }

    /// Whether the word stands anywhere outside the comments.
    pub fn mentions(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    /// The likely members of a type, at any depth, or `None` if it seems to have no size. An array
    /// stands for its first element.
    pub fn members(&self, type_name: &str) -> Option<Vec<Member>> {
        let mut walk = Walk { structs: self, found: Vec::new(), steps: 0, has_size: true };
        let is_unknown =
            !self.declares(type_name) && !PLAIN.contains(&type_name) && !type_name.contains('[');
        match &self.in_macros[..] {
            [(only, has_tag)] if is_unknown && (*has_tag || !is_tag(type_name)) => {
                walk.declared(only, &Member::default(), 0);
            }
            _ => walk.inside(&Base::Named(type_name.to_owned()), &Member::default(), 0),
        }
        walk.has_size.then_some(walk.found)
    }
}

struct Walk<'a> {
    structs: &'a Structs,
    found: Vec<Member>,
    steps: usize,
    has_size: bool,
}

impl Walk<'_> {
    /// Adds the members of `within`, whose type is `base`.
    fn inside(&mut self, base: &Base, within: &Member, nesting: usize) {
        let Structs { named, bodies, macros, .. } = self.structs;
        let (declarators, are_members) = match base {
            Base::Opaque => return,
            Base::Body(body) => (bodies.get(*body), true),
            Base::Named(name) => {
                let lacks_body = is_tag(name) && !named.contains_key(name);
                self.has_size &=
                    !(within.path.is_empty() && (lacks_body || OPAQUE.contains(&&**name)));
                (named.get(name), false)
            }
        };
        for declarator @ Declarator { name, condition, .. } in declarators.into_iter().flatten() {
            self.steps += 1;
            if nesting == MOST_NESTING || self.steps > MOST_STEPS || name == "?" {
                continue;
            }
            let mut member = within.clone();
            if are_members && !name.is_empty() {
                member.path += if member.path.is_empty() { "" } else { "." };
                member.path += name;
                member.conditions.insert(condition.clone());
                member
                    .conditions
                    .extend(macros.contains(name).then(|| format!("!defined({name})")));
                self.found.push(member.clone());
            }
            self.declared(declarator, &member, nesting + 1);
        }
    }

    /// Adds the first element of an array, and the members of what is declared.
    fn declared(&mut self, declarator: &Declarator, at: &Member, nesting: usize) {
        let mut member = at.clone();
        member.conditions.insert(declarator.condition.clone());
        for _ in 0..declarator.extents.min(MOST_NESTING) {
            if member.path.is_empty() {
                return;
            }
            member.path += "[0]";
            self.found.push(member.clone());
        }
        self.inside(&declarator.base, &member, nesting);
    }
}

fn is_tag(type_name: &str) -> bool {
    type_name.starts_with("struct ") || type_name.starts_with("union ")
}

/// The words and signs of a line, without its literals.
fn split(mut code: &str, branch: usize) -> impl Iterator<Item = Token> {
    std::iter::from_fn(move || {
        loop {
            code = code.trim_start();
            let len = match code.chars().next()? {
                '"' | '\'' => {
                    code = &code[literal_len(code)..];
                    continue;
                }
                first => split_word(code).0.len().max(first.len_utf8()),
            };
            let (word, rest) = code.split_at(len);
            code = rest;
            return Some((word.into(), branch));
        }
    })
}

/// Passes over one token, or over a bracket with all that is inside it.
fn skip(tokens: &mut &[Token]) {
    let mut depth = 0usize;
    while let Some((word, _)) = tokens.split_off_first() {
        match &**word {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth == 0 {
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{file::File, search::Inputs};
    use super::*;

    fn paths(text: &str, type_name: &str) -> String {
        let sources = vec![File::new("types.cl", text).unwrap()];
        let sources = Inputs { sources, ..Inputs::default() }.search("").unwrap();
        let members = Structs::of(&sources, "").members(type_name).unwrap_or_default();
        Vec::from_iter(members.into_iter().map(|member| member.path)).join(" ")
    }

    #[test]
    fn members_are_found_at_any_depth() {
        let text = "#define ALIGNED __attribute__((aligned(8)))
            struct Pair { int left, *next; unsigned int right ALIGNED; };
            struct Pair make(void) { struct Pair { int other; } p; return p; }
            typedef struct Pair Two;
            typedef enum { A, B } Choice;
            typedef struct __attribute__((aligned(16))) Tag {
                Two pairs[2]; // int commented;
                union { float f; struct { char c[2][3]; } inner; };
                global struct Pair *far;
            } ALIGNED Whole;";
        assert_eq!(paths(text, "struct Pair"), "left next right");
        let whole = "pairs pairs[0] pairs[0].left pairs[0].next pairs[0].right \
                     f inner inner.c inner.c[0] inner.c[0][0] far";
        assert_eq!([paths(text, "Whole"), paths(text, "struct Tag")], [whole; 2]);
        assert_eq!(paths(text, "Choice"), "");
    }

    #[test]
    fn a_struct_that_one_macro_writes_is_found() {
        let text = "#define MAKE(N, T) typedef struct { T x; int N; int y; } N##_t;\nMAKE(a, int)";
        assert_eq!(paths(text, "a_t"), "x y");
    }

    #[test]
    fn any_text_is_survived() {
        for text in ["struct {", "typedef", "} struct ; {;}", "typedef A A; typedef A A;", "\"\\"] {
            assert_eq!(paths(text, "A"), "", "{text}");
        }
    }
}
