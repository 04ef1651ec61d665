//! A model as a list of kernel calls. The header, `model.rs`, the library's kinds, the costs and the budget all read it.
//!
//! A kernel has one home here. That names its C parts, its Rust code, its tables and its scratch memory, and gives its
//! cost as a short formula in its own sizes. `docs/architecture.md` says how to add one.

mod answer;
mod branches;
mod call;
mod convolution;
mod features;
mod frames;
mod linear;
mod loader;
mod network;
mod region;
mod routines;
mod stream;
mod trees;

use std::collections::BTreeSet;

use super::Layout;
use crate::Result;
use crate::model::window::Window;
use crate::model::{Body, Form, Input, Model};
pub use call::{Call, Kernel, Kind, Table};

/// What firmware is built from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Build {
    /// `model.h`.
    Header,
    /// `model.bin`, and the C library with just the model's kinds.
    Library,
    /// `model.rs`.
    Module,
    /// `model.bin`, and the Rust runtime's narrowest type that loads it.
    Blob,
}

impl Build {
    /// Every build, in the order of a price's columns.
    pub const ALL: [Self; 4] = [Self::Header, Self::Library, Self::Module, Self::Blob];

    /// The builds that limits for a form hold for.
    pub fn of(form: Form) -> &'static [Self] {
        match form {
            Form::Header => &[Self::Header],
            Form::Library => &[Self::Library],
            Form::Rust => &[Self::Module, Self::Blob],
        }
    }

    /// Whether the model's sizes are constants in the code, and not read from a blob.
    pub fn is_compiled(self) -> bool {
        matches!(self, Self::Header | Self::Module)
    }
}

/// The calls that give a class or a value from a row, or from the samples of a hop. Each comes before those that it makes.
#[derive(Clone, Debug)]
pub struct Program {
    /// What it is built from.
    pub build: Build,
    /// The calls.
    pub calls: Vec<Call>,
    /// The type of the values that the next call reads.
    input: Input,
    depth: usize,
    /// How often in a hop a stream works on the samples that it took in: once, or for each frame.
    intakes: usize,
}

impl Program {
    /// Lowers a model that has passed its check, for firmware that passes this type.
    pub fn new(model: &Model, layout: Layout, build: Build, input: Input) -> Result<Self> {
        let mut program = Self::empty(build, input);
        match &model.window {
            Some(window) => {
                stream::lower(&mut program, window, model, |program| program.lower_row(model, layout))?
            }
            None => program.lower_row(model, layout)?,
        }
        program.input = input;
        loader::lower(&mut program, model, layout)?;
        Ok(program)
    }

    /// Only the calls that measure a window's features.
    pub fn measuring(window: &Window, build: Build) -> Self {
        let mut program = Self::empty(build, Input::I16);
        features::lower(&mut program, window);
        program
    }

    /// What a model with a familiar region needs beside its own calls, to learn a baseline and to judge by it.
    pub fn learning(model: &Model, build: Build, input: Input) -> Option<Self> {
        let mut program = Self::empty(build, if model.window.is_some() { Input::I16 } else { input });
        region::lower_learning(&mut program, model.region.as_ref()?, model);
        Some(program)
    }

    /// The kinds of model that the C library needs for it, and that the runtime's type must load.
    pub fn kinds(&self) -> BTreeSet<Kind> {
        self.calls.iter().filter_map(|call| call.kernel.kind).collect()
    }

    /// The function that adds to the scores, if the body is a table.
    pub fn body(&self) -> Option<&'static str> {
        let is_body = |kind| !matches!(kind, Kind::Regions | Kind::Windows | Kind::Sentinels);
        self.calls.iter().find(|call| call.kernel.kind.is_some_and(is_body)).map(|call| call.kernel.name())
    }

    fn empty(build: Build, input: Input) -> Self {
        Self { build, calls: Vec::new(), input, depth: 0, intakes: 1 }
    }

    fn lower_row(&mut self, model: &Model, layout: Layout) -> Result<()> {
        let is_code = layout.is_code() && self.build.is_compiled();
        answer::lower(self, model, layout);
        self.within(|program| {
            let input = program.input;
            if is_code && model.has_row_rules() {
                answer::lower_copy(program, model);
            }
            match &model.body {
                Body::Ensemble(ensemble) if is_code => branches::lower(program, ensemble, model),
                Body::Ensemble(ensemble) => trees::lower(program, ensemble, model, layout)?,
                Body::Linear(linear) if is_code => linear::lower_sums(program, linear),
                Body::Linear(linear) => linear::lower_terms(program, linear, model),
                Body::Network(network) => match network.convolution {
                    Some(shape) => convolution::lower(program, network, shape),
                    None => network::lower(program, network, model),
                },
                Body::Empty => {}
            }
            program.input = input;
            model.region.iter().for_each(|found| region::lower(program, found, model));
            Ok(())
        })
    }

    /// Adds a call whose cost does not depend on the type of the values.
    fn call(&mut self, kernel: &'static Kernel) -> &mut Call {
        let last = self.calls.len();
        self.calls.push(Call::new(kernel, self.depth));
        &mut self.calls[last]
    }

    /// Adds a call that reads the values.
    fn reading(&mut self, kernel: &'static Kernel) -> &mut Call {
        let input = self.input;
        let call = self.call(kernel);
        call.input = input;
        call
    }

    /// Adds the calls that the last one makes.
    fn within<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let outcome = lower(self);
        self.depth -= 1;
        outcome
    }

    /// Whether code that reads a row has the rules in it. A loaded window model's has, though only its samples have rules.
    fn checks_rules(&self, model: &Model) -> bool {
        model.has_row_rules() || !self.build.is_compiled() && !model.sentinels().is_empty()
    }

    /// The bytes of an array whose size only compiled code knows. Elsewhere it has the largest size, which is in a price.
    fn sized(&self, bytes: usize) -> usize {
        if self.build.is_compiled() { bytes.next_multiple_of(4) } else { 0 }
    }
}
