//! To and from the crate ndarray.

use super::element::Element;
use super::expr::Expr;
use super::owned::Array;
use crate::context::Queue;
use crate::error::Result;
use ndarray::{ArrayRef, Dimension};

impl<'ctx, T: Element> Array<'ctx, T> {
    /// Uploads an array or view of ndarray, with any strides.
    #[track_caller]
    pub fn from_ndarray(queue: &Queue<'ctx>, array: &ArrayRef<T, impl Dimension>) -> Result<Self> {
        let dense = array.as_standard_layout();
        Self::from_slice(queue, array.shape(), dense.as_slice().unwrap_or_default())
    }

    /// Downloads it, and waits. `D` may be `IxDyn`; any other must have its number of axes.
    #[track_caller]
    pub fn to_ndarray<D: Dimension>(&self) -> Result<ndarray::Array<T, D>> {
        self.view().to_ndarray()
    }
}

impl<T: Element> Expr<'_, '_, T> {
    /// Computes and downloads it, and waits. `D` may be `IxDyn`; any other must have its number of axes.
    #[track_caller]
    pub fn to_ndarray<D: Dimension>(&self) -> Result<ndarray::Array<T, D>> {
        let (shape, rank) = (self.shape()?, D::NDIM.unwrap_or_default());
        let array = ndarray::ArrayD::from_shape_vec(shape, self.to_vec()?)
            .and_then(|it| it.into_dimensionality());
        array.map_err(|_| {
            error!(Shape, "`to_ndarray`: the shape {shape:?} does not have {rank} axes")
        })
    }
}
