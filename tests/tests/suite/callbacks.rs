//! Users' code that blocks holds up no other context.

use std::pin::pin;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::task::{self, Wake, Waker};
use std::time::Duration;

use cl_hl::{Context, Result};

const PATIENCE: Duration = Duration::from_secs(30);

/// Says that it has begun, and then blocks until the test ends.
struct Blocker(Sender<()>, Mutex<Receiver<()>>);

impl Wake for Blocker {
    fn wake(self: Arc<Self>) {
        self.0.send(()).unwrap();
        _ = self.1.lock().unwrap().recv();
    }
}

#[test]
fn a_callback_or_a_waker_that_blocks_stops_only_its_own_context() -> Result<()> {
    let (stuck, other) = (Context::new()?, Context::new()?);
    let ((began, has_begun), (release, blocked)) = (channel(), channel());
    let waker = Waker::from(Arc::new(Blocker(began, Mutex::new(blocked))));
    let gate = stuck.user_event()?;
    let mut future = pin!(gate.event().into_future());
    assert!(future.as_mut().poll(&mut task::Context::from_waker(&waker)).is_pending());
    gate.event().on_complete(move |_| waker.wake())?;
    gate.complete()?;
    (0..2).for_each(|_| has_begun.recv_timeout(PATIENCE).expect("both have begun"));

    let ((done, is_done), gate) = (channel(), other.user_event()?);
    let waker = Waker::from(Arc::new(Blocker(done.clone(), Mutex::new(channel().1))));
    let mut future = pin!(gate.event().into_future());
    assert!(future.as_mut().poll(&mut task::Context::from_waker(&waker)).is_pending());
    gate.event().on_complete(move |_| done.send(()).unwrap())?;
    gate.complete()?;
    (0..2).for_each(|_| is_done.recv_timeout(PATIENCE).expect("the other context goes on"));
    drop::<Sender<()>>(release);
    Ok(())
}
