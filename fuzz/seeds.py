"""Writes a valid input for each reader into fuzz/corpus, for the fuzzer to start from."""

import struct
import subprocess
import tempfile
from pathlib import Path

import msprime

VCF = b"""##fileformat=VCFv4.2
##contig=<ID=1>
##INFO=<ID=AA,Number=1,Type=String,Description="">
##INFO=<ID=RAF,Number=A,Type=Float,Description="">
##FORMAT=<ID=DP,Number=1,Type=Integer,Description="">
##FORMAT=<ID=GP,Number=G,Type=Float,Description="">
##FORMAT=<ID=DS,Number=A,Type=Float,Description="">
##FORMAT=<ID=GT,Number=1,Type=String,Description="">
##FORMAT=<ID=AP,Number=1,Type=String,Description="">
##FORMAT=<ID=AD,Number=R,Type=Integer,Description="">
##FORMAT=<ID=GL,Number=G,Type=Float,Description="">
#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tA\tB
1\t10\trs1\tA\tC\t.\t.\tAA=C\tGT:AP:GL\t0|1:1|2:-1,0,-2\t1/1:.:.
1\t20\t.\tA\tG,<*>\t.\t.\t.\tGT:AD\t0:3,1,0\t./.:0,2,0
"""
IMPUTED = VCF[: VCF.index(b"1\t10")] + (
    b"1\t10\t.\tA\tC\t.\t.\tRAF=0.2\tGT:GP:DS\t0/0:0.8,0.2,0:.\t0/1:.:0.9\n"
    b"1\t20\t.\tA\tG,*\t.\t.\t.\tGT:DP\t0/0:0\t1/2:4\n"
)
SNP_AND_IND = b"~~rs1 1 0 10 A C\nrs2 1 0 20 A G\n~~A M P\nB F P\n"
NEWICK = (
    b"#chrom\tchromStart\tchromEnd\tMCMC_sample\ttree\n1\t1\t30\t0\t((0:5,1:5):9,(2:7,3:3):7);\n"
)
ANC = (
    b"NUM_HAPLOTYPES 3 0 0 2\nNUM_TREES 1\n"
    b"0: 3:(5 0 0 1) 3:(5 0 0 1) 4:(7 0 0 1) 4:(4 1 0 1) -1:(0 0 0 1) \n"
    b"~~snp;pos\n0;10;1;rs1;0;3;0;0;5;9;A/C;\n1;20;1;.;0;2;0;1;0;9;A/G;\n"
)
SHARD = b"chrom\tpos\tp_adjusted\tlog10_p\n"
SCAN = b"chrom\tpos\tlog_lr\tp_adjusted\tlog10_p\ttests\tregion\tmodel\n"
ROW = b"1\t%d\t9\t1e-4\t-4.6\t1\t%s\tn_haploid=9\n"


def bcf() -> bytes:
    return subprocess.run(
        ["bcftools", "view", "-Ou"], input=VCF, capture_output=True, check=True
    ).stdout


def tree_sequence() -> bytes:
    tables = msprime.sim_ancestry(
        2, sequence_length=30, population_size=9, random_seed=1
    ).dump_tables()
    tables.provenances.clear()
    tables.mutations.add_row(tables.sites.add_row(10, "A"), 4, "C")
    with tempfile.NamedTemporaryFile() as file:
        tables.dump(file.name)
        return file.read()


SEEDS = {
    "tables": [
        b"a1.5 0 -inf -2\n20 -1 0 -3\n",
        b"aTitle\nage;derived;total;age_sd\n1,5;2;4;3\n",
        b"ayears,genotype,ploidy\n100,1,2\n",
        b"asample,age,pl0,pl1,pl2,allele,other_allele\nx,5,0,9,30,A,C\ny,7,9,0,9,C,A\n",
        b"bPoseidon_ID\tDate_BC_AD_Median\tDate_Type\nA\t-1200\tC14\nB\tn/a\tmodern\n",
        b"bGenetic ID\tDate mean in BP\tGroup ID\tsex\nA\t1200\tP\tM\n",
        b"cpop\n0 100 900\n0 0 0.001 nan 0.0005\n",
        b"d40;50\n60\n200,700,850\n1000,1250\n",
        b"e-\t-\ta\tb\n1\t10\t5/40\t14/40\n~~a\t0\tp\nb\t12\tp\t50\n",
        b"fchr pos ref T0_R1 T9_R1\n1 10 A 3:5:0:0:0:0 2:4:0:0:0:0\n",
        b"fchrom,pos,generation,count,total\n1,10,0,3,9\n1,10,5,NA,9\n",
        b"gID\td1\tn1\td2\tn2\nx\t5\t40\t14\t40\n",
        b"h" + SHARD + b"1\t10\t1\t-2\n~~" + SHARD + b"1\t20\tNA\tNA\n",
        b"h" + SCAN + ROW % (10, b"start to 15") + b"~~" + SCAN + ROW % (30, b"25 to end"),
        b"i" + SCAN + ROW % (10, b"all"),
    ],
    "trees": [
        b"a" + NEWICK + b"~~NAMES\tw\tx\ty\tz\nREGION\t1\t1\t30\n10\tCCAA\n20\tAAAG\n",
        b"b" + NEWICK + b"~~1\n1\n0\n0\n",
        b"c" + ANC,
        b"d" + struct.pack("=3i2c2i2f", 1, 1, 10, b"A", b"C", 2, 4, 9, 5),
        b"e" + tree_sequence(),
        b"f0\n0\n0\n5\n9\n~~0 30 3 0\n0 30 3 1\n0 30 4 2\n0 30 4 3\n0 30 -1 4\n~~10 3 4 1\n",
        b"g" + ANC + b"~~x\ny\nz\n~~x\n1-2\n",
    ],
    "genotypes": [
        b"a" + VCF,
        b"a" + IMPUTED,
        b"a" + bcf(),
        b"b02\n19\n" + SNP_AND_IND,
        b"b" + b"".join(row.ljust(48, b"\0") for row in [b"GENO 2 2", b" ", b"p"]) + SNP_AND_IND,
        b"b" + b"TGENO 2 2".ljust(48, b"\0") + b" p" + SNP_AND_IND,
        b"c" + VCF + b"~~chrom pos ancestral\n1 10 A\n",
    ],
    "options": [
        b"n_haploid p=0:100,5:20\nmigration a>b=0.1\nregion chr2:1,000-5e3\ntimes 0,5\ns 3/10\n",
        b"mutation 0.1,0\nstart fitted\nleaves 0-4\nfield GL\nsegregating true\n",
        b"cutoff 7ky\nbreaks 10,2500y\nonset fit\nchrom_ploidy X:1-9=diploid\ngp_prior RAF\n",
    ],
}

for target, seeds in SEEDS.items():
    folder = Path(__file__).parent / "corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed{number}").write_bytes(seed)
