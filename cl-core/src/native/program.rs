use super::lists::{List, c_string, count, pointer, raw_devices, zeroed};
use crate::callback::{give, on_destroyed};
use crate::error::{created, require};
use crate::handle::Origin;
use crate::quirks::programs::{History, begin_link};
use crate::quirks::stack::on_large_stack;
use crate::quirks::{options, turns};
use crate::{Cause, Context, Device, Error, Failure, Program, Result, Status, Version, info};
use cl_sys::*;
use std::ffi::{CString, c_char};
use std::ptr::{self, null_mut};

/// Calls an entry point that makes a program in `$context`.
macro_rules! create_program {
    ($context:expr, $name:ident($($argument:expr),* $(,)?)) => {
        create!($context.origin(), $name($context.as_raw(), $($argument),*))
            .map(|raw| Program::own(raw, $context.origin(), History::of_new(raw)))
    };
}

/// Drivers tell no options from empty ones: PoCL keeps argument info only without any.
fn c_options(origin: Origin, call: &'static str, options: &str) -> Result<Option<CString>> {
    let options = options::checked(origin.driver, call, options)?;
    (!options.is_empty()).then(|| c_string(call, &options)).transpose()
}

fn or_null(text: Option<&CString>) -> *const c_char {
    text.map_or(ptr::null(), |text| text.as_ptr())
}

impl Context {
    /// An unbuilt program whose source is the given texts, joined.
    #[doc(alias = "clCreateProgramWithSource")]
    pub fn create_program_with_source(&self, sources: &[&str]) -> Result<Program> {
        let texts = sources
            .iter()
            .map(|text| c_string("clCreateProgramWithSource", text))
            .collect::<Result<Vec<_>>>()?;
        let mut raw: List<_> = texts.iter().map(|text| text.as_ptr()).collect();
        // SAFETY: the list holds C strings; the new program comes with one reference.
        unsafe {
            create_program!(
                self,
                clCreateProgramWithSource(count(sources)?, raw.as_mut_ptr(), ptr::null())
            )
        }
    }

    /// An unbuilt program from a binary for each device. A failure has each binary's status.
    ///
    /// # Safety
    /// Each binary is whole and came from its device's driver: drivers crash on others.
    #[doc(alias = "clCreateProgramWithBinary")]
    pub unsafe fn create_program_with_binaries(
        &self,
        binaries: &[(&Device, &[u8])],
    ) -> Result<Program, Failure<Vec<Status>>> {
        let devices = binaries.iter().map(|(device, _)| device.raw_for(self.origin()));
        let (mut starts, sizes): (List<_>, List<_>) =
            binaries.iter().map(|(_, bytes)| (bytes.as_ptr(), bytes.len())).unzip();
        let mut statuses = vec![Status::SUCCESS; binaries.len()];
        // SAFETY: by the caller's promise; all four lists match the count, and a `Status` is an `i32`.
        let program = devices.collect::<Result<List<_>>>().and_then(|devices| unsafe {
            on_large_stack(|| {
                create_program!(
                    self,
                    clCreateProgramWithBinary(
                        count(&devices)?,
                        pointer(&devices),
                        pointer(&sizes),
                        starts.as_mut_ptr(),
                        statuses.as_mut_ptr().cast(),
                    )
                )
            })
        });
        program.map_err(|error| Failure { error, detail: statuses })
    }

    /// An unbuilt program from SPIR-V or another intermediate language.
    ///
    /// # Safety
    /// The module is valid: drivers do not check it fully.
    #[doc(alias = "clCreateProgramWithIL")]
    pub unsafe fn create_program_with_il(&self, module: &[u8]) -> Result<Program> {
        // SAFETY: by the caller's promise; the new program comes with one reference.
        unsafe {
            on_large_stack(|| {
                create_program!(self, clCreateProgramWithIL(module.as_ptr().cast(), module.len()))
            })
        }
    }

    /// A program of kernels that the devices have built in.
    #[doc(alias = "clCreateProgramWithBuiltInKernels")]
    pub fn create_program_with_built_in_kernels(
        &self,
        devices: &[Device],
        names: &[&str],
    ) -> Result<Program> {
        const CALL: &str = "clCreateProgramWithBuiltInKernels";
        let raw = raw_devices(devices, self.origin())?;
        // Drivers without built-in kernels crash on the call.
        let lists = devices.iter().map(|device| device.info(info::device::BUILT_IN_KERNELS));
        let offered = lists.collect::<Result<Vec<_>>>()?.join(";");
        let is_offered =
            |name: &&str| !name.is_empty() && offered.split(';').any(|it| it.trim() == *name);
        if names.is_empty() || !names.iter().all(is_offered) {
            return Error::bad_input(CALL, "it needs one name or more, each listed by a device");
        }
        let (devices, names) = (raw, c_string(CALL, &names.join(";"))?);
        // SAFETY: the list matches its count; the new program comes with one reference.
        unsafe {
            create_program!(
                self,
                clCreateProgramWithBuiltInKernels(
                    count(&devices)?,
                    pointer(&devices),
                    names.as_ptr()
                )
            )
        }
    }

