//! Which threads may have each public type. These fail by not compiling.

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

assert_traits!([Send + Sync]:
    Access, Aliased<f32>, Buffer<f32>, BufferBuilder, BuildLog, Completion, Context, ContextBuilder, Device,
    Diagnostic, Error, ErrorKind, Event, Float3, Grid, HostAccess, HostMemory<f32>, Kernel, Layout, Local<f32>,
    Mapped<f32>, MappedRef<f32>, Parameter, Platform, Program, ProgramBuilder, Queue, QueueBuilder, Scope,
    Severity, Signature, UserEvent, View<f32>, ViewMut<f32>, WithOffset<f32>,
);
assert_traits!([Send + Sync]: Transfer<Vec<f32>>, Transfer<Buffer<f32>>, ArgList);
assert_traits!([Send + Sync + std::error::Error + 'static]: Error, cl_core::Error);
assert_traits!([Send + Sync]:
    cl_core::Context, cl_core::Device, cl_core::Event, cl_core::Kernel, cl_core::Mem, cl_core::Platform,
    cl_core::Program, cl_core::Queue, cl_core::Sampler,
);
assert_traits!([Send + Sync]:
    DeviceQueue, Grain, Image<f32>, ImageBuilder, ImageKind, Indirect<&Svm<f32>>, MappedImage<f32>, Null,
    Pipe<f32>, Rect<2>, Region<f32>, RegionMut<f32>, Sampler, Svm<f32>, SvmView<f32>, SvmViewMut<f32>,
);
