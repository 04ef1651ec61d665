//! The stated costs against linked programs on an emulated Cortex-M0+, for models that no price was fitted on.

use std::process::Command;

use spinney_boards::{output_of, root};
use spinney_tests::generated::shaped_model;
use spinney_trainer::export::cost::Form;

/// Prices are fitted on the seeds from 0.
const UNSEEN: u64 = 10_000;

#[test]
fn every_term_of_every_bill_has_a_price() {
    for (model, layout) in (UNSEEN..UNSEEN + 400).map(shaped_model) {
        for (form, floats) in
            [Form::Header, Form::Blob].into_iter().flat_map(|form| [(form, true), (form, false)])
        {
            let bill = layout.bill(&model, form, floats).unwrap();
            assert_eq!(bill.unpriced().collect::<Vec<_>>(), [""; 0]);
        }
    }
}

#[test]
fn stated_costs_hold_on_a_cortex_m0() {
    let (models, venv) = (tempfile::tempdir().unwrap(), root().join("target/costs-venv"));
    spinney_tests::priced::write(models.path(), UNSEEN..UNSEEN + 26).unwrap();
    output_of(Command::new("python3").args(["-m", "venv"]).arg(&venv)).unwrap();
    let python = || Command::new(venv.join("bin/python"));
    output_of(python().args("-m pip install --no-compile numpy pandas pyelftools unicorn==2.1.4".split(' ')))
        .unwrap();
    output_of(python().arg(root().join("bench/costs.py")).arg(models.path())).unwrap();
}
