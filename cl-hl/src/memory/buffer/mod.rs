mod builder;
mod commands;
mod front;
mod rect;
mod view;

pub use builder::BufferBuilder;
pub use front::Buffer;
pub use view::{Aliased, AsView, AsViewMut, View, ViewMut, WithOffset};
