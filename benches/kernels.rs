//! The hot loops, at the sizes that a human locus gives them. `CLUES_SIMD=portable` times the fallback.

use std::hint::black_box;
use std::sync::Arc;

use clues::kernel::{self, Axis, Band, Block, Features, Rows, Scale, Shape, Sweep, WIDTH, Window};
use criterion::{Criterion, criterion_group, criterion_main};

/// The live states, and how many on either side a step moves to.
const STATES: usize = 256;
const BANDWIDTH: usize = 6;

fn around(first: usize, count: usize) -> std::ops::Range<usize> {
    first.saturating_sub(BANDWIDTH)..STATES.min(first + count + BANDWIDTH)
}

fn steps(criterion: &mut Criterion) {
    let places: Vec<f64> = (0..STATES).map(|state| state as f64).collect();
    let axis = Axis::new(&places, &places.iter().map(|x| -x * x / 2.0).collect::<Vec<_>>());
    let band = || Band::new((0..STATES).step_by(WIDTH).map(|first| around(first, WIDTH)), &axis);
    let (kept, vector) = (band(), Window::new(&[1.0; STATES], Scale::Plain));
    let product = &mut Window::default();
    criterion.bench_function("a step", |bench| {
        bench.iter(|| kernel::multiply(&kept, &axis, &axis, black_box(&vector), product));
    });
    criterion.bench_function("a first step, which makes its band", |bench| {
        bench.iter(|| kernel::multiply(&band(), &axis, &axis, black_box(&vector), product));
    });
    criterion.bench_function("a step in logarithms", |bench| {
        bench.iter(|| kernel::log_multiply(&axis, &axis, black_box(&vector), product));
    });
}

fn emissions(criterion: &mut Criterion) {
    let frequencies: Vec<f64> = (1..=STATES).map(|i| i as f64 / (STATES + 1) as f64).collect();
    let features: Vec<_> = Block::pack(&frequencies, 0.5).into_iter().map(Features::new).collect();
    let (values, logs) = (&mut vec![Block::default(); features.len()], &mut Vec::new());
    criterion.bench_function("a tree's emission", |bench| {
        bench.iter(|| {
            values.fill(Block([1.0; WIDTH]));
            let top = kernel::log_emission(
                &features,
                black_box(&[-1.0, -2.0, -0.1, -0.2]),
                &[],
                &[],
                logs,
            );
            kernel::weigh(values, logs, top);
        });
    });
    criterion.bench_function("twelve genotypes", |bench| {
        bench.iter(|| {
            values.fill(Block([1.0; WIDTH]));
            kernel::weigh_samples(values, &features, black_box(&[[0.1, 1.0, 0.3]; 12]))
        });
    });
}

fn series(criterion: &mut Criterion) {
    let mut rows = Rows::default();
    (0..STATES)
        .map(|state| around(state, 1))
        .for_each(|row| rows.push(row.start, &vec![0.1; row.len()], 0.0));
    let (sweep, shape) =
        (Sweep { axis: 0, rows: Arc::new(rows), picks: Vec::new() }, Shape([STATES, 1, 1]));
    let (later, earlier) = ([Block([1.0; WIDTH]); STATES], &mut [Block::default(); STATES]);
    criterion.bench_function("a step for eight loci", |bench| {
        bench.iter(|| {
            kernel::expect(&sweep, shape, black_box(&later), 0..STATES, earlier, &shape.whole())
        });
    });
    let (uniform, emissions) = ([1.0 / WIDTH as f64; WIDTH], vec![[0.5; WIDTH]; 1000]);
    criterion.bench_function("the genome HMM over a thousand loci", |bench| {
        bench.iter(|| {
            kernel::filter_states(
                uniform,
                &[[uniform; WIDTH]],
                &[Some(0); 1000],
                black_box(&emissions),
                &mut [],
            )
        });
    });
}

criterion_group!(kernels, steps, emissions, series);
criterion_main!(kernels);
