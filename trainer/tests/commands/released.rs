//! Files that a release wrote keep their meaning, and newer ones are never misread.

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use spinney_runtime::format::{MODEL_VERSION, crc32, tag};
use spinney_runtime::{Error, Model as Blob, vectors_in};
use spinney_trainer::Model;
use spinney_trainer::export::blob::{self, Aligned};
use spinney_trainer::export::{Layout, Optimize};

use crate::{Folder, assert_mentions, cases};

/// Each release's folder, with the number of its models.
const RELEASES: [(&str, usize); 2] = [("v1", 24), ("v2", 21)];

fn path(file: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures").join(file)
}

fn read(file: &str) -> Aligned {
    fs::read(path(file)).unwrap().as_slice().into()
}

fn text(file: &str) -> String {
    fs::read_to_string(path(file)).unwrap()
}

/// Every released model, with a name such as `v1/ridge`.
fn models() -> Vec<(String, Model)> {
    let of_release = |(release, count): (&str, usize)| {
        let files = fs::read_dir(path(release)).unwrap();
        let files = files.map(|entry| format!("{release}/{}", entry.unwrap().file_name().display()));
        let models: Vec<_> = files
            .filter_map(|file| {
                Some((file.strip_suffix(".json")?.to_owned(), Model::load(path(&file)).unwrap()))
            })
            .collect();
        assert_eq!(models.len(), count);
        models
    };
    RELEASES.into_iter().flat_map(of_release).collect()
}

/// A folder with a released model as `model.json`, and the rows that it predicted as `data.csv`.
fn folder_of(name: &str, model: &Model) -> Folder {
    let folder = Folder::with(&text(match name {
        "v1/import_xgboost" => "import/xgboost_values.csv",
        "v1/import_onnx" => "import/sklearn_boosting.csv",
        "v2/import_lightgbm" => "import/lightgbm_categories.csv",
        _ if model.window.is_some() => "v1/samples.data",
        _ => "v1/rows.data",
    }));
    folder.write("model.json", &text(&format!("{name}.json")));
    folder
}

fn replay(bytes: &[u8], vectors: &[u8]) -> Result<usize, Error> {
    let model = Blob::from_bytes(bytes)?;
    let Ok(plan) = model.plan() else { return model.replay(vectors) };
    model.stream_in(&mut vec![0; plan.storage()])?.replay(vectors)
}

#[test]
fn the_runtime_gives_the_released_bits_for_every_released_blob() {
    for (name, model) in models() {
        for layout in ["speed", "size"] {
            let bytes = read(&format!("{name}.{layout}.bin"));
            let passed = replay(&bytes, &read(&format!("{name}.vectors")));
            assert!(matches!(passed, Ok(8..)), "{name} for {layout}: {passed:?}");
            assert_eq!(Blob::from_bytes(&bytes).unwrap().fingerprint(), model.fingerprint(), "{name}");
        }
    }
}

#[test]
fn a_released_model_exports_the_same_blobs_even_after_it_is_saved_again() {
    for (name, model) in models() {
        let mut text = Vec::new();
        model.write_json(&mut text).unwrap();
        assert_eq!(Model::from_json(&text).unwrap(), model, "{name}");
        if name.starts_with("v2") {
            assert!(text == *read(&format!("{name}.json")), "0.2.0 might not open {name} again");
        }
        for (file, layout) in [
            (format!("{name}.bin"), Layout::shipped(&model)),
            (format!("{name}.speed.bin"), Layout::optimized(&model, Optimize::Speed)),
            (format!("{name}.size.bin"), Layout::optimized(&model, Optimize::Size)),
        ] {
            assert_eq!(blob::encode(&model, layout).unwrap(), read(&file), "{file}");
        }
    }
}

#[test]
fn a_released_model_predicts_as_it_did_and_its_new_vectors_suit_its_old_blob() {
    for (name, model) in models() {
        let folder = folder_of(&name, &model);
        let flag = if model.output.labels().is_empty() { "" } else { " --probabilities" };
        let released = text(&format!("{name}.csv"));
        assert_eq!(folder.run(&format!("predict model.json data.csv{flag}")), released, "{name}");

        folder.run("export model.vectors");
        let vectors = Aligned::from(&folder.read("model.vectors")[..]);
        assert_eq!(vectors[3], 1, "{name}");
        assert!(matches!(replay(&read(&format!("{name}.bin")), &vectors), Ok(48..)), "{name}");
        folder.run("inspect model.json");
    }
}

#[test]
fn a_released_update_passes_its_own_vectors() {
    for (name, _) in models().iter().filter(|(name, _)| !name.starts_with("v1")) {
        let update = read(&format!("{name}.update.bin"));
        assert!(matches!(replay(&update, vectors_in(&update)), Ok(8..)), "{name}");
    }
}

#[test]
fn a_released_baseline_gives_the_answers_that_it_gave() {
    let with_regions: Vec<_> = models().into_iter().filter(|(_, model)| model.region.is_some()).collect();
    assert_eq!(with_regions.len(), 5);
    for (name, model) in with_regions {
        let baseline = path(&format!("{name}.baseline"));
        let folder = folder_of(&name, &model);
        fs::copy(baseline, folder.0.path().join("old.baseline")).unwrap();
        let printed = folder.run("predict model.json data.csv --probabilities --baseline old.baseline");
        assert_eq!(printed, text(&format!("{name}.baseline.csv")), "{name}");
    }
}

