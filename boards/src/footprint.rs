//! What the runtime's calls add to a program, found by linking `device/src/bin/footprint.rs`.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use anyhow::Result;
use object::{Object, ObjectSection, ObjectSymbol, SectionKind};

use crate::Program;

impl Program {
    /// A bare program that loads through each of `aliases` and makes each of `calls`, on rows of each of
    /// `samples`. All three are named as in Rust. It fails to link if it can panic.
    pub fn calling(aliases: &[&str], calls: &[&str], samples: &[&str]) -> Self {
        let mut hash = DefaultHasher::new();
        (aliases, calls, samples).hash(&mut hash);
        let name = format!("footprint-{:x}", hash.finish());
        let source = include_str!("../device/src/bin/footprint.rs")
            .replace("load!(Model)", &format!("load!({})", aliases.join(", ")));
        let mut program = Self::new(&name, &source).bare();
        for (option, values) in [("call", calls), ("sample", samples)] {
            for value in values {
                program = program.cfg(&format!("{option}={value:?}"));
            }
        }
        program
    }
}

/// What an ELF file holds.
#[derive(Clone, Debug)]
pub struct Footprint {
    /// The bytes of code, constants and initial values.
    pub flash: usize,
    /// The bytes of statics.
    pub ram: usize,
    /// The symbols' names, still mangled.
    pub symbols: Vec<String>,
}

impl Footprint {
    /// Reads an ELF file.
    pub fn of(elf: &Path) -> Result<Self> {
        use SectionKind::{Data, ReadOnlyData, ReadOnlyString, Text, UninitializedData};

        let bytes = fs::read(elf)?;
        let file = object::File::parse(bytes.as_slice())?;
        let size = |kinds: &[SectionKind]| {
            // Firmware's linker scripts keep the tables for unwinding out of flash.
            let kept =
                file.sections().filter(|part| !part.name().is_ok_and(|name| name.starts_with(".eh_frame")));
            kept.filter(|part| kinds.contains(&part.kind())).map(|part| part.size() as usize).sum()
        };
        Ok(Self {
            flash: size(&[Text, ReadOnlyData, ReadOnlyString, Data]),
            ram: size(&[Data, UninitializedData]),
            symbols: file
                .symbols()
                .map(|symbol| symbol.name().map(str::to_owned))
                .collect::<Result<_, _>>()?,
        })
    }
}
