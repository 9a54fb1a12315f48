use cl_hl::{Context, Result};
use cl_tests::with_two_devices;
use std::sync::mpsc::channel;
use std::thread;
use std::time::Duration;

use super::ramp;

#[test]
fn migrated_memory_keeps_its_contents() {
    with_two_devices(|count| {
        let devices = Context::new().unwrap().device().platform().unwrap().devices().unwrap();
        let ctx = Context::builder().devices(&devices[..count]).build().unwrap();
        let on = |index| ctx.queue_builder().device(&ctx.devices()[index]).build().unwrap();
        let (queue, other) = (on(0), on(count - 1));
        let mut x = queue.upload(&[1, 2, 3]).unwrap();
        let image = queue.image().upload([3, 2], &ramp(6)).unwrap();
        other.migrate(&x).unwrap();
        other.migrate(&image).unwrap();
        other.fill(&mut x.slice_mut(2..).unwrap(), 9).unwrap();
        queue.migrate_to_host(&x).unwrap();
        assert_eq!(queue.download(&x).unwrap(), [1, 2, 9]);
        assert_eq!(other.download_image(&image).unwrap(), ramp(6));
    });
}

#[test]
fn a_destructor_callback_runs_after_the_last_use_and_outside_the_driver() -> Result<()> {
    let ctx = Context::new()?;
    let (queue, (sender, called)) = (ctx.queue()?, channel());
    let report = |what: &'static str| {
        let sender = sender.clone();
        move || sender.send((what, thread::current().name().map(str::to_owned))).unwrap()
    };
    let (x, mut image) = (queue.upload(&ramp(6))?, queue.image().zeros([3, 2])?);
    x.on_destroyed(report("buffer"))?;
    x.on_destroyed(|| panic!("a panic ends only this callback"))?;
    image.on_destroyed(report("image"))?;

    let gate = ctx.user_event()?;
    queue.wait_for(gate.event())?;
    queue.copy_buffer_to_image(&mut image, &x)?;
    drop(x);
    assert!(called.recv_timeout(Duration::from_millis(20)).is_err());
    gate.complete()?;
    assert_eq!(queue.download_image(&image)?, ramp(6));
    drop((image, queue));

    let mut calls = [(); 2].map(|()| called.recv_timeout(Duration::from_secs(30)).unwrap());
    calls.sort();
    assert_eq!(calls, ["buffer", "image"].map(|what| (what, Some("cl-hl callbacks".to_owned()))));
    Ok(())
}
