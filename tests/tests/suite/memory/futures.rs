//! Transfers of images and shared virtual memory that own their host memory.

use std::sync::Arc;

use cl_hl::{Context, ErrorKind, Feature, Grain, HostMemory, ImageKind, Queue, Result, Transfer};
use cl_tests::{isolated, refused};
use pollster::block_on;

use super::svm::has_svm;
use super::{indices, offers, ramp};
use crate::scaffold::eventually;

type Rgba = [u8; 4];

fn exercise<const N: usize>(
    kind: ImageKind,
    size: [usize; N],
    part: [std::ops::Range<usize>; N],
) -> Result<()> {
    let ctx = Context::new()?;
    let (queue, other) = (ctx.queue()?, ctx.queue()?);
    let is_array = matches!(kind, ImageKind::D1Array | ImageKind::D2Array);
    let builder = if is_array { queue.image().array() } else { queue.image() };
    let (places, mut model) = (indices(size, &part), ramp(size.iter().product()));
    let mut under = queue.upload(&model)?;
    let mut image = match kind {
        ImageKind::D1Buffer => builder.over(&mut under, size)?,
        _ => block_on(builder.upload_async(size, model.clone())?)?,
    };
    assert_eq!((image.kind(), image.size()), (kind, size));

    // All are under way together, and each must see what came before it.
    let patch = Vec::from_iter(ramp(places.len()).iter().map(|p| [p[0], p[1], 1, 1]));
    let before = other.read_image_async(image.region(part.clone())?, vec![[0; 4]; patch.len()])?;
    let written = queue.write_image_async(image.region_mut(part.clone())?, patch.clone())?;
    let after = other.download_image_async(&image)?;
    let part_after = queue.download_image_async(image.region(part)?)?;
    drop(image);

    assert_eq!(before.wait()?, Vec::from_iter(places.iter().map(|&i| model[i])), "{kind}");
    places.iter().zip(&patch).for_each(|(&i, &pixel)| model[i] = pixel);
    assert_eq!(block_on(after)?, model, "{kind}");
    assert_eq!(part_after.wait()?, patch, "{kind}");
    assert_eq!(written.wait()?, patch, "{kind}: the source comes back");
    Ok(())
}

#[test]
fn futures_move_regions_of_every_kind_of_image() -> Result<()> {
    let line = || [std::ops::Range { start: 2, end: 5 }];
    exercise(ImageKind::D1, [7], line())?;
    exercise(ImageKind::D1Buffer, [7], line())?;
    exercise(ImageKind::D1Array, [7, 5], [2..5, 1..3])?;
    exercise(ImageKind::D2, [7, 5], [2..5, 1..3])?;
    exercise(ImageKind::D2Array, [7, 5, 4], [2..5, 1..3, 1..3])?;
    exercise(ImageKind::D3, [7, 5, 4], [2..5, 1..3, 1..3])
}

#[test]
fn futures_move_slices_of_each_grain() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, other) = (ctx.queue()?, ctx.queue()?);
    offers(&ctx, Feature::CoarseSvm, || queue.upload_svm_async(Grain::Coarse, vec![1]));
    for grain in [Grain::Coarse, Grain::Fine, Grain::FineWithAtomics] {
        if !has_svm(&queue, grain) {
            continue;
        }
        let mut x = block_on(queue.upload_svm_async(grain, vec![1, 2, 3, 4, 5])?)?;
        let before = other.read_svm_async(x.slice(1..4)?, vec![0; 3])?;
        let written = queue.write_svm_async(x.slice_mut(2..4)?, vec![8, 9])?;
        let (after, part_after) =
            (other.download_svm_async(&x)?, queue.download_svm_async(x.slice(3..)?)?);
        drop(x);
        assert_eq!(before.wait()?, [2, 3, 4], "{grain:?}");
        assert_eq!(block_on(after)?, [1, 2, 8, 9, 5], "{grain:?}");
        assert_eq!(part_after.wait()?, [9, 5], "{grain:?}");
        assert_eq!(written.wait()?, [8, 9], "{grain:?}: the source comes back");
    }
    Ok(())
}

