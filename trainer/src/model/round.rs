//! The one rounding: from a fitted model's real numbers to the integers that a device adds.

use std::cmp::Reverse;
use std::collections::HashMap;

use rayon::prelude::*;

use crate::model::fitted::{Fitted, FittedBody, FittedEnsemble, FittedTrees};
use crate::model::tree::Tree;
use crate::model::{Body, EXPONENTS, Ensemble, Feature, Leaves, Link, Member, Model, Output};
use crate::{Error, Result};

impl Fitted {
    /// Rounds to device numbers and checks the result. `labels` are ignored for a model of values.
    pub fn round(&self, features: &[Feature], target: &str, labels: &[String]) -> Result<Model> {
        let output =
            self.link.map_or(Output::Value, |link| Output::Classes { labels: labels.to_vec(), link });
        let model = Model::new(features.to_vec(), target, output, self.body.round(self.link)?);
        model.check().map(|()| model)
    }
}

impl FittedBody {
    /// The body in device numbers. It is not checked.
    pub fn round(&self, link: Option<Link>) -> Result<Body> {
        match self {
            Self::Rounded(body) => Ok(body.clone()),
            Self::Ensemble(ensemble) => Ok(Body::Ensemble(ensemble.round(link)?)),
        }
    }
}

/// The least and the most of some numbers.
#[derive(Clone, Copy)]
struct Span {
    least: f64,
    most: f64,
}

impl Span {
    fn of(numbers: impl Iterator<Item = f64>) -> Self {
        let empty = Self { least: f64::INFINITY, most: f64::NEG_INFINITY };
        // A NaN becomes a span that fits nothing.
        numbers
            .map(|x| if x.is_nan() { f64::INFINITY } else { x })
            .fold(empty, |span, x| Self { least: span.least.min(x), most: span.most.max(x) })
    }

    fn magnitude(self) -> f64 {
        self.most.max(-self.least)
    }
}

/// How a tree takes part in the choice of a unit.
struct Extent {
    /// The score that it adds to, or `None` for any of them.
    score: Option<usize>,
    /// The largest number that it stores.
    stored: f64,
    /// The largest amount by which it moves a sum.
    reach: f64,
}

/// Counts in units of a power of two.
#[derive(Clone, Copy)]
struct Unit(i8);

impl Unit {
    fn size(self) -> f64 {
        libm::ldexp(1.0, self.0.into())
    }

    fn counter(self) -> impl Fn(f64) -> i64 {
        let units_in_one = 1.0 / self.size();
        move |value| libm::round(value * units_in_one) as i64
    }
}

impl FittedEnsemble {
    fn round(&self, link: Option<Link>) -> Result<Ensemble> {
        let unit = self.unit()?;
        let count = unit.counter();
        let mut bias: Vec<i64> = self.bias.iter().map(|&bias| count(bias)).collect();
        let (leaves, trees) = match &self.trees {
            FittedTrees::Votes { voters, second_wins_ties } => {
                if let (true, Some(second)) = (second_wins_ties, bias.get_mut(1)) {
                    *second += 1;
                }
                (Leaves::Votes, round_votes(voters, count))
            }
            FittedTrees::Numbers(trees) => (Leaves::Numbers, round_numbers(trees, count, &mut bias)),
            FittedTrees::Vectors(trees) => round_vectors(trees, count),
        };
        let bias = bias.into_iter().map(|bias| bias as i32).collect();
        let mut ensemble = Ensemble { exponent: unit.0, bias, leaves, trees };
        if link == Some(Link::Share) && ensemble.leaves == Leaves::Votes {
            ensemble.reduce_weights();
        }
        Ok(ensemble)
    }

    /// The finest unit at which leaves fit 16 bits, if that is fine enough, and else 32.
    fn unit(&self) -> Result<Unit> {
        let extents = self.extents();
        let stored = extents.iter().map(|extent| extent.stored).fold(0.0, f64::max);
        let (mut reach, mut roundings) = (0.0_f64, 0);
        for (score, bias) in self.bias.iter().enumerate() {
            let own = extents.iter().filter(|extent| extent.score.is_none_or(|own| own == score));
            let start = Span::of([*bias].into_iter()).magnitude();
            reach = reach.max(start + own.clone().map(|extent| extent.reach).sum::<f64>());
            roundings = roundings.max(own.count() + 1);
        }
        let finest = |limit: f64| {
            // Each rounding, and each centring, can add a unit to a sum.
            let room = f64::from(i32::MAX) - 2.0 * roundings as f64;
            EXPONENTS
                .map(Unit)
                .find(|unit| stored / unit.size() <= limit - 1.0 && reach / unit.size() <= room)
        };
        let unit = match self.trees {
            FittedTrees::Votes { .. } => finest(u16::MAX.into()),
            _ => finest(i16::MAX.into())
                .filter(|unit| roundings as f64 * unit.size() / 2.0 <= self.tolerance)
                .or_else(|| finest(i32::MAX.into())),
        };
        unit.ok_or_else(|| {
            Error::model("the model's outputs do not fit 32-bit floats; rescale the target".into())
        })
    }

