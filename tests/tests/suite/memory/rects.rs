use cl_hl::{Context, ErrorKind, HostAccess, Rect, Result};
use cl_tests::refused;

use super::indices;

#[test]
fn a_tile_lands_in_the_middle_of_a_grid_and_the_border_is_untouched() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let (tile, middle) = ([1i32, 2, 3, 4, 5, 6], Rect::new([8, 6], [2..5, 2..4]));
    let mut expected = [-1; 48];
    expected[18..21].copy_from_slice(&tile[..3]);
    expected[26..29].copy_from_slice(&tile[3..]);

    let (mut written, mut copied) = (queue.upload(&[-1; 48])?, queue.upload(&[-1; 48])?);
    queue.write_rect(&mut written, middle, &tile, [3, 2])?;
    queue.copy_rect(&mut copied, middle, &queue.upload(&tile)?, [3, 2])?;
    assert_eq!(queue.download(&written)?, expected);
    assert_eq!(queue.download(&copied)?, expected);

    let mut host = [0; 12];
    queue.read_rect(&written, middle, &mut host, Rect::new([4, 3], [1..4, 1..3]))?;
    assert_eq!(host, [0, 0, 0, 0, 0, 1, 2, 3, 0, 4, 5, 6]);
    Ok(())
}

#[test]
fn boxes_move_between_views_at_odd_offsets() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, other) = (ctx.queue()?, ctx.queue()?);
    let (small, small_part) = ([4, 3, 3], [1..4, 0..2, 1..3]);
    let (large, large_part) = ([5, 4, 3], [2..5, 1..3, 0..2]);
    let (inner, outer) =
        (Rect::new(small, small_part.clone()), Rect::new(large, large_part.clone()));
    let source: Vec<[u16; 3]> = (0..36).map(|i| [i, 1, 2]).collect();
    let mut expected = vec![[0; 3]; 67];
    for (to, from) in indices(large, &large_part).into_iter().zip(indices(small, &small_part)) {
        expected[7 + to] = source[from];
    }

    let mut x = queue.zeros(67)?;
    queue.write_rect(&mut x.slice_mut(7..)?, outer, &source, inner)?;
    assert_eq!(other.download(&x)?, expected);

    let mut back = vec![[9; 3]; 36];
    other.read_rect(&x.slice(7..)?, outer, &mut back, inner)?;
    let moved = indices(small, &small_part);
    assert!((0..36).all(|i| back[i] == if moved.contains(&i) { source[i] } else { [9; 3] }));

    // Two pitches in one buffer.
    let mut both = queue.upload(&[vec![[0; 3]; 67], source].concat())?;
    let (mut left, right) = both.split_at_mut(67)?;
    other.copy_rect(&mut left.slice_mut(7..)?, outer, &right, inner)?;
    assert_eq!(queue.download(&both)?[..67], expected);
    Ok(())
}

#[test]
fn a_bad_rectangle_is_refused_and_an_empty_one_works() -> Result<()> {
    let (ctx, foreign) = (Context::new()?, Context::new()?);
    let queue = ctx.queue()?;
    let (mut x, mut host) = (queue.upload(&[5i32; 12])?, [0; 4]);
    let corner = Rect::new([4, 3], [0..2, 0..2]);
    let range = |result, facts: &[&str]| refused(result, ErrorKind::Range, facts);
    let outside = Rect::new([4, 3], [3..5, 0..2]);
    range(queue.write_rect(&mut x, outside, &host, [2, 2]), &["destination", "3..5", "[4, 3]"]);
    range(queue.read_rect(&x, corner, &mut host[..3], [2, 2]), &["[2, 2]", "3 elements"]);
    range(queue.read_rect(&x, corner, &mut host, [4, 1]), &["[4, 1]", "[2, 2]"]);
    // The product wraps around to the length.
    let wrapping = Rect::new([usize::MAX / 4 + 4, 4], [0..2, 0..2]);
    range(queue.read_rect(&x, wrapping, &mut host, [2, 2]), &["source", "12 elements"]);
    let backwards = Rect::new([4, 3], [std::ops::Range { start: 2, end: 0 }, 0..2]);
    range(queue.read_rect(&x, backwards, &mut host, [2, 2]), &["2..0", "ends before"]);

    let hidden = queue.buffer().host_access(HostAccess::None).zeros(4)?;
    refused(queue.read_rect(&hidden, [4], &mut host, [4]), ErrorKind::Argument, &["None"]);
    let theirs = foreign.queue()?.zeros(4)?;
    refused(queue.copy_rect(&mut x, corner, &theirs, [2, 2]), ErrorKind::ForeignContext, &[]);

    let nothing = Rect::new([4, 3], [4..4, 1..3]);
    queue.write_rect(&mut x, nothing, &[], [0, 2])?;
    queue.read_rect(&x, nothing, &mut [], [0, 2])?;
    queue.copy_rect(&mut x, nothing, &queue.zeros(0)?, [0, 2])?;
    assert_eq!((queue.download(&x)?, host), (vec![5; 12], [0; 4]));
    Ok(())
}

/// The view starts in the middle of a row, and the rectangle ends with the buffer.
#[test]
fn the_last_corner_of_a_view_is_reached_at_every_offset() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let (grid, part) = ([3, 2, 2], [1..3, 0..2, 1..2]);
    let (corner, tile) = (Rect::new(grid, part.clone()), [1u8, 2, 3, 4]);
    for start in 0..13 {
        let (mut x, mut y) = (queue.zeros(start + 12)?, queue.zeros(start + 12)?);
        queue.write_rect(&mut x.slice_mut(start..)?, corner, &tile, [2, 2])?;
        queue.copy_rect(&mut y.slice_mut(start..)?, corner, &x.slice(start..)?, corner)?;
        let (mut expected, mut back) = (vec![0; start + 12], [0; 4]);
        indices(grid, &part).iter().zip(tile).for_each(|(at, value)| expected[start + at] = value);
        queue.read_rect(&y.slice(start..)?, corner, &mut back, [2, 2])?;
        assert_eq!((queue.download(&y)?, back), (expected, tile), "{start}");
    }
    Ok(())
}
