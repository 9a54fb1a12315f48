use super::report::{Name, Profile};
use crate::error::{Error, Result};
use std::collections::BTreeMap;
use std::io::{BufWriter, Write};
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
        let mut to = BufWriter::new(to);
        (self.trace().write_to(&mut to).and_then(|()| to.flush()))
            .map_err(|error| Error::from(error).during("writing a trace"))
    }

    fn trace(&self) -> JsonValue {
        let text = |text: &str| JsonValue::from(text.to_owned());
        let event = |phase, track: u64, name: &str, more: &[(&str, JsonValue)]| {
            let common = [("ph", text(phase)), ("pid", 1.0.into()), ("tid", (track as f64).into())];
            object(&[&common[..], &[("name", text(name))], more].concat())
        };
        let label = |track, what, name| {
            event("M", track, what, &[("args", object(&[("name", text(name))]))])
        };
        let mut events = vec![label(0, "process_name", "OpenCL")];
        let tracks: BTreeMap<_, _> =
            self.commands.iter().map(|command| (command.track.number, command.queue())).collect();
        events.extend(tracks.into_iter().map(|(track, name)| label(track, "thread_name", name)));
        // A device's clock may count from 1970, which leaves a float no digits for nanoseconds.
        let origin = self.commands.first().map_or(Duration::ZERO, |first| first.start);
        let microseconds = |time: Duration| JsonValue::from(time.as_nanos() as f64 / 1e3);
        events.extend(self.commands.iter().map(|command| {
            let kind = if matches!(command.name, Name::Kernel(_)) { "kernel" } else { "memory" };
            let [start, waited] = [origin, command.queued]
                .map(|since| microseconds(command.start.saturating_sub(since)));
            let args = object(&[("bytes", (command.bytes as f64).into()), ("waited_us", waited)]);
            let took = microseconds(command.duration());
            let more = [("cat", text(kind)), ("ts", start), ("dur", took), ("args", args)];
            event("X", command.track.number, command.name(), &more)
        }));
        JsonValue::Object([("traceEvents".to_owned(), events.into())].into())
    }
}

fn object(members: &[(&str, JsonValue)]) -> JsonValue {
    JsonValue::Object(
        members.iter().map(|(name, value)| (name.to_string(), value.clone())).collect(),
    )
}
