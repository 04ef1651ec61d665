//! Advice can be pasted into a shell.
#![cfg(unix)]

use std::process::Command;

use crate::Folder;
use crate::cases::shaking;

const TRAINER: &str = env!("CARGO_BIN_EXE_trainer");

#[test]
fn advice_that_names_a_column_can_be_pasted() {
    for name in ["Accel X (m/s^2)", "it's $(touch made)", "-x; *"] {
        let folder = Folder::with(&shaking(2.0, 3).replacen('x', name, 1));
        let train = "train data.csv --target y --window 64 --recording run --model tree";
        let notes = folder.notes_of(train);
        let advice = notes.lines().find_map(|line| line.split_once("as in ")?.1.strip_suffix('.')).unwrap();
        let mut shell = Command::new("sh");
        let pasted = shell.args(["-c", &format!("\"$0\" {train} {advice}"), TRAINER]).current_dir(&folder.0);
        assert!(pasted.output().unwrap().status.success(), "{advice}");
        let channel = folder.model("model.json").window.unwrap().channels.remove(0);
        assert_eq!((&*channel.name, channel.picked), (name, false));
        assert!(!folder.0.path().join("made").exists());
    }
}
