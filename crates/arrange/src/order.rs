//! Picks, again and again, the function that shares the most with those just before it.

use rustc_hash::{FxHashMap, FxHashSet};

/// Functions are compared by their runs of this many bytes.
const RUN: usize = 5;
/// A run that is in more functions than this is always near, whatever the order.
const MOST_SHARERS: usize = 600;
/// After this many bytes, a likeness counts half.
const HALF_LIFE: f32 = 20_000.0;
/// Long functions share much with everything.
const SIZE_EXPONENT: f32 = -0.7;

/// For each run that is not everywhere, the functions that have it.
fn sharers<'b>(runs: &[FxHashSet<&'b [u8]>]) -> FxHashMap<&'b [u8], Vec<usize>> {
    let mut sharers: FxHashMap<&[u8], Vec<usize>> = FxHashMap::default();
    for (function, own) in runs.iter().enumerate() {
        own.iter().for_each(|run| sharers.entry(run).or_default().push(function));
    }
    sharers.retain(|_, functions| functions.len() <= MOST_SHARERS);
    sharers
}

/// Indices into `bodies`.
pub fn by_similarity(bodies: &[&[u8]]) -> Vec<usize> {
    let runs: Vec<FxHashSet<&[u8]>> = bodies.iter().map(|body| body.windows(RUN).collect()).collect();
    let sharers = sharers(&runs);
    let weights: Vec<f32> = bodies.iter().map(|body| (body.len() as f32).powf(SIZE_EXPONENT)).collect();
    let mut likeness = vec![0.0_f32; bodies.len()];
    let mut left: Vec<usize> = (0..bodies.len()).collect();
    let mut order = Vec::new();
    while let Some(&next) = left.iter().max_by(|&&one, &&other| likeness[one].total_cmp(&likeness[other])) {
        left.retain(|&function| function != next);
        order.push(next);
        let fading = 0.5_f32.powf(bodies[next].len() as f32 / HALF_LIFE);
        likeness.iter_mut().for_each(|likeness| *likeness *= fading);
        for functions in runs[next].iter().filter_map(|run| sharers.get(run)) {
            for &other in functions {
                likeness[other] += weights[other] / functions.len() as f32;
            }
        }
    }
    order
}

#[test]
fn alike_functions_end_up_side_by_side() {
    let bodies =
        ["one kind of body", "ANOTHER SORT", "one kind of code", "ANOTHER SORT TOO"].map(str::as_bytes);
    assert_eq!(by_similarity(&bodies), [3, 1, 2, 0]);
}
