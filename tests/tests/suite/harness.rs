//! The harness notices what it claims to, so that a test that relies on it can fail.

use std::process;
use std::ptr::{null, null_mut};
use std::time::Duration;
use std::{env, panic, thread};

use cl_sys::*;
use cl_tests::known_faults::{FAULTS, Fault, SYSTEM_FAULTS, Symptom};
use cl_tests::layer::{FakePlatform, Violation};
use cl_tests::{Child, Driver, Ending, isolated, skip, with_layer, with_two_devices};

/// Calls an entry point through the process's table.
macro_rules! cl {
    ($name:ident($($arg:expr),*)) => {{
        let function = api().unwrap().$name.unwrap();
        #[allow(clippy::macro_metavars_in_unsafe)]
        // SAFETY: the arguments are valid, or invalid in a way that the layer keeps from the driver.
        let result = unsafe { function($($arg),*) };
        result
    }};
}

fn devices() -> Vec<cl_device_id> {
    let (mut platforms, mut count) = ([null_mut(); 8], 0);
    cl!(clGetPlatformIDs(8, platforms.as_mut_ptr(), &mut count));
    let of_platform = |&platform: &cl_platform_id| {
        let (mut devices, mut count) = ([null_mut(); 8], 0);
        cl!(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 8, devices.as_mut_ptr(), &mut count));
        devices.into_iter().take(count as usize)
    };
    platforms.iter().take(count as usize).flat_map(of_platform).collect()
}

fn context_and_queue() -> (cl_context, cl_command_queue) {
    let device = devices()[0];
    let context = cl!(clCreateContext(null(), 1, &device, None, null_mut(), null_mut()));
    let queue = cl!(clCreateCommandQueue(context, device, 0, null_mut()));
    assert!(!queue.is_null());
    (context, queue)
}

fn buffer(context: cl_context) -> cl_mem {
    cl!(clCreateBuffer(context, CL_MEM_READ_WRITE, 4, null_mut(), null_mut()))
}

#[test]
fn a_child_reports_how_it_ended() {
    Child::new().env("ANSWER", "42").run(|| {
        isolated(|| assert_eq!(env::var("ANSWER").unwrap(), "42"));
    });
    Child::new().inspect(
        || isolated(|| panic!("from the grandchild")),
        |outcome| {
            assert_eq!(outcome.ending, Ending::Panicked);
            assert!(outcome.output.contains("from the grandchild"));
        },
    );
    for leave_early in [|| process::abort(), || process::exit(0)] as [fn(); 2] {
        Child::new().inspect(leave_early, |o| assert!(matches!(o.ending, Ending::Crashed(_))));
    }
    let hang = || thread::sleep(Duration::MAX);
    let child = Child::new().timeout(Duration::from_millis(200));
    child.inspect(hang, |outcome| assert_eq!(outcome.ending, Ending::Hung));
}

#[test]
fn a_known_fault_must_show_its_symptom() {
    for (body, complaint) in
        [(|| ()) as fn(), || process::abort()].into_iter().zip(["passed unexpectedly", "Crashed"])
    {
        Child::new().inspect(
            || fault(Symptom::Fails("as listed")).expect(body),
            |outcome| assert!(outcome.output.contains(complaint), "{}", outcome.output),
        );
    }
}

/// Tells a test that we started which of its cases to act out.
const CASE: &str = "CL_TESTS_CASE";

/// Runs this binary. Returns whether it succeeded, and its output with the padding taken out.
fn suite(arguments: &[&str], case: usize) -> (bool, String) {
    let mut suite = cl_tests::this_binary();
    suite.args(arguments).arg("--color=never").env(CASE, case.to_string());
    let output = suite.output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    (output.status.success(), Vec::from_iter(text.split(' ').filter(|w| !w.is_empty())).join(" "))
}

