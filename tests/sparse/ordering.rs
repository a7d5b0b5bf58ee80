//! The order of elimination is about as good as METIS's, however the matrix is numbered.

use tautcloth::sparse::{Cholesky, Error, Options, SymmetricMatrix};
use tautcloth::{Result, Triplet};

use crate::common::*;

/// CHOLMOD's count of the flops of `hang` at 64², in the order of METIS 5.1.
const BY_METIS: f64 = 4.50e8;

fn sheet() -> Result<(usize, Vec<Triplet>)> {
    let matrix = hang(64, 1e4)?.step_matrix(FRAME)?;
    Ok((matrix.order(), matrix.triplets().collect()))
}

fn flops(order: usize, triplets: impl IntoIterator<Item = Triplet>) -> Result<f64> {
    unpadded_flops(&SymmetricMatrix::from_triplets(order, triplets)?)
}

#[test]
fn a_sheet_in_rows_or_shuffled() -> Result<()> {
    let ((order, triplets), mut random) = (sheet()?, fastrand::Rng::with_seed(3));
    let mut nodes: Vec<usize> = (0..order / 3).collect();
    for _ in 0..4 {
        let row = |old: usize| 3 * nodes[old / 3] + old % 3;
        let flops = flops(order, triplets.iter().map(|&(i, j, value)| (row(i), row(j), value)))?;
        assert!(flops <= 1.1 * BY_METIS, "{flops:e}");
        random.shuffle(&mut nodes);
    }
    Ok(())
}

#[test]
fn sheets_whose_nodes_take_turns() -> Result<()> {
    let (order, triplets) = sheet()?;
    let copies = (0..3).flat_map(|copy| {
        let row = move |old: usize| 9 * (old / 3) + 3 * copy + old % 3;
        triplets.iter().map(move |&(i, j, value)| (row(i), row(j), value))
    });
    assert!(flops(3 * order, copies)? <= 3.0 * 1.1 * BY_METIS);
    Ok(())
}

/// One more row that touches all adds one entry to each column, which is next to nothing.
#[test]
fn a_sheet_with_a_hub() -> Result<()> {
    let (order, triplets) = sheet()?;
    let spokes = (0..=order).flat_map(|row| [(row, order, 1.0), (order, row, 1.0)]);
    assert!(flops(order + 1, triplets.into_iter().chain(spokes))? <= 1.1 * BY_METIS);
    Ok(())
}

/// From the leaves inward it has no fill, so all that is stored is the padding of small fronts.
#[test]
fn the_factor_of_a_tree_grows_only_with_its_order() -> Result<()> {
    let (order, mut random) = (20_000, fastrand::Rng::with_seed(4));
    let edges = (1..order).map(|node| (node, node - 1 - random.usize(..node.min(3))));
    let entries = edges.flat_map(|(a, b)| [(a, a, 2.0), (b, b, 2.0), (a, b, -1.0), (b, a, -1.0)]);
    let matrix = SymmetricMatrix::from_triplets(order, entries)?;
    assert!(Cholesky::analyse(&matrix)?.factor_entries() < 32 * order);
    Ok(())
}

/// Past its first few rows, the factor of an expander is dense.
#[test]
fn a_graph_with_no_good_cut_is_refused_with_its_true_need() -> Result<()> {
    let (order, mut random) = (3000, fastrand::Rng::with_seed(5));
    let edges = (0..4 * order).map(|edge| (edge / 4, random.usize(..order)));
    let matrix =
        SymmetricMatrix::from_triplets(order, edges.flat_map(|(a, b)| [(a, b, 1.0), (b, a, 1.0)]))?;
    let analyse = |limit| Cholesky::analyse_with(&matrix, Options::default().memory_limit(limit));
    let Err(Error::OverMemoryLimit { bytes, .. }) = analyse(1000) else { panic!("not refused") };
    assert!(analyse(bytes - 1).is_err() && analyse(bytes).is_ok());
    Ok(())
}
