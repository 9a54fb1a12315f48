//! Launches with every way to name memory. No kernel commutes with itself, so any two commands out
//! of order change the result.

use std::ops::Range;

use cl_hl::{Arg, ArgList, Context, Feature, Kernel, Queue, Result};
use fastrand::Rng;

use super::memory::{LEN, Memory, Modelled, SIZE, part_of, place};

/// Kernels touch only one element in so many, which keeps Oclgrind quick.
const STRIDE: usize = 8;
/// The same on each axis of an image.
const GAP: usize = 3;
/// In elements: where a sub-buffer may start on every driver.
const ALIGNED: usize = 128;

const SOURCE: &str = "
    #define I (get_global_id(0) * STRIDE)
    KERNEL blend(global uint *to, global const uint *from, uint salt) {
        to[I] = to[I] * 31 + from[I] + salt;
    }
    KERNEL blend_at(global uint *to, uint to_at, global const uint *from, uint from_at, uint salt) {
        to[to_at + I] = to[to_at + I] * 31 + from[from_at + I] + salt;
    }";

const IMAGE_SOURCE: &str = "
    #define AT (int2)(x + get_global_id(0) * GAP, y + get_global_id(1) * GAP)
    KERNEL paint(write_only image2d_t to, global const uint *from, int x, int y, uint salt) {
        write_imageui(to, AT, (uint4)(from[AT.y * WIDTH + AT.x] + salt));
    }
    KERNEL gather(global uint *to, read_only image2d_t from, int x, int y, uint salt) {
        to[AT.y * WIDTH + AT.x] = to[AT.y * WIDTH + AT.x] * 31 + read_imageui(from, AT).x + salt;
    }";

pub struct Kernels<'ctx> {
    blend: Kernel<'ctx>,
    blend_at: Kernel<'ctx>,
    /// `paint` and `gather`.
    of_images: Option<[Kernel<'ctx>; 2]>,
}

fn blended(to: u32, from: u32, salt: u32) -> u32 {
    to.wrapping_mul(31).wrapping_add(from).wrapping_add(salt)
}

fn note_blend(to: &mut [u32], from: &[u32], salt: u32) {
    for (to, from) in to.iter_mut().zip(from).step_by(STRIDE) {
        *to = blended(*to, *from, salt);
    }
}

/// A range of `len` that can be a sub-buffer.
fn aligned(len: usize, random: &mut Rng) -> Range<usize> {
    let start = random.usize(..=LEN - len) / ALIGNED * ALIGNED;
    start..start + len
}

impl<'ctx> Kernels<'ctx> {
    pub fn build(ctx: &'ctx Context) -> Result<Self> {
        let has_images = ctx.supports(Feature::Images)?;
        // PoCL compiles a kernel for every local size, so the kernels fix theirs.
        let program = ctx.build(&format!(
            "#define KERNEL kernel __attribute__((reqd_work_group_size(1, 1, 1))) void
            enum {{ STRIDE = {STRIDE}, GAP = {GAP}, WIDTH = {} }};{SOURCE}{}",
            SIZE[0],
            if has_images { IMAGE_SOURCE } else { "" },
        ))?;
        let of_images =
            has_images.then(|| ["paint", "gather"].map(|name| program.kernel(name).unwrap()));
        let (blend, blend_at) = (program.kernel("blend")?, program.kernel("blend_at")?);
        Ok(Self { blend, blend_at, of_images })
    }

    /// Changes `x` by a kernel that reads `y`. If one is an image, the other is not.
    pub fn launch(
        &self,
        queue: &Queue,
        x: &mut Modelled,
        y: &Modelled,
        random: &mut Rng,
    ) -> Result<()> {
        if matches!(x.memory, Memory::Image(_)) || matches!(y.memory, Memory::Image(_)) {
            return self.launch_on_image(queue, x, y, random);
        }
        // A few lengths come again and again, and with them the same views.
        let len = [LEN, LEN, 500, 900, random.usize(..=LEN)][random.usize(..5)];
        let (salt, as_list, with_offset) =
            (random.u32(..), random.u8(..4) == 0, random.u8(..3) == 0);
        let is_pair_of_buffers =
            matches!((&x.memory, &y.memory), (Memory::Buffer(_), Memory::Buffer(_)));
        let [to, from] = [&x.memory, &y.memory].map(|memory| {
            let is_free = matches!(memory, Memory::Svm(_)) || with_offset && is_pair_of_buffers;
            // Aligned ranges meet in the few elements that kernels touch, so most are.
            if is_free && random.bool() { place(len, LEN, random) } else { aligned(len, random) }
        });
        let how = (queue, len, salt, as_list);
        let (to_part, from_part) = (to.clone(), from.clone());
        match (&mut x.memory, &y.memory) {
            (Memory::Buffer(x), Memory::Buffer(y)) if with_offset => {
                let (x, y) = (x.slice_mut(to)?.with_offset(), y.slice(from)?.with_offset());
                blend(&self.blend_at, how, x, y)
            }
            (Memory::Buffer(x), Memory::Buffer(y)) if len == LEN => blend(&self.blend, how, x, y),
            (Memory::Buffer(x), Memory::Buffer(y)) => {
                blend(&self.blend, how, x.slice_mut(to)?, y.slice(from)?)
            }
            (Memory::Buffer(x), Memory::Svm(y)) => {
                blend(&self.blend, how, x.slice_mut(to)?, y.slice(from)?)
            }
            (Memory::Svm(x), Memory::Buffer(y)) => {
                blend(&self.blend, how, x.slice_mut(to)?, y.slice(from)?)
            }
            (Memory::Svm(x), Memory::Svm(y)) => {
                blend(&self.blend, how, x.slice_mut(to)?, y.slice(from)?)
            }
            _ => unreachable!(),
        }?;
        note_blend(&mut x.model[to_part], &y.model[from_part], salt);
        Ok(())
    }

