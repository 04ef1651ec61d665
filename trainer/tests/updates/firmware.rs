//! The C library as its users get it.

use std::fs;

use crate::{Folder, TRAINER, checkout};

#[test]
fn the_examples_survive_bad_updates_and_learn_in_place() {
    let folder = Folder::new();
    folder.run("cmake", ["-S", &checkout("c-example"), "-B", ".", &format!("-DTRAINER={TRAINER}")]);
    let as_shown = |target, manual, start| {
        let printed = folder.run("cmake", ["--build", ".", "--target", target]);
        let manual = fs::read_to_string(checkout(manual)).unwrap();
        let shown = manual.split("```").find_map(|block| block.strip_prefix(start)).unwrap();
        assert!(printed.contains(shown), "{printed}");
        shown.to_owned()
    };
    let shown = as_shown("run", "docs/updates.md", "text\nbuilt-in model");
    assert_eq!((shown.matches("is healthy").count(), shown.matches("is faulty").count()), (1, 4));

    let shown = as_shown("learn", "docs/anomalies.md", "text\nhealthy, as trained");
    let alarms = shown.split(": ").skip(1).map(|rest| rest.split(' ').next().unwrap().parse().unwrap());
    assert!(matches!(alarms.collect::<Vec<u32>>()[..], [950..=1000, 0..=20, 950..=1000]), "{shown}");
}

#[test]
fn the_sketch_builds_for_an_uno() {
    let folder = Folder::new();
    folder.trainer("library libraries/Spinney --package");
    fs::create_dir(folder.path("build")).unwrap();
    let [build, libraries] = ["build", "libraries"].map(|name| folder.path(name).display().to_string());
    let debian = "-hardware /usr/share/arduino/hardware -hardware /usr/share/arduino-builder -tools /usr/bin";
    // Debian's core needs a macro that its compiler defines only for C.
    let board = "-fqbn arduino:avr:uno -prefs compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__";
    let own = [
        "-build-path",
        &build,
        "-libraries",
        &libraries,
        "libraries/Spinney/examples/SerialUpdate/SerialUpdate.ino",
    ];
    let printed = folder.run("arduino-builder", debian.split(' ').chain(board.split(' ')).chain(own));
    assert!(folder.path("build/SerialUpdate.ino.hex").exists(), "{printed}");
}

#[test]
fn the_library_replaces_its_own_files_and_no_others() {
    let folder = Folder::new();
    for line in ["library a/b", "library a/b", "library whole --package", "library whole --package"] {
        folder.trainer(line);
    }
    assert_eq!(fs::read_dir(folder.path("a/b")).unwrap().count(), 2);
    folder.run("gcc", ["-fsyntax-only", "a/b/spinney.c"]);
    for manifest in ["whole/library.json", "whole/library.properties", "whole/idf_component.yml"] {
        assert!(fs::read_to_string(folder.path(manifest)).unwrap().contains(env!("CARGO_PKG_VERSION")));
    }
    folder.write("mine/CMakeLists.txt", "project(mine)\n");
    assert!(folder.refusal("library mine --package").contains("--force"));
    assert_eq!(fs::read_dir(folder.path("mine")).unwrap().count(), 1);
}

#[test]
fn names_have_no_model_and_an_update_has_its_vectors() {
    let folder = Folder::new();
    fs::copy(checkout("tests/fixtures/v1/forest_votes.json"), folder.path("model.json")).unwrap();
    for line in
        ["model.h --names", "model.bin", "model.vectors --count 5", "update.bin --with-vectors --count 5"]
    {
        folder.trainer(&format!("export {line}"));
    }
    let read = |name| fs::read(folder.path(name)).unwrap();
    assert_eq!(read("update.bin"), [read("model.bin"), read("model.vectors")].concat());
    let names = String::from_utf8(read("model.h")).unwrap();
    let fingerprint = format!("{:08x}", folder.model("model.json").fingerprint());
    assert!(names.to_lowercase().contains(&fingerprint) && !names.contains("static"), "{names}");
    assert!(folder.refusal("export model.bin --names").contains(".h"));
    assert!(folder.refusal("export model.rs --with-vectors").contains(".bin"));
}

#[test]
fn the_vectors_of_an_update_are_small_by_default() {
    let folder = Folder::new();
    let names = fs::read_dir(checkout("tests/fixtures/v2")).unwrap().map(|entry| entry.unwrap().path());
    let rows = names.filter(|path| path.extension().is_some_and(|extension| extension == "json"));
    let mut models: Vec<_> = rows.map(|path| path.display().to_string()).collect();
    let sample =
        |time: usize| format!("{},{},{},{}\n", time * 37 % 101, time * 59 % 997, time % 13, time / 2048 % 2);
    folder.write("log.csv", format!("x,y,z,state\n{}", (0..16_384).map(sample).collect::<String>()));
    for (name, flags) in
        [("long", "--window 1024 --model tree"), ("large", "--window 16 --model forest --trees 40")]
    {
        folder.trainer(&format!("train log.csv --target state --no-score -o {name}.json {flags}"));
        models.push(format!("{name}.json"));
    }
    for name in models {
        for file in ["model.bin", "update.bin --with-vectors"] {
            folder.run(TRAINER, ["export", "--from", &name].into_iter().chain(file.split(' ')));
        }
        let [blob, update] =
            ["model.bin", "update.bin"].map(|file| fs::read(folder.path(file)).unwrap().len());
        let model = folder.model(&name);
        // One window's samples, its features and a few words of headers and answers.
        let one_window = model.window.map_or(0, |window| {
            2 * (window.channels.len() * usize::from(window.length) + window.measures.len()) + 128
        });
        assert!(update - blob <= (blob / 4).max(1024).max(one_window), "{name}: {blob} B became {update} B");
    }
}
