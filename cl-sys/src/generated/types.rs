// Written by `cargo xtask regen-bindings`. Do not edit.

pub type cl_char = i8;
pub type cl_uchar = u8;
pub type cl_short = i16;
pub type cl_ushort = u16;
pub type cl_int = i32;
pub type cl_uint = u32;
pub type cl_long = i64;
pub type cl_ulong = u64;
pub type cl_half = u16;
pub type cl_float = f32;
pub type cl_double = f64;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_platform_id {
    _unused: [u8; 0],
}
pub type cl_platform_id = *mut _cl_platform_id;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_device_id {
    _unused: [u8; 0],
}
pub type cl_device_id = *mut _cl_device_id;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_context {
    _unused: [u8; 0],
}
pub type cl_context = *mut _cl_context;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_command_queue {
    _unused: [u8; 0],
}
pub type cl_command_queue = *mut _cl_command_queue;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_mem {
    _unused: [u8; 0],
}
pub type cl_mem = *mut _cl_mem;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_program {
    _unused: [u8; 0],
}
pub type cl_program = *mut _cl_program;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_kernel {
    _unused: [u8; 0],
}
pub type cl_kernel = *mut _cl_kernel;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_event {
    _unused: [u8; 0],
}
pub type cl_event = *mut _cl_event;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_sampler {
    _unused: [u8; 0],
}
pub type cl_sampler = *mut _cl_sampler;
pub type cl_bool = cl_uint;
pub type cl_bitfield = cl_ulong;
pub type cl_properties = cl_ulong;
pub type cl_device_type = cl_bitfield;
pub type cl_platform_info = cl_uint;
pub type cl_device_info = cl_uint;
pub type cl_device_fp_config = cl_bitfield;
pub type cl_device_mem_cache_type = cl_uint;
pub type cl_device_local_mem_type = cl_uint;
pub type cl_device_exec_capabilities = cl_bitfield;
pub type cl_device_svm_capabilities = cl_bitfield;
pub type cl_command_queue_properties = cl_bitfield;
pub type cl_device_partition_property = isize;
pub type cl_device_affinity_domain = cl_bitfield;
pub type cl_context_properties = isize;
pub type cl_context_info = cl_uint;
pub type cl_queue_properties = cl_properties;
pub type cl_command_queue_info = cl_uint;
pub type cl_channel_order = cl_uint;
pub type cl_channel_type = cl_uint;
pub type cl_mem_flags = cl_bitfield;
pub type cl_svm_mem_flags = cl_bitfield;
pub type cl_mem_object_type = cl_uint;
pub type cl_mem_info = cl_uint;
pub type cl_mem_migration_flags = cl_bitfield;
pub type cl_image_info = cl_uint;
pub type cl_buffer_create_type = cl_uint;
pub type cl_addressing_mode = cl_uint;
pub type cl_filter_mode = cl_uint;
pub type cl_sampler_info = cl_uint;
pub type cl_map_flags = cl_bitfield;
pub type cl_pipe_properties = isize;
pub type cl_pipe_info = cl_uint;
pub type cl_program_info = cl_uint;
pub type cl_program_build_info = cl_uint;
pub type cl_program_binary_type = cl_uint;
pub type cl_build_status = cl_int;
pub type cl_kernel_info = cl_uint;
pub type cl_kernel_arg_info = cl_uint;
pub type cl_kernel_arg_address_qualifier = cl_uint;
pub type cl_kernel_arg_access_qualifier = cl_uint;
pub type cl_kernel_arg_type_qualifier = cl_bitfield;
pub type cl_kernel_work_group_info = cl_uint;
pub type cl_kernel_sub_group_info = cl_uint;
pub type cl_event_info = cl_uint;
pub type cl_command_type = cl_uint;
pub type cl_profiling_info = cl_uint;
pub type cl_sampler_properties = cl_properties;
pub type cl_kernel_exec_info = cl_uint;
pub type cl_device_atomic_capabilities = cl_bitfield;
pub type cl_device_device_enqueue_capabilities = cl_bitfield;
pub type cl_khronos_vendor_id = cl_uint;
pub type cl_mem_properties = cl_properties;
pub type cl_version = cl_uint;
pub type cl_device_integer_dot_product_capabilities = cl_bitfield;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_image_format {
    pub image_channel_order: cl_channel_order,
    pub image_channel_data_type: cl_channel_type,
}
pub type cl_image_format = _cl_image_format;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_image_desc {
    pub image_type: cl_mem_object_type,
    pub image_width: usize,
    pub image_height: usize,
    pub image_depth: usize,
    pub image_array_size: usize,
    pub image_row_pitch: usize,
    pub image_slice_pitch: usize,
    pub num_mip_levels: cl_uint,
    pub num_samples: cl_uint,
    pub mem_object: cl_mem,
}
pub type cl_image_desc = _cl_image_desc;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_buffer_region {
    pub origin: usize,
    pub size: usize,
}
pub type cl_buffer_region = _cl_buffer_region;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_name_version {
    pub version: cl_version,
    pub name: [::core::ffi::c_char; 64usize],
}
pub type cl_name_version = _cl_name_version;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_device_integer_dot_product_acceleration_properties {
    pub signed_accelerated: cl_bool,
    pub unsigned_accelerated: cl_bool,
    pub mixed_signedness_accelerated: cl_bool,
    pub accumulating_saturating_signed_accelerated: cl_bool,
    pub accumulating_saturating_unsigned_accelerated: cl_bool,
    pub accumulating_saturating_mixed_signedness_accelerated: cl_bool,
}
pub type cl_device_integer_dot_product_acceleration_properties = _cl_device_integer_dot_product_acceleration_properties;
pub type cl_GLint = ::core::ffi::c_int;
pub type cl_GLenum = ::core::ffi::c_uint;
pub type cl_GLuint = ::core::ffi::c_uint;
pub type cl_gl_context_info = cl_uint;
pub type cl_gl_object_type = cl_uint;
pub type cl_gl_texture_info = cl_uint;
pub type cl_gl_platform_info = cl_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct __GLsync {
    _unused: [u8; 0],
}
pub type cl_GLsync = *mut __GLsync;
pub type cl_context_memory_initialize_khr = cl_bitfield;
pub type cl_device_terminate_capability_khr = cl_bitfield;
pub type cl_queue_properties_khr = cl_properties;
pub type cl_device_partition_property_ext = cl_ulong;
pub type cl_mem_migration_flags_ext = cl_bitfield;
pub type cl_image_pitch_info_qcom = cl_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_mem_ext_host_ptr {
    pub allocation_type: cl_uint,
    pub host_cache_policy: cl_uint,
}
pub type cl_mem_ext_host_ptr = _cl_mem_ext_host_ptr;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_mem_ion_host_ptr {
    pub ext_host_ptr: cl_mem_ext_host_ptr,
    pub ion_filedesc: ::core::ffi::c_int,
    pub ion_hostptr: *mut ::core::ffi::c_void,
}
pub type cl_mem_ion_host_ptr = _cl_mem_ion_host_ptr;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_mem_android_native_buffer_host_ptr {
    pub ext_host_ptr: cl_mem_ext_host_ptr,
    pub anb_ptr: *mut ::core::ffi::c_void,
}
pub type cl_mem_android_native_buffer_host_ptr = _cl_mem_android_native_buffer_host_ptr;
pub type cl_mipmap_filter_mode_img = cl_uint;
pub type cl_queue_priority_khr = cl_uint;
pub type cl_queue_throttle_khr = cl_uint;
pub type cl_version_khr = cl_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_name_version_khr {
    pub version: cl_version_khr,
    pub name: [::core::ffi::c_char; 64usize],
}
pub type cl_name_version_khr = _cl_name_version_khr;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_device_pci_bus_info_khr {
    pub pci_domain: cl_uint,
    pub pci_bus: cl_uint,
    pub pci_device: cl_uint,
    pub pci_function: cl_uint,
}
pub type cl_device_pci_bus_info_khr = _cl_device_pci_bus_info_khr;
pub type cl_device_integer_dot_product_capabilities_khr = cl_bitfield;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_device_integer_dot_product_acceleration_properties_khr {
    pub signed_accelerated: cl_bool,
    pub unsigned_accelerated: cl_bool,
    pub mixed_signedness_accelerated: cl_bool,
    pub accumulating_saturating_signed_accelerated: cl_bool,
    pub accumulating_saturating_unsigned_accelerated: cl_bool,
    pub accumulating_saturating_mixed_signedness_accelerated: cl_bool,
}
pub type cl_device_integer_dot_product_acceleration_properties_khr = _cl_device_integer_dot_product_acceleration_properties_khr;
pub type cl_external_memory_handle_type_khr = cl_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_semaphore_khr {
    _unused: [u8; 0],
}
pub type cl_semaphore_khr = *mut _cl_semaphore_khr;
pub type cl_external_semaphore_handle_type_khr = cl_uint;
pub type cl_semaphore_reimport_properties_khr = cl_properties;
pub type cl_semaphore_properties_khr = cl_properties;
pub type cl_semaphore_info_khr = cl_uint;
pub type cl_semaphore_type_khr = cl_uint;
pub type cl_semaphore_payload_khr = cl_ulong;
pub type cl_import_properties_arm = isize;
pub type cl_svm_mem_flags_arm = cl_bitfield;
pub type cl_kernel_exec_info_arm = cl_uint;
pub type cl_device_svm_capabilities_arm = cl_bitfield;
pub type cl_device_scheduling_controls_capabilities_arm = cl_bitfield;
pub type cl_device_controlled_termination_capabilities_arm = cl_bitfield;
pub type cl_device_feature_capabilities_intel = cl_bitfield;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_accelerator_intel {
    _unused: [u8; 0],
}
pub type cl_accelerator_intel = *mut _cl_accelerator_intel;
pub type cl_accelerator_type_intel = cl_uint;
pub type cl_accelerator_info_intel = cl_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_motion_estimation_desc_intel {
    pub mb_block_type: cl_uint,
    pub subpixel_mode: cl_uint,
    pub sad_adjust_mode: cl_uint,
    pub search_path_type: cl_uint,
}
pub type cl_motion_estimation_desc_intel = _cl_motion_estimation_desc_intel;
pub type cl_diagnostic_verbose_level_intel = cl_bitfield;
pub type cl_device_unified_shared_memory_capabilities_intel = cl_bitfield;
pub type cl_mem_properties_intel = cl_properties;
pub type cl_mem_alloc_flags_intel = cl_bitfield;
pub type cl_mem_info_intel = cl_uint;
pub type cl_unified_shared_memory_type_intel = cl_uint;
pub type cl_mem_advice_intel = cl_uint;
pub type cl_command_queue_capabilities_intel = cl_bitfield;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_queue_family_properties_intel {
    pub properties: cl_command_queue_properties,
    pub capabilities: cl_command_queue_capabilities_intel,
    pub count: cl_uint,
    pub name: [::core::ffi::c_char; 64usize],
}
pub type cl_queue_family_properties_intel = _cl_queue_family_properties_intel;
pub type cl_image_requirements_info_ext = cl_uint;
pub type cl_icdl_info = cl_uint;
pub type cl_device_fp_atomic_capabilities_ext = cl_bitfield;
pub type cl_device_kernel_clock_capabilities_khr = cl_bitfield;
pub type cl_mem_device_address_ext = cl_ulong;
pub type cl_context_safety_properties_img = cl_bitfield;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _cl_kernel_allocation_info_intel {
    pub base: *mut ::core::ffi::c_void,
    pub size: usize,
    pub type_: cl_unified_shared_memory_type_intel,
    pub arg_index: cl_int,
}
pub type cl_kernel_allocation_info_intel = _cl_kernel_allocation_info_intel;
pub type cl_perf_hint_qcom = cl_uint;
