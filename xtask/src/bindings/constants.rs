//! Types for the headers' `#define`s. C gives them none, but the comment above each group names the
//! parameter type that its constants are for.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use bindgen::callbacks::{IntKind, ParseCallbacks};

/// Constants whose group comment is missing or misleading, by the end of their name.
const TYPE_BY_SUFFIX: &[(&str, &str)] = &[
    ("_EXTENSION_VERSION", "cl_version"),
    ("_MAX_NAME_SIZE", "usize"),
    ("_MAX_NAME_SIZE_KHR", "usize"),
    ("_MAX_NAME_SIZE_INTEL", "usize"),
    ("UID_SIZE", "usize"),
    ("UID_SIZE_KHR", "usize"),
    ("CL_IMPORT_MEMORY_WHOLE_ALLOCATION_ARM", "usize"),
    ("CL_MEM_PROTECTED_ALLOC_ARM", "cl_mem_flags"),
    ("CL_DEVICE_PARTITION_BY_NAMES_INTEL", "cl_device_partition_property"),
    ("CL_PARTITION_BY_NAMES_LIST_END_INTEL", "cl_device_partition_property"),
];

/// Group comments that name a type otherwise than its typedef does.
const TYPE_BY_COMMENT: &[(&str, &str)] = &[
    ("error code", "cl_int"),
    ("execution status", "cl_int"),
    ("cl_unified_shared_memory_capabilities", "cl_device_unified_shared_memory_capabilities_intel"),
    ("cl_mem_alloc_info_intel", "cl_mem_info_intel"),
    ("cl_mem_alloc_flags_img", "cl_mem_properties"),
    ("cl_egl_image_properties_khr", "isize"),
    ("or cl_semaphore_properties_khr", "cl_semaphore_properties_khr"),
];

/// Left out: it is for drivers, and its value depends on the width of a pointer.
const SKIPPED: &str = "CL_ICD2_TAG_KHR";

/// Newer headers raise these, but a constant that was released keeps its value.
const AS_RELEASED: &[(&str, i64)] = &[
    ("CL_KHR_ICD_EXTENSION_VERSION", 2 << 22),
    ("CL_INTEL_UNIFIED_SHARED_MEMORY_EXTENSION_VERSION", 0),
];

#[derive(Debug)]
enum Value {
    Integer(i64),
    Text(String),
}

/// The value of every macro that bindgen could evaluate.
#[derive(Clone, Debug, Default)]
pub struct Macros(Arc<Mutex<HashMap<String, Value>>>);

impl ParseCallbacks for Macros {
    fn int_macro(&self, name: &str, value: i64) -> Option<IntKind> {
        self.0.lock().unwrap().insert(name.into(), Value::Integer(value));
        None
    }

    fn str_macro(&self, name: &str, value: &[u8]) {
        let text = String::from_utf8_lossy(value).into();
        self.0.lock().unwrap().insert(name.into(), Value::Text(text));
    }
}

pub struct Constant {
    pub name: String,
    pub ty: String,
    pub literal: String,
}

impl Macros {
    /// The constants of `headers` in their order there. `types` holds the names of all typedefs.
    pub fn typed(&self, headers: &str, types: &HashSet<String>) -> Vec<Constant> {
        let mut values = self.0.lock().unwrap();
        values.remove(SKIPPED);
        // bindgen drops values above `i64::MAX`.
        values.insert("CL_PARTITION_BY_NAMES_LIST_END_EXT".into(), Value::Integer(-1));
        values
            .extend(AS_RELEASED.iter().map(|&(name, value)| (name.into(), Value::Integer(value))));
        let (mut group, mut constants) = ("cl_uint".to_owned(), Vec::new());
        for line in headers.lines() {
            if let Some(comment) = line.strip_prefix("/*") {
                group = group_type(comment, types).unwrap_or(group);
            }
            let name = line.strip_prefix("#define ").and_then(|rest| rest.split(' ').next());
            let Some((name, value)) =
                name.filter(|name| name.starts_with("CL_")).and_then(|n| values.remove_entry(n))
            else {
                continue;
            };
            let by_suffix = TYPE_BY_SUFFIX.iter().find(|(suffix, _)| name.ends_with(suffix));
            let ty = by_suffix.map_or(group.as_str(), |row| row.1);
            let (ty, literal) = match value {
                Value::Text(text) => ("&str", format!("{text:?}")),
                Value::Integer(n) if matches!(ty, "cl_int" | "cl_build_status") => {
                    (ty, n.to_string())
                }
                Value::Integer(n) if n < 0 => (ty, format!("!{}", !n)),
                Value::Integer(n) if n < 10 || ty == "usize" => (ty, n.to_string()),
                Value::Integer(n) => (ty, format!("{n:#X}")),
            };
            constants.push(Constant { name, ty: ty.into(), literal });
        }
        constants
    }
}

/// The type of the group that `comment` opens, or `None` for a remark inside a group.
fn group_type(comment: &str, types: &HashSet<String>) -> Option<String> {
    let comment = comment.to_lowercase();
    if comment.contains("reserved") || comment.contains("these enumerants") {
        return None;
    }
    if let Some((_, ty)) = TYPE_BY_COMMENT.iter().find(|(words, _)| comment.contains(words)) {
        return Some((*ty).into());
    }
    let named = comment
        .split_whitespace()
        .flat_map(|word| [word.to_owned(), format!("{word}_khr")])
        .find(|word| types.contains(word));
    Some(named.unwrap_or_else(|| "cl_uint".into()))
}
