//! What the library asks the operating system for.

/// Whether this environment variable is set to anything but nothing or `0`.
pub(crate) fn is_switched_on(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty() && value != "0")
}

/// The unit in which fresh memory is prepared: a huge page where pages have 4 KiB, and a whole
/// number of pages everywhere.
pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// What is about to happen to fresh memory, whose page faults cost more than a transfer into it.
pub(crate) enum Advice {
    /// It will be filled, so it should have huge pages.
    HugePages,
    /// It is filled now, so its page faults are best taken in one go.
    Populate,
}

/// Gives `advice` for the whole huge pages in the range. A system that refuses costs only time.
#[cfg(any(target_os = "linux", target_os = "android"))]
pub(crate) fn advise(start: *mut u8, size: usize, advice: Advice) {
    let advice = match advice {
        Advice::HugePages => libc::MADV_HUGEPAGE,
        Advice::Populate => libc::MADV_POPULATE_WRITE,
    };
    let skipped = start.addr().wrapping_neg() % HUGE_PAGE;
    let whole = size.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if whole > 0 {
        // SAFETY: neither kind of advice changes the contents of any memory.
        unsafe { libc::madvise(start.wrapping_add(skipped).cast(), whole, advice) };
    }
}

/// Windows and macOS have huge pages only for memory that was allocated as such.
#[cfg(not(any(target_os = "linux", target_os = "android")))]
pub(crate) fn advise(_: *mut u8, _: usize, _: Advice) {}

#[cfg(unix)]
pub(crate) fn call_at_exit(handler: extern "C" fn()) {
    // SAFETY: the handler takes nothing, and does not unwind.
    unsafe { libc::atexit(handler) };
}

/// Whether the address is in the program or in one of its libraries, as constants are.
#[cfg(unix)]
pub(crate) fn is_static(address: *const u8) -> bool {
    // SAFETY: the address is only looked up, and there is room for the answer.
    unsafe { libc::dladdr(address.cast(), std::mem::MaybeUninit::uninit().as_mut_ptr()) != 0 }
}

/// No driver of these systems cares.
#[cfg(not(unix))]
pub(crate) fn is_static(_: *const u8) -> bool {
    false
}

/// Files and folders that are this user's, and that nobody else may write.
#[cfg(unix)]
pub(crate) mod private {
    use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
    use std::io;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
    use std::path::Path;

    pub const CURE: &str = if cfg!(target_os = "android") {
        "name a new folder inside the app's own cache folder"
    } else {
        "it must be yours, with `chmod go-w`"
    };

    pub fn create_folder(path: &Path) -> io::Result<()> {
        DirBuilder::new().mode(0o700).recursive(true).create(path)
    }

    pub fn create_file(path: &Path) -> io::Result<File> {
        OpenOptions::new().mode(0o600).write(true).create_new(true).open(path)
    }

    pub fn is_folder_private(path: &Path) -> io::Result<bool> {
        fs::metadata(path).map(is_private)
    }

    pub fn is_file_private(file: &File) -> io::Result<bool> {
        file.metadata().map(is_private)
    }

    fn is_private(about: Metadata) -> bool {
        // SAFETY: the call has no arguments and cannot fail.
        about.uid() == unsafe { libc::geteuid() } && about.mode() & 0o022 == 0
    }
}

/// The same by access lists. The system and its administrators count as this user, as root does.
#[cfg(windows)]
pub(crate) mod private {
    use std::fs::{self, File, OpenOptions};
    use std::io;
    use std::os::windows::{ffi::OsStrExt, fs::OpenOptionsExt, io::AsRawHandle};
    use std::path::Path;
    use std::ptr::{self, null_mut};
    use windows_sys::Win32::Foundation::{GENERIC_ALL, GENERIC_WRITE, LocalFree};
    use windows_sys::Win32::Security::{Authorization::*, *};
    use windows_sys::Win32::Storage::FileSystem::*;

    pub const CURE: &str = "name a new folder, or one inside %LOCALAPPDATA%";

    const WRITING: u32 = FILE_WRITE_DATA
        | FILE_APPEND_DATA
        | FILE_DELETE_CHILD
        | DELETE
        | WRITE_DAC
        | WRITE_OWNER
        | GENERIC_WRITE
        | GENERIC_ALL;
    /// The types of the entries in an access list that allow, and that deny.
    const ALLOWS: u8 = 0;
    const DENIES: u8 = 1;

