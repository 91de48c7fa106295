//! One measurement beside its peer's, and the table of them.

use serde_json::Value;

pub struct Comparison {
    suite: &'static str,
    name: String,
    /// What `peer` was measured on.
    pub beside: String,
    /// Its label in the chart, if it is there.
    pub headline: Option<String>,
    ours: f64,
    peer: f64,
    unit: String,
    target: f64,
}

impl Comparison {
    pub fn parse(suite: &'static str, line: &str) -> Option<Self> {
        let fields: Value = serde_json::from_str(line).ok()?;
        let text = |name: &str| fields[name].as_str().map(str::to_owned);
        let positive = |name: &str| fields[name].as_f64().filter(|&number| number > 0.0);
        Some(Self {
            suite,
            name: text("name")?,
            beside: text("beside")?,
            headline: text("headline"),
            ours: positive("ours")?,
            peer: positive("peer")?,
            unit: text("unit").unwrap_or("s".into()),
            target: positive("target")?,
        })
    }

    /// How many times better ours is: a rate should be high, and anything else low.
    pub fn ratio(&self) -> f64 {
        if self.unit.ends_with("/s") { self.ours / self.peer } else { self.peer / self.ours }
    }

    pub fn margin(&self) -> f64 {
        self.ratio() / self.target
    }

    /// Ours and the peer's, with their units.
    pub fn amounts(&self) -> [String; 2] {
        [self.ours, self.peer].map(|amount| {
            let (scale, prefix) = match (self.unit.as_str(), amount) {
                ("s", ..1e-3) => (1e6, "µ"),
                ("s", ..1.0) => (1e3, "m"),
                ("B", 1e6..) => (1e-6, "M"),
                ("B", 1e3..) => (1e-3, "K"),
                _ => (1.0, ""),
            };
            format!("{} {prefix}{}", figures(amount * scale, 3), self.unit)
        })
    }
}

/// In Markdown.
pub fn table(comparisons: &[Comparison]) -> String {
    let mut table = "| Suite | Job | Beside | Ours | Peer | Ratio | Target |\n".to_owned();
    table += "|---|---|---|--:|--:|--:|--:|\n";
    for each in comparisons {
        let Comparison { suite, name, beside, .. } = each;
        let ([ours, peer], ratio) = (each.amounts(), figures(each.ratio(), 3));
        let target = (each.target * 100.0).round() / 100.0;
        let verdict = if each.margin() < 1.0 { " **missed**" } else { "" };
        table += &format!(
            "| {suite} | {name} | {beside} | {ours} | {peer} | {ratio}x | {target}x{verdict} |\n"
        );
    }
    table
}

/// A number with at least `count` significant figures.
pub fn figures(number: f64, count: u8) -> String {
    let decimals = (f64::from(count) - 1.0 - number.log10().floor()).max(0.0) as usize;
    format!("{number:.decimals$}")
}
