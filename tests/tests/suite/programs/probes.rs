//! The one extra build that asks the compiler about a program's own types.

use cl_hl::ErrorKind::{Argument, Build};
use cl_hl::{AddressingMode, ClType, Context, FilterMode, Program, Result};
use cl_tests::{Child, Driver, Ending, refused, with_layer};

use super::stored;

crate::scaffold::structs! {
    Point { x: f32, y: f32 }
    Turned { y: f32, x: f32 }
    Path { count: u32, points: [Point; 2] }
    Either { tag: i32, real: f32 }
    Span { start: i32, edges: u32 }
    RealSpan { start: f32, edges: f32 }
    Narrow { low: i16, high: i16, rest: i32 }
    Nested { inner: Turned }
    Pasted { p_y: f32, p_x: f32 }
    Padded { kind: u8, _gap: [u8; 3], pad: f32, value: i32 }
    Deep { n: u32, ends: [Span; 2] }
    Node { key: i32, is_leaf: u8, name: [u8; 3] }
    Words { local: i32, kernel: i32, local_: i32, half: f32 }
}

/// Launches the kernel of this name, which stores nothing, on a buffer of `T`.
fn offer<T: ClType>(program: &Program, name: &str) -> Result<()> {
    let queue = program.context().queue()?;
    // SAFETY: the kernel touches no memory.
    unsafe { queue.launch(&program.kernel(name)?, 1, &mut queue.zeros::<T>(1)?) }
}

const TYPES: &str = "
    #define ALIGNED __attribute__((aligned(4)))
    #define MAKE(name) typedef struct { float x, y; } name;
    #ifdef __cplusplus
    struct Point { float left, top; float length() const { return left; } };
    #else
    struct Point { float x, y; };
    #endif
    typedef struct Point Point;
    typedef struct { uint count; Point points[2]; } ALIGNED Path;
    typedef struct { int tag; union { int whole; float real; }; } Either;
    typedef struct { int a, b; } Ints;
    typedef struct {
        uchar sort;
    #if WITH_MORE
        float more;
    #else
        int unused;
    #endif
        int step;
    } Holes;
    typedef sampler_t filter;
    struct Opaque;
    typedef struct { int len; float rest[]; } Open;
    kernel void rows(global float (*m)[4], global Open *open) {}
    MAKE(First) MAKE(Second)
    #define TAKES(name, T) kernel void name(global T *p) {}
    TAKES(point, Point) TAKES(tagged, struct Point) TAKES(path, Path) TAKES(either, Either)
    TAKES(ints, Ints) TAKES(holes, Holes) TAKES(first, First) TAKES(second, Second)
    TAKES(sizes, size_t) TAKES(opaque, struct Opaque)
    kernel void sampled(filter how, int start, int edges, int pad) {}";

/// rusticl ends the process on a member without a length.
fn types() -> String {
    TYPES.replace("[]", if Driver::current() == Driver::Rusticl { "[1]" } else { "[]" })
}

#[test]
fn all_types_of_a_program_cost_one_silent_build() {
    let body = || {
        cl_tests::Layer::watch(|layer| {
            let ctx = Context::new().unwrap();
            let program = ctx.build(&types()).unwrap();
            offer::<Span>(&program, "ints").unwrap();
            offer::<Point>(&program, "point").unwrap();
            offer::<Point>(&program, "tagged").unwrap();
            offer::<Path>(&program, "path").unwrap();
            offer::<Either>(&program, "either").unwrap();
            offer::<Padded>(&program, "holes").unwrap();
            offer::<Point>(&program, "first").unwrap();
            offer::<Point>(&program, "second").unwrap();
            match ctx.device().address_bits().unwrap() {
                32 => offer::<u32>(&program, "sizes").unwrap(),
                _ => offer::<u64>(&program, "sizes").unwrap(),
            }
            for name in ["point", "second"] {
                refused(offer::<Turned>(&program, name), Argument, &["field `y` is at offset 4"]);
            }
            assert_eq!(layer.calls("clBuildProgram"), 2);
        });
    };
    Child::new().env("CL_HL_CACHE_DIR", "").inspect(body, |outcome| {
        assert_eq!(outcome.ending, Ending::Passed, "{}", outcome.output);
        assert!(!outcome.output.contains("generated"), "{}", outcome.output);
    });
}

