//! Detectors raise the alarm for faults, stay quiet otherwise, and say what to expect of both.

use spinney_trainer::model::Alarms;

use crate::cases::table;
use crate::recorder::{Fan, HEALTHY, Recorder, WORN, without_z};
use crate::{Folder, assert_mentions};

const WINDOWS: &str = "--anomaly --window 128";

/// The speed, the current and two temperatures of a motor whose load keeps changing.
fn motor(recorder: &mut Recorder, count: usize, extra_amps: f64) -> String {
    let line = |_| {
        let (load, room) = (recorder.between(0.0, 1.0), recorder.between(20.0, 30.0));
        let rpm = 1000.0 + 2000.0 * load + recorder.noise(10.0);
        let amps = 2.0 + 6.0 * load + extra_amps + recorder.noise(0.03);
        format!("{rpm:.1},{amps:.3},{room:.2},{:.2}", room + 10.0 + 20.0 * load + recorder.noise(0.1))
    };
    table("rpm,amps,room,case", (0..count).map(line))
}

/// A recording of each of these fans in `fans`.
fn recorded(recorder: &mut Recorder, samples: usize, fans: impl IntoIterator<Item = Fan>) -> Folder {
    let folder = Folder::with("");
    for (take, fan) in fans.into_iter().enumerate() {
        folder.write(&format!("fans/{take}.csv"), &table("x,z", recorder.fan(samples, fan)));
    }
    folder
}

fn alarms(folder: &Folder) -> Alarms {
    folder.model("model.json").training.alarms.unwrap()
}

fn assert_blames(folder: &Folder, file: &str, cause: &str) {
    let lines = folder.predictions(&format!("model.json {file}"));
    let blamed = lines.iter().filter(|cells| cells[0] == "anomaly" && cells[2].starts_with(cause)).count();
    assert!(blamed * 100 >= 95 * lines.len(), "{lines:?}");
}

fn assert_is_quiet(folder: &Folder, file: &str, most: f64) {
    let share = folder.share_of("anomaly", &format!("model.json {file}"));
    assert!(share <= most, "{share} of {file}");
}

#[test]
fn a_current_that_is_wrong_for_the_speed_is_found_and_named() {
    let mut recorder = Recorder::new(0);
    let folder = Folder::with(&motor(&mut recorder, 500, 0.0));
    for (name, count, extra) in [("high", 200, 0.6), ("low", 200, -0.6), ("later", 2000, 0.0)] {
        folder.write(&format!("{name}.csv"), &motor(&mut recorder, count, extra));
    }
    folder.run("train data.csv --anomaly");
    assert_blames(&folder, "high.csv", "amps is high for this rpm");
    assert_blames(&folder, "low.csv", "amps is low for this rpm");
    assert_is_quiet(&folder, "later.csv", 0.02);
}

#[test]
fn a_detector_for_older_firmware_has_no_residuals_and_nor_has_its_successor() {
    let folder = Folder::with(&motor(&mut Recorder::new(0), 500, 0.0));
    for (flags, version) in [("--anomaly", 3), ("--anomaly --format 2", 2)] {
        folder.run(&format!("train data.csv {flags} -o old.json"));
        folder.run("train data.csv --like old.json -o new.json");
        for name in ["old.json", "new.json"] {
            folder.run(&format!("export model.bin --from {name}"));
            let has_residuals = !folder.model(name).region.unwrap().residuals.is_empty();
            assert_eq!((folder.read("model.bin")[3], has_residuals), (version, version == 3), "{name}");
        }
    }
}

#[test]
fn each_load_of_a_log_is_normal_and_hides_no_overheat() {
    let mut recorder = Recorder::new(0);
    let mut log = |loads: Vec<usize>, extra: f64| {
        let line = |load: usize| {
            let amps = 2.0 * load as f64 + recorder.noise(0.05);
            format!("{amps:.3},{:.2}", 20.0 + 10.0 * load as f64 + extra + recorder.noise(0.5))
        };
        table("amps,temp", loads.into_iter().map(line))
    };
    let in_turn = || (0..3000).map(|row| 1 + row / 600).collect();
    let folder = Folder::with(&log(in_turn(), 0.0));
    folder.write("later.csv", &log(in_turn(), 0.0));
    folder.write("hot.csv", &log(vec![3; 300], 5.0));
    folder.run("train data.csv --anomaly");
    assert_blames(&folder, "hot.csv", "temp");
    assert_is_quiet(&folder, "later.csv", 0.02);
}

