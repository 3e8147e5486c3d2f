//! Finding the one site that a user means.

use super::region::{coordinate, is_on};
use super::stream::has_allele;
use super::{Site, Sites, Source};
use crate::formats::trees::TreeFormat;
use crate::formats::{listed, quoted};
use crate::{Error, Result, Variant};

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
