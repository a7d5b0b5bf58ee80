//! The sparse matrix and its Cholesky solver, against dense and third-party arithmetic.

#[path = "../common/mod.rs"]
mod common;
mod ordering;
mod stepping;

use common::*;
use faer::linalg::solvers::Solve;
use faer::sparse::SparseColMat;
use tautcloth::nalgebra::{DMatrix, DVector};
use tautcloth::sparse::{Backend, Cholesky, Error, Options, SymmetricMatrix};
use tautcloth::{Result, Triplet, Want, with_threads};

const BACKENDS: [Backend; 2] = [Backend::Multifrontal, Backend::Faer];

/// A random graph's Laplacian plus the identity, with repeated entries.
fn random_triplets(random: &mut fastrand::Rng, order: usize) -> Vec<Triplet> {
    let mut triplets: Vec<Triplet> = (0..order).map(|row| (row, row, 1.0)).collect();
    for _ in 0..random.usize(..=3 * order) {
        let (a, b, weight) = (random.usize(..order), random.usize(..order), random.f64());
        triplets.extend([(a, a, weight), (b, b, weight), (a, b, -weight), (b, a, -weight)]);
    }
    random.shuffle(&mut triplets);
    triplets
}

/// The same with nodes of up to seven rows, which are coupled by full blocks.
fn random_blocks(random: &mut fastrand::Rng, nodes: usize) -> Result<SymmetricMatrix> {
    let mut starts = vec![0];
    (0..nodes).for_each(|node| starts.push(starts[node] + random.usize(1..=7)));
    let mut triplets: Vec<Triplet> = (0..starts[nodes]).map(|row| (row, row, 1.0)).collect();
    for _ in 0..random.usize(..=3 * nodes) {
        let rows = [0; 2].map(|_| random.usize(..nodes)).map(|node| starts[node]..starts[node + 1]);
        let slope: Vec<_> =
            rows.into_iter().flatten().map(|row| (row, random.f64() - 0.5)).collect();
        triplets.extend(
            slope.iter().flat_map(|&(i, a)| slope.iter().map(move |&(j, b)| (i, j, a * b))),
        );
    }
    Ok(SymmetricMatrix::from_triplets(starts[nodes], triplets)?)
}

fn factorise(matrix: &SymmetricMatrix, backend: Backend) -> Result<Cholesky> {
    let mut cholesky = Cholesky::analyse_with(matrix, Options::default().backend(backend))?;
    cholesky.factorise(matrix)?;
    Ok(cholesky)
}

fn dense(order: usize, triplets: impl IntoIterator<Item = Triplet>) -> DMatrix<f64> {
    let mut matrix = DMatrix::zeros(order, order);
    triplets.into_iter().for_each(|(row, column, value)| matrix[(row, column)] += value);
    matrix
}

#[test]
fn solves_agree_with_dense_elimination() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(6);
    for (order, backend) in (1..30).chain([150, 300, 500]).flat_map(|n| BACKENDS.map(|by| (n, by)))
    {
        let triplets = random_triplets(&mut random, order);
        let matrix = SymmetricMatrix::from_triplets(order, triplets.clone())?;
        let right = DVector::from_fn(order, |_, _| random.f64());
        let mut solution = right.clone();
        let cholesky = factorise(&matrix, backend)?;
        cholesky.solve(solution.as_mut_slice())?;
        let product = DVector::from_vec(matrix.multiply(solution.as_slice())?);
        assert_close((product - &right).amax(), 0.0, 1e-12);
        let lu = dense(order, triplets).lu();
        let log_determinant = lu.u().diagonal().iter().map(|pivot| pivot.abs().ln()).sum();
        assert_close(cholesky.log_determinant()?, log_determinant, 1e-10);
        assert_close((solution - lu.solve(&right).unwrap()).amax(), 0.0, 1e-12);
    }
    Ok(())
}

#[test]
fn blocks_of_any_width_agree_with_faer_for_one_vector_or_many() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(9);
    for nodes in (1..60).chain([200, 600]) {
        let matrix = random_blocks(&mut random, nodes)?;
        let rights = DMatrix::from_fn(matrix.order(), random.usize(..40), |_, _| random.f64());
        let (ours, faer) = (factorise(&matrix, BACKENDS[0])?, factorise(&matrix, BACKENDS[1])?);
        assert_close(ours.log_determinant()?, faer.log_determinant()?, 1e-9);
        let (mut together, mut expected, mut singly) = (rights.clone(), rights.clone(), rights);
        ours.solve_many(&mut together)?;
        faer.solve_many(&mut expected)?;
        for column in singly.as_mut_slice().chunks_mut(matrix.order()) {
            ours.solve(column)?;
        }
        assert_eq!(together, singly);
        assert_close((together - expected).norm(), 0.0, 1e-11);
    }
    Ok(())
}

