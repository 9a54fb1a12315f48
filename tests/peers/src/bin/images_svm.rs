//! Blocking transfers between plain slices and an image or coarse shared virtual memory: cl-hl as it
//! comes, cl-hl without staging, and the raw call.

use cl_hl::cl_core::{Blocking, Events, Pitch};
use cl_hl::{Context, Feature, Grain, Image, Queue, Staging, Svm};
use peers::{Contest, Result, ensure, timed};

type Rgba = [u8; 4];

/// About 1 MiB and 128 MiB, each with its rounds. The small one has enough of them that pinned
/// memory has been paid for in most.
const SIZES: [([usize; 2], usize); 2] = [([500, 524], 200), ([6000, 5592], 7)];

#[expect(clippy::large_enum_variant, reason = "there are only three")]
enum Memory<'ctx> {
    Image(Image<'ctx, Rgba>),
    Svm(Svm<'ctx, Rgba>),
}

struct Contender<'a, 'ctx> {
    name: &'a str,
    queue: &'a Queue<'ctx>,
    is_raw: bool,
    memory: Memory<'ctx>,
}

fn main() -> Result<()> {
    let ctx = peers::context()?;
    let device = ctx.device();
    let unstaged = Context::builder().devices(std::slice::from_ref(device));
    let unstaged = unstaged.staging(Staging::Never).build()?;
    let (queue, unstaged_queue) = (ctx.queue()?, unstaged.queue()?);
    for (feature, what) in [(Feature::Images, "an RGBA8 image"), (Feature::CoarseSvm, "coarse SVM")]
    {
        if !ctx.supports(feature)? {
            println!("\nskipped: the device lacks {feature}");
            continue;
        }
        for (size @ [width, height], rounds) in SIZES {
            let is_image = feature == Feature::Images;
            if 4 * (width * height) as u64 > device.max_mem_alloc_size()?
                || is_image
                    && (width > device.image2d_max_width()?
                        || height > device.image2d_max_height()?)
            {
                println!("\nskipped: {what} of {width} x {height} is too large for the device");
                continue;
            }
            let mut contenders = Vec::new();
            for (name, queue, is_raw) in [
                ("raw, blocking", &queue, true),
                ("cl-hl", &queue, false),
                ("cl-hl, Staging::Never", &unstaged_queue, false),
            ] {
                let memory = if is_image {
                    Memory::Image(queue.image().zeros(size)?)
                } else {
                    Memory::Svm(queue.zeros_svm(Grain::Coarse, width * height)?)
                };
                queue.finish()?;
                contenders.push(Contender { name, queue, is_raw, memory });
            }
            contests(
                &format!("{what}, {width} x {height} x 4 bytes"),
                &mut contenders,
                width * height,
                rounds,
            )?;
        }
    }
    Ok(())
}

/// Times writes and then reads. Every read is checked, and with it the last write.
fn contests(what: &str, contenders: &mut [Contender], len: usize, rounds: usize) -> Result<()> {
    let data = &Vec::from_iter(peers::random_words(len, 1).into_iter().map(u32::to_ne_bytes));
    let mut writes = Contest::new(format!("write {what}")).moving(4 * len);
    for contender in &mut *contenders {
        writes.add(contender.name, || timed(|| contender.write(data)));
    }
    println!("{}", writes.run(rounds)?);

    let back = &std::cell::RefCell::new(data.clone());
    let mut reads = Contest::new(format!("read {what}")).moving(4 * len);
    for contender in &*contenders {
        reads.add(contender.name, || {
            let mut back = back.borrow_mut();
            back.fill([1; 4]);
            let time = timed(|| contender.read(&mut back))?;
            ensure!(*back == *data, "the data has changed");
            Ok(time)
        });
    }
    println!("{}", reads.run(rounds)?);
    Ok(())
}

impl Contender<'_, '_> {
    fn write(&mut self, from: &[Rgba]) -> Result<()> {
        let (core, host, none) = (self.queue.as_core(), from.as_ptr().cast(), Events::none());
        match &mut self.memory {
            Memory::Image(image) if self.is_raw => {
                let ([width, height], corner) = (image.size(), (image.as_core(), [0; 3]));
                ensure!(from.len() == width * height);
                let (host, region) = ((host, Pitch::default()), [width, height, 1]);
                // SAFETY: the sizes agree, the call blocks, and nothing else uses the image.
                unsafe { core.enqueue_write_image(corner, Blocking::Yes, host, region, none) }?;
            }
            Memory::Svm(svm) if self.is_raw => {
                ensure!(from.len() == svm.len());
                let (to, bytes) = (svm.as_ptr().cast(), size_of_val(from));
                // SAFETY: the sizes agree, the call blocks, and nothing else uses the memory.
                unsafe { core.enqueue_svm_copy(Blocking::Yes, to, host, bytes, none) }?;
            }
            Memory::Image(image) => self.queue.write_image(image, from)?,
            Memory::Svm(svm) => self.queue.write_svm(svm, from)?,
        }
        Ok(())
    }

    fn read(&self, to: &mut [Rgba]) -> Result<()> {
        let (core, host, none) = (self.queue.as_core(), to.as_mut_ptr().cast(), Events::none());
        match &self.memory {
            Memory::Image(image) if self.is_raw => {
                let ([width, height], corner) = (image.size(), (image.as_core(), [0; 3]));
                ensure!(to.len() == width * height);
                let (host, region) = ((host, Pitch::default()), [width, height, 1]);
                // SAFETY: the sizes agree, the call blocks, and nothing else uses the image.
                unsafe { core.enqueue_read_image(corner, Blocking::Yes, host, region, none) }?;
            }
            Memory::Svm(svm) if self.is_raw => {
                ensure!(to.len() == svm.len());
                let (from, bytes) = (svm.as_ptr().cast(), size_of_val(to));
                // SAFETY: the sizes agree, the call blocks, and nothing else uses the memory.
                unsafe { core.enqueue_svm_copy(Blocking::Yes, host, from, bytes, none) }?;
            }
            Memory::Image(image) => self.queue.read_image(image, to)?,
            Memory::Svm(svm) => self.queue.read_svm(svm, to)?,
        }
        Ok(())
    }
}
