//! The three kinds of device memory behind one face, each with a copy on the host.

use std::ops::Range;

use cl_hl::{Buffer, Grain, Image, Queue, Rect, Result, Scope, Svm, Transfer};
use fastrand::Rng;

use crate::memory::indices;

/// Of an image, and of a buffer that is seen as a grid. Forced staging moves a whole one in chunks,
/// and most parts through one block.
pub const SIZE: [usize; 2] = [47, 29];
pub const LEN: usize = SIZE[0] * SIZE[1];

/// A rectangle in an image. In other memory, a range of elements and `0..1`.
pub type Part = [Range<usize>; 2];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Buffer,
    Image,
    Svm,
}

#[allow(clippy::large_enum_variant, reason = "a model has only a few")]
pub enum Memory<'ctx> {
    Buffer(Buffer<'ctx, u32>),
    Image(Image<'ctx, u32>),
    Svm(Svm<'ctx, u32>),
}

pub struct Modelled<'ctx> {
    pub memory: Memory<'ctx>,
    /// What it holds once all commands so far have run.
    pub model: Vec<u32>,
}

/// A future, and what it must give.
pub type Promise<'ctx> = (Transfer<'ctx, Vec<u32>>, Vec<u32>);

pub fn words(len: usize, random: &mut Rng) -> Vec<u32> {
    (0..len).map(|_| random.u32(..)).collect()
}

/// A range of `len` somewhere below `end`.
pub fn place(len: usize, end: usize, random: &mut Rng) -> Range<usize> {
    let start = random.usize(..=end - len);
    start..start + len
}

/// A part of a grid, which may be empty and is often all of it.
pub fn part_of(grid: [usize; 2], random: &mut Rng) -> Part {
    let is_whole = random.u8(..4) == 0;
    grid.map(|end| match end {
        _ if is_whole || end == 1 => 0..end,
        _ => place(random.usize(..=end), end, random),
    })
}

/// Another rectangle of the same size.
fn moved(part: &Part, random: &mut Rng) -> Part {
    [0, 1].map(|axis| place(part[axis].len(), SIZE[axis], random))
}

pub fn len_of([x, y]: &Part) -> usize {
    x.len() * y.len()
}

/// Evaluates the arm for the memory's kind, with `$it` as the part of it. A rule for reading, and one
/// for writing.
macro_rules! on {
    (&$memory:expr, $part:expr, $($arms:tt)*) => { on!(@ &$memory, $part, slice, region, $($arms)*) };
    (mut $memory:expr, $part:expr, $($arms:tt)*) => {
        on!(@ &mut $memory, $part, slice_mut, region_mut, $($arms)*)
    };
    (@ $memory:expr, $part:expr, $slice:ident, $region:ident, |$it:ident| $buffer:expr, $image:expr, $svm:expr $(,)?) => {
        match $memory {
            Memory::Buffer(it) => {
                #[allow(unused_mut, reason = "only commands that write borrow it so")]
                let mut $it = it.$slice($part[0].clone())?;
                $buffer
            }
            Memory::Image(it) => {
                let $it = it.$region($part.clone())?;
                $image
            }
            Memory::Svm(it) => {
                let $it = it.$slice($part[0].clone())?;
                $svm
            }
        }
    };
}

impl<'ctx> Modelled<'ctx> {
    pub fn zeros(kind: Kind, queue: &Queue<'ctx>) -> Result<Self> {
        let memory = match kind {
            Kind::Buffer => Memory::Buffer(queue.zeros(LEN)?),
            Kind::Image => Memory::Image(queue.image().zeros(SIZE)?),
            Kind::Svm => Memory::Svm(queue.zeros_svm(Grain::Coarse, LEN)?),
        };
        Ok(Self { memory, model: vec![0; LEN] })
    }

    pub fn upload(kind: Kind, queue: &Queue<'ctx>, random: &mut Rng) -> Result<Self> {
        let model = words(LEN, random);
        let memory = match kind {
            Kind::Buffer if random.bool() => {
                Memory::Buffer(queue.upload_async(model.clone())?.wait()?)
            }
            Kind::Buffer => Memory::Buffer(queue.upload(&model)?),
            Kind::Image if random.bool() => {
                Memory::Image(queue.image().upload_async(SIZE, model.clone())?.wait()?)
            }
            Kind::Image => Memory::Image(queue.image().upload(SIZE, &model)?),
            Kind::Svm if random.bool() => {
                Memory::Svm(queue.upload_svm_async(Grain::Coarse, model.clone())?.wait()?)
            }
            Kind::Svm => Memory::Svm(queue.upload_svm(Grain::Coarse, &model)?),
        };
        Ok(Self { memory, model })
    }

