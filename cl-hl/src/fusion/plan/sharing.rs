//! Finds the costly parts that an expression has twice, and remembers what has become of each.

use crate::fusion::graph::{Node, Rule, Shape};
use crate::fusion::number::Type;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

const USUAL_NODES: usize = 48;

type Identity<'a> = (Rule<'a>, Type, Shape, SmallVec<[usize; 4]>);

/// Nodes that were written alike have one key, if they are or contain a heavy one.
#[derive(Default)]
pub(super) struct Sharing<'a> {
    /// By the ids of nodes that outlive it.
    keys: FxHashMap<usize, usize>,
    /// For each key, that of a node for each use of it.
    users: FxHashMap<usize, Vec<usize>>,
    /// For a key, its node and the members that stand for it from now on.
    replaced: FxHashMap<usize, (Node<'a>, Vec<Node<'a>>)>,
}

impl<'a> Sharing<'a> {
    pub fn of<'n>(roots: impl Iterator<Item = &'n Node<'a>> + Clone) -> Self
    where
        'a: 'n,
    {
        let (mut this, mut first) = (Self::default(), FxHashMap::default());
        if roots.clone().map(|it| usize::from(it.heavy)).sum::<usize>() > 1 {
            this.keys.reserve(USUAL_NODES);
            first.reserve(USUAL_NODES);
            roots.for_each(|root| _ = this.meet(root, &mut first));
        }
        this
    }

    #[expect(clippy::mutable_key_type, reason = "memory is hashed by its address")]
    fn meet(&mut self, node: &Node<'a>, first: &mut FxHashMap<Identity<'a>, usize>) -> usize {
        if let Some(&key) = self.keys.get(&node.id()) {
            return key;
        }
        let mut operands = SmallVec::new();
        for operand in &node.operands {
            operands.push(self.meet(operand, first));
        }
        let identity = (node.rule.clone(), node.ty, node.shape.clone(), operands);
        let key = *first.entry(identity).or_insert(node.id());
        self.keys.insert(node.id(), key);
        for operand in node.operands.iter().filter(|it| it.heavy > 0 && key == node.id()) {
            self.users.entry(self.key(operand)).or_default().push(key);
        }
        key
    }

    pub fn key(&self, node: &Node<'a>) -> usize {
        let shared = (node.heavy > 0).then(|| self.keys.get(&node.id())).flatten();
        shared.copied().unwrap_or(node.id())
    }

    pub fn replace(&mut self, node: &Node<'a>, members: Vec<Node<'a>>) {
        // The first node stays, since its id may be the key.
        self.replaced.entry(self.key(node)).or_insert_with(|| (node.clone(), Vec::new())).1 =
            members;
    }

    pub fn replacement(&self, node: &Node<'a>) -> Option<&[Node<'a>]> {
        let key = (node.heavy > 0).then(|| self.key(node))?;
        self.replaced.get(&key).map(|it| &it.1[..])
    }

    /// The parts of `whole` that are no larger, and that something outside it uses too. It is one itself if
    /// it `is_operand` and has another use.
    pub fn parts_used_elsewhere(&self, whole: &Node<'a>, is_operand: bool) -> Vec<Node<'a>> {
        if whole.heavy == 0 || self.users.is_empty() || self.replacement(whole).is_some() {
            return Vec::new();
        }
        let (mut inside, mut parts, mut next) =
            (FxHashSet::from_iter([self.key(whole)]), vec![whole], 0);
        while let Some(&part) = parts.get(next) {
            let open =
                part.operands.iter().filter(|it| it.heavy > 0 && self.replacement(it).is_none());
            parts.extend(open.filter(|it| inside.insert(self.key(it))));
            next += 1;
        }
        let is_wanted = |part: &&Node<'a>| {
            let users = self.users.get(&self.key(part)).map_or(&[][..], |it| it);
            match part.id() == whole.id() {
                true => is_operand && users.len() > 1,
                false => part.len() <= whole.len() && users.iter().any(|it| !inside.contains(it)),
            }
        };
        parts.into_iter().filter(is_wanted).cloned().collect()
    }

    /// Whether it is a sweep, or steps after one, that has not been stored.
    pub fn is_costly(&self, node: &Node<'a>) -> bool {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![node]);
        while let Some(part) = pending.pop() {
            match part.rule {
                _ if part.heavy == 0
                    || self.replacement(part).is_some()
                    || !seen.insert(part.id()) => {}
                Rule::Sweep(..) => return true,
                Rule::Map(_) | Rule::Call(_) | Rule::Second => pending.extend(&part.operands),
                Rule::View(_) => pending.extend(&part.operands[1..]),
                _ => {}
            }
        }
        false
    }
}
