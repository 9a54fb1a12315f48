//! Commands and operations past 2^31 and 2^32 elements and bytes. They take minutes and up to 50 GiB.
//!
//! Every element is compared with the host's value. A size that the device cannot hold must be refused.

use std::fmt::Debug;

use cl_hl::ErrorKind::{self, OutOfMemory, Range, Unsupported};
use cl_hl::ops::{self, Element, Expr, Number};
use cl_hl::{AsView, Buffer, ClType, Context, Feature, Grain, Grid, Queue, Rect, Result};
use cl_tests::{Driver, refused};

const SHORTER: usize = (1 << 31) + 77;
const LONGER: usize = (1 << 32) + 77;
/// What the host looks at in one go.
const PIECE: usize = 1 << 27;

trait Word: Number + Element<Value = Self> + PartialOrd + Debug {
    fn of(value: u64) -> Self;
}

impl Word for u8 {
    fn of(value: u64) -> Self {
        value as u8
    }
}

impl Word for u32 {
    fn of(value: u64) -> Self {
        value as u32
    }
}

/// It repeats after a prime, so an index that wraps at a power of two shows.
fn ramp(i: usize) -> u64 {
    i as u64 % 251
}

fn ramp_of<'a, T: Word>(len: usize) -> Expr<'a, T> {
    (ops::index(len) % 251).cast()
}

/// The sum of the first `count` values of the ramp.
fn ramp_sum(count: usize) -> u64 {
    let rest = ramp(count);
    count as u64 / 251 * (250 * 251 / 2) + rest * rest.saturating_sub(1) / 2
}

/// Runs `work` on parts of `data`, each with the index of its first element, on all cores.
fn in_parallel<T: Send>(data: &mut [T], work: impl Fn(usize, &mut [T]) + Sync) {
    let size = data.len().div_ceil(std::thread::available_parallelism().unwrap().get()).max(1);
    std::thread::scope(|scope| {
        for (index, part) in data.chunks_mut(size).enumerate() {
            let work = &work;
            scope.spawn(move || work(index * size, part));
        }
    });
}

fn check_host<T: PartialEq + Debug + Send>(
    what: &str,
    data: &mut [T],
    expected: impl Fn(usize) -> T + Sync,
) {
    in_parallel(data, |start, part| {
        if let Some((value, i)) = part.iter().zip(start..).find(|&(value, i)| *value != expected(i))
        {
            panic!("{what}: element {i} of a piece is {value:?}, not {:?}", expected(i));
        }
    });
}

/// Compares `len` elements, which `read` gets piece by piece.
fn check_pieces<T: ClType + PartialEq + Debug>(
    what: &str,
    len: usize,
    read: impl Fn(std::ops::Range<usize>) -> Result<Vec<T>>,
    expected: impl Fn(usize) -> T + Sync,
) -> Result<()> {
    for start in (0..len).step_by(PIECE) {
        let mut piece = read(start..len.min(start + PIECE))?;
        check_host(&format!("{what}, from {start}"), &mut piece, |i| expected(start + i));
    }
    Ok(())
}

fn check<T: ClType + PartialEq + Debug>(
    what: &str,
    queue: &Queue,
    x: &impl AsView<T>,
    expected: impl Fn(usize) -> T + Sync,
) -> Result<()> {
    let x = x.as_view();
    check_pieces(what, x.len(), |range| queue.download(&x.slice(range)?), expected)
}

/// Runs `body` with a queue and a buffer of zeros, if the device holds `copies` of that buffer.
fn with_buffer<T: Word>(
    len: usize,
    copies: u64,
    body: impl for<'a> FnOnce(&Queue<'a>, Buffer<'a, T>) -> Result<()>,
) -> Result<()> {
    let bytes = (len * size_of::<T>()) as u64;
    let ctx = Context::builder().pool_limit(2 * bytes as usize).check_overruns(false).build()?;
    let queue = ctx.queue()?;
    if bytes > ctx.device().max_mem_alloc_size()? {
        refused(queue.zeros::<T>(len), OutOfMemory, &[&bytes.to_string()]);
        cl_tests::skip("the device refuses a buffer of this size");
    }
    if bytes * copies > ctx.device().global_mem_size()? {
        cl_tests::skip("the device has too little memory");
    }
    body(&queue, queue.zeros(len)?)
}

