//! Made-up platforms, each with a made-up device that is the real one underneath.

use std::collections::HashMap;

use cl_sys::*;
use parking_lot::Mutex;

use super::accounts::created;
use super::{Call, LAYER, Layer, Reply, Violation};
use crate::driver::real_device;

/// A platform for [`Layer::fake_platforms`].
#[derive(Clone, Debug)]
pub struct FakePlatform {
    /// The platform's name. Its device is called `NAME device`.
    pub name: &'static str,
    /// The platform's version. A later call on any of its objects is a [`Violation::TooNew`].
    pub version: (u16, u16),
    /// The device's version. Later queries fail.
    pub device_version: (u16, u16),
    /// What it says when asked for its devices.
    pub devices: Devices,
    /// The extensions that it and its device list, or `None` for the real ones.
    pub extensions: Option<&'static str>,
}

/// What a [`FakePlatform`] says when asked for its devices.
#[derive(Clone, Copy, Debug)]
pub enum Devices {
    /// One, of this type.
    One(cl_device_type),
    /// This status: `CL_DEVICE_NOT_FOUND` for an empty platform.
    Status(cl_int),
}

impl FakePlatform {
    /// A platform with one CPU device of the same version.
    pub fn new(name: &'static str, version: (u16, u16)) -> Self {
        let devices = Devices::One(CL_DEVICE_TYPE_CPU);
        Self { name, version, device_version: version, devices, extensions: None }
    }
}

struct Fakes {
    platforms: Vec<FakePlatform>,
    real_platform: usize,
    real_device: usize,
    /// The platform of each handle, made up or real.
    owners: Mutex<HashMap<usize, usize>>,
}

// Made-up handles are addresses that nothing is mapped at, so one that escapes to the driver crashes.
fn platform_handle(index: usize) -> usize {
    0x100 + 0x10 * index
}

fn device_handle(index: usize) -> usize {
    platform_handle(index) + 8
}

impl Layer {
    /// From now on, the machine has exactly these platforms.
    pub fn fake_platforms(&self, platforms: impl Into<Vec<FakePlatform>>) {
        super::skip_if_posing();
        let (platforms, (platform, device)) = (platforms.into(), real_device());
        let owners =
            (0..platforms.len()).flat_map(|i| [(platform_handle(i), i), (device_handle(i), i)]);
        let fakes = Fakes {
            owners: Mutex::new(owners.collect()),
            platforms,
            real_platform: platform as usize,
            real_device: device as usize,
        };
        self.on("*", move |call| fakes.handle(call));
    }
}

impl Fakes {
    fn handle(&self, call: &mut Call) -> Reply {
        if call.name() == "clGetPlatformIDs" {
            let handles: Vec<_> = (0..self.platforms.len()).map(platform_handle).collect();
            return list(call, "platforms", "num_platforms", &handles);
        }
        let mut properties = context_properties(call);
        let mut devices: Vec<usize> = call.list("num_devices", device_list_name(call));
        let handles = call.arguments.iter().filter(|a| is_handle(a.ty)).map(|a| a.word as usize);
        let mut handles = handles.chain(devices.iter().chain(&properties).copied());
        let Some(owner) = handles.find_map(|h| self.owners.lock().get(&h).copied()) else {
            return call.forward();
        };
        let fake = &self.platforms[owner];
        if call.entry.since > fake.version {
            LAYER.accounts.lock().violations.push(Violation::TooNew(call.name()));
            return call.reply(CL_INVALID_OPERATION);
        }
        if let Some(reply) = made_up_answer(call, owner, fake) {
            return reply;
        }

        let pairs = [
            (platform_handle(owner), self.real_platform),
            (device_handle(owner), self.real_device),
        ];
        let real = |word| pairs.iter().find(|pair| pair.0 == word).map_or(word, |pair| pair.1);
        let made_up = |word| pairs.iter().find(|pair| pair.1 == word).map_or(word, |pair| pair.0);
        for argument in call.arguments.iter_mut().filter(|a| is_handle(a.ty)) {
            argument.word = real(argument.word as usize) as u64;
        }
        for (name, words) in
            [(device_list_name(call), &mut devices), ("properties", &mut properties)]
        {
            if !words.is_empty() {
                words.iter_mut().for_each(|word| *word = real(*word));
                // SAFETY: the list is as long as the caller's, and outlives the call.
                unsafe { call.set(name, words.as_ptr()) };
            }
        }
        if call.name() == "clCreateContextFromType" {
            // SAFETY: any type is valid, and the real device need not be of the made-up one.
            unsafe { call.set("device_type", CL_DEVICE_TYPE_DEFAULT) };
        }

        let reply = match call.key() {
            Some(
                CL_DEVICE_PLATFORM
                | CL_CONTEXT_DEVICES
                | CL_CONTEXT_PROPERTIES
                | CL_QUEUE_DEVICE
                | CL_PROGRAM_DEVICES,
            ) => call.rewrite(|bytes| {
                let words = bytes.as_chunks().0.iter().map(|&word| usize::from_ne_bytes(word));
                words.flat_map(|word| made_up(word).to_ne_bytes()).collect()
            }),
            _ => call.forward(),
        };
        self.owners.lock().extend(created(call, reply).into_iter().map(|(_, h)| (h, owner)));
        reply
    }
}

