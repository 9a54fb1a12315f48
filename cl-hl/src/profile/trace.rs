use super::{Name, Profile};
use crate::error::{Error, Result};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::time::Duration;

impl Profile {
    /// Writes the commands as JSON for Perfetto or `chrome://tracing`, with a track for each queue.
    ///
    /// ```
    /// # let ctx = cl_hl::Context::new()?;
    /// let up = ctx.queue_builder().profiling(true).name("up").build()?;
    /// let down = ctx.queue_builder().profiling(true).name("down").build()?;
    /// let mut json = Vec::new(); // or a `File`
    /// up.profile()?.merge(down.profile()?).write_trace(&mut json)?;
    /// # Ok::<(), cl_hl::Error>(())
    /// ```
    pub fn write_trace(&self, to: impl Write) -> Result<()> {
        write_events(BufWriter::new(to), self.trace_events())
            .map_err(|error| Error::from(error).during("writing a trace"))
    }

    fn trace_events(&self) -> impl Iterator<Item = Value> {
        let tracks: BTreeMap<_, _> =
            self.commands.iter().map(|command| (command.track.number, command.queue())).collect();
        let tracks = tracks.into_iter().map(|(number, name)| {
            json!({ "ph": "M", "pid": 1, "tid": number, "name": "thread_name", "args": { "name": name } })
        });
        // A device's clock may count from 1970, which leaves a float no digits for nanoseconds.
        let origin = self.commands.first().map_or(Duration::ZERO, |first| first.start);
        let microseconds = |time: Duration| time.as_nanos() as f64 / 1e3;
        tracks.chain(self.commands.iter().map(move |command| {
            json!({
                "ph": "X",
                "pid": 1,
                "tid": command.track.number,
                "name": command.name(),
                "cat": if matches!(command.name, Name::Kernel(_)) { "kernel" } else { "memory" },
                "ts": microseconds(command.start.saturating_sub(origin)),
                "dur": microseconds(command.duration()),
                "args": {
                    "bytes": command.bytes,
                    "waited_us": microseconds(command.start.saturating_sub(command.queued)),
                },
            })
        }))
    }
}

/// One event at a time, so that a long trace is never in memory as a whole.
fn write_events(mut to: impl Write, events: impl Iterator<Item = Value>) -> io::Result<()> {
    to.write_all(br#"{"traceEvents":["#)?;
    for (index, event) in events.enumerate() {
        write!(to, "{}\n{event}", if index == 0 { "" } else { "," })?;
    }
    to.write_all(b"\n]}\n")?;
    to.flush()
}
