//! A stated cost is never under what is measured, and seldom far over.

use spinney_trainer::export::Layout;
use spinney_trainer::export::cost::Figure;
use spinney_trainer::export::kernels::Build;
use spinney_trainer::model::Input;

use crate::{Case, assert_none, cases};

fn is_branches(case: &Case) -> bool {
    case.firmware.layout == Layout::Fixed && case.firmware.build.is_compiled()
}

/// The most that may be stated, if there is a bound.
fn most(case: &Case, figure: Figure) -> Option<usize> {
    let (percent, units) = match figure {
        Figure::Flash if is_branches(case) => (40, 128),
        Figure::Flash => (10, 128),
        _ if matches!(case.firmware.layout, Layout::Fixed | Layout::Packed) => return None,
        Figure::Cycles => (20, 200),
        Figure::Ram | Figure::Stack => (20, 64),
    };
    let measured = case.measured.of(figure);
    Some(measured + units.max(measured * percent / 100))
}

fn fault(case: &Case, figure: Figure) -> String {
    case.describe(format_args!(
        "{figure:?} is {}, and stated as {}",
        case.measured.of(figure),
        case.stated.of(figure)
    ))
}

#[test]
fn no_cost_is_stated_under_what_is_measured() {
    let all = cases().iter().flat_map(|case| Figure::ALL.map(|figure| (case, figure)));
    assert_none(
        all.filter(|&(case, figure)| case.stated.of(figure) < case.measured.of(figure))
            .map(|(case, figure)| fault(case, figure)),
    );
}

/// Compilers fold a tiny model's sizes and merge branches in ways that no formula follows, so a few are further over.
/// `docs/budget.md` states these shares.
#[test]
fn few_costs_are_stated_far_over() {
    // From `i16`, fractional thresholds fall together. What is stated for such trees is their cost from `f32`.
    let counts = |case: &&Case| {
        let Case { firmware, .. } = case;
        !is_branches(case)
            || firmware.input == Input::F32
            || firmware.model.body.ensemble().unwrap().has_whole_thresholds()
    };
    let mut too_many = Vec::new();
    for (figure, of_branches, percent) in [
        (Figure::Cycles, false, 3),
        (Figure::Ram, false, 0),
        (Figure::Stack, false, 3),
        (Figure::Flash, false, 5),
        (Figure::Flash, true, 25),
    ] {
        let bounded: Vec<_> = cases()
            .iter()
            .filter(counts)
            .filter(|case| is_branches(case) == of_branches)
            .filter_map(|case| Some((case, most(case, figure)?)))
            .collect();
        let over: Vec<_> = bounded
            .iter()
            .filter(|(case, most)| case.stated.of(figure) > *most)
            .map(|(case, _)| fault(case, figure))
            .collect();
        println!("{figure:?}: {} of {}\n{}", over.len(), bounded.len(), over.join("\n"));
        assert!(bounded.len() > 100);
        too_many.extend((over.len() * 100 > bounded.len() * percent).then_some(figure));
    }
    assert_eq!(too_many, []);
}

#[test]
fn firmware_keeps_the_limits_that_its_model_was_trained_to() {
    let mut limited = 0;
    for case @ Case { firmware, measured, .. } in cases() {
        let budget = firmware.model.budget;
        let limits = [
            (budget.flash, measured.flash),
            (budget.cycles, measured.cycles),
            (budget.ram, measured.memory()),
        ];
        if budget.core == firmware.core && Build::of(budget.form).contains(&firmware.build) {
            for (limit, taken) in limits.into_iter().filter_map(|(limit, taken)| Some((limit?, taken))) {
                assert!(taken <= limit, "{}", case.describe(format_args!("{taken} is over {limit}")));
                limited += 1;
            }
        }
    }
    assert!(limited >= 10);
}

#[test]
fn learning_in_place_adds_no_more_than_is_stated() {
    let learners: Vec<_> = cases()
        .iter()
        .filter(|case| ["anomalies", "detector of 6", "unknown in Rust"].contains(&case.name))
        .collect();
    assert!(learners.len() >= 3 * 12);
    for case @ Case { firmware, .. } in learners {
        let added = firmware.measure_learning(&firmware.measure().unwrap()).unwrap().unwrap();
        for figure in Figure::ALL {
            let (stated, taken) =
                (added.bill(figure).total(firmware.build, firmware.core), added.taken.of(figure));
            assert!(
                stated >= taken,
                "{}",
                case.describe(format_args!("learning adds {taken} to {figure:?}, not {stated}"))
            );
        }
    }
}
