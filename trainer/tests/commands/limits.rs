//! Limits as firmware states them. The meter's tests hold the stated costs against linked programs.

use serde_json::Value;
use spinney_trainer::model::Budget;

use crate::cases::table;
use crate::recorder::{Fan, HEALTHY, Recorder, WORN};
use crate::{Folder, assert_mentions};

/// A fan's two axes, and a microphone that says nothing about it.
fn recording(recorder: &mut Recorder, fan: Fan) -> Vec<String> {
    recorder.fan(1000, fan).into_iter().map(|axes| format!("{axes},{:.0}", recorder.noise(300.0))).collect()
}

fn three_channels() -> Folder {
    let (folder, mut recorder) = (Folder::with(""), Recorder::new(0));
    for take in 0..6 {
        for (label, fan) in [("healthy", HEALTHY), ("worn", WORN)] {
            folder.write(
                &format!("three/{label}/{take}.csv"),
                &table("x,z,mic", recording(&mut recorder, fan)),
            );
        }
    }
    for dead in 0..3 {
        let kill = |line: String| {
            let mut cells: Vec<_> = line.split(',').collect();
            cells[dead] = "0";
            cells.join(",")
        };
        folder.write(
            &format!("dead{dead}.csv"),
            &table("x,z,mic", recording(&mut recorder, HEALTHY).into_iter().map(kill)),
        );
    }
    folder
}

impl Folder {
    fn cost(&self, build: &str, figure: &str) -> u64 {
        self.json("inspect --json")["costs"]["layouts"][0][build][figure].as_u64().unwrap()
    }

    /// The flags that a refusal offers.
    fn least_that_would_do(&self, arguments: &str) -> String {
        let ended = self.run_on_threads("2", arguments);
        assert_eq!(ended.code, 2, "{ended:?}");
        ended.err.split_once("the least that would do is ").expect(&ended.err).1.trim().to_owned()
    }
}

#[test]
fn flash_is_the_whole_of_the_form_that_ships() {
    let folder = Folder::with_readings();
    for (form, limit, builds) in [
        ("header", 700, &["header"][..]),
        ("library", 2900, &["library"]),
        ("rust", 3100, &["module", "blob"]),
    ] {
        let printed =
            folder.run(&format!("train data.csv --target state --no-score --flash {limit} --form {form}"));
        assert_mentions(&printed, &["model.h, ", "with the C library", "model.rs", "in Rust, as ForRows<"]);
        let most = builds.iter().map(|build| folder.cost(build, "flash")).max().unwrap();
        // The search fills the limit, though a cheaper model may win.
        let tried = folder.model("model.json").training.findings.tradeoffs;
        let fullest =
            tried.iter().map(|row| row.flash).filter(|&flash| flash <= limit as usize).max().unwrap();
        let chosen = tried.iter().find(|row| row.chosen).unwrap().flash;
        assert!(
            most <= limit && chosen == most as usize && fullest >= limit as usize * 3 / 4,
            "{form}: {most}, {tried:?}"
        );
    }
}

#[test]
fn the_least_that_would_do_does_and_no_less() {
    let (rows, windows) = (Folder::with_readings(), three_channels());
    for (folder, command) in [
        (&rows, "train data.csv --target state"),
        (&rows, "train data.csv --target state --model network --form library"),
        (&windows, "train three --window 16 --unknown"),
        (&windows, "train three/healthy --window 16 --anomaly --form rust"),
    ] {
        for flag in ["--flash", "--blob", "--cycles", "--ram"] {
            let least = folder.least_that_would_do(&format!("{command} {flag} 1"));
            folder.run(&format!("{command} --no-score {least}"));
            let less = least.strip_prefix(flag).unwrap().trim().parse::<u32>().unwrap() - 1;
            assert_eq!(folder.least_that_would_do(&format!("{command} {flag} {less}")), least);
        }
    }
}

#[test]
fn a_larger_limit_is_met_too_and_every_channel_is_watched() {
    let (folder, mut was_met) = (three_channels(), false);
    for cycles in [10_000, 30_000, 50_000, 70_000, 90_000] {
        let ended = folder
            .run_on_threads("2", &format!("train three --window 64 --unknown --no-score --cycles {cycles}"));
        assert!(
            ended.code == 0 || !was_met && ended.err.contains("the least that would do"),
            "{cycles}: {ended:?}"
        );
        was_met = ended.code == 0;
        for dead in (0..3).filter(|_| was_met) {
            let answers = folder.run(&format!("predict model.json dead{dead}.csv"));
            assert!(
                answers.lines().skip(1).all(|line| line.starts_with("unknown")),
                "{cycles}, {dead}: {answers}"
            );
            assert!(folder.cost("header", "cycles") <= cycles);
        }
    }
    assert!(was_met);
}

