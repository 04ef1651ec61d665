//! A linked program, with its functions.

use std::ops::Range;

use anyhow::Result;
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
use spinney_trainer::model::Core;

/// A function, or a table that has a name.
#[derive(Clone, Debug)]
pub struct Symbol {
    /// All of its names, with each mark as an underscore.
    pub names: String,
    /// Its own name, as C and Rust share it: with no path, prefix, type or copy's number.
    pub name: String,
    /// Where it lies.
    pub range: Range<u64>,
    /// Whether it is code.
    pub is_function: bool,
}

/// A linked program.
#[derive(Clone, Debug)]
pub struct Image {
    /// What it runs on.
    pub core: Core,
    /// Each section's address and contents.
    pub sections: Vec<(u64, Vec<u8>)>,
    /// Those in flash, by their addresses.
    pub symbols: Vec<Symbol>,
    /// The bytes of code, constants and initial values.
    pub flash: usize,
    /// The bytes of statics.
    pub ram: usize,
}

fn own_name(full: &str) -> String {
    let mut depth = 0;
    let is_outside_brackets = |&letter: &char| {
        depth += i32::from(letter == '<') - i32::from(letter == '>');
        depth <= 0 && letter != '>'
    };
    let path: String = full.chars().filter(is_outside_brackets).collect();
    let name = path
        .trim_end_matches(':')
        .rsplit("::")
        .next()
        .and_then(|last| last.split('.').next())
        .unwrap_or(full);
    let name = name.trim_start_matches("model_").trim_start_matches("spinney_").trim_end_matches('_');
    name.trim_end_matches("_f32").trim_end_matches("_i16").to_owned()
}

impl Image {
    /// Reads an ELF file that was linked by [`toolchain::LAYOUT`](crate::toolchain::LAYOUT).
    pub fn read(elf: &[u8], core: Core) -> Result<Self> {
        let file = object::File::parse(elf)?;
        let size = |name| file.section_by_name(name).map_or(0, |section| section.size() as usize);
        let sections = [".text", ".data"].into_iter().filter_map(|name| file.section_by_name(name));
        let sections = sections.map(|section| Ok((section.address(), section.data()?.to_vec())));
        let text = file.section_by_name(".text").map(|section| section.index());
        let mut found: Vec<_> =
            file.symbols().filter(|symbol| symbol.section_index() == text && symbol.size() > 0).collect();
        found.sort_by_key(|symbol| (symbol.address() & !1, std::cmp::Reverse(symbol.size())));
        let mut symbols: Vec<Symbol> = Vec::new();
        for symbol in found {
            let full = format!("{:#}", rustc_demangle::demangle(symbol.name()?));
            let (names, is_function) = (full.replace("::", "_"), symbol.kind() == SymbolKind::Text);
            // The address of a function in Thumb is odd.
            let start = symbol.address() & !u64::from(is_function);
            match symbols.last_mut().filter(|last| last.range.contains(&start)) {
                Some(last) => last.names += &format!(" {names}"),
                None => symbols.push(Symbol {
                    names,
                    name: own_name(&full),
                    range: start..start + symbol.size(),
                    is_function,
                }),
            }
        }
        let (flash, ram) = (size(".text") + size(".data"), size(".data") + size(".bss"));
        Ok(Self { core, sections: sections.collect::<Result<_>>()?, symbols, flash, ram })
    }

    /// The index of the function that has this name.
    pub fn function(&self, name: &str) -> Option<usize> {
        self.symbols
            .iter()
            .position(|symbol| symbol.is_function && symbol.names.split(' ').any(|own| own == name))
    }
}