fn fills<T: Word>(len: usize) -> Result<()> {
    with_buffer::<T>(len, 1, |queue, mut x| {
        check("zeros", queue, &x, |_| T::of(0))?;
        queue.fill(&mut x, T::of(1))?;
        queue.fill(&mut x.slice_mut(len - 9..len - 2)?, T::of(2))?;
        check("fill", queue, &x, |i| T::of(1 + u64::from((len - 9..len - 2).contains(&i))))?;
        drop(x);
        let again = queue.zeros::<T>(len)?;
        assert_eq!(queue.context().pool().stats().hits, 1);
        check("zeros from the pool", queue, &again, |_| T::of(0))
    })
}

fn transfers<T: Word>(len: usize) -> Result<()> {
    with_buffer::<T>(len, 3, |queue, mut x| {
        let mut host = vec![T::of(0); len];
        in_parallel(&mut host, |start, part| {
            part.iter_mut().zip(start..).for_each(|(to, i)| *to = T::of(ramp(i)))
        });
        queue.write(&mut x, &host)?;
        check("write", queue, &x, |i| T::of(ramp(i)))?;
        let mut y = queue.zeros::<T>(len)?;
        queue.copy(&mut y.slice_mut(..len - 1)?, &x.slice(1..)?)?;
        let shifted = |i| T::of(if i + 1 < len { ramp(i + 1) } else { 0 });
        queue.read(&y, &mut host)?;
        check_host("copy and read", &mut host, shifted);
        // These are never staged.
        let mut host = queue.write_async(&mut x, host)?.wait()?;
        in_parallel(&mut host, |_, part| part.fill(T::of(9)));
        check_host("direct transfers", &mut queue.read_async(&x, host)?.wait()?, shifted);
        drop(y);
        check_host("map", &mut queue.map(&mut x)?, shifted);
        assert_eq!(queue.map_read(&mut x, len - 2..)?[0], shifted(len - 2));
        Ok(())
    })
}

/// Whether NVIDIA has refused what it would get wrong.
fn is_refused(result: Result<()>, kind: ErrorKind) -> bool {
    let is_refused = result.is_err() && Driver::current() == Driver::Nvidia;
    match is_refused {
        true => _ = refused(result, kind, &["limit"]),
        false => result.unwrap(),
    }
    is_refused
}

/// Moves the far corner of a grid that starts at element `start` of the ramp in `x`, every way.
fn corner<T: Word>(queue: &Queue, x: &mut Buffer<T>, start: usize, grid: [usize; 3]) -> Result<()> {
    let ([width, height, depth], size) = (grid, grid.map(|side| side.min(2)));
    let first: [usize; 3] = std::array::from_fn(|axis| grid[axis] - size[axis]);
    let corner = Rect::new(grid, std::array::from_fn(|axis| first[axis]..grid[axis]));
    let places: Vec<_> = (first[2]..depth)
        .flat_map(|z| (first[1]..height).map(move |y| width * (y + height * z)))
        .flat_map(|row| row + first[0]..row + width)
        .collect();
    let expected: Vec<_> = places.iter().map(|at| T::of(ramp(start + at))).collect();
    let mut all = x.slice_mut(start..start + width * height * depth)?;
    let (mut got, mut small) = (vec![T::of(255); places.len()], queue.zeros::<T>(places.len())?);
    if is_refused(queue.read_rect(&all, corner, &mut got, size), Unsupported) {
        assert!(width * size_of::<T>() > 1 << 32, "{grid:?} was refused");
        return Ok(());
    }
    queue.copy_rect(&mut small, size, &all, corner)?;
    assert_eq!([&got, &queue.download(&small)?], [&expected; 2], "{grid:?}");
    queue.write_rect(&mut all, corner, &vec![T::of(252); got.len()], size)?;
    for &at in &places {
        assert_eq!(queue.download(&all.slice(at..=at)?)?, [T::of(252)], "{grid:?}");
    }
    queue.copy_rect(&mut all, corner, &small, size)
}

fn rectangles<T: Word>(len: usize) -> Result<()> {
    with_buffer::<T>(len, 2, |queue, mut x| {
        ops::assign(queue, &mut x, ramp_of::<T>(len))?;
        corner(queue, &mut x, len - 60, [5, 4, 3])?;
        // Rows and slices that are long, many, or both.
        let (half, rest) = (len / 2, len / 65_537);
        let grids = [
            [len, 1, 1],
            [half, 2, 1],
            [half / 2, 2, 2],
            [65_537, rest, 1],
            [65_537, rest / 2, 2],
            [2, half, 1],
            [2, 2, half / 2],
        ];
        grids.into_iter().try_for_each(|grid| corner(queue, &mut x, 0, grid))?;
        let mut y = queue.zeros::<T>(len)?;
        for grid in [[len, 1], [half, 2], [65_537, rest], [16, len / 16]] {
            let used = grid[0] * grid[1];
            queue.fill(&mut y, T::of(255))?;
            let copied = queue.copy_rect(&mut y.slice_mut(..used)?, grid, &x.slice(..used)?, grid);
            let used = if is_refused(copied, Unsupported) { 0 } else { used };
            check(&format!("copy_rect {grid:?}"), queue, &y, |i| {
                T::of(if i < used { ramp(i) } else { 255 })
            })?;
        }
        Ok(())
    })
}

