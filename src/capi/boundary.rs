//! The one place where panics stop, errors become statuses, and pointers are checked.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use libc::c_char;

use crate::error::require;
use crate::{Error, Result, Runtime};

/// What a call returns. The numbers are fixed for good; later versions may add more.
pub type clues_status = i32;

pub const CLUES_OK: clues_status = 0;
/// A pointer is null, a length is wrong, or a setting is missing or out of range.
pub const CLUES_ERROR_ARGUMENT: clues_status = 1;
/// The trees or samples are invalid, absent, or contradict each other.
pub const CLUES_ERROR_EVIDENCE: clues_status = 2;
/// A file's content is malformed.
pub const CLUES_ERROR_FORMAT: clues_status = 3;
/// A file could not be read or written.
pub const CLUES_ERROR_IO: clues_status = 4;
/// The job is past a stated limit.
pub const CLUES_ERROR_LIMIT: clues_status = 5;
/// The job was cancelled.
pub const CLUES_ERROR_CANCELLED: clues_status = 6;
/// A bug in the library. Handles can still be freed.
pub const CLUES_ERROR_INTERNAL: clues_status = 7;
/// The result has no such value, such as a standard error where the likelihood is flat.
pub const CLUES_ERROR_UNDEFINED: clues_status = 8;

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// Why this thread's latest failed call failed. Never null; valid until its next failure.
#[unsafe(no_mangle)]
extern "C" fn clues_error_message() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

pub struct Failure(pub clues_status, pub String);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Argument { .. } => CLUES_ERROR_ARGUMENT,
            Error::Evidence(_) | Error::Site { .. } => CLUES_ERROR_EVIDENCE,
            Error::Format { .. } => CLUES_ERROR_FORMAT,
            Error::Io { .. } => CLUES_ERROR_IO,
            Error::Limit(_) => CLUES_ERROR_LIMIT,
            Error::Cancelled => CLUES_ERROR_CANCELLED,
        };
        Self(status, error.to_string())
    }
}

/// Runs an exported function's body.
pub fn guard(body: impl FnOnce() -> std::result::Result<(), Failure>) -> clues_status {
    let Failure(status, text) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return CLUES_OK,
        Ok(Err(failure)) => failure,
        Err(_) => Failure(CLUES_ERROR_INTERNAL, "a bug in clues; please report it".into()),
    };
    // The message is lost only if the thread is already exiting.
    let _ = MESSAGE.try_with(|message| message.replace(c_string(&text)));
    status
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

/// A pointer that must not be null. Rust lays out an optional reference as a C pointer.
pub fn given<T>(pointer: Option<T>, name: &'static str) -> Result<T> {
    pointer.ok_or_else(|| Error::argument(name, "must not be NULL"))
}

/// An input array, which may be null if it is empty.
pub unsafe fn array<'a, T>(
    pointer: *const T,
    length: usize,
    name: &'static str,
) -> Result<&'a [T]> {
    require!(length <= isize::MAX as usize / size_of::<T>(), name, "cannot have {length} elements");
    require!(length == 0 || !pointer.is_null(), name, "must not be NULL");
    // SAFETY: the caller vouches for `length` elements.
    Ok(if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(pointer, length) } })
}

/// A UTF-8 string, or none for null.
pub unsafe fn string<'a>(pointer: *const c_char, name: &'static str) -> Result<Option<&'a str>> {
    // SAFETY: the caller vouches for the terminating zero.
    let text = (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_str());
    text.transpose().map_err(|_| Error::argument(name, "must be UTF-8"))
}

/// An option's name and value.
pub unsafe fn option<'a>(name: *const c_char, value: *const c_char) -> Result<(&'a str, &'a str)> {
    unsafe { Ok((given(string(name, "name")?, "name")?, given(string(value, "value")?, "value")?)) }
}

pub unsafe fn file<'a>(path: *const c_char) -> Result<&'a Path> {
    given(unsafe { string(path, "path") }?, "path").map(Path::new)
}

/// Hears, on the calling thread, how far a job has come, from 0 to 1. Anything but 0 cancels it.
pub type clues_progress = Option<unsafe extern "C" fn(share: f64, data: *mut c_void) -> i32>;

/// A caller's callback, as the library's.
pub unsafe fn relay(
    progress: clues_progress,
    data: *mut c_void,
) -> impl FnMut(f64) -> crate::Result<()> {
    // SAFETY: the caller vouches for the function and its data.
    move |share| {
        if progress.is_some_and(|progress| unsafe { progress(share, data) } != 0) {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }
}

/// Runs a job. With a callback it is on another thread, while this one calls that.
pub unsafe fn watched<T: Send>(
    runtime: &Runtime,
    (progress, data): (clues_progress, *mut c_void),
    job: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let mut report = unsafe { relay(progress, data) };
    report(0.0)?;
    if progress.is_some() { runtime.watch(job, |share| report(share).is_ok()) } else { job() }
}

/// Somewhere for results to go, checked before the work and written only after it.
pub struct Out<T> {
    pointer: *mut T,
    length: usize,
    name: &'static str,
}

impl<T> Out<T> {
    pub unsafe fn array(pointer: *mut T, length: usize, name: &'static str) -> Result<Self> {
        require!(!pointer.is_null(), name, "must not be NULL");
        Ok(Self { pointer, length, name })
    }

    pub unsafe fn one(pointer: *mut T, name: &'static str) -> Result<Self> {
        unsafe { Self::array(pointer, 1, name) }
    }

    pub fn fill(
        self,
        values: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    ) -> std::result::Result<(), Failure> {
        let values = values.into_iter();
        if values.len() != self.length {
            let problem = format!("must have {} elements, not {}", values.len(), self.length);
            return Err(Error::argument(self.name, problem).into());
        }
        for (i, value) in values.enumerate() {
            // SAFETY: the caller vouched for `length` elements, which may be uninitialised.
            unsafe { self.pointer.add(i).write(value) };
        }
        Ok(())
    }

    pub fn set(self, value: T) -> std::result::Result<(), Failure> {
        self.fill([value])
    }
}

/// Passes a value's ownership to C, until its `_free` takes it back as a `Box`.
pub fn handle<T>(value: T) -> *mut T {
    Box::into_raw(Box::new(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(guard(|| panic!("on purpose")), CLUES_ERROR_INTERNAL);
        assert!(MESSAGE.with_borrow(|message| message.to_str().unwrap().contains("bug")));
    }
}
