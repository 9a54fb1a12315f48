use super::Queue;
use crate::error::Result;
use crate::profile::Profile;

/// Profiling.
impl Queue<'_> {
    /// Waits for the commands issued so far, and returns their names and times. The queue must be
    /// [`profiling`](crate::QueueBuilder::profiling).
    pub fn profile(&self) -> Result<Profile> {
        let journal = self.journal.as_ref().ok_or_else(|| {
            error!(
                Unsupported,
                "this queue keeps no times; make it with `queue_builder().profiling(true)`"
            )
        })?;
        let profile = journal.profile()?;
        self.ctx.verdict().map(|()| profile)
    }

    /// Leaves the commands issued so far, such as a warm-up, out of later profiles.
    pub fn clear_profile(&self) {
        self.journal.iter().for_each(|journal| journal.clear());
    }
}