#[test]
fn a_released_baseline_judges_and_goes_on_learning_in_rust_and_in_both_kinds_of_c() {
    let (bytes, old) = (read("v2/detector.bin"), read("v2/detector.baseline"));
    let old: Vec<_> = old.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let model = Blob::from_bytes(&bytes).unwrap();
    let (row, mut new) = (vec![1.0_f32; model.features()], old.clone());
    assert_eq!(model.learn(&row, &mut new), Err(Error::Storage));
    new.resize(model.baseline_words().unwrap(), u32::MAX);
    let score = model.with_baseline(&old).unwrap().examine(&row).unwrap().score;
    assert_eq!(model.rows_wanted(&old), Ok(300));
    model.learn(&row, &mut new).unwrap();
    assert_eq!((&new[0].to_le_bytes(), new[2], model.rows_wanted(&new)), (b"SPB\x02", old[2] + 1, Ok(299)));

    let folder = Folder::with("");
    folder.write("model.json", &text("v2/detector.json"));
    folder.run("export model.h");
    folder.run("library .");
    let blob: Vec<_> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let arrays = [("blob", &blob), ("old", &old), ("new", &new)].map(|(name, words)| {
        format!(
            "static const uint32_t {name}[] = {{{}}};\n",
            words.iter().map(|word| format!("{word}u,")).collect::<String>()
        )
    });
    let program = format!(
        "#include <stdint.h>\n#define SCORE {score}u\n{}{}",
        arrays.concat(),
        include_str!("released_baseline.c")
    );
    folder.write("main.c", &program);
    Command::new("sh")
        .args(["-c", "gcc main.c spinney.c -o main && ./main"])
        .current_dir(&folder.0)
        .assert()
        .success();
}

#[test]
fn a_released_operating_point_is_remembered() {
    for (file, threshold) in
        [("v1/point_trees.json", 0.3), ("v1/point_linear.json", 0.7), ("v2/point_network.json", 0.3)]
    {
        assert_eq!(Model::load(path(file)).unwrap().operating_point.unwrap().threshold, threshold);
    }
}

/// A released blob under another version, with these words as its sections.
fn reframed(file: &str, version: u8, sections: &[u32]) -> Aligned {
    let old = read(file);
    let mut bytes = old[..old.len() - 4].to_vec();
    bytes.extend(sections.iter().flat_map(|word| word.to_le_bytes()));
    let length = bytes.len() as u32 + 4;
    bytes[3] = version;
    bytes[4..8].copy_from_slice(&length.to_le_bytes());
    bytes.extend(crc32(&bytes).to_le_bytes());
    bytes.as_slice().into()
}

#[test]
fn what_is_newer_is_refused_as_newer_unless_it_may_be_skipped() {
    let section = |tag: u8| [2 << 8 | u32::from(tag), 7, u32::MAX];
    let (next, last) = (tag::LAST + 1, tag::REQUIRED - 1);
    for name in ["v1/forest_votes", "v1/ridge", "v1/window_whole"] {
        let (file, vectors) = (format!("{name}.bin"), read(&format!("{name}.vectors")));
        let outcome = |version, sections: &[u32]| replay(&reframed(&file, version, sections), &vectors);
        let passed = Ok(outcome(1, &[]).unwrap());
        assert_eq!(outcome(MODEL_VERSION + 1, &[]), Err(Error::Version));
        assert_eq!(outcome(2, &[section(next), section(last)].concat()), passed);
        for unknown in [next, last] {
            let sections = [section(next), section(tag::REQUIRED | unknown)].concat();
            assert_eq!(outcome(2, &sections), Err(Error::Version));
        }
        assert_eq!(outcome(2, &section(next)[..2]), Err(Error::Malformed));
    }

    let folder = Folder::with("");
    fs::write(folder.0.path().join("model.bin"), &*reframed("v1/ridge.bin", MODEL_VERSION + 1, &[])).unwrap();
    folder.assert_fails("inspect model.bin", 4, &["newer"]);
    folder.write(
        "model.json",
        &text("v1/ridge.json").replace("\"spinney\": 1", "\"spinney\": 4, \"novel\": []"),
    );
    folder.assert_fails("inspect model.json", 4, &["version 4", "reads up to version 3"]);
}

#[test]
fn what_format_1_holds_is_exported_in_it_and_anything_else_is_announced_at_export() {
    let folder = Folder::with_readings();
    folder.write("whole.csv", &cases::shaking(400.0, 0));
    folder.write("fractions.csv", &cases::shaking(400.0, 1));
    let (rows, windows) = ("data.csv --target state", "--target y --window 64 --recording run");
    for (arguments, version) in [
        (format!("{rows} --model forest --trees 5"), 1),
        (format!("{rows} --model gbdt --trees 5 --threshold 0.3"), 1),
        (format!("{rows} --model logistic"), 1),
        (format!("{rows} --blob 400 --format 1"), 1),
        (format!("whole.csv {windows} --blob 1K --format 1"), 1),
        (format!("fractions.csv {windows} --model tree --format 1"), 1),
        (format!("{rows} --model network --hidden 8 --epochs 2"), 2),
        (format!("{rows} --model tree --missing -999"), 2),
        (format!("fractions.csv {windows} --model tree"), 2),
    ] {
        let said = [format!("train --no-score {arguments}"), "export model.bin".into()]
            .map(|command| folder.notes_of(&command));
        assert_eq!(folder.read("model.bin")[3], version, "{arguments}");
        assert_eq!(
            said.map(|notes| notes.contains("needs a newer runtime")),
            [false, version == 2],
            "{arguments}"
        );
    }
    for newer in
        ["--model network --hidden 8 --epochs 2", "--model tree --missing -999", "--model tree --unknown"]
    {
        let ended = folder.run_on_threads("2", &format!("train {rows} --format 1 {newer}"));
        assert_mentions(&ended.err, &["--format 1 cannot hold"]);
        assert_eq!(ended.code, 2);
    }
}
