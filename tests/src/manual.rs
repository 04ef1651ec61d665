//! The manual's examples, so that tests can run them as they stand.

use std::fs;

use spinney_boards::root;

/// The one block of code on a page, such as `docs/code.md`, that holds this text.
pub fn block_with(page: &str, text: &str) -> String {
    let manual = fs::read_to_string(root().join(page)).unwrap();
    let blocks = manual.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap().1);
    let found: Vec<_> = blocks.filter(|code| code.contains(text)).collect();
    let [code] = found[..] else { panic!("{} blocks of {page} hold {text:?}", found.len()) };
    code.to_owned()
}
