use super::report::Profile;
use std::fmt;
use std::time::Duration;

/// Longer names push their own line out, and not the whole table.
const WIDEST_NAME: usize = 80;

/// One line for each name, the longest time first.
impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let totals = self.totals();
        let names = totals.iter().map(|(name, _)| name.escape_debug().count());
        let width = names.fold("command".len(), usize::max).min(WIDEST_NAME);
        write!(
            f,
            "{:width$}  {:>8}  {:>10}  {:>10}  {:>8}",
            "command", "count", "total", "mean", "GB/s"
        )?;
        for (name, total) in totals {
            let (name, count, time) = (name.escape_debug().to_string(), total.count, total.time);
            let mean = time.as_nanos() / u128::from(count.max(1));
            let mean = Duration::from_nanos(mean.try_into().unwrap_or(u64::MAX));
            write!(f, "\n{name:width$}  {count:>8}  {time:>10.2?}  {mean:>10.2?}")?;
            if total.bytes > 0 && !time.is_zero() {
                write!(f, "  {:>8.2}", total.bytes as f64 / time.as_secs_f64() / 1e9)?;
            }
        }
        Ok(())
    }
}
