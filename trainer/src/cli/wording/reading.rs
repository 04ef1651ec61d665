//! Advice on reading data, in flags.

use super::{option, word};
use crate::support::error::{Choice, Reading};

pub(super) fn advice(advice: &Reading) -> String {
    match advice {
        Reading::NoHeaderOrHeaderAt(line) => {
            format!("pass --no-header, or --header-line {line} if these are the columns' names")
        }
        Reading::HeaderLine => "if the header is on another line, pass --header-line".into(),
        Reading::NameColumns => "name the file's columns with --columns".into(),
        Reading::NotTheHeader => "if that line is no header, pass --no-header, --columns or --header-line".into(),
        Reading::NameChannels => "shorten it, or if a buffer has other channels name them, as in --columns x,y,z".into(),
        Reading::Choose(choices) => {
            let flag = |choice: &Choice| option(&choice.setting.0.replace('_', "-"), &choice.value);
            let width = choices.iter().map(|choice| flag(choice).chars().count()).max().unwrap_or(0);
            let lines = choices.iter().map(|choice| format!("\n  {:width$}  gives {}", flag(choice), choice.gives));
            format!("pass one of these:{}", lines.collect::<String>())
        }
        Reading::Encoding => "if the file is text in another encoding than UTF-8, name that with --encoding, as in --encoding windows-1252".into(),
        Reading::EncodingOrSkip => format!("{}; --skip-bad-lines skips a line with a stray byte", self::advice(&Reading::Encoding)),
        Reading::Window => "train a model of windows, with --window".into(),
        Reading::EachRowIsASample => "--each-row sample overrules this".into(),
        Reading::Intervals(file) => format!("pass {}, or --label-from if the labels are in the paths", option("intervals", file)),
        Reading::Resample(rate) => format!("--rate {rate} resamples it; {}", self::advice(&Reading::IgnoreClock)),
        Reading::TimeUnitAndRate => format!("--time-unit with --rate resamples them; {}", self::advice(&Reading::IgnoreClock)),
        Reading::DropOrFeatures => "--drop the column, or name it in --features to learn from the number".into(),
        Reading::CategoriesOverrule => "--categories or --drop overrules this".into(),
        Reading::Target => "name the column to predict with --target".into(),
        Reading::TargetOrLabelFrom(column) => format!("pass {}, or --label-from file or folder if the labels are in the paths", option("target", column)),
        Reading::LabelFromOrTarget => "pass --target COLUMN, --intervals FILE, or --label-from with file, folder or a pattern such as '{}_*'".into(),
        Reading::Anomaly => "to learn what is normal from such rows alone, pass --anomaly".into(),
        Reading::OtherLabelsOrAnomaly => format!("{}; {}", self::advice(&Reading::LabelFromOrTarget), self::advice(&Reading::Anomaly)),
        Reading::LabelFromFile => "if the files' names are the labels, pass --label-from file".into(),
        Reading::EitherPattern([short, long]) => format!("give {} for the first, or {} for the second", word(short), word(long)),
        Reading::NameNormal { likely, may_all_be, is_column } => {
            let example = match may_all_be {
                Some(all) => format!(", which is {} if none is a fault", option("normal", &all.join(","))),
                None if likely.is_empty() => String::new(),
                None => format!(", as in {}", option("normal", &likely.join(","))),
            };
            let otherwise = if *is_column { "; in a new model, --drop or --features says that a column holds no labels" } else { "" };
            format!("name the labels that are normal with --normal{example}{otherwise}")
        }
        Reading::NarrowChannel => "take each recording's level off it as firmware will, name any number that stands for no reading in --missing, or accept the loss with --scale or --drop".into(),
        Reading::Delimiter => "if it has more, pass --delimiter".into(),
        Reading::DecimalMark => "pass --decimal point or --decimal comma".into(),
        Reading::SkipBadLines => "--skip-bad-lines skips such lines".into(),
        Reading::CorrectNumber => {
            "correct it, leave it empty if it is missing, or pass --skip-bad-lines".into()
        }
        Reading::CorrectFeature => {
            "correct it or leave it empty, pass --skip-bad-lines, or name the column in --drop or --categories".into()
        }
        Reading::DropOrCategories => "or else name the column in --drop or --categories".into(),
        Reading::DropIfNoSensor => "if it is no measurement, --drop it".into(),
        Reading::FeaturesOverrule => "--features overrules this".into(),
        Reading::FewerFeatures => "choose some with --features or --drop".into(),
        Reading::GroupBy(column) => format!("pass {} to score the model on new ones", option("group", column)),
        Reading::TakeClassifier => {
            "correct it, or for classes take a learner that classifies, such as --model logistic".into()
        }
        Reading::TaskClassification => "correct it, or pass --task classification if these are labels".into(),
        Reading::TaskRegression => "to predict a number, it must hold only numbers, and --task must not be classification".into(),
        Reading::KeepAsLabel => "if that is a label, pass --missing ''".into(),
        Reading::LabelOrMissing(spellings) => format!(
            "pass --missing '' to learn it as a class, or {} to skip those rows",
            option("missing", &spellings.join(","))
        ),
        Reading::Takes(true) => "if each ends a take, pass --takes yes".into(),
        Reading::Takes(false) => "--takes no overrules this".into(),
        Reading::IgnoreClock => "if the clock does not show when the samples were taken, pass --time none".into(),
        Reading::TimeUnitOrRate => "pass --time-unit or --rate".into(),
    }
}
