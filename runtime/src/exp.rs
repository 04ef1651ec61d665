/// e to the power of x, for x < 0. Its steps are those of fdlibm, and fix the bits of every probability.
pub(crate) fn exp(x: f32) -> f32 {
    let halvings = match x.to_bits() & 0x7fff_ffff {
        0..=0x3900_0000 => return 1.0 + x,
        0x3900_0001..=0x3eb1_7218 => 0,
        0x3eb1_7219..=0x3f85_1592 => 1,
        0x3f85_1593..=0x42cf_f1b4 => (0.5 - x * ::core::f32::consts::LOG2_E) as u32,
        _ => return 0.0,
    };
    // ln 2 in two parts, of which the first multiplies exactly.
    let (coarse, fine) = (x + halvings as f32 * 0.693_145_75, halvings as f32 * 1.428_606_8e-6);
    let rest = coarse + fine;
    let square = rest * rest;
    let curve = rest - square * (0.166_666_25 - square * 2.766_733_3e-3);
    let near_one = 1.0 + (rest * curve / (2.0 - curve) + fine + coarse);
    // In two steps, so that a subnormal result is rounded once.
    let halved = |times: u32| f32::from_bits(127_u32.wrapping_sub(times) << 23);
    near_one * halved(halvings / 2) * halved(halvings - halvings / 2)
}
