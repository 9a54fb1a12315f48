//! Storing by index, filters and counts.

use super::{array, assert_same, is_simulated, queue, random, row};
use cl_hl::array::{Array, Complex, broadcast_arrays, meshgrid};
use cl_hl::{ErrorKind, Result};
use cl_tests::refused;

#[test]
fn the_last_value_for_a_place_stays() -> Result<()> {
    let mut x = array([2, 3], &[0; 6]);
    let indices = row(&[2, 0, -1, 0, 2]);
    x.put(1, &indices, &array([2, 5], &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]))?;
    assert_eq!(x.to_vec()?, [4, 0, 5, 9, 0, 10]);
    Ok(())
}

#[test]
fn every_value_is_added_to_its_place() -> Result<()> {
    let count = if is_simulated() { 2500 } else { 30_000 };
    // Few places are summed in local memory, and many atomically.
    for len in [7, 5000] {
        let (indices, values) = (
            random(count, |rng| rng.u32(..len as u32)),
            random(2 * count, |rng| f32::from(rng.u8(..9))),
        );
        let (mut x, mut sums) = (array([len, 2], &vec![1.0; 2 * len]), vec![1.0; 2 * len]);
        x.scatter_add(0, &row(&indices), &array([count, 2], &values))?;
        values
            .iter()
            .enumerate()
            .for_each(|(at, value)| sums[2 * indices[at / 2] as usize + at % 2] += value);
        assert_same(&x.to_vec()?, &sums);
    }
    Ok(())
}

#[test]
fn an_index_out_of_range_is_a_panic_that_changes_nothing() -> Result<()> {
    let (mut x, y, bad) = (row(&[1, 2, 3]), row(&[7, 8, 9]), row(&[0i32, -4, 1]));
    let check = |outcome: Result<()>, x: &Array<'_, i32>, name: &str| {
        let facts = [name, "indexing.rs", "index -4 is out of range for an axis of length 3"];
        refused(outcome.and_then(|()| x.queue().finish()), ErrorKind::KernelPanic, &facts);
        x.queue().clear_panic()?;
        x.to_vec().map(|values| assert_eq!(values, [1, 2, 3]))
    };
    check(x.assign(y.take(0, &bad)), &x, "`take`")?;
    check(x.put(0, &bad, &y), &x, "`put`")?;
    check(x.scatter_add(0, &bad, &y), &x, "`scatter_add`")?;
    refused(y.bincount(1).to_vec(), ErrorKind::KernelPanic, &["length 1"]);
    y.queue().clear_panic()?;
    // No element is read, but the index is still wrong.
    check(x.zeros_like().take(0, &bad).eval().map(drop), &x, "`take`")
}

#[test]
fn a_filter_keeps_the_order_across_tiles() -> Result<()> {
    let len = if is_simulated() { 4200 } else { 300_000 };
    let values = random(len, |rng| Complex::new(rng.f32(), rng.f32()));
    let x = row(&values);
    for least in [0.7, -1.0, 2.0] {
        assert_same(
            &x.filter(x.re().gt(least))?.to_vec()?,
            &Vec::from_iter(values.iter().copied().filter(|it| it.re > least)),
        );
    }
    Ok(())
}

#[test]
fn conditions_and_counts_choose_rows() -> Result<()> {
    let x = array([3, 2], &[0, 5, 0, 0, 7, 8]);
    assert_eq!(
        x.nonzero()?.iter().map(|it| it.to_vec()).collect::<Result<Vec<_>>>()?,
        [[0, 2, 2], [1, 0, 1]]
    );
    assert_eq!(x.filter_axis(0, x.any_axis(1))?.to_vec()?, [0, 5, 7, 8]);
    assert_eq!(x.repeat_by(0, &row(&[2, 0, 1]))?.to_vec()?, [0, 5, 0, 5, 7, 8]);
    refused(x.repeat_by(0, &row(&[u32::MAX, 2, 0])), ErrorKind::Unsupported, &["counts"]);
    Ok(())
}

#[test]
fn a_histogram_has_both_its_ends() -> Result<()> {
    let x = row(&[-0.1, 0.0, 0.24, 0.25, 0.99, 1.0, 1.01, f32::NAN, f32::INFINITY]);
    assert_eq!(x.histogram(4, 0.0..=1.0).to_vec()?, [2, 1, 0, 2]);
    refused(
        x.histogram(4, 1.0..=1.0).eval(),
        ErrorKind::Range,
        &["histogram", "4 bins from 1 to 1"],
    );
    assert_eq!(row(&[3u8, 0, 3]).bincount(5).to_vec()?, [1, 0, 0, 2, 0]);
    Ok(())
}

#[test]
fn an_update_reads_the_old_values() -> Result<()> {
    let side = if is_simulated() { 40 } else { 300 };
    let mut x =
        Array::from_slice(&queue(), [side, side], &Vec::from_iter(0..(side * side) as i32))?;
    x.update(|x| x.t() - &x)?;
    assert_same(
        &x.to_vec()?,
        &Vec::from_iter(
            (0..side * side).map(|at| (at % side * side + at / side) as i32 - at as i32),
        ),
    );
    let first = x.slice(..1).eval()?;
    x.slice_mut(1)?.assign(&first)?;
    assert_same(&x.slice(1).to_vec()?, &first.to_vec()?);
    Ok(())
}

#[test]
fn grids_and_broadcasts_are_views() -> Result<()> {
    let (a, b) = (row(&[1, 2]), row(&[10, 20, 30]));
    let [down, across] = meshgrid([&a, &b])?;
    let [column, line] = broadcast_arrays([a.insert_axis(1), b.view()])?;
    assert_eq!((down + across).to_vec()?, [11, 21, 31, 12, 22, 32]);
    assert_eq!((column + line).to_vec()?, [11, 21, 31, 12, 22, 32]);
    assert_eq!(b.unstack(0)?.iter().map(|it| it.item()).collect::<Result<Vec<_>>>()?, [10, 20, 30]);
    Ok(())
}
