//! What runs in the processes that load the driver.

use crate::checks::{CHECKS, Check, Verdict};
use crate::privacy::publishable;
use cl_hl::{Context, Device, Feature, Platform};
use std::{env, panic, process};

/// Tells a worker's lines from what a driver prints.
const MARK: &str = "self_test says ";

pub enum Outcome {
    Fact(String),
    Passed,
    Skipped(String),
    Failed(String),
}

impl Outcome {
    fn tell(&self) {
        let (kind, text) = match self {
            Self::Fact(text) => ("fact", text.as_str()),
            Self::Passed => ("passed", ""),
            Self::Skipped(text) => ("skipped", text.as_str()),
            Self::Failed(text) => ("failed", text.as_str()),
        };
        println!("{MARK}{kind}:{}", publishable(text));
    }

    pub fn parse(line: &str) -> Option<Self> {
        let (kind, text) = line.split_once(MARK)?.1.trim_end().split_once(':')?;
        Some(match kind {
            "fact" => Self::Fact(text.into()),
            "passed" => Self::Passed,
            "skipped" => Self::Skipped(text.into()),
            _ => Self::Failed(text.into()),
        })
    }
}

/// A device is an index into `Device::all()`.
#[derive(clap::Subcommand)]
pub enum Job {
    #[command(hide = true)]
    List,
    #[command(hide = true)]
    Describe { device: usize },
    #[command(hide = true)]
    Check { device: usize, first: usize },
}

impl Job {
    pub fn run(self) {
        panic::set_hook(Box::new(|panic| {
            Outcome::Failed(panic.to_string()).tell();
            process::exit(0);
        }));
        let find = |index: usize| -> Verdict<Device> {
            Ok(Device::all()?.into_iter().nth(index).ok_or("the device is gone")?)
        };
        let done = match self {
            Self::List => list(),
            Self::Describe { device } => find(device).and_then(|device| describe(&device)),
            Self::Check { device, first } => find(device).and_then(|device| {
                CHECKS.iter().skip(first).try_for_each(|check| run(check, &device))
            }),
        };
        if let Err(error) = done {
            Outcome::Failed(error.to_string()).tell();
        }
    }
}

fn list() -> Verdict {
    let all = Device::all()?;
    // Without a device, `Context::new` has the advice on what to install.
    let is_chosen = all.is_empty() || env::var_os("CL_HL_DEVICE").is_some_and(|it| !it.is_empty());
    let chosen = if is_chosen { Some(Context::new()?.device().clone()) } else { None };
    for (index, device) in all.iter().enumerate() {
        if chosen.as_ref().is_none_or(|chosen| chosen == device) {
            Outcome::Fact(index.to_string()).tell();
        }
    }
    Ok(())
}

fn describe(device: &Device) -> Verdict {
    let tell = |title: &str, text: String| Outcome::Fact(format!("{title:<9} {text}")).tell();
    let kinds: Vec<_> = device.device_type()?.iter_names().map(|(name, _)| name).collect();
    tell("device", format!("{device} ({}), by {}", kinds.join(" "), device.vendor()?));
    let platform: Platform = device.platform()?;
    tell("platform", format!("{platform}: {}", platform.version_string()?));
    let (version, profile) = (device.version(), device.profile()?);
    tell("driver", format!("{}, used as OpenCL {version}, {profile}", device.driver_version()?));
    let (memory, buffer) = (device.global_mem_size()? >> 20, device.max_mem_alloc_size()? >> 20);
    let (bits, alignment) = (device.address_bits()?, device.mem_base_addr_align()? / 8);
    tell(
        "memory",
        format!(
            "{memory} MiB, {buffer} MiB a buffer, {bits}-bit addresses, views at {alignment} bytes"
        ),
    );
    let (units, items) = (device.max_compute_units()?, device.max_work_group_size()?);
    let (extent, local) = (device.max_work_group_sizes()?, device.local_mem_size()? >> 10);
    tell(
        "groups",
        format!(
            "{items} items, {extent:?} by axis, {local} KiB local memory, {units} compute units"
        ),
    );
    for (title, wanted) in [("has", true), ("lacks", false)] {
        let mut names = Vec::new();
        for &feature in Feature::ALL {
            names.extend((device.supports(feature)? == wanted).then(|| format!("{feature:?}")));
        }
        tell(title, names.join(" "));
    }
    Ok(())
}

/// Only a feature that the check names makes it a skip. Any other `Unsupported` error is a failure.
fn run(check: &Check, device: &Device) -> Verdict {
    for &feature in check.needs {
        if !device.supports(feature)? {
            Outcome::Skipped(format!("needs {feature}")).tell();
            return Ok(());
        }
    }
    // The context ends before the verdict, so that a crash in its release counts for this check.
    (check.run)(&crate::checks::context(device).build()?.queue()?)?;
    Outcome::Passed.tell();
    Ok(())
}