    /// Links compiled programs and libraries, for the given devices or with none, for all. A
    /// failure may have a program to read the log from.
    #[doc(alias = "clLinkProgram")]
    pub fn link_program(
        &self,
        devices: &[Device],
        options: &str,
        inputs: &[&Program],
    ) -> Result<Program, Failure<Option<Program>>> {
        const CALL: &str = "clLinkProgram";
        let mut status = CL_SUCCESS;
        let mut link = || {
            let options = c_options(self.origin(), CALL, options)?;
            let raw_inputs = inputs.iter().map(|input| input.raw_for(self.origin()));
            let raw_inputs = raw_inputs.collect::<Result<List<_>>>()?;
            let raw = raw_devices(devices, self.origin())?;
            let link = entry!(self.version(), clLinkProgram)?;
            let _locked = begin_link(self, devices, inputs)?;
            let (devices, inputs) = (count(&raw)?, count(inputs)?);
            // SAFETY: the lists match their counts, and without a callback the call blocks.
            Ok(unsafe {
                on_large_stack(|| {
                    let _turn = turns::take(self.origin());
                    link(
                        self.as_raw(),
                        devices,
                        pointer(&raw),
                        or_null(options.as_ref()),
                        inputs,
                        pointer(&raw_inputs),
                        None,
                        null_mut(),
                        &raw mut status,
                    )
                })
            })
        };
        let raw = link().map_err(|error| Failure { error, detail: None })?;
        let own = |raw| {
            // SAFETY: a program that the call returns, linked or not, comes with one reference.
            let program = unsafe { Program::own(raw, self.origin(), History::of_new(raw)) };
            program.note_linked();
            program
        };
        created(CALL, status, raw)
            .map(own)
            .map_err(|error| Failure { error, detail: (!raw.is_null()).then(|| own(raw)) })
    }
}

impl Program {
    /// Answers a query from [`info::program`].
    #[doc(alias = "clGetProgramInfo")]
    pub fn info<T>(&self, key: info::Key<Self, T>) -> Result<T> {
        require(key.name(), key.first_version(), self.version())?;
        let _locked = self.lock();
        let named = |error: Error| Error::new(key.name(), error.cause());
        if let Some(answer) = self.answer_for_driver(key.name(), key.id()).map_err(named)? {
            // SAFETY: these bytes are the answer to the query.
            return unsafe { key.decode(&answer) };
        }
        // SAFETY: the program is alive, and `ask` supplies room that matches the size.
        unsafe {
            key.ask(self.version(), |id, size, value, size_ret| {
                let ask = || {
                    call!(self.origin(), clGetProgramInfo(self.as_raw(), id, size, value, size_ret))
                };
                // Drivers compile more to answer this one.
                if id == CL_PROGRAM_BINARY_SIZES { on_large_stack(ask) } else { ask() }
            })
        }
    }

    /// Answers a query from [`info::build`]. All but the status wait for a build on another thread.
    #[doc(alias = "clGetProgramBuildInfo")]
    pub fn build_info<T>(&self, device: &Device, key: info::Key<info::OfBuild, T>) -> Result<T> {
        let _locked = (key.id() != CL_PROGRAM_BUILD_STATUS).then(|| self.lock());
        // SAFETY: the program is alive, and `ask` supplies room that matches the size.
        unsafe {
            key.ask(self.version(), |id, size, value, size_ret| {
                let device = device.raw_for(self.origin())?;
                call!(
                    self.origin(),
                    clGetProgramBuildInfo(self.as_raw(), device, id, size, value, size_ret)
                )
            })
        }
    }

    /// Whether the program has source, or an intermediate language: drivers assume so unasked.
    pub(crate) fn has<T: AsRef<[u8]>>(&self, key: info::Key<Self, T>) -> Result<bool> {
        Ok(!self.info(key)?.as_ref().is_empty())
    }

    /// Compiles and links, for the given devices or with none, for all. The program has no kernels
    /// at the time and does not come from a link, and the options have no stray word and no `-D` or `-I`
    /// without a value.
    #[doc(alias = "clBuildProgram")]
    pub fn build(&self, devices: &[Device], options: &str) -> Result<()> {
        const CALL: &str = "clBuildProgram";
        let (raw, options) =
            (raw_devices(devices, self.origin())?, c_options(self.origin(), CALL, options)?);
        let _changing = self.begin_change(CALL, devices)?;
        // SAFETY: the list matches its count, and without a callback the call blocks.
        self.build_with(|| unsafe {
            on_large_stack(|| {
                call!(
                    self.origin(),
                    clBuildProgram(
                        self.as_raw(),
                        count(&raw)?,
                        pointer(&raw),
                        or_null(options.as_ref()),
                        None,
                        null_mut(),
                    )
                )
            })
        })
    }