fn launches<T: Word>(len: usize) -> Result<()> {
    with_buffer::<T>(len, 1, |queue, mut x| {
        let source = "kernel void k(global T *x, ulong n) {
            size_t i = get_global_id(0) + get_global_id(1) + get_global_id(2);
            if (i < n) x[i] += i % 251 + 1;
        }";
        let program =
            queue.context().program().define("T", T::LAYOUT.c_name()).source("k.cl", source);
        let (kernel, tail, edge) = (program.build()?.kernel("k")?, len - 77, (1 << 31) - 50);
        let grids = [
            (Grid::new(len).local(256).round_up(), 0..len),
            (Grid::new(len), 0..len),
            (Grid::new([1, len]).local([1, 256]).round_up(), 0..len),
            (Grid::new([1, 1, len]).local([1, 1, 64]).round_up(), 0..len),
            (Grid::new(77).offset(tail), tail..len),
            (Grid::new(99).offset(edge), edge..edge + 99),
            (Grid::new(len - 64).offset(64).local(256).round_up(), 64..len),
        ];
        for (index, (grid, reached)) in grids.into_iter().enumerate() {
            queue.fill(&mut x, T::of(0))?;
            // SAFETY: each work item below `n` touches its own element, and there are `n` of those.
            let launched = unsafe { queue.launch(&kernel, grid, (&mut x, len)) };
            let reached = if is_refused(launched, ErrorKind::Grid) { 0..0 } else { reached };
            assert!(!reached.is_empty() || (2..5).contains(&index), "{grid:?} was refused");
            let expected = |i| T::of(if reached.contains(&i) { ramp(i) + 1 } else { 0 });
            check(&format!("{grid:?}"), queue, &x, expected)?;
        }
        queue.fill(&mut x.slice_mut(tail..)?, T::of(0))?;
        // SAFETY: as above.
        unsafe { queue.launch(&kernel, 77, (x.slice_mut(tail..)?, 77u64)) }?;
        check("a view", queue, &x.slice(tail..)?, |i| T::of(ramp(i) + 1))
    })
}

fn shared_virtual_memory<T: Word>(len: usize) -> Result<()> {
    with_buffer::<T>(len, 2, |queue, x| {
        drop(x);
        queue.context().pool().trim();
        if !queue.context().supports(Feature::CoarseSvm)? {
            cl_tests::skip("no shared virtual memory");
        }
        let (mut x, mut y) =
            (queue.zeros_svm::<T>(Grain::Coarse, len)?, queue.zeros_svm::<T>(Grain::Coarse, len)?);
        queue.fill_svm(&mut x, T::of(1))?;
        queue.fill_svm(x.slice_mut(len - 9..len - 2)?, T::of(2))?;
        queue.write_svm(x.slice_mut(len - 1..)?, &[T::of(3)])?;
        queue.copy_svm(y.slice_mut(1..)?, x.slice(1..)?)?;
        let expected = |i| {
            T::of(match len - i {
                _ if i == 0 => 0,
                1 => 3,
                3..=9 => 2,
                _ => 1,
            })
        };
        check_pieces("svm", len, |range| queue.download_svm(y.slice(range)?), expected)
    })
}

fn expressions<T: Word>(len: usize) -> Result<()> {
    with_buffer::<T>(len, 2, |queue, mut x| {
        ops::assign(queue, &mut x, ramp_of::<T>(len))?;
        ops::update(queue, &mut x, |x| x + T::of(1))?;
        let y = ops::eval(queue, x.slice(1..)? + x.slice(..len - 1)?)?;
        check("assign, update and eval", queue, &y, |i| T::of(ramp(i) + ramp(i + 1) + 2))?;
        assert_eq!(ops::sum(queue, &x)?, T::of(ramp_sum(len) + len as u64));
        assert_eq!(ops::sum(queue, ops::expr(&x).cast::<u64>())?, ramp_sum(len) + len as u64);
        queue.write(&mut x.slice_mut(len - 2..)?, &[T::of(0), T::of(255)])?;
        assert_eq!(
            (ops::min(queue, &x)?, ops::max(queue, &x)?),
            (Some(T::of(0)), Some(T::of(255)))
        );
        Ok(())
    })
}

