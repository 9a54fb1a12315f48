//! Lists every platform and device with its main properties.

use cl_hl::{Context, Device, Platform, Result};

fn main() -> Result<()> {
    let all = Device::all()?;
    for platform in Platform::all()? {
        println!("{platform}: {}", platform.version_string()?);
        match platform.devices() {
            Ok(devices) if devices.is_empty() => println!("  no devices"),
            Ok(devices) => devices.iter().try_for_each(|device| describe(device, &all))?,
            Err(error) => println!("  {error}"),
        }
    }
    let ctx = Context::new()?;
    assert!(all.contains(ctx.device()));
    println!("Context::new() uses {}; set CL_HL_DEVICE to a [number] for another", ctx.device());
    Ok(())
}

fn describe(device: &Device, all: &[Device]) -> Result<()> {
    let index = all.iter().take_while(|other| *other != device).count();
    let kinds: Vec<_> = device.device_type()?.iter_names().map(|(name, _)| name).collect();
    let yes = |fact| if fact { "yes" } else { "no" };
    println!("  [{index}] {device}");
    println!("      type           {}, by {}", kinds.join(" "), device.vendor()?);
    println!(
        "      version        OpenCL {}, driver {}",
        device.version(),
        device.driver_version()?
    );
    println!(
        "      compute units  {} at {} MHz",
        device.max_compute_units()?,
        device.max_clock_frequency()?
    );
    println!(
        "      memory         {} MiB, {} MiB a buffer",
        device.global_mem_size()? >> 20,
        device.max_mem_alloc_size()? >> 20
    );
    println!(
        "      work-group     {} items, {} KiB local memory",
        device.max_work_group_size()?,
        device.local_mem_size()? >> 10
    );
    println!("      images         {}", yes(device.image_support()?));
    println!(
        "      f16, f64       {}, {}",
        yes(device.has_extension("cl_khr_fp16")?),
        yes(device.has_extension("cl_khr_fp64")?)
    );
    Ok(())
}
