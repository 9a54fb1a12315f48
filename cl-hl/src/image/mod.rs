//! Images and samplers.

mod builder;
mod kind;
mod map;
mod object;
mod on_device;
mod pixel;
mod region;
mod relay;
mod sampler;
mod transfer;

pub use builder::ImageBuilder;
pub use kind::ImageKind;
pub use map::MappedImageMut;
pub use object::Image;
pub(crate) use object::ImageCore;
pub use pixel::Pixel;
pub(crate) use pixel::holds_integers;
pub use region::{Region, RegionMut};
pub use sampler::Sampler;
