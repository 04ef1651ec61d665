//! Puts bytes through every call of the Rust runtime, as `probe.c` does with the C library.

use spinney_runtime::format::layout;
use spinney_runtime::{Error, Model, Sample, vectors_in};

const MOST_VALUES: usize = 80;
const MOST_STORAGE: usize = 1800;
const ROWS: usize = 3;
/// Twice so many rows take a baseline past its settling.
const LEARNED: usize = 10;

/// The C library's number for an error.
fn code<T>(outcome: &Result<T, Error>) -> u32 {
    use Error::*;
    let in_order = [
        Misaligned,
        Magic,
        Version,
        Truncated,
        Checksum,
        Malformed,
        OtherKind,
        Fingerprint,
        RowLength,
        TooManyClasses,
        NotAClassifier,
        NotARegressor,
        NoWindow,
        Storage,
        NoScale,
        NoRegion,
    ];
    let place = |error| in_order.iter().position(|other| other == error).unwrap_or(in_order.len());
    outcome.as_ref().map_or_else(|error| place(error) as u32 + 1, |_| 0)
}

#[derive(Default)]
struct Probe {
    digest: u32,
    seed: u32,
}

impl Probe {
    fn mix(&mut self, words: impl IntoIterator<Item = u32>) {
        for word in words {
            self.digest = (self.digest ^ word).wrapping_add(1).wrapping_mul(16_777_619).rotate_left(15);
        }
    }

    fn draw(&mut self, count: usize) -> (Vec<f32>, Vec<i16>) {
        let one = |_| {
            self.seed = self.seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let integer = (self.seed >> 23) as i16 - 256;
            (if self.seed >> 18 & 31 == 0 { f32::NAN } else { f32::from(integer) / 2.0 }, integer)
        };
        (0..count).map(one).unzip()
    }

    fn predict(&mut self, model: &Model<'_>, row: &[impl Sample]) {
        let (mut room, mut shares) = ([0; 256], [0.0; 256]);
        let scores = model.raw_scores(row, &mut room);
        self.mix([code(&scores)]);
        // Cores differ in the NaN that they make.
        if model.header().layout != layout::LINEAR {
            self.mix(scores.unwrap_or(&[]).iter().map(|&score| score as u32));
        }
        let (value, class) = (model.regress(row), model.probabilities(row, &mut shares));
        self.mix([code(&value), value.map_or(0, f32::to_bits), code(&class), class.unwrap_or(0) as u32]);
        self.mix(shares[..model.classes()].iter().map(|share| share.to_bits()));
        let finding = model.examine(row);
        self.mix([code(&finding)]);
        self.mix(finding.map_or([0; 2], |finding| [finding.score, finding.cause as u32]));
    }

    fn learn(&mut self, model: &Model<'_>) {
        let Ok(words) = model.baseline_words() else { return };
        let (mut baseline, mut floats) = (vec![0; words], Vec::new());
        model.start_baseline(&mut baseline).unwrap();
        for _ in 0..LEARNED {
            let integers;
            (floats, integers) = self.draw(model.features());
            self.mix([
                code(&model.learn(&floats, &mut baseline)),
                code(&model.learn(&integers, &mut baseline)),
            ]);
        }
        self.mix([0, model.rows_wanted(&baseline).unwrap()]);
        for (index, &word) in baseline.iter().enumerate() {
            let mut damaged = baseline.clone();
            damaged[index] ^= 1;
            self.mix([word].into_iter().chain((index <= 2).then(|| code(&model.with_baseline(&damaged)))));
        }
        self.mix([code(&model.with_baseline(&baseline[..words - 1])), 0]);
        self.predict(&model.with_baseline(&baseline).unwrap(), &floats);
    }
}

/// The error of loading, that of replaying any vectors after the blob, and a digest of all answers.
pub fn probe(bytes: &[u8]) -> [u32; 3] {
    let (loaded, mut probe) = (Model::from_bytes(bytes), Probe::default());
    let Ok(model) = loaded else { return [code(&loaded), 0, 0] };
    let [channels, length, hop, storage] = model
        .plan()
        .map_or([0; 4], |plan| [plan.exponents.len(), plan.length.into(), plan.hop.into(), plan.storage()]);
    probe.mix([model.fingerprint()]);
    probe.mix([model.features(), model.classes(), channels, length, hop, storage].map(|count| count as u32));
    probe.mix([model.rate().map_or(0, f32::to_bits)]);
    let labels = (0..model.classes()).filter_map(|class| model.label(class)).filter(|label| label.is_ascii());
    probe.mix(labels.flat_map(str::bytes).map(u32::from));
    if model.features() <= MOST_VALUES {
        for _ in 0..ROWS {
            let (floats, integers) = probe.draw(model.features());
            probe.predict(&model, &floats);
            probe.predict(&model, &integers);
        }
        probe.learn(&model);
    }
    let mut storage = [0; MOST_STORAGE - 1];
    let mut stream = model.stream_in(&mut storage);
    probe.mix([code(&stream)]);
    if let Ok(stream) = &mut stream {
        for time in 0..length + 8 {
            let (floats, integers) = probe.draw(channels);
            probe.mix([match (model.classes(), time % 2) {
                (0, 0) => code(&stream.push_regress(&floats)),
                (0, _) => code(&stream.push_regress(&integers)),
                (_, 0) => code(&stream.push(&floats)),
                _ => code(&stream.push(&integers)),
            }]);
        }
        probe.mix(stream.features().iter().map(|&feature| feature as u32));
    }
    let vectors = vectors_in(bytes);
    if vectors.is_empty() {
        return [0, 0, probe.digest];
    }
    let replayed = stream.map_or_else(|_| model.replay(vectors), |mut stream| stream.replay(vectors));
    match replayed {
        Ok(passed) => probe.mix([passed as u32]),
        Err(Error::Mismatch { case }) => probe.mix([case]),
        Err(_) => {}
    }
    [0, code(&replayed), probe.digest]
}
