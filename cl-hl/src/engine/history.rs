//! The rules of order for one resource. They know no driver, so their tests need none.

use smallvec::SmallVec;

/// Readers that are remembered before those that have ended are forgotten.
const READERS_BEFORE_THINNING: usize = 16;
/// How many readers of one resource may run together on one out-of-order queue. Merging more with
/// a marker would not do: PoCL's markers wait for, and spend time on, every pending command.
const READERS_OUT_OF_ORDER: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct QueueId {
    pub address: usize,
    pub in_order: bool,
}

/// What the rules need of a fence.
pub(super) trait Point: Clone {
    fn is_on(&self, queue: QueueId) -> bool;

    fn is_known_ended(&self) -> bool;

    /// This may ask the driver.
    fn is_found_ended(&self) -> bool;

    /// Whether it may come after a panic, which later commands inherit even once it has ended.
    fn is_suspected(&self) -> bool {
        false
    }
}

/// The last writer of a resource, and the readers since.
pub(super) struct History<F> {
    writer: Option<F>,
    /// The oldest first. An in-order queue has only its last one here.
    readers: SmallVec<[F; 2]>,
    /// How often the writer has been set.
    pub writes: u64,
    /// While the host carries out a use with commands of its own, whether that writes.
    pub claim: Option<bool>,
}

impl<F> Default for History<F> {
    fn default() -> Self {
        Self { writer: None, readers: SmallVec::new(), writes: 0, claim: None }
    }
}

impl<F: Point> History<F> {
    pub fn all(&self) -> impl Iterator<Item = &F> {
        self.writer.iter().chain(&self.readers)
    }

    /// What a new command on `queue` comes after, beyond the order of that queue.
    #[inline(always)]
    pub fn before(&self, queue: QueueId, writes: bool) -> impl Iterator<Item = &F> {
        let displaced = || self.place_on(queue).map_or(0..0, |index| index..index + 1);
        let readers = if writes { &self.readers[..] } else { &self.readers[displaced()] };
        self.writer.iter().chain(readers).filter(move |it| !(queue.in_order && it.is_on(queue)))
    }

    /// Those of them that it must wait for.
    pub fn conflicts(&self, queue: QueueId, writes: bool) -> impl Iterator<Item = &F> {
        self.before(queue, writes).filter(|it| !it.is_known_ended())
    }

    /// Takes out the suspected commands that have ended, which a new owner has nothing to do with.
    pub fn disown(&mut self) -> Vec<F> {
        let is_past = |it: &mut F| it.is_known_ended() && it.is_suspected();
        // Every buffer from the pool comes here, and collecting an `Option` costs more than this.
        let mut past = Vec::new();
        if let Some(writer) = self.writer.take_if(is_past) {
            past.push(writer);
        }
        while let Some(index) = self.readers.iter_mut().position(is_past) {
            past.push(self.readers.remove(index));
        }
        past
    }

    /// The reader that a new one on `queue` takes the place of, and must therefore come after.
    fn place_on(&self, queue: QueueId) -> Option<usize> {
        let most = if queue.in_order { 1 } else { READERS_OUT_OF_ORDER };
        (0..self.readers.len()).rev().filter(|&i| self.readers[i].is_on(queue)).nth(most - 1)
    }

    #[inline(always)]
    pub fn add(&mut self, fence: &F, queue: QueueId, writes: bool) {
        if writes {
            self.writes += 1;
            if !self.readers.is_empty() {
                self.readers.clear();
            }
            self.writer = Some(fence.clone());
            return;
        }
        if let Some(index) = self.place_on(queue) {
            self.readers.remove(index);
        } else if (self.readers.len() + 1).is_multiple_of(READERS_BEFORE_THINNING) {
            self.readers.retain(|reader| !reader.is_found_ended() || reader.is_suspected());
        }
        self.readers.push(fence.clone());
    }

    /// Whether a new command conflicts with the claim.
    pub fn is_claimed(&self, writes: bool) -> bool {
        self.claim.is_some_and(|claim_writes| claim_writes || writes)
    }

    /// Takes over from a command that has ended, unless one that conflicts has been added since.
    /// `writes_before` was read before that command.
    pub fn try_claim(&mut self, writes: bool, writes_before: u64) -> bool {
        let is_free = self.writes == writes_before + u64::from(writes)
            && (!writes || self.readers.is_empty())
            && self.claim.is_none();
        self.claim = self.claim.or(is_free.then_some(writes));
        is_free
    }
}

