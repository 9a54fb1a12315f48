//! What the planner has made of an expression.

/// The kernels and algorithms that [`eval`](super::Expr::eval) would run on this device. It prints as a
/// numbered list, whose wording may change.
///
/// ```
/// use cl_hl::Context;
/// use cl_hl::array::Array;
///
/// let queue = Context::shared()?.queue()?;
/// let x = Array::<f32>::zeros(&queue, [100, 50])?;
/// let plan = (&x / x.abs().sum_axis(1).insert_axis(1)).plan()?;
/// println!("{plan}");
/// assert_eq!(plan.num_stages(), 1);
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Plan(pub(super) Vec<String>);

impl Plan {
    /// How many it has. A long sort counts as one, although it has many kernels.
    pub fn num_stages(&self) -> usize {
        self.0.len()
    }
}

print_as!(Display for Plan, |plan, f| {
    let lines = (1..).zip(&plan.0).map(|(number, stage)| format!("{number}. {stage}"));
    f.write_str(&Vec::from_iter(lines).join("\n"))
});
