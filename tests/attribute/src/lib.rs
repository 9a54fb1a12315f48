//! The `#[test]` of the suite. Imported with `#[macro_use]`, it hides the standard one in every module.

use proc_macro::{TokenStream, TokenTree};

/// Hands a function to `cl_tests::runner`.
#[proc_macro_attribute]
pub fn test(_: TokenStream, function: TokenStream) -> TokenStream {
    let tokens = Vec::from_iter(function.clone());
    let keyword = tokens.iter().position(|token| token.to_string() == "fn");
    let keyword = keyword.expect("a test is a function");
    // Only the standard runner reads these, so here they would do nothing.
    for attribute in tokens[..keyword].iter().filter_map(attribute_name) {
        assert!(attribute != "ignore", "call `cl_tests::skip`, or put the test in `mod large`");
        assert!(attribute != "should_panic", "use `catch_unwind` or `Child::inspect`");
    }
    let entry = format!("::cl_tests::register!({});", tokens[keyword + 1]);
    TokenStream::from_iter([function, entry.parse().expect("a macro call")])
}

fn attribute_name(token: &TokenTree) -> Option<String> {
    let TokenTree::Group(brackets) = token else { return None };
    Some(brackets.stream().into_iter().next()?.to_string())
}
