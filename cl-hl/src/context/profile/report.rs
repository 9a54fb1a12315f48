use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

/// The commands of one or more [profiling](crate::QueueBuilder::profiling) queues. It prints as a
/// table, and [`write_trace`](Self::write_trace) saves it for a trace viewer.
///
/// The totals count every command. Only a queue's last 65,536 are kept one by one.
///
/// ```
/// let ctx = cl_hl::Context::new()?;
/// let queue = ctx.queue_builder().profiling(true).build()?;
/// let x = queue.upload(&[1.0f32; 1024])?;
/// queue.download(&x)?;
/// let profile = queue.profile()?;
/// println!("{profile}");
/// assert_eq!(profile.commands().iter().map(|command| command.name()).collect::<Vec<_>>(), ["write", "read"]);
/// # Ok::<(), cl_hl::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub(super) commands: Vec<TimedCommand>,
    pub(super) totals: BTreeMap<Name, ProfileTotal>,
}

/// One command of a [`Profile`]. Its times are those of the device's clock.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TimedCommand {
    pub(super) name: Name,
    pub(super) track: Arc<Track>,
    /// What it copied or filled; zero for a kernel.
    pub bytes: usize,
    /// When it was issued.
    pub queued: Duration,
    /// When the device began it.
    pub start: Duration,
    /// When the device was done with it.
    pub end: Duration,
}

/// The sums over all commands of one name in a [`Profile`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProfileTotal {
    /// How many there were.
    pub count: u64,
    /// Their time on the device.
    pub time: Duration,
    /// What they copied or filled.
    pub bytes: u64,
}

/// A kernel that is called `copy` is not a copy.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Name {
    Kernel(Arc<str>),
    Verb(&'static str),
}

/// A queue, as a trace shows it.
#[derive(Debug)]
pub(super) struct Track {
    /// Counts the process's profiling queues.
    pub(super) number: u64,
    pub(super) name: String,
}

impl Profile {
    /// The commands, in the order they began.
    pub fn commands(&self) -> &[TimedCommand] {
        &self.commands
    }

    /// The totals by name, the longest time first.
    pub fn totals(&self) -> Vec<(&str, ProfileTotal)> {
        let mut totals: Vec<_> =
            self.totals.iter().map(|(name, sum)| (name.as_str(), *sum)).collect();
        totals.sort_by_key(|(_, total)| std::cmp::Reverse(total.time));
        totals
    }

    /// Adds another queue's profile, for one table and one trace.
    #[must_use]
    pub fn merge(mut self, other: Self) -> Self {
        self.commands.extend(other.commands);
        self.commands.sort_by_key(|command| command.start);
        for (name, total) in other.totals {
            self.totals.entry(name).or_default().add(total);
        }
        self
    }
}

impl TimedCommand {
    /// The kernel's name, or what was done: `write`, `read`, `copy`, `fill` and so on.
    pub fn name(&self) -> &str {
        self.name.as_str()
    }

    /// The [name](crate::QueueBuilder::name) of its queue.
    pub fn queue(&self) -> &str {
        &self.track.name
    }

    /// From its start to its end.
    pub fn duration(&self) -> Duration {
        self.end.saturating_sub(self.start)
    }
}

impl ProfileTotal {
    pub(super) fn add(&mut self, other: Self) {
        self.count = self.count.saturating_add(other.count);
        self.time = self.time.saturating_add(other.time);
        self.bytes = self.bytes.saturating_add(other.bytes);
    }
}

impl Name {
    fn as_str(&self) -> &str {
        match self {
            Self::Kernel(name) => name,
            Self::Verb(verb) => verb,
        }
    }
}
