//! Folders as loggers, phones and other tools leave them: each gives the right channels, labels and rate, or asks.

use serde_json::{Value, json};

use crate::recorder::{PACES, Recorder, channel, lines, takes, wav};
use crate::{Folder, assert_mentions};

const TRAIN: &str = "train logs --window 32 --model tree";

/// Trains, and holds the model to these channels, the labels `fast` and `slow`, this rate, and a perfect score.
#[track_caller]
fn assert_learns(folder: &Folder, flags: &str, channels: &str, rate: Option<f64>) -> String {
    let ended = folder.succeed(format!("{TRAIN} {flags}").trim());
    assert_eq!(folder.learned(), (channels.to_owned(), "fast,slow".to_owned(), rate), "{}", ended.err);
    assert_eq!(folder.json("evaluate model.json logs --json")["accuracy"], 1.0);
    ended.err + &ended.out
}

#[test]
fn captures_keep_their_three_channels() {
    type Form = fn(f64, [f64; 3]) -> String;
    let forms: [(Form, _); 6] = [
        (|time, [x, y, z]| format!("{time:.6} [INFO ] {x},{y},{z} (app src/main.rs:42)"), Some(100.0)),
        (
            |time, [x, y, z]| format!("{time:.6} INFO  {x},{y},{z}\n└─ app::main @ src/main.rs:42"),
            Some(100.0),
        ),
        (|_, [x, y, z]| format!("00> <info> app: {x},{y},{z}"), None),
        (|time, [x, y, z]| format!("[{:08.0}] <inf> imu: {x},{y},{z}", time * 32768.0), None),
        (|time, [x, y, z]| format!("I ({:.0}) app::imu: {x},{y},{z}", time * 1000.0), Some(100.0)),
        (|_, [x, y, z]| format!("column1:{x},column2:{y}\tcolumn3:{z}"), None),
    ];
    for (form, rate) in forms {
        let folder = takes(2, |folder, recorder, label, take, pace| {
            let axes = [(); 3].map(|()| recorder.tone(200, pace, 500.0));
            let line = |row: usize| {
                form(1.0 + row as f64 / 100.0, axes.each_ref().map(|axis| axis[row] / 100.0)) + "\r\n"
            };
            folder.write(&format!("logs/{label}_{take}.log"), &(0..200).map(line).collect::<String>());
        });
        for flags in ["", "--no-header"] {
            assert_learns(&folder, flags, "column1,column2,column3", rate);
        }
    }
}

#[test]
fn a_stray_byte_spoils_only_its_own_line() {
    let (folder, train) = (Folder::with(""), "train data.csv --target y --model tree");
    let rows: String = (0..40)
        .map(|row| format!("{},{}\n", row * 7 % 40, if row * 7 % 40 > 20 { "überhitzt" } else { "gut" }))
        .collect();
    for (bytes, flags) in [
        ([b"\xff boot\nx,y\n", rows.as_bytes()], ""),
        ([b"x,y\n1,g\xfft\n", rows.as_bytes()], " --skip-bad-lines"),
    ] {
        folder.write("data.csv", &bytes.concat());
        folder.run(&format!("{train}{flags}"));
        assert_eq!(folder.model("model.json").output.labels(), ["gut", "überhitzt"]);
    }
    folder.write("data.csv", &encoding_rs::WINDOWS_1252.encode(&format!("x,y\n{rows}")).0);
    for command in [train, "evaluate model.json data.csv"] {
        folder.assert_fails(command, 3, &["line 5", "not valid text", "--encoding"]);
    }
    folder.run(&format!("{train} --encoding cp1252"));
    assert_eq!(folder.model("model.json").output.labels(), ["gut", "überhitzt"]);
}

#[test]
fn a_heartbeat_cuts_no_takes_whatever_the_window() {
    let folder = takes(2, |folder, recorder, label, take, pace| {
        let line = |row: usize, x| {
            format!("{}{x}", if row > 0 && row.is_multiple_of(10) { "# heartbeat\n" } else { "" })
        };
        folder.write(&format!("logs/{label}/{take}.csv"), &lines("x", recorder.tone(600, pace, 500.0), line));
    });
    for window in ["auto", "8", "64"] {
        let notes = folder.notes_of(&format!("train logs --model tree --window {window}"));
        assert_mentions(&notes, &["`fast` (2 recordings, 1200 samples", "--takes yes"]);
    }
}

