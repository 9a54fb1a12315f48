use super::lists::{List, c_string, count, handles, pointer};
use super::memory::raw_list;
use crate::callback::{contain_panic, give, take};
use crate::quirks::{stack::making_kernels, turns};
use crate::{
    Cause, Device, Error, Events, Kernel, Mem, Program, Queue, Result, Sampler, Status, Version,
    info,
};
use cl_sys::{CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, CL_KERNEL_EXEC_INFO_SVM_PTRS, cl_bool};
use std::ffi::c_void;
use std::ptr;

/// The work items of a launch. `local` and `offset` are empty or as long as `global`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WorkSize<'a> {
    /// Work items in each dimension.
    pub global: &'a [usize],
    /// Work items in a group; empty lets the driver choose.
    pub local: &'a [usize],
    /// The first global id.
    pub offset: &'a [usize],
}

impl<'a> WorkSize<'a> {
    /// This many work items, in groups of the driver's choice.
    pub fn new(global: &'a [usize]) -> Self {
        Self { global, ..Self::default() }
    }
}

impl Program {
    /// The kernel of this name.
    #[doc(alias = "clCreateKernel")]
    pub fn create_kernel(&self, name: &str) -> Result<Kernel> {
        const CALL: &str = "clCreateKernel";
        self.check_kernel_name(CALL, name)?;
        let (name, _locked) = (c_string(CALL, name)?, self.lock());
        // SAFETY: the name is a C string, and the new kernel comes with one reference.
        unsafe {
            making_kernels(self.origin(), || {
                create!(self.origin(), clCreateKernel(self.as_raw(), name.as_ptr()))
            })
            .map(|raw| Kernel::own(raw, self.origin(), self.attachment()))
        }
    }

    /// Every kernel of the program.
    #[doc(alias = "clCreateKernelsInProgram")]
    pub fn create_kernels(&self) -> Result<Vec<Kernel>> {
        let _locked = self.lock();
        // Intel crashes on a program that is compiled but not linked, and refuses this query for it.
        if self.version() >= Version::V1_2 {
            self.info(info::program::NUM_KERNELS)?;
        }
        if self.origin().driver.lists_hollow_kernels() || self.unlistable_kernels()?.is_some() {
            let names = self.info(info::program::KERNEL_NAMES)?;
            return names.split_terminator(';').map(|name| self.create_kernel(name)).collect();
        }
        self.check_kernel_names("clCreateKernelsInProgram")?;
        // SAFETY: `handles` supplies room that matches the capacity.
        let kernels = handles("clCreateKernelsInProgram", |capacity, items, len| unsafe {
            making_kernels(self.origin(), || {
                call!(self.origin(), clCreateKernelsInProgram(self.as_raw(), capacity, items, len))
            })
        })?;
        // SAFETY: each new kernel comes with one reference.
        Ok(kernels
            .map(|raw| unsafe { Kernel::own(raw, self.origin(), self.attachment()) })
            .collect())
    }
}

impl Kernel {
    query! {
        /// Answers a query from [`info::kernel`].
        #[doc(alias = "clGetKernelInfo")]
        info(): Self = clGetKernelInfo()
    }

    query! {
        /// Answers a query from [`info::arg`]. Most drivers need `-cl-kernel-arg-info` for it.
        #[doc(alias = "clGetKernelArgInfo")]
        arg_info(index: u32): info::OfArg = clGetKernelArgInfo(|_| Result::<_>::Ok(index))
    }

    query! {
        /// Answers a query from [`info::work_group`].
        #[doc(alias = "clGetKernelWorkGroupInfo")]
        work_group_info(device: &Device): info::OfWorkGroup = clGetKernelWorkGroupInfo(|origin| device.raw_for(origin))
    }

    /// Answers a query from [`info::sub_group`]. `input` is the local size or the count of
    /// sub-groups that the query is about, or empty.
    #[doc(alias = "clGetKernelSubGroupInfo")]
    pub fn sub_group_info<T>(
        &self,
        device: &Device,
        input: &[usize],
        key: info::Key<info::OfSubGroup, T>,
    ) -> Result<T> {
        if input.len() > 3 || input.contains(&0) {
            let why = "the input has a zero, or more than three numbers";
            return Error::bad_input("clGetKernelSubGroupInfo", why);
        }
        // SAFETY: the input matches its size, and `ask` supplies room that matches the other.
        unsafe {
            key.ask(self.version(), |id, size, value, size_ret| {
                call!(
                    self.origin(),
                    clGetKernelSubGroupInfo(
                        self.as_raw(),
                        device.raw_for(self.origin())?,
                        id,
                        size_of_val(input),
                        pointer(input).cast(),
                        size,
                        value,
                        size_ret,
                    )
                )
            })
        }
    }

    /// A separate kernel object with a copy of this one's arguments.
    ///
    /// # Safety
    /// No other thread uses this kernel, and its arguments are still alive.
    #[doc(alias = "clCloneKernel")]
    pub unsafe fn duplicate(&self) -> Result<Self> {
        // SAFETY: by the caller's promise; the new kernel comes with one reference.
        unsafe {
            create!(self.origin(), clCloneKernel(self.as_raw()))
                .map(|raw| Self::own(raw, self.origin(), self.ties().clone()))
        }
    }

