//! Which files a command replaces.

use std::fs;

use crate::Folder;

/// Each kind of output, and a command that writes it.
const OUTPUTS: [(&str, &str); 8] = [
    ("new.json", "train data.csv --target state --model tree -o new.json"),
    ("small.json", "shrink model.json data.csv --blob 64K -o small.json"),
    ("other.json", "import xgboost.json -o other.json"),
    ("page.html", "report model.json data.csv -o page.html"),
    ("main.rs", "export main.rs"),
    ("board.h", "export board.h"),
    ("firmware.bin", "export firmware.bin"),
    ("irq.vectors", "export irq.vectors"),
];

fn folder() -> Folder {
    let folder = Folder::with("x,state\n1,a\n2,a\n3,b\n4,b\n");
    folder.write("xgboost.json", include_str!("../../../tests/fixtures/import/xgboost_values.json"));
    folder.run("train data.csv --target state --model tree");
    folder
}

#[test]
fn a_file_of_the_user_is_replaced_only_by_force_and_our_own_freely() {
    let folder = folder();
    let source = "// SPN: calls the model that Spinney wrote.\nfn main() {}\n";
    for (file, command) in OUTPUTS {
        folder.write(file, source);
        folder.assert_fails(command, 2, &[file, "--force"]);
        assert_eq!(folder.read(file), source.as_bytes());
        folder.run(&format!("{command} --force"));
        assert_ne!(folder.read(file), source.as_bytes());
        folder.run(command);
    }
    folder.assert_fails("report model.json data.csv -o new.json", 2, &["not a report"]);
}

#[test]
fn a_read_only_file_is_left_alone_even_by_force() {
    let folder = folder();
    for (file, command) in OUTPUTS {
        folder.write(file, "kept");
        let path = folder.0.path().join(file);
        let mut permissions = fs::metadata(&path).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions).unwrap();
        folder.assert_fails(&format!("{command} --force"), 5, &[file, "read-only"]);
        assert_eq!(folder.read(file), b"kept");
    }
}
