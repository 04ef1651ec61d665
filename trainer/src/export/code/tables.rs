//! The tables of a C header: the size form's, and the self-test's.

use minijinja::value::Serde;
use minijinja::{Value, context};
use spinney_runtime::{Row, Vectors};

use super::literal::hex_lines;
use crate::Result;
use crate::export::blob::linear_words;
use crate::export::blob::packed::Packed;
use crate::model::{Ensemble, Leaves, Linear};

/// The blob's stream of bits, and the constants that specialise its walker.
pub fn packed(ensemble: &Ensemble, features: usize) -> Result<Value> {
    let Packed { widths, mut stream, .. } = Packed::new(ensemble, features)?;
    // A read takes up to five bytes, from the one that its field starts in.
    stream.extend([0; 4]);
    let weights = || ensemble.trees.iter().map(|member| member.weight);
    let splits = || ensemble.trees.iter().map(|member| member.tree.splits());
    let head = usize::from(widths.count + widths.weight + widths.score);
    let (split, leaf) = (usize::from(widths.split), usize::from(widths.leaf));
    let tree_bits: usize = splits().map(|splits| head + splits * (2 + split + leaf) + leaf).sum();
    Ok(context! {
        widths => Serde(widths),
        end => widths.trees_at as usize + tree_bits,
        length => stream.len(),
        bytes => hex_lines(&stream),
        bias => Serde(&ensemble.bias),
        one_bias => ensemble.bias.iter().all(|&bias| bias == ensemble.bias[0]),
        trees => ensemble.trees.len(),
        one_weight => weights().min().filter(|&least| Some(least) == weights().max()),
        fewest_splits => splits().min(),
        most_splits => splits().max(),
        whole => ensemble.has_whole_thresholds(),
        leaves => match ensemble.leaves {
            Leaves::Votes => "votes",
            Leaves::Numbers => "numbers",
            Leaves::Vectors(_) => "vectors",
        },
    })
}

/// The blob's words for a linear model.
pub fn terms(linear: &Linear) -> Value {
    let words = linear_words(linear);
    context! {
        length => words.len(),
        words => hex_lines(&words),
        has_categories => linear.terms.iter().any(|term| term.category.is_some()),
    }
}

/// A file of test vectors as a table for each type of row, with a word for each number.
pub fn cases(vectors: &[u8]) -> Result<Value> {
    let (mut floats, mut integers) = (Vec::new(), Vec::new());
    for case in Vectors::from_bytes(vectors)? {
        let (table, mut words): (_, Vec<u32>) = match case.row {
            Row::Floats(row) => (&mut floats, bytemuck::cast_slice(row).to_vec()),
            Row::Integers(row) => (&mut integers, row.iter().map(|&x| (x as u16).into()).collect()),
        };
        words.push(case.answer);
        words.extend(case.probabilities.iter().map(|probability| probability.to_bits()));
        table.push(hex_lines(&words));
    }
    Ok(context! { cases => context! { f32 => floats, i16 => integers } })
}
