//! Steps that are whole functions, and so can panic.

use crate::codegen::{Callable, Target};
use crate::error::Result;
use crate::fusion::number::Type;
use smallvec::SmallVec;
use std::any::TypeId;
use std::hash::{Hash, Hasher};
use std::panic::Location;
use std::sync::Arc;

/// Routines with the same key are the same.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct RoutineKey {
    pub name: &'static str,
    pub function: Option<TypeId>,
    /// Where it was called, if its messages say so.
    pub at: Option<&'static Location<'static>>,
    /// Of its parameters, and then of its result.
    pub types: SmallVec<[Type; 4]>,
}

type Translate = dyn Fn(&Target) -> Result<Callable> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Routine(Arc<(RoutineKey, Box<Translate>)>);

impl Routine {
    pub fn new(
        key: RoutineKey,
        translate: impl Fn(&Target) -> Result<Callable> + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new((key, Box::new(translate))))
    }

    pub fn key(&self) -> &RoutineKey {
        &self.0.0
    }

    pub fn translate(&self, target: &Target) -> Result<Callable> {
        (self.0.1)(target)
    }
}

impl PartialEq for Routine {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Routine {}

impl Hash for Routine {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.key().hash(hasher);
    }
}
