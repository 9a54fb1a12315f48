//! Splits one job over all devices of a platform: it counts the primes below a limit. With
//! PoCL-Remote the devices are other machines, and the program is the same.

use cl_hl::{Context, Result};

const SOURCE: &str = "
    kernel void mark_primes(global uchar *is_prime, uint first) {
        uint n = first + get_global_id(0), divisor = 2;
        while (divisor * divisor <= n && n % divisor != 0) divisor++;
        is_prime[get_global_id(0)] = n >= 2 && divisor * divisor > n;
    }";

const LIMIT: usize = 20_000;

fn main() -> Result<()> {
    let platform = Context::new()?.device().platform()?;
    let ctx = Context::builder().platform(&platform).build()?;
    let mark_primes = ctx.build(SOURCE)?.kernel("mark_primes")?;

    let mut is_prime = vec![0u8; LIMIT];
    let share = LIMIT.div_ceil(ctx.devices().len());
    // Each device has a buffer of its own, so that nothing orders one device after another.
    ctx.scope(|s| {
        for (index, (device, part)) in
            ctx.devices().iter().zip(is_prime.chunks_mut(share)).enumerate()
        {
            let first = index * share;
            println!("device {index}, {device}: {first}..{}", first + part.len());
            let queue = ctx.queue_builder().device(device).build()?;
            let mut marks = queue.zeros::<u8>(part.len())?;
            // SAFETY: each work item writes its own element.
            unsafe { queue.launch(&mark_primes, marks.len(), (&mut marks, first)) }?;
            s.read(&queue, &marks, part)?;
        }
        Ok(())
    })?;

    let on_host = |n: usize| n >= 2 && (2..=n.isqrt()).all(|divisor| !n.is_multiple_of(divisor));
    assert!(is_prime.iter().enumerate().all(|(n, &mark)| mark == u8::from(on_host(n))));
    println!("{} primes below {LIMIT}", is_prime.iter().filter(|&&mark| mark == 1).count());
    Ok(())
}
