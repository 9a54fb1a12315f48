//! Local memory, barriers, operations of a group, and atomics.

use super::{panics, queue};
use cl_hl::kernel::{Atomic, AtomicElement, Item};
use cl_hl::{ErrorKind, Grid, device_fn, kernel};
use cl_tests::refused;

#[kernel]
fn together(item: Item, x: &[i32], out: &mut [[i32; 8]]) {
    let i = item.global_id(1) * item.global_size(0) + item.global_id(0);
    let last = item.local_size(0) * item.local_size(1) - 1;
    out[i] = [
        item.group_sum(x[i]),
        item.group_min(x[i]),
        item.group_max(x[i] as f32) as i32,
        item.group_inclusive_scan(x[i]),
        item.group_exclusive_scan(x[i] as u8).into(),
        item.group_any(x[i] == 3).into(),
        item.group_all(x[i] != -4).into(),
        item.group_broadcast(x[i], last),
    ];
}

#[test]
fn operations_of_a_group_work_for_any_size() {
    let queue = queue();
    let largest = queue.device().max_work_group_size().unwrap().min(300);
    // A group spans whole rows, so its items are neighbours in memory.
    for [width, height] in [[1, 1], [5, 7], [largest, 1]] {
        let x = Vec::from_iter((0..2 * width * height).map(|it| (it * it % 23) as i32 - 10));
        let mut out = queue.zeros(x.len()).unwrap();
        let grid = Grid::new([width, 2 * height]).local([width, height]);
        together(&queue, grid, &queue.upload(&x).unwrap(), &mut out).unwrap();
        let expected = x.chunks(width * height).flat_map(|group| {
            let sum = |len: usize| group[..len].iter().sum::<i32>();
            let [least, most] = [group.iter().min(), group.iter().max()].map(|it| *it.unwrap());
            let [any, all] = [group.contains(&3), !group.contains(&-4)].map(i32::from);
            (0..group.len()).map(move |i| {
                [
                    sum(group.len()),
                    least,
                    most,
                    sum(i + 1),
                    sum(i) & 255,
                    any,
                    all,
                    group[group.len() - 1],
                ]
            })
        });
        assert_eq!(queue.download(&out).unwrap(), Vec::from_iter(expected), "{width} x {height}");
    }
    let (x, mut out) = (queue.zeros(2048).unwrap(), queue.zeros(2048).unwrap());
    refused(
        together(&queue, Grid::new(2048).local(2048), &x, &mut out),
        ErrorKind::Grid,
        &["may have 1024"],
    );
}

#[device_fn]
fn rotated(item: Item, value: u32) -> u32 {
    let shared: &mut [u32; 8] = item.local();
    shared[item.local_id(0)] += value;
    item.barrier();
    shared[(item.local_id(0) + 1) % 8]
}

#[test]
fn each_call_path_has_its_own_zeroed_local_memory() {
    #[kernel(local_size = 8)]
    fn run(item: Item, out: &mut [u32]) {
        let i = item.global_id(0);
        out[i] = rotated(item, rotated(item, i as u32));
    }
    let queue = queue();
    let mut out = queue.zeros(64).unwrap();
    run(&queue, 64, &mut out).unwrap();
    assert_eq!(
        queue.download(&out).unwrap(),
        Vec::from_iter((0..64).map(|i| i / 8 * 8 + (i + 2) % 8))
    );
}

/// Rodinia's hotspot has this shape, which PoCL 7.1 miscompiles when it is written plainly.
#[kernel(local_size = 16)]
fn relax(item: Item, rounds: u32, x: &mut [u32]) {
    let (now, next): (&mut [u32; 16], &mut [u32; 16]) = (item.local(), item.local());
    let (i, id) = (item.global_id(0), item.local_id(0));
    now[id] = x[i];
    item.barrier();
    let mut computed = false;
    for round in 0..rounds {
        computed = false;
        if id > round as usize && id < 15 - round as usize {
            computed = true;
            next[id] = now[id - 1] + now[id + 1];
        }
        item.barrier();
        if round == rounds - 1 {
            break;
        }
        if computed {
            now[id] = next[id];
        }
        item.barrier();
    }
    if computed {
        x[i] = next[id];
    }
}

#[test]
fn a_break_between_two_barriers() {
    let queue = queue();
    let mut x = queue.upload(&Vec::from_iter(0..16)).unwrap();
    relax(&queue, 16, 3, &mut x).unwrap();
    assert_eq!(
        queue.download(&x).unwrap(),
        Vec::from_iter((0..16).map(|i| if (3..13).contains(&i) { 8 * i } else { i }))
    );
}

#[test]
fn a_group_may_branch_on_what_all_its_items_agree_on() {
    #[kernel(local_size = 16)]
    fn run(item: Item, counts: &[u32], x: &mut [u32]) {
        let (i, group) = (item.global_id(0), item.group_id(0));
        if counts[group] == 0 {
            return;
        }
        let mut value = x[i];
        while item.group_max(value) > counts[group] {
            value /= 2;
        }
        for _ in 0..item.group_broadcast(value, 15) {
            item.barrier();
            if i % 2 == 0 {
                continue;
            }
            value += 1;
        }
        if i % 16 == 3 {
            return;
        }
        x[i] = value;
    }
    let queue = queue();
    let mut x = queue.upload(&Vec::from_iter(0..32)).unwrap();
    run(&queue, 32, &queue.upload(&[0, 7]).unwrap(), &mut x).unwrap();
    let expected = (0..32).map(|i| if i < 16 || i == 19 { i } else { i / 4 + i % 2 * 7 });
    assert_eq!(queue.download(&x).unwrap(), Vec::from_iter(expected));
}

