//! Compiling and linking, SPIR-V and built-in kernels.

use cl_hl::{CompiledObject, Context, ErrorKind, Feature, Program};
use cl_sys::{
    CL_DEVICE_BUILT_IN_KERNELS, CL_LINK_PROGRAM_FAILURE, CL_PROGRAM_KERNEL_NAMES, cl_program,
};
use cl_tests::*;

use crate::scaffold::{AXPY, all_devices, axpy};

/// Unsigned, because rusticl 22 cannot link a unit with signed arithmetic to one without.
fn compile<'ctx>(
    ctx: &'ctx Context,
    name: &str,
    text: &str,
) -> cl_hl::Result<CompiledObject<'ctx>> {
    let source = format!("#include \"math.h\"\n{text}");
    ctx.program()
        .header("math.h", "uint twice(uint x);\nuint next(uint x);")
        .source(name, source)
        .compile()
}

#[test]
fn objects_and_libraries_link_with_their_signatures() {
    with_two_devices(|_| {
        let ctx = all_devices();
        let twice = compile(&ctx, "twice.cl", "uint twice(uint x) { return 2 * x; }").unwrap();
        let next = compile(&ctx, "next.cl", "uint next(uint x) { return x + 1; }").unwrap();
        let main = "kernel void run(global uint *x) { *x = next(twice(*x)); }";
        let main = compile(&ctx, "main.cl", main).unwrap();
        let library = ctx.linker().input(&twice).input(&next).library().unwrap();
        let with_option = ctx.linker().input(&main).input(&library).option("-cl-fast-relaxed-math");
        let mut programs = vec![ctx.link(&[&main, &twice, &next]), ctx.link(&[&library, &main])];
        if matches!(Driver::current(), Driver::Pocl3 | Driver::Pocl7) {
            let facts = ["refuses the options `-cl-fast-relaxed-math`"];
            refused(with_option.link(), ErrorKind::Build, &facts);
        } else {
            programs.push(with_option.link());
        }
        for program in programs {
            let kernel = program.unwrap().kernel("run").unwrap();
            assert_eq!(kernel.signature().to_string(), "run(global uint *x)");
            for device in ctx.devices() {
                let queue = ctx.queue_builder().device(device).build().unwrap();
                let mut x = queue.upload(&[20u32]).unwrap();
                // SAFETY: one work item touches one element.
                unsafe { queue.launch(&kernel, 1, (&mut x,)) }.unwrap();
                assert_eq!(queue.download(&x).unwrap(), [41]);
            }
        }
    });
}

#[test]
fn mistakes_in_compiling_and_linking_name_their_cause() {
    let (ctx, other) = (Context::new().unwrap(), Context::new().unwrap());
    let broken = compile(&ctx, "lib/twice.cl", "uint twice(uint x) {\n  return 2 * y;\n}");
    refused(broken, ErrorKind::Build, &["lib/twice.cl:3:14", "return 2 * y;"]);
    refused(ctx.link(&[]), ErrorKind::Build, &["nothing to link"]);
    let twice = compile(&ctx, "twice.cl", "uint twice(uint x) { return 2 * x; }").unwrap();
    refused(other.link(&[&twice]), ErrorKind::ForeignContext, &["input 0"]);
    refused(ctx.link(&[&twice, &twice]), ErrorKind::Build, &["inputs 0 and 1", "same"]);
    let library = ctx.linker().input(&twice).library().unwrap();
    refused(ctx.link(&[&library, &twice]), ErrorKind::Build, &["inputs 0 and 1", "same"]);
    refused(ctx.linker().input(&twice).option("-I").link(), ErrorKind::Build, &["no value"]);
}

#[test]
fn a_function_that_no_input_defines_is_a_build_error() {
    known_faults::check(|| {
        let ctx = Context::new().unwrap();
        let main = compile(&ctx, "main.cl", "kernel void run(global uint *x) { *x = twice(*x); }");
        refused(ctx.link(&[&main.unwrap()]), ErrorKind::Build, &["exactly one input"]);
    });
}

