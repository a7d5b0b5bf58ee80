//! The program `tautcloth`, as a library so that the Python package can bring it too. Each command is a module, which fills in a `Report` as far as it gets.

mod check;
mod dress;
mod fabric;
mod failure;
mod fit;
mod inspect;
mod new;
mod progress;
mod report;
mod run;
mod scene;
mod signals;
mod solve;

use std::ffi::OsString;

use clap::{Parser, Subcommand};

use failure::{Failure, Result};
use report::Report;

/// Simulates stiff cloth, paper, springs and bodies, with contact that lets nothing through.
#[derive(Parser)]
#[command(
    name = "tautcloth",
    bin_name = "tautcloth",
    version,
    after_help = "\
Examples:
  tautcloth run                              a built-in scene, to see it work
  tautcloth new shirt.toml --from shirt.obj  a scene for your mesh or crease pattern
  tautcloth run shirt.toml --format usd,gif  simulate it
  tautcloth new shot.toml --from shirt_specification.json --on body.obj
  tautcloth fabric denim                     see how a material bends and drapes
  tautcloth fit drop.toml --to tracks.csv --vary contact.friction=0.05:2
  tautcloth solve stiffness.mtx              time a sparse Cholesky solve

Exit status: 0 done, 1 the computation failed, 2 the input or the call is wrong, 130 interrupted."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object on standard output
    #[arg(long, global = true)]
    json: bool,
    /// How many threads to use; results are the same on any number [default: one a core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<usize>,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    New(new::New),
    Dress(dress::Dress),
    Check(check::Check),
    Inspect(inspect::Inspect),
    Fabric(fabric::Fabric),
    Fit(fit::Fit),
    Solve(solve::Solve),
}

impl Command {
    fn execute(&self, report: &mut Report) -> Result<()> {
        match self {
            Self::Run(command) => command.execute(report),
            Self::New(command) => command.execute(report),
            Self::Dress(command) => command.execute(report),
            Self::Check(command) => command.execute(report),
            Self::Inspect(command) => command.execute(report),
            Self::Fabric(command) => command.execute(report),
            Self::Fit(command) => command.execute(report),
            Self::Solve(command) => command.execute(report),
        }
    }
}

/// Runs the program with these `arguments`, of which the first is its name, and returns its exit status.
pub fn run(arguments: Vec<OsString>) -> u8 {
    let mut report = Report::default();
    let Arguments { command, json, threads } = match Arguments::try_parse_from(&arguments) {
        Ok(arguments) => arguments,
        Err(error) if error.use_stderr() && arguments.iter().any(|word| word == "--json") => {
            return report.deliver(
                true,
                Err(Failure::Input(error.to_string().trim_start_matches("error: ").into())),
            );
        }
        Err(error) => return error.print().map_or(1, |()| error.exit_code() as u8),
    };
    let outcome = match threads {
        Some(count) => tautcloth::with_threads(count, || Ok(command.execute(&mut report)))
            .unwrap_or_else(|error| Err(error.into())),
        None => command.execute(&mut report),
    };
    report.deliver(json, outcome)
}
