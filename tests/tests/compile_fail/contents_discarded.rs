use cl_hl::cl_core::MigrationFlags;
use cl_hl::{Migrate, Queue};

fn discard(queue: &Queue<'_>, memory: &impl Migrate) {
    _ = memory.migrate(queue, MigrationFlags::CONTENT_UNDEFINED);
}

fn main() {}
