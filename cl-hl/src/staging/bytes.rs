//! Copying and preparing large amounts of host memory. Elements may have padding, so the bytes are
//! never given a Rust type.

/// The unit in which fresh memory is prepared.
pub(super) const HUGE_PAGE: usize = 2 << 20;

/// Copies past the cache, which saves reading the destination first.
///
/// # Safety
/// As for [`std::ptr::copy_nonoverlapping`].
#[cfg(target_arch = "x86_64")]
pub(super) unsafe fn stream(from: *const u8, to: *mut u8, size: usize) {
    const LINE: usize = 64;
    let head = (to.addr().wrapping_neg() % LINE).min(size);
    let tail = size - (size - head) % LINE;
    // SAFETY: the three parts cover the caller's bytes. The middle is whole aligned lines of the
    // destination, and the fence orders its stores before whatever publishes them.
    unsafe {
        std::ptr::copy_nonoverlapping(from, to, head);
        if tail > head {
            std::arch::asm!(
                "2:",
                "movdqu {a}, [{from} + {at}]",
                "movdqu {b}, [{from} + {at} + 16]",
                "movdqu {c}, [{from} + {at} + 32]",
                "movdqu {d}, [{from} + {at} + 48]",
                "movntdq [{to} + {at}], {a}",
                "movntdq [{to} + {at} + 16], {b}",
                "movntdq [{to} + {at} + 32], {c}",
                "movntdq [{to} + {at} + 48], {d}",
                "add {at}, 64",
                "cmp {at}, {tail}",
                "jb 2b",
                "sfence",
                from = in(reg) from,
                to = in(reg) to,
                tail = in(reg) tail,
                at = inout(reg) head => _,
                a = out(xmm_reg) _,
                b = out(xmm_reg) _,
                c = out(xmm_reg) _,
                d = out(xmm_reg) _,
                options(nostack),
            );
        }
        std::ptr::copy_nonoverlapping(from.add(tail), to.add(tail), size - tail);
    }
}

#[cfg(not(target_arch = "x86_64"))]
pub(super) use std::ptr::copy_nonoverlapping as stream;

/// Asks for huge pages behind memory that is about to be filled for the first time: page faults
/// cost more than the transfer itself.
pub(crate) fn prefer_huge_pages(start: *mut u8, size: usize) {
    #[cfg(target_os = "linux")]
    advise(start, size, libc::MADV_HUGEPAGE);
    let _ = (start, size);
}

/// Takes the page faults of fresh memory in one go.
pub(super) fn populate(start: *mut u8, size: usize) {
    #[cfg(target_os = "linux")]
    advise(start, size, libc::MADV_POPULATE_WRITE);
    let _ = (start, size);
}

/// Gives `advice` for the whole huge pages in the range. A kernel that refuses costs only time.
#[cfg(target_os = "linux")]
fn advise(start: *mut u8, size: usize, advice: libc::c_int) {
    let skipped = start.addr().wrapping_neg() % HUGE_PAGE;
    let whole = size.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if whole > 0 {
        // SAFETY: neither kind of advice changes the contents of any memory.
        unsafe { libc::madvise(start.wrapping_add(skipped).cast(), whole, advice) };
    }
}
