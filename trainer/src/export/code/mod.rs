//! `model.h` and `model.rs`, as `docs/code.md` describes them.
//!
//! A file is an interface around a body. The interface (`templates/interface.*`) has the names, the
//! calls and the step from scores to answers. The body computes the scores: as branches, which
//! `lower` lays out for both languages, or from tables.

mod interface;
mod literal;
mod lower;
mod names;
mod print;
mod tables;
mod window;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};

use super::vectors::{self, Rows};
use super::{ChooseLayout, Layout, blob};
use crate::model::Body;
use crate::{Model, Result};
use interface::Interface;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Language {
    C,
    Rust,
}

/// The model as a C header whose names start with `prefix`, and whose self-test replays `rows`.
pub fn c_header(model: &Model, prefix: &str, choice: impl ChooseLayout, rows: &Rows) -> Result<String> {
    model.check()?;
    let prefix = names::prefix(prefix);
    let body = match (choice.layout_for(model)?, &model.body) {
        (Layout::Fixed | Layout::Sums, _) => branches(model, Language::C, &prefix),
        (Layout::Packed, Body::Ensemble(ensemble)) => {
            (template!("packed.h"), tables::packed(ensemble, model.inputs())?)
        }
        (Layout::Terms, Body::Linear(linear)) => (template!("terms.h"), tables::terms(linear)),
        (layout @ (Layout::Packed | Layout::Terms), _) => return Err(layout.refusal()),
    };
    let shared = context! {
        p => &prefix,
        P => prefix.to_ascii_uppercase(),
        model => Serde(Interface::new(model, Language::C)),
    };
    let cases = tables::cases(&vectors::encode_rows(model, rows)?)?;
    let (mut stream_interface, mut stream) = (String::new(), String::new());
    if let Some(window) = &model.window {
        let streams = window::cases(&vectors::encode(model, rows)?, model.features.len())?;
        let values = context! { ..window::values(window, model.output.scores(), Language::C), ..streams, ..shared.clone() };
        stream_interface = render(template!("stream_interface.h"), values.clone());
        stream = render(template!("stream.h"), values);
    }
    let shared = context! { stream_interface, stream, ..shared };
    let self_test = render(template!("self_test.h"), context! { ..cases, ..shared.clone() });
    Ok(wrap(template!("interface.h"), body, context! { self_test, ..shared }))
}

/// The model as a Rust module. Only the size form and a window depend on a crate, which is the runtime.
pub fn rust_module(model: &Model, choice: impl ChooseLayout) -> Result<String> {
    model.check()?;
    let shared = context! { model => Serde(Interface::new(model, Language::Rust)) };
    let body = match choice.layout_for(model)? {
        Layout::Fixed | Layout::Sums => {
            let (template, values) = branches(model, Language::Rust, "");
            let body = render(template, context! { ..values, ..shared.clone() });
            (template!("direct.rs"), context! { body })
        }
        Layout::Packed | Layout::Terms => {
            let blob = blob::encode(model, choice)?;
            (template!("blob.rs"), context! { length => blob.len(), bytes => literal::hex_lines(&blob) })
        }
    };
    let stream = model.window.as_ref().map(|window| {
        let values = window::values(window, model.output.scores(), Language::Rust);
        render(template!("stream.rs"), context! { ..values, ..shared.clone() })
    });
    Ok(wrap(template!("interface.rs"), body, context! { stream, ..shared }))
}

/// The template and the values of a body in the speed form.
fn branches(model: &Model, language: Language, prefix: &str) -> (&'static str, Value) {
    let template = match (&model.body, language) {
        (Body::Ensemble(_), Language::C) => template!("branches.h"),
        (Body::Ensemble(_), Language::Rust) => template!("branches.rs"),
        (Body::Linear(_), Language::C) => template!("sums.h"),
        (Body::Linear(_), Language::Rust) => template!("sums.rs"),
    };
    let values = match &model.body {
        Body::Ensemble(ensemble) => {
            print::program(&lower::lower(ensemble, &model.output, language == Language::C), language, prefix)
        }
        Body::Linear(linear) => print::sums(linear),
    };
    (template, values)
}

fn wrap(interface: &str, (template, values): (&str, Value), shared: Value) -> String {
    let body = render(template, context! { ..values, ..shared.clone() });
    render(interface, context! { body, ..shared }) + "\n"
}

/// Values are written as they are and never read as templates, so users' text stays text.
fn render(template: &str, values: Value) -> String {
    let mut environment = Environment::new();
    let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
    environment.set_syntax(syntax.expect("the delimiters are the default ones"));
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    let text = environment.render_str(template, values).expect("the templates fit their values");
    text.trim_end().to_owned()
}

macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("templates/", $name, ".jinja"))
    };
}
use template;
