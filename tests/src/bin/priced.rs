//! Writes the models that prices are fitted on: `priced FOLDER FIRST_SEED COUNT`.

fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [folder, first, count] = &arguments[..] else {
        anyhow::bail!("give a folder, the first seed and a count")
    };
    let first = first.parse()?;
    spinney_tests::priced::write(folder.as_ref(), first..first + count.parse::<u64>()?)
}
