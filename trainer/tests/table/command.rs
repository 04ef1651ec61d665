//! The reading flags, standard input and the limits, through the real program.

use std::fs;
use std::path::Path;

use assert_cmd::Command;

use super::assert_says;

const TRAINER: &str = env!("CARGO_BIN_EXE_trainer");

pub fn run(folder: &Path, arguments: &str, input: &str) -> String {
    let mut trainer = Command::new(TRAINER);
    let done = trainer.current_dir(folder).args(arguments.split(' ')).write_stdin(input).assert().success();
    String::from_utf8_lossy(&done.get_output().stdout).into_owned()
}

#[test]
fn a_bare_log_on_standard_input_trains_and_predicts() {
    let folder = tempfile::tempdir().unwrap();
    let train =
        "train - --no-header --delimiter : --decimal comma --missing -999 --target 1 --model tree --prune 0";
    run(folder.path(), train, "3:1,000\n3:2,000\n7:-999\n7:-999\n");
    assert_eq!(
        run(folder.path(), "predict model.json - --no-header", "1.5\nNA\n3000\n"),
        "prediction\n3\n7\n3\n"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_past_a_limit_is_refused_in_little_memory() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::File::create(path("bytes")).unwrap().set_len(3 << 30).unwrap();
    fs::write(path("rows"), "1,a\n".repeat(10_000_002)).unwrap();
    fs::write(path("columns"), "x,".repeat(5_000_000)).unwrap();
    fs::write(path("cell"), format!("x,t\n1,\"{}", "a".repeat(10_000_000))).unwrap();
    for (file, limit) in
        [("bytes", "2000000000"), ("rows", "10000000"), ("columns", "16384"), ("cell", "131072")]
    {
        let mut shell = Command::new("sh");
        shell.args(["-c", "ulimit -v 200000 && exec \"$0\" train \"$1\" --target t", TRAINER, file]);
        let refused = shell.current_dir(&folder).assert().code(3);
        assert_says(&String::from_utf8_lossy(&refused.get_output().stderr), &[file, "limit", limit]);
    }
}
