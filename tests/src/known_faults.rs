//! The one table of tests that a driver's own fault makes fail.
//!
//! Add a row to [`FAULTS`] and wrap the test's body in [`check`]. On the drivers named, the body must
//! then fail in the way that the row says, so a row cannot outlive its fault. Such a test prints
//! as ignored.

use std::time::Duration;

use crate::child::test_name;
use crate::{Child, Driver, Ending, skip};

/// Every known fault.
pub const FAULTS: &[Fault] = &[
    Fault {
        test: "core_calls::the_wait_of_opencl_1_1_works",
        drivers: &[Driver::Pocl3, Driver::Rusticl],
        symptom: Symptom::Crashes,
        reason: "they lack the deprecated clEnqueueWaitForEvents",
    },
    Fault {
        test: "core_calls::the_wait_of_opencl_1_1_works",
        drivers: &[Driver::Pocl7],
        symptom: Symptom::Fails("CL_INVALID_OPERATION"),
        reason: "it lacks the deprecated clEnqueueWaitForEvents",
    },
    Fault {
        test: "linking::a_built_in_kernel_runs",
        drivers: &[Driver::Pocl3, Driver::Pocl7],
        symptom: Symptom::Fails("but cannot make them"),
        reason: "Debian's and conda-forge's packages lack PoCL's common_builtin_kernels.cl",
    },
    Fault {
        test: "linking::a_function_that_no_input_defines_is_a_build_error",
        drivers: &[Driver::Oclgrind],
        symptom: Symptom::Fails("the mistake was accepted"),
        reason: "it looks for a function only when a kernel calls it",
    },
    Fault {
        test: "mistakes::m10_a_buffer_owns_its_host_memory",
        drivers: &[Driver::Rusticl],
        symptom: Symptom::Fails("came back as a copy"),
        reason: "a kernel keeps its last arguments alive, so the host memory is not free yet",
    },
    Fault {
        test: "events::a_future_is_polled_only_when_it_can_finish",
        drivers: &[Driver::Oclgrind],
        symptom: Symptom::Races,
        reason: "it is not thread-safe, and this test keeps its calls from taking turns",
    },
    Fault {
        test: "staging::a_write_from_another_thread_cannot_cut_into_a_read",
        drivers: &[Driver::Oclgrind],
        symptom: Symptom::Races,
        reason: "it is not thread-safe, and this test keeps its calls from taking turns",
    },
    Fault {
        test: "staging::a_transfer_behind_a_user_event_holds_nobody_back",
        drivers: &[Driver::Oclgrind],
        symptom: Symptom::Races,
        reason: "it is not thread-safe, and this test keeps its calls from taking turns",
    },
    Fault {
        test: "ops::reductions::threads_share_kernels_and_get_their_own_results",
        drivers: &[Driver::Oclgrind],
        symptom: Symptom::Races,
        reason: "it is not thread-safe, and this test keeps its calls from taking turns",
    },
    Fault {
        test: "sources::warnings_stay_available",
        drivers: &[Driver::Rusticl],
        symptom: Symptom::Fails("text: \"\""),
        reason: "it keeps no log of a build that succeeds",
    },
    Fault {
        test: "structs::a_field_may_be_an_array_of_arrays",
        drivers: &[Driver::Rusticl],
        symptom: Symptom::Fails("CL_INVALID_ARG_SIZE"),
        reason: "it refuses such a struct at the size that its own compiler gives it",
    },
];

/// A test that some drivers fail.
#[derive(Debug)]
pub struct Fault {
    /// The test's full name in the `suite` binary, as in `events::a_marker_completes`.
    pub test: &'static str,
    /// The drivers that fail it.
    pub drivers: &'static [Driver],
    /// How it fails there.
    pub symptom: Symptom,
    /// What the driver does wrong.
    pub reason: &'static str,
}

/// How a test fails on a faulty driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symptom {
    /// It panics, and the output holds this text.
    Fails(&'static str),
    /// The process dies.
    Crashes,
    /// It is still running after ten seconds.
    Hangs,
    /// A race in the driver decides. No outcome would prove anything, so the body is not run.
    Races,
}

/// Runs `body`: as usual, or in a child that must fail if [`FAULTS`] lists this test and driver.
/// The test then ends as skipped, so call this last.
pub fn check(body: impl FnOnce()) {
    let test = test_name();
    match FAULTS.iter().find(|f| f.test == test && f.drivers.contains(&Driver::current())) {
        Some(fault) => fault.expect(body),
        None => body(),
    }
}

impl Fault {
    /// Runs `body` in a child, and fails unless it shows this fault's symptom. Then it skips the test.
    pub fn expect(&self, body: impl FnOnce()) -> ! {
        let child = match self.symptom {
            Symptom::Races => skip(format!("known fault: {}; not run", self.reason)),
            Symptom::Hangs => Child::new().timeout(Duration::from_secs(10)),
            _ => Child::new(),
        };
        child.inspect(body, |outcome| match (self.symptom, outcome.ending) {
            (Symptom::Fails(text), Ending::Panicked) if outcome.output.contains(text) => {}
            (Symptom::Crashes, Ending::Crashed(_)) | (Symptom::Hangs, Ending::Hung) => {}
            (_, Ending::Passed) => panic!("passed unexpectedly; remove the known fault {self:#?}"),
            (_, ending) => panic!("ended as {ending:?}, unlike {self:#?}\n{}", outcome.output),
        });
        skip(format!("known fault: {}; failed as listed", self.reason));
    }
}
