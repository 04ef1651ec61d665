//! Lines and dots on two axes, as inline SVG.

use std::ops::Range;

use maud::{Markup, PreEscaped, html};
use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;

use crate::support::phrases::{figure, printable};
use crate::{Error, Result};

const SIZE: (u32, u32) = (480, 320);
const FONT: (&str, u32) = ("sans-serif", 15);
/// Told apart with any kind of colour vision.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];
const GUIDE: RGBColor = RGBColor(90, 100, 115);
/// Axes are worked out in f64, which differences of larger numbers would overflow.
const LARGEST: f64 = 1e100;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Line,
    Dots,
    /// A dashed line to compare with.
    Guide,
}

#[derive(Clone)]
pub(super) struct Series<'a> {
    /// Its entry in the legend, if it is not empty.
    pub name: &'a str,
    pub mark: Mark,
    pub points: Vec<(f64, f64)>,
}

#[derive(Default)]
pub(super) struct Chart<'a> {
    pub caption: &'a str,
    pub x: &'a str,
    pub y: &'a str,
    pub series: Vec<Series<'a>>,
    /// A place on the x axis to draw a line at.
    pub chosen: Option<f64>,
    /// Whether the x axis is logarithmic if its values span decades.
    pub may_be_log: bool,
    /// What 0, 1 and so on stand for on the y axis, if it shows classes.
    pub levels: Vec<&'a str>,
}

impl Chart<'_> {
    pub fn draw(mut self) -> Result<Markup> {
        for series in &mut self.series {
            series.points.retain(|(x, y)| x.abs() < LARGEST && y.abs() < LARGEST);
        }
        self.chosen = self.chosen.filter(|x| x.abs() < LARGEST);
        let points = || self.series.iter().flat_map(|series| &series.points);
        let x = span(points().map(|point| point.0).chain(self.chosen));
        let y = padded(span(
            points().map(|point| point.1).chain((0..self.levels.len()).map(|level| level as f64)),
        ));

        let mut svg = String::new();
        let drawn = if self.may_be_log && x.start > 1.0 / LARGEST && x.end > x.start * 100.0 {
            self.plot(&mut svg, (x.start / 1.2..x.end * 1.2).log_scale(), y)
        } else {
            self.plot(&mut svg, padded(x), y)
        };
        drawn.map_err(|error| Error::model(format!("cannot draw {:?}: {error}", self.caption)))?;

        let legend = self.series.iter().enumerate().filter(|(_, series)| !series.name.is_empty());
        Ok(html! {
            figure {
                figcaption { (self.caption) }
                (PreEscaped(svg))
                div.aside {
                    @for (index, series) in legend {
                        @let RGBColor(red, green, blue) = colour(index, series.mark);
                        span style=(format!("color:rgb({red},{green},{blue})")) {
                            (match series.mark { Mark::Line => "━", Mark::Dots => "●", Mark::Guide => "╍" })
                        }
                        " " (series.name) "\u{2003}"
                    }
                    @if let Some(chosen) = self.chosen { "┇ this model: " (figure(chosen)) }
                }
            }
        })
    }

    fn y_tick(&self, value: f64) -> String {
        /// No more fit beside the axis.
        const LETTERS: usize = 9;
        let level = self.levels.iter().enumerate().find(|&(level, _)| (level as f64 - value).abs() < 1e-6);
        if self.levels.is_empty() {
            tick(&value)
        } else {
            level.map_or(String::new(), |(_, name)| printable(name).chars().take(LETTERS).collect())
        }
    }

    fn plot<X>(
        &self,
        svg: &mut String,
        x: X,
        y: Range<f64>,
    ) -> std::result::Result<(), Box<dyn std::error::Error>>
    where
        X: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
    {
        let area = SVGBackend::with_string(svg, SIZE).into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin(8)
            .margin_right(20)
            .x_label_area_size(42)
            .y_label_area_size(72)
            .build_cartesian_2d(x, y.clone())?;
        chart
            .configure_mesh()
            .x_desc(self.x)
            .y_desc(self.y)
            .x_labels(7)
            .y_labels(7.max(self.levels.len() + 1))
            .x_label_formatter(&tick)
            .y_label_formatter(&|value| self.y_tick(*value))
            .label_style(FONT)
            .max_light_lines(0)
            .bold_line_style(RGBColor(230, 234, 239))
            .axis_style(GUIDE)
            .draw()?;
        for (index, series) in self.series.iter().enumerate() {
            let (colour, points) = (colour(index, series.mark), series.points.iter().copied());
            let (radius, opacity) = if points.len() > 50 { (2, 0.35) } else { (4, 1.0) };
            match series.mark {
                Mark::Guide => chart.draw_series(DashedLineSeries::new(points, 5, 4, colour.into()))?,
                Mark::Line if points.len() > 1 => {
                    chart.draw_series(LineSeries::new(points, colour.stroke_width(2)))?
                }
                _ => chart.draw_series(
                    points.map(|point| Circle::new(point, radius, colour.mix(opacity).filled())),
                )?,
            };
        }
        if let Some(x) = self.chosen {
            chart.draw_series(DashedLineSeries::new([(x, y.start), (x, y.end)], 5, 4, GUIDE.into()))?;
        }
        Ok(area.present()?)
    }
}

fn colour(index: usize, mark: Mark) -> RGBColor {
    if mark == Mark::Guide { GUIDE } else { COLOURS[index % COLOURS.len()] }
}

/// A tick's value without the noise of its arithmetic.
fn tick(value: &f64) -> String {
    let rounded = format!("{value:.8e}").parse::<f64>().unwrap_or(*value) + 0.0;
    if rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// From the least to the most of some numbers.
pub(super) fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    values.map(|value| value..value).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0.0..1.0)
}

/// With a margin, and never empty.
fn padded(range: Range<f64>) -> Range<f64> {
    let size = range.start.abs().max(range.end.abs());
    let margin = match range.end - range.start {
        _ if size < 1.0 / LARGEST => 1.0,
        width if width < size * 1e-8 => size * 0.1,
        width => width * 0.04,
    };
    range.start - margin..range.end + margin
}
