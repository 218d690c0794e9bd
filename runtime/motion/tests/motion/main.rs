//! Motion as its callers see it, on plans that the tests make.

mod arrival;
mod avoiding;
mod buildings;
mod carrying;
mod closing;
mod crowds;
mod dead_ends;
mod extremes;
mod footprints;
mod large_rooms;
mod non_colliding;
mod passages;
mod paths;
mod placing;
mod plans;
mod queries;
mod repairs;
mod sameness;
mod scene;
mod stairs;
mod zones;

/// The seeds of a property test. `CROWDC_SEEDS=1000` makes it a search for rare failures.
fn seeds(usual: u64) -> impl Iterator<Item = u64> {
    let count = std::env::var("CROWDC_SEEDS").ok().and_then(|count| count.parse().ok()).unwrap_or(usual);
    (0..count).inspect(|seed| println!("seed {seed}"))
}