#[test]
fn a_clock_s_step_does_not_give_the_label_away() {
    let folder = takes(2, |folder, recorder, label, take, _| {
        let steps = if label == "slow" { [9, 10, 11] } else { [7, 10, 13] };
        let line = |row: usize, x| {
            format!("{},{},{x}", (0..=row).map(|row| steps[row % 3]).sum::<usize>(), steps[row % 3])
        };
        folder.write(
            &format!("logs/{label}/{take}.csv"),
            &lines("time_ms,delta_ms,x", recorder.tone(200, 0.02, 500.0), line),
        );
    });
    assert_mentions(&folder.notes_of(TRAIN), &["`delta_ms` (the clock's step)"]);
    assert_eq!(folder.learned().0, "x");
}

#[test]
fn a_timestamp_in_halves_is_asked_about() {
    let folder = takes(2, |folder, recorder, label, take, pace| {
        let line = |row: usize, x| format!("{},{x}", row as f64 / 2.0);
        folder.write(
            &format!("logs/{label}/{take}.csv"),
            &lines("timestamp,x", recorder.tone(200, pace, 500.0), line),
        );
    });
    folder.assert_fails(TRAIN, 3, &["--time-unit s   gives 2 Hz", "--time-unit ms  gives 2000 Hz"]);
    for flags in ["--time-unit ms", "--rate 2kHz"] {
        assert_learns(&folder, flags, "x", Some(2000.0));
    }
}

#[test]
fn buffers_of_six_axes_are_not_read_as_three_for_the_window_s_sake() {
    let folder = takes(1, |folder, recorder, label, _, pace| {
        let row = |_| {
            let axes = [(); 6].map(|()| recorder.tone(128, pace, 500.0));
            (0..768)
                .map(|cell| format!("{} ", axes[cell % 6][cell / 6] + 900.0 * (cell % 6) as f64))
                .collect::<String>()
                + "\n"
        };
        folder.write(&format!("logs/{label}.csv"), &(0..8).map(row).collect::<String>());
    });
    folder.assert_fails("train logs --window 256", 3, &["6 channels of 128 samples", "--columns"]);
    assert_learns(&folder, "", "column1,column2,column3,column4,column5,column6", None);
    assert_learns(&folder, "--columns a,b,c,d,e,f", "a,b,c,d,e,f", None);
}

#[test]
fn people_fields_and_numbers_in_paths_give_the_right_labels_or_each_reading() {
    let folder = |path: fn(&str, &str, usize) -> String| {
        takes(2, move |folder, recorder, label, take, pace| {
            for person in ["p_a", "p_b", "p_c"] {
                folder.write(
                    &format!("logs/{}.csv", path(person, label, take)),
                    &channel("x", recorder.tone(64, pace, 500.0)),
                );
            }
        })
    };
    assert_learns(&folder(|person, label, take| format!("{person}/{label}_{take:02}")), "", "x", None);
    let fields = folder(|person, label, take| {
        format!("{person}-{label}-set{take}_Logger_2031-04-0{take}T09.30.00_Accel_50Hz")
    });
    fields.assert_fails(TRAIN, 2, &["--label-from '*_*-{}-*'  gives `fast`, `slow`"]);
    assert_learns(&fields, "--label-from *_*-{}-*", "x", None);

    let numbered = Folder::with("");
    for (name, pace) in [("gear_1", 0.02), ("gear_2", 0.06), ("co", 0.1), ("co2", 0.2)] {
        numbered.write(&format!("logs/{name}.csv"), &channel("x", Recorder::new(0).tone(256, pace, 500.0)));
    }
    numbered.assert_fails(
        TRAIN,
        2,
        &["file  gives `co`, `gear`", "'{}'  gives `co`, `co2`, `gear_1`, `gear_2`"],
    );
}

fn edge_impulse(values: &[f64], stretches: Value) -> Value {
    let values: Vec<_> = values.iter().map(|&value| [value]).collect();
    let sensors = json!([{"name": "accX", "units": "g"}]);
    json!({"signature": "0", "payload": {"interval_ms": 10, "sensors": sensors, "values": values, "structured_labels": stretches}})
}

fn cbor(sample: &Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(sample, &mut bytes).unwrap();
    bytes
}