    pub fn create_folder(path: &Path) -> io::Result<()> {
        if path.is_dir() {
            return Ok(());
        }
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
            return Err(io::ErrorKind::NotFound.into());
        };
        fs::create_dir_all(parent)?;
        // Only the canonical form may be longer than 260 characters.
        let whole = fs::canonicalize(parent)?.join(name);
        let wide = Vec::from_iter(whole.as_os_str().encode_wide().chain([0]));
        // It inherits nothing, and passes on full access for the system, administrators and the owner.
        let list = windows_sys::w!("D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)(A;OICI;FA;;;OW)");
        let length = size_of::<SECURITY_ATTRIBUTES>() as u32;
        let mut attributes = SECURITY_ATTRIBUTES { nLength: length, ..Default::default() };
        // SAFETY: both texts end in a zero, and the descriptor is freed once, after its use.
        let error = unsafe {
            let descriptor = &raw mut attributes.lpSecurityDescriptor;
            let is_made = ConvertStringSecurityDescriptorToSecurityDescriptorW(
                list,
                SDDL_REVISION_1,
                descriptor,
                null_mut(),
            ) != 0
                && CreateDirectoryW(wide.as_ptr(), &attributes) != 0;
            let error = (!is_made).then(io::Error::last_os_error);
            LocalFree(attributes.lpSecurityDescriptor);
            error
        };
        // Another process may have been quicker.
        error.filter(|_| !path.is_dir()).map_or(Ok(()), Err)
    }

    /// The file has the access list that it inherits.
    pub fn create_file(path: &Path) -> io::Result<File> {
        File::create_new(path)
    }

    pub fn is_folder_private(path: &Path) -> io::Result<bool> {
        let mut options = OpenOptions::new();
        options.access_mode(READ_CONTROL).custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
        is_file_private(&options.open(path)?)
    }

    pub fn is_file_private(file: &File) -> io::Result<bool> {
        // The handle that `GetCurrentProcessToken` returns, which is inline in C.
        let token = ptr::without_provenance_mut(-4isize as usize);
        // Room for a `TOKEN_USER` and the identifier that it points to.
        let (mut user, mut size) = ([0usize; 32], 0);
        let (mut owner, mut list, mut descriptor) = (null_mut(), null_mut(), null_mut());
        let wanted = OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION;
        // SAFETY: `user` has the size given. The owner, the list and its entries point into the
        // descriptor, which is freed last, and an entry is read as allowing only if it is of that type.
        unsafe {
            let room = size_of_val(&user) as u32;
            if GetTokenInformation(token, TokenUser, user.as_mut_ptr().cast(), room, &mut size) == 0
            {
                return Err(io::Error::last_os_error());
            }
            let user = user.as_ptr().cast::<TOKEN_USER>().read().User.Sid;
            let status = GetSecurityInfo(
                file.as_raw_handle(),
                SE_FILE_OBJECT,
                wanted,
                &mut owner,
                null_mut(),
                &mut list,
                null_mut(),
                &mut descriptor,
            );
            if status != 0 {
                return Err(io::Error::from_raw_os_error(status as i32));
            }
            let is_trusted = |who: PSID| {
                let known = [
                    WinLocalSystemSid,
                    WinBuiltinAdministratorsSid,
                    WinCreatorOwnerSid,
                    WinCreatorOwnerRightsSid,
                ];
                EqualSid(who, user) != 0 || known.iter().any(|&it| IsWellKnownSid(who, it) != 0)
            };
            let is_harmless = |index: u16| {
                let mut entry = null_mut();
                if GetAce(list, index.into(), &mut entry) == 0 {
                    return false;
                }
                let (kind, entry) =
                    ((*entry.cast::<ACE_HEADER>()).AceType, entry.cast::<ACCESS_ALLOWED_ACE>());
                kind == DENIES
                    || kind == ALLOWS
                        && ((*entry).Mask & WRITING == 0
                            || is_trusted((&raw mut (*entry).SidStart).cast()))
            };
            // Without a list, as on FAT, everybody may do everything.
            let is_private = !owner.is_null()
                && is_trusted(owner)
                && !list.is_null()
                && (0..(*list).AceCount).all(is_harmless);
            LocalFree(descriptor);
            Ok(is_private)
        }
    }
}
