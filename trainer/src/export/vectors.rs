//! `model.vectors`: awkward rows, and the user's own, with the host's answers bit for bit.

use rand::RngExt;
use rand::seq::IndexedRandom;
use spinney_runtime::Sample;
use spinney_runtime::format::{TOP_ACTIVATION, TOP_LEVEL, VECTORS_MAGIC, VECTORS_VERSION, VectorsHeader};

use super::blob::{Aligned, frame};
use super::streams::{self, Streams};
use crate::export::{Answer, Predictor};
use crate::model::tree::{Branch, Tree};
use crate::model::{Body, Model, Source};
use crate::support::error::Exporting;
use crate::support::random::{self, Random};
use crate::{Error, Result};

/// The most values that the generated rows may hold together.
const MAX_VALUES: usize = 50_000_000;

/// Values that cores and compilers are apt to disagree on. The second NaN is negative, and signals.
pub(super) const AWKWARD_FLOATS: [f32; 9] = [
    f32::NAN,
    f32::INFINITY,
    f32::NEG_INFINITY,
    0.0,
    -0.0,
    1e-42,
    -1e-42,
    f32::from_bits(0xFF80_0001),
    f32::MAX,
];
const AWKWARD_INTEGERS: [i16; 3] = [i16::MIN, i16::MAX, 0];

/// Which rows the vectors hold.
#[derive(Clone, Debug)]
pub struct Options {
    /// The number of generated rows.
    pub count: usize,
    /// Further rows of the user's own. For a window model each is a recording, sample after sample.
    pub rows: Vec<Vec<f32>>,
}

impl Default for Options {
    fn default() -> Self {
        Self { count: 48, rows: Vec::new() }
    }
}

/// The rows of a file of vectors.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rows {
    /// Those passed as `f32`.
    pub floats: Vec<Vec<f32>>,
    /// Those passed as `i16`.
    pub integers: Vec<Vec<i16>>,
    /// For a window model, whose rows are of features, the streams of samples.
    pub streams: Streams,
    /// Whether nobody asked for these rows, so that a header may keep its self-test brief.
    pub by_default: bool,
}

impl Rows {
    /// Generates rows for this model, a quarter of them `i16`, and adds the user's. It always gives the same rows.
    pub fn choose(model: &Model, options: &Options) -> Result<Self> {
        model.check()?;
        let most = MAX_VALUES / (model.features.len() + model.output.labels().len());
        if options.count > most {
            return Err(Error::setting("count", format!("is limited to {most} for this model")));
        }
        let mut probe = Probe::new(model);
        let integer_rows = options.count / 4;
        let mut floats: Vec<_> =
            (0..options.count - integer_rows).map(|number| probe.float_row(number)).collect();
        let mut streams = Streams::default();
        if let Some(window) = &model.window {
            streams = Streams::generate(window, &model.sentinels(), options.count);
            streams.floats.extend_from_slice(&options.rows);
            if floats.is_empty() {
                floats.push(probe.float_row(0));
            }
        } else {
            floats.extend_from_slice(&options.rows);
        }
        Ok(Self {
            floats,
            integers: (0..integer_rows).map(|number| probe.integer_row(number)).collect(),
            streams,
            by_default: options.rows.is_empty() && options.count == Options::default().count,
        })
    }

    /// Adds rows as `f32`, and again as `i16` those that hold only such numbers.
    pub fn add(&mut self, rows: &[Vec<f32>]) {
        let whole = |&value: &f32| (f32::from(value as i16) == value).then_some(value as i16);
        self.by_default = false;
        self.floats.extend_from_slice(rows);
        self.integers.extend(rows.iter().filter_map(|row| row.iter().map(whole).collect::<Option<_>>()));
    }
}

/// The file of vectors for these rows.
pub fn encode(model: &Model, rows: &Rows) -> Result<Aligned> {
    let file = encode_rows(model, rows)?;
    if model.window.is_some() { streams::encode(model, &file, &rows.streams) } else { Ok(file) }
}

/// The file of vectors without any streams.
pub(super) fn encode_rows(model: &Model, rows: &Rows) -> Result<Aligned> {
    fn write<S: Sample + bytemuck::Pod>(
        predictor: &Predictor,
        rows: &[Vec<S>],
        body: &mut Vec<u8>,
    ) -> Result<()> {
        for (row, answer) in rows.iter().zip(predictor.answers(rows)?) {
            body.extend_from_slice(bytemuck::cast_slice(row));
            body.resize(body.len().next_multiple_of(4), 0);
            match answer {
                Answer::Value(value) => body.extend(value.to_le_bytes()),
                Answer::Class { index, probabilities, .. } => {
                    body.extend((index as u32).to_le_bytes());
                    body.extend_from_slice(bytemuck::cast_slice(&probabilities));
                }
            }
        }
        Ok(())
    }
    if rows.floats.is_empty() && rows.integers.is_empty() {
        return Err(
            Error::settings("test vectors need at least one row".into()).advise(Exporting::AddVectors)
        );
    }
    let (predictor, mut body) = (Predictor::new(model)?, Vec::new());
    write(&predictor, &rows.floats, &mut body)?;
    write(&predictor, &rows.integers, &mut body)?;
    frame::seal(VECTORS_MAGIC, VECTORS_VERSION, |padding| {
        postcard::to_stdvec(&VectorsHeader {
            fingerprint: model.fingerprint(),
            features: model.features.len() as u32,
            classes: model.output.labels().len() as u32,
            float_cases: rows.floats.len() as u32,
            integer_cases: rows.integers.len() as u32,
            padding: &vec![0; padding],
            body: &body,
        })
    })
}

