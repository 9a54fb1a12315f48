//! Staged transfers of images and shared virtual memory. Scoped transfers are never staged, so they
//! are the witnesses, and one fault cannot hide another.

use std::ops::Range;
use std::sync::Arc;

use cl_hl::{Context, Grain, ImageKind, Pixel, Queue, Result, Staging};
use cl_tests::{Layer, with_layer};
use fastrand::Rng;
use parking_lot::Mutex;

use super::indices;
use super::svm::has_svm;

const MIB: usize = 1 << 20;

fn staging(threads: usize) -> Context {
    Context::builder().staging(Staging::Always).staging_threads(threads).build().unwrap()
}

/// A pixel or element that can be made up.
trait Random: Pixel + PartialEq {
    fn one(random: &mut Rng) -> Self;

    fn many(len: usize, seed: u64) -> Vec<Self> {
        let mut random = Rng::with_seed(seed);
        (0..len).map(|_| Self::one(&mut random)).collect()
    }
}

impl Random for u8 {
    fn one(random: &mut Rng) -> Self {
        random.u8(..)
    }
}

impl Random for [u8; 4] {
    fn one(random: &mut Rng) -> Self {
        random.u32(..).to_ne_bytes()
    }
}

impl Random for [u32; 4] {
    fn one(random: &mut Rng) -> Self {
        [(); 4].map(|()| random.u32(..))
    }
}

/// Writes, reads and downloads each part. Nothing around it may change, on the device or the host.
fn exercise<P: Random, const N: usize>(
    kind: ImageKind,
    size: [usize; N],
    parts: &[[Range<usize>; N]],
) -> Result<()> {
    for threads in [1, 16] {
        let ctx = staging(threads);
        let queue = ctx.queue()?;
        let is_array = matches!(kind, ImageKind::D1Array | ImageKind::D2Array);
        let builder = if is_array { queue.image().array() } else { queue.image() };
        let mut model = P::many(size.iter().product(), 1);
        let mut under = queue.upload(&model)?;
        let mut image = match kind {
            ImageKind::D1Buffer => builder.over(&mut under, size)?,
            _ => builder.upload(size, &model)?,
        };
        for (part, seed) in parts.iter().chain([&size.map(|len| 0..len)]).zip(2..) {
            let (places, what) = (indices(size, part), format!("{part:?} of an {kind}"));
            let pick = |model: &[P]| Vec::from_iter(places.iter().map(|&i| model[i]));
            let frame = P::many(places.len() + 4, seed);
            let (mut back, inner) = (frame.clone(), 1..places.len() + 1);
            queue.read_image(image.region(part.clone())?, &mut back[inner.clone()])?;
            assert!(
                back == [&frame[..1], &pick(&model), &frame[inner.end..]].concat(),
                "read {what}"
            );

            queue.write_image(image.region_mut(part.clone())?, &frame[inner.clone()])?;
            places.iter().zip(&frame[inner]).for_each(|(&i, &pixel)| model[i] = pixel);
            let mut whole = vec![frame[0]; model.len()];
            ctx.scope(|scope| scope.read_image(&queue, &image, &mut whole))?;
            assert!(whole == model, "write {what}");
            assert!(
                queue.download_image(image.region(part.clone())?)? == pick(&model),
                "download {what}"
            );
        }
    }
    Ok(())
}

#[test]
fn lines_arrive_whole_and_touch_nothing_else() -> Result<()> {
    // The widest pixels, so that even the narrowest device's line is several chunks.
    let parts = [5..5, 3..4, 1..256, 1..257, 7..8000].map(|range| [range]);
    exercise::<[u32; 4], 1>(ImageKind::D1, [8191], &parts)?;
    exercise::<[u32; 4], 1>(ImageKind::D1Buffer, [8191], &parts)
}