    pub fn kind(&self) -> Kind {
        match self.memory {
            Memory::Buffer(_) => Kind::Buffer,
            Memory::Image(_) => Kind::Image,
            Memory::Svm(_) => Kind::Svm,
        }
    }

    fn grid(&self) -> [usize; 2] {
        if self.kind() == Kind::Image { SIZE } else { [LEN, 1] }
    }

    pub fn whole(&self) -> Part {
        self.grid().map(|end| 0..end)
    }

    pub fn part(&self, random: &mut Rng) -> Part {
        part_of(self.grid(), random)
    }

    pub fn expected(&self, part: &Part) -> Vec<u32> {
        self.expected_in(self.grid(), part)
    }

    fn expected_in(&self, grid: [usize; 2], part: &Part) -> Vec<u32> {
        indices(grid, part).iter().map(|&index| self.model[index]).collect()
    }

    fn note(&mut self, part: &Part, values: &[u32]) {
        self.note_in(self.grid(), part, values);
    }

    fn note_in(&mut self, grid: [usize; 2], part: &Part, values: &[u32]) {
        indices(grid, part).iter().zip(values).for_each(|(&at, &value)| self.model[at] = value);
    }

    pub fn write(&mut self, queue: &Queue, part: &Part, data: &[u32]) -> Result<()> {
        self.note(part, data);
        on!(mut self.memory, part, |to|
            queue.write(&mut to, data), queue.write_image(to, data), queue.write_svm(to, data))
    }

    pub fn check_by_read(&self, queue: &Queue, part: &Part) -> Result<()> {
        let to = &mut vec![1; len_of(part)];
        on!(
            &self.memory,
            part,
            |from| queue.read(&from, to),
            queue.read_image(from, to),
            queue.read_svm(from, to)
        )?;
        assert!(*to == self.expected(part), "read of {part:?} of a {:?}", self.kind());
        Ok(())
    }

    pub fn check_by_download(&self, queue: &Queue, part: &Part) -> Result<()> {
        let found = on!(
            &self.memory,
            part,
            |from| queue.download(&from),
            queue.download_image(from),
            queue.download_svm(from)
        )?;
        assert!(found == self.expected(part), "download of {part:?} of a {:?}", self.kind());
        Ok(())
    }

