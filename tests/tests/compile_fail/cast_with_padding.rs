use cl_hl::{Buffer, ClType};

#[derive(Clone, Copy, ClType)]
#[repr(C)]
struct Padded(u8, u32);

fn bytes(x: Buffer<Padded>) {
    let _ = x.cast::<u8>();
}

fn main() {}
