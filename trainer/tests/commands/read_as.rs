//! A model remembers how its files were read, and a window may be given as a time.

use crate::recorder::{channel, lines, takes};
use crate::{Folder, assert_mentions};

/// Files whose labels, groups, names, clock and takes all need a flag.
fn awkward() -> Folder {
    takes(6, |folder, recorder, label, take, pace| {
        let line = |row: usize, x| {
            format!("{}{},{},{x}", if row == 70 { "\n" } else { "" }, row / 8 * 3, (row + 9) * 40)
        };
        let text = lines("", recorder.tone(256, pace, 500.0), line);
        folder.write(&format!("logs/{}-{take}-{label}-x.csv", ["ann", "bo", "cy"][take % 3]), &text);
    })
}

#[test]
fn later_commands_need_none_of_the_flags_again() {
    let (folder, flags) =
        (awkward(), "--label-from *-*-{}-* --columns t_ms,n,x --time n --time-unit us --takes yes");
    folder.run(&format!("train logs --window 32 --model tree --features x --group-from {{}}-*-*-* {flags}"));
    assert_eq!(folder.learned(), ("x".into(), "fast,slow".into(), Some(25_000.0)));
    folder.run("shrink model.json logs --blob 200 -o small.json");
    assert_mentions(
        &folder.run("train logs --like small.json --model tree -o next.json"),
        &["3 values of `group`"],
    );
    for command in ["predict MODEL logs", "evaluate MODEL logs --json"] {
        let with_flags = folder.run(&format!("{} {flags}", command.replace("MODEL", "model.json")));
        for model in ["model.json", "small.json", "next.json"] {
            assert_eq!(folder.run(&command.replace("MODEL", model)), with_flags);
        }
    }
    assert_mentions(&folder.run("predict model.json logs"), &["ann-3-slow-x.csv:73,0"]);
    assert_mentions(&folder.notes_of("report model.json logs"), &["The groups are `ann`, `bo`, `cy`"]);
    folder.run("export model.vectors --rows logs");

    // A later file's own header, clock and place come first.
    let values = crate::recorder::Recorder::new(1).tone(64, 0.06, 500.0);
    folder.write(
        "new/fast/1.csv",
        &lines("x,a,time_ms", values, |row, x| format!("{x},0,{}", row as f64 / 25.0)),
    );
    assert_eq!(folder.json("evaluate model.json new --json")["accuracy"], 1.0);
}

#[test]
fn a_table_s_names_and_a_pattern_for_values_are_remembered() {
    let folder = Folder::with("a,b,c\n1,5,low\n2,5,low\n8,5,high\n9,5,high\n");
    folder.run("train data.csv --columns x,y,t --target t --model tree --prune 0");
    folder.write("bare.csv", "9,5,high\n1,5,low\n");
    folder.write("other.csv", "p,q,r\n9,5,high\n1,5,low\n");
    assert_eq!(
        folder.run("predict model.json data.csv bare.csv"),
        "prediction\nlow\nlow\nhigh\nhigh\nhigh\nlow\n"
    );
    folder.assert_fails("predict model.json other.csv", 3, &["no column `x`"]);

    let fans = takes(3, |folder, recorder, _, take, pace| {
        folder.write(
            &format!("logs/fan_{}rpm_{take}.csv", pace * 1e4),
            &channel("x", recorder.tone(128, pace, 500.0)),
        );
    });
    fans.run("train logs --window 32 --model tree --label-from fan_{}rpm* --task regression");
    assert!(fans.json("evaluate model.json logs --json")["r2"].as_f64().unwrap() > 0.99);
}

fn at_100_hertz() -> Folder {
    takes(2, |folder, recorder, label, take, pace| {
        for (name, factor) in [("logs", 1.0), ("quick", 2.5)] {
            let values = recorder.tone((400.0 * factor) as usize, pace / factor, 500.0);
            let line = |row: usize, x| format!("{},{x}", row as f64 * 10.0 / factor);
            folder.write(&format!("{name}/{label}/{take}.csv"), &lines("time_ms,x", values, line));
        }
    })
}

#[test]
fn only_a_model_that_was_given_a_rate_resamples_unasked() {
    let (folder, train) = (at_100_hertz(), "train logs --window 64 --model tree --statistics crossings,band");
    folder.run(train);
    folder.assert_fails("evaluate model.json quick", 3, &["250 Hz", "the model takes 100 Hz", "--rate 100"]);
    assert_eq!(folder.json("evaluate model.json quick --rate 100 --json")["accuracy"], 1.0);
    assert_mentions(&folder.run(&format!("{train} --rate 100 --validation quick")), &["accuracy 1.0000"]);
    let answers = |data: &str| folder.run(&format!("predict model.json {data}")).replace(data, "");
    assert_eq!(answers("quick"), answers("logs"));
}

#[test]
fn a_window_and_a_hop_may_be_times() {
    let folder = at_100_hertz();
    let printed = folder.run("train logs --model tree --window 1.5s --hop 250ms");
    assert_mentions(
        &printed,
        &["150 samples of 1 channel at 100 Hz (1.5 s), and a decision every 25 (250 ms)"],
    );
    let by_time = folder.read("model.json");
    folder.run("train logs --model tree --window 150 --hop 25");
    assert_eq!(folder.read("model.json"), by_time);
    folder.assert_fails("train logs --window 1.5s --time none", 2, &["--window is a time", "--rate"]);
    folder.assert_fails("train logs --window 10min", 2, &["60000 samples at 100 Hz"]);
    folder.assert_fails("train logs --window 64 --hop 1ms", 2, &["--hop is 0 samples"]);
}
