//! The methods of vectors, step for step as in `types/arithmetic.rs`.

use crate::codegen::{Operation, Type, Value};
use crate::kernel::lower::indexing::Bounds;
use crate::kernel::lower::state::{Lowered, Lowerer};
use crate::kernel::lower::terms::{Slot, Term};
use crate::kernel::twin::kinds::Kind;
use crate::kernel::twin::syntax::{Expr, Node};

impl Lowerer<'_> {
    pub fn vector_method(&mut self, name: &str, operands: &[Value]) -> Lowered<Option<Term>> {
        let value = match (name, operands) {
            ("x" | "y" | "z" | "w" | "xy" | "xyz", &[a]) => {
                self.pick(a, &Vec::from_iter(name.chars().filter_map(|it| "xyzw".find(it))))?
            }
            ("min" | "max" | "abs" | "sqrt" | "floor" | "mul_add", _) => self
                .by_lanes(operands, |this, it| {
                    this.number_method(name, it).and_then(|it| this.value(it))
                })?,
            ("sum", &[a]) => self.sum_of_lanes(a)?,
            ("dot", &[a, b]) => {
                self.binary(Operation::Mul, a, b).and_then(|it| self.sum_of_lanes(it))?
            }
            ("length", &[a]) => self.length(a)?,
            ("normalize", &[a]) => {
                self.length(a).and_then(|it| self.binary(Operation::Div, a, it))?
            }
            ("cross", &[a, b]) => {
                let mut product = |first, second| {
                    let (a, b) = (self.pick(a, first)?, self.pick(b, second)?);
                    self.binary(Operation::Mul, a, b)
                };
                let (forwards, backwards) =
                    (product(&[1, 2, 0], &[2, 0, 1])?, product(&[2, 0, 1], &[1, 2, 0])?);
                self.binary(Operation::Sub, forwards, backwards)?
            }
            _ => return Ok(None),
        };
        Ok(Some(Term::Value(value)))
    }

    fn pick(&mut self, vector: Value, places: &[usize]) -> Lowered<Value> {
        let lanes = self.lanes(vector);
        let picked: Option<Vec<_>> = places.iter().map(|&it| lanes.get(it).copied()).collect();
        self.vector(&picked.unwrap_or_default())
    }

    fn sum_of_lanes(&mut self, vector: Value) -> Lowered<Value> {
        let lanes = self.lanes(vector);
        lanes[1..].iter().try_fold(lanes[0], |sum, &it| self.binary(Operation::Add, sum, it))
    }

    fn length(&mut self, vector: Value) -> Lowered<Value> {
        let square =
            self.binary(Operation::Mul, vector, vector).and_then(|it| self.sum_of_lanes(it))?;
        self.number_method("sqrt", &[square]).and_then(|it| self.value(it))
    }

    pub fn swizzle(&mut self, vector: Value, arguments: &'static [Expr]) -> Lowered<Term> {
        let places = match arguments {
            // These stay constants, which need no check and no memory.
            [Expr(.., Node::Array(_, places))] => self.terms(places)?,
            [places] => self
                .slot(places)
                .and_then(|it| self.elements_of(&it))?
                .into_iter()
                .map(Term::Value)
                .collect(),
            _ => return Err(self.mismatch("an array")),
        };
        let lane = |place| {
            let slot =
                self.index(Slot::Fixed(Term::Value(vector)), place, Bounds::Of("the vector"))?;
            self.read(&slot).and_then(|it| self.value(it))
        };
        let lanes = places.into_iter().map(lane).collect::<Lowered<Vec<_>>>()?;
        self.vector(&lanes).map(Term::Value)
    }

    /// Of an array that is no longer than a vector.
    pub fn elements_of(&mut self, array: &Slot) -> Lowered<Vec<Value>> {
        let Kind::Data(Type::Array(_, len @ ..=16)) = self.kind_of(array) else {
            return Err(self.mismatch("a short array"));
        };
        let element = |at| {
            let at = Term::Value(self.size(at));
            let slot = self.index(array.clone(), at, Bounds::Of("the array"))?;
            self.read(&slot).and_then(|it| self.value(it))
        };
        (0..len).map(element).collect()
    }
}
