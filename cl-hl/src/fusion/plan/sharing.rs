//! Finds the costly parts that an expression has twice, and remembers what has become of each.

use crate::fusion::graph::{Node, Rule, Shape};
use crate::fusion::number::Type;
use std::collections::{HashMap, HashSet};

type Identity<'a> = (Rule<'a>, Type, Shape, Vec<usize>);

/// Nodes that were written alike have one key, if they are or contain a heavy one.
#[derive(Default)]
pub(super) struct Sharing<'a> {
    /// By the ids of nodes that outlive it.
    keys: HashMap<usize, usize>,
    /// For each key, those of the nodes that use it.
    users: HashMap<usize, Vec<usize>>,
    /// A node, and the members that stand for it from now on. The last entry counts.
    replaced: Vec<(Node<'a>, Vec<Node<'a>>)>,
}

impl<'a> Sharing<'a> {
    pub fn of<'n>(roots: impl Iterator<Item = &'n Node<'a>> + Clone) -> Self
    where
        'a: 'n,
    {
        let (mut this, mut first) = (Self::default(), HashMap::new());
        if roots.clone().map(|it| usize::from(it.heavy)).sum::<usize>() > 1 {
            roots.for_each(|root| _ = this.meet(root, &mut first));
        }
        this
    }

    fn meet(&mut self, node: &Node<'a>, first: &mut HashMap<Identity<'a>, usize>) -> usize {
        if let Some(&key) = self.keys.get(&node.id()) {
            return key;
        }
        let mut operands = Vec::new();
        for operand in &node.operands {
            operands.push(self.meet(operand, first));
        }
        let identity = (node.rule.clone(), node.ty, node.shape.clone(), operands);
        let key = *first.entry(identity).or_insert(node.id());
        self.keys.insert(node.id(), key);
        for operand in node.operands.iter().filter(|it| it.heavy > 0) {
            self.users.entry(self.key(operand)).or_default().push(key);
        }
        key
    }

    pub fn key(&self, node: &Node<'a>) -> usize {
        let shared = (node.heavy > 0).then(|| self.keys.get(&node.id())).flatten();
        shared.copied().unwrap_or(node.id())
    }

    pub fn replace(&mut self, node: &Node<'a>, members: Vec<Node<'a>>) {
        self.replaced.push((node.clone(), members));
    }

    pub fn replacement(&self, node: &Node<'a>) -> Option<&[Node<'a>]> {
        let key = (node.heavy > 0).then(|| self.key(node))?;
        self.replaced.iter().rfind(|it| self.key(&it.0) == key).map(|it| &it.1[..])
    }

    /// A part of `whole` that is no larger, and that something outside it uses too.
    pub fn part_used_elsewhere(&self, whole: &Node<'a>) -> Option<Node<'a>> {
        if whole.heavy == 0 || self.replacement(whole).is_some() {
            return None;
        }
        let (mut inside, mut parts, mut next) = (HashSet::from([self.key(whole)]), vec![whole], 0);
        while let Some(&part) = parts.get(next).filter(|_| !self.users.is_empty()) {
            let open =
                part.operands.iter().filter(|it| it.heavy > 0 && self.replacement(it).is_none());
            parts.extend(open.filter(|it| inside.insert(self.key(it))));
            next += 1;
        }
        let is_wanted = |part: &&&Node<'a>| {
            let mut users = self.users.get(&self.key(part)).into_iter().flatten();
            part.len() <= whole.len()
                && users.any(|user| !inside.contains(user))
                && self.is_costly(part)
        };
        parts[1..].iter().find(is_wanted).map(|&part| part.clone())
    }

    /// Whether it is a fold, or steps after one, that has not been stored.
    fn is_costly(&self, node: &Node<'a>) -> bool {
        let (mut seen, mut pending) = (HashSet::new(), vec![node]);
        while let Some(part) = pending.pop() {
            match part.rule {
                _ if part.heavy == 0
                    || self.replacement(part).is_some()
                    || !seen.insert(part.id()) => {}
                Rule::Sweep(..) => return true,
                Rule::Map(_) | Rule::Call(_) | Rule::Second => pending.extend(&part.operands),
                _ => {}
            }
        }
        false
    }
}
