//! The flags that bound what a model may cost.

use clap::Args;
use spinney_runtime::format::MODEL_VERSION;

use crate::model::{Budget, Core, Form, Input};
use crate::{Error, Result};

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Budget")]
pub struct BudgetFlags {
    /// The most bytes of flash for the model and all of its code, such as 4096 or 4K
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    flash: Option<usize>,
    /// The most bytes of model.bin
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    blob: Option<usize>,
    /// The most cycles for a prediction, or for a hop of a window
    #[arg(long, value_name = "N", value_parser = parse_cycles)]
    cycles: Option<usize>,
    /// The same as a time, such as 200us or 1.5ms; it needs --clock
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    deadline: Option<f64>,
    /// The greatest share of the core's time for a window model, such as 5%; it needs --clock
    #[arg(long, value_name = "SHARE", value_parser = parse_share)]
    cpu: Option<f64>,
    /// The most bytes of RAM, the stack included
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    ram: Option<usize>,
    /// What firmware is built from, which flash, cycles and RAM are counted for [default: header]
    #[arg(long)]
    form: Option<Form>,
    /// With i16, firmware passes nothing else: the limits count only that, and no f32 call is exported [default: f32]
    #[arg(long, value_name = "TYPE")]
    input: Option<Input>,
    /// Search only trees, with at most so many comparisons in a prediction
    #[arg(long, value_name = "N")]
    max_comparisons: Option<usize>,
    /// The newest format of model.bin that the devices' runtime reads [default: 3, or a shrunk model's own limit]
    #[arg(long, value_name = "VERSION", value_parser = clap::value_parser!(u8).range(1..=i64::from(MODEL_VERSION)))]
    format: Option<u8>,
    #[command(flatten)]
    core: CoreFlags,
}

/// The flags that say where a model runs.
#[derive(Args, Clone, Copy)]
pub struct CoreFlags {
    /// The core that costs are for [default: the one that the model was trained for, or m0]
    #[arg(long)]
    core: Option<Core>,
    /// That core's clock, such as 48MHz, to show cycles as time; a window model must keep up at it
    #[arg(long, value_name = "RATE", value_parser = parse_clock)]
    clock: Option<f64>,
}

impl CoreFlags {
    /// The same budget, for the core and the clock that are given.
    pub fn over(self, budget: Budget) -> Budget {
        Budget { core: self.core.unwrap_or(budget.core), clock: self.clock.or(budget.clock), ..budget }
    }
}

impl BudgetFlags {
    /// The limits that are given, and those of `defaults` for the rest.
    pub fn over(self, defaults: Budget) -> Result<Budget> {
        let defaults = self.core.over(defaults);
        let no_clock = || Error::settings("--deadline needs the core's --clock, such as 48MHz".into());
        // A hair more, so that 200us at 48MHz is not a cycle short.
        let in_time = self
            .deadline
            .map(|seconds| {
                Result::Ok((seconds * defaults.clock.ok_or_else(no_clock)? * (1.0 + 1e-12)) as usize)
            })
            .transpose()?;
        Ok(Budget {
            flash: self.flash.or(defaults.flash),
            blob: self.blob.or(defaults.blob),
            cpu: self.cpu.or(defaults.cpu),
            form: self.form.unwrap_or(defaults.form),
            input: self.input.unwrap_or(defaults.input),
            comparisons: self.max_comparisons.or(defaults.comparisons),
            cycles: self.cycles.into_iter().chain(in_time).min().or(defaults.cycles),
            ram: self.ram.or(defaults.ram),
            format: self.format.or(defaults.format),
            ..defaults
        })
    }
}

/// Flash comes in powers of two, so K is 1,024 however it is spelled.
fn parse_bytes(text: &str) -> std::result::Result<usize, String> {
    let size = parse_size::Config::new().with_binary().parse_size(text.trim());
    let size = size.ok().filter(|_| !text.contains(',')).and_then(|size| usize::try_from(size).ok());
    size.ok_or_else(|| "expected a number of bytes, such as 4096, 4K or 1.5KiB".to_owned())
}

/// A positive number with one of these units, in any case.
pub fn quantity(text: &str, units: &[(&str, f64)]) -> Option<f64> {
    let text = text.trim().to_lowercase().replace('_', "");
    let number = text.trim_end_matches(char::is_alphabetic);
    let (_, factor) = units.iter().find(|(unit, _)| *unit == &text[number.len()..])?;
    number
        .trim()
        .parse::<f64>()
        .ok()
        .map(|number| number * factor)
        .filter(|&value| value > 0.0 && value.is_finite())
}

fn parse_cycles(text: &str) -> std::result::Result<usize, &'static str> {
    quantity(text, &[("", 1.0), ("k", 1e3), ("m", 1e6)])
        .map(|cycles| cycles.round() as usize)
        .ok_or("expected a number of cycles, such as 10000 or 10k")
}

pub fn parse_time(text: &str) -> std::result::Result<f64, &'static str> {
    quantity(text, &[("ns", 1e-9), ("us", 1e-6), ("µs", 1e-6), ("μs", 1e-6), ("ms", 1e-3), ("s", 1.0)])
        .ok_or("expected a time with its unit, such as 200us or 1.5ms")
}

/// A bare 5 could be five percent or a mistake, and a bare 0.5 a half or half a percent, so the sign is asked for.
fn parse_share(text: &str) -> std::result::Result<f64, &'static str> {
    let percent = text.trim().strip_suffix('%').and_then(|number| quantity(number, &[("", 0.01)]));
    percent
        .filter(|&share| share <= 1.0)
        .ok_or("expected a share above 0% and up to 100%, with its sign, such as 5%")
}

fn parse_clock(text: &str) -> std::result::Result<f64, &'static str> {
    let rate = quantity(
        text,
        &[("", 1.0), ("hz", 1.0), ("k", 1e3), ("khz", 1e3), ("m", 1e6), ("mhz", 1e6), ("ghz", 1e9)],
    );
    // A bare 48 is no clock of 48 Hz.
    rate.filter(|&rate| rate >= 1e3).ok_or("expected a rate with its unit, such as 48MHz")
}

#[cfg(test)]
mod tests {
    #[test]
    fn sizes_as_people_type_them() {
        for text in ["4096", "4096B", "4K", "4k", "4KB", "4 KiB", "4.0K"] {
            assert_eq!(super::parse_bytes(text), Ok(4096), "{text}");
        }
        for text in ["", "K", "-4K", "1,5K", "four"] {
            assert!(super::parse_bytes(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_share_needs_its_sign() {
        assert_eq!(["5%", " 5 %", "100%"].map(super::parse_share), [Ok(0.05), Ok(0.05), Ok(1.0)]);
        for text in ["5", "0.05", "0%", "101%", "-5%", "%", "nan%"] {
            assert!(super::parse_share(text).is_err(), "{text}");
        }
    }

    #[test]
    fn times_and_clocks_as_people_type_them() {
        for text in ["200us", "200 µs", "0.2ms", "2e-4s"] {
            assert!((super::parse_time(text).unwrap() - 2e-4).abs() < 1e-15, "{text}");
        }
        for text in ["48MHz", "48 mhz", "48M", "48000000", "48e6"] {
            assert_eq!(super::parse_clock(text), Ok(48e6), "{text}");
        }
        assert!(
            super::parse_time("200").is_err()
                && super::parse_clock("48").is_err()
                && super::parse_time("-1us").is_err()
        );
    }
}
