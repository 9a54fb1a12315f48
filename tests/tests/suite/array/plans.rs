//! What the planner fuses, and what it builds.

use super::{has_longs, queue};
use cl_hl::array::Array;
use cl_hl::{Context, Result};
use cl_tests::with_layer;

/// How many stages read the input.
fn readings(plan: &cl_hl::array::Plan) -> usize {
    plan.to_string().lines().filter(|line| line.contains("input 1")).count()
}

#[test]
fn steps_before_and_after_a_reduction_are_one_kernel() -> Result<()> {
    let a = Array::<f32>::zeros(&queue(), [300, 1000])?;
    let lengths = (a.pow2().sum_axis(1) + 1.0).sqrt().plan()?.to_string();
    assert_eq!(
        lengths,
        "1. reduce 300 rows of 1000 (mul add add sqrt); reads input 1; writes the result"
    );
    let e = (&a - a.max_axis(1).insert_axis(1)).exp();
    let softmax = (&e / e.sum_axis(1).insert_axis(1)).plan()?;
    let words = softmax.to_string();
    assert_eq!((softmax.num_stages(), words.matches("exp").count()), (1, 1), "{words}");
    assert!(words.contains("2 passes") && words.contains("keeping each row"), "{words}");
    Ok(())
}

#[test]
fn a_kept_plan_does_not_serve_a_destination_that_overlaps_its_source() -> Result<()> {
    let numbers = Vec::from_iter(0..3000);
    let [mut a, b] =
        [(); 2].map(|()| Array::<i32>::from_slice(&queue(), [3000], &numbers).unwrap());
    let reversed = Vec::from_iter(numbers.iter().rev().copied());
    for _ in 0..4 {
        a.assign(b.flip(0))?;
        assert_eq!(a.to_vec()?, reversed);
    }
    for time in 0..4 {
        a.update(|it| it.flip(0))?;
        assert_eq!(&a.to_vec()?, [&numbers, &reversed][time % 2]);
    }
    Ok(())
}

#[test]
fn a_part_that_is_written_twice_is_computed_once() -> Result<()> {
    let a = Array::<f32>::zeros(&queue(), [1000, 300])?;
    // Once for the mean, which the deviation has too, once for that, and once for the result.
    for scores in
        [(&a - a.mean_axis(0)) / a.std_axis(0), a.std_axis(0) * (a.mean_axis(0) * 2.0 - &a)]
    {
        assert_eq!(readings(&scores.plan()?), 3, "{}", scores.plan()?);
    }
    for sorted in [a.sort(1), a.argsort(1).cast()] {
        for both in [[sorted.clone(), sorted.clone()], [&sorted + 1.0, &sorted * 2.0]] {
            assert_eq!(
                cl_hl::array::concatenate(0, both).plan()?.to_string().matches(". sort").count(),
                1
            );
        }
    }
    let sums = a.sum_axis(1);
    assert_eq!(readings(&cl_hl::array::concatenate(0, [sums.flip(0), sums]).plan()?), 1);
    assert_eq!(readings(&(a.matmul(a.t()) + a.matmul(a.t()).t()).plan()?), 1);
    Ok(())
}

#[test]
fn axes_are_merged_and_transposes_tiled() -> Result<()> {
    let a = Array::<u8>::zeros(&queue(), [40, 5, 6, 100])?;
    assert!(
        a.permuted_axes([2, 0, 3, 1])
            .sum_axis([0, 2, 3])
            .plan()?
            .to_string()
            .contains("40 rows of 3000")
    );
    assert!(a.t().plan()?.to_string().contains("transposing tiles"));
    assert_eq!(a.queue().download(&a.reshape([200, 600]).slice(3..5).as_buffer()?)?.len(), 1200);
    Ok(())
}

#[test]
fn places_are_stored_in_32_bits() -> Result<()> {
    let (centres, distances) =
        (Array::<f32>::zeros(&queue(), [5, 7])?, Array::<f32>::zeros(&queue(), [30, 5])?);
    let words = centres.take(0, distances.argmin_axis(1)).plan()?.to_string();
    assert!(words.contains("temporary 1 (120 bytes)"), "{words}");
    Ok(())
}

#[test]
fn thousands_of_shared_parts_are_planned_once_each() -> Result<()> {
    let a = Array::<f32>::zeros(&queue(), [3, 4])?;
    let parts = Vec::from_iter((0..2000u16).map(|it| (&a + f32::from(it)).sum_axis(0)));
    let [down, across] = [0, 1].map(|axis| cl_hl::array::stack(axis, &parts));
    assert_eq!(readings(&(down + across.t()).plan()?), 2000);
    Ok(())
}

#[test]
fn a_new_size_of_the_same_kind_builds_nothing() {
    cl_tests::skip_if_posing();
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let mut builds = Vec::new();
        for [rows, columns] in [[3, 70], [41, 500], [2, 129]] {
            let a =
                Array::from_slice(&ctx.queue().unwrap(), [rows, columns], &vec![2; rows * columns])
                    .unwrap();
            let sums = (&a * rows as i32 + a.slice(1)).sum_axis(1).to_vec().unwrap();
            assert_eq!(sums, vec![(2 * (rows + 1) * columns) as i32; rows]);
            builds.push(layer.calls("clBuildProgram"));
        }
        assert_eq!(builds, [1; 3]);
    });
}

mod large {
    use super::*;

    #[test]
    fn positions_may_pass_32_bits() -> Result<()> {
        let (queue, side) = (queue(), 66_000);
        if !has_longs(&queue)
            || usize::BITS < 64
            || !matches!(
                cl_tests::Driver::current(),
                cl_tests::Driver::Nvidia | cl_tests::Driver::Pocl7
            )
        {
            cl_tests::skip("this driver would take minutes");
        }
        let line = Array::range(&queue, 0, side as u64, 1)?;
        let table = line.insert_axis(1) * side as u64 + &line;
        let len = side as u128 * side as u128;
        assert_eq!(table.t().sum().item()?, (len * (len - 1) / 2) as u64);
        assert_eq!(table.flatten().slice(-2..).to_vec()?, [len as u64 - 2, len as u64 - 1]);
        Ok(())
    }
}

#[test]
fn a_short_sum_becomes_a_part_of_the_reduction_around_it() -> Result<()> {
    let coordinate = |at: usize| (at * at % 101) as i32;
    let [points, centres] = [600, 21].map(|len| Vec::from_iter((len..2 * len).map(coordinate)));
    let x = Array::from_slice(&queue(), [200, 1, 3], &points)?;
    let c = Array::from_slice(&queue(), [7, 3], &centres)?;
    let nearest = (&x - &c).pow2().sum_axis(2).min_axis(1);
    assert_eq!(nearest.plan()?.num_stages(), 1, "{}", nearest.plan()?);
    let distance = |a: &[i32], b: &[i32]| (0..3).map(|at| (a[at] - b[at]).pow(2)).sum::<i32>();
    let least = |point| centres.chunks(3).map(|centre| distance(point, centre)).min();
    assert_eq!(nearest.to_vec()?, Vec::from_iter(points.chunks(3).flat_map(least)));
    Ok(())
}

#[test]
fn counts_that_several_groups_add_up_can_be_indexed() -> Result<()> {
    let labels = (&Array::range(&queue(), 0u32, 9001, 1)? % 3).eval()?;
    assert_eq!(labels.bincount(3).take(0, labels.slice(..4)).to_vec()?, [3001, 3000, 3000, 3001]);
    assert_eq!(labels.bincount(3).take(0, &labels).slice(..2).to_vec()?, [3001, 3000]);
    Ok(())
}
