//! kastore, the container of a `.trees` file: named, typed, little-endian arrays.

use std::collections::HashMap;
use std::ops::Range;

pub const MAGIC: &[u8] = b"\x89KAS\r\n\x1a\n";
/// The size of the header, and of each array's descriptor after it.
const RECORD: usize = 64;
/// Bytes in an element of each type: i8, u8, i16, u16, i32, u32, i64, u64, f32, f64.
const SIZES: [usize; 10] = [1, 1, 2, 2, 4, 4, 8, 8, 4, 8];

/// Every accessor gives `None` for an array that is absent or of another type.
pub struct Kastore<'a> {
    bytes: &'a [u8],
    arrays: HashMap<&'a [u8], (u8, Range<usize>)>,
}

impl<'a> Kastore<'a> {
    /// `None` unless the bytes are a whole store of version 1.
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        let integer = |at: usize, size: usize| bytes.get(at..at + size).map(unsigned);
        if !bytes.starts_with(MAGIC) || integer(8, 2)? != 1 || integer(16, 8)? != bytes.len() {
            return None;
        }
        let span = |at: usize, size: usize| {
            let start = integer(at, 8)?;
            Some(start..start.checked_add(integer(at + 8, 8)?.checked_mul(size)?)?)
                .filter(|span| span.end <= bytes.len())
        };
        let array = |item: usize| {
            let (at, kind) = (item * RECORD, *bytes.get(item * RECORD)?);
            Some((&bytes[span(at + 8, 1)?], (kind, span(at + 24, *SIZES.get(usize::from(kind))?)?)))
        };
        Some(Self { bytes, arrays: (1..=integer(12, 4)?).map(array).collect::<Option<_>>()? })
    }

    pub fn bytes(&self, name: &str) -> Option<&'a [u8]> {
        self.elements(name, &[0, 1]).map(|(bytes, _)| bytes)
    }

    pub fn floats(&self, name: &str) -> Option<Vec<f64>> {
        let (bytes, size) = self.elements(name, &[9])?;
        bytes.chunks(size).map(|chunk| chunk.try_into().ok().map(f64::from_le_bytes)).collect()
    }

    /// Whole numbers. A negative one comes out larger than any index.
    pub fn indices(&self, name: &str) -> Option<Vec<usize>> {
        let (bytes, size) = self.elements(name, &[4, 5, 7])?;
        Some(bytes.chunks(size).map(unsigned).collect())
    }

    /// A column of strings, stored end to end beside their offsets.
    pub fn strings(&self, name: &str) -> Option<Vec<String>> {
        let (bytes, offsets) = (self.bytes(name)?, self.indices(&format!("{name}_offset"))?);
        offsets
            .windows(2)
            .map(|pair| Some(String::from_utf8_lossy(bytes.get(pair[0]..pair[1])?).into_owned()))
            .collect()
    }

    fn elements(&self, name: &str, kinds: &[u8]) -> Option<(&'a [u8], usize)> {
        let (kind, span) =
            self.arrays.get(name.as_bytes()).filter(|array| kinds.contains(&array.0))?;
        Some((&self.bytes[span.clone()], SIZES[usize::from(*kind)]))
    }
}

fn unsigned(bytes: &[u8]) -> usize {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte))
}
