//! The `trainer` program, run as a user runs it.

mod alarms;
mod baselines;
mod budget;
mod cases;
mod choices;
mod convolution;
mod failures;
mod files;
mod findings;
mod intervals;
mod limits;
mod networks;
mod normal;
mod origins;
mod outputs;
mod read_as;
mod readme;
mod recorder;
mod released;
mod remembered;
mod results;
mod scales;
mod scores;
mod shell;
mod unknown_values;

use std::fs;

use assert_cmd::cargo::cargo_bin_cmd;
use spinney_trainer::Model;

/// A fresh folder to run the trainer in.
struct Folder(tempfile::TempDir);

/// How a command ended.
#[derive(Debug)]
struct Ended {
    code: i32,
    out: String,
    err: String,
}

impl Folder {
    /// With this table as `data.csv`.
    fn with(table: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("data.csv", table);
        folder
    }

    /// With 400 rows of `x`, `y` and a `state` that follows a chequered pattern.
    fn with_readings() -> Self {
        let row = |row: u32| {
            let (x, y) = (row * 37 % 101, row * 59 % 103);
            format!("{x},{y},{}\n", if (x / 25 + y / 35).is_multiple_of(2) { "idle" } else { "busy" })
        };
        Self::with(&("x,y,state\n".to_owned() + &(0..400).map(row).collect::<String>()))
    }

    fn write(&self, name: &str, text: &(impl AsRef<[u8]> + ?Sized)) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn model(&self, name: &str) -> Model {
        Model::load(self.0.path().join(name)).unwrap()
    }

    /// The channels of `model.json`, its labels, and its rate.
    fn learned(&self) -> (String, String, Option<f64>) {
        let model = self.model("model.json");
        let window = model.window.as_ref().unwrap();
        let channels: Vec<_> = window.channels.iter().map(|channel| &*channel.name).collect();
        (channels.join(","), model.output.labels().join(","), window.rate)
    }

    /// The figures of the score of `model.json`.
    fn score(&self) -> serde_json::Value {
        self.json("inspect --json")["training"]["score"]["metrics"].take()
    }

    /// A `~` in the arguments stands for a space within one.
    fn run_on_threads(&self, threads: &str, arguments: &str) -> Ended {
        let mut trainer = cargo_bin_cmd!("trainer");
        let output = trainer
            .current_dir(&self.0)
            .env("RAYON_NUM_THREADS", threads)
            .args(arguments.split(' ').map(|word| word.replace('~', " ")))
            .output()
            .unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ended { code: output.status.code().unwrap(), out, err }
    }

    /// Runs a command that must succeed, and gives its standard output.
    fn run(&self, arguments: &str) -> String {
        self.succeed(arguments).out
    }

    /// Runs a command that must succeed, and gives its standard error.
    fn notes_of(&self, arguments: &str) -> String {
        self.succeed(arguments).err
    }

    /// The lines that `predict` gives, as cells, without the header.
    fn predictions(&self, arguments: &str) -> Vec<Vec<String>> {
        let printed = self.run(&format!("predict {arguments}"));
        printed.lines().skip(1).map(|line| line.split(',').map(String::from).collect()).collect()
    }

    /// The share of those lines that start with this answer.
    fn share_of(&self, answer: &str, arguments: &str) -> f64 {
        let lines = self.predictions(arguments);
        lines.iter().filter(|cells| cells[0] == answer).count() as f64 / lines.len() as f64
    }

    fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(arguments)).unwrap()
    }

    fn succeed(&self, arguments: &str) -> Ended {
        let ended = self.run_on_threads("2", arguments);
        assert_eq!(ended.code, 0, "{arguments}: {ended:?}");
        ended
    }

    fn assert_fails(&self, arguments: &str, code: i32, causes: &[&str]) {
        let ended = self.run_on_threads("2", arguments);
        assert_eq!((ended.code, ended.out.as_str()), (code, ""), "{ended:?}");
        assert_mentions(&ended.err, causes);
    }
}

fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
