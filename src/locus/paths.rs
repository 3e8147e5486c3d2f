//! Whole trajectories, drawn from the posterior.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::backward::pick;
use super::mixture::Mixture;
use super::smoother::Filtered;
use crate::Result;

pub fn draw(mixture: &Mixture, count: usize, seed: u64) -> Result<Vec<Vec<f64>>> {
    if let Some(dating) = &mixture.dating {
        return dating.draw_paths(mixture.selections(), count, seed);
    }
    let (parts, runtime) = (&mixture.parts, &mixture.sum.runtime);
    let (rng, mut members) = (&mut Pcg64::seed_from_u64(seed), vec![Vec::new(); parts.len()]);
    let weights: Vec<_> = parts.iter().map(|part| part.weight.ln()).enumerate().collect();
    for path in 0..count {
        members[pick(&weights, rng)].push((path, rng.random::<u64>()));
    }
    let used: Vec<_> = parts.iter().zip(members).filter(|part| !part.1.is_empty()).collect();
    let drawn = runtime.map(&used, |(part, members)| {
        let mut filtered = Filtered::default();
        let process = mixture.filter(part, &mut filtered)?;
        runtime.map(members, |&(path, seed)| {
            runtime.check()?;
            let states = process.draw(&filtered, &mut Pcg64::seed_from_u64(seed));
            let frequencies = process.frequencies(&states).chain(std::iter::repeat(0.0));
            Ok((path, frequencies.take(mixture.chain.timeline.cutoff() + 1).collect()))
        })
    })?;
    let mut paths = vec![Vec::new(); count];
    drawn.into_iter().flatten().for_each(|(path, frequencies)| paths[path] = frequencies);
    Ok(paths)
}
