use std::fmt;

macro_rules! codes {
    ($($(#[$meta:meta])* $name:ident($raw:ident) { $($short:ident = $constant:ident,)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name(pub cl_sys::$raw);

        impl $name {
            $(
                #[doc = concat!("`", stringify!($constant), "`")]
                pub const $short: Self = Self(cl_sys::$constant);
            )*

            /// The C name, if this value has one that we know.
            pub fn name(self) -> Option<&'static str> {
                match self {
                    $(Self::$short => Some(stringify!($constant)),)*
                    _ => None,
                }
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self.name() {
                    Some(name) => f.write_str(name),
                    None => write!(f, "{}({})", stringify!($name), self.0),
                }
            }
        }

        crate::info::fixed_answer!($name, cl_sys::$raw, $name);
    )*};
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name().unwrap_or("unknown status"), self.0)
    }
}

impl ExecutionStatus {
    /// Whether the command has completed or failed.
    pub fn has_ended(self) -> bool {
        self.0 <= Self::COMPLETE.0
    }

    /// The code that the command failed with, if it did.
    pub fn failure(self) -> Option<Status> {
        (self.0 < 0).then_some(Status(self.0))
    }
}

codes! {
    /// A status code.
    Status(cl_int) {
        SUCCESS = CL_SUCCESS,
        DEVICE_NOT_FOUND = CL_DEVICE_NOT_FOUND,
        DEVICE_NOT_AVAILABLE = CL_DEVICE_NOT_AVAILABLE,
        COMPILER_NOT_AVAILABLE = CL_COMPILER_NOT_AVAILABLE,
        MEM_OBJECT_ALLOCATION_FAILURE = CL_MEM_OBJECT_ALLOCATION_FAILURE,
        OUT_OF_RESOURCES = CL_OUT_OF_RESOURCES,
        OUT_OF_HOST_MEMORY = CL_OUT_OF_HOST_MEMORY,
        PROFILING_INFO_NOT_AVAILABLE = CL_PROFILING_INFO_NOT_AVAILABLE,
        MEM_COPY_OVERLAP = CL_MEM_COPY_OVERLAP,
        IMAGE_FORMAT_MISMATCH = CL_IMAGE_FORMAT_MISMATCH,
        IMAGE_FORMAT_NOT_SUPPORTED = CL_IMAGE_FORMAT_NOT_SUPPORTED,
        BUILD_PROGRAM_FAILURE = CL_BUILD_PROGRAM_FAILURE,
        MAP_FAILURE = CL_MAP_FAILURE,
        MISALIGNED_SUB_BUFFER_OFFSET = CL_MISALIGNED_SUB_BUFFER_OFFSET,
        EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
        COMPILE_PROGRAM_FAILURE = CL_COMPILE_PROGRAM_FAILURE,
        LINKER_NOT_AVAILABLE = CL_LINKER_NOT_AVAILABLE,
        LINK_PROGRAM_FAILURE = CL_LINK_PROGRAM_FAILURE,
        DEVICE_PARTITION_FAILED = CL_DEVICE_PARTITION_FAILED,
        KERNEL_ARG_INFO_NOT_AVAILABLE = CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
        INVALID_VALUE = CL_INVALID_VALUE,
        INVALID_DEVICE_TYPE = CL_INVALID_DEVICE_TYPE,
        INVALID_PLATFORM = CL_INVALID_PLATFORM,
        INVALID_DEVICE = CL_INVALID_DEVICE,
        INVALID_CONTEXT = CL_INVALID_CONTEXT,
        INVALID_QUEUE_PROPERTIES = CL_INVALID_QUEUE_PROPERTIES,
        INVALID_COMMAND_QUEUE = CL_INVALID_COMMAND_QUEUE,
        INVALID_HOST_PTR = CL_INVALID_HOST_PTR,
        INVALID_MEM_OBJECT = CL_INVALID_MEM_OBJECT,
        INVALID_IMAGE_FORMAT_DESCRIPTOR = CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
        INVALID_IMAGE_SIZE = CL_INVALID_IMAGE_SIZE,
        INVALID_SAMPLER = CL_INVALID_SAMPLER,
        INVALID_BINARY = CL_INVALID_BINARY,
        INVALID_BUILD_OPTIONS = CL_INVALID_BUILD_OPTIONS,
        INVALID_PROGRAM = CL_INVALID_PROGRAM,
        INVALID_PROGRAM_EXECUTABLE = CL_INVALID_PROGRAM_EXECUTABLE,
        INVALID_KERNEL_NAME = CL_INVALID_KERNEL_NAME,
        INVALID_KERNEL_DEFINITION = CL_INVALID_KERNEL_DEFINITION,
        INVALID_KERNEL = CL_INVALID_KERNEL,
        INVALID_ARG_INDEX = CL_INVALID_ARG_INDEX,
        INVALID_ARG_VALUE = CL_INVALID_ARG_VALUE,
        INVALID_ARG_SIZE = CL_INVALID_ARG_SIZE,
        INVALID_KERNEL_ARGS = CL_INVALID_KERNEL_ARGS,
        INVALID_WORK_DIMENSION = CL_INVALID_WORK_DIMENSION,
        INVALID_WORK_GROUP_SIZE = CL_INVALID_WORK_GROUP_SIZE,
        INVALID_WORK_ITEM_SIZE = CL_INVALID_WORK_ITEM_SIZE,
        INVALID_GLOBAL_OFFSET = CL_INVALID_GLOBAL_OFFSET,
        INVALID_EVENT_WAIT_LIST = CL_INVALID_EVENT_WAIT_LIST,
        INVALID_EVENT = CL_INVALID_EVENT,
        INVALID_OPERATION = CL_INVALID_OPERATION,
        INVALID_GL_OBJECT = CL_INVALID_GL_OBJECT,
        INVALID_BUFFER_SIZE = CL_INVALID_BUFFER_SIZE,
        INVALID_MIP_LEVEL = CL_INVALID_MIP_LEVEL,
        INVALID_GLOBAL_WORK_SIZE = CL_INVALID_GLOBAL_WORK_SIZE,
        INVALID_PROPERTY = CL_INVALID_PROPERTY,
        INVALID_IMAGE_DESCRIPTOR = CL_INVALID_IMAGE_DESCRIPTOR,
        INVALID_COMPILER_OPTIONS = CL_INVALID_COMPILER_OPTIONS,
        INVALID_LINKER_OPTIONS = CL_INVALID_LINKER_OPTIONS,
        INVALID_DEVICE_PARTITION_COUNT = CL_INVALID_DEVICE_PARTITION_COUNT,
        INVALID_PIPE_SIZE = CL_INVALID_PIPE_SIZE,
        INVALID_DEVICE_QUEUE = CL_INVALID_DEVICE_QUEUE,
        INVALID_SPEC_ID = CL_INVALID_SPEC_ID,
        MAX_SIZE_RESTRICTION_EXCEEDED = CL_MAX_SIZE_RESTRICTION_EXCEEDED,
        INVALID_GL_SHAREGROUP_REFERENCE_KHR = CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR,
        PLATFORM_NOT_FOUND_KHR = CL_PLATFORM_NOT_FOUND_KHR,
    }

    /// How far a command has come. A negative value is the [`Status`] that it failed with.
    ExecutionStatus(cl_int) {
        COMPLETE = CL_COMPLETE,
        RUNNING = CL_RUNNING,
        SUBMITTED = CL_SUBMITTED,
        QUEUED = CL_QUEUED,
    }

    /// The kind of command behind an event.
    CommandType(cl_command_type) {
        NDRANGE_KERNEL = CL_COMMAND_NDRANGE_KERNEL,
        TASK = CL_COMMAND_TASK,
        NATIVE_KERNEL = CL_COMMAND_NATIVE_KERNEL,
        READ_BUFFER = CL_COMMAND_READ_BUFFER,
        WRITE_BUFFER = CL_COMMAND_WRITE_BUFFER,
        COPY_BUFFER = CL_COMMAND_COPY_BUFFER,
        READ_IMAGE = CL_COMMAND_READ_IMAGE,
        WRITE_IMAGE = CL_COMMAND_WRITE_IMAGE,
        COPY_IMAGE = CL_COMMAND_COPY_IMAGE,
        COPY_IMAGE_TO_BUFFER = CL_COMMAND_COPY_IMAGE_TO_BUFFER,
        COPY_BUFFER_TO_IMAGE = CL_COMMAND_COPY_BUFFER_TO_IMAGE,
        MAP_BUFFER = CL_COMMAND_MAP_BUFFER,
        MAP_IMAGE = CL_COMMAND_MAP_IMAGE,
        UNMAP_MEM_OBJECT = CL_COMMAND_UNMAP_MEM_OBJECT,
        MARKER = CL_COMMAND_MARKER,
        ACQUIRE_GL_OBJECTS = CL_COMMAND_ACQUIRE_GL_OBJECTS,
        RELEASE_GL_OBJECTS = CL_COMMAND_RELEASE_GL_OBJECTS,
        READ_BUFFER_RECT = CL_COMMAND_READ_BUFFER_RECT,
        WRITE_BUFFER_RECT = CL_COMMAND_WRITE_BUFFER_RECT,
        COPY_BUFFER_RECT = CL_COMMAND_COPY_BUFFER_RECT,
        USER = CL_COMMAND_USER,
        BARRIER = CL_COMMAND_BARRIER,
        MIGRATE_MEM_OBJECTS = CL_COMMAND_MIGRATE_MEM_OBJECTS,
        FILL_BUFFER = CL_COMMAND_FILL_BUFFER,
        FILL_IMAGE = CL_COMMAND_FILL_IMAGE,
        SVM_FREE = CL_COMMAND_SVM_FREE,
        SVM_MEMCPY = CL_COMMAND_SVM_MEMCPY,
        SVM_MEMFILL = CL_COMMAND_SVM_MEMFILL,
        SVM_MAP = CL_COMMAND_SVM_MAP,
        SVM_UNMAP = CL_COMMAND_SVM_UNMAP,
        SVM_MIGRATE_MEM = CL_COMMAND_SVM_MIGRATE_MEM,
    }

    /// The kind of cache in front of global memory.
    CacheType(cl_device_mem_cache_type) {
        NONE = CL_NONE,
        READ_ONLY = CL_READ_ONLY_CACHE,
        READ_WRITE = CL_READ_WRITE_CACHE,
    }

    /// Whether local memory is dedicated or carved out of global memory.
    LocalMemType(cl_device_local_mem_type) {
        LOCAL = CL_LOCAL,
        GLOBAL = CL_GLOBAL,
    }

    /// The kind of a memory object.
    MemType(cl_mem_object_type) {
        BUFFER = CL_MEM_OBJECT_BUFFER,
        IMAGE1D = CL_MEM_OBJECT_IMAGE1D,
        IMAGE1D_ARRAY = CL_MEM_OBJECT_IMAGE1D_ARRAY,
        IMAGE1D_BUFFER = CL_MEM_OBJECT_IMAGE1D_BUFFER,
        IMAGE2D = CL_MEM_OBJECT_IMAGE2D,
        IMAGE2D_ARRAY = CL_MEM_OBJECT_IMAGE2D_ARRAY,
        IMAGE3D = CL_MEM_OBJECT_IMAGE3D,
        PIPE = CL_MEM_OBJECT_PIPE,
    }

    /// The channels of a pixel.
    ChannelOrder(cl_channel_order) {
        R = CL_R,
        A = CL_A,
        RG = CL_RG,
        RA = CL_RA,
        RGB = CL_RGB,
        RGBA = CL_RGBA,
        BGRA = CL_BGRA,
        ARGB = CL_ARGB,
        ABGR = CL_ABGR,
        INTENSITY = CL_INTENSITY,
        LUMINANCE = CL_LUMINANCE,
        RX = CL_Rx,
        RGX = CL_RGx,
        RGBX = CL_RGBx,
        DEPTH = CL_DEPTH,
        SRGB = CL_sRGB,
        SRGBX = CL_sRGBx,
        SRGBA = CL_sRGBA,
        SBGRA = CL_sBGRA,
    }

    /// How a channel of a pixel is stored.
    ChannelType(cl_channel_type) {
        SNORM_INT8 = CL_SNORM_INT8,
        SNORM_INT16 = CL_SNORM_INT16,
        UNORM_INT8 = CL_UNORM_INT8,
        UNORM_INT16 = CL_UNORM_INT16,
        UNORM_SHORT_565 = CL_UNORM_SHORT_565,
        UNORM_SHORT_555 = CL_UNORM_SHORT_555,
        UNORM_INT_101010 = CL_UNORM_INT_101010,
        SIGNED_INT8 = CL_SIGNED_INT8,
        SIGNED_INT16 = CL_SIGNED_INT16,
        SIGNED_INT32 = CL_SIGNED_INT32,
        UNSIGNED_INT8 = CL_UNSIGNED_INT8,
        UNSIGNED_INT16 = CL_UNSIGNED_INT16,
        UNSIGNED_INT32 = CL_UNSIGNED_INT32,
        HALF_FLOAT = CL_HALF_FLOAT,
        FLOAT = CL_FLOAT,
        UNORM_INT_101010_2 = CL_UNORM_INT_101010_2,
    }

    /// What a sampler does with coordinates outside the image.
    AddressingMode(cl_addressing_mode) {
        NONE = CL_ADDRESS_NONE,
        CLAMP_TO_EDGE = CL_ADDRESS_CLAMP_TO_EDGE,
        CLAMP = CL_ADDRESS_CLAMP,
        REPEAT = CL_ADDRESS_REPEAT,
        MIRRORED_REPEAT = CL_ADDRESS_MIRRORED_REPEAT,
    }

    /// How a sampler reads between pixels.
    FilterMode(cl_filter_mode) {
        NEAREST = CL_FILTER_NEAREST,
        LINEAR = CL_FILTER_LINEAR,
    }

    /// How the last build for a device went.
    BuildStatus(cl_build_status) {
        SUCCESS = CL_BUILD_SUCCESS,
        NONE = CL_BUILD_NONE,
        ERROR = CL_BUILD_ERROR,
        IN_PROGRESS = CL_BUILD_IN_PROGRESS,
    }

    /// What a program holds for a device.
    BinaryType(cl_program_binary_type) {
        NONE = CL_PROGRAM_BINARY_TYPE_NONE,
        COMPILED_OBJECT = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
        LIBRARY = CL_PROGRAM_BINARY_TYPE_LIBRARY,
        EXECUTABLE = CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
    }

    /// The address space of a kernel parameter.
    AddressSpace(cl_kernel_arg_address_qualifier) {
        GLOBAL = CL_KERNEL_ARG_ADDRESS_GLOBAL,
        LOCAL = CL_KERNEL_ARG_ADDRESS_LOCAL,
        CONSTANT = CL_KERNEL_ARG_ADDRESS_CONSTANT,
        PRIVATE = CL_KERNEL_ARG_ADDRESS_PRIVATE,
    }

    /// The access qualifier of an image or pipe parameter.
    AccessQualifier(cl_kernel_arg_access_qualifier) {
        READ_ONLY = CL_KERNEL_ARG_ACCESS_READ_ONLY,
        WRITE_ONLY = CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
        READ_WRITE = CL_KERNEL_ARG_ACCESS_READ_WRITE,
        NONE = CL_KERNEL_ARG_ACCESS_NONE,
    }

    /// The kind of OpenGL object behind a memory object.
    GlObjectType(cl_gl_object_type) {
        BUFFER = CL_GL_OBJECT_BUFFER,
        TEXTURE1D = CL_GL_OBJECT_TEXTURE1D,
        TEXTURE1D_ARRAY = CL_GL_OBJECT_TEXTURE1D_ARRAY,
        TEXTURE2D = CL_GL_OBJECT_TEXTURE2D,
        TEXTURE2D_ARRAY = CL_GL_OBJECT_TEXTURE2D_ARRAY,
        TEXTURE3D = CL_GL_OBJECT_TEXTURE3D,
        TEXTURE_BUFFER = CL_GL_OBJECT_TEXTURE_BUFFER,
        RENDERBUFFER = CL_GL_OBJECT_RENDERBUFFER,
    }
}
