use cl_hl::ClType;

#[derive(Clone, Copy, ClType)]
struct NoRepr(u8, u32);

#[derive(Clone, Copy, ClType)]
#[repr(C, packed)]
struct Packed(u8, u32);

#[derive(Clone, Copy, ClType)]
#[repr(C)]
struct Flags([bool; 2]);

#[derive(Clone, Copy, ClType)]
#[repr(C)]
struct Pointer(*const f32);

#[derive(Clone, Copy, ClType)]
#[repr(C)]
struct Reference(&'static f32);

#[derive(Clone, Copy, ClType)]
#[repr(C)]
struct Index(usize);

#[derive(Clone, Copy, ClType)]
#[repr(C)]
enum Choice {
    Yes,
    No,
}

type Disguised = bool;

#[derive(Clone, Copy, ClType)]
#[repr(C)]
struct Hidden(Disguised);

fn main() {}