#[test]
fn an_export_has_the_labels_of_its_index_and_is_scored_on_its_testing_folder() {
    let (folder, mut recorder, mut files) = (Folder::with(""), Recorder::new(0), Vec::new());
    for take in 0..12 {
        let ((label, pace), part) = (PACES[take % 2], if take >= 8 { "testing" } else { "training" });
        let (values, kind) = (recorder.tone(128, pace, 500.0), ["json", "cbor", "csv"][take % 3]);
        let path = format!("{part}/pump{}.{take:02}.{kind}", ["A", "B"][take / 2 % 2]);
        let bytes = match kind {
            "json" => edge_impulse(&values, json!([])).to_string().into_bytes(),
            "cbor" => cbor(&edge_impulse(&values, json!([]))),
            _ => lines("timestamp,accX", values, |row, x| format!("{},{x}", row * 10)).into_bytes(),
        };
        folder.write(&format!("logs/{path}"), &bytes);
        files.push(json!({"path": path, "category": part, "label": {"type": "label", "label": label}}));
    }
    folder.write("logs/info.labels", &json!({"version": 1, "files": files}).to_string());
    let printed = assert_learns(&folder, "", "accX", Some(100.0));
    assert_mentions(&printed, &["from 56 windows", "4 files", "Score on 28 "]);
    assert_eq!(folder.json("evaluate model.json logs/testing --json")["accuracy"], 1.0);
    assert_mentions(
        &folder.run("train logs --like model.json --model tree -o new.json"),
        &["same 28 held-out windows"],
    );
    assert_eq!(folder.model("new.json").training.rows, 56);
    folder.run(&format!("{TRAIN} --unknown"));
    assert_mentions(&folder.run("baseline model.json logs"), &["from 56 windows"]);
    assert_mentions(&folder.notes_of("shrink model.json logs --blob 4K"), &["Held out the 4 files"]);
}

#[test]
fn a_detector_is_scored_on_an_exports_testing_folder_by_the_label_that_it_learned() {
    let (folder, mut recorder) = (Folder::with(""), Recorder::new(0));
    let names = (0..6).map(|take| format!("training/idle.{take}"));
    for name in names.chain(["testing/idle.6", "testing/rattle.7"].map(String::from)) {
        let values = recorder.tone(640, 0.06, if name.contains("rattle") { 5000.0 } else { 500.0 });
        folder.write(&format!("logs/{name}.json"), &edge_impulse(&values, json!([])).to_string());
    }
    for flags in ["--anomaly --window 32 --normal idle", "--like model.json -o new.json"] {
        assert_mentions(&folder.run(&format!("train logs {flags}")), &["Score on 78 ", "accuracy 1.0000"]);
    }
}

#[test]
fn structured_labels_label_the_samples_wherever_they_are_kept() {
    let marks = json!([{"startIndex": 0, "endIndex": 191, "label": "slow"}, {"startIndex": 192, "endIndex": 319, "label": "fast"}]);
    let (folder, mut recorder) = (Folder::with(""), Recorder::new(0));
    for (take, own) in [marks.clone(), json!([]), json!([])].into_iter().enumerate() {
        let values = [recorder.tone(192, 0.02, 500.0), recorder.tone(128, 0.06, 500.0)].concat();
        folder.write(&format!("logs/mixed.{take}.json"), &edge_impulse(&values, own).to_string());
    }
    let listed = json!({"path": "mixed.1.json", "label": {"type": "multi-label", "labels": marks}});
    folder.write("logs/info.labels", &json!({"files": [listed]}).to_string());
    folder.write(
        "logs/structured_labels.labels",
        &json!({"structuredLabels": {"mixed.2.json": marks}}).to_string(),
    );
    assert_mentions(
        &folder.notes_of(TRAIN),
        &["`fast` (3 recordings, 0.06 minutes", "`slow` (3 recordings, 0.10 minutes"],
    );
}

#[test]
fn folders_of_cbor_wav_and_npy_are_read() {
    let of = |kind: &'static str, bytes: fn(&[f64]) -> Vec<u8>| {
        takes(1, move |folder, recorder, label, _, pace| {
            folder.write(&format!("logs/{label}_01.{kind}"), &bytes(&recorder.tone(384, pace, 500.0)))
        })
    };
    assert_learns(&of("cbor", |values| cbor(&edge_impulse(values, json!([])))), "", "accX", Some(100.0));
    assert_learns(&of("wav", |values| wav(16_000, values)), "", "audio", Some(16_000.0));
    let npy = |values: &[f64]| {
        let header = b"{'descr': '<i2', 'fortran_order': False, 'shape': (128, 3), }\n";
        [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header, &wav(1, values)[44..]].concat()
    };
    assert_learns(&of("npy", npy), "", "column1,column2,column3", None);
}

#[test]
fn a_spoken_note_or_a_copy_among_logs_is_no_recording() {
    let folder = takes(2, |folder, recorder, label, take, pace| {
        folder.write(&format!("logs/{label}_{take}.csv"), &channel("x", recorder.tone(128, pace, 500.0)));
    });
    folder.write("logs/note.wav", &wav(8000, &Recorder::new(0).tone(9000, 0.1, 500.0)));
    folder.write("logs/slow_1.npy", b"\x93NUMPY");
    assert_mentions(&assert_learns(&folder, "", "x", None), &["Passed over 2 files"]);
}