/// What a resource notes once its history names the open run of this number, which is even.
pub(super) fn cover(run: u64, writes: bool) -> u64 {
    run | u64::from(writes)
}

/// Whether another command of the run would leave the history as it is.
#[inline]
pub(super) fn is_covered(cover: u64, run: u64, writes: bool) -> bool {
    cover | u64::from(!writes) == run | 1
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A command's number, its queue, and whether it has ended.
    impl Point for (usize, QueueId, bool) {
        fn is_on(&self, queue: QueueId) -> bool {
            self.1 == queue
        }

        fn is_known_ended(&self) -> bool {
            self.2
        }

        fn is_found_ended(&self) -> bool {
            self.2
        }
    }

    const A: QueueId = QueueId { address: 1, in_order: true };
    const B: QueueId = QueueId { address: 2, in_order: true };
    const ANY_ORDER: QueueId = QueueId { address: 3, in_order: false };

    /// The wait list of each of the commands, which never end.
    fn waits(commands: &[(QueueId, bool)]) -> Vec<Vec<usize>> {
        let mut history = History::<(usize, QueueId, bool)>::default();
        let issue = |(number, &(queue, writes)): (usize, &(QueueId, bool))| {
            let list = history.conflicts(queue, writes).map(|it| it.0).collect();
            history.add(&(number, queue, false), queue, writes);
            list
        };
        commands.iter().enumerate().map(issue).collect()
    }

    #[test]
    fn in_every_short_sequence_exactly_the_conflicts_are_waited_for() {
        let choices = [A, B, ANY_ORDER].map(|queue| [(queue, false), (queue, true)]).concat();
        for code in 0..6usize.pow(6) {
            let commands = Vec::from_iter((0..6).map(|at| choices[code / 6usize.pow(at) % 6]));
            // For each command, a bit for each that surely comes before it.
            let mut before = [0u32; 6];
            for (new, list) in waits(&commands).into_iter().enumerate() {
                let (queue, writes) = commands[new];
                for (old, &(old_queue, old_writes)) in commands[..new].iter().enumerate() {
                    let is_implied = queue.in_order && queue == old_queue;
                    assert!(
                        !list.contains(&old) || !is_implied && (writes || old_writes),
                        "{code}"
                    );
                    if is_implied || list.contains(&old) {
                        before[new] |= 1 << old | before[old];
                    }
                }
                let conflicts = |&old: &usize| writes || commands[old].1;
                assert!(
                    (0..new).filter(conflicts).all(|old| before[new] >> old & 1 == 1),
                    "{code}"
                );
            }
        }
    }

    #[test]
    fn a_reader_too_many_waits_for_the_oldest_and_stands_for_it() {
        let lists = waits(&[&[(ANY_ORDER, false); 18][..], &[(A, true)]].concat());
        assert_eq!(lists[15..], [vec![], vec![0], vec![1], Vec::from_iter(2..18)]);
    }

    #[test]
    fn what_has_ended_is_not_waited_for_nor_kept_for_long() {
        let mut history = History::default();
        for address in 0..100 {
            let queue = QueueId { address, in_order: true };
            history.add(&(address, queue, address != 7), queue, false);
        }
        assert!(history.all().count() <= READERS_BEFORE_THINNING);
        assert_eq!(Vec::from_iter(history.conflicts(A, true).map(|it| it.0)), [7]);
    }

    #[test]
    fn a_claim_needs_the_last_word_and_keeps_conflicts_out() {
        let mut history = History::default();
        history.add(&(0, A, true), A, true);
        history.add(&(1, B, false), B, false);
        assert!(!history.try_claim(true, 0) && !history.try_claim(false, 0));
        assert!(history.try_claim(false, 1) && !history.try_claim(false, 1));
        assert_eq!([false, true].map(|writes| history.is_claimed(writes)), [false, true]);
    }

    #[test]
    fn a_run_covers_only_its_own_commands_and_no_write_after_a_read() {
        let covered =
            |cover| [(2, false), (2, true), (4, false)].map(|it| is_covered(cover, it.0, it.1));
        assert_eq!(covered(cover(2, true)), [true, true, false]);
        assert_eq!(covered(cover(2, false)), [true, false, false]);
        assert_eq!(covered(0), [false; 3]);
    }
}
