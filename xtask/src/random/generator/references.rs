//! References, slices and their methods.

use super::Generator;
use super::places::{Access, Place};
use super::statements::is_sized;
use super::text::block;
use super::types::{Bound, Type};

pub fn has_elements(ty: &Type) -> bool {
    ty.elements().is_some()
}

impl Generator {
    /// A place that stays borrowed for the rest of the scope.
    pub(super) fn lent(&mut self, access: Access, wanted: &dyn Fn(&Type) -> bool) -> Option<Place> {
        let place = self.place(access, wanted)?;
        self.lend(&place, access);
        Some(place)
    }

    /// An array or a slice that is already lent, or a part of it.
    pub(super) fn some_of(&mut self, whole: Place) -> Place {
        let Some((element, len)) = whole.ty.elements() else { return whole };
        let slice = |len| Type::Slice(element.clone().into(), len);
        if len < 2 || self.chance(40) {
            return whole;
        }
        // `start` is at most `skipped`, and `end` is at least `kept` more.
        let skipped = self.random.usize(..len.min(3));
        let kept = self.random.usize(1..=len - skipped);
        let start = self.index_below(skipped + 1);
        let more = self.index_below(len - skipped - kept + 1);
        let end = |less| format!("{} + ({more})", skipped + kept - less);
        let (range, len) = match self.random.u32(..6) {
            0 | 1 => (format!("{start}.."), len - skipped),
            2 => (format!("..{}", end(0)), skipped + kept),
            3 => (format!("{start}..={}", end(1)), kept),
            _ => (format!("{start}..{}", end(0)), kept),
        };
        whole.part(&format!("[{range}]"), slice(len))
    }

    /// A block that starts by declaring a reference.
    pub(super) fn with_reference(&mut self) -> Option<String> {
        let access = self.pick(&[Access::Read, Access::Write, Access::Write]);
        self.scope(|g| {
            let first = g.body.variables.len();
            let start = match g.random.u32(..10) {
                0 | 1 => g.plain_reference(access),
                2..5 => g.chosen_reference(access),
                5..8 => g.sub_slice(access),
                _ => g.split(access),
            }?;
            Some(block(&[vec![start], g.statements(first)].concat()))
        })
    }

    fn plain_reference(&mut self, access: Access) -> Option<String> {
        let place = self.lent(access, &|_| true)?;
        let name = self.declare_reference(place.ty.clone(), access, place.memory);
        Some(format!("let {name} = {};", place.borrow(access)))
    }

    fn chosen_reference(&mut self, access: Access) -> Option<String> {
        let test = self.condition();
        // A reference to a tuple that is a variable cannot be chosen.
        let a = self.lent(access, &|ty| is_sized(ty) && !matches!(ty, Type::Tuple(..)))?;
        let other = self.place_in(Some(a.memory), access, &|ty| *ty == a.ty);
        let Some(b) = other else { return self.chosen_element(&test, access) };
        self.lend(&b, access);
        let name = self.declare_reference(a.ty.clone(), access, a.memory);
        let can_call = access == Access::Write && a.ty.fits(Bound::ClType) && !a.ty.is_generic();
        let (a, b) = (a.borrow(access), b.borrow(access));
        Some(match self.random.u32(..4) {
            0 if can_call => format!("let {name} = either({test}, {a}, {b});"),
            1 => format!("let r = {test};\nlet mut {name} = {a};\nif r {{ {name} = {b}; }}"),
            _ => format!("let {name} = if {test} {{ {a} }} else {{ {b} }};"),
        })
    }

    /// One of two elements or parts of one array.
    fn chosen_element(&mut self, test: &str, access: Access) -> Option<String> {
        let whole = self.lent(access, &has_elements)?;
        let (element, len) = whole.ty.elements()?;
        let (a, b, ty) = if len > 1 && self.chance(50) {
            ("1..".into(), format!("..{len}"), Type::Slice(element.clone().into(), len - 1))
        } else {
            (self.index_below(len), self.index_below(len), element.clone())
        };
        let name = self.declare_reference(ty, access, whole.memory);
        let start = format!("{}{}", access.sign(), whole.text);
        Some(format!("let {name} = if {test} {{ {start}[{a}] }} else {{ {start}[{b}] }};"))
    }

    fn sub_slice(&mut self, access: Access) -> Option<String> {
        let whole = self.lent(access, &has_elements)?;
        let part = self.some_of(whole);
        let (element, len) = part.ty.elements()?;
        let ty = Type::Slice(element.clone().into(), len);
        let name = self.declare_reference(ty.clone(), access, part.memory);
        Some(if is_sized(&part.ty) && self.chance(50) {
            format!("let {name} = {}.as{}_slice();", part.text, access.suffix())
        } else {
            format!("let {name}: {}{ty} = {};", access.sign(), part.borrow(access))
        })
    }

