//! Refuses a budget that cannot be held to, or a model that does not keep its own.

use super::Examples;
use crate::model::window::Window;
use crate::model::{Budget, Input, Layout};
use crate::support::error::{Setting, Training};
use crate::support::phrases::listed;
use crate::{Dataset, Error, Model, Result};

/// The features that hold a fraction, or a number beyond 16 bits.
pub(super) fn beyond_i16(data: &Dataset) -> Vec<&str> {
    let is_beyond = |&value: &f32| !value.is_nan() && f32::from(value as i16) != value;
    let features = data.features.iter().zip(&data.columns);
    features.filter(|(_, column)| column.iter().any(is_beyond)).map(|(feature, _)| &*feature.name).collect()
}

pub(super) fn check_examples(budget: &Budget, examples: &Examples) -> Result<()> {
    match examples {
        Examples::Rows(data, _) if budget.input == Input::I16 => check(budget, None, beyond_i16(data)),
        Examples::Rows(..) => check(budget, None, Vec::new()),
        Examples::Windows(windows) => check(budget, Some(&windows.window), Vec::new()),
    }
}

/// Refuses a share of the core that is not known in cycles, and `i16` for values that it cannot carry.
pub(super) fn check(budget: &Budget, window: Option<&Window>, beyond_i16: Vec<&str>) -> Result<()> {
    let needing =
        |problem: &str, settings| Err(Error::setting("cpu", problem.into()).advise(Training::Give(settings)));
    match window.map(|window| window.rate) {
        _ if budget.cpu.is_none() => {}
        None => {
            return needing("is for a window model, which decides at a steady rate", &[Setting("deadline")]);
        }
        Some(None) => return needing("needs the sample rate, and the data has no clock", &[Setting("rate")]),
        Some(_) if budget.clock.is_none() => return needing("needs the core's clock", &[Setting("clock")]),
        Some(_) => {}
    }
    if budget.input != Input::I16 {
        return Ok(());
    }
    let picked: Vec<_> =
        window.iter().flat_map(|window| &window.channels).filter(|channel| channel.picked).collect();
    if !picked.is_empty() {
        let names = listed(picked.iter().map(|channel| &channel.name));
        let scales = picked.iter().map(|channel| (channel.name.clone(), channel.scale)).collect();
        let problem = format!("i16 cannot carry {names}, since it is not known what a count stands for");
        return Err(Error::setting("input", problem).advise(Training::StateScales(scales)));
    }
    if beyond_i16.is_empty() {
        return Ok(());
    }
    Err(Error::setting(
        "input",
        format!("i16 cannot carry {}, whose values have fractions or pass 16 bits", listed(beyond_i16)),
    ))
}

/// Refuses a finished model that passes a limit, or that cannot keep up with its samples.
pub(super) fn check_model(model: &Model) -> Result<()> {
    let budget = &model.budget;
    if !budget.needs_search()
        && model.window.as_ref().is_none_or(|window| budget.cycles_a_hop(window).is_none())
    {
        return Ok(());
    }
    let needs = budget.needs_in(model, Layout::shipped(model))?;
    if needs.fits() { Ok(()) } else { Err(needs.refusal(budget, "the budget is too small for this model")) }
}
