//! Vector instructions, chosen at run time.

use std::sync::LazyLock;

use pulp::Arch;

static ARCH: LazyLock<Arch> = LazyLock::new(|| match std::env::var("DEPBOOT_SIMD").as_deref() {
    Ok("none") => Arch::Scalar,
    #[cfg(target_arch = "x86_64")]
    Ok("avx2") => pulp::x86::V3::try_new().map_or(Arch::Scalar, Arch::V3),
    _ => Arch::new(),
});

/// The best instruction set here, unless `DEPBOOT_SIMD` (`none` or `avx2`) asks for less.
#[inline]
pub fn arch() -> Arch {
    *ARCH
}

/// Compiles an expression once per instruction set and evaluates the best one, as a closure.
///
/// Only what is inlined into it benefits: mark the functions that it calls `#[inline(always)]`.
macro_rules! vectorized {
    ($work:expr) => {
        $crate::simd::dispatch(
            #[inline(always)]
            || $work,
        )
    };
}
pub(crate) use vectorized;

/// The bound makes the closure `FnOnce`. Any other kind is called through a shim, which is not
/// inlined and so gets no vector instructions.
#[inline(always)]
pub fn dispatch<T>(work: impl FnOnce() -> T) -> T {
    arch().dispatch(work)
}

/// Asks for the cache line at `address`, which need not be valid.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Asks for all of a small value.
#[inline(always)]
pub fn prefetch_whole<T>(value: &T) {
    for offset in (0..size_of::<T>()).step_by(64).chain([size_of::<T>() - 1]) {
        prefetch(std::ptr::from_ref(value).wrapping_byte_add(offset));
    }
}
