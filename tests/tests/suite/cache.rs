//! The program cache. A hit is a build that gives the driver no source.

use std::fs;
use std::path::{Path, PathBuf};

use cl_hl::{Context, ErrorKind, Program};
use cl_sys::*;
use cl_tests::*;
use tempfile::tempdir;

const SOURCE: &str = "#include \"value.h\"\nkernel void get(global int *x) { *x = VALUE; }";

fn caching(folder: &Path) -> Context {
    Context::builder().cache_dir(folder).build().unwrap()
}

fn build(ctx: &Context, value: i32) -> Program<'_> {
    let header = format!("#define VALUE {value}");
    ctx.program().header("value.h", header).source("get.cl", SOURCE).build().unwrap()
}

fn value_of(program: &Program<'_>) -> i32 {
    let queue = program.context().queue().unwrap();
    let mut x = queue.zeros::<i32>(1).unwrap();
    // SAFETY: one work item writes one element.
    unsafe { queue.launch(&program.kernel("get").unwrap(), 1, (&mut x,)) }.unwrap();
    queue.download(&x).unwrap()[0]
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let found = fs::read_dir(folder).into_iter().flatten();
    let mut files: Vec<_> = found.map(|file| file.unwrap().path()).collect();
    files.sort();
    files
}

fn compiles<R>(layer: &Layer, work: impl FnOnce() -> R) -> (usize, R) {
    let before = layer.calls("clCreateProgramWithSource");
    let result = work();
    (layer.calls("clCreateProgramWithSource") - before, result)
}

#[test]
fn the_key_covers_headers_options_and_the_driver() {
    with_layer(|layer| {
        let root = tempdir().unwrap();
        let (cache, header) = (root.path().join("new/cache"), root.path().join("value.h"));
        let ctx = caching(&cache);
        let run = |option| {
            let builder = ctx.program().source("get.cl", SOURCE).include_dir(root.path());
            compiles(layer, || value_of(&builder.option(option).build().unwrap()))
        };
        fs::write(&header, "#define VALUE (MORE + 1)").unwrap();
        assert_eq!([run("-DMORE=0"), run("-DMORE=0"), run("-DMORE=1")], [(1, 1), (0, 1), (1, 2)]);
        fs::write(&header, "#define VALUE (MORE + 2)").unwrap();
        assert_eq!([run("-DMORE=0"), run("-DMORE=0")], [(1, 2), (0, 2)]);
        layer.answer("clGetDeviceInfo", CL_DRIVER_VERSION, *b"99.9\0");
        assert_eq!(run("-DMORE=0"), (1, 2));
        assert_eq!(files(&cache).len(), 4);
        // SAFETY: an entry is a saved program.
        let loaded = files(&cache)
            .into_iter()
            .filter_map(|file| unsafe { ctx.load(&fs::read(file).unwrap()) }.ok());
        assert_eq!(Vec::from_iter(loaded.map(|program| value_of(&program))), [2]);
    });
}

#[test]
fn includes_that_only_the_driver_knows_bypass_the_cache() {
    let root = tempdir().unwrap();
    let cache = root.path().join("cache");
    let ctx = caching(&cache);
    let computed =
        SOURCE.replace("#include \"value.h\"", "#define NAME \"value.h\"\n#include NAME");
    for value in [1, 2] {
        fs::write(root.path().join("value.h"), format!("#define VALUE {value}")).unwrap();
        // A driver's own cache may miss the change too, so the text differs as well.
        let builder = ctx.program().source("get.cl", &computed).define("ROUND", value);
        assert_eq!(value_of(&builder.include_dir(root.path()).build().unwrap()), value);
    }
    let by_option =
        ctx.program().source("get.cl", SOURCE).option(crate::scaffold::search_option(root.path()));
    assert_eq!(value_of(&by_option.build().unwrap()), 2);
    assert!(files(&cache).is_empty());
}

