//! Relate's `.timeb`: each SNP's coalescence times, in binary, with no join and no leaves' ages.

use std::ops::Range;
use std::path::Path;

use super::{Mapped, TreeOptions, TreeReader, after_burn_in};
use crate::formats::input::Input;
use crate::{Event, EventKind, Fault, GeneTree, Result, Variant};

pub struct Timeb {
    input: Input,
    snps_left: usize,
    samples: usize,
    kept: Range<usize>,
    /// The current SNP's numbers of derived and ancestral leaves, and its times.
    leaves: [usize; 2],
    times: Vec<u8>,
}

impl Timeb {
    pub fn open(path: &Path, options: &TreeOptions) -> Result<Self> {
        let (mut input, mut header) = (Input::open(path)?, Vec::new());
        input.take_bytes(8, &mut header)?;
        let (snps_left, samples) = (count(&input, &header[..4])?, count(&input, &header[4..])?);
        if samples > crate::limits::TREES {
            return Err(input
                .error(format!("claims {samples} samples of each tree; it is not a .timeb file")));
        }
        Ok(Self {
            kept: after_burn_in(samples, options)?,
            input,
            snps_left,
            samples,
            leaves: [0; 2],
            times: Vec::new(),
        })
    }
}

fn count(input: &Input, bytes: &[u8]) -> Result<usize> {
    usize::try_from(bytemuck::pod_read_unaligned::<i32>(bytes))
        .map_err(|_| input.error("has a negative count; it is not a .timeb file"))
}

impl TreeReader for Timeb {
    fn leaves(&self) -> Vec<String> {
        Vec::new()
    }

    fn advance(&mut self) -> Result<Option<Variant>> {
        if self.snps_left == 0 {
            return if self.input.peek()?.is_empty() {
                Ok(None)
            } else {
                Err(self.input.error("has more SNPs than its header says"))
            };
        }
        self.snps_left -= 1;
        let mut head = Vec::new();
        self.input.take_bytes(14, &mut head)?;
        let [position, derived, total] = [0, 6, 10].map(|at| count(&self.input, &head[at..at + 4]));
        let (derived, total) = (derived?, total?);
        self.leaves = [
            derived,
            total
                .checked_sub(derived)
                .ok_or_else(|| self.input.error("has more carriers than haplotypes"))?,
        ];
        let coalescences: usize = self.leaves.iter().map(|leaves| leaves.saturating_sub(1)).sum();
        if total > crate::limits::LEAVES {
            return Err(self
                .input
                .error(format!("claims {total} haplotypes; it is not a .timeb file")));
        }
        self.input.take_bytes(4 * self.samples * coalescences, &mut self.times)?;
        let [other_allele, allele] = [head[4], head[5]].map(|letter| {
            if letter.is_ascii_graphic() && letter != b'N' {
                char::from(letter).into()
            } else {
                String::new()
            }
        });
        Ok(Some(Variant { position: position? as f64, allele, other_allele, ..Variant::default() }))
    }

    fn read(&mut self, _: &[usize], _: Option<&str>) -> Result<Mapped> {
        if self.leaves.contains(&0) {
            return Err(Fault::Monomorphic.because("the leaves all carry the same allele"));
        }
        crate::limits::afford(6 * self.times.len() + 200 * self.samples, "these trees")?;
        let [derived, ancestral] = self.leaves.map(|leaves| 4 * (leaves - 1));
        let (ancestral_times, derived_times) = self.times.split_at(self.samples * ancestral);
        let tree = |sample: usize| {
            let rows = [
                (EventKind::DerivedCoalescence, derived_times, derived),
                (EventKind::AncestralCoalescence, ancestral_times, ancestral),
            ];
            let events = rows.into_iter().flat_map(|(kind, times, width)| {
                times[sample * width..][..width].chunks(4).map(move |time| Event {
                    time: bytemuck::pod_read_unaligned::<f32>(time).into(),
                    kind,
                })
            });
            GeneTree::new(events).map_err(|error| Fault::Malformed.because(error.to_string()))
        };
        Ok(Mapped {
            trees: self.kept.clone().map(tree).collect::<Result<_>>()?,
            ..Mapped::default()
        })
    }

    fn progress(&self) -> f64 {
        self.input.progress()
    }
}
