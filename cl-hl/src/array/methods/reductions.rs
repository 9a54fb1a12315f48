//! Reductions, statistics and running sums.

use crate::array::axes::{Axes, Axis, axes_of, axis_of};
use crate::array::element::{Element, Float, Inexact, Number, Real};
use crate::array::expr::Expr;
use crate::array::graphs::reductions::{self, combine, extremes, places_of_extremes, variance};
use crate::codegen::Operation::{Add, Max, Min, Mul};
use crate::fusion;

/// Two rows for each reduction: over all elements, and along some axes.
macro_rules! reductions {
    ($($(#[$heading:meta])* $bound:ident {
        $($(#[$doc:meta])* $all:ident $along:ident($($argument:ident: $type:ty),*) -> $result:ty
            = |$parts:ident, $axes:ident| $body:expr;)*
    })*) => {$(
        methods! {
            $(#[$heading])* for[T: $bound] T;
            $(
                $(#[$doc])*
                fn $all($($argument: $type),*) -> Expr<'a, 'ctx, $result> = |$parts, _| {
                    let $axes = fusion::Axes::all($parts.re.rank());
                    $body
                };
                #[doc = concat!("[`", stringify!($all), "`](Self::", stringify!($all), ") along these axes, which the result lacks.")]
                fn $along(axes: impl Axes $(, $argument: $type)*) -> Expr<'a, 'ctx, $result> = |$parts, _| {
                    let $axes = axes_of(axes, $parts.shape())?.into_iter().collect();
                    $body
                };
            )*
        }
    )*};
}

reductions! {
    /// Reductions of any elements. One over all axes gives an array without axes, which stays on the device.
    Element {
        /// Whether no element is `false` or zero. That holds if there is none.
        all all_axis() -> bool = |x, axes| Ok(reductions::truth(&x, axes, Min));
        /// Whether an element is not `false` or zero.
        any any_axis() -> bool = |x, axes| Ok(reductions::truth(&x, axes, Max));
        /// How many elements are not `false` or zero.
        count_nonzero count_nonzero_axis() -> u32 = |x, axes| reductions::count_nonzero(&x, axes);
    }
    /// Reductions of numbers.
    Number {
        /// The sum, which is zero if there is no element. Integers wrap. Floats are added in a tree, in the
        /// same order on every run, and `f16` as `f32`.
        sum sum_axis() -> T = |x, axes| Ok(combine(&x, axes, Add, false));
        /// The product, which is one if there is no element. Integers wrap.
        #[doc(alias = "prod")]
        product product_axis() -> T = |x, axes| Ok(combine(&x, axes, Mul, false));
    }
    /// Extremes. Without an element to choose they are a `Shape` error.
    Real {
        /// The greatest element, or NaN if there is one.
        max max_axis() -> T = |x, axes| extremes(&x, axes, Max);
        /// The least element, or NaN if there is one.
        min min_axis() -> T = |x, axes| extremes(&x, axes, Min);
        /// The first place of the greatest element, or of a NaN. Several axes are counted in row-major order.
        argmax argmax_axis() -> u32 = |x, axes| places_of_extremes(&x, axes, Max);
        /// The first place of the least element, or of a NaN.
        argmin argmin_axis() -> u32 = |x, axes| places_of_extremes(&x, axes, Min);
    }
    /// Means.
    Inexact {
        /// The mean, which is NaN if there is no element.
        mean mean_axis() -> T = |x, axes| Ok(reductions::mean(&x, axes));
    }
    /// Spreads. They keep their digits even if the elements are large and close together.
    Float {
        /// The variance: the mean of the squared distances to the mean.
        var var_axis() -> T = |x, axes| Ok(variance(&x, axes, 0.0, false));
        /// The standard deviation: the square root of the variance.
        std std_axis() -> T = |x, axes| Ok(variance(&x, axes, 0.0, true));
        /// The variance, divided by the count less `ddof`, which is 1 for a sample. It is NaN unless that is positive.
        var_ddof var_axis_ddof(ddof: f64) -> T = |x, axes| Ok(variance(&x, axes, ddof, false));
        /// The square root of [`var_ddof`](Self::var_ddof).
        std_ddof std_axis_ddof(ddof: f64) -> T = |x, axes| Ok(variance(&x, axes, ddof, true));
    }
}

methods! {
    /// Running sums and products.
    for[T: Number] T;

    /// For each element, the sum of it and of those before it along an axis.
    #[doc(alias = "cumulative_sum")]
    fn cumsum(axis: impl Axis) -> Expr<'a, 'ctx, T>
        = |x, _| Ok(combine(&x, fusion::Axes::one(axis_of(axis, x.shape())?), Add, true));
    /// The same for products.
    #[doc(alias = "cumulative_prod")]
    fn cumprod(axis: impl Axis) -> Expr<'a, 'ctx, T>
        = |x, _| Ok(combine(&x, fusion::Axes::one(axis_of(axis, x.shape())?), Mul, true));
}

methods! {
    /// Weights.
    for[T: Float] T;

    /// The `exp` of each element, divided by the sum of those along these axes. Large elements do not overflow.
    fn softmax(axes: impl Axes) -> Expr<'a, 'ctx, T>
        = |x, _| Ok(reductions::softmax(&x, axes_of(axes, x.shape())?.into_iter().collect()));
}
