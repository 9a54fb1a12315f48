use super::args::{Args, INLINE, PushAll, Value, Values};
use super::check::Slot;
use super::grid::{Bounds, Grid, IntoGrid, Plan};
use super::guards::check_guards;
use super::indirect::{count_direct, kernel_with_pointers, objects};
use super::objects::{Object, check_filters, check_lone_image};
use super::repeat::remember;
use super::views::{SubBuffers, uses_parent};
use crate::engine::{Command, Use};
use crate::error::{Error, ErrorKind, Result};
use crate::memory::Borrow;
use crate::program::{Kernel, Kind};
use crate::queue::Queue;
use crate::quirks;
use cl_core::{Status, info};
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
        let grid = grid.to_grid();
        // SAFETY: by the caller's promise.
        if let Some(outcome) = unsafe { self.repeat(kernel, &grid, &args) } {
            return outcome;
        }
        let mut values = Values::new();
        args.as_list().push_all(&mut values);
        // SAFETY: by the caller's promise.
        unsafe { self.launch_values(kernel, &grid, &mut values) }
    }

    /// # Safety
    /// As for [`launch`](Self::launch).
    unsafe fn launch_values(
        &self,
        kernel: &Kernel<'_>,
        grid: &Grid,
        values: &mut [Value<'_>],
    ) -> Result<()> {
        let core = &*kernel.core;
        let in_kernel = |error: Error| error.during(format_args!("kernel `{}`", core.name));
        self.ctx.check_owns(kernel.ctx, "it").map_err(in_kernel)?;
        let expected = core.signature.parameters().len();
        let direct = count_direct(values);
        if direct != expected {
            let is_misplaced = values[..direct].iter().any(|v| matches!(v, Value::Indirect(_)));
            let advice =
                if is_misplaced { "; put `Indirect` after the other arguments" } else { "" };
            return Err(error!(
                Argument,
                "kernel `{}` takes {expected} arguments, but got {direct}: {}{advice}",
                core.name,
                core.signature
            ));
        }

        let mut uses = SmallVec::<[Use<'_>; INLINE]>::new();
        let (mut local_bytes, mut has_views, mut has_objects) =
            (0u64, false, direct < values.len());
        for (index, value) in values[..direct].iter_mut().enumerate() {
            let slot = Slot { queue: self, kernel, index };
            slot.check(value).map_err(|error| slot.blame(error))?;
            match *value {
                Value::Memory { span, borrow, with_offset, .. } => {
                    has_views |= !uses_parent(span, with_offset);
                    uses.push(Use {
                        track: &span.allocation.track,
                        writes: borrow != Borrow::Shared || matches!(slot.kind(), Kind::Unknown),
                    });
                }
                Value::Local { size, layout } => {
                    local_bytes = local_bytes.saturating_add(size.max(layout.size) as u64);
                }
                Value::Object(object) => {
                    has_objects = true;
                    uses.extend(object.usage(!matches!(slot.kind(), Kind::Unknown)));
                }
                Value::Plain { .. } | Value::Size { .. } | Value::Indirect(_) => {}
            }
        }
        let (mut own_handle, mut wants_event) = (None, false);
        if has_objects {
            check_filters(self, kernel, &values[..direct])?;
            check_lone_image(self, values).map_err(in_kernel)?;
            for object in objects(&values[direct..]) {
                object.check_owner(self).map_err(in_kernel)?;
                uses.extend(object.usage(true));
            }
            own_handle =
                kernel_with_pointers(self, kernel, &values[direct..]).map_err(in_kernel)?;
            wants_event = objects(values).any(Object::is_kept);
        }
        let handle = own_handle.as_ref().unwrap_or(&core.handle);
        let plan = self.plan(kernel, grid, local_bytes).map_err(in_kernel)?;
        let sub_buffers =
            if has_views { SubBuffers::make(self, kernel, values)? } else { SubBuffers::default() };
        if plan.is_empty() {
            return Ok(());
        }

        let mut launching = core.launching.lock();
        remember(&mut launching, kernel, values);
        for (index, value) in values[..direct].iter().enumerate() {
            // SAFETY: the value fits its parameter, it lives past the enqueue, and the kernel is locked.
            unsafe { set_argument(handle, index as u32, value, &sub_buffers) }.map_err(
                |error| Slot { queue: self, kernel, index }.blame(explain_argument(error)),
            )?;
        }
        let command =
            Command { kernel: Some(&core.name), wants_event, ..Command::new("kernel", &uses) };
        // SAFETY: by the caller's promise; the grid and the arguments are checked, and the kernel is locked.
        let stamp = self.submit(command, |queue, events| unsafe {
            queue.enqueue_kernel(handle, plan.work_size(), events)
        });
        let stamp = stamp.map_err(|error| self.explain_launch(error, kernel, &plan))?;
        drop(launching);
        if wants_event && let Some(stamp) = stamp {
            objects(values).for_each(|object| object.keep_for(&stamp));
        }
        self.ctx
            .overruns
            .as_ref()
            .map_or(Ok(()), |overruns| check_guards(self, kernel, values, overruns))
    }

    /// Checks the grid, and the local memory of which `local_bytes` are in arguments.
    #[inline(always)]
    pub(super) fn plan(&self, kernel: &Kernel<'_>, grid: &Grid, local_bytes: u64) -> Result<Plan> {
        let needs = &kernel.core.needs[self.device_index];
        self.check_local_memory(needs.local_bytes, local_bytes)?;
        grid.plan(&Bounds {
            device: self.device(),
            limits: self.limits(),
            required: needs.local_size,
            uneven_groups: kernel.core.program.uneven_groups,
            largest_start: self.ctx.shared.quirks.largest_grid_start,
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
    pub(super) fn explain_launch(&self, error: Error, kernel: &Kernel<'_>, plan: &Plan) -> Error {
        self.blame_grid(error, kernel, plan).during(format_args!("kernel `{}`", kernel.name()))
    }

    fn blame_grid(&self, error: Error, kernel: &Kernel<'_>, plan: &Plan) -> Error {
        let size = plan.work_size();
        if quirks::may_blame_local_size(error.status())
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

/// # Safety
/// As for [`cl_core::Kernel::set_arg_raw`].
#[inline]
unsafe fn set_argument(
    kernel: &cl_core::Kernel,
    index: u32,
    value: &Value<'_>,
    sub_buffers: &SubBuffers<'_>,
) -> cl_core::Result<()> {
    // SAFETY: by the caller's promise.
    unsafe {
        match *value {
            Value::Plain { address, size, .. } => kernel.set_arg_raw(index, size, address),
            Value::Size { value, width } => set_size(kernel, index, value, width),
            Value::Memory { span, with_offset, .. } if uses_parent(span, with_offset) => {
                kernel.set_arg_mem(index, &*span.allocation.mem)
            }
            Value::Memory { span, .. } => kernel.set_arg_mem(index, sub_buffers.of(span)),
            // Drivers refuse a size of zero.
            Value::Local { size, layout } => kernel.set_arg_local(index, size.max(layout.size)),
            Value::Object(object) | Value::Indirect(object) => object.set(kernel, index),
        }
    }
}

/// # Safety
/// As for [`set_argument`]; the parameter is an integer of `width` bytes, at most eight.
#[inline]
pub(super) unsafe fn set_size(
    kernel: &cl_core::Kernel,
    index: u32,
    value: u64,
    width: usize,
) -> cl_core::Result<()> {
    let low_bytes = if cfg!(target_endian = "big") { size_of::<u64>() - width } else { 0 };
    // SAFETY: by the caller's promise.
    unsafe { kernel.set_arg_raw(index, width, (&raw const value).byte_add(low_bytes).cast()) }
}

/// Where a parameter could not be checked, the driver may still refuse its argument.
#[cold]
fn explain_argument(error: cl_core::Error) -> Error {
    match error.status() {
        Some(
            Status::INVALID_ARG_SIZE
            | Status::INVALID_ARG_VALUE
            | Status::INVALID_MEM_OBJECT
            | Status::INVALID_SAMPLER,
        ) => Error::from(error).during("the driver refuses it").with_kind(ErrorKind::Argument),
        _ => error.into(),
    }
}
