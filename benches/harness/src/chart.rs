//! The speedups as a picture.

use crate::report::Row;

const WIDTH: usize = 720;
const TOP: usize = 56;
const ROW_HEIGHT: usize = 22;
/// The speedups that have a line across the chart. Those beyond are drawn at its edge.
const GRID: [f64; 5] = [0.5, 1.0, 2.0, 4.0, 8.0];
const MET: &str = "#2b7bba";
const MISSED: &str = "#e08a1e";

/// The scale is logarithmic, so that twice as fast and twice as slow are equally far from level.
fn x(speedup: f64) -> f64 {
    290.0 + 120.0 * speedup.clamp(GRID[0], GRID[4]).log2()
}

/// An SVG with a bar for each row that has other libraries as its peers.
pub(crate) fn svg(rows: &[Row]) -> String {
    let rows: Vec<_> = rows.iter().filter(|row| row.is_charted).collect();
    let bottom = TOP + rows.len() * ROW_HEIGHT;
    let mut lines = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {0}" width="{WIDTH}" height="{0}" font-family="sans-serif" font-size="13">"#,
            bottom + 28
        ),
        r#"<rect width="100%" height="100%" fill="white"/>"#.to_owned(),
        r#"<text x="12" y="22" font-weight="bold">Speedup over the best peer in each workload</text>"#.to_owned(),
        r##"<text x="12" y="40" fill="#555">A black tick is the target. Orange bars miss it.</text>"##.to_owned(),
    ];
    for speedup in GRID {
        let (x, colour) = (x(speedup), if speedup == 1.0 { "#555" } else { "#ddd" });
        lines.push(format!(r#"<path d="M{x} {TOP}V{bottom}" stroke="{colour}"/>"#));
        lines.push(format!(r#"<text x="{x}" y="{}" text-anchor="middle">{speedup}×</text>"#, bottom + 18));
    }
    lines.extend(rows.iter().enumerate().map(|(number, row)| bar(row, TOP + number * ROW_HEIGHT)));
    lines.join("\n") + "\n</svg>\n"
}

fn bar(Row { workload, speedup, target, .. }: &Row, top: usize) -> String {
    let (level, end, tick) = (x(1.0), x(*speedup), x(*target));
    let (left, width, colour) = (level.min(end), (end - level).abs(), if speedup < target { MISSED } else { MET });
    let (baseline, label) = (top + 16, level.max(end).max(tick) + 6.0);
    [
        format!(r#"<text x="160" y="{baseline}" text-anchor="end">{workload}</text>"#),
        format!(r#"<rect x="{left:.1}" y="{}" width="{width:.1}" height="14" fill="{colour}"/>"#, top + 4),
        format!(r#"<path d="M{tick:.1} {}v18" stroke="black" stroke-width="2"/>"#, top + 2),
        format!(r#"<text x="{label:.1}" y="{baseline}">{speedup:.2}</text>"#),
    ]
    .concat()
}
