//! A compiler and a device without some of the optional types.

use cl_sys::*;

use crate::layer::Layer;

impl Layer {
    /// The device has no doubles. `more` are further types that its compiler does not know, and
    /// `macros` says so in the language's way.
    pub(super) fn remove_doubles_and(&self, more: &[&str], macros: &str) {
        self.answer("clGetDeviceInfo", CL_DEVICE_DOUBLE_FP_CONFIG, 0u64.to_ne_bytes());
        self.on("clGetDeviceInfo", |call| match call.key() {
            Some(CL_DEVICE_EXTENSIONS) => {
                call.rewrite(|it| String::from_utf8_lossy(&it).replace("cl_khr_fp64", "").into())
            }
            Some(CL_DEVICE_EXTENSIONS_WITH_VERSION) => call.rewrite(|all| {
                let entries = all.chunks(size_of::<cl_name_version>());
                entries
                    .filter(|it| !it[4..].starts_with(b"cl_khr_fp64"))
                    .flatten()
                    .copied()
                    .collect()
            }),
            _ => call.forward(),
        });

        let scalars = ["double"].iter().chain(more);
        let lanes = ["", "2", "3", "4", "8", "16"];
        let names =
            Vec::from_iter(scalars.flat_map(|it| lanes.map(|lanes| format!("{it}{lanes}"))));
        let mut prefix = format!("#undef cl_khr_fp64\n#undef __opencl_c_fp64\n{macros}");
        prefix
            .extend(names.iter().map(|name| format!("#define {name} the_device_has_no_{name}\n")));
        prefix += "#line 1\n";
        let length = prefix.len();
        self.on("clCreateProgramWithSource", move |call| {
            let Some(mut source) = call.source() else { return call.forward() };
            for name in &names {
                source = source.replace(&format!("#undef {name}\n"), "\n");
            }
            call.forward_with_source(&format!("{prefix}{}", source.trim_start_matches('\u{feff}')))
        });
        self.on("clGetProgramInfo", move |call| match call.key() {
            Some(CL_PROGRAM_SOURCE) => call.rewrite(|it| it.get(length..).unwrap_or(&it).into()),
            _ => call.forward(),
        });
    }
}