/// The answers that come from the description and not from the driver.
fn made_up_answer(call: &mut Call, index: usize, fake: &FakePlatform) -> Option<Reply> {
    let text = |call: &mut Call, text: &str| call.answer(&[text.as_bytes(), &[0]].concat());
    let version = |(major, minor)| format!("OpenCL {major}.{minor} {}", fake.name);
    let packed = |(major, minor): (u16, u16)| {
        (u32::from(major) << 22 | u32::from(minor) << 12).to_ne_bytes()
    };
    Some(match (call.name(), call.key(), fake.devices) {
        ("clGetDeviceIDs", _, Devices::Status(status)) => call.reply(status),
        ("clGetDeviceIDs", _, Devices::One(kind)) => {
            if call.get::<cl_device_type>("device_type") & (kind | CL_DEVICE_TYPE_DEFAULT) == 0 {
                return Some(call.reply(CL_DEVICE_NOT_FOUND));
            }
            list(call, "devices", "num_devices", &[device_handle(index)])
        }
        ("clGetPlatformInfo", Some(key), _) if platform_key_since(key) > fake.version => {
            call.reply(CL_INVALID_VALUE)
        }
        ("clGetDeviceInfo", Some(key), _) if device_key_since(key) > fake.device_version => {
            call.reply(CL_INVALID_VALUE)
        }
        (_, Some(CL_PLATFORM_NAME), _) => text(call, fake.name),
        (_, Some(CL_DEVICE_NAME), _) => text(call, &format!("{} device", fake.name)),
        (_, Some(CL_PLATFORM_VERSION), _) => text(call, &version(fake.version)),
        (_, Some(CL_DEVICE_VERSION), _) => text(call, &version(fake.device_version)),
        (_, Some(CL_PLATFORM_NUMERIC_VERSION), _) => call.answer(&packed(fake.version)),
        (_, Some(CL_DEVICE_NUMERIC_VERSION), _) => call.answer(&packed(fake.device_version)),
        (_, Some(CL_PLATFORM_EXTENSIONS | CL_DEVICE_EXTENSIONS), _) => text(call, fake.extensions?),
        (_, Some(CL_DEVICE_TYPE), Devices::One(kind)) => call.answer(&kind.to_ne_bytes()),
        _ => return None,
    })
}

pub(super) fn platform_key_since(key: cl_platform_info) -> (u16, u16) {
    match key {
        CL_PLATFORM_HOST_TIMER_RESOLUTION => (2, 1),
        CL_PLATFORM_NUMERIC_VERSION | CL_PLATFORM_EXTENSIONS_WITH_VERSION => (3, 0),
        _ => (1, 0),
    }
}

pub(super) fn device_key_since(key: cl_device_info) -> (u16, u16) {
    match key {
        CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS..=CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => (2, 0),
        CL_DEVICE_IL_VERSION..=CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS => (2, 1),
        CL_DEVICE_NUMERIC_VERSION..=CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT
        | CL_DEVICE_OPENCL_C_FEATURES..=CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => (3, 0),
        // Not the two UUIDs, which an extension gives older devices under the same numbers.
        CL_DEVICE_LUID_VALID..=CL_DEVICE_NODE_MASK
        | CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES
        | CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT
        | cl_sys::CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED
        | CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS..=CL_DEVICE_SPIRV_CAPABILITIES => (3, 1),
        _ => (1, 0),
    }
}

/// Ends a call that lists handles.
fn list(call: &mut Call, array: &str, count: &str, handles: &[usize]) -> Reply {
    let room = call.get::<cl_uint>("num_entries") as usize;
    call.put(array, &handles[..handles.len().min(room)]);
    call.put(count, &[handles.len() as cl_uint]);
    call.reply(CL_SUCCESS)
}

fn is_handle(ty: &str) -> bool {
    matches!(ty, "cl_platform_id" | "cl_device_id") || super::accounts::COUNTED.contains(&ty)
}

/// The name of the call's input list of devices. Empty if it has none.
fn device_list_name(call: &Call) -> &'static str {
    call.arguments
        .iter()
        .find(|a| a.pointee("const") == Some("cl_device_id"))
        .map_or("", |a| a.name)
}

/// The call's context properties, with their terminator. Empty if it has none.
fn context_properties(call: &Call) -> Vec<usize> {
    let argument =
        call.arguments.iter().find(|a| a.pointee("const") == Some("cl_context_properties"));
    let Some(start) = argument.map(|a| a.word as *const usize).filter(|p| !p.is_null()) else {
        return Vec::new();
    };
    // SAFETY: the list is pairs of words, ended by a zero key.
    unsafe {
        let end = (0..).step_by(2).find(|&i| *start.add(i) == 0).unwrap_or(0);
        std::slice::from_raw_parts(start, end + 1).to_vec()
    }
}
