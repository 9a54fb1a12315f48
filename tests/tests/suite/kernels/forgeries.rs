//! Guarantee 10 holds for what the macros expand to, which any code can use as it likes.

use super::{panics, queue};
use cl_hl::__kernel::{self as raw, Argument, Expr, Node::*, Pattern, Syntax, Variable};
use cl_hl::{ErrorKind, Uint4};
use cl_tests::refused;

const X: Expr = Expr(1, 1, Name(2, "x\"); } kernel void evil() { /*"));
const FAR: Expr = Expr(1, 1, Literal(raw::Literal::Integer("1000000", Some(3))));
const ELEMENT: Expr = Expr(1, 1, Index(&X, &FAR));

/// A twin that no macro has written, of a function with one parameter of the type `$type`.
macro_rules! forged {
    ($type:ty, $body:expr) => {{
        static SYNTAX: Syntax = Syntax {
            name: "\n#include \"/etc/passwd\"\n",
            file: "*/",
            has_type_parameters: false,
            is_unsafe: false,
            parameters: &[(
                Pattern::Bind(
                    Variable { number: 0, name: "*/ 1;", is_mutable: false, is_ref: false },
                    None,
                ),
                0,
            )],
            result: 1,
            body: Expr(1, 1, Block(None, &[raw::Statement::Expr(Expr(1, 1, $body))], None)),
        };
        raw::Definition::new(
            || (),
            0,
            (),
            || {
                let mut facts = raw::Facts::default();
                facts.kind(0, raw::Probe::<$type>::NEW);
                facts.kind(1, raw::Probe::<()>::NEW);
                facts.name(2, &raw::Binding(0));
                facts.kind(3, raw::Probe::<usize>::NEW);
                facts.method::<0>(4, raw::Callee(None));
                raw::Twin::new(&SYNTAX, facts, ())
            },
        )
    }};
}

#[test]
fn a_forged_twin_is_checked_like_any_other() {
    let queue = queue();
    let mut x = queue.upload(&[7u32; 4]).unwrap();
    let read = forged!(&[u32], Index(&X, &FAR));
    panics(
        &queue,
        read.launch(&queue, 1, &[Argument::reads(&x)]),
        &["index 1000000 is out of range"],
    );
    assert!(!["evil", "passwd\"", "*/"].iter().any(|it| read.source().unwrap().contains(it)));

    for (kernel, fact) in [
        (forged!(&[u32], Method(4, "get_unchecked", &[X, FAR], None)), "needs an `unsafe` block"),
        (forged!(&[u32], Assign(&ELEMENT, &ELEMENT)), "that can be written"),
        (forged!(&[u32], Method(4, "fill", &[X, ELEMENT], None)), "that can be written"),
        (
            forged!(&[u32], Method(4, "fetch_add", &[ELEMENT, ELEMENT], None)),
            "cannot call this `fetch_add`",
        ),
        (forged!(&[u32], Deref(&FAR)), "a reference was expected"),
        (forged!(&[u32], Cast(&FAR, 0)), "`&[u32]` was expected"),
        (forged!(&[u32], Binary(raw::Operator::Add, &X, &FAR)), "was expected"),
        (forged!(&[i32], Index(&X, &ELEMENT)), "was expected"),
        (forged!(&[u32], Break(9, None)), "a loop was expected"),
        (forged!(&[u32], Name(9, "")), "a fact was expected"),
        (forged!(&[bool], Index(&X, &FAR)), "a buffer cannot hold `bool`"),
    ] {
        refused(kernel.launch(&queue, 1, &[Argument::reads(&x)]), ErrorKind::Build, &[fact]);
    }

    let write = forged!(&mut [u32], Assign(&ELEMENT, &ELEMENT));
    let wide = forged!(&mut [Uint4], Assign(&ELEMENT, &ELEMENT));
    refused(
        write.launch(&queue, 1, &[Argument::reads(&x)]),
        ErrorKind::Argument,
        &["does not fit"],
    );
    refused(
        write.launch(&queue, 1, &[Argument::value(&1u64)]),
        ErrorKind::Argument,
        &["does not fit"],
    );
    refused(write.launch(&queue, 1, &[]), ErrorKind::Argument, &["takes 1 arguments"]);
    refused(
        wide.launch(&queue, 1, &[Argument::writes(&mut x)]),
        ErrorKind::Argument,
        &["does not fit"],
    );
    assert_eq!(queue.download(&x).unwrap(), [7; 4]);
}

#[test]
fn a_sound_launch_of_an_unsafe_kernel_allows_no_other() {
    /// # Safety
    /// `i` is in range.
    #[cl_hl::kernel]
    unsafe fn poke(_item: cl_hl::kernel::Item, i: usize, x: &mut [u32]) {
        // SAFETY: by the caller's promise.
        unsafe { *x.get_unchecked_mut(i) = 1 };
    }
    let queue = queue();
    let mut x = queue.zeros::<u32>(2).unwrap();
    // SAFETY: there are two elements.
    unsafe { poke(&queue, 1, 1, &mut x) }.unwrap();
    let arguments = [Argument::value(&0usize), Argument::writes(&mut x)];
    let launch = raw::find::<{ poke!() }, _>().kernel().launch(&queue, 1, &arguments);
    refused(launch, ErrorKind::Argument, &["is an `unsafe fn`"]);
    assert_eq!(queue.download(&x).unwrap(), [0, 1]);
}

#[test]
fn syntax_that_contains_itself_is_refused() {
    const NAME: Variable = Variable { number: 1, name: "a", is_mutable: false, is_ref: false };
    static PATTERN: Pattern = Pattern::Bind(NAME, Some(&PATTERN));
    static FIELD: Expr = Expr(1, 1, Field(&FIELD, "a"));
    static BINDS: [raw::Statement; 1] =
        [raw::Statement::Let(Pattern::Bind(NAME, Some(&PATTERN)), None, Some(X))];
    static TESTS: [raw::Arm; 1] = [raw::Arm(Pattern::Bind(NAME, Some(&PATTERN)), Some(X), X)];
    for kernel in [
        forged!(&[u32], Block(None, &BINDS, None)),
        forged!(&[u32], Match(&X, &TESTS)),
        forged!(&[u32], Index(&FIELD, &FAR)),
    ] {
        refused(kernel.source(), ErrorKind::Build, &["nested more than"]);
    }
}
