//! Loads a matrix from one of NumPy's `.npy` files, gives each column mean 0 and deviation 1, and saves that.

use cl_hl::Context;
use cl_hl::array::Array;
use clap::Parser;
use ndarray::{Array2, Ix2};
use ndarray_npy::{ReadNpyError, read_npy, write_npy};
use std::error::Error;
use std::path::{Path, PathBuf};

/// Standardises the columns of a matrix.
#[derive(Parser)]
struct Options {
    /// A matrix of float32 or float64 [default: a small one that this writes first]
    input: Option<PathBuf>,
    /// Where to save the result, as float32 [default: standardised.npy in the temporary folder]
    #[arg(long, short)]
    output: Option<PathBuf>,
}

/// NumPy saves float64 unless told otherwise, and not every device computes with that.
fn load(path: &Path) -> Result<Array2<f32>, ReadNpyError> {
    match read_npy(path) {
        Err(ReadNpyError::WrongDescriptor(_)) => {
            Ok(read_npy::<_, Array2<f64>>(path)?.mapv(|it| it as f32))
        }
        matrix => matrix,
    }
}

fn run(Options { input, output }: Options) -> Result<(), Box<dyn Error>> {
    let folder = std::env::temp_dir();
    let input = input.map_or_else(
        || {
            let sample = folder.join("measurements.npy");
            write_npy(&sample, &ndarray::array![[1.0, 900.0], [2.0, 300.0], [6.0, 600.0]])
                .map(|()| sample)
        },
        Ok,
    )?;
    let matrix = load(&input).map_err(|error| format!("{}: {error}", input.display()))?;

    let queue = Context::shared()?.queue()?;
    let a = Array::from_ndarray(&queue, &matrix)?;
    let scores = ((&a - a.mean_axis(0)) / a.std_axis(0)).eval()?;

    let output = output.unwrap_or_else(|| folder.join("standardised.npy"));
    write_npy(&output, &scores.to_ndarray::<Ix2>()?)
        .map_err(|error| format!("{}: {error}", output.display()))?;
    let saved = Array::from_ndarray(&queue, &load(&output)?)?;
    assert!((saved.eq(&scores) | scores.is_nan()).all().item()?, "the file has other numbers");
    println!("{scores:.3}\nsaved as {}", output.display());
    Ok(())
}

fn main() -> std::process::ExitCode {
    run(Options::parse()).map_or_else(
        |error| {
            eprintln!("error: {error}");
            1.into()
        },
        |()| 0.into(),
    )
}
