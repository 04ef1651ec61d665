//! Scores a deployed model and its successor on rows that neither learned from.

use super::{Examples, Job, Scoring};
use crate::data::Novel;
use crate::data::table::Table;
use crate::learn::Run;
use crate::model::{Digest, Metrics};
use crate::score::Validation;
use crate::{Model, Result};

/// A deployed model knows a file or a wearer if it learned from this share of its examples. Less may be chance.
const SHARE_OF_A_GROUP: f64 = 0.1;

/// How a successor compares with the deployed model.
#[derive(Clone, Debug, PartialEq)]
pub enum Comparison {
    /// Both were scored on the same rows, which are new to both.
    Scores {
        /// The successor's figures.
        new: Box<Metrics>,
        /// The deployed model's.
        deployed: Box<Metrics>,
    },
    /// The deployed model learned from all of the rows, or from other rows of their groups.
    NoNewRows,
    /// The deployed model does not say which rows it learned from.
    NoRecord,
    /// Too few rows or groups could be held out.
    NoScore,
}

/// `job` is the one that made the `new` model.
pub(super) fn compare(old: &Model, new: &Model, job: &Job<'_>, run: Run<'_>) -> Result<Comparison> {
    let Some(score) = &new.training.score else { return Ok(Comparison::NoScore) };
    let digest = old.training.learned_from.as_ref();
    if let Scoring::On(table) = job.maker.options.scoring {
        return on_table(old, new, digest, table);
    }
    let Some(novel) = digest.and_then(|digest| job.maker.examples.novel_to(digest)) else {
        return Ok(Comparison::NoRecord);
    };
    let (data, rows) = (job.maker.examples.answers(), new_rows(job.maker.examples, &novel));
    if rows.is_empty() {
        return Ok(Comparison::NoNewRows);
    }
    let are_all_new = rows.len() == data.rows();
    let validation = if are_all_new {
        Validation::for_score(data, run.seed)
    } else {
        Validation::among(data, &rows, run.seed)
    };
    if validation.is_empty() {
        return Ok(Comparison::NoScore);
    }
    let new = if are_all_new && score.source == "held-out" && !job.scores_by_stretches() {
        score.metrics.clone()
    } else {
        job.refitted(&validation, run)?.score.metrics
    };
    let deployed = job.held_out(&validation, run, |_, _| Ok(old.clone()))?.score.metrics;
    Ok(Comparison::Scores { new: new.into(), deployed: deployed.into() })
}

/// The user vouches for a table's rows, so only those that the digest knows are left out.
fn on_table(old: &Model, new: &Model, digest: Option<&Digest>, table: &Table) -> Result<Comparison> {
    let [of_old, of_new] = [old, new].map(|model| model.answers_for(table, &old.target));
    let (of_old, of_new) = (of_old?.value, of_new?.value);
    let novel = digest.and_then(|digest| of_old.novel_to(digest, old));
    let is_new = |&row: &usize| novel.as_ref().is_none_or(|novel| novel[row] == Novel::Yes);
    let rows: Vec<_> = (0..of_old.answers.len()).filter(is_new).collect();
    if rows.is_empty() {
        return Ok(Comparison::NoNewRows);
    }
    Ok(Comparison::Scores {
        new: of_new.metrics_of(&rows)?.into(),
        deployed: of_old.metrics_of(&rows)?.into(),
    })
}

/// The examples that are new to the deployed model. One of a file or a wearer that it knows is not, since the new
/// model is scored without any of that group. Blocks of time have no such meaning.
fn new_rows(examples: &Examples, novel: &[Novel]) -> Vec<usize> {
    let count = |rows: &[usize], kind: Novel| rows.iter().filter(|&&row| novel[row] == kind).count() as f64;
    let is_known = |rows: &Vec<usize>| {
        let known = count(rows, Novel::No);
        !examples.grouping().has_blocks()
            && known > SHARE_OF_A_GROUP * (known + count(rows, Novel::Yes)).max(10.0)
    };
    let groups = examples.answers().units().into_iter().filter(|rows| !is_known(rows));
    let mut rows: Vec<_> = groups.flatten().filter(|&row| novel[row] == Novel::Yes).collect();
    rows.sort_unstable();
    rows
}