#[test]
fn a_speed_that_one_recording_shows_is_normal_and_hides_no_whine() {
    let at = |hertz| Fan { hertz, ..HEALTHY };
    let one_of_many = [&[50.0; 11][..], &[80.0]].concat();
    for (speeds, samples) in [(vec![20.0, 35.0, 50.0, 65.0, 80.0], 6000), (one_of_many, 2500)] {
        let mut recorder = Recorder::new(0);
        let folder = recorded(&mut recorder, samples, speeds.into_iter().map(at));
        folder.write("worn.csv", &table("x,z", recorder.fan(6000, WORN)));
        let printed = folder.succeed(&format!("train fans {WINDOWS}"));
        assert_blames(&folder, "worn.csv", "x.");
        assert_is_quiet(&folder, "fans/4.csv", 0.04);
        assert_mentions(
            &(printed.out + &printed.err),
            &["cannot be met on a new machine", "unlike the others"],
        );
    }
}

#[test]
fn a_few_missing_readings_hide_no_dead_sensor() {
    let mut recorder = Recorder::new(0);
    let folder = Folder::with(&recorder.room(2000, 25.0, 2000));
    folder.write("dead.csv", &recorder.room(100, 25.0, 1));
    folder.run("train data.csv --anomaly");
    assert_eq!(folder.share_of("anomaly", "model.json dead.csv"), 1.0);

    folder.write("data.csv", &recorder.room(2000, 25.0, 25));
    let printed = folder.succeed("train data.csv --anomaly");
    assert_mentions(&(printed.out + &printed.err), &["cannot be met", "4% lack a reading of `temp`"]);
    assert_eq!(folder.share_of("anomaly", "model.json dead.csv"), 1.0);

    folder.write("data.csv", &without_z(recorder.fan(20_000, HEALTHY), 5000..7000));
    folder.write("dead.csv", &without_z(recorder.fan(3000, HEALTHY), 1..3000));
    assert_mentions(&folder.notes_of(&format!("train data.csv {WINDOWS} --no-score")), &["with a gap"]);
    assert_eq!(folder.share_of("anomaly", "model.json dead.csv"), 1.0);
}

#[test]
fn a_slow_thermometer_is_watched_and_the_parts_of_a_clock_are_not() {
    let (folder, mut recorder) = (Folder::with(""), Recorder::new(0));
    let mut warm = |temp: usize| {
        table("x,z,temp", recorder.fan(2000, HEALTHY).iter().map(|line| format!("{line},{temp}")))
    };
    (0..6).for_each(|take| folder.write(&format!("fans/{take}.csv"), &warm(40 + take % 3)));
    folder.write("hot.csv", &warm(120));
    folder.run(&format!("train fans {WINDOWS} --no-score"));
    assert_eq!(folder.share_of("anomaly", "model.json hot.csv"), 1.0);
    assert_blames(&folder, "hot.csv", "temp");

    let samples = recorder.fan(16_000, HEALTHY);
    for (hour, samples) in [9, 10].into_iter().zip(samples.chunks(8000)) {
        let line =
            |(time, line): (usize, &String)| format!("{hour},{},{},{line}", time / 3000, time / 50 % 60);
        folder.write(&format!("{hour}.csv"), &table("h,m,s,x,z", samples.iter().enumerate().map(line)));
    }
    folder.run(&format!("train 9.csv {WINDOWS} --no-score"));
    assert_eq!(folder.learned().0, "x,z");
    assert_is_quiet(&folder, "10.csv", 0.04);
}

#[test]
fn one_reading_that_is_out_does_not_drown_among_two_hundred() {
    let mut recorder = Recorder::new(0);
    let header: Vec<_> = (0..200).map(|column| format!("r{column}")).collect();
    let mut rows = |count, offset: f64| {
        let mut cell =
            |column| format!("{:.2}", recorder.noise(1.0) + if column == 77 { offset } else { 0.0 });
        table(&header.join(","), (0..count).map(|_| (0..200).map(&mut cell).collect::<Vec<_>>().join(",")))
    };
    // The sum of the squares has a deviation of 20, so by itself it would see the 49 that this adds only half of the time.
    let folder = Folder::with(&rows(1000, 0.0));
    folder.write("out.csv", &rows(200, 7.0));
    folder.run("train data.csv --anomaly --no-score");
    assert_blames(&folder, "out.csv", "r77");
}