#[test]
fn fields_of_other_names_are_compared_by_their_place() -> Result<()> {
    let ctx = Context::new()?;
    let built = ctx.build(&types())?;
    // SAFETY: the bytes come from `save`.
    for program in [unsafe { ctx.load(&built.save()?) }?, built] {
        offer::<Span>(&program, "ints")?;
        offer::<[u32; 2]>(&program, "ints")?;
        let facts = ["offset 0", "`a`, which is int", "field `start`, which is f32"];
        refused(offer::<RealSpan>(&program, "ints"), Argument, &facts);
        refused(offer::<[f32; 2]>(&program, "ints"), Argument, &["`a`, which is int"]);
        // Integers may be split up.
        offer::<Narrow>(&program, "ints")?;
        refused(offer::<Span>(&program, "point"), Argument, &["`x`, which is float"]);
        refused(offer::<Deep>(&program, "path"), Argument, &["`points[0].x`", "`ends[0].start`"]);
        // Either member of the union will do.
        offer::<Span>(&program, "either")?;
    }
    Ok(())
}

#[test]
fn a_struct_that_the_text_hides_is_still_compared_by_name() -> Result<()> {
    let ctx = Context::new()?;
    let source =
        "#define FIELDS float x, y;\n#define BEGIN typedef struct {\n#define END(name) } name;
        typedef struct { FIELDS } A;\nBEGIN float x, y; END(B)
        kernel void a(global A *p) {}\nkernel void b(global B *p) {}
        #define INNER B\ntypedef struct { INNER inner; } C;\nkernel void c(global C *p) {}
        #define BOTH(n) float n##_x, n##_y;\ntypedef struct { BOTH(p) } D;\nkernel void d(global D *p) {}";
    let program = ctx.build(source)?;
    refused(offer::<Nested>(&program, "c"), Argument, &["field `inner.y` is at offset 4"]);
    refused(offer::<Pasted>(&program, "d"), Argument, &["field `p_y` is at offset 4"]);
    for name in ["a", "b"] {
        refused(offer::<Turned>(&program, name), Argument, &["field `y` is at offset 4"]);
        offer::<Point>(&program, name)?;
    }
    Ok(())
}

#[test]
fn a_source_may_make_macros_of_the_built_in_types() {
    Child::new().poisoned().run(|| {
        let ctx = Context::new().unwrap();
        let build = |macros: &str, word: &str, option: &str| {
            let source = format!("{macros}\ntypedef {word} word;\nkernel void k(global word *o) {{ *o = 3; }}\n#define word char");
            ctx.program().source("k.cl", source).option(option).build().unwrap()
        };
        let wide = build("#define uint ulong", "uint", "");
        assert!(!wide.save().unwrap().is_empty());
        assert_eq!(stored::<u64>(&wide, 1).unwrap(), [3]);
        refused(stored::<u32>(&wide, 1), Argument, &["`word` is ulong"]);
        for program in [build("#define double float", "double", ""), build("", "REAL", "-DREAL=float")] {
            assert_eq!(stored::<f32>(&program, 1).unwrap(), [3.0]);
            refused(stored::<f64>(&program, 1), Argument, &["`word` is float"]);
        }
        let many = "#define int long\n#define unsigned\n#define half float\n#define float4 int\n#define bool char\n\
                    #define T 1\n#define i 2\n#define size 3\n#define x 4\n#define struct union\n#undef cl_khr_fp64\n#define cl_khr_fp16";
        assert_eq!(stored::<i64>(&build(many, "int", ""), 1).unwrap(), [3]);
    });
}

#[test]
fn a_bool_is_a_byte() -> Result<()> {
    let ctx = Context::new()?;
    let flags = ctx.build("kernel void k(global bool *o) { o[1] = 5; }")?;
    assert_eq!(stored::<u8>(&flags, 3)?, [0, 1, 0]);
    refused(stored::<u32>(&flags, 3), Argument, &["`bool`"]);
    let source = "typedef struct { int key; bool is_leaf; char name[3]; } Node;
        kernel void k(global Node *o) { o->key = 4; o->is_leaf = true; o->name[2] = 'c'; }";
    assert_eq!(
        stored::<Node>(&ctx.build(source)?, 1)?,
        [Node { key: 4, is_leaf: 1, name: *b"\0\0c" }]
    );
    Ok(())
}