/// The matrix `I + 1 1ᵀ` of order 7 has the determinant 8, and takes a vector of ones to eights.
#[test]
fn the_scale_of_a_matrix_does_not_matter() -> Result<()> {
    for scale in [1e-300, 1e-170, 1.0, 1e170, 1e300_f64] {
        let entries =
            (0..49).map(|at| (at / 7, at % 7, if at % 8 == 0 { 2.0 * scale } else { scale }));
        let cholesky = factorise(&SymmetricMatrix::from_triplets(7, entries)?, BACKENDS[0])?;
        let mut solution = [8.0 * scale; 7];
        cholesky.solve(&mut solution)?;
        solution.into_iter().for_each(|entry| assert_close(entry, 1.0, 1e-14));
        assert_close(cholesky.log_determinant()?, 8_f64.ln() + 7.0 * scale.ln(), 1e-11);
    }
    Ok(())
}

#[test]
fn a_missing_diagonal_entry_is_a_bad_pivot() -> Result<()> {
    for (missing, backend) in (0..4).flat_map(|row| BACKENDS.map(|by| (row, by))) {
        let entries = (0..16).map(|at| (at / 4, at % 4, if at % 5 == 0 { 9.0 } else { 1.0 }));
        let matrix = SymmetricMatrix::from_triplets(
            4,
            entries.filter(|at| (at.0, at.1) != (missing, missing)),
        )?;
        assert_refused(factorise(&matrix, backend), &[&format!("row {missing} ")]);
    }
    Ok(())
}

/// Large enough for many tasks and for tiled fronts, and in many pieces.
#[test]
fn solves_agree_with_faer_and_have_the_same_bits_on_any_number_of_threads() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(8);
    let mut matrices = vec![hang(40, 1e4)?.step_matrix(FRAME)?];
    for order in [0, 1500, 2500] {
        matrices.push(SymmetricMatrix::from_triplets(order, random_triplets(&mut random, order))?);
    }
    matrices.push(SymmetricMatrix::from_triplets(5000, (0..5000).map(|row| (row, row, 2.0)))?);
    for matrix in matrices {
        let right: Vec<f64> = (0..matrix.order()).map(|_| random.f64()).collect();
        let solve = |threads| {
            with_threads(threads, || {
                let (mut cholesky, mut solution) = (Cholesky::analyse(&matrix)?, right.clone());
                cholesky.factorise(&matrix)?;
                cholesky.solve(&mut solution)?;
                Ok(solution)
            })
        };
        let solution = solve(1)?;
        assert!(solution == solve(2)? && solution == solve(7)?);

        let entries: Vec<_> =
            matrix.lower_triplets().map(|(i, j, x)| faer::sparse::Triplet::new(i, j, x)).collect();
        let lower =
            SparseColMat::try_new_from_triplets(matrix.order(), matrix.order(), &entries).unwrap();
        let expected =
            lower.sp_cholesky(faer::Side::Lower).unwrap().solve(faer::ColRef::from_slice(&right));
        (0..right.len())
            .for_each(|row| assert_close(solution[row], expected[row], 1e-8 * expected.norm_max()));
    }
    Ok(())
}

#[test]
fn threads_share_one_factor() -> Result<()> {
    let matrix = hang(24, 1e4)?.step_matrix(FRAME)?;
    for backend in BACKENDS {
        let cholesky = factorise(&matrix, backend)?;
        let recover = |value: f64| {
            let mut vector = matrix.multiply(&vec![value; matrix.order()]).unwrap();
            cholesky.solve(&mut vector).unwrap();
            vector.into_iter().for_each(|found| assert_close(found, value, 1e-6));
        };
        std::thread::scope(|scope| {
            for thread in 1..=4 {
                scope.spawn(move || (0..10).for_each(|turn| recover(f64::from(thread + 4 * turn))));
            }
        });
    }
    Ok(())
}

#[test]
fn a_factor_over_the_memory_limit_is_refused() -> Result<()> {
    // Dense, so its factor has 5050 entries, and its workspace is a square.
    let entries = (0..100 * 100).map(|at| (at / 100, at % 100, 1.0));
    let matrix = SymmetricMatrix::from_triplets(100, entries)?;
    for options in BACKENDS.map(|backend| Options::default().backend(backend)) {
        let analyse = |limit| Cholesky::analyse_with(&matrix, options.memory_limit(limit));
        assert_refused(analyse(8 * 5049), &["bytes", "limit of 40392"]);
        assert_refused(analyse(8 * 100), &["bytes", "limit of 800"]);
        assert_refused(analyse(8 * 40_000)?.log_determinant(), &["no factor"]);
    }
    Ok(())
}