/// Makes rows that reach a model's decisions.
struct Probe<'m> {
    /// For each feature, values around which the model's answer changes.
    landmarks: Vec<Vec<f32>>,
    trees: Vec<&'m Tree<i32>>,
    sentinels: Vec<f32>,
    random: Random,
}

impl<'m> Probe<'m> {
    fn new(model: &'m Model) -> Self {
        let mut landmarks = vec![Vec::new(); model.features.len()];
        let mut trees = Vec::new();
        match &model.body {
            Body::Ensemble(ensemble) => {
                let of_features =
                    ensemble.cuts().filter(|cut| usize::from(cut.feature) < model.features.len());
                of_features.for_each(|cut| landmarks[usize::from(cut.feature)].push(cut.threshold));
                trees.extend(ensemble.trees.iter().map(|member| &member.tree));
            }
            Body::Linear(linear) => {
                for term in &linear.terms {
                    let unit = 1.0
                        / term.weights.iter().fold(f32::MIN_POSITIVE, |most, weight| weight.abs().max(most));
                    let near =
                        |step: i8| term.category.map_or(term.mean + unit * f32::from(step) / 7.0, f32::from);
                    landmarks[usize::from(term.feature)].extend((-10..=10).map(near));
                }
            }
            Body::Network(_) | Body::Empty => {}
        }
        let levels = if let Body::Network(network) = &model.body { &network.inputs[..] } else { &[] };
        let middle = |top: u16| f64::from(top / 2 + 1);
        let watched =
            model.region.iter().flat_map(|region| &region.inputs).map(|input| (input, middle(TOP_LEVEL)));
        for (input, middle) in levels.iter().map(|input| (input, middle(TOP_ACTIVATION))).chain(watched) {
            let near = |step: i8| {
                let level =
                    if input.source == Source::Category { 0.0 } else { middle + 23.0 * f64::from(step) };
                libm::ldexp(level + f64::from(input.offset), -i32::from(input.exponent)) as f32
            };
            landmarks[model.feature_of(input.feature)].extend((-10..=10).map(near));
        }
        for set in &model.sets {
            let codes = set.members.iter().map(|&code| f32::from(code));
            landmarks[usize::from(set.feature)].extend(codes.flat_map(|code| [code, code + 1.0, code - 0.5]));
        }
        let sentinels = if model.window.is_some() { Vec::new() } else { model.sentinels() };
        Self { landmarks, trees, sentinels, random: random::stream(0, "vectors", 0) }
    }

    /// A row that follows a random path through a tree, on or just beside each threshold on its way.
    fn ordinary_row(&mut self) -> Vec<f32> {
        let random = &mut self.random;
        let mut row: Vec<f32> =
            self.landmarks.iter().map(|values| values.choose(random).map_or(1.0, |x| *x)).collect();
        let Some(tree) = self.trees.choose(random) else { return row };
        let mut index = 0;
        while let Branch::Split(cut, left, right) = tree.branch(index) {
            let value;
            (index, value) = match random.random_range(0..4_u32) {
                0 | 1 => (left, cut.threshold.next_down()),
                2 => (right, cut.threshold),
                _ => (right, cut.threshold.next_up()),
            };
            // A set of categories has no place in the row.
            if let Some(place) = row.get_mut(usize::from(cut.feature)) {
                *place = value;
            }
        }
        row
    }

    fn float_row(&mut self, number: usize) -> Vec<f32> {
        let row = self.ordinary_row();
        self.make_awkward(row, number, &[&self.sentinels[..], &AWKWARD_FLOATS].concat())
    }

    fn integer_row(&mut self, number: usize) -> Vec<i16> {
        let row = self.ordinary_row().into_iter().map(|value| value.floor() as i16).collect();
        let awkward: Vec<_> =
            self.sentinels.iter().map(|&value| value as i16).chain(AWKWARD_INTEGERS).collect();
        self.make_awkward(row, number, &awkward)
    }

    /// Every other row stays as it is. The rest take turns at the awkward values: throughout at first, then here and there.
    fn make_awkward<S: Copy>(&mut self, mut row: Vec<S>, number: usize, awkward: &[S]) -> Vec<S> {
        let turn = number / 2;
        if number % 2 == 1 {
            for value in &mut row {
                if turn < awkward.len() || self.random.random_ratio(1, 3) {
                    *value = awkward[turn % awkward.len()];
                }
            }
        }
        row
    }
}
