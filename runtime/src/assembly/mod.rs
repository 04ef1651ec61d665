//! The innermost loops, as a Cortex-M runs them.
//!
//! Each has a portable version where it is used, which says what it does and is what the host runs. `thumb` has its
//! assembly for any Cortex-M, and `dsp` that for a core with the DSP extension. The C library takes the same text.

/// Defines a function by its portable body, or on a Cortex-M by the assembly of the same name.
macro_rules! inner_loop {
    ($(#[$doc:meta])* $visibility:vis unsafe fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? $body:block) => {
        $(#[$doc])*
        #[cfg(not(cortex_m))]
        #[inline(never)]
        $visibility unsafe extern "C" fn $name($($argument: $type),*) $(-> $result)? $body

        $(#[$doc])*
        #[cfg(cortex_m)]
        #[unsafe(naked)]
        $visibility unsafe extern "C" fn $name($($argument: $type),*) $(-> $result)? {
            core::arch::naked_asm!(
                env!("SPINNEY_DIRECTIVE"),
                include_str!(concat!("../assembly/", env!("SPINNEY_ASSEMBLY"), "/", stringify!($name), ".s")),
                options(raw)
            )
        }
    };
}
pub(crate) use inner_loop;

/// Whether this build has the loops of `dsp`, which read a wide network's weights in an order of their own.
pub const HAS_DSP: bool = cfg!(dsp);

/// One loop's assembly.
#[derive(Clone, Copy, Debug)]
pub struct Listing {
    /// The function's name.
    pub name: &'static str,
    /// For any Cortex-M.
    pub thumb: &'static str,
    /// For one with the DSP extension.
    pub dsp: &'static str,
}

macro_rules! listings {
    ($($name:literal)*) => {&[$(Listing {
        name: $name,
        thumb: include_str!(concat!("thumb/", $name, ".s")),
        dsp: include_str!(concat!("dsp/", $name, ".s")),
    }),*]};
}

/// The loops of a network.
pub const OF_NETWORKS: &[Listing] = listings!("plain_levels" "dot_of_two" "dot_of_four");
/// The passes over a window's samples.
pub const OF_WINDOWS: &[Listing] =
    listings!("sample_total" "product_total" "survey" "climb_eights" "band_sums" "plain_counts" "move_down");
/// The loops of the FFT.
pub const OF_SPECTRA: &[Listing] = listings!("open_segment" "butterflies" "close_segment");
