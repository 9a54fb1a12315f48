//! `cl_hl::ops` beside PyOpenCL, CLBlast and, on NVIDIA, PyTorch and CuPy. Arguments choose among
//! the works; `copy` shows what the memory can do.

use cl_hl::{Buffer, ops};
use peers::{Contest, Libraries, Result, ensure, random_words};

const WORKS: [&str; 7] = ["copy", "sum", "dot", "fused", "scan", "sort", "matmul"];

struct Bench<'ctx>(Libraries<'ctx>);

fn main() -> Result<()> {
    let chosen: Vec<_> = std::env::args().skip(1).collect();
    for work in &chosen {
        ensure!(WORKS.contains(&&**work), "no work `{work}`; there are {}", WORKS.join(", "));
    }
    let ctx = peers::context()?;
    let bench = Bench(Libraries::start(&ctx, include_str!("ops_peers.py"))?);
    let (len, keys, side) =
        if bench.0.is_gpu { (1 << 27, 1 << 26, 4096) } else { (1 << 24, 1 << 20, 1024) };

    let (a, b) = (bench.floats(len, 1)?, bench.floats(len, 2)?);
    for work in
        WORKS.into_iter().filter(|work| chosen.is_empty() || chosen.iter().any(|c| c == work))
    {
        match work {
            "copy" => bench.copy(&a),
            "sum" => bench.sum(&a),
            "dot" => bench.dot(&a, &b),
            "fused" => bench.fused(&a, &b),
            "scan" => bench.scan(&a),
            "sort" => bench.sort(keys),
            _ => [side, 1000, side + 1].into_iter().try_for_each(|side| bench.matmul(side)),
        }?;
    }
    Ok(())
}

/// The same random numbers on both sides.
struct Floats<'ctx> {
    host: Vec<f32>,
    device: Buffer<'ctx, f32>,
}

fn check_close(got: f32, exact: f64) -> Result<()> {
    ensure!((f64::from(got) - exact).abs() <= 1e-5 * exact.abs(), "got {got} instead of {exact}");
    Ok(())
}

impl<'ctx> Bench<'ctx> {
    fn floats(&self, len: usize, seed: u64) -> Result<Floats<'ctx>> {
        let unit = |word| (word >> 8) as f32 / (1 << 24) as f32;
        let host: Vec<_> = random_words(len, seed).into_iter().map(unit).collect();
        Ok(Floats { device: self.0.queue.upload(&host)?, host })
    }

    fn copy(&self, a: &Floats<'_>) -> Result<()> {
        let (queue, len) = (&self.0.queue, a.host.len());
        let mut out = queue.zeros::<f32>(len)?;
        let contest = Contest::new(format!("copy kernel, {len} f32")).moving(8 * len);
        self.0.contest(contest, ("copy", len), &[], || {
            self.0.time(|| ops::assign(queue, &mut out, &a.device))
        })?;
        ensure!(queue.download(&out)? == a.host, "the copy differs");
        Ok(())
    }

    fn sum(&self, a: &Floats<'_>) -> Result<()> {
        let (len, mut sum) = (a.host.len(), 0.0);
        let contest = Contest::new(format!("sum of {len} f32")).moving(4 * len);
        let call = || self.0.time(|| ops::sum(&self.0.queue, &a.device).map(|got| sum = got));
        self.0.contest(contest, ("sum", len), &["PyOpenCL", "CLBlast", "PyTorch"], call)?;
        check_close(sum, a.host.iter().copied().map(f64::from).sum())
    }

    fn dot(&self, a: &Floats<'_>, b: &Floats<'_>) -> Result<()> {
        let (len, mut dot) = (a.host.len(), 0.0);
        let contest = Contest::new(format!("dot product of {len} f32")).moving(8 * len);
        let call =
            || self.0.time(|| ops::sum(&self.0.queue, &a.device * &b.device).map(|got| dot = got));
        self.0.contest(contest, ("dot", len), &["PyOpenCL", "CLBlast", "PyTorch"], call)?;
        check_close(dot, a.host.iter().zip(&b.host).map(|(a, b)| f64::from(a * b)).sum())
    }

    fn fused(&self, a: &Floats<'_>, b: &Floats<'_>) -> Result<()> {
        let (queue, len, x, y) = (&self.0.queue, a.host.len(), &a.device, &b.device);
        let mut out = queue.zeros::<f32>(len)?;
        let contest = Contest::new(format!("2*a + b*a - 1, {len} f32")).moving(12 * len);
        let call = || self.0.time(|| ops::assign(queue, &mut out, 2.0 * x + y * x - 1.0));
        self.0.contest(
            contest,
            ("fused", len),
            &["PyOpenCL", "ElementwiseKernel", "PyTorch"],
            call,
        )?;
        let expected = a.host.iter().zip(&b.host).map(|(a, b)| 2.0 * a + b * a - 1.0);
        ensure!(expected.eq(queue.download(&out)?), "the result differs from the host's");
        Ok(())
    }

    fn scan(&self, a: &Floats<'_>) -> Result<()> {
        let (queue, len) = (&self.0.queue, a.host.len());
        let mut out = queue.zeros::<f32>(len)?;
        let contest = Contest::new(format!("inclusive scan of {len} f32")).moving(8 * len);
        let call = || self.0.time(|| ops::inclusive_scan(queue, &mut out, &a.device));
        self.0.contest(contest, ("scan", len), &["PyOpenCL", "PyTorch"], call)?;
        let mut exact = 0.0;
        queue.download(&out)?.into_iter().zip(&a.host).try_for_each(|(got, &term)| {
            exact += f64::from(term);
            check_close(got, exact)
        })
    }

    fn sort(&self, len: usize) -> Result<()> {
        let queue = &self.0.queue;
        let mut host: Vec<_> = random_words(len, 3).into_iter().map(u32::cast_signed).collect();
        let (unsorted, mut keys) = (queue.upload(&host)?, queue.zeros(len)?);
        self.0.contest(
            Contest::new(format!("sort {len} i32")),
            ("sort", len),
            &["PyOpenCL", "CuPy"],
            || {
                queue.copy(&mut keys, &unsorted)?;
                self.0.time(|| ops::sort(queue, &mut keys))
            },
        )?;
        host.sort_unstable();
        ensure!(queue.download(&keys)? == host, "the order differs from the host's");
        Ok(())
    }

    fn matmul(&self, n: usize) -> Result<()> {
        let queue = &self.0.queue;
        let (a, b, mut out) = (self.floats(n * n, 4)?, self.floats(n * n, 5)?, queue.zeros(n * n)?);
        let call = || self.0.time(|| ops::matmul(queue, &mut out, &a.device, &b.device, [n; 3]));
        let contest = Contest::new(format!("matrix product, {n} x {n} f32"));
        let seconds = self.0.contest(contest, ("matmul", n), &["CLBlast", "PyTorch"], call)?;
        println!("  cl-hl does {:.0} GFLOP/s", 2.0 * (n as f64).powi(3) / seconds / 1e9);
        // One element of every row, each in another column.
        let got = queue.download(&out)?;
        (0..n).map(|row| (row, n - 1 - row)).try_for_each(|(row, column)| {
            let terms =
                (0..n).map(|d| f64::from(a.host[row * n + d]) * f64::from(b.host[d * n + column]));
            check_close(got[row * n + column], terms.sum())
        })
    }
}