#[test]
fn a_hit_keeps_warnings_and_checks_types_without_asking_twice() {
    with_layer(|layer| {
        let cache = tempdir().unwrap();
        let ctx = caching(cache.path());
        let source = "typedef int whole;\n#warning mind the gap\nkernel void get(global whole *x) { *x = 7; }";
        let build = || ctx.program().source("dir/warns.cl", source).build().unwrap();
        let (first, (compiled, second)) = (build(), compiles(layer, build));
        assert_eq!((compiled, second.logs()), (0, first.logs()));
        // NVIDIA and rusticl keep no log of a build that they have cached themselves.
        if !matches!(Driver::current(), Driver::Nvidia | Driver::Rusticl) {
            assert_eq!(
                Vec::from_iter(second.warnings().iter().map(|w| (&*w.file, w.line))),
                [("dir/warns.cl", 2)]
            );
        }
        assert_eq!(compiles(layer, || value_of(&second)), (1, 7));
        assert_eq!(compiles(layer, || value_of(&build())), (0, 7));

        let queue = ctx.queue().unwrap();
        let mut floats = queue.zeros::<f32>(1).unwrap();
        // SAFETY: the launch is refused.
        let launched = unsafe { queue.launch(&build().kernel("get").unwrap(), 1, (&mut floats,)) };
        refused(launched, ErrorKind::Argument, &["`whole` is int"]);
    });
}

#[test]
fn a_damaged_or_refused_entry_is_rebuilt() {
    with_layer(|layer| {
        let cache = tempdir().unwrap();
        let ctx = caching(cache.path());
        let run = || compiles(layer, || value_of(&build(&ctx, 1)));
        build(&ctx, 2);
        let other = files(cache.path()).remove(0);
        run();
        let entry = files(cache.path()).into_iter().find(|file| *file != other).unwrap();
        let whole = fs::read(&entry).unwrap();
        for damage in [&whole[..whole.len() / 2], &[], &fs::read(other).unwrap()] {
            fs::write(&entry, damage).unwrap();
            assert_eq!([run(), run()], [(1, 1), (0, 1)]);
        }
        layer.fail("clCreateProgramWithBinary", CL_INVALID_BINARY);
        assert_eq!(run(), (1, 1));
        layer.heal();
        layer.fail_nth("clBuildProgram", 0, CL_BUILD_PROGRAM_FAILURE);
        assert_eq!([run(), run()], [(1, 1), (0, 1)]);
        assert_eq!(files(cache.path()).len(), 2);

        // A file stands where the folder should be.
        assert_eq!(value_of(&build(&caching(&entry), 1)), 1);
    });
}

#[test]
#[cfg(unix)]
fn only_what_others_cannot_write_is_trusted() {
    use std::os::unix::fs::PermissionsExt;
    with_layer(|layer| {
        let root = tempdir().unwrap();
        let cache = root.path().join("cache");
        let ctx = caching(&cache);
        let compiled = |value| compiles(layer, || build(&ctx, value)).0;
        let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        let set_mode =
            |path: &Path, mode| fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap();
        assert_eq!([compiled(1), compiled(1)], [1, 0]);
        let entry = files(&cache).remove(0);
        assert_eq!([mode(&cache), mode(&entry)], [0o700, 0o600]);
        for open in [0o770, 0o707] {
            set_mode(&cache, open);
            assert_eq!([compiled(1), compiled(2), files(&cache).len()], [1, 1, 1]);
        }
        set_mode(&cache, 0o755);
        assert_eq!(compiled(1), 0);
        set_mode(&entry, 0o666);
        assert_eq!([compiled(1), compiled(1)], [1, 0]);
    });
}

#[test]
fn the_entry_used_longest_ago_makes_room() {
    with_layer(|layer| {
        let cache = tempdir().unwrap();
        // No test launches these programs. PoCL's binaries grow with that, and theirs must be alike.
        let build = |ctx: &Context, value: i32| drop(build(ctx, 900 + value));
        build(&caching(cache.path()), 1);
        let size = fs::metadata(&files(cache.path())[0]).unwrap().len();
        let foreign = cache.path().join("notes.clhl");
        fs::write(&foreign, vec![0; 3 * size as usize]).unwrap();
        let compiled = |limit, value| {
            let ctx =
                Context::builder().cache_dir(cache.path()).cache_limit(limit).build().unwrap();
            compiles(layer, || build(&ctx, value)).0
        };
        assert_eq!(
            [2, 1, 3, 1, 3, 2].map(|value| compiled(size * 5 / 2, value)),
            [1, 0, 1, 0, 0, 1]
        );
        let kept = files(cache.path());
        assert!(kept.len() == 3 && kept.contains(&foreign), "{kept:?}");
        assert_eq!((compiled(size / 2, 1), files(cache.path())), (1, kept));
    });
}

