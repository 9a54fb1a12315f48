//! Waits finish on a driver that starts nothing until it is flushed, and never calls back.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use cl_hl::Context;
use cl_tests::{Layer, isolated, with_layer};
use pollster::block_on;

use crate::scaffold::eventually;

fn on_a_lazy_driver(body: impl FnOnce(&Layer, &Context)) {
    with_layer(|layer| {
        layer.hold_until_flush();
        layer.drop_callbacks();
        body(layer, &Context::new().unwrap());
        layer.assert_no_leaks();
    });
}

#[test]
fn futures_callbacks_and_polling_finish() {
    on_a_lazy_driver(|_, ctx| {
        let queue = ctx.queue().unwrap();
        let mut x = block_on(queue.upload_async(vec![1, 2]).unwrap()).unwrap();
        let ((), filled) = queue.record(|queue| queue.fill(&mut x, 3)).unwrap();
        block_on(filled.into_future()).unwrap();
        assert_eq!(block_on(queue.download_async(&x).unwrap()).unwrap(), [3, 3]);

        let (sender, receiver) = mpsc::channel();
        queue.marker().unwrap().on_complete(move |result| sender.send(result).unwrap()).unwrap();
        receiver.recv().unwrap().unwrap();

        let marker = queue.marker().unwrap();
        eventually("the marker's end", || marker.status().unwrap().has_ended());
    });
}

#[test]
fn a_queue_that_depends_on_others_flushes_them() {
    on_a_lazy_driver(|_, ctx| {
        for out_of_order in [false, true] {
            let queue = || ctx.queue_builder().out_of_order(out_of_order).build().unwrap();
            // This fill is issued while its queue is the only one.
            let first = queue();
            let [mut x, mut y] = [(); 2].map(|()| first.zeros::<i32>(2).unwrap());
            first.fill(&mut x, 1).unwrap();
            let [second, third] = [queue(), queue()];
            second.copy(&mut y, &x).unwrap();
            assert_eq!(block_on(third.download_async(&y).unwrap()).unwrap(), [1, 1]);

            first.copy(&mut y, &x).unwrap();
            second.fill(&mut x, 2).unwrap();
            assert_eq!(*third.map(&mut x).unwrap(), [2, 2]);
            assert_eq!(first.download(&x).unwrap(), [2, 2]);

            second.wait_for(&first.marker().unwrap()).unwrap();
            third.wait_for(&second.marker().unwrap()).unwrap();
            third.finish().unwrap();

            second.fill(&mut y, 3).unwrap();
            drop(second);
            assert_eq!(third.download(&y).unwrap(), [3, 3]);
        }
    });
}

#[test]
fn a_future_that_waits_does_not_spin() {
    on_a_lazy_driver(|layer, ctx| {
        let (queue, gate) = (ctx.queue().unwrap(), ctx.user_event().unwrap());
        let x = queue.upload(&[1, 2]).unwrap();
        queue.wait_for(gate.event()).unwrap();
        let mut download = pin!(queue.download_async(&x).unwrap());
        let (before, mut polls) = (layer.calls("*"), 0);
        let values = thread::scope(|scope| {
            scope.spawn(|| {
                thread::sleep(Duration::from_millis(300));
                gate.complete().unwrap();
            });
            block_on(poll_fn(|task| {
                polls += 1;
                download.as_mut().poll(task)
            }))
        });
        assert_eq!(values.unwrap(), [1, 2]);
        assert!(polls <= 3, "polled {polls} times");
        let calls = layer.calls("*") - before;
        assert!(calls < 200, "{calls} driver calls while waiting");
    });
}

/// The driver's own thread is then the last to let go of the queue.
#[test]
fn a_queue_and_its_buffers_may_be_dropped_with_work_pending() {
    isolated(|| {
        let ctx = Context::new().unwrap();
        let lasting = ctx.queue().unwrap();
        for round in 0..40 {
            let passing = ctx.queue_builder().out_of_order(round % 2 == 0).build().unwrap();
            let (x, mut y) =
                (passing.zeros::<i32>(1 << 16).unwrap(), passing.zeros(1 << 16).unwrap());
            passing.copy(&mut y, &x).unwrap();
            drop((x, y, passing));
            assert_eq!(lasting.download(&lasting.upload(&[round]).unwrap()).unwrap(), [round]);
        }
    });
}
