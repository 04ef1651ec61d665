//! The little linear algebra that the solvers need. Libraries pick their kernels, and with them
//! the order of sums, by the host's processor; these give the same bits everywhere.

/// The inner product, summed in eight fixed lanes so that it vectorises.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..8 {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    lanes.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// `sum += factor * values`.
pub fn add_scaled(sum: &mut [f64], factor: f64, values: &[f64]) {
    for (sum, value) in sum.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

/// The element-wise product.
pub fn product(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a * b).collect()
}

/// `Xᵀ diag(weights) X`.
pub fn gram(columns: &[Vec<f64>], weights: &[f64]) -> Vec<Vec<f64>> {
    let mut gram = vec![vec![0.0; columns.len()]; columns.len()];
    for (i, column) in columns.iter().enumerate() {
        let weighted = product(column, weights);
        for j in 0..=i {
            gram[i][j] = dot(&weighted, &columns[j]);
            gram[j][i] = gram[i][j];
        }
    }
    gram
}

/// Solves `A x = b` by Cholesky's method, given each row of `A` up to the diagonal. Gives `None`
/// unless `A` is positive definite.
pub fn solve_definite(mut lower: Vec<Vec<f64>>, mut b: Vec<f64>) -> Option<Vec<f64>> {
    for i in 0..lower.len() {
        let (done, rest) = lower.split_at_mut(i);
        let row = &mut rest[0];
        for (j, above) in done.iter().enumerate() {
            row[j] = (row[j] - dot(&row[..j], &above[..j])) / above[j];
        }
        row[i] = Some(row[i] - dot(&row[..i], &row[..i])).filter(|&pivot| pivot > 0.0)?.sqrt();
        b[i] = (b[i] - dot(&row[..i], &b[..i])) / row[i];
    }
    Some(back_substitute(&lower, b))
}

/// Solves `R x = b` for an upper triangular `R`, given each of its columns down to the diagonal.
pub fn back_substitute(columns: &[Vec<f64>], mut b: Vec<f64>) -> Vec<f64> {
    for (i, column) in columns.iter().enumerate().rev() {
        b[i] /= column[i];
        let solved = b[i];
        add_scaled(&mut b[..i], -solved, column);
    }
    b
}
