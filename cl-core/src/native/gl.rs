//! Sharing with OpenGL. Loaders forward these calls even to drivers that lack them, so all are
//! unsafe.

use super::lists::{count, pointer, terminated};
use super::memory::{create_mem, raw_list};
use crate::{
    Cause, Context, Device, Error, Events, GlObjectType, Mem, MemFlags, Platform, Queue, Result,
    Status, info,
};
use cl_sys::{CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR, CL_DEVICES_FOR_GL_CONTEXT_KHR};

impl Platform {
    /// The devices that can share the OpenGL context named in `properties`, or with `current`,
    /// the one that drives it now. Untested against a real OpenGL context, like all of sharing.
    ///
    /// # Safety
    /// The properties are valid for [`Context::with_properties`].
    #[doc(alias = "clGetGLContextInfoKHR")]
    pub unsafe fn gl_devices(
        &self,
        properties: &[(isize, isize)],
        current: bool,
    ) -> Result<Vec<Device>> {
        const CALL: &str = "clGetGLContextInfoKHR";
        let query = self
            .extension_functions()?
            .clGetGLContextInfoKHR
            .ok_or_else(|| Error::new(CALL, Cause::Missing))?;
        let platform = [(cl_sys::CL_CONTEXT_PLATFORM, self.as_raw() as isize)];
        let properties = terminated(&[properties, &platform].concat());
        let id = if current {
            CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR
        } else {
            CL_DEVICES_FOR_GL_CONTEXT_KHR
        };
        // SAFETY: by the caller's promise; both queries answer with devices.
        unsafe {
            info::Key::<Self, _>::new(CALL, id).ask(self.version(), |id, size, value, size_ret| {
                Status(query(properties.as_ptr(), id, size, value, size_ret)).check(CALL)
            })
        }
    }
}

macro_rules! from_texture {
    ($($(#[$meta:meta])* $method:ident = $function:ident;)*) => {$(
        /// An image that shares one level of an OpenGL texture.
        ///
        /// # Safety
        /// As for [`create_from_gl_buffer`](Self::create_from_gl_buffer).
        $(#[$meta])*
        pub unsafe fn $method(&self, flags: MemFlags, target: u32, level: i32, texture: u32) -> Result<Mem> {
            // SAFETY: by the caller's promise; the new image comes with one reference.
            unsafe { create_mem!(self, $function(flags.bits(), target, level, texture)) }
        }
    )*};
}

impl Context {
    /// A buffer that shares an OpenGL buffer.
    ///
    /// # Safety
    /// This context was made for sharing with the OpenGL context that owns the object, and the
    /// object's storage stays as it is while shared.
    #[doc(alias = "clCreateFromGLBuffer")]
    pub unsafe fn create_from_gl_buffer(&self, flags: MemFlags, buffer: u32) -> Result<Mem> {
        // SAFETY: by the caller's promise; the new buffer comes with one reference.
        unsafe { create_mem!(self, clCreateFromGLBuffer(flags.bits(), buffer)) }
    }

    /// An image that shares an OpenGL renderbuffer.
    ///
    /// # Safety
    /// As for [`create_from_gl_buffer`](Self::create_from_gl_buffer).
    #[doc(alias = "clCreateFromGLRenderbuffer")]
    pub unsafe fn create_from_gl_renderbuffer(
        &self,
        flags: MemFlags,
        renderbuffer: u32,
    ) -> Result<Mem> {
        // SAFETY: by the caller's promise; the new image comes with one reference.
        unsafe { create_mem!(self, clCreateFromGLRenderbuffer(flags.bits(), renderbuffer)) }
    }

    from_texture! {
        #[doc(alias = "clCreateFromGLTexture")]
        create_from_gl_texture = clCreateFromGLTexture;
        #[deprecated = "since OpenCL 1.2; use `create_from_gl_texture`"]
        #[doc(alias = "clCreateFromGLTexture2D")]
        create_from_gl_texture_2d = clCreateFromGLTexture2D;
        #[deprecated = "since OpenCL 1.2; use `create_from_gl_texture`"]
        #[doc(alias = "clCreateFromGLTexture3D")]
        create_from_gl_texture_3d = clCreateFromGLTexture3D;
    }
}

impl Mem {
    /// The kind and name of the OpenGL object behind this one.
    ///
    /// # Safety
    /// The driver has `cl_khr_gl_sharing`.
    #[doc(alias = "clGetGLObjectInfo")]
    pub unsafe fn gl_object(&self) -> Result<(GlObjectType, u32)> {
        let (mut kind, mut name) = (0, 0);
        // SAFETY: by the caller's promise; both pointers are to locals.
        unsafe {
            call!(self.origin(), clGetGLObjectInfo(self.as_raw(), &raw mut kind, &raw mut name))
        }?;
        Ok((GlObjectType(kind), name))
    }

    /// Answers a query from [`info::gl_texture`].
    ///
    /// # Safety
    /// The driver has `cl_khr_gl_sharing`.
    #[doc(alias = "clGetGLTextureInfo")]
    pub unsafe fn gl_texture_info<T>(&self, key: info::Key<info::OfGlTexture, T>) -> Result<T> {
        // SAFETY: by the caller's promise; `ask` supplies room that matches the size.
        unsafe {
            key.ask(self.version(), |id, size, value, size_ret| {
                call!(self.origin(), clGetGLTextureInfo(self.as_raw(), id, size, value, size_ret))
            })
        }
    }
}

impl Queue {
    /// Takes shared objects over from OpenGL.
    ///
    /// # Safety
    /// The objects are shared with OpenGL, which has finished with them.
    #[doc(alias = "clEnqueueAcquireGLObjects")]
    pub unsafe fn enqueue_acquire_gl_objects(
        &self,
        objects: &[&Mem],
        events: Events<'_>,
    ) -> Result<()> {
        let raw = raw_list(objects);
        // SAFETY: by the caller's promise; the list matches its count.
        unsafe { enqueue!(self, events, clEnqueueAcquireGLObjects(count(&raw)?, pointer(&raw))) }
    }

    /// Hands shared objects back to OpenGL.
    ///
    /// # Safety
    /// The objects were acquired, and OpenGL leaves them alone until this command has ended.
    #[doc(alias = "clEnqueueReleaseGLObjects")]
    pub unsafe fn enqueue_release_gl_objects(
        &self,
        objects: &[&Mem],
        events: Events<'_>,
    ) -> Result<()> {
        let raw = raw_list(objects);
        // SAFETY: by the caller's promise; the list matches its count.
        unsafe { enqueue!(self, events, clEnqueueReleaseGLObjects(count(&raw)?, pointer(&raw))) }
    }
}