    pub fn write_in<'scope>(
        &mut self,
        scope: &'scope Scope<'scope, '_>,
        queue: &Queue,
        part: &Part,
        data: &'scope [u32],
    ) -> Result<()> {
        self.note(part, data);
        on!(mut self.memory, part, |to|
            scope.write(queue, &mut to, data),
            scope.write_image(queue, to, data),
            scope.write_svm(queue, to, data))
    }

    /// Returns what `to` must hold after the scope.
    pub fn read_in<'scope>(
        &self,
        scope: &'scope Scope<'scope, '_>,
        queue: &Queue,
        part: &Part,
        to: &'scope mut Vec<u32>,
    ) -> Result<Vec<u32>> {
        to.resize(len_of(part), 1);
        on!(
            &self.memory,
            part,
            |from| scope.read(queue, &from, to),
            scope.read_image(queue, from, to),
            scope.read_svm(queue, from, to)
        )?;
        Ok(self.expected(part))
    }

    /// Starts a write, a read or a download that owns its host memory.
    pub fn start(&mut self, queue: &Queue<'ctx>, random: &mut Rng) -> Result<Promise<'ctx>> {
        let part = &self.part(random);
        let data = words(len_of(part), random);
        let choice = random.u8(..3);
        if choice == 0 {
            self.note(part, &data);
        }
        let transfer = match choice {
            0 => on!(mut self.memory, part, |to|
                queue.write_async(&mut to, data),
                queue.write_image_async(to, data),
                queue.write_svm_async(to, data)),
            1 => on!(
                &self.memory,
                part,
                |from| queue.read_async(&from, data),
                queue.read_image_async(from, data),
                queue.read_svm_async(from, data)
            ),
            _ => on!(
                &self.memory,
                part,
                |from| queue.download_async(&from),
                queue.download_image_async(from),
                queue.download_svm_async(from)
            ),
        }?;
        Ok((transfer, self.expected(part)))
    }

    pub fn fill(&mut self, queue: &Queue, part: &Part, value: u32) -> Result<()> {
        self.note(part, &vec![value; len_of(part)]);
        on!(mut self.memory, part, |to|
            queue.fill(&mut to, value), queue.fill_image(to, value), queue.fill_svm(to, value))
    }

    /// Checks a part through a mapping, and changes it. Half of the guards are leaked.
    pub fn map(&mut self, queue: &Queue, random: &mut Rng) -> Result<()> {
        fn end<G>(guard: G, random: &mut Rng) {
            if random.bool() {
                std::mem::forget(guard);
            }
        }
        let part = self.part(random);
        let (old, mut new) = (self.expected(&part), words(len_of(&part), random));
        let mut found = Vec::new();
        let mut swap = |(element, new): (&mut u32, &u32)| {
            found.push(std::mem::replace(element, *new));
        };
        match &mut self.memory {
            Memory::Buffer(buffer) if random.u8(..3) == 0 => {
                let mapped = queue.map_read(buffer, part[0].clone())?;
                (found, new) = (mapped.to_vec(), old.clone());
                end(mapped, random);
            }
            Memory::Buffer(buffer) => {
                let mut mapped = queue.map_range(buffer, part[0].clone())?;
                mapped.iter_mut().zip(&new).for_each(&mut swap);
                end(mapped, random);
            }
            Memory::Image(image) => {
                let mut mapped = queue.map_image(image.region_mut(part.clone())?)?;
                mapped.rows_mut().flatten().zip(&new).for_each(&mut swap);
                end(mapped, random);
            }
            Memory::Svm(svm) => {
                let mut mapped = queue.map_svm(svm.slice_mut(part[0].clone())?)?;
                mapped.iter_mut().zip(&new).for_each(&mut swap);
                end(mapped, random);
            }
        }
        assert!(found == old, "map of {part:?} of a {:?}", self.kind());
        self.note(&part, &new);
        Ok(())
    }

    /// Whether [`copy`](Self::copy) takes this source.
    pub fn can_copy(&self, from: &Self) -> bool {
        (self.kind() == Kind::Svm) == (from.kind() == Kind::Svm)
    }

    pub fn copy(&mut self, queue: &Queue, source: &Self, random: &mut Rng) -> Result<()> {
        let (rect, len) = (part_of(SIZE, random), random.usize(..=LEN));
        let has_image = self.kind() == Kind::Image || source.kind() == Kind::Image;
        let [to, from] = [self.kind(), source.kind()].map(|kind| match kind {
            Kind::Image => moved(&rect, random),
            _ => [place(if has_image { len_of(&rect) } else { len }, LEN, random), 0..1],
        });
        self.note(&to, &source.expected(&from));
        let (to_range, from_range) = (to[0].clone(), from[0].clone());
        match (&mut self.memory, &source.memory) {
            (Memory::Buffer(x), Memory::Buffer(y)) => {
                queue.copy(&mut x.slice_mut(to_range)?, &y.slice(from_range)?)
            }
            (Memory::Buffer(x), Memory::Image(y)) => {
                queue.copy_image_to_buffer(&mut x.slice_mut(to_range)?, y.region(from)?)
            }
            (Memory::Image(x), Memory::Buffer(y)) => {
                queue.copy_buffer_to_image(x.region_mut(to)?, &y.slice(from_range)?)
            }
            (Memory::Image(x), Memory::Image(y)) => {
                queue.copy_image(x.region_mut(to)?, y.region(from)?)
            }
            (Memory::Svm(x), Memory::Svm(y)) => {
                queue.copy_svm(x.slice_mut(to_range)?, y.slice(from_range)?)
            }
            _ => unreachable!(),
        }
    }

    /// Both are buffers.
    pub fn copy_rect(&mut self, queue: &Queue, source: &Self, random: &mut Rng) -> Result<()> {
        let to = part_of(SIZE, random);
        let from = moved(&to, random);
        self.note_in(SIZE, &to, &source.expected_in(SIZE, &from));
        let (Memory::Buffer(x), Memory::Buffer(y)) = (&mut self.memory, &source.memory) else {
            unreachable!()
        };
        queue.copy_rect(x, Rect::new(SIZE, to), y, Rect::new(SIZE, from))
    }

    /// Writes a rectangle of a buffer on one queue and reads another on the second, by blocking
    /// calls or in a scope.
    pub fn move_rects(&mut self, [first, second]: [&Queue; 2], random: &mut Rng) -> Result<()> {
        let (to, from) = (part_of(SIZE, random), part_of(SIZE, random));
        let (data, mut back) = (words(len_of(&to), random), vec![1; len_of(&from)]);
        self.note_in(SIZE, &to, &data);
        let expected = self.expected_in(SIZE, &from);
        let [data_size, back_size] = [&to, &from].map(|part| part.clone().map(|range| range.len()));
        let (to, from) = (Rect::new(SIZE, to), Rect::new(SIZE, from));
        let Memory::Buffer(x) = &mut self.memory else { unreachable!() };
        if random.bool() {
            first.write_rect(x, to, &data, data_size)?;
            second.read_rect(x, from, &mut back, back_size)?;
        } else {
            first.context().scope(|scope| {
                scope.write_rect(first, x, to, &data, data_size)?;
                scope.read_rect(second, x, from, &mut back, back_size)
            })?;
        }
        assert!(back == expected, "read of {from:?}");
        Ok(())
    }
}
