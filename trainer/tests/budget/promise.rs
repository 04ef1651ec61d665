//! A model that falls clearly short of its fit or its validation is never saved.

use spinney_trainer::Error;
use spinney_trainer::learn::Fit;
use spinney_trainer::learn::network::Network;
use spinney_trainer::model::Body;
use spinney_trainer::model::fitted::FittedBody;

use super::*;

const ROWS: usize = 400;

fn halves() -> Dataset {
    generated(ROWS, 2, 0, |row, _| row[0].into())
}

/// A network whose last layer is lost in rounding, but only when it learns from all rows.
struct Collapsing {
    tells_of_its_fit: bool,
}

impl Learner for Collapsing {
    fn name(&self) -> &'static str {
        "network"
    }

    fn fit(&self, data: &Dataset, run: Run<'_>) -> Result<Fit> {
        let mut fit = Network { hidden: vec![4], epochs: Some(200), ..Network::default() }.fit(data, run)?;
        if let FittedBody::Rounded(Body::Network(network)) = &mut fit.fitted.body
            && data.rows() == ROWS
        {
            network.layers.last_mut().unwrap().weights.iter_mut().for_each(|row| row.fill(0));
        }
        Ok(Fit { promise: fit.promise.filter(|_| self.tells_of_its_fit), ..fit })
    }
}

#[test]
fn a_named_learner_fails_with_the_cause() {
    for (tells_of_its_fit, scoring, source) in
        [(true, Scoring::Skip, "its fit"), (false, Scoring::Estimate, "validation")]
    {
        let options = Options { scoring, ..Options::default() };
        let error = train(halves(), &Collapsing { tells_of_its_fit }, &options, brief()).unwrap_err();
        for part in ["always answers `class", "a mean recall of 0.5000", &format!("where {source} promised")]
        {
            assert!(error.to_string().contains(part), "{error}");
        }
    }
}

#[test]
fn the_search_takes_its_next_candidate_or_fails_with_the_cause() {
    let (data, search) = (halves(), within(400, None));
    let refusal = || Error::model("it collapsed".into());
    let first = search.fit(&data, brief()).unwrap().findings.facts["winner"].clone();
    let accept = |model: &Model| if first == model.training.learner { Err(refusal()) } else { Ok(()) };
    let next = search.fit(&data, Run { accept: &accept, ..brief() }).unwrap().findings;
    assert_ne!(next.facts["winner"], first);
    assert!(next.notes.iter().any(|note| note.text.contains("its first choice: it collapsed")), "{next:?}");
    assert_eq!(search.fit(&data, Run { accept: &|_| Err(refusal()), ..brief() }).unwrap_err(), refusal());
}
