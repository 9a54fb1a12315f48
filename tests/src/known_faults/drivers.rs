use super::{Fault, Symptom};
use crate::Driver;

/// Every known fault of a real driver.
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
