use super::args::{Args, Push, PushAll};
use super::binding::Binding;
use super::check::{check_filters, check_owner, check_view};
use super::grid::{Grid, IntoGrid, Plan};
use super::guards::check_guards;
use super::list::{Argument, Arguments, Totals, passes_again};
use super::packed::Packed;
use crate::context::Queue;
use crate::device::Feature;
use crate::driver::{self, Launch, Origin};
use crate::engine::Command;
use crate::error::{Error, ErrorKind, Result};
use crate::program::Kernel;
use cl_core::{Status, WorkSize, info};
use smallvec::SmallVec;

/// Running kernels.
impl Queue<'_> {
    /// Issues a kernel, and returns without waiting for it. The grid is checked against the device,
    /// and each of the [arguments](crate::Arg) against its parameter.
    ///
    /// ```
    /// use cl_hl::{Context, Grid};
    ///
    /// let ctx = Context::new()?;
    /// let queue = ctx.queue()?;
    /// let source = "kernel void axpy(float a, global const float *x, global float *y, uint n) {
    ///     size_t i = get_global_id(0);
    ///     if (i < n) y[i] += a * x[i];
    /// }";
    /// let axpy = ctx.build(source)?.kernel("axpy")?;
    /// let (x, mut y) = (queue.upload(&[1.0f32, 2.0, 3.0])?, queue.zeros::<f32>(3)?);
    /// let grid = Grid::new(x.len()).local(16).round_up();
    /// // SAFETY: work items past the length do nothing, and the others touch their own elements.
    /// unsafe { queue.launch(&axpy, grid, (2.0f32, &x, &mut y, x.len())) }?;
    /// assert_eq!(queue.download(&y)?, [2.0, 4.0, 6.0]);
    /// # Ok::<(), cl_hl::Error>(())
    /// ```
    ///
    /// # Safety
    /// With this grid and these arguments, the kernel:
    /// - stays inside the buffers, views and local memory that it is given;
    /// - does not write what it is given with `&`, nor read a buffer that is
    ///   [`WriteOnly`](crate::Access::WriteOnly);
    /// - follows no null pointer, and reaches no other memory or on-device queue than it is given,
    ///   as an argument or as [`Indirect`](crate::Indirect);
    /// - reads and writes each image with the functions for its format, and inside it unless a
    ///   sampler says otherwise;
    /// - stores no uninitialised value, and has no data race or other undefined behaviour.
    ///
    /// Where the driver does not tell a parameter's type ([`Parameter::type_name`](crate::Parameter::type_name)
    /// is `None`), or a program without source names a type of its own, the argument must fit too.
    #[inline]
    #[doc(
        alias = "clEnqueueNDRangeKernel",
        alias = "clSetKernelArg",
        alias = "clSetKernelArgSVMPointer"
    )]
    pub unsafe fn launch(
        &self,
        kernel: &Kernel<'_>,
        grid: impl IntoGrid,
        args: impl Args,
    ) -> Result<()> {
        during!(self.ctx.check_owns(kernel.ctx, "it"), "kernel `{}`", kernel.name())?;
        // This much is compiled for each kind of grid and of arguments, which leaves few branches.
        let plan = grid.to_grid().plan(self, kernel);
        let (args, context, last_fits) =
            (args.into_list().lower_all(), &self.ctx.driver, &kernel.core.last_fit);
        let mut arguments =
            Arguments { list: SmallVec::new(), context, last_fits, totals: Totals::default() };
        args.push(&mut arguments);
        let Arguments { list, totals, .. } = &mut arguments;
        let has_passed =
            [list.len(), last_fits.len()] == [totals.passed; 2] && !totals.has_doubtful_views;
        let parameters =
            if has_passed { list.len() } else { self.check_arguments(kernel, list, totals)? };
        self.check_local_memory(kernel, totals)?;
        // SAFETY: by the caller's promise and the checks, and the plan is for this device and kernel.
        unsafe { self.launch_checked(kernel, &plan, list, parameters, Origin::User) }
    }

    /// Issues a kernel that this library has generated. No type is checked.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch). The kernel has the parameters that [`Packed`] describes, and
    /// writes only the buffers that are given as written. Nothing else sets its arguments.
    #[cfg_attr(not(any(feature = "kernel", feature = "ops")), expect(dead_code))]
    pub(crate) unsafe fn launch_packed(
        &self,
        kernel: &Kernel<'_>,
        grid: Grid,
        packed: &mut Packed<'_>,
    ) -> Result<()> {
        during!(self.ctx.check_owns(kernel.ctx, "it"), "kernel `{}`", kernel.name())?;
        let (plan, mut list) = (grid.plan(self, kernel), SmallVec::new());
        let origin = if packed.reports { Origin::Reporting } else { Origin::Generated };
        during!(packed.lower(self, &mut list), "kernel `{}`", kernel.name())?;
        self.check_local_memory(kernel, &Totals::default())?;
        // SAFETY: by the caller's promise and the checks, and the plan is for this device and kernel.
        unsafe { self.launch_checked(kernel, &plan, &list, list.len(), origin) }
    }

    /// # Safety
    /// As for [`Command::launch`], and the kernel is this context's. The plan is for it and this
    /// device, and the first `parameters` of the arguments are those that are not indirect. All
    /// that `origin` says is true.
    unsafe fn launch_checked(
        &self,
        kernel: &Kernel<'_>,
        plan: &Result<Plan>,
        arguments: &[Argument<'_>],
        parameters: usize,
        origin: Origin,
    ) -> Result<()> {
        let size =
            during!(plan.as_ref().map_err(Error::clone), "kernel `{}`", kernel.name())?.work_size();
        let launch =
            Launch { origin, ..Launch::new(&kernel.core.driver, arguments, parameters, size) };
        // SAFETY: by the caller's promise, and the arguments and the grid have been checked.
        let command = unsafe { Command::launch(&launch) };
        match (self.submit_after(&command, &[], false), &self.ctx.overruns) {
            (Ok(_), Some(overruns)) if !command.is_empty() => {
                check_guards(self, kernel, arguments, overruns)
            }
            (Ok(_), _) => Ok(()),
            (Err(error), _) => Err(self.blame(error, kernel, size, launch.refused.get())),
        }
    }

    /// The local size that the driver would choose if this launch named none, with ones for the axes
    /// that the grid lacks. Nothing runs. It needs [`Feature::SuggestedLocalSize`].
    ///
    /// # Safety
    /// As for [`launch`](Self::launch), an argument must fit where the driver does not tell its
    /// parameter's type, or a program without source names a type of its own.
    #[doc(alias = "clGetKernelSuggestedLocalWorkSize")]
    pub unsafe fn suggested_local_size(
        &self,
        kernel: &Kernel<'_>,
        grid: impl IntoGrid,
        args: impl Args,
    ) -> Result<[usize; 3]> {
        during!(self.ctx.check_owns(kernel.ctx, "it"), "kernel `{}`", kernel.name())?;
        self.device().require(Feature::SuggestedLocalSize)?;
        let (args, context, last_fits) =
            (args.into_list().lower_all(), &self.ctx.driver, &kernel.core.last_fit);
        let mut given =
            Arguments { list: SmallVec::new(), context, last_fits, totals: Totals::default() };
        args.push(&mut given);
        let parameters = self.check_arguments(kernel, &mut given.list, &given.totals)?;
        self.check_local_memory(kernel, &given.totals)?;
        let plan = during!(grid.to_grid().plan(self, kernel), "kernel `{}`", kernel.name())?;
        let size = plan.work_size();
        // Drivers refuse to be asked about an empty grid, which a launch takes.
        if size.global.contains(&0) {
            return Ok(kernel.core.needs[self.device_index].local_size.unwrap_or([1; 3]));
        }
        let launch = Launch::new(&kernel.core.driver, &given.list, parameters, size);
        let queue = &self.state.driver;
        let _turn = queue.turn_to_bind(&launch);
        // SAFETY: by the caller's promise and the checks; the kernel is locked with its arguments set.
        unsafe {
            queue.with_arguments(&launch, None, |it| {
                queue.core.suggested_local_size(it, size.global, size.offset)
            })
        }
        .map_err(|error| self.blame(error, kernel, size, launch.refused.get()))
    }

    #[inline(always)]
    fn check_local_memory(&self, kernel: &Kernel<'_>, totals: &Totals) -> Result<()> {
        let (in_arguments, available) = (totals.local_bytes, self.limits().local_bytes);
        let asked = kernel.core.needs[self.device_index].local_bytes.saturating_add(in_arguments);
        refuse_if!(
            asked > available,
            Argument,
            "kernel `{}`: asks for {asked} bytes of local memory ({in_arguments} in arguments), but {} has {available}",
            kernel.name(),
            self.device()
        );
        Ok(())
    }

    /// Returns how many of them fill parameters.
    #[inline(never)]
    fn check_arguments(
        &self,
        kernel: &Kernel<'_>,
        arguments: &mut [Argument<'_>],
        totals: &Totals,
    ) -> Result<usize> {
        let (name, signature) = (kernel.name(), kernel.signature());
        let got = arguments.iter().rposition(|it| !it.is_indirect()).map_or(0, |last| last + 1);
        let ((arguments, indirect), expected) =
            (arguments.split_at_mut(got), signature.parameters().len());
        if got != expected {
            let is_misplaced = arguments.iter().any(Argument::is_indirect);
            let advice =
                if is_misplaced { "; put `Indirect` after the other arguments" } else { "" };
            return Err(error!(
                Argument,
                "kernel `{name}` takes {expected} arguments, but got {got}: {signature}{advice}"
            ));
        }
        for (index, argument) in (totals.passed..).zip(&mut arguments[totals.passed..]) {
            let binding = Binding { queue: self, kernel, index };
            if !passes_again(&kernel.core.last_fit[index], &self.ctx.driver, argument) {
                let checked = binding.check(argument).and_then(|()| binding.remember(argument));
                checked.map_err(|error| binding.blame(error))?;
            }
        }
        for (index, argument) in arguments.iter().enumerate().take_while(|_| totals.has_views) {
            let binding = Binding { queue: self, kernel, index };
            check_view(argument, arguments).map_err(|error| binding.blame(error))?;
        }
        if totals.passed < got {
            check_filters(self, kernel, arguments)?;
        }
        for given in indirect.iter().filter_map(Argument::as_resource) {
            during!(check_owner(self, given), "kernel `{name}`")?;
        }
        Ok(got)
    }

    /// `refused` is the argument that the driver has refused, if it was that.
    #[cold]
    fn blame(
        &self,
        error: Error,
        kernel: &Kernel<'_>,
        size: WorkSize<'_>,
        refused: Option<usize>,
    ) -> Error {
        match refused {
            Some(index) => Binding { queue: self, kernel, index }.blame(explain_argument(error)),
            None => {
                self.blame_grid(error, kernel, size).during(format!("kernel `{}`", kernel.name()))
            }
        }
    }

    #[cold]
    fn blame_grid(&self, error: Error, kernel: &Kernel<'_>, size: WorkSize<'_>) -> Error {
        if driver::may_blame_local_size(error.status())
            && error.kind() == ErrorKind::Driver
            && let Ok(limit) = kernel
                .as_core()
                .work_group_info(self.device().as_core(), info::work_group::WORK_GROUP_SIZE)
            && size.local.iter().product::<usize>() > limit
        {
            let why = format!(
                "local size {:?} is too large for this kernel, which takes {limit} work items on {}",
                size.local,
                self.device()
            );
            return error.during(why).with_kind(ErrorKind::Grid);
        }
        match error.status() {
            Some(
                Status::INVALID_WORK_GROUP_SIZE
                | Status::INVALID_WORK_ITEM_SIZE
                | Status::INVALID_GLOBAL_WORK_SIZE
                | Status::INVALID_GLOBAL_OFFSET,
            ) => error
                .during(format_args!(
                    "the driver refuses global size {:?} with local size {:?}",
                    size.global, size.local
                ))
                .with_kind(ErrorKind::Grid),
            _ => error,
        }
    }
}

/// Where a parameter could not be checked, the driver may still refuse its argument.
#[cold]
fn explain_argument(error: Error) -> Error {
    match error.status() {
        Some(
            Status::INVALID_ARG_SIZE
            | Status::INVALID_ARG_VALUE
            | Status::INVALID_MEM_OBJECT
            | Status::INVALID_SAMPLER,
        ) => error.during("the driver refuses it").with_kind(ErrorKind::Argument),
        _ => error,
    }
}
