//! Advice on training, in flags.

use super::{flag, option};
use crate::support::error::{Setting, Training};
use crate::support::phrases::rounded_up;

pub(super) fn advice(advice: &Training) -> String {
    match advice {
        Training::Give(settings) => {
            format!("give {}", settings.iter().copied().map(flag).collect::<Vec<_>>().join(" and "))
        }
        Training::Raise(setting) => format!("try a larger {}", flag(*setting)),
        Training::MeetableLimits(limits) => {
            let value = |Setting(field), least: f64| match field {
                "cpu" => format!("{}%", rounded_up(100.0 * least)),
                "clock" => format!("{}MHz", rounded_up(least / 1e6)),
                _ => least.to_string(),
            };
            let limits: Vec<_> = limits
                .iter()
                .map(|&(setting, least)| format!("{} {}", flag(setting), value(setting, least)))
                .collect();
            format!("the least that would do is {}", limits.join(" "))
        }
        Training::OtherSeedOrLearner => "nothing was saved, so try another --seed or --model".into(),
        Training::DoNotPrune => "--prune 0 keeps it whole".into(),
        Training::TakeAsClasses => "if it holds classes, add --task classification".into(),
        Training::UseLogistic => "use --model logistic".into(),
        Training::FewerWeights => "use fewer --features, or --model omp".into(),
        Training::SparserPenalty => "raise --l1-ratio or --max-terms, or leave --lambda out".into(),
        Training::GradedModel => "try --balance, more --trees, or --model forest or gbdt".into(),
        Training::GiveThreshold => "--threshold does not".into(),
        Training::ChooseFeatures => "--features chooses the columns".into(),
        Training::ShorterWindow => {
            "take a --window under twice as long as such an event, or label the samples around it too".into()
        }
        Training::Vote(count) => format!("add --vote {count}"),
        Training::LearnInPlace => {
            "record more machines, or let each learn in place, as `trainer baseline` does".into()
        }
        Training::TradeErrors => "--min-recall trades one kind of error for the other".into(),
        Training::NameSentinel(number) => {
            format!("if it stands for no reading, add {}", option("missing", &number.to_string()))
        }
        Training::StateScales(scales) => {
            // A comma would end the name, and names match without their commas.
            let scales: Vec<_> =
                scales.iter().map(|(name, scale)| format!("{}={scale}", name.replace(',', ""))).collect();
            format!("give the sensor's own counts in one unit, as in {}", option("scale", &scales.join(",")))
        }
    }
}
