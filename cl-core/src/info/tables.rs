//! One table of keys per query function: key, constant, Rust type, first version.

use super::{
    Key, OfArg, OfBuild, OfGlTexture, OfImage, OfPipe, OfProfiling, OfSubGroup, OfWorkGroup,
};
use crate::handle::*;
use crate::types::*;
use std::ffi::c_void;

macro_rules! keys {
    ($(#[$about:meta])* $module:ident: $of:ty {
        $($(#[$meta:meta])* $key:ident = $constant:ident: $answer:ty, ($major:literal, $minor:literal);)*
    }) => {
        $(#[$about])*
        pub mod $module {
            use super::*;
            $(
                #[doc = concat!("`", stringify!($constant), "`, since OpenCL ", $major, ".", $minor, ".")]
                $(#[$meta])*
                pub const $key: Key<$of, $answer> =
                    // SAFETY: the specification gives this query this type.
                    unsafe { Key::new(stringify!($constant), cl_sys::$constant) }
                        .since(Version::new($major, $minor));
            )*

            /// Every key of this module, answering in text.
            pub const ALL: &[Key<$of, String>] = &[$($key.as_text()),*];
        }
    };
}

macro_rules! platform_keys {
    ($($(#[$meta:meta])* $getter:ident, $key:ident = $constant:ident: $answer:ty, $since:tt;)*) => {
        keys! {
            /// Keys for [`Platform::info`].
            platform: Platform { $($(#[$meta])* $key = $constant: $answer, $since;)* }
        }
    };
}

macro_rules! device_keys {
    ($($(#[$meta:meta])* $getter:ident, $key:ident = $constant:ident: $answer:ty, $since:tt;)*) => {
        keys! {
            /// Keys for [`Device::info`].
            device: Device {
                $($(#[$meta])* $key = $constant: $answer, $since;)*
                // cl-hl's getters for these two serve older devices too, through `device_khr`.
                UUID = CL_DEVICE_UUID: [u8; 16], (3, 1);
                DRIVER_UUID = CL_DRIVER_UUID: [u8; 16], (3, 1);
            }
        }
    };
}

crate::platform_queries!(platform_keys);
crate::device_queries!(device_keys);

keys! {
    /// Keys for [`Context::info`].
    context: Context {
        REFERENCE_COUNT = CL_CONTEXT_REFERENCE_COUNT: u32, (1, 0);
        DEVICES = CL_CONTEXT_DEVICES: Vec<Device>, (1, 0);
        PROPERTIES = CL_CONTEXT_PROPERTIES: Vec<isize>, (1, 0);
        NUM_DEVICES = CL_CONTEXT_NUM_DEVICES: u32, (1, 1);
    }
}

keys! {
    /// Keys for [`Queue::info`].
    queue: Queue {
        CONTEXT = CL_QUEUE_CONTEXT: Context, (1, 0);
        DEVICE = CL_QUEUE_DEVICE: Device, (1, 0);
        REFERENCE_COUNT = CL_QUEUE_REFERENCE_COUNT: u32, (1, 0);
        PROPERTIES = CL_QUEUE_PROPERTIES: QueueProperties, (1, 0);
        SIZE = CL_QUEUE_SIZE: u32, (2, 0);
        DEVICE_DEFAULT = CL_QUEUE_DEVICE_DEFAULT: Option<Queue>, (2, 1);
        PROPERTIES_ARRAY = CL_QUEUE_PROPERTIES_ARRAY: Vec<u64>, (3, 0);
    }
}

keys! {
    /// Keys for [`Mem::info`].
    mem: Mem {
        TYPE = CL_MEM_TYPE: MemType, (1, 0);
        FLAGS = CL_MEM_FLAGS: MemFlags, (1, 0);
        SIZE = CL_MEM_SIZE: usize, (1, 0);
        HOST_PTR = CL_MEM_HOST_PTR: *mut c_void, (1, 0);
        MAP_COUNT = CL_MEM_MAP_COUNT: u32, (1, 0);
        REFERENCE_COUNT = CL_MEM_REFERENCE_COUNT: u32, (1, 0);
        CONTEXT = CL_MEM_CONTEXT: Context, (1, 0);
        ASSOCIATED_MEMOBJECT = CL_MEM_ASSOCIATED_MEMOBJECT: Option<Mem>, (1, 1);
        OFFSET = CL_MEM_OFFSET: usize, (1, 1);
        USES_SVM_POINTER = CL_MEM_USES_SVM_POINTER: bool, (2, 0);
        PROPERTIES = CL_MEM_PROPERTIES: Vec<u64>, (3, 0);
    }
}

keys! {
    /// Keys for [`Mem::image_info`].
    image: OfImage {
        FORMAT = CL_IMAGE_FORMAT: ImageFormat, (1, 0);
        ELEMENT_SIZE = CL_IMAGE_ELEMENT_SIZE: usize, (1, 0);
        ROW_PITCH = CL_IMAGE_ROW_PITCH: usize, (1, 0);
        SLICE_PITCH = CL_IMAGE_SLICE_PITCH: usize, (1, 0);
        WIDTH = CL_IMAGE_WIDTH: usize, (1, 0);
        HEIGHT = CL_IMAGE_HEIGHT: usize, (1, 0);
        DEPTH = CL_IMAGE_DEPTH: usize, (1, 0);
        ARRAY_SIZE = CL_IMAGE_ARRAY_SIZE: usize, (1, 2);
        BUFFER = CL_IMAGE_BUFFER: Option<Mem>, (1, 2);
        NUM_MIP_LEVELS = CL_IMAGE_NUM_MIP_LEVELS: u32, (1, 2);
        NUM_SAMPLES = CL_IMAGE_NUM_SAMPLES: u32, (1, 2);
    }
}

keys! {
    /// Keys for [`Mem::pipe_info`].
    pipe: OfPipe {
        PACKET_SIZE = CL_PIPE_PACKET_SIZE: u32, (2, 0);
        MAX_PACKETS = CL_PIPE_MAX_PACKETS: u32, (2, 0);
        PROPERTIES = CL_PIPE_PROPERTIES: Vec<isize>, (3, 0);
    }
}

keys! {
    /// Keys for [`Mem::gl_texture_info`].
    gl_texture: OfGlTexture {
        TEXTURE_TARGET = CL_GL_TEXTURE_TARGET: u32, (1, 0);
        MIPMAP_LEVEL = CL_GL_MIPMAP_LEVEL: i32, (1, 0);
    }
}

keys! {
    /// Keys for [`Sampler::info`].
    sampler: Sampler {
        REFERENCE_COUNT = CL_SAMPLER_REFERENCE_COUNT: u32, (1, 0);
        CONTEXT = CL_SAMPLER_CONTEXT: Context, (1, 0);
        NORMALIZED_COORDS = CL_SAMPLER_NORMALIZED_COORDS: bool, (1, 0);
        ADDRESSING_MODE = CL_SAMPLER_ADDRESSING_MODE: AddressingMode, (1, 0);
        FILTER_MODE = CL_SAMPLER_FILTER_MODE: FilterMode, (1, 0);
        PROPERTIES = CL_SAMPLER_PROPERTIES: Vec<u64>, (3, 0);
    }
}

keys! {
    /// Keys for [`Program::info`].
    program: Program {
        REFERENCE_COUNT = CL_PROGRAM_REFERENCE_COUNT: u32, (1, 0);
        NUM_DEVICES = CL_PROGRAM_NUM_DEVICES: u32, (1, 0);
        CONTEXT = CL_PROGRAM_CONTEXT: Context, (1, 0);
        DEVICES = CL_PROGRAM_DEVICES: Vec<Device>, (1, 0);
        SOURCE = CL_PROGRAM_SOURCE: String, (1, 0);
        BINARY_SIZES = CL_PROGRAM_BINARY_SIZES: Vec<usize>, (1, 0);
        NUM_KERNELS = CL_PROGRAM_NUM_KERNELS: usize, (1, 2);
        KERNEL_NAMES = CL_PROGRAM_KERNEL_NAMES: String, (1, 2);
        IL = CL_PROGRAM_IL: Vec<u8>, (2, 1);
        SCOPE_GLOBAL_CTORS_PRESENT = CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT: bool, (2, 2);
        SCOPE_GLOBAL_DTORS_PRESENT = CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: bool, (2, 2);
    }
}

keys! {
    /// Keys for [`Program::build_info`].
    build: OfBuild {
        STATUS = CL_PROGRAM_BUILD_STATUS: BuildStatus, (1, 0);
        OPTIONS = CL_PROGRAM_BUILD_OPTIONS: String, (1, 0);
        LOG = CL_PROGRAM_BUILD_LOG: String, (1, 0);
        BINARY_TYPE = CL_PROGRAM_BINARY_TYPE: BinaryType, (1, 2);
        GLOBAL_VARIABLE_TOTAL_SIZE = CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE: usize, (2, 0);
    }
}

keys! {
    /// Keys for [`Kernel::info`].
    kernel: Kernel {
        FUNCTION_NAME = CL_KERNEL_FUNCTION_NAME: String, (1, 0);
        NUM_ARGS = CL_KERNEL_NUM_ARGS: u32, (1, 0);
        REFERENCE_COUNT = CL_KERNEL_REFERENCE_COUNT: u32, (1, 0);
        CONTEXT = CL_KERNEL_CONTEXT: Context, (1, 0);
        PROGRAM = CL_KERNEL_PROGRAM: Program, (1, 0);
        ATTRIBUTES = CL_KERNEL_ATTRIBUTES: String, (1, 2);
    }
}

keys! {
    /// Keys for [`Kernel::arg_info`].
    arg: OfArg {
        ADDRESS_QUALIFIER = CL_KERNEL_ARG_ADDRESS_QUALIFIER: AddressSpace, (1, 2);
        ACCESS_QUALIFIER = CL_KERNEL_ARG_ACCESS_QUALIFIER: AccessQualifier, (1, 2);
        TYPE_QUALIFIER = CL_KERNEL_ARG_TYPE_QUALIFIER: TypeQualifier, (1, 2);
        TYPE_NAME = CL_KERNEL_ARG_TYPE_NAME: String, (1, 2);
        NAME = CL_KERNEL_ARG_NAME: String, (1, 2);
    }
}

keys! {
    /// Keys for [`Kernel::work_group_info`].
    work_group: OfWorkGroup {
        WORK_GROUP_SIZE = CL_KERNEL_WORK_GROUP_SIZE: usize, (1, 0);
        COMPILE_WORK_GROUP_SIZE = CL_KERNEL_COMPILE_WORK_GROUP_SIZE: [usize; 3], (1, 0);
        LOCAL_MEM_SIZE = CL_KERNEL_LOCAL_MEM_SIZE: u64, (1, 0);
        PREFERRED_WORK_GROUP_SIZE_MULTIPLE = CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: usize, (1, 1);
        PRIVATE_MEM_SIZE = CL_KERNEL_PRIVATE_MEM_SIZE: u64, (1, 1);
        GLOBAL_WORK_SIZE = CL_KERNEL_GLOBAL_WORK_SIZE: [usize; 3], (1, 2);
    }
}

keys! {
    /// Keys for [`Kernel::sub_group_info`].
    sub_group: OfSubGroup {
        MAX_SUB_GROUP_SIZE_FOR_NDRANGE = CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE: usize, (2, 1);
        SUB_GROUP_COUNT_FOR_NDRANGE = CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE: usize, (2, 1);
        MAX_NUM_SUB_GROUPS = CL_KERNEL_MAX_NUM_SUB_GROUPS: usize, (2, 1);
        COMPILE_NUM_SUB_GROUPS = CL_KERNEL_COMPILE_NUM_SUB_GROUPS: usize, (2, 1);
        LOCAL_SIZE_FOR_SUB_GROUP_COUNT = CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: [usize; 3], (2, 1);
    }
}

keys! {
    /// Keys for [`Event::info`].
    event: Event {
        ///
        /// Only an address, or null for a user event: an event does not keep its queue alive.
        COMMAND_QUEUE = CL_EVENT_COMMAND_QUEUE: *mut c_void, (1, 0);
        COMMAND_TYPE = CL_EVENT_COMMAND_TYPE: CommandType, (1, 0);
        REFERENCE_COUNT = CL_EVENT_REFERENCE_COUNT: u32, (1, 0);
        COMMAND_EXECUTION_STATUS = CL_EVENT_COMMAND_EXECUTION_STATUS: ExecutionStatus, (1, 0);
        CONTEXT = CL_EVENT_CONTEXT: Context, (1, 1);
    }
}

keys! {
    /// Keys for [`Event::profiling_info`].
    profiling: OfProfiling {
        QUEUED = CL_PROFILING_COMMAND_QUEUED: u64, (1, 0);
        SUBMIT = CL_PROFILING_COMMAND_SUBMIT: u64, (1, 0);
        START = CL_PROFILING_COMMAND_START: u64, (1, 0);
        END = CL_PROFILING_COMMAND_END: u64, (1, 0);
        COMPLETE = CL_PROFILING_COMMAND_COMPLETE: u64, (2, 0);
    }
}

keys! {
    /// Keys for [`Device::info`] that need `cl_khr_device_uuid` or `cl_khr_pci_bus_info`.
    device_khr: Device {
        UUID = CL_DEVICE_UUID_KHR: [u8; 16], (1, 0);
        DRIVER_UUID = CL_DRIVER_UUID_KHR: [u8; 16], (1, 0);
        PCI_BUS_INFO = CL_DEVICE_PCI_BUS_INFO_KHR: PciAddress, (1, 0);
    }
}

keys! {
    /// Keys for [`Device::info`] that need `cl_nv_device_attribute_query`.
    device_nv: Device {
        COMPUTE_CAPABILITY_MAJOR = CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV: u32, (1, 0);
        COMPUTE_CAPABILITY_MINOR = CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV: u32, (1, 0);
    }
}
