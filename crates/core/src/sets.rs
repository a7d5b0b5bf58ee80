//! Sets of numbers that can be joined.

/// A partition of the numbers below some count.
#[derive(Clone, Debug)]
pub struct Sets(Vec<usize>);

impl Sets {
    /// Each number on its own.
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    /// The least of the set of `member`. A parent is never after its child, so the walk ends.
    pub fn first(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    /// Makes one set of those of `a` and `b`.
    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.first(a), self.first(b));
        self.0[a.max(b)] = a.min(b);
    }
}
