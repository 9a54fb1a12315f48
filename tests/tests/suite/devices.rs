//! What devices offer: each feature works where it is claimed, and is `Unsupported` elsewhere.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use cl_hl::{
    AffinityDomain, Context, Device, ErrorKind, Feature, Grid, Local, Partition, Result, f16,
};
use cl_sys::*;
use cl_tests::*;

use crate::scaffold::{AXPY, axpy};

/// What `result` holds if the device has the feature; else it must be the error that says so.
#[track_caller]
fn if_offered<T: std::fmt::Debug>(
    device: &Device,
    feature: Feature,
    result: Result<T>,
) -> Option<T> {
    if device.supports(feature).unwrap() {
        return Some(result.unwrap());
    }
    refused(result, ErrorKind::Unsupported, &[&device.to_string(), &feature.to_string()]);
    None
}

fn device() -> Device {
    Context::new().unwrap().device().clone()
}

#[test]
fn known_drivers_have_their_known_features() {
    use Feature::*;
    let telling = [
        Spirv,
        BuiltInKernels,
        Fp16,
        Fp64,
        CoarseSvm,
        FineSvm,
        Pipes,
        DeviceQueues,
        SubGroups,
        SubDevices,
    ];
    let expected: &[Feature] = match Driver::current() {
        // As behind Wine's library.
        Driver::Pocl3 if api().unwrap().clSVMAlloc.is_none() => &[BuiltInKernels, Fp64, SubDevices],
        Driver::Pocl3 if cfg!(target_arch = "aarch64") => &[Fp64, CoarseSvm, FineSvm, SubDevices],
        Driver::Pocl3 => &[BuiltInKernels, Fp64, CoarseSvm, FineSvm, SubDevices],
        Driver::Pocl7 => &[Spirv, BuiltInKernels, Fp64, CoarseSvm, FineSvm, SubGroups, SubDevices],
        Driver::Intel => {
            &[Spirv, Fp16, Fp64, CoarseSvm, FineSvm, Pipes, DeviceQueues, SubGroups, SubDevices]
        }
        Driver::Rusticl => &[],
        Driver::Oclgrind => &[Fp64],
        Driver::Nvidia => &[Fp64, CoarseSvm],
        Driver::Other => &telling,
    };
    let device = device();
    let offered =
        Vec::from_iter(Feature::ALL.iter().filter(|&&feature| device.supports(feature).unwrap()));
    assert!(offered.contains(&&Compiler));
    if Driver::current() == Driver::Other || cl_tests::Vendor::current().is_some() {
        skip("the driver is not a known one");
    }
    assert_eq!(Vec::from_iter(telling.into_iter().filter(|f| offered.contains(&f))), expected);
}

#[test]
fn half_and_double_arithmetic_work_where_offered() {
    let ctx = Context::new().unwrap();
    let queue = ctx.queue().unwrap();
    if !ctx.supports(Feature::Fp64).unwrap() && !ctx.supports(Feature::Fp16).unwrap() {
        skip("the device has neither f16 nor f64");
    }
    let square = |extension, real| {
        let source = format!(
            "#pragma OPENCL EXTENSION {extension} : enable\nkernel void square(global {real} *x) {{ *x *= *x; }}"
        );
        ctx.build(&source).unwrap().kernel("square").unwrap()
    };
    if ctx.supports(Feature::Fp64).unwrap() {
        let mut x = queue.upload(&[1.0 + 1e-12f64]).unwrap();
        // SAFETY: one work item touches one element.
        unsafe { queue.launch(&square("cl_khr_fp64", "double"), 1, (&mut x,)) }.unwrap();
        assert_eq!(queue.download(&x).unwrap(), [(1.0 + 1e-12f64) * (1.0 + 1e-12)]);
    }
    if ctx.supports(Feature::Fp16).unwrap() {
        let mut x = queue.upload(&[f16::from_f32(1.5)]).unwrap();
        // SAFETY: one work item touches one element.
        unsafe { queue.launch(&square("cl_khr_fp16", "half"), 1, (&mut x,)) }.unwrap();
        assert_eq!(queue.download(&x).unwrap(), [f16::from_f32(2.25)]);
    }
}

