//! Three solvers on a chain of unit springs between two walls. Its determinant is `n + 1`, and under unit loads
//! node `i`, from 1, moves by `i (n + 1 - i) / 2`.

use tautcloth::nalgebra::{DMatrix, DVector};
use tautcloth::nalgebra_sparse::factorization::CscCholesky;
use tautcloth::sparse::{self, Backend, Cholesky, Options, SymmetricMatrix};
use tautcloth::{Result, Triplet, with_threads};

const N: usize = 50;

fn chain(diagonal: f64) -> Result<SymmetricMatrix, sparse::Error> {
    let beside = (1..N).flat_map(|row| [(row, row - 1, -1.0), (row - 1, row, -1.0)]);
    let triplets: Vec<Triplet> = (0..N).map(|row| (row, row, diagonal)).chain(beside).collect();
    SymmetricMatrix::from_triplets(N, triplets)
}

fn assert_solved(moves: &[f64]) {
    assert_eq!(moves.len(), N);
    assert!(
        moves
            .iter()
            .zip(1..)
            .all(|(found, i)| (found - (i * (N + 1 - i)) as f64 / 2.0).abs() < 1e-8)
    );
}

#[test]
fn main() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    chain(2.0)?.save_matrix_market(folder.path().join("chain.mtx"))?;
    sparse::save_vector(folder.path().join("loads.mtx"), &[1.0; N])?;
    let matrix = SymmetricMatrix::load_matrix_market(folder.path().join("chain.mtx"))?;
    let loads: Vec<f64> = sparse::load_vector(folder.path().join("loads.mtx"))?;
    assert_eq!((matrix.order(), matrix.stored_entries()), (N, 2 * N - 1));
    assert_eq!(SymmetricMatrix::from_lower_triplets(N, matrix.lower_triplets())?, matrix);
    assert_eq!(SymmetricMatrix::from_sprs(&matrix.to_sprs())?, matrix);

    for backend in [Backend::Multifrontal, Backend::Faer] {
        let mut cholesky = Cholesky::analyse_with(
            &matrix,
            Options::default().backend(backend).memory_limit(1 << 30),
        )?;
        with_threads(2, || Ok(cholesky.factorise(&matrix)?))?;
        let (mut moves, mut columns) = (loads.clone(), DMatrix::repeat(N, 2, 1.0));
        cholesky.solve(&mut moves)?;
        cholesky.solve_many(&mut columns)?;
        assert_solved(&moves);
        assert_solved(columns.column(1).as_slice());
        assert!(matrix.multiply(&moves)?.iter().all(|load| (load - 1.0).abs() < 1e-9));
        assert!((cholesky.log_determinant()? - (N as f64 + 1.0).ln()).abs() < 1e-9);
        assert!(
            matches!(cholesky.factorise(&chain(1.0)?), Err(sparse::Error::NotPositiveDefinite { row, .. }) if row < N)
        );
    }
    assert_solved(
        CscCholesky::factor(&matrix.to_nalgebra()).unwrap().solve(&DVector::from(loads)).as_slice(),
    );
    Ok(())
}
