//! Derived structs, and the kernel's own typedefs and structs.

use cl_hl::ErrorKind::Argument;
use cl_hl::{ClType, Context, Float3, Local, Result, Short2};
use cl_tests::{known_faults, refused};

#[derive(Clone, Copy, Debug, Default, PartialEq, ClType)]
#[repr(C)]
struct Inner {
    flag: u8,
    weights: [f32; 3],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, ClType)]
#[repr(C, align(32))]
struct Outer {
    kind: u8,
    at: Float3,
    inner: [Inner; 2],
    r#type: Short2,
    id: Id,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, ClType)]
#[repr(transparent)]
struct Id(u64);

#[test]
fn a_declared_struct_with_padding_nesting_and_arrays_arrives() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let source = "kernel void edit(global Outer *all, Inner given, local Inner *room) {
        *room = given;
        all[1].inner[1] = *room;
        all[1].kind += all[0].at.z + all[0].type.y;
        all[1].id._0 = sizeof(Outer);
    }";
    let builder = ctx.program().declare::<Outer>().declare::<Inner>();
    let program = builder.source("edit.cl", source).build()?;
    assert!(program.warnings().is_empty(), "{:?}", program.warnings());
    let edit = program.kernel("edit")?;
    let given = Inner { flag: 3, weights: [1.0, 2.0, 3.0] };
    let first =
        Outer { kind: 1, at: [0.0, 0.0, 10.0].into(), r#type: [0, 100].into(), ..Outer::default() };
    let mut all = queue.zeros::<Outer>(2)?;
    queue.fill(&mut all, first)?;
    // SAFETY: one work item touches two elements and one of local memory.
    unsafe {
        queue.launch(&edit, 1, (&mut all, given, Local::<Inner>::new(1)))?;
        let swapped = (&mut queue.zeros::<Inner>(8)?, given, Local::<Inner>::new(1));
        refused(
            queue.launch(&edit, 1, swapped),
            Argument,
            &["argument 0", "got a buffer of Inner"],
        );
    }
    let id = Id(size_of::<Outer>() as u64);
    assert_eq!(
        queue.download(&all)?,
        [first, Outer { kind: 111, inner: [Inner::default(), given], id, ..first }]
    );
    Ok(())
}

#[test]
fn a_field_may_be_an_array_of_arrays() {
    #[derive(Clone, Copy, ClType)]
    #[repr(C)]
    struct Matrix {
        cells: [[i32; 2]; 3],
    }
    let test = || -> Result<()> {
        let ctx = Context::new()?;
        let queue = ctx.queue()?;
        let source = "kernel void pick(global int *out, Matrix m) { *out = m.cells[2][0]; }";
        let program = ctx.program().declare::<Matrix>().source("pick.cl", source).build()?;
        let (mut out, cells) = (queue.zeros::<i32>(1)?, [[1, 2], [3, 4], [5, 6]]);
        // SAFETY: one work item writes the one element.
        unsafe { queue.launch(&program.kernel("pick")?, 1, (&mut out, Matrix { cells })) }?;
        assert_eq!(queue.download(&out)?, [5]);
        Ok(())
    };
    known_faults::check(|| test().unwrap());
}

const OWN_TYPES: &str = "
    typedef float real;
    typedef ushort count_t;
    typedef int4 quad;
    typedef sampler_t filter;
    struct Opaque;
    struct Pair { int left; float right; };
    typedef struct { uchar tag; struct Pair pair; short rest[2]; } Record;
    kernel void aliases(global real *out, real by, count_t count, global const quad *in) { *out = by * count + in->w; }
    kernel void pair(global float *out, struct Pair p) { *out = p.left + p.right; }
    kernel void record(global Record *r) { r->rest[1] = r->tag + r->pair.left; }
    kernel void opaque(global struct Opaque *any) { *(global uchar *)any = 7; }
    kernel void sampled(filter f) {}";

#[test]
fn typedefs_are_resolved_by_the_compiler() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, program) = (ctx.queue()?, ctx.build(OWN_TYPES)?);
    let aliases = program.kernel("aliases")?;
    let (mut out, mut ints, input) =
        (queue.zeros::<f32>(1)?, queue.zeros::<i32>(1)?, queue.upload(&[1, 2, 3, 4])?);
    // A probe must not wait behind the user's queue.
    let gate = ctx.user_event()?;
    queue.wait_for(gate.event())?;
    // SAFETY: each launch is one work item that touches one element, or four of `input`.
    unsafe {
        queue.launch(&aliases, 1, (&mut out, 0.5f32, 6usize, &input))?;
        gate.complete()?;
        assert_eq!(queue.download(&out)?, [7.0]);
        refused(
            queue.launch(&aliases, 1, (&mut ints, 0.5f32, 6u16, &input)),
            Argument,
            &["i32", "`real` is float"],
        );
        refused(
            queue.launch(&aliases, 1, (&mut out, 1, 6u16, &input)),
            Argument,
            &["argument 1", "`real` is float"],
        );
        refused(queue.launch(&aliases, 1, (&mut out, 1usize, 6u16, &input)), Argument, &["usize"]);
        refused(
            queue.launch(&aliases, 1, (&mut out, 0.5f32, 65536usize, &input)),
            Argument,
            &["65535"],
        );
        refused(queue.launch(&program.kernel("sampled")?, 1, 8u64), Argument, &["got u64"]);
        queue.launch(&program.kernel("opaque")?, 1, &mut ints)?;
    }
    assert_eq!(queue.download(&ints)?, [7]);
    Ok(())
}

