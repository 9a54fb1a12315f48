use cl_hl::{Buffer, Context, Event, Kernel, Program, Queue, Result, Transfer, UserEvent};

fn queue(ctx: Context) -> Result<Queue<'static>> {
    ctx.queue()
}

fn buffer(ctx: Context) -> Result<Buffer<'static, f32>> {
    ctx.queue()?.zeros(1)
}

fn program(ctx: Context) -> Result<Program<'static>> {
    ctx.build("")
}

fn kernel(ctx: Context) -> Result<Kernel<'static>> {
    ctx.build("")?.kernel("k")
}

fn event(ctx: Context) -> Result<Event<'static>> {
    ctx.queue()?.marker()
}

fn user_event(ctx: Context) -> Result<UserEvent<'static>> {
    ctx.user_event()
}

fn transfer(ctx: Context, x: &Buffer<f32>) -> Result<Transfer<'static, Vec<f32>>> {
    ctx.queue()?.download_async(x)
}

fn main() {}
