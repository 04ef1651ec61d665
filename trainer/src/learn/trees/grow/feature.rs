//! The exact finder's search of one feature in one node.

use std::ops::Range;

use super::coded::{MISSING, Ranked};
use super::criterion::{Criterion, add_sums};
use super::sort::{Entry, Sorter};
use super::sweep::{Sweep, next_filled};
use crate::model::tree::Side;
use crate::support::simd;

/// A cut: the codes on either side, and where missing values go.
type Found = Option<(u32, u32, Option<Side>)>;

/// How a feature is searched.
#[derive(Clone, Copy, Default)]
pub enum Method {
    /// By sorting the rows.
    #[default]
    Sort,
    /// In a histogram with a bin for each code.
    Count,
    /// By sorting only the rows in those bins of a coarse histogram that can hold the best cut. It has the
    /// criterion's reach.
    Screen(f64),
    /// Only the cut after this code is tried.
    CutAfter(u32),
}

/// The memory that all features share.
#[derive(Default)]
pub struct Buffers {
    /// The histograms of a batch of features, one after another.
    histograms: Vec<f64>,
    /// The bins of a coarse histogram that are worth sorting.
    marks: Vec<bool>,
    entries: Vec<Entry>,
    missing: Vec<f64>,
    sorter: Sorter,
}

/// One feature of a node's rows.
#[derive(Default)]
pub struct FeatureRows {
    pub feature: u16,
    /// Each row's code. A node with all rows of the data has none, since they are the column's.
    gathered: Vec<u32>,
    /// The least and the greatest code present.
    least: u32,
    most: u32,
    method: Method,
    /// Its part of the histograms, and where among them each row is added.
    part: Range<usize>,
    places: Vec<u32>,
}

impl FeatureRows {
    /// Reads a feature. Gives the least and the greatest code present, unless all rows are alike.
    #[inline]
    pub fn load(&mut self, ranked: &Ranked, feature: u16, rows: &[u32]) -> Option<(u32, u32)> {
        let (column, codes) = (&ranked.columns[usize::from(feature)], &mut self.gathered);
        let (mut lowest, mut most) = (u32::MAX, MISSING);
        codes.clear();
        if rows.len() == column.codes.len() {
            (lowest, most) = (if column.has_gaps() { MISSING } else { 1 }, column.bins() as u32);
        } else {
            codes.resize(rows.len(), MISSING);
            for (slot, code) in codes.iter_mut().zip(ranked.gather(feature.into(), rows)) {
                (*slot, lowest, most) = (code, lowest.min(code), most.max(code));
            }
        }
        let present = || codes.iter().copied().filter(|&code| code != MISSING).min().unwrap_or(1);
        (self.feature, self.least, self.most) =
            (feature, if lowest == MISSING { present() } else { lowest }, most);
        (lowest < most).then_some((self.least, most))
    }

    /// Settles the method, and gives the bins that it needs after `earlier_bins`, each of `width` sums.
    #[inline]
    pub fn plan(&mut self, ranked: &Ranked, method: Method, earlier_bins: usize, width: usize) -> usize {
        (self.method, self.part.start) = (method, earlier_bins * width);
        let bins = match method {
            Method::Sort => 0,
            Method::Count => self.place(ranked, width, self.bin_of(0)),
            Method::Screen(_) => self.place(ranked, width, self.bin_of(self.shift(ranked))),
            Method::CutAfter(below) => {
                self.place(ranked, width, |code| u32::from(code != MISSING) + u32::from(code > below));
                3
            }
        };
        self.part.end = (earlier_bins + bins) * width;
        bins
    }

    /// Notes where each row is added, and gives the number of bins.
    #[inline]
    fn place(&mut self, ranked: &Ranked, width: usize, bin_of: impl Fn(u32) -> u32) -> usize {
        let mut places = std::mem::take(&mut self.places);
        let (codes, start) = (self.codes(ranked), self.part.start as u32);
        places.resize(places.len().max(codes.len()), 0);
        simd::widest(
            #[inline(always)]
            || {
                places
                    .iter_mut()
                    .zip(codes)
                    .for_each(|(place, &code)| *place = start + bin_of(code) * width as u32)
            },
        );
        self.places = places;
        bin_of(self.most) as usize + 1
    }

    /// Missing values have bin 0, and each later bin has 2 to the power of `shift` codes.
    fn bin_of(&self, shift: u32) -> impl Fn(u32) -> u32 + use<> {
        let (skipped, round_up) = (self.least - 1, (1 << shift) - 1);
        move |code| (code.saturating_sub(skipped) + round_up) >> shift
    }

    /// That of a coarse histogram. A bin must move the sums less than chance does, or nothing is ruled out.
    fn shift(&self, ranked: &Ranked) -> u32 {
        let wanted = 4 * self.codes(ranked).len().isqrt() as u32;
        ((self.most - self.least) / wanted).checked_ilog2().map_or(0, |bits| bits + 1)
    }

    fn codes<'a>(&'a self, ranked: &'a Ranked) -> &'a [u32] {
        if self.gathered.is_empty() {
            &ranked.columns[usize::from(self.feature)].codes
        } else {
            &self.gathered
        }
    }

