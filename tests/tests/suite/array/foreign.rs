//! Other crates' arrays and numbers.

use super::{queue, row};
use cl_hl::array::{Array, Complex};
use cl_hl::{ErrorKind, Float4, Result};
use cl_tests::refused;
use glam::{Mat4, Vec4};
use ndarray::{ArrayD, Ix2, Ix3, s};
use num_complex::Complex32;

#[test]
fn arrays_print_like_ndarrays() -> Result<()> {
    let shapes: [&[usize]; 10] = [
        &[],
        &[3],
        &[0],
        &[2, 0, 3],
        &[2, 2, 2],
        &[499],
        &[500],
        &[11, 50],
        &[7, 2, 12, 12],
        &[300, 300],
    ];
    for shape in shapes {
        let mut count = 0.0f32;
        let host = ArrayD::from_shape_simple_fn(shape, || {
            count += 0.5;
            count
        });
        let ours = Array::from_ndarray(&queue(), &host)?;
        assert_eq!(
            format!("{ours} {ours:7.2} {ours:#} {ours:e}"),
            format!("{host} {host:7.2} {host:#} {host:e}")
        );
    }
    assert_eq!(format!("{:?}", row(&[true, false])), "[true, false], shape=[2]");
    assert_eq!(format!("{:9.1}", row(&[Complex::new(-1.0f32, -0.25)])), "[-1.0-0.2i]");
    Ok(())
}

#[test]
fn views_of_ndarray_go_there_and_back() -> Result<()> {
    let host =
        ndarray::Array::from_shape_fn((4, 5), |(row, column)| 10 * row as u16 + column as u16);
    let view = host.slice(s![..;-2, 1..]).reversed_axes();
    let ours = Array::from_ndarray(&queue(), &view)?;
    assert_eq!(ours.to_ndarray::<Ix2>()?, view);
    refused(ours.to_ndarray::<Ix3>(), ErrorKind::Shape, &["[4, 2]", "3 axes"]);
    Ok(())
}

#[test]
fn complex_numbers_and_glams_vectors_reach_kernels() -> Result<()> {
    let queue = queue();
    let source = "kernel void go(global float4 *points, float16 m, global const float2 *z) {
        float4 p = *points;
        *points = m.s0123 * p.x + m.s4567 * p.y + m.s89ab * p.z + m.scdef * z->y;
    }";
    let z = (row(&[Complex32::new(1.0, 2.0)]).view() * Complex32::I).eval()?;
    assert_eq!(z.item()?, Complex32::new(-2.0, 1.0));
    let (point, matrix) = (
        Vec4::new(1.0, 2.0, 3.0, 1.0),
        Mat4::from_cols_array(&std::array::from_fn(|at| at as f32)),
    );
    let (kernel, mut points) =
        (queue.context().build(source)?.kernel("go")?, queue.upload(&[point])?);
    // SAFETY: one work item uses the one element of each.
    unsafe { queue.launch(&kernel, 1, (&mut points, matrix, z.as_buffer()?)) }?;
    assert_eq!(queue.download(&points)?, [matrix * point]);
    assert_eq!(Vec4::from(Float4::from(point) * 2.0), point * 2.0);
    Ok(())
}
