//! A convolution in training: one dense layer at each position, and the pooling of its activations.

use std::ops::Range;

use fearless_simd::Simd;

use super::batch::{BATCH, Batch, dots};
use super::descent::Dense;
use crate::model::Convolution;

/// What a batch leaves behind on its way forward, for its way back.
pub struct Sweep {
    summaries: usize,
    spans: Vec<Range<usize>>,
    pooling: u8,
    /// What one position reads: the row's summaries, and then its span.
    inputs: Vec<Batch>,
    /// Each position's activations, which give way to their errors.
    activations: Vec<Vec<Batch>>,
    tops: Vec<Batch>,
    slopes: Vec<f32>,
}

impl Sweep {
    pub fn new((summaries, shape): (usize, Convolution), features: usize, units: usize) -> Self {
        let width = summaries + usize::from(shape.span);
        Self {
            summaries,
            spans: shape.spans(features).collect(),
            pooling: shape.pooling,
            inputs: vec![[0.0; BATCH]; width],
            activations: vec![vec![[0.0; BATCH]; units]; shape.positions.into()],
            tops: vec![[0.0; BATCH]; units],
            slopes: vec![0.0; units * width],
        }
    }

    /// The pooled activations of a position's part, after the maxima, and the share that the position has in them.
    #[inline(always)]
    fn part(&self, position: usize) -> (Range<usize>, f32) {
        let first = (1 + (position >> self.pooling)) * self.tops.len();
        (first..first + self.tops.len(), 1.0 / f32::from(1_u16 << self.pooling))
    }

    #[inline(always)]
    fn read(&mut self, row: &[Batch], position: usize) {
        self.inputs[self.summaries..].copy_from_slice(&row[self.spans[position].clone()]);
    }

    #[inline(always)]
    pub fn forward(&mut self, simd: impl Simd, layer: &Dense, row: &[Batch], pooled: &mut [Batch]) {
        pooled.fill([0.0; BATCH]);
        self.inputs[..self.summaries].copy_from_slice(&row[..self.summaries]);
        for position in 0..self.spans.len() {
            self.read(row, position);
            layer.apply(simd, &self.inputs, &mut self.activations[position], 0.0);
            let ((part, share), own) = (self.part(position), self.activations[position].as_flattened());
            for (top, &activation) in pooled.as_flattened_mut().iter_mut().zip(own) {
                *top = if activation > *top { activation } else { *top };
            }
            pooled[part]
                .as_flattened_mut()
                .iter_mut()
                .zip(own)
                .for_each(|(mean, activation)| *mean += share * activation);
        }
        let units = self.tops.len();
        self.tops.copy_from_slice(&pooled[..units]);
    }

    /// Writes the gradients of the layer's weights and of its bias, from the errors of the pooled activations.
    #[inline(always)]
    pub fn backward(
        &mut self,
        simd: impl Simd,
        row: &[Batch],
        errors: &[Batch],
        mut gradients: [&mut [f32]; 2],
    ) {
        gradients.iter_mut().for_each(|gradient| gradient.fill(0.0));
        for position in 0..self.spans.len() {
            let (part, share) = self.part(position);
            let of_pools = errors.as_flattened().iter().zip(errors[part].as_flattened());
            let own = self.activations[position].as_flattened_mut().iter_mut().zip(self.tops.as_flattened());
            for ((activation, top), (of_top, of_mean)) in own.zip(of_pools) {
                let error = share * of_mean + if *activation == *top { *of_top } else { 0.0 };
                *activation = if *activation > 0.0 { error } else { 0.0 };
            }
            self.read(row, position);
            for (gradient, inputs) in gradients.iter_mut().zip([&self.inputs[..], &[[1.0; BATCH]]]) {
                dots(simd, &self.activations[position], inputs, &mut self.slopes);
                gradient.iter_mut().zip(&self.slopes).for_each(|(sum, slope)| *sum += slope);
            }
        }
    }
}
