use super::{Framed, assert_same, has_doubles, queue};
use cl_hl::{Result, ops};

/// The first 64 bits of Philox4x32-10.
pub fn philox(seed: u64, index: u64) -> u64 {
    let (mut x, mut key) =
        ([index as u32, (index >> 32) as u32, 0, 0], [seed as u32, (seed >> 32) as u32]);
    for _ in 0..10 {
        let (p, q) = (u64::from(x[0]) * 0xD251_1F53, u64::from(x[2]) * 0xCD9E_8D57);
        x = [
            (q >> 32) as u32 ^ x[1] ^ key[0],
            q as u32,
            (p >> 32) as u32 ^ x[3] ^ key[1],
            p as u32,
        ];
        key = [key[0].wrapping_add(0x9E37_79B9), key[1].wrapping_add(0xBB67_AE85)];
    }
    u64::from(x[1]) << 32 | u64::from(x[0])
}

#[test]
fn uniform_numbers_are_the_same_on_every_device() -> Result<()> {
    let queue = queue();
    let (len, seed) = (1031, 0x0123_4567_89AB_CDEF);
    let bits = || (0..len as u64).map(|i| philox(seed, i));
    if super::has_longs(&queue) {
        // The published answer for a counter and key of zero.
        assert_eq!(
            queue.download(&ops::eval(&queue, ops::uniform::<u64>(1, 0))?)?,
            [0xE169_C58D_6627_E8D5]
        );
        assert_same(
            &queue.download(&ops::eval(&queue, ops::uniform::<u64>(len, seed))?)?,
            &Vec::from_iter(bits()),
        );
    }
    let mut x = Framed::new(&queue, &vec![0.0f32; len], 7.0);
    ops::fill_uniform(&queue, &mut x.view_mut(), seed)?;
    assert_same(
        &x.download(&queue),
        &Vec::from_iter(bits().map(|bits| (bits >> 40) as f32 / 2f32.powi(24))),
    );
    if has_doubles(&queue) {
        let expected = Vec::from_iter(bits().map(|bits| (bits >> 11) as f64 / 2f64.powi(53)));
        assert_same(
            &queue.download(&ops::eval(&queue, ops::uniform::<f64>(len, seed))?)?,
            &expected,
        );
    }
    Ok(())
}

#[test]
fn normal_numbers_follow_the_bell_curve() -> Result<()> {
    let (queue, len) = (queue(), 8000);
    let mut x = queue.zeros::<f32>(len)?;
    ops::fill_normal(&queue, &mut x, 3)?;
    let mut samples = vec![Vec::from_iter(queue.download(&x)?.into_iter().map(f64::from))];
    if has_doubles(&queue) {
        samples.push(queue.download(&ops::eval(&queue, ops::normal::<f64>(len, 4))?)?);
    }
    for sample in samples {
        for (edge, share) in
            [(-2.0, 0.02275), (-1.0, 0.15866), (0.0, 0.5), (0.5, 0.69146), (2.0, 0.97725)]
        {
            let below = sample.iter().filter(|&&x| x < edge).count() as f64 / len as f64;
            let deviation = (share * (1.0 - share) / len as f64).sqrt();
            assert!(
                (below - share).abs() < 4.0 * deviation,
                "{below} of the numbers lie below {edge}"
            );
        }
    }
    Ok(())
}
