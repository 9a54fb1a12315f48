//! The sources and options in calls.

use std::ffi::{CStr, c_char};

use super::{Call, Reply};

impl Call<'_> {
    /// The text that `clCreateProgramWithSource` is given, if that is UTF-8.
    pub fn source(&self) -> Option<String> {
        let (strings, lengths) =
            (self.list("count", "strings"), self.list::<usize>("count", "lengths"));
        let mut bytes = Vec::new();
        for (index, &start) in strings.iter().enumerate() {
            // SAFETY: each string has its length, or else ends with a NUL.
            bytes.extend(unsafe {
                match lengths.get(index) {
                    None | Some(0) => CStr::from_ptr(start).to_bytes(),
                    Some(&length) => std::slice::from_raw_parts(start.cast(), length),
                }
            });
        }
        String::from_utf8(bytes).ok().filter(|_| !strings.is_empty())
    }

    /// The options of a build.
    pub fn options(&self) -> String {
        let options = self.get::<*const c_char>("options");
        // SAFETY: options are null or end with a NUL.
        let options = (!options.is_null()).then(|| unsafe { CStr::from_ptr(options) });
        options.unwrap_or_default().to_string_lossy().into()
    }

    /// Passes `clCreateProgramWithSource` on with another text.
    pub fn forward_with_source(&mut self, source: &str) -> Reply {
        let (start, length) = (source.as_ptr(), source.len());
        // SAFETY: they describe one string, and outlive the call, which ends here.
        unsafe {
            self.set("count", 1u32);
            self.set("strings", std::ptr::from_ref(&start));
            self.set("lengths", std::ptr::from_ref(&length));
        }
        self.forward()
    }
}
