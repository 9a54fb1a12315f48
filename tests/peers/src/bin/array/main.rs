//! `cl_hl::array` beside PyTorch and CuPy on NVIDIA, and beside NumPy elsewhere. Arguments choose the works
//! whose names start with them, and `-PEER` leaves a peer out.

mod checks;
mod products;
mod programs;
mod works;

use cl_hl::array::{Array, Element};
use peers::{Contest, Libraries, Result, ensure};

type Work = fn(&Bench<'_>, &str) -> Result<()>;

const WORKS: [(&str, Work); 20] = [
    ("sum-wide-0", works::sum),
    ("sum-wide-1", works::sum),
    ("sum-narrow-0", works::sum),
    ("sum-narrow-1", works::sum),
    ("argmax", works::argmax),
    ("gather", works::gather),
    ("argsort", works::argsort),
    ("add-row", works::add_row),
    ("transpose", works::transpose),
    ("softmax", works::softmax),
    ("standardise", works::standardise),
    ("filter", works::filter),
    ("histogram", works::histogram),
    ("top", works::top),
    ("k-means", programs::k_means),
    ("gradients", programs::gradients),
    ("small", works::small),
    ("small-sort", works::small_sort),
    ("products", products::table),
    ("sweep", products::sweep),
];

struct Bench<'ctx> {
    libraries: Libraries<'ctx>,
    left_out: Vec<String>,
    /// The elements of the large input. array_peers.py derives every size from it.
    len: usize,
    host: Vec<f32>,
    device: Array<'ctx, f32>,
}

fn main() -> Result<()> {
    let (left_out, chosen): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|it| it.starts_with('-'));
    let names = WORKS.map(|it| it.0);
    for work in &chosen {
        ensure!(
            names.iter().any(|it| it.starts_with(work)),
            "no work `{work}`; there are {}",
            names.join(", ")
        );
    }
    let ctx = peers::context()?;
    let libraries = Libraries::start(&ctx, include_str!("array_peers.py"))?;
    let len = if libraries.is_gpu { 1 << 27 } else { 1 << 23 };
    let device = Array::uniform(&libraries.queue, [len], 1)?;
    let bench = Bench { libraries, left_out, len, host: device.to_vec()?, device };
    let is_chosen = |name: &str| chosen.is_empty() || chosen.iter().any(|it| name.starts_with(it));
    WORKS.into_iter().filter(|it| is_chosen(it.0)).try_for_each(|(name, work)| work(&bench, name))
}

impl<'ctx> Bench<'ctx> {
    /// The rows and columns of the wide matrix.
    fn wide(&self) -> [usize; 2] {
        let rows = (self.len / 2).isqrt();
        [rows, 2 * rows]
    }

    fn wanted<'a>(&self, peers: &[&'a str]) -> Vec<&'a str> {
        let is_wanted = |peer: &&str| self.left_out.iter().all(|it| it[1..] != **peer);
        peers.iter().copied().filter(is_wanted).collect()
    }

    /// Times `call`, which makes a new array as the peers' calls do, and gives the last one's elements.
    fn run<T: Element>(
        &self,
        (work, title): (&str, String),
        more_peers: &[&str],
        mut call: impl FnMut() -> cl_hl::Result<Array<'ctx, T>>,
    ) -> Result<Vec<T>> {
        let usual: &[&str] =
            if self.libraries.is_gpu { &["PyTorch", "CuPy", "torch.compile"] } else { &["NumPy"] };
        let peers =
            self.wanted(&[usual, if self.libraries.is_gpu { more_peers } else { &[] }].concat());
        let mut result = None;
        self.libraries.contest(Contest::new(title), (work, self.len), &peers, || {
            result = None;
            self.libraries.time(|| call().map(|array| result = Some(array)))
        })?;
        Ok(result.map_or(Ok(Vec::new()), |it| it.to_vec())?)
    }
}
