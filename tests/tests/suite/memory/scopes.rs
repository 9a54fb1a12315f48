//! Borrowed transfers of rectangles, images and shared virtual memory that do not wait.

use cl_hl::{Context, ErrorKind, Grain, Queue, Rect, Result, Scope};
use cl_tests::{isolated, refused};

use super::ramp;
use super::svm::has_svm;

/// Runs `transfers` behind a user event, so that one that waits hangs the test.
fn held_back<'env>(
    queue: &Queue<'env>,
    transfers: impl for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> Result<()>,
) -> Result<()> {
    queue.context().scope(|scope| {
        let gate = queue.context().user_event()?;
        queue.wait_for(gate.event())?;
        transfers(scope)?;
        gate.complete()
    })
}

fn with_two_queues(test: fn(&Queue<'_>, &Queue<'_>) -> Result<()>) {
    isolated(|| {
        let ctx = Context::new().unwrap();
        test(&ctx.queue().unwrap(), &ctx.queue().unwrap()).unwrap();
    });
}

#[test]
fn rectangles_move_without_waiting() {
    with_two_queues(|up, down| {
        let (mut grid, tile, mut back) = (up.upload(&[-1; 12])?, [1, 2, 3, 4], [0; 6]);
        held_back(up, |s| {
            s.write_rect(up, &mut grid, Rect::new([4, 3], [1..3, 1..3]), &tile, [2, 2])?;
            s.write_rect(up, &mut grid, Rect::new([4, 3], [1..1, 1..3]), &[], [0, 2])?;
            s.read_rect(down, &grid, Rect::new([4, 3], [0..3, 1..3]), &mut back, [3, 2])
        })?;
        assert_eq!(back, [-1, 1, 2, -1, 3, 4]);
        Ok(())
    });
}

#[test]
fn pixels_move_without_waiting_also_when_the_image_is_dropped() {
    with_two_queues(|up, down| {
        let (pixels, mut back, mut line_back) = (ramp(4), [[9; 4]; 6], [[9; 4]; 4]);
        let (mut image, mut buffer) = (up.image().zeros([3, 2])?, up.zeros(4)?);
        let mut line = up.image().over(&mut buffer, [4])?;
        held_back(up, |s| {
            s.write_image(up, image.region_mut([1..3, 0..2])?, &pixels)?;
            refused(s.write_image(up, &mut image, &pixels), ErrorKind::Range, &["6 pixels"]);
            s.read_image(down, &image, &mut back)?;
            drop(image);
            s.write_image(up, &mut line, &pixels)?;
            s.read_image(down, &line, &mut line_back)
        })?;
        assert_eq!(back, [[0; 4], pixels[0], pixels[1], [0; 4], pixels[2], pixels[3]]);
        assert_eq!(line_back[..], pixels);
        Ok(())
    });
}

#[test]
fn shared_virtual_memory_moves_without_waiting_also_when_it_is_dropped() {
    with_two_queues(|up, down| {
        if !has_svm(up, Grain::Coarse) {
            return Ok(());
        }
        let (mut svm, values, mut back) = (up.zeros_svm(Grain::Coarse, 3)?, [5, 6], [9; 3]);
        held_back(up, |s| {
            s.write_svm(up, svm.slice_mut(1..)?, &values)?;
            s.read_svm(down, &svm, &mut back)?;
            drop(svm);
            Ok(())
        })?;
        assert_eq!(back, [0, 5, 6]);
        Ok(())
    });
}
