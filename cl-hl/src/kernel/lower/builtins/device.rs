//! The methods of `Item` and `Atomic`.

use crate::codegen::Operation::*;
use crate::codegen::{
    Action, AtomicOperation, Expression, GroupOperation, Origin, Place, Query, Space, Type, Value,
};
use crate::kernel::lower::indexing::Bounds;
use crate::kernel::lower::state::{Lowered, Lowerer, Packed};
use crate::kernel::lower::terms::{Access, Slot, Term};
use crate::kernel::twin::kinds::Kind;
use crate::types::Scalar;

const QUERIES: [(&str, Query); 6] = [
    ("global_id", Query::GlobalId),
    ("global_size", Query::GlobalSize),
    ("local_id", Query::LocalId),
    ("local_size", Query::LocalSize),
    ("group_id", Query::GroupId),
    ("num_groups", Query::NumGroups),
];

const GROUP_CALLS: [(&str, GroupOperation); 8] = [
    ("group_sum", GroupOperation::Reduce(Add)),
    ("group_min", GroupOperation::Reduce(Min)),
    ("group_max", GroupOperation::Reduce(Max)),
    ("group_any", GroupOperation::Reduce(Max)),
    ("group_all", GroupOperation::Reduce(Min)),
    ("group_inclusive_scan", GroupOperation::ExclusiveScan),
    ("group_exclusive_scan", GroupOperation::ExclusiveScan),
    ("group_broadcast", GroupOperation::Broadcast),
];

impl Lowerer<'_> {
    pub fn item_method(
        &mut self,
        name: &str,
        arguments: Vec<Term>,
        result: Option<Kind>,
    ) -> Lowered<Term> {
        self.uses_groups |= !name.starts_with("global_");
        let values = arguments.into_iter().map(|it| self.value(it)).collect::<Lowered<Vec<_>>>()?;
        if let (Some(&(_, query)), &[axis]) = (QUERIES.iter().find(|it| it.0 == name), &values[..])
        {
            return self.on_axis(query, axis).map(Term::Value);
        }
        if let Some(&(name, operation)) = GROUP_CALLS.iter().find(|it| it.0 == name) {
            return self.group_call(name, operation, values).map(Term::Value);
        }
        match (name, result) {
            ("barrier", _) => {
                self.function.push(Action::Barrier(Origin("barrier", self.at)));
                Ok(Term::UNIT)
            }
            ("local", _) if self.loops > 0 => refuse!(
                self,
                "each `local()` makes new memory, so it cannot be in a loop; call it before the loop"
            ),
            ("local", Some(Kind::Reference(_, kind))) => {
                let place = self.function.variable(self.stored(&kind)?, Space::Local);
                Ok(Term::to(Slot::Memory(place, Access::Write)))
            }
            _ => Err(self.unknown(name, "Item")),
        }
    }

    fn on_axis(&mut self, query: Query, axis: Value) -> Lowered<Value> {
        let axis = self.value_of(Term::Value(axis), &Type::USIZE)?;
        if let Some(known @ ..3) = self.function.constant_bits(axis) {
            return Ok(self.query(query, known as usize));
        }
        let three = self.size(3);
        let axis = self.below(axis, three, Bounds::Of("the axes"));
        let mut result = self.query(query, 0);
        for other in 1..3 {
            let choices = [self.with(axis, Eq, other as u64), self.query(query, other), result];
            result = self.compute(Select, &choices);
        }
        Ok(result)
    }

    fn query(&mut self, query: Query, axis: usize) -> Value {
        self.reads_axis[axis] |= query == Query::GlobalId;
        let range = match (query, self.local_size.map(|it| it[axis])) {
            // The device knows only the padded size.
            (Query::GlobalSize, _) => return self.packed_size(Packed::Size(axis)),
            (Query::LocalSize, Some(size)) => return self.size(size),
            (Query::LocalId, Some(size)) => Some((0, size.saturating_sub(1) as u64)),
            (Query::LocalId | Query::LocalSize, None) => Some((0, u32::MAX.into())),
            _ => None,
        };
        let value = self.function.define(Type::USIZE, Expression::Query(query, axis as u8));
        self.bound_id(value);
        range.into_iter().for_each(|range| self.function.bound(value, range));
        value
    }

    fn group_call(
        &mut self,
        name: &'static str,
        operation: GroupOperation,
        values: Vec<Value>,
    ) -> Lowered<Value> {
        let is_vote = matches!(name, "group_any" | "group_all");
        let fits = |ty: Type| {
            if is_vote {
                ty == Type::Bool
            } else {
                ty.scalar().is_some_and(|it| it != Scalar::Half)
            }
        };
        let (given, from) = match (operation, &values[..]) {
            (GroupOperation::Broadcast, &[value, from]) if fits(self.ty(value)) => {
                (value, Some(from))
            }
            (GroupOperation::Reduce(_) | GroupOperation::ExclusiveScan, &[value])
                if fits(self.ty(value)) =>
            {
                (value, None)
            }
            _ => return Err(self.unknown(name, "Item")),
        };
        let value = if is_vote { self.function.cast(given, Type::U32) } else { given };
        let mut operands = vec![value];
        if let Some(from) = from {
            let from = self.value_of(Term::Value(from), &Type::USIZE)?;
            let sizes = [0, 1, 2].map(|axis| self.query(Query::LocalSize, axis));
            let area = self.compute(Mul, &sizes[..2]);
            let count = self.compute(Mul, &[area, sizes[2]]);
            let from = self.below(from, count, Bounds::Of("the group"));
            operands.push(self.function.cast(from, Type::U32));
        }
        self.has_group_calls = true;
        let result = self.function.define(
            self.ty(value),
            Expression::Group(operation, operands.into(), Origin(name, self.at)),
        );
        Ok(match name {
            _ if is_vote => self.with(result, Ne, 0),
            "group_inclusive_scan" => self.compute(Add, &[result, value]),
            _ => result,
        })
    }

    pub fn atomic_method(
        &mut self,
        name: &str,
        place: Place,
        scalar: Scalar,
        arguments: Vec<Term>,
    ) -> Lowered<Term> {
        use AtomicOperation::{CompareAndSwap, Fetch, Load, Swap};
        let (ty, is_integer) = (Type::of(scalar), scalar.is_integer());
        let operation = match (name, arguments.len()) {
            _ if !matches!(place.region.space, Space::Global | Space::Local) => {
                return Err(self.mismatch("shared memory"));
            }
            ("load", 0) => Load,
            ("store" | "swap", 1) => Swap,
            ("compare_and_swap", 2) => CompareAndSwap,
            ("fetch_add", 1) => Fetch(Add),
            ("fetch_sub", 1) => Fetch(Sub),
            ("fetch_min", 1) => Fetch(Min),
            ("fetch_max", 1) => Fetch(Max),
            ("fetch_and", 1) if is_integer => Fetch(And),
            ("fetch_or", 1) if is_integer => Fetch(Or),
            ("fetch_xor", 1) if is_integer => Fetch(Xor),
            _ => return Err(self.unknown(name, &place.ty)),
        };
        let operands =
            arguments.into_iter().map(|it| self.value_of(it, &ty)).collect::<Lowered<_>>()?;
        let old = self.function.define(ty, Expression::Atomic(operation, place, operands));
        Ok(if name == "store" { Term::UNIT } else { Term::Value(old) })
    }
}
