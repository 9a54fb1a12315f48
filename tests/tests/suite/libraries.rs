//! What a library that is built on cl-hl needs: a context to share, queues to keep, bounded waits,
//! generic kernels and arguments of its own.

use std::fmt::Debug;
use std::time::Duration;
use std::{ptr, thread};

use cl_hl::{Arg, ArgList, Args, Buffer, ClType, Context, ErrorKind, Int4, Queue, Result};
use cl_tests::{Driver, isolated, refused, with_layer};

const LONG: Duration = Duration::from_secs(60);

#[test]
fn the_shared_context_is_one_until_it_is_lost() {
    isolated(|| {
        let threads = [(); 4].map(|()| thread::spawn(|| Context::shared().unwrap()));
        let first = Context::shared().unwrap();
        assert!(threads.into_iter().all(|thread| ptr::eq(thread.join().unwrap(), first)));

        let (queue, gate) = (first.queue().unwrap(), first.user_event().unwrap());
        queue.wait_for(gate.event()).unwrap();
        gate.fail("on purpose").unwrap();
        refused(queue.finish(), ErrorKind::ContextLost, &["on purpose"]);
        let second = Context::shared().unwrap();
        assert!(!ptr::eq(first, second) && ptr::eq(second, Context::shared().unwrap()));
        let queue = second.queue().unwrap();
        assert_eq!(queue.download(&queue.upload(&[5]).unwrap()).unwrap(), [5]);
    });
}

#[test]
fn a_clone_is_the_same_queue_and_outlives_the_original() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let (clone, mut x) = (queue.clone(), queue.zeros::<i32>(2).unwrap());
        assert_eq!(clone.as_core(), queue.as_core());
        drop(queue);
        // It is still the context's only queue.
        let before = layer.events_made();
        clone.fill(&mut x, 7).unwrap();
        assert_eq!(layer.events_made(), before);
        assert_eq!(clone.download(&x).unwrap(), [7, 7]);
        drop((clone, x));
        drop(ctx);
        layer.assert_no_leaks();
    });
}

#[test]
fn a_clone_inside_record_is_recorded_only_until_that_returns() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let mut x = queue.zeros::<i32>(1).unwrap();
        let fill = |inner: &_| {
            let clone = cl_hl::Queue::clone(inner);
            clone.fill(&mut x, 1).map(|()| clone)
        };
        let (escaped, _) = queue.record(fill).unwrap();
        drop(queue);
        (0..100).for_each(|value| escaped.fill(&mut x, value).unwrap());
        assert_eq!(escaped.download(&x).unwrap(), [99]);
        assert!(layer.live().values().sum::<usize>() < 20, "{:?}", layer.live());
    });
}

#[test]
fn a_wait_gives_up_in_time_and_can_be_repeated() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, gate) = (ctx.queue()?, ctx.user_event()?);
    let mut x = queue.zeros::<i32>(1)?;
    queue.wait_for(gate.event())?;
    queue.fill(&mut x, 3)?;
    let filled = queue.marker()?;
    assert!(!filled.wait_timeout(Duration::ZERO)?.has_ended());
    assert!(!queue.finish_timeout(Duration::from_millis(20))?.has_ended());
    if Driver::current() == Driver::Oclgrind {
        // It is not thread-safe while a queue waits for a user event.
        gate.complete()?;
    } else {
        thread::scope(|scope| {
            scope.spawn(|| gate.complete().unwrap());
            filled.wait_timeout(LONG).map(|wait| assert!(wait.has_ended()))
        })?;
    }
    assert!(
        queue.finish_timeout(LONG)?.has_ended() && filled.wait_timeout(Duration::MAX)?.has_ended()
    );
    assert_eq!(queue.download(&x)?, [3]);

    let failing = ctx.user_event()?;
    let event = failing.event().clone();
    failing.fail("no data")?;
    refused(event.wait_timeout(LONG), ErrorKind::ContextLost, &["no data"]);
    Ok(())
}

#[test]
fn a_types_c_name_makes_a_kernel_generic() -> Result<()> {
    fn swap<T: ClType + PartialEq + Debug>(ctx: &Context, [a, b]: [T; 2]) -> Result<()> {
        let source = "typedef struct { T it; } Box;
            kernel void k(global void *x) { global Box *p = x; Box a = p[0]; p[0] = p[1]; p[1] = a; }";
        let program = ctx.program().declare::<T>().define("T", T::LAYOUT.c_name());
        let (kernel, queue) = (program.source("k.cl", source).build()?.kernel("k")?, ctx.queue()?);
        let mut x = queue.upload(&[a, b])?;
        // SAFETY: one work item touches the two elements.
        unsafe { queue.launch(&kernel, 1, &mut x) }?;
        assert_eq!(queue.download(&x)?, [b, a]);
        Ok(())
    }
    #[derive(Clone, Copy, Debug, PartialEq, ClType)]
    #[repr(C)]
    struct Pair(i32, f32);

    let ctx = Context::new()?;
    swap(&ctx, [1.5f32, 2.5])?;
    swap(&ctx, [Int4::splat(1), Int4::splat(2)])?;
    assert_eq!(<[[u16; 3]; 2]>::LAYOUT.c_name(), "ushort[2][3]");
    swap(&ctx, [Pair(1, 2.0), Pair(3, 4.0)])
}

/// Another crate's type, which fills three parameters.
struct Matrix<'ctx> {
    data: Buffer<'ctx, i32>,
    rows: u32,
    cols: usize,
}

