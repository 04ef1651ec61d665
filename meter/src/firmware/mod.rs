//! The smallest firmware that predicts with a model, in each build.
//!
//! It has a `predict` that takes a row, or a `hop` that passes each of a hop's samples to a function of its own, as an
//! interrupt would. Any `setup` runs once before, and answers 0.

use anyhow::Result;
use minijinja::{Environment, context};
use spinney_runtime::STACK_CLASSES;
use spinney_trainer::Model;
use spinney_trainer::export::code::{c_header, c_library, c_names, rust_module};
use spinney_trainer::export::kernels::{Build, Program};
use spinney_trainer::export::vectors::Rows;
use spinney_trainer::export::{Layout, blob};
use spinney_trainer::model::{Core, Input};

use crate::image::Image;
use crate::toolchain;

/// The places of every stream's storage in Rust. Those that a model does not need are taken off its RAM.
const PLACES: usize = 40_000;

/// One way to build a model into firmware.
#[derive(Clone, Copy, Debug)]
pub struct Firmware<'m> {
    /// The model.
    pub model: &'m Model,
    /// Its layout.
    pub layout: Layout,
    /// What it is built from.
    pub build: Build,
    /// What it is built for.
    pub core: Core,
    /// What it passes.
    pub input: Input,
    /// The level of optimisation, such as `s` or `2`.
    pub level: &'m str,
    /// Whether it judges each row by a baseline, and learns from it.
    pub learns: bool,
    /// The runtime's type to load a blob with, in place of the narrowest.
    pub runtime_type: Option<&'m str>,
}

impl<'m> Firmware<'m> {
    /// Built for size, and with no learning.
    pub fn new(model: &'m Model, layout: Layout, build: Build, core: Core, input: Input) -> Self {
        Self { model, layout, build, core, input, level: "s", learns: false, runtime_type: None }
    }

    /// Its list of kernel calls.
    pub fn program(&self) -> Result<Program> {
        Ok(Program::new(self.model, self.layout, self.build, self.input)?)
    }

    /// The function that takes a row or a hop.
    pub fn entry(&self) -> &'static str {
        if self.model.window.is_some() { "hop" } else { "predict" }
    }

    /// Compiles and links it.
    pub fn image(&self) -> Result<Image> {
        let mut image = Image::read(&self.elf()?, self.core)?;
        if let (Build::Blob, Some(window)) = (self.build, &self.model.window) {
            image.ram -= 2 * (PLACES - window.with_plan(self.model.scores(), |plan| plan.storage()));
        }
        Ok(image)
    }

    /// The linked file.
    pub fn elf(&self) -> Result<Vec<u8>> {
        let &Self { model, layout, core, level, .. } = self;
        let objects = match self.build {
            Build::Header => {
                let (main, header) = (
                    self.main(include_str!("header.c.jinja"))?,
                    c_header(model, "model", layout, &Rows::default())?,
                );
                vec![toolchain::c(
                    core,
                    level,
                    &[],
                    &[("main.c", main.as_bytes()), ("model.h", header.as_bytes())],
                )?]
            }
            Build::Library => {
                let (main, names, files) = (
                    self.main(include_str!("library.c.jinja"))?,
                    c_names(model, "model", layout)?,
                    c_library(),
                );
                let [interface, source] = [0, 1].map(|index| (files[index].0, files[index].1.as_bytes()));
                let kinds = format!(
                    "-DSPINNEY_KINDS={}",
                    self.program()?.kinds().iter().map(|&kind| 1 << kind as u8).sum::<u32>()
                );
                vec![
                    toolchain::c(
                        core,
                        level,
                        &[],
                        &[("main.c", main.as_bytes()), ("model.h", names.as_bytes()), interface],
                    )?,
                    toolchain::c(core, level, &[kinds], &[source, interface])?,
                    self.blob()?,
                ]
            }
            Build::Module => {
                let (main, module) =
                    (self.main(include_str!("module.rs.jinja"))?, rust_module(model, layout)?);
                toolchain::rust(
                    core,
                    level,
                    &[("main.rs", main.as_bytes()), ("model.rs", module.as_bytes())],
                )?
            }
            Build::Blob => {
                let main = self.main(include_str!("blob.rs.jinja"))?;
                [vec![self.blob()?], toolchain::rust(core, level, &[("main.rs", main.as_bytes())])?].concat()
            }
        };
        toolchain::link(core, self.entry(), &objects)
    }

    fn main(&self, template: &str) -> Result<String> {
        let (classes, is_floats) = (self.model.output.labels().len(), self.input == Input::F32);
        let values = context! {
            hop => self.model.window.is_some(),
            learns => self.learns,
            classes,
            has_many_classes => self.model.scores() > STACK_CLASSES,
            input => self.input.to_string(),
            c_type => if is_floats { "float" } else { "int16_t" },
            suffix => if is_floats { "" } else { "_i16" },
            answer => if classes == 0 { "f32" } else { "usize" },
            c_answer => if classes == 0 { "float" } else { "int32_t" },
            runtime_type => self.runtime_type.map_or(self.layout.runtime_type(self.model)?.to_string(), str::to_owned),
            baseline_words => self.model.region.as_ref().map(|region| region.baseline_words()),
            places => PLACES,
        };
        Ok(Environment::new().render_str(template, values)?)
    }

    /// An object with the blob, and the numbers that firmware knows of it.
    fn blob(&self) -> Result<std::path::PathBuf> {
        let (blob, window) = (blob::encode(self.model, self.layout)?, self.model.window.as_ref());
        let numbers = [
            ("blob_length", blob.len()),
            ("fingerprint", self.model.fingerprint() as usize),
            ("width", window.map_or(self.model.features.len(), |window| window.channels.len())),
            ("pushes", window.map_or(1, |window| window.hop.into())),
        ];
        let define = |name: &str, contents: String| {
            format!(".section .rodata.{name}\n.balign 4\n.global {name}\n{name}: {contents}\n")
        };
        let numbers: String =
            numbers.into_iter().map(|(name, number)| define(name, format!(".word {number}"))).collect();
        let source = numbers + &define("blob", ".incbin \"model.bin\"".into());
        toolchain::c(self.core, "s", &[], &[("blob.s", source.as_bytes()), ("model.bin", &blob)])
    }
}