    /// Blends one end of a buffer into the other, as two sub-buffers.
    pub fn launch_on_halves(
        &self,
        queue: &Queue,
        x: &mut Modelled,
        random: &mut Rng,
    ) -> Result<()> {
        let Memory::Buffer(buffer) = &mut x.memory else { unreachable!() };
        let (middle, salt) = (random.usize(1..=LEN / ALIGNED) * ALIGNED, random.u32(..));
        let (low, high) = buffer.split_at_mut(middle)?;
        blend(&self.blend, (queue, middle.min(LEN - middle), salt, false), high, &low)?;
        let (low, high) = x.model.split_at_mut(middle);
        note_blend(high, low, salt);
        Ok(())
    }

    /// Launches on 48 different views of each of two buffers, which overlap, and on the first again.
    pub fn sweep(
        &self,
        queues: &[Queue],
        x: &mut Modelled,
        y: &Modelled,
        random: &mut Rng,
    ) -> Result<()> {
        let (Memory::Buffer(target), Memory::Buffer(source)) = (&mut x.memory, &y.memory) else {
            unreachable!()
        };
        for index in (0..48).chain(0..6) {
            let (start, len, salt) = (index % 4 * ALIGNED, 130 + 3 * index, random.u32(..));
            let (range, queue) = (start..start + len, random.choice(queues).unwrap());
            let (to, from) = (target.slice_mut(range.clone())?, source.slice(range.clone())?);
            blend(&self.blend, (queue, len, salt, false), to, from)?;
            note_blend(&mut x.model[range.clone()], &y.model[range], salt);
        }
        Ok(())
    }

    fn launch_on_image(
        &self,
        queue: &Queue,
        x: &mut Modelled,
        y: &Modelled,
        random: &mut Rng,
    ) -> Result<()> {
        let [paint, gather] = self.of_images.as_ref().unwrap();
        let ([columns, rows], salt) = (part_of(SIZE, random), random.u32(..));
        let (left, top) = (columns.start, rows.start);
        let grid = [columns.len().div_ceil(GAP), rows.len().div_ceil(GAP)];
        let is_painted = matches!(x.memory, Memory::Image(_));
        let mut args = ArgList::new();
        match (&mut x.memory, &y.memory) {
            (Memory::Image(x), Memory::Buffer(y)) => args.push(x).push(y),
            (Memory::Image(x), Memory::Svm(y)) => args.push(x).push(y),
            (Memory::Buffer(x), Memory::Image(y)) => args.push(x).push(y),
            (Memory::Svm(x), Memory::Image(y)) => args.push(x).push(y),
            _ => unreachable!(),
        };
        args.push(left).push(top).push(salt);
        // SAFETY: each work item touches its own pixel of the rectangle, and the element of that number.
        unsafe { queue.launch(if is_painted { paint } else { gather }, grid, args) }?;
        for row in rows.step_by(GAP) {
            for at in columns.clone().step_by(GAP).map(|column| row * SIZE[0] + column) {
                x.model[at] = blended(if is_painted { 0 } else { x.model[at] }, y.model[at], salt);
            }
        }
        Ok(())
    }
}

/// Runs `blend` or `blend_at` on the first `len` elements of `to` and `from`.
fn blend(
    kernel: &Kernel,
    (queue, len, salt, as_list): (&Queue, usize, u32, bool),
    to: impl Arg,
    from: impl Arg,
) -> Result<()> {
    let grid = len.div_ceil(STRIDE);
    if as_list {
        let mut args = ArgList::new();
        args.push(to).push(from).push(salt);
        // SAFETY: each work item touches its own element below `len`, and every caller's views have that many.
        return unsafe { queue.launch(kernel, grid, &args) };
    }
    // SAFETY: as above.
    unsafe { queue.launch(kernel, grid, (to, from, salt)) }
}
