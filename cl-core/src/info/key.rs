use super::Answer;
use crate::error::require;
use crate::native::zeroed;
use crate::{Error, Result, Version};
use std::ffi::c_void;
use std::fmt;
use std::marker::PhantomData;

macro_rules! subjects {
    ($($name:ident $about:literal)*) => {$(
        #[doc = concat!("Marks keys that ask about ", $about, ".")]
        #[derive(Debug)]
        pub enum $name {}
    )*};
}

subjects! {
    OfImage "an image"
    OfPipe "a pipe"
    OfGlTexture "an OpenGL texture"
    OfBuild "a program's build for one device"
    OfArg "a kernel parameter"
    OfWorkGroup "a kernel's work-groups"
    OfSubGroup "a kernel's sub-groups"
    OfProfiling "a command's times, in nanoseconds"
}

/// A question to an `O` whose answer is a `T`.
pub struct Key<O, T> {
    name: &'static str,
    id: u32,
    since: Version,
    size: Option<usize>,
    decode: unsafe fn(&[u8]) -> Result<T>,
    subject: PhantomData<fn(O)>,
}

/// Room for the largest answer of fixed size, aligned for any of them.
type Small = [u64; 8];

impl<O, T: Answer> Key<O, T> {
    /// A key for the query `id`. `name` appears in errors.
    ///
    /// # Safety
    /// The query only writes its answer, and if `T` holds handles, the answer is such handles.
    /// For a [`NameList`](crate::NameList) it is pointers to C strings that the driver keeps.
    pub const unsafe fn new(name: &'static str, id: u32) -> Self {
        let since = Version::new(1, 0);
        Self { name, id, since, size: T::SIZE, decode: T::decode, subject: PhantomData }
    }

    /// The same query with its answer formatted by `Debug`.
    pub const fn as_text(self) -> Key<O, String> {
        let Self { name, id, since, size, subject, .. } = self;
        Key { name, id, since, size, subject, decode: describe::<T> }
    }
}

/// # Safety
/// As for `Decode::decode`.
unsafe fn describe<T: Answer>(bytes: &[u8]) -> Result<String> {
    // SAFETY: by the caller's promise.
    Ok(format!("{:?}", unsafe { T::decode(bytes) }?))
}

impl<O, T> Key<O, T> {
    /// Keeps the query from drivers older than `version`.
    #[must_use]
    pub const fn since(mut self, version: Version) -> Self {
        self.since = version;
        self
    }

    /// The C name of the query.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    pub(crate) const fn id(&self) -> u32 {
        self.id
    }

    pub(crate) const fn first_version(&self) -> Version {
        self.since
    }

    /// # Safety
    /// `bytes` is an answer to this query.
    pub(crate) unsafe fn decode(self, bytes: &[u8]) -> Result<T> {
        // SAFETY: by the caller's promise.
        unsafe { (self.decode)(bytes) }
    }

    /// Asks through `query(id, size, value, size_ret)`, the tail of every `clGet*Info`.
    ///
    /// # Safety
    /// `query` passes its arguments to the driver's query function for an `O`.
    #[inline]
    pub(crate) unsafe fn ask(
        self,
        version: Version,
        query: impl Fn(u32, usize, *mut c_void, *mut usize) -> Result<()>,
    ) -> Result<T> {
        require(self.name, self.since, version)?;
        let query = |size, value, size_ret| {
            query(self.id, size, value, size_ret)
                .map_err(|error| Error::new(self.name, error.cause()))
        };
        let mut size = 0;
        let (mut small, mut large): (Small, Vec<u64>);
        let words = match self.size {
            Some(fixed) if fixed <= size_of::<Small>() => {
                (size, small) = (fixed, Small::default());
                &mut small[..]
            }
            _ => {
                query(0, std::ptr::null_mut(), &raw mut size)?;
                large = zeroed(self.name, size.div_ceil(size_of::<u64>()))?;
                &mut large[..]
            }
        };
        if size > 0 {
            query(size, words.as_mut_ptr().cast(), std::ptr::null_mut())?;
        }
        // SAFETY: the bytes are the driver's answer to the query that this key was made for.
        unsafe { self.decode(&bytemuck::cast_slice(words)[..size]) }
    }
}

impl<O, T> Clone for Key<O, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<O, T> Copy for Key<O, T> {}

impl<O, T> fmt::Debug for Key<O, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
