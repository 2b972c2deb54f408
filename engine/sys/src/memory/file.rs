//! A file that has no name, and takes memory only where it is written.

use std::fs::File;
use std::io;
use std::mem::ManuallyDrop;
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::os::unix::fs::{FileExt, MetadataExt};

use crate::fork::Process;
use crate::{Error, Result};

pub struct MemoryFile {
    file: ManuallyDrop<File>,
    bytes: usize,
    maker: Process,
    /// The device and the inode.
    identity: (u64, u64),
}

impl MemoryFile {
    /// A file of zeroes. One that `RLIMIT_FSIZE` forbids is an error, and raises no signal.
    pub fn new(bytes: usize) -> Result<Self> {
        let refused = |cause| Error::new("make a file in memory", cause);
        if bytes as u64 > largest_file() {
            return Err(refused(io::Error::from_raw_os_error(libc::EFBIG)));
        }
        // SAFETY: the name is a C string.
        let descriptor =
            unsafe { libc::memfd_create(c"seawall-image".as_ptr(), libc::MFD_CLOEXEC) };
        if descriptor < 0 {
            return Err(refused(io::Error::last_os_error()));
        }
        // SAFETY: the descriptor is new, and nothing else owns it.
        let file = unsafe { File::from_raw_fd(descriptor) };
        file.set_len(bytes as u64).map_err(refused)?;
        let identity = identity(&file).map_err(refused)?;
        Ok(Self { file: ManuallyDrop::new(file), bytes, maker: Process::current(), identity })
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<()> {
        let written = self.file()?.write_all_at(bytes, offset as u64);
        written.map_err(|cause| Error::new("write a snapshot", cause))
    }

    pub fn read(&self, offset: usize, bytes: &mut [u8]) -> Result<()> {
        let read = self.file()?.read_exact_at(bytes, offset as u64);
        read.map_err(|cause| Error::new("read a snapshot", cause))
    }

    pub(super) fn descriptor(&self) -> Result<RawFd> {
        self.file().map(File::as_raw_fd)
    }

    /// A daemon closes all that it has inherited, and the number then goes to some other file.
    fn file(&self) -> Result<&File> {
        if self.maker.is_current() || identity(&self.file).is_ok_and(|it| it == self.identity) {
            return Ok(&self.file);
        }
        let cause = io::Error::other("its file descriptor was closed after a fork");
        Err(Error::new("use a snapshot", cause))
    }
}

impl Drop for MemoryFile {
    fn drop(&mut self) {
        if self.file().is_ok() {
            // SAFETY: the field is not used again.
            unsafe { ManuallyDrop::drop(&mut self.file) };
        }
    }
}

fn identity(file: &File) -> io::Result<(u64, u64)> {
    file.metadata().map(|metadata| (metadata.dev(), metadata.ino()))
}

/// Zero if the system does not say.
fn largest_file() -> u64 {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the pointer is to a local.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
    limit.rlim_cur
}
