//! `model.h` and `model.rs`, as `docs/code.md` describes them.
//!
//! A file is an interface around a body. The interface (`templates/interface.*`) has the names, the
//! calls and the step from scores to answers. The body computes the scores: as branches, which
//! `lower` lays out for both languages, or from tables, with the `parts` of the C library or the runtime.

mod interface;
mod library;
mod literal;
mod lower;
mod names;
mod parts;
mod print;
mod self_test;
mod statements;
mod tables;
mod window;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};

use super::vectors::Rows;
use super::{ChooseLayout, Layout, blob};
use crate::model::Body;
use crate::{Model, Result};
use interface::Interface;
pub use library::{c_library, c_package};
pub use self_test::self_test_flash;
pub(super) use statements::statements;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Language {
    C,
    Rust,
}

/// The model as a C header whose names start with `prefix`, and whose self-test replays `rows`.
pub fn c_header(model: &Model, prefix: &str, choice: impl ChooseLayout, rows: &Rows) -> Result<String> {
    model.check()?;
    let prefix = names::prefix(prefix);
    let layout = choice.layout_for(model)?;
    let shared = c_values(model, layout, &prefix)?;
    let (parts, kernel) = tables::specialise(model, layout, &prefix)?;
    let in_turn = |template, values: Value| render(template, context! { ..values, ..shared.clone() });
    let body = code(model, layout, Language::C, &prefix).map(|(template, values)| in_turn(template, values));
    let state = parts::source("state").map(|source| parts::prefixed(source, &prefix));
    let for_window =
        |template| model.window.as_ref().map(|_| in_turn(template, context! { state => state.clone() }));
    let values = context! {
        names => in_turn(template!("names.h"), context! { is_for_updates => false }),
        parts => parts.text(),
        kernel,
        body,
        stream_interface => for_window(template!("stream_interface.h")),
        stream => for_window(template!("stream.h")),
        self_test => in_turn(template!("self_test.h"), self_test::values(model, rows, &prefix)?),
    };
    Ok(in_turn(template!("interface.h"), values) + "\n")
}

/// A C header with the model's constants and fingerprint, for firmware that loads its blob with the C library.
pub fn c_names(model: &Model, prefix: &str, choice: impl ChooseLayout) -> Result<String> {
    model.check()?;
    let layout = choice.layout_for(model)?;
    let shared = c_values(model, layout, &names::prefix(prefix))?;
    let names = render(template!("names.h"), context! { is_for_updates => true, ..shared.clone() });
    let kinds = library::kinds(model, layout);
    Ok(render(template!("names_only.h"), context! { names, kinds, ..shared }) + "\n")
}

/// What every template of C knows.
fn c_values(model: &Model, layout: Layout, prefix: &str) -> Result<Value> {
    Ok(context! {
        p => prefix,
        P => prefix.to_ascii_uppercase(),
        model => Serde(Interface::new(model, layout, Language::C)),
        window => model.window.as_ref().map(|window| window::values(window, model, Language::C)).transpose()?,
    })
}

/// The model as a Rust module. It depends on the runtime unless it is trees or sums as code, with no window or region.
pub fn rust_module(model: &Model, choice: impl ChooseLayout) -> Result<String> {
    model.check()?;
    let layout = choice.layout_for(model)?;
    let shared = context! {
        model => Serde(Interface::new(model, layout, Language::Rust)),
        window => model.window.as_ref().map(|window| window::values(window, model, Language::Rust)).transpose()?,
    };
    let in_turn = |template, values: Value| render(template, context! { ..values, ..shared.clone() });
    let body = match code(model, layout, Language::Rust, "").filter(|_| model.region.is_none()) {
        Some((template, values)) => {
            in_turn(template!("direct.rs"), context! { body => in_turn(template, values) })
        }
        None => {
            let (blob, loader) = (blob::encode(model, layout)?, layout.runtime_type(false));
            in_turn(
                template!("blob.rs"),
                context! { loader, length => blob.len(), bytes => literal::hex_lines(&blob) },
            )
        }
    };
    let stream = model.window.as_ref().map(|_| in_turn(template!("stream.rs"), context! {}));
    Ok(in_turn(template!("interface.rs"), context! { body, stream }) + "\n")
}

/// The template and the values of a body that is statements, if it is in this layout.
fn code(model: &Model, layout: Layout, language: Language, prefix: &str) -> Option<(&'static str, Value)> {
    let pick = |c, rust| if language == Language::C { c } else { rust };
    match &model.body {
        _ if !layout.is_code() => None,
        Body::Ensemble(ensemble) => {
            let program = lower::lower(ensemble, &model.output, language == Language::C);
            Some((
                pick(template!("branches.h"), template!("branches.rs")),
                print::program(&program, language, prefix),
            ))
        }
        Body::Linear(linear) => Some((pick(template!("sums.h"), template!("sums.rs")), print::sums(linear))),
        Body::Network(_) | Body::Empty => None,
    }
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
