//! The ten kernels in Rust, with every check on. kernels.cl has the same in OpenCL C.
//! `cargo xtask check-kernels` compiles this file too.

use cl_hl::kernel::{Atomic, Item};
use cl_hl::{Float3, Float4, Grid, Queue, Result, device_fn, kernel};

pub const GROUP: usize = 256;
pub const TILE: usize = 16;
/// Keeps the force between two bodies finite.
pub const SOFTENING: f32 = 0.015625;
/// The level of a node that the search has not reached.
pub const UNSEEN: u32 = u32::MAX;

#[kernel]
pub fn axpy(item: Item, a: f32, x: &[f32], y: &mut [f32]) {
    let i = item.global_id(0);
    y[i] += a * x[i];
}

#[kernel]
pub fn stencil(item: Item, from: &[f32], to: &mut [f32], width: usize, height: usize) {
    let (x, y) = (item.global_id(0), item.global_id(1));
    if x > 0 && y > 0 && x < width - 1 && y < height - 1 {
        let i = y * width + x;
        let around = from[i - 1] + from[i + 1] + from[i - width] + from[i + width];
        to[i] = 0.5 * from[i] + 0.125 * around;
    }
}

#[kernel(local_size = [TILE, TILE])]
pub fn transpose(item: Item, from: &[f32], to: &mut [f32], width: usize, height: usize) {
    let tile: &mut [[f32; TILE + 1]; TILE] = item.local();
    let (x, y) = (item.local_id(0), item.local_id(1));
    let (left, top) = (item.group_id(0) * TILE, item.group_id(1) * TILE);
    if left + x < width && top + y < height {
        tile[y][x] = from[(top + y) * width + left + x];
    }
    item.barrier();
    if top + x < height && left + y < width {
        to[(left + y) * height + top + x] = tile[x][y];
    }
}

/// The matrices are square, and `side` is a multiple of `TILE`.
#[kernel(local_size = [TILE, TILE])]
pub fn matmul(item: Item, a: &[f32], b: &[f32], product: &mut [f32], side: usize) {
    let a_tile: &mut [[f32; TILE]; TILE] = item.local();
    let b_tile: &mut [[f32; TILE]; TILE] = item.local();
    let (x, y) = (item.local_id(0), item.local_id(1));
    let (column, row) = (item.global_id(0), item.global_id(1));
    let mut sum = 0.0;
    for start in (0..side).step_by(TILE) {
        a_tile[y][x] = a[row * side + start + x];
        b_tile[y][x] = b[(start + y) * side + column];
        item.barrier();
        for k in 0..TILE {
            sum = a_tile[y][k].mul_add(b_tile[k][x], sum);
        }
        item.barrier();
    }
    product[row * side + column] = sum;
}

#[kernel(local_size = GROUP)]
pub fn reduce(item: Item, x: &[f32], sums: &mut [f32]) {
    let partial: &mut [f32; GROUP] = item.local();
    let own = item.local_id(0);
    let mut sum = 0.0;
    for i in (item.global_id(0)..x.len()).step_by(item.global_size(0)) {
        sum += x[i];
    }
    partial[own] = sum;
    let mut half = GROUP / 2;
    while half > 0 {
        item.barrier();
        if own < half {
            partial[own] += partial[own + half];
        }
        half /= 2;
    }
    if own == 0 {
        sums[item.group_id(0)] = partial[0];
    }
}

#[kernel(local_size = 256)]
pub fn histogram(item: Item, bytes: &[u8], bins: &[Atomic<u32>]) {
    let counts: &mut [Atomic<u32>; 256] = item.local();
    for i in (item.global_id(0)..bytes.len()).step_by(item.global_size(0)) {
        counts[bytes[i] as usize].fetch_add(1);
    }
    item.barrier();
    let own = item.local_id(0);
    bins[own].fetch_add(counts[own].load());
}

/// A body is a position and a mass. Their number is a multiple of `GROUP`.
#[kernel(local_size = GROUP)]
pub fn nbody(item: Item, bodies: &[Float4], pulls: &mut [Float4]) {
    let tile: &mut [Float4; GROUP] = item.local();
    let (i, own) = (item.global_id(0), item.local_id(0));
    let at = bodies[i].xyz();
    let mut pull = Float3::splat(0.0);
    for start in (0..bodies.len()).step_by(GROUP) {
        tile[own] = bodies[start + own];
        item.barrier();
        for other in tile.iter() {
            let way = other.xyz() - at;
            let squared = way.dot(way) + SOFTENING;
            pull += way * (other.w() / (squared * squared.sqrt()));
        }
        item.barrier();
    }
    pulls[i] = Float4::new([pull.x(), pull.y(), pull.z(), 0.0]);
}

