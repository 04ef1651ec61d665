use std::fs;
use std::path::Path;

use assert_cmd::Command;
use spinney_trainer::learn::trees::SingleTree;
use spinney_trainer::model::{Curve, Tradeoff};
use spinney_trainer::report::Report;

use super::*;

fn page(model: &Model, data: &Dataset) -> String {
    let report = Report {
        is_held_out: false,
        model,
        model_path: Path::new("model.json"),
        export_from: "",
        scored: &spinney_trainer::data::Scored::of(model, data.clone()).unwrap(),
        data_name: "rows",
        data_notes: &[],
    };
    report.html().unwrap()
}

fn section<'a>(page: &'a str, id: &str) -> &'a str {
    let (_, rest) = page.split_once(&format!("<section id=\"{id}\">")).unwrap_or_else(|| panic!("no {id}"));
    rest.split_once("</section>").unwrap().0
}

fn curve(name: &str, points: Vec<(f64, f64)>) -> Curve {
    Curve { name: name.into(), x: "bytes".into(), y: "validation score".into(), points, chosen: Some(800.0) }
}

#[test]
fn the_command_shows_what_evaluate_measures_and_spares_its_inputs() {
    let folder = tempfile::tempdir().unwrap();
    let rows: String = (0..60)
        .map(|row| format!("{},{}\n", row * 7 % 60, u8::from(row * 7 % 60 > 40 || row % 9 == 0)))
        .collect();
    fs::write(folder.path().join("in.csv"), format!("x,t\n{rows}")).unwrap();
    let run = |arguments: &str| {
        Command::new(env!("CARGO_BIN_EXE_trainer")).current_dir(&folder).args(arguments.split(' ')).assert()
    };
    run("train in.csv --target t --model logistic --threshold 0.25 --positive 1").success();
    run("report model.json in.csv").success();
    let evaluated = run("evaluate model.json in.csv --json").success();
    let metrics: serde_json::Value = serde_json::from_slice(&evaluated.get_output().stdout).unwrap();

    let page = fs::read_to_string(folder.path().join("report.html")).unwrap();
    assert!(section(&page, "scores").contains(&format!("{:.4}", metrics["accuracy"].as_f64().unwrap())));
    assert!(section(&page, "scores").contains("flatter"));
    assert!(
        section(&page, "confusion").contains(&format!(">{}</td></tr></table>", metrics["confusion"][1][1]))
    );
    assert!(section(&page, "threshold").contains("this model: 0.25"));
    run("report model.json in.csv -o in.csv").code(2);
    run("report model.json in.csv -o model.json").code(2);
}

#[test]
fn the_parts_of_the_blob_add_up_to_it() {
    let data = overlapping(100, 1, 1);
    let model = fit(&data, &forest(false));
    let page = page(&model, &data);
    let parts = section(&page, "bytes").split("<td>").filter_map(|cell| cell.strip_suffix(" B</td>"));
    let blob =
        spinney_trainer::export::blob::encode(&model, spinney_trainer::export::Optimize::Speed).unwrap();
    assert_eq!(parts.map(|bytes| bytes.parse::<usize>().unwrap()).sum::<usize>(), blob.len());
}

#[test]
fn a_search_for_a_budget_is_drawn_in_place_of_the_one_point() {
    let data = overlapping(100, 1, 1);
    let mut model = fit(&data, &forest(false));
    let dots = |model: &Model| section(&page(model, &data), "flash").matches("<circle").count();
    assert_eq!(dots(&model), 1);
    let tried = |(bytes, score)| Tradeoff {
        reads: String::new(),
        bytes,
        comparisons: 9,
        flash: bytes + 500,
        cycles: 0,
        score,
        learner: "gbdt".into(),
        chosen: bytes == 400,
    };
    model.training.findings.tradeoffs = [(200, 0.7), (400, 0.8), (800, 0.9)].map(tried).into();
    assert_eq!(dots(&model), 3);
}

#[test]
fn any_curve_and_any_scale_of_values_can_be_drawn() {
    for values in [[5.0, 5.0], [0.0, 0.0], [1e-30, 2e-30], [-1e30, 1e30], [1e6, 1e6 + 0.5]] {
        let data = Dataset::from_columns(vec![vec![0.0, 1.0]], Target::Values(values.into()));
        let mut model = fit(&data, &SingleTree::default());
        model.training.findings.curves = vec![
            curve("empty", vec![]),
            curve("flat", vec![(800.0, 1.0), (800.0, 1.0 + f64::EPSILON)]),
            curve("huge", vec![(f64::MIN, f64::MAX), (1e-90, -1e90), (1e90, 5e-324)]),
        ];
        let page = page(&model, &data);
        assert_eq!(section(&page, "predicted").matches("<circle").count(), 4);
        assert_eq!(section(&page, "choices").matches("<svg").count(), 3);
    }
}
