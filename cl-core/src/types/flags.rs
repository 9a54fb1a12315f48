macro_rules! flags {
    ($($(#[$meta:meta])* $name:ident($raw:ident) { $($short:ident = $constant:ident,)* })*) => {$(
        bitflags::bitflags! {
            $(#[$meta])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub struct $name: cl_sys::$raw {
                $(
                    #[doc = concat!("`", stringify!($constant), "`")]
                    const $short = cl_sys::$constant;
                )*
                const _ = !0;
            }
        }

        crate::info::fixed_answer!($name, cl_sys::$raw, $name::from_bits_retain);
    )*};
}

flags! {
    /// Kinds of device.
    DeviceType(cl_device_type) {
        DEFAULT = CL_DEVICE_TYPE_DEFAULT,
        CPU = CL_DEVICE_TYPE_CPU,
        GPU = CL_DEVICE_TYPE_GPU,
        ACCELERATOR = CL_DEVICE_TYPE_ACCELERATOR,
        CUSTOM = CL_DEVICE_TYPE_CUSTOM,
        ALL = CL_DEVICE_TYPE_ALL,
    }

    /// What a device's floating-point arithmetic can do.
    FpConfig(cl_device_fp_config) {
        DENORM = CL_FP_DENORM,
        INF_NAN = CL_FP_INF_NAN,
        ROUND_TO_NEAREST = CL_FP_ROUND_TO_NEAREST,
        ROUND_TO_ZERO = CL_FP_ROUND_TO_ZERO,
        ROUND_TO_INF = CL_FP_ROUND_TO_INF,
        FMA = CL_FP_FMA,
        SOFT_FLOAT = CL_FP_SOFT_FLOAT,
        CORRECTLY_ROUNDED_DIVIDE_SQRT = CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
    }

    /// The kinds of kernel that a device runs.
    ExecCapabilities(cl_device_exec_capabilities) {
        KERNEL = CL_EXEC_KERNEL,
        NATIVE_KERNEL = CL_EXEC_NATIVE_KERNEL,
    }

    /// How a queue behaves.
    QueueProperties(cl_command_queue_properties) {
        OUT_OF_ORDER = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
        PROFILING = CL_QUEUE_PROFILING_ENABLE,
        ON_DEVICE = CL_QUEUE_ON_DEVICE,
        ON_DEVICE_DEFAULT = CL_QUEUE_ON_DEVICE_DEFAULT,
    }

    /// What the compute units of a sub-device share.
    AffinityDomain(cl_device_affinity_domain) {
        NUMA = CL_DEVICE_AFFINITY_DOMAIN_NUMA,
        L4_CACHE = CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE,
        L3_CACHE = CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE,
        L2_CACHE = CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE,
        L1_CACHE = CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE,
        NEXT_PARTITIONABLE = CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE,
    }

    /// The kinds of shared virtual memory that a device offers.
    SvmCapabilities(cl_device_svm_capabilities) {
        COARSE_GRAIN_BUFFER = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER,
        FINE_GRAIN_BUFFER = CL_DEVICE_SVM_FINE_GRAIN_BUFFER,
        FINE_GRAIN_SYSTEM = CL_DEVICE_SVM_FINE_GRAIN_SYSTEM,
        ATOMICS = CL_DEVICE_SVM_ATOMICS,
    }

    /// The orders and scopes of a device's atomics or fences.
    AtomicCapabilities(cl_device_atomic_capabilities) {
        ORDER_RELAXED = CL_DEVICE_ATOMIC_ORDER_RELAXED,
        ORDER_ACQ_REL = CL_DEVICE_ATOMIC_ORDER_ACQ_REL,
        ORDER_SEQ_CST = CL_DEVICE_ATOMIC_ORDER_SEQ_CST,
        SCOPE_WORK_ITEM = CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM,
        SCOPE_WORK_GROUP = CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP,
        SCOPE_DEVICE = CL_DEVICE_ATOMIC_SCOPE_DEVICE,
        SCOPE_ALL_DEVICES = CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES,
    }

    /// Whether kernels can enqueue kernels.
    DeviceEnqueueCapabilities(cl_device_device_enqueue_capabilities) {
        SUPPORTED = CL_DEVICE_QUEUE_SUPPORTED,
        REPLACEABLE_DEFAULT = CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT,
    }

    /// The inputs that a device's dot product of integers takes.
    DotProductCapabilities(cl_device_integer_dot_product_capabilities) {
        INPUT_4X8BIT_PACKED = CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED,
        INPUT_4X8BIT = CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT,
    }

    /// How memory is allocated and who may access it.
    MemFlags(cl_mem_flags) {
        READ_WRITE = CL_MEM_READ_WRITE,
        WRITE_ONLY = CL_MEM_WRITE_ONLY,
        READ_ONLY = CL_MEM_READ_ONLY,
        USE_HOST_PTR = CL_MEM_USE_HOST_PTR,
        ALLOC_HOST_PTR = CL_MEM_ALLOC_HOST_PTR,
        COPY_HOST_PTR = CL_MEM_COPY_HOST_PTR,
        HOST_WRITE_ONLY = CL_MEM_HOST_WRITE_ONLY,
        HOST_READ_ONLY = CL_MEM_HOST_READ_ONLY,
        HOST_NO_ACCESS = CL_MEM_HOST_NO_ACCESS,
        SVM_FINE_GRAIN_BUFFER = CL_MEM_SVM_FINE_GRAIN_BUFFER,
        SVM_ATOMICS = CL_MEM_SVM_ATOMICS,
        KERNEL_READ_AND_WRITE = CL_MEM_KERNEL_READ_AND_WRITE,
    }

    /// What the host will do with mapped memory.
    MapFlags(cl_map_flags) {
        READ = CL_MAP_READ,
        WRITE = CL_MAP_WRITE,
        WRITE_INVALIDATE_REGION = CL_MAP_WRITE_INVALIDATE_REGION,
    }

    /// Where memory migrates to, and whether its contents follow.
    MigrationFlags(cl_mem_migration_flags) {
        HOST = CL_MIGRATE_MEM_OBJECT_HOST,
        CONTENT_UNDEFINED = CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED,
    }

    /// The qualifiers of a kernel parameter.
    TypeQualifier(cl_kernel_arg_type_qualifier) {
        CONST = CL_KERNEL_ARG_TYPE_CONST,
        RESTRICT = CL_KERNEL_ARG_TYPE_RESTRICT,
        VOLATILE = CL_KERNEL_ARG_TYPE_VOLATILE,
        PIPE = CL_KERNEL_ARG_TYPE_PIPE,
    }
}
