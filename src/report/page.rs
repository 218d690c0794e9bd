//! The report as a whole.

use std::io::Write;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::density::PERIOD;
use super::figures::{Runs, counted};
use super::voronoi::MOST_AREA;
use super::{details, jams, overview, traffic};
use crate::{Comparison, Error, ErrorKind};

/// Later options are only in the tables at the top.
const MOST_DETAILED: usize = 24;

pub fn write(comparison: &Comparison, title: &str, mut writer: impl Write) -> Result<(), Error> {
    let mut options = Vec::new();
    for option in comparison.options.iter().filter(|option| !option.study.runs.is_empty()) {
        let all: Option<_> =
            option.study.runs.iter().map(|run| Some((run, option.findings.get(&run.seed)?))).collect();
        let all = all.ok_or_else(|| {
            Error::new(ErrorKind::Refused, "a report needs a survey's findings for each run")
        })?;
        options.push(Runs { option, name: option.set.to_string(), all });
    }
    if options.is_empty() {
        return Err(Error::new(ErrorKind::Refused, "a report needs at least one run"));
    }
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { (title) }
                p.lead { (extent(&options)) }
                (overview::warnings(comparison, &options))
                (overview::results(&options))
                (traffic::fleets(&options))
                (overview::records(&options))
                @for runs in options.iter().take(MOST_DETAILED) {
                    article.option[options.len() > 1] {
                        @if runs.name.is_empty() { h2 { "In detail" } } @else { h2 { "Option " code { (runs.name) } } }
                        (details::details(runs))
                    }
                }
                @if options.len() > MOST_DETAILED { p.note { "Only the first " (MOST_DETAILED) " options are shown in detail." } }
                (method())
            }
        }
    };
    writer.write_all(page.into_string().as_bytes())?;
    Ok(writer.flush()?)
}

fn extent(options: &[Runs]) -> Markup {
    let seeds = options.iter().flat_map(|runs| &runs.all).map(|(run, _)| run.seed);
    let runs = seeds.clone().count();
    let has_traffic = options.iter().flat_map(|runs| &runs.all).any(|(run, _)| !run.traffic.is_empty());
    html! {
        "A simulation of pedestrians" @if has_traffic { " and traffic" } ": " (counted(runs, "run", "runs"))
        @if options.len() > 1 { " of " (options.len()) " options" }
        @match (seeds.clone().min().unwrap_or(0), seeds.max().unwrap_or(0)) {
            (first, last) if first == last => { ", with the seed " (first) "." }
            (first, last) => {
                ", with seeds from " (first) " to " (last) ". A figure with a ± is a mean over the runs, with its 95% confidence interval."
            }
        }
    }
}

fn method() -> Markup {
    html! {
        section.method {
            h2 { "How to read this" }
            dl {
                dt { "Runs" }
                dd {
                    "Each seed gives other people and other arrivals, and every option is run with the same seeds. An interval covers "
                    "only that chance, by Student's t. It does not cover errors in the plan, the demand or the walking model. The typical "
                    "run is the middle one, by when its last person left."
                }
                dt { "All out" }
                dd { "The time at which the last person left. A run that ended with anybody still there has none." }
                dt { "Journey" }
                dd { "The time from a person's appearing to their leaving, with any time before they set off. Their exit is the last place that they reached, or else the train or the like that they left by." }
                dt { "Delay" }
                dd {
                    "The time lost against walking the same route alone: in crowds, in queues, at doors, or trapped. Being served at a "
                    "counter and riding a lift are no delay, and nor is a detour."
                }
                dt { "Queues" }
                dd {
                    "A queue at a bottleneck is " (jams::FEWEST) " or more people, side by side or one behind another, who make less than "
                    "half of their free progress. At a door, a lift or a counter, the wait counts from joining its line."
                }
                dt { "Level of service" }
                dd {
                    "J. J. Fruin's levels for walkways and for stairs (Pedestrian Planning and Design, 1971). A map shows each spot in its "
                    "worst " (PERIOD) " s, averaged over the runs. Density follows from the ground that each person has: all that is "
                    "nearer to them than to anybody else, up to " (MOST_AREA) " m², and not beyond a wall. "
                    "White ground was not used, and the axes are in metres. People who stand, as in a queue, accept more density than the scale for walkways allows. "
                    "The time at level E or F is what a person spent in such a crowd, on average, and not on stairs."
                }
            }
            p.note { "Made with crowdc " (env!("CARGO_PKG_VERSION")) "." }
        }
    }
}
