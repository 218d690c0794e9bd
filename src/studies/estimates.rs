//! Confidence intervals. Each run counts as one sample, since the people of one run depend on each other.

use crowdc_runtime::with_standard_floats;
use serde::Serialize;

/// What the runs of a study say about one series of values, such as a record.
#[derive(Copy, Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// How many runs have the series.
    pub runs: usize,
    /// The mean of their means.
    pub mean: f64,
    /// Half the width of its 95% confidence interval, by Student's *t*. A single run gives none.
    pub ci95: Option<f64>,
    /// The mean of the runs' medians.
    pub p50: Interval,
    /// The mean of the runs' 95th percentiles.
    pub p95: Interval,
    /// The value that a run's mean stays under in 95% of runs.
    pub p95_of_runs: Percentile,
}

/// A mean over runs.
#[derive(Copy, Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Interval {
    /// The mean.
    pub mean: f64,
    /// Half the width of its 95% confidence interval, by Student's *t*. A single run gives none.
    pub ci95: Option<f64>,
}

/// A percentile over runs. Its 95% confidence interval is from their order alone, and assumes no distribution.
#[derive(Copy, Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Percentile {
    /// The least run that is not below that share of the runs.
    pub value: f64,
    /// The lower end. A single run gives none.
    pub low: Option<f64>,
    /// The upper end. It takes 72 runs to have one.
    pub high: Option<f64>,
}

impl Estimate {
    /// A sample is one run's mean, median and 95th percentile.
    pub(crate) fn of(samples: &[[f64; 3]]) -> Option<Estimate> {
        let [means, medians, highs] = [0, 1, 2].map(|at| Vec::from_iter(samples.iter().map(|it| it[at])));
        let Interval { mean, ci95 } = Interval::of(&means)?;
        Some(Estimate {
            runs: samples.len(),
            mean,
            ci95,
            p50: Interval::of(&medians)?,
            p95: Interval::of(&highs)?,
            p95_of_runs: with_standard_floats(|| percentile_95(means)),
        })
    }
}

impl Interval {
    pub(crate) fn of(samples: &[f64]) -> Option<Interval> {
        let degrees = samples.len().checked_sub(1)?;
        with_standard_floats(|| {
            let count = samples.len() as f64;
            let mean = samples.iter().sum::<f64>() / count;
            let squares: f64 = samples.iter().map(|sample| (sample - mean) * (sample - mean)).sum();
            let ci95 = (degrees > 0).then(|| student_t(degrees) * (squares / (count - 1.0) / count).sqrt());
            Some(Interval { mean, ci95 })
        })
    }

    /// Whether the confidence interval lies wholly above or below 0, so that a difference is more than chance.
    pub fn excludes_zero(&self) -> bool {
        self.ci95.is_some_and(|half| self.mean.abs() > half)
    }
}

/// The number of samples above the true percentile is binomial. Each end is the nearest sample that is on the wrong
/// side with a chance of 2.5% at most.
fn percentile_95(mut samples: Vec<f64>) -> Percentile {
    samples.sort_by(|a, b| b.total_cmp(a));
    let count = samples.len();
    // The weight of each number above, relative to the likeliest, so that many runs make nothing underflow.
    let likeliest = count / 20;
    let growth = |above: usize| (count - above) as f64 / (19.0 * (above + 1) as f64);
    let mut weights = vec![1.0; count + 1];
    for above in likeliest..count {
        weights[above + 1] = weights[above] * growth(above);
    }
    for above in (0..likeliest).rev() {
        weights[above] = weights[above + 1] / growth(above);
    }
    let total: f64 = weights.iter().sum();
    let mut percentile = Percentile { value: samples[likeliest], low: None, high: None };
    let mut chance_too_high = 0.0;
    for (&sample, weight) in samples.iter().zip(weights) {
        chance_too_high += weight / total;
        if chance_too_high >= 0.975 {
            percentile.low.get_or_insert(sample);
        } else if chance_too_high <= 0.025 {
            percentile.high = Some(sample);
        }
    }
    percentile
}

/// The 97.5% quantile of Student's t. From five degrees of freedom on, a series in their inverse is right to 0.001.
///
/// It uses only division and addition, so it gives the same bits on every platform.
fn student_t(degrees: usize) -> f64 {
    const FIRST: [f64; 4] = [12.706_205, 4.302_653, 3.182_446, 2.776_445];
    const SERIES: [f64; 5] = [1.959_964, 2.372_271, 2.822_499, 2.555_850, 1.589_534];
    let by_series = || SERIES.iter().rev().fold(0.0, |sum, term| sum / degrees as f64 + term);
    FIRST.get(degrees - 1).copied().unwrap_or_else(by_series)
}
