//! Finding the OpenCL library, and the table that the whole process shares.

use std::error::Error;
use std::ffi::{OsStr, OsString, c_char, c_void};
use std::sync::OnceLock;
use std::{env, fmt, mem, ptr};

use libloading::Library;

use crate::Api;

const OVERRIDE: &str = "CL_SYS_LIBRARY";

const NAMES: &[&str] = if cfg!(windows) {
    &["OpenCL.dll"]
} else if cfg!(target_vendor = "apple") {
    &["/System/Library/Frameworks/OpenCL.framework/OpenCL", "libOpenCL.dylib"]
} else if cfg!(target_os = "android") {
    ANDROID_NAMES
} else {
    // The unversioned name comes only with development packages.
    &["libOpenCL.so.1", "libOpenCL.so"]
};

/// An app reaches a vendor's library only by its bare name, and a program in a shell also by its path.
const ANDROID_NAMES: &[&str] = {
    const WIDE: bool = cfg!(target_pointer_width = "64");
    &[
        "libOpenCL-pixel.so",
        "libOpenCL-car.so",
        "libOpenCL.so",
        "libGLES_mali.so",
        "libPVROCL.so",
        if WIDE { "/vendor/lib64/libOpenCL.so" } else { "/vendor/lib/libOpenCL.so" },
        if WIDE { "/vendor/lib64/egl/libGLES_mali.so" } else { "/vendor/lib/egl/libGLES_mali.so" },
    ]
};

static SHARED: OnceLock<Result<Api, LoadError>> = OnceLock::new();

/// The table that the whole process shares, loaded at first use.
///
/// # Errors
/// No OpenCL library could be opened. The outcome is kept, so later calls do not search again.
#[inline]
pub fn api() -> Result<&'static Api, &'static LoadError> {
    // SAFETY: the system's OpenCL library and the one that `CL_SYS_LIBRARY` names are trusted.
    SHARED.get_or_init(|| unsafe { Api::load() }).as_ref()
}

/// Makes `api` the table that [`api()`] returns. Returns false, and changes nothing, if a table was
/// already loaded or installed.
///
/// # Safety
/// Every entry of `api` behaves as the OpenCL specification says, on any thread, until the process
/// ends.
pub unsafe fn install(api: Api) -> bool {
    SHARED.set(Ok(api)).is_ok()
}

impl Api {
    /// Opens the library that `CL_SYS_LIBRARY` names, or else the system's, and resolves its entry
    /// points. The library is never unloaded, because drivers leave threads running.
    ///
    /// # Errors
    /// No name could be opened as a library that has `clGetPlatformIDs`.
    ///
    /// # Safety
    /// Opening a library runs its code. It must be a sound implementation of OpenCL.
    pub unsafe fn load() -> Result<Self, LoadError> {
        let chosen = env::var_os(OVERRIDE).filter(|name| !name.is_empty());
        let mut error = LoadError {
            overridden: chosen.is_some(),
            on_android: cfg!(target_os = "android"),
            attempts: Vec::new(),
        };
        let names = chosen.map_or_else(|| NAMES.iter().map(OsString::from).collect(), |n| vec![n]);
        for name in names {
            // SAFETY: the caller trusts these libraries.
            match unsafe { open(&name) } {
                Ok(api) => return Ok(api),
                Err(reason) => error.attempts.push((name, reason)),
            }
        }
        Err(error)
    }
}

/// # Safety
/// As [`Api::load`], for the library `name`.
unsafe fn open(name: &OsStr) -> Result<Api, String> {
    // On Unix this is RTLD_LOCAL, without which Oclgrind's own symbols resolve to the loader's.
    // SAFETY: the caller trusts the library's initialisers.
    let library = unsafe { Library::new(name) }.map_err(|error| match error.source() {
        Some(cause) => format!("{error}: {cause}"),
        None => error.to_string(),
    })?;
    // SAFETY: the caller trusts the library.
    if let Some(look_up) = unsafe { enable_wrapper(&library) } {
        // It has started its driver, whatever comes of it.
        mem::forget(library);
        // SAFETY: the wrapper answers an OpenCL name with that function or with null.
        let api = unsafe { Api::resolve(|name| look_up(name.as_ptr())) };
        let refusal = || "its loadOpenCLPointer does not find clGetPlatformIDs".into();
        return api.clGetPlatformIDs.map(|_| api).ok_or_else(refusal);
    }
    // SAFETY: a symbol with an OpenCL name has that signature, and the library is leaked below.
    let api = unsafe {
        Api::resolve(|name| {
            library.get::<*mut c_void>(name.to_bytes_with_nul()).map_or(ptr::null_mut(), |s| *s)
        })
    };
    if api.clGetPlatformIDs.is_none() {
        return Err("it does not export clGetPlatformIDs".into());
    }
    mem::forget(library);
    Ok(api)
}

type LookUp = unsafe extern "C" fn(name: *const c_char) -> *mut c_void;

/// On Pixel phones and in cars, Android has a wrapper that must be switched on, and then hands out
/// the entry points by name. `None` for any other library.
///
/// # Safety
/// As [`Api::load`]. The result is called only while `library` is loaded.
unsafe fn enable_wrapper(library: &Library) -> Option<LookUp> {
    // SAFETY: these are the signatures of the wrapper's two functions.
    unsafe {
        let look_up = *library.get::<LookUp>(b"loadOpenCLPointer\0").ok()?;
        if let Ok(enable) = library.get::<unsafe extern "C" fn()>(b"enableOpenCL\0") {
            enable();
        }
        Some(look_up)
    }
}

/// No OpenCL library could be opened. Its message lists each name tried and why it failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadError {
    overridden: bool,
    on_android: bool,
    attempts: Vec<(OsString, String)>,
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.overridden {
            write!(f, "cannot load the OpenCL library that {OVERRIDE} names; tried:")?;
        } else {
            write!(f, "cannot load an OpenCL library ({OVERRIDE} can name one); tried:")?;
        }
        for (name, why) in &self.attempts {
            write!(f, "\n  {}: {why}", name.display())?;
        }
        if self.on_android {
            write!(
                f,
                "\nfrom Android 12 an app sees a library only if its manifest's <application> has:"
            )?;
            let bare = self.attempts.iter().map(|(name, _)| name.to_string_lossy());
            for name in bare.filter(|name| !name.contains('/')) {
                write!(
                    f,
                    "\n  <uses-native-library android:name=\"{name}\" android:required=\"false\"/>"
                )?;
            }
        }
        Ok(())
    }
}

impl Error for LoadError {}

#[cfg(test)]
mod tests {
    use super::{ANDROID_NAMES, LoadError};

    #[test]
    fn only_android_is_told_to_declare_the_bare_names() {
        let declared = |on_android| {
            let attempts = ANDROID_NAMES.iter().map(|&name| (name.into(), "no".into())).collect();
            let message = LoadError { overridden: false, on_android, attempts }.to_string();
            let lines = message.split("<uses-native-library android:name=\"").skip(1);
            Vec::from_iter(lines.map(|line| line.split('"').next().unwrap().to_owned()))
        };
        let names = declared(true);
        assert!(
            ["libOpenCL.so", "libOpenCL-pixel.so"].iter().all(|&it| names.contains(&it.into()))
        );
        assert!(names.iter().all(|name| name.starts_with("lib")), "{names:?}");
        assert!(declared(false).is_empty());
    }
}