#[test]
fn a_sampler_and_an_image_may_have_other_names() {
    Child::new().run(|| {
        let ctx = Context::new().unwrap();
        let queue = ctx.queue().unwrap();
        let source = "typedef sampler_t S;\ntypedef image2d_t I;\ntypedef uint2 N;
            kernel void pick(global float *o, image2d_t from, S how) { *o = read_imagef(from, how, (int2)(9, 0)).x; }
            kernel void look(global float *o, I from, sampler_t how) { *o = read_imagef(from, how, (int2)(-9, 0)).x; }
            kernel void count(N n) {}";
        let program = ctx.build(source).unwrap();
        let image = queue.image().upload([2, 1], &[[1.0f32; 4], [2.0; 4]]).unwrap();
        let sampler = ctx.sampler(AddressingMode::CLAMP_TO_EDGE, FilterMode::NEAREST).unwrap();
        let mut out = queue.zeros::<f32>(1).unwrap();
        let mut run = |name| {
            // SAFETY: one work item reads through a sampler that clamps, and writes the one element.
            unsafe { queue.launch(&program.kernel(name)?, 1, (&mut out, &image, &sampler)) }?;
            queue.download(&out)
        };
        let is_pocl = matches!(Driver::current(), Driver::Pocl3 | Driver::Pocl7);
        if is_pocl {
            refused(run("look"), Argument, &["typedef `I`", "`image2d_t`"]);
        } else {
            assert_eq!(run("look").unwrap(), [1.0]);
        }
        if is_pocl || Driver::current() == Driver::Oclgrind {
            refused(run("pick"), Argument, &["typedef `S`", "`sampler_t`"]);
        } else {
            assert_eq!(run("pick").unwrap(), [2.0]);
        }
        // SAFETY: the launch is refused.
        refused(unsafe { queue.launch(&program.kernel("count").unwrap(), 1, &sampler) }, Argument, &["got a sampler"]);
    });
}

#[test]
fn a_declared_field_may_have_a_name_that_opencl_reserves() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let source = "kernel void k(global Words *o) { o->local__ = 1; o->kernel_ = 2; o->local_ = 3; o->half_ = 4; }";
        let builder = ctx.program().declare::<Words>().source("k.cl", source);
        let got = stored::<Words>(&builder.clone().build().unwrap(), 1).unwrap();
        assert_eq!(got, [Words { local: 1, kernel: 2, local_: 3, half: 4.0 }]);
        assert_eq!(layer.calls("clBuildProgram"), 1);
        refused(builder.define("local_", 5).build(), Build, &["no macro may have the name"]);
    });
}

#[test]
fn the_types_in_files_that_the_driver_opens_cost_one_build_too() {
    with_layer(|layer| {
        let (folder, ctx) = (tempfile::tempdir().unwrap(), Context::new().unwrap());
        let types = "typedef struct { float x, y; } A; typedef struct { float x, y; } B;";
        std::fs::write(folder.path().join("types.h"), types).unwrap();
        let (path, search) =
            (folder.path().join("k.cl"), crate::scaffold::search_option(folder.path()));
        let kernels = "kernel void a(global A *p) {} kernel void b(global B *p) {}";
        for start in [
            "#include <types.h>".to_owned(),
            "#define NAME \"types.h\"\n#include NAME".to_owned(),
            format!("#if __has_include(<none.h>)\n#endif\n{types}"),
        ] {
            std::fs::write(&path, format!("{start}\n{kernels}")).unwrap();
            let before = layer.calls("clBuildProgram");
            let program = ctx.program().file(&path).option(&search).build().unwrap();
            for name in ["a", "b"] {
                offer::<Point>(&program, name).unwrap();
                refused(offer::<Turned>(&program, name), Argument, &["field `y`"]);
            }
            assert_eq!(layer.calls("clBuildProgram") - before, 2, "{start}");
        }
    });
}

#[test]
fn a_file_that_the_driver_opens_is_probed_as_it_was_built() -> Result<()> {
    let (folder, ctx) = (tempfile::tempdir()?, Context::new()?);
    let path = folder.path().join("k.cl");
    let source = |word| {
        format!(
            "#if __has_include(<none.h>)\n#endif\ntypedef {word} T; kernel void k(global T *o) {{ *o = 2; }}"
        )
    };
    std::fs::write(&path, source("long"))?;
    let program = ctx.program().file(&path).build()?;
    std::fs::write(&path, source("char"))?;
    refused(offer::<i8>(&program, "k"), Argument, &["`T` is long"]);
    assert_eq!(stored::<i64>(&program, 1)?, [2]);
    Ok(())
}
