//! Transfers, fills, casts, maps and access flags.

use std::sync::Arc;

use cl_hl::ErrorKind::{Argument, OutOfMemory, Range};
use cl_hl::{AsView, ClType, Context, Double16, Float3, HostAccess, HostMemory, Queue, Result};
use cl_tests::refused;

use crate::scaffold::eventually;

#[test]
fn views_nest_and_transfers_take_any_offset() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let mut x = queue.upload(&[0u8, 1, 2, 3, 4, 5, 6, 7, 8])?;
    queue.write(&mut x.slice_mut(1..)?.slice_mut(2..=3)?, &[30, 40])?;
    let (mut left, right) = x.split_at_mut(3)?;
    queue.copy(&mut left.slice_mut(1..)?, &right.slice(4..)?)?;
    let mut middle = [0; 5];
    queue.read(&x.slice(1..8)?.slice(..5)?, &mut middle)?;
    assert_eq!(middle, [7, 8, 30, 40, 5]);
    Ok(())
}

#[test]
fn any_element_size_can_be_filled() -> Result<()> {
    fn check<T: ClType + PartialEq>(queue: &Queue, zero: T, value: T) -> Result<()> {
        for len in [1, 2, 7, 3001] {
            let mut x = queue.zeros::<T>(len + 2)?;
            queue.fill(&mut x.slice_mut(1..=len)?, value)?;
            assert!(
                queue.download(&x)? == [vec![zero], vec![value; len], vec![zero]].concat(),
                "{len} of {}",
                T::LAYOUT
            );
        }
        Ok(())
    }
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    check(&queue, 0u8, 7)?;
    check(&queue, [0u8; 3], [1, 2, 3])?;
    check(&queue, [0u8; 8], [1, 2, 3, 4, 5, 6, 7, 8])?;
    check(&queue, [0.0f32; 3], [1.0, 2.0, 3.0])?;
    check(&queue, Float3::default(), Float3::new([1.0, 2.0, 3.0]))?;
    check(&queue, Double16::default(), Double16::splat(0.5))?;
    check(&queue, [0u32; 64], std::array::from_fn(|n| n as u32))
}

#[test]
fn casts_keep_the_bytes() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let floats = queue.upload(&[1.0f32, -2.0, 0.5])?;
    refused(floats.as_view().cast::<u64>(), Range, &["12 bytes", "8"]);
    refused(floats.slice(1..)?.cast::<u64>(), Range, &["byte 4", "aligned"]);
    assert_eq!(queue.download(&floats.slice(1..2)?.cast::<u8>()?)?, (-2.0f32).to_ne_bytes());
    assert_eq!(queue.download(&floats.cast::<u32>()?)?, [1.0, -2.0, 0.5].map(f32::to_bits));
    Ok(())
}

#[test]
fn sizes_past_the_limit_are_refused_with_it() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let limit = ctx.device().max_mem_alloc_size()?;
    refused(queue.zeros::<u8>(limit as usize + 1), OutOfMemory, &[&limit.to_string()]);
    refused(queue.zeros::<f64>(usize::MAX), OutOfMemory, &[&limit.to_string()]);
    refused(HostMemory::<f64>::zeros(usize::MAX / 4), OutOfMemory, &["host"]);
    Ok(())
}

#[test]
fn maps_show_and_change_the_contents() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, other) = (ctx.queue()?, ctx.queue()?);
    let mut x = queue.upload(&[1, 2, 3, 4, 5])?;
    queue.map_range(&mut x, 1..4)?.reverse();
    other.fill(&mut x.slice_mut(4..)?, 50)?;
    assert_eq!(*queue.map_read(&mut x, 2..)?, [3, 2, 50]);
    other.map(&mut x)?[0] = 10;
    assert_eq!(queue.download(&x)?, [10, 4, 3, 2, 50]);
    Ok(())
}

#[test]
fn a_leaked_map_ends_at_the_next_use() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let mut x = queue.zeros::<i32>(3)?;
    let leak = |queue: &Queue, x: &mut cl_hl::Buffer<i32>, at: usize| -> Result<()> {
        let mut guard = queue.map(x)?;
        guard[at] = 7;
        std::mem::forget(guard);
        Ok(())
    };
    leak(&queue, &mut x, 0)?;
    leak(&ctx.queue()?, &mut x, 1)?;
    queue.fill(&mut x.slice_mut(2..)?, 9)?;
    assert_eq!(queue.download(&x)?, [7, 7, 9]);
    // PoCL counts an unmap only after it has let the commands behind it run.
    eventually("no map is left", || x.as_core().info(cl_core::info::mem::MAP_COUNT).unwrap() == 0);
    leak(&queue, &mut x, 2)?;
    drop(x);
    queue.finish()
}

#[test]
fn host_access_is_enforced() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    use HostAccess::{None, ReadOnly, ReadWrite, WriteOnly};
    for (access, reads, writes) in [
        (ReadWrite, true, true),
        (ReadOnly, true, false),
        (WriteOnly, false, true),
        (None, false, false),
    ] {
        let mut x = queue.buffer().host_access(access).upload(&[1, 2])?;
        let check = |allowed: bool, result: Result<()>| {
            if allowed {
                result.unwrap()
            } else {
                _ = refused(result, Argument, &[&format!("HostAccess::{access:?}")])
            }
        };
        check(reads, queue.download(&x).map(|values| assert_eq!(values, [1, 2])));
        check(reads, queue.map_read(&mut x, ..).map(|values| assert_eq!(*values, [1, 2])));
        check(reads && writes, queue.map(&mut x).map(drop));
        check(writes, queue.write(&mut x.slice_mut(1..)?, &[5]));
        let mut copy = queue.zeros(2)?;
        queue.copy(&mut copy, &x)?;
        assert_eq!(queue.download(&copy)?, [1, if writes { 5 } else { 2 }]);
    }
    Ok(())
}

#[test]
fn owned_transfers_give_their_memory_back() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let shared: Arc<[u16]> = [1, 2, 3].into();
    let mut x = queue.upload_async(Arc::clone(&shared))?.wait()?;
    assert_eq!(queue.write_async(&mut x.slice_mut(2..)?, vec![30])?.wait()?, [30]);
    assert_eq!(*queue.read_async(&x, HostMemory::zeros(3)?)?.wait()?, [1, 2, 30]);
    refused(queue.write_async(&mut x.slice_mut(1..)?, Arc::clone(&shared)), Range, &["2", "3"]);
    assert_eq!(Arc::strong_count(&shared), 1);
    Ok(())
}

#[test]
fn host_memory_comes_back_as_a_copy_while_the_driver_holds_it() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let memory = HostMemory::from_slice(&[1, 2])?;
    let address = memory.as_ptr();
    let mut x = queue.buffer().host_access(HostAccess::None).over(memory)?;
    queue.fill(&mut x.slice_mut(1..)?, 9)?;
    let _retained = x.as_core().clone();
    let memory = queue.take_host_memory(x)?;
    assert_eq!(*memory, [1, 9]);
    assert_ne!(memory.as_ptr(), address);
    assert_eq!(*queue.take_host_memory(queue.upload(&[3, 4])?)?, [3, 4]);
    Ok(())
}
