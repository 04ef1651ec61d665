//! What a model remembers of its training, so that neither a later command nor firmware has to.

use std::process::Command;

use spinney_runtime::{Error, Model as Blob, Sample};
use spinney_trainer::export::blob::Aligned;

use crate::{Folder, assert_mentions, cases};

const WINDOWS: &str = "train data.csv --target y --window 64 --recording run --model tree --no-score";

/// Trains, and gives the blob.
fn blob(folder: &Folder, train: &str) -> Aligned {
    folder.run(train);
    folder.run("export model.bin");
    folder.read("model.bin").as_slice().into()
}

fn fingerprint(table: &str, train: &str) -> u32 {
    Blob::from_bytes(&blob(&Folder::with(table), train)).unwrap().fingerprint()
}

/// What the C compiler says of a program around `model.h`, or else what the program prints.
fn in_c(folder: &Folder, main: &str) -> Result<String, String> {
    folder.run("export model.h");
    folder
        .write("main.c", &format!("#include <stdio.h>\n#include \"model.h\"\nint main(void) {{ {main} }}\n"));
    let ended = Command::new("sh")
        .args(["-c", "gcc main.c -o main && ./main"])
        .current_dir(&folder.0)
        .output()
        .unwrap();
    let [out, err] = [ended.stdout, ended.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if ended.status.success() { Ok(out) } else { Err(err) }
}

#[test]
fn a_sentinel_is_missing_on_the_device_in_either_type() {
    // The rows that have no reading are like the high ones, and -999 as a number is like the low ones.
    let row = |row: usize| match (row * 37 % 101, row % 10) {
        (_, 0) => format!("{},200.5", ["-999", "-999.0"][row / 10 % 2]),
        (temp, _) => format!("{temp},{}.5", 2 * temp),
    };
    let folder = Folder::with(&cases::table("temp,y", (0..400).map(row)));
    for learner in ["ridge", "tree", "gbdt --blob 400", "network --hidden 8 --epochs 100"] {
        let bytes =
            blob(&folder, &format!("train data.csv --target y --no-score --missing -999 --model {learner}"));
        let model = Blob::from_bytes(&bytes).unwrap();
        let missing = model.regress(&[f32::NAN]).unwrap();
        assert!(missing > 90.0 && model.regress(&[-998_i16]).unwrap() < 60.0, "{learner}: {missing}");
        assert_eq!([model.regress(&[-999.0]), model.regress(&[-999_i16])], [Ok(missing); 2], "{learner}");
        let main =
            r#"printf("%.9g %.9g", model_regress((float[]){-999}), model_regress_i16((int16_t[]){-999}));"#;
        let in_c: Vec<f32> =
            in_c(&folder, main).unwrap().split(' ').map(|value| value.parse().unwrap()).collect();
        assert_eq!(in_c, [missing; 2], "{learner}");
    }
}

/// The decisions on these samples of one channel.
fn decisions<S: Sample>(bytes: &[u8], samples: impl Iterator<Item = S>) -> Result<Vec<usize>, Error> {
    let mut storage = [0; 1024];
    let mut stream = Blob::from_bytes(bytes)?.stream_in(&mut storage)?;
    samples.filter_map(|sample| stream.push(&[sample]).transpose()).collect()
}

/// A calm tone and a shaky one, in the units of [`cases::shaking`] at 400.
fn tones() -> [impl Iterator<Item = i16> + Clone; 2] {
    [400.0, 800.0].map(|height| (0..64).map(move |tick| (height * (f64::from(tick) * 0.7).sin()) as i16))
}

#[test]
fn an_i16_sample_means_its_number_or_a_stated_count_or_is_refused() {
    let (whole, fractions) = (cases::shaking(400.0, 0), cases::shaking(400.0, 1));
    let one_fraction = whole.replacen(",calm", ".5,calm", 1);
    let train = WINDOWS.to_owned() + " --statistics deviation";
    for (table, flags, scale) in [
        (&whole, "", Some(1)),
        (&one_fraction, "", None),
        (&fractions, "", None),
        (&fractions, " --scale x=16", Some(16)),
        (&fractions, " --scale x=10", Some(10)),
    ] {
        let folder = Folder::with(table);
        let bytes = blob(&folder, &(train.clone() + flags));
        for (class, tone) in tones().into_iter().enumerate() {
            assert_eq!(decisions(&bytes, tone.clone().map(f32::from)), Ok(vec![class]));
            let counts = decisions(&bytes, tone.map(|x| x * scale.unwrap_or(1)));
            assert_eq!(counts, scale.map(|_| vec![class]).ok_or(Error::NoScale), "{flags}");
        }
        let pushed = in_c(
            &folder,
            "static model_stream s; model_reset(&s); model_push_i16(&s, (int16_t[]){1}, &(int32_t){0});",
        );
        match scale {
            Some(_) => assert_eq!(pushed, Ok(String::new())),
            None => assert_mentions(&pushed.unwrap_err(), &["train_it_with_scale"]),
        }
    }
}

#[test]
fn the_fingerprint_covers_stated_scales_and_not_picked_ones() {
    let (quieter, louder) = (cases::shaking(380.0, 1), cases::shaking(4800.0, 1));
    let picked = fingerprint(&quieter, WINDOWS);
    assert_eq!(fingerprint(&louder, WINDOWS), picked);
    let stated =
        ["2", "3", "4"].map(|counts| fingerprint(&quieter, &format!("{WINDOWS} --scale x={counts}")));
    assert_eq!(std::collections::BTreeSet::from_iter([picked].iter().chain(&stated)).len(), 4);
    assert_eq!(fingerprint(&louder, &format!("{WINDOWS} --scale x=2")), stated[0]);
}

#[test]
fn regressors_of_different_targets_have_different_fingerprints() {
    let table =
        cases::table("x,heat,load", (0..40).map(|row| format!("{},{row}.5,{}.25", row * 7 % 11, row % 9)));
    let of = |rest| fingerprint(&table, &format!("train data.csv --features x --target {rest}"));
    assert_ne!(of("heat --model tree"), of("load --model tree"));
    assert_eq!(of("heat --model tree"), of("heat --model ridge"));
}

#[test]
fn export_names_the_features_that_i16_cannot_carry() {
    let row = |row: usize| {
        let [count, volts, hertz] = [37, 59, 71].map(|step| row * step % 101);
        format!("{count},{volts}.5,{},{}.5", hertz * 1000, count + volts + hertz)
    };
    let folder = Folder::with(&cases::table("count,volts,hertz,y", (0..101).map(row)));
    for learner in ["ridge", "tree --prune 0"] {
        folder.run(&format!("train data.csv --target y --model {learner}"));
        for file in ["model.bin", "model.h", "model.rs"] {
            let notes = folder.notes_of(&format!("export {file}"));
            assert_mentions(&notes, &["i16 cannot carry", "`volts`", "`hertz`"]);
            assert!(!notes.contains("`count`"), "{notes}");
        }
    }
    folder.run("train data.csv --target y --model ridge --features count");
    assert!(!folder.notes_of("export model.bin").contains("cannot carry"));
}

#[test]
fn a_target_of_one_class_points_to_anomalies() {
    let rows = cases::table("x,y", (0..40).map(|row| format!("{},ok", row * 7 % 11)));
    let folder = Folder::with(&rows);
    folder.assert_fails("train data.csv --target y", 3, &["only one class", "--anomaly"]);
    for file in ["healthy_1.csv", "healthy_2.csv"] {
        folder.write(file, &rows.replace(",ok", "").replace(",y", ""));
    }
    folder.assert_fails("train healthy_1.csv healthy_2.csv", 2, &["only one class", "--anomaly"]);
}
