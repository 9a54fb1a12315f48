//! The rate of transfers from 4 KiB to 2 GiB, or to the number of MiB given as an argument. The raw
//! calls use cl-hl's own context and buffer, so that only the calls differ. Each contender has a queue
//! of its own, since a change of queue takes time. `plot_sizes.py` draws the table.

use peers::transfer::{ClHl, Host, Mover, RawCalls, Work};
use peers::{Contest, Result, random_words};

/// As powers of two. Threads join in from 2 MiB.
const SIZES: [u32; 12] = [12, 14, 15, 16, 18, 20, 21, 22, 24, 26, 28, 31];

fn main() -> Result<()> {
    let ctx = peers::context()?;
    let queue = ctx.queue()?;
    let asked = std::env::args().nth(1).map_or(Ok(2048), |text| text.parse::<u64>())? << 20;
    let limit = ctx.device().max_mem_alloc_size()?.min(asked);
    let sizes = Vec::from_iter(
        SIZES.map(|power| 1usize << power).into_iter().filter(|&size| size as u64 <= limit),
    );
    let len = sizes.last().map_or(0, |size| size / 4);

    let (data, mut back) = (random_words(len, 1), vec![1; len]);
    let (pinned_data, mut pinned_back) = (ctx.pinned_from_slice(&data)?, ctx.pinned_zeros(len)?);
    let mut ours = ClHl(&queue, queue.zeros(len)?);
    let raw = |blocking| -> Result<_> {
        let (queue, buffer) = (ctx.queue()?.as_core().clone(), ours.1.as_core().clone());
        Ok(RawCalls { queue, buffer, blocking })
    };
    let (mut waiting, mut blocking) = (raw(false)?, raw(true)?);

    println!(
        "\nGB/s of cl-hl, of the raw call with an event and a wait, and of the blocking raw call;"
    );
    println!("then cl-hl's rate over each of theirs");
    println!(
        "{:15}{:>11}{:>8}{:>8}{:>10}{:>9}{:>12}",
        "work", "bytes", "cl-hl", "event", "blocking", "/ event", "/ blocking"
    );
    let plain = [Work::Write, Work::Read, Work::Download].map(|work| (work, false));
    for (work, is_pinned) in plain.into_iter().chain([(Work::Write, true), (Work::Read, true)]) {
        let name = format!("{}{}", if is_pinned { "pinned-" } else { "" }, work.name());
        let (data, back) =
            if is_pinned { (&*pinned_data, &mut *pinned_back) } else { (&*data, &mut *back) };
        for &size in &sizes {
            let host = Host { data: &data[..size / 4], back: (&mut back[..size / 4]).into() };
            // Enough rounds at the small sizes that the ring has been paid for in most of them.
            let fewest = if work == Work::Download { 2 } else { 3 };
            let rounds = ((512 << 20) / size).clamp(fewest, 600);
            let mut contest = Contest::new(&name).moving(size);
            let movers: [(_, &mut dyn Mover); _] =
                [("cl-hl", &mut ours), ("event", &mut waiting), ("blocking", &mut blocking)];
            for (name, mover) in movers {
                work.enter(&mut contest, name, mover, &host, rounds);
            }
            let results = contest.run(rounds)?;
            let [ours, event, blocking] =
                [0, 1, 2].map(|row| results.rate(&results.rows[row]).unwrap_or(0.0));
            let [over_event, over_blocking] = [1, 2].map(|row| results.ratio(&results.rows[row]));
            println!(
                "{name:15}{size:>11}{ours:>8.2}{event:>8.2}{blocking:>10.2}{over_event:>9.2}{over_blocking:>12.2}"
            );
        }
    }
    Ok(())
}
