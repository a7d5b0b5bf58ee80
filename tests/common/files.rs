//! Files to read, and folders to compare.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// A file of version 1 among the fixtures.
pub fn fixture(name: &str) -> PathBuf {
    let folders = Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .map(|folder| folder.join("tests/fixtures/v1"));
    folders.into_iter().find(|folder| folder.exists()).unwrap().join(name)
}

/// One of the files that other people's tools wrote.
pub fn data(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("TAUTCLOTH_DATA").expect("TAUTCLOTH_DATA names the data folder"))
        .join(path)
}

/// A text as it is, with a byte-order mark, with CRLF, with tabs, and with integers for whole numbers.
pub fn spellings(text: &str) -> [String; 5] {
    let integers = text.replace(".0 ", " ").replace(".0,", ",").replace(".0\n", "\n");
    [
        text.into(),
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace(' ', "\t"),
        integers,
    ]
}

pub fn files_in(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries
        .map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap()))
        .collect()
}

/// The same files with the same bytes, but for the timings.
#[track_caller]
pub fn assert_same_run(first: &Path, second: &Path) {
    let [first, second] = [first, second].map(files_in);
    assert_eq!(Vec::from_iter(first.keys()), Vec::from_iter(second.keys()));
    for (name, bytes) in first {
        assert!(
            bytes == second[&name] || (name == "timings.csv" && bytes.len() == second[&name].len()),
            "{name} differs"
        );
    }
}
