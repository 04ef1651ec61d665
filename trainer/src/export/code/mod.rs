//! `model.h` and `model.rs`, as `docs/code.md` describes them.
//!
//! A file is an interface around a body. The interface (`templates/interface.*`) has the names, the
//! calls and the step from scores to answers. The body computes the scores: as branches, which
//! `lower` lays out for both languages, or from tables. The model's list of kernel calls says which `parts` of the
//! C library a header takes, and which of the runtime's kernels a module calls.

mod constants;
mod interface;
mod library;
mod literal;
mod names;
mod parts;
mod print;
mod self_test;
mod window;

use std::collections::BTreeMap;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};
use spinney_runtime::kernel::{EXP_SOURCE, PRODUCT_SOURCE};

use super::kernels::{Build, Program};
use super::vectors::Rows;
use super::{ChooseLayout, Layout};
use crate::model::{Body, Input};
use crate::{Model, Result};
pub use constants::c_constants;
use interface::Interface;
pub use library::{c_library, c_package};
pub use self_test::self_test_flash;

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
    let program = Program::new(model, layout, Build::Header, model.budget.input)?;
    let in_turn = |template, values: Value| render(template, context! { ..values, ..shared.clone() });
    let body = statements(model, layout, Language::C, &prefix).map(|values| {
        in_turn(if layout == Layout::Sums { template!("sums.h") } else { template!("branches.h") }, values)
    });
    let state = parts::source("state").map(|source| parts::prefixed(source, &prefix));
    let for_window =
        |template| model.window.as_ref().map(|_| in_turn(template, context! { state => state.clone() }));
    let values = context! {
        names => in_turn(template!("names.h"), context! { is_for_updates => false }),
        parts => parts::specialised(&program, &prefix),
        kernel => program.body(),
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
    let kinds = Program::new(model, layout, Build::Library, Input::I16)?.kinds();
    let kinds: Vec<_> = kinds.iter().map(|kind| format!("SPINNEY_{kind:?}").to_uppercase()).collect();
    Ok(render(template!("names_only.h"), context! { names, kinds, ..shared }) + "\n")
}

/// What every template of C knows.
fn c_values(model: &Model, layout: Layout, prefix: &str) -> Result<Value> {
    Ok(context! {
        p => prefix,
        P => prefix.to_ascii_uppercase(),
        model => Serde(Interface::new(model, layout, Language::C)),
        window => model.window.as_ref().map(|window| window::values(window, model, Language::C)),
    })
}

/// The model as a Rust module. It depends on the runtime unless it is trees or sums as code, with no window or region.
pub fn rust_module(model: &Model, choice: impl ChooseLayout) -> Result<String> {
    model.check()?;
    let layout = choice.layout_for(model)?;
    let program = Program::new(model, layout, Build::Module, model.budget.input)?;
    let calls = || program.calls.iter();
    let tables = calls().flat_map(|call| &call.tables).map(|table| (table.name, literal::rust_table(table)));
    let shared = context! {
        model => Serde(Interface::new(model, layout, Language::Rust)),
        window => model.window.as_ref().map(|window| window::values(window, model, Language::Rust)),
        number => Serde(calls().flat_map(|call| call.numbers.iter().copied()).collect::<BTreeMap<_, _>>()),
        table => Serde(tables.collect::<BTreeMap<_, _>>()),
        kernel => program.body(),
        exp => EXP_SOURCE,
        product => PRODUCT_SOURCE,
        ..statements(model, layout, Language::Rust, "").unwrap_or_else(|| context! {})
    };
    let in_turn = |template| render(template, shared.clone());
    let templates = [template!("answer.rs")].into_iter().chain(calls().filter_map(|call| call.kernel.rust));
    let body = templates.map(in_turn).collect::<Vec<_>>().join("\n\n");
    Ok(render(template!("interface.rs"), context! { body, ..shared }) + "\n")
}

/// The values of the template of a body that is statements, if it is in this layout.
fn statements(model: &Model, layout: Layout, language: Language, prefix: &str) -> Option<Value> {
    match &model.body {
        _ if !layout.is_code() => None,
        Body::Ensemble(ensemble) => {
            let inputs = interface::scored_types(model, layout);
            Some(print::branches(ensemble, &model.output, inputs, language, prefix))
        }
        Body::Linear(linear) => Some(print::sums(linear)),
        Body::Network(_) | Body::Empty => None,
    }
}

/// Values are written as they are and never read as templates, so users' text stays text.
fn render(template: &str, values: Value) -> String {
    let mut environment = Environment::new();
    let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
    environment.set_syntax(syntax.expect("the delimiters are the default ones"));
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    let mut text = environment.render_str(template, values).expect("the templates fit their values");
    text.truncate(text.trim_end().len());
    text
}

macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("templates/", $name, ".jinja"))
    };
}
use template;
