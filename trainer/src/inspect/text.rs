//! Names, numbers and tables as they are shown in a terminal.

use std::fmt;
use std::io::Write;

use serde_json::Value;

use crate::support::phrases::{figure, printable};

pub(super) fn list(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    items.into_iter().map(|item| printable(item.as_ref())).collect::<Vec<_>>().join(", ")
}

/// One of a learner's facts, with a long list cut short.
pub(crate) fn fact(value: &Value) -> String {
    const SHOWN: usize = 12;
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => figure(number.as_f64().unwrap_or_default()),
        Value::Array(items) => {
            let rest = (items.len() > SHOWN).then(|| format!("and {} more in the JSON", items.len() - SHOWN));
            list(items.iter().take(SHOWN).map(fact).chain(rest))
        }
        other => other.to_string(),
    }
}

/// Writes rows of cells in aligned, indented columns.
pub(super) fn write_table(
    f: &mut fmt::Formatter<'_>,
    rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>,
) -> fmt::Result {
    let mut table = tabwriter::TabWriter::new(Vec::new());
    for row in rows {
        let cells: Vec<_> = row.into_iter().map(|cell| printable(&cell)).collect();
        writeln!(table, "  {}", cells.join("\t")).map_err(|_| fmt::Error)?;
    }
    let aligned = table.into_inner().map_err(|_| fmt::Error)?;
    String::from_utf8_lossy(&aligned).lines().try_for_each(|line| writeln!(f, "{}", line.trim_end()))
}
