use crowdc_validation::{experiments as e, mean_over_seeds as m, measured};
fn main() {
    let dts: &[f64] = if std::env::args().len() > 1 { &[0.1, 0.05, 1.0 / 60.0] } else { &[0.1] };
    for &dt in dts {
        println!(
            "dt {dt:.3} gate {:.2?} corner {:.2?} counter {:.2?}",
            m(8, dt, e::gate),
            m(4, dt, e::corner),
            m(12, dt, e::counterflow)
        );
        let c = e::CORRIDOR_ENDS.map(|it| m(4, dt, |r| e::corridor(r, it)));
        println!(
            " fd {:.2?} err {:.3}",
            c,
            c.iter().map(|[d, v]| (v - measured::speed_at(*d)).abs()).sum::<f64>() / 8.0
        );
        println!(" passage {:.2?}", measured::PASSAGE.map(|(w, _)| m(8, dt, |r| e::passage(r, w))[0] / w));
        println!(
            " wide {:.2?}",
            [1.0, 1.6, 2.4, 3.0, 5.0].map(|w| {
                let [a, b] = m(4, dt, |r| e::wide_door(r, w));
                [a / w, b]
            })
        );
    }
}
