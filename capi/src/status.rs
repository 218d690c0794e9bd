//! How a call ends, and the checks on what it is given.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{self, NonNull};

use crowdc::ErrorKind;

/// How a call has ended.
#[repr(C)]
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Ok = 0,
    /// The scripts or their plan have errors.
    Scripts = 1,
    /// An EXTERN FUNCTION has not been provided, or with another signature.
    Extern = 2,
    /// A script or a function of the host's has failed. The world stands still until it is edited, and can be saved.
    RunTime = 3,
    /// No agent has that id, or it has left.
    NoAgent = 4,
    /// The scripts have nothing of that name.
    NoName = 5,
    /// A pointer is null, text is not UTF-8, or a value has the wrong type or is out of range.
    Argument = 6,
    /// A file or snapshot cannot be read, a limit is reached, an edit does not fit the world, or precompiled code
    /// does not fit the scripts.
    Refused = 7,
    /// The world is in another call, on another thread or around a function of the host's.
    Busy = 8,
    /// A fault of crowdc's own. The world can then only be saved and freed.
    Internal = 9,
}

/// An error or a warning at a place in a script.
#[repr(C)]
pub struct Diagnostic {
    pub file: *const c_char,
    /// The line, from 1.
    pub line: usize,
    /// The column, from 1, in characters.
    pub column: usize,
    pub is_error: bool,
    /// The code, which `crowdc explain` says more about.
    pub code: *const c_char,
    pub message: *const c_char,
    /// How to put it right, or null.
    pub help: *const c_char,
}

impl Diagnostic {
    /// It points into `texts`.
    pub(crate) fn of(found: &crowdc::Diagnostic, texts: &mut Vec<CString>) -> Diagnostic {
        Diagnostic {
            file: lend_text(texts, &found.file),
            line: found.line,
            column: found.column,
            is_error: found.is_error,
            code: lend_text(texts, found.code),
            message: lend_text(texts, &found.message),
            help: found.help.as_ref().map_or(ptr::null(), |help| lend_text(texts, help)),
        }
    }
}

/// What `crowdc_message` and `crowdc_diagnostics` give after a call.
#[derive(Default)]
pub(crate) struct Reply {
    pub message: String,
    pub diagnostics: Vec<crowdc::Diagnostic>,
}

pub(crate) struct Failure(Status, Reply);

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    pub fn into_message(self) -> String {
        self.1.message
    }

    pub fn new(status: Status, message: impl Into<String>) -> Failure {
        Failure(status, Reply { message: message.into(), diagnostics: Vec::new() })
    }
}

impl From<crowdc::Error> for Failure {
    fn from(error: crowdc::Error) -> Failure {
        let status = match error.kind() {
            ErrorKind::Scripts => Status::Scripts,
            ErrorKind::Extern => Status::Extern,
            ErrorKind::RunTime => Status::RunTime,
            ErrorKind::NoAgent => Status::NoAgent,
            ErrorKind::NoName => Status::NoName,
            ErrorKind::Argument => Status::Argument,
            _ => Status::Refused,
        };
        Failure(status, Reply { message: error.to_string(), diagnostics: error.diagnostics().into() })
    }
}

impl From<()> for Reply {
    fn from((): ()) -> Reply {
        Reply::default()
    }
}

/// The reply of a thread's last call, in the form that C reads.
#[derive(Default)]
struct LastReply {
    /// The message, and then what the diagnostics point to.
    texts: Vec<CString>,
    diagnostics: Vec<Diagnostic>,
}

thread_local!(static LAST: RefCell<LastReply> = RefCell::default());

/// Replaces any zero byte, which would end the string in C.
pub(crate) fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{FFFD}")).unwrap_or_default()
}

/// Stores a copy of the text in `texts`. The pointer lasts for as long as the copy stays there.
pub(crate) fn lend_text(texts: &mut Vec<CString>, text: &str) -> *const c_char {
    texts.push(c_text(text));
    texts[texts.len() - 1].as_ptr()
}

fn remember(reply: &Reply) {
    _ = LAST.try_with(|last| {
        let LastReply { texts, diagnostics } = &mut *last.borrow_mut();
        texts.clear();
        diagnostics.clear();
        if reply.message.is_empty() && reply.diagnostics.is_empty() {
            return;
        }
        lend_text(texts, &reply.message);
        diagnostics.extend(reply.diagnostics.iter().map(|found| Diagnostic::of(found, texts)));
    });
}

/// Does a call's work, catches any panic, and stores the reply.
pub(crate) fn call<T: Into<Reply>>(work: impl FnOnce() -> Outcome<T>) -> Status {
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(Failure::new(Status::Internal, "crowdc has a fault of its own; please report it"))
    });
    let (status, reply) =
        outcome.map_or_else(|Failure(status, reply)| (status, reply), |reply| (Status::Ok, reply.into()));
    remember(&reply);
    status
}

pub(crate) fn non_null<T>(pointer: *const T, name: &str) -> Outcome<NonNull<T>> {
    NonNull::new(pointer.cast_mut())
        .ok_or_else(|| Failure::new(Status::Argument, format!("`{name}` is null")))
}

pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Outcome<&'a str> {
    let text = CStr::from_ptr(non_null(pointer, name)?.as_ptr()).to_str();
    text.map_err(|_| Failure::new(Status::Argument, format!("`{name}` is not UTF-8")))
}

/// With a count of 0, the pointer may be null.
pub(crate) unsafe fn items<'a, T>(pointer: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    if count == 0 {
        Ok(&[])
    } else {
        Ok(std::slice::from_raw_parts(non_null(pointer, name)?.as_ptr(), count))
    }
}

pub(crate) unsafe fn free<T>(handle: *mut T) {
    if !handle.is_null() {
        _ = catch_unwind(AssertUnwindSafe(|| drop(Box::from_raw(handle))));
    }
}

/// Why this thread's last call that gives a status has failed. After an edit or a restore that has succeeded, it is a
/// line for each thing that had to be reset. It is never null, and lasts until the next such call on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn crowdc_message() -> *const c_char {
    let message = LAST.try_with(|last| last.borrow().texts.first().map(|text| text.as_ptr()));
    message.ok().flatten().unwrap_or(c"".as_ptr())
}

/// The errors of that call, or the warnings of a program or world that it has made. They last as the message does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_diagnostics(count: *mut usize) -> *const Diagnostic {
    let read =
        |last: &RefCell<LastReply>| (last.borrow().diagnostics.as_ptr(), last.borrow().diagnostics.len());
    let (first, length) = LAST.try_with(read).unwrap_or((ptr::null(), 0));
    if !count.is_null() {
        count.write(length);
    }
    if length == 0 { ptr::null() } else { first }
}