    /// The best cut, if it beats those that `sweep` has seen. Any histogram has been filled.
    #[inline]
    pub fn search<C: Criterion>(
        &self,
        ranked: &Ranked,
        criterion: &C,
        samples: &[C::Sample],
        buffers: &mut Buffers,
        sweep: &mut Sweep<C>,
    ) -> Found {
        let histogram = &buffers.histograms[self.part.clone()];
        let (before_least, below) = match self.method {
            Method::Count => (self.least - 1, None),
            Method::CutAfter(below) => (below - 1, Some(below)),
            Method::Screen(reach) if histogram[0] == 0.0 => {
                return self.screen(ranked, criterion, samples, reach, buffers, sweep);
            }
            Method::Screen(_) | Method::Sort => return self.sort(ranked, criterion, samples, buffers, sweep),
        };
        let place = sweep.over_bins(histogram)?;
        let above = || before_least + next_filled(histogram, criterion.width(), place.steps) as u32;
        let last_left = if place.steps == 0 { MISSING } else { before_least + place.steps as u32 };
        Some((last_left, below.map_or_else(above, |below| below + 1), place.missing))
    }

    fn sort<C: Criterion>(
        &self,
        ranked: &Ranked,
        criterion: &C,
        samples: &[C::Sample],
        Buffers { entries, missing, sorter, .. }: &mut Buffers,
        sweep: &mut Sweep<C>,
    ) -> Found {
        entries.clear();
        entries.extend(numbered(self.codes(ranked)));
        let has_gaps = ranked.columns[usize::from(self.feature)].has_gaps();
        sorter.sort(entries, if has_gaps { MISSING } else { self.least }, self.most);
        let (absent, present) =
            entries.split_at(entries.iter().take_while(|entry| entry.key() == MISSING).count());
        missing.clear();
        missing.resize(criterion.width(), 0.0);
        absent.iter().for_each(|entry| criterion.add(missing, samples[entry.position()]));
        let place = sweep.over(missing, present.windows(2), advance(criterion, samples))?;
        let below = place.steps.checked_sub(1).map_or(MISSING, |last| present[last].key());
        Some((below, present[place.steps].key(), place.missing))
    }

    /// Finds what `sort` would, in a node with nothing missing.
    fn screen<C: Criterion>(
        &self,
        ranked: &Ranked,
        criterion: &C,
        samples: &[C::Sample],
        reach: f64,
        Buffers { histograms, marks, entries, sorter, .. }: &mut Buffers,
        sweep: &mut Sweep<C>,
    ) -> Found {
        let (width, codes, bin_of) = (criterion.width(), self.codes(ranked), self.bin_of(self.shift(ranked)));
        let (start, bins) = histograms[self.part.clone()].split_at_mut(width);
        sweep.screen(bins, reach, marks);
        // Every row is written and only a marked one is kept, which avoids a branch that no processor could predict.
        entries.resize(entries.len().max(codes.len()), Entry::default());
        let (entries, mut kept) = (&mut entries[..], 0);
        for entry in numbered(codes) {
            entries[kept] = entry;
            kept += usize::from(marks[bin_of(entry.key()) as usize - 1]);
        }
        sorter.sort(&mut entries[..kept], self.least, self.most);

        let (mut found, mut rest, mut bins) = (None, &entries[..kept], bins.chunks_exact(width));
        for run in marks.chunk_by(|a, b| a == b) {
            let run_bins = bins.clone().take(run.len());
            if run[0] {
                let rows;
                (rows, rest) = rest.split_at(run_bins.map(|bin| bin[0]).sum::<f64>() as usize);
                let steps = sweep.over_part(start, rows.windows(2), advance(criterion, samples));
                found = steps.map(|steps| (rows[steps - 1].key(), rows[steps].key(), None)).or(found);
            }
            for bin in bins.by_ref().take(run.len()) {
                add_sums(start, bin);
            }
        }
        found
    }
}

/// Adds the first of two sorted rows to the left sums, and says whether a cut can part them.
fn advance<C: Criterion>(criterion: &C, samples: &[C::Sample]) -> impl Fn(&mut [f64], &[Entry]) -> bool {
    #[inline(always)]
    |left, pair| {
        criterion.add(left, samples[pair[0].position()]);
        pair[0].key() != pair[1].key()
    }
}

fn numbered(codes: &[u32]) -> impl Iterator<Item = Entry> {
    codes.iter().enumerate().map(|(position, &code)| Entry::new(code, position))
}

/// Sums a node's rows into the `bins` that a batch of features has planned.
#[inline]
pub fn fill_histograms<C: Criterion>(
    criterion: &C,
    samples: &[C::Sample],
    batch: &[FeatureRows],
    bins: usize,
    Buffers { histograms, .. }: &mut Buffers,
) {
    histograms.clear();
    histograms.resize(bins * criterion.width(), 0.0);
    let mut places = batch.iter().filter(|own| !own.part.is_empty()).map(|own| &own.places[..]);
    let mut left = places.clone().count();
    while left > 0 {
        left -= match left {
            1 => fill::<_, 1>(criterion, samples, &mut places, histograms),
            2 => fill::<_, 2>(criterion, samples, &mut places, histograms),
            3 => fill::<_, 3>(criterion, samples, &mut places, histograms),
            4 | 5 => fill::<_, 4>(criterion, samples, &mut places, histograms),
            6 | 7 => fill::<_, 6>(criterion, samples, &mut places, histograms),
            _ => fill::<_, 8>(criterion, samples, &mut places, histograms),
        };
    }
}

/// Adds each sample at its places for the next `N` features, and gives that number.
#[inline(never)]
fn fill<'a, C: Criterion, const N: usize>(
    criterion: &C,
    samples: &[C::Sample],
    places: &mut impl Iterator<Item = &'a [u32]>,
    histograms: &mut [f64],
) -> usize {
    let (width, places) = (criterion.width(), [(); N].map(|()| places.next().unwrap_or_default()));
    assert!(places.iter().all(|places| places.len() >= samples.len()));
    for (row, &sample) in samples.iter().enumerate() {
        for places in places {
            let place = places[row] as usize;
            criterion.add(&mut histograms[place..place + width], sample);
        }
    }
    N
}