#[test]
fn sub_devices_compute_and_keep_programs() {
    isolated(|| {
        let device = device();
        let Some(parts) =
            if_offered(&device, Feature::SubDevices, device.partition(Partition::Equally(1)))
        else {
            return;
        };
        let units = device.max_compute_units().unwrap();
        assert_eq!(parts.len(), units as usize);
        let counted = device.partition(Partition::ByCounts(&[1])).unwrap();
        for devices in [&parts[..parts.len().min(2)], &counted] {
            let ctx = Context::builder().devices(devices).build().unwrap();
            // SAFETY: the bytes come from `save`.
            let program = unsafe { ctx.load(&ctx.build(AXPY).unwrap().save().unwrap()) }.unwrap();
            let (first, kernel) = (ctx.queue().unwrap(), program.kernel("axpy").unwrap());
            let (x, mut y) = (first.upload(&[1, 2]).unwrap(), first.zeros::<i32>(2).unwrap());
            for part in devices {
                assert_eq!(part.max_compute_units().unwrap(), 1);
                assert_eq!(part.parent_device().unwrap().as_ref(), Some(&device));
                axpy(&ctx.queue_builder().device(part).build().unwrap(), &kernel, 3, &x, &mut y)
                    .unwrap();
            }
            assert_eq!(first.download(&y).unwrap(), [3, 6].map(|y| y * devices.len() as i32));
        }

        let has = format!("it has {units}");
        refused(device.partition(Partition::Equally(units + 1)), ErrorKind::Argument, &[&has]);
        refused(
            device.partition(Partition::ByCounts(&[u32::MAX, 1])),
            ErrorKind::Argument,
            &[&has],
        );
        for empty in [Partition::Equally(0), Partition::ByCounts(&[]), Partition::ByCounts(&[1, 0])]
        {
            refused(device.partition(empty), ErrorKind::Argument, &["at least one compute unit"]);
        }
        match device.partition(Partition::ByAffinity(AffinityDomain::NUMA)) {
            Ok(nodes) => assert_eq!(
                nodes.iter().map(|node| node.max_compute_units().unwrap()).sum::<u32>(),
                units
            ),
            failed => _ = refused(failed, ErrorKind::Unsupported, &["NUMA", &device.to_string()]),
        }
    });
}

#[test]
fn timers_follow_the_hosts_clock() {
    let (device, start) = (device(), Instant::now());
    let Some(first) = if_offered(&device, Feature::Timers, device.timers()) else {
        return assert_eq!(if_offered(&device, Feature::Timers, device.host_timer()), None);
    };
    std::thread::sleep(Duration::from_millis(20));
    let (between, last) = (device.host_timer().unwrap(), device.timers().unwrap());
    let plausible = Duration::from_millis(10)..start.elapsed() * 2;
    assert!(first.host < between && between <= last.host);
    assert!(plausible.contains(&(last.host - first.host)), "{first:?} {last:?}");
    assert!(plausible.contains(&(last.device - first.device)), "{first:?} {last:?}");
}

#[test]
fn uuid_and_pci_address_are_the_drivers_answers() {
    with_layer(|layer| {
        let device = device();
        if let Some(uuid) = if_offered(&device, Feature::Uuid, device.uuid()) {
            assert_ne!(uuid, [0; 16]);
        }
        if_offered(&device, Feature::Uuid, device.driver_uuid());
        if_offered(&device, Feature::PciAddress, device.pci_address());

        // No CPU has a PCI address.
        let answer = |key, bytes: &[u8]| layer.answer("clGetDeviceInfo", key, bytes);
        answer(CL_DEVICE_EXTENSIONS, b"cl_khr_pci_bus_info cl_khr_device_uuid\0");
        answer(CL_DEVICE_PCI_BUS_INFO_KHR, [1u32, 0x3b, 2, 3].map(u32::to_ne_bytes).as_flattened());
        answer(CL_DEVICE_UUID_KHR, &[4; 16]);
        answer(CL_DRIVER_UUID_KHR, &[5; 16]);
        assert_eq!(device.pci_address().unwrap().to_string(), "0001:3b:02.3");
        assert_eq!((device.uuid().unwrap(), device.driver_uuid().unwrap()), ([4; 16], [5; 16]));
    });
}

#[test]
fn a_contexts_destructor_callback_runs_after_its_drop_on_our_thread() {
    let ctx = Context::new().unwrap();
    let (sender, receiver) = mpsc::channel();
    let report = move || sender.send(std::thread::current().name().map(str::to_owned)).unwrap();
    if if_offered(ctx.device(), Feature::DestructorCallbacks, ctx.on_destroyed(report)).is_some() {
        let queue = ctx.queue().unwrap();
        assert_eq!(queue.download(&queue.upload(&[1]).unwrap()).unwrap(), [1]);
        drop(queue);
        assert!(receiver.try_recv().is_err());
        drop(ctx);
        let thread = receiver.recv_timeout(Duration::from_secs(30)).unwrap();
        assert_eq!(thread.as_deref(), Some("cl-hl callbacks"));
    }
}

