//! The dot product with cl-core alone.

use cl_core::{
    Blocking, Context, DeviceType, Events, MemFlags, Platform, QueueProperties, WorkSize, info,
};

const SOURCE: &str = "
    kernel void dot_product(global const float4 *a, global const float4 *b, global float *c) {
        size_t i = get_global_id(0);
        c[i] = dot(a[i], b[i]);
    }";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let platforms = Platform::all()?;
    let first = |kind| {
        platforms.iter().find_map(|platform| platform.devices(kind).ok()?.into_iter().next())
    };
    let device =
        first(DeviceType::GPU).or_else(|| first(DeviceType::ALL)).ok_or("no OpenCL device")?;
    println!("device: {}", device.info(info::device::NAME)?);

    let context = Context::new(std::slice::from_ref(&device), None)?;
    let queue = context.create_queue(&device, QueueProperties::empty())?;
    let program = context.create_program_with_source(&[SOURCE])?;
    program.build(&[], "")?;
    let kernel = program.create_kernel("dot_product")?;

    let (x, y) = ([1.0f32, 2.0, 3.0, 4.0], [4.0f32, 3.0, 2.0, 1.0]);
    let a = context.create_buffer_from(MemFlags::READ_ONLY, &x)?;
    let b = context.create_buffer_from(MemFlags::READ_ONLY, &y)?;
    let c = context.create_buffer(MemFlags::WRITE_ONLY, size_of::<f32>())?;
    let mut result = [0.0f32];
    // SAFETY: the three parameters are pointers to floats; one work item reads four of `a` and `b`
    // and writes one of `c`; the read blocks while it uses `result`.
    unsafe {
        kernel.set_arg_mem(0, &a)?;
        kernel.set_arg_mem(1, &b)?;
        kernel.set_arg_mem(2, &c)?;
        queue.enqueue_kernel(&kernel, WorkSize::new(&[1]), Events::none())?;
        queue.enqueue_read_buffer(&c, Blocking::Yes, 0, &mut result[..], Events::none())?;
    }
    assert_eq!(result[0], x.iter().zip(y).map(|(x, y)| x * y).sum());
    println!("{x:?} . {y:?} = {}", result[0]);
    Ok(())
}
