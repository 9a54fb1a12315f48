//! Times contenders in turns, so that whatever disturbs one disturbs all.

use anyhow::{Context, Result};
use std::fmt;
use std::time::{Duration, Instant};

type Turn<'a> = Box<dyn FnMut() -> Result<Duration> + 'a>;

/// Several ways to do the same work. The first is the one that the others are compared with.
pub struct Contest<'a> {
    title: String,
    bytes: Option<usize>,
    contenders: Vec<(String, Turn<'a>)>,
}

/// What a contest found. It prints as a table.
pub struct Results {
    title: String,
    bytes: Option<usize>,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub name: String,
    /// Seconds, one for each round.
    times: Vec<f64>,
}

/// How long `work` takes.
pub fn timed(work: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed())
}

impl<'a> Contest<'a> {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), bytes: None, contenders: Vec::new() }
    }

    /// The bytes that one turn moves, for a column of rates.
    pub fn moving(mut self, bytes: usize) -> Self {
        self.bytes = Some(bytes);
        self
    }

    /// `turn` does the work once, and returns the time of the part that counts.
    pub fn add(&mut self, name: &str, turn: impl FnMut() -> Result<Duration> + 'a) -> &mut Self {
        self.contenders.push((name.to_owned(), Box::new(turn)));
        self
    }

    /// One round to warm up, then `rounds` that count, each in a new order.
    pub fn run(mut self, rounds: usize) -> Result<Results> {
        let row = |(name, _): &(String, _)| Row { name: name.clone(), times: Vec::new() };
        let mut rows: Vec<_> = self.contenders.iter().map(row).collect();
        let mut order: Vec<_> = (0..rows.len()).collect();
        for round in 0..=rounds {
            fastrand::shuffle(&mut order);
            for &index in &order {
                let (name, turn) = &mut self.contenders[index];
                let time = turn().with_context(|| format!("{}: {name}", self.title))?;
                rows[index].times.extend((round > 0).then_some(time.as_secs_f64()));
            }
        }
        Ok(Results { title: self.title, bytes: self.bytes, rows })
    }
}

impl Results {
    /// Adds the rounds of another run of the same contest.
    #[must_use]
    pub fn merge(mut self, other: Self) -> Self {
        for (row, more) in self.rows.iter_mut().zip(other.rows) {
            row.times.extend(more.times);
        }
        self
    }

    /// The time of `row` over the first contender's: the median of the rounds' own ratios.
    pub fn ratio(&self, row: &Row) -> f64 {
        let ratios = row.times.iter().zip(&self.rows[0].times).map(|(time, first)| time / first);
        quantile(ratios.collect(), 0.5)
    }

    /// In GB/s, if the contest is [`moving`](Contest::moving) bytes.
    pub fn rate(&self, row: &Row) -> Option<f64> {
        self.bytes.map(|bytes| bytes as f64 / row.median() / 1e9)
    }
}

impl Row {
    /// In seconds.
    pub fn median(&self) -> f64 {
        quantile(self.times.clone(), 0.5)
    }

    /// The distance between the quartiles, as a share of the median.
    pub fn spread(&self) -> f64 {
        (quantile(self.times.clone(), 0.75) - quantile(self.times.clone(), 0.25)) / self.median()
    }
}

fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    let position = (values.len() - 1) as f64 * share;
    let (below, above) = (values[position.floor() as usize], values[position.ceil() as usize]);
    below + (above - below) * position.fract()
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let first = &self.rows[0];
        let width = self.rows.iter().map(|row| row.name.len()).max().unwrap_or(0);
        writeln!(f, "\n{} ({} rounds)", self.title, first.times.len())?;
        let rates = if self.bytes.is_some() { "     GB/s" } else { "" };
        write!(f, "  {:width$}      median  spread{rates}  time / {}'s", "", first.name)?;
        for row in &self.rows {
            let median = Duration::from_secs_f64(row.median());
            write!(f, "\n  {:width$}  {median:>10.3?}  {:5.1}%", row.name, row.spread() * 100.0)?;
            if let Some(rate) = self.rate(row) {
                write!(f, "  {rate:7.2}")?;
            }
            write!(f, "  {:7.3}", self.ratio(row))?;
        }
        Ok(())
    }
}