    /// Sets an argument from `size` bytes at `value`.
    ///
    /// # Safety
    /// The bytes are what the parameter takes: drivers follow them as a handle if it is a pointer.
    /// No other thread sets arguments of this kernel or enqueues it. An object stays alive until
    /// the last enqueue that uses it has returned.
    #[doc(alias = "clSetKernelArg")]
    #[inline(always)]
    pub unsafe fn set_arg_raw(&self, index: u32, size: usize, value: *const c_void) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe { call!(self.origin(), clSetKernelArg(self.as_raw(), index, size, value)) }
    }

    /// Sets a scalar, vector or struct.
    ///
    /// # Safety
    /// As for [`set_arg_raw`](Self::set_arg_raw).
    #[inline]
    pub unsafe fn set_arg<T: Copy>(&self, index: u32, value: &T) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe { self.set_arg_raw(index, size_of::<T>(), ptr::from_ref(value).cast()) }
    }

    /// Sets a buffer, image or pipe; `None` is a null pointer.
    ///
    /// # Safety
    /// As for [`set_arg_raw`](Self::set_arg_raw).
    #[inline]
    pub unsafe fn set_arg_mem<'a>(
        &self,
        index: u32,
        mem: impl Into<Option<&'a Mem>>,
    ) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe { self.set_arg(index, &mem.into().map_or(ptr::null_mut(), Mem::as_raw)) }
    }

    /// Reserves `size` bytes of local memory.
    ///
    /// # Safety
    /// As for [`set_arg_raw`](Self::set_arg_raw); the total fits the device.
    #[inline]
    pub unsafe fn set_arg_local(&self, index: u32, size: usize) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe { self.set_arg_raw(index, size, ptr::null()) }
    }

    /// Sets a sampler.
    ///
    /// # Safety
    /// As for [`set_arg_raw`](Self::set_arg_raw).
    pub unsafe fn set_arg_sampler(&self, index: u32, sampler: &Sampler) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe { self.set_arg(index, &sampler.as_raw()) }
    }

    /// Sets an on-device queue.
    ///
    /// # Safety
    /// As for [`set_arg_raw`](Self::set_arg_raw).
    pub unsafe fn set_arg_queue(&self, index: u32, queue: &Queue) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe { self.set_arg(index, &queue.as_raw()) }
    }

    /// Sets a pointer into shared virtual memory.
    ///
    /// # Safety
    /// As for [`set_arg_raw`](Self::set_arg_raw); the memory stays valid until launches have ended.
    #[doc(alias = "clSetKernelArgSVMPointer")]
    pub unsafe fn set_arg_svm(&self, index: u32, memory: *const c_void) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe { call!(self.origin(), clSetKernelArgSVMPointer(self.as_raw(), index, memory)) }
    }

    /// Sets execution info by its C name.
    ///
    /// # Safety
    /// `value` is what `name` asks for, and no other thread uses this kernel.
    #[doc(alias = "clSetKernelExecInfo")]
    pub unsafe fn set_exec_info<T: Copy>(&self, name: u32, value: &[T]) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe {
            call!(
                self.origin(),
                clSetKernelExecInfo(self.as_raw(), name, size_of_val(value), value.as_ptr().cast())
            )
        }
    }

    /// Names the shared virtual memory that the kernel reaches without getting it as an argument.
    ///
    /// # Safety
    /// As for [`set_arg_svm`](Self::set_arg_svm).
    pub unsafe fn set_indirect_svm(&self, memory: &[*const c_void]) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe { self.set_exec_info(CL_KERNEL_EXEC_INFO_SVM_PTRS, memory) }
    }

    /// Says whether the kernel reaches plain host memory through pointers.
    ///
    /// # Safety
    /// No other thread uses this kernel.
    pub unsafe fn set_uses_system_svm(&self, uses: bool) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe {
            self.set_exec_info(CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, &[cl_bool::from(uses)])
        }
    }
}

impl Queue {
    /// Runs a kernel with the arguments it has now.
    ///
    /// # Safety
    /// The kernel and its arguments belong to this context and are alive, no other thread sets its
    /// arguments, no local size is zero, and the kernel stays inside its memory and has no races.
    #[doc(alias = "clEnqueueNDRangeKernel")]
    #[inline(always)]
    pub unsafe fn enqueue_kernel(
        &self,
        kernel: &Kernel,
        size: WorkSize<'_>,
        events: Events<'_>,
    ) -> Result<()> {
        let WorkSize { global, local, offset } = size;
        if [local, offset].iter().any(|list| !list.is_empty() && list.len() != global.len()) {
            let why = "the global size, local size and offset differ in dimensions";
            return Error::bad_input("clEnqueueNDRangeKernel", why);
        }
        // SAFETY: by the caller's promise; each list is null or has a size for every dimension.
        unsafe {
            enqueue!(
                self,
                events,
                clEnqueueNDRangeKernel(
                    kernel.as_raw(),
                    count(global)?,
                    pointer(offset),
                    pointer(global),
                    pointer(local)
                )
            )
        }
    }

