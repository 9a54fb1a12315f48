//! What a kernel is asked to do.

use crate::fusion::graph::Node;
use smallvec::SmallVec;

/// The places have one shape, and all else broadcasts to it.
#[derive(Clone, Default)]
pub(crate) struct Store<'a> {
    /// Each is a place, which is memory or a view of it, and its new value. Unless they are added, no two
    /// elements that are stored have one place.
    pub outputs: SmallVec<[[Node<'a>; 2]; 2]>,
    /// Other elements are left as they are.
    pub condition: Option<Node<'a>>,
    /// The values are added to what is there, in any order.
    pub adds: bool,
}

impl<'a> Store<'a> {
    pub fn new<'n>(
        places: impl IntoIterator<Item = &'n Node<'a>>,
        values: impl IntoIterator<Item = &'n Node<'a>>,
    ) -> Self
    where
        'a: 'n,
    {
        let outputs =
            places.into_iter().zip(values).map(|(place, value)| [place.clone(), value.clone()]);
        Self { outputs: outputs.collect(), ..Self::default() }
    }

    pub(super) fn shape(&self) -> &[usize] {
        self.outputs.first().map_or(&[0], |[place, _]| &place.shape)
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = &Node<'a>> + Clone {
        self.outputs.iter().flatten().chain(&self.condition)
    }
}
