//! Detectors of anomalies on generated machines, and learning in place.

use std::f64::consts::TAU;
use std::process::Command;

use rand::RngExt;
use spinney_boards::output_of;
use spinney_trainer::data::Target;
use spinney_trainer::data::table::{Roles, Task};
use spinney_trainer::data::window::{Settings, Windows};
use spinney_trainer::export::code::c_header;
use spinney_trainer::export::vectors::Rows;
use spinney_trainer::export::{Answer, Baseline, Layout, Predictor, Streamer};
use spinney_trainer::learn::Run;
use spinney_trainer::search::Search;
use spinney_trainer::support::random;
use spinney_trainer::train::{Examples, Novelty, Options, Scoring, train};
use spinney_trainer::{Dataset, Model};

use crate::{forest, roles, settings, table, vibration};

type Sample = [f32; 3];

fn notice(examples: impl Into<Examples>, alone: bool, false_alarms: f64) -> Model {
    let options = Options {
        novelty: Some(Novelty { alone, false_alarms }),
        scoring: Scoring::Skip,
        ..Options::default()
    };
    let learner: &dyn spinney_trainer::learn::Learner = if alone { &Search::default() } else { &forest() };
    train(examples, learner, &options, Run::quiet(0)).unwrap()
}

/// Two axes that vibrate at one of two speeds, and a switch that never moves.
fn machine(seed: u64, samples: usize) -> Vec<Sample> {
    let (mut random, speed) = (random::stream(seed, "machine", 0), [0.03, 0.07][seed as usize % 2]);
    let sample = |time: usize| {
        let mut axis = |size: f64, level: f64| {
            (level + size * (TAU * speed * time as f64).sin() + random.random_range(-100.0..100.0)).round()
                as f32
        };
        [axis(400.0, 0.0), axis(250.0, 1000.0), 7.0]
    };
    (0..samples).map(sample).collect()
}

/// Of ten runs, from this one on.
fn detector(first: u64) -> Model {
    let rows = |run: u64| {
        machine(run, 4000).into_iter().map(move |[x, y, switch]| format!("{run},{x},{y},{switch},0\n"))
    };
    let csv = "run,x,y,switch,state\n".to_owned() + &(first..first + 10).flat_map(rows).collect::<String>();
    let (roles, settings) = (
        Roles { task: Some(Task::Regression), all_normal: true, ..roles() },
        Settings { recording: Some("run".into()), ..settings(64, 32) },
    );
    notice(Windows::cut(&table(&csv), &roles, &settings).unwrap().value, true, 0.02)
}

/// For each window, the channel that is blamed if it is an anomaly.
fn alarms(model: &Model, baseline: Option<&Baseline>, samples: &[Sample]) -> Vec<Option<u8>> {
    let decisions = Streamer::new(model).unwrap().with(baseline).decide(samples.as_flattened()).unwrap();
    let blamed =
        |answer: &Answer| model.window.as_ref().unwrap().measures[answer.finding().unwrap().cause].channel;
    decisions
        .iter()
        .map(|decision| (decision.answer.number() == 1.0).then(|| blamed(&decision.answer)))
        .collect()
}

fn share(alarms: &[Option<u8>], of: Option<u8>) -> f64 {
    alarms.iter().filter(|&&alarm| alarm == of).count() as f64 / alarms.len() as f64
}

fn with_fault(mut samples: Vec<Sample>, channel: usize, fault: fn(usize, f32) -> f32) -> Vec<Sample> {
    samples
        .iter_mut()
        .enumerate()
        .for_each(|(time, sample)| sample[channel] = fault(time, sample[channel]).round());
    samples
}

fn tone(time: usize, value: f32) -> f32 {
    value + 250.0 * (2.0 * time as f32).sin()
}

/// A threshold rests on 25 windows and is tried on as many, so luck alone moves one detector's share by a third.
#[test]
fn normal_running_raises_about_the_false_alarms_that_were_asked_for() {
    let raised = [0, 100, 200, 300, 400].map(|first| {
        let model = detector(first);
        let normal = (first + 20..first + 30).flat_map(|seed| alarms(&model, None, &machine(seed, 4000)));
        1.0 - share(&normal.collect::<Vec<_>>(), None)
    });
    let mean = raised.iter().sum::<f64>() / 5.0;
    assert!((0.01..=0.03).contains(&mean) && raised.iter().all(|&share| share <= 0.04), "{raised:?}");
}

#[test]
fn planted_faults_are_found_on_their_channel() {
    let model = detector(0);
    for (name, channel, fault) in [
        ("tone", 0, tone as fn(usize, f32) -> f32),
        ("drift", 1, |time, value| value + 300.0 + time as f32 / 10.0),
        ("stuck", 1, |_, _| 1000.0),
        ("dropout", 0, |_, _| f32::NAN),
        ("a switch that moves", 2, |time, value| value + (time / 8 % 2 * 3) as f32),
    ] {
        let found = alarms(&model, None, &with_fault(machine(41, 2000), channel, fault));
        assert!(share(&found, Some(channel as u8)) > 0.9, "{name}: {found:?}");
    }
}

