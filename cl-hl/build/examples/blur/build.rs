fn main() -> cl_hl_build::Result<()> {
    cl_hl_build::Kernels::new("blur")
        .file("kernels/common.cl")
        .file("kernels/blur.cl")
        .include_dir("kernels/my headers")
        .define("TILE", 16)
        .generate()
}
