//! The manual's examples, so that tests can run them as they stand.

use std::fs;

use spinney_boards::root;

/// The one block of code on a page, such as `docs/code.md`, that holds this text.
pub fn block_with(page: &str, text: &str) -> String {
    let found: Vec<_> = blocks(page).into_iter().filter(|(_, code)| code.contains(text)).collect();
    let [(_, code)] = &found[..] else { panic!("{} blocks of {page} hold {text:?}", found.len()) };
    code.clone()
}

/// Each block of code on a page, after its language.
pub fn blocks(page: &str) -> Vec<(String, String)> {
    let manual = fs::read_to_string(root().join(page)).unwrap();
    let blocks = manual.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    blocks.map(|(language, code)| (language.to_owned(), code.to_owned())).collect()
}