#[test]
fn planes_arrive_whole_and_touch_nothing_else() -> Result<()> {
    // Nothing, a pixel, a row, a column, just under and at 4 KiB, and many chunks.
    let parts = [
        [9..9, 0..3],
        [332..333, 200..201],
        [1..333, 7..8],
        [5..6, 0..201],
        [3..36, 5..36],
        [3..35, 5..37],
        [7..330, 3..200],
    ];
    exercise::<[u8; 4], 2>(ImageKind::D1Array, [333, 201], &parts)?;
    exercise::<[u8; 4], 2>(ImageKind::D2, [333, 201], &parts)?;
    exercise::<u8, 2>(ImageKind::D2, [1021, 307], &[[1..1020, 3..304], [3..8, 1..6]])?;
    // Each row is longer than a chunk.
    exercise::<[u32; 4], 2>(ImageKind::D2, [8191, 4], &[[3..8190, 1..4]])
}

#[test]
fn a_plane_goes_round_the_ring() -> Result<()> {
    exercise::<[u32; 4], 2>(ImageKind::D2, [701, 467], &[[1..700, 2..465]])
}

#[test]
fn chunks_may_end_in_the_middle_of_a_row_and_of_a_slice() -> Result<()> {
    for kind in [ImageKind::D2Array, ImageKind::D3] {
        // A chunk holds many slices,
        let parts = [[1..4, 2..5, 3..6], [3..22, 1..18, 5..200], [7..8, 0..19, 1..202]];
        exercise::<[u8; 4], 3>(kind, [23, 19, 203], &parts)?;
        // and a slice holds several chunks.
        let parts = [[5..130, 3..100, 1..3], [1..131, 50..51, 0..3], [0..131, 0..101, 2..3]];
        exercise::<[u32; 4], 3>(kind, [131, 101, 3], &parts)?;
    }
    Ok(())
}

#[test]
fn shared_memory_arrives_whole_and_touches_nothing_else() -> Result<()> {
    // The last size goes round the ring.
    let sizes = [0, 1, 65, 4095, 4096, 4097, (128 << 10) + 1, MIB, 5 * MIB + 333];
    let source = u8::many(5 * MIB + 500, 1);
    for (threads, grain) in [(1, Grain::Coarse), (16, Grain::Coarse), (16, Grain::Fine)] {
        let ctx = staging(threads);
        let (queue, mut random) = (ctx.queue()?, Rng::with_seed(2));
        for size in sizes.into_iter().filter(|_| has_svm(&queue, grain)) {
            let [at, from, to] = [(); 3].map(|()| random.usize(1..100));
            let (data, mut x) = (&source[from..from + size], queue.zeros_svm(grain, size + 100)?);
            let framed = |at: usize| [&vec![0; at], data, &vec![0; 100 - at]].concat();
            queue.write_svm(x.slice_mut(at..at + size)?, data)?;
            let mut back = vec![1; size + 100];
            ctx.scope(|scope| scope.read_svm(&queue, &x, &mut back))?;
            assert!(back == framed(at), "write {size}");

            back.fill(0);
            queue.read_svm(x.slice(at..at + size)?, &mut back[to..to + size])?;
            assert!(back == framed(to), "read {size}");
            assert!(queue.download_svm(&x)? == framed(at), "download {size}");
        }
    }
    Ok(())
}

/// The addresses that the driver's transfers of images and shared memory were given, call by call.
struct Addresses(Arc<Mutex<Vec<Vec<usize>>>>);

impl Addresses {
    fn watch(layer: &Layer) -> Self {
        let calls = Arc::<Mutex<Vec<_>>>::default();
        for name in ["clEnqueueWriteImage", "clEnqueueReadImage", "clEnqueueSVMMemcpy"] {
            let calls = Arc::clone(&calls);
            layer.on(name, move |call| {
                let found = ["ptr", "dst_ptr", "src_ptr"].map(|name| call.find::<*const u8>(name));
                calls.lock().push(found.iter().flatten().map(|it| it.addr()).collect());
                call.forward()
            });
        }
        Self(calls)
    }

