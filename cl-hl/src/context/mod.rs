//! Contexts, queues and events. A method of theirs sits with what it works on.

mod builder;
mod cache_folder;
mod completion;
mod device_choice;
mod event;
mod extras;
mod front;
mod profile;
mod queue;
mod queue_builder;
mod user_event;
mod waiting;

pub use builder::ContextBuilder;
pub(crate) use cache_folder::CacheFolder;
pub use completion::{Completion, Wait};
pub use event::Event;
pub(crate) use extras::OnceTable;
pub use front::Context;
pub use profile::{Profile, ProfileTotal, TimedCommand};
pub use queue::Queue;
pub use queue_builder::QueueBuilder;
pub use user_event::UserEvent;
