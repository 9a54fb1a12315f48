//! Iterators, and the `for` loops and sums over them.

use super::Generator;
use super::places::{Access, Memory};
use super::references::has_elements;
use super::text::block;
use super::types::{Int, Type, USIZE};

/// More rounds than any iterator has.
const ENOUGH: usize = 16;

enum Item {
    Value(Type),
    /// An integer, and a number that it is below if it is a `usize`.
    Counter(Type, usize),
    Reference(Type, Access, Memory),
    Pair(Box<Item>, Box<Item>),
}

struct Iter {
    text: String,
    item: Item,
    /// The most rounds, if that is known.
    len: usize,
    /// Whether it is an `ExactSizeIterator`. Most adapters can only be reversed if so.
    is_exact: bool,
    can_reverse: bool,
}

impl Iter {
    fn then(mut self, adapter: &str) -> Self {
        self.text = format!("{}.{adapter}", self.text);
        self.can_reverse &= self.is_exact || adapter == "rev()";
        self
    }
}

impl Generator {
    pub(super) fn for_loop(&mut self) -> String {
        self.scope(|g| {
            let iter = g.at_depth(1, |g| g.iterator(true));
            let first = g.body.variables.len();
            let pattern = g.bind(iter.item);
            let (label, body) = g.within(true, None, |g| block(&g.statements(first)));
            format!("{label}for {pattern} in {} {body}", iter.text)
        })
    }

    pub(super) fn sum(&mut self) -> Option<String> {
        let iter = self.iterator(false);
        let (Item::Value(ty) | Item::Counter(ty, _) | Item::Reference(ty, Access::Read, _)) =
            &iter.item
        else {
            return None;
        };
        ty.is_number().then(|| format!("{}.sum::<{ty}>()", iter.text))
    }

    fn bind(&mut self, item: Item) -> String {
        match item {
            Item::Value(ty) => format!("mut {}", self.declare(&ty, Access::Write)),
            Item::Counter(ty, below) => self.declare_counter(&ty, Access::Read, below),
            Item::Reference(ty, Access::Read, _) if ty.is_number() && self.chance(40) => {
                format!("&{}", self.declare(&ty, Access::Read))
            }
            Item::Reference(ty, access, memory) => self.declare_reference(ty, access, memory),
            Item::Pair(a, b) => format!("({}, {})", self.bind(*a), self.bind(*b)),
        }
    }

    /// What it borrows stays lent for the rest of the scope.
    fn iterator(&mut self, is_for_loop: bool) -> Iter {
        let mut iter = self.source(is_for_loop);
        while self.chance(45) {
            iter = self.adapt(iter, is_for_loop);
        }
        iter
    }

    fn source(&mut self, is_for_loop: bool) -> Iter {
        self.one_of(&[
            (4, &|g| Some(g.range())),
            (6, &|g| g.over_elements(is_for_loop)),
            (1, &|g| {
                let (element, len) = (g.any_type(), g.random.usize(1..=4));
                let array = g.operand(&Type::Array(element.clone().into(), len));
                let (text, item) = (format!("{array}.into_iter()"), Item::Value(element));
                Some(Iter { text, item, len, is_exact: true, can_reverse: true })
            }),
        ])
    }

