use cl_hl::Migrate;

/// A migration that discards the contents would leave uninitialised memory in safe hands.
fn discard(memory: &impl Migrate) {
    _ = memory.inside().0;
}

fn main() {}
