//! A transition over several generations, as plain numbers.

use std::ops::Range;
use std::sync::OnceLock;

/// A matrix whose rows are each one run of entries.
#[derive(Clone, Default)]
pub struct Rows {
    /// Each row's first column, and its place in `entries`.
    rows: Vec<(usize, Range<usize>)>,
    entries: Vec<f64>,
    tiles: OnceLock<Vec<Tile>>,
}

/// Rows that a kernel takes at once, to load each value once for them all.
pub const TILE: usize = 4;
/// Those rows' first column, and their entries in each column from there on.
type Tile = (usize, Vec<[f64; TILE]>);

impl Rows {
    /// Adds a row that starts at column `first`, less the entries at its ends that are below `least`.
    pub fn push(&mut self, first: usize, entries: &[f64], least: f64) {
        let start = entries.iter().position(|&p| p > least).unwrap_or(0);
        let end = entries.iter().rposition(|&p| p > least).map_or(0, |last| last + 1);
        self.rows.push((first + start, self.entries.len()..self.entries.len() + end - start));
        self.entries.extend(&entries[start..end]);
    }

    /// Without the entries at each row's ends that are below `least`.
    pub fn trimmed(&self, least: f64) -> Self {
        let mut trimmed = Self::default();
        (0..self.count())
            .map(|row| self.row(row))
            .for_each(|(first, entries)| trimmed.push(first, entries, least));
        trimmed
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    /// A row's first column and its entries.
    #[inline(always)]
    pub fn row(&self, row: usize) -> (usize, &[f64]) {
        let (first, place) = &self.rows[row];
        (*first, &self.entries[place.clone()])
    }

    /// The finished matrix, tile by tile.
    pub(super) fn tiles(&self) -> &[Tile] {
        let tile = |top: usize| {
            let rows = || (top..self.count().min(top + TILE)).map(|row| self.row(row));
            let columns = || rows().flat_map(|(first, entries)| first..first + entries.len());
            let (start, end) =
                (columns().min().unwrap_or(0), columns().max().map_or(0, |last| last + 1));
            let mut tile = vec![[0.0; TILE]; end - start];
            for (row, (first, entries)) in rows().enumerate() {
                (first..).zip(entries).for_each(|(column, &p)| tile[column - start][row] = p);
            }
            (start, tile)
        };
        self.tiles.get_or_init(|| (0..self.count()).step_by(TILE).map(tile).collect())
    }

    /// This matrix times `other`, which has `columns`.
    pub fn then(&self, other: &Self, columns: usize, least: f64) -> Self {
        let (mut product, mut sum) = (Self::default(), vec![0.0; columns]);
        for (first, entries) in (0..self.count()).map(|row| self.row(row)) {
            sum.fill(0.0);
            for (middle, p) in (first..).zip(entries) {
                let (first, entries) = other.row(middle);
                sum[first..].iter_mut().zip(entries).for_each(|(sum, q)| *sum += p * q);
            }
            product.push(0, &sum, least);
        }
        product
    }
}
