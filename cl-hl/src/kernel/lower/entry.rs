//! A kernel's parameters, and what it asks of a launch.

use super::control::FUNCTION;
use super::state::{Lowered, Lowerer, Packed, Stop};
use super::terms::{Access, Slice, Slot, Term};
use crate::codegen::{
    Expression, Interface, Operation, Query, Region, Source, Space, Target, Type, Value,
    emit_kernel,
};
use crate::error::{Error, ErrorKind, Result};
use crate::kernel::message::Message;
use crate::kernel::twin::facts::Twin;
use crate::kernel::twin::kinds::Kind;
use std::sync::Arc;

const MOST_PRIVATE_BYTES: usize = 64 << 10;
/// CPU drivers keep the variables of a whole group on one thread's stack.
const MOST_PRIVATE_BYTES_IN_GROUP: usize = 1 << 20;
/// With the buffers and all else, this fits the 1,024 bytes of parameters that every device takes.
const MOST_BYTES_BY_VALUE: usize = 512;
/// It sizes the scratch memory of the `group_` calls.
const LARGEST_GROUP_WITH_CALLS: usize = 1024;
const STACK_SIZE: usize = 64 << 20;

pub(in crate::kernel) struct Translation {
    pub name: &'static str,
    pub source: Source,
    pub messages: Vec<Message>,
    pub parameters: Vec<Parameter>,
    pub packed: Vec<(usize, Packed)>,
    pub packed_bytes: usize,
    pub local_size: Option<[usize; 3]>,
    /// The axes on which it ignores items past the end. A kernel that uses groups has none.
    pub masks: [bool; 3],
    pub largest_group: usize,
    pub constant_bytes: usize,
    pub is_unsafe: bool,
}

/// What a launch must pass for a parameter that is no `Item`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::kernel) enum Parameter {
    Value { size: usize },
    Memory { size: usize, align: usize, writes: bool, is_single: bool },
}

/// `twin` runs on another thread, whose stack is large enough for the deepest kernel.
pub(in crate::kernel) fn translate(
    twin: fn() -> Twin,
    local_size: Option<[usize; 3]>,
    target: &Target,
) -> Result<Translation> {
    on_large_stack(|| {
        let lowerer = Lowerer::new(twin(), local_size, target);
        let name = lowerer.frame.twin.syntax.name;
        lowerer
            .finish()
            .map_err(|error| Error::new(error.kind(), format_args!("kernel `{name}`, {error}")))
    })
}

pub(super) fn on_large_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work)?;
        thread.join().unwrap_or_else(|_| Err(error!(Build, "the twin of a kernel has panicked")))
    })
}