#[test]
fn a_model_keeps_up_with_its_samples() {
    let (folder, command) = (three_channels(), "train three --window 64 --hop 32 --rate 1000 --no-score");
    // A hop comes every 32 ms.
    folder.run(&format!("{command} --clock 48MHz --cpu 2%"));
    assert!(folder.cost("header", "cycles") <= 48_000 * 32 * 2 / 100);
    let printed = folder.run(&format!("{command} --blob 2K"));
    let needed = folder.json("inspect --json")["costs"]["needed_clock"].as_f64().unwrap();
    assert_eq!(needed, folder.cost("header", "cycles") as f64 / 0.032);
    assert_mentions(&printed, &["MHz to keep up"]);
    for learner in ["", " --model forest --trees 5", " --anomaly --normal healthy"] {
        let least = folder.least_that_would_do(&format!("{command} --clock 0.01MHz{learner}"));
        folder.run(&format!("{command} {least}{learner}"));
        let clock: f64 =
            least.strip_prefix("--clock ").unwrap().strip_suffix("MHz").unwrap().parse().unwrap();
        assert!(folder.cost("header", "cycles") as f64 <= clock * 32_000.0, "{learner}");
    }
    folder.assert_fails(&format!("{command} --cpu 5%"), 2, &["--cpu", "--clock"]);
    folder.assert_fails("train three --window 64 --clock 48MHz --cpu 5%", 2, &["--cpu", "--rate"]);
}

#[test]
fn with_only_i16_no_call_takes_floats() {
    let folder = three_channels();
    let [both, whole] = ["f32", "i16"].map(|input| {
        let least =
            folder.least_that_would_do(&format!("train three --window 64 --input {input} --cycles 1"));
        least.strip_prefix("--cycles ").unwrap().parse::<u32>().unwrap()
    });
    assert!(whole < both);
    let printed = folder.run(&format!("train three --window 64 --no-score --input i16 --cycles {whole}"));
    assert_mentions(&printed, &["from i16", "as I16Only<"]);
    folder.run("export model.h");
    let compiles = |call: &str, sample: &str| {
        let body = format!(
            "static model_stream s; {sample} x[3] = {{0}}; int32_t c; return {call}(&s, x, &c) + model_self_test_i16();"
        );
        folder.write("main.c", &format!("#include \"model.h\"\nint main(void) {{ {body} }}\n"));
        let mut gcc = std::process::Command::new("gcc");
        gcc.args(["-Wall", "-Werror", "main.c"]).current_dir(&folder.0).output().unwrap().status.success()
    };
    assert!(compiles("model_push_i16", "int16_t") && !compiles("model_push", "float"));

    folder.write("volts.csv", &table("volts,y", (0..99).map(|row| format!("{}.5,{}", row % 7, row % 7 / 4))));
    folder.assert_fails("train volts.csv --target y --input i16", 2, &["i16 cannot carry", "volts"]);
}

#[test]
fn a_successor_keeps_what_each_limit_meant() {
    let folder = Folder::with_readings();
    let stored = |file: &str| serde_json::from_slice::<Value>(&folder.read(file)).unwrap()["budget"].take();
    for limits in ["--blob 300", "--flash 3K --form library --input i16"] {
        folder.run(&format!("train data.csv --target state --no-score {limits} -o old.json"));
        folder.run("train data.csv --like old.json");
        // A successor is also held to its predecessor's format.
        let [new, old] =
            ["model.json", "old.json"].map(|file| Budget { format: None, ..folder.model(file).budget });
        assert_eq!(new, old);
    }
    // Earlier releases wrote the blob's limit under this key.
    folder.run("train data.csv --target state --no-score --blob 300");
    assert_eq!(
        (stored("model.json")["flash"].as_u64(), folder.model("model.json").budget.flash),
        (Some(300), None)
    );
}

#[test]
fn the_costs_say_what_learning_in_place_adds() {
    let folder = three_channels();
    assert_mentions(
        &folder.run("train three/healthy --anomaly --window 32 --flash 4K"),
        &["learning in place adds"],
    );
    assert!(folder.cost("header", "flash") <= 4096);
}
