//! The types that a release accepts for each trait whose only impl is a blanket over a private trait.
//! Rustdoc does not list them, so this must compile instead. Add to it, and take nothing away.

use std::ffi::c_void;
use std::sync::Arc;

use cl_hl::cl_core::info::Answer;
use cl_hl::{Arg, ArgList, Args, ClType, HostMemory, HostSource, HostTarget, Pinned, cl_core as c};

macro_rules! accepts {
    ($bound:path: $($type:ty),*) => {$({
        fn accept<X: $bound>() {}
        accept::<$type>();
    })*};
}

/// Every tuple of up to as many `A` as are given.
macro_rules! tuples {
    () => { accepts!(Args: ()) };
    ($first:ident $($rest:ident)*) => {
        accepts!(Args: ($first, $($rest,)*));
        tuples!($($rest)*)
    };
}

fn arguments<A: Arg>() {
    accepts!(Args: A, ArgList<'_>, &ArgList<'_>);
    tuples!(A A A A A A A A A A A A A A A A A A A A A A A A A A A A A A A A);
}

fn owners<T: ClType>() {
    fn source<T, H: HostSource<T>>() {}
    fn target<T, H: HostTarget<T>>() {}
    let _ = [source::<T, Vec<T>>, source::<T, HostMemory<T>>, source::<T, Pinned<'_, T>>];
    let _ = [target::<T, Vec<T>>, target::<T, HostMemory<T>>, target::<T, Pinned<'_, T>>];
    source::<T, Arc<[T]>>();
}

fn answers<A: Answer>() {
    accepts!(Answer: u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64, bool);
    accepts!(Answer: String, *mut c_void, [usize; 3], Vec<A>);
    accepts!(Answer: c::NumericVersion, c::NameVersion, c::ImageFormat, c::PciAddress);
    accepts!(Answer: c::Status, c::DeviceType, c::Device, Option<c::Device>);
}

/// The methods of our traits must not take the place of a user's own.
mod own_methods {
    use cl_hl::*;

    #[derive(Clone, Copy, ClType)]
    #[repr(C)]
    struct Interval([f32; 2]);

    impl Interval {
        fn lower(&self) -> f32 {
            self.0[0]
        }
    }

    pub fn call() -> f32 {
        Interval([0.0; 2]).lower()
    }
}

fn main() {
    own_methods::call();
    arguments::<f32>();
    owners::<f32>();
    answers::<u8>();
}
