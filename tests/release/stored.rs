//! Built against a release, `stored write FOLDER` saves and caches programs. Built against today's
//! crates, `stored read FOLDER` must get them all back without compiling. Both check the same results.

use std::ffi::c_char;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use cl_hl::{ClType, Context, ErrorKind, Program, ProgramBuilder};
use cl_sys::{Api, cl_context, cl_int, cl_program, cl_uint};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Clone, Copy, ClType)]
#[repr(C)]
struct Pair {
    count: i32,
    weight: f32,
}

/// As large as `Pair` and as aligned, so only what is known of the fields tells them apart.
#[derive(Clone, Copy, ClType)]
#[repr(C)]
struct Swapped {
    weight: f32,
    count: i32,
}

struct Case {
    name: &'static str,
    describe: for<'a> fn(ProgramBuilder<'a>, &Path) -> ProgramBuilder<'a>,
    check: fn(&Program<'_>) -> Result,
}

const CASES: [Case; 6] = [
    Case {
        name: "plain",
        describe: |it, _| it.source("plain.cl", "kernel void run(global int *x) { *x += 40; }"),
        check: adds_40,
    },
    Case {
        name: "defines",
        describe: |it, _| {
            it.source("defines.cl", "kernel void run(global int *x) { *x += A * B + C + D; }")
                .define("A", 6)
                .define("B", 7u32)
                .define("C", -5i64)
                .option("-DD=3")
                .option("-cl-mad-enable")
        },
        check: adds_40,
    },
    Case {
        name: "declared",
        describe: |it, _| it.declare::<Pair>().source("declared.cl", PAIR_KERNEL),
        check: scales_pairs,
    },
    Case {
        name: "own_struct",
        describe: |it, _| {
            let typedef = "typedef struct { int count; float weight; } Pair;";
            it.source("own.cl", format!("{typedef}\n{PAIR_KERNEL}"))
        },
        check: scales_pairs,
    },
    Case { name: "files", describe: |it, folder| it.file(folder.join("main.cl")), check: adds_40 },
    Case {
        name: "headers_in_memory",
        describe: |it, _| {
            let [main, guarded, once] = FILES;
            it.source(main.0, main.1).header(guarded.0, guarded.1).header(once.0, once.1)
        },
        check: adds_40,
    },
];

const PAIR_KERNEL: &str = "kernel void run(global Pair *p) { p->weight *= p->count; }";

const FILES: [(&str, &str); 3] = [
    (
        "main.cl",
        "#include \"guarded.h\"\n#include \"once.h\"\n\
         kernel void run(global int *x) { *x += GUARDED + once(); }\n",
    ),
    ("guarded.h", "#ifndef GUARDED_H\n#define GUARDED_H\n#define GUARDED 30\n#endif\n"),
    ("once.h", "#pragma once\nint once(void) { return 10; }\n"),
];

fn adds_40(program: &Program<'_>) -> Result {
    assert_eq!(launch(program, 2i32)?, 42);
    assert_eq!(launch(program, 2f32).err().map(|error| error.kind()), Some(ErrorKind::Argument));
    Ok(())
}

fn scales_pairs(program: &Program<'_>) -> Result {
    let Pair { count, weight } = launch(program, Pair { count: 3, weight: 1.5 })?;
    assert_eq!((count, weight), (3, 4.5));
    let swapped = launch(program, Swapped { weight: 1.5, count: 3 });
    assert_eq!(swapped.err().map(|error| error.kind()), Some(ErrorKind::Argument));
    Ok(())
}

fn launch<T: ClType>(program: &Program<'_>, value: T) -> cl_hl::Result<T> {
    let queue = program.context().queue()?;
    let mut x = queue.zeros::<T>(1)?;
    queue.fill(&mut x, value)?;
    // SAFETY: one work item touches one element, and no kernel's is larger than its argument's.
    unsafe { queue.launch(&program.kernel("run")?, 1, &mut x) }?;
    Ok(queue.download(&x)?[0])
}

// SAFETY: the system's OpenCL library is trusted.
static DRIVER: LazyLock<Api> = LazyLock::new(|| unsafe { Api::load() }.unwrap());
static SOURCES: AtomicUsize = AtomicUsize::new(0);

/// # Safety
/// As for `clCreateProgramWithSource`.
unsafe extern "system" fn count_source(
    context: cl_context,
    count: cl_uint,
    strings: *mut *const c_char,
    lengths: *const usize,
    status: *mut cl_int,
) -> cl_program {
    SOURCES.fetch_add(1, Relaxed);
    // SAFETY: the arguments are the caller's.
    unsafe { DRIVER.clCreateProgramWithSource.unwrap()(context, count, strings, lengths, status) }
}

fn write(ctx: &Context, case: &Case, folder: &Path) -> Result {
    let program = (case.describe)(ctx.program(), folder).build()?;
    // Before saving, so that what the launches learn about types is saved too.
    (case.check)(&program)?;
    assert_ne!(SOURCES.swap(0, Relaxed), 0, "a build was not counted");
    Ok(fs::write(folder.join(case.name), program.save()?)?)
}

fn read_saved(ctx: &Context, case: &Case, folder: &Path) -> Result {
    // SAFETY: the bytes come from `save`.
    (case.check)(&unsafe { ctx.load(&fs::read(folder.join(case.name))?) }?)
}

fn read_cached(ctx: &Context, case: &Case, folder: &Path) -> Result {
    SOURCES.store(0, Relaxed);
    let program = (case.describe)(ctx.program(), folder).build()?;
    if SOURCES.load(Relaxed) > 0 {
        return Err("it was built from source".into());
    }
    (case.check)(&program)?;
    if SOURCES.load(Relaxed) > 0 {
        return Err("the compiler was asked about its types again".into());
    }
    Ok(())
}

fn main() -> Result {
    let [_, role, folder] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: stored write|read FOLDER".into());
    };
    let folder = Path::new(folder);
    let mut counting = *DRIVER;
    counting.clCreateProgramWithSource = Some(count_source);
    // SAFETY: every entry ends in the driver's own.
    assert!(unsafe { cl_sys::install(counting) });
    let ctx = Context::builder().cache_dir(folder.join("cache")).build()?;

    if role == "write" {
        FILES.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
        return CASES.iter().try_for_each(|case| write(&ctx, case, folder));
    }
    let mut is_good = true;
    for case in &CASES {
        let saved = ("saved program", read_saved(&ctx, case, folder));
        for (kind, outcome) in [saved, ("cache entry", read_cached(&ctx, case, folder))] {
            if let Err(error) = outcome {
                println!("{kind} `{}`: {error}", case.name);
                is_good = false;
            }
        }
    }
    if !is_good {
        std::process::exit(1);
    }
    ctx.build("kernel void never_cached(void) {}")?;
    assert_ne!(SOURCES.load(Relaxed), 0, "a build was not counted");
    println!("{} saved programs and as many cache entries opened", CASES.len());
    Ok(())
}
