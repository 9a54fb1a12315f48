//! The call and the queries that OpenCL 3.1 brought.

use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use cl_core::{Cause, info};
use cl_hl::{Context, DotProductCapabilities, ErrorKind, Feature, Grid, Local, Result, Version};
use cl_sys::*;
use cl_tests::layer::FakePlatform;
use cl_tests::{Driver, isolated, refused, skip, with_layer};

const SOURCE: &str = "
    kernel void sizes(global uint *out, local int *unused) {
        for (uint axis = 0; axis < 3; axis++)
            if (get_global_id(axis) != get_global_offset(axis)) return;
        for (uint axis = 0; axis < 3; axis++) out[axis] = get_local_size(axis);
    }";

fn suggestion(ctx: &Context, grid: Grid) -> Result<[usize; 3]> {
    let (queue, kernel) = (ctx.queue()?, ctx.build(SOURCE)?.kernel("sizes")?);
    let mut out = queue.zeros::<u32>(3)?;
    // SAFETY: the arguments fit.
    let local =
        unsafe { queue.suggested_local_size(&kernel, grid, (&mut out, Local::<i32>::new(4))) }?;
    assert_eq!(queue.download(&out)?, [0; 3], "the kernel ran");
    Ok(local)
}

fn assert_no_suggestion(ctx: &Context) {
    assert!(!ctx.supports(Feature::SuggestedLocalSize).unwrap());
    refused(suggestion(ctx, Grid::new(8)), ErrorKind::Unsupported, &["suggested local sizes"]);
    let (queue, program) = (ctx.queue().unwrap(), ctx.build("kernel void idle() {}").unwrap());
    let kernel = program.kernel("idle").unwrap();
    // SAFETY: the kernel has no arguments.
    let error = unsafe { queue.as_core().suggested_local_size(kernel.as_core(), &[8], &[]) };
    assert!(matches!(error.unwrap_err().cause(), Cause::TooNew { .. } | Cause::Missing));
}

fn suggesting() -> Context {
    let ctx = Context::new().unwrap();
    if !ctx.supports(Feature::SuggestedLocalSize).unwrap() {
        skip("the device suggests no local sizes");
    }
    ctx
}

#[test]
fn the_suggested_local_size_is_the_one_that_a_launch_gets() -> Result<()> {
    let ctx = Context::new()?;
    if Driver::current() != Driver::Intel && !ctx.supports(Feature::SuggestedLocalSize)? {
        assert_no_suggestion(&ctx);
        return Ok(());
    }
    let (queue, kernel) = (ctx.queue()?, ctx.build(SOURCE)?.kernel("sizes")?);
    let (mut out, mut largest) = (queue.zeros::<u32>(3)?, 0);
    let offset = Grid::new([96, 40]).offset([5, 7]);
    for grid in [Grid::new(1), Grid::new(97), Grid::new(1 << 16), offset, Grid::new([6, 20, 12])] {
        let suggested = suggestion(&ctx, grid)?;
        // SAFETY: only the first work item writes, to the three elements.
        unsafe { queue.launch(&kernel, grid, (&mut out, Local::<i32>::new(4))) }?;
        assert_eq!(queue.download(&out)?, suggested.map(|size| size as u32), "{grid:?}");
        largest = largest.max(suggested.iter().product());
    }
    assert!(largest > 1);
    Ok(())
}

#[test]
fn a_suggestion_is_checked_as_a_launch_is() -> Result<()> {
    let (ctx, other) = (suggesting(), Context::new()?);
    assert_eq!(suggestion(&ctx, Grid::new([4, 0]))?, [1; 3]);
    refused(suggestion(&ctx, Grid::new(-1)), ErrorKind::Grid, &["sizes", "-1"]);

    let source = "kernel __attribute__((reqd_work_group_size(4, 2, 1))) void tile(int x) {}";
    let (queue, tile) = (ctx.queue()?, ctx.build(source)?.kernel("tile")?);
    // SAFETY: the driver tells the parameter's type, and the only argument that it gets is a number.
    unsafe {
        assert_eq!(queue.suggested_local_size(&tile, [64, 64], 1)?, [4, 2, 1]);
        assert_eq!(queue.suggested_local_size(&tile, [0, 64], 1)?, [4, 2, 1]);
        refused(
            queue.suggested_local_size(&tile, [8, 8], 1f32),
            ErrorKind::Argument,
            &["`int x`", "f32"],
        );
        refused(queue.suggested_local_size(&tile, [8, 8], ()), ErrorKind::Argument, &["got 0"]);
        let foreign = other.queue()?.suggested_local_size(&tile, [8, 8], 1);
        refused(foreign, ErrorKind::ForeignContext, &["tile"]);

        let bad: [(&[usize], &[usize]); 4] =
            [(&[], &[]), (&[8; 4], &[]), (&[8, 0], &[]), (&[8, 8], &[1])];
        for (global, offset) in bad {
            let error = queue.as_core().suggested_local_size(tile.as_core(), global, offset);
            assert!(matches!(error.unwrap_err().cause(), Cause::BadInput(_)), "{global:?}");
        }
    }
    Ok(())
}

#[test]
fn an_older_platform_suggests_sizes_only_through_the_extension() {
    with_layer(|layer| {
        let real = suggestion(&suggesting(), Grid::new(4096)).unwrap();
        let older = |extensions| {
            layer.heal();
            let extensions = Some(extensions);
            layer.fake_platforms([FakePlatform {
                extensions,
                ..FakePlatform::new("older", (3, 0))
            }]);
            Context::builder().devices(&cl_hl::Device::all().unwrap()).build().unwrap()
        };
        assert_no_suggestion(&older(""));
        let ctx = older("cl_khr_suggested_local_work_size");
        assert_eq!(suggestion(&ctx, Grid::new(4096)).unwrap(), real);
        // SAFETY: null is how a driver says that it lacks the function.
        layer.on("clGetExtensionFunctionAddressForPlatform", |call| unsafe {
            call.reply_with(null_mut::<u8>())
        });
        assert_no_suggestion(&ctx);
    });
}

