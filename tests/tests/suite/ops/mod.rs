//! `cl_hl::ops` against the standard library. Builds cost most here, so the tests share a context
//! and fold many operations into one expression.

mod expressions;
mod matmul;
mod plans;
pub mod random;
mod reductions;
mod refusals;
mod small_devices;
mod sort;

use cl_hl::{Buffer, ClType, Context, Queue};
use cl_tests::Driver;
use std::fmt::Debug;
use std::sync::LazyLock;

pub fn queue() -> Queue<'static> {
    static CONTEXT: LazyLock<Context> = LazyLock::new(|| Context::new().unwrap());
    CONTEXT.queue().unwrap()
}

pub fn has_doubles(queue: &Queue<'_>) -> bool {
    queue.device().supports(cl_hl::Feature::Fp64).unwrap()
}

pub fn has_longs(queue: &Queue<'_>) -> bool {
    queue.device().supports(cl_hl::Feature::Int64).unwrap()
}

/// Oclgrind interprets each instruction, so it gets only small inputs.
pub fn is_simulated() -> bool {
    Driver::current() == Driver::Oclgrind
}

/// Nothing, little, and both sides of each of `tiles`.
fn lengths_around(tiles: &[usize]) -> Vec<usize> {
    let edges = tiles.iter().flat_map(|tile| [tile - 1, *tile, tile + 1]);
    [0, 1, 2, 31, 257].into_iter().chain(edges).collect()
}

pub fn random<T>(len: usize, mut draw: impl FnMut(&mut fastrand::Rng) -> T) -> Vec<T> {
    let mut rng = fastrand::Rng::with_seed(len as u64);
    (0..len).map(|_| draw(&mut rng)).collect()
}

/// Data at an odd offset in a larger buffer, between elements that must stay as they are.
struct Framed<T: 'static> {
    buffer: Buffer<'static, T>,
    frame: T,
}

impl<T: ClType + PartialEq + Debug> Framed<T> {
    fn new(queue: &Queue<'static>, data: &[T], frame: T) -> Self {
        Self { buffer: queue.upload(&[&[frame; 3], data, &[frame; 5]].concat()).unwrap(), frame }
    }

    fn view(&self) -> cl_hl::View<'_, T> {
        self.buffer.slice(3..self.buffer.len() - 5).unwrap()
    }

    fn view_mut(&mut self) -> cl_hl::ViewMut<'_, T> {
        self.buffer.slice_mut(3..self.buffer.len() - 5).unwrap()
    }

    #[track_caller]
    fn download(&self, queue: &Queue<'_>) -> Vec<T> {
        let all = queue.download(&self.buffer).unwrap();
        let end = all.len() - 5;
        assert_eq!([&all[..3], &all[end..]].concat(), [self.frame; 8], "written outside the view");
        all[3..end].to_vec()
    }
}

/// Like `assert_eq!`, but shows only the first difference.
#[track_caller]
pub fn assert_same<T: PartialEq + Debug>(got: &[T], expected: &[T]) {
    assert_eq!(got.len(), expected.len());
    if let Some(i) = got.iter().zip(expected).position(|(a, b)| a != b) {
        panic!("element {i} of {} is {:?}, not {:?}", got.len(), got[i], expected[i]);
    }
}
