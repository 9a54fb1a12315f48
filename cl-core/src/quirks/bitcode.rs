//! The names that a module of LLVM bitcode defines. The format is at
//! <https://llvm.org/docs/BitCodeFormat.html>.

const MODULE_BLOCK: u64 = 8;
const STRING_TABLE_BLOCK: u64 = 23;
const VARIABLE: u64 = 7;
const FUNCTION: u64 = 8;
const EXTERNAL_LINKAGE: u64 = 0;

/// Those that no other module of a link may define. `None` if the bytes are not such a module.
pub(super) fn definitions(module: &[u8]) -> Option<Vec<&[u8]>> {
    let mut bits = Bits { bytes: module.strip_prefix(b"BC\xc0\xde")?, at: 0 };
    let mut names = Vec::new();
    loop {
        // At the top there are only blocks.
        bits.fixed(2).filter(|&id| id == 1)?;
        match bits.block()? {
            (MODULE_BLOCK, width, mut body) => body.records(width, |fields, _| {
                if let [VARIABLE, start, len, _, _, (1..), EXTERNAL_LINKAGE, ..]
                | [FUNCTION, start, len, _, _, 0, EXTERNAL_LINKAGE, ..] = *fields
                {
                    names.push((start as usize, len as usize));
                }
            })?,
            (STRING_TABLE_BLOCK, width, mut body) => {
                let mut table = &[][..];
                body.records(width, |_, blob| table = blob)?;
                return names.iter().map(|&(start, len)| table.get(start..)?.get(..len)).collect();
            }
            _ => {}
        }
    }
}

/// How an abbreviation writes one field.
#[derive(Clone, Copy)]
enum Field {
    Literal(u64),
    Fixed(u64),
    Variable(u64),
    Array,
    Blob,
}

struct Bits<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Bits<'a> {
    fn fixed(&mut self, width: u64) -> Option<u64> {
        (0..width.min(64)).try_fold(0, |value, place| {
            let bit = self.bytes.get(self.at / 8)? >> (self.at % 8) & 1;
            self.at += 1;
            Some(value | u64::from(bit) << place)
        })
    }

    /// Chunks of `width` bits, whose highest says that another follows.
    fn variable(&mut self, width: u64) -> Option<u64> {
        let step = width.checked_sub(1).filter(|&step| step > 0)?;
        let mut value = 0;
        for place in (0..64).step_by(step as usize) {
            value |= self.fixed(step)? << place;
            if self.fixed(1)? == 0 {
                return Some(value);
            }
        }
        None
    }

    /// `len` bytes that start and end at a multiple of four.
    fn aligned(&mut self, len: u64) -> Option<&'a [u8]> {
        let start = self.at.div_ceil(32) * 4;
        let bytes = self.bytes.get(start..)?.get(..usize::try_from(len).ok()?)?;
        self.at = (start + bytes.len()).next_multiple_of(4).checked_mul(8)?;
        Some(bytes)
    }

    /// Passes over a block, and returns its kind, the width of its ids and its contents.
    fn block(&mut self) -> Option<(u64, u64, Self)> {
        let (kind, width) = (self.variable(8)?, self.variable(4)?);
        let words = u32::from_le_bytes(self.aligned(4)?.try_into().ok()?);
        Some((kind, width, Self { bytes: self.aligned(4 * u64::from(words))?, at: 0 }))
    }

    /// Calls `visit` with the fields and the blob of each of this block's own records.
    fn records(&mut self, width: u64, mut visit: impl FnMut(&[u64], &'a [u8])) -> Option<()> {
        use Field::{Array, Variable};
        let mut abbreviations = vec![vec![Variable(6), Array, Variable(6)]];
        loop {
            match self.fixed(width)? {
                0 => return Some(()),
                1 => _ = self.block()?,
                2 => {
                    let fields = (0..self.variable(5)?).map(|_| self.field());
                    abbreviations.push(fields.collect::<Option<_>>()?);
                }
                id => {
                    let (fields, blob) = self.record(abbreviations.get(id as usize - 3)?)?;
                    visit(&fields, blob);
                }
            }
        }
    }

    fn field(&mut self) -> Option<Field> {
        if self.fixed(1)? == 1 {
            return self.variable(8).map(Field::Literal);
        }
        match self.fixed(3)? {
            1 => self.variable(5).map(Field::Fixed),
            2 => self.variable(5).map(Field::Variable),
            3 => Some(Field::Array),
            4 => Some(Field::Fixed(6)),
            5 => Some(Field::Blob),
            _ => None,
        }
    }

    fn record(&mut self, abbreviation: &[Field]) -> Option<(Vec<u64>, &'a [u8])> {
        let (mut values, mut blob, mut fields) = (Vec::new(), &[][..], abbreviation.iter());
        while let Some(&field) = fields.next() {
            let (count, field) = match field {
                Field::Array => (self.variable(6)?, *fields.next()?),
                _ => (1, field),
            };
            for _ in 0..count.min(8 * self.bytes.len() as u64) {
                match field {
                    Field::Literal(value) => values.push(value),
                    Field::Fixed(width) => values.push(self.fixed(width)?),
                    Field::Variable(width) => values.push(self.variable(width)?),
                    Field::Blob => blob = self.variable(6).and_then(|len| self.aligned(len))?,
                    Field::Array => return None,
                }
            }
        }
        Some((values, blob))
    }
}
