//! Users' text and counts, as they stand in messages.

/// A user's text with control characters escaped, so that it cannot move the cursor or break a table.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

/// A user's text for a message: short, and with nothing in it that a terminal would act on.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown = printable(&text.chars().take(LONGEST).collect::<String>());
    format!("`{shown}{}`", if text.chars().nth(LONGEST).is_some() { "…" } else { "" })
}

/// The first few of some texts, for a message.
pub fn listed<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> String {
    const MOST: usize = 12;
    let mut texts = texts.into_iter();
    let shown: Vec<_> = texts.by_ref().take(MOST).map(|text| quoted(text.as_ref())).collect();
    match texts.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// `1 row`, `2 rows`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A measured number, to five significant digits.
pub fn figure(value: f64) -> String {
    let rounded: f64 = format!("{value:.4e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// A share as a percentage, to two significant digits or a whole one.
pub fn percent(share: f64) -> String {
    let percent = 100.0 * share;
    let rounded =
        if percent < 10.0 { format!("{percent:.1e}").parse().unwrap_or(percent) } else { percent.round() };
    format!("{}%", figure(rounded))
}

/// A positive number to three significant digits, or a whole one beyond those, that is never less than it.
pub fn rounded_up(number: f64) -> f64 {
    let scale = libm::exp10((2.0 - libm::floor(libm::log10(number))).clamp(0.0, 9.0));
    libm::ceil(number * scale) / scale
}

/// `line 4`, or `lines 4, 7 and 9`.
pub fn numbered_lines(numbers: &[u32]) -> String {
    const MOST: usize = 100;
    let mut words: Vec<_> = numbers.iter().take(MOST).map(u32::to_string).collect();
    words.extend((numbers.len() > MOST).then(|| format!("{} more", numbers.len() - MOST)));
    match words.split_last() {
        Some((last, others @ [_, ..])) => format!("lines {} and {last}", others.join(", ")),
        _ => format!("line {}", words.concat()),
    }
}

/// How long so many samples last, as ` (640 ms)` or ` (1.28 s)`, or nothing if the rate is not known.
pub fn lasting(samples: usize, rate: Option<f64>) -> String {
    match rate.map(|rate| samples as f64 / rate) {
        Some(seconds) if seconds < 1.0 => format!(" ({} ms)", figure(seconds * 1e3)),
        Some(seconds) => format!(" ({} s)", figure(seconds)),
        None => String::new(),
    }
}
