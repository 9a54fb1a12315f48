//! `assert!`, `panic!` and printing.

use super::state::{Lowered, Lowerer, Stop};
use super::terms::Term;
use crate::codegen::{Action, Operation, Type, Value};
use crate::kernel::message::Part;
use crate::kernel::twin::syntax::{Expr, Format, Piece, Style};
use crate::types::Scalar;

/// A record has room for these, and for both sides of an `assert_eq!`.
const MOST_SHOWN: usize = 8;

impl Lowerer<'_> {
    fn showable(&mut self, value: Value) -> Lowered<Value> {
        match self.ty(value) {
            ty if ty.scalar() == Some(Scalar::Half) => self.cast(value, &Type::of(Scalar::Float)),
            ty if ty == Type::Bool || ty.scalar().is_some() => Ok(value),
            ty => refuse!(self, "a kernel cannot show `{ty}`; show its lanes one by one"),
        }
    }

    fn message(&mut self, Format(pieces, arguments): &Format) -> Lowered<(Vec<Part>, Vec<Value>)> {
        if arguments.len() > MOST_SHOWN {
            refuse!(self, "a kernel can show at most {MOST_SHOWN} values at once");
        }
        let values = arguments.iter().map(|it| self.operand(it).and_then(|it| self.showable(it)));
        let values = values.collect::<Lowered<Vec<_>>>()?;
        let part = |piece: &Piece| match *piece {
            Piece::Text(text) => Some(Part::Text(text.to_owned())),
            Piece::Value(at, style) => Some(Part::Value(at, self.ty(*values.get(at)?), style)),
        };
        let parts = pieces
            .iter()
            .map(part)
            .collect::<Option<_>>()
            .ok_or_else(|| self.mismatch("a value to show"))?;
        Ok((parts, values))
    }

    fn check(&mut self, holds: Value, parts: Vec<Part>, shown: &[Value]) {
        let site = self.site(parts);
        self.function.check(holds, site, shown.into(), self.at.line);
    }

    pub fn fail(&mut self, parts: Vec<Part>, shown: &[Value]) -> Lowered<Term> {
        let never = self.function.constant(Type::Bool, 0);
        self.check(never, parts, shown);
        Err(Stop::Diverged)
    }

    pub fn panic(&mut self, format: &Format) -> Lowered<Term> {
        self.message(format).and_then(|(parts, shown)| self.fail(parts, &shown))
    }

    pub fn assert(&mut self, condition: &'static Expr, format: &Format) -> Lowered<Term> {
        let holds = self.condition(condition)?;
        self.unless(holds, format, &[])
    }

    pub fn assert_compare(
        &mut self,
        operation: Operation,
        [a, b]: [&'static Expr; 2],
        format: &Format,
    ) -> Lowered<Term> {
        let sides = [self.operand(a)?, self.operand(b)?];
        let holds = self.binary(operation, sides[0], sides[1])?;
        let is_vector = self.ty(sides[0]).number().is_some_and(|it| it.lanes > 1);
        self.unless(holds, format, if is_vector { &[] } else { &sides })
    }

    /// The message's values are evaluated only for a panic.
    fn unless(&mut self, holds: Value, format: &Format, sides: &[Value]) -> Lowered<Term> {
        let fail_unless = |this: &mut Self, holds: Value| {
            let (mut parts, mut shown) = this.message(format)?;
            for (&side, label) in sides.iter().zip([" (left: ", ", right: "]) {
                parts.extend([
                    Part::Text(label.to_owned()),
                    Part::Value(shown.len(), this.ty(side), Style::Debug),
                ]);
                shown.push(side);
            }
            parts.extend(sides.first().map(|_| Part::Text(")".to_owned())));
            this.check(holds, parts, &shown);
            Ok(())
        };
        if format.1.is_empty() {
            fail_unless(self, holds)?;
        } else {
            let (fails, never) =
                (self.compute(Operation::Not, &[holds]), self.function.constant(Type::Bool, 0));
            self.when(fails, "assert!", |this| fail_unless(this, never))?;
        }
        Ok(Term::UNIT)
    }

    pub fn print(&mut self, format: &Format) -> Lowered<Term> {
        let (parts, values) = self.message(format)?;
        let (mut text, mut arguments) = (String::new(), Vec::new());
        for part in parts {
            let (mut value, scalar, style) = match part {
                Part::Text(plain) => {
                    // rusticl 22.3 prints `%%` as it stands.
                    text += &plain.replace('%', "%c");
                    let sign = self.function.constant(Type::of(Scalar::Int), b'%'.into());
                    arguments.extend(plain.matches('%').map(|_| sign));
                    continue;
                }
                Part::Value(at, ty, style) => {
                    (values[at], ty.scalar().unwrap_or(Scalar::Uchar), style)
                }
            };
            let long = if scalar.size() == 8 { "l" } else { "" };
            text += &match (scalar, style) {
                (Scalar::Float | Scalar::Double, Style::Digits(digits)) => format!("%.{digits}f"),
                (Scalar::Float, _) => "%.9g".to_owned(),
                (Scalar::Double, _) => "%.17g".to_owned(),
                (_, Style::Hex) => {
                    value = self.function.cast(value, Type::of(scalar.unsigned()));
                    format!("%{long}x")
                }
                _ => format!("%{long}{}", if scalar.is_signed() { 'd' } else { 'u' }),
            };
            arguments.push(if scalar.size() < 4 {
                self.function.cast(value, Type::of(Scalar::Int))
            } else {
                value
            });
        }
        self.function.push(Action::Print(text, arguments.into()));
        Ok(Term::UNIT)
    }
}
