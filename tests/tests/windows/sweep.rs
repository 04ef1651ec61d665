//! Measures windows of many shapes, and gives digests of their features. It needs only the runtime, so boards run it too.

use spinney_runtime::window::{Frames, Plan, Recipe, Window, frame, kind};

const LENGTHS: [u16; 24] =
    [4, 5, 6, 7, 8, 11, 15, 16, 17, 24, 31, 32, 50, 64, 100, 128, 150, 200, 256, 300, 513, 600, 1024, 4096];
const CHANNELS: [usize; 6] = [1, 2, 3, 6, 9, 10];
const RECIPES: usize = 60;
/// The storage of a micro:bit's program, which is enough for the longest window.
const ROOM: usize = 5600;

struct Random(u32);

impl Random {
    fn under(&mut self, limit: u32) -> u32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        ((u64::from(self.0) * u64::from(limit)) >> 32) as u32
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.under(choices.len() as u32) as usize]
    }

    /// Most go on from the one before, as a model's do.
    fn recipe(&mut self, before: Recipe, channels: usize, length: u16) -> Recipe {
        let is_like = before.kind >= kind::ROUGHNESS && self.under(3) > 0;
        let kind = if is_like { before.kind } else { self.under(24).min(u32::from(kind::SPECTRUM)) as u8 };
        let channel = if self.under(5) > 0 { before.channel } else { self.under(channels as u32) as u8 };
        let (mut fraction, mut detail, mut segment, longest) = (0, 0, 0, length.ilog2().min(8));
        let keeps_segment = is_like && self.under(4) > 0;
        match kind {
            kind::DIFFERENCE | kind::MEAN | kind::DEVIATION | kind::RMS => fraction = self.under(5),
            kind::BAND => {
                (fraction, segment) = (self.under(5), 2 + self.under(longest - 1));
                detail = (1 + self.under(1 << segment >> 1)) << 8 >> segment;
            }
            kind::CORRELATION => detail = self.under(channels as u32),
            kind::ROUGHNESS => segment = self.under((length / 2).ilog2().min(8) + 1),
            kind::SLICE => {
                segment = if keeps_segment {
                    before.segment.into()
                } else {
                    4 + self.under(u32::from(length.min(40)) - 3)
                };
                detail = self.under(segment);
            }
            kind::SPECTRUM => {
                segment = if keeps_segment { before.segment.into() } else { 2 + self.under(7) };
                fraction = self.under((1 << segment >> 1) + 1);
                detail = self.under(fraction + 1);
            }
            _ => {}
        }
        Recipe { kind, channel, fraction: fraction as u8, detail: detail as u8, segment: segment as u8 }
    }

    fn count(&mut self, signal: u32, time: u32) -> i16 {
        let rail = |is_high: bool| if is_high { i16::MAX } else { i16::MIN };
        match signal {
            0 => self.under(65536) as i16,
            1 => rail(self.under(2) == 0),
            2 => rail(time % 6 < 3),
            3 => rail(self.under(60) == 0),
            4 => i16::MIN,
            5 => 30_000 + self.under(4) as i16,
            6 => (time * 97 % 2001) as i16 - 1000 + self.under(50) as i16,
            _ => self.under(700) as i16 - 20_000,
        }
    }

    /// A float near a count at this scale, or an awkward one.
    fn float(&mut self, count: i16, exponent: i8) -> f32 {
        let near = (f32::from(count) + self.pick(&[0.0, 0.5, -0.5, 0.499, 0.25]))
            * f32::from_bits(((127 - i32::from(exponent)) as u32) << 23);
        match self.under(40) {
            0 => self.pick(&[f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -0.0, 1e-42, 3e38]),
            1 => f32::from_bits(self.under(u32::MAX)),
            _ => near,
        }
    }
}

/// A digest for each length.
pub fn digests() -> [u32; 24] {
    let (mut random, mut storage) = (Random(1), [0; ROOM]);
    LENGTHS.map(|length| {
        (0..if length > 600 { 3 } else { 12 })
            .fold(0, |digest, _| one(digest, length, &mut random, &mut storage))
    })
}

fn one(mut digest: u32, length: u16, random: &mut Random, storage: &mut [i16]) -> u32 {
    let channels = random.pick(&CHANNELS).min(4096 / usize::from(length));
    let hop = random.pick(&[
        length / 2,
        length / 2,
        length / 4,
        length / 6 + 1,
        length * 3 / 4,
        length,
        length + 5,
    ]);
    let (mut exponents, mut recipes, mut before) = ([0; 10], [Recipe::default(); RECIPES], Recipe::default());
    exponents.fill_with(|| random.pick(&[0, 0, 11, -3, 100, -100]));
    for recipe in &mut recipes {
        before = random.recipe(before, channels, length);
        *recipe = before;
    }
    let frames = Frames { kind: frame::SAMPLE, samples: 1, count: length, advance: hop };
    let plan = Plan {
        length,
        hop,
        vote: 1,
        scores: 1,
        frames,
        exponents: &exponents[..channels],
        recipes: &recipes,
    };
    // Storage starts at either half of a word, and has room to carry no sums, a few or all.
    let (start, spare, takes_floats) =
        (random.under(2) as usize, random.pick(&[0, 13, 400]), random.under(3) == 0);
    let storage = &mut storage[start..start + plan.storage() + spare];
    let mut window = Window::new(plan, Default::default(), storage).unwrap();
    let signals = [(); 10].map(|()| random.under(8));
    for time in 0..u32::from(length) + 5 * u32::from(hop) {
        let (mut counts, mut floats) = ([0; 10], [0.0; 10]);
        for channel in 0..channels {
            counts[channel] = random.count(signals[channel], time);
            if takes_floats {
                floats[channel] = random.float(counts[channel], exponents[channel]);
            }
        }
        let is_complete =
            if takes_floats { window.push(&floats[..channels]) } else { window.push(&counts[..channels]) };
        // A stream of events does not measure a still window.
        if is_complete.unwrap() && random.under(6) > 0 {
            for &feature in window.measure() {
                digest = (digest ^ u32::from(feature as u16)).wrapping_mul(16_777_619).rotate_left(5);
            }
        }
    }
    digest
}
