//! Draws the model's curves over the measured points.

use std::error::Error;
use std::path::Path;

use plotters::prelude::*;

const MODEL: RGBColor = RGBColor(0, 114, 178);
const PEOPLE: RGBColor = RGBColor(213, 94, 0);

pub struct Chart {
    pub title: &'static str,
    /// The name and the end of each.
    pub axes: [(&'static str, f64); 2],
    pub people: Vec<(f64, f64)>,
    pub model: Vec<(f64, f64)>,
}

pub fn draw(path: &Path, charts: &[Chart]) -> Result<(), Box<dyn Error>> {
    let picture = SVGBackend::new(path, (460 * charts.len() as u32, 360)).into_drawing_area();
    picture.fill(&WHITE)?;
    for (area, chart) in picture.split_evenly((1, charts.len())).iter().zip(charts) {
        let ([(x_name, x_end), (y_name, y_end)], font) = (chart.axes, ("sans-serif", 16));
        let mut plot = ChartBuilder::on(area)
            .caption(chart.title, ("sans-serif", 20))
            .margin(14)
            .set_left_and_bottom_label_area_size(48)
            .build_cartesian_2d(0.0..x_end, 0.0..y_end)?;
        let mut grid = plot.configure_mesh();
        grid.x_desc(x_name).y_desc(y_name).label_style(font).max_light_lines(0).draw()?;
        plot.draw_series(LineSeries::new(chart.model.clone(), MODEL.filled().stroke_width(2)).point_size(3))?
            .label("crowdc")
            .legend(|(x, y)| PathElement::new([(x, y), (x + 20, y)], MODEL.stroke_width(2)));
        plot.draw_series(chart.people.iter().map(|&point| Circle::new(point, 5, PEOPLE.stroke_width(2))))?
            .label("measured")
            .legend(|(x, y)| Circle::new((x + 10, y), 5, PEOPLE.stroke_width(2)));
        plot.configure_series_labels().position(SeriesLabelPosition::LowerLeft).label_font(font).draw()?;
    }
    Ok(picture.present()?)
}