    fn extents(&self) -> Vec<Extent> {
        let for_any_score =
            |span: Span| Extent { score: None, stored: span.magnitude(), reach: span.magnitude() };
        match &self.trees {
            FittedTrees::Votes { voters, .. } => {
                voters.iter().map(|(weight, _)| for_any_score(Span::of([*weight].into_iter()))).collect()
            }
            FittedTrees::Vectors(trees) => {
                trees.iter().map(|tree| for_any_score(Span::of(tree.leaves().flatten().copied()))).collect()
            }
            FittedTrees::Numbers(trees) => {
                let centred = |(score, tree): &(usize, Tree<f64>)| {
                    let span = Span::of(tree.leaves().copied());
                    Extent {
                        score: Some(*score),
                        stored: (span.most - span.least) / 2.0,
                        reach: span.magnitude(),
                    }
                };
                trees.par_iter().map(centred).collect()
            }
        }
    }
}

/// The heaviest trees come first, so that a vote is settled early.
fn round_votes(voters: &[(f64, Tree<u16>)], count: impl Fn(f64) -> i64 + Sync) -> Vec<Member> {
    let member = |(weight, tree): &(f64, Tree<u16>)| Member {
        weight: count(*weight) as u16,
        score: 0,
        tree: tree.map(|&class| class.into()).folded(),
    };
    let mut members: Vec<_> = voters.par_iter().map(member).filter(|member| member.weight > 0).collect();
    members.sort_by_key(|member| Reverse(member.weight));
    members
}

/// Moves the middle of each tree's leaves into the bias, which halves what a leaf must hold.
fn round_numbers(
    trees: &[(usize, Tree<f64>)],
    count: impl Fn(f64) -> i64 + Sync,
    bias: &mut [i64],
) -> Vec<Member> {
    let centred = |(score, tree): &(usize, Tree<f64>)| {
        let span = Span::of(tree.leaves().copied());
        let middle = count(span.least).midpoint(count(span.most));
        let tree = tree.map(|&leaf| (count(leaf) - middle) as i32).folded();
        (middle, Member { weight: 1, score: *score as u16, tree })
    };
    let (middles, mut members): (Vec<_>, Vec<_>) = trees.par_iter().map(centred).unzip();
    for (middle, (score, _)) in middles.into_iter().zip(trees) {
        if let Some(bias) = bias.get_mut(*score) {
            *bias += middle;
        }
    }
    members.retain(|member| member.tree.splits() > 0);
    members
}

fn round_vectors(trees: &[Tree<Vec<f64>>], count: impl Fn(f64) -> i64) -> (Leaves, Vec<Member>) {
    let (mut table, mut places) = (Vec::new(), HashMap::new());
    let mut place_of = |leaf: &Vec<f64>| {
        let vector: Vec<i32> = leaf.iter().map(|&entry| count(entry) as i32).collect();
        *places.entry(vector).or_insert_with_key(|vector| {
            table.push(vector.clone());
            table.len() as i32 - 1
        })
    };
    let members =
        trees.iter().map(|tree| Member { weight: 1, score: 0, tree: tree.map(&mut place_of).folded() });
    let members = members.collect();
    (Leaves::Vectors(table), members)
}

impl Ensemble {
    /// Gives up precision so that numbers in leaves take no more than `bits` bits. Votes stay as they are.
    pub fn narrow_leaves(&mut self, bits: u32) {
        let weighted = |member: &Member| {
            member.tree.leaves().map(|&leaf| i64::from(leaf) * i64::from(member.weight)).collect::<Vec<_>>()
        };
        let numbers: Vec<i64> = match &self.leaves {
            Leaves::Votes => return,
            Leaves::Numbers => self.trees.iter().flat_map(weighted).collect(),
            Leaves::Vectors(table) => table.iter().flatten().map(|&entry| entry.into()).collect(),
        };
        let span = numbers.iter().max().zip(numbers.iter().min()).map_or(0, |(most, least)| most - least);
        let shift =
            ((span + 1).ilog2() + 1).saturating_sub(bits).min(EXPONENTS.end().abs_diff(self.exponent).into());
        let narrowed = |number: i64| ((number + (1 << shift >> 1)) >> shift) as i32;
        if let Leaves::Vectors(table) = &mut self.leaves {
            table.iter_mut().flatten().for_each(|entry| *entry = narrowed((*entry).into()));
        } else {
            for member in &mut self.trees {
                let weight = i64::from(std::mem::replace(&mut member.weight, 1));
                member.tree = member.tree.map(|&leaf| narrowed(i64::from(leaf) * weight)).folded();
            }
        }
        self.bias.iter_mut().for_each(|bias| *bias = narrowed((*bias).into()));
        self.exponent += shift as i8;
    }

    /// Takes the largest power of two out of the weights and the bias, so that a plain vote counts in ones.
    fn reduce_weights(&mut self) {
        let all_bits = self.trees.iter().map(|member| member.weight.into()).chain(self.bias.iter().copied());
        let shift = all_bits.fold(1 << 15, |bits, number: i32| bits | number).trailing_zeros() as i8;
        let shift = shift.min(EXPONENTS.end().saturating_sub(self.exponent));
        self.trees.iter_mut().for_each(|member| member.weight >>= shift);
        self.bias.iter_mut().for_each(|bias| *bias >>= shift);
        self.exponent += shift;
    }
}
