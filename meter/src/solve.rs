//! Works out one kernel's prices from what that kernel alone took.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use microlp::{ComparisonOp, OptimizationDirection, Problem, Variable};
use spinney_trainer::export::cost::{Figure, Price};
use spinney_trainer::model::Input;
use spinney_trainer::support::phrases::rounded_up;

use crate::measure::Share;

/// Prices in one build on one core.
pub type Known = BTreeMap<(&'static Price, Input), f64>;

/// Where less than this is taken, an error counts in units and not as a share.
const LITTLE: f64 = 300.0;
/// In fewer bytes of branches than these, an error is mostly that of the code around them.
const SOME_TREES: f64 = 1000.0;

/// What the unknown prices have to pay for in one firmware.
#[derive(PartialEq, PartialOrd)]
struct Row {
    /// How often each is paid.
    times: Vec<f64>,
    amount: f64,
    is_branches: bool,
}

/// What was taken, with room for the models and the inputs that were not tried.
fn with_margin(share: &Share, figure: Figure, taken: f64) -> f64 {
    let (is_unsteady, is_code) = (share.is_unsteady(), share.inlined() > 0);
    // The time of soft float depends on the values.
    let has_floats = is_code || share.kernel().name() == "terms";
    // This one is the difference of two programs, whose other code may change with it.
    let is_learning = share.kernel().name() == "learning";
    match figure {
        Figure::Cycles if is_unsteady => taken * 1.35,
        Figure::Cycles if has_floats => taken * 1.06 + 16.0,
        Figure::Cycles if is_learning => taken * 1.1,
        Figure::Flash if is_learning => taken * 1.04,
        Figure::Cycles => taken * 1.035,
        Figure::Flash if share.kernel().is_routine => taken,
        // Every program has this one, so its margin is paid once.
        Figure::Flash if share.kernel().name() == "setup" => taken * 1.02 + 16.0,
        Figure::Flash if is_code => taken * 1.05 + 16.0 * share.inlined() as f64,
        Figure::Flash => taken * 1.005,
        Figure::Stack if is_unsteady => taken * 1.25 + 16.0,
        Figure::Stack if is_code => taken * 1.04 + 8.0,
        Figure::Stack if share.calls[0].depth == 0 => taken + 8.0,
        Figure::Stack | Figure::Ram => taken,
    }
}

/// The prices of these shares that are not yet `known`: what each thing typically takes, raised by the least that
/// covers every share. The least alone would put all on a few prices, and be wrong for a model that is unlike these.
pub fn prices(shares: &[&Share], figure: Figure, known: &Known) -> Result<Known> {
    let bills: Vec<_> = shares.iter().map(|share| share.bill(figure)).collect();
    let paid = bills
        .iter()
        .flat_map(|bill| &bill.terms)
        .filter(|&(price, &times)| times > 0 && !known.contains_key(price));
    let unknown: BTreeSet<_> = paid.map(|(&price, _)| price).collect();
    let mut rows = Vec::new();
    for (share, bill) in shares.iter().zip(&bills) {
        let times = |price| bill.terms.get(price).map_or(0.0, |&times| times as f64);
        let taken = with_margin(share, figure, share.taken.of(figure).saturating_sub(bill.known) as f64);
        let covered: f64 = bill.terms.keys().filter_map(|price| Some(known.get(price)? * times(price))).sum();
        rows.push(Row {
            times: unknown.iter().map(times).collect(),
            amount: taken - covered,
            is_branches: share.inlined() > 0 && share.is_unsteady(),
        });
    }
    rows.retain(|row| row.times.iter().any(|&times| times > 0.0));
    rows.sort_by(|a, b| a.partial_cmp(b).expect("all are numbers"));
    rows.dedup();
    if rows.is_empty() {
        return Ok(Known::new());
    }
    let mut least = typical(&rows, figure)?;
    if figure == Figure::Flash {
        least = for_the_worst_branches(&rows, &least);
    }
    let rounded = |amount: f64| if amount < 0.005 { 0.0 } else { rounded_up(amount - 1e-6) };
    Ok(unknown.into_iter().zip(covering(&rows, &least)?.into_iter().map(rounded)).collect())
}

/// The prices with the least absolute error, which a few odd rows do not move.
fn typical(rows: &[Row], figure: Figure) -> Result<Vec<f64>> {
    let mut problem = Problem::new(OptimizationDirection::Minimize);
    let prices: Vec<_> = rows[0].times.iter().map(|_| problem.add_var(1e-6, (0.0, f64::INFINITY))).collect();
    for row in rows {
        // The upper quartile gives more to the statements of a tree whose size varies most.
        let under = if row.is_branches && figure == Figure::Flash { 3.0 } else { 1.0 };
        let errors = [(1.0, under), (-1.0, 1.0)].map(|(sign, weight)| {
            (problem.add_var(weight / row.amount.max(LITTLE), (0.0, f64::INFINITY)), sign)
        });
        problem.add_constraint([&terms(&prices, row)[..], &errors].concat(), ComparisonOp::Eq, row.amount);
    }
    solved(&problem, &prices)
}

/// A compiler may do worse on any statement of a tree, so each price goes halfway to covering the worst model that pays it.
fn for_the_worst_branches(rows: &[Row], typical: &[f64]) -> Vec<f64> {
    let factor = |row: &Row| {
        row.amount / row.times.iter().zip(typical).map(|(times, price)| times * price).sum::<f64>()
    };
    let raised = |(index, price): (usize, &f64)| {
        let payers =
            rows.iter().filter(|row| row.is_branches && row.amount > SOME_TREES && row.times[index] > 0.0);
        price * payers.map(factor).filter(|factor| factor.is_finite()).fold(1.0, f64::max).sqrt()
    };
    typical.iter().enumerate().map(raised).collect()
}

/// The prices from `least` up that cover every row, and are over by the least.
fn covering(rows: &[Row], least: &[f64]) -> Result<Vec<f64>> {
    let mut problem = Problem::new(OptimizationDirection::Minimize);
    let weight = |price: usize| rows.iter().map(|row| row.times[price] / row.amount.max(LITTLE)).sum();
    let prices: Vec<_> = (0..)
        .zip(least)
        .map(|(price, &least)| problem.add_var(weight(price), (least, f64::INFINITY)))
        .collect();
    for row in rows {
        problem.add_constraint(terms(&prices, row), ComparisonOp::Ge, row.amount);
    }
    solved(&problem, &prices)
}

fn terms(prices: &[Variable], row: &Row) -> Vec<(Variable, f64)> {
    prices.iter().copied().zip(row.times.iter().copied()).filter(|&(_, times)| times > 0.0).collect()
}

fn solved(problem: &Problem, prices: &[Variable]) -> Result<Vec<f64>> {
    let solution = problem.solve()?.into_solution().ok().context("there is no solution")?;
    Ok(prices.iter().map(|&price| solution.var_value(price).max(0.0)).collect())
}
