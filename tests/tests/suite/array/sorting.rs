//! Orders with NaN and ties, long rows, searches and sets.

use super::{array, assert_same, is_simulated, random, row, text};
use cl_hl::Result;

const NAN: f32 = f32::NAN;

#[test]
fn nan_is_last_and_equals_keep_their_order() -> Result<()> {
    let x = row(&[-NAN, 0.0, 2.0, -0.0, f32::NEG_INFINITY, NAN, 2.0]);
    assert_eq!(x.argsort(0).to_vec()?, [4, 1, 3, 2, 6, 0, 5]);
    assert_eq!(x.argsort_descending(0).to_vec()?, [0, 5, 2, 6, 1, 3, 4]);
    Ok(())
}

#[test]
fn long_rows_are_sorted_and_their_greatest_found() -> Result<()> {
    let len = if is_simulated() { 2100 } else { 30_011 };
    let values =
        random(
            2 * len,
            |rng| if rng.u16(..3000) == 0 { -NAN } else { f32::from(rng.i16(-300..300)) },
        );
    let x = array([len, 2], &values);
    let key = |at: u32, column: usize| {
        Some(values[2 * at as usize + column]).filter(|it| !it.is_nan()).map_or(999, |it| it as i32)
    };
    let order = |column, sign: i32| {
        let mut places = Vec::from_iter(0..len as u32);
        places.sort_by_key(|&at| sign * key(at, column));
        places
    };
    assert_same(&x.argsort(0).t().to_vec()?, &[order(0, 1), order(1, 1)].concat());
    assert_same(
        &x.argtop_k(0, 20).t().to_vec()?,
        &[&order(0, -1)[..20], &order(1, -1)[..20]].concat(),
    );
    let sorted = order(1, 1).into_iter().map(|at| values[2 * at as usize + 1]);
    assert_eq!(text(x.slice((.., 1)).sort(0).to_vec()?), text(Vec::from_iter(sorted)));
    Ok(())
}

#[test]
fn a_search_counts_what_comes_before() -> Result<()> {
    let mut sorted = random(300, |rng| f32::from(rng.i8(-40..40)));
    sorted.sort_by(f32::total_cmp);
    sorted.push(NAN);
    let values = [-99.0, sorted[0], 0.0, 0.5, sorted[299], 99.0, NAN];
    let count = |holds: fn(&f32, &f32) -> bool| {
        values.map(|value| sorted.iter().filter(|it| holds(it, &value)).count() as u32)
    };
    let (x, y) = (row(&sorted), row(&values));
    assert_eq!(x.searchsorted(&y).to_vec()?, count(|a, b| a < b || b.is_nan() && !a.is_nan()));
    assert_eq!(x.searchsorted_right(&y).to_vec()?, count(|a, b| a <= b || b.is_nan()));
    assert_eq!(
        y.is_in(row(&[NAN, 0.5, -0.0]).view()).to_vec()?,
        [false, false, true, true, false, false, false]
    );
    Ok(())
}

#[test]
fn distinct_elements_come_with_their_places_and_counts() -> Result<()> {
    let x = array([2, 4], &[3.0, NAN, 0.0, 3.0, -0.0, NAN, -1.0, 3.0]);
    let all = x.unique_all()?;
    assert_eq!(text(all.values.to_vec()?), text([-1.0, 0.0, 3.0, NAN, NAN]));
    assert_eq!(
        (all.indices.to_vec()?, all.counts.to_vec()?),
        (vec![6, 2, 0, 1, 5], vec![1, 2, 3, 1, 1])
    );
    assert_eq!(all.inverse.to_string(), "[[2, 3, 1, 2],\n [1, 4, 0, 2]]");
    assert_eq!(text(x.unique()?), text(&all.values));
    let zeros = array([2], &[-0.0f32, -0.0]);
    assert_eq!(text(zeros.unique()?.to_vec()?), text([0.0f32]));
    assert_eq!(text(zeros.unique_all()?.values.to_vec()?), text([0.0f32]));
    let nothing = x.slice(..0).unique_all()?;
    assert_eq!((nothing.values.shape(), nothing.inverse.shape()), (&[0][..], &[0, 4][..]));
    Ok(())
}