#[test]
fn after_learning_in_place_a_shifted_machine_is_normal_and_c_learns_the_same() {
    let model = detector(0);
    let shifted = |seed| with_fault(with_fault(machine(seed, 6000), 1, |_, y| y + 500.0), 0, |_, x| 1.5 * x);
    assert!(share(&alarms(&model, None, &shifted(51)), None) < 0.05);
    let decisions = Streamer::new(&model).unwrap().decide(shifted(53).as_flattened()).unwrap();
    let column =
        |feature: usize| decisions.iter().map(|decision| decision.features[feature].into()).collect();
    let baseline =
        Baseline::learn(&model, &(0..model.features.len()).map(column).collect::<Vec<_>>()).unwrap();
    assert!(share(&alarms(&model, Some(&baseline), &shifted(51)), None) > 0.9);
    assert!(share(&alarms(&model, Some(&baseline), &with_fault(shifted(51), 0, tone)), Some(0)) > 0.9);

    let folder = tempfile::tempdir().unwrap();
    let file = |name| folder.path().join(name);
    let header =
        c_header(&model, "m", Layout::Empty, &Rows::choose(&model, &Default::default()).unwrap()).unwrap();
    let samples: String = shifted(53).as_flattened().iter().map(|count| format!("{count},")).collect();
    let program = r#"
        #include <stdio.h>
        int main(void) {
            static m_stream stream;
            uint32_t baseline[M_BASELINE_WORDS], i;
            int32_t answer;
            m_start_baseline(baseline);
            for (i = 0; i < 6000; i++) if (m_push_i16(&stream, samples + 3 * i, &answer)) m_learn_i16(stream.features, baseline);
            for (i = 0; i < M_BASELINE_WORDS; i++) printf("%u ", baseline[i]);
            if (!m_is_baseline(baseline)) return 1;
            baseline[5] ^= 1;
            return m_is_baseline(baseline);
        }"#;
    std::fs::write(
        file("main.c"),
        format!("{header}\nstatic const int16_t samples[] = {{{samples}}};{program}"),
    )
    .unwrap();
    output_of(Command::new("gcc").args(["main.c", "-o", "main"]).current_dir(&folder)).unwrap();
    let words = output_of(&mut Command::new(file("main"))).unwrap();
    assert_eq!(Baseline(words.split_whitespace().map(|word| word.parse().unwrap()).collect()), baseline);

    baseline.save(&file("baseline")).unwrap();
    assert_eq!(Baseline::load(&file("baseline"), &model).unwrap(), baseline);
    for word in 0..baseline.0.len() {
        let mut damaged = baseline.clone();
        damaged.0[word] ^= 4;
        damaged.save(&file("baseline")).unwrap();
        assert!(Baseline::load(&file("baseline"), &model).is_err());
    }
}

#[test]
fn rows_raise_about_the_false_alarms_that_were_asked_for_despite_a_few_bad_ones() {
    let rows = |seed| {
        let mut random = random::stream(seed, "rows", 0);
        let regimes: Vec<f32> = (0..4000).map(|_| random.random_range(0..3_u8).into()).collect();
        let mut noise = || (0..4).map(|_| random.random_range(-1.0..1.0)).sum::<f32>();
        let mut column = |step: f32| regimes.iter().map(|regime| step * regime + noise()).collect();
        vec![column(10.0), column(-7.0), column(0.0)]
    };
    let mut columns: Vec<Vec<f32>> = rows(0);
    columns[2].iter_mut().step_by(200).for_each(|value| *value += 60.0);
    for asked in [0.01, 0.1] {
        let model =
            notice(Dataset::from_columns(columns.clone(), Target::Values(vec![0.0; 4000])), true, asked);
        let predictor = Predictor::new(&model).unwrap();
        let raised =
            predictor.answers_by_column(&rows(1)).unwrap().iter().map(Answer::number).sum::<f64>() / 4000.0;
        assert!((asked / 2.0..asked * 2.0).contains(&raised), "{raised} for {asked}");
        let odd = predictor
            .answers(&[vec![0.0, -14.0, 0.0], vec![10.0, -7.0, 60.0], vec![10.0, f32::NAN, 0.0]])
            .unwrap();
        assert!(odd.iter().all(|answer| answer.number() == 1.0));
        assert_eq!([1, 2].map(|row| odd[row].finding().unwrap().cause), [2, 1]);
    }
}

#[test]
fn a_fan_that_has_stopped_is_unknown() {
    let settings = Settings { recording: Some("run".into()), ..settings(128, 64) };
    let model = notice(crate::cut(&vibration(1, [0.2, 0.22]), &settings).value, false, 0.05);
    assert_eq!(model.output.labels(), ["healthy", "worn", "unknown"]);
    assert!(model.evaluate(&table(&vibration(2, [0.2, 0.22])), "state").unwrap().value.score() > 0.85);
    let stopped = Streamer::new(&model).unwrap().decide(&[0.0_f32; 256]).unwrap();
    assert_eq!(stopped.iter().map(|decision| decision.answer.number()).collect::<Vec<_>>(), [2.0; 3]);
}