    fn range(&mut self) -> Iter {
        let ty = if self.chance(45) { USIZE } else { self.any_int() };
        let Type::Int(int) = ty else { unreachable!() };
        let (len, form) = (self.random.usize(2..=4), self.random.u32(..10));
        let is_inclusive = self.chance(35);
        let (dots, last) = if is_inclusive { ("..=", len - 1) } else { ("..", len) };
        let text = match form {
            0..3 => format!("{}{ty}{dots}{last}", self.random.usize(..2)),
            3..6 => {
                format!("{}{dots}{}", self.fill(&["0", "$T % 2"], &ty), self.below(&ty, last + 1))
            }
            6 => format!("{ty}::MAX - ({} & 3){dots}{ty}::MAX", self.operand(&ty)),
            7 => format!("{ty}::MIN{dots}{ty}::MIN + ({} & 3)", self.operand(&ty)),
            _ => format!("{}{dots}{}", self.operand(&ty), self.operand(&ty)),
        };
        let item = if form < 6 { Item::Counter(ty, len) } else { Item::Value(ty) };
        let (text, is_exact) = (format!("({text})"), has_exact_size(int, is_inclusive));
        let iter = Iter { text, item, len: ENOUGH, is_exact, can_reverse: true };
        // The last form can be very long.
        match form {
            ..8 => iter,
            8 => iter.then(&format!("step_by({})", int.max() / 3 + 1)),
            _ if self.chance(50) => iter.then("rev()").then("take(3)"),
            _ => iter.then("take(3)"),
        }
    }

    fn below(&mut self, ty: &Type, end: usize) -> String {
        format!("{} % {end}", self.operand(ty))
    }

    fn over_elements(&mut self, is_for_loop: bool) -> Option<Iter> {
        let access = if is_for_loop && self.chance(45) { Access::Write } else { Access::Read };
        let whole = self.lent(access, &has_elements)?;
        let part = self.some_of(whole);
        let ((element, len), suffix) = (part.ty.elements()?, access.suffix());
        let reference = |ty| Item::Reference(ty, access, part.memory);
        let slice = |len| reference(Type::Slice(element.clone().into(), len));
        let (size, least) = self.size();
        let (method, item) = match self.random.u32(..12) {
            0 | 1 if is_for_loop => (format!("chunks{suffix}({size})"), slice(1)),
            2 if is_for_loop => (format!("chunks_exact{suffix}({size})"), slice(least)),
            3 | 4 if is_for_loop && access == Access::Read => {
                (format!("windows({size})"), slice(least))
            }
            5 | 6 if access == Access::Read => {
                let adapter = self.pick(&["copied", "cloned"]);
                (format!("iter().{adapter}()"), Item::Value(element.clone()))
            }
            7 | 8 => (String::new(), reference(element.clone())),
            _ => (format!("iter{suffix}()"), reference(element.clone())),
        };
        let text = match method.is_empty() {
            true => format!("({}).into_iter()", part.borrow(access)),
            false => format!("{}.{method}", part.text),
        };
        let len = if matches!(part.ty, Type::Array(..)) { len } else { ENOUGH };
        Some(Iter { text, item, len, is_exact: true, can_reverse: true })
    }

    /// The size of a chunk or a step, which is seldom zero, and the least that it is otherwise.
    fn size(&mut self) -> (String, usize) {
        match self.random.usize(..20) {
            0 => (format!("{} % 8", self.any_usize()), 1),
            1..6 => (format!("{} % 3 + 1", self.any_usize()), 1),
            other => ((other % 3 + 1).to_string(), other % 3 + 1),
        }
    }

    fn adapt(&mut self, iter: Iter, is_for_loop: bool) -> Iter {
        match self.random.u32(..12) {
            0..3 if iter.can_reverse => iter.then("rev()"),
            3 | 4 => iter.then(&format!("step_by({})", self.size().0)),
            5 => iter.then(&format!("take({})", self.size().0)),
            6 => iter.then(&format!("skip({})", self.index_below(3))),
            7..10 if is_for_loop => {
                let iter = iter.then("enumerate()");
                let count = Item::Counter(USIZE, iter.len);
                Iter { item: Item::Pair(count.into(), iter.item.into()), ..iter }
            }
            10.. if is_for_loop => {
                let other = self.source(true);
                let is_exact = iter.is_exact && other.is_exact;
                let iter = Iter { is_exact, ..iter }.then(&format!("zip({})", other.text));
                Iter { item: Item::Pair(iter.item.into(), other.item.into()), ..iter }
            }
            _ => iter,
        }
    }
}

fn has_exact_size(int: Int, is_inclusive: bool) -> bool {
    if is_inclusive { int.bits() <= 16 } else { int.width != Some(64) }
}
