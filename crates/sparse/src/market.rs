//! Matrix Market files.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use crate::exchange::order_of;
use crate::{Error, MAX_ORDER, SymmetricMatrix};

const MAX_LINE_BYTES: usize = 1 << 16;
const MAX_FILE_BYTES: u64 = 1 << 34;
const MAX_ENTRIES: usize = 1 << 29;

/// Rows take memory even when they are empty, so a short file may not claim more of them than this.
const MOST_ROWS_UNFILLED: usize = 1 << 20;

impl SymmetricMatrix {
    /// Reads a Matrix Market file of real or integer values, as coordinates or an array.
    ///
    /// A `general` file must hold a symmetric matrix. A `symmetric` one may hold either triangle,
    /// but not both. Repeated entries add up, and zeros given as coordinates stay in the pattern.
    pub fn load_matrix_market(path: impl AsRef<Path>) -> Result<Self, Error> {
        Reader::default().load(path.as_ref())?.matrix(path.as_ref())
    }

    /// Like [`load_matrix_market`](Self::load_matrix_market), from any text.
    pub fn read_matrix_market(text: impl BufRead) -> Result<Self, Error> {
        let name = Path::new("Matrix Market text");
        Reader::default().read(text, name)?.matrix(name)
    }

    /// Writes the Matrix Market form `coordinate real symmetric`: the lower triangle, counted
    /// from 1, with digits that read back to the same bits.
    pub fn write_matrix_market(&self, writer: impl Write) -> io::Result<()> {
        let mut writer = BufWriter::new(writer);
        writeln!(writer, "%%MatrixMarket matrix coordinate real symmetric")?;
        writeln!(writer, "{0} {0} {1}", self.order(), self.stored_entries())?;
        for (row, column, value) in self.lower_triplets() {
            writeln!(writer, "{} {} {value:e}", row + 1, column + 1)?;
        }
        writer.flush()
    }

    /// Writes a Matrix Market file; see [`write_matrix_market`](Self::write_matrix_market).
    pub fn save_matrix_market(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        (File::create(path).and_then(|file| self.write_matrix_market(file)))
            .map_err(file_error("write", path))
    }
}

/// Reads a Matrix Market file of one column, such as a right-hand side.
pub fn load_vector(path: impl AsRef<Path>) -> Result<Vec<f64>, Error> {
    let reader = Reader { is_vector: true, ..Reader::default() }.load(path.as_ref())?;
    let mut vector = vec![0.0; reader.size.unwrap_or_default().0];
    reader.entries.into_iter().for_each(|(row, _, value)| vector[row] += value);
    Ok(vector)
}

/// Writes one as `array real general`, with digits that read back to the same bits.
pub fn save_vector(path: impl AsRef<Path>, vector: &[f64]) -> Result<(), Error> {
    let outcome = File::create(&path).map(BufWriter::new).and_then(|mut file| {
        writeln!(file, "%%MatrixMarket matrix array real general\n{} 1", vector.len())?;
        vector.iter().try_for_each(|value| writeln!(file, "{value:e}"))?;
        file.flush()
    });
    outcome.map_err(file_error("write", path.as_ref()))
}

fn file_error(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::File { action, path: path.into(), source }
}

fn syntax_error(path: &Path, line: usize, problem: String) -> Error {
    Error::Syntax { file: path.display().to_string(), line, problem }
}

#[derive(Clone, Copy)]
struct Banner {
    array: bool,
    symmetric: bool,
}

#[derive(Default)]
struct Reader {
    is_vector: bool,
    banner: Option<Banner>,
    /// The order, and how many values are to come.
    size: Option<(usize, usize)>,
    /// Where an array's next value goes.
    next: (usize, usize),
    /// Whether a symmetric file has had entries below the diagonal, and above it.
    sides: [bool; 2],
    entries: Vec<(usize, usize, f64)>,
    /// The line of each entry.
    lines: Vec<usize>,
}

impl Reader {
    fn load(self, path: &Path) -> Result<Self, Error> {
        let file = File::open(path).map_err(file_error("read", path))?;
        self.read(BufReader::new(file), path)
    }

    fn read(mut self, mut input: impl BufRead, path: &Path) -> Result<Self, Error> {
        let (mut bytes, mut total) = (Vec::new(), 0);
        for line in 1.. {
            bytes.clear();
            let length =
                Read::take(&mut input, MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut bytes);
            total += length.map_err(file_error("read", path))? as u64;
            let outcome = if total > MAX_FILE_BYTES {
                Err(format!("the file is longer than the limit of {MAX_FILE_BYTES} bytes"))
            } else if bytes.is_empty() {
                self.require_whole()
            } else {
                self.read_line(&bytes)
            };
            outcome.map_err(|problem| syntax_error(path, line, problem))?;
            self.lines.resize(self.entries.len(), line);
            if bytes.is_empty() {
                break;
            }
        }
        Ok(self)
    }

    fn matrix(self, path: &Path) -> Result<SymmetricMatrix, Error> {
        let order = self.size.unwrap_or_default().0;
        SymmetricMatrix::from_triplets(order, self.entries.iter().copied())
            .map_err(|error| self.locate(error, path))
    }

    /// Tells a fault of the summed entries as the file would: counted from 1, at the last line
    /// that has a part in it.
    fn locate(&self, error: Error, path: &Path) -> Error {
        let (Error::NotSymmetric { row, column, .. } | Error::NotFinite { row, column, .. }) =
            error
        else {
            return error;
        };
        let (i, j) = (row + 1, column + 1);
        let problem = match error {
            Error::NotSymmetric { lower, upper, .. } => format!(
                "entry ({i}, {j}) is {lower:?} but ({j}, {i}) is {upper:?}; \
                 make them equal, or keep one triangle and call the file symmetric"
            ),
            _ => format!("the repeats of entry ({i}, {j}) overflow; scale the matrix"),
        };
        let last =
            self.entries.iter().rposition(|&(a, b, _)| (a.max(b), a.min(b)) == (row, column));
        syntax_error(path, last.map_or(0, |entry| self.lines[entry]), problem)
    }

