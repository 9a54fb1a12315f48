mod builder;
mod commands;
mod front;
pub(super) mod pixel;
mod region;
mod sampler;

pub use builder::ImageBuilder;
pub use front::Image;
pub use pixel::Pixel;
pub(crate) use pixel::{check_format, holds_integers};
pub use region::{Region, RegionMut};
pub use sampler::Sampler;
