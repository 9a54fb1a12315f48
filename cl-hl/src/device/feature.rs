//! What a device may lack, and how to ask it.

use super::handles::Device;
use crate::error::Result;
use cl_core::{QueueProperties, SvmCapabilities, Version};

macro_rules! features {
    ($device:ident; $($name:ident, $text:literal, since $major:literal $minor:literal $(, calls $($call:ident)+)? => $test:expr;)*) => {
        /// Something that not every device can do. Using it on one that cannot is an
        /// [`Unsupported`](crate::ErrorKind::Unsupported) error.
        ///
        /// ```
        /// use cl_hl::{Context, Feature};
        ///
        /// let ctx = Context::new()?;
        /// let real = if ctx.device().supports(Feature::Fp64)? { "double" } else { "float" };
        /// ctx.program().define("real", real).source("one.cl", "kernel void one(global real *x) { *x = 1; }").build()?;
        /// # Ok::<(), cl_hl::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Feature {
            $(#[doc = concat!("The device has ", $text, ".")] $name,)*
        }

        impl Feature {
            /// Every feature.
            pub const ALL: &[Self] = &[$(Self::$name),*];
        }

        print_as!(Display for Feature, |it, f| f.pad(match it { $(Self::$name => $text,)* }));

        impl Device {
            /// Whether the device has this feature, and the OpenCL library has the calls for it. The
            /// library may be older than the driver behind it.
            pub fn supports(&self, feature: Feature) -> Result<bool> {
                let $device = self;
                let Ok(api) = cl_core::sys::api() else { return Ok(false) };
                Ok(match feature {
                    $(Feature::$name => self.version() >= Version::new($major, $minor)
                        $($(&& api.$call.is_some())+)? && $test,)*
                })
            }
        }
    };
}

features! {
    device;
    Compiler, "a compiler", since 1 0 => device.compiler_available()?;
    Linker, "a linker", since 1 2, calls clCompileProgram clLinkProgram => device.linker_available()?;
    Spirv, "SPIR-V programs", since 2 1, calls clCreateProgramWithIL =>
        device.il_version()?.contains("SPIR-V");
    BuiltInKernels, "built-in kernels", since 1 2, calls clCreateProgramWithBuiltInKernels =>
        !device.built_in_kernels()?.trim().is_empty();
    Fp16, "half-precision arithmetic", since 1 0 => device.has_extension("cl_khr_fp16")?;
    Fp64, "double-precision arithmetic", since 1 0 => device.has_extension("cl_khr_fp64")?;
    Images, "images", since 1 0 => device.image_support()?;
    ReadWriteImages, "`read_write` image parameters", since 2 0 => device.max_read_write_image_args()? > 0;
    Image2dFromBuffer, "2-D images over buffers", since 1 2 => device.image_support()?
        && (device.has_extension("cl_khr_image2d_from_buffer")?
            || (Version::V2_0..Version::V3_0).contains(&device.version()));
    CoarseSvm, "coarse-grained shared virtual memory", since 2 0,
        calls clSVMAlloc clSVMFree clSetKernelArgSVMPointer clSetKernelExecInfo
            clEnqueueSVMMap clEnqueueSVMUnmap clEnqueueSVMMemcpy clEnqueueSVMMemFill =>
        device.svm_capabilities()?.contains(SvmCapabilities::COARSE_GRAIN_BUFFER);
    FineSvm, "fine-grained shared virtual memory", since 2 0 => device.supports(Feature::CoarseSvm)?
        && device.svm_capabilities()?.contains(SvmCapabilities::FINE_GRAIN_BUFFER);
    SvmAtomics, "atomics in shared virtual memory", since 2 0 => device.supports(Feature::CoarseSvm)?
        && device.svm_capabilities()?.contains(SvmCapabilities::ATOMICS);
    Pipes, "pipes", since 2 0, calls clCreatePipe clGetPipeInfo =>
        device.version() < Version::V3_0 || device.pipe_support()?;
    DeviceQueues, "on-device queues", since 2 0, calls clCreateCommandQueueWithProperties =>
        device.max_on_device_queues()? > 0
        && (device.version() < Version::V3_0 || !device.device_enqueue_capabilities()?.is_empty());
    OutOfOrderQueues, "out-of-order queues", since 1 0 =>
        device.queue_on_host_properties()?.contains(QueueProperties::OUT_OF_ORDER);
    UnevenGroups, "work-groups of uneven size", since 2 0 =>
        device.version() < Version::V3_0 || device.non_uniform_work_group_support()?;
    SubGroups, "sub-groups", since 2 1, calls clGetKernelSubGroupInfo =>
        device.max_num_sub_groups()? > 0;
    SubDevices, "sub-devices", since 1 2, calls clCreateSubDevices =>
        device.partition_properties()?.iter().any(|&way| way != 0);
    Timers, "host and device timers", since 2 1, calls clGetHostTimer clGetDeviceAndHostTimer =>
        device.platform()?.host_timer_resolution()? > 0;
    DestructorCallbacks, "context destructor callbacks", since 3 0,
        calls clSetContextDestructorCallback => true;
    Uuid, "a UUID", since 1 0 => device.version() >= Version::V3_1 || device.has_extension("cl_khr_device_uuid")?;
    PciAddress, "a PCI address", since 1 0 => device.has_extension("cl_khr_pci_bus_info")?;
    SuggestedLocalSize, "suggested local sizes", since 1 2 => device.suggests_local_sizes()?;
    Int64, "64-bit integers", since 1 0 =>
        device.profile()? != "EMBEDDED_PROFILE" || device.has_extension("cles_khr_int64")?;
}

impl Device {
    pub(crate) fn require(&self, feature: Feature) -> Result<()> {
        require!(
            self.supports(feature)?,
            Unsupported,
            "{self} does not offer {feature}; ask `device.supports(Feature::{feature:?})` first, or choose another device"
        )
    }
}