    fn read_line(&mut self, bytes: &[u8]) -> Result<(), String> {
        if bytes.contains(&0) || bytes.trim_ascii().contains(&b'\r') || bytes.len() > MAX_LINE_BYTES
        {
            return Err(format!(
                "this is not plain text in lines of up to {MAX_LINE_BYTES} bytes; \
                 unpack the file, or save it in UTF-8 with LF or CRLF"
            ));
        }
        let (text, _) = encoding_rs::UTF_8.decode_with_bom_removal(bytes);
        let text = text.trim();
        let words: Vec<&str> = text.split('%').next().unwrap_or("").split_whitespace().collect();
        match (self.banner, self.size) {
            (None, _) if !text.is_empty() => self.banner = Some(banner(text)?),
            (Some(banner), None) if !words.is_empty() => {
                self.size = Some(size(banner, &words, self.is_vector)?)
            }
            (Some(banner), Some((order, left))) if !words.is_empty() => {
                let left =
                    left.checked_sub(1).ok_or("there are more entries than the size line says")?;
                self.size = Some((order, left));
                self.read_entry(banner, order, &words)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn read_entry(
        &mut self,
        Banner { array, symmetric }: Banner,
        order: usize,
        words: &[&str],
    ) -> Result<(), String> {
        let index = |word: &str| {
            let index = word.parse().ok().filter(|index| (1..=order).contains(index));
            index
                .map(|index: usize| index - 1)
                .ok_or_else(|| format!("index {word:?} is not from 1 to {order}"))
        };
        let ((row, column), word) = match (array, words) {
            (true, &[value]) => (self.next, value),
            (false, &[row, column, value]) => ((index(row)?, index(column)?), value),
            (true, _) => return Err(format!("expected one value, but found {words:?}")),
            (false, _) => {
                return Err(format!("expected a row, a column and a value, but found {words:?}"));
            }
        };
        if self.is_vector && column > 0 {
            return Err(format!("a vector has no column {}", column + 1));
        }
        // Fortran writes its exponents with a D.
        let value = word.parse().or_else(|_| word.replace(['D', 'd'], "e").parse()).ok();
        let value: f64 = value.filter(|value: &f64| value.is_finite()).ok_or_else(|| {
            format!("{word:?} is not a finite number; write it with a decimal point and no commas")
        })?;
        self.next = if row + 1 < order {
            (row + 1, column)
        } else {
            (if symmetric { column + 1 } else { 0 }, column + 1)
        };
        if array && value == 0.0 {
            return Ok(());
        }
        self.entries.push((row, column, value));
        if symmetric && row != column {
            self.entries.push((column, row, value));
            self.sides[usize::from(row < column)] = true;
        }
        if self.sides == [true; 2] {
            return Err(
                "a symmetric file has entries in both triangles; keep one, or call it general"
                    .into(),
            );
        }
        Ok(())
    }

    fn require_whole(&self) -> Result<(), String> {
        match self.size {
            Some((_, 0)) => Ok(()),
            Some((_, left)) => Err(format!("the file ends {left} entries short of its size line")),
            None => Err("the file ends before its size line".into()),
        }
    }
}

fn banner(line: &str) -> Result<Banner, String> {
    let words = line.trim_start_matches('%').to_ascii_lowercase();
    match words.split_whitespace().collect::<Vec<_>>()[..] {
        [
            "matrixmarket",
            "matrix",
            format @ ("coordinate" | "array"),
            "real" | "double" | "integer" | "unsigned-integer",
            // A real matrix that is Hermitian is symmetric.
            symmetry @ ("general" | "symmetric" | "hermitian"),
        ] => Ok(Banner { array: format == "array", symmetric: symmetry != "general" }),
        _ => Err(format!(
            "the first line is {:?}, but must be \"%%MatrixMarket matrix\", then coordinate or array, \
             real or integer, and general or symmetric",
            line.chars().take(80).collect::<String>()
        )),
    }
}

/// The order, and the number of values.
fn size(banner: Banner, words: &[&str], is_vector: bool) -> Result<(usize, usize), String> {
    let numbers: Vec<Option<usize>> = words.iter().map(|word| word.parse().ok()).collect();
    let (rows, columns, count) = match (banner.array, &numbers[..]) {
        (false, &[Some(rows), Some(columns), Some(count)]) => (rows, columns, count),
        (true, &[Some(rows), Some(columns)]) => {
            let all = rows.saturating_mul(columns);
            (rows, columns, if banner.symmetric { all.midpoint(rows) } else { all })
        }
        _ => {
            return Err(format!(
                "expected the numbers of rows, columns and, for coordinates, entries, but found {words:?}"
            ));
        }
    };
    let order = match (is_vector, columns) {
        (false, _) => order_of(rows, columns).map_err(|error| error.to_string())?,
        (true, 1) if rows == 1 || !banner.symmetric => rows,
        (true, _) => {
            return Err(format!("a vector is general and has one column, but this has {columns}"));
        }
    };
    let most_rows = count.saturating_mul(2).clamp(MOST_ROWS_UNFILLED, MAX_ORDER);
    if order > most_rows || count > MAX_ENTRIES {
        return Err(format!(
            "{order} rows and {count} entries pass the limits of {most_rows} and {MAX_ENTRIES}"
        ));
    }
    Ok((order, count))
}