    fn split(&mut self, access: Access) -> Option<String> {
        let whole = self.lent(access, &|ty| ty.elements().is_some_and(|(_, len)| len > 1))?;
        let (element, len) = whole.ty.elements()?;
        let left = self.random.usize(1..len);
        let more = self.random.usize(..len - left);
        let middle = format!("{left} + ({})", self.index_below(more + 1));
        let [a, b] = [left, len - left - more].map(|len| {
            self.declare_reference(Type::Slice(element.clone().into(), len), access, whole.memory)
        });
        Some(format!("let ({a}, {b}) = {}.split_at{}({middle});", whole.text, access.suffix()))
    }

    pub(super) fn shrinking_slice(&mut self) -> Option<String> {
        self.scope(|g| {
            let whole = g.lent(Access::Read, &has_elements)?;
            let ty = Type::Slice(whole.ty.elements()?.0.clone().into(), 1);
            let first = g.body.variables.len();
            let rest = g.declare_reference(ty, Access::Read, whole.memory);
            // A `continue` in it would never end, so no jump knows of this loop or of those around it.
            let targets = std::mem::take(&mut g.body.targets);
            let mut lines = g.statements(first);
            g.body.targets = targets;
            lines.push(format!("{rest} = &{rest}[1..];"));
            let start = format!("let mut {rest} = &{}[..];", whole.text);
            Some(format!("{start}\nwhile !{rest}.is_empty() {}", block(&lines)))
        })
    }

    pub(super) fn change_of_elements(&mut self) -> Option<String> {
        self.scope(|g| {
            if g.chance(20) {
                let a = g.lent(Access::Write, &is_sized)?;
                let b = g.lent(Access::Write, &|ty| *ty == a.ty)?.borrow(Access::Write);
                return Some(format!("mem::swap({}, {b});", a.borrow(Access::Write)));
            }
            let whole = g.lent(Access::Write, &has_elements)?;
            let part = g.some_of(whole.clone());
            let ((element, len), text) = (part.ty.elements()?, &part.text);
            Some(match g.random.u32(..7) {
                0 | 1 => format!("{text}.swap({}, {});", g.index_below(len), g.index_below(len)),
                2 | 3 => format!("{text}.fill({});", g.inner(element)),
                4 => {
                    let (text, len) = (&whole.text, whole.ty.elements()?.1);
                    // Only an array's length is certain.
                    let len = is_sized(&whole.ty).then_some(len)?;
                    let (at, value) = (g.any_usize(), g.leaf(element));
                    format!("unsafe {{ *{text}.get_unchecked_mut({at} % {len}) = {value}; }}")
                }
                _ => {
                    let from = g.place(Access::Read, &|ty| {
                        ty.elements().is_some_and(|it| it.0 == element && it.1 >= len)
                    });
                    let from = match from {
                        Some(from) => from.text,
                        None => g.assemble(&part.ty, Self::leaf),
                    };
                    let range = if g.chance(90) { format!("..{len}") } else { "..".into() };
                    format!("{text}[{range}].copy_from_slice(&{from}[..{len}]);")
                }
            })
        })
    }

    pub(super) fn replacement(&mut self, ty: &Type) -> Option<String> {
        self.scope(|g| {
            let place = g.lent(Access::Write, &|it| it == ty)?;
            Some(format!("mem::replace({}, {})", place.borrow(Access::Write), g.inner(ty)))
        })
    }

    /// A number or a truth about an array, a slice or a range.
    pub(super) fn about_elements(&mut self, ty: &Type) -> Option<String> {
        self.scope(|g| {
            if ty.is_number() && g.chance(60) {
                return Some(format!("{} as {ty}", g.sum()?));
            }
            let whole = g.lent(Access::Read, &has_elements)?;
            let (element, len) = whole.ty.elements()?;
            if element == ty && is_sized(&whole.ty) {
                let at = g.any_usize();
                return Some(format!("unsafe {{ *{}.get_unchecked({at} % {len}) }}", whole.text));
            }
            let rest = format!("{}[{}..]", whole.text, g.index_below(len + 1));
            match ty {
                Type::Bool => Some(format!("{rest}.is_empty()")),
                _ => ty.is_number().then(|| format!("{rest}.len() as {ty}")),
            }
        })
    }
}