fn scans<T: Word>(len: usize) -> Result<()> {
    with_buffer::<T>(len, 2, |queue, mut sums| {
        let x = ops::eval(queue, ramp_of::<T>(len))?;
        ops::inclusive_scan(queue, &mut sums, &x)?;
        check("inclusive_scan", queue, &sums, |i| T::of(ramp_sum(i + 1)))?;
        ops::exclusive_scan(queue, &mut sums, &x)?;
        check("exclusive_scan", queue, &sums, |i| T::of(ramp_sum(i)))
    })
}

fn random_numbers<T: Word>(len: usize) -> Result<()> {
    with_buffer::<T>(len, 1, |queue, mut x| {
        const SEED: u64 = 0x1234_5678_9abc;
        ops::fill_uniform(queue, &mut x, SEED)?;
        // Philox takes the host long, so it looks at the ends of the pieces.
        for end in (1..=len / PIECE).map(|piece| piece * PIECE + 50).chain([len]) {
            let expected =
                (end - 100..end).map(|i| T::of(crate::ops::random::philox(SEED, i as u64)));
            assert_eq!(
                queue.download(&x.slice(end - 100..end)?)?,
                Vec::from_iter(expected),
                "{end}"
            );
        }
        Ok(())
    })
}

fn normal_numbers(len: usize) -> Result<()> {
    with_buffer::<u32>(len, 1, |queue, x| {
        let mut x = x.cast::<f32>()?;
        queue.fill(&mut x, 100.0)?;
        ops::fill_normal(queue, &mut x, 5)?;
        let variance = ops::sum(queue, &x * &x)? / len as f32;
        assert!((variance - 1.0).abs() < 1e-3 && ops::max(queue, &x)? < Some(8.0), "{variance}");
        assert_ne!(queue.download(&x.slice(..77)?)?, queue.download(&x.slice(len - 77..)?)?);
        Ok(())
    })
}

fn sorts(len: usize) -> Result<()> {
    with_buffer::<u32>(len, if len == SHORTER { 4 } else { 2 }, |queue, mut keys| {
        // A prime times the index, modulo the length, is each number once.
        const PRIME: u64 = 1_000_000_007;
        let shuffled = || (ops::index(len) * PRIME % len as u64).cast::<u32>();
        let mut values = ops::eval(queue, (shuffled() % 251).cast::<u8>())?;
        ops::assign(queue, &mut keys, shuffled())?;
        if len > u32::MAX as usize {
            refused(ops::sort(queue, &mut keys), Unsupported, &["4294967295"]);
            refused(ops::sort_by_key(queue, &mut keys, &mut values), Unsupported, &["4294967295"]);
            return check("a refused sort", queue, &keys, |i| {
                (i as u64 * PRIME % len as u64) as u32
            });
        }
        ops::sort_by_key(queue, &mut keys, &mut values)?;
        check("sorted keys", queue, &keys, |i| i as u32)?;
        check("sorted bytes", queue, &values, |i| ramp(i) as u8)?;
        drop(values);
        ops::assign(queue, &mut keys, shuffled())?;
        ops::sort(queue, &mut keys)?;
        check("sort", queue, &keys, |i| i as u32)?;
        let mut values = ops::eval(queue, shuffled() * 3)?;
        ops::assign(queue, &mut keys, shuffled())?;
        ops::sort_by_key(queue, &mut keys, &mut values)?;
        check("sorted words", queue, &values, |i| (i as u32).wrapping_mul(3))
    })
}

/// Each of the three matrices in turn has a little over `len` elements.
fn products(len: usize) -> Result<()> {
    let (long, short) = (len.div_ceil(65_537), 65_537);
    with_buffer::<u32>(long * short, 1, |queue, mut large| {
        let value = |i: usize| ramp(i) as u32;
        let [column, row] = [long, short].map(|len| ops::eval(queue, ramp_of::<u32>(len)));
        let (column, row) = (column?, row?);
        ops::matmul(queue, &mut large, &column, &row, [long, 1, short])?;
        check("an outer product", queue, &large, |i| value(i / short) * value(i % short))?;

        let squares = |len| (0..len).fold(0u32, |sum, i| sum.wrapping_add(value(i) * value(i)));
        let (mut down, mut across) = (queue.zeros::<u32>(long)?, queue.zeros::<u32>(short)?);
        ops::matmul(queue, &mut down, &large, &row, [long, short, 1])?;
        ops::matmul(queue, &mut across, &column, &large, [1, long, short])?;
        let (of_row, of_column) = (squares(short), squares(long));
        check("a matrix times a column", queue, &down, |i| value(i).wrapping_mul(of_row))?;
        check("a row times a matrix", queue, &across, |i| value(i).wrapping_mul(of_column))?;

        let (mut one, all) = (queue.zeros::<u32>(1)?, large.slice(..len)?);
        refused(
            ops::matmul(queue, &mut one, &all, &all, [1, len, 1]),
            Unsupported,
            &["longest side"],
        );
        refused(
            ops::matmul(queue, &mut one, &all, &all, [1, len % (1 << 31), 1]),
            Range,
            &["elements"],
        );
        Ok(())
    })
}

