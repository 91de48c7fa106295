//! The headline ratios as bars on a logarithmic scale, in SVG.

use super::comparison::{Comparison, figures};

const WIDTH: usize = 860;
const TOP: usize = 76;
const ROW: usize = 42;
/// Where a ratio of 1 is.
const AXIS: f64 = 290.0;
const LONGEST_BAR: f64 = 340.0;

/// It has a background of its own, so it reads on any page.
const STYLE: &str = "<style>
text { font: 14px -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif; fill: #1f2328 }
.card { fill: #fff; stroke: #d1d9e0 } .bar { fill: #0969da } line { stroke: #d1d9e0 }
.title { font-size: 18px } .title, .ratio { font-weight: bold } .note { font-size: 12px; fill: #59636e }
@media (prefers-color-scheme: dark) {
text { fill: #f0f6fc } .note { fill: #9198a1 }
.card { fill: #0d1117; stroke: #3d444d } .bar { fill: #4493f8 } line { stroke: #3d444d }
}
</style>";

pub fn draw(comparisons: &[Comparison]) -> String {
    let mut rows: Vec<_> =
        comparisons.iter().filter_map(|each| Some((each.headline.as_ref()?, each))).collect();
    rows.sort_by(|(_, a), (_, b)| b.ratio().total_cmp(&a.ratio()));
    let decades = rows.first().map_or(1.0, |(_, best)| best.ratio().log10().max(1.0));
    let x_of = |ratio: f64| AXIS + ratio.log10().max(0.0) / decades * LONGEST_BAR;
    let bottom = TOP + ROW * rows.len();
    let (height, right, ticks) = (bottom + 36, WIDTH - 24, bottom + 18);

    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" role="img">
<title>How many times faster than the peer</title>
{STYLE}
<rect class="card" x="0.5" y="0.5" width="{}" height="{}" rx="8"/>
<text class="title" x="24" y="36">How many times faster than the peer</text>
<text class="note" x="24" y="56">Measured side by side in one run. The scale is logarithmic.</text>
<text class="note" x="{right}" y="56" text-anchor="end">Ours vs the peer's</text>
"#,
        WIDTH - 1,
        height - 1,
    );
    for tick in (0..=decades as i32).map(|power| 10f64.powi(power)) {
        let x = x_of(tick);
        svg += &format!(
            r#"<line x1="{x:.0}" x2="{x:.0}" y1="{bottom}" y2="{}"/><text class="note" x="{x:.0}" y="{ticks}" text-anchor="middle">{tick}x</text>
"#,
            if tick == 1.0 { TOP } else { bottom + 5 },
        );
    }
    svg +=
        &format!(r#"<line x1="{AXIS}" x2="{}" y1="{bottom}" y2="{bottom}"/>"#, AXIS + LONGEST_BAR);
    for (index, (label, each)) in rows.into_iter().enumerate() {
        let (y, end, [ours, peer]) = (TOP + ROW * index, x_of(each.ratio()), each.amounts());
        svg += &format!(
            r#"
<g transform="translate(0 {y})">
<text x="24" y="16">{label}</text><text class="note" x="24" y="32">vs {}</text>
<rect class="bar" x="{AXIS}" y="8" width="{:.0}" height="22" rx="2"/><text class="ratio" x="{:.0}" y="24">{}x</text>
<text class="note" x="{right}" y="24" text-anchor="end">{ours} vs {peer}</text>
</g>"#,
            each.beside,
            end - AXIS,
            end + 8.0,
            figures(each.ratio(), 2),
        );
    }
    svg + "\n</svg>\n"
}