impl<'ctx> Matrix<'ctx> {
    fn new(queue: &Queue<'ctx>, rows: u32, data: &[i32]) -> Result<Self> {
        Ok(Self { data: queue.upload(data)?, rows, cols: data.len() / rows as usize })
    }
}

impl Arg for &mut Matrix<'_> {
    fn into_args(self) -> impl Args {
        (&mut self.data, self.rows, self.cols)
    }
}

impl Arg for &Matrix<'_> {
    fn into_args(self) -> impl Args {
        (&self.data, self.rows, self.cols)
    }
}

/// One that is made of such types, and is given by value.
struct Transposition<'a, 'ctx> {
    to: &'a mut Matrix<'ctx>,
    factor: i32,
    from: &'a Matrix<'ctx>,
}

impl Arg for Transposition<'_, '_> {
    fn into_args(self) -> impl Args {
        (self.to, self.factor, self.from)
    }
}

/// Each is for one work item, and stays inside matrices whose sizes are true.
const MATRICES: &str = "
    kernel void number(global int *m, uint rows, uint cols) {
        for (uint i = 0; i < rows * cols; i++) m[i] += 10 * (i / cols) + i % cols;
    }
    kernel void add_transposed(global int *to, uint to_rows, uint to_cols, int factor,
                               global const int *from, uint from_rows, ushort from_cols) {
        for (uint row = 0; row < min(to_rows, (uint)from_cols); row++)
            for (uint col = 0; col < min(to_cols, from_rows); col++)
                to[row * to_cols + col] += factor * from[col * from_cols + row];
    }
    kernel void float_rows(int first, global int *m, float rows, uint cols) {}";

#[test]
fn another_crates_type_fills_several_parameters() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, other, program) = (ctx.queue()?, ctx.queue()?, ctx.build(MATRICES)?);
    let (number, add) = (program.kernel("number")?, program.kernel("add_transposed")?);
    let (mut from, mut to) = (Matrix::new(&queue, 2, &[0; 6])?, Matrix::new(&queue, 3, &[0; 6])?);
    // SAFETY: there is one work item, and the matrices' sizes are true.
    unsafe {
        queue.launch(&number, 1, &mut from)?;
        // Twice each, since a launch like the last one skips checks. Each factor is a digit of the sum.
        for queue in [&other, &queue] {
            queue.launch(&add, 1, (&mut to, 1, &from))?;
            queue.launch(&add, 1, (&mut to.data, 3u32, 2u32, 10, &from))?;
            queue.launch(&add, 1, Transposition { to: &mut to, factor: 100, from: &from })?;
            queue.launch(&add, 1, (Transposition { to: &mut to, factor: 1000, from: &from },))?;
        }
        let mut list = ArgList::new();
        list.push(&mut to).push(10_000).push(&from);
        queue.launch(&add, 1, &list)?;
        other.launch(&add, 1, list)?;
        let mut list = ArgList::new();
        list.extend([Transposition { to: &mut to, factor: 100_000, from: &from }]);
        queue.launch(&add, 1, &list)?;
        queue.launch(&add, 1, &list)?;
    }
    assert_eq!(other.download(&from.data)?, [0, 1, 2, 10, 11, 12]);
    assert_eq!(other.download(&to.data)?, [0, 10, 1, 11, 2, 12].map(|value| value * 222_222));
    Ok(())
}

#[test]
fn mistakes_with_another_crates_type_name_the_parameter() -> Result<()> {
    use ErrorKind::{Argument, ForeignContext};
    let (ctx, other) = (Context::new()?, Context::new()?);
    let (queue, program) = (ctx.queue()?, ctx.build(MATRICES)?);
    let (number, add) = (program.kernel("number")?, program.kernel("add_transposed")?);
    let (mut m, from) = (Matrix::new(&queue, 2, &[0; 6])?, Matrix::new(&queue, 3, &[1; 6])?);
    let wide = Matrix::new(&queue, 1, &vec![1; 70_000])?;
    let foreign = Matrix::new(&other.queue()?, 3, &[1; 6])?;
    // SAFETY: there is one work item, and the matrices' sizes are true.
    unsafe {
        // The mistakes come after launches that fitted, whose checks may be remembered.
        queue.launch(&number, 1, &mut m)?;
        queue.launch(&add, 1, (&mut m, 100, &from))?;

        refused(queue.launch(&number, 1, &m), Argument, &["argument 0", "shared"]);
        refused(queue.launch(&add, 1, (&m, 1, &from)), Argument, &["argument 0", "shared"]);
        refused(queue.launch(&number, 1, (&mut m, 1)), Argument, &["takes 3", "got 4"]);
        refused(queue.launch(&add, 1, (&mut m, &from)), Argument, &["takes 7", "got 6"]);
        let nested = Transposition { to: &mut m, factor: 1, from: &from };
        refused(queue.launch(&number, 1, nested), Argument, &["takes 3", "got 7"]);

        let launched = queue.launch(&program.kernel("float_rows")?, 1, (1, &mut m));
        refused(launched, Argument, &["argument 2", "float rows", "u32"]);
        let launched = queue.launch(&add, 1, (&mut m, 1.0f32, &from));
        refused(launched, Argument, &["argument 3", "factor", "f32"]);
        let nested = Transposition { to: &mut m, factor: 1, from: &wide };
        refused(queue.launch(&add, 1, nested), Argument, &["argument 6", "from_cols", "70000"]);
        let mut list = ArgList::new();
        list.push(&mut m).push(1).push(&foreign);
        refused(queue.launch(&add, 1, list), ForeignContext, &["argument 4"]);
    }
    assert_eq!(queue.download(&m.data)?, [100, 101, 102, 110, 111, 112]);
    Ok(())
}
