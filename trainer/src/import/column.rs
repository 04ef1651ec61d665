//! One column that a source's model reads, as a function of one feature of the device's row.

use std::rc::Rc;

use super::unsupported;
use crate::Result;
use crate::support::phrases::quoted;

/// Far more steps than any pipeline takes.
const MAX_STEPS: usize = 48;

/// Something that a source does to a value before its model sees it, in `f64`.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Add(f64),
    Multiply(f64),
    Divide(f64),
    /// Rounds to `f32`.
    Narrow,
    Clip(f64, f64),
    /// Makes zero of anything that is no further from it than this.
    Flush(f64),
    /// Makes NaN of this number.
    Missing(f32),
    /// Puts this for NaN.
    Fill(f64),
    /// Puts this category for NaN, for an encoder to find.
    FillWord(Rc<str>),
    /// Gives 1 for NaN, and else 0.
    IsMissing,
}

impl Step {
    fn apply(&self, x: f64) -> f64 {
        match *self {
            Self::Add(amount) => x + amount,
            Self::Multiply(factor) => x * factor,
            Self::Divide(divisor) => x / divisor,
            Self::Narrow => f64::from(x as f32),
            Self::Clip(least, _) if x < least => least,
            Self::Clip(_, most) if x > most => most,
            Self::Flush(reach) if x.abs() <= reach => 0.0,
            Self::Missing(sentinel) if x as f32 == sentinel => f64::NAN,
            Self::Fill(value) if x.is_nan() => value,
            Self::IsMissing => x.is_nan().into(),
            _ => x,
        }
    }

    /// Whether it leaves an ordinary value as the device has it.
    pub fn keeps_values(&self) -> bool {
        matches!(self, Self::Narrow | Self::Flush(_) | Self::Missing(_) | Self::Fill(_) | Self::FillWord(_))
    }
}

/// The value after all the steps. Sentinels aside, it never rises and then falls as `x` grows.
pub fn after(steps: &[Step], x: f32) -> f64 {
    steps.iter().fold(x.into(), |x, step| step.apply(x))
}

/// A number for each of a feature's categories, and one for a missing value.
#[derive(Clone, Debug, PartialEq)]
pub struct Lookup {
    pub by_code: Vec<f64>,
    pub missing: f64,
}

#[derive(Clone, Debug)]
pub enum Values {
    /// The feature is a number, which goes through these steps.
    Numbers(Vec<Step>),
    /// The feature is an index into these categories.
    Categories(Rc<[String]>, Lookup),
}

#[derive(Clone, Debug)]
pub struct Column {
    /// The index into the row.
    pub feature: usize,
    pub values: Values,
}

impl Column {
    /// About how many numbers a column takes in memory.
    pub const COST: usize = 16;

    /// Each feature of a row as it is.
    pub fn raw(features: usize) -> Vec<Self> {
        (0..features).map(|feature| Self { feature, values: Values::Numbers(Vec::new()) }).collect()
    }

    pub fn then(&mut self, step: Step) -> Result<()> {
        let sound = match step {
            Step::Add(amount) => amount.is_finite(),
            Step::Multiply(factor) | Step::Divide(factor) => factor.is_normal(),
            _ => true,
        };
        match &mut self.values {
            Values::Numbers(_) if !sound => {
                return Err(unsupported("a scaler whose factor is zero, or whose numbers are not finite"));
            }
            Values::Numbers(steps) if steps.len() == MAX_STEPS => {
                return Err(unsupported(format!("more than {MAX_STEPS} steps in front of a model")));
            }
            Values::Numbers(steps) => steps.push(step),
            Values::Categories(_, Lookup { by_code, missing }) => {
                by_code.iter_mut().chain([missing]).for_each(|value| *value = step.apply(*value));
            }
        }
        Ok(())
    }

    /// Puts each of `categories` by its index, as pandas does.
    pub fn number(&mut self, categories: &[String]) -> Result<()> {
        let by_code = (0..categories.len()).map(|code| code as f64).collect();
        *self = self.encoded(&categories.into(), Lookup { by_code, missing: f64::NAN })?;
        Ok(())
    }

    /// One output of an encoder of this column. Any value but its `categories` counts as missing.
    pub fn encoded(&self, categories: &Rc<[String]>, output: Lookup) -> Result<Self> {
        let find = |is_it: &dyn Fn(&str) -> bool| {
            let code = categories.iter().position(|category| is_it(category));
            code.and_then(|code| output.by_code.get(code)).copied().unwrap_or(output.missing)
        };
        let of_number = |number: f64| find(&|category| category.parse() == Ok(number));
        let values = match &self.values {
            Values::Categories(own, Lookup { by_code, missing }) => {
                let by_code = by_code.iter().copied().map(of_number).collect();
                Values::Categories(own.clone(), Lookup { by_code, missing: of_number(*missing) })
            }
            Values::Numbers(steps) if steps.iter().all(Step::keeps_values) => {
                let filled = steps.iter().find_map(|step| match step {
                    Step::Fill(number) => Some(of_number(*number)),
                    Step::FillWord(word) => Some(find(&|category| category == &**word)),
                    _ => None,
                });
                let missing = filled.unwrap_or(output.missing);
                Values::Categories(categories.clone(), Lookup { missing, ..output })
            }
            Values::Numbers(_) => {
                return Err(unsupported(format!(
                    "categories such as {} that come out of a scaler; leave that column unscaled",
                    quoted(categories.first().map_or("", String::as_str))
                )));
            }
        };
        Ok(Self { feature: self.feature, values })
    }
}

/// The least `f32` for which `holds` differs from what it is at -∞, if it changes just once.
pub fn first_change(holds: impl Fn(f32) -> bool) -> Option<f32> {
    // Whole numbers in the order of the floats, with one zero.
    let float = |rank: i64| f32::from_bits(rank.unsigned_abs() as u32).copysign(rank as f32);
    let mut changed = i64::from(f32::INFINITY.to_bits());
    let (mut same, start) = (-changed, holds(f32::NEG_INFINITY));
    if holds(f32::INFINITY) == start {
        return None;
    }
    while changed - same > 1 {
        let middle = same.midpoint(changed);
        *(if holds(float(middle)) == start { &mut same } else { &mut changed }) = middle;
    }
    Some(float(changed))
}
