//! Arrays as text, in the manner of ndarray.

use super::element::Element;
use super::owned::Array;
use crate::error::Result;
use crate::fusion::elements_in;
use crate::memory::{AsView, View};
use std::fmt::{self, Debug, Display, Formatter, LowerExp};
use std::ops::Range;

/// With as many elements, only the ends of long axes are shown.
const MANY: usize = 500;

/// A smaller array is downloaded whole, and of a larger one only what is shown.
const WHOLE: usize = 1 << 16;

type Show<T> = fn(&T, &mut Formatter<'_>) -> fmt::Result;

/// The runs of an axis that are shown. `rank` counts this axis and those after it.
fn runs(len: usize, rank: usize, is_cut: bool) -> Vec<Range<usize>> {
    let most = if rank <= 2 { 11 } else { 6 };
    if is_cut && len > most { vec![0..most / 2, len - most / 2..len] } else { vec![0..len; 1] }
}

/// Adds the ranges of the elements that are shown, in order.
fn gather(shape: &[usize], start: usize, is_cut: bool, ranges: &mut Vec<Range<usize>>) {
    let [len, rest @ ..] = shape else { return ranges.push(start..start + 1) };
    for run in runs(*len, shape.len(), is_cut) {
        match rest {
            [] => ranges.push(start + run.start..start + run.end),
            _ => run.for_each(|at| gather(rest, start + at * elements_in(rest), is_cut, ranges)),
        }
    }
}

struct Printer<'p, 'f, T> {
    f: &'p mut Formatter<'f>,
    elements: std::vec::IntoIter<T>,
    show: Show<T>,
    is_cut: bool,
}

impl<T> Printer<'_, '_, T> {
    fn print(&mut self, shape: &[usize], depth: usize) -> fmt::Result {
        let [len, rest @ ..] = shape else {
            return self.elements.next().map_or(Ok(()), |it| (self.show)(&it, self.f));
        };
        let between = match rest {
            [] => ", ".to_owned(),
            _ => format!(",{}{}", "\n".repeat(rest.len()), " ".repeat(depth + 1)),
        };
        self.f.write_str("[")?;
        for run in runs(*len, shape.len(), self.is_cut) {
            if run.start > 0 {
                write!(self.f, "{between}...")?;
            }
            for at in run {
                self.f.write_str(if at > 0 { &between } else { "" })?;
                self.print(rest, depth + 1)?;
            }
        }
        self.f.write_str("]")
    }
}

impl<T: Element> Array<'_, T> {
    fn shown(&self, is_cut: bool) -> Result<Vec<T>> {
        let view = View::<T::Stored>::new(self.bytes.as_view().span);
        if !is_cut {
            return self.queue.download(&view).map(T::from_stored);
        }
        let (mut ranges, mut shown) = (Vec::new(), Vec::new());
        gather(&self.shape, 0, is_cut, &mut ranges);
        let all = (self.len() <= WHOLE).then(|| self.queue.download(&view)).transpose()?;
        for range in ranges {
            match &all {
                Some(all) => shown.extend_from_slice(&all[range]),
                None => shown.extend(self.queue.download(&view.slice(range)?)?),
            }
        }
        Ok(T::from_stored(shown))
    }

    /// An error of the device is printed in the place of the elements.
    fn print(&self, f: &mut Formatter<'_>, show: Show<T>) -> fmt::Result {
        let is_cut = self.len() >= MANY && !f.alternate();
        match self.shown(is_cut) {
            Err(error) => write!(f, "<{error}>"),
            _ if self.is_empty() => {
                write!(f, "{}{}", "[".repeat(self.ndim()), "]".repeat(self.ndim()))
            }
            Ok(shown) => {
                Printer { f, elements: shown.into_iter(), show, is_cut }.print(&self.shape, 0)
            }
        }
    }
}

print_as!(Display[T: Element + Display] for Array<'_, T>, |it, f| it.print(f, Display::fmt));
print_as!(LowerExp[T: Element + LowerExp] for Array<'_, T>, |it, f| it.print(f, LowerExp::fmt));
print_as!(Debug[T: Element] for Array<'_, T>, |it, f| {
    it.print(f, Debug::fmt).and_then(|()| write!(f, ", shape={:?}", it.shape()))
});