    /// How many calls there were since the last time, and how many of them were on `host` itself.
    fn take<T>(&self, host: &[T]) -> (usize, usize) {
        let (calls, host) = (std::mem::take(&mut *self.0.lock()), host.as_ptr_range());
        let is_inside = |address: &usize| (host.start.addr()..host.end.addr()).contains(address);
        (calls.len(), calls.iter().filter(|call| call.iter().any(is_inside)).count())
    }

    /// The transfer of `host` that has just ended was staged, and is the queue's one new command.
    #[track_caller]
    fn assert_staged<T>(&self, queue: &Queue, name: &str, host: &[T]) {
        let (bytes, (calls, direct)) = (size_of_val(host), self.take(host));
        assert_eq!(direct, 0, "{name} of {bytes} bytes was not staged");
        assert_eq!(calls > 1, bytes >= 4096, "{name} of {bytes} bytes took {calls} calls");
        let profile = queue.profile().unwrap();
        let listed = Vec::from_iter(profile.commands().iter().map(|it| (it.name(), it.bytes)));
        assert_eq!(listed, [(name, bytes)]);
        queue.clear_profile();
    }
}

#[test]
fn blocking_transfers_are_staged_as_one_command_and_scoped_ones_are_not() {
    let test = |layer: &Layer| -> Result<()> {
        let (addresses, ctx) = (Addresses::watch(layer), staging(16));
        let queue = ctx.queue_builder().profiling(true).build()?;
        let start_afresh = || {
            addresses.0.lock().clear();
            queue.finish().map(|()| queue.clear_profile())
        };
        for size in [[31, 33], [511, 513]] {
            let data = <[u8; 4]>::many(size[0] * size[1], 1);
            let (mut image, mut back) = (queue.image().zeros(size)?, vec![[0; 4]; data.len()]);
            start_afresh()?;
            queue.write_image(&mut image, &data)?;
            addresses.assert_staged(&queue, "write_image", &data);
            queue.read_image(&image, &mut back)?;
            addresses.assert_staged(&queue, "read_image", &back);
            let downloaded = queue.download_image(&image)?;
            addresses.assert_staged(&queue, "read_image", &downloaded);
            assert!(back == data && downloaded == data);
            ctx.scope(|scope| scope.read_image(&queue, &image, &mut back))?;
            assert_eq!(addresses.take(&back), (1, 1));

            if has_svm(&queue, Grain::Coarse) {
                let mut x = queue.zeros_svm(Grain::Coarse, data.len())?;
                back.fill([0; 4]);
                start_afresh()?;
                queue.write_svm(&mut x, &data)?;
                addresses.assert_staged(&queue, "write_svm", &data);
                queue.read_svm(&x, &mut back)?;
                addresses.assert_staged(&queue, "read_svm", &back);
                let downloaded = queue.download_svm(&x)?;
                addresses.assert_staged(&queue, "read_svm", &downloaded);
                assert!(back == data && downloaded == data);
                ctx.scope(|scope| scope.read_svm(&queue, &x, &mut back))?;
                assert_eq!(addresses.take(&back), (1, 1));
            }
        }
        Ok(())
    };
    with_layer(|layer| test(layer).unwrap());
}

/// A thread of a pool that waits for other threads runs more of the pool's jobs meanwhile.
#[test]
fn jobs_of_the_users_own_thread_pool_stage_their_transfers() -> Result<()> {
    let (ctx, data) = (staging(16), <[u8; 4]>::many(MIB / 2, 1));
    let (queue, right) = (ctx.queue()?, Mutex::new(0));
    rayon_core::ThreadPoolBuilder::new().num_threads(2).build().unwrap().scope(|jobs| {
        for start in 0..24 {
            let (queue, data, right) = (&queue, &data[start..], &right);
            jobs.spawn(move |_| {
                let back = queue.download(&queue.upload(data).unwrap()).unwrap();
                *right.lock() += usize::from(back == data);
            });
        }
    });
    assert_eq!(right.into_inner(), 24);
    Ok(())
}