#[test]
fn futures_own_every_kind_of_host_memory() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, pixels) = (ctx.queue()?, ramp(12));
    let (first, second) = pixels.split_at(6);
    let mut image = queue.image().upload_async([3, 2], Arc::<[Rgba]>::from(first))?.wait()?;
    let host = queue.read_image_async(&image, HostMemory::<Rgba>::zeros(6)?)?.wait()?;
    assert_eq!(*host, *first);
    let pinned = queue.write_image_async(&mut image, ctx.pinned_from_slice(second)?)?.wait()?;
    assert_eq!(queue.download_image(&image)?, second);
    let host = queue.write_image_async(&mut image, host)?.wait()?;
    let pinned = queue.read_image_async(&image, pinned)?.wait()?;
    assert_eq!(*pinned, *first);

    if has_svm(&queue, Grain::Coarse) {
        let mut x = queue.upload_svm_async(Grain::Coarse, Arc::<[Rgba]>::from(second))?.wait()?;
        let host = queue.read_svm_async(&x, host)?.wait()?;
        assert_eq!(*host, *second);
        let pinned = queue.write_svm_async(&mut x, pinned)?.wait()?;
        assert_eq!(queue.download_svm(&x)?, first);
        queue.write_svm_async(&mut x, host)?.wait()?;
        assert_eq!(*queue.read_svm_async(&x, pinned)?.wait()?, *second);
    }
    Ok(())
}

#[test]
fn empty_futures_finish_and_change_nothing() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, none) = (ctx.queue()?, Vec::<Rgba>::new);
    let empty = queue.image().upload_async([0, 3], none())?.wait()?;
    assert_eq!((empty.size(), queue.download_image_async(&empty)?.wait()?), ([0, 3], none()));
    let mut image = queue.image().upload([3, 2], &ramp(6))?;
    assert_eq!(
        block_on(queue.write_image_async(image.region_mut([3..3, 0..2])?, none())?)?,
        none()
    );
    assert_eq!(queue.read_image_async(image.region([0..3, 1..1])?, none())?.wait()?, none());
    assert_eq!(queue.download_image(&image)?, ramp(6));

    if has_svm(&queue, Grain::Coarse) {
        let empty = queue.upload_svm_async(Grain::Coarse, none())?.wait()?;
        assert_eq!((empty.len(), queue.download_svm_async(&empty)?.wait()?), (0, none()));
        let mut x = queue.upload_svm(Grain::Coarse, &ramp(6))?;
        assert_eq!(block_on(queue.write_svm_async(x.slice_mut(6..)?, none())?)?, none());
        assert_eq!(queue.read_svm_async(x.slice(2..2)?, none())?.wait()?, none());
        assert_eq!(queue.download_svm(&x)?, ramp(6));
    }
    Ok(())
}

#[test]
fn futures_refuse_wrong_lengths_and_foreign_memory() -> Result<()> {
    use ErrorKind::{ForeignContext, Range};
    let (ctx, other) = (Context::new()?, Context::new()?);
    let (queue, foreign, junk) = (ctx.queue()?, other.queue()?, |len| vec![[9u8; 4]; len]);
    let mut image = queue.image().upload([3, 2], &ramp(6))?;
    refused(queue.image().upload_async([3, 2], junk(5)), Range, &["6 pixels", "has 5"]);
    refused(queue.write_image_async(&mut image, junk(7)), Range, &["6 pixels", "has 7"]);
    refused(queue.write_image_async(&mut image, junk(0)), Range, &["6 pixels", "has 0"]);
    let row = image.region([0..3, 1..2])?;
    refused(queue.read_image_async(row, junk(2)), Range, &["3 pixels", "has 2"]);
    refused(foreign.write_image_async(&mut image, junk(6)), ForeignContext, &[]);
    refused(foreign.read_image_async(&image, junk(6)), ForeignContext, &[]);
    refused(foreign.download_image_async(&image), ForeignContext, &[]);
    assert_eq!(queue.download_image(&image)?, ramp(6));

    if has_svm(&queue, Grain::Coarse) {
        let mut x = queue.upload_svm(Grain::Coarse, &ramp(6))?;
        refused(queue.write_svm_async(&mut x, junk(7)), Range, &["6 elements", "has 7"]);
        refused(queue.read_svm_async(x.slice(3..)?, junk(2)), Range, &["2 elements", "has 3"]);
        refused(foreign.write_svm_async(&mut x, junk(6)), ForeignContext, &[]);
        refused(foreign.read_svm_async(&x, junk(6)), ForeignContext, &[]);
        refused(foreign.download_svm_async(&x), ForeignContext, &[]);
        assert_eq!(queue.download_svm(&x)?, ramp(6));
    }
    Ok(())
}

