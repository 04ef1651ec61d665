//! A record of what each kernel took when the prices were measured, so that a test can tell when the code has moved on.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use rayon::prelude::*;
use spinney_tests::generated::specimens;
use spinney_trainer::export::cost::Figure;
use spinney_trainer::export::kernels::Program;

use crate::prices::{Sample, firmwares, samples};

/// Where the record is kept, from the root of the checkout.
pub const PATH: &str = "meter/priced.csv";

/// Among so many specimens every kernel occurs.
const SEEDS: std::ops::Range<u64> = 0..100;

/// For each kernel, build and core, what it takes in all in a few specimens that between them have every kernel.
pub fn record() -> Result<String> {
    let (models, mut seen, mut all) = (specimens(SEEDS), HashSet::new(), Vec::new());
    for (model, layout) in &models {
        let (own, before) = (firmwares(model, *layout), seen.len());
        for firmware in &own {
            let Program { calls, .. } = firmware.program()?;
            seen.extend(calls.iter().map(|call| std::ptr::from_ref(call.kernel)));
        }
        all.extend(own.into_iter().filter(|_| seen.len() > before));
    }
    let mut sums = BTreeMap::<_, [usize; 4]>::new();
    for Sample { build, core, share } in
        all.par_iter().map(samples).collect::<Result<Vec<_>>>()?.iter().flatten()
    {
        let sum = sums.entry(format!("{},{build:?},{core:?}", share.kernel().name())).or_default();
        *sum = Figure::ALL.map(|figure| sum[figure as usize] + share.taken.of(figure));
    }
    let rows = sums
        .iter()
        .map(|(name, [flash, ram, stack, cycles])| format!("{name},{flash},{ram},{stack},{cycles}\n"));
    Ok("kernel,build,core,flash,ram,stack,cycles\n".to_owned() + &rows.collect::<String>())
}

/// The rows of today's record that are new, or differ from the `kept` one's by more than a hundredth.
pub fn differences<'r>(kept: &str, today: &'r str) -> Vec<&'r str> {
    let agree = |old: &str, new: &str| {
        old.split(',').zip(new.split(',')).all(|cells| match (cells.0.parse::<usize>(), cells.1.parse()) {
            (Ok(old), Ok(new)) => old.abs_diff(new) * 100 <= old,
            _ => cells.0 == cells.1,
        })
    };
    today.lines().filter(|new| !kept.lines().any(|old| agree(old, new))).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_change_either_way_is_drift_and_so_is_a_new_kernel() {
        let kept = "vote,100,1000\nband,100,1000\nroot,100,1000\n";
        let today = "vote,100,1009\nband,100,980\nroot,104,1000\nlog,100,1000\n";
        assert_eq!(super::differences(kept, today), ["band,100,980", "root,104,1000", "log,100,1000"]);
    }
}
