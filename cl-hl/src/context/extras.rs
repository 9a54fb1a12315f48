use std::any::Any;
use std::sync::OnceLock;

/// One value of each type, for modules that a context must not know. A list that only grows, so
/// reading it takes no lock.
#[derive(Default)]
pub(crate) struct Extras(OnceLock<Box<(Box<dyn Any + Send + Sync>, Self)>>);

impl Extras {
    /// It is made on first use.
    pub fn get<T: Any + Default + Send + Sync>(&self) -> &T {
        let (value, rest) =
            &**self.0.get_or_init(|| Box::new((Box::<T>::default(), Self::default())));
        value.downcast_ref().unwrap_or_else(|| rest.get())
    }
}
