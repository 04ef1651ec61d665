//! How a table becomes windows.

use spinney_trainer::cli::wording::sentence;
use spinney_trainer::data::Target;
use spinney_trainer::data::table::{Roles, Task};
use spinney_trainer::data::window::{Settings, Signals, Windows};
use spinney_trainer::export::Streamer;

use crate::stream::peak_detector;
use crate::{cut, roles, settings, table};

/// Each window's recording, start and peak, and the notes.
fn peaks(csv: &str) -> (Vec<(String, usize, i16)>, String) {
    let model = peak_detector(4, 1);
    let signals = Signals::read(&table(csv), model.window.as_ref().unwrap()).unwrap();
    let decisions = Streamer::new(&model).unwrap().decide_all(&signals.value).unwrap();
    let rows = signals.value.recordings.iter().zip(decisions).flat_map(|(recording, decisions)| {
        decisions
            .into_iter()
            .map(|decision| (recording.name.clone(), decision.start, decision.features[0] / 2))
    });
    (rows.collect(), signals.notes.iter().map(sentence).collect::<String>())
}

#[test]
fn no_window_spans_two_recordings_and_a_short_one_shifts_nothing() {
    let runs = [("007", 0..5), ("b", 5..8), ("7", 8..16), ("007", 16..20)];
    let rows: String =
        runs.into_iter().flat_map(|(name, rows)| rows.map(move |x| format!("{name},{x}\n"))).collect();
    let (found, notes) = peaks(&format!("run,x\n{rows}"));
    let expected = [("007", 0, 3), ("7", 0, 11), ("7", 4, 15), ("007", 0, 19)];
    assert_eq!(found, expected.map(|(name, start, peak)| (name.to_owned(), start, peak)));
    assert!(notes.contains("Skipped 1 recording shorter"), "{notes}");
}

#[test]
fn a_missing_sample_keeps_its_place_however_it_is_written() {
    for (csv, name) in [
        ("run,x\na,1\na,2\na,3\na,9\na,NaN\na,1\na,\na,1\n", "a"),
        ("run,x\na,1\na,2\na,3\na,9\n,\na,1\n,\na,1\n,\n", "a"),
        ("run,x\na,1\na,2\na,3\na,9\nNA,NA\na,1\nNaN,NaN\na,1\n", "a"),
        ("x\n1\n2\n3\n9\n\n1\n\n1\n\n", "log.csv"),
    ] {
        let (found, notes) = peaks(csv);
        assert_eq!(found, [(name.to_owned(), 0, 9), (name.to_owned(), 4, 9)], "{csv}");
        assert!(notes.contains("Filled 2 missing values"), "{notes}");
    }
}

#[test]
fn a_window_gets_its_commonest_label_or_its_mean_value() {
    let states = "1,1,1,2, 1,2,2,1, 1,1,2,2, ,,,, ,2,,".split(',');
    let rows: String = states.zip([3, 1].iter().cycle()).map(|(state, x)| format!("{x},{state}\n")).collect();
    let target = |task| {
        let roles = Roles { task: Some(task), ..roles() };
        let windows =
            Windows::cut(&table(&format!("x,state\n{rows}")), &roles, &settings(4, 4)).unwrap().value;
        assert_eq!(windows.starts(), [0, 4, 8, 16]);
        windows.answers().target.clone()
    };
    assert!(
        matches!(target(Task::Classification), Target::Classes { indices, .. } if indices == [0, 0, 1, 1])
    );
    assert_eq!(target(Task::Regression), Target::Values(vec![1.25, 1.5, 1.5, 2.0]));
}

fn sessions() -> String {
    let row = |row: usize| {
        format!(
            "{},{},{:.2},{},{}\n",
            row / 333,
            row / 999,
            row as f64 / 50.0,
            row * row / 7 % 1009,
            row / 333 % 2
        )
    };
    "run,subject,t,x,state\n".to_owned() + &(0..3996).map(row).collect::<String>()
}

#[test]
fn overlapping_windows_are_always_in_one_group() {
    for (recording, group, groups) in [
        (None, None, 5),
        (Some("run"), None, 12),
        (None, Some("subject"), 4),
        (Some("run"), Some("subject"), 4),
    ] {
        let roles = Roles { group: group.map(Into::into), ..roles() };
        let settings = Settings { recording: recording.map(Into::into), ..settings(32, 5) };
        let windows = Windows::cut(&table(&sessions()), &roles, &settings).unwrap().value;
        let placed: Vec<_> =
            windows.starts().iter().zip(windows.answers().groups.as_ref().unwrap()).collect();
        assert_eq!(placed.chunk_by(|a, b| a.1 == b.1).count(), groups);
        assert!(placed.windows(2).all(|pair| pair[0].1 == pair[1].1 || pair[1].0 - pair[0].0 >= 32));
    }
}

#[test]
fn identifiers_and_clocks_are_no_channels() {
    let notes = cut(&sessions(), &settings(32, 16)).notes.iter().map(sentence).collect::<String>();
    assert!(
        ["run", "subject", "t"].iter().all(|name| notes.contains(&format!("Left out `{name}`"))),
        "{notes}"
    );
    assert!(!notes.contains("`x`"), "{notes}");
}

#[test]
fn impossible_settings_name_their_cause() {
    let values = Roles { task: Some(Task::Regression), ..roles() };
    for (settings, cause) in [
        (settings(3, 1), "window must be from 4 to 4096, not 3"),
        (settings(8, 0), "hop must be from 1"),
        (settings(4096, 1), "the longest has 3996"),
        (Settings { vote: Some(3), ..settings(8, 4) }, "vote needs classes"),
        (Settings { recording: Some("take".into()), ..settings(8, 4) }, "take"),
        (Settings { statistics: Some(vec!["median".into()]), ..settings(8, 4) }, "not `median`"),
    ] {
        let error = Windows::cut(&table(&sessions()), &values, &settings).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn an_event_too_short_to_label_a_window_is_an_error_or_a_warning() {
    let log = |second: &str| {
        let state = |row: usize| {
            if row % 40 < 2 {
                "knock"
            } else if row < 200 {
                "idle"
            } else {
                second
            }
        };
        "x,state\n".to_owned()
            + &(0..400).map(|row| format!("{},{}\n", row * 7 % 11, state(row))).collect::<String>()
    };
    let error = Windows::cut(&table(&log("idle")), &roles(), &settings(16, 8)).unwrap_err().to_string();
    for message in [error, cut(&log("busy"), &settings(16, 8)).notes.iter().map(sentence).collect::<String>()]
    {
        assert!(message.contains("no window has `knock`"), "{message}");
    }
}
