//! Each mistake is refused in the user's terms, before anything is changed.

use super::{has_doubles, queue};
use cl_hl::ErrorKind::{Argument, ForeignContext, Range, Unsupported};
use cl_hl::{Access, Context, Result, ops};
use cl_tests::refused;

#[test]
fn lengths_must_agree() -> Result<()> {
    let queue = queue();
    let (x, mut y) = (queue.upload(&[3, 2, 1])?, queue.upload(&[5, 4, 3, 2, 1])?);
    refused(ops::sum(&queue, &x * &y), Range, &["ops::sum", "3 and 5"]);
    refused(ops::eval(&queue, &x + ops::index(4).cast::<i32>()), Range, &["ops::eval", "3 and 4"]);
    refused(ops::assign(&queue, &mut y, &x), Range, &["ops::assign", "has 5", "has 3"]);
    refused(ops::update(&queue, &mut y, |_| &x), Range, &["ops::update", "has 5", "has 3"]);
    refused(
        ops::exclusive_scan(&queue, &mut y, &x),
        Range,
        &["ops::exclusive_scan", "has 5", "has 3"],
    );
    refused(
        ops::sort_by_key(&queue, &mut y, &mut queue.zeros::<u8>(2)?),
        Range,
        &["5 keys", "2 values"],
    );
    refused(ops::matmul(&queue, &mut y, &x, &x, [1, 3, 1]), Range, &["destination has 5", "1 x 1"]);
    refused(
        ops::matmul(&queue, &mut y, &x, &x, [usize::MAX, usize::MAX, 1]),
        Range,
        &["`a` has 3"],
    );
    refused(
        ops::max(&queue, ops::expr(1.0f32) + 2.0),
        Range,
        &["ops::max", "no length", "ops::index"],
    );
    assert_eq!(queue.download(&y)?, [5, 4, 3, 2, 1]);
    Ok(())
}

#[test]
fn kernel_access_is_honoured() -> Result<()> {
    let queue = queue();
    let made_with = |access| queue.buffer().kernel_access(access).upload(&[2, 1]);
    let (mut fixed, mut blind) = (made_with(Access::ReadOnly)?, made_with(Access::WriteOnly)?);
    let mut plain = made_with(Access::ReadWrite)?;
    refused(ops::assign(&queue, &mut fixed, 0), Argument, &["destination", "ReadOnly"]);
    refused(
        ops::inclusive_scan(&queue, &mut fixed, &plain),
        Argument,
        &["destination", "ReadOnly"],
    );
    refused(ops::sum(&queue, &blind), Argument, &["expression", "WriteOnly"]);
    refused(ops::update(&queue, &mut blind, |x| x + 1), Argument, &["WriteOnly"]);
    refused(ops::sort(&queue, &mut blind), Argument, &["keys", "WriteOnly"]);
    refused(ops::sort_by_key(&queue, &mut plain, &mut fixed), Argument, &["values", "ReadOnly"]);
    refused(
        ops::matmul(&queue, &mut plain, &blind, &fixed.slice(..1)?, [2, 1, 1]),
        Argument,
        &["`a`"],
    );
    assert_eq!(queue.download(&plain)?, [2, 1]);
    Ok(())
}

#[test]
fn buffers_of_another_context_are_refused_even_when_empty() -> Result<()> {
    let (queue, other) = (queue(), Context::new()?);
    let mut foreign = other.queue()?.zeros::<f32>(0)?;
    refused(ops::sum(&queue, &foreign), ForeignContext, &["ops::sum"]);
    refused(ops::assign(&queue, &mut foreign, 1.0), ForeignContext, &["destination"]);
    refused(ops::sort(&queue, &mut foreign), ForeignContext, &["keys"]);
    Ok(())
}

#[test]
fn f64_needs_a_device_that_has_it() -> Result<()> {
    let queue = queue();
    let (x, mut out) = (queue.upload(&[1.5f64])?, queue.zeros::<f64>(1)?);
    let hidden = ops::index(3).cast::<f64>().cast::<i32>();
    if has_doubles(&queue) {
        assert_eq!(queue.download(&ops::eval(&queue, hidden)?)?, [0, 1, 2]);
    } else {
        let facts = [&*queue.device().name()?, "f64", "use f32"];
        refused(ops::eval(&queue, hidden), Unsupported, &facts);
        refused(ops::sum(&queue, &x), Unsupported, &facts);
        refused(ops::matmul(&queue, &mut out, &x, &x, [1, 1, 1]), Unsupported, &facts);
    }
    Ok(())
}

#[test]
fn limits_are_named() -> Result<()> {
    let queue = queue();
    let x = queue.upload(&[1i32])?;
    let chain = |depth| (0..depth).fold(ops::expr(&x), |sum, _| -sum);
    refused(ops::eval(&queue, chain(257)), Unsupported, &["256", "ops::eval"]);
    // Neither lowering nor dropping this may overflow the stack.
    refused(ops::eval(&queue, chain(300_000)), Unsupported, &["256"]);
    refused(
        ops::eval(&queue, (0..5).fold(chain(1), |sum, _| sum + chain(250))),
        Unsupported,
        &["1024 steps"],
    );
    refused(
        ops::eval(&queue, (0..48).fold(chain(0), |sum, i| sum + i)),
        Unsupported,
        &["48 buffers and numbers"],
    );
    if usize::BITS > 38 && super::has_longs(&queue) {
        refused(ops::sum(&queue, ops::index(usize::MAX)), Unsupported, &["274877906944"]);
    }
    let (mut keys, mut values) = (queue.zeros::<u32>(2)?, queue.zeros::<[u8; 513]>(2)?);
    refused(ops::sort_by_key(&queue, &mut keys, &mut values), Unsupported, &["513", "512"]);
    Ok(())
}
