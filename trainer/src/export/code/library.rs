//! The C library, which `docs/c-library.md` describes, as files to put into a project.

use super::parts;

/// A file of the library's folder, by its path there.
macro_rules! files {
    ($($path:literal)*) => { [$(($path, include_str!(concat!("../../../c/", $path)))),*] };
}
const SOURCES: [(&str, &str); 2] = files!("src/spinney.h" "src/spinney.c");
/// What the library adds to the parts that it shares with headers.
const OWN_PARTS: [(&str, &str); 12] = files!(
    "src/library/fields.h" "src/library/frame.h" "src/library/fixed.h" "src/library/check_fixed.h"
    "src/library/fixed_thumb.h"
    "src/library/check_bodies.h" "src/library/load.h" "src/library/rows.h" "src/library/anomalies.h"
    "src/library/streams.h" "src/library/replay.h" "src/library/errors.h"
);
const PACKAGING: [(&str, &str); 7] = files!(
    "CMakeLists.txt" "library.properties" "library.json" "examples/SerialUpdate/SerialUpdate.ino"
    "zephyr/module.yml" "zephyr/CMakeLists.txt" "idf_component.yml"
);

/// The names and the text of `spinney.h` and `spinney.c`, which need no other file.
pub fn c_library() -> Vec<(&'static str, String)> {
    SOURCES.map(|(path, text)| (path.trim_start_matches("src/"), with_parts(text))).into()
}

/// The paths and the text of a folder that CMake, Arduino, PlatformIO, Zephyr and ESP-IDF each take as a library.
pub fn c_package() -> Vec<(&'static str, String)> {
    SOURCES.into_iter().chain(PACKAGING).map(|(path, text)| (path, with_parts(text))).collect()
}

/// The text, with each part in the place of the line that includes it.
fn with_parts(text: &str) -> String {
    let part = |line: &str| {
        let path = line.strip_prefix("#include \"")?.strip_suffix('"')?;
        let own = OWN_PARTS.into_iter().find(|(own, _)| own.strip_prefix("src/") == Some(path));
        own.map(|(_, text)| text).or_else(|| parts::source(path.strip_prefix("parts/")?.strip_suffix(".h")?))
    };
    text.lines().map(|line| format!("{}\n", part(line).unwrap_or(line))).collect()
}