crate::scaffold::structs! {
    Pair { left: i32, right: f32 }
    Swapped { right: f32, left: i32 }
    Retyped { left: u32, right: f32 }
    Longer { left: i32, right: f32, extra: u8 }
    Renamed { a: i32, b: f32 }
    Bytes { all: [u8; 8] }
    HalfRenamed { right: f32, other: i32 }
    Record { tag: u8, pair: Pair, rest: [i16; 2] }
    WrongInside { tag: u8, pair: Retyped, rest: [i16; 2] }
    WrongElement { tag: u8, pair: Pair, rest: [u16; 2] }
    WrongLength { tag: u8, pair: Pair, rest: [i16; 1] }
}

#[test]
fn a_kernels_own_struct_is_compared_field_by_field() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, program) = (ctx.queue()?, ctx.build(OWN_TYPES)?);
    let (pair, record) = (program.kernel("pair")?, program.kernel("record")?);
    let mut out = queue.zeros::<f32>(1)?;
    macro_rules! sum {
        ($value:expr) => {{
            let value = $value;
            // SAFETY: one work item writes the one element.
            unsafe { queue.launch(&pair, 1, (&mut out, value)) }
                .and_then(|()| Ok(queue.download(&out)?[0]))
        }};
    }
    assert_eq!(sum!(Pair { left: 2, right: 0.5 })?, 2.5);
    refused(
        sum!(Swapped::default()),
        Argument,
        &["field `right` is at offset 4 in the kernel and 0 in Rust"],
    );
    refused(sum!(Retyped::default()), Argument, &["field `left` is int", "u32"]);
    refused(sum!(Longer::default()), Argument, &["8 bytes in the kernel", "Longer has 12"]);
    refused(sum!(0u64), Argument, &["not a number"]);
    // Without names in common, size and alignment are all there is to go by.
    assert_eq!(sum!(Renamed { a: 3, b: 0.25 })?, 3.25);
    refused(sum!(Bytes::default()), Argument, &["aligned to 4", "to 1 in Rust"]);
    refused(sum!(HalfRenamed::default()), Argument, &["field `right`"]);

    let mut records =
        queue.upload(&[Record { tag: 1, pair: Pair { left: 2, right: 0.0 }, rest: [0; 2] }])?;
    // SAFETY: each launch is one work item that touches the one element.
    unsafe {
        queue.launch(&record, 1, &mut records)?;
        refused(
            queue.launch(&record, 1, &mut queue.zeros::<WrongInside>(1)?),
            Argument,
            &["field `pair.left`"],
        );
        refused(
            queue.launch(&record, 1, &mut queue.zeros::<WrongElement>(1)?),
            Argument,
            &["field `rest[0]` is short"],
        );
        refused(
            queue.launch(&record, 1, &mut queue.zeros::<WrongLength>(1)?),
            Argument,
            &["field `rest` has 4 bytes"],
        );
    }
    assert_eq!(queue.download(&records)?[0].rest, [0, 3]);
    Ok(())
}

#[test]
fn a_probe_sees_the_header_as_it_was_built() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let header = folder.path().join("types.h");
    std::fs::write(&header, "typedef int cell;")?;
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let source = "#include <types.h>\nkernel void set(global cell *c) { *c = 5; }";
    let set =
        ctx.program().include_dir(folder.path()).source("set.cl", source).build()?.kernel("set")?;
    std::fs::write(&header, "typedef float cell;")?;
    let mut cell = queue.zeros::<i32>(1)?;
    // SAFETY: one work item writes the one element.
    unsafe { queue.launch(&set, 1, &mut cell) }?;
    assert_eq!(queue.download(&cell)?, [5]);
    Ok(())
}

#[test]
fn a_probe_is_not_upset_by_the_macros_and_packing_of_its_source() -> Result<()> {
    let ctx = Context::new()?;
    let queue = ctx.queue()?;
    let source = "#pragma pack(1)\n#define first 2\n#define second 3\ntypedef int cell;
                  kernel void set(global cell *c) { *c = first + second; }";
    let mut cell = queue.zeros::<i32>(1)?;
    // SAFETY: one work item writes the one element.
    unsafe { queue.launch(&ctx.build(source)?.kernel("set")?, 1, &mut cell) }?;
    assert_eq!(queue.download(&cell)?, [5]);
    Ok(())
}