#[test]
fn a_panic_leaves_no_item_waiting_and_ends_every_loop() {
    #[kernel(local_size = 16)]
    fn run(item: Item, case: u32, rounds: u64, x: &[u32], out: &mut [u32]) {
        let (id, mut sum) = (item.local_id(0), 0u32);
        assert!(case != 0 || id != 5, "early");
        for round in 0..rounds {
            if case == 1 {
                sum = sum.wrapping_add(x[id * round as usize]);
            }
            item.barrier();
        }
        let mut round = 0;
        #[allow(clippy::while_immutable_condition, reason = "only a panic ends it")]
        while case == 2 {
            round += 1;
            sum += item.group_sum(100 / (id + 3 - round) as u32);
        }
        for _ in 0..x[case as usize * 10] {
            item.barrier();
        }
        out[id] = sum;
    }
    let queue = queue();
    let (x, mut out) = (queue.zeros(20).unwrap(), queue.zeros(16).unwrap());
    for (case, rounds, message) in [
        (0, u64::MAX, "in work item [5]: early"),
        (1, u64::MAX, "out of range for `x`, of length 20"),
        (2, 1, "in work item [0]: attempt to divide by zero"),
        (3, 1, "index 30 is out of range"),
    ] {
        panics(&queue, run(&queue, 16, case, rounds, &x, &mut out), &[message]);
    }
}

#[kernel(local_size = 32)]
fn tally<T: AtomicElement>(item: Item, cells: &[Atomic<T>]) {
    let (value, near): (T, &Atomic<T>) = (T::from_f32(item.global_id(0) as f32), item.local());
    near.fetch_add(value);
    item.barrier();
    if item.local_id(0) == 0 {
        cells[0].fetch_add(near.load());
    }
    cells[1].fetch_sub(T::ONE);
    cells[2].fetch_min(value + T::ONE);
    cells[3].fetch_max(value);
    if cells[4].compare_and_swap(T::from_f32(99.0), T::ONE) != T::ONE {
        cells[5].fetch_add(T::ONE);
    }
    cells[6].fetch_add(cells[7].swap(T::ZERO));
    cells[8].store(T::ONE);
}

#[test]
fn atomics_in_local_and_global_memory() {
    fn check<T: AtomicElement>(extension: Option<&str>) {
        let queue = queue();
        let mut cells = queue.upload(&[T::from_f32(99.0); 9]).unwrap();
        let launch = tally(&queue, 64, &mut cells);
        let has = |name| queue.device().has_extension(name).unwrap();
        if extension.is_some_and(|it| !has(it) || !has("cl_khr_int64_extended_atomics")) {
            refused(launch, ErrorKind::Unsupported, &["kernel `tally`", "has no"]);
            return;
        }
        launch.unwrap();
        let expected = [2115.0, 35.0, 1.0, 99.0, 1.0, 100.0, 198.0, 0.0, 1.0].map(T::from_f32);
        assert_eq!(queue.download(&cells).unwrap(), expected);
    }
    check::<i32>(None);
    check::<f32>(None);
    check::<u64>(Some("cl_khr_int64_base_atomics"));
    check::<f64>(Some("cl_khr_fp64"));
}

#[test]
fn atomics_on_bits() {
    #[kernel]
    fn run(item: Item, [any, all, odd]: &[Atomic<u32>; 3]) {
        let bit = 1 << (item.global_id(0) % 5);
        any.fetch_or(bit);
        all.fetch_and(!bit);
        odd.fetch_xor(bit);
    }
    let queue = queue();
    let mut cells = queue.upload(&[[0, 255, 0]]).unwrap();
    run(&queue, 7, &mut cells).unwrap();
    assert_eq!(queue.download(&cells).unwrap(), [[31, 224, 28]]);
}

#[test]
fn ids_are_right_after_a_barrier_that_a_group_may_skip() {
    #[kernel(local_size = [4, 2])]
    fn run(item: Item, x: &[u32], at: usize, ids: &mut [[u32; 8]]) {
        let first = x[at];
        if x[0] > 0 {
            item.barrier();
            let (column, row) = (item.global_id(0), item.global_id(1));
            ids[row - 7][column - 100] = first + (1000 * row + column) as u32;
        }
    }
    let queue = queue();
    let (x, mut ids) = (queue.upload(&[1, 0]).unwrap(), queue.zeros(4).unwrap());
    run(&queue, Grid::new([8, 4]).offset([100, 7]), &x, 1, &mut ids).unwrap();
    let row = |row: u32| std::array::from_fn(|column| 1000 * row + 100 + column as u32);
    assert_eq!(queue.download(&ids).unwrap(), [7, 8, 9, 10].map(row));
}
