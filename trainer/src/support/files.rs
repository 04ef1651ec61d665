//! Reads files within a limit, and writes them so that a failure or Ctrl-C leaves the old contents whole.

use std::fs;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use crate::{Error, Result};

/// Whether no draft is being written, so that the program can end without leaving one behind.
pub(crate) static IS_IDLE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(true.into()));
/// The signal that asked the program to end, or 0. Writing then fails, which removes its draft.
pub(crate) static STOP_SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// A file that takes no more once the program is asked to end.
pub struct Stoppable<'a>(&'a fs::File);

impl Write for Stoppable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        check_not_stopped()?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

fn check_not_stopped() -> io::Result<()> {
    if STOP_SIGNAL.load(Ordering::SeqCst) == 0 {
        Ok(())
    } else {
        Err(io::Error::other("writing was stopped"))
    }
}

/// A file's contents, or a refusal if it has more than `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let attempt = || {
        let file = fs::File::open(path)?;
        let mut bytes = Vec::new();
        // A pipe's length shows only as it is read.
        if file.metadata()?.len() > limit || file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
            return Err(io::Error::other(format!(
                "the file is larger than the limit of {} MiB",
                limit >> 20
            )));
        }
        Ok(bytes)
    };
    attempt().map_err(Error::io(path))
}

/// Refuses a read-only file, which renaming another over it would not notice.
pub fn check_writable(file: &fs::Metadata) -> io::Result<()> {
    if file.is_file() && file.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    Ok(())
}

/// Replaces the file at `path` with what `write` writes, all at once or not at all.
pub fn replace(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<Stoppable<'_>>) -> io::Result<()>,
) -> Result<()> {
    let write_to = |file: &fs::File| {
        let mut out = BufWriter::with_capacity(1 << 16, Stoppable(file));
        write(&mut out).and_then(|()| out.flush())
    };
    let attempt = || {
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            // A device or a pipe cannot be replaced, only written to.
            return write_to(&fs::File::create(path)?);
        }
        // Through a link, it is the file behind it that is replaced.
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        IS_IDLE.store(false, Ordering::SeqCst);
        let draft = tempfile::Builder::new()
            .make_in(target.parent().unwrap_or(&target), |draft| fs::File::create_new(draft))?;
        if let Some(old) = &old {
            check_writable(old)?;
            draft.as_file().set_permissions(old.permissions())?;
        }
        write_to(draft.as_file())?;
        // Waiting for the disk takes as long as training a small model, and only guards old contents.
        if old.is_some() {
            draft.as_file().sync_all()?;
        }
        check_not_stopped()?;
        draft.persist(target).map(drop).map_err(|failure| failure.error)
    };
    let outcome = attempt();
    IS_IDLE.store(true, Ordering::SeqCst);
    outcome.map_err(Error::io(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_fails_halfway_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model.json");
        replace(&path, |out| out.write_all(b"old")).unwrap();
        let outcome = replace(&path, |out| {
            out.write_all(&[0; 200_000])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(outcome.unwrap_err().to_string().contains("model.json"));
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
