//! Conway's game of life, with a kernel in Rust. A glider crosses a world whose edges are joined.

#![forbid(unsafe_code)]

use cl_hl::kernel::{Atomic, Item};
use cl_hl::{Context, Result, device_fn, kernel};

const SIDE: usize = 12;
const GLIDER: [(usize, usize); 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];

/// The host can call this too.
#[device_fn]
fn place(x: usize, y: usize) -> usize {
    y % SIDE * SIDE + x % SIDE
}

#[kernel]
fn step(item: Item, now: &[u8], next: &mut [u8], births: &Atomic<u32>) {
    let (x, y) = (item.global_id(0), item.global_id(1));
    let mut around = 0;
    for row in y + SIDE - 1..=y + SIDE + 1 {
        for column in x + SIDE - 1..=x + SIDE + 1 {
            around += now[place(column, row)];
        }
    }
    next[place(x, y)] = match (now[place(x, y)], around) {
        (0, 3) => {
            births.fetch_add(1);
            1
        }
        (1, 3 | 4) => 1,
        _ => 0,
    };
}

fn glider_at(corner: usize) -> Vec<u8> {
    let mut world = vec![0; SIDE * SIDE];
    GLIDER.iter().for_each(|(x, y)| world[place(corner + x, corner + y)] = 1);
    world
}

fn main() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let (mut now, mut next) = (queue.upload(&glider_at(0))?, queue.zeros::<u8>(SIDE * SIDE)?);
    let mut births = queue.zeros::<u32>(1)?;
    for _ in 0..40 {
        step(&queue, [SIDE, SIDE], &now, &mut next, &mut births)?;
        std::mem::swap(&mut now, &mut next);
    }

    let world = queue.download(&now)?;
    for row in world.chunks(SIDE) {
        println!("{}", String::from_iter(row.iter().map(|&it| if it == 1 { '#' } else { '.' })));
    }
    // A glider moves one cell in four steps, and two of its cells are born in each.
    assert_eq!(world, glider_at(10));
    assert_eq!(queue.download(&births)?, [80]);
    Ok(())
}
