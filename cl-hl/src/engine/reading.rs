//! One copy of a record to the host.

use super::fence::Fence;
use super::queue_state::QueueState;
use super::record::{Record, Words};
use super::resource::Command;
use super::staging::PinnedBlock;
use super::watcher::keep_until_ended;
use crate::driver::{RECORD_WORDS, no_event};
use crate::error::Result;
use std::sync::Arc;

/// Host memory for the words of one record.
pub(super) struct Room(Memory);

enum Memory {
    Plain(Vec<u32>),
    Pinned(Box<PinnedBlock>),
}

impl Room {
    pub fn plain() -> Self {
        Self(Memory::Plain(vec![0; RECORD_WORDS]))
    }

    /// `queue` is one of the library's own.
    pub fn pinned(queue: Arc<QueueState>) -> Result<Self> {
        let block = PinnedBlock::new(queue, &Arc::default(), size_of::<Words>())?;
        Ok(Self(Memory::Pinned(Box::new(block))))
    }

    fn start(&mut self) -> *mut u8 {
        match &mut self.0 {
            Memory::Plain(words) => words.as_mut_ptr().cast(),
            Memory::Pinned(block) => block.start(),
        }
    }
}

pub(super) struct Reading {
    fence: Fence,
    /// `None` once it has been taken.
    room: Option<Room>,
}

impl Reading {
    pub fn start(queue: &Arc<QueueState>, record: &Record, mut room: Room) -> Result<Self> {
        // SAFETY: the room holds a record and does not move. The result owns it, and lets go of it
        // only when the fence has ended.
        let command = unsafe { Command::read_record(&record.buffer, room.start()) };
        let fence = queue.submit(&command, &[], true)?.ok_or_else(no_event)?;
        Ok(Self { fence, room: Some(room) })
    }

    pub fn fence(&self) -> &Fence {
        &self.fence
    }

    /// The words and their room, once it has ended.
    pub fn take(&mut self) -> Result<Option<(Words, Room)>> {
        let has_ended = self.fence.poll()?;
        self.fence.outcome()?;
        Ok(self.room.take_if(|_| has_ended).map(|mut room| {
            // SAFETY: the read has succeeded, so it has written all the words and is done with them.
            (unsafe { room.start().cast::<Words>().read_unaligned() }, room)
        }))
    }
}

impl Drop for Reading {
    fn drop(&mut self) {
        if let Some(room) = self.room.take() {
            keep_until_ended(&self.fence, room);
        }
    }
}
