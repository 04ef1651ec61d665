//! WAV files. Every depth is read in 16-bit counts, so that one sound gives one answer however it was saved.

use std::io::Cursor;

use waveadapter::WavReader;

use super::source::check_size;
use crate::data::table::sheet::clock::Pace;
use crate::data::table::sheet::{Field, Sheet, Values};
use crate::{Error, Result};

const FULL_SCALE: f64 = 32_768.0;

pub fn read(name: &str, bytes: &[u8]) -> Result<Sheet> {
    let damaged =
        |problem: &dyn std::fmt::Display| Error::data(format!("{name} is a damaged WAV file: {problem}"));
    if bytes.starts_with(b"RIFX") {
        return Err(Error::data(format!("{name} is a big-endian WAV file; save it as an ordinary one")));
    }
    let mut reader = WavReader::new(Cursor::new(bytes)).map_err(|error| damaged(&error))?;
    let (header, channels, rate) = (reader.params(), reader.channels(), reader.sample_rate());
    let held = (bytes.len() as u64).saturating_sub(header.data_offset);
    // A program that writes to a pipe cannot go back to say the length.
    let claimed = if header.length_is_unknown() { held } else { header.data_length };
    if reader.sample_format().is_none() {
        return Err(Error::data(format!(
            "{name} is a compressed WAV file; save it with plain integers or floats"
        )));
    } else if claimed > held || claimed == 0 && held > 0 {
        return Err(damaged(&format!("it claims {claimed} bytes of samples, and holds {held}")));
    } else if rate == 0 {
        return Err(damaged(&"its rate is 0"));
    }
    check_size(name, claimed as usize / header.frame_bytes().max(1), channels)?;
    let samples = reader.read_all_to_float::<f64>().map_err(|error| damaged(&error))?.take_data();
    let field = |channel: usize| {
        let name = if channels == 1 { "audio".to_owned() } else { format!("audio{}", channel + 1) };
        let counts = samples.chunks_exact(channels).map(|frame| frame[channel] * FULL_SCALE);
        Field::new(&name, Values::numbers(counts.collect()))
    };
    let mut sheet = Sheet::of_numbers(name, (0..channels).map(field).collect());
    sheet.about.pace = Some(Pace::stated(1.0 / rate as f64));
    sheet.about.is_sound = true;
    Ok(sheet)
}