    /// The local size that the driver would choose for a kernel with the arguments it has now, with
    /// ones for the dimensions that `global` lacks. `offset` is empty or as long as `global`.
    ///
    /// Where the driver or the loader is older than OpenCL 3.1, `cl_khr_suggested_local_work_size`
    /// serves if the device has it.
    ///
    /// # Safety
    /// The kernel and its arguments belong to this context and are alive, and no other thread sets
    /// its arguments.
    #[doc(alias = "clGetKernelSuggestedLocalWorkSize")]
    pub unsafe fn suggested_local_size(
        &self,
        kernel: &Kernel,
        global: &[usize],
        offset: &[usize],
    ) -> Result<[usize; 3]> {
        const CALL: &str = "clGetKernelSuggestedLocalWorkSize";
        let suggest =
            entry!(self.version(), clGetKernelSuggestedLocalWorkSize).or_else(|error| {
                let device = self.info(info::queue::DEVICE)?;
                let (listed, name) = (
                    device.info(info::device::EXTENSIONS)?,
                    cl_sys::CL_KHR_SUGGESTED_LOCAL_WORK_SIZE_EXTENSION_NAME,
                );
                if !listed.split_whitespace().any(|own| own == name) {
                    return Err(error);
                }
                let functions = device.info(info::device::PLATFORM)?.extension_functions()?;
                functions.clGetKernelSuggestedLocalWorkSizeKHR.ok_or(error)
            })?;
        if !(1..=3).contains(&global.len()) || global.contains(&0) {
            return Error::bad_input(CALL, "the global size is not one to three sizes above zero");
        }
        if !offset.is_empty() && offset.len() != global.len() {
            return Error::bad_input(CALL, "the global size and offset differ in dimensions");
        }
        let (mut local, _turn) = ([1; 3], turns::take(self.origin()));
        // SAFETY: by the caller's promise; each list is null or has a size for every dimension.
        Status(unsafe {
            suggest(
                self.as_raw(),
                kernel.as_raw(),
                count(global)?,
                pointer(offset),
                pointer(global),
                local.as_mut_ptr(),
            )
        })
        .check(CALL)?;
        local[global.len()..].fill(1);
        if local.contains(&0) {
            return Err(Error::new(CALL, Cause::BadAnswer("a local size of zero")));
        }
        Ok(local)
    }

    /// Runs a kernel as one work item.
    ///
    /// # Safety
    /// As for [`enqueue_kernel`](Self::enqueue_kernel).
    #[deprecated = "since OpenCL 2.0; use `enqueue_kernel`"]
    #[doc(alias = "clEnqueueTask")]
    pub unsafe fn enqueue_task(&self, kernel: &Kernel, events: Events<'_>) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe { enqueue!(self, events, clEnqueueTask(kernel.as_raw())) }
    }

    /// Runs a closure as a command, on a device that has native kernels. It gets the address of
    /// each buffer's contents.
    ///
    /// # Safety
    /// The buffers belong to this context, and no mapping or unordered command uses them.
    #[doc(alias = "clEnqueueNativeKernel")]
    pub unsafe fn enqueue_native_kernel<F>(
        &self,
        buffers: &[&Mem],
        function: F,
        events: Events<'_>,
    ) -> Result<()>
    where
        F: FnOnce(&[*mut c_void]) + Send + 'static,
    {
        /// # Safety
        /// `block` is the driver's copy of the block made below, and is used once.
        unsafe extern "system" fn run<F: FnOnce(&[*mut c_void])>(block: *mut c_void) {
            // SAFETY: the block holds the closure, a count and that many addresses.
            let word = |index| unsafe { block.cast::<*mut c_void>().add(index).read_unaligned() };
            let addresses: List<_> = (2..2 + word(1).addr()).map(word).collect();
            // SAFETY: by the caller's promise.
            let function = unsafe { take::<F>(word(0)) };
            contain_panic(|| function(&addresses));
        }
        // A driver without native kernels may lack the entry point too, and loaders do not look.
        let kinds = self.info(info::queue::DEVICE)?.info(info::device::EXECUTION_CAPABILITIES)?;
        if !kinds.contains(crate::ExecCapabilities::NATIVE_KERNEL) {
            return crate::Status::INVALID_OPERATION.check("clEnqueueNativeKernel");
        }
        let raw = raw_list(buffers);
        give(function, |data| {
            let mut block = vec![data, ptr::without_provenance_mut(raw.len())];
            block.extend(raw.iter().map(|mem| mem.cast::<c_void>()));
            let (start, size) = (block.as_mut_ptr(), size_of_val(&block[..]));
            let slots: List<*const c_void> = (2..block.len())
                .map(|index| start.wrapping_add(index).cast_const().cast())
                .collect();
            // SAFETY: by the caller's promise; the driver copies the block and patches each slot.
            unsafe {
                enqueue!(
                    self,
                    events,
                    clEnqueueNativeKernel(
                        Some(run::<F>),
                        start.cast(),
                        size,
                        count(&raw)?,
                        pointer(&raw),
                        pointer(&slots).cast_mut(),
                    )
                )
            }
        })
    }
}