/// An image of a little over `len` bytes.
fn images(len: usize) -> Result<()> {
    const WIDTH: usize = 16_384;
    let height = len.div_ceil(16 * WIDTH);
    with_buffer::<u32>(4 * WIDTH * height, 4, |queue, mut words| {
        let device = queue.device();
        let size = match device.image2d_max_height()? {
            most if most >= height && device.image2d_max_width()? >= WIDTH => [WIDTH, height],
            _ => cl_tests::skip("no image is so large"),
        };
        let (mut image, len) = (queue.image().zeros::<[u32; 4], 2>(size)?, words.len());
        ops::assign(queue, &mut words, ramp_of::<u32>(len))?;
        let mut pixels = words.cast::<[u32; 4]>()?;
        let pixel = |i: usize| std::array::from_fn(|lane| ramp(4 * i + lane) as u32);
        queue.copy_buffer_to_image(&mut image, &pixels)?;
        let mut host = queue.download_image(&image)?;
        check_host("read_image", &mut host, pixel);
        let mut copy = queue.image().upload(size, &host)?;
        queue.fill_image(&mut image, [7; 4])?;
        queue.copy_image_to_buffer(&mut pixels, &image)?;
        check("fill_image", queue, &pixels, |_| [7; 4])?;
        queue.fill_image(copy.region_mut([WIDTH - 1..WIDTH, height - 1..height])?, [8; 4])?;
        queue.copy_image(&mut image, &copy)?;
        queue.copy_image_to_buffer(&mut pixels, &image)?;
        check("copy_image", queue, &pixels, |i| if i + 1 == len / 4 { [8; 4] } else { pixel(i) })
    })
}

fn overrun_guards(len: usize) -> Result<()> {
    with_buffer::<u8>(len, 1, |queue, x| {
        drop(x);
        queue.context().pool().trim();
        let ctx = Context::builder().check_overruns(true).build()?;
        let (queue, source) =
            (ctx.queue()?, "kernel void k(global uchar *x, ulong at) { x[at] = 1; }");
        let (kernel, mut x) = (ctx.build(source)?.kernel("k")?, queue.zeros::<u8>(len)?);
        // SAFETY: the second launch writes into the guard, which is part of the allocation.
        unsafe {
            queue.launch(&kernel, 1, (&mut x, len - 1))?;
            assert_eq!(queue.download(&x.slice(len - 2..)?)?, [0, 1]);
            queue.launch(&kernel, 1, (&mut x, len))?;
        }
        refused(queue.finish(), ErrorKind::Overrun, &[&format!("element {len}")]);
        Ok(())
    })
}

/// A module of tests for each function, at each size and for each type that it takes.
macro_rules! at_each_size {
    ($($test:ident $(<$($name:ident: $type:ty),*>)?;)*) => {$(
        mod $test {
            at_each_size!(@ $test $($($name: $type),*)?);
        }
    )*};
    (@ $test:ident) => {
        at_each_size!(@@ super::$test);
    };
    (@ $test:ident $($name:ident: $type:ty),+) => {$(
        mod $name {
            at_each_size!(@@ crate::large::$test::<$type>);
        }
    )+};
    (@@ $test:expr) => {
        #[test]
        fn past_2_31() -> cl_hl::Result<()> {
            $test(crate::large::SHORTER)
        }

        #[test]
        fn past_2_32() -> cl_hl::Result<()> {
            $test(crate::large::LONGER)
        }
    };
}

at_each_size! {
    fills<bytes: u8, words: u32>;
    transfers<bytes: u8, words: u32>;
    rectangles<bytes: u8, words: u32>;
    launches<bytes: u8, words: u32>;
    shared_virtual_memory<bytes: u8, words: u32>;
    expressions<bytes: u8, words: u32>;
    scans<bytes: u8, words: u32>;
    random_numbers<bytes: u8, words: u32>;
    normal_numbers;
    sorts;
    products;
    images;
    overrun_guards;
}

#[test]
fn many_random_includes() -> Result<()> {
    let ctx = Context::new()?;
    (8..120).try_for_each(|seed| crate::programs::random_includes::compare(&ctx, seed).map(drop))
}