#[test]
fn a_bad_pivot_is_named_in_the_callers_numbering_and_the_solver_survives() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(7);
    for (order, backend) in
        [1, 2, 5, 40, 400, 2000].into_iter().flat_map(|n| BACKENDS.map(|by| (n, by)))
    {
        let diagonal = (0..order).map(|row| (row, row, 1.0)).collect();
        for mut triplets in [diagonal, random_triplets(&mut random, order)] {
            let sound = SymmetricMatrix::from_triplets(order, triplets.clone())?;
            let bad = random.usize(..order);
            triplets.push((bad, bad, -1e3));
            let mut cholesky = factorise(&sound, backend)?;
            let outcome = cholesky.factorise(&SymmetricMatrix::from_triplets(order, triplets)?);
            assert!(matches!(outcome, Err(Error::NotPositiveDefinite { row, .. }) if row == bad));
            assert!(matches!(cholesky.solve(&mut vec![0.0; order]), Err(Error::NotFactorised)));
            cholesky.factorise(&sound)?;
        }
    }
    Ok(())
}

#[test]
fn bad_matrices_are_refused() -> Result<()> {
    let build = |triplets: &[Triplet]| SymmetricMatrix::from_triplets(2, triplets.to_vec());
    assert_refused(build(&[(2, 0, 1.0)]), &["(2, 0)", "order 2"]);
    assert_refused(build(&[(1, 1, f64::NAN)]), &["(1, 1)", "NaN"]);
    assert_refused(build(&[(1, 0, 3.0)]), &["(1, 0) is 3.0", "both triangles"]);
    assert_refused(SymmetricMatrix::from_triplets(usize::MAX, []), &["too large"]);

    let mut cholesky = Cholesky::analyse(&build(&[(0, 0, 1.0)])?)?;
    assert_refused(cholesky.factorise(&build(&[(0, 0, 1.0)])?), &["row 1"]);
    assert_refused(cholesky.factorise(&build(&[(1, 1, 1.0)])?), &["pattern"]);
    assert_refused(cholesky.solve(&mut [0.0; 3]), &["3 entries", "must have 2"]);
    Ok(())
}

#[test]
fn the_hessian_converts_and_writes_without_loss() -> Result<()> {
    let mut sim = net(4, 1e4)?;
    run(&mut sim, 5, FRAME)?;
    let hessian = sim.hessian()?;
    let expected = dense(48, hessian.triplets());
    let summed = dense(48, sim.evaluate(Want::HESSIAN)?.hessian.unwrap());
    assert_close((summed - &expected).amax(), 0.0, 1e-10);

    assert_eq!(DMatrix::from(&hessian.to_nalgebra()), expected);
    assert_eq!(dense(48, hessian.to_sprs().iter().map(|(&x, (i, j))| (i, j, x))), expected);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hessian.mtx");
    hessian.save_matrix_market(&path)?;
    let read = tautcloth::sprs::io::read_matrix_market::<f64, usize, _>(&path).unwrap();
    assert_eq!(dense(48, read.triplet_iter().map(|(&x, (i, j))| (i, j, x))), expected);
    assert_refused(hessian.save_matrix_market(path.join("x")), &["cannot write", "hessian.mtx"]);
    Ok(())
}

/// The Laplacian of a cube of `side³` points that nothing holds, with a `spring` to the ground on the first.
fn free_cube(side: usize, spring: f64) -> Result<SymmetricMatrix, Error> {
    let links = (0..side.pow(3)).flat_map(|at| {
        [1, side, side * side]
            .into_iter()
            .filter(move |step| at / step % side > 0)
            .map(move |step| (at, at - step))
    });
    let entries = links.flat_map(|(a, b)| [(a, a, 1.0), (b, b, 1.0), (a, b, -1.0)]);
    SymmetricMatrix::from_lower_triplets(side.pow(3), entries.chain([(0, 0, spring)]))
}

#[test]
fn a_singular_matrix_is_refused_and_a_weakly_held_one_is_solved() -> Result<(), Error> {
    for (side, &backend) in
        (2..=12).flat_map(|side| Backend::ALL.iter().map(move |backend| (side, backend)))
    {
        let mut cholesky =
            Cholesky::analyse_with(&free_cube(side, 0.0)?, Options::default().backend(backend))?;
        assert_refused(cholesky.factorise(&free_cube(side, 0.0)?), &["free motions"]);
        let mut loads = vec![1.0; side.pow(3)];
        assert_refused(cholesky.solve(&mut loads), &["no factor"]);
        cholesky.factorise(&free_cube(side, 1e-9)?)?;
        cholesky.solve(&mut loads)?;
        assert_close(1e-9 * loads[0] / side.pow(3) as f64, 1.0, 1e-2);
        loads[3] = f64::NAN;
        assert_refused(cholesky.solve(&mut loads), &["(3, 0) is NaN"]);
    }
    assert_refused(SymmetricMatrix::from_lower_triplets(2, [(0, 1, 1.0)]), &["(0, 1) is above"]);
    Ok(())
}
