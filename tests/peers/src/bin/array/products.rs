//! Matrix products: a table of cases, and a sweep over random shapes.

use crate::Bench;
use crate::checks::check_close;
use cl_hl::array::{Array, Float};
use cl_hl::{Queue, View, ViewMut, f16, ops};
use peers::{Contest, Libraries, Result, Results, ensure, print_with_missing};

/// How many elements of each result are compared with the host's.
const CHECKED: usize = 64;

/// Devices other than GPUs get sides that are this much shorter.
const SHORTER: usize = 8;

/// A batch of products, with m, k and n. The layout has a `t` for each factor that is stored transposed.
#[derive(Clone, Copy)]
struct Case {
    batch: usize,
    sides: [usize; 3],
    layout: &'static str,
}

trait Factor: Float + Into<f64> {
    const NAME: &str;
    const TOLERANCE: f64;

    fn multiply(
        queue: &Queue<'_>,
        out: &mut ViewMut<'_, Self>,
        factors: [&View<'_, Self>; 2],
        sides: [usize; 3],
    ) -> cl_hl::Result<()>;
}

macro_rules! factors {
    ($($type:ident $tolerance:literal $multiply:ident,)*) => {$(
        impl Factor for $type {
            const NAME: &str = stringify!($type);
            const TOLERANCE: f64 = $tolerance;

            fn multiply(
                queue: &Queue<'_>,
                out: &mut ViewMut<'_, Self>,
                [a, b]: [&View<'_, Self>; 2],
                sides: [usize; 3],
            ) -> cl_hl::Result<()> {
                ops::$multiply(queue, out, a, b, sides)
            }
        }
    )*};
}

factors! { f16 1e-3 matmul_f16, f32 1e-4 matmul, f64 1e-12 matmul, }

pub fn table(bench: &Bench<'_>, _: &str) -> Result<()> {
    type Run = fn(&Bench<'_>, Case, &[&str]) -> Result<()>;
    let cases: [(Run, usize, [usize; 3], &[&str]); 7] = [
        (print::<f32>, 1, [8192, 8192, 1], &["nn", "tn"]),
        (print::<f32>, 1, [1, 8192, 8192], &["nn", "nt"]),
        (print::<f32>, 1, [64, 1 << 20, 64], &["nn", "tn"]),
        (print::<f32>, 256, [256; 3], &["nn", "tn"]),
        (print::<f32>, 1, [4096; 3], &["nn", "tt"]),
        (print::<f64>, 1, [4096; 3], &["nn", "tt"]),
        (print::<f16>, 1, [4096; 3], &["nn", "tt"]),
    ];
    let peers: &[_] = if bench.libraries.is_gpu {
        &["PyTorch", "CuPy", "CLBlast"]
    } else {
        &["NumPy", "CLBlast"]
    };
    for (run, batch, sides, layouts) in cases {
        for layout in layouts {
            run(bench, Case::new(bench, batch, sides, layout), &bench.wanted(peers))?;
        }
    }
    Ok(())
}

/// Prints the lines that plot_sweep.py reads.
pub fn sweep(bench: &Bench<'_>, _: &str) -> Result<()> {
    let peer = if bench.libraries.is_gpu { "PyTorch" } else { "NumPy" };
    println!("\n200 random shapes in f32: m, k, n, layout, cl-hl's µs, {peer}'s µs, their ratio");
    let (mut random, mut ratios) = (fastrand::Rng::with_seed(1), Vec::new());
    for _ in 0..200 {
        // Even draws alone would hardly ever give a short side, and even exponents few long ones.
        let sides = [(); 3].map(|()| match random.bool() {
            true => random.usize(1..=8192),
            false => (13.0 * random.f64()).exp2().round() as usize,
        });
        let case = Case::new(bench, 1, sides, ["nn", "nt", "tn", "tt"][random.usize(..4)]);
        let (results, missing) = time::<f32>(bench, case, &[peer])?;
        ensure!(missing.is_empty(), "the sweep needs {peer}");
        let (Case { sides: [m, k, n], layout, .. }, rows) = (case, &results.rows);
        let (ours, theirs) = (&rows[0], &rows[rows.len() - 1]);
        let ([ours_us, theirs_us], ratio) =
            ([ours, theirs].map(|it| it.median() * 1e6), results.ratio(theirs).recip());
        println!("shape {m:4} {k:4} {n:4} {layout} {ours_us:9.1} {theirs_us:9.1} {ratio:6.3}");
        ratios.push(ratio);
    }
    ratios.sort_by(f64::total_cmp);
    let slow = ratios.iter().filter(|&&it| it > 1.5).count();
    println!("median {:.2}, worst {:.2}, and {slow} over 1.5", ratios[100], ratios[199]);
    Ok(())
}

impl Case {
    fn new(bench: &Bench<'_>, batch: usize, sides: [usize; 3], layout: &'static str) -> Self {
        let by = if bench.libraries.is_gpu { 1 } else { SHORTER };
        Self { batch, sides: sides.map(|it| it.div_ceil(by)), layout }
    }

    fn is_turned(self, factor: usize) -> bool {
        self.layout.as_bytes()[factor] == b't'
    }
}

fn print<T: Factor>(bench: &Bench<'_>, case: Case, peers: &[&str]) -> Result<()> {
    let (results, missing) = time::<T>(bench, case, peers)?;
    print_with_missing(&results, &missing);
    let operations = 2 * case.batch * case.sides.iter().product::<usize>();
    println!("  cl-hl does {:.0} GFLOP/s", operations as f64 / results.rows[0].median() / 1e9);
    Ok(())
}

/// Through arrays, and through `ops` where that can say it. Also gives the peers that are missing.
fn time<T: Factor>(
    bench: &Bench<'_>,
    case: Case,
    peers: &[&str],
) -> Result<(Results, Vec<String>)> {
    let (Case { batch, sides: [m, k, n], layout }, libraries) = (case, &bench.libraries);
    let queue = &libraries.queue;
    let store = |factor: usize, [rows, columns]: [usize; 2]| {
        let shape =
            if case.is_turned(factor) { [batch, columns, rows] } else { [batch, rows, columns] };
        Array::<T>::uniform(queue, shape, 4 + factor as u64)
    };
    let stored = [store(0, [m, k])?, store(1, [k, n])?];
    let [a, b] = [0, 1].map(|it| {
        if case.is_turned(it) { stored[it].matrix_transpose() } else { stored[it].view() }
    });
    let (mut product, mut flat) = (None, None);

    let mut contest = Contest::new(format!("{batch} of {m} x {k} x {n}, {}, {layout}", T::NAME));
    contest.add(
        "cl-hl",
        Libraries::turn(|| {
            product = None;
            libraries.time(|| a.matmul(&b).eval().map(|it| product = Some(it)))
        }),
    );
    let buffers = [stored[0].as_buffer()?, stored[1].as_buffer()?];
    if batch == 1 && layout == "nn" {
        let mut out = flat.insert(Array::<T>::zeros(queue, [m, n])?).as_buffer_mut()?;
        let call =
            move || libraries.time(|| T::multiply(queue, &mut out, buffers.each_ref(), case.sides));
        contest.add("cl-hl's ops", Libraries::turn(call));
    }
    let work = format!("product-{}-{batch}-{m}-{k}-{n}-{layout}", T::NAME);
    let (results, missing) = libraries.add_peers_and_run(contest, (&work, bench.len), peers)?;

    let (a, b) = (a.to_vec()?, b.to_vec()?);
    let exact = |at: usize| -> f64 {
        let term =
            |d: usize| a[at / n * k + d].into() * b[(at / n / m * k + d) * n + at % n].into();
        (0..k).map(term).sum()
    };
    let (mut random, len) = (fastrand::Rng::with_seed(2), batch * m * n);
    let places = (2..CHECKED).map(|_| random.usize(..len)).chain([0, len - 1]);
    let exact = Vec::from_iter(places.map(|at| (at, exact(at))));
    for got in product.iter().chain(&flat) {
        check_close(&got.to_vec()?, exact.iter().copied(), T::TOLERANCE)?;
    }
    Ok((results, missing))
}
