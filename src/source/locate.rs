//! Places in a genome, and finding the one site that a user means.

use std::ops::Range;
use std::str::FromStr;

use super::stream::has_allele;
use super::{Site, Sites, Source};
use crate::formats::trees::TreeFormat;
use crate::formats::{listed, quoted};
use crate::{Error, Result, Variant};

/// A chromosome, a stretch of one, or a stretch of any: `2`, `2:100-200`, `2:100-` or `100-200`.
/// Both ends are included.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    chrom: Option<String>,
    positions: Range<f64>,
}

fn coordinate(text: &str) -> Option<f64> {
    text.trim().replace([',', '_'], "").parse().ok().filter(|position: &f64| position.is_finite())
}

fn is_on(variant: &Variant, chrom: Option<&str>) -> bool {
    chrom.is_none_or(|chrom| {
        variant.chrom.is_empty() || Variant::chrom_key(chrom) == Variant::chrom_key(&variant.chrom)
    })
}

impl FromStr for Region {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let stretch = |text: &str| {
            let (start, end) = text.split_once('-').unwrap_or((text, text));
            // A fractional position belongs with the whole one below it.
            Some(
                coordinate(start)?..if end.is_empty() {
                    f64::INFINITY
                } else {
                    coordinate(end)? + 1.0
                },
            )
        };
        let (chrom, positions) = match text.rsplit_once(':') {
            Some((chrom, positions)) => (Some(chrom), stretch(positions)),
            None if text.contains('-') && stretch(text).is_some() => (None, stretch(text)),
            None => (Some(text), Some(f64::NEG_INFINITY..f64::INFINITY)),
        };
        let problem = || format!("must be like 2 or 2:135000000-137000000, not {}", quoted(text));
        let positions = positions
            .filter(|positions| !positions.is_empty())
            .ok_or_else(|| Error::argument("region", problem()))?;
        Ok(Self { chrom: chrom.map(String::from), positions })
    }
}

impl std::fmt::Display for Region {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Range { start, end } = self.positions;
        let last = if end.is_finite() { (end - 1.0).to_string() } else { String::new() };
        let stretch = start.is_finite().then(|| format!("{start}-{last}"));
        f.write_str(&self.chrom.iter().cloned().chain(stretch).collect::<Vec<_>>().join(":"))
    }
}

impl Region {
    pub(super) fn chrom(&self) -> Option<&str> {
        self.chrom.as_deref()
    }

    pub(super) fn contains(&self, variant: &Variant) -> bool {
        self.side(variant.position).is_none() && self.is_on_chrom(variant)
    }

    /// 0 for a position before the stretch, and 1 for one after it.
    pub(super) fn side(&self, position: f64) -> Option<usize> {
        (!self.positions.contains(&position)).then_some(usize::from(position >= self.positions.end))
    }

    pub(super) fn is_on_chrom(&self, variant: &Variant) -> bool {
        is_on(variant, self.chrom.as_deref())
    }
}

/// `rs4988235`, `136608646`, `2:136608646`, or with alleles `2:136608646:A` or `2:136608646:G:A`.
#[derive(Default)]
struct Locator<'a> {
    text: &'a str,
    chrom: Option<&'a str>,
    position: Option<f64>,
    alleles: Vec<&'a str>,
}

impl<'a> Locator<'a> {
    fn new(text: &'a str) -> Self {
        let (chrom, position, alleles) = match text.split(':').collect::<Vec<_>>()[..] {
            [chrom, position, ref alleles @ ..] => (Some(chrom), position, alleles.to_vec()),
            _ => (None, text, Vec::new()),
        };
        Self {
            text,
            chrom: chrom.filter(|chrom| !chrom.is_empty()),
            position: coordinate(position),
            alleles,
        }
    }

    fn matches(&self, variant: &Variant) -> bool {
        let has_allele = |allele: &str| allele.is_empty() || has_allele(variant, allele);
        let is_here = self.position == Some(variant.position)
            && is_on(variant, self.chrom)
            && self.alleles.iter().copied().all(has_allele);
        let is_named = self.text.parse::<f64>().is_err()
            && variant.id.split(';').any(|id| id.eq_ignore_ascii_case(self.text));
        self.text.is_empty() || is_here || is_named
    }
}

impl Source {
    /// The evidence at one site: a position such as `136608646` or `2:136608646`, or an id.
    /// Files that hold just one site need none.
    pub fn site(&self, place: Option<&str>) -> Result<Site> {
        let locator = place.map_or_else(Locator::default, |place| Locator::new(place.trim()));
        if self.trees.is_some()
            && self.genotypes.is_some()
            && (locator.position.is_none() || locator.chrom.is_none() && self.chrom.is_none())
        {
            // Trees seldom know ids or chromosomes, so the genotypes say where to look.
            let genotypes = Self {
                trees: None,
                tree_options: Default::default(),
                leaves: Vec::new(),
                leaf_names: None,
                chrom: None,
                ..self.clone()
            };
            if let Ok(Site { variant, .. }) = genotypes.find(&locator) {
                return self.find(&Locator {
                    chrom: Some(&variant.chrom),
                    position: Some(variant.position),
                    alleles: vec![&variant.allele, &variant.other_allele],
                    ..locator
                });
            }
        }
        self.find(&locator)
    }

    fn find(&self, locator: &Locator) -> Result<Site> {
        let mut sites = Sites::open(self, locator.chrom, locator.position)?;
        sites.seek_alleles(&locator.alleles);
        let (mut found, mut nearest) = (Vec::new(), [None::<Variant>, None]);
        while let Some(variant) = sites.advance()? {
            if locator.matches(&variant) {
                found.push((variant, found.is_empty().then(|| sites.read())));
            } else if !found.is_empty() && (locator.position.is_none() || locator.chrom.is_some()) {
                break;
            } else if let Some(position) =
                locator.position.filter(|_| is_on(&variant, locator.chrom))
            {
                let side = &mut nearest[usize::from(variant.position > position)];
                if side.as_ref().is_none_or(|near| {
                    (near.position - position).abs() > (variant.position - position).abs()
                }) {
                    *side = Some(variant);
                }
            }
            if found.len() > 12 {
                break;
            }
        }
        let problem = match (found.len(), locator.text) {
            (1, _) => return found.remove(0).1.expect("the first match is read"),
            (0, "") => "the files have no sites".to_owned(),
            (0, text) => format!("there is no site {}{}", quoted(text), self.hints(nearest)),
            _ => {
                let named = found.iter().take(8).map(|(variant, _)| {
                    format!("{variant} {}/{}", variant.other_allele, variant.allele)
                });
                format!(
                    "choose one site, by its id or as chrom:position:allele. These fit: {}{}",
                    listed(named),
                    if found.len() > 8 { ", ..." } else { "" }
                )
            }
        };
        Err(Error::argument("position", problem))
    }

    fn hints(&self, nearest: [Option<Variant>; 2]) -> String {
        let mut hints = match listed(nearest.into_iter().flatten()) {
            nearest if nearest.is_empty() => nearest,
            nearest => format!("; the nearest: {nearest}"),
        };
        if self
            .trees
            .as_deref()
            .is_some_and(|path| matches!(TreeFormat::of(path), Ok(TreeFormat::Sequence)))
        {
            hints +=
                ". SINGER counts positions from its -start: give that as the offset (--offset)";
        }
        hints
    }
}
