// Written by `cargo xtask regen-bindings`. Do not edit.

/// Calls the macro `$with` with the signature of every entry of [`Api`](crate::Api).
///
/// The rows match this pattern, and expect `cl_sys::*` to be in scope:
///
/// ```text
/// $(fn $name:ident($($arg:ident: $ty:ty),* $(,)?) -> $ret:ty, since($major:literal, $minor:literal);)*
/// ```
#[macro_export]
macro_rules! core_functions {
    ($with:path) => { $with! {
        fn clGetPlatformIDs(
            num_entries: cl_uint,
            platforms: *mut cl_platform_id,
            num_platforms: *mut cl_uint
        ) -> cl_int, since(1, 0);
        fn clGetPlatformInfo(
            platform: cl_platform_id,
            param_name: cl_platform_info,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(1, 0);
        fn clGetDeviceIDs(
            platform: cl_platform_id,
            device_type: cl_device_type,
            num_entries: cl_uint,
            devices: *mut cl_device_id,
            num_devices: *mut cl_uint
        ) -> cl_int, since(1, 0);
        fn clGetDeviceInfo(
            device: cl_device_id,
            param_name: cl_device_info,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(1, 0);
        fn clCreateSubDevices(
            in_device: cl_device_id,
            properties: *const cl_device_partition_property,
            num_devices: cl_uint,
            out_devices: *mut cl_device_id,
            num_devices_ret: *mut cl_uint
        ) -> cl_int, since(1, 2);
        fn clRetainDevice(device: cl_device_id) -> cl_int, since(1, 2);
        fn clReleaseDevice(device: cl_device_id) -> cl_int, since(1, 2);
        fn clSetDefaultDeviceCommandQueue(
            context: cl_context,
            device: cl_device_id,
            command_queue: cl_command_queue
        ) -> cl_int, since(2, 1);
        fn clGetDeviceAndHostTimer(
            device: cl_device_id,
            device_timestamp: *mut cl_ulong,
            host_timestamp: *mut cl_ulong
        ) -> cl_int, since(2, 1);
        fn clGetHostTimer(device: cl_device_id, host_timestamp: *mut cl_ulong) -> cl_int, since(2, 1);
        fn clCreateContext(
            properties: *const cl_context_properties,
            num_devices: cl_uint,
            devices: *const cl_device_id,
            pfn_notify: ::core::option::Option<
                unsafe extern "system" fn(
                    errinfo: *const ::core::ffi::c_char,
                    private_info: *const ::core::ffi::c_void,
                    cb: usize,
                    user_data: *mut ::core::ffi::c_void,
                ),
            >,
            user_data: *mut ::core::ffi::c_void,
            errcode_ret: *mut cl_int
        ) -> cl_context, since(1, 0);
        fn clCreateContextFromType(
            properties: *const cl_context_properties,
            device_type: cl_device_type,
            pfn_notify: ::core::option::Option<
                unsafe extern "system" fn(
                    errinfo: *const ::core::ffi::c_char,
                    private_info: *const ::core::ffi::c_void,
                    cb: usize,
                    user_data: *mut ::core::ffi::c_void,
                ),
            >,
            user_data: *mut ::core::ffi::c_void,
            errcode_ret: *mut cl_int
        ) -> cl_context, since(1, 0);
        fn clRetainContext(context: cl_context) -> cl_int, since(1, 0);
        fn clReleaseContext(context: cl_context) -> cl_int, since(1, 0);
        fn clGetContextInfo(
            context: cl_context,
            param_name: cl_context_info,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(1, 0);
        fn clSetContextDestructorCallback(
            context: cl_context,
            pfn_notify: ::core::option::Option<
                unsafe extern "system" fn(
                    context: cl_context,
                    user_data: *mut ::core::ffi::c_void,
                ),
            >,
            user_data: *mut ::core::ffi::c_void
        ) -> cl_int, since(3, 0);
        fn clCreateCommandQueueWithProperties(
            context: cl_context,
            device: cl_device_id,
            properties: *const cl_queue_properties,
            errcode_ret: *mut cl_int
        ) -> cl_command_queue, since(2, 0);
        fn clRetainCommandQueue(command_queue: cl_command_queue) -> cl_int, since(1, 0);
        fn clReleaseCommandQueue(command_queue: cl_command_queue) -> cl_int, since(1, 0);
        fn clGetCommandQueueInfo(
            command_queue: cl_command_queue,
            param_name: cl_command_queue_info,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(1, 0);
        fn clCreateBuffer(
            context: cl_context,
            flags: cl_mem_flags,
            size: usize,
            host_ptr: *mut ::core::ffi::c_void,
            errcode_ret: *mut cl_int
        ) -> cl_mem, since(1, 0);
        fn clCreateSubBuffer(
            buffer: cl_mem,
            flags: cl_mem_flags,
            buffer_create_type: cl_buffer_create_type,
            buffer_create_info: *const ::core::ffi::c_void,
            errcode_ret: *mut cl_int
        ) -> cl_mem, since(1, 1);
        fn clCreateImage(
            context: cl_context,
            flags: cl_mem_flags,
            image_format: *const cl_image_format,
            image_desc: *const cl_image_desc,
            host_ptr: *mut ::core::ffi::c_void,
            errcode_ret: *mut cl_int
        ) -> cl_mem, since(1, 2);
        fn clCreatePipe(
            context: cl_context,
            flags: cl_mem_flags,
            pipe_packet_size: cl_uint,
            pipe_max_packets: cl_uint,
            properties: *const cl_pipe_properties,
            errcode_ret: *mut cl_int
        ) -> cl_mem, since(2, 0);
        fn clCreateBufferWithProperties(
            context: cl_context,
            properties: *const cl_mem_properties,
            flags: cl_mem_flags,
            size: usize,
            host_ptr: *mut ::core::ffi::c_void,
            errcode_ret: *mut cl_int
        ) -> cl_mem, since(3, 0);
        fn clCreateImageWithProperties(
            context: cl_context,
            properties: *const cl_mem_properties,
            flags: cl_mem_flags,
            image_format: *const cl_image_format,
            image_desc: *const cl_image_desc,
            host_ptr: *mut ::core::ffi::c_void,
            errcode_ret: *mut cl_int
        ) -> cl_mem, since(3, 0);
        fn clRetainMemObject(memobj: cl_mem) -> cl_int, since(1, 0);
        fn clReleaseMemObject(memobj: cl_mem) -> cl_int, since(1, 0);
        fn clGetSupportedImageFormats(
            context: cl_context,
            flags: cl_mem_flags,
            image_type: cl_mem_object_type,
            num_entries: cl_uint,
            image_formats: *mut cl_image_format,
            num_image_formats: *mut cl_uint
        ) -> cl_int, since(1, 0);
        fn clGetMemObjectInfo(
            memobj: cl_mem,
            param_name: cl_mem_info,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(1, 0);
        fn clGetImageInfo(
            image: cl_mem,
            param_name: cl_image_info,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(1, 0);
        fn clGetPipeInfo(
            pipe: cl_mem,
            param_name: cl_pipe_info,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(2, 0);
        fn clSetMemObjectDestructorCallback(
            memobj: cl_mem,
            pfn_notify: ::core::option::Option<
                unsafe extern "system" fn(
                    memobj: cl_mem,
                    user_data: *mut ::core::ffi::c_void,
                ),
            >,
            user_data: *mut ::core::ffi::c_void
        ) -> cl_int, since(1, 1);
        fn clSVMAlloc(
            context: cl_context,
            flags: cl_svm_mem_flags,
            size: usize,
            alignment: cl_uint
        ) -> *mut ::core::ffi::c_void, since(2, 0);
        fn clSVMFree(context: cl_context, svm_pointer: *mut ::core::ffi::c_void) -> (), since(2, 0);
        fn clCreateSamplerWithProperties(
            context: cl_context,
            sampler_properties: *const cl_sampler_properties,
            errcode_ret: *mut cl_int
        ) -> cl_sampler, since(2, 0);
        fn clRetainSampler(sampler: cl_sampler) -> cl_int, since(1, 0);
        fn clReleaseSampler(sampler: cl_sampler) -> cl_int, since(1, 0);
        fn clGetSamplerInfo(
            sampler: cl_sampler,
            param_name: cl_sampler_info,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(1, 0);
        fn clCreateProgramWithSource(
            context: cl_context,
            count: cl_uint,
            strings: *mut *const ::core::ffi::c_char,
            lengths: *const usize,
            errcode_ret: *mut cl_int
        ) -> cl_program, since(1, 0);
        fn clCreateProgramWithBinary(
            context: cl_context,
            num_devices: cl_uint,
            device_list: *const cl_device_id,
            lengths: *const usize,
            binaries: *mut *const ::core::ffi::c_uchar,
            binary_status: *mut cl_int,
            errcode_ret: *mut cl_int
        ) -> cl_program, since(1, 0);
        fn clCreateProgramWithBuiltInKernels(
            context: cl_context,
            num_devices: cl_uint,
            device_list: *const cl_device_id,
            kernel_names: *const ::core::ffi::c_char,
            errcode_ret: *mut cl_int
        ) -> cl_program, since(1, 2);
        fn clCreateProgramWithIL(
            context: cl_context,
            il: *const ::core::ffi::c_void,
            length: usize,
            errcode_ret: *mut cl_int
        ) -> cl_program, since(2, 1);
        fn clRetainProgram(program: cl_program) -> cl_int, since(1, 0);
        fn clReleaseProgram(program: cl_program) -> cl_int, since(1, 0);
        fn clBuildProgram(
            program: cl_program,
            num_devices: cl_uint,
            device_list: *const cl_device_id,
            options: *const ::core::ffi::c_char,
            pfn_notify: ::core::option::Option<
                unsafe extern "system" fn(
                    program: cl_program,
                    user_data: *mut ::core::ffi::c_void,
                ),
            >,
            user_data: *mut ::core::ffi::c_void
        ) -> cl_int, since(1, 0);
        fn clCompileProgram(
            program: cl_program,
            num_devices: cl_uint,
            device_list: *const cl_device_id,
            options: *const ::core::ffi::c_char,
            num_input_headers: cl_uint,
            input_headers: *const cl_program,
            header_include_names: *mut *const ::core::ffi::c_char,
            pfn_notify: ::core::option::Option<
                unsafe extern "system" fn(
                    program: cl_program,
                    user_data: *mut ::core::ffi::c_void,
                ),
            >,
            user_data: *mut ::core::ffi::c_void
        ) -> cl_int, since(1, 2);
        fn clLinkProgram(
            context: cl_context,
            num_devices: cl_uint,
            device_list: *const cl_device_id,
            options: *const ::core::ffi::c_char,
            num_input_programs: cl_uint,
            input_programs: *const cl_program,
            pfn_notify: ::core::option::Option<
                unsafe extern "system" fn(
                    program: cl_program,
                    user_data: *mut ::core::ffi::c_void,
                ),
            >,
            user_data: *mut ::core::ffi::c_void,
            errcode_ret: *mut cl_int
        ) -> cl_program, since(1, 2);
        fn clSetProgramReleaseCallback(
            program: cl_program,
            pfn_notify: ::core::option::Option<
                unsafe extern "system" fn(
                    program: cl_program,
                    user_data: *mut ::core::ffi::c_void,
                ),
            >,
            user_data: *mut ::core::ffi::c_void
        ) -> cl_int, since(2, 2);
        fn clSetProgramSpecializationConstant(
            program: cl_program,
            spec_id: cl_uint,
            spec_size: usize,
            spec_value: *const ::core::ffi::c_void
        ) -> cl_int, since(2, 2);
        fn clUnloadPlatformCompiler(platform: cl_platform_id) -> cl_int, since(1, 2);
        fn clGetProgramInfo(
            program: cl_program,
            param_name: cl_program_info,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(1, 0);
        fn clGetProgramBuildInfo(
            program: cl_program,
            device: cl_device_id,
            param_name: cl_program_build_info,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(1, 0);
        fn clCreateKernel(
            program: cl_program,
            kernel_name: *const ::core::ffi::c_char,
            errcode_ret: *mut cl_int
        ) -> cl_kernel, since(1, 0);
        fn clCreateKernelsInProgram(
            program: cl_program,
            num_kernels: cl_uint,
            kernels: *mut cl_kernel,
            num_kernels_ret: *mut cl_uint
        ) -> cl_int, since(1, 0);
        fn clCloneKernel(source_kernel: cl_kernel, errcode_ret: *mut cl_int) -> cl_kernel, since(2, 1);
        fn clRetainKernel(kernel: cl_kernel) -> cl_int, since(1, 0);
        fn clReleaseKernel(kernel: cl_kernel) -> cl_int, since(1, 0);
        fn clSetKernelArg(
            kernel: cl_kernel,
            arg_index: cl_uint,
            arg_size: usize,
            arg_value: *const ::core::ffi::c_void
        ) -> cl_int, since(1, 0);
        fn clSetKernelArgSVMPointer(
            kernel: cl_kernel,
            arg_index: cl_uint,
            arg_value: *const ::core::ffi::c_void
        ) -> cl_int, since(2, 0);
        fn clSetKernelExecInfo(
            kernel: cl_kernel,
            param_name: cl_kernel_exec_info,
            param_value_size: usize,
            param_value: *const ::core::ffi::c_void
        ) -> cl_int, since(2, 0);
        fn clGetKernelInfo(
            kernel: cl_kernel,
            param_name: cl_kernel_info,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(1, 0);
        fn clGetKernelArgInfo(
            kernel: cl_kernel,
            arg_indx: cl_uint,
            param_name: cl_kernel_arg_info,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(1, 2);
        fn clGetKernelWorkGroupInfo(
            kernel: cl_kernel,
            device: cl_device_id,
            param_name: cl_kernel_work_group_info,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(1, 0);
        fn clGetKernelSubGroupInfo(
            kernel: cl_kernel,
            device: cl_device_id,
            param_name: cl_kernel_sub_group_info,
            input_value_size: usize,
            input_value: *const ::core::ffi::c_void,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(2, 1);
        fn clWaitForEvents(num_events: cl_uint, event_list: *const cl_event) -> cl_int, since(1, 0);
        fn clGetEventInfo(
            event: cl_event,
            param_name: cl_event_info,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(1, 0);
        fn clCreateUserEvent(context: cl_context, errcode_ret: *mut cl_int) -> cl_event, since(1, 1);
        fn clRetainEvent(event: cl_event) -> cl_int, since(1, 0);
        fn clReleaseEvent(event: cl_event) -> cl_int, since(1, 0);
        fn clSetUserEventStatus(event: cl_event, execution_status: cl_int) -> cl_int, since(1, 1);
        fn clSetEventCallback(
            event: cl_event,
            command_exec_callback_type: cl_int,
            pfn_notify: ::core::option::Option<
                unsafe extern "system" fn(
                    event: cl_event,
                    event_command_status: cl_int,
                    user_data: *mut ::core::ffi::c_void,
                ),
            >,
            user_data: *mut ::core::ffi::c_void
        ) -> cl_int, since(1, 1);
        fn clGetEventProfilingInfo(
            event: cl_event,
            param_name: cl_profiling_info,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(1, 0);
        fn clFlush(command_queue: cl_command_queue) -> cl_int, since(1, 0);
        fn clFinish(command_queue: cl_command_queue) -> cl_int, since(1, 0);
        fn clEnqueueReadBuffer(
            command_queue: cl_command_queue,
            buffer: cl_mem,
            blocking_read: cl_bool,
            offset: usize,
            size: usize,
            ptr: *mut ::core::ffi::c_void,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 0);
        fn clEnqueueReadBufferRect(
            command_queue: cl_command_queue,
            buffer: cl_mem,
            blocking_read: cl_bool,
            buffer_origin: *const usize,
            host_origin: *const usize,
            region: *const usize,
            buffer_row_pitch: usize,
            buffer_slice_pitch: usize,
            host_row_pitch: usize,
            host_slice_pitch: usize,
            ptr: *mut ::core::ffi::c_void,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 1);
        fn clEnqueueWriteBuffer(
            command_queue: cl_command_queue,
            buffer: cl_mem,
            blocking_write: cl_bool,
            offset: usize,
            size: usize,
            ptr: *const ::core::ffi::c_void,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 0);
        fn clEnqueueWriteBufferRect(
            command_queue: cl_command_queue,
            buffer: cl_mem,
            blocking_write: cl_bool,
            buffer_origin: *const usize,
            host_origin: *const usize,
            region: *const usize,
            buffer_row_pitch: usize,
            buffer_slice_pitch: usize,
            host_row_pitch: usize,
            host_slice_pitch: usize,
            ptr: *const ::core::ffi::c_void,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 1);
        fn clEnqueueFillBuffer(
            command_queue: cl_command_queue,
            buffer: cl_mem,
            pattern: *const ::core::ffi::c_void,
            pattern_size: usize,
            offset: usize,
            size: usize,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 2);
        fn clEnqueueCopyBuffer(
            command_queue: cl_command_queue,
            src_buffer: cl_mem,
            dst_buffer: cl_mem,
            src_offset: usize,
            dst_offset: usize,
            size: usize,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 0);
        fn clEnqueueCopyBufferRect(
            command_queue: cl_command_queue,
            src_buffer: cl_mem,
            dst_buffer: cl_mem,
            src_origin: *const usize,
            dst_origin: *const usize,
            region: *const usize,
            src_row_pitch: usize,
            src_slice_pitch: usize,
            dst_row_pitch: usize,
            dst_slice_pitch: usize,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 1);
        fn clEnqueueReadImage(
            command_queue: cl_command_queue,
            image: cl_mem,
            blocking_read: cl_bool,
            origin: *const usize,
            region: *const usize,
            row_pitch: usize,
            slice_pitch: usize,
            ptr: *mut ::core::ffi::c_void,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 0);
        fn clEnqueueWriteImage(
            command_queue: cl_command_queue,
            image: cl_mem,
            blocking_write: cl_bool,
            origin: *const usize,
            region: *const usize,
            input_row_pitch: usize,
            input_slice_pitch: usize,
            ptr: *const ::core::ffi::c_void,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 0);
        fn clEnqueueFillImage(
            command_queue: cl_command_queue,
            image: cl_mem,
            fill_color: *const ::core::ffi::c_void,
            origin: *const usize,
            region: *const usize,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 2);
        fn clEnqueueCopyImage(
            command_queue: cl_command_queue,
            src_image: cl_mem,
            dst_image: cl_mem,
            src_origin: *const usize,
            dst_origin: *const usize,
            region: *const usize,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 0);
        fn clEnqueueCopyImageToBuffer(
            command_queue: cl_command_queue,
            src_image: cl_mem,
            dst_buffer: cl_mem,
            src_origin: *const usize,
            region: *const usize,
            dst_offset: usize,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 0);
        fn clEnqueueCopyBufferToImage(
            command_queue: cl_command_queue,
            src_buffer: cl_mem,
            dst_image: cl_mem,
            src_offset: usize,
            dst_origin: *const usize,
            region: *const usize,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 0);
        fn clEnqueueMapBuffer(
            command_queue: cl_command_queue,
            buffer: cl_mem,
            blocking_map: cl_bool,
            map_flags: cl_map_flags,
            offset: usize,
            size: usize,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event,
            errcode_ret: *mut cl_int
        ) -> *mut ::core::ffi::c_void, since(1, 0);
        fn clEnqueueMapImage(
            command_queue: cl_command_queue,
            image: cl_mem,
            blocking_map: cl_bool,
            map_flags: cl_map_flags,
            origin: *const usize,
            region: *const usize,
            image_row_pitch: *mut usize,
            image_slice_pitch: *mut usize,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event,
            errcode_ret: *mut cl_int
        ) -> *mut ::core::ffi::c_void, since(1, 0);
        fn clEnqueueUnmapMemObject(
            command_queue: cl_command_queue,
            memobj: cl_mem,
            mapped_ptr: *mut ::core::ffi::c_void,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 0);
        fn clEnqueueMigrateMemObjects(
            command_queue: cl_command_queue,
            num_mem_objects: cl_uint,
            mem_objects: *const cl_mem,
            flags: cl_mem_migration_flags,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 2);
        fn clEnqueueNDRangeKernel(
            command_queue: cl_command_queue,
            kernel: cl_kernel,
            work_dim: cl_uint,
            global_work_offset: *const usize,
            global_work_size: *const usize,
            local_work_size: *const usize,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 0);
        fn clEnqueueNativeKernel(
            command_queue: cl_command_queue,
            user_func: ::core::option::Option<
                unsafe extern "system" fn(arg1: *mut ::core::ffi::c_void),
            >,
            args: *mut ::core::ffi::c_void,
            cb_args: usize,
            num_mem_objects: cl_uint,
            mem_list: *const cl_mem,
            args_mem_loc: *mut *const ::core::ffi::c_void,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 0);
        fn clEnqueueMarkerWithWaitList(
            command_queue: cl_command_queue,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 2);
        fn clEnqueueBarrierWithWaitList(
            command_queue: cl_command_queue,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 2);
        fn clEnqueueSVMFree(
            command_queue: cl_command_queue,
            num_svm_pointers: cl_uint,
            svm_pointers: *mut *mut ::core::ffi::c_void,
            pfn_free_func: ::core::option::Option<
                unsafe extern "system" fn(
                    queue: cl_command_queue,
                    num_svm_pointers: cl_uint,
                    svm_pointers: *mut *mut ::core::ffi::c_void,
                    user_data: *mut ::core::ffi::c_void,
                ),
            >,
            user_data: *mut ::core::ffi::c_void,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(2, 0);
        fn clEnqueueSVMMemcpy(
            command_queue: cl_command_queue,
            blocking_copy: cl_bool,
            dst_ptr: *mut ::core::ffi::c_void,
            src_ptr: *const ::core::ffi::c_void,
            size: usize,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(2, 0);
        fn clEnqueueSVMMemFill(
            command_queue: cl_command_queue,
            svm_ptr: *mut ::core::ffi::c_void,
            pattern: *const ::core::ffi::c_void,
            pattern_size: usize,
            size: usize,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(2, 0);
        fn clEnqueueSVMMap(
            command_queue: cl_command_queue,
            blocking_map: cl_bool,
            flags: cl_map_flags,
            svm_ptr: *mut ::core::ffi::c_void,
            size: usize,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(2, 0);
        fn clEnqueueSVMUnmap(
            command_queue: cl_command_queue,
            svm_ptr: *mut ::core::ffi::c_void,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(2, 0);
        fn clEnqueueSVMMigrateMem(
            command_queue: cl_command_queue,
            num_svm_pointers: cl_uint,
            svm_pointers: *mut *const ::core::ffi::c_void,
            sizes: *const usize,
            flags: cl_mem_migration_flags,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(2, 1);
        fn clGetKernelSuggestedLocalWorkSize(
            command_queue: cl_command_queue,
            kernel: cl_kernel,
            work_dim: cl_uint,
            global_work_offset: *const usize,
            global_work_size: *const usize,
            suggested_local_work_size: *mut usize
        ) -> cl_int, since(3, 1);
        fn clGetExtensionFunctionAddressForPlatform(
            platform: cl_platform_id,
            func_name: *const ::core::ffi::c_char
        ) -> *mut ::core::ffi::c_void, since(1, 2);
        fn clCreateImage2D(
            context: cl_context,
            flags: cl_mem_flags,
            image_format: *const cl_image_format,
            image_width: usize,
            image_height: usize,
            image_row_pitch: usize,
            host_ptr: *mut ::core::ffi::c_void,
            errcode_ret: *mut cl_int
        ) -> cl_mem, since(1, 0);
        fn clCreateImage3D(
            context: cl_context,
            flags: cl_mem_flags,
            image_format: *const cl_image_format,
            image_width: usize,
            image_height: usize,
            image_depth: usize,
            image_row_pitch: usize,
            image_slice_pitch: usize,
            host_ptr: *mut ::core::ffi::c_void,
            errcode_ret: *mut cl_int
        ) -> cl_mem, since(1, 0);
        fn clEnqueueMarker(command_queue: cl_command_queue, event: *mut cl_event) -> cl_int, since(1, 0);
        fn clEnqueueWaitForEvents(
            command_queue: cl_command_queue,
            num_events: cl_uint,
            event_list: *const cl_event
        ) -> cl_int, since(1, 0);
        fn clEnqueueBarrier(command_queue: cl_command_queue) -> cl_int, since(1, 0);
        fn clUnloadCompiler() -> cl_int, since(1, 0);
        fn clGetExtensionFunctionAddress(
            func_name: *const ::core::ffi::c_char
        ) -> *mut ::core::ffi::c_void, since(1, 0);
        fn clCreateCommandQueue(
            context: cl_context,
            device: cl_device_id,
            properties: cl_command_queue_properties,
            errcode_ret: *mut cl_int
        ) -> cl_command_queue, since(1, 0);
        fn clCreateSampler(
            context: cl_context,
            normalized_coords: cl_bool,
            addressing_mode: cl_addressing_mode,
            filter_mode: cl_filter_mode,
            errcode_ret: *mut cl_int
        ) -> cl_sampler, since(1, 0);
        fn clEnqueueTask(
            command_queue: cl_command_queue,
            kernel: cl_kernel,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 0);
        fn clCreateFromGLBuffer(
            context: cl_context,
            flags: cl_mem_flags,
            bufobj: cl_GLuint,
            errcode_ret: *mut cl_int
        ) -> cl_mem, since(1, 0);
        fn clCreateFromGLTexture(
            context: cl_context,
            flags: cl_mem_flags,
            target: cl_GLenum,
            miplevel: cl_GLint,
            texture: cl_GLuint,
            errcode_ret: *mut cl_int
        ) -> cl_mem, since(1, 2);
        fn clCreateFromGLRenderbuffer(
            context: cl_context,
            flags: cl_mem_flags,
            renderbuffer: cl_GLuint,
            errcode_ret: *mut cl_int
        ) -> cl_mem, since(1, 0);
        fn clGetGLObjectInfo(
            memobj: cl_mem,
            gl_object_type: *mut cl_gl_object_type,
            gl_object_name: *mut cl_GLuint
        ) -> cl_int, since(1, 0);
        fn clGetGLTextureInfo(
            memobj: cl_mem,
            param_name: cl_gl_texture_info,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(1, 0);
        fn clEnqueueAcquireGLObjects(
            command_queue: cl_command_queue,
            num_objects: cl_uint,
            mem_objects: *const cl_mem,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 0);
        fn clEnqueueReleaseGLObjects(
            command_queue: cl_command_queue,
            num_objects: cl_uint,
            mem_objects: *const cl_mem,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 0);
        fn clCreateFromGLTexture2D(
            context: cl_context,
            flags: cl_mem_flags,
            target: cl_GLenum,
            miplevel: cl_GLint,
            texture: cl_GLuint,
            errcode_ret: *mut cl_int
        ) -> cl_mem, since(1, 0);
        fn clCreateFromGLTexture3D(
            context: cl_context,
            flags: cl_mem_flags,
            target: cl_GLenum,
            miplevel: cl_GLint,
            texture: cl_GLuint,
            errcode_ret: *mut cl_int
        ) -> cl_mem, since(1, 0);
    } };
}

/// Calls the macro `$with` with the signature of every entry of [`Extensions`](crate::Extensions).
///
/// The rows match this pattern, and expect `cl_sys::*` to be in scope:
///
/// ```text
/// $(fn $name:ident($($arg:ident: $ty:ty),* $(,)?) -> $ret:ty, since($major:literal, $minor:literal);)*
/// ```
#[macro_export]
macro_rules! extension_functions {
    ($with:path) => { $with! {
        fn clGetGLContextInfoKHR(
            properties: *const cl_context_properties,
            param_name: cl_gl_context_info,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(1, 0);
        fn clCreateEventFromGLsyncKHR(
            context: cl_context,
            sync: cl_GLsync,
            errcode_ret: *mut cl_int
        ) -> cl_event, since(1, 1);
        fn clGetSupportedGLTextureFormatsINTEL(
            context: cl_context,
            flags: cl_mem_flags,
            image_type: cl_mem_object_type,
            num_entries: cl_uint,
            gl_formats: *mut cl_GLenum,
            num_texture_formats: *mut cl_uint
        ) -> cl_int, since(1, 0);
        fn clSetMemObjectDestructorAPPLE(
            memobj: cl_mem,
            pfn_notify: ::core::option::Option<
                unsafe extern "system" fn(
                    memobj: cl_mem,
                    user_data: *mut ::core::ffi::c_void,
                ),
            >,
            user_data: *mut ::core::ffi::c_void
        ) -> cl_int, since(1, 0);
        fn clLogMessagesToSystemLogAPPLE(
            errstr: *const ::core::ffi::c_char,
            private_info: *const ::core::ffi::c_void,
            cb: usize,
            user_data: *mut ::core::ffi::c_void
        ) -> (), since(1, 0);
        fn clLogMessagesToStdoutAPPLE(
            errstr: *const ::core::ffi::c_char,
            private_info: *const ::core::ffi::c_void,
            cb: usize,
            user_data: *mut ::core::ffi::c_void
        ) -> (), since(1, 0);
        fn clLogMessagesToStderrAPPLE(
            errstr: *const ::core::ffi::c_char,
            private_info: *const ::core::ffi::c_void,
            cb: usize,
            user_data: *mut ::core::ffi::c_void
        ) -> (), since(1, 0);
        fn clIcdGetPlatformIDsKHR(
            num_entries: cl_uint,
            platforms: *mut cl_platform_id,
            num_platforms: *mut cl_uint
        ) -> cl_int, since(1, 0);
        fn clIcdGetFunctionAddressForPlatformKHR(
            platform: cl_platform_id,
            func_name: *const ::core::ffi::c_char
        ) -> *mut ::core::ffi::c_void, since(1, 0);
        fn clIcdSetPlatformDispatchDataKHR(
            platform: cl_platform_id,
            dispatch_data: *mut ::core::ffi::c_void
        ) -> cl_int, since(1, 0);
        fn clCreateProgramWithILKHR(
            context: cl_context,
            il: *const ::core::ffi::c_void,
            length: usize,
            errcode_ret: *mut cl_int
        ) -> cl_program, since(1, 2);
        fn clTerminateContextKHR(context: cl_context) -> cl_int, since(1, 2);
        fn clCreateCommandQueueWithPropertiesKHR(
            context: cl_context,
            device: cl_device_id,
            properties: *const cl_queue_properties_khr,
            errcode_ret: *mut cl_int
        ) -> cl_command_queue, since(1, 2);
        fn clReleaseDeviceEXT(device: cl_device_id) -> cl_int, since(1, 1);
        fn clRetainDeviceEXT(device: cl_device_id) -> cl_int, since(1, 1);
        fn clCreateSubDevicesEXT(
            in_device: cl_device_id,
            properties: *const cl_device_partition_property_ext,
            num_entries: cl_uint,
            out_devices: *mut cl_device_id,
            num_devices: *mut cl_uint
        ) -> cl_int, since(1, 1);
        fn clEnqueueMigrateMemObjectEXT(
            command_queue: cl_command_queue,
            num_mem_objects: cl_uint,
            mem_objects: *const cl_mem,
            flags: cl_mem_migration_flags_ext,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 0);
        fn clGetDeviceImageInfoQCOM(
            device: cl_device_id,
            image_width: usize,
            image_height: usize,
            image_format: *const cl_image_format,
            param_name: cl_image_pitch_info_qcom,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(1, 0);
        fn clEnqueueAcquireGrallocObjectsIMG(
            command_queue: cl_command_queue,
            num_objects: cl_uint,
            mem_objects: *const cl_mem,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 2);
        fn clEnqueueReleaseGrallocObjectsIMG(
            command_queue: cl_command_queue,
            num_objects: cl_uint,
            mem_objects: *const cl_mem,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 2);
        fn clEnqueueGenerateMipmapIMG(
            command_queue: cl_command_queue,
            src_image: cl_mem,
            dst_image: cl_mem,
            mipmap_filter_mode: cl_mipmap_filter_mode_img,
            array_region: *const usize,
            mip_region: *const usize,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 2);
        fn clGetKernelSubGroupInfoKHR(
            in_kernel: cl_kernel,
            in_device: cl_device_id,
            param_name: cl_kernel_sub_group_info,
            input_value_size: usize,
            input_value: *const ::core::ffi::c_void,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(2, 0);
        fn clGetKernelSuggestedLocalWorkSizeKHR(
            command_queue: cl_command_queue,
            kernel: cl_kernel,
            work_dim: cl_uint,
            global_work_offset: *const usize,
            global_work_size: *const usize,
            suggested_local_work_size: *mut usize
        ) -> cl_int, since(3, 0);
        fn clEnqueueAcquireExternalMemObjectsKHR(
            command_queue: cl_command_queue,
            num_mem_objects: cl_uint,
            mem_objects: *const cl_mem,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(3, 0);
        fn clEnqueueReleaseExternalMemObjectsKHR(
            command_queue: cl_command_queue,
            num_mem_objects: cl_uint,
            mem_objects: *const cl_mem,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(3, 0);
        fn clGetSemaphoreHandleForTypeKHR(
            sema_object: cl_semaphore_khr,
            device: cl_device_id,
            handle_type: cl_external_semaphore_handle_type_khr,
            handle_size: usize,
            handle_ptr: *mut ::core::ffi::c_void,
            handle_size_ret: *mut usize
        ) -> cl_int, since(1, 2);
        fn clReImportSemaphoreSyncFdKHR(
            sema_object: cl_semaphore_khr,
            reimport_props: *mut cl_semaphore_reimport_properties_khr,
            fd: ::core::ffi::c_int
        ) -> cl_int, since(3, 0);
        fn clCreateSemaphoreWithPropertiesKHR(
            context: cl_context,
            sema_props: *const cl_semaphore_properties_khr,
            errcode_ret: *mut cl_int
        ) -> cl_semaphore_khr, since(1, 2);
        fn clEnqueueWaitSemaphoresKHR(
            command_queue: cl_command_queue,
            num_sema_objects: cl_uint,
            sema_objects: *const cl_semaphore_khr,
            sema_payload_list: *const cl_semaphore_payload_khr,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 2);
        fn clEnqueueSignalSemaphoresKHR(
            command_queue: cl_command_queue,
            num_sema_objects: cl_uint,
            sema_objects: *const cl_semaphore_khr,
            sema_payload_list: *const cl_semaphore_payload_khr,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 2);
        fn clGetSemaphoreInfoKHR(
            sema_object: cl_semaphore_khr,
            param_name: cl_semaphore_info_khr,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(1, 2);
        fn clReleaseSemaphoreKHR(sema_object: cl_semaphore_khr) -> cl_int, since(1, 2);
        fn clRetainSemaphoreKHR(sema_object: cl_semaphore_khr) -> cl_int, since(1, 2);
        fn clImportMemoryARM(
            context: cl_context,
            flags: cl_mem_flags,
            properties: *const cl_import_properties_arm,
            memory: *mut ::core::ffi::c_void,
            size: usize,
            errcode_ret: *mut cl_int
        ) -> cl_mem, since(1, 0);
        fn clSVMAllocARM(
            context: cl_context,
            flags: cl_svm_mem_flags_arm,
            size: usize,
            alignment: cl_uint
        ) -> *mut ::core::ffi::c_void, since(1, 2);
        fn clSVMFreeARM(context: cl_context, svm_pointer: *mut ::core::ffi::c_void) -> (), since(1, 2);
        fn clEnqueueSVMFreeARM(
            command_queue: cl_command_queue,
            num_svm_pointers: cl_uint,
            svm_pointers: *mut *mut ::core::ffi::c_void,
            pfn_free_func: ::core::option::Option<
                unsafe extern "system" fn(
                    queue: cl_command_queue,
                    num_svm_pointers: cl_uint,
                    svm_pointers: *mut *mut ::core::ffi::c_void,
                    user_data: *mut ::core::ffi::c_void,
                ),
            >,
            user_data: *mut ::core::ffi::c_void,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 2);
        fn clEnqueueSVMMemcpyARM(
            command_queue: cl_command_queue,
            blocking_copy: cl_bool,
            dst_ptr: *mut ::core::ffi::c_void,
            src_ptr: *const ::core::ffi::c_void,
            size: usize,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 2);
        fn clEnqueueSVMMemFillARM(
            command_queue: cl_command_queue,
            svm_ptr: *mut ::core::ffi::c_void,
            pattern: *const ::core::ffi::c_void,
            pattern_size: usize,
            size: usize,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 2);
        fn clEnqueueSVMMapARM(
            command_queue: cl_command_queue,
            blocking_map: cl_bool,
            flags: cl_map_flags,
            svm_ptr: *mut ::core::ffi::c_void,
            size: usize,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 2);
        fn clEnqueueSVMUnmapARM(
            command_queue: cl_command_queue,
            svm_ptr: *mut ::core::ffi::c_void,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 2);
        fn clSetKernelArgSVMPointerARM(
            kernel: cl_kernel,
            arg_index: cl_uint,
            arg_value: *const ::core::ffi::c_void
        ) -> cl_int, since(1, 2);
        fn clSetKernelExecInfoARM(
            kernel: cl_kernel,
            param_name: cl_kernel_exec_info_arm,
            param_value_size: usize,
            param_value: *const ::core::ffi::c_void
        ) -> cl_int, since(1, 2);
        fn clCreateAcceleratorINTEL(
            context: cl_context,
            accelerator_type: cl_accelerator_type_intel,
            descriptor_size: usize,
            descriptor: *const ::core::ffi::c_void,
            errcode_ret: *mut cl_int
        ) -> cl_accelerator_intel, since(1, 2);
        fn clGetAcceleratorInfoINTEL(
            accelerator: cl_accelerator_intel,
            param_name: cl_accelerator_info_intel,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(1, 2);
        fn clRetainAcceleratorINTEL(accelerator: cl_accelerator_intel) -> cl_int, since(1, 2);
        fn clReleaseAcceleratorINTEL(accelerator: cl_accelerator_intel) -> cl_int, since(1, 2);
        fn clHostMemAllocINTEL(
            context: cl_context,
            properties: *const cl_mem_properties_intel,
            size: usize,
            alignment: cl_uint,
            errcode_ret: *mut cl_int
        ) -> *mut ::core::ffi::c_void, since(1, 0);
        fn clDeviceMemAllocINTEL(
            context: cl_context,
            device: cl_device_id,
            properties: *const cl_mem_properties_intel,
            size: usize,
            alignment: cl_uint,
            errcode_ret: *mut cl_int
        ) -> *mut ::core::ffi::c_void, since(1, 0);
        fn clSharedMemAllocINTEL(
            context: cl_context,
            device: cl_device_id,
            properties: *const cl_mem_properties_intel,
            size: usize,
            alignment: cl_uint,
            errcode_ret: *mut cl_int
        ) -> *mut ::core::ffi::c_void, since(1, 0);
        fn clMemFreeINTEL(context: cl_context, ptr: *mut ::core::ffi::c_void) -> cl_int, since(1, 0);
        fn clMemBlockingFreeINTEL(
            context: cl_context,
            ptr: *mut ::core::ffi::c_void
        ) -> cl_int, since(1, 0);
        fn clGetMemAllocInfoINTEL(
            context: cl_context,
            ptr: *const ::core::ffi::c_void,
            param_name: cl_mem_info_intel,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(1, 0);
        fn clSetKernelArgMemPointerINTEL(
            kernel: cl_kernel,
            arg_index: cl_uint,
            arg_value: *const ::core::ffi::c_void
        ) -> cl_int, since(1, 0);
        fn clEnqueueMemFillINTEL(
            command_queue: cl_command_queue,
            dst_ptr: *mut ::core::ffi::c_void,
            pattern: *const ::core::ffi::c_void,
            pattern_size: usize,
            size: usize,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 0);
        fn clEnqueueMemcpyINTEL(
            command_queue: cl_command_queue,
            blocking: cl_bool,
            dst_ptr: *mut ::core::ffi::c_void,
            src_ptr: *const ::core::ffi::c_void,
            size: usize,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 0);
        fn clEnqueueMemAdviseINTEL(
            command_queue: cl_command_queue,
            ptr: *const ::core::ffi::c_void,
            size: usize,
            advice: cl_mem_advice_intel,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 0);
        fn clEnqueueMigrateMemINTEL(
            command_queue: cl_command_queue,
            ptr: *const ::core::ffi::c_void,
            size: usize,
            flags: cl_mem_migration_flags,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 0);
        fn clEnqueueMemsetINTEL(
            command_queue: cl_command_queue,
            dst_ptr: *mut ::core::ffi::c_void,
            value: cl_int,
            size: usize,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 0);
        fn clCreateBufferWithPropertiesINTEL(
            context: cl_context,
            properties: *const cl_mem_properties_intel,
            flags: cl_mem_flags,
            size: usize,
            host_ptr: *mut ::core::ffi::c_void,
            errcode_ret: *mut cl_int
        ) -> cl_mem, since(1, 0);
        fn clEnqueueReadHostPipeINTEL(
            command_queue: cl_command_queue,
            program: cl_program,
            pipe_symbol: *const ::core::ffi::c_char,
            blocking_read: cl_bool,
            ptr: *mut ::core::ffi::c_void,
            size: usize,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 0);
        fn clEnqueueWriteHostPipeINTEL(
            command_queue: cl_command_queue,
            program: cl_program,
            pipe_symbol: *const ::core::ffi::c_char,
            blocking_write: cl_bool,
            ptr: *const ::core::ffi::c_void,
            size: usize,
            num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event,
            event: *mut cl_event
        ) -> cl_int, since(1, 0);
        fn clGetImageRequirementsInfoEXT(
            context: cl_context,
            properties: *const cl_mem_properties,
            flags: cl_mem_flags,
            image_format: *const cl_image_format,
            image_desc: *const cl_image_desc,
            param_name: cl_image_requirements_info_ext,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(3, 0);
        fn clGetICDLoaderInfoOCLICD(
            param_name: cl_icdl_info,
            param_value_size: usize,
            param_value: *mut ::core::ffi::c_void,
            param_value_size_ret: *mut usize
        ) -> cl_int, since(1, 0);
        fn clSetContentSizeBufferPoCL(buffer: cl_mem, content_size_buffer: cl_mem) -> cl_int, since(1, 0);
        fn clSetKernelArgDevicePointerEXT(
            kernel: cl_kernel,
            arg_index: cl_uint,
            arg_value: cl_mem_device_address_ext
        ) -> cl_int, since(3, 0);
        fn clCancelCommandsIMG(
            event_list: *const cl_event,
            num_events_in_list: usize
        ) -> cl_int, since(1, 0);
        fn clSetPerfHintQCOM(context: cl_context, perf_hint: cl_perf_hint_qcom) -> cl_int, since(1, 0);
    } };
}
