//! Transfers as each contender makes them, and the contest that times and checks them.

use crate::setup::Opencl3;
use crate::{Contest, Result, ensure, raw, timed};
use cl_hl::cl_core;
use std::cell::RefCell;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

/// A buffer of words and one binding's calls on its start, which return when the data is there.
pub trait Mover {
    fn write(&mut self, from: &[u32]) -> Result<()>;

    fn read(&mut self, to: &mut [u32]) -> Result<()>;

    /// A zeroed `Vec` costs nothing until it is touched, and is what the bindings' own docs use.
    fn download(&mut self, len: usize) -> Result<Vec<u32>> {
        let mut words = vec![0; len];
        self.read(&mut words)?;
        Ok(words)
    }
}

pub struct ClHl<'a>(pub &'a cl_hl::Queue<'a>, pub cl_hl::Buffer<'a, u32>);

/// The C calls, blocking or with an event and a wait. Only the latter notices a failure.
pub struct RawCalls {
    pub queue: cl_core::Queue,
    pub buffer: cl_core::Mem,
    pub blocking: bool,
}

impl Mover for ClHl<'_> {
    fn write(&mut self, from: &[u32]) -> Result<()> {
        Ok(self.0.write(&mut self.1.slice_mut(..from.len())?, from)?)
    }

    fn read(&mut self, to: &mut [u32]) -> Result<()> {
        Ok(self.0.read(&self.1.slice(..to.len())?, to)?)
    }

    fn download(&mut self, len: usize) -> Result<Vec<u32>> {
        Ok(self.0.download(&self.1.slice(..len)?)?)
    }
}

macro_rules! raw_transfer {
    ($calls:ident, $name:ident, $size:expr, $host:expr) => {{
        let (api, queue, mem) = (cl_sys::api()?, $calls.queue.as_raw(), $calls.buffer.as_raw());
        let mut event = null_mut();
        let (blocks, out) = if $calls.blocking { (1, null_mut()) } else { (0, &raw mut event) };
        // SAFETY: the driver checks the range, and is done with the slice at the end of this block.
        unsafe {
            raw!(api, $name(queue, mem, blocks, 0, $size, $host.cast(), 0, null(), out));
            if !$calls.blocking {
                raw!(api, clWaitForEvents(1, &event));
                raw!(api, clReleaseEvent(event));
            }
        }
        Ok(())
    }};
}

impl Mover for RawCalls {
    fn write(&mut self, from: &[u32]) -> Result<()> {
        raw_transfer!(self, clEnqueueWriteBuffer, size_of_val(from), from.as_ptr())
    }

    fn read(&mut self, to: &mut [u32]) -> Result<()> {
        raw_transfer!(self, clEnqueueReadBuffer, size_of_val(to), to.as_mut_ptr())
    }
}

impl Mover for ocl::Buffer<u32> {
    fn write(&mut self, from: &[u32]) -> Result<()> {
        Ok(ocl::Buffer::write(self, from).enq()?)
    }

    fn read(&mut self, to: &mut [u32]) -> Result<()> {
        Ok(ocl::Buffer::read(self, to).enq()?)
    }
}

impl Mover for (&Opencl3, opencl3::memory::Buffer<u32>) {
    fn write(&mut self, from: &[u32]) -> Result<()> {
        // SAFETY: the call blocks.
        unsafe { self.0.queue.enqueue_write_buffer(&mut self.1, 1, 0, from, &[]) }?;
        Ok(())
    }

    fn read(&mut self, to: &mut [u32]) -> Result<()> {
        // SAFETY: the call blocks.
        unsafe { self.0.queue.enqueue_read_buffer(&self.1, 1, 0, to, &[]) }?;
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Work {
    Write,
    Read,
    /// A read into a new `Vec`.
    Download,
}

/// Random data, and as much room to read it back.
pub struct Host<'a> {
    pub data: &'a [u32],
    pub back: RefCell<&'a mut [u32]>,
}

impl Work {
    pub fn name(self) -> &'static str {
        ["write", "read", "download"][self as usize]
    }

    /// Adds `mover`, whose buffer holds the data, to a contest of `rounds`. Its last turn starts
    /// with a cleared destination, and is checked.
    pub fn enter<'a>(
        self,
        contest: &mut Contest<'a>,
        name: &str,
        mover: &'a mut dyn Mover,
        host: &'a Host<'_>,
        rounds: usize,
    ) {
        let mut turns = 0;
        contest.add(name, move || {
            turns += 1;
            self.turn(mover, host.data, &mut host.back.borrow_mut(), turns > rounds)
        });
    }

    /// One transfer of `data`.
    pub fn turn(
        self,
        mover: &mut dyn Mover,
        data: &[u32],
        back: &mut [u32],
        checks: bool,
    ) -> Result<Duration> {
        if checks {
            back.fill(0);
        }
        let time = match self {
            Self::Write if checks => {
                mover.write(back)?;
                let time = timed(|| mover.write(data))?;
                mover.read(back)?;
                time
            }
            Self::Write => timed(|| mover.write(data))?,
            Self::Read => timed(|| mover.read(back))?,
            Self::Download => {
                let start = Instant::now();
                let fresh = mover.download(data.len())?;
                let time = start.elapsed();
                ensure!(!checks || fresh == data, "the data has changed");
                return Ok(time);
            }
        };
        ensure!(!checks || back == data, "the data has changed");
        Ok(time)
    }
}
