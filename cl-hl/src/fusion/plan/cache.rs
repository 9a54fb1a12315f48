//! Keeps the plans of expressions that come again, since planning takes longer than a small kernel.
//!
//! A plan serves every graph with the same **description**, which has all that the planner looks at. Of
//! its buffers, that is which are the same, which bytes are used, and what kernels may do with them.

use crate::context::Queue;
use crate::engine::Span;
use crate::error::Result;
use crate::fusion::device::{Body, Kernel, Stage};
use crate::fusion::graph::{Algorithm, Linear, Memory, Node, Rule, Shape};
use crate::fusion::number::Type;
use crate::lock::{Mutex, rank};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ptr;
use std::sync::Arc;

/// Larger graphs are planned every time. A node counts once for each use.
const MOST_NODES: usize = 256;

/// A program whose numbers or sizes keep changing would grow for ever.
const MOST_PLANS: usize = 512;

/// The stages of a plan, and the memory with its result.
type Planned<'a> = (Vec<Stage<'a>>, Option<Memory<'a>>);

/// By the hashes of their descriptions. A graph that has come only once has no plan here.
type Plans = FxHashMap<u64, Option<Arc<Template>>>;

/// A plan without its buffers.
struct Template {
    description: Box<[u64]>,
    stages: Vec<Blank>,
    result: Option<Slot>,
}

/// A stage without its buffers.
enum Blank {
    Kernel(Arc<Body>, Vec<Slot>),
    Algorithm(Algorithm, Vec<(Slot, Type, Shape, Linear)>),
}

#[derive(Clone, Copy)]
enum Slot {
    /// The span of this number, in the order of the description.
    Given(usize),
    Temporary {
        number: usize,
        bytes: usize,
    },
}

#[derive(Default)]
struct Description<'a> {
    words: SmallVec<[u64; 256]>,
    ids: SmallVec<[usize; 32]>,
    uses: usize,
    spans: SmallVec<[Span<'a>; 8]>,
}

/// What `plan` gives, which depends only on the device, the `request` and the graph of these roots.
pub(super) fn remembered<'n, 'a: 'n>(
    queue: &Queue<'_>,
    request: impl Hash,
    mut roots: impl Iterator<Item = &'n Node<'a>>,
    plan: impl FnOnce() -> Result<Planned<'a>>,
) -> Result<Planned<'a>> {
    let mut description = Description::default();
    (queue.device_index, request).hash(&mut description);
    if roots.try_for_each(|root| description.add(queue, root)).is_none() {
        return plan();
    }
    let (plans, hash) = (queue.ctx.extras.get::<Mutex<rank::Leaf, Plans>>(), description.finish());
    let known = plans.lock().get(&hash).cloned();
    if let Some(Some(template)) = &known
        && *template.description == *description.words
    {
        return Ok(description.fill(template));
    }
    let plan = plan()?;
    let template = known.and_then(|_| description.template_of(&plan)).map(Arc::new);
    // Kernels are released after the lock.
    let _old = {
        let mut plans = plans.lock();
        let all = (plans.len() >= MOST_PLANS).then(|| std::mem::take(&mut *plans));
        (all, plans.insert(hash, template))
    };
    Ok(plan)
}

impl<'a> Description<'a> {
    /// `None` if its plan is not to be kept.
    fn add(&mut self, queue: &Queue<'_>, node: &Node<'a>) -> Option<()> {
        (self.uses < MOST_NODES).then(|| self.uses += 1)?;
        let earlier = self.ids.iter().position(|&id| id == node.id());
        self.words.push(earlier.map_or(0, |it| it as u64 + 1));
        if earlier.is_some() {
            return Some(());
        }
        self.ids.push(node.id());
        match &node.rule {
            Rule::Read(Memory::Given(span), address) => {
                let resource = span.resource();
                ptr::eq(&**resource.context(), &*queue.ctx.driver).then_some(())?;
                self.spans.push(*span);
                let first = self.spans.iter().position(|it| ptr::eq(it.resource(), resource));
                let access = resource.permissions.kernel as u8;
                (true, first, span.start(), span.width(), access, address).hash(self);
            }
            Rule::Read(Memory::Temporary { .. }, _) | Rule::Refused(_) => return None,
            rule => (false, rule).hash(self),
        }
        (node.ty, node.rank(), node.operands.len()).hash(self);
        node.shape.iter().for_each(|&len| self.write_usize(len));
        node.operands.iter().try_for_each(|operand| self.add(queue, operand))
    }

    fn template_of(&self, (stages, result): &Planned<'a>) -> Option<Template> {
        let slot = |memory: Memory<'a>| match memory {
            Memory::Given(_) => {
                self.spans.iter().position(|&it| Memory::Given(it) == memory).map(Slot::Given)
            }
            Memory::Temporary { number, bytes } => Some(Slot::Temporary { number, bytes }),
        };
        let array = |node: &Node<'a>| {
            let Rule::Read(memory, address) = &node.rule else { return None };
            Some((slot(*memory)?, node.ty, node.shape.clone(), address.clone()))
        };
        let blank = |stage: &Stage<'a>| {
            Some(match stage {
                Stage::Kernel(kernel) => {
                    let slots = kernel.buffers().map(|it| slot(it.0)).collect::<Option<_>>()?;
                    Blank::Kernel(Arc::clone(kernel.body()), slots)
                }
                Stage::Algorithm(algorithm, nodes) => {
                    Blank::Algorithm(*algorithm, nodes.iter().map(array).collect::<Option<_>>()?)
                }
            })
        };
        Some(Template {
            description: self.words[..].into(),
            stages: stages.iter().map(blank).collect::<Option<_>>()?,
            result: match *result {
                Some(memory) => Some(slot(memory)?),
                None => None,
            },
        })
    }

    /// The template has this description.
    fn fill(&self, template: &Template) -> Planned<'a> {
        let memory = |&slot: &Slot| match slot {
            Slot::Given(number) => Memory::Given(self.spans[number]),
            Slot::Temporary { number, bytes } => Memory::Temporary { number, bytes },
        };
        let stage = |blank: &Blank| match blank {
            Blank::Kernel(body, slots) => {
                Stage::Kernel(Kernel::on_like_memory(body, slots.iter().map(memory)))
            }
            Blank::Algorithm(algorithm, arrays) => {
                let node = |(slot, ty, shape, address): &(Slot, Type, Shape, Linear)| {
                    Node::read(memory(slot), *ty, shape, address.clone())
                };
                Stage::Algorithm(*algorithm, arrays.iter().map(node).collect())
            }
        };
        (template.stages.iter().map(stage).collect(), template.result.as_ref().map(memory))
    }
}

/// It keeps all that it is given, so unequal values have unequal descriptions.
impl Hasher for Description<'_> {
    fn finish(&self) -> u64 {
        FxBuildHasher.hash_one(&self.words[..])
    }

    fn write(&mut self, bytes: &[u8]) {
        self.words.push(bytes.len() as u64);
        let word = |chunk: &[u8]| chunk.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
        self.words.extend(bytes.chunks(8).map(word));
    }

    fn write_u8(&mut self, value: u8) {
        self.words.push(value.into());
    }

    fn write_u16(&mut self, value: u16) {
        self.words.push(value.into());
    }

    fn write_u32(&mut self, value: u32) {
        self.words.push(value.into());
    }

    fn write_u64(&mut self, value: u64) {
        self.words.push(value);
    }

    fn write_usize(&mut self, value: usize) {
        self.words.push(value as u64);
    }
}
