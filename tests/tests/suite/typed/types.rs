//! Generated structs, unions and enums have their members where the device has them.

use super::OwnPoint;
use super::generated::types as gpu;
use cl_hl::typed::{Overlay, Unaligned};
use cl_hl::{ClType, Context, ErrorKind, Float4, Null, kernel};
use cl_tests::refused;

#[test]
fn structs_and_enums() {
    let ctx = Context::new().unwrap();
    let queue = ctx.queue().unwrap();
    let (at, light) = ([1.0, 2.0, 3.0].into(), gpu::Switch::OFF);
    let first = gpu::particle_t { kind: 1, at, mass: [4.0, 5.0], is_alive: 0, light };
    let (from, mut to) = (queue.upload(&[first]).unwrap(), queue.zeros(1).unwrap());
    // SAFETY: one work item touches the one element of each.
    unsafe { gpu::particles(&queue, 1, &mut to, &from, gpu::Switch::ON) }.unwrap();
    let light = gpu::Switch(7);
    let second = gpu::particle_t { kind: 2, at: at * 2.0, mass: [5.0, 4.0], is_alive: 1, light };
    assert_eq!(queue.download(&to).unwrap(), [second]);
}

#[test]
fn packed_and_aligned_structs() {
    let ctx = Context::new().unwrap();
    let queue = ctx.queue().unwrap();
    let packed = |tag, value, colour, count| gpu::Packed {
        tag,
        value: Unaligned(value),
        colour: Float4::splat(colour).into(),
        counts: Unaligned([0, count]),
    };
    let half = |value, last| gpu::HalfPacked {
        tag: 3,
        value: Unaligned(value),
        last,
        ..Default::default()
    };
    let mut a = queue.upload(&[packed(1, 1.0, 1.0, 1); 2]).unwrap();
    let mut b = queue.upload(&[half(10, 0); 2]).unwrap();
    let mut c = queue.upload(&[gpu::Aligned { first: 1, ..Default::default() }; 2]).unwrap();
    // SAFETY: each of two work items touches its own elements.
    unsafe { gpu::layouts(&queue, 2, &mut a, &mut b, &mut c) }.unwrap();
    assert_eq!(queue.download(&a).unwrap(), [packed(2, 3.0, 4.0, 5); 2]);
    assert_eq!(queue.download(&b).unwrap(), [half(13, -5); 2]);
    let last = queue.download(&c).unwrap()[1];
    assert_eq!((last.first, last.far, last.samples[39]), (1, 7, 7.0));
    assert_eq!(
        [size_of::<gpu::Packed>(), size_of::<gpu::HalfPacked>(), size_of_val(&last)],
        [25, 8, 192]
    );
}

#[test]
fn unions_and_members_without_names() {
    let ctx = Context::new().unwrap();
    let queue = ctx.queue().unwrap();
    let union0 = gpu::node_union0::from_weights([0.0, 6.0, 0.0, 0.0]);
    let mut node = queue.upload(&[gpu::node { union0, ..Default::default() }]).unwrap();
    let word = queue.upload(&[gpu::Word::from_real(1.0)]).unwrap();
    // SAFETY: one work item touches the one element of each.
    unsafe { gpu::nodes(&queue, 1, &mut node, &word) }.unwrap();
    let node = queue.download(&node).unwrap()[0];
    assert_eq!((node.union0.children()[3], node.depth, node.corner.y), (6, 0x3f80, 0x3f80));
    assert_eq!((node.words[1].bits(), node.packed_.value.get()), (0x4000_0000, 1.0));
    assert_eq!((node.r#type, node.self_), (gpu::direction::BACK, 9));
}

#[test]
fn a_members_padding_leaves_its_union_as_it_was() {
    let mut word = gpu::Word::from_bits(u32::MAX);
    word.set_parts(gpu::Word_parts { tag: 1, rest: 2 });
    assert_eq!((word.low(), word.high()), (0xff01, 2));
    let mut bytes = Overlay::<5>::default();
    bytes.set::<u32, 1>(7);
    assert_eq!(bytes.get::<[u8; 5], 0>(), [0, 7, 0, 0, 0]);
}

#[test]
fn a_type_of_the_users_own() {
    let ctx = Context::new().unwrap();
    let queue = ctx.queue().unwrap();
    let mut line = queue.upload(&[gpu::Line::default()]).unwrap();
    // SAFETY: one work item touches the one element.
    unsafe { gpu::lines(&queue, 1, &mut line, OwnPoint { x: 1.0, y: 2.0 }) }.unwrap();
    let OwnPoint { x, y } = queue.download(&line).unwrap()[0].ends[1];
    assert_eq!((x, y), (1.0, 2.0));
}

#[derive(Clone, Copy, ClType)]
#[repr(C)]
struct Sample {
    channel: u8,
    level: Unaligned<f32>,
}

#[kernel]
fn copy_first<T: ClType>(_: kernel::Item, to: &mut [T], from: &[T]) {
    to[0] = from[0];
}

#[test]
fn unaligned_fields_can_be_declared_but_not_given_to_rust_kernels() {
    let ctx = Context::new().unwrap();
    let queue = ctx.queue().unwrap();
    let source = "kernel void halve(global Sample *it) { it[1].level /= 2; }";
    let program = ctx.program().declare::<Sample>().source("halve.cl", source).build().unwrap();
    let mut samples = queue.upload(&[Sample { channel: 1, level: Unaligned(3.0) }; 2]).unwrap();
    // SAFETY: one work item touches the second of two elements.
    unsafe { queue.launch(&program.kernel("halve").unwrap(), 1, &mut samples) }.unwrap();
    assert_eq!(queue.download(&samples).unwrap()[1].level.get(), 1.5);
    let mut copies = queue.zeros::<Sample>(2).unwrap();
    refused(copy_first(&queue, 1, &mut copies, &samples), ErrorKind::Build, &["Unaligned"]);
}

#[test]
fn types_that_are_declared_ahead_aligned_by_a_typedef_or_use_our_names() {
    let ctx = Context::new().unwrap();
    let queue = ctx.queue().unwrap();
    let (union1, named) = (gpu::Clashes_union1::from_f(20.0), gpu::Clashes_named::from__bytes(300));
    let clashes = queue.upload(&[gpu::Clashes { union1, named, union0: 4000 }]).unwrap();
    let triple = queue.upload(&[gpu::Triple { x: 0.0, y: 0.0, z: 1.0 }]).unwrap();
    let mut body = queue.zeros::<gpu::Body>(1).unwrap();
    // SAFETY: one work item touches the one element of each.
    unsafe { gpu::odd(&queue, 1, &mut body, &triple, &clashes) }.unwrap();
    assert_eq!(queue.download(&body).unwrap()[0].at[0], 4321.0);
}

#[test]
fn a_variant_that_changes_a_type_but_not_its_size_is_refused() {
    let ctx = Context::new().unwrap();
    let queue = ctx.queue().unwrap();
    let with = |name, value| gpu::KERNELS.variant(&ctx, |it| it.define(name, value));
    refused(with("BACKWARDS", -2), ErrorKind::Argument, &["`BACK` is -1"]);
    let mut body = queue.zeros(1).unwrap();
    for (name, member) in [("CHARGED", "`charge`"), ("RETYPED", "`counter`")] {
        let variant = with(name, 1).unwrap();
        // SAFETY: the grid is empty.
        let launch = unsafe { gpu::odd(variant.on(&queue), 0, &mut body, Null, Null) };
        refused(launch, ErrorKind::Argument, &[member, "generate it again"]);
    }
}