    /// Compiles without linking. Each header is the name of a file to include and a program made
    /// from its source, which is not empty.
    #[doc(alias = "clCompileProgram")]
    pub fn compile(
        &self,
        devices: &[Device],
        options: &str,
        headers: &[(&str, &Program)],
    ) -> Result<()> {
        const CALL: &str = "clCompileProgram";
        let (raw, options) =
            (raw_devices(devices, self.origin())?, c_options(self.origin(), CALL, options)?);
        let names =
            headers.iter().map(|(name, _)| c_string(CALL, name)).collect::<Result<Vec<_>>>()?;
        let names: List<_> = names.iter().map(|name| name.as_ptr()).collect();
        let programs = headers.iter().map(|(_, header)| header.raw_for(self.origin()));
        let programs = programs.collect::<Result<List<_>>>()?;
        for (name, header) in headers {
            if self.origin().driver.longest_header_name().is_some_and(|limit| name.len() > limit) {
                return Error::bad_input(CALL, "a header's name has over 512 bytes, PoCL's limit");
            }
            let is_folder = matches!(name.rsplit('/').next(), Some("" | "." | ".."));
            if is_folder || !header.has(info::program::SOURCE)? {
                return Error::bad_input(CALL, "a header has no file name or no source");
            }
        }
        let _changing = self.begin_change(CALL, devices)?;
        // SAFETY: the lists match their counts and are only read; without a callback the call blocks.
        unsafe {
            on_large_stack(|| {
                call!(
                    self.origin(),
                    clCompileProgram(
                        self.as_raw(),
                        count(&raw)?,
                        pointer(&raw),
                        or_null(options.as_ref()),
                        count(headers)?,
                        pointer(&programs),
                        pointer(&names).cast_mut(),
                        None,
                        null_mut(),
                    )
                )
            })
        }
    }

    /// Each device with its binary, which is empty if nothing was built for it.
    #[doc(alias = "CL_PROGRAM_BINARIES")]
    pub fn binaries(&self) -> Result<Vec<(Device, Vec<u8>)>> {
        const QUERY: &str = "CL_PROGRAM_BINARIES";
        // A build must not grow a binary between the query of its size and that of its bytes.
        let _unchanging = self.lock();
        let (devices, sizes) =
            (self.info(info::program::DEVICES)?, self.info(info::program::BINARY_SIZES)?);
        if devices.len() != sizes.len() {
            return Err(Error::new(
                QUERY,
                Cause::BadAnswer("a size for more or fewer devices than there are"),
            ));
        }
        let mut binaries =
            sizes.iter().map(|&size| zeroed::<u8>(QUERY, size)).collect::<Result<Vec<_>>>()?;
        // rusticl aborts when asked for binaries that it does not have.
        if sizes.iter().all(|&size| size == 0) {
            return Ok(devices.into_iter().zip(binaries).collect());
        }
        let start =
            |binary: &mut Vec<u8>| if binary.is_empty() { null_mut() } else { binary.as_mut_ptr() };
        let mut starts: List<_> = binaries.iter_mut().map(start).collect();
        let size = size_of_val(&starts[..]);
        // SAFETY: each pointer has the room that the driver asked for, or is null and skipped.
        unsafe {
            on_large_stack(|| {
                call!(
                    self.origin(),
                    clGetProgramInfo(
                        self.as_raw(),
                        CL_PROGRAM_BINARIES,
                        size,
                        starts.as_mut_ptr().cast(),
                        null_mut()
                    )
                )
            })
        }?;
        Ok(devices.into_iter().zip(binaries).collect())
    }

    /// Sets a specialization constant of a SPIR-V program for its next build. A `bool` is one byte.
    #[doc(alias = "clSetProgramSpecializationConstant")]
    pub fn set_specialization_constant(&self, id: u32, value: &[u8]) -> Result<()> {
        const CALL: &str = "clSetProgramSpecializationConstant";
        require(CALL, Version::V2_2, self.version())?;
        if !self.has(info::program::IL)? {
            return Status::INVALID_PROGRAM.check(CALL);
        }
        // SAFETY: the driver copies the slice during the call.
        unsafe {
            call!(
                self.origin(),
                clSetProgramSpecializationConstant(
                    self.as_raw(),
                    id,
                    value.len(),
                    value.as_ptr().cast()
                )
            )
        }
    }

    /// Calls `callback`, on any thread, when the driver destroys the program. It must not block.
    #[deprecated = "since OpenCL 3.0, where drivers may refuse it"]
    #[doc(alias = "clSetProgramReleaseCallback")]
    pub fn on_destroyed<F: FnOnce() + Send + 'static>(&self, callback: F) -> Result<()> {
        // SAFETY: the driver calls back once, with `data`.
        give(callback, |data| unsafe {
            call!(
                self.origin(),
                clSetProgramReleaseCallback(
                    self.as_raw(),
                    Some(on_destroyed::<cl_program, F>),
                    data
                )
            )
        })
    }
}