/// Few loaders export the call yet, so a stand-in does, and hands it to the extension's form.
#[test]
fn a_loaders_export_is_called_for_opencl_3_1_alone() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    static DRIVER: OnceLock<Extensions> = OnceLock::new();

    /// # Safety
    /// As `clGetKernelSuggestedLocalWorkSize`.
    unsafe extern "system" fn export(
        queue: cl_command_queue,
        kernel: cl_kernel,
        dimensions: cl_uint,
        offset: *const usize,
        global: *const usize,
        local: *mut usize,
    ) -> cl_int {
        CALLS.fetch_add(1, SeqCst);
        let suggest = DRIVER.get().and_then(|it| it.clGetKernelSuggestedLocalWorkSizeKHR);
        // SAFETY: the two forms take the same arguments.
        suggest.map_or(CL_INVALID_OPERATION, |it| unsafe {
            it(queue, kernel, dimensions, offset, global, local)
        })
    }

    cl_tests::skip_if_posing();
    isolated(|| {
        // SAFETY: the table is the system's, with one entry that does what its name says.
        unsafe {
            let mut api = Api::load().unwrap();
            api.clGetKernelSuggestedLocalWorkSize = Some(export);
            assert!(install(api));
        }
        let ctx = Context::new().unwrap();
        let functions = ctx.device().platform().unwrap().as_core().extension_functions().unwrap();
        DRIVER.set(functions).unwrap();
        if ctx.supports(Feature::SuggestedLocalSize).unwrap() {
            let [local, ..] = suggestion(&ctx, Grid::new(4096)).unwrap();
            assert!(local > 1 && 4096 % local == 0, "{local}");
        } else {
            assert_no_suggestion(&ctx);
        }
        assert_eq!(CALLS.load(SeqCst), usize::from(ctx.device().version() >= Version::V3_1));
    });
}

#[test]
fn the_new_queries_tell_what_the_specification_requires() -> Result<()> {
    let device = Context::new()?.device().clone();
    assert_eq!(device.max_work_group_sizes()?, device.max_work_item_sizes()?);
    if Driver::current() != Driver::Intel && device.version() < Version::V3_1 {
        refused(device.luid(), ErrorKind::Unsupported, &["CL_DEVICE_LUID", "3.1"]);
        refused(device.spirv_extensions(), ErrorKind::Unsupported, &["3.1"]);
        refused(device.integer_dot_product_capabilities(), ErrorKind::Unsupported, &["3.1"]);
        return Ok(());
    }
    assert!(device.spirv_extended_instruction_sets()?.contains("OpenCL.std"));
    assert!(!device.spirv_extended_instruction_sets()?.contains("OpenCL"));
    let extensions = device.spirv_extensions()?;
    assert!(
        extensions.len() > 1 && extensions.iter().all(|name| name.starts_with("SPV_")),
        "{extensions:?}"
    );
    let (addresses, kernel) = (4, 6);
    let capabilities = device.spirv_capabilities()?;
    assert!(capabilities.contains(&addresses) && capabilities.contains(&kernel));
    let inputs = device.integer_dot_product_capabilities()?;
    assert!(inputs.contains(DotProductCapabilities::INPUT_4X8BIT_PACKED));
    assert_eq!(device.as_core().info(info::device::UUID)?, device.uuid()?);
    assert_eq!(device.as_core().info(info::device::DRIVER_UUID)?, device.driver_uuid()?);
    assert_ne!(device.uuid()?, device.driver_uuid()?);
    Ok(())
}

#[test]
fn the_new_answers_are_taken_apart_and_nonsense_is_an_error() {
    with_layer(|layer| {
        let bare = FakePlatform { extensions: Some(""), ..FakePlatform::new("newer", (3, 1)) };
        layer.fake_platforms([bare]);
        let device = cl_hl::Device::all().unwrap().remove(0);
        let answer = |key, bytes: &[u8]| layer.answer("clGetDeviceInfo", key, bytes);

        answer(CL_DEVICE_UUID, &[4; 16]);
        answer(CL_DEVICE_LUID, &[1, 2, 3, 4, 5, 6, 7, 8]);
        assert_eq!(device.uuid().unwrap(), [4; 16]);
        assert_eq!(device.luid().unwrap(), [1, 2, 3, 4, 5, 6, 7, 8]);

        for set in 0..6 {
            let flags: [bool; 6] = std::array::from_fn(|at| at == set);
            let bytes = flags.map(|flag| cl_bool::from(flag).to_ne_bytes());
            answer(
                CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT,
                bytes.as_flattened(),
            );
            let it = device.integer_dot_product_acceleration_8bit().unwrap();
            let saturating = [it.saturating_signed, it.saturating_unsigned, it.saturating_mixed];
            assert_eq!([[it.signed, it.unsigned, it.mixed], saturating].as_flattened(), flags);
        }

        let names = |bytes: &[u8]| {
            answer(CL_DEVICE_SPIRV_EXTENSIONS, bytes);
            device.spirv_extensions()
        };
        let pointers = [c"one", c"two"].map(|name| name.as_ptr().expose_provenance().to_ne_bytes());
        assert_eq!(*names(pointers.as_flattened()).unwrap(), ["one", "two"]);
        assert!(names(&[]).unwrap().is_empty());
        refused(names(&0usize.to_ne_bytes()), ErrorKind::Driver, &["a null string"]);
        refused(names(&[1, 2, 3]), ErrorKind::Driver, &["wrong size"]);
    });
}
