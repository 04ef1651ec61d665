//! Window models as `train` makes them, on two classes of recordings that overlap.

use rand::RngExt;
use spinney_trainer::Model;
use spinney_trainer::data::table::{Files, Format, Roles, Sampling, Table, Task};
use spinney_trainer::data::window::{Settings, Windows};
use spinney_trainer::learn::trees::Forest;
use spinney_trainer::learn::{Learner, Run};
use spinney_trainer::model::{Budget, Core, Form, Input};
use spinney_trainer::search::Search;
use spinney_trainer::support::random::stream;
use spinney_trainer::train::{Novelty, Options, Scoring, train};

fn recordings() -> Table {
    let (mut random, mut csv) = (stream(0, "overlapping", 0), "run,x,y,z,state\n".to_owned());
    for run in 0..16 {
        let (size, pace) =
            (random.random_range(500.0..900.0), [0.30, 0.31][run % 2] * random.random_range(0.9..1.1));
        for time in (0..1500).map(f64::from) {
            let [x, y, z] = [(0.0, 1.0), (-300.0, 0.4), (4096.0, 0.1)].map(|(level, share)| {
                level + share * size * (pace * time).sin() + random.random_range(-400.0..400.0)
            });
            csv += &format!("{run},{x:.0},{y:.0},{z:.0},{}\n", run % 2);
        }
    }
    Files::from_bytes("log.csv", csv.as_bytes(), &Format::default())
        .unwrap()
        .recordings(&Sampling::default())
        .unwrap()
}

pub fn models() -> Vec<(&'static str, Model)> {
    let table = recordings();
    let fit = |[length, hop]: [usize; 2], learner: &dyn Learner, alone: Option<bool>| {
        let all_normal = alone == Some(true);
        let roles = Roles {
            target: "state".into(),
            task: all_normal.then_some(Task::Regression),
            all_normal,
            ..Roles::default()
        };
        let settings =
            Settings { length, hop: Some(hop), recording: Some("run".into()), ..Settings::default() };
        let novelty = alone.map(|alone| Novelty { alone, false_alarms: 0.01 });
        let options = Options { novelty, scoring: Scoring::Skip, ..Options::default() };
        train(Windows::cut(&table, &roles, &settings).unwrap().value, learner, &options, Run::quiet(0))
            .unwrap()
    };
    let within = |budget| Search { budget, ..Search::default() };
    let flash = |bytes, form| Budget { flash: Some(bytes), form, ..Budget::default() };
    let tight = Budget {
        cycles: Some(20_000),
        ram: Some(1400),
        input: Input::I16,
        core: Core::M4f,
        ..flash(9700, Form::Library)
    };
    vec![
        ("detector of 4", fit([4, 1], &Search::default(), Some(true))),
        (
            "detector of 6",
            fit([6, 1], &within(Budget { cycles: Some(9000), ..Budget::default() }), Some(true)),
        ),
        ("forest of a window", fit([64, 32], &Forest { trees: Some(20), ..Forest::default() }, None)),
        ("header in 4K", fit([64, 32], &within(flash(4096, Form::Header)), None)),
        ("unknown in Rust", fit([128, 64], &within(flash(12_288, Form::Rust)), Some(false))),
        ("library in time", fit([50, 25], &within(tight), None)),
    ]
}
