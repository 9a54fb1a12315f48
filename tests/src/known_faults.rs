//! The tables of tests that a driver's own fault makes fail.
//!
//! Add a row to [`FAULTS`] and wrap the test's body in [`check`]. On the drivers named, the body must
//! then fail in the way that the row says, so a row cannot outlive its fault. Such a test prints
//! as ignored.
//!
//! [`SYSTEM_FAULTS`] is the same for the systems of `cargo xtask test --system`. Its tests need no `check`.

use std::time::Duration;

use crate::child::{is_emulated, test_name};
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

/// Every known fault of an emulator, or of the build of PoCL for a system.
pub const SYSTEM_FAULTS: &[SystemFault] = &[
    SystemFault {
        system: "qemu",
        symptom: Symptom::Fails("no advice arrived"),
        reason: "QEMU does not pass the advice to use huge pages on",
        tests: &["systems::a_large_download_asks_for_huge_pages"],
    },
    SystemFault {
        system: "i686",
        symptom: Symptom::Fails("element "),
        reason: "Debian's 32-bit PoCL computes floats on the x87, which rounds too late",
        tests: &["ops::expressions::floats_round_as_in_rust_at_any_length_and_offset"],
    },
    SystemFault {
        system: "windows",
        symptom: Symptom::Fails("clSetMemObjectDestructorCallback: CL_INVALID_OPERATION"),
        reason: "Wine exports clSetMemObjectDestructorCallback, but refuses every call",
        tests: &[
            "buffers::host_memory_comes_back_as_a_copy_while_the_driver_holds_it",
            "core_calls::a_panic_in_a_callback_does_not_reach_the_driver",
            "core_lifetimes::a_thread_that_waits_leaves_the_driver_to_others",
            "core_sub_buffers::a_sub_buffer_tells_of_its_end_and_gives_its_reference_away",
            "failure::a_panic_in_a_callback_from_the_driver_does_not_reach_it",
            "gates::the_librarys_own_temporaries_wait_for_the_gate_too",
            "host_memory::a_buffer_keeps_the_memory_behind_it_while_commands_use_it",
            "host_memory::a_leaked_mapping_is_ended_by_the_next_use_or_the_drop",
            "host_memory::memory_that_is_handed_back_is_up_to_date_and_no_longer_used",
            "memory::residence::a_destructor_callback_runs_after_the_last_use_and_outside_the_driver",
            "mistakes::m10_a_buffer_owns_its_host_memory",
            "mistakes::m12_m13_empty_buffers_and_grids",
            "mistakes::m29_a_write_past_the_end",
            "pool::memory_that_others_may_hold_never_returns",
            "soundness::host_memory_outlives_the_launches_on_its_dropped_buffer",
            "soundness::taking_host_memory_waits_for_no_other_memory",
            "sweep::mapping_and_host_memory",
        ],
    },
    SystemFault {
        system: "windows",
        symptom: Symptom::Fails("clCompileProgram: CL_INVALID_OPERATION"),
        reason: "Wine exports clCompileProgram, but refuses every call",
        tests: &[
            "core_calls::a_kernel_compiled_with_a_header_program_runs_as_a_task_and_as_a_duplicate",
            "core_checks::a_program_of_the_wrong_kind_is_refused",
            "core_programs::a_deep_source_builds_on_a_small_stack",
            "core_programs::a_device_of_another_context_is_refused",
            "core_programs::a_link_for_one_of_two_devices_works_or_is_refused",
            "core_programs::malformed_options_are_refused_by_all_three_steps",
            "core_programs::only_distinct_compiled_programs_of_the_context_are_linked",
            "core_programs::options_that_a_driver_splits_its_own_way_work_or_are_refused",
            "linking::a_function_that_no_input_defines_is_a_build_error",
            "linking::a_kernel_without_parameters_links_and_its_neighbours_stay_checked",
            "linking::each_linked_unit_keeps_its_own_meaning_of_a_type",
            "linking::mistakes_in_compiling_and_linking_name_their_cause",
            "linking::objects_and_libraries_link_with_their_signatures",
        ],
    },
    SystemFault {
        system: "windows",
        symptom: Symptom::Fails("ending: Passed"),
        reason: "under Wine a kernel prints past the pipes of Windows",
        tests: &[
            "programs::a_kernel_prints_to_standard_output",
            "shutdown::after_dropping_the_context",
            "shutdown::after_dropping_the_user_event_that_held_the_launch",
        ],
    },
    SystemFault {
        system: "windows",
        symptom: Symptom::Fails("./C:/"),
        reason: "the driver behind Wine takes `C:/` for a relative path, and logs it as another",
        tests: &["programs::includes::a_computed_include_looks_beside_its_own_file_first"],
    },
];

/// Tests that fail on one system, for one reason.
#[derive(Debug)]
pub struct SystemFault {
    /// As `--system` names it, or `qemu` for any that runs under that.
    pub system: &'static str,
    /// How they fail there.
    pub symptom: Symptom,
    /// What the system does wrong.
    pub reason: &'static str,
    /// Their full names.
    pub tests: &'static [&'static str],
}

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

/// The same for [`SYSTEM_FAULTS`], around the whole of every test.
pub(crate) fn check_system(body: fn()) {
    let (name, here) = (test_name(), std::env::var("CL_TESTS_SYSTEM").unwrap_or_default());
    let is_here = |system| system == here || system == "qemu" && is_emulated();
    for &SystemFault { system, symptom, reason, tests } in SYSTEM_FAULTS {
        if let Some(test) = tests.iter().find(|&&test| test == name && is_here(system)) {
            Fault { test, drivers: &[], symptom, reason }.expect(body);
        }
    }
    body();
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
