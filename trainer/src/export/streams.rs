//! A window model's test vectors: awkward signals, and the user's own, with the host's features and decisions.

use rand::RngExt;
use spinney_runtime::Sample;
use spinney_runtime::format::VECTORS_VERSION;
use spinney_runtime::window::{SINE, STREAMS_MAGIC, StreamsHeader};

use super::blob::{Aligned, frame};
use super::probe::AWKWARD_FLOATS;
use crate::export::{Answer, Streamer};
use crate::model::window::Window;
use crate::support::random::{self, Random};
use crate::{Model, Result};

/// The most values in a generated stream beyond its first window, so that firmware has room for it.
const MOST_VALUES: usize = 4096;
/// A stream has one window for this many generated rows.
const ROWS_A_WINDOW: usize = 8;

/// Recordings, each with its samples one after another.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Streams {
    /// Those pushed as `f32`.
    pub floats: Vec<Vec<f32>>,
    /// Those pushed as `i16`.
    pub integers: Vec<Vec<i16>>,
}

impl Streams {
    /// One stream of each type, to go with `count` generated rows. They are always the same.
    pub(super) fn generate(window: &Window, sentinels: &[f32], count: usize) -> Self {
        let (channels, hop) = (window.channels.len(), usize::from(window.hop));
        let hops = (count / ROWS_A_WINDOW).saturating_sub(1).min(MOST_VALUES / (hop * channels));
        let mut random = random::stream(0, "streams", 0);
        let mut signal = || counts(window, usize::from(window.length) + hops * hop, &mut random);
        let (mut integers, floats) = (signal(), signal());
        let float = |(count, channel): (i16, &crate::model::window::Channel)| match random.random_range(0..64)
        {
            turn if turn < AWKWARD_FLOATS.len() && count % 8 == 1 => AWKWARD_FLOATS[turn],
            // Quarters, of which some lie halfway between two counts.
            turn => {
                ((f64::from(i32::from(count) + channel.offset) + (turn % 4) as f64 / 4.0) / channel.scale)
                    as f32
            }
        };
        let mut floats: Vec<_> = floats.into_iter().zip(window.channels.iter().cycle()).map(float).collect();
        for (place, &sentinel) in (0..floats.len()).step_by(7).zip(sentinels.iter().cycle()) {
            (floats[place], integers[place]) = (sentinel, sentinel as i16);
        }
        Self {
            floats: vec![floats],
            integers: window.takes_counts().then_some(integers).into_iter().collect(),
        }
    }
}

/// Noisy tones of every size, full-scale swings and constants. Each channel changes between them now and then.
fn counts(window: &Window, samples: usize, random: &mut Random) -> Vec<i16> {
    let mut counts = vec![0; samples * window.channels.len()];
    for channel in 0..window.channels.len() {
        let mut places =
            counts.iter_mut().skip(channel).step_by(window.channels.len()).enumerate().peekable();
        while places.peek().is_some() {
            let (shape, step) = (random.random_range(0..8), random.random_range(1..=128_usize));
            let size = 1 << random.random_range(2..15);
            let offset: i32 = random.random_range(-size..=size);
            for (time, place) in places.by_ref().take(usize::from(window.length) * 3 / 2) {
                let sine = i32::from(SINE[time * step % SINE.len()]);
                *place = match shape {
                    0 if sine < 0 => i16::MIN,
                    0 => i16::MAX,
                    1 => offset as i16,
                    _ => (offset + sine * size / 256 + random.random_range(-size / 4..=size / 4)) as i16,
                };
            }
        }
    }
    counts
}

/// The file of vectors, around the one for the model's rows of features.
pub(super) fn encode(model: &Model, rows: &Aligned, streams: &Streams) -> Result<Aligned> {
    let (streamer, mut body) = (Streamer::new(model)?, rows.to_vec());
    streams.floats.iter().try_for_each(|samples| write(&streamer, samples, &mut body))?;
    streams.integers.iter().try_for_each(|samples| write(&streamer, samples, &mut body))?;
    frame::seal(STREAMS_MAGIC, VECTORS_VERSION, |padding| {
        postcard::to_stdvec(&StreamsHeader {
            rows: rows.len() as u32,
            padding: &vec![0; padding],
            body: &body,
        })
    })
}

fn write<S: Sample + bytemuck::Pod>(streamer: &Streamer, samples: &[S], body: &mut Vec<u8>) -> Result<()> {
    let decisions = streamer.decide(samples)?;
    let features: Vec<i16> = decisions.iter().flat_map(|decision| &decision.features).copied().collect();
    let answers = decisions.iter().map(|decision| match decision.answer {
        Answer::Class { index, .. } => index as u32,
        Answer::Value(value) => value.to_bits(),
    });
    let answers: Vec<_> = answers.collect();
    let counts = [usize::from(size_of::<S>() == 4), samples.len(), answers.len(), features.len()]
        .map(|count| count as u32);
    let parts: [&[u8]; 4] = [
        bytemuck::cast_slice(&counts),
        bytemuck::cast_slice(samples),
        bytemuck::cast_slice(&answers),
        bytemuck::cast_slice(&features),
    ];
    for part in parts {
        body.extend_from_slice(part);
        body.resize(body.len().next_multiple_of(4), 0);
    }
    Ok(())
}
