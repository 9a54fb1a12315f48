//! Every public type, with the traits that applications may count on. These fail by not compiling.

use std::error::Error as StdError;
use std::fmt::Display;
use std::hash::Hash;

use cl_hl::*;

macro_rules! assert_traits {
    ($bounds:tt: $($type:ty),* $(,)?) => {$(assert_traits!(@one $bounds $type);)*};
    (@one [$($bound:tt)*] $type:ty) => {
        const _: () = {
            const fn has<T: std::fmt::Debug + $($bound)*>() {}
            has::<$type>();
        };
    };
}

// Owners, guards and exclusive borrows.
assert_traits!([Send + Sync]:
    ArgList, Buffer<f32>, Completion, Context, ContextBuilder, DeviceQueue, HostMemory<f32>, Image<f32>,
    MappedMut<f32>, MappedImageMut<f32>, Mapped<f32>, Pinned<f32>, Pipe<f32>, Pool, Queue, RegionMut<f32>, Sampler,
    Scope, Svm<f32>, SvmViewMut<f32>, Transfer<Buffer<f32>>, Transfer<Vec<f32>>, UserEvent, ViewMut<f32>,
    WithOffset<f32>,
);
assert_traits!([Send + Sync + Clone]:
    CompiledObject, Event, Kernel, Linker, ops::Expr<f32>, Profile, Program, ProgramBuilder, QueueBuilder,
    SpirvBuilder, TimedCommand,
);
assert_traits!([Send + Sync + Copy]:
    Aliased<f32>, BufferBuilder, ImageBuilder, Indirect<&Svm<f32>>, Local<f32>, Null, Region<f32>, SvmView<f32>,
    View<f32>,
);
assert_traits!([Future + Unpin]: Completion, Transfer<Vec<f32>>);

// Values.
assert_traits!([Send + Sync + Clone + Eq + Display]: BuildLog, Diagnostic, Parameter, Signature, &Layout);
assert_traits!([Send + Sync + Clone + Eq + Hash + Display]: Device, Platform, Feature, ImageKind, Severity);
assert_traits!([Send + Sync + Copy + Eq]: PoolStats, ProfileTotal, Rect<2>, Timers);
assert_traits!([Send + Sync + Copy + Eq + Hash]: Access, ErrorKind, Grain, Grid, HostAccess, Staging);
assert_traits!([ClType + Default + PartialEq]: Char2, Float3, Half8, Ulong16);
assert_traits!([Send + Sync + Clone + StdError + 'static]: Error, cl_core::Error, cl_core::Cause, cl_sys::LoadError);

mod lower_layers {
    use super::{Display, Hash, StdError};
    use cl_core::*;

    assert_traits!([Send + Sync + Clone + Eq + Hash]:
        Context, Device, Event, Kernel, Mem, NameVersion, Platform, Program, Queue, Sampler,
    );
    assert_traits!([Send + Sync + Copy + Eq + Hash]:
        AccessQualifier, AddressSpace, AddressingMode, AffinityDomain, AtomicCapabilities, BinaryType, BuildStatus,
        CacheType, ChannelOrder, ChannelType, CommandType, DeviceEnqueueCapabilities, DeviceType, ExecCapabilities,
        ExecutionStatus, FilterMode, FpConfig, GlObjectType, ImageFormat, LocalMemType, MapFlags, MemFlags, MemType,
        MigrationFlags, PciAddress, QueueProperties, Status, SvmCapabilities, TypeQualifier,
    );
    assert_traits!([Send + Sync + Copy + Ord + Hash + Display]: NumericVersion, Version);
    assert_traits!([Send + Sync + Copy + Eq]: Blocking, Partition, Pitch, Placement, WorkSize);
    assert_traits!([Send + Sync + Copy]: ImageDesc, info::Key<Device, String>, sys::Api, sys::Extensions);
    assert_traits!([Send + Sync + StdError + 'static]: Failure<Vec<Status>>, Failure<Option<Program>>);
    assert_traits!([Default]: Events);
    assert_traits!([Copy]: ImageMapping);
}