#[test]
fn processes_that_write_one_entry_at_once_all_get_the_program() {
    const VARIABLE: &str = "CL_HL_CACHE_DIR";
    const ROLE: &str = "CL_TESTS_CACHE_WRITER";
    if std::env::var_os(ROLE).is_some() {
        return assert_eq!(value_of(&build(&Context::new().unwrap(), 1)), 1);
    }
    let cache = tempdir().unwrap();
    let writer = |_| {
        this_binary()
            .args(["--exact", std::thread::current().name().unwrap()])
            .envs([(VARIABLE, cache.path()), (ROLE, cache.path())])
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut writer in [0; 3].map(writer) {
        assert!(writer.wait().unwrap().success());
    }
    let [entry] = &files(cache.path())[..] else { panic!("{:?}", files(cache.path())) };
    let ctx = Context::new().unwrap();
    // SAFETY: an entry is a saved program.
    assert_eq!(value_of(&unsafe { ctx.load(&fs::read(entry).unwrap()) }.unwrap()), 1);
}

#[test]
fn the_drafts_of_dead_writers_are_removed_in_time() {
    let cache = tempdir().unwrap();
    let draft = |process: u32, age: u64| {
        let path = cache.path().join(format!("{:032x}-{process}-0.clhl-draft", 7));
        let file = fs::File::create(&path).unwrap();
        file.set_modified(std::time::SystemTime::now() - std::time::Duration::from_secs(age))
            .unwrap();
        path
    };
    // The second context only reads.
    for _ in 0..2 {
        let (dead, alive) = (draft(1, 3600), draft(2, 60));
        assert_eq!(value_of(&build(&caching(cache.path()), 1)), 1);
        assert_eq!((dead.exists(), alive.exists(), files(cache.path()).len()), (false, true, 2));
    }
}

#[test]
#[cfg(windows)]
fn only_what_others_cannot_write_is_trusted() {
    use std::os::windows::ffi::OsStrExt;
    use std::ptr::null_mut;
    use windows_sys::Win32::Security::{Authorization::*, *};

    /// Gives the administrators and the user all rights, and everyone these.
    fn let_everyone(path: &Path, rights: &str) {
        let wide = |text: &std::ffi::OsStr| Vec::from_iter(text.encode_wide().chain([0]));
        let list = format!("D:P(A;OICI;FA;;;BA)(A;OICI;FA;;;OW)(A;;{rights};;;WD)");
        let (list, path, mut descriptor) = (wide(list.as_ref()), wide(path.as_ref()), null_mut());
        // SAFETY: both texts end in a zero, and the descriptor is never freed.
        let is_set = unsafe {
            ConvertStringSecurityDescriptorToSecurityDescriptorW(
                list.as_ptr(),
                SDDL_REVISION_1,
                &mut descriptor,
                null_mut(),
            ) != 0
                && SetFileSecurityW(path.as_ptr(), DACL_SECURITY_INFORMATION, descriptor) != 0
        };
        assert!(is_set, "{}", std::io::Error::last_os_error());
    }

    with_layer(|layer| {
        let root = tempdir().unwrap();
        let cache = root.path().join("cache");
        let ctx = caching(&cache);
        let compiled = |value| compiles(layer, || build(&ctx, value)).0;
        assert_eq!([compiled(1), compiled(1)], [1, 0]);
        let entry = files(&cache).remove(0);
        let_everyone(&cache, "FA");
        assert_eq!([compiled(1), compiled(2), files(&cache).len()], [1, 1, 1]);
        let_everyone(&cache, "FR");
        assert_eq!(compiled(1), 0);
        let_everyone(&entry, "FW");
        assert_eq!([compiled(1), compiled(1)], [1, 0]);
    });
}
