//! Files with a whole buffer of samples in each row, `x y z x y z …`, as NanoEdge AI Studio keeps them.

use spinney_runtime::window::{LENGTHS, MAX_CHANNELS};

use super::Format;
use super::sheet::Sheet;
use crate::support::error::Reading;
use crate::support::phrases::counted;
use crate::{Error, Result};

/// A row of this many numbers may be a buffer, if it is just as long as the window.
const SHORTEST_UNASKED: usize = 16;

impl Sheet {
    /// How many channels take turns in each row, if the rows are buffers.
    pub fn buffer_channels(&self, format: &Format) -> Result<Option<usize>> {
        let (width, window) = (self.columns.len(), format.sampling.window);
        if !format.samples || self.has_header {
            return Ok(None);
        }
        let holds = |channels: usize, least: usize| {
            channels > 0 && width % channels == 0 && width / channels >= least
        };
        if let Some(names) = &format.columns {
            return Ok(holds(names.len(), usize::from(*LENGTHS.start())).then_some(names.len()));
        }
        // A file with a column of labels has one sample in each row, however wide it is.
        if !format.header_optional {
            return Ok(None);
        }
        if let Some(channels) = format.sampling.channels {
            return Ok(window.is_some_and(|window| holds(channels, window)).then_some(channels));
        }
        if width <= MAX_CHANNELS && (Some(width) != window || width < SHORTEST_UNASKED) {
            return Ok(None);
        }
        // Buffers are a power of two long, so six windows' worth may be three channels as well as six.
        match window {
            Some(window) if width == window && width > MAX_CHANNELS => Ok(Some(1)),
            Some(window) if width == 3 * window && window.is_power_of_two() => Ok(Some(3)),
            _ => Err(Error::data(format!("{}: each row has {width} numbers, as a buffer of samples does, of an unknown number of channels", self.name))
                .advise(Reading::NameChannels)),
        }
    }

    /// Gives each sample a row, and makes each buffer a recording.
    pub fn unfold(&mut self, channels: usize) {
        let (buffers, length) = (self.rows(), self.columns.len() / channels);
        let channel = |channel: usize| {
            let places = self.columns[channel..].iter().step_by(channels);
            (0..buffers).flat_map(|row| places.clone().map(move |column| column.get(row))).collect()
        };
        self.columns = (0..channels).map(channel).collect();
        self.names.truncate(channels);
        self.lines = self.lines.iter().flat_map(|&line| std::iter::repeat_n(line, length)).collect();
        self.breaks = (1..buffers).map(|buffer| buffer * length).collect();
        self.note(format!(
            "took each row as a recording of {length} samples of {}",
            counted(channels, "channel")
        ));
    }
}