/// Runs each case as if it were the whole of this test, and wants these texts in the report.
fn assert_reports(cases: &[(fn(), &str)], succeeds: bool, counts: &str) {
    if let Ok(case) = env::var(CASE) {
        return cases[case.parse::<usize>().unwrap()].0();
    }
    for (case, (_, text)) in cases.iter().enumerate() {
        let (succeeded, output) = suite(&["--exact", thread::current().name().unwrap()], case);
        let is_right = succeeded == succeeds && output.contains(text) && output.contains(counts);
        assert!(is_right, "case {case}:\n{output}");
    }
}

fn fault(symptom: Symptom) -> Fault {
    Fault { test: "", drivers: &[], symptom, reason: "why" }
}

#[test]
fn a_skip_or_a_known_fault_prints_as_ignored() {
    let why = "... ignored (why)";
    let cases: &[(fn(), _)] = &[
        (|| skip("why"), why),
        (|| isolated(|| isolated(|| skip("why"))), why),
        (|| with_layer(|_| skip("why")), why),
        (|| Child::new().inspect(|| skip("why"), drop), why),
        (|| drop(panic::catch_unwind(|| skip("why"))), why),
        (|| fault(Symptom::Crashes).expect(|| skip("why")), why),
        (
            || fault(Symptom::Races).expect(|| process::abort()),
            "ignored (known fault: why; not run)",
        ),
        (
            || fault(Symptom::Fails("as listed")).expect(|| panic!("as listed")),
            "ignored (known fault: why; failed as listed)",
        ),
    ];
    assert_reports(cases, true, "test result: ok. 0 passed; 0 failed; 1 ignored");
}

#[test]
fn a_failure_prints_as_failed_also_beside_a_skip() {
    fn misuse_and_skip() {
        let memory = buffer(context_and_queue().0);
        cl!(clReleaseMemObject(memory));
        cl!(clReleaseMemObject(memory));
        skip("why");
    }
    let cases: &[(fn(), _)] = &[
        (|| panic!("the message"), "the message"),
        (|| cl_tests::runner::Returned::unwrap(Err("the error")), "the error"),
        (|| panic!("after {:?}", panic::catch_unwind(|| skip("why")).is_err()), "after true"),
        (|| with_layer(|_| misuse_and_skip()), "the driver was misused"),
        (|| panic::resume_unwind(thread::spawn(|| skip("why")).join().unwrap_err()), "own thread"),
    ];
    assert_reports(cases, false, "test result: FAILED. 0 passed; 1 failed; 0 ignored");
}

mod large {
    #[test]
    fn a_child_finds_its_test() {
        cl_tests::isolated(|| ());
    }
}

#[test]
fn a_large_test_runs_only_on_request() {
    let (_, output) = suite(&["harness::large::"], 0);
    assert!(output.contains("ignored (large: ") && output.contains(" 0 passed"), "{output}");
    let (_, output) = suite(&["harness::", "--ignored"], 0);
    assert!(output.contains("ok. 1 passed; 0 failed; 0 ignored"), "{output}");
}

#[test]
fn filters_select_as_with_the_standard_runner() {
    let listed = |arguments: &[&str]| suite(&[arguments, &["--list"]].concat(), 0).1;
    let (large, this) = ("harness::large::a_child_finds_its_test", "harness::filters_select");
    assert_eq!(listed(&[large, this]).lines().count(), 2);
    assert_eq!(listed(&[large, this, "--exact"]), format!("{large}: test\n"));
    assert_eq!(listed(&[this, large, "--skip", "filters"]), format!("{large}: test\n"));
}

#[test]
fn every_known_fault_names_a_test() {
    let (_, list) = suite(&["--list"], 0);
    let listed = |test| list.lines().any(|line| line.strip_suffix(": test") == Some(test));
    assert!(listed("harness::every_known_fault_names_a_test"));
    let of_systems = SYSTEM_FAULTS.iter().flat_map(|fault| fault.tests).copied();
    for test in FAULTS.iter().map(|fault| fault.test).chain(of_systems) {
        assert!(listed(test), "no test is {test}");
    }
}

/// A loader that silently reaches another driver would make a run over all drivers meaningless.
#[test]
fn the_driver_is_the_one_asked_for() {
    let current = format!("{:?}", Driver::current()).to_lowercase();
    let asked = env::var("CL_TESTS_DRIVER").unwrap_or_default();
    assert!(current.starts_with(&asked), "asked for {asked}, but this is {current}");
    with_two_devices(|count| assert!(devices().len() >= count));
}