#[test]
fn work_group_queries_describe_the_kernel() {
    let ctx = Context::new().unwrap();
    let source = "__attribute__((reqd_work_group_size(4, 1, 1)))
        kernel void flip(global int *x, local int *more) {
            local int own[256];
            size_t i = get_local_id(0);
            own[x[i]] = more[i] = x[i];
            barrier(CLK_LOCAL_MEM_FENCE);
            x[i] = own[more[3 - i]];
        }
        kernel void plain(global int *x) { *x = 1; }";
    let (program, device) = (ctx.build(source).unwrap(), ctx.device());
    let [flip, plain] = &program.kernels().unwrap()[..] else { panic!("{program:?}") };
    let queue = ctx.queue().unwrap();
    let mut x = queue.upload(&[1, 2, 3, 4]).unwrap();
    // SAFETY: four work items touch four elements, whose values are inside `own`.
    unsafe { queue.launch(flip, 4, (&mut x, Local::<i32>::new(1024))) }.unwrap();
    assert_eq!(queue.download(&x).unwrap(), [4, 3, 2, 1]);

    assert_eq!(flip.required_local_size(device).unwrap(), Some([4, 1, 1]));
    assert_eq!(plain.required_local_size(device).unwrap(), None);
    // SAFETY: nothing launches the kernel any more.
    let adopted = unsafe { cl_hl::Kernel::from_core(&ctx, flip.as_core().clone()) }.unwrap();
    for kernel in [flip, &adopted] {
        let own = kernel.local_mem_size(device).unwrap();
        assert!((1024..2048).contains(&own), "{own}");
    }
    let limit = device.max_work_group_size().unwrap();
    assert!((1..=limit).contains(&plain.max_work_group_size(device).unwrap()));
    assert!((1..=limit).contains(&plain.preferred_work_group_size_multiple(device).unwrap()));
    assert!(plain.private_mem_size(device).unwrap() < 1 << 20);
    assert!(!plain.attributes().unwrap().contains("reqd"));
}

#[test]
fn sub_group_queries_agree_with_what_the_kernel_sees() {
    let ctx = Context::new().unwrap();
    let device = ctx.device();
    if !ctx.supports(Feature::SubGroups).unwrap() {
        let kernel = ctx.build(AXPY).unwrap().kernel("axpy").unwrap();
        return assert_eq!(
            if_offered(device, Feature::SubGroups, kernel.sub_group_size(device, &[8])),
            None
        );
    }
    let source = "kernel void look(global uint *seen) {
        if (get_global_id(0) == 0) { seen[0] = get_max_sub_group_size(); seen[1] = get_num_sub_groups(); }
    }";
    let program = ctx.program().source("look.cl", source).option("-cl-std=CL3.0").build().unwrap();
    let (kernel, queue) = (program.kernel("look").unwrap(), ctx.queue().unwrap());
    let look = |local: [usize; 3]| {
        let mut seen = queue.zeros::<u32>(2).unwrap();
        // SAFETY: every work item that writes stores the same two numbers.
        unsafe { queue.launch(&kernel, Grid::new(local).local(local), (&mut seen,)) }.unwrap();
        Vec::from_iter(queue.download(&seen).unwrap().into_iter().map(|count| count as usize))
    };
    let asked = [kernel.sub_group_size(device, &[64]), kernel.sub_group_count(device, &[64])];
    assert_eq!(look([64, 1, 1]), asked.map(Result::unwrap));
    assert_eq!(look(kernel.local_size_for_sub_groups(device, 1).unwrap().unwrap())[1], 1);
    let most = kernel.max_num_sub_groups(device).unwrap();
    assert_eq!(kernel.local_size_for_sub_groups(device, most + 1).unwrap(), None);
    assert_eq!(kernel.required_sub_groups(device).unwrap(), None);
    refused(kernel.sub_group_count(device, &[8, 0]), ErrorKind::Grid, &["[8, 0]"]);
}

#[test]
fn a_platform_unloads_its_compiler_and_resolves_only_what_it_has() {
    isolated(|| {
        let ctx = Context::new().unwrap();
        let platform = ctx.device().platform().unwrap();
        platform.unload_compiler().unwrap();
        assert_eq!(ctx.build(AXPY).unwrap().kernel_names().unwrap(), ["axpy"]);
        let missing = platform.extension_function("clNoSuchFunction");
        refused(missing, ErrorKind::Unsupported, &["clNoSuchFunction", &platform.to_string()]);
    });
}
