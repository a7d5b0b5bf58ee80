//! Whole programs that users could have written against each release. They must always build and pass as they
//! are, so the folders beside this file are never edited: a new release gets a new one.

mod v0_1 {
    mod curtain;
    mod energies;
    mod names;
    mod shot;
    mod solvers;
    mod workshop;
}
