//! Multiplies integer matrices, each product in one 2-D launch.

use cl_hl::{Context, Grid, Kernel, Queue};
use std::time::Duration;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SOURCE: &str = "
    kernel void multiply(global int *c, global const int *a, global const int *b,
                         uint rows, uint inner, uint columns) {
        size_t column = get_global_id(0), row = get_global_id(1);
        if (column >= columns || row >= rows) return;
        int sum = 0;
        for (uint i = 0; i < inner; i++) sum += a[row * inner + i] * b[i * columns + column];
        c[row * columns + column] = sum;
    }";

/// Row-major.
#[derive(Debug, PartialEq)]
struct Matrix {
    rows: usize,
    columns: usize,
    cells: Vec<i32>,
}

impl Matrix {
    fn from_fn(rows: usize, columns: usize, cell: impl Fn(usize, usize) -> i32) -> Self {
        let cells = (0..rows * columns).map(|at| cell(at / columns, at % columns)).collect();
        Self { rows, columns, cells }
    }

    fn at(&self, row: usize, column: usize) -> i32 {
        self.cells[row * self.columns + column]
    }
}

/// The product, and the time that it took the device.
fn multiply(queue: &Queue, kernel: &Kernel, a: &Matrix, b: &Matrix) -> Result<(Matrix, Duration)> {
    let (rows, inner, columns) = (a.rows, a.columns, b.columns);
    if inner != b.rows {
        return Err(format!("cannot multiply {rows}x{inner} by {}x{columns}", b.rows).into());
    }
    let (a, b) = (queue.upload(&a.cells)?, queue.upload(&b.cells)?);
    let mut c = queue.zeros::<i32>(rows * columns)?;
    let grid = Grid::new([columns, rows]).local([10, 5]).round_up();
    let ((), launch) = queue.record(|queue| {
        // SAFETY: the shapes agree, and work items outside the product do nothing.
        unsafe { queue.launch(kernel, grid, (&mut c, &a, &b, rows, inner, columns)) }
    })?;
    Ok((Matrix { rows, columns, cells: queue.download(&c)? }, launch.duration()?))
}

fn main() -> Result<()> {
    let ctx = Context::new()?;
    println!("device: {}", ctx.device());
    let queue = ctx.queue_builder().profiling(true).build()?;
    let kernel = ctx.build(SOURCE)?.kernel("multiply")?;
    let sample =
        |rows, columns| Matrix::from_fn(rows, columns, |r, c| ((r * 31 + c * 17) % 19) as i32 - 9);

    // The second has a global size of 100x200.
    for (rows, inner, columns) in [(2, 3, 2), (200, 16, 100), (33, 21, 47)] {
        let (a, b) = (sample(rows, inner), sample(inner, columns));
        let (product, took) = multiply(&queue, &kernel, &a, &b)?;
        let on_host = |r, c| (0..inner).map(|i| a.at(r, i) * b.at(i, c)).sum();
        assert_eq!(product, Matrix::from_fn(rows, columns, on_host));
        println!("{rows}x{inner} times {inner}x{columns}: right, in {took:?}");
    }

    let refusal = multiply(&queue, &kernel, &sample(2, 3), &sample(4, 5)).err();
    println!("refused: {}", refusal.ok_or("mismatched shapes were accepted")?);
    Ok(())
}