impl Lowerer<'_> {
    fn finish(mut self) -> Result<Translation> {
        let (mut parameters, mut buffers, at) = (Vec::new(), Vec::new(), self.at);
        if let Err(Stop::Refused(error)) = self.kernel(&mut parameters, &mut buffers) {
            return Err(error);
        }
        let private_bytes = self.function.bytes_in(Space::Private);
        refuse_if!(
            private_bytes > MOST_PRIVATE_BYTES,
            Build,
            "{at}: its variables take {private_bytes} bytes, but a work item may have {MOST_PRIVATE_BYTES}; keep large arrays in a buffer"
        );
        let mut largest_group = MOST_PRIVATE_BYTES_IN_GROUP / private_bytes.max(1);
        if self.has_group_calls {
            largest_group = largest_group.min(LARGEST_GROUP_WITH_CALLS);
        }
        if let Some(size) = self.local_size {
            let items = size.iter().fold(1usize, |items, &it| items.saturating_mul(it));
            refuse_if!(
                !(1..=largest_group).contains(&items),
                Build,
                "{at}: its local size makes groups of {items} work items, but with its variables and `group_` calls it may have 1 to {largest_group}"
            );
            largest_group = items;
        }
        let zero_at = self.target.needs_zero(&self.function).then(|| self.pack(Packed::Zero, 4));
        let packed_bytes = match self.packed_bytes % 64 {
            1..=32 => self.packed_bytes.next_multiple_of(16),
            _ => self.packed_bytes.next_multiple_of(64),
        };
        let Self {
            function,
            target,
            local_size,
            frame,
            messages,
            packed,
            uses_groups,
            reads_axis,
            ..
        } = self;
        let (name, constant_bytes) = (frame.twin.syntax.name, function.bytes_in(Space::Constant));
        let interface = Interface {
            name,
            buffers: &buffers,
            bytes: packed_bytes,
            local_size,
            largest_group,
            zero_at,
        };
        let source =
            emit_kernel(function, &interface, target).map_err(|error| match error.kind() {
                ErrorKind::Build => error,
                _ => error.during(at),
            })?;
        Ok(Translation {
            name,
            source,
            messages,
            parameters,
            packed,
            packed_bytes,
            local_size,
            masks: reads_axis.map(|it| it && !uses_groups),
            largest_group,
            constant_bytes,
            is_unsafe: frame.twin.syntax.is_unsafe,
        })
    }

    fn kernel(
        &mut self,
        parameters: &mut Vec<Parameter>,
        buffers: &mut Vec<Value>,
    ) -> Lowered<Term> {
        let mut arguments = Vec::new();
        for (_, fact) in self.frame.twin.syntax.parameters {
            let kind = self.kind(*fact)?;
            arguments.push(if kind == Kind::Item {
                Term::Item
            } else {
                self.parameter(&kind, parameters, buffers)?
            });
        }
        // Only the body tells whether the grid may be padded, but the mask comes before it.
        let (_, mut body) = self.apart(|this| this.body(arguments))?;
        self.leavable(FUNCTION, None, |this| {
            let mut is_padding = None;
            for axis in
                Vec::from_iter((0..3).filter(|&it| this.reads_axis[it] && !this.uses_groups))
            {
                let id = Expression::Query(Query::GlobalId, axis as u8);
                let id = this.function.define(Type::USIZE, id);
                let end = this.packed_size(Packed::End(axis));
                let is_past = this.compare(Operation::Ge, id, end);
                is_padding = Some(
                    is_padding.map_or(is_past, |it| this.compute(Operation::Or, &[it, is_past])),
                );
            }
            if let Some(is_padding) = is_padding {
                this.when(is_padding, "if", |this| {
                    this.jump::<()>(FUNCTION, Term::UNIT, "return")
                })?;
            }
            this.function.body.append(&mut body);
            Ok(Term::UNIT)
        })
    }

    fn parameter(
        &mut self,
        kind: &Kind,
        parameters: &mut Vec<Parameter>,
        buffers: &mut Vec<Value>,
    ) -> Lowered<Term> {
        let packed = Packed::Parameter(parameters.len());
        let Kind::Reference(is_mutable, to) = kind else {
            let ty = self.stored(kind)?;
            let by_value = |it: &Parameter| {
                if let Parameter::Value { size } = it { size.next_multiple_of(4) } else { 0 }
            };
            if ty.size().saturating_add(parameters.iter().map(by_value).sum()) > MOST_BYTES_BY_VALUE
            {
                refuse!(
                    self,
                    "its parameters by value take more than {MOST_BYTES_BY_VALUE} bytes; pass large ones in a buffer, as `&T`"
                );
            }
            parameters.push(Parameter::Value { size: ty.size() });
            let at = self.pack(packed, ty.size());
            return self.unpack(&ty, at);
        };
        let (element, is_single) =
            if let Kind::Slice(element) = &**to { (element, false) } else { (to, true) };
        let ty = self.stored(element)?;
        if ty.contains(&|it| matches!(it, Type::Bool | Type::Tuple(_))) {
            refuse!(self, "a buffer cannot hold `{ty}`; use a `ClType`");
        }
        let writes = *is_mutable || ty.contains(&|it| matches!(it, Type::Atomic(_)));
        parameters.push(Parameter::Memory {
            size: ty.size(),
            align: ty.align(),
            writes,
            is_single,
        });
        let region =
            Region { space: if writes { Space::Global } else { Space::ReadOnly }, variable: None };
        let whole = self.function.value(Type::Pointer(region, Arc::new(ty)));
        buffers.push(whole);
        let at = self.pack(packed, 2 * size_of::<usize>());
        let [start, len] = [at, at + size_of::<usize>()]
            .map(|at| self.function.define(Type::USIZE, Expression::Argument(at)));
        self.function.bound(len, (0, isize::MAX as u64));
        let access = if *is_mutable { Access::Write } else { Access::Read };
        let slice = self.part(Slice { pointer: whole, len, access }, start, len)?;
        Ok(Term::to(if is_single {
            Slot::Memory(self.pointee(slice.pointer, None)?, access)
        } else {
            Slot::Slice(slice)
        }))
    }

    /// The value that lies at this byte of the packed arguments.
    fn unpack(&mut self, ty: &Type, at: usize) -> Lowered<Term> {
        Ok(match ty {
            Type::Bool => {
                let byte = self
                    .function
                    .define(Type::of(crate::types::Scalar::Uchar), Expression::Argument(at));
                Term::Value(self.with(byte, Operation::Ne, 0))
            }
            Type::Number(number) => {
                let lane = |lane| Expression::Argument(at + lane * number.scalar.size());
                let lanes = (0..number.lanes.into())
                    .map(|it| self.function.define(Type::of(number.scalar), lane(it)));
                let lanes = Vec::from_iter(lanes);
                Term::Value(self.vector(&lanes)?)
            }
            Type::Array(element, len) => {
                let elements = (0..*len)
                    .map(|it| self.unpack(element, at + it * element.size()))
                    .collect::<Lowered<_>>()?;
                self.array(ty.clone(), elements)?
            }
            Type::Struct(_) => {
                let place = self.function.variable(ty.clone(), Space::Private);
                let slots = self.parts(&Slot::Memory(place.clone(), Access::Write))?;
                for (slot, (_, offset, field)) in slots.iter().zip(ty.fields()) {
                    self.unpack(&field, at + offset).and_then(|it| self.write(slot, it))?;
                }
                Term::Aggregate(place, Access::Write)
            }
            _ => refuse!(self, "a kernel cannot take `{ty}` by value; use a `ClType`"),
        })
    }
}
