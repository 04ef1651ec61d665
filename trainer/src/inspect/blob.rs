use std::fmt::{self, Display};

use serde::Serialize;
use spinney_runtime::format::{flag, layout};

use super::text::list;
use super::window::WindowFacts;
use crate::export::Layout;
use crate::export::blob::{self, Aligned};
use crate::support::phrases::counted;
use crate::{Model, Result};

/// What a blob says about itself.
#[derive(Clone, Debug, Serialize)]
pub struct BlobFacts {
    /// `fixed`, `packed` or `regular` trees, `linear`, `network`, `convolution` or `detector`.
    pub layout: &'static str,
    /// The size of the blob.
    pub bytes: usize,
    /// The version of its format.
    pub format: u8,
    /// Whether it has a familiar region.
    pub region: bool,
    /// The length of a row.
    pub feature_count: usize,
    /// By class index. There are none for a value.
    pub labels: Vec<String>,
    /// The number of trees.
    pub trees: usize,
    /// The number of linear terms.
    pub terms: usize,
    /// The most comparisons that one prediction can take.
    pub max_comparisons: usize,
    /// What firmware passes to `require_fingerprint`.
    pub fingerprint: u32,
    /// For a model that takes raw samples.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<WindowFacts>,
}

impl BlobFacts {
    /// Checks a blob and describes it.
    pub fn new(blob: &Aligned) -> Result<Self> {
        let model = spinney_runtime::Model::from_bytes(blob)?;
        let header = model.header();
        let label = |class| model.label(class).map(str::to_owned).ok_or(spinney_runtime::Error::Malformed);
        let members = header.members as usize;
        let (layout, trees, terms) = match header.layout {
            layout::FIXED => (Layout::Fixed, members, 0),
            layout::PACKED => (Layout::Packed, members, 0),
            layout::REGULAR => (Layout::Regular, members, 0),
            layout::LINEAR => (Layout::Terms, 0, members),
            layout::NETWORK => (Layout::Network, 0, 0),
            layout::CONVOLUTION => (Layout::Convolution, 0, 0),
            _ => (Layout::Empty, 0, 0),
        };
        let window = match model.plan() {
            Err(spinney_runtime::Error::NoWindow) => None,
            plan => Some(WindowFacts::new(plan?, model.rate())),
        };
        Ok(Self {
            layout: layout.name(),
            format: blob[3],
            region: header.flags & flag::GUARDED != 0,
            window,
            // What follows the frame is a partition's padding.
            bytes: bytemuck::pod_read_unaligned::<u32>(&blob[4..8]) as usize,
            feature_count: model.features(),
            labels: (0..model.classes()).map(label).collect::<std::result::Result<_, _>>()?,
            trees,
            terms,
            max_comparisons: header.comparisons as usize,
            fingerprint: model.fingerprint(),
        })
    }

    /// Describes the blob that a model is exported to by default.
    pub fn of(model: &Model) -> Result<Self> {
        let mut facts = Self::new(&blob::encode(model, Layout::shipped(model))?)?;
        // A blob of format 1 has no rate.
        let rate = model.window.as_ref().and_then(|window| window.rate);
        facts.window.iter_mut().for_each(|window| window.rate = rate.map(|rate| rate as f32));
        Ok(facts)
    }

    pub(super) fn write_cost(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Blob: {} bytes, ", self.bytes)?;
        let trees = counted(self.trees, &format!("{} tree", self.layout));
        match self.layout {
            "linear" => writeln!(f, "linear terms: {}.", self.terms)?,
            "network" | "convolution" | "detector" => writeln!(f, "a {}.", self.layout)?,
            _ => {
                writeln!(f, "{trees}, at most {} a prediction.", counted(self.max_comparisons, "comparison"))?
            }
        }
        self.window.iter().try_for_each(|window| window.fmt(f))
    }
}

impl Display for BlobFacts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_cost(f)?;
        writeln!(
            f,
            "Row length: {}. Fingerprint: {:#010x}. Format: {}.",
            self.feature_count, self.fingerprint, self.format
        )?;
        if !self.labels.is_empty() {
            writeln!(f, "Labels, by class index from 0: {}", list(&self.labels))?;
        }
        Ok(())
    }
}
