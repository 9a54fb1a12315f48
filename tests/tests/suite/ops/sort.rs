use super::{Framed, assert_same, is_simulated, lengths_around, queue, random};
use cl_hl::{ClType, Result, ops};
use cl_sys::CL_DEVICE_MAX_COMPUTE_UNITS;
use cl_tests::with_layer;

/// Around the tiles of each kind of device; `tile` is that of Oclgrind.
fn lengths(tile: usize) -> Vec<usize> {
    match is_simulated() {
        true => vec![0, 1, tile + 1],
        false => [lengths_around(&[tile, 4096, 9216, 16384]), vec![300_007]].concat(),
    }
}

#[test]
fn signed_keys_sort() -> Result<()> {
    let queue = queue();
    for len in lengths(6144) {
        let mut a = random(len, |rng| [rng.i32(..), i32::MAX, i32::MIN, -1][rng.usize(..4)]);
        let mut keys = Framed::new(&queue, &a, 7);
        ops::sort(&queue, &mut keys.view_mut())?;
        a.sort_unstable();
        assert_same(&keys.download(&queue), &a);
    }
    Ok(())
}

#[test]
fn floats_sort_as_total_cmp() -> Result<()> {
    let queue = queue();
    let special =
        [0.0, -0.0, f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::from_bits(!0 >> 1)];
    let mut a = [&special[..], &random(1000, |rng| f32::from_bits(rng.u32(..)))].concat();
    let mut keys = queue.upload(&a)?;
    ops::sort(&queue, &mut keys)?;
    a.sort_by(f32::total_cmp);
    assert_same(
        &queue.download(&keys.cast::<u32>()?)?,
        &Vec::from_iter(a.into_iter().map(f32::to_bits)),
    );

    if !super::has_longs(&queue) {
        return Ok(());
    }
    // Also where the device has no f64 arithmetic.
    let mut a =
        [&special.map(f64::from)[..], &random(1000, |rng| f64::from_bits(rng.u64(..)))].concat();
    let mut keys = queue.upload(&a)?;
    ops::sort(&queue, &mut keys)?;
    a.sort_by(f64::total_cmp);
    assert_same(
        &queue.download(&keys.cast::<u64>()?)?,
        &Vec::from_iter(a.into_iter().map(f64::to_bits)),
    );
    Ok(())
}

fn check_pairs<K, V>(mut pairs: Vec<(K, V)>, frame: (K, V)) -> Result<()>
where
    K: ops::Key + Ord,
    V: ClType + PartialEq + std::fmt::Debug,
{
    let queue = queue();
    let (keys, values): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
    let (mut keys, mut values) =
        (Framed::new(&queue, &keys, frame.0), Framed::new(&queue, &values, frame.1));
    ops::sort_by_key(&queue, &mut keys.view_mut(), &mut values.view_mut())?;
    pairs.sort_by_key(|pair| pair.0);
    assert_same(
        &Vec::from_iter(keys.download(&queue).into_iter().zip(values.download(&queue))),
        &pairs,
    );
    Ok(())
}

#[test]
fn equal_keys_keep_their_order() -> Result<()> {
    for len in lengths(6144) {
        // Few keys, among them the one that fills up the last tile.
        let keys = random(len, |rng| !(rng.u32(..) & 0x8103_0301));
        check_pairs(keys.into_iter().zip(0u32..).collect(), (7, 7))?;
    }
    check_pairs((0..1000u32).map(|i| (5u32, i)).collect(), (7, 7))
}

/// With few compute units, a group counts several tiles. The last one gets fewer.
#[test]
fn tiles_are_counted_in_runs() {
    with_layer(|layer| {
        layer.answer("clGetDeviceInfo", CL_DEVICE_MAX_COMPUTE_UNITS, 1u32.to_ne_bytes());
        let len = if is_simulated() { 6 * 6144 + 1 } else { 22 * 16384 + 5 };
        let keys = random(len, |rng| rng.u32(..) & 0x8103_0301);
        check_pairs(keys.into_iter().zip(0u32..).collect(), (7, 7)).unwrap();
    });
}

#[test]
fn wide_keys_carry_structs() -> Result<()> {
    #[derive(Clone, Copy, ClType, PartialEq, Debug)]
    #[repr(C)]
    struct Record {
        tag: u8,
        place: u64,
        weight: f32,
    }
    let record = |place| Record { tag: place as u8, place, weight: 0.5 };
    for len in lengths(3072) {
        let keys = random(len, |rng| rng.i64(..) >> rng.u32(..64));
        check_pairs(keys.into_iter().zip((0..).map(record)).collect(), (7, record(7)))?;
    }
    Ok(())
}

#[test]
fn values_may_have_an_odd_size() -> Result<()> {
    check_pairs(
        random(1009, |rng| (rng.u64(..), [rng.u8(..), rng.u8(..), rng.u8(..)])),
        (7, [7; 3]),
    )
}

#[test]
fn values_may_have_the_most_words() -> Result<()> {
    let len = if is_simulated() { 1 } else { 7001 };
    check_pairs(random(len, |rng| (rng.u32(..), [rng.u8(..); 511])), (7, [7; 511]))
}
