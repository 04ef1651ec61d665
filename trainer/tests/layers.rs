//! The source keeps to its architecture: imports run one way, and only the command line names flags.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

/// From the bottom up. Layers that stand side by side do not know each other.
const LAYERS: [&[&str]; 11] = [
    &["support"],
    &["model"],
    &["export"],
    &["data"],
    &["score"],
    &["learn", "import"],
    &["search"],
    &["train"],
    &["inspect"],
    &["report"],
    &["cli"],
];

fn height(layer: &str) -> usize {
    let height = LAYERS.iter().position(|level| level.contains(&layer));
    height.unwrap_or_else(|| panic!("`{layer}` is no layer"))
}

/// Each file's layer, its path in `src`, and its text.
fn sources() -> Vec<(String, PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let source = |file: PathBuf| {
        let path = file.strip_prefix(&root).unwrap().to_owned();
        (path.iter().next().unwrap().to_string_lossy().into_owned(), path, fs::read_to_string(&file).unwrap())
    };
    let all = files.filter(|file| file.extension().is_some_and(|kind| kind == "rs")).map(source);
    let sources: Vec<_> = all.filter(|(layer, ..)| layer != "lib.rs" && layer != "main.rs").collect();
    assert!(sources.len() > 100);
    sources
}

/// The layers that some code names from the crate's root.
fn imports(code: &str) -> BTreeSet<&str> {
    let mut names = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let Some(group) = rest.strip_prefix('{') else {
            names.push(rest);
            continue;
        };
        names.push(group);
        let mut depth = 0;
        for (at, mark) in group.match_indices(['{', '}', ',']) {
            match mark {
                "{" => depth += 1,
                "}" if depth == 0 => break,
                "}" => depth -= 1,
                _ if depth == 0 => names.push(&group[at + 1..]),
                _ => {}
            }
        }
    }
    let words = names.into_iter().filter_map(|name| name.trim().split(|c: char| !c.is_alphanumeric()).next());
    let layer = |word| match word {
        "Error" | "Result" => "support",
        "Model" => "model",
        "Dataset" => "data",
        layer => layer,
    };
    words.filter(|word| !word.is_empty()).map(layer).collect()
}

#[test]
fn imports_are_found_in_every_form() {
    let code = "use crate::{Model, learn::{a, b},\n cli,\n}; crate::score::Validation::new(x, train)";
    assert_eq!(imports(code), ["cli", "learn", "model", "score"].into());
}

#[test]
fn each_layer_imports_only_from_those_below() {
    let mut faults = Vec::new();
    for (layer, path, text) in sources() {
        let code: String = text.split_inclusive('\n').filter(|line| !line.trim().starts_with("//")).collect();
        let upward =
            imports(&code).into_iter().filter(|other| *other != layer && height(other) >= height(&layer));
        faults.extend(upward.map(|other| format!("{} imports {other}", path.display())));
        let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
        if code.split("#[cfg(test)]").next().unwrap().contains(&"super::".repeat(depth)) {
            faults.push(format!("{} leaves its layer through `super`", path.display()));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn only_the_command_line_names_a_flag() {
    let flag = Regex::new(r"(^|[^-\w])--[a-z]").unwrap();
    let (inside, outside): (Vec<_>, Vec<_>) = sources()
        .into_iter()
        .filter(|(.., text)| flag.is_match(text))
        .partition(|(layer, ..)| layer == "cli");
    assert!(!inside.is_empty());
    assert!(outside.is_empty(), "{:?}", outside.iter().map(|(_, path, _)| path).collect::<Vec<_>>());
}