/// The matrix is in compressed rows.
#[kernel]
pub fn spmv(item: Item, starts: &[u32], columns: &[u32], values: &[f32], x: &[f32], y: &mut [f32]) {
    let row = item.global_id(0);
    let mut sum = 0.0;
    for at in starts[row] as usize..starts[row + 1] as usize {
        sum = values[at].mul_add(x[columns[at] as usize], sum);
    }
    y[row] = sum;
}

/// One level of a breadth-first search. Items that race write the same number.
#[kernel]
pub fn bfs(item: Item, starts: &[u32], edges: &[u32], levels: &mut [u32], level: u32) {
    let node = item.global_id(0);
    if levels[node] == level {
        for &next in &edges[starts[node] as usize..starts[node + 1] as usize] {
            if levels[next as usize] == UNSEEN {
                levels[next as usize] = level + 1;
            }
        }
    }
}

#[device_fn]
fn sip_round(v: &mut [u64; 4]) {
    v[0] = v[0].wrapping_add(v[1]);
    v[2] = v[2].wrapping_add(v[3]);
    v[1] = v[1].rotate_left(13) ^ v[0];
    v[3] = v[3].rotate_left(16) ^ v[2];
    v[2] = v[2].wrapping_add(v[1]);
    v[0] = v[0].rotate_left(32).wrapping_add(v[3]);
    v[1] = v[1].rotate_left(17) ^ v[2];
    v[3] = v[3].rotate_left(21) ^ v[0];
    v[2] = v[2].rotate_left(32);
}

#[device_fn]
fn sip_word(v: &mut [u64; 4], word: u64) {
    v[3] ^= word;
    sip_round(v);
    sip_round(v);
    v[0] ^= word;
}

/// SipHash-2-4 of each message of `len` words, with a key of zeros.
#[kernel]
pub fn hash(item: Item, words: &[u64], hashes: &mut [u64], len: usize) {
    let i = item.global_id(0);
    let mut v = [0x736f6d6570736575, 0x646f72616e646f6d, 0x6c7967656e657261, 0x7465646279746573];
    for &word in &words[i * len..(i + 1) * len] {
        sip_word(&mut v, word);
    }
    sip_word(&mut v, (8 * len as u64) << 56);
    v[2] ^= 0xff;
    for _ in 0..4 {
        sip_round(&mut v);
    }
    hashes[i] = v[0] ^ v[1] ^ v[2] ^ v[3];
}

/// So many work items, in the groups that both languages use.
pub fn line(len: usize) -> Grid {
    Grid::new(len).local(GROUP)
}

pub fn square(side: usize) -> Grid {
    Grid::new([side, side]).local([TILE, TILE])
}

/// Launches each kernel once, on zeros. `announce` is given its name first.
pub fn launch_each(queue: &Queue<'_>, mut announce: impl FnMut(&str)) -> Result<()> {
    let (x, mut y) = (queue.zeros::<f32>(GROUP)?, queue.zeros::<f32>(GROUP)?);
    let (indices, mut counts) = (queue.zeros::<u32>(GROUP + 1)?, queue.zeros::<u32>(GROUP)?);
    let (bodies, mut pulls) = (queue.zeros::<Float4>(GROUP)?, queue.zeros::<Float4>(GROUP)?);
    let (words, mut hashes) = (queue.zeros::<u64>(GROUP)?, queue.zeros::<u64>(GROUP)?);
    let bytes = queue.zeros::<u8>(GROUP)?;
    macro_rules! launch {
        ($($kernel:ident($($argument:expr),*);)*) => {$(
            announce(stringify!($kernel));
            $kernel(queue, $($argument),*)?;
        )*};
    }
    launch! {
        axpy(line(GROUP), 2.0, &x, &mut y);
        stencil(square(TILE), &x, &mut y, TILE, TILE);
        transpose(square(TILE), &x, &mut y, TILE, TILE);
        matmul(square(TILE), &x, &x, &mut y, TILE);
        reduce(line(GROUP), &x, &mut y);
        histogram(line(GROUP), &bytes, &mut counts);
        nbody(line(GROUP), &bodies, &mut pulls);
        spmv(line(GROUP), &indices, &indices, &x, &x, &mut y);
        bfs(line(GROUP), &indices, &indices, &mut counts, 0);
        hash(line(GROUP), &words, &mut hashes, 1);
    }
    queue.finish()
}
