//! How much memory this process may have.

use std::sync::LazyLock;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

#[derive(Clone, Copy)]
pub(super) struct Limit {
    pub name: &'static str,
    /// In bytes.
    pub allowed: u64,
    /// What it counts for each resident byte, and the bytes that it counts besides.
    factor: f64,
    overhead: u64,
}

impl Limit {
    pub fn on_resident(name: &'static str, allowed: u64) -> Self {
        Self { name, allowed, factor: 1.0, overhead: 0 }
    }

    /// The bytes that it counts for a process with so many `resident` ones.
    pub fn count(self, resident: u64) -> u64 {
        (self.factor * resident as f64) as u64 + self.overhead
    }

    /// The resident bytes that it leaves room for.
    pub fn room(self) -> u64 {
        ((self.allowed - self.overhead) as f64 / self.factor) as u64
    }
}

/// The bytes of memory that this process may use: the least of the machine's, its control group's, and what its
/// address-space limit leaves room for.
#[doc(hidden)]
pub fn memory_allowed() -> u64 {
    of_process().map_or(u64::MAX, Limit::room)
}

/// The tightest of those when it is first asked for, unless the system tells of none.
pub(super) fn of_process() -> Option<Limit> {
    static TIGHTEST: LazyLock<Option<Limit>> = LazyLock::new(|| {
        physical().into_iter().chain(address_space()).min_by_key(|limit| limit.room())
    });
    *TIGHTEST
}

fn physical() -> Option<Limit> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        false,
        ProcessRefreshKind::nothing(),
    );
    let group = system
        .process(pid)
        .and_then(|process| process.cgroup_limits())
        .map(|group| group.total_memory);
    match group.filter(|&group| group < system.total_memory()) {
        Some(allowed) => Some(Limit::on_resident("the memory of its control group", allowed)),
        None => Some(Limit::on_resident(
            "the memory of this machine",
            system.total_memory() + system.total_swap(),
        )),
    }
    .filter(|limit| limit.allowed > 0)
}

#[cfg(unix)]
fn address_space() -> Option<Limit> {
    /// A run maps this many times what it touches: a factor has room for double precision, and often holds single.
    const MAPPED: f64 = 1.4;
    /// Each thread maps a stack and an arena of the allocator, in bytes, for as long as there is room.
    const THREAD: u64 = 70 << 20;
    /// A small scene fits within those arenas, however many there are.
    const SMALL: u64 = 40 << 20;

    let limits = [rlimit::Resource::AS, rlimit::Resource::DATA]
        .map(|limit| limit.get_soft().unwrap_or(u64::MAX));
    let allowed = limits.into_iter().min().filter(|&bytes| bytes < rlimit::INFINITY)?;
    let overhead =
        (THREAD * (rayon::current_num_threads() as u64 + 1)).min(allowed.saturating_sub(SMALL));
    Some(Limit {
        name: "its address-space limit (ulimit -v or -d)",
        allowed,
        factor: MAPPED,
        overhead,
    })
}

#[cfg(not(unix))]
fn address_space() -> Option<Limit> {
    None
}
