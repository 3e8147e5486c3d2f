"""Jobs that, between them, use every option of every command. Options have their names in C."""

TREES = [
    dict(trees="a.newick", derived="carriers", position="10"),
    dict(trees="a.anc", mutations="b.mut", chrom="7", ancestral="alleles", position="10"),
    dict(
        trees="a.anc", mutations="b.mut", leaf_names="names", leaves=["w", "x", "y"], position="10"
    ),
    dict(trees="posterior", offset=6, burn_in=1, position="10"),
    dict(trees="years.trees", generation_time=2, position="4"),
]
DATED = dict(mutation_rate=1e-7, precision=0.3, seed=4, n_haploid=400, cutoff=200)
FITTED_TREES = [
    *(trees | dict(branch_lengths="fixed", n_haploid=400, cutoff=200) for trees in TREES),
    TREES[2] | DATED | dict(dist="b.dist"),
    TREES[3] | DATED | dict(branch_lengths="integrated", mutation_rate=1e-4),
]
VCF = dict(genotypes="a.vcf", ages="ages")
GENOTYPES = [
    VCF | dict(field="AD", error_rate=0.05, ancestral="AA"),
    VCF | dict(field="GP", gp_prior="flat"),
    VCF | dict(ancestry="22"),
    VCF | dict(field="GT", chrom_ploidy="2:1-6=haploid"),
    dict(genotypes="e", ages="ages", no_hash_check=True, pseudo_haploid="all"),
    dict(genotypes="a.vcf", ages="people", id_column="who", age_column="when", generation_time=20)
    | dict(age_sd_column="give_or_take", group_column="culture", groups=["a", "b"]),
]
MODELS = [
    dict(n_diploid=300, cutoff=25, breaks=[12], s_max=0.3, dominance=0.2, onset=20),
    dict(coal="sizes.coal", group="second", accuracy="reference"),
    dict(n_haploid=500, generation_time=1, cutoff="25y", breaks=["10y"], onset="20y"),
]
SWEEP = dict(times="times.txt", n_haploid=20_000, cutoff=400, frequency=0.75)
SAMPLES = dict(samples="haplotypes.txt", n_haploid=1000, cutoff=100)
INFER = [
    SWEEP | dict(ancient_samps="genotypes.txt", ancient_haps="haplotypes.txt", allele="T"),
    SWEEP | dict(level=0.9, bins=20, paths=3, seed=5),
    SWEEP | dict(points=5),
    SAMPLES | dict(frequency="70/100", simulations=19, seed=2, no_allele_traj=True),
    SAMPLES | dict(breaks=[50], compare=[30], surface=True),
    SAMPLES | dict(dominance="fit", no_allele_traj=True),
    SAMPLES | dict(onset="fit", no_allele_traj=True),
    *FITTED_TREES,
    *(genotypes | dict(position="3", n_haploid=500) for genotypes in GENOTYPES),
    *(VCF | dict(position="3") | model for model in MODELS),
]
SCAN = [
    VCF | dict(n_haploid=500, region="2:3-9", curve_points=5, restart=True),
    *(trees | dict(position=None) for trees in FITTED_TREES),
    *(genotypes | dict(n_haploid=500) for genotypes in GENOTYPES),
    *(VCF | dict(region="2:1-3") | model for model in MODELS),
]
COUNTS, DIPLO = dict(counts="counts", meta="meta"), dict(counts="diplo", times=[0, 3, 6, 9])
SERIES = [
    COUNTS | dict(replicates=True, shared_size=True, draws=100, chains=2, seed=3),
    COUNTS | dict(n_haploid=["hot=30", "cold=50"], migration=0.02, kappa=1e-4, mu=0.2, nu=0.1),
    COUNTS | dict(n_diploid=20, replicates=True, selection="own", unlinked=True, pool_diploid=25),
    DIPLO | dict(n_haploid="0:30,4:60", s_max=0.3, dominance=0.2, mutation=[1e-3, 2e-3]),
    DIPLO | dict(n_haploid=40, start=0.5, pool_haploid=50, accuracy="reference"),
    *(genotypes | dict(n_haploid=100, region="2:1-4") for genotypes in GENOTYPES),
]
SIMULATE = [
    dict(
        n_haploid=1000, s=[0.05, 0.02], dominance=0.3, frequency=0.6, cutoff=60, breaks=[20], seed=2
    )
    | dict(onset=50, leaves=8, leaf_ages=[5, 9], genotypes=6, haplotypes=4, ages=[10, 30])
    | dict(age_sd=2, depth=2, error_rate=0.05),
    dict(coal="one.coal", start=0.01, segregating=True, cutoff=60, genotypes=5, seed=3),
    dict(n_diploid=100, times=[0, 5, 10], loci=6, selected=0.5, populations=2, s=[0.1, 0], seed=4)
    | dict(sample_size=30, pool_diploid=20, migration=0.05, mutation=0.01),
    dict(n_haploid=100, times=[0, 5], start=0.3, pool_haploid=20, seed=5),
]
JOBS = {
    "infer": INFER,
    "scan": SCAN,
    "merge": [dict(shards=["1.tsv", "2.tsv"])],
    "peaks": [
        dict(scan="whole.tsv", correct=True, threshold=0.9, distance=2e6),
        dict(scan="1.tsv", inflation=1.5),
    ],
    "series": SERIES,
    "simulate": SIMULATE,
    "convert": TREES,
}
