//! Embedded headers, where a macro says which one is meant. The files' paths lead nowhere from the
//! folder that the suite runs in.

use super::generated::{computed, conditional};
use cl_hl::typed::Target;
use cl_hl::{Context, ErrorKind, Queue};
use cl_tests::{refused, with_layer};

fn choice(target: impl Target, queue: &Queue<'_>) -> i32 {
    let mut out = queue.zeros(1).unwrap();
    // SAFETY: one work item writes the one element.
    unsafe { computed::choice(target, 1, &mut out) }.unwrap();
    queue.download(&out).unwrap()[0]
}

#[test]
fn an_include_that_nothing_can_change_costs_no_further_build() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        assert_eq!(choice(&queue, &queue), 1);
        let unrelated = computed::KERNELS.variant(&ctx, |it| it.define("OTHER", 2)).unwrap();
        assert_eq!(choice(unrelated.on(&queue), &queue), 1);
        assert_eq!(layer.calls("clBuildProgram"), 2);
    });
}

#[test]
fn a_variants_define_chooses_another_header() {
    let ctx = Context::new().unwrap();
    let queue = ctx.queue().unwrap();
    let with = |number| computed::KERNELS.variant(&ctx, |it| it.define("CHOICE", number));
    assert_eq!(choice(with(2).unwrap().on(&queue), &queue), 2);
    refused(
        with(3),
        ErrorKind::Build,
        &["computed.cl:5:", "'choices/3.h' file not found", "`embed`"],
    );
    let given =
        computed::KERNELS.variant(&ctx, |it| it.define("CHOICE", 4).header("choices/4.h", "44"));
    assert_eq!(choice(given.unwrap().on(&queue), &queue), 44);
}

#[test]
fn the_devices_compiler_decides_what_conditions_choose() {
    let ctx = Context::new().unwrap();
    let queue = ctx.queue().unwrap();
    let third = conditional::KERNELS.variant(&ctx, |it| it.option("-DTHIRD")).unwrap();
    let (mut first, mut second) = (queue.zeros(1).unwrap(), queue.zeros(1).unwrap());
    // SAFETY: one work item writes the one element.
    unsafe {
        conditional::both(&queue, 1, &mut first).unwrap();
        conditional::both(third.on(&queue), 1, &mut second).unwrap();
    }
    assert_eq!([first, second].map(|it| queue.download(&it).unwrap()[0]), [121, 133]);
}
