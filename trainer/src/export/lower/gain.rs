//! What a leaf adds to the scores.

use tinyvec::TinyVec;

/// The amount for each score, in their order and without the zeros. Most leaves have one, which needs no allocation.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gain(TinyVec<[(usize, i64); 1]>);

impl Gain {
    /// Each score that changes, and its amount.
    pub fn amounts(&self) -> impl Iterator<Item = (usize, i64)> {
        self.0.iter().copied()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn of(&self, score: usize) -> i64 {
        self.place_of(score).map_or(0, |place| self.0[place].1)
    }

    pub fn add(&mut self, score: usize, amount: i64) {
        match self.place_of(score) {
            Ok(place) if self.0[place].1 == -amount => drop(self.0.remove(place)),
            Ok(place) => self.0[place].1 += amount,
            Err(place) if amount != 0 => self.0.insert(place, (score, amount)),
            Err(_) => {}
        }
    }

    pub fn add_all(&mut self, other: &Self, sign: i64) {
        other.amounts().for_each(|(score, amount)| self.add(score, sign * amount));
    }

    fn place_of(&self, score: usize) -> Result<usize, usize> {
        self.0.binary_search_by_key(&score, |entry| entry.0)
    }
}
