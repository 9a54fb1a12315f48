use super::{Symptom, SystemFault};

/// Every test that fails behind a profile, for what that imposes or for the price of its cure.
pub const PROFILE_FAULTS: &[SystemFault] = &[
    SystemFault {
        system: "amd",
        symptom: Symptom::Fails("left == right"),
        reason: "every command needs an event, since no other would show its failure",
        tests: &[
            "costs::a_buffer_whose_work_the_host_has_waited_for_changes_queues_for_free",
            "costs::a_launch_on_the_only_queue_makes_no_event_and_no_extra_call",
            "costs::offsets_and_lists_make_no_event_and_no_extra_call",
            "costs::queues_that_have_waited_for_each_other_make_events_until_one_is_alone",
            "costs::queues_that_keep_to_their_own_buffers_make_no_events",
            "costs::the_same_views_make_their_sub_buffers_once",
            "kernels::poison::launches_make_no_event_and_only_a_wait_for_new_ones_reads",
            "libraries::a_clone_is_the_same_queue_and_outlives_the_original",
            "staging::one_queue_still_needs_no_events_afterwards",
        ],
    },
    SystemFault {
        system: "apple",
        symptom: Symptom::Fails("left == right"),
        reason: "every fill needs an event",
        tests: &[
            "costs::queues_that_keep_to_their_own_buffers_make_no_events",
            "libraries::a_clone_is_the_same_queue_and_outlives_the_original",
            "staging::one_queue_still_needs_no_events_afterwards",
        ],
    },
    SystemFault {
        system: "apple",
        symptom: Symptom::Fails("left == right"),
        reason: "other code's fill without an event does not happen",
        tests: &[
            "memory::images::foreign_commands_on_an_image_keep_their_place",
            "sweep::foreign_commands_on_an_adopted_buffer",
        ],
    },
    SystemFault {
        system: "apple",
        symptom: Symptom::Fails("left == right"),
        reason: "a write from constants is a copy from a buffer of its own",
        tests: &[
            "gates::a_forgotten_gate_keeps_even_the_context",
            "pool::it_empties_itself_before_memory_is_reported_to_be_out",
        ],
    },
    SystemFault {
        system: "apple",
        symptom: Symptom::Fails("left == right"),
        reason: "the driver's times are not nanoseconds",
        tests: &["profiles::the_table_and_the_trace_show_the_drivers_times"],
    },
    SystemFault {
        system: "mobile",
        symptom: Symptom::Fails("the_device_has_no_"),
        reason: "the test's own kernel has 64-bit integers",
        tests: &[
            "arguments::every_built_in_type_arrives",
            "memory::core_calls::a_kernel_reaches_plain_host_memory_where_the_device_can",
            "programs::defines::every_f32_keeps_its_bits",
            "programs::includes::a_template_may_include_itself",
            "programs::probes::a_file_that_the_driver_opens_is_probed_as_it_was_built",
            "programs::probes::a_source_may_make_macros_of_the_built_in_types",
            "structs::a_declared_struct_with_padding_nesting_and_arrays_arrives",
            "systems::a_declared_struct_keeps_the_hosts_alignment_of_wide_numbers",
        ],
    },
    SystemFault {
        system: "mobile",
        symptom: Symptom::Fails("`step`"),
        reason: "the test's own kernel has 64-bit integers",
        tests: &[
            "memory::svm::a_kernel_follows_pointers_into_indirect_memory",
            "memory::svm::empty_and_adopted_memory_works",
        ],
    },
    SystemFault {
        system: "mobile",
        symptom: Symptom::Fails("has no 64-bit integers"),
        reason: "operations on 64-bit integers are refused",
        tests: &[
            "ops::expressions::floats_become_integers_as_with_as",
            "ops::expressions::i64_wraps_and_never_traps",
            "ops::expressions::u64_wraps_and_never_traps",
            "ops::matmul::wide_elements_multiply",
            "ops::reductions::an_expression_is_scanned_in_its_own_type",
            "ops::reductions::lengths_may_pass_32_bits",
            "ops::sort::values_may_have_an_odd_size",
            "ops::sort::wide_keys_carry_structs",
        ],
    },
    SystemFault {
        system: "mobile",
        symptom: Symptom::Fails("`size_t`"),
        reason: "PoCL's size_t stays 64 bits wide, which it is on no such device",
        tests: &["programs::probes::all_types_of_a_program_cost_one_silent_build"],
    },
];
