//! The releases that are guarded. To release, add a row at the end; never change or remove one.

pub struct Release {
    pub version: &'static str,
    pub commit: &'static str,
    /// For the examples that need some. `@` stands for the folder of the example's source.
    pub example_arguments: &'static [(&'static str, &'static [&'static str])],
}

pub const RELEASES: &[Release] = &[Release {
    version: "0.1.0",
    commit: "7489ea344e1526d8fc166288548b5753a72769ca",
    example_arguments: &[
        ("check", &["@/mandelbrot.cl", "-DITERATIONS=8"]),
        ("heat", &["16", "2"]),
        ("mandelbrot", &["48", "32"]),
        ("monte_carlo_pi", &["20000"]),
    ],
}];
