//! The methods that change an array or a part of one.

use crate::array::axes::{Axis, axis_of};
use crate::array::element::{Element, Integer, Number};
use crate::array::expr::{Call, Expr, IntoExpr};
use crate::array::graphs::{self, Parts};
use crate::array::owned::Array;
use crate::array::slices::{Slices, sliced};
use crate::array::view_mut::ArrayViewMut;
use crate::error::Result;
use crate::fusion::{Plan, Store};

impl<'a, 'ctx, T> ArrayViewMut<'a, 'ctx, T> {
    #[track_caller]
    fn change(
        self,
        name: &'static str,
        store: impl FnOnce(&Parts<'a>, &mut Call<'a, 'ctx>) -> Result<Store<'a>>,
    ) -> Result<()> {
        Call::run(name, |call| Plan::store(self.queue, &store(&self.parts, call)?)?.run(self.queue))
    }
}

/// Gives a view and an array the methods that change them.
macro_rules! changes {
    ($type:ty) => {
        impl<'ctx, T: Element> $type {
            /// Stores values that broadcast to its shape. If their shape or an index in them is wrong, it
            /// stays as it is.
            #[track_caller]
            #[doc(alias = "fill")]
            pub fn assign<'a>(&'a mut self, values: impl IntoExpr<'a, 'ctx, T>) -> Result<()> {
                self.view_mut()
                    .change("assign", |it, call| graphs::changes::assign(it, &call.take(values)?))
            }

            /// Replaces its elements by an expression of themselves, as if that were computed first.
            #[track_caller]
            pub fn update<'a, R: IntoExpr<'a, 'ctx, T>>(
                &'a mut self,
                change: impl FnOnce(Expr<'a, 'ctx, T>) -> R,
            ) -> Result<()> {
                let view = self.view_mut();
                let values = change(Expr::new(view.queue, view.parts.clone()));
                view.change("update", |it, call| graphs::changes::assign(it, &call.take(values)?))
            }

            /// Stores values where [`take`](Expr::take) would read them. Of two values for one place, the
            /// later stays. An index out of range is a `KernelPanic`, and nothing is stored.
            #[track_caller]
            pub fn put<'a, I: Integer>(
                &'a mut self,
                axis: impl Axis,
                indices: impl IntoExpr<'a, 'ctx, I>,
                values: impl IntoExpr<'a, 'ctx, T>,
            ) -> Result<()> {
                self.view_mut().change("put", |it, call| {
                    let (axis, indices) = (axis_of(axis, it.shape())?, call.take(indices)?.re);
                    graphs::changes::put(it, axis, &indices, &call.take(values)?, call.caller)
                })
            }

            /// As [`put`](Self::put), but adds every value to its place. Floats are added in any order, so
            /// their rounding may differ from run to run.
            #[track_caller]
            #[doc(alias = "index_add")]
            pub fn scatter_add<'a, I: Integer>(
                &'a mut self,
                axis: impl Axis,
                indices: impl IntoExpr<'a, 'ctx, I>,
                values: impl IntoExpr<'a, 'ctx, T>,
            ) -> Result<()>
            where
                T: Number,
            {
                self.view_mut().change("scatter_add", |it, call| {
                    let (axis, indices) = (axis_of(axis, it.shape())?, call.take(indices)?.re);
                    graphs::changes::scatter_add(
                        it,
                        axis,
                        &indices,
                        &call.take(values)?,
                        call.caller,
                    )
                })
            }

            /// A part of it, to be changed; see [`Slice`](crate::array::Slice).
            #[track_caller]
            pub fn slice_mut(&mut self, slices: impl Slices) -> Result<ArrayViewMut<'_, 'ctx, T>> {
                let ArrayViewMut { queue, parts, .. } = self.view_mut();
                Call::run("slice_mut", |_| Ok(ArrayViewMut::new(queue, sliced(&parts, slices)?)))
            }

            /// Its memory, for kernels and `ops` to write. A view with gaps has none, which is a `Shape` error.
            #[track_caller]
            pub fn as_buffer_mut(&mut self) -> Result<crate::memory::ViewMut<'_, T::Stored>> {
                let parts = self.view_mut().parts;
                Call::run("as_buffer_mut", |_| parts.span().map(crate::memory::ViewMut::new))
            }
        }
    };
}

changes!(Array<'ctx, T>);
changes!(ArrayViewMut<'_, 'ctx, T>);
