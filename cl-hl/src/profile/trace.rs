use super::{Name, Profile};
use crate::error::{Error, Result};
use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::time::Duration;
use tinyjson::JsonValue;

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
        self.write_events(BufWriter::new(to))
            .map_err(|error| Error::from(error).during("writing a trace"))
    }

    fn write_events(&self, mut to: impl Write) -> io::Result<()> {
        to.write_all(
            br#"{"traceEvents":[{"ph":"M","pid":1,"name":"process_name","args":{"name":"OpenCL"}}"#,
        )?;
        let tracks: BTreeMap<_, _> =
            self.commands.iter().map(|command| (command.track.number, command.queue())).collect();
        for (track, name) in tracks {
            let name = quoted(name)?;
            writeln!(to, ",")?;
            write!(
                to,
                r#"{{"ph":"M","pid":1,"tid":{track},"name":"thread_name","args":{{"name":{name}}}}}"#
            )?;
        }
        // A device's clock may count from 1970, which leaves a float no digits for nanoseconds.
        let origin = self.commands.first().map_or(Duration::ZERO, |first| first.start);
        let microseconds = |time: Duration| time.as_nanos() as f64 / 1e3;
        for command in &self.commands {
            let (track, name, bytes) =
                (command.track.number, quoted(command.name())?, command.bytes);
            let kind = if matches!(command.name, Name::Kernel(_)) { "kernel" } else { "memory" };
            let [start, waited] = [origin, command.queued]
                .map(|since| microseconds(command.start.saturating_sub(since)));
            let took = microseconds(command.duration());
            writeln!(to, ",")?;
            write!(to, r#"{{"ph":"X","pid":1,"tid":{track},"name":{name},"cat":"{kind}","#)?;
            write!(
                to,
                r#""ts":{start},"dur":{took},"args":{{"bytes":{bytes},"waited_us":{waited}}}}}"#
            )?;
        }
        to.write_all(b"]}\n")?;
        to.flush()
    }
}

fn quoted(text: &str) -> io::Result<String> {
    JsonValue::from(text.to_owned()).stringify().map_err(io::Error::other)
}
