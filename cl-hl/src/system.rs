//! What the standard library does not ask the operating system for.

/// The unit in which fresh memory is prepared.
pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// What is about to happen to fresh memory, whose page faults cost more than a transfer into it.
pub(crate) enum Advice {
    /// It will be filled, so it should have huge pages.
    HugePages,
    /// It is filled now, so its page faults are best taken in one go.
    Populate,
}

/// Gives `advice` for the whole huge pages in the range. A system that refuses costs only time.
#[cfg(target_os = "linux")]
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

#[cfg(not(target_os = "linux"))]
pub(crate) fn advise(_: *mut u8, _: usize, _: Advice) {}

/// Whether a file is this user's, and nobody else may write it.
#[cfg(unix)]
pub(crate) fn is_private(about: &std::fs::Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    // SAFETY: the call has no arguments and cannot fail.
    about.uid() == unsafe { libc::geteuid() } && about.mode() & 0o022 == 0
}

/// The file has the access list that it inherits.
#[cfg(not(unix))]
pub(crate) fn is_private(_: &std::fs::Metadata) -> bool {
    true
}

#[cfg(unix)]
pub(crate) fn call_at_exit(handler: extern "C" fn()) {
    // SAFETY: the handler takes nothing, and does not unwind.
    unsafe { libc::atexit(handler) };
}
