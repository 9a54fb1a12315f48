//! The manual's links lead somewhere, and its programs are tests. These read text, and need no driver.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use std::fs;
use std::path::{Path, PathBuf};

#[derive(Default)]
struct Page {
    links: Vec<String>,
    anchors: Vec<String>,
    has_programs: bool,
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// From the root of the workspace.
fn pages() -> Vec<String> {
    let names = fs::read_dir(root().join("docs")).unwrap().map(|it| it.unwrap().file_name());
    let docs =
        names.map(|name| format!("docs/{}", name.display())).filter(|it| it.ends_with(".md"));
    docs.chain(["README.md".into()]).collect()
}

/// As GitHub makes it.
fn anchor(heading: &str) -> String {
    let is_kept = |c: &char| c.is_alphanumeric() || " -_".contains(*c);
    String::from_iter(heading.chars().filter(is_kept)).to_lowercase().replace(' ', "-")
}

fn read(file: &Path) -> Page {
    let (text, mut page, mut heading) =
        (fs::read_to_string(file).unwrap(), Page::default(), String::new());
    for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                page.links.push(dest_url.into_string());
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(kind))) => {
                page.has_programs |= &*kind == "rust"
            }
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(text) | Event::Code(text) => heading += &text,
            Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&heading)),
            _ => {}
        }
    }
    page
}

#[test]
fn every_link_leads_somewhere() {
    let mut broken = Vec::new();
    for name in pages() {
        let file = root().join(&name);
        for link in read(&file).links.into_iter().filter(|it| !it.starts_with("https://")) {
            let (path, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if path.is_empty() { file.clone() } else { file.with_file_name(path) };
            if !target.exists()
                || !anchor.is_empty() && !read(&target).anchors.contains(&anchor.into())
            {
                broken.push(format!("{name}: {link}"));
            }
        }
    }
    assert!(broken.is_empty(), "these lead nowhere:\n{}", broken.join("\n"));
}

#[test]
fn the_readme_leads_to_every_page() {
    let links = read(&root().join("README.md")).links;
    let missing =
        Vec::from_iter(pages().into_iter().filter(|it| it != "README.md" && !links.contains(it)));
    assert_eq!(missing, [""; 0]);
}

#[test]
fn every_program_is_a_test() {
    let list = fs::read_to_string(root().join("tests/src/lib.rs")).unwrap();
    let is_untested = |name: &String| read(&root().join(name)).has_programs && !list.contains(name);
    assert_eq!(Vec::from_iter(pages().into_iter().filter(is_untested)), [""; 0]);
}