#[test]
fn a_file_or_a_row_for_each_sensor_is_joined_by_the_clock() {
    for path in ["LABEL-2031-04-0TAKE_09-30-00/SENSOR", "LABEL_TAKE_SENSOR", "SENSOR/LABEL_TAKE"] {
        let folder = takes(2, |folder, recorder, label, take, pace| {
            for sensor in ["Accelerometer", "Gyroscope"] {
                let (late, y) =
                    ([(); 128].map(|()| recorder.between(0.0, 0.002)), recorder.tone(128, pace, 500.0));
                let line = |row: usize, z| format!("{},{z},{}", row as f64 / 100.0 + late[row], y[row]);
                let path =
                    path.replace("LABEL", label).replace("TAKE", &take.to_string()).replace("SENSOR", sensor);
                folder.write(
                    &format!("logs/{path}.csv"),
                    &lines("seconds_elapsed,z,y", recorder.tone(128, pace, 500.0), line),
                );
            }
        });
        assert_learns(&folder, "", "accelerometer_z,accelerometer_y,gyroscope_z,gyroscope_y", Some(100.0));
    }
    let interleaved = takes(1, |folder, recorder, label, _, pace| {
        let line = |row: usize, x: f64| {
            format!("{},{},{}", row / 2 * 10 + row % 2, ["ACC", "GYRO"][row % 2], x / [1.0, 50.0][row % 2])
        };
        folder.write(
            &format!("logs/{label}/0.csv"),
            &lines("time_ms,sensor,x", recorder.tone(256, pace / 2.0, 500.0), line),
        );
    });
    assert_learns(&interleaved, "", "ACC_x,GYRO_x", Some(100.0));
}

#[test]
fn mixed_and_uneven_rates_are_resampled() {
    let rates = takes(2, |folder, recorder, label, take, pace| {
        let (values, line) = (recorder.tone(128 * take, pace / take as f64, 500.0), |row, x| {
            format!("{},{x}", row * 10 / take)
        });
        folder.write(&format!("logs/{label}/{take}.csv"), &lines("time_ms,x", values, line));
    });
    rates.assert_fails(TRAIN, 3, &["200 Hz", "--rate 100 resamples"]);
    let printed = assert_learns(&rates, "--rate 100", "x", Some(100.0));
    assert_mentions(&printed, &["from 200 Hz to 100 Hz", "device does not resample", "(320 ms)", "(160 ms)"]);
    assert!(rates.model("model.json").window.unwrap().takes_counts());

    let uneven = takes(2, |folder, recorder, label, take, pace| {
        let steps =
            [(); 200].map(|()| [10.0, 10.0, 10.0, 20.0, 50.0, 80.0][recorder.between(0.0, 6.0) as usize]);
        let times =
            steps.iter().scan(0.0, |time, step| Some(std::mem::replace(time, *time + step))).collect();
        let line = |_, time: f64| {
            format!("{time},{:.0}", 500.0 * (std::f64::consts::TAU * pace * time / 10.0).sin())
        };
        folder.write(&format!("logs/{label}/{take}.csv"), &lines("time_ms,x", times, line));
    });
    assert_mentions(&uneven.notes_of(TRAIN), &["uneven steps", "at 100 Hz"]);
    assert!(uneven.model("model.json").window.unwrap().takes_counts());
}

#[test]
fn a_window_in_each_row_has_the_channels_of_its_names() {
    let mut recorder = Recorder::new(0);
    let mut text: String =
        (0..20).map(|sample| format!("ax{sample},ay{sample},")).collect::<String>() + "label\n";
    for (label, pace) in PACES.repeat(10) {
        text += &(recorder.tone(40, pace, 500.0).iter().map(|value| format!("{value},")).collect::<String>()
            + label
            + "\n");
    }
    let folder = Folder::with(&text);
    assert_mentions(
        &folder.notes_of("train data.csv --target label --window 20 --model tree"),
        &["`fast` (10 recordings"],
    );
    assert_eq!(
        (&*folder.learned().0, folder.run("predict model.json data.csv").lines().count()),
        ("ax,ay", 21)
    );
}

#[test]
fn pointers_other_formats_and_a_second_target_are_refused_with_a_way_on() {
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 4000\n", "a".repeat(64));
    let matlab = [&b"MATLAB 5.0 MAT-file"[..], &[0; 400], b"x"].concat();
    for (kind, bytes, cause) in [
        ("csv", pointer.as_bytes(), "git lfs pull"),
        ("wav", pointer.as_bytes(), "git lfs pull"),
        ("mat", &matlab, "MATLAB"),
    ] {
        takes(1, |folder, _, label, _, _| folder.write(&format!("logs/{label}_01.{kind}"), bytes))
            .assert_fails(TRAIN, 3, &[cause]);
    }
    for targets in ["y,state", "y --target state"] {
        Folder::with_readings().assert_fails(
            &format!("train data.csv --target {targets}"),
            2,
            &["second target", "--drop"],
        );
    }
}
