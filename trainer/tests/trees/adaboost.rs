use spinney_trainer::learn::trees::AdaBoost;

use super::*;

fn stumps(trees: usize) -> AdaBoost {
    AdaBoost { trees: Some(trees), ..AdaBoost::default() }
}

fn figures(fit: &Fit, name: &str) -> Vec<f64> {
    curve(fit, name).points.iter().map(|point| point.1).collect()
}

#[test]
fn three_rounds_follow_the_worked_weights() {
    // The first stump misses row 7, which then holds 1/2 and the others 1/14 each. The second
    // misses rows 4 to 6, which then hold 1/6 each; rows 0 to 3 hold 1/22 each, and the third misses them.
    let data = classes(vec![counting(8)], vec![1, 1, 1, 1, 0, 0, 0, 1]);
    let fit = fit(&stumps(3), &data);
    let errors = [1.0 / 8.0, 3.0 / 14.0, 4.0 / 22.0];
    assert_all_near(&figures(&fit, "round_error"), &errors, 1e-12);
    assert_all_near(
        &figures(&fit, "round_beta"),
        &errors.map(|error| 0.5 * ((1.0 - error) / error).ln()),
        1e-12,
    );
    assert_eq!(predictions(&stumps(3), &data, &data.columns), [1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 1.0]);
}

#[test]
fn one_stump_gives_its_accuracy_as_its_probability() {
    let data = classes(vec![counting(8)], vec![1, 1, 1, 1, 0, 0, 0, 1]);
    let Answer::Class { probabilities, .. } = &answers(&stumps(1), &data, &[vec![0.0]])[0] else {
        panic!("not a class")
    };
    assert_near(probabilities[1].into(), 7.0 / 8.0, 1e-3);
}

#[test]
fn many_classes_add_to_beta() {
    let fit = fit(&stumps(2), &classes(vec![counting(3)], vec![0, 1, 2]));
    assert_all_near(&figures(&fit, "round_error"), &[1.0 / 3.0, 1.0 / 6.0], 1e-12);
    assert_near(figures(&fit, "round_beta")[0], 0.5 * 2.0_f64.ln() + 0.5 * 2.0_f64.ln(), 1e-12);
}

#[test]
fn a_perfect_or_a_useless_stump_ends_the_training() {
    let perfect = classes(vec![counting(4)], vec![0, 0, 1, 1]);
    let useless = classes(vec![vec![0.0, 0.0, 1.0, 1.0], vec![0.0, 1.0, 0.0, 1.0]], vec![0, 1, 1, 0]);
    for (data, why) in [(&perfect, "correctly"), (&useless, "chance")] {
        let fit = fit(&stumps(50), data);
        assert!(fact(&fit, "rounds") == 1.0 && fit.findings.notes[0].text.contains(why));
    }
    assert_eq!(predictions(&stumps(50), &perfect, &perfect.columns), [0.0, 0.0, 1.0, 1.0]);
    let deeper = AdaBoost { limits: depth(2), ..stumps(50) };
    assert_eq!(predictions(&deeper, &useless, &useless.columns), [0.0, 1.0, 1.0, 0.0]);
}

#[test]
fn stumps_score_as_scikit_learns_do() {
    assert_near(score(&stumps(200), &shipped("pendigits")), 0.7314, 0.005);
}

#[test]
fn validation_chooses_enough_rounds_for_a_diagonal() {
    let diagonal = |seed| {
        let (a, b) = (noise(seed, 400), noise(seed + 1, 400));
        let above = a.iter().zip(&b).map(|(a, b)| u16::from(a > b)).collect();
        classes(vec![a, b], above)
    };
    let data = [diagonal(0), diagonal(2)];
    assert!(score(&stumps(1), &data) < 0.8 && score(&AdaBoost::default(), &data) > 0.93);
}
