use super::args::{Args, Argument, Arguments, Push, PushAll};
use super::binding::Binding;
use super::check::{check_filters, check_owner, check_view};
use super::grid::{Bounds, Grid, IntoGrid, Plan};
use super::guards::check_guards;
use crate::context::Queue;
use crate::driver::{self, Handle, Launch};
use crate::engine::Command;
use crate::error::{Error, ErrorKind, Result};
use crate::program::Kernel;
use cl_core::{Status, WorkSize, info};
use smallvec::SmallVec;
use std::cell::Cell;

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
        let (args, mut arguments) = (args.into_list().lower_all(), Arguments(SmallVec::new()));
        args.push(&mut arguments);
        // SAFETY: by the caller's promise.
        unsafe { self.launch_arguments(kernel, &grid.to_grid(), &mut arguments.0) }
    }

    /// # Safety
    /// As for [`launch`](Self::launch).
    unsafe fn launch_arguments(
        &self,
        kernel: &Kernel<'_>,
        grid: &Grid,
        arguments: &mut [Argument<'_>],
    ) -> Result<()> {
        let local_bytes = self.check_arguments(kernel, arguments)?;
        let plan =
            self.plan(kernel, grid, local_bytes).map_err(|error| in_kernel(kernel, error))?;
        let (size, refused) = (plan.work_size(), Cell::new(None));
        let launch = Launch { kernel: &kernel.core.driver, arguments, size, refused };
        // SAFETY: by the caller's promise, and the arguments and the grid have just been checked.
        let command = unsafe { Command::launch(&launch) };
        if let Err(error) = self.submit(&command) {
            return Err(match launch.refused.get() {
                Some(index) => {
                    Binding { queue: self, kernel, index }.blame(explain_argument(error))
                }
                None => in_kernel(kernel, self.blame_grid(error, kernel, size)),
            });
        }
        match &self.ctx.overruns {
            Some(overruns) if !command.is_empty() => {
                check_guards(self, kernel, arguments, overruns)
            }
            _ => Ok(()),
        }
    }

    /// Returns the bytes of local memory in them.
    #[inline]
    fn check_arguments(&self, kernel: &Kernel<'_>, arguments: &mut [Argument<'_>]) -> Result<u64> {
        self.ctx.check_owns(kernel.ctx, "it").map_err(|error| in_kernel(kernel, error))?;
        let direct = arguments.iter().rposition(|it| !it.is_indirect()).map_or(0, |last| last + 1);
        let (arguments, indirect) = arguments.split_at_mut(direct);
        if direct != kernel.signature().parameters().len() {
            return Err(wrong_count(kernel, arguments));
        }
        let (mut local_bytes, mut has_views, mut has_samplers) = (0u64, false, false);
        for (index, argument) in arguments.iter_mut().enumerate() {
            let binding = Binding { queue: self, kernel, index };
            if argument.is_indirect() {
                let why =
                    "got `Indirect`, which fills no parameter; put it after the other arguments";
                return Err(binding.blame(error!(Argument, "{why}")));
            }
            binding.check(argument).map_err(|error| binding.blame(error))?;
            match argument {
                Argument::Resource(given) => {
                    has_views |= given.is_sub_buffer();
                    has_samplers |= matches!(given.resource.handle(), Handle::Sampler(..));
                }
                Argument::Local { size, layout } => {
                    local_bytes = local_bytes.saturating_add(layout.size.max(*size) as u64);
                }
                _ => {}
            }
        }
        for (index, argument) in arguments.iter().enumerate().take_while(|_| has_views) {
            if let Some(view) =
                argument.as_resource().filter(|it| it.is_sub_buffer() && !it.bytes.is_empty())
            {
                check_view(view, arguments)
                    .map_err(|error| Binding { queue: self, kernel, index }.blame(error))?;
            }
        }
        if has_samplers {
            check_filters(self, kernel, arguments)?;
        }
        for given in indirect.iter().filter_map(Argument::as_resource) {
            check_owner(self, given).map_err(|error| in_kernel(kernel, error))?;
        }
        Ok(local_bytes)
    }

    /// Checks the grid, and the local memory of which `local_bytes` are in arguments.
    #[inline(always)]
    fn plan(&self, kernel: &Kernel<'_>, grid: &Grid, local_bytes: u64) -> Result<Plan> {
        let needs = &kernel.core.needs[self.device_index];
        self.check_local_memory(needs.local_bytes, local_bytes)?;
        grid.plan(&Bounds {
            device: self.device(),
            limits: self.limits(),
            required: needs.local_size,
            uneven_groups: kernel.core.program.uneven_groups,
        })
    }

    #[inline]
    fn check_local_memory(&self, own: u64, in_arguments: u64) -> Result<()> {
        let (asked, available) = (own.saturating_add(in_arguments), self.limits().local_bytes);
        if asked <= available {
            return Ok(());
        }
        Err(error!(
            Argument,
            "asks for {asked} bytes of local memory ({in_arguments} in arguments), but {} has {available}",
            self.device()
        ))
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

#[cold]
fn in_kernel(kernel: &Kernel<'_>, error: Error) -> Error {
    error.during(format_args!("kernel `{}`", kernel.name()))
}

#[cold]
fn wrong_count(kernel: &Kernel<'_>, arguments: &[Argument<'_>]) -> Error {
    let (signature, is_misplaced) =
        (kernel.signature(), arguments.iter().any(Argument::is_indirect));
    let advice = if is_misplaced { "; put `Indirect` after the other arguments" } else { "" };
    let (name, expected, got) = (kernel.name(), signature.parameters().len(), arguments.len());
    error!(
        Argument,
        "kernel `{name}` takes {expected} arguments, but got {got}: {signature}{advice}"
    )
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