/// NVIDIA refuses such a link at first. That is acted out on the other drivers.
#[test]
fn a_kernel_without_parameters_links_and_its_neighbours_stay_checked() {
    with_layer(|layer| {
        let is_acted = Driver::current() != Driver::Nvidia;
        if is_acted {
            layer.pose_as_nvidia();
            layer.fail_nth("clLinkProgram", 0, CL_LINK_PROGRAM_FAILURE);
        }
        let ctx = Context::new().unwrap();
        let none = "kernel void none(void) {} uint twice(uint x) { return 2 * x; }";
        let none = compile(&ctx, "none.cl", none).unwrap();
        let main = "typedef uint item; kernel void run(global item *x) { *x = twice(*x); }";
        let program = ctx.link(&[&none, &compile(&ctx, "main.cl", main).unwrap()]).unwrap();
        assert_eq!(layer.calls("clLinkProgram"), 3);
        let [none, run] = &program.kernels().unwrap()[..] else { panic!("{program:?}") };
        assert_eq!(none.signature().to_string(), "none()");
        let queue = ctx.queue().unwrap();
        let (mut x, mut float) = (queue.upload(&[21u32]).unwrap(), queue.zeros::<f32>(1).unwrap());
        // SAFETY: one work item touches at most one element.
        unsafe {
            queue.launch(none, 1, ()).unwrap();
            queue.launch(run, 1, &mut x).unwrap();
            refused(queue.launch(run, 1, &mut float), ErrorKind::Argument, &["`item` is uint"]);
        }
        assert_eq!(queue.download(&x).unwrap(), [42]);
    });
}

#[test]
fn each_linked_unit_keeps_its_own_meaning_of_a_type() {
    let ctx = Context::new().unwrap();
    let template = "#define JOIN(a, b) a##b\n#define NAME(T) JOIN(set_, T)\ntypedef T item;\n\
                    kernel void NAME(T)(global item *x) { *x = 3; }";
    let unit = |name| ctx.program().define("T", name).source("set.cl", template).compile().unwrap();
    let linked = ctx.link(&[&unit("int"), &unit("float")]).unwrap();
    // SAFETY: the bytes come from `save`.
    let loaded = unsafe { ctx.load(&linked.save().unwrap()) }.unwrap();
    for program in [linked, loaded] {
        let queue = ctx.queue().unwrap();
        let (mut int, mut float) = (queue.zeros::<i32>(1).unwrap(), queue.zeros::<f32>(1).unwrap());
        let [set_float, set_int] = &program.kernels().unwrap()[..] else { panic!("{program:?}") };
        // SAFETY: one work item writes one element.
        unsafe {
            queue.launch(set_int, 1, (&mut int,)).unwrap();
            queue.launch(set_float, 1, (&mut float,)).unwrap();
            refused(
                queue.launch(set_int, 1, (&mut float,)),
                ErrorKind::Argument,
                &["`item` is int"],
            );
            refused(
                queue.launch(set_float, 1, (&mut int,)),
                ErrorKind::Argument,
                &["`item` is float"],
            );
        }
        assert_eq!(
            (queue.download(&int).unwrap()[0], queue.download(&float).unwrap()[0]),
            (3, 3.0)
        );
    }
}

/// `kernel void scale(global uint *x) { *x *= FACTOR; }`, where `FACTOR` has SpecId 7 and is 2.
fn scale_module() -> Vec<u8> {
    let [void, uint, pointer, signature, factor, scale, x, entry, old, new, bound] =
        std::array::from_fn(|index| index as u32 + 1);
    let [name, name_end] = [*b"scal", *b"e\0\0\0"].map(u32::from_le_bytes);
    let instructions: &[(u32, &[u32])] = &[
        (17, &[4]),                         // OpCapability Addresses
        (17, &[6]),                         // OpCapability Kernel
        (14, &[2, 2]),                      // OpMemoryModel Physical64 OpenCL
        (15, &[6, scale, name, name_end]),  // OpEntryPoint Kernel
        (3, &[3, 102_000]),                 // OpSource OpenCL_C 1.2
        (71, &[factor, 1, 7]),              // OpDecorate SpecId
        (19, &[void]),                      // OpTypeVoid
        (21, &[uint, 32, 0]),               // OpTypeInt
        (32, &[pointer, 5, uint]),          // OpTypePointer CrossWorkgroup
        (33, &[signature, void, pointer]),  // OpTypeFunction
        (50, &[uint, factor, 2]),           // OpSpecConstant
        (54, &[void, scale, 0, signature]), // OpFunction
        (55, &[pointer, x]),                // OpFunctionParameter
        (248, &[entry]),                    // OpLabel
        (61, &[uint, old, x]),              // OpLoad
        (132, &[uint, new, old, factor]),   // OpIMul
        (62, &[x, new]),                    // OpStore
        (253, &[]),                         // OpReturn
        (56, &[]),                          // OpFunctionEnd
    ];
    let mut words = vec![0x0723_0203, 0x0001_0000, 0, bound, 0];
    for &(code, operands) in instructions {
        words.push((operands.len() as u32 + 1) << 16 | code);
        words.extend(operands);
    }
    words.into_iter().flat_map(u32::to_ne_bytes).collect()
}

