//! The platform and device queries: getter, key, constant, Rust type, first version. They are
//! macros so that `cl-hl` makes its getters from the same rows.

#[doc(hidden)]
#[macro_export]
macro_rules! platform_queries {
    ($with:ident) => {
        $with! {
            name, NAME = CL_PLATFORM_NAME: String, (1, 0);
            vendor, VENDOR = CL_PLATFORM_VENDOR: String, (1, 0);
            version_string, VERSION = CL_PLATFORM_VERSION: String, (1, 0);
            profile, PROFILE = CL_PLATFORM_PROFILE: String, (1, 0);
            /// Names separated by spaces.
            extensions, EXTENSIONS = CL_PLATFORM_EXTENSIONS: String, (1, 0);
            /// In nanoseconds.
            host_timer_resolution, HOST_TIMER_RESOLUTION = CL_PLATFORM_HOST_TIMER_RESOLUTION: u64, (2, 1);
            numeric_version, NUMERIC_VERSION = CL_PLATFORM_NUMERIC_VERSION: NumericVersion, (3, 0);
            extensions_with_version, EXTENSIONS_WITH_VERSION = CL_PLATFORM_EXTENSIONS_WITH_VERSION: Vec<NameVersion>, (3, 0);
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! device_queries {
    ($with:ident) => {
        $with! {
            name, NAME = CL_DEVICE_NAME: String, (1, 0);
            vendor, VENDOR = CL_DEVICE_VENDOR: String, (1, 0);
            version_string, VERSION = CL_DEVICE_VERSION: String, (1, 0);
            driver_version, DRIVER_VERSION = CL_DRIVER_VERSION: String, (1, 0);
            profile, PROFILE = CL_DEVICE_PROFILE: String, (1, 0);
            /// Names separated by spaces.
            extensions, EXTENSIONS = CL_DEVICE_EXTENSIONS: String, (1, 0);
            device_type, TYPE = CL_DEVICE_TYPE: DeviceType, (1, 0);
            platform, PLATFORM = CL_DEVICE_PLATFORM: Platform, (1, 0);
            available, AVAILABLE = CL_DEVICE_AVAILABLE: bool, (1, 0);
            compiler_available, COMPILER_AVAILABLE = CL_DEVICE_COMPILER_AVAILABLE: bool, (1, 0);
            endian_little, ENDIAN_LITTLE = CL_DEVICE_ENDIAN_LITTLE: bool, (1, 0);
            error_correction_support, ERROR_CORRECTION_SUPPORT = CL_DEVICE_ERROR_CORRECTION_SUPPORT: bool, (1, 0);
            image_support, IMAGE_SUPPORT = CL_DEVICE_IMAGE_SUPPORT: bool, (1, 0);
            vendor_id, VENDOR_ID = CL_DEVICE_VENDOR_ID: u32, (1, 0);
            max_compute_units, MAX_COMPUTE_UNITS = CL_DEVICE_MAX_COMPUTE_UNITS: u32, (1, 0);
            /// In MHz.
            max_clock_frequency, MAX_CLOCK_FREQUENCY = CL_DEVICE_MAX_CLOCK_FREQUENCY: u32, (1, 0);
            address_bits, ADDRESS_BITS = CL_DEVICE_ADDRESS_BITS: u32, (1, 0);
            max_work_item_dimensions, MAX_WORK_ITEM_DIMENSIONS = CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: u32, (1, 0);
            max_work_item_sizes, MAX_WORK_ITEM_SIZES = CL_DEVICE_MAX_WORK_ITEM_SIZES: Vec<usize>, (1, 0);
            /// This is the name that OpenCL 3.1 gives `CL_DEVICE_MAX_WORK_ITEM_SIZES`.
            max_work_group_sizes, MAX_WORK_GROUP_SIZES = CL_DEVICE_MAX_WORK_GROUP_SIZES: Vec<usize>, (1, 0);
            max_work_group_size, MAX_WORK_GROUP_SIZE = CL_DEVICE_MAX_WORK_GROUP_SIZE: usize, (1, 0);
            max_parameter_size, MAX_PARAMETER_SIZE = CL_DEVICE_MAX_PARAMETER_SIZE: usize, (1, 0);
            /// In nanoseconds.
            profiling_timer_resolution, PROFILING_TIMER_RESOLUTION = CL_DEVICE_PROFILING_TIMER_RESOLUTION: usize, (1, 0);
            /// In bytes.
            global_mem_size, GLOBAL_MEM_SIZE = CL_DEVICE_GLOBAL_MEM_SIZE: u64, (1, 0);
            /// The largest buffer, in bytes.
            max_mem_alloc_size, MAX_MEM_ALLOC_SIZE = CL_DEVICE_MAX_MEM_ALLOC_SIZE: u64, (1, 0);
            global_mem_cache_size, GLOBAL_MEM_CACHE_SIZE = CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: u64, (1, 0);
            /// In bytes, for one work-group.
            local_mem_size, LOCAL_MEM_SIZE = CL_DEVICE_LOCAL_MEM_SIZE: u64, (1, 0);
            max_constant_buffer_size, MAX_CONSTANT_BUFFER_SIZE = CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: u64, (1, 0);
            global_mem_cache_type, GLOBAL_MEM_CACHE_TYPE = CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: CacheType, (1, 0);
            local_mem_type, LOCAL_MEM_TYPE = CL_DEVICE_LOCAL_MEM_TYPE: LocalMemType, (1, 0);
            global_mem_cacheline_size, GLOBAL_MEM_CACHELINE_SIZE = CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: u32, (1, 0);
            max_constant_args, MAX_CONSTANT_ARGS = CL_DEVICE_MAX_CONSTANT_ARGS: u32, (1, 0);
            /// The alignment of sub-buffers, in bits.
            mem_base_addr_align, MEM_BASE_ADDR_ALIGN = CL_DEVICE_MEM_BASE_ADDR_ALIGN: u32, (1, 0);
            min_data_type_align_size, MIN_DATA_TYPE_ALIGN_SIZE = CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: u32, (1, 0);
            max_read_image_args, MAX_READ_IMAGE_ARGS = CL_DEVICE_MAX_READ_IMAGE_ARGS: u32, (1, 0);
            max_write_image_args, MAX_WRITE_IMAGE_ARGS = CL_DEVICE_MAX_WRITE_IMAGE_ARGS: u32, (1, 0);
            max_samplers, MAX_SAMPLERS = CL_DEVICE_MAX_SAMPLERS: u32, (1, 0);
            preferred_vector_width_char, PREFERRED_VECTOR_WIDTH_CHAR = CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR: u32, (1, 0);
            preferred_vector_width_short, PREFERRED_VECTOR_WIDTH_SHORT = CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT: u32, (1, 0);
            preferred_vector_width_int, PREFERRED_VECTOR_WIDTH_INT = CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT: u32, (1, 0);
            preferred_vector_width_long, PREFERRED_VECTOR_WIDTH_LONG = CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG: u32, (1, 0);
            preferred_vector_width_float, PREFERRED_VECTOR_WIDTH_FLOAT = CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT: u32, (1, 0);
            preferred_vector_width_double, PREFERRED_VECTOR_WIDTH_DOUBLE = CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE: u32, (1, 0);
            image2d_max_width, IMAGE2D_MAX_WIDTH = CL_DEVICE_IMAGE2D_MAX_WIDTH: usize, (1, 0);
            image2d_max_height, IMAGE2D_MAX_HEIGHT = CL_DEVICE_IMAGE2D_MAX_HEIGHT: usize, (1, 0);
            image3d_max_width, IMAGE3D_MAX_WIDTH = CL_DEVICE_IMAGE3D_MAX_WIDTH: usize, (1, 0);
            image3d_max_height, IMAGE3D_MAX_HEIGHT = CL_DEVICE_IMAGE3D_MAX_HEIGHT: usize, (1, 0);
            image3d_max_depth, IMAGE3D_MAX_DEPTH = CL_DEVICE_IMAGE3D_MAX_DEPTH: usize, (1, 0);
            single_fp_config, SINGLE_FP_CONFIG = CL_DEVICE_SINGLE_FP_CONFIG: FpConfig, (1, 0);
            double_fp_config, DOUBLE_FP_CONFIG = CL_DEVICE_DOUBLE_FP_CONFIG: FpConfig, (1, 0);
            /// Drivers without `cl_khr_fp16` may refuse the query.
            half_fp_config, HALF_FP_CONFIG = CL_DEVICE_HALF_FP_CONFIG: FpConfig, (1, 0);
            execution_capabilities, EXECUTION_CAPABILITIES = CL_DEVICE_EXECUTION_CAPABILITIES: ExecCapabilities, (1, 0);
            queue_on_host_properties, QUEUE_ON_HOST_PROPERTIES = CL_DEVICE_QUEUE_ON_HOST_PROPERTIES: QueueProperties, (1, 0);
            opencl_c_version, OPENCL_C_VERSION = CL_DEVICE_OPENCL_C_VERSION: String, (1, 1);
            host_unified_memory, HOST_UNIFIED_MEMORY = CL_DEVICE_HOST_UNIFIED_MEMORY: bool, (1, 1);
            preferred_vector_width_half, PREFERRED_VECTOR_WIDTH_HALF = CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF: u32, (1, 1);
            native_vector_width_char, NATIVE_VECTOR_WIDTH_CHAR = CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR: u32, (1, 1);
            native_vector_width_short, NATIVE_VECTOR_WIDTH_SHORT = CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT: u32, (1, 1);
            native_vector_width_int, NATIVE_VECTOR_WIDTH_INT = CL_DEVICE_NATIVE_VECTOR_WIDTH_INT: u32, (1, 1);
            native_vector_width_long, NATIVE_VECTOR_WIDTH_LONG = CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG: u32, (1, 1);
            native_vector_width_float, NATIVE_VECTOR_WIDTH_FLOAT = CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: u32, (1, 1);
            native_vector_width_double, NATIVE_VECTOR_WIDTH_DOUBLE = CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: u32, (1, 1);
            native_vector_width_half, NATIVE_VECTOR_WIDTH_HALF = CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF: u32, (1, 1);
            /// Names separated by semicolons.
            built_in_kernels, BUILT_IN_KERNELS = CL_DEVICE_BUILT_IN_KERNELS: String, (1, 2);
            linker_available, LINKER_AVAILABLE = CL_DEVICE_LINKER_AVAILABLE: bool, (1, 2);
            preferred_interop_user_sync, PREFERRED_INTEROP_USER_SYNC = CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: bool, (1, 2);
            image_max_buffer_size, IMAGE_MAX_BUFFER_SIZE = CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: usize, (1, 2);
            image_max_array_size, IMAGE_MAX_ARRAY_SIZE = CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: usize, (1, 2);
            printf_buffer_size, PRINTF_BUFFER_SIZE = CL_DEVICE_PRINTF_BUFFER_SIZE: usize, (1, 2);
            parent_device, PARENT_DEVICE = CL_DEVICE_PARENT_DEVICE: Option<Device>, (1, 2);
            reference_count, REFERENCE_COUNT = CL_DEVICE_REFERENCE_COUNT: u32, (1, 2);
            partition_max_sub_devices, PARTITION_MAX_SUB_DEVICES = CL_DEVICE_PARTITION_MAX_SUB_DEVICES: u32, (1, 2);
            partition_properties, PARTITION_PROPERTIES = CL_DEVICE_PARTITION_PROPERTIES: Vec<isize>, (1, 2);
            partition_type, PARTITION_TYPE = CL_DEVICE_PARTITION_TYPE: Vec<isize>, (1, 2);
            partition_affinity_domain, PARTITION_AFFINITY_DOMAIN = CL_DEVICE_PARTITION_AFFINITY_DOMAIN: AffinityDomain, (1, 2);
            svm_capabilities, SVM_CAPABILITIES = CL_DEVICE_SVM_CAPABILITIES: SvmCapabilities, (2, 0);
            queue_on_device_properties, QUEUE_ON_DEVICE_PROPERTIES = CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES: QueueProperties, (2, 0);
            max_global_variable_size, MAX_GLOBAL_VARIABLE_SIZE = CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE: usize, (2, 0);
            global_variable_preferred_total_size, GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE = CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: usize, (2, 0);
            image_pitch_alignment, IMAGE_PITCH_ALIGNMENT = CL_DEVICE_IMAGE_PITCH_ALIGNMENT: u32, (2, 0);
            image_base_address_alignment, IMAGE_BASE_ADDRESS_ALIGNMENT = CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: u32, (2, 0);
            max_read_write_image_args, MAX_READ_WRITE_IMAGE_ARGS = CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS: u32, (2, 0);
            queue_on_device_preferred_size, QUEUE_ON_DEVICE_PREFERRED_SIZE = CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE: u32, (2, 0);
            queue_on_device_max_size, QUEUE_ON_DEVICE_MAX_SIZE = CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE: u32, (2, 0);
            max_on_device_queues, MAX_ON_DEVICE_QUEUES = CL_DEVICE_MAX_ON_DEVICE_QUEUES: u32, (2, 0);
            max_on_device_events, MAX_ON_DEVICE_EVENTS = CL_DEVICE_MAX_ON_DEVICE_EVENTS: u32, (2, 0);
            max_pipe_args, MAX_PIPE_ARGS = CL_DEVICE_MAX_PIPE_ARGS: u32, (2, 0);
            pipe_max_active_reservations, PIPE_MAX_ACTIVE_RESERVATIONS = CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS: u32, (2, 0);
            pipe_max_packet_size, PIPE_MAX_PACKET_SIZE = CL_DEVICE_PIPE_MAX_PACKET_SIZE: u32, (2, 0);
            preferred_platform_atomic_alignment, PREFERRED_PLATFORM_ATOMIC_ALIGNMENT = CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT: u32, (2, 0);
            preferred_global_atomic_alignment, PREFERRED_GLOBAL_ATOMIC_ALIGNMENT = CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT: u32, (2, 0);
            preferred_local_atomic_alignment, PREFERRED_LOCAL_ATOMIC_ALIGNMENT = CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: u32, (2, 0);
            il_version, IL_VERSION = CL_DEVICE_IL_VERSION: String, (2, 1);
            max_num_sub_groups, MAX_NUM_SUB_GROUPS = CL_DEVICE_MAX_NUM_SUB_GROUPS: u32, (2, 1);
            sub_group_independent_forward_progress, SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS = CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS: bool, (2, 1);
            numeric_version, NUMERIC_VERSION = CL_DEVICE_NUMERIC_VERSION: NumericVersion, (3, 0);
            extensions_with_version, EXTENSIONS_WITH_VERSION = CL_DEVICE_EXTENSIONS_WITH_VERSION: Vec<NameVersion>, (3, 0);
            ils_with_version, ILS_WITH_VERSION = CL_DEVICE_ILS_WITH_VERSION: Vec<NameVersion>, (3, 0);
            built_in_kernels_with_version, BUILT_IN_KERNELS_WITH_VERSION = CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: Vec<NameVersion>, (3, 0);
            opencl_c_all_versions, OPENCL_C_ALL_VERSIONS = CL_DEVICE_OPENCL_C_ALL_VERSIONS: Vec<NameVersion>, (3, 0);
            opencl_c_features, OPENCL_C_FEATURES = CL_DEVICE_OPENCL_C_FEATURES: Vec<NameVersion>, (3, 0);
            atomic_memory_capabilities, ATOMIC_MEMORY_CAPABILITIES = CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: AtomicCapabilities, (3, 0);
            atomic_fence_capabilities, ATOMIC_FENCE_CAPABILITIES = CL_DEVICE_ATOMIC_FENCE_CAPABILITIES: AtomicCapabilities, (3, 0);
            non_uniform_work_group_support, NON_UNIFORM_WORK_GROUP_SUPPORT = CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT: bool, (3, 0);
            work_group_collective_functions_support, WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT = CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT: bool, (3, 0);
            generic_address_space_support, GENERIC_ADDRESS_SPACE_SUPPORT = CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT: bool, (3, 0);
            pipe_support, PIPE_SUPPORT = CL_DEVICE_PIPE_SUPPORT: bool, (3, 0);
            preferred_work_group_size_multiple, PREFERRED_WORK_GROUP_SIZE_MULTIPLE = CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: usize, (3, 0);
            device_enqueue_capabilities, DEVICE_ENQUEUE_CAPABILITIES = CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES: DeviceEnqueueCapabilities, (3, 0);
            latest_conformance_version_passed, LATEST_CONFORMANCE_VERSION_PASSED = CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: String, (3, 0);
            /// Whether the LUID and the node mask mean anything.
            luid_valid, LUID_VALID = CL_DEVICE_LUID_VALID: bool, (3, 1);
            /// The identifier that Windows gives the adapter, if it is valid.
            luid, LUID = CL_DEVICE_LUID: [u8; 8], (3, 1);
            /// The device's node in a linked adapter of Direct3D 12, if the LUID is valid.
            node_mask, NODE_MASK = CL_DEVICE_NODE_MASK: u32, (3, 1);
            integer_dot_product_capabilities, INTEGER_DOT_PRODUCT_CAPABILITIES = CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES: DotProductCapabilities, (3, 1);
            integer_dot_product_acceleration_8bit, INTEGER_DOT_PRODUCT_ACCELERATION_8BIT = CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT: DotProductAcceleration, (3, 1);
            integer_dot_product_acceleration_4x8bit_packed, INTEGER_DOT_PRODUCT_ACCELERATION_4X8BIT_PACKED = CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED: DotProductAcceleration, (3, 1);
            spirv_extended_instruction_sets, SPIRV_EXTENDED_INSTRUCTION_SETS = CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS: NameList, (3, 1);
            spirv_extensions, SPIRV_EXTENSIONS = CL_DEVICE_SPIRV_EXTENSIONS: NameList, (3, 1);
            /// The numbers that SPIR-V gives them.
            spirv_capabilities, SPIRV_CAPABILITIES = CL_DEVICE_SPIRV_CAPABILITIES: Vec<u32>, (3, 1);
        }
    };
}
