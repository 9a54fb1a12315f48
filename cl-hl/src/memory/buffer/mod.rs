mod builder;
mod commands;
mod front;
mod rect;
mod view;

pub use builder::BufferBuilder;
pub use front::Buffer;
#[cfg(feature = "array")]
pub(crate) use view::Sealed as SealedView;
pub use view::{Aliased, AsView, AsViewMut, View, ViewMut, WithOffset};