#[test]
fn spirv_runs_with_its_specialization_constants() {
    let (ctx, module) = (Context::new().unwrap(), scale_module());
    let scaled = |program: cl_hl::Result<Program<'_>>| {
        let queue = ctx.queue().unwrap();
        let mut x = queue.upload(&[7u32]).unwrap();
        // SAFETY: one work item touches one element.
        unsafe { queue.launch(&program.unwrap().kernel("scale").unwrap(), 1, (&mut x,)) }.unwrap();
        queue.download(&x).unwrap()[0]
    };
    // SAFETY: the module is valid, and what is not never reaches the driver.
    unsafe {
        if !ctx.supports(Feature::Spirv).unwrap() {
            let facts = ["SPIR-V", &ctx.device().to_string()];
            return drop(refused(ctx.spirv(&module).build(), ErrorKind::Unsupported, &facts));
        }
        assert_eq!(scaled(ctx.spirv(&module).build()), 14);
        let special = ctx.spirv(&module).constant(7, 6u32).build().unwrap();
        assert_eq!(scaled(ctx.load(&special.save().unwrap())), 42);
        assert_eq!(scaled(Ok(special)), 42);
        let unknown = ctx.spirv(&module).constant(8, 6u32).build();
        refused(unknown, ErrorKind::Argument, &["constant 8", "none with this id"]);
        let wide = ctx.spirv(&module).constant(7, 6u64).build();
        refused(wide, ErrorKind::Argument, &["constant 7", "8 bytes"]);
        refused(ctx.spirv(b"kernel void f() {}").build(), ErrorKind::Binary, &["not SPIR-V"]);
        for len in 4..module.len() {
            refused(ctx.spirv(&module[..len]).build(), ErrorKind::Binary, &["cut short"]);
        }
    }
}

#[test]
fn a_built_in_kernel_runs() {
    let ctx = Context::new().unwrap();
    let device = ctx.device().to_string();
    if !ctx.supports(Feature::BuiltInKernels).unwrap() {
        let program = ctx.built_in_kernels(&["pocl.add.i8"]);
        return drop(refused(program, ErrorKind::Unsupported, &["built-in kernels", &device]));
    }
    refused(ctx.built_in_kernels(&["a;b"]), ErrorKind::UnknownKernel, &["`a;b`", &device]);
    if !matches!(Driver::current(), Driver::Pocl3 | Driver::Pocl7) {
        skip("only PoCL's built-in kernels are known");
    }
    known_faults::check(|| {
        let kernel = ctx.built_in_kernels(&["pocl.add.i8"]).unwrap().kernel("pocl.add.i8").unwrap();
        let queue = ctx.queue().unwrap();
        let (a, b) = (queue.upload(&[1i8, 2, 3]).unwrap(), queue.upload(&[10i8, 20, 30]).unwrap());
        let mut sum = queue.zeros::<i8>(3).unwrap();
        // SAFETY: each work item adds its own elements.
        unsafe { queue.launch(&kernel, 3, (a.aliased(), b.aliased(), &mut sum)) }.unwrap();
        assert_eq!(queue.download(&sum).unwrap(), [11, 22, 33]);
    });
}

/// No driver at hand runs its built-in kernels, so a program from source stands in for them.
#[test]
fn built_in_kernels_go_by_the_names_that_were_asked_for() {
    with_layer(|layer| {
        let ctx = Context::new().unwrap();
        let stand_in = ctx.as_core().create_program_with_source(&[AXPY]).unwrap();
        stand_in.build(&[], "").unwrap();
        let stand_in = stand_in.into_raw() as usize;
        layer.answer("clGetDeviceInfo", CL_DEVICE_BUILT_IN_KERNELS, *b"other; axpy;\0");
        layer.answer("clGetProgramInfo", CL_PROGRAM_KERNEL_NAMES, *b"<internal-error>\0");
        // SAFETY: the program is one of this context, and its reference is given away.
        layer.on("clCreateProgramWithBuiltInKernels", move |call| unsafe {
            call.reply_with(stand_in as cl_program)
        });
        refused(ctx.built_in_kernels(&["axyp"]), ErrorKind::UnknownKernel, &["`other`, `axpy`"]);
        let kernel = ctx.built_in_kernels(&["axpy"]).unwrap().kernel("axpy").unwrap();
        let queue = ctx.queue().unwrap();
        let (x, mut y) = (queue.upload(&[1, 2]).unwrap(), queue.zeros(2).unwrap());
        axpy(&queue, &kernel, 3, &x, &mut y).unwrap();
        assert_eq!(queue.download(&y).unwrap(), [3, 6]);
    });
}
