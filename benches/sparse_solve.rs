//! Times analysis, factorisation and solve on the matrices of cloth.
//!
//! ```text
//! cargo bench --bench sparse_solve             # 32, 64 and 128 nodes a side
//! cargo bench --bench sparse_solve -- 48 256
//! cargo bench --bench sparse_solve -- mine.mtx # Matrix Market files
//! ```

mod measure;

use faer::Side;
use faer::linalg::solvers::Solve;
use faer::sparse::linalg::solvers::{Llt, SymbolicLlt};
use faer::sparse::{SparseColMat, Triplet};
use measure::{Outcome, arguments, cloth_matrix, median, timed};
use tautcloth::nalgebra::DVector;
use tautcloth::nalgebra_sparse::factorization::{CscCholesky, CscSymbolicCholesky};
use tautcloth::sparse::{Cholesky, SymmetricMatrix};
use tautcloth::sprs::{CsMat, prod::mul_acc_mat_vec_csc};

const ROUNDS: usize = 5;

/// nalgebra-sparse has no ordering and no dense kernels, and takes minutes beyond this order.
const LARGEST_FOR_NALGEBRA: usize = 15_000;

/// Milliseconds of analysis, of a repeated factorisation and of a solve; and the solution.
type Run = ([f64; 3], Vec<f64>);
type Solver = fn(&SymmetricMatrix, &[f64]) -> Outcome<Run>;

fn ours(matrix: &SymmetricMatrix, right: &[f64]) -> Outcome<Run> {
    let (cholesky, analysis) = timed(|| Cholesky::analyse(matrix));
    let mut cholesky = cholesky?;
    cholesky.factorise(matrix)?;
    let (factorised, factorisation) = timed(|| cholesky.factorise(matrix));
    let mut solution = right.to_vec();
    let (solved, solve) = timed(|| cholesky.solve(&mut solution));
    factorised.and(solved)?;
    Ok(([analysis, factorisation, solve], solution))
}

/// faer's high-level solver: minimum degree ordering, on the threads that it is set to use.
fn faer_default(matrix: &SymmetricMatrix, right: &[f64]) -> Outcome<Run> {
    let entries: Vec<_> = matrix.lower_triplets().map(|(i, j, x)| Triplet::new(i, j, x)).collect();
    let lower = SparseColMat::try_new_from_triplets(matrix.order(), matrix.order(), &entries)?;
    let (symbolic, analysis) = timed(|| SymbolicLlt::try_new(lower.symbolic(), Side::Lower));
    let symbolic = symbolic?;
    let factorise = || Llt::try_new_with_symbolic(symbolic.clone(), lower.as_ref(), Side::Lower);
    factorise()?;
    let (factor, factorisation) = timed(factorise);
    let (factor, mut solution) = (factor?, right.to_vec());
    let column = faer::MatMut::from_column_major_slice_mut(&mut solution, right.len(), 1);
    let ((), solve) = timed(|| factor.solve_in_place(column));
    Ok(([analysis, factorisation, solve], solution))
}

fn faer_on_one_thread(matrix: &SymmetricMatrix, right: &[f64]) -> Outcome<Run> {
    let default = faer::get_global_parallelism();
    faer::set_global_parallelism(faer::Par::Seq);
    let run = faer_default(matrix, right);
    faer::set_global_parallelism(default);
    run
}

fn nalgebra_sparse(matrix: &SymmetricMatrix, right: &[f64]) -> Outcome<Run> {
    let matrix = matrix.to_nalgebra();
    let (symbolic, analysis) = timed(|| CscSymbolicCholesky::factor(matrix.pattern().clone()));
    let mut factor = CscCholesky::factor_numerical(symbolic, matrix.values())?;
    let (factorised, factorisation) = timed(|| factor.refactor(matrix.values()));
    factorised?;
    let mut solution = DVector::from_row_slice(right);
    let ((), solve) = timed(|| factor.solve_mut(&mut solution));
    Ok(([analysis, factorisation, solve], solution.as_slice().to_vec()))
}

/// `|A x - b| / |b|`, with the product by sprs, which shares no code with any of the solvers.
fn residual(matrix: &CsMat<f64>, solution: &[f64], right: &[f64]) -> f64 {
    let mut difference: Vec<f64> = right.iter().map(|entry| -entry).collect();
    mul_acc_mat_vec_csc(matrix.view(), solution, &mut difference);
    DVector::from_vec(difference).norm() / DVector::from_row_slice(right).norm()
}

fn compare(label: &str, matrix: SymmetricMatrix) -> Outcome<()> {
    let by_sprs = matrix.to_sprs();
    let mut random = fastrand::Rng::with_seed(0);
    let right: Vec<f64> = (0..matrix.order()).map(|_| random.f64() - 0.5).collect();

    let mut solvers: Vec<(&str, Solver)> = vec![
        ("tautcloth", ours),
        ("faer default", faer_default),
        ("faer default, 1 thread", faer_on_one_thread),
    ];
    if matrix.order() <= LARGEST_FOR_NALGEBRA {
        solvers.push(("nalgebra-sparse", nalgebra_sparse));
    }
    let round = || solvers.iter().map(|(_, solver)| solver(&matrix, &right)).collect();
    let rounds = (0..ROUNDS).map(|_| round()).collect::<Outcome<Vec<Vec<Run>>>>()?;

    let faer_residual = residual(&by_sprs, &rounds[0][1].1, &right);
    for (index, (name, _)) in solvers.iter().enumerate() {
        let [analysis, factorisation, solve] =
            [0, 1, 2].map(|phase| median(rounds.iter().map(|round| round[index].0[phase])));
        let ratio = median(rounds.iter().map(|round| round[index].0[1] / round[0].0[1]));
        let residual = residual(&by_sprs, &rounds[0][index].1, &right);
        println!(
            "| {label} | {name} | {analysis:.1} | {factorisation:.1} | {solve:.2} | {ratio:.2} | {residual:.0e} |"
        );
        // How small a residual can be depends on the matrix, so a rival sets the standard.
        if residual.is_nan() || residual > 1e-8 + 1e3 * faer_residual {
            return Err(format!("{name} gave a wrong solution").into());
        }
    }
    Ok(())
}

fn main() -> Outcome<()> {
    println!("A size is the scene hang at 1e4 N/m. Medians of {ROUNDS} interleaved rounds.\n");
    println!(
        "| Matrix | Solver | Analysis, ms | Factorisation, ms | Solve, ms | Factorisation over ours | Residual |"
    );
    println!("|---|---|---|---|---|---|---|");
    arguments(&["32", "64", "128"]).iter().try_for_each(|word| match word.parse() {
        Ok(n) => compare(&format!("{n}²"), cloth_matrix(n)?),
        Err(_) => compare(word, SymmetricMatrix::load_matrix_market(word)?),
    })
}
