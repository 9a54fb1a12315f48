use super::{Symptom, SystemFault};

const X87: &str = "Debian's 32-bit PoCL computes floats on the x87, which rounds too late";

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
        reason: X87,
        tests: &["ops::expressions::floats_round_as_in_rust_at_any_length_and_offset"],
    },
    SystemFault {
        system: "i686",
        symptom: Symptom::Fails("is -5000000000, not -5000000512"),
        reason: X87,
        tests: &["kernels::methods::those_of_floats"],
    },
    SystemFault {
        system: "i686",
        symptom: Symptom::Fails("for 715827882 and 0"),
        reason: X87,
        tests: &["kernels::methods::those_of_all_integers"],
    },
    SystemFault {
        system: "i686",
        symptom: Symptom::Fails("left: (2.0, "),
        reason: "Debian's 32-bit PoCL reads a struct by value four bytes late if it is aligned to eight",
        tests: &["typed::types::a_type_of_the_users_own"],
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