#[test]
fn the_layer_counts_references_and_spares_the_driver() {
    with_layer(|layer| {
        let (context, queue) = context_and_queue();
        let memory = buffer(context);
        cl!(clRetainMemObject(memory));
        assert_eq!(layer.references(memory), 2);
        for _ in 0..3 {
            cl!(clReleaseMemObject(memory));
        }
        cl!(clRetainMemObject(memory));
        cl!(clReleaseCommandQueue(queue));
        assert_eq!(layer.calls("clRelease*"), 4);
        assert_eq!(Vec::from_iter(layer.live()), [("cl_context", 1)]);
        let expected = [
            Violation::DoubleRelease("clReleaseMemObject"),
            Violation::UseAfterRelease("clRetainMemObject"),
        ];
        assert_eq!(layer.take_violations(), expected);

        let failed = layer.fail_nth("clCreate*", 1, CL_OUT_OF_RESOURCES);
        let made = [(); 3].map(|()| !buffer(context).is_null());
        assert_eq!((made, failed.get()), ([true, false, true], Some(&"clCreateBuffer")));
        assert!(
            panic::catch_unwind(panic::AssertUnwindSafe(|| layer.calls("clMisspelt"))).is_err()
        );
    });
}

#[test]
fn the_layer_sees_a_release_behind_a_user_event() {
    with_layer(|layer| {
        let (context, queue) = context_and_queue();
        let [first, second, third] = [(); 3].map(|()| buffer(context));
        let gate = cl!(clCreateUserEvent(context, null_mut()));
        cl!(clReleaseMemObject(first));
        cl!(clEnqueueBarrierWithWaitList(queue, 1, &gate, null_mut()));
        cl!(clReleaseMemObject(second));
        cl!(clSetUserEventStatus(gate, CL_COMPLETE));
        cl!(clReleaseMemObject(third));
        cl!(clFinish(queue));
        let expected = [Violation::ReleaseBehindUserEvent("clReleaseMemObject")];
        assert_eq!(layer.take_violations(), expected);
    });
}

#[test]
fn the_layer_holds_work_until_a_flush() {
    with_layer(|layer| {
        layer.hold_until_flush();
        let (context, queue) = context_and_queue();
        let (memory, value, mut event) = (buffer(context), 7u32, null_mut());
        let source = (&raw const value).cast();
        cl!(clEnqueueWriteBuffer(queue, memory, CL_FALSE, 0, 4, source, 0, null(), &mut event));
        let status = || {
            let (key, mut status) = (CL_EVENT_COMMAND_EXECUTION_STATUS, -1);
            cl!(clGetEventInfo(event, key, 4, (&raw mut status).cast(), null_mut()));
            status
        };
        thread::sleep(Duration::from_millis(100));
        assert!(status() > CL_RUNNING);
        assert_eq!(cl!(clWaitForEvents(1, &event)), CL_SUCCESS);
        assert_eq!((status(), layer.events_made()), (CL_COMPLETE, 1));
        layer.fail_commands(CL_OUT_OF_RESOURCES);
        assert_eq!(status(), CL_OUT_OF_RESOURCES);
    });
}

#[test]
fn the_layer_keeps_new_calls_from_an_old_platform() {
    with_layer(|layer| {
        layer.fake_platforms([FakePlatform::new("old", (1, 1)), FakePlatform::new("new", (1, 2))]);
        assert_eq!(devices().len(), 2);
        let (_, queue) = context_and_queue();
        let mut device: cl_device_id = null_mut();
        let (size, answer) = (size_of_val(&device), (&raw mut device).cast());
        cl!(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, size, answer, null_mut()));
        assert_eq!(device, devices()[0]);
        cl!(clEnqueueBarrierWithWaitList(queue, 0, null(), null_mut()));
        assert_eq!(layer.take_violations(), [Violation::TooNew("clEnqueueBarrierWithWaitList")]);
    });
}
