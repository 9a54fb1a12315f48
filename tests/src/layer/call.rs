//! A driver call in flight, with its arguments under the names that the C headers give them.

use std::mem::transmute_copy;

use cl_sys::*;

use super::Rule;

pub(super) struct EntryPoint {
    pub name: &'static str,
    pub since: (u16, u16),
    pub returns: &'static str,
    pub driver: fn(&[Argument]) -> u64,
}

#[derive(Clone, Copy)]
pub(super) struct Argument {
    pub name: &'static str,
    pub ty: &'static str,
    pub word: u64,
}

impl Argument {
    /// What it points to, if it is a `*const` or `*mut` pointer as `qualifier` says.
    pub fn pointee(&self, qualifier: &str) -> Option<&'static str> {
        Some(self.ty.strip_prefix('*')?.trim_start().strip_prefix(qualifier)?.trim_start())
    }
}

/// A call on its way to the driver. A rule ends it with one of the methods that return a [`Reply`].
pub struct Call<'a> {
    pub(super) entry: &'static EntryPoint,
    pub(super) arguments: &'a mut [Argument],
    rules: &'a [Rule],
}

/// What a call returns.
#[derive(Clone, Copy, Debug)]
pub struct Reply {
    pub(super) word: u64,
    /// The status code, whether it was returned or went through `errcode_ret`.
    pub status: cl_int,
}

impl Reply {
    /// The address that a call which returns a pointer has returned.
    pub fn address(self) -> usize {
        self.word as usize
    }
}

impl<'a> Call<'a> {
    pub(super) fn new(
        entry: &'static EntryPoint,
        arguments: &'a mut [Argument],
        rules: &'a [Rule],
    ) -> Self {
        Self { entry, arguments, rules }
    }

