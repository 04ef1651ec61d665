//! The greedy step of orthogonal matching pursuit, on a QR factorisation that grows by one column
//! at a time. It never forms `XᵀX`, which would square the condition number.

use rayon::prelude::*;

use super::algebra::{add_scaled, back_substitute, dot, product};
use super::design::{Coefficients, Design, Moments};

/// A unit column with less than this outside the chosen columns' span differs from them only by
/// the rounding of its cells, and would get a huge weight that the device could not cancel.
const COLLINEAR: f64 = 1e-5;
/// A correlation under this share of the targets' size is rounding error.
const EXHAUSTED: f64 = 1e-12;

/// A least-squares fit of several targets on the columns chosen so far. All inner products are
/// weighted by the rows' shares.
pub struct Pursuit<'a> {
    design: &'a Design,
    /// The columns in the order of their selection.
    pub chosen: Vec<usize>,
    /// The columns that are neither chosen nor known to be collinear with those that are.
    open: Vec<usize>,
    /// Q, and each column of R down to the diagonal.
    basis: Vec<Vec<f64>>,
    triangle: Vec<Vec<f64>>,
    targets: Vec<Remainder>,
}

/// What is left of one target.
struct Remainder {
    moments: Moments,
    residual: Vec<f64>,
    /// The target's component along each vector of the basis.
    components: Vec<f64>,
}

impl<'a> Pursuit<'a> {
    pub fn new(design: &'a Design, targets: &[Vec<f64>]) -> Self {
        let targets = targets.iter().map(|values| {
            let moments = Moments::of(values, &design.shares, design.scaling.intercept);
            let residual = values.iter().map(|value| value - moments.centre).collect();
            Remainder { moments, residual, components: Vec::new() }
        });
        let open = (0..design.columns.len()).collect();
        Self { design, chosen: vec![], open, basis: vec![], triangle: vec![], targets: targets.collect() }
    }

    /// The same with only these columns to choose from.
    pub fn among(self, columns: std::ops::Range<usize>) -> Self {
        Self { open: columns.collect(), ..self }
    }

    /// `‖r‖` over all targets, with the rows' weights scaled to a mean of 1.
    pub fn residual_norm(&self) -> f64 {
        let squares: f64 = self.targets.iter().map(|target| self.square(&target.residual)).sum();
        (squares * self.design.shares.len() as f64).sqrt()
    }

    /// Adds the column that is most correlated with the residuals, and refits. Returns `false` if
    /// no column is left that could lower them.
    pub fn advance(&mut self) -> bool {
        let weighted: Vec<_> =
            self.targets.iter().map(|target| product(&target.residual, &self.design.shares)).collect();
        let strength = |column: &[f64]| weighted.iter().map(|r| dot(column, r)).map(|c| c * c).sum::<f64>();
        let mut ranked: Vec<(f64, usize)> =
            self.open.iter().map(|&index| (strength(&self.design.columns[index]).sqrt(), index)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let size = self.targets.iter().map(|target| target.moments.spread).fold(0.0, f64::max);
        ranked
            .into_iter()
            .take_while(|&(strength, _)| strength > EXHAUSTED * size)
            .any(|(_, index)| self.add(index))
    }

    /// The fit so far, for each target.
    pub fn scores(&self) -> Vec<Coefficients> {
        let scores = self.targets.iter().map(|target| {
            let mut slopes = vec![0.0; self.design.columns.len()];
            let solved = back_substitute(&self.triangle, target.components.clone());
            self.chosen.iter().zip(solved).for_each(|(&index, slope)| slopes[index] = slope);
            Coefficients { intercept: target.moments.centre, slopes }
        });
        scores.collect()
    }

    /// Takes a column into the fit, unless it is collinear with those that are in it.
    fn add(&mut self, index: usize) -> bool {
        self.open.retain(|&open| open != index);
        let mut direction = self.design.columns[index].clone();
        let mut components = vec![0.0; self.basis.len()];
        // A second pass of Gram-Schmidt removes what the rounding of the first left.
        for _ in 0..2 {
            let weighted = product(&direction, &self.design.shares);
            for (vector, total) in self.basis.iter().zip(&mut components) {
                let component = dot(vector, &weighted);
                add_scaled(&mut direction, -component, vector);
                *total += component;
            }
        }
        let length = self.square(&direction).sqrt();
        if length < COLLINEAR {
            return false;
        }
        direction.iter_mut().for_each(|value| *value /= length);
        let weighted = product(&direction, &self.design.shares);
        for target in &mut self.targets {
            let component = dot(&target.residual, &weighted);
            add_scaled(&mut target.residual, -component, &direction);
            target.components.push(component);
        }
        components.push(length);
        self.triangle.push(components);
        self.basis.push(direction);
        self.chosen.push(index);
        true
    }

    fn square(&self, values: &[f64]) -> f64 {
        dot(&product(values, &self.design.shares), values)
    }
}

/// The coherence μ: the largest cosine between two columns.
pub fn coherence(design: &Design) -> f64 {
    let largest = design.columns.par_iter().enumerate().map(|(index, column)| {
        let weighted = product(column, &design.shares);
        design.columns[..index].iter().map(|other| dot(other, &weighted).abs()).fold(0.0, f64::max)
    });
    largest.reduce(|| 0.0, f64::max).min(1.0)
}
