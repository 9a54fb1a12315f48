//! A layer between cl-sys and the real driver, which watches every call and can change any.
//!
//! A call passes through the accounts, then through the rules from the newest to the oldest, and
//! then reaches the driver. [`Layer::on`] adds a rule, and every ready-made fault is one.
//!
//! ```text
//! with_layer(|layer| {
//!     layer.fail("clEnqueueNDRangeKernel", CL_OUT_OF_RESOURCES);
//!     assert!(program_under_test().is_err());
//!     layer.assert_no_leaks();
//! });
//! ```

mod accounts;
mod call;
mod faults;
mod holding;
mod platforms;
mod shims;
mod texts;
mod vendors;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, OnceLock};

use parking_lot::{Mutex, RwLock};

pub use accounts::Violation;
pub use call::{Call, Reply, Word};
pub use holding::Stall;
pub use platforms::{Devices, FakePlatform};
pub use vendors::{Vendor, pose_if_asked, posing_as, skip_if_posing};

type Rule = Arc<dyn Fn(&mut Call) -> Reply + Send + Sync>;

static LAYER: LazyLock<Layer> = LazyLock::new(Layer::default);

/// Runs `body` in a child process with the layer installed, and fails on any [`Violation`] that it
/// has not taken.
#[track_caller]
pub fn with_layer(body: impl FnOnce(&'static Layer)) {
    // What an earlier run left in the user's cache would change which calls are made.
    crate::Child::new().env("CL_HL_CACHE_DIR", "").run(|| Layer::watch(body));
}

/// The process's fault layer.
#[derive(Default)]
pub struct Layer {
    rules: RwLock<Arc<[Rule]>>,
    /// The oldest rules, if they are a vendor's.
    profile: OnceLock<Arc<[Rule]>>,
    keeps_accounts: AtomicBool,
    accounts: Mutex<accounts::Accounts>,
}

impl Layer {
    /// As [`with_layer`], inside a child that you started and that has not used cl-sys yet.
    pub fn watch(body: impl FnOnce(&'static Layer)) {
        if LAYER.profile.get().is_none() {
            install(shims::table());
        }
        LAYER.keeps_accounts.store(true, Relaxed);
        let ran = crate::skip::catch(|| body(&LAYER));
        assert_eq!(LAYER.take_violations(), [], "the driver was misused");
        ran.unwrap_or_else(|reason| crate::skip(reason));
    }

    /// Adds a rule for the entry points whose names match `pattern`: a whole name, or a prefix and
    /// `*`. A rule that panics aborts the process.
    pub fn on(
        &self,
        pattern: &'static str,
        rule: impl Fn(&mut Call) -> Reply + Send + Sync + 'static,
    ) {
        assert_known(pattern);
        let rule: Rule =
            Arc::new(
                move |call| {
                    if matches(pattern, call.name()) { rule(call) } else { call.forward() }
                },
            );
        let mut rules = self.rules.write();
        *rules = rules.iter().cloned().chain([rule]).collect();
    }

    /// Removes every rule but those of a vendor's profile.
    pub fn heal(&self) {
        *self.rules.write() = self.profile.get().cloned().unwrap_or_default();
    }
}

fn install(shims: cl_sys::Api) {
    // SAFETY: each shim has its entry point's signature. They depart from the specification only
    // in the ways that the test asks for and is there to survive.
    let installed = unsafe { cl_sys::install(shims) };
    assert!(installed, "the layer must be installed before the first OpenCL call");
}

fn matches(pattern: &str, name: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == name, |prefix| name.starts_with(prefix))
}

/// A misspelt name would make a test pass without testing anything.
fn assert_known(pattern: &str) {
    assert!(shims::NAMES.iter().any(|name| matches(pattern, name)), "no entry point is {pattern}");
}
