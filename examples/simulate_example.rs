//! Writes the R package's bundled example into a folder: a sweep with s = 0.02, seen through
//! its true gene tree, ancient diploids at low coverage, and pseudo-haploid calls; and a panel
//! of SNPs to scan.

use std::io::Write;
use std::path::PathBuf;

use clues::formats::{Outputs, write_samples, write_times};
use clues::simulate::{Rng, Sequencing, Trajectory};
use clues::{Event, GeneTree, Model, PresentFrequency, Result, Sizes};

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).expect("usage: simulate_example FOLDER"));
    let rng = &mut Rng::new(1);
    let mut model = Model::new(Sizes::constant(20_000.0)?);
    model.frequency = PresentFrequency::Known(0.75);
    model.cutoff = Some(400.0);
    let trajectory = Trajectory::to_mutation(&model, &[0.02], rng)?;

    // Recent samples are commoner than old ones.
    let ages = |count: u32| -> Vec<f64> {
        (1..=count)
            .map(|i| (390.0 * (f64::from(i) / f64::from(count)).powf(1.3) + 10.0).round())
            .collect()
    };
    let genotypes =
        trajectory.samples(&ages(200), 2, Sequencing::Reads { depth: 3.0, error: 0.01 }, rng)?;
    let haplotypes = trajectory.samples(&ages(150), 1, Sequencing::Perfect, rng)?;
    let tree = trajectory.tree(&[0.0; 100], rng)?;
    let rounded = |event: &Event| Event { time: (event.time * 1e3).round() / 1e3, ..*event };
    let tree = GeneTree::new(tree.events().iter().map(rounded))?;

    let mut outputs = Outputs::default();
    outputs.stage(folder.join("times.txt"), |out| write_times(out, &[tree]))?;
    outputs.stage(folder.join("genotypes.txt"), |out| write_samples(out, &genotypes))?;
    outputs.stage(folder.join("haplotypes.txt"), |out| write_samples(out, &haplotypes))?;
    let (vcf, ages) = panel(rng)?;
    outputs.stage(folder.join("ages.tsv"), |out| out.write_all(ages.as_bytes()))?;
    outputs.stage(folder.join("panel.vcf.gz"), |out| {
        let mut packer = flate2::write::GzEncoder::new(out, flate2::Compression::best());
        packer.write_all(vcf.as_bytes()).and_then(|()| packer.try_finish())
    })?;
    outputs.commit()
}

/// Unlinked SNPs on two chromosomes, with a sweep on each, and their samples' ages.
fn panel(rng: &mut Rng) -> Result<(String, String)> {
    let years: Vec<u32> = (0..300).map(|i| 280 + 14 * i).collect();
    let ages: Vec<f64> = years.iter().map(|&years| f64::from(years) / 28.0).collect();
    let names: Vec<String> = (1..=years.len()).map(|i| format!("S{i}")).collect();
    let mut vcf = "##fileformat=VCFv4.2\n##contig=<ID=1>\n##contig=<ID=2>\n".to_owned()
        + "##FORMAT=<ID=GT,Number=1,Type=String,Description=\"Genotype\">\n"
        + &format!("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{}\n", names.join("\t"));
    let mut model = Model::new(Sizes::constant(10_000.0)?);
    model.cutoff = Some(160.0);
    for snp in 0..200 {
        let (name, s, x) = match snp {
            40 | 170 => ("sweep", 0.05, 0.85),
            _ => ("snp", 0.0, 0.05 + f64::from(snp * 37 % 90) / 100.0),
        };
        model.frequency = PresentFrequency::Known(x);
        let samples = Trajectory::to_cutoff(&model, &[s], rng)?.samples(
            &ages,
            1,
            Sequencing::Perfect,
            rng,
        )?;
        let calls: Vec<String> =
            samples.iter().map(|sample| sample.likelihoods()[1].to_string()).collect();
        let (chrom, position) = (1 + snp / 100, 100_000 * (1 + snp % 100));
        vcf +=
            &format!("{chrom}\t{position}\t{name}{snp}\tG\tA\t.\t.\t.\tGT\t{}\n", calls.join("\t"));
    }
    let rows = names.iter().zip(years).map(|(name, years)| format!("{name}\t{years}\n"));
    Ok((vcf, format!("sample\tyears_bp\n{}", rows.collect::<String>())))
}
