//! The flags that bound what a model may cost.

use clap::Args;

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Budget")]
pub struct BudgetFlags {
    /// The most bytes of model.bin, such as 4096 or 4K
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    pub flash: Option<usize>,
    /// The most comparisons that one prediction may take
    #[arg(long, value_name = "N")]
    pub max_comparisons: Option<usize>,
}

/// Flash comes in powers of two, so K is 1,024 however it is spelled.
fn parse_bytes(text: &str) -> Result<usize, String> {
    let size = parse_size::Config::new().with_binary().parse_size(text.trim());
    let size = size.ok().filter(|_| !text.contains(',')).and_then(|size| usize::try_from(size).ok());
    size.ok_or_else(|| "expected a number of bytes, such as 4096, 4K or 1.5KiB".to_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn sizes_as_people_type_them() {
        for text in ["4096", "4096B", "4K", "4k", "4KB", "4 KiB", "4.0K"] {
            assert_eq!(super::parse_bytes(text), Ok(4096), "{text}");
        }
        for text in ["", "K", "-4K", "1,5K", "four"] {
            assert!(super::parse_bytes(text).is_err(), "{text}");
        }
    }
}