#[test]
fn few_windows_get_few_features_and_a_threshold_that_holds() {
    let mut recorder = Recorder::new(0);
    let samples = recorder.fan(40_000, HEALTHY);
    let folder = Folder::with(&table("x,z", samples[..2000].to_vec()));
    folder.write("later.csv", &table("x,z", samples[2000..].to_vec()));
    let printed = folder.succeed(&format!("train data.csv {WINDOWS}"));
    assert_mentions(
        &(printed.out + &printed.err),
        &["cannot be promised from 26 windows", "record 200 or more"],
    );
    let model = folder.model("model.json");
    assert!(model.features.len() <= 26 && model.region.unwrap().centres.len() == 1);
    assert_is_quiet(&folder, "later.csv", 0.04);
}

#[test]
fn false_alarms_are_counted_by_the_hour_and_after_the_vote() {
    let folder = recorded(&mut Recorder::new(0), 6000, [HEALTHY; 6]);
    let train = |vote| {
        let flags = "--hop 128 --rate 1000 --false-alarms 0.2 --statistics mean,deviation";
        (folder.run(&format!("train fans {WINDOWS} {flags} --vote {vote}")), alarms(&folder))
    };
    let [(printed, alone), (after_a_vote, voted)] = [1, 9].map(train);
    assert_mentions(&after_a_vote, &["after the vote of 9"]);
    assert_eq!([alone.same.decisions, alone.new.unwrap().decisions], [6 * 46; 2]);
    assert!(
        (0.1..0.3).contains(&(alone.same.raised as f64 / 276.0)) && 3 * voted.same.alarms < alone.same.alarms,
        "{alone:?} {voted:?}"
    );
    for (place, count) in
        [("in more running of the same machines", alone.same), ("on a new machine", alone.new.unwrap())]
    {
        let line = printed.split(place).nth(1).unwrap();
        let stated: f64 = line.split(" an hour").next().unwrap().trim().replace(',', "").parse().unwrap();
        let hours = 276.0 * 0.128 / 3600.0;
        assert!((1.0..1.1).contains(&(stated * hours / count.alarms as f64)), "{printed}");
    }
}

#[test]
fn the_smallest_faults_that_train_states_are_caught_and_much_smaller_ones_are_not() {
    let mut recorder = Recorder::new(0);
    let samples: Vec<_> =
        (0..30_000).map(|_| [recorder.noise(100.0), 500.0 + recorder.noise(1000.0)]).collect();
    let spoilt = |samples: &[[f64; 2]], fault: &dyn Fn(usize, f64) -> f64| {
        table(
            "x,z",
            samples.iter().enumerate().map(|(time, [x, z])| format!("{:.0},{z:.0}", fault(time, *x))),
        )
    };
    let folder = Folder::with(&spoilt(&samples[..20_000], &|_, x| x));
    assert_mentions(&folder.run(&format!("train data.csv {WINDOWS}")), &["smallest planted faults"]);
    let [x, z] = &alarms(&folder).smallest_faults[..] else { panic!("there are two channels") };
    assert!(
        x.dead && z.dead && (5.0..20.0).contains(&(z.offset.unwrap() / x.offset.unwrap())),
        "{x:?} {z:?}"
    );
    for (name, size, fault) in [
        (
            "tone",
            x.tone,
            (|size, time, x| x + size * (1.3 * time as f64).sin()) as fn(f64, usize, f64) -> f64,
        ),
        ("gain", x.gain, |size, _, x| x * (1.0 + size)),
        ("offset", x.offset, |size, _, x| x + size),
    ] {
        let [stated, smaller] = [1.0, 0.25].map(|share| {
            folder.write(
                "fault.csv",
                &spoilt(&samples[20_000..], &|time, x| fault(share * size.unwrap(), time, x)),
            );
            folder.share_of("anomaly", "model.json fault.csv")
        });
        assert!(stated > 0.8 && smaller < 0.3, "{name} of {size:?}: {stated} and {smaller}");
    }
}