    /// The entry point's name.
    pub fn name(&self) -> &'static str {
        self.entry.name
    }

    /// The argument `name`, if the entry point has one, as an integer or raw pointer of its size.
    pub fn find<T: Word>(&self, name: &str) -> Option<T> {
        let word = self.arguments.iter().find(|argument| argument.name == name)?.word;
        // SAFETY: every bit pattern is a `Word`.
        Some(unsafe { from_word(word) })
    }

    /// The argument `name`.
    pub fn get<T: Word>(&self, name: &str) -> T {
        self.find(name).unwrap_or_else(|| panic!("{} has no argument {name}", self.name()))
    }

    /// Replaces the argument `name`.
    ///
    /// # Safety
    /// `value` is valid for that parameter until the call returns.
    pub unsafe fn set<T: Word>(&mut self, name: &str, value: T) {
        let argument = self.arguments.iter_mut().find(|argument| argument.name == name);
        argument.expect("an argument of this name").word = to_word(value);
    }

    /// The events that the call waits for.
    pub fn wait_list(&self) -> Vec<cl_event> {
        let mut events = self.list("num_events_in_wait_list", "event_wait_list");
        events.extend(self.list::<cl_event>("num_events", "event_list"));
        events
    }

    /// The arguments of the C type `kind`.
    pub(super) fn handles(&self, kind: &str) -> impl Iterator<Item = usize> {
        self.arguments.iter().filter(move |it| it.ty == kind).map(|it| it.word as usize)
    }

    /// The array that the arguments `count` and `pointer` describe, or an empty one.
    pub(super) fn list<T: Word>(&self, count: &str, pointer: &str) -> Vec<T> {
        match (self.find::<cl_uint>(count), self.find::<*const T>(pointer)) {
            (Some(count), Some(pointer)) if !pointer.is_null() => {
                // SAFETY: the caller of the entry point promises that many elements.
                unsafe { std::slice::from_raw_parts(pointer, count as usize) }.to_vec()
            }
            _ => Vec::new(),
        }
    }

    /// Writes through the output argument `name`, if there is one and it is not null.
    pub(super) fn put<T>(&self, name: &str, values: &[T]) {
        if let Some(pointer) = self.find::<*mut T>(name).filter(|pointer| !pointer.is_null()) {
            // SAFETY: callers pass the parameter's own type, and no more than it has room for.
            unsafe { pointer.copy_from(values.as_ptr(), values.len()) };
        }
    }

    /// Passes the call on to the older rules and the driver.
    pub fn forward(&mut self) -> Reply {
        if let Some((rule, older)) = self.rules.split_last() {
            // The older rules work on a copy, so what they replace does not outlive them.
            return rule(&mut Call::new(self.entry, &mut self.arguments.to_vec(), older));
        }
        let Some(theirs) = self.find::<*mut cl_int>("errcode_ret") else {
            let word = (self.entry.driver)(self.arguments);
            let status = if self.entry.returns == "cl_int" { word as cl_int } else { CL_SUCCESS };
            return Reply { word, status };
        };
        let mut status = CL_SUCCESS;
        // SAFETY: `status` outlives the call, and the caller's own pointer is put back after it.
        let word = unsafe {
            self.set("errcode_ret", std::ptr::from_mut(&mut status));
            let word = (self.entry.driver)(self.arguments);
            self.set("errcode_ret", theirs);
            word
        };
        self.put("errcode_ret", &[status]);
        Reply { word, status }
    }

    /// Ends the call with `status` and no object, without reaching the driver.
    pub fn reply(&mut self, status: cl_int) -> Reply {
        self.put("errcode_ret", &[status]);
        Reply { word: if self.entry.returns == "cl_int" { to_word(status) } else { 0 }, status }
    }

    /// Ends a call that returns a pointer with `address`, without reaching the driver.
    ///
    /// # Safety
    /// `address` is what the entry point promises to return.
    pub unsafe fn reply_with<T>(&mut self, address: *mut T) -> Reply {
        Reply { word: to_word(address), ..self.reply(CL_SUCCESS) }
    }

    /// Ends a command's call with a marker in its place, which keeps its order and gives its event.
    pub fn reply_as_marker(&mut self) -> Reply {
        let marker = crate::driver::real_api().clEnqueueMarkerWithWaitList.unwrap();
        let (queue, count) = (self.get("command_queue"), self.get("num_events_in_wait_list"));
        // SAFETY: all are the caller's.
        self.reply(unsafe { marker(queue, count, self.get("event_wait_list"), self.get("event")) })
    }

    /// The key of a `clGet*Info` call.
    pub fn key(&self) -> Option<cl_uint> {
        self.find("param_name")
    }

    /// Ends a `clGet*Info` call with `bytes` as its answer, without reaching the driver.
    pub fn answer(&mut self, bytes: &[u8]) -> Reply {
        let wanted = !self.get::<*mut u8>("param_value").is_null();
        if wanted && self.get::<usize>("param_value_size") < bytes.len() {
            return self.reply(CL_INVALID_VALUE);
        }
        self.put("param_value", bytes);
        self.put("param_value_size_ret", &[bytes.len()]);
        self.reply(CL_SUCCESS)
    }

    /// Ends a `clGet*Info` call with what `edit` makes of the driver's answer.
    pub fn rewrite(&mut self, edit: impl FnOnce(Vec<u8>) -> Vec<u8>) -> Reply {
        let names = ["param_value_size", "param_value", "param_value_size_ret"];
        let theirs = names.map(|name| self.get::<usize>(name));
        let mut ask = |words: [usize; 3], forward: bool| {
            // SAFETY: each triple below is a size, that many bytes or null, and a size or null.
            names.iter().zip(words).for_each(|(name, word)| unsafe { self.set(name, word) });
            if forward { self.forward().status } else { CL_SUCCESS }
        };
        let mut size = 0usize;
        let mut status = ask([0, 0, &raw mut size as usize], true);
        let mut bytes = vec![0u8; size];
        if status == CL_SUCCESS && size > 0 {
            status = ask([size, bytes.as_mut_ptr() as usize, 0], true);
        }
        ask(theirs, false);
        if status == CL_SUCCESS { self.answer(&edit(bytes)) } else { self.reply(status) }
    }
}

/// A type that an argument can be read as.
///
/// # Safety
/// It is four or eight bytes wide, and every bit pattern is a value.
pub unsafe trait Word: Copy {}

macro_rules! words {
    ($(impl$(<$t:ident>)? for $ty:ty;)*) => {$(
        // SAFETY: an integer or a thin raw pointer.
        unsafe impl$(<$t>)? Word for $ty {}
    )*};
}

words! {
    impl for i32; impl for u32; impl for u64; impl for usize; impl<T> for *const T; impl<T> for *mut T;
}

/// The bits of an argument or result: nothing, or four or eight bytes without padding.
pub(super) fn to_word<T: Copy>(value: T) -> u64 {
    // SAFETY: each arm reads exactly the bytes that `value` has.
    unsafe {
        match size_of::<T>() {
            0 => 0,
            4 => transmute_copy::<T, u32>(&value).into(),
            _ => transmute_copy::<T, u64>(&value),
        }
    }
}

/// # Safety
/// `word` holds the bits of a `T`.
pub(super) unsafe fn from_word<T: Copy>(word: u64) -> T {
    // SAFETY: the source is at least as wide as `T`, and the caller vouches for the bits.
    unsafe {
        if size_of::<T>() == 4 { transmute_copy(&(word as u32)) } else { transmute_copy(&word) }
    }
}