/// Drops or leaks a future.
fn abandon<R>(transfer: Result<Transfer<R>>, leaks: bool) {
    let transfer = transfer.unwrap();
    if leaks {
        std::mem::forget(transfer);
    }
}

/// Has `start` abandon futures behind a user event: two that own the source, and reads into `Vec`s of
/// its size. It returns a download of what the source was written to.
fn abandon_behind_a_gate(
    start: impl for<'ctx> Fn(&Queue<'ctx>, &Arc<[Rgba]>, bool) -> Result<Transfer<'ctx, Vec<Rgba>>>,
) {
    for leaks in [false, true] {
        let ctx = Context::new().unwrap();
        let (queue, gate) = (ctx.queue().unwrap(), ctx.user_event().unwrap());
        let source = Arc::<[Rgba]>::from(ramp(600));
        queue.wait_for(gate.event()).unwrap();
        let download = start(&queue, &source, leaks).unwrap();
        assert_eq!(Arc::strong_count(&source), 3, "a source was let go before it was read");
        // These would take the place of a destination that was freed too early.
        let bystanders = vec![vec![[0xee_u8; 4]; 600]; 16];

        gate.complete().unwrap();
        assert!(download.wait().unwrap() == *source);
        queue.finish().unwrap();
        assert!(bystanders.concat() == [[0xee; 4]; 16 * 600]);
        let owners = if leaks { 3 } else { 1 };
        eventually("dropped futures let go", || Arc::strong_count(&source) == owners);
    }
}

#[test]
fn an_images_futures_may_be_dropped_or_leaked_behind_a_user_event() {
    isolated(|| {
        abandon_behind_a_gate(|queue, source, leaks| {
            let mut image = queue.image().zeros::<Rgba, 2>([30, 20])?;
            abandon(queue.image().upload_async([30, 20], Arc::clone(source)), leaks);
            abandon(queue.write_image_async(&mut image, Arc::clone(source)), leaks);
            abandon(queue.read_image_async(&image, vec![[0; 4]; 600]), leaks);
            abandon(queue.download_image_async(&image), leaks);
            queue.download_image_async(&image)
        });
    });
}

#[test]
fn shared_memorys_futures_may_be_dropped_or_leaked_behind_a_user_event() {
    isolated(|| {
        if !has_svm(&Context::new().unwrap().queue().unwrap(), Grain::Coarse) {
            cl_tests::skip("the device has no shared virtual memory");
        }
        abandon_behind_a_gate(|queue, source, leaks| {
            let mut x = queue.zeros_svm::<Rgba>(Grain::Coarse, 600)?;
            abandon(queue.upload_svm_async(Grain::Coarse, Arc::clone(source)), leaks);
            abandon(queue.write_svm_async(&mut x, Arc::clone(source)), leaks);
            abandon(queue.read_svm_async(&x, vec![[0; 4]; 600]), leaks);
            abandon(queue.download_svm_async(&x), leaks);
            queue.download_svm_async(&x)
        });
    });
}
