//! The candidates that are tried on a window: what each measures, and the body that reads it. `docs/budget.md` lists them.

use spinney_runtime::window::FEWEST_FRAMES;

use super::features::{Set, Size};
use super::{Examples, Novelty};
use crate::data::window::Windows;
use crate::learn::network::Convolution;
use crate::learn::{Learner, Sketch};

/// A way to make a model.
pub(super) struct Candidate<'a> {
    pub set: Set,
    pub size: Size,
    given: &'a dyn Learner,
    /// What takes the place of the given learner.
    own: Option<Box<dyn Learner>>,
}

impl Candidate<'_> {
    pub fn learner(&self) -> &dyn Learner {
        self.own.as_deref().unwrap_or(self.given)
    }
}

/// The ways to make a model of some examples.
pub(super) struct Recipe<'a> {
    /// From the cheapest up.
    pub candidates: Vec<Candidate<'a>>,
    /// What is left where the limits have room for none of those. It is the same for any limits, and decides which are refused.
    pub last_resorts: Vec<Candidate<'a>>,
}

/// In order of cost. Their settings were chosen on groups held out of training files.
fn for_windows(channels: usize) -> [(Set, Sketch); 12] {
    let network = |units| Sketch::Network { units };
    let convolution = |units, positions| Sketch::Convolution { channels, units, positions };
    [
        (Set::Few(3), network(8)),
        (Set::Few(6), network(16)),
        (Set::Motion(8), convolution(24, 1)),
        (Set::Motion(8), convolution(12, 4)),
        (Set::Few(12), network(24)),
        (Set::Motion(16), convolution(20, 7)),
        (Set::Few(12), Sketch::Boosting),
        (Set::Few(48), network(32)),
        (Set::Plain, Sketch::Forest),
        (Set::Motion(24), convolution(28, 9)),
        (Set::Means, network(32)),
        (Set::Broad, network(48)),
    ]
}

impl<'a> Recipe<'a> {
    /// Only a search on labelled windows has a choice. Any other learner is its own candidate.
    pub fn new(examples: &Examples, given: &'a dyn Learner, novelty: Option<Novelty>) -> Self {
        let searches = given.budget().needs_search();
        match examples.windows() {
            Some(windows) if searches && novelty.is_none_or(|novelty| !novelty.alone) => {
                Self::of_a_search(windows, given)
            }
            windows => {
                let own = |size| Candidate { set: Set::Broad, size, given, own: None };
                let has_front = windows.is_some() || novelty.is_some();
                let last_resorts = (searches && has_front).then(|| own(Size::Least)).into_iter().collect();
                Self { candidates: vec![own(Size::Usual)], last_resorts }
            }
        }
    }

    fn of_a_search(windows: &Windows, given: &'a dyn Learner) -> Self {
        let channels = windows.window.channels.len();
        let candidate = |size, (set, sketch): (Set, Sketch)| {
            let own = given.for_windows(sketch).filter(|_| set.suits(windows, &given.budget()))?;
            Some(Candidate { set, size, given, own: Some(own) })
        };
        let Convolution { units, positions, .. } = Convolution::least(channels);
        let least = [
            (Set::Broad, Sketch::Open),
            (Set::Motion(FEWEST_FRAMES.into()), Sketch::Convolution { channels, units, positions }),
        ];
        Self {
            candidates: for_windows(channels)
                .into_iter()
                .filter_map(|way| candidate(Size::Usual, way))
                .collect(),
            last_resorts: least.into_iter().filter_map(|way| candidate(Size::Least, way)).collect(),
        }
    }
}
